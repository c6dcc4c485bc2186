//! Translates integer arithmetic, comparisons and selection.

use super::memory::loading;
use super::*;
use crate::operation::{Condition, Operator, UnaryOperator};

/// The family of `test`, `not`, `neg`, `mul` and `div`, told apart by the register field.
const GROUP: Op = Op::new(0xf7);
const GROUP_TEST: u8 = 0;
const GROUP_NOT: u8 = 2;
const GROUP_NEGATE: u8 = 3;
const GROUP_MULTIPLY: u8 = 4;
const GROUP_MULTIPLY_SIGNED: u8 = 5;
const GROUP_DIVIDE: u8 = 6;
const GROUP_DIVIDE_SIGNED: u8 = 7;

/// The shifts, by their number in their family.
#[derive(Clone, Copy)]
enum Shift {
    RotateLeft = 0,
    Left = 4,
    Right = 5,
    RightArithmetic = 7,
}

/// The value `b + immediate`.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Second {
    Constant(i32),
    At(Operand),
}

/// What a binary instruction works on.
#[derive(Clone, Copy)]
struct Operands {
    width: Width,
    out: u8,
    a: u8,
    b: Second,
}

impl Translator<'_> {
    /// Finds the second operand, using r11 if it must be computed.
    #[inline(always)]
    fn second(&mut self, instruction: &Instruction) -> Second {
        match (instruction.b, instruction.immediate) {
            (ZERO, immediate) => Second::Constant(immediate),
            (b, 0) => Second::At(self.operand(b, R11)),
            (b, immediate) => {
                let base = self.read(b, R11);
                self.code.encode(LEA.wide(), R11, Memory::at(base, immediate).into());
                Second::At(Direct(R11))
            }
        }
    }

    pub(super) fn binary(&mut self, operator: Operator, width: Width, instruction: &Instruction) {
        let Instruction { out, a, .. } = *instruction;
        let b = self.second(instruction);
        let of = Operands { width, out, a, b };
        let result = match operator {
            Operator::Add => self.add(of),
            Operator::Subtract => match b {
                Second::Constant(b) if b != i32::MIN => {
                    self.add(Operands { b: Second::Constant(-b), ..of })
                }
                _ => self.arithmetic(Arithmetic::Subtract, of),
            },
            Operator::And => self.arithmetic(Arithmetic::And, of),
            Operator::Or => self.arithmetic(Arithmetic::Or, of),
            Operator::Xor => self.arithmetic(Arithmetic::Xor, of),
            Operator::Multiply => self.multiply(of),
            Operator::ShiftLeft => self.shift(Shift::Left, of),
            Operator::ShiftRight => self.shift(Shift::Right, of),
            Operator::ShiftRightArithmetic => self.shift(Shift::RightArithmetic, of),
            Operator::RotateLeft => self.shift(Shift::RotateLeft, of),
            Operator::MultiplyHigh => self.double_width(GROUP_MULTIPLY, RDX, of),
            Operator::MultiplyHighSigned => self.double_width(GROUP_MULTIPLY_SIGNED, RDX, of),
            Operator::Divide => self.double_width(GROUP_DIVIDE, RAX, of),
            Operator::Modulus => self.double_width(GROUP_DIVIDE, RDX, of),
            Operator::DivideSigned => self.double_width(GROUP_DIVIDE_SIGNED, RAX, of),
            Operator::ModulusSigned => self.double_width(GROUP_DIVIDE_SIGNED, RDX, of),
        };
        self.write(out, result);
    }

    /// Sets up `result = result op other` for an instruction that overwrites its first operand.
    #[inline(always)]
    fn two_address(&mut self, commutes: bool, out: u8, a: u8, b: Operand) -> (Register, Operand) {
        let mut result = self.destination(out);
        if b == Direct(result) && a != out {
            if commutes {
                return (result, self.operand(a, RAX));
            }
            result = RAX;
        }
        self.load_general(result, a);
        (result, b)
    }

    fn arithmetic(
        &mut self,
        kind: Arithmetic,
        Operands { width, out, a, b }: Operands,
    ) -> Register {
        match b {
            Second::Constant(b) => {
                let result = self.destination(out);
                self.load_general(result, a);
                self.code.arithmetic_immediate(kind, width, Direct(result), b);
                result
            }
            Second::At(b) => {
                let (result, other) = self.two_address(kind != Arithmetic::Subtract, out, a, b);
                self.code.arithmetic(kind, width, result, other);
                result
            }
        }
    }

    /// Uses `lea` where that saves a move.
    #[inline]
    fn add(&mut self, of @ Operands { width, out, a, b }: Operands) -> Register {
        let result = self.destination(out);
        let sum = match (self.place(a), b) {
            (Place::General(a), Second::Constant(b)) if a != result => Memory::at(a, b),
            (Place::General(a), Second::At(Direct(b))) if ![a, b].contains(&result) && b != RSP => {
                Memory { index: b, ..Memory::at(a, 0) }
            }
            _ => return self.arithmetic(Arithmetic::Add, of),
        };
        self.code.encode(LEA.sized(width), result, sum.into());
        result
    }

    fn multiply(&mut self, Operands { width, out, a, b }: Operands) -> Register {
        match b {
            Second::Constant(b) => {
                let (result, a) = (self.destination(out), self.operand(a, RAX));
                self.code.encode_with(Op::new(0x69).sized(width), result, a, b, 4);
                result
            }
            Second::At(b) => {
                let (result, other) = self.two_address(true, out, a, b);
                self.code.encode(Op::new(0x0faf).sized(width), result, other);
                result
            }
        }
    }

    fn shift(&mut self, shift: Shift, Operands { width, out, a, b }: Operands) -> Register {
        match b {
            Second::Constant(count) => {
                let result = self.destination(out);
                self.load_general(result, a);
                let op = Op::new(0xc1).sized(width);
                self.code.encode_with(op, shift as u8, Direct(result), count, 1);
                result
            }
            Second::At(count) => {
                self.load_general(RAX, a);
                // The count must be in cl, so rcx waits in r11.
                if count == Direct(R11) {
                    dynasm!(self.code; .arch x64; xchg rcx, r11);
                } else {
                    self.code.load(R11, Direct(RCX));
                    self.code.load(RCX, count);
                }
                self.code.encode(Op::new(0xd3).sized(width), shift as u8, Direct(RAX));
                self.code.load(RCX, Direct(R11));
                RAX
            }
        }
    }

    /// An instruction that works on rdx:rax, of which `half` is wanted. rdx waits in the red zone.
    fn double_width(&mut self, kind: u8, half: Register, of: Operands) -> Register {
        let Operands { width, a, b, .. } = of;
        match b {
            Second::Constant(b) => self.code.load_constant(R11, b as u64),
            Second::At(b) => self.code.load(R11, b),
        }
        self.load_general(RAX, a);
        dynasm!(self.code; .arch x64; mov [rsp - 8], rdx);
        let mut done = None;
        if kind == GROUP_DIVIDE {
            dynasm!(self.code; .arch x64; xor edx, edx);
        } else if kind == GROUP_DIVIDE_SIGNED {
            if matches!(b, Second::At(_) | Second::Constant(-1)) {
                done = Some(self.divide_by_minus_one(width));
            }
            match width {
                Width::W32 => dynasm!(self.code; .arch x64; cdq),
                Width::W64 => dynasm!(self.code; .arch x64; cqo),
            }
        }
        self.code.encode(GROUP.sized(width), kind, Direct(R11));
        if let Some(done) = done {
            self.code.land(done);
        }
        self.code.load(RAX, Direct(half));
        dynasm!(self.code; .arch x64; mov rdx, [rsp - 8]);
        RAX
    }

    /// `idiv` traps on the minimum divided by -1, so that divisor goes around it.
    fn divide_by_minus_one(&mut self, width: Width) -> u32 {
        self.code.arithmetic_immediate(Arithmetic::Compare, width, Direct(R11), -1);
        let ordinary = self.code.skip(Some(Flag::NOT_EQUAL));
        self.code.encode(GROUP.sized(width), GROUP_NEGATE, Direct(RAX));
        dynasm!(self.code; .arch x64; xor edx, edx);
        let done = self.code.skip(None);
        self.code.land(ordinary);
        done
    }

    pub(super) fn unary(&mut self, kind: UnaryOperator, width: Width, instruction: &Instruction) {
        let Instruction { out, a, .. } = *instruction;
        let result = self.destination(out);
        let counting = |code| (Op::new(code).prefixed(0xf3), result);
        let (op, field) = match kind {
            UnaryOperator::Negate => (GROUP, GROUP_NEGATE),
            UnaryOperator::Not => (GROUP, GROUP_NOT),
            UnaryOperator::CountOnes if is_x86_feature_detected!("popcnt") => counting(0x0fb8),
            UnaryOperator::LeadingZeros if is_x86_feature_detected!("lzcnt") => counting(0x0fbd),
            UnaryOperator::TrailingZeros if is_x86_feature_detected!("bmi1") => counting(0x0fbc),
            _ => return self.delegate(instruction),
        };
        self.load_general(result, a);
        self.code.encode(op.sized(width), field, Direct(result));
        self.write(out, result);
    }

    pub(super) fn extend(&mut self, access: Access, out: u8, a: u8) {
        let (result, a) = (self.destination(out), self.operand(a, RAX));
        let op = if access == Access::U8 { loading(access).on_bytes() } else { loading(access) };
        self.code.encode(op, result, a);
        self.write(out, result);
    }

    pub(super) fn upper_immediate(&mut self, out: u8, upper: i32) {
        self.load_general(RAX, out);
        dynasm!(self.code; .arch x64
            ; mov eax, eax
            ; mov r11, QWORD i64::from(upper) << 32
            ; or rax, r11
        );
        self.write(out, RAX);
    }

    /// Compares `a` with the second operand, and says which flag now means `condition`.
    #[inline]
    pub(super) fn compare(&mut self, condition: Condition, width: Width, of: &Instruction) -> Flag {
        let tests_bits = matches!(condition, Condition::AnyBits | Condition::NoBits);
        match self.second(of) {
            Second::Constant(b) if tests_bits => {
                let a = self.operand(of.a, RAX);
                self.code.encode_with(GROUP.sized(width), GROUP_TEST, a, b, 4);
            }
            Second::Constant(b) => self.compare_with_constant(width, of.a, b),
            Second::At(b) => {
                let a = self.read(of.a, RAX);
                if tests_bits {
                    self.code.encode(TEST.sized(width), a, b);
                } else {
                    self.code.arithmetic(Arithmetic::Compare, width, a, b);
                }
            }
        }
        match condition {
            Condition::Equal | Condition::NoBits => Flag::EQUAL,
            Condition::NotEqual | Condition::AnyBits => Flag::NOT_EQUAL,
            Condition::Less => Flag::BELOW,
            Condition::LessEqual => Flag::BELOW_EQUAL,
            Condition::Greater => Flag::ABOVE,
            Condition::GreaterEqual => Flag::ABOVE_EQUAL,
            Condition::LessSigned => Flag::LESS,
            Condition::LessEqualSigned => Flag::LESS_EQUAL,
            Condition::GreaterSigned => Flag::GREATER,
            Condition::GreaterEqualSigned => Flag::GREATER_EQUAL,
        }
    }

    #[inline]
    fn compare_with_constant(&mut self, width: Width, register: u8, constant: i32) {
        match self.operand(register, RAX) {
            Direct(value) if constant == 0 => {
                self.code.encode(TEST.sized(width), value, Direct(value))
            }
            value => self.code.arithmetic_immediate(Arithmetic::Compare, width, value, constant),
        }
    }

    /// Sets `out` from the flags, and remembers that for a select that follows.
    pub(super) fn set_if(&mut self, flag: Flag, out: u8) {
        let result = self.destination(out);
        self.code.encode(Op::new(0x0f90 | u16::from(flag.0)), 0, Direct(RAX));
        self.code.encode(loading(Access::U8), result, Direct(RAX));
        self.write(out, result);
        self.flags = (out != ZERO).then_some((out, flag));
    }

    pub(super) fn select(&mut self, width: Width, select: &Instruction, flags: Option<(u8, Flag)>) {
        let Instruction { out, a, b, c, .. } = *select;
        let known = flags.filter(|&(register, _)| register == c);
        let (_, flag) = known.unwrap_or_else(|| {
            self.compare_with_constant(width, c, 0);
            (c, Flag::NOT_EQUAL)
        });
        self.flags = Some((c, flag));
        let (flag, chosen, otherwise) =
            if a == out { (flag.inverse(), b, a) } else { (flag, a, b) };
        let (result, chosen) = (self.destination(out), self.operand(chosen, R11));
        self.load_general(result, otherwise);
        self.code.encode(Op::new(0x0f40 | u16::from(flag.0)).wide(), result, chosen);
        self.write(out, result);
        // A test of `c` at one width says nothing about the other.
        self.flags = known;
        self.keep_flags_unless(out);
    }
}
