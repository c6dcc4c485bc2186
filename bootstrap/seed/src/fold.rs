//! Arithmetic on known scalars, held as a register would hold them.

use std::cmp::Ordering;

use doir_syntax::Builtin;

use crate::code::Scalar;

fn decode(bits: u64, size: u8) -> f64 {
    if size == 4 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits) }
}

fn encode(float: f64, size: u8) -> u64 {
    if size == 4 { (float as f32).to_bits().into() } else { float.to_bits() }
}

pub fn is_comparison(operator: Builtin) -> bool {
    compare(operator, None).is_some()
}

/// The result of a comparison whose operands are so ordered.
fn compare(operator: Builtin, order: Option<Ordering>) -> Option<bool> {
    Some(match operator {
        Builtin::IsEqual => order.is_some_and(Ordering::is_eq),
        Builtin::IsNotEqual => order.is_none_or(Ordering::is_ne),
        Builtin::IsLess => order.is_some_and(Ordering::is_lt),
        Builtin::IsLessEqual => order.is_some_and(Ordering::is_le),
        Builtin::IsGreater => order.is_some_and(Ordering::is_gt),
        Builtin::IsGreaterEqual => order.is_some_and(Ordering::is_ge),
        _ => return None,
    })
}

/// The result of an operator, unless it would trap.
pub fn binary(operator: Builtin, scalar: Scalar, left: u64, right: u64) -> Option<u64> {
    match scalar {
        // An `f64` is so much wider that rounding its result again gives the `f32` result.
        Scalar::Float(size) => float(operator, size, decode(left, size), decode(right, size)),
        _ => integer(operator, scalar, scalar.integer(left), scalar.integer(right)),
    }
}

fn float(operator: Builtin, size: u8, left: f64, right: f64) -> Option<u64> {
    let result = match operator {
        Builtin::Add => left + right,
        Builtin::Subtract => left - right,
        Builtin::Multiply => left * right,
        Builtin::Divide => left / right,
        _ => return compare(operator, left.partial_cmp(&right)).map(u64::from),
    };
    Some(encode(result, size))
}

fn integer(operator: Builtin, scalar: Scalar, left: i128, right: i128) -> Option<u64> {
    let count = right as u64 % scalar.width();
    let result = match operator {
        Builtin::Add => left + right,
        Builtin::Subtract => left - right,
        Builtin::Multiply => left.wrapping_mul(right),
        Builtin::Divide => left.checked_div(right)?,
        Builtin::Modulus => left.checked_rem(right)?,
        Builtin::ShiftLeft => left << count,
        Builtin::ShiftRight => left >> count,
        Builtin::BitwiseAnd => left & right,
        Builtin::BitwiseOr => left | right,
        Builtin::BitwiseXor => left ^ right,
        _ => return compare(operator, Some(left.cmp(&right))).map(u64::from),
    };
    Some(scalar.wrap(result as u64))
}

/// `T(x)`, from one representation to another.
pub fn convert(bits: u64, from: Scalar, to: Scalar) -> u64 {
    match (from, to) {
        (Scalar::Float(from), Scalar::Float(to)) => encode(decode(bits, from), to),
        (Scalar::Float(from), _) => {
            let span = 1i128 << to.width();
            let least = if let Scalar::Signed(_) = to { -span / 2 } else { 0 };
            (decode(bits, from) as i128).clamp(least, least + span - 1) as u64
        }
        (_, Scalar::Float(4)) => (from.integer(bits) as f32).to_bits().into(),
        (_, Scalar::Float(_)) => (from.integer(bits) as f64).to_bits(),
        _ => to.wrap(bits),
    }
}
