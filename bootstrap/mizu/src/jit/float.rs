//! Translates float arithmetic, comparisons and conversions, to SSE2.

use super::frame::XORPS;
use super::*;
use crate::arithmetic::sign_bit;
use crate::operation::{Class, FloatFunction, FloatOperator, Order, Sign};

const ANDPS: Op = Op::new(0x0f54);
const SQUARE_ROOT: u16 = 0x0f51;
const RESIZE: u16 = 0x0f5a;
const FROM_INTEGER: u16 = 0x0f2a;
const TRUNCATE_TO_INTEGER: u16 = 0x0f2c;

/// The form of an SSE instruction that works on one float of this width.
pub(super) fn scalar(code: u16, width: Width) -> Op {
    Op::new(code).prefixed(if width == Width::W32 { 0xf3 } else { 0xf2 })
}

impl Translator<'_> {
    pub(super) fn float_binary(&mut self, operator: FloatOperator, width: Width, of: &Instruction) {
        let Instruction { out, a, b, .. } = *of;
        let commuted = if b == out { (b, a) } else { (a, b) };
        // `maxsd` and `minsd` give their second operand unless the first wins outright.
        let (code, (first, second)) = match operator {
            FloatOperator::Add => (0x0f58, commuted),
            FloatOperator::Multiply => (0x0f59, commuted),
            FloatOperator::Subtract => (0x0f5c, (a, b)),
            FloatOperator::Divide => (0x0f5e, (a, b)),
            FloatOperator::Min => (0x0f5d, (b, a)),
            FloatOperator::Max => (0x0f5f, (b, a)),
        };
        let result =
            if second == out && first != out { XMM15 } else { self.vector_destination(out) };
        let second = self.vector_operand(second, XMM14);
        self.load_vector(result, first);
        self.code.encode(scalar(code, width), result, second);
        self.write_vector(out, result);
    }

    pub(super) fn float_unary(&mut self, function: FloatFunction, width: Width, out: u8, a: u8) {
        let sign = sign_bit(width);
        let (op, mask) = match function {
            FloatFunction::Sqrt => return self.in_place(scalar(SQUARE_ROOT, width), out, a),
            FloatFunction::Negate => (XORPS, sign),
            FloatFunction::Absolute => (ANDPS, sign - 1),
        };
        let result = self.vector_destination(out);
        self.code.load_constant(RAX, mask);
        self.code.load_vector(XMM14, Direct(RAX));
        self.load_vector(result, a);
        self.code.encode(op, result, Direct(XMM14));
        self.write_vector(out, result);
    }

    pub(super) fn resize_float(&mut self, to: Width, out: u8, a: u8) {
        self.in_place(scalar(RESIZE, to.other()), out, a);
    }

    /// Copying first keeps `op`, which merges into its destination, from waiting for an old value.
    fn in_place(&mut self, op: Op, out: u8, a: u8) {
        let result = self.vector_destination(out);
        self.load_vector(result, a);
        self.code.encode(op, result, Direct(result));
        self.write_vector(out, result);
    }

    /// Compares `a` with `b`, and says which flag now means `order`. For equality that holds
    /// only if the parity flag, which stands for a NaN, is clear.
    fn float_compare(&mut self, order: Order, width: Width, of: &Instruction) -> Flag {
        let Instruction { a, b, .. } = *of;
        let (first, second, flag) = match order {
            Order::Equal => (a, b, Flag::EQUAL),
            Order::NotEqual => (a, b, Flag::NOT_EQUAL),
            Order::Less => (b, a, Flag::ABOVE),
            Order::NotLess => (b, a, Flag::BELOW_EQUAL),
            Order::GreaterEqual => (a, b, Flag::ABOVE_EQUAL),
            Order::NotGreaterEqual => (a, b, Flag::BELOW),
        };
        let (first, second) = (self.read_vector(first, XMM15), self.vector_operand(second, XMM14));
        let prefix = if width == Width::W64 { 0x66 } else { 0 };
        self.code.encode(Op::new(0x0f2e).prefixed(prefix), first, second);
        flag
    }

    pub(super) fn float_set_if(&mut self, order: Order, width: Width, instruction: &Instruction) {
        let mut flag = self.float_compare(order, width, instruction);
        if matches!(order, Order::Equal | Order::NotEqual) {
            dynasm!(self.code; .arch x64; sete al; setnp r11b; test al, r11b);
            flag = flag.inverse();
        }
        self.set_if(flag, instruction.out);
    }

    pub(super) fn float_branch(&mut self, order: Order, width: Width, instruction: &Instruction) {
        let flag = self.float_compare(order, width, instruction);
        let unordered = (order == Order::Equal).then(|| self.code.skip(Some(Flag::PARITY)));
        self.branch(Some(flag), instruction.target);
        if let Some(unordered) = unordered {
            self.code.land(unordered);
        } else if order == Order::NotEqual {
            self.branch(Some(Flag::PARITY), instruction.target);
        }
    }

    pub(super) fn float_test(&mut self, class: Class, width: Width, out: u8, a: u8) {
        // Doubling the bits moves the sign into the carry flag, and leaves the magnitude.
        self.load_general(RAX, a);
        self.code.arithmetic(Arithmetic::Add, width, RAX, Direct(RAX));
        if matches!(class, Class::Infinity | Class::Nan) {
            let infinity = match width {
                Width::W32 => f32::INFINITY.to_bits().into(),
                Width::W64 => f64::INFINITY.to_bits(),
            };
            self.code.load_constant(R11, infinity << 1);
            self.code.arithmetic(Arithmetic::Compare, width, RAX, Direct(R11));
        }
        let flag = match class {
            Class::Negative => Flag::BELOW,
            Class::Positive => Flag::ABOVE_EQUAL,
            Class::Infinity => Flag::EQUAL,
            Class::Nan => Flag::ABOVE,
        };
        self.set_if(flag, out);
    }

    pub(super) fn integer_to_float(&mut self, sign: Sign, width: Width, of: &Instruction) {
        let (result, value) = (self.vector_destination(of.out), self.read(of.a, RAX));
        self.code.encode(XORPS, result, Direct(result));
        self.code.encode(scalar(FROM_INTEGER, width).wide(), result, Direct(value));
        if sign == Sign::Unsigned {
            // The processor took the top bit for a sign.
            self.code.encode(TEST.wide(), value, Direct(value));
            let done = self.code.skip(Some(Flag::NO_SIGN));
            self.code.load(RAX, Direct(value));
            self.service(of.opcode);
            self.code.load_vector(result, Direct(RAX));
            self.code.land(done);
        }
        self.write_vector(of.out, result);
    }

    pub(super) fn float_to_integer(&mut self, sign: Sign, width: Width, of: &Instruction) {
        let value = self.vector_operand(of.a, XMM15);
        self.code.encode(scalar(TRUNCATE_TO_INTEGER, width).wide(), RAX, value);
        // The processor gives the minimum for a NaN and for whatever is out of range.
        let in_range = if sign == Sign::Signed {
            dynasm!(self.code; .arch x64; cmp rax, 1);
            Flag::NO_OVERFLOW
        } else {
            dynasm!(self.code; .arch x64; test rax, rax);
            Flag::NO_SIGN
        };
        let done = self.code.skip(Some(in_range));
        self.load_general(RAX, of.a);
        self.service(of.opcode);
        self.code.land(done);
        self.write(of.out, RAX);
    }
}
