//! Translates float arithmetic, comparisons and conversions, to SSE2.

use super::*;

const ANDPS: Op = 0x0f54;
const SQUARE_ROOT: Op = 0x0f51;
const RESIZE: Op = 0x0f5a;
const COMPARE: Op = 0x0f2e;
const FROM_INTEGER: Op = WIDE | 0x0f2a;
const TRUNCATE_TO_INTEGER: Op = WIDE | 0x0f2c;

/// The form of an SSE instruction that works on one float of this width.
pub(super) fn scalar(op: Op, width: Width) -> Op {
    op | if width == Width::W32 { PREFIX_F3 } else { PREFIX_F2 }
}

impl Assembler {
    /// Moves the `long double` in rax and rdx to where C expects one to be returned.
    pub fn return_extended(&mut self) {
        dynasm!(self.buffer; mov [rsp - 16], rax; mov [rsp - 8], rdx; fld TWORD [rsp - 16]);
    }

    /// The reverse.
    pub(super) fn receive_extended(&mut self) {
        dynasm!(self.buffer; fstp TWORD [rsp - 16]; mov rax, [rsp - 16]; movzx edx, WORD [rsp - 8]);
    }

    pub(super) fn float_binary(&mut self, by: FloatOperator, width: Width, of: Operands) -> Place {
        // `maxsd` and `minsd` give their second operand unless the first wins outright.
        let swapped = Operands { a: of.b, b: of.a, ..of };
        let (op, commutes, of) = match by {
            FloatOperator::Add => (0x0f58, true, of),
            FloatOperator::Multiply => (0x0f59, true, of),
            FloatOperator::Subtract => (0x0f5c, false, of),
            FloatOperator::Divide => (0x0f5e, false, of),
            FloatOperator::Min => (0x0f5d, false, swapped),
            FloatOperator::Max => (0x0f5f, false, swapped),
        };
        let (result, other) = self.two_address(commutes, of, XMM15);
        let other = self.operand(other, XMM14);
        self.encode(scalar(op, width), result.register, other);
        result
    }

    pub(super) fn float_unary(&mut self, by: FloatFunction, width: Width, of: Operands) -> Place {
        let (op, mask) = match by {
            FloatFunction::Sqrt => return self.in_place(scalar(SQUARE_ROOT, width), of, None),
            FloatFunction::Negate => (XORPS, sign_bit(width)),
            FloatFunction::Absolute => (ANDPS, sign_bit(width) - 1),
        };
        self.load_constant(RAX, mask);
        self.copy(XMM14, RAX);
        self.in_place(op, of, Some(XMM14))
    }

    pub(super) fn resize_float(&mut self, to: Width, of: Operands) -> Place {
        self.in_place(scalar(RESIZE, to.other()), of, None)
    }

    /// Copying first keeps `op`, which merges into its destination, from waiting for an old value.
    fn in_place(&mut self, op: Op, of: Operands, mask: Option<Place>) -> Place {
        let result = of.out.or(XMM15);
        self.copy(result, of.a);
        self.encode(op, result.register, mask.unwrap_or(result));
        result
    }

    /// Compares `a` with `b`, and says which flag now means `order`.
    pub(super) fn float_compare(&mut self, order: Order, width: Width, a: Place, b: Place) -> Flag {
        let (first, second, flag) = match order {
            Order::Equal => (a, b, NOT | EQUAL),
            Order::NotEqual => (a, b, EQUAL),
            Order::Less => (b, a, NOT | BELOW_EQUAL),
            Order::NotLess => (b, a, BELOW_EQUAL),
            Order::GreaterEqual => (a, b, NOT | BELOW),
            Order::NotGreaterEqual => (a, b, BELOW),
        };
        let (first, second) = (self.read(first, XMM15), self.operand(second, XMM14));
        let prefix = if width == Width::W64 { PREFIX_66 } else { 0 };
        self.encode(prefix | COMPARE, first.register, second);
        if let Order::Equal | Order::NotEqual = order {
            // A NaN also counts as equal, but sets the parity flag. This is zero if they differ.
            dynasm!(self.buffer; sete al; setnp r11b; test al, r11b);
        }
        flag
    }

    /// The opcode `slow` is for an unsigned number whose top bit the processor took for a sign.
    pub(super) fn float_of(&mut self, sign: Sign, to: Width, of: Operands, slow: u16) -> Place {
        let (result, value) = (of.out.or(XMM15), self.read(of.a, RAX));
        self.copy(result, ZERO);
        self.encode(scalar(FROM_INTEGER, to), result.register, value);
        if sign == Sign::Unsigned {
            self.arithmetic(integer::COMPARE, Width::W64, value, ZERO);
            let done = self.jump(Some(NOT | SIGN));
            let exact = self.serve(slow, value);
            self.copy(result, exact);
            self.land(done);
        }
        result
    }

    /// The opcode `slow` is for a NaN or what is out of range, where the processor gives the minimum.
    pub(super) fn integer_of(&mut self, sign: Sign, from: Width, a: Place, slow: u16) -> Place {
        let value = self.operand(a, XMM15);
        self.encode(scalar(TRUNCATE_TO_INTEGER, from), RAX.register, value);
        match sign {
            Sign::Signed => dynasm!(self.buffer; cmp rax, 1),
            Sign::Unsigned => dynasm!(self.buffer; test rax, rax),
        }
        let done = self.jump(Some(NOT | if sign == Sign::Signed { OVERFLOW } else { SIGN }));
        self.serve(slow, a);
        self.land(done);
        RAX
    }
}
