//! The operators: the types of their operands, pointer arithmetic, and `==` by content.

use doir_syntax::{Builtin, Form, Syntax};

use crate::arithmetic::is_comparison;
use crate::calls::Argument;
use crate::compiler::{Outcome, Seed};
use crate::conversions::fits;
use crate::expressions::{Want, integer_literal};
use crate::types::Scalar::{Float, Signed, Unsigned};
use crate::types::{Type, WORD_SIZE};
use crate::value::{Content, Value};

impl Seed<'_> {
    pub fn operator(&mut self, syntax: Syntax, want: Want) -> Outcome<Value> {
        use Builtin::{BitwiseNot, Divide, LogicalNot, Modulus, Negate, ShiftLeft, ShiftRight};
        let operator = self.node(syntax).builtin;
        let [left, right] = self.first_operands(syntax);
        let wanted = want.and_then(Type::number);
        let is_narrow = matches!(wanted, Some(Signed(..WORD_SIZE) | Unsigned(..WORD_SIZE)));
        if is_narrow && matches!(operator, Divide | Modulus) && self.is_flexible(syntax) {
            // Arithmetic on literals is done in `i64`, so `(200 + 100) / 2` is 150 even as a `u8`.
            return Ok(integer_literal(self.known_bits(syntax, Type::I64)?.into(), want));
        }
        let left = match operator {
            Negate | BitwiseNot | LogicalNot => return self.unary(operator, left, want),
            ShiftLeft | ShiftRight => self.operand(left, want)?,
            _ => self.left_operand(left, right, want.filter(|_| !is_comparison(operator)))?,
        };
        self.apply(operator, left, right)
    }

    /// An operand heeds what is wanted only if it has no type of its own.
    fn operand(&mut self, syntax: Syntax, want: Want) -> Outcome<Value> {
        let value = self.expression(syntax, want.filter(|_| self.is_flexible(syntax)))?;
        self.read(value)
    }

    /// A literal on the left takes the type of the right operand, as in `1 + x` and `1 + 2.5`.
    pub fn left_operand(&mut self, left: Syntax, right: Syntax, want: Want) -> Outcome<Value> {
        let is_float = want.is_none() && self.node(right).form == Form::Float;
        let follows = self.is_flexible(left) && (is_float || !self.is_flexible(right));
        let want = if follows { Some(self.type_of(right)?) } else { want };
        self.operand(left, want)
    }

    /// Two operands, or the ends of a range, converted to one type.
    pub fn pair_with(&mut self, left: Value, right: Syntax) -> Outcome<[Value; 2]> {
        let right = self.operand(right, Some(left.r#type))?;
        let left_leads = right.r#type.widens_to(left.r#type)
            || !left.r#type.widens_to(right.r#type) && fits(&right, left.r#type);
        let common = if left_leads { left.r#type } else { right.r#type };
        Ok([self.coerce(left, common)?, self.coerce(right, common)?])
    }

    fn unary(&mut self, operator: Builtin, operand: Syntax, want: Want) -> Outcome<Value> {
        let value = self.operand(operand, want)?;
        let (r#type, constant) = (value.r#type, |bits| Value::bits(value.r#type, bits));
        match (operator, r#type.scalar(), &value.content) {
            (Builtin::LogicalNot, ..) => self.not(&value),
            (Builtin::BitwiseNot, ..) => {
                self.arithmetic(Builtin::BitwiseXor, &value, &constant(u64::MAX))
            }
            (_, Some(float @ Float(_)), &Content::Bits(bits)) => {
                Ok(constant(bits ^ (1 << (float.width() - 1))))
            }
            // Subtraction from zero would not give `-0.0`.
            (_, Some(Float(_)), _) => {
                self.arithmetic(Builtin::Multiply, &value, &integer_literal(-1, Some(r#type)))
            }
            _ => self.arithmetic(Builtin::Subtract, &constant(0), &value),
        }
    }

    fn not(&mut self, truth: &Value) -> Outcome<Value> {
        self.arithmetic(Builtin::BitwiseXor, truth, &Value::boolean(true))
    }

    /// A binary operator whose left operand has been lowered.
    pub fn apply(&mut self, operator: Builtin, left: Value, right: Syntax) -> Outcome<Value> {
        use Builtin::{Add, BitwiseAnd, IsEqual, IsNotEqual, ShiftLeft, ShiftRight, Subtract};
        let left = self.read(left)?;
        if let (Type::Pointer(&element), Add | Subtract) = (left.r#type, operator) {
            let count = self.count(right)?;
            let count = self.arithmetic(operator, &Value::word(0), &count)?;
            let start = self.pointee(&left);
            return Ok(Value::pointer_to(self.advance(start, element, &count)?, element));
        }
        if let (Some(scalar), ShiftLeft | ShiftRight) = (left.r#type.scalar(), operator) {
            let count = self.count(right)?;
            let count = self.arithmetic(BitwiseAnd, &count, &Value::word(scalar.width() - 1))?;
            return self.arithmetic(operator, &left, &count);
        }
        let [left, right] = self.pair_with(left, right)?;
        match operator {
            IsEqual => self.equal(&left, &right),
            IsNotEqual => self.equal(&left, &right).and_then(|is_equal| self.not(&is_equal)),
            _ => self.arithmetic(operator, &left, &right),
        }
    }

    /// `left == right`, for two values of one type that have been read.
    pub fn equal(&mut self, left: &Value, right: &Value) -> Outcome<Value> {
        if let Some(method) = self.find_method(left.r#type, Builtin::IsEqual.name())? {
            return self.call_method(method, left.clone(), vec![Argument::Ready(right.clone())]);
        }
        match left.r#type {
            Type::TYPE => Ok(Value::boolean(left == right)),
            Type::STR => self.equal_strings(left, right),
            Type::Record(_) => {
                let mut all = Value::boolean(true);
                for field in &self.shape(left.r#type)?.parts {
                    let left = self.part_of(left, field.offset, field.r#type)?;
                    let right = self.part_of(right, field.offset, field.r#type)?;
                    let is_equal = self.equal(&left, &right)?;
                    all = self.arithmetic(Builtin::BitwiseAnd, &all, &is_equal)?;
                }
                Ok(all)
            }
            _ => self.arithmetic(Builtin::IsEqual, left, right),
        }
    }

    fn equal_strings(&mut self, left: &Value, right: &Value) -> Outcome<Value> {
        let [start, length] = self.slice_parts(left)?;
        let [other_start, other_length] = self.slice_parts(right)?;
        let is_as_long = self.equal(&length, &other_length)?;
        // If the lengths differ, no byte is compared.
        let size = self.arithmetic(Builtin::Multiply, &length, &is_as_long)?;
        let order = self.call_host("compare_memory", &[start, other_start, size], Type::I32)?;
        let is_alike = self.equal(&order, &Value::bits(Type::I32, 0))?;
        self.arithmetic(Builtin::BitwiseAnd, &is_as_long, &is_alike)
    }
}
