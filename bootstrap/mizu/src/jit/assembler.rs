//! A buffer of x86-64 code that knows the address at which it will run.
//!
//! Fixed sequences are written with `dynasm!`. An instruction whose operand may be any register
//! or any address goes through [`Assembler::encode`], which picks the shortest form at run time.

use super::*;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    General,
    Vector,
    /// The memory at `register + (index << shift) + offset`.
    Memory,
    /// The memory at `offset` from the symbol that [`Assembler::relative`] was last given.
    Relative,
    /// The number `offset`. What is written to it is dropped.
    Constant,
}

/// Where a value is. Registers go by their hardware numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Place {
    pub kind: Kind,
    pub register: u8,
    pub index: u8,
    pub shift: u8,
    pub offset: i32,
}

pub(crate) const RAX: Place = Place::general(0);
pub(crate) const RDX: Place = Place::general(2);
pub(crate) const RSP: Place = Place::general(4);
pub(crate) const RBP: Place = Place::general(5);
pub(crate) const R11: Place = Place::general(11);
pub(crate) const XMM14: Place = Place::vector(14);
pub(crate) const XMM15: Place = Place::vector(15);
pub(crate) const ZERO: Place = Place::constant(0);
/// The processor takes rsp as an index to mean that there is none.
const NO_INDEX: u8 = 4;

impl Place {
    pub const fn general(register: u8) -> Place {
        Place { kind: Kind::General, register, index: NO_INDEX, shift: 0, offset: 0 }
    }

    pub const fn vector(register: u8) -> Place {
        Place { kind: Kind::Vector, ..Place::general(register) }
    }

    pub const fn constant(offset: i32) -> Place {
        Place { kind: Kind::Constant, offset, ..RAX }
    }

    /// The memory at `offset` from the address in this general register.
    pub const fn at(self, offset: i32) -> Place {
        Place { kind: Kind::Memory, offset, ..self }
    }

    /// This place if it is of the same kind as `scratch`, and otherwise `scratch`.
    pub fn or(self, scratch: Place) -> Place {
        if self.kind == scratch.kind { self } else { scratch }
    }
}

/// What comes before a ModRM byte. From the top: a prefix, a REX prefix, 0x0f and the code, of
/// which the first three may be zero.
pub(crate) type Op = u32;

pub(crate) const PREFIX_66: Op = 0x66 << 24;
pub(crate) const PREFIX_F2: Op = 0xf2 << 24;
pub(crate) const PREFIX_F3: Op = 0xf3 << 24;
/// A byte operand in registers 4 to 7 needs this.
pub(crate) const REX: Op = 0x40 << 16;
/// Makes the operands 64 bits wide.
pub(crate) const WIDE: Op = 0x48 << 16;

pub(crate) const LOAD: Op = 0x8b;
pub(crate) const STORE: Op = 0x89;
pub(crate) const LEA: Op = 0x8d;
pub(crate) const XORPS: Op = 0x0f57;
const MOVAPS: Op = 0x0f28;
const LOAD_VECTOR: Op = PREFIX_66 | WIDE | 0x0f6e;
const STORE_VECTOR: Op = PREFIX_66 | WIDE | 0x0f7e;

pub(crate) fn sized(op: Op, width: Width) -> Op {
    if width == Width::W64 { WIDE | op } else { op }
}

/// A condition on the flags, by its hardware number.
pub(crate) type Flag = u8;

/// Turns a condition into its opposite.
pub(crate) const NOT: Flag = 0x1;
pub(crate) const OVERFLOW: Flag = 0x0;
pub(crate) const BELOW: Flag = 0x2;
pub(crate) const EQUAL: Flag = 0x4;
pub(crate) const BELOW_EQUAL: Flag = 0x6;
pub(crate) const SIGN: Flag = 0x8;
pub(crate) const LESS: Flag = 0xc;
pub(crate) const LESS_EQUAL: Flag = 0xe;

/// The recommended no-op of each length, as a little-endian number.
const NO_OPS: [u64; 6] = [0, 0x90, 0x9066, 0x00_1f0f, 0x0040_1f0f, 0x00_0044_1f0f];
pub(crate) const CACHE_LINE: usize = 64;

/// A 32-bit distance to a symbol, which is filled in when the code is installed.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Reference {
    /// The offset just after the distance.
    pub end: u32,
    /// Symbol 0 is the gateway to [`crate::service`].
    pub symbol: Symbol,
    /// Added to the symbol's address, or else [`CALL`].
    pub addend: i32,
}

/// Marks a reference that should lead straight to a function's code.
pub(crate) const CALL: i32 = i32::MIN;

pub(crate) struct Assembler {
    pub buffer: SimpleAssembler,
    pub origin: usize,
    pub references: Vec<Reference>,
    /// Whether the code holds an address, and so suits no other machine.
    pub is_tied: bool,
    base: Symbol,
}

impl Assembler {
    /// For code that will run at `origin`.
    pub fn new(origin: usize) -> Assembler {
        let (references, is_tied, base) = Default::default();
        Assembler { buffer: SimpleAssembler::new(), origin, references, is_tied, base }
    }

    /// The memory at `offset` from a symbol in the arena.
    pub fn relative(&mut self, symbol: Symbol, offset: i32) -> Place {
        self.base = symbol;
        Place { kind: Kind::Relative, offset, ..RAX }
    }

    fn refer(&mut self, symbol: Symbol, addend: i32) {
        self.put(0, 4);
        self.references.push(Reference { end: self.here(), symbol, addend });
    }

    pub fn bytes(&self) -> &[u8] {
        &self.buffer.ops
    }

    /// The offset of the next byte.
    pub fn here(&self) -> u32 {
        self.bytes().len() as u32
    }

    /// The address of the next byte.
    pub fn address(&self) -> usize {
        self.origin + self.bytes().len()
    }

    /// Appends the low `count` bytes of `value`.
    #[inline(always)]
    pub fn put(&mut self, value: u64, count: usize) {
        self.buffer.ops.extend_from_slice(&value.to_le_bytes()[..count]);
    }

    /// Pads with no-ops.
    pub fn align(&mut self, alignment: usize) {
        while let gap @ 1.. = self.address().next_multiple_of(alignment) - self.address() {
            let length = gap.min(NO_OPS.len() - 1);
            self.put(NO_OPS[length], length);
        }
    }

    /// Encodes an instruction up to its immediate. `field` is a register or extends the code.
    pub fn encode(&mut self, op: Op, field: u8, operand: Place) {
        let Place { kind, register, index, shift, offset } = operand;
        let [prefix, rex, escape, code] = op.to_be_bytes();
        let rex = rex | (field & 8) >> 1 | (index & 8) >> 2 | (register & 8) >> 3;
        let (bytes, field, base) = (&mut self.buffer.ops, (field & 7) << 3, register & 7);
        let rex = if rex == 0 { 0 } else { 0x40 | rex };
        bytes.extend([prefix, rex, escape].into_iter().filter(|&it| it != 0).chain([code]));
        // As a base, the number of rsp is an escape for "an index byte follows", and that of rbp
        // without an offset for "relative to the next instruction".
        let (mode, size) = match kind {
            Kind::Relative => {
                bytes.push(field | RBP.register);
                return self.refer(self.base, offset);
            }
            Kind::General | Kind::Vector | Kind::Constant => {
                return bytes.push(0xc0 | field | base);
            }
            Kind::Memory if offset == 0 && base != RBP.register => (0, 0),
            Kind::Memory => i8::try_from(offset).map_or((0x80, 4), |_| (0x40, 1)),
        };
        if index == NO_INDEX && base != RSP.register {
            bytes.push(mode | field | base);
        } else {
            bytes.extend([mode | field | RSP.register, shift << 6 | (index & 7) << 3 | base]);
        }
        self.put(offset as u64, size);
    }

    /// An instruction that holds its register in the low bits of its one-byte code.
    pub fn encode_short(&mut self, code: u8, Place { register, .. }: Place) {
        self.put(0x41, usize::from(register >> 3));
        self.put(u64::from(code | register & 7), 1);
    }

    /// Moves 64 bits, leaving the flags alone. rax is the go-between if there must be one.
    pub fn copy(&mut self, to: Place, from: Place) {
        use Kind::*;
        match (to.kind, from.kind) {
            _ if to == from => {}
            (General, General | Memory) => self.encode(WIDE | LOAD, to.register, from),
            (General, Constant) => self.load_constant(to, from.offset as u64),
            (Memory, General) => self.encode(WIDE | STORE, from.register, to),
            (General | Memory, Vector) => self.encode(STORE_VECTOR, from.register, to),
            (Vector, General | Memory) => self.encode(LOAD_VECTOR, to.register, from),
            (Vector, Vector) => self.encode(MOVAPS, to.register, from),
            (Vector, _) if from == ZERO => self.encode(XORPS, to.register, to),
            (Constant, _) => {}
            _ => {
                self.copy(RAX, from);
                self.copy(to, RAX);
            }
        }
    }

    /// Puts `value` in a general register, leaving the flags alone.
    pub fn load_constant(&mut self, to: Place, value: u64) {
        if value <= u64::from(u32::MAX) {
            self.encode_short(0xb8, to);
            self.put(value, 4);
        } else {
            self.put((0x48 | to.register >> 3).into(), 1);
            self.put((0xb8 | to.register & 7).into(), 1);
            self.put(value, 8);
        }
    }

    /// A register of the same kind as `scratch` that holds `value`: its own, or else `scratch`.
    pub fn read(&mut self, value: Place, scratch: Place) -> Place {
        self.copy(value.or(scratch), value);
        value.or(scratch)
    }

    /// Like [`Self::read`], but leaves a value in memory where it is.
    pub fn operand(&mut self, value: Place, scratch: Place) -> Place {
        if value.kind == Kind::Memory { value } else { self.read(value, scratch) }
    }

    /// Prepares `out = a op b` for an instruction that overwrites its first operand, and gives
    /// the two operands. The first is `out` if that can be, and otherwise `scratch`.
    pub fn two_address(&mut self, commutes: bool, of: Operands, scratch: Place) -> (Place, Place) {
        let Operands { out, a, b } = of;
        let (a, b) = if commutes && b == out { (b, a) } else { (a, b) };
        let result = if b == out && a != out { scratch } else { out.or(scratch) };
        self.copy(result, a);
        (result, b)
    }

    /// A jump, on `flag` or always, that is still to be aimed. Gives the offset after it.
    pub fn jump(&mut self, flag: Option<Flag>) -> u32 {
        let (code, count) = flag.map_or((0xe9, 5), |flag| (0x800f | u64::from(flag) << 8, 6));
        self.put(code, count);
        self.here()
    }

    /// Makes the distance that ends at the offset `end` lead to `address`.
    pub fn aim(&mut self, end: u32, address: usize) {
        let distance = address.wrapping_sub(self.origin + end as usize) as u32;
        self.buffer.ops[end as usize - 4..end as usize].copy_from_slice(&distance.to_le_bytes());
    }

    /// Makes the distance that ends at the offset `end` lead here.
    pub fn land(&mut self, end: u32) {
        self.aim(end, self.address());
    }

    /// A jump, on `flag` or always, to an address in the arena.
    pub fn jump_to(&mut self, flag: Option<Flag>, address: usize) {
        let end = self.jump(flag);
        self.aim(end, address);
    }

    /// Calls a symbol, or jumps to it. The distance lies in one cache line, where it can be patched
    /// while it may be running.
    pub fn call(&mut self, callee: Symbol, is_tail: bool) {
        if self.address() % CACHE_LINE >= CACHE_LINE - 4 {
            self.align(CACHE_LINE);
        }
        self.put(if is_tail { 0xe9 } else { 0xe8 }, 1);
        self.refer(callee, CALL);
    }

    /// Has Rust perform an opcode, into rax. Of the other registers only r11 changes.
    pub fn serve(&mut self, opcode: u16, a: Place) -> Place {
        self.copy(RAX, a);
        self.load_constant(R11, opcode.into());
        self.call(Symbol(0), false);
        RAX
    }
}

/// What an instruction writes and reads.
#[derive(Clone, Copy)]
pub(crate) struct Operands {
    pub out: Place,
    pub a: Place,
    pub b: Place,
}
