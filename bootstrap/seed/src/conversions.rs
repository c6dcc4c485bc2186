//! Changes of type: the implicit ones, `T(x)`, and `cast`.

use doir_syntax::{Builtin, Form, Syntax};

use crate::code::{Scalar, Step};
use crate::compiler::{Outcome, Seed, fail};
use crate::expressions::Want;
use crate::fold;
use crate::types::{Kind, Type};
use crate::value::{Content, Value};

impl Seed<'_> {
    /// Whether every value of one type converts to the other without being asked.
    pub fn widens(&self, from: Type, to: Type) -> bool {
        match (self.types.kind(from), self.types.kind(to)) {
            (Kind::Number(from), Kind::Number(to)) if from.widens_to(to) => true,
            _ => from == to || from == Type::NEVER,
        }
    }

    /// Whether `value` is a known integer that `type` holds.
    pub fn fits(&self, value: &Value, r#type: Type) -> bool {
        match (self.types.kind(value.r#type), self.types.kind(r#type), &value.content) {
            (Kind::Number(from), Kind::Number(to), &Content::Bits(bits)) => {
                !from.is_float() && !to.is_float() && to.holds(from.integer(bits))
            }
            _ => false,
        }
    }

    /// Converts a value that has been read, as an argument or an initialiser is converted.
    pub fn coerce(&mut self, value: Value, r#type: Type) -> Outcome<Value> {
        if value.r#type == r#type || value.r#type == Type::NEVER || self.fits(&value, r#type) {
            return Ok(value.retyped(r#type));
        }
        if self.widens(value.r#type, r#type) {
            return Ok(self.convert_scalar(&value, r#type));
        }
        let found = self.apparent_type(&value)?;
        if found != r#type {
            fail!(self, "expected {}, found {}", self.show(r#type), self.show(found));
        }
        Ok(value)
    }

    /// A value's type, which for a function that is not generic is its signature.
    pub fn apparent_type(&mut self, value: &Value) -> Outcome<Type> {
        match value.content {
            Content::Function(function) => self.signature(function),
            _ => Ok(value.r#type),
        }
    }

    /// Converts between any two scalar types, by value.
    pub fn convert_scalar(&mut self, value: &Value, r#type: Type) -> Value {
        let [from, to] = [value.r#type, r#type].map(|each| self.scalar(each));
        Value::new(r#type, self.change_representation(value, from, to))
    }

    /// The representation of a type that is known to be scalar.
    pub fn scalar(&self, r#type: Type) -> Scalar {
        self.types.scalar(r#type).unwrap_or(Scalar::WORD)
    }

    fn change_representation(&mut self, value: &Value, from: Scalar, to: Scalar) -> Content {
        if let Content::Bits(bits) = value.content {
            return Content::Bits(fold::convert(bits, from, to));
        }
        let are_integers = !from.is_float() && !to.is_float();
        if from == to || are_integers && (from.widens_to(to) || to.size() == Scalar::WORD.size()) {
            return value.content.clone();
        }
        let value = self.temporary(value);
        Content::Temporary(self.compute(|out| Step::Convert { out, value, from, to }))
    }

    /// `T(operand)`, where `T` is not a record.
    pub fn convert(&mut self, target: Type, operand: Syntax) -> Outcome<Value> {
        let node = self.node(operand);
        let want = match node.form {
            Form::Integer if i64::try_from(node.bits()).is_err() => Want::Type(Type::U64),
            Form::Float | Form::Null => Want::Type(target),
            _ => Want::Anything,
        };
        let value = self.value(operand, want)?;
        if value.r#type == target {
            return Ok(value);
        }
        let is_integer = self.types.integer(value.r#type).is_some();
        let is_countable = value.r#type == Type::BOOL || self.is_enum(value.r#type);
        if self.types.integer(target).is_some() && is_countable {
            let tag = self.tag_of(&value)?;
            return Ok(self.convert_scalar(&tag, target));
        }
        if is_integer && matches!(self.types.kind(target), Kind::Enum(..)) {
            self.require_variant(&value, target)?;
        } else if self.types.number(value.r#type).and(self.types.number(target)).is_none() {
            fail!(self, "{} does not convert to {}", self.show(value.r#type), self.show(target));
        }
        Ok(self.convert_scalar(&value, target))
    }

    pub fn is_enum(&self, r#type: Type) -> bool {
        matches!(self.types.kind(r#type), Kind::Enum(..) | Kind::Tagged(..))
    }

    /// Traps unless `number` is the tag of a variant.
    fn require_variant(&mut self, number: &Value, r#type: Type) -> Outcome<()> {
        let mut tags: Vec<_> = self.shape(r#type)?.parts.iter().map(|part| part.number).collect();
        tags.sort_unstable();
        let mut is_variant = Value::boolean(false);
        for run in tags.chunk_by(|&tag, &next| next - tag == 1) {
            let (first, count) = (Value::word(run[0]), Value::word(run.len() as u64));
            let distance = self.arithmetic(Builtin::Subtract, &number.retyped(Type::U64), &first);
            let is_in_run = self.arithmetic(Builtin::IsLess, &distance, &count);
            is_variant = self.arithmetic(Builtin::BitwiseOr, &is_variant, &is_in_run);
        }
        self.require(&is_variant, "the number is not a variant of the enum")
    }

    /// `cast(T, operand)`.
    pub fn cast(&mut self, target: Type, operand: Syntax) -> Outcome<Value> {
        let is_null = self.node(operand).form == Form::Null;
        let value =
            self.value(operand, if is_null { Want::Type(target) } else { Want::Anything })?;
        if self.size(value.r#type)? != self.size(target)? {
            fail!(self, "{} and {} differ in size", self.show(value.r#type), self.show(target));
        }
        let (Some(from), Some(to)) = (self.types.scalar(value.r#type), self.types.scalar(target))
        else {
            return self.part_of(&value, 0, target);
        };
        let [from, to] = [from, to].map(|scalar| match scalar {
            Scalar::Float(size) => Scalar::Unsigned(size),
            integer => integer,
        });
        Ok(Value::new(target, self.change_representation(&value, from, to)))
    }
}
