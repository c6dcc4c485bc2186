//! What each computing instruction gives, as functions on the bits in registers.
//!
//! This is the definition that the JIT is tested against. The interpreter calls these with
//! constant operators and widths, so that each call folds to a few machine instructions.

use crate::operation::{
    Access, Class, Condition, FloatFunction, FloatOperator, Operator, Order, Sign, UnaryOperator,
    Width,
};

#[inline(always)]
pub(crate) fn unsigned(width: Width, bits: u64) -> u64 {
    if width == Width::W32 { u64::from(bits as u32) } else { bits }
}

#[inline(always)]
fn signed(width: Width, bits: u64) -> i64 {
    if width == Width::W32 { i64::from(bits as i32) } else { bits as i64 }
}

/// An f32 widens exactly, so comparisons and conversions can all be done on f64.
#[inline(always)]
fn float(width: Width, bits: u64) -> f64 {
    if width == Width::W32 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits) }
}

/// f64 has more than twice the precision of f32, so rounding a sum, difference, product,
/// quotient or square root to f64 and then to f32 is the same as rounding it once.
#[inline(always)]
fn float_bits(width: Width, value: f64) -> u64 {
    if width == Width::W32 { (value as f32).to_bits().into() } else { value.to_bits() }
}

#[inline(always)]
fn sign_bit(width: Width) -> u64 {
    1 << (width.bits() - 1)
}

#[inline(always)]
pub(crate) fn extend(access: Access, bits: u64) -> u64 {
    match access {
        Access::U8 => (bits as u8).into(),
        Access::U16 => (bits as u16).into(),
        Access::U32 | Access::F32 => (bits as u32).into(),
        Access::U64 | Access::F64 => bits,
        Access::I8 => bits as i8 as u64,
        Access::I16 => bits as i16 as u64,
        Access::I32 => bits as i32 as u64,
    }
}

/// `None` for a division by zero.
#[inline(always)]
pub(crate) fn binary(operator: Operator, width: Width, a: u64, b: u64) -> Option<u64> {
    let (a, b, bits) = (unsigned(width, a), unsigned(width, b), width.bits());
    let (signed_a, signed_b, count) = (signed(width, a), signed(width, b), b as u32 % bits);
    let result = match operator {
        Operator::Add => a.wrapping_add(b),
        Operator::Subtract => a.wrapping_sub(b),
        Operator::Multiply => a.wrapping_mul(b),
        Operator::MultiplyHigh => ((u128::from(a) * u128::from(b)) >> bits) as u64,
        Operator::MultiplyHighSigned => {
            ((i128::from(signed_a) * i128::from(signed_b)) >> bits) as u64
        }
        Operator::Divide => a.checked_div(b)?,
        Operator::Modulus => a.checked_rem(b)?,
        Operator::DivideSigned | Operator::ModulusSigned if b == 0 => return None,
        Operator::DivideSigned => signed_a.wrapping_div(signed_b) as u64,
        Operator::ModulusSigned => signed_a.wrapping_rem(signed_b) as u64,
        Operator::ShiftLeft => a << count,
        Operator::ShiftRight => a >> count,
        Operator::ShiftRightArithmetic => (signed_a >> count) as u64,
        Operator::RotateLeft => a << count | a >> ((bits - count) % bits),
        Operator::And => a & b,
        Operator::Or => a | b,
        Operator::Xor => a ^ b,
    };
    Some(unsigned(width, result))
}

#[inline(always)]
pub(crate) fn unary(operator: UnaryOperator, width: Width, a: u64) -> u64 {
    let a = unsigned(width, a);
    match operator {
        UnaryOperator::Negate => unsigned(width, a.wrapping_neg()),
        UnaryOperator::Not => unsigned(width, !a),
        UnaryOperator::CountOnes => a.count_ones().into(),
        UnaryOperator::LeadingZeros => (a.leading_zeros() - (64 - width.bits())).into(),
        UnaryOperator::TrailingZeros => a.trailing_zeros().min(width.bits()).into(),
    }
}

#[inline(always)]
pub(crate) fn holds(condition: Condition, width: Width, a: u64, b: u64) -> bool {
    let (a, b) = (unsigned(width, a), unsigned(width, b));
    match condition {
        Condition::Equal => a == b,
        Condition::NotEqual => a != b,
        Condition::Less => a < b,
        Condition::LessEqual => a <= b,
        Condition::Greater => a > b,
        Condition::GreaterEqual => a >= b,
        Condition::LessSigned => signed(width, a) < signed(width, b),
        Condition::LessEqualSigned => signed(width, a) <= signed(width, b),
        Condition::GreaterSigned => signed(width, a) > signed(width, b),
        Condition::GreaterEqualSigned => signed(width, a) >= signed(width, b),
        Condition::AnyBits => a & b != 0,
        Condition::NoBits => a & b == 0,
    }
}

#[inline(always)]
pub(crate) fn float_binary(operator: FloatOperator, width: Width, a: u64, b: u64) -> u64 {
    let (x, y) = (float(width, a), float(width, b));
    match operator {
        FloatOperator::Add => float_bits(width, x + y),
        FloatOperator::Subtract => float_bits(width, x - y),
        FloatOperator::Multiply => float_bits(width, x * y),
        FloatOperator::Divide => float_bits(width, x / y),
        FloatOperator::Max if x < y => b,
        FloatOperator::Min if y < x => b,
        FloatOperator::Max | FloatOperator::Min => a,
    }
}

#[inline(always)]
pub(crate) fn float_unary(function: FloatFunction, width: Width, a: u64) -> u64 {
    match function {
        FloatFunction::Sqrt => float_bits(width, float(width, a).sqrt()),
        FloatFunction::Negate => a ^ sign_bit(width),
        FloatFunction::Absolute => a & !sign_bit(width),
    }
}

#[inline(always)]
pub(crate) fn float_holds(order: Order, width: Width, a: u64, b: u64) -> bool {
    let (a, b) = (float(width, a), float(width, b));
    let (is_less, is_greater_equal) = (a < b, a >= b);
    match order {
        Order::Equal => a == b,
        Order::NotEqual => a != b,
        Order::Less => is_less,
        Order::NotLess => !is_less,
        Order::GreaterEqual => is_greater_equal,
        Order::NotGreaterEqual => !is_greater_equal,
    }
}

#[inline(always)]
pub(crate) fn is_in(class: Class, width: Width, a: u64) -> bool {
    match class {
        Class::Negative => a & sign_bit(width) != 0,
        Class::Positive => a & sign_bit(width) == 0,
        Class::Infinity => float(width, a).is_infinite(),
        Class::Nan => float(width, a).is_nan(),
    }
}

#[inline(always)]
pub(crate) fn to_float(sign: Sign, width: Width, a: u64) -> u64 {
    match (sign, width) {
        (Sign::Unsigned, Width::W32) => (a as f32).to_bits().into(),
        (Sign::Unsigned, Width::W64) => (a as f64).to_bits(),
        (Sign::Signed, Width::W32) => (a as i64 as f32).to_bits().into(),
        (Sign::Signed, Width::W64) => (a as i64 as f64).to_bits(),
    }
}

#[inline(always)]
pub(crate) fn from_float(sign: Sign, width: Width, a: u64) -> u64 {
    match sign {
        Sign::Unsigned => float(width, a) as u64,
        Sign::Signed => float(width, a) as i64 as u64,
    }
}

#[inline(always)]
pub(crate) fn resize_float(to: Width, a: u64) -> u64 {
    float_bits(to, float(to.other(), a))
}
