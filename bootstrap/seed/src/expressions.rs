//! The walk over expressions, which types them and emits their code in one pass.

use doir_syntax::{Builtin, Form, Name, Node, Syntax, flag};

use crate::code::{Scalar, Step, WORD_SIZE};
use crate::compiler::{Outcome, Seed, fail};
use crate::types::{Kind, Type};
use crate::value::{Content, Value};

/// Deeper nesting than this is taken to be endless, and is refused before the stack runs out.
const NESTING_LIMIT: usize = 600;

/// What the context of an expression will do with its value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Want {
    Nothing,
    Anything,
    /// A literal takes this type. Whoever wants it converts any other value.
    Type(Type),
}

impl Want {
    pub fn r#type(self) -> Option<Type> {
        if let Want::Type(r#type) = self { Some(r#type) } else { None }
    }
}

impl Seed<'_> {
    /// Lowers an expression. The result may be a place, which has not been read.
    pub fn expression(&mut self, syntax: Syntax, want: Want) -> Outcome<Value> {
        if syntax.is_null() {
            fail!(self, "an operand is missing");
        }
        self.at(syntax, |seed| seed.nested(|seed| seed.dispatch(syntax, want)))
    }

    pub fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        if self.nesting == NESTING_LIMIT {
            fail!(self, "this nests more than {NESTING_LIMIT} deep, or is defined by itself");
        }
        self.nesting += 1;
        let result = work(self);
        self.nesting -= 1;
        result
    }

    /// Lowers an expression and reads it.
    pub fn value(&mut self, syntax: Syntax, want: Want) -> Outcome<Value> {
        let value = self.expression(syntax, want)?;
        self.at(syntax, |seed| seed.read(value))
    }

    /// Lowers an expression, reads it and converts it to `type`.
    pub fn check(&mut self, syntax: Syntax, r#type: Type) -> Outcome<Value> {
        let value = self.value(syntax, Want::Type(r#type))?;
        self.at(syntax, |seed| seed.coerce(value, r#type))
    }

    /// The type of an expression, which is not run.
    pub fn type_of(&mut self, syntax: Syntax) -> Outcome<Type> {
        Ok(self.rehearse(|seed| seed.expression(syntax, Want::Anything))?.r#type)
    }

    /// The result of `work`, which must need no code.
    pub fn known(&mut self, work: impl FnOnce(&mut Self) -> Outcome<Value>) -> Outcome<Value> {
        let first = self.body.code.steps.len();
        let value = work(self)?;
        let mut steps = self.body.code.steps[first..].iter().map(|step| &step.0);
        let has_effect = steps
            .any(|step| matches!(step, Step::Call { .. } | Step::Store { .. } | Step::Copy { .. }));
        if has_effect || !value.is_known() {
            fail!(self, "this must be a constant: the seed runs no code at compile time");
        }
        Ok(value)
    }

    /// The type that an expression names.
    pub fn r#type(&mut self, syntax: Syntax) -> Outcome<Type> {
        let value = self.expression(syntax, Want::Anything)?;
        self.at(syntax, |seed| seed.as_type(&value))
    }

    pub fn as_type(&mut self, value: &Value) -> Outcome<Type> {
        match value.content {
            Content::Type(r#type) => Ok(r#type),
            _ => fail!(self, "expected a type, found a value of type {}", self.show(value.r#type)),
        }
    }

    pub fn known_integer(&mut self, value: &Value) -> Outcome<i128> {
        match (self.types.integer(value.r#type), &value.content) {
            (Some(scalar), &Content::Bits(bits)) => Ok(scalar.integer(bits)),
            _ => fail!(self, "expected a known integer, found {}", self.show(value.r#type)),
        }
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
            (Form::Call, None) => {
                let callee = self.node(node.value);
                is_variant(callee) || self.tree().text(callee.name) == b"panic"
            }
            _ if node.has(flag::UPDATES) => false,
            (_, Array | Return | Break | Continue) => true,
            (_, Add | Subtract | Multiply | Divide | Modulus | Negate | Comptime) => all(operands),
            (_, BitwiseAnd | BitwiseOr | BitwiseXor | BitwiseNot) => all(operands),
            (_, ShiftLeft | ShiftRight | Arm) => operands.get(..1).is_some_and(all),
            (_, If | ComptimeIf | Match) => operands.get(1..).is_some_and(all),
            _ => false,
        }
    }

    fn dispatch(&mut self, syntax: Syntax, want: Want) -> Outcome<Value> {
        let node = self.node(syntax);
        match node.form {
            Form::Integer => self.integer_literal(node.bits().into(), want),
            Form::Float => Ok(self.float_literal(node, want)),
            Form::Boolean => Ok(Value::boolean(node.bits() != 0)),
            Form::String => {
                let text = self.tree().text(node.name).to_vec();
                match want {
                    Want::Type(Type::BYTES) => Ok(self.c_string(&text)),
                    _ => self.string(&text),
                }
            }
            Form::Null => self.null(want),
            Form::Reference => self.look_up(node.name),
            Form::Member => {
                let base = self.member_base(node, want)?;
                self.member(base, node.name)
            }
            Form::Call if node.has(flag::TAIL_CALL) => Err(self.outside_subset("`tail`")),
            Form::Call if node.has(flag::FLATTENED) => Err(self.outside_subset("`flatten f()`")),
            Form::Call if node.builtin == Builtin::None => self.call(syntax, want),
            Form::Call => self.builtin(syntax, want),
            Form::Block if want == Want::Type(Type::BLOCK) => Ok(self.closure(syntax, None)),
            Form::Block => self.construct(syntax, want, Name::NULL),
            Form::Namespace => {
                let namespace = self.open_namespace(syntax, self.scope.clone());
                Ok(Value::new(Type::NAMESPACE, Content::Namespace(namespace)))
            }
            Form::Record | Form::Enumeration => self.declare_type(syntax).map(Value::of_type),
            Form::FunctionType => self.function_type(syntax).map(Value::of_type),
            form => Err(self.outside_subset(&format!("this {}", form.name()))),
        }
    }

    fn builtin(&mut self, syntax: Syntax, want: Want) -> Outcome<Value> {
        use Builtin::*;
        let node = self.node(syntax);
        let [first, second] = self.first_operands(syntax);
        match node.builtin {
            If | ComptimeIf | Match | While | For | ComptimeFor => {
                self.construct(syntax, want, Name::NULL)
            }
            Return | Yield | Break | Continue => self.jump(node.builtin, first, second),
            Comptime => self.known(|seed| seed.value(first, want)),
            Store => self.assign(first, second),
            Address => self.address_of(first),
            Dereference => {
                let pointer = self.expression(first, Want::Anything)?;
                self.dereference(pointer)
            }
            Index => self.index(first, second),
            Unwrap => self.unwrap(first),
            Array => self.array_literal(&self.operands(syntax), want),
            PointerType | SliceType | ArrayType => {
                let kind = self.derived_type(node.builtin, first, second)?;
                Ok(Value::of_type(self.types.intern(kind)))
            }
            Range | InclusiveRange => Err(self.outside_subset("a range as a value")),
            None | Arm | Spread | Defer => {
                fail!(self, "`{}` cannot stand here", node.builtin.name())
            }
            operator if node.has(flag::UPDATES) => self.update(operator, first, second),
            operator if self.is_literal_arithmetic(syntax) && self.is_narrow(want) => {
                let exact = self.operator(operator, first, second, Want::Anything)?;
                let exact = self.known_integer(&exact)?;
                self.integer_literal(exact, want)
            }
            operator => self.operator(operator, first, second, want),
        }
    }

    /// Such arithmetic is done in `i64`, so `300 - 100` fits in a `u8` and `200 + 100` does not.
    fn is_literal_arithmetic(&self, syntax: Syntax) -> bool {
        use Builtin::{Add, Divide, Modulus, Multiply, Negate, Subtract};
        match self.node(syntax).builtin {
            Add | Subtract | Multiply | Divide | Modulus | Negate => {
                self.tree().operands(syntax).iter().all(|&each| self.is_literal_arithmetic(each))
            }
            _ => self.node(syntax).form == Form::Integer,
        }
    }

    fn is_narrow(&self, want: Want) -> bool {
        let kind = want.r#type().map(|r#type| self.types.kind(r#type));
        matches!(kind, Some(Kind::Number(held)) if !held.is_float() && held.size() < WORD_SIZE)
    }

    fn derived_type(&mut self, builtin: Builtin, first: Syntax, second: Syntax) -> Outcome<Kind> {
        Ok(match builtin {
            Builtin::PointerType => Kind::Pointer(self.r#type(first)?),
            Builtin::SliceType => Kind::Slice(self.r#type(first)?),
            _ => {
                let length = self.known(|seed| seed.check(first, Type::U64))?;
                Kind::Array(self.known_integer(&length)? as u64, self.r#type(second)?)
            }
        })
    }

    pub fn integer_literal(&mut self, integer: i128, want: Want) -> Outcome<Value> {
        let wanted = want.r#type().and_then(|r#type| Some((r#type, self.types.number(r#type)?)));
        match wanted {
            Some((r#type, Scalar::Float(4))) => {
                Ok(Value::bits(r#type, (integer as f32).to_bits().into()))
            }
            Some((r#type, Scalar::Float(_))) => Ok(Value::bits(r#type, (integer as f64).to_bits())),
            Some((r#type, _)) => self.integer_constant(integer, r#type),
            None => self.integer_constant(integer, Type::I64),
        }
    }

    pub fn integer_constant(&mut self, integer: i128, r#type: Type) -> Outcome<Value> {
        if !self.types.integer(r#type).is_some_and(|scalar| scalar.holds(integer)) {
            fail!(self, "{integer} does not fit in {}", self.show(r#type));
        }
        Ok(Value::bits(r#type, integer as u64))
    }

    fn float_literal(&self, node: Node, want: Want) -> Value {
        match want.r#type().map(|r#type| (r#type, self.types.number(r#type))) {
            Some((r#type, Some(Scalar::Float(4)))) => Value::bits(r#type, node.value.0.into()),
            Some((r#type, Some(Scalar::Float(_)))) => Value::bits(r#type, node.bits()),
            _ => Value::bits(Type::F64, node.bits()),
        }
    }

    fn null(&mut self, want: Want) -> Outcome<Value> {
        let Some(r#type) = want.r#type() else {
            fail!(self, "the type of this `null` is not known")
        };
        match self.types.kind(r#type) {
            Kind::Pointer(_) | Kind::Distinct(..) => Ok(Value::bits(r#type, 0)),
            _ => fail!(self, "expected {}, found `null`", self.show(r#type)),
        }
    }

    /// What stands before the dot. For `.variant` that is the wanted type.
    pub fn member_base(&mut self, member: Node, want: Want) -> Outcome<Value> {
        let Some(base) = member.value.get() else {
            let Some(r#type) = want.r#type() else {
                fail!(self, "the type of `.{}` is not known", self.text(member.name));
            };
            self.variant(r#type, member.name)?;
            return Ok(Value::of_type(r#type));
        };
        let base = self.expression(base, Want::Anything)?;
        self.through_pointer(base)
    }

    pub fn through_pointer(&mut self, value: Value) -> Outcome<Value> {
        match self.types.kind(value.r#type) {
            Kind::Pointer(_) => self.dereference(value),
            _ => Ok(value),
        }
    }

    pub fn member(&mut self, base: Value, name: Name) -> Outcome<Value> {
        if let Some(field) = self.find_field(base.r#type, name)? {
            return self.part_of(&base, field.offset, field.r#type);
        }
        let text = self.text(name);
        match (&base.content, self.types.kind(base.r#type), text.as_str()) {
            (&Content::Namespace(namespace), ..) => self.namespace_member(namespace, name),
            (&Content::Type(owner), ..) => {
                if let Some(member) = self.type_member(owner, name)? {
                    return Ok(member);
                }
                match self.find_variant(owner, name)? {
                    Some(variant) => self.build_variant(owner, variant, Value::VOID),
                    None => fail!(self, "{} has no member `{text}`", self.show(owner)),
                }
            }
            (Content::Pack(values), _, "len") => Ok(Value::word(values.len() as u64)),
            (_, Kind::Array(length, _), "len") => Ok(Value::word(length)),
            (_, Kind::Slice(_), "len") => self.part_of(&base, WORD_SIZE, Type::U64),
            (_, Kind::Slice(element), "ptr") => {
                let pointer = self.types.intern(Kind::Pointer(element));
                self.part_of(&base, 0, pointer)
            }
            _ => fail!(self, "{} has no member `{text}`", self.show(base.r#type)),
        }
    }

    fn address_of(&mut self, operand: Syntax) -> Outcome<Value> {
        let operand = self.expression(operand, Want::Anything)?;
        if let Content::Function(function) = operand.content {
            return self.function_pointer(function);
        }
        let address = self.place(&operand, "`&`")?;
        Ok(self.pointer_to(address, operand.r#type))
    }

    fn assign(&mut self, target: Syntax, source: Syntax) -> Outcome<Value> {
        let target = self.expression(target, Want::Anything)?;
        let address = self.place(&target, "an assignment")?;
        let value = self.check(source, target.r#type)?;
        self.write(address, &value)?;
        Ok(Value::VOID)
    }

    /// `target += operand`, and the like.
    fn update(&mut self, operator: Builtin, target: Syntax, operand: Syntax) -> Outcome<Value> {
        let target = self.expression(target, Want::Anything)?;
        let address = self.place(&target, "an assignment")?;
        let result = self.apply(operator, target.clone(), operand)?;
        let result = self.coerce(result, target.r#type)?;
        self.write(address, &result)?;
        Ok(Value::VOID)
    }
}
