//! Translates integer arithmetic, comparisons and selection. Each gives the place of its result.

use super::*;

// x86-64 has families of operations that share their encodings, and numbers each within its own.
pub(super) const ADD: u8 = 0;
const OR: u8 = 1;
const AND: u8 = 4;
pub(super) const SUBTRACT: u8 = 5;
const XOR: u8 = 6;
pub(super) const COMPARE: u8 = 7;

const ROTATE_LEFT: u8 = 0;
const SHIFT_LEFT: u8 = 4;
const SHIFT_RIGHT: u8 = 5;
const SHIFT_RIGHT_ARITHMETIC: u8 = 7;

/// The code of the family below.
const GROUP: Op = 0xf7;
const TEST: u8 = 0;
const COMPLEMENT: u8 = 2;
const NEGATE: u8 = 3;
const MULTIPLY: u8 = 4;
const MULTIPLY_SIGNED: u8 = 5;
const DIVIDE: u8 = 6;
const DIVIDE_SIGNED: u8 = 7;

/// Whether this processor can count ones, leading zeros and trailing zeros.
pub(super) fn counting_instructions() -> [bool; 3] {
    use std::is_x86_feature_detected as has;
    [has!("popcnt"), has!("lzcnt"), has!("bmi1")]
}

impl Assembler {
    /// The place of `b + immediate`, which is r11 if that must be computed.
    pub(super) fn sum(&mut self, b: Place, immediate: i32) -> Place {
        if b.kind == Kind::Constant {
            return Place::constant(immediate);
        } else if immediate == 0 {
            return b;
        }
        let base = self.read(b, R11);
        self.encode(WIDE | LEA, R11.register, base.at(immediate));
        R11
    }

    /// An operation of the first family, on the general register `to`.
    pub(super) fn arithmetic(&mut self, operation: u8, width: Width, to: Place, with: Place) {
        if with.kind == Kind::Constant {
            let (code, size) = i8::try_from(with.offset).map_or((0x81, 4), |_| (0x83, 1));
            self.encode(sized(code, width), operation, to);
            self.put(with.offset as u64, size);
        } else {
            let with = self.operand(with, R11);
            self.encode(sized(Op::from(operation) << 3 | 3, width), to.register, with);
        }
    }

    pub(super) fn binary(&mut self, operator: Operator, width: Width, of: Operands) -> Place {
        let Operands { out, a, b } = of;
        let operation = match operator {
            // `lea` saves a move.
            Operator::Add if a.kind == Kind::General && a != out && b != out => {
                let is_constant = b.kind == Kind::Constant;
                let index = if is_constant { a.index } else { self.index(b, R11).register };
                let sum = Place { index, ..a.at(if is_constant { b.offset } else { 0 }) };
                self.encode(sized(LEA, width), out.or(RAX).register, sum);
                return out.or(RAX);
            }
            Operator::Add => ADD,
            Operator::Subtract => SUBTRACT,
            Operator::And => AND,
            Operator::Or => OR,
            Operator::Xor => XOR,
            Operator::Multiply => return self.multiply(width, of),
            Operator::ShiftLeft => return self.shift(SHIFT_LEFT, width, of),
            Operator::ShiftRight => return self.shift(SHIFT_RIGHT, width, of),
            Operator::ShiftRightArithmetic => return self.shift(SHIFT_RIGHT_ARITHMETIC, width, of),
            Operator::RotateLeft => return self.shift(ROTATE_LEFT, width, of),
            Operator::MultiplyHigh => return self.double(MULTIPLY, RDX, width, of),
            Operator::MultiplyHighSigned => return self.double(MULTIPLY_SIGNED, RDX, width, of),
            Operator::Divide => return self.double(DIVIDE, RAX, width, of),
            Operator::Modulus => return self.double(DIVIDE, RDX, width, of),
            Operator::DivideSigned => return self.double(DIVIDE_SIGNED, RAX, width, of),
            Operator::ModulusSigned => return self.double(DIVIDE_SIGNED, RDX, width, of),
        };
        let (result, other) = self.two_address(operation != SUBTRACT, of, RAX);
        self.arithmetic(operation, width, result, other);
        result
    }

    fn multiply(&mut self, width: Width, of: Operands) -> Place {
        if of.b.kind == Kind::Constant {
            let (result, a) = (of.out.or(RAX), self.operand(of.a, RAX));
            self.encode(sized(0x69, width), result.register, a);
            self.put(of.b.offset as u64, 4);
            return result;
        }
        let (result, other) = self.two_address(true, of, RAX);
        let other = self.operand(other, R11);
        self.encode(sized(0x0faf, width), result.register, other);
        result
    }

    fn shift(&mut self, operation: u8, width: Width, Operands { out, a, b }: Operands) -> Place {
        if b.kind == Kind::Constant {
            self.copy(out.or(RAX), a);
            self.encode(sized(0xc1, width), operation, out.or(RAX));
            self.put(b.offset as u64, 1);
            return out.or(RAX);
        }
        self.copy(R11, b);
        self.copy(RAX, a);
        // The count must be in cl, so rcx waits in r11.
        dynasm!(self.buffer; xchg rcx, r11);
        self.encode(sized(0xd3, width), operation, RAX);
        dynasm!(self.buffer; mov rcx, r11);
        RAX
    }

    /// An instruction that works on rdx:rax, of which `half` is wanted. rdx waits in the red zone.
    fn double(&mut self, operation: u8, half: Place, width: Width, of: Operands) -> Place {
        self.copy(R11, of.b);
        self.copy(RAX, of.a);
        dynasm!(self.buffer; mov [rsp - 8], rdx);
        if operation == DIVIDE {
            dynasm!(self.buffer; xor edx, edx);
        } else if operation == DIVIDE_SIGNED {
            // `idiv` traps on the minimum divided by -1, so `a / -1` is done as `-a / 1`.
            self.arithmetic(COMPARE, width, R11, Place::constant(-1));
            let ordinary = self.jump(Some(NOT | EQUAL));
            dynasm!(self.buffer; neg rax; neg r11);
            self.land(ordinary);
            match width {
                Width::W32 => dynasm!(self.buffer; cdq),
                Width::W64 => dynasm!(self.buffer; cqo),
            }
        }
        self.encode(sized(GROUP, width), operation, R11);
        self.copy(RAX, half);
        dynasm!(self.buffer; mov rdx, [rsp - 8]);
        RAX
    }

    /// `None` if this processor has no instruction for it.
    pub(super) fn unary(&mut self, by: UnaryOperator, width: Width, of: Operands) -> Option<Place> {
        let (result, [ones, leading, trailing]) = (of.out.or(RAX), counting_instructions());
        let counting = |exists: bool, code| exists.then_some((PREFIX_F3 | code, result.register));
        let (op, field) = match by {
            UnaryOperator::ByteSwap => {
                self.copy(RAX, of.a);
                match width {
                    Width::W32 => dynasm!(self.buffer; bswap eax),
                    Width::W64 => dynasm!(self.buffer; bswap rax),
                }
                return Some(RAX);
            }
            UnaryOperator::Negate => (GROUP, NEGATE),
            UnaryOperator::Not => (GROUP, COMPLEMENT),
            UnaryOperator::CountOnes => counting(ones, 0x0fb8)?,
            UnaryOperator::LeadingZeros => counting(leading, 0x0fbd)?,
            UnaryOperator::TrailingZeros => counting(trailing, 0x0fbc)?,
        };
        self.copy(result, of.a);
        self.encode(sized(op, width), field, result);
        Some(result)
    }

    pub(super) fn upper_immediate(&mut self, out: Place, upper: i32) -> Place {
        self.copy(RAX, out);
        dynasm!(self.buffer; mov eax, eax; mov r11, QWORD i64::from(upper) << 32; or rax, r11);
        RAX
    }

    /// Compares `a` with `b`, and says which flag now means `test`.
    pub(super) fn compare(&mut self, test: Condition, width: Width, a: Place, b: Place) -> Flag {
        let a = self.read(a, RAX);
        if !matches!(test, Condition::AnyBits | Condition::NoBits) {
            self.arithmetic(COMPARE, width, a, b);
        } else if b.kind == Kind::Constant {
            self.encode(sized(GROUP, width), TEST, a);
            self.put(b.offset as u64, 4);
        } else {
            let b = self.operand(b, R11);
            self.encode(sized(0x85, width), a.register, b);
        }
        match test {
            Condition::Equal | Condition::NoBits => EQUAL,
            Condition::NotEqual | Condition::AnyBits => NOT | EQUAL,
            Condition::Less => BELOW,
            Condition::LessEqual => BELOW_EQUAL,
            Condition::Greater => NOT | BELOW_EQUAL,
            Condition::GreaterEqual => NOT | BELOW,
            Condition::LessSigned => LESS,
            Condition::LessEqualSigned => LESS_EQUAL,
            Condition::GreaterSigned => NOT | LESS_EQUAL,
            Condition::GreaterEqualSigned => NOT | LESS,
        }
    }

    /// `a` on `flag`, and otherwise `b`. It leaves the flags alone.
    pub(super) fn select(&mut self, flag: Flag, Operands { out, a, b }: Operands) -> Place {
        let (flag, chosen, otherwise) = if a == out { (NOT ^ flag, b, a) } else { (flag, a, b) };
        let (result, chosen) = (out.or(RAX), self.operand(chosen, R11));
        self.copy(result, otherwise);
        self.encode(WIDE | 0x0f40 | Op::from(flag), result.register, chosen);
        result
    }
}
