//! Changes of type: the implicit ones, and `T(x)`.

use mizu::Opcode;

use crate::compiler::{Outcome, Seed, fail};
use crate::types::Scalar::{Float, Signed};
use crate::types::Type;
use crate::value::{Content, Value};

/// Whether `value` is a known integer that `type` holds.
pub fn fits(value: &Value, r#type: Type) -> bool {
    match (value.r#type, r#type, &value.content) {
        (Type::Number(Float(_)), ..) | (_, Type::Number(Float(_)), _) => false,
        (Type::Number(from), Type::Number(to), &Content::Bits(bits)) => {
            to.integer(to.wrap(bits)) == from.integer(bits)
        }
        _ => false,
    }
}

impl Seed<'_> {
    /// Converts a value that has been read, as an argument or an initialiser is converted.
    pub fn coerce(&mut self, value: Value, r#type: Type) -> Outcome<Value> {
        match (value.r#type, r#type) {
            (Type::Never, _) | (_, Type::Void) => Ok(Value::new(r#type, Content::Nothing)),
            (Type::FUNCTION, Type::Function(..)) => Ok(value),
            (from, to) if from.widens_to(to) || fits(&value, to) => self.convert(&value, to),
            (from, to) => fail!(self, "expected `{}`, found `{}`", self.show(to), self.show(from)),
        }
    }

    /// Converts between any two scalar types, by value.
    pub fn convert(&mut self, value: &Value, r#type: Type) -> Outcome<Value> {
        if value.r#type == r#type {
            return Ok(value.clone());
        }
        let value = self.tag_of(value)?;
        let (Some(from), Some(to)) = (value.r#type.scalar(), r#type.scalar()) else {
            fail!(self, "this does not convert to `{}`", self.show(r#type));
        };
        let opcode = match (from, to) {
            _ if from == to => return Ok(Value::new(r#type, value.content)),
            (Float(4), Float(_)) => Opcode::ConvertF32ToF64,
            (Float(_), Float(_)) => Opcode::ConvertF64ToF32,
            (Float(4), Signed(_)) => Opcode::ConvertSignedFromF32,
            (Float(_), Signed(_)) => Opcode::ConvertSignedFromF64,
            (Float(4), _) => Opcode::ConvertFromF32,
            (Float(_), _) => Opcode::ConvertFromF64,
            (Signed(_), Float(4)) => Opcode::ConvertSignedToF32,
            (Signed(_), Float(_)) => Opcode::ConvertSignedToF64,
            (_, Float(4)) => Opcode::ConvertToF32,
            (_, Float(_)) => Opcode::ConvertToF64,
            _ => match value.content {
                Content::Bits(bits) => return Ok(Value::bits(r#type, bits)),
                _ => Opcode::Move,
            },
        };
        Ok(self.compute(opcode, &value, None, r#type))
    }
}
