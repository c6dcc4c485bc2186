//! What each computing instruction gives, as functions on the bits in registers.
//!
//! This is the definition that the JIT is tested against. The interpreter evaluates
//! constant operations, so that each call folds to a few machine instructions.

use crate::operation::*;

impl Operation {
    /// The result of an operation that only computes, or whether a branch is taken, given the
    /// values of its operands. `None` for any other operation, and for a division by zero.
    #[inline(always)]
    pub fn evaluate(self, a: u64, b: u64) -> Option<u64> {
        use Operation::*;
        Some(match self {
            Move | Extend(Access::U64 | Access::F64) => a,
            Extend(Access::U8) => (a as u8).into(),
            Extend(Access::U16) => (a as u16).into(),
            Extend(Access::U32 | Access::F32) => (a as u32).into(),
            Extend(Access::I8) => a as i8 as u64,
            Extend(Access::I16) => a as i16 as u64,
            Extend(Access::I32) => a as i32 as u64,
            Binary(operator, width) => binary(operator, width, a, b)?,
            Unary(operator, width) => unary(operator, width, a),
            SetIf(test, width) | Branch(test, width) => holds(test, width, a, b).into(),

            FloatBinary(operator, width) => float_binary(operator, width, a, b),
            FloatUnary(FloatFunction::Sqrt, width) => float_bits(width, float(width, a).sqrt()),
            FloatUnary(FloatFunction::Negate, width) => a ^ sign_bit(width),
            FloatUnary(FloatFunction::Absolute, width) => a & !sign_bit(width),
            FloatSetIf(order, width) | FloatBranch(order, width) => {
                float_holds(order, float(width, a), float(width, b)).into()
            }
            FloatTest(Class::Negative, width) => (a & sign_bit(width) != 0).into(),
            FloatTest(Class::Positive, width) => (a & sign_bit(width) == 0).into(),
            FloatTest(Class::Infinity, width) => float(width, a).is_infinite().into(),
            FloatTest(Class::Nan, width) => float(width, a).is_nan().into(),

            ToFloat(Sign::Unsigned, Width::W32) => (a as f32).to_bits().into(),
            ToFloat(Sign::Unsigned, Width::W64) => (a as f64).to_bits(),
            ToFloat(Sign::Signed, Width::W32) => (a as i64 as f32).to_bits().into(),
            ToFloat(Sign::Signed, Width::W64) => (a as i64 as f64).to_bits(),
            FromFloat(Sign::Unsigned, width) => float(width, a) as u64,
            FromFloat(Sign::Signed, width) => float(width, a) as i64 as u64,
            ResizeFloat(to) => float_bits(to, float(to.other(), a)),
            _ => return None,
        })
    }
}

pub(crate) fn unsigned(width: Width, bits: u64) -> u64 {
    if width == Width::W32 { u64::from(bits as u32) } else { bits }
}

fn signed(width: Width, bits: u64) -> i64 {
    if width == Width::W32 { i64::from(bits as i32) } else { bits as i64 }
}

/// An f32 widens exactly, so comparisons and conversions can all be done on f64.
fn float(width: Width, bits: u64) -> f64 {
    if width == Width::W32 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits) }
}

/// f64 has more than twice the precision of f32, so rounding a sum, difference, product,
/// quotient or square root to f64 and then to f32 is the same as rounding it once.
fn float_bits(width: Width, value: f64) -> u64 {
    if width == Width::W32 { (value as f32).to_bits().into() } else { value.to_bits() }
}

pub(crate) fn sign_bit(width: Width) -> u64 {
    1 << (width as u32 - 1)
}

/// `None` for a division by zero.
#[inline(always)]
fn binary(operator: Operator, width: Width, a: u64, b: u64) -> Option<u64> {
    let (a, b, bits) = (unsigned(width, a), unsigned(width, b), width as u32);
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
fn unary(operator: UnaryOperator, width: Width, a: u64) -> u64 {
    let a = unsigned(width, a);
    match operator {
        UnaryOperator::Negate => unsigned(width, a.wrapping_neg()),
        UnaryOperator::Not => unsigned(width, !a),
        UnaryOperator::CountOnes => a.count_ones().into(),
        UnaryOperator::LeadingZeros => (a.leading_zeros() - (64 - width as u32)).into(),
        UnaryOperator::TrailingZeros => a.trailing_zeros().min(width as u32).into(),
        UnaryOperator::ByteSwap => a.swap_bytes() >> (64 - width as u32),
    }
}

#[inline(always)]
fn holds(condition: Condition, width: Width, a: u64, b: u64) -> bool {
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
fn float_binary(operator: FloatOperator, width: Width, a: u64, b: u64) -> u64 {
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
fn float_holds(order: Order, a: f64, b: f64) -> bool {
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
