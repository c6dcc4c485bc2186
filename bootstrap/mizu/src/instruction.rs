//! The encoded instruction, and a constructor for each common shape.

use crate::register::{FRAME, ZERO};
use crate::*;

/// One instruction: 16 bytes of plain data. The manual says how each opcode uses the
/// fields; those that it does not use must be zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Instruction {
    /// The number of an [`Opcode`].
    pub opcode: u16,
    /// The register written or stored, or the number of integer results.
    pub out: u8,
    /// The first register read.
    pub a: u8,
    /// The second register read, or the number of integer arguments.
    pub b: u8,
    /// The condition of a select, the shift of an index, or the number of float arguments.
    pub c: u8,
    /// The constant that a store of x0 writes, or the number of float results.
    pub extra: i16,
    /// A constant, an offset, or the number of stack words.
    pub immediate: i32,
    /// The index of an instruction, a symbol, or the upper half of a constant.
    pub target: u32,
}

/// The address `symbol + base + (index << shift) + offset`. Each part may be left at zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Address {
    pub symbol: Symbol,
    pub base: u8,
    pub index: u8,
    pub shift: u8,
    pub offset: i32,
}

impl Address {
    /// `offset` bytes from the address in the register `base`.
    pub fn at(base: u8, offset: i32) -> Address {
        Address { base, offset, ..Address::default() }
    }

    /// `offset` bytes from the start of `symbol`.
    pub fn of(symbol: Symbol, offset: i32) -> Address {
        Address { symbol, offset, ..Address::default() }
    }
}

/// How many words of each kind a call passes and gets back.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Signature {
    pub integers: u8,
    pub floats: u8,
    pub stack_words: u16,
    pub integer_results: u8,
    pub float_results: u8,
}

impl Signature {
    /// That of a function from this many integers to one.
    pub fn integers(integers: u8) -> Signature {
        Signature { integers, integer_results: 1, ..Signature::default() }
    }
}

impl Instruction {
    /// As the count of float results, says that the two integer results are a C `long double`.
    pub const EXTENDED: i16 = -1;

    /// An instruction whose other fields are all zero.
    pub fn new(opcode: Opcode) -> Self {
        Self { opcode: opcode as u16, ..Self::default() }
    }

    /// `out = opcode(a)`.
    pub fn unary(opcode: Opcode, out: u8, a: u8) -> Self {
        Self { out, a, ..Self::new(opcode) }
    }

    /// `out = opcode(a, b)`.
    pub fn binary(opcode: Opcode, out: u8, a: u8, b: u8) -> Self {
        Self { out, a, b, ..Self::new(opcode) }
    }

    /// `out = opcode(a, immediate)`.
    pub fn with_immediate(opcode: Opcode, out: u8, a: u8, immediate: i32) -> Self {
        Self { out, a, immediate, ..Self::new(opcode) }
    }

    /// `out = value`.
    pub fn constant(out: u8, value: u64) -> Self {
        let (immediate, target) = (value as i32, (value >> 32) as u32);
        Self { out, immediate, target, ..Self::new(Opcode::LoadConstant) }
    }

    /// A load into `register`, a store from it, or `load_address`.
    pub fn memory(opcode: Opcode, register: u8, address: Address) -> Self {
        Self {
            c: address.shift,
            immediate: address.offset,
            target: address.symbol.0,
            ..Self::binary(opcode, register, address.base, address.index)
        }
    }

    /// A jump to the instruction with index `target`.
    pub fn jump(target: u32) -> Self {
        Self { target, ..Self::new(Opcode::Jump) }
    }

    /// A branch that compares `a` with `b + immediate`.
    pub fn branch(opcode: Opcode, a: u8, b: u8, immediate: i32, target: u32) -> Self {
        Self { a, b, immediate, target, ..Self::new(opcode) }
    }

    /// A `call` or `tail_call` of a symbol.
    pub fn call(opcode: Opcode, callee: Symbol, signature: Signature) -> Self {
        Self { target: callee.0, ..Self::call_register(opcode, ZERO, signature) }
    }

    /// A `call_register` or `tail_call_register` of the address in `callee`.
    pub fn call_register(opcode: Opcode, callee: u8, signature: Signature) -> Self {
        Self {
            c: signature.floats,
            extra: signature.float_results.into(),
            immediate: signature.stack_words.into(),
            ..Self::binary(opcode, signature.integer_results, callee, signature.integers)
        }
    }

    /// `out = name(a, b)`, for the embedder's instruction that the host symbol `name` stands for.
    pub fn custom(name: Symbol, out: u8, a: u8, b: u8) -> Self {
        Self { target: name.0, ..Self::binary(Opcode::Custom, out, a, b) }
    }

    /// A `return` with this many integer and float results.
    pub fn returning(integers: u8, floats: u8) -> Self {
        Self { out: integers, extra: floats.into(), ..Self::new(Opcode::Return) }
    }

    /// The operand of `load_constant`.
    pub(crate) fn constant_value(&self) -> u64 {
        u64::from(self.target) << 32 | u64::from(self.immediate as u32)
    }

    /// The operation of a verified instruction.
    #[inline]
    pub(crate) fn operation(&self) -> Operation {
        OPERATIONS[usize::from(self.opcode)]
    }

    /// The same instruction in the compiler set, for those of the other sets that are special
    /// cases of one. `index` is its place in its function.
    pub(crate) fn generalised(self, index: usize, survey: &Survey) -> Self {
        let Self { out, a, b, immediate, .. } = self;
        let opcode = |operation| Opcode::of(operation).expect("the table has the general form");
        let stack = |index| Address { base: FRAME, index, ..Address::default() };
        match self.operation() {
            Operation::LoadImmediate => Self::constant(out, u64::from(immediate as u32)),
            Operation::PointerToStack => Self::memory(Opcode::LoadAddress, out, stack(a)),
            Operation::StackLoad(access) => {
                Self::memory(opcode(Operation::Load(access)), out, stack(a))
            }
            Operation::StackStore(access) => {
                let is_float = matches!(access, Access::F32 | Access::F64);
                let (value, offset) = if is_float { (b, a) } else { (a, b) };
                Self::memory(opcode(Operation::Store(access)), value, stack(offset))
            }
            Operation::Label => Self::jump(index as u32 + 1),
            Operation::FindLabel => {
                Self::constant(out, survey.find_label(immediate, index).map_or(0, code_address))
            }
            _ => self,
        }
    }
}

/// What a program sees as the address of the instruction at `index`. It is far from 0 so that a
/// jump to a small number faults.
pub(crate) const fn code_address(index: usize) -> u64 {
    (1 << 30) + index as u64
}
