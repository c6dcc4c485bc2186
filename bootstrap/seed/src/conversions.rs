//! Changes of type: those of literals, the implicit ones, and `T(x)`.

use mizu::operation::{Operation, Sign, Width};

use crate::*;

/// With no number type wanted, a literal is an `i64`, or a `u64` if it is too large for that.
pub fn integer_literal(integer: i128, want: Want) -> Value {
    let default = if integer > i64::MAX.into() { Type::U64 } else { Type::I64 };
    let r#type = want.filter(|wanted| wanted.number().is_some()).unwrap_or(default);
    match r#type.number() {
        Some(Float(4)) => Value::bits(r#type, (integer as f32).to_bits().into()),
        Some(Float(_)) => Value::bits(r#type, (integer as f64).to_bits()),
        _ => Value::bits(r#type, integer as u64),
    }
}

pub fn float_literal(node: doir_syntax::Node, want: Want) -> Value {
    let r#type = want.filter(|wanted| wanted.is_float()).unwrap_or(Type::F64);
    let is_single = r#type.number() == Some(Float(4));
    Value::bits(r#type, if is_single { node.value.0.into() } else { node.bits() })
}

/// Whether `value` is a known integer that `type` holds.
pub fn fits(value: Value, r#type: Type) -> bool {
    let (Type::Number(from), Type::Number(to)) = (value.r#type, r#type) else { return false };
    let is_kept = |bits| to.integer(to.wrap(bits)) == from.integer(bits);
    let has_float = value.r#type.is_float() || r#type.is_float();
    !has_float && matches!(value.content, Bits(bits) if is_kept(bits))
}

impl Seed<'_> {
    /// Converts a value that has been read, as an argument or an initialiser is converted.
    pub fn coerce(&mut self, value: Value, r#type: Type) -> Outcome {
        match (value.r#type, r#type) {
            (Type::Never, _) | (_, Type::Void) => Ok(r#type.with(Content::Nothing)),
            (Type::FUNCTION, Type::Function(..)) => Ok(value),
            (from, to) if from.widens_to(to) || fits(value, to) => self.convert(value, to),
            (from, to) => fail!(self, "expected `{to}`, found `{from}`"),
        }
    }

    /// Converts between any two scalar types, by value.
    pub fn convert(&mut self, value: Value, r#type: Type) -> Outcome {
        if value.r#type == r#type {
            return Ok(value);
        }
        let value = self.tag_of(value)?;
        let (Some(from), Some(to)) = (value.r#type.scalar(), r#type.scalar()) else {
            fail!(self, "this does not convert to `{type}`");
        };
        let width = |size| if size == 4 { Width::W32 } else { Width::W64 };
        let sign = |integer| if let Signed(_) = integer { Sign::Signed } else { Sign::Unsigned };
        let operation = match (from, to) {
            _ if from == to => return Ok(r#type.with(value.content)),
            (Float(_), Float(size)) => Operation::ResizeFloat(width(size)),
            (Float(size), _) => Operation::FromFloat(sign(to), width(size)),
            (_, Float(size)) => Operation::ToFloat(sign(from), width(size)),
            _ if let Bits(bits) = value.content => return Ok(Value::bits(r#type, bits)),
            _ => Operation::Move,
        };
        Ok(self.compute(Opcode::of(operation).expect("Mizu has them all"), &[value], r#type))
    }
}
