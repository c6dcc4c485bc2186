//! The walk over expressions, which types them and emits their code in one pass.

use crate::*;

/// The type that the context of an expression asks for, if any. A literal takes this type. Whoever
/// wants it converts any other value.
pub type Want = Option<Type>;
pub const DROPPED: Want = Some(Type::Void);

impl Seed<'_> {
    /// Lowers an expression. The result may be a place, which has not been read.
    pub fn expression(&mut self, ast: Ast, want: Want) -> Outcome {
        self.at(ast, |seed| seed.dispatch(ast, want))
    }

    /// Lowers an expression, reads it, and converts it to the wanted type if there is one.
    pub fn value(&mut self, ast: Ast, want: Want) -> Outcome {
        self.at(ast, |seed| {
            let value = seed.dispatch(ast, want).and_then(|value| seed.read(value))?;
            seed.coerce(value, want.unwrap_or(value.r#type))
        })
    }

    pub fn known(&self, value: Value) -> Outcome {
        if !value.is_known() {
            fail!(self, "this must be a constant: the seed runs no code at compile time");
        }
        Ok(value)
    }

    /// The value of an integer or a boolean that folding can find.
    pub fn known_bits(&mut self, ast: Ast, r#type: Type) -> Outcome<u64> {
        match self.value(ast, Some(r#type))?.content {
            Bits(bits) => Ok(bits),
            _ => fail!(self, "this must be arithmetic on literals and named constants"),
        }
    }

    /// The type that an expression names.
    pub fn r#type(&mut self, ast: Ast) -> Outcome<Type> {
        match self.expression(ast, None)?.content {
            Content::Type(r#type) => Ok(r#type),
            _ => fail!(self, "expected a type"),
        }
    }

    pub fn type_or(&mut self, ast: Ast, default: Type) -> Outcome<Type> {
        ast.get().map_or(Ok(default), |given| self.r#type(given))
    }

    fn dispatch(&mut self, ast: Ast, want: Want) -> Outcome {
        let (tree, name) = (self.input.tree(), ast.name);
        match ast.form {
            Form::Integer => Ok(integer_literal(tree.node(ast.syntax).bits().into(), want)),
            Form::Float => Ok(float_literal(tree.node(ast.syntax), want)),
            Form::Boolean => Ok(Value::boolean(tree.node(ast.syntax).bits() != 0)),
            Form::String => {
                let string = self.string(tree.text(tree.node(ast.syntax).name).into())?;
                let is_pointer = want == Some(Type::BYTES);
                if is_pointer { self.part_of(string, 0, Type::BYTES) } else { Ok(string) }
            }
            Form::Null => match want.filter(|wanted| wanted.scalar().is_some()) {
                Some(wanted) => Ok(Value::bits(wanted, 0)),
                None => fail!(self, "the type of this `null` is not known"),
            },
            Form::Reference if let Some(value) = self.find_name(name)? => Ok(value),
            Form::Reference => fail!(self, "unknown name `{name}`"),
            Form::Member => self.member_base(ast, want).and_then(|base| self.member(base, name)),
            Form::Call if ast.has(flag::TAIL_CALL) => self.outside_subset("`tail`"),
            Form::Call if ast.has(flag::FLATTENED) => self.outside_subset("`flatten f()`"),
            Form::Call => self.builtin(ast, want),
            Form::Block if want == Some(Type::BLOCK) => Ok(self.closure(ast, None)),
            Form::Block => self.block(ast, &[], want),
            Form::Namespace => {
                Ok(Type::NAMESPACE.with(Content::Namespace(open_namespace(ast, self.scope))))
            }
            Form::Record | Form::Enumeration => self.declare_type(ast).map(Value::of_type),
            Form::FunctionType => self.signature(ast).map(Value::of_type),
            Form::None => fail!(self, "an operand is missing"),
            form => self.outside_subset(&format!("this {}", form.name())),
        }
    }

    fn builtin(&mut self, ast: Ast, want: Want) -> Outcome {
        let (first, second) = (ast.operand(0), ast.operand(1));
        match ast.builtin {
            Builtin::None => self.call(ast, want),
            If | ComptimeIf => self.choose_branch(ast, want),
            Match => self.choose_arm(ast, want),
            While | For | ComptimeFor => self.repeat(ast, ""),
            Break | Continue => self.leave(self.exit(ast.builtin, first.name)?, Value::VOID),
            Return => {
                let exit = self.exit(Return, "")?;
                let value = first.get().map(|operand| self.value(operand, exit.want.get()));
                self.leave(exit, value.unwrap_or(Ok(Value::VOID))?)
            }
            Defer => {
                self.code.deferred.push((first, self.scope));
                Ok(Value::VOID)
            }
            Unwrap => self.unwrap(first),
            Index => self.index(first, second),
            Range | InclusiveRange => self.range(ast),
            Array => self.array_literal(ast.operands, want),
            Builtin::Address => self.expression(first, None).and_then(|it| self.address_of(it)),
            Dereference => self.expression(first, None).and_then(|it| self.dereference(it)),
            PointerType => Ok(Value::of_type(Type::Pointer(leak(self.r#type(first)?)))),
            SliceType => Ok(Value::of_type(Type::Slice(leak(self.r#type(first)?)))),
            ArrayType => {
                let length = self.known_bits(first, Type::U64)?;
                Ok(Value::of_type(Type::Array(length, leak(self.r#type(second)?))))
            }
            operator if operator == Store || ast.has(flag::UPDATES) => self.assign(ast),
            operator if operator as u8 <= LogicalNot as u8 => self.operator(ast, want),
            other => self.outside_subset(&format!("this `{}`", other.name())),
        }
    }

    /// `target = source`, or `target += source` and the like.
    fn assign(&mut self, ast: Ast) -> Outcome {
        let target = self.expression(ast.operand(0), None)?;
        let Place(address) = target.content else {
            fail!(self, "an assignment needs a `var` or a pointee");
        };
        let value = match ast.builtin {
            Store => self.value(ast.operand(1), Some(target.r#type))?,
            operator => self.apply(operator, target, ast.operand(1))?,
        };
        self.coerce(value, target.r#type).and_then(|value| self.write(address, value))
    }

    /// What stands before the dot, or what that points to. For `.variant` it is the wanted type.
    pub fn member_base(&mut self, member: Ast, want: Want) -> Outcome {
        match (member.value.get(), want) {
            (Some(base), _) => self.through_pointer(base),
            (None, Some(wanted)) => Ok(Value::of_type(wanted)),
            (None, None) => fail!(self, "the type of `.{}` is not known", member.name),
        }
    }

    pub fn through_pointer(&mut self, ast: Ast) -> Outcome {
        let value = self.expression(ast, None)?;
        if let Type::Pointer(_) = value.r#type { self.dereference(value) } else { Ok(value) }
    }

    pub fn member(&mut self, base: Value, name: Name) -> Outcome {
        let owner = if let Content::Type(owner) = base.content { owner } else { base.r#type };
        match (base.r#type, self.find_part(owner, name)?, name) {
            (Type::TYPE, Some(variant), _) => self.build_variant(owner, variant, Value::VOID),
            (_, Some(field), _) => self.part_of(base, field.offset, field.r#type),
            (Type::Array(length, _), _, "len") => Ok(Value::word(length)),
            (Type::Slice(_), _, "len") => self.part_of(base, WORD_SIZE, Type::U64),
            (Type::Slice(item), _, "ptr") => self.part_of(base, 0, Type::Pointer(item)),
            _ if let Some(member) = self.static_member(base, name)? => Ok(member),
            _ => fail!(self, "`{owner}` has no member `{name}`"),
        }
    }

    /// What a namespace or a type declares under this name.
    pub fn static_member(&mut self, owner: Value, name: Name) -> Outcome<Option<Value>> {
        match owner.content {
            Content::Namespace(members) => self.find_member(members, name),
            Content::Type(it) if let Some(members) = it.members() => {
                self.find_member(members, name)
            }
            _ => Ok(None),
        }
    }
}
