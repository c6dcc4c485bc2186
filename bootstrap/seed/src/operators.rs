//! The operators: the types of their operands, pointer arithmetic, and `==` by content.

use mizu::Opcode as O;

use crate::*;

/// Gives an operator's result, which has yet to be wrapped.
type Fold = fn(i128, i128) -> i128;

/// How an operator is folded, and its instructions for unsigned integers, signed ones and `f64`.
fn row(operator: Builtin) -> (Fold, &'static [Opcode]) {
    match operator {
        Add => (|a, b| a + b, &[O::Add, O::Add, O::AddF64]),
        Subtract => (|a, b| a - b, &[O::Subtract, O::Subtract, O::SubtractF64]),
        Multiply => (i128::wrapping_mul, &[O::Multiply, O::Multiply, O::MultiplyF64]),
        Divide => (|a, b| a / b, &[O::Divide, O::DivideSigned, O::DivideF64]),
        Modulus => (|a, b| a % b, &[O::Modulus, O::ModulusSigned]),
        ShiftLeft => (|a, b| a << b, &[O::ShiftLeft; 2]),
        ShiftRight => (|a, b| a >> b, &[O::ShiftRight, O::ShiftRightArithmetic]),
        BitwiseAnd => (|a, b| a & b, &[O::BitwiseAnd; 2]),
        BitwiseOr => (|a, b| a | b, &[O::BitwiseOr; 2]),
        BitwiseXor => (|a, b| a ^ b, &[O::BitwiseXor; 2]),
        IsEqual => (|a, b| (a == b).into(), &[O::SetIfEqual, O::SetIfEqual, O::SetIfEqualF64]),
        IsLess => (|a, b| (a < b).into(), &[O::SetIfLess, O::SetIfLessSigned, O::SetIfLessF64]),
        IsGreaterEqual => (
            |a, b| (a >= b).into(),
            &[O::SetIfGreaterEqual, O::SetIfGreaterEqualSigned, O::SetIfGreaterEqualF64],
        ),
        _ => (|_, _| 0, &[]),
    }
}

fn is_comparison(operator: Builtin) -> bool {
    matches!(operator, IsEqual | IsNotEqual | IsLess | IsLessEqual | IsGreater | IsGreaterEqual)
}

impl Seed<'_> {
    pub fn operator(&mut self, ast: Ast, want: Want) -> Outcome {
        let (operator, left, right) = (ast.builtin, ast.operand(0), ast.operand(1));
        let wanted = want.and_then(Type::number);
        let is_narrow = matches!(wanted, Some(Signed(..WORD_SIZE) | Unsigned(..WORD_SIZE)));
        if is_narrow && matches!(operator, Divide | Modulus) && ast.is_flexible() {
            // Arithmetic on literals is done in `i64`, so `(200 + 100) / 2` is 150 even as a `u8`.
            return Ok(integer_literal(self.known_bits(ast, Type::I64)?.into(), want));
        }
        let left = match operator {
            Negate | BitwiseNot | LogicalNot | ShiftLeft | ShiftRight => {
                self.operand(left, want)?
            }
            _ => self.left_operand(left, right, want.filter(|_| !is_comparison(operator)))?,
        };
        let constant = |bits| Value::bits(left.r#type, bits);
        match (operator, left.r#type.scalar(), left.content) {
            (LogicalNot, ..) => self.arithmetic(BitwiseXor, left, constant(1)),
            (BitwiseNot, ..) => self.arithmetic(BitwiseXor, left, constant(u64::MAX)),
            (Negate, Some(float @ Float(_)), _) => {
                // Subtraction from zero would not give `-0.0`, so the sign bit is flipped.
                let bits = Type::Number(Unsigned(float.size()));
                let sign = Value::bits(bits, 1 << (float.width() - 1));
                let flipped = self.arithmetic(BitwiseXor, bits.with(left.content), sign)?;
                Ok(left.r#type.with(flipped.content))
            }
            (Negate, ..) => self.arithmetic(Subtract, constant(0), left),
            _ => self.apply(operator, left, right),
        }
    }

    /// An operand heeds what is wanted only if it has no type of its own.
    fn operand(&mut self, ast: Ast, want: Want) -> Outcome {
        self.expression(ast, want.filter(|_| ast.is_flexible())).and_then(|it| self.read(it))
    }

    /// A literal on the left takes the type of the right operand, as in `1 + x` and `1 + 2.5`.
    pub fn left_operand(&mut self, left: Ast, right: Ast, want: Want) -> Outcome {
        let is_float = want.is_none() && right.form == Form::Float;
        let follows = left.is_flexible() && (is_float || !right.is_flexible());
        let want = if follows { Some(self.type_of(right)?) } else { want };
        self.operand(left, want)
    }

    /// Two operands, or the ends of a range, converted to one type.
    pub fn pair_with(&mut self, left: Value, right: Ast) -> Outcome<[Value; 2]> {
        let right = self.operand(right, Some(left.r#type))?;
        let left_leads = right.r#type.widens_to(left.r#type)
            || !left.r#type.widens_to(right.r#type) && fits(right, left.r#type);
        let common = if left_leads { left.r#type } else { right.r#type };
        Ok([self.coerce(left, common)?, self.coerce(right, common)?])
    }

    /// A binary operator whose left operand has been lowered.
    pub fn apply(&mut self, operator: Builtin, left: Value, right: Ast) -> Outcome {
        let left = self.read(left)?;
        if let (Type::Pointer(&element), Add | Subtract) = (left.r#type, operator) {
            let start = self.pointee(left);
            let count = self.count(right)?;
            let count = self.arithmetic(operator, Value::word(0), count)?;
            return Ok(Value::pointer_to(self.advance(start, element, count)?, element));
        }
        if let (Some(scalar), ShiftLeft | ShiftRight) = (left.r#type.scalar(), operator) {
            let count = self.count(right)?;
            let count = self.arithmetic(BitwiseAnd, count, Value::word(scalar.width() - 1))?;
            return self.arithmetic(operator, left, count);
        }
        let [left, right] = self.pair_with(left, right)?;
        match operator {
            IsEqual => self.equal(left, right),
            IsNotEqual => {
                self.equal(left, right).and_then(|it| self.equal(it, Value::boolean(false)))
            }
            _ => self.arithmetic(operator, left, right),
        }
    }

    /// `left == right`, for two values of one type that have been read.
    pub fn equal(&mut self, left: Value, right: Value) -> Outcome {
        if let Some(method) = self.find_method(left.r#type, IsEqual.name())? {
            return self.call_method(method, left, vec![Argument::Ready(right)]);
        }
        match left.r#type {
            Type::TYPE => Ok(Value::boolean(left == right)),
            Type::STR => {
                let order = self.call_library("std/strings", "compare", &[left, right])?;
                self.equal(order, Value::bits(order.r#type, 0))
            }
            Type::Record(_) => {
                let mut all = Value::boolean(true);
                for &Part { offset, r#type, .. } in &self.shape(left.r#type)?.parts {
                    let [left, right] = [left, right].map(|it| self.part_of(it, offset, r#type));
                    let is_equal = self.equal(left?, right?)?;
                    all = self.arithmetic(BitwiseAnd, all, is_equal)?;
                }
                Ok(all)
            }
            _ => self.arithmetic(IsEqual, left, right),
        }
    }

    /// One operator on two scalars: folded if both are known integers, or else an instruction.
    /// The operands have one type, but for a shift's count, which is less than the width.
    pub fn arithmetic(&mut self, operator: Builtin, left: Value, right: Value) -> Outcome {
        let (fold, opcodes) = match operator {
            IsGreater => return self.arithmetic(IsLess, right, left),
            IsLessEqual => return self.arithmetic(IsGreaterEqual, right, left),
            _ => row(operator),
        };
        let (scalar, opcode) = match (left.r#type.scalar(), opcodes) {
            (Some(scalar @ Unsigned(_)), &[opcode, ..])
            | (Some(scalar @ Signed(_)), &[_, opcode, ..])
            | (Some(scalar @ Float(8)), &[_, _, opcode]) => (scalar, opcode),
            _ => fail!(self, "`{}` has no `{}` in the seed", left.r#type, operator.name()),
        };
        let r#type = if is_comparison(operator) { Type::Bool } else { left.r#type };
        if let (Bits(a), Bits(b)) = (left.content, right.content)
            && !left.r#type.is_float()
            && (b != 0 || !matches!(operator, Divide | Modulus))
        {
            return Ok(Value::bits(r#type, fold(scalar.integer(a), scalar.integer(b)) as u64));
        }
        Ok(self.compute(opcode, &[left, right], r#type))
    }
}
