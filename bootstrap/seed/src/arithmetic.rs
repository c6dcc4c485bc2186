//! One operator on two scalars: folded if both are known integers, and otherwise an instruction.

use doir_syntax::Builtin::{self, *};
use mizu::Opcode;

use crate::compiler::{Outcome, Seed, fail};
use crate::types::{Scalar, Type};
use crate::value::{Content, Value};

pub fn is_comparison(operator: Builtin) -> bool {
    matches!(operator, IsEqual | IsNotEqual | IsLess | IsLessEqual | IsGreater | IsGreaterEqual)
}

/// The result of an operator, unless it would trap. It has yet to be wrapped.
fn fold(operator: Builtin, left: i128, right: i128) -> Option<i128> {
    Some(match operator {
        Add => left + right,
        Subtract => left - right,
        Multiply => left.wrapping_mul(right),
        Divide => left.checked_div(right)?,
        Modulus => left.checked_rem(right)?,
        ShiftLeft => left << right,
        ShiftRight => left >> right,
        BitwiseAnd => left & right,
        BitwiseOr => left | right,
        BitwiseXor => left ^ right,
        IsEqual => (left == right).into(),
        IsLess => (left < right).into(),
        IsGreaterEqual => (left >= right).into(),
        _ => return Option::None,
    })
}

/// Each row is for unsigned integers, signed ones and `f64`.
fn opcode(operator: Builtin, r#type: Type) -> Option<Opcode> {
    use Opcode as O;
    let opcodes: &[Opcode] = match operator {
        Add => &[O::Add, O::Add, O::AddF64],
        Subtract => &[O::Subtract, O::Subtract, O::SubtractF64],
        Multiply => &[O::Multiply, O::Multiply, O::MultiplyF64],
        Divide => &[O::Divide, O::DivideSigned, O::DivideF64],
        Modulus => &[O::Modulus, O::ModulusSigned],
        ShiftLeft => &[O::ShiftLeft; 2],
        ShiftRight => &[O::ShiftRight, O::ShiftRightArithmetic],
        BitwiseAnd => &[O::BitwiseAnd; 2],
        BitwiseOr => &[O::BitwiseOr; 2],
        BitwiseXor => &[O::BitwiseXor; 2],
        IsEqual => &[O::SetIfEqual, O::SetIfEqual, O::SetIfEqualF64],
        IsLess => &[O::SetIfLess, O::SetIfLessSigned, O::SetIfLessF64],
        IsGreaterEqual => {
            &[O::SetIfGreaterEqual, O::SetIfGreaterEqualSigned, O::SetIfGreaterEqualF64]
        }
        _ => &[],
    };
    let column = match r#type.scalar()? {
        Scalar::Unsigned(_) => 0,
        Scalar::Signed(_) => 1,
        Scalar::Float(8) => 2,
        Scalar::Float(_) => return Option::None,
    };
    opcodes.get(column).copied()
}

impl Seed<'_> {
    /// The operands have one type, but for a shift's count, which is less than the width.
    pub fn arithmetic(&mut self, operator: Builtin, left: &Value, right: &Value) -> Outcome<Value> {
        match operator {
            IsGreater => return self.arithmetic(IsLess, right, left),
            IsLessEqual => return self.arithmetic(IsGreaterEqual, right, left),
            _ => {}
        }
        let r#type = if is_comparison(operator) { Type::Bool } else { left.r#type };
        let Some(opcode) = opcode(operator, left.r#type) else {
            fail!(self, "`{}` has no `{}` in the seed", self.show(left.r#type), operator.name());
        };
        if let (&Content::Bits(a), &Content::Bits(b)) = (&left.content, &right.content)
            && let Some(scalar @ (Scalar::Signed(_) | Scalar::Unsigned(_))) = left.r#type.scalar()
            && let Some(result) = fold(operator, scalar.integer(a), scalar.integer(b))
        {
            return Ok(Value::bits(r#type, result as u64));
        }
        Ok(self.compute(opcode, left, Some(right), r#type))
    }
}
