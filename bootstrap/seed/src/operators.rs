//! The operators: on scalars, through a type's own functions, and `==` by content.

use doir_syntax::{Builtin, Form, Syntax};

use crate::calls::Argument;
use crate::code::{Label, Scalar, Step};
use crate::compiler::{Failed, Outcome, Seed, fail};
use crate::expressions::Want;
use crate::fold::{self, is_comparison};
use crate::functions::FunctionId;
use crate::loops::Run;
use crate::types::{Kind, Type};
use crate::value::{Content, Value};

fn is_shift(operator: Builtin) -> bool {
    matches!(operator, Builtin::ShiftLeft | Builtin::ShiftRight)
}

impl Seed<'_> {
    pub fn operator(
        &mut self,
        operator: Builtin,
        left: Syntax,
        right: Syntax,
        want: Want,
    ) -> Outcome<Value> {
        if matches!(operator, Builtin::Negate | Builtin::BitwiseNot | Builtin::LogicalNot) {
            return self.unary(operator, left, want);
        }
        let want = if is_comparison(operator) { Want::Anything } else { want };
        let left = match is_shift(operator) {
            true => self.operand(left, want)?,
            false => self.left_operand(left, right, want)?,
        };
        self.apply(operator, left, right)
    }

    /// An operand heeds what is wanted only if it has no type of its own.
    fn operand(&mut self, syntax: Syntax, want: Want) -> Outcome<Value> {
        let heeds = want != Want::Nothing && self.is_flexible(syntax);
        self.expression(syntax, if heeds { want } else { Want::Anything })
    }

    fn left_operand(&mut self, left: Syntax, right: Syntax, want: Want) -> Outcome<Value> {
        if !self.is_flexible(left) {
            return self.expression(left, Want::Anything);
        }
        let follows_right = !self.is_flexible(right)
            || want.r#type().is_none() && self.node(right).form == Form::Float;
        let want = if follows_right { Want::Type(self.type_of(right)?) } else { want };
        self.operand(left, want)
    }

    /// Two operands, or the ends of a range, converted to one type.
    pub fn operand_pair(&mut self, left: Syntax, right: Syntax) -> Outcome<[Value; 2]> {
        let left = self.left_operand(left, right, Want::Anything)?;
        let left = self.read(left)?;
        self.pair_with(left, right)
    }

    fn pair_with(&mut self, left: Value, right: Syntax) -> Outcome<[Value; 2]> {
        let right = self.operand(right, Want::Type(left.r#type))?;
        let right = self.read(right)?;
        let common = if self.widens(right.r#type, left.r#type) {
            left.r#type
        } else if self.widens(left.r#type, right.r#type) {
            right.r#type
        } else if self.fits(&right, left.r#type) {
            left.r#type
        } else if self.fits(&left, right.r#type) {
            right.r#type
        } else {
            let (left, right) = (self.show(left.r#type), self.show(right.r#type));
            fail!(self, "the operands are {left} and {right}, and neither converts to the other");
        };
        Ok([self.coerce(left, common)?, self.coerce(right, common)?])
    }

    fn unary(&mut self, operator: Builtin, operand: Syntax, want: Want) -> Outcome<Value> {
        let node = self.node(operand);
        if operator == Builtin::Negate && node.form == Form::Integer {
            return self.integer_literal(-i128::from(node.bits()), want);
        }
        let value = self.operand(operand, want)?;
        if let Some(method) = self.find_method(value.r#type, operator.name())? {
            return self.call_method(method, value, Vec::new());
        }
        let value = self.read(value)?;
        let constant = |bits| Value::bits(value.r#type, bits);
        Ok(match (operator, self.types.number(value.r#type)) {
            (Builtin::LogicalNot, _) if value.r#type == Type::BOOL => self.not(&value),
            (Builtin::Negate, Some(float @ Scalar::Float(_))) => {
                let sign = constant(1 << (float.width() - 1));
                self.combine(Builtin::BitwiseXor, Scalar::WORD, &value, &sign)
            }
            (Builtin::Negate, Some(_)) => self.arithmetic(Builtin::Subtract, &constant(0), &value),
            (Builtin::BitwiseNot, Some(scalar)) if !scalar.is_float() => {
                self.arithmetic(Builtin::BitwiseXor, &value, &constant(scalar.wrap(u64::MAX)))
            }
            _ => return Err(self.undefined(operator, value.r#type)),
        })
    }

    fn not(&mut self, truth: &Value) -> Value {
        self.arithmetic(Builtin::BitwiseXor, truth, &Value::boolean(true))
    }

    fn undefined(&mut self, operator: Builtin, r#type: Type) -> Failed {
        self.report(format!("{} has no `{}`", self.show(r#type), operator.name()))
    }

    /// A binary operator whose left operand has been lowered, but not read.
    pub fn apply(&mut self, operator: Builtin, left: Value, right: Syntax) -> Outcome<Value> {
        use Builtin::*;
        if let Some(method) = self.find_method(left.r#type, operator.name())? {
            return self.call_method(method, left, vec![Argument::written(right)]);
        }
        let left = self.read(left)?;
        if let (Kind::Pointer(element), Add | Subtract) = (self.types.kind(left.r#type), operator) {
            let count = self.count(right)?;
            let count = self.arithmetic(operator, &Value::word(0), &count);
            let start = self.pointee(&left);
            let address = self.advance(start, element, &count)?;
            return Ok(self.pointer_to(address, element));
        }
        if is_shift(operator) && self.types.integer(left.r#type).is_some() {
            let mask = Value::word(self.scalar(left.r#type).width() - 1);
            let count = self.count(right)?;
            let count = self.arithmetic(BitwiseAnd, &count, &mask);
            return Ok(self.arithmetic(operator, &left, &count));
        }
        let [left, right] = self.pair_with(left, right)?;
        match operator {
            IsEqual => self.equal(&left, &right),
            IsNotEqual if self.types.scalar(left.r#type).is_none() || self.is_enum(left.r#type) => {
                self.equal(&left, &right).map(|is_equal| self.not(&is_equal))
            }
            _ => match self.find_method(left.r#type, IsLess.name())? {
                Some(is_less) if is_comparison(operator) => {
                    self.derived_order(operator, is_less, left, right)
                }
                _ => self.scalar_operator(operator, &left, &right),
            },
        }
    }

    fn derived_order(
        &mut self,
        operator: Builtin,
        is_less: FunctionId,
        left: Value,
        right: Value,
    ) -> Outcome<Value> {
        let (low, high) = match operator {
            Builtin::IsGreaterEqual => (left, right),
            _ => (right, left),
        };
        let less = self.call_method(is_less, low, vec![Argument::ready(high)])?;
        let less = self.coerce(less, Type::BOOL)?;
        Ok(if operator == Builtin::IsGreater { less } else { self.not(&less) })
    }

    fn scalar_operator(
        &mut self,
        operator: Builtin,
        left: &Value,
        right: &Value,
    ) -> Outcome<Value> {
        use Builtin::*;
        let r#type = left.r#type;
        let is_integer = self.types.integer(r#type).is_some();
        let is_defined = match operator {
            Add | Subtract | Multiply | Divide => self.types.number(r#type).is_some(),
            BitwiseAnd | BitwiseOr | BitwiseXor => is_integer || r#type == Type::BOOL,
            _ if is_comparison(operator) => self.types.scalar(r#type).is_some(),
            _ => is_integer,
        };
        if !is_defined {
            return Err(self.undefined(operator, r#type));
        }
        if is_integer && matches!(operator, Divide | Modulus) {
            let can_divide = self.arithmetic(IsNotEqual, right, &Value::bits(r#type, 0));
            self.require(&can_divide, "division by zero")?;
        }
        Ok(self.arithmetic(operator, left, right))
    }

    /// An operator on two scalars of the left one's type, with no checks.
    pub fn arithmetic(&mut self, operator: Builtin, left: &Value, right: &Value) -> Value {
        self.combine(operator, self.scalar(left.r#type), left, right)
    }

    fn combine(&mut self, operator: Builtin, scalar: Scalar, left: &Value, right: &Value) -> Value {
        let r#type = if is_comparison(operator) { Type::BOOL } else { left.r#type };
        if let (&Content::Bits(left), &Content::Bits(right)) = (&left.content, &right.content)
            && let Some(bits) = fold::binary(operator, scalar, left, right)
        {
            return Value::bits(r#type, bits);
        }
        let operands = [self.temporary(left), self.temporary(right)];
        let out = self.compute(|out| Step::Binary { out, operator, scalar, operands });
        Value::new(r#type, Content::Temporary(out))
    }

    /// `left == right`, for two values of one type that have been read.
    pub fn equal(&mut self, left: &Value, right: &Value) -> Outcome<Value> {
        if let Some(method) = self.find_method(left.r#type, Builtin::IsEqual.name())? {
            let arguments = vec![Argument::ready(right.clone())];
            let is_equal = self.call_method(method, left.clone(), arguments)?;
            return self.coerce(is_equal, Type::BOOL);
        }
        if self.types.scalar(left.r#type).is_some() {
            return Ok(self.arithmetic(Builtin::IsEqual, left, right));
        }
        if !self.types.is_aggregate(left.r#type) {
            return Ok(Value::boolean(left == right));
        }
        let (out, end) = (self.changeable(&Value::boolean(false)), self.body.code.label());
        self.nested(|seed| seed.compare_contents(left, right, end))?;
        self.emit(Step::Constant { out, bits: true.into() });
        self.emit(Step::Label(end));
        Ok(Value::new(Type::BOOL, Content::Temporary(out)))
    }

    fn leave_unless_equal(&mut self, left: &Value, right: &Value, differ: Label) -> Outcome<()> {
        let is_equal = self.equal(left, right)?;
        let condition = self.temporary(&is_equal);
        self.emit(Step::Branch { condition, when: false, target: differ });
        Ok(())
    }

    fn compare_contents(&mut self, left: &Value, right: &Value, differ: Label) -> Outcome<()> {
        if self.types.members(left.r#type).is_none() {
            return self.compare_elements(left, right, differ);
        }
        let mut tag = None;
        if self.is_enum(left.r#type) {
            let (left, right) = (self.tag_of(left)?, self.tag_of(right)?);
            self.leave_unless_equal(&left, &right, differ)?;
            tag = Some(if left.is_known() { left } else { right });
        }
        for part in &self.shape(left.r#type)?.parts {
            let next = self.body.code.label();
            if let Some(tag) = &tag {
                let number = Value::bits(tag.r#type, part.number);
                let is_current = self.arithmetic(Builtin::IsEqual, tag, &number);
                self.branch(&is_current, false, next);
            }
            if !self.body.code.has_ended {
                let left = self.part_of(left, part.offset, part.r#type)?;
                let right = self.part_of(right, part.offset, part.r#type)?;
                self.leave_unless_equal(&left, &right, differ)?;
            }
            self.emit(Step::Label(next));
        }
        Ok(())
    }

    fn compare_elements(&mut self, left: &Value, right: &Value, differ: Label) -> Outcome<()> {
        let sequences = [self.sequence(left)?, self.sequence(right)?];
        let [length, other] = sequences.each_ref().map(|each| each.length.clone());
        let (Some(length), Some(other)) = (length, other) else { return Ok(()) };
        self.leave_unless_equal(&length, &other, differ)?;
        self.count_through(Run::below(length), |seed, index| {
            let [left, right] = sequences.each_ref().map(|sequence| {
                seed.element(sequence, &index).and_then(|element| seed.read(element))
            });
            seed.leave_unless_equal(&left?, &right?, differ)
        })
    }
}
