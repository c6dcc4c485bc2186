//! The walk over expressions, which types them and emits their code in one pass.

use doir_syntax::{Builtin, Form, Name, Node, Syntax, flag};

use crate::compiler::{Outcome, Seed, fail};
use crate::types::{Scalar, Type, WORD_SIZE};
use crate::value::{Address, Content, Value};

/// The type that the context of an expression asks for, if any; `void` if it drops the value. A
/// literal takes this type. Whoever wants it converts any other value.
pub type Want = Option<Type>;

/// With no number type wanted, a literal is an `i64`, or a `u64` if it is too large for that.
pub fn integer_literal(integer: i128, want: Want) -> Value {
    let default = if integer > i64::MAX.into() { Type::U64 } else { Type::I64 };
    let r#type = want.filter(|wanted| wanted.number().is_some()).unwrap_or(default);
    match r#type.number() {
        Some(Scalar::Float(4)) => Value::bits(r#type, (integer as f32).to_bits().into()),
        Some(Scalar::Float(_)) => Value::bits(r#type, (integer as f64).to_bits()),
        _ => Value::bits(r#type, integer as u64),
    }
}

fn float_literal(node: Node, want: Want) -> Value {
    match want.and_then(|wanted| Some((wanted, wanted.number()?))) {
        Some((wanted, Scalar::Float(4))) => Value::bits(wanted, node.value.0.into()),
        Some((wanted, Scalar::Float(_))) => Value::bits(wanted, node.bits()),
        _ => Value::bits(Type::F64, node.bits()),
    }
}

impl Seed<'_> {
    /// Lowers an expression. The result may be a place, which has not been read.
    pub fn expression(&mut self, syntax: Syntax, want: Want) -> Outcome<Value> {
        self.at(syntax.get().unwrap_or(self.at), |seed| seed.dispatch(syntax, want))
    }

    /// Lowers an expression, reads it, and converts it to the wanted type if there is one.
    pub fn value(&mut self, syntax: Syntax, want: Want) -> Outcome<Value> {
        let value = self.expression(syntax, want)?;
        self.at(syntax, |seed| {
            let value = seed.read(value)?;
            want.into_iter().try_fold(value, |value, wanted| seed.coerce(value, wanted))
        })
    }

    /// The type of an expression, which is lowered and then dropped.
    pub fn type_of(&mut self, syntax: Syntax) -> Outcome<Type> {
        let before = self.body.clone();
        let value = self.expression(syntax, None)?;
        self.body = before;
        Ok(value.r#type)
    }

    pub fn known(&self, value: Value) -> Outcome<Value> {
        if !value.is_known() {
            fail!(self, "this must be a constant: the seed runs no code at compile time");
        }
        Ok(value)
    }

    /// The value of an integer or a boolean that folding can find.
    pub fn known_bits(&mut self, syntax: Syntax, r#type: Type) -> Outcome<u64> {
        match self.value(syntax, Some(r#type))?.content {
            Content::Bits(bits) => Ok(bits),
            _ => fail!(self, "this must be arithmetic on literals and named constants"),
        }
    }

    /// The type that an expression names.
    pub fn r#type(&mut self, syntax: Syntax) -> Outcome<Type> {
        match self.expression(syntax, None)?.content {
            Content::Type(r#type) => Ok(r#type),
            _ => fail!(self, "expected a type"),
        }
    }

    pub fn type_or(&mut self, syntax: Syntax, default: Type) -> Outcome<Type> {
        syntax.get().map_or(Ok(default), |given| self.r#type(given))
    }

    /// Whether the expression takes its type from its use, as a literal does.
    pub fn is_flexible(&self, syntax: Syntax) -> bool {
        use Builtin::*;
        let node = self.node(syntax);
        let operands = self.tree().operands(syntax);
        let all = |operands: &[Syntax]| operands.iter().all(|&operand| self.is_flexible(operand));
        let is_variant = |node: Node| node.form == Form::Member && node.value.is_null();
        match (node.form, node.builtin) {
            (Form::Integer | Form::Float | Form::Null, _) => true,
            (Form::Member, _) => is_variant(node),
            (Form::Block, _) => operands.last().is_some_and(|&last| self.is_flexible(last)),
            (Form::Call, None) => is_variant(self.node(node.value)) || self.head(syntax) == "panic",
            (_, Array | Return | Break | Continue) => true,
            (_, Add | Subtract | Multiply | Divide | Modulus | Negate) => all(operands),
            (_, BitwiseAnd | BitwiseOr | BitwiseXor | BitwiseNot) => all(operands),
            (_, ShiftLeft | ShiftRight | Arm) => operands.get(..1).is_some_and(all),
            (_, If | ComptimeIf | Match) => operands.get(1..).is_some_and(all),
            _ => false,
        }
    }

    fn dispatch(&mut self, syntax: Syntax, want: Want) -> Outcome<Value> {
        let node = self.node(syntax);
        match node.form {
            Form::Integer => Ok(integer_literal(node.bits().into(), want)),
            Form::Float => Ok(float_literal(node, want)),
            Form::Boolean => Ok(Value::boolean(node.bits() != 0)),
            Form::String => {
                let text = self.tree().text(node.name).to_vec();
                let string = self.string(&text)?;
                let is_pointer = want == Some(Type::BYTES);
                if is_pointer { self.part_of(&string, 0, Type::BYTES) } else { Ok(string) }
            }
            Form::Null => match want.filter(|wanted| wanted.scalar().is_some()) {
                Some(wanted) => Ok(Value::bits(wanted, 0)),
                None => fail!(self, "the type of this `null` is not known"),
            },
            Form::Reference => self.look_up(node.name),
            Form::Member => {
                let base = self.member_base(node, want)?;
                self.member(&base, node.name)
            }
            Form::Call if node.has(flag::TAIL_CALL) => self.outside_subset("`tail`"),
            Form::Call if node.has(flag::FLATTENED) => self.outside_subset("`flatten f()`"),
            Form::Call if node.builtin == Builtin::None => self.call(syntax, want),
            Form::Call => self.builtin(syntax, want),
            Form::Block if want == Some(Type::BLOCK) => Ok(self.closure(syntax, None)),
            Form::Block => self.block(syntax, &[], want),
            Form::Namespace => {
                Ok(Value::new(Type::NAMESPACE, Content::Namespace(self.open_namespace(syntax))))
            }
            Form::Record | Form::Enumeration => self.declare_type(syntax).map(Value::of_type),
            Form::FunctionType => {
                let (parameters, result) = self.signature(syntax)?;
                Ok(Value::of_type(Type::Function(parameters, result.leak())))
            }
            Form::None => fail!(self, "an operand is missing"),
            form => self.outside_subset(&format!("this {}", form.name())),
        }
    }

    fn builtin(&mut self, syntax: Syntax, want: Want) -> Outcome<Value> {
        let node = self.node(syntax);
        let [first, second] = self.first_operands(syntax);
        match node.builtin {
            Builtin::If | Builtin::ComptimeIf => self.choose_branch(syntax, want),
            Builtin::Match => self.choose_arm(syntax, want),
            Builtin::While | Builtin::For | Builtin::ComptimeFor => self.repeat(syntax, Name::NULL),
            Builtin::Break | Builtin::Continue => self.leave_loop(node.builtin, first),
            Builtin::Return => self.leave_function(first),
            Builtin::Defer => Ok(self.defer(first)),
            Builtin::Unwrap => self.unwrap(first),
            Builtin::Index => self.index(first, second),
            Builtin::Array => self.array_literal(&self.operands(syntax), want),
            Builtin::Address => match self.expression(first, None)? {
                Value { content: Content::Function(function), .. } => {
                    let (symbol, r#type) = self.plain_instance(function)?;
                    Ok(Value::pointer_to(Address::of(symbol), r#type))
                }
                place => self.address_of(&place),
            },
            Builtin::Dereference => {
                let pointer = self.expression(first, None)?;
                self.dereference(&pointer)
            }
            Builtin::PointerType => Ok(Value::of_type(Type::Pointer(self.r#type(first)?.leak()))),
            Builtin::SliceType => Ok(Value::of_type(Type::Slice(self.r#type(first)?.leak()))),
            Builtin::ArrayType => {
                let length = self.known_bits(first, Type::U64)?;
                Ok(Value::of_type(Type::Array(length, self.r#type(second)?.leak())))
            }
            operator if operator == Builtin::Store || node.has(flag::UPDATES) => {
                self.assign(operator, first, second)
            }
            operator if operator as u8 <= Builtin::LogicalNot as u8 => self.operator(syntax, want),
            other => self.outside_subset(&format!("this `{}`", other.name())),
        }
    }

    /// `target = source`, or `target += source` and the like.
    fn assign(&mut self, operator: Builtin, target: Syntax, source: Syntax) -> Outcome<Value> {
        let target = self.expression(target, None)?;
        let Content::Place(address) = target.content else {
            fail!(self, "an assignment needs a `var` or a pointee");
        };
        let value = match operator {
            Builtin::Store => self.value(source, Some(target.r#type))?,
            _ => self.apply(operator, target.clone(), source)?,
        };
        let value = self.coerce(value, target.r#type)?;
        self.write(address, &value)?;
        Ok(Value::VOID)
    }

    /// What stands before the dot, or what that points to. For `.variant` it is the wanted type.
    pub fn member_base(&mut self, member: Node, want: Want) -> Outcome<Value> {
        match (member.value.get(), want) {
            (Some(base), _) => self.through_pointer(base),
            (None, Some(wanted)) => Ok(Value::of_type(wanted)),
            (None, None) => fail!(self, "the type of `.{}` is not known", self.text(member.name)),
        }
    }

    pub fn through_pointer(&mut self, syntax: Syntax) -> Outcome<Value> {
        let value = self.expression(syntax, None)?;
        if let Type::Pointer(_) = value.r#type { self.dereference(&value) } else { Ok(value) }
    }

    pub fn member(&mut self, base: &Value, name: Name) -> Outcome<Value> {
        let text = self.text(name);
        let owner = if let Content::Type(owner) = base.content { owner } else { base.r#type };
        let found = match (&base.content, owner, self.find_part(owner, name)?, text.as_str()) {
            (&Content::Namespace(namespace), ..) => self.find_member(namespace, name)?,
            (Content::Type(_), _, Some(variant), _) => {
                Some(self.build_variant(owner, variant, Value::VOID)?)
            }
            (Content::Type(_), ..) => self.type_member(owner, name)?,
            (_, _, Some(field), _) => Some(self.part_of(base, field.offset, field.r#type)?),
            (_, Type::Array(length, _), _, "len") => Some(Value::word(length)),
            (_, Type::Slice(_), _, "len") => Some(self.part_of(base, WORD_SIZE, Type::U64)?),
            (_, Type::Slice(item), _, "ptr") => Some(self.part_of(base, 0, Type::Pointer(item))?),
            _ => None,
        };
        found.ok_or_else(|| self.error(format!("`{}` has no member `{text}`", self.show(owner))))
    }
}
