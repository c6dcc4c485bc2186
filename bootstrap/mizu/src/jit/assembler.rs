//! A buffer of x86-64 code that knows the address at which it will run.
//!
//! Fixed sequences are written with `dynasm!`. An instruction whose operand may be any register
//! or any address goes through [`Assembler::encode`], which picks the shortest form at run time.

use std::hint::select_unpredictable;

use dynasmrt::{AssemblyOffset, DynasmApi};

use crate::operation::Width;

/// A general or vector register, by its hardware number.
pub(crate) type Register = u8;

pub(crate) const RAX: Register = 0;
pub(crate) const RCX: Register = 1;
pub(crate) const RDX: Register = 2;
pub(crate) const RSP: Register = 4;
pub(crate) const RBP: Register = 5;
pub(crate) const R11: Register = 11;
/// Stands for the base or the index of an address that has none.
pub(crate) const ABSENT: Register = 0x10;

/// [`Assembler::reserve`] makes room for this many bytes; no Mizu instruction needs more.
const ROOM: usize = 256;
const CACHE_LINE: usize = 64;

/// `[base + (index << shift) + offset]`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Memory {
    pub base: Register,
    pub index: Register,
    pub shift: u8,
    pub offset: i32,
}

impl Memory {
    pub fn at(base: Register, offset: i32) -> Memory {
        Memory { base, index: ABSENT, shift: 0, offset }
    }
}

/// The operand that an instruction's ModRM byte selects.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Operand {
    Direct(Register),
    Indirect(Memory),
    /// Memory at this distance from the start of the buffer.
    Relative(i32),
}

impl From<Memory> for Operand {
    fn from(memory: Memory) -> Operand {
        Operand::Indirect(memory)
    }
}

/// What comes before an instruction's ModRM byte.
#[derive(Clone, Copy)]
pub(crate) struct Op {
    prefix: u8,
    /// The REX prefix, or 0 if only a high register would call for one.
    rex: u8,
    /// One byte, or 0x0f and one byte.
    code: u16,
}

const REX: u8 = 0x40;
const REX_WIDE: u8 = 0x48;

impl Op {
    pub const fn new(code: u16) -> Op {
        Op { prefix: 0, rex: 0, code }
    }

    pub const fn prefixed(self, prefix: u8) -> Op {
        Op { prefix, ..self }
    }

    /// With 64-bit operands.
    pub const fn wide(self) -> Op {
        Op { rex: REX_WIDE, ..self }
    }

    pub const fn sized(self, width: Width) -> Op {
        if matches!(width, Width::W64) { self.wide() } else { self }
    }

    /// With a byte operand, where registers 4 to 7 need a REX prefix.
    pub const fn on_bytes(self) -> Op {
        Op { rex: self.rex | REX, ..self }
    }
}

pub(crate) const LOAD: Op = Op::new(0x8b);
pub(crate) const STORE: Op = Op::new(0x89);
pub(crate) const LEA: Op = Op::new(0x8d);
pub(crate) const TEST: Op = Op::new(0x85);

/// The operations that share one family of encodings, by their number in it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Arithmetic {
    Add = 0,
    Or = 1,
    And = 4,
    Subtract = 5,
    Xor = 6,
    Compare = 7,
}

/// A condition on the flags, by its hardware number.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Flag(pub u8);

impl Flag {
    pub const NO_OVERFLOW: Flag = Flag(0x1);
    pub const BELOW: Flag = Flag(0x2);
    pub const ABOVE_EQUAL: Flag = Flag(0x3);
    pub const EQUAL: Flag = Flag(0x4);
    pub const NOT_EQUAL: Flag = Flag(0x5);
    pub const BELOW_EQUAL: Flag = Flag(0x6);
    pub const ABOVE: Flag = Flag(0x7);
    pub const NO_SIGN: Flag = Flag(0x9);
    pub const PARITY: Flag = Flag(0xa);
    pub const LESS: Flag = Flag(0xc);
    pub const GREATER_EQUAL: Flag = Flag(0xd);
    pub const LESS_EQUAL: Flag = Flag(0xe);
    pub const GREATER: Flag = Flag(0xf);

    pub fn inverse(self) -> Flag {
        Flag(self.0 ^ 1)
    }
}

/// The recommended no-op of each length up to 8, as a little-endian number.
const NO_OPS: [u64; 9] = [
    0,
    0x90,
    0x9066,
    0x00_1f0f,
    0x0040_1f0f,
    0x00_0044_1f0f,
    0x0000_441f_0f66,
    0x00_0000_0080_1f0f,
    0x0000_0000_0084_1f0f,
];

#[derive(Default)]
pub(crate) struct Assembler {
    /// Longer than the code, so that several bytes can be written at once without growing.
    buffer: Vec<u8>,
    length: u32,
    origin: usize,
}

impl Assembler {
    /// Starts afresh, on code that will run at `origin`.
    pub fn reset(&mut self, origin: usize) {
        (self.length, self.origin) = (0, origin);
        self.buffer.resize(self.buffer.len().max(16 * ROOM), 0);
    }

    #[inline]
    pub fn reserve(&mut self) {
        if self.length as usize + ROOM > self.buffer.len() {
            self.buffer.resize(2 * self.buffer.len(), 0);
        }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.buffer[..self.length as usize]
    }

    pub fn origin(&self) -> usize {
        self.origin
    }

    /// The offset of the next byte.
    pub fn here(&self) -> u32 {
        self.length
    }

    /// The address of the next byte.
    pub fn address(&self) -> usize {
        self.origin + self.length as usize
    }

    /// Appends the low `count` bytes of `value`.
    #[inline(always)]
    pub fn put(&mut self, value: u64, count: usize) {
        let at = self.length as usize;
        self.buffer[at..at + 8].copy_from_slice(&value.to_le_bytes());
        self.length = (at + count) as u32;
    }

    pub fn overwrite(&mut self, offset: u32, bytes: &[u8]) {
        self.buffer[offset as usize..][..bytes.len()].copy_from_slice(bytes);
    }

    pub fn pad(&mut self, mut count: usize) {
        while count > 0 {
            let length = count.min(NO_OPS.len() - 1);
            self.put(NO_OPS[length], length);
            count -= length;
        }
    }

    #[inline(always)]
    pub fn encode(&mut self, op: Op, register: Register, operand: Operand) {
        self.encode_with(op, register, operand, 0, 0);
    }

    /// Encodes an instruction that ends with the low `size` bytes of `tail`.
    #[inline(always)]
    pub fn encode_with(&mut self, op: Op, field: u8, operand: Operand, tail: i32, size: usize) {
        match operand {
            Operand::Direct(other) => self.opening(op, field, 0, other, 0xc0 | other & 7),
            Operand::Indirect(memory) => self.indirect(op, field, memory),
            Operand::Relative(distance) => {
                self.opening(op, field, 0, 0, RBP);
                let end = u64::from(self.length) + 4 + size as u64;
                self.put((distance as u64).wrapping_sub(end), 4);
            }
        }
        if size != 0 {
            self.put(tail as u64, size);
        }
    }

    /// Everything up to and including the ModRM byte. Whether there is a REX prefix depends on
    /// the registers, which is too hard to predict for a branch.
    #[inline(always)]
    fn opening(&mut self, op: Op, register: Register, index: Register, base: Register, mode: u8) {
        if op.prefix != 0 {
            self.put(op.prefix.into(), 1);
        }
        let rex = op.rex | (register & 8) >> 1 | (index & 8) >> 2 | (base & 8) >> 3;
        self.put((rex | REX).into(), (rex != 0).into());
        let mode = u64::from(mode | (register & 7) << 3);
        match op.code {
            ..=0xff => self.put(mode << 8 | u64::from(op.code), 2),
            _ => self.put(mode << 16 | u64::from(op.code.swap_bytes()), 3),
        }
    }

    fn indirect(&mut self, op: Op, register: Register, memory: Memory) {
        let Memory { base, index, shift, offset } = memory;
        // In these fields the numbers of rsp and rbp are escapes: rsp for "an index byte follows"
        // or "no index", and rbp without an offset for "no base".
        let has_offset = (offset != 0) | (base & 7 == RBP);
        let (mode, size) = match i8::try_from(offset) {
            _ if base == ABSENT => (0, 4),
            Ok(_) => (u8::from(has_offset) << 6, has_offset.into()),
            Err(_) => (0x80, 4),
        };
        if index == ABSENT && base != ABSENT {
            // The index byte, if rsp or r12 calls for one, names only that base.
            self.opening(op, register, 0, base, mode | base & 7);
            self.put((RSP << 3 | RSP).into(), (base & 7 == RSP).into());
        } else {
            let index = if index == ABSENT { RSP } else { index };
            let base = if base == ABSENT { RBP } else { base };
            self.opening(op, register, index, base, mode | RSP);
            self.put((shift << 6 | (index & 7) << 3 | base & 7).into(), 1);
        }
        self.put(offset as u64, size);
    }

    /// An instruction that holds its register in the low bits of its one-byte code.
    #[inline]
    pub fn encode_short(&mut self, code: u8, register: Register) {
        self.put(u64::from(REX | 1), usize::from(register >> 3));
        self.put(u64::from(code | register & 7), 1);
    }

    /// `mov register, operand`, unless they are the same.
    #[inline(always)]
    pub fn load(&mut self, register: Register, operand: Operand) {
        let before = self.length;
        self.encode(LOAD.wide(), register, operand);
        self.length =
            select_unpredictable(operand == Operand::Direct(register), before, self.length);
    }

    #[inline(always)]
    pub fn store(&mut self, operand: Operand, register: Register) {
        self.encode(STORE.wide(), register, operand);
    }

    /// `movq vector, operand`, from memory or a general register.
    pub fn load_vector(&mut self, vector: Register, operand: Operand) {
        self.encode(Op::new(0x0f6e).prefixed(0x66).wide(), vector, operand);
    }

    /// `movq operand, vector`, to memory or a general register.
    pub fn store_vector(&mut self, operand: Operand, vector: Register) {
        self.encode(Op::new(0x0f7e).prefixed(0x66).wide(), vector, operand);
    }

    /// The shortest `mov register, value`. It leaves the flags alone.
    #[inline]
    pub fn load_constant(&mut self, register: Register, value: u64) {
        if value <= u64::from(u32::MAX) {
            self.encode_short(0xb8, register);
            self.put(value, 4);
        } else if let Ok(value) = i32::try_from(value as i64) {
            self.encode_with(Op::new(0xc7).wide(), 0, Operand::Direct(register), value, 4);
        } else {
            self.put(u64::from(0xb8 | register & 7) << 8 | u64::from(REX_WIDE | register >> 3), 2);
            self.put(value, 8);
        }
    }

    #[inline(always)]
    pub fn arithmetic(&mut self, kind: Arithmetic, width: Width, to: Register, operand: Operand) {
        self.encode(Op::new((kind as u16) << 3 | 3).sized(width), to, operand);
    }

    #[inline(always)]
    pub fn arithmetic_immediate(&mut self, kind: Arithmetic, width: Width, to: Operand, by: i32) {
        let (code, size) = if i8::try_from(by).is_ok() { (0x83, 1) } else { (0x81, 4) };
        self.encode_with(Op::new(code).sized(width), kind as u8, to, by, size);
    }

    /// A jump, on `flag` or always, whose last byte or four hold `distance`.
    #[inline]
    pub fn jump(&mut self, flag: Option<Flag>, is_short: bool, distance: i32) {
        let (short, long, long_length) = match flag {
            None => (0xeb, 0xe9, 1),
            Some(Flag(flag)) => (0x70 | u64::from(flag), 0x800f | u64::from(flag) << 8, 2),
        };
        let (code, length, size) =
            select_unpredictable(is_short, (short, 1, 1), (long, long_length, 4));
        self.put((distance as u64) << (8 * length) | code, length + size);
    }

    /// Fills in the one or four bytes before `end`, which must still be zero.
    #[inline]
    pub fn complete(&mut self, end: u32, is_short: bool, distance: i32) {
        let bytes = &mut self.buffer[end as usize - 4..end as usize];
        let word =
            bytemuck::pod_read_unaligned::<i32>(bytes) | distance << (24 * u8::from(is_short));
        bytes.copy_from_slice(&word.to_le_bytes());
    }

    /// A short forward jump, which [`Assembler::land`] completes.
    pub fn skip(&mut self, flag: Option<Flag>) -> u32 {
        self.jump(flag, true, 0);
        self.here()
    }

    pub fn land(&mut self, skip: u32) {
        self.complete(skip, true, (self.here() - skip) as i32);
    }

    /// `jmp` to an address in the arena.
    pub fn jump_to(&mut self, address: usize) {
        self.jump(None, false, address.wrapping_sub(self.address() + 5) as i32);
    }

    /// `call` of an address in the arena.
    pub fn call(&mut self, address: usize) {
        self.put((address.wrapping_sub(self.address() + 5) as u64) << 8 | 0xe8, 5);
    }

    /// Pads so that the displacement of the next call or jump lies in one cache line, where it
    /// can be patched while it may be running. Returns the displacement's offset.
    pub fn prepare_patch(&mut self) -> u32 {
        let left = CACHE_LINE - (self.address() + 1) % CACHE_LINE;
        if left < 4 {
            self.pad(left);
        }
        self.here() + 1
    }
}

impl Extend<u8> for Assembler {
    fn extend<T: IntoIterator<Item = u8>>(&mut self, bytes: T) {
        bytes.into_iter().for_each(|byte| self.push(byte));
    }
}

impl<'a> Extend<&'a u8> for Assembler {
    fn extend<T: IntoIterator<Item = &'a u8>>(&mut self, bytes: T) {
        self.extend(bytes.into_iter().copied());
    }
}

impl DynasmApi for Assembler {
    fn offset(&self) -> AssemblyOffset {
        AssemblyOffset(self.length as usize)
    }

    #[inline]
    fn push(&mut self, byte: u8) {
        self.put(byte.into(), 1);
    }

    /// Pads with no-ops, whatever filler is asked for.
    fn align(&mut self, alignment: usize, _filler: u8) {
        self.pad(self.address().next_multiple_of(alignment) - self.address());
    }
}
