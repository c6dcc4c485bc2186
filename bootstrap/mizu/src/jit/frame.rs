//! Where each Mizu register lives, how values get there and back, and the frame around them.
//!
//! From rbp downwards a frame holds the callee-saved registers that the function uses, the Mizu
//! registers that live in memory, and the function's own bytes, which end at rsp.

use super::*;
use crate::register::*;
use crate::verify::Survey;

pub(super) const XMM14: Register = 14;
pub(super) const XMM15: Register = 15;

const TEMPORARY_HARDWARE: [Register; 1] = [10];
const SAVED_HARDWARE: [Register; 5] = [3, 12, 13, 14, 15];
const ARGUMENT_HARDWARE: [Register; 6] = [7, 6, 2, 1, 8, 9];

const PAGE_SIZE: i32 = 4096;
const PUSH: u8 = 0x50;
const POP: u8 = 0x58;
const MOVAPS: Op = Op::new(0x0f28);
pub(super) const XORPS: Op = Op::new(0x0f57);

/// Where a Mizu register lives.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    General(Register),
    Vector(Register),
    /// At this offset from rbp.
    Slot(i16),
    Zero,
}

fn slot(offset: i16) -> Operand {
    Memory::at(RBP, offset.into()).into()
}

pub(super) struct Frame {
    places: [Place; 256],
    saved: Vec<Register>,
    /// The bytes below the saved registers.
    size: i32,
    uses_incoming: bool,
    /// Whether `FRAME` lives in a slot, with rsp following it rounded down to 16.
    is_dynamic: bool,
}

impl Default for Frame {
    fn default() -> Frame {
        let mut places = [Place::Slot(0); 256];
        places[usize::from(ZERO)] = Place::Zero;
        let general = TEMPORARIES.zip(TEMPORARY_HARDWARE).chain(SAVED.zip(SAVED_HARDWARE));
        for (register, hardware) in general.chain(ARGUMENTS.zip(ARGUMENT_HARDWARE)) {
            places[usize::from(register)] = Place::General(hardware);
        }
        for (register, hardware) in FLOAT_ARGUMENTS.chain(FLOAT_TEMPORARIES).zip(0..) {
            places[usize::from(register)] = Place::Vector(hardware);
        }
        Frame { places, saved: Vec::new(), size: 0, uses_incoming: false, is_dynamic: false }
    }
}

impl Frame {
    pub fn lay_out(&mut self, own_bytes: u32, survey: &Survey) {
        self.saved.clear();
        self.uses_incoming = false;
        self.is_dynamic = survey.moves_frame;
        self.places[usize::from(FRAME)] = Place::General(RSP);
        let mut depth = 0;
        // The saved registers have the lowest numbers, so they come before every slot.
        survey.used_registers().for_each(|register| {
            match &mut self.places[usize::from(register)] {
                Place::General(hardware) if SAVED.contains(&register) => {
                    depth += 8;
                    self.saved.push(*hardware);
                }
                Place::Slot(offset) => {
                    depth += 8;
                    *offset = -depth;
                    self.uses_incoming |= register == INCOMING;
                }
                _ => {}
            }
        });
        if self.is_dynamic {
            depth += 8;
            self.places[usize::from(FRAME)] = Place::Slot(-depth);
        }
        let whole = (depth as u32 + own_bytes).next_multiple_of(16);
        self.size = whole as i32 - 8 * self.saved.len() as i32;
    }
}

impl Translator<'_> {
    #[inline(always)]
    pub(super) fn place(&self, register: u8) -> Place {
        self.frame.places[usize::from(register)]
    }

    /// Puts the value of `register` in `to`.
    #[inline(always)]
    pub(super) fn load_general(&mut self, to: Register, register: u8) {
        match self.place(register) {
            Place::General(hardware) => self.code.load(to, Direct(hardware)),
            place => self.fetch(to, place),
        }
    }

    #[inline(never)]
    fn fetch(&mut self, to: Register, place: Place) {
        match place {
            Place::General(hardware) => self.code.load(to, Direct(hardware)),
            Place::Vector(vector) => self.code.store_vector(Direct(to), vector),
            Place::Slot(offset) => self.code.load(to, slot(offset)),
            Place::Zero => self.load_constant(to, 0),
        }
    }

    /// Puts `value` in `to`, changing the flags only if they hold nothing.
    #[inline]
    pub(super) fn load_constant(&mut self, to: Register, value: u64) {
        if value == 0 && self.flags.is_none() {
            self.code.arithmetic(Arithmetic::Xor, Width::W32, to, Direct(to));
        } else {
            self.code.load_constant(to, value);
        }
    }

    /// A general register that holds `register`: its own, or else `scratch`.
    #[inline(always)]
    pub(super) fn read(&mut self, register: u8, scratch: Register) -> Register {
        match self.place(register) {
            Place::General(hardware) => hardware,
            place => {
                self.fetch(scratch, place);
                scratch
            }
        }
    }

    /// Like [`Self::read`], but leaves a value in memory where it is.
    #[inline(always)]
    pub(super) fn operand(&mut self, register: u8, scratch: Register) -> Operand {
        match self.place(register) {
            Place::Slot(offset) => slot(offset),
            _ => Direct(self.read(register, scratch)),
        }
    }

    /// The general register in which to compute a value for `out`.
    #[inline(always)]
    pub(super) fn destination(&self, out: u8) -> Register {
        if let Place::General(hardware) = self.place(out) { hardware } else { RAX }
    }

    /// Gives `out` the value in the general register `from`.
    #[inline(always)]
    pub(super) fn write(&mut self, out: u8, from: Register) {
        if self.place(out) != Place::General(from) {
            self.deposit(self.place(out), from);
        }
    }

    #[inline(never)]
    fn deposit(&mut self, place: Place, from: Register) {
        match place {
            Place::General(hardware) => self.code.load(hardware, Direct(from)),
            Place::Vector(vector) => self.code.load_vector(vector, Direct(from)),
            Place::Slot(offset) => self.code.store(slot(offset), from),
            Place::Zero => {}
        }
    }

    /// Puts the value of `register` in the vector register `to`.
    pub(super) fn load_vector(&mut self, to: Register, register: u8) {
        match self.place(register) {
            Place::Vector(vector) if vector == to => {}
            Place::Vector(vector) => self.code.encode(MOVAPS, to, Direct(vector)),
            Place::General(hardware) => self.code.load_vector(to, Direct(hardware)),
            Place::Slot(offset) => self.code.load_vector(to, slot(offset)),
            Place::Zero => self.code.encode(XORPS, to, Direct(to)),
        }
    }

    /// A vector register that holds `register`: its own, or else `scratch`.
    pub(super) fn read_vector(&mut self, register: u8, scratch: Register) -> Register {
        let vector = if let Place::Vector(own) = self.place(register) { own } else { scratch };
        self.load_vector(vector, register);
        vector
    }

    /// Like [`Self::read_vector`], but leaves a value in memory where it is.
    pub(super) fn vector_operand(&mut self, register: u8, scratch: Register) -> Operand {
        match self.place(register) {
            Place::Slot(offset) => slot(offset),
            _ => Direct(self.read_vector(register, scratch)),
        }
    }

    /// The vector register in which to compute a value for `out`.
    pub(super) fn vector_destination(&self, out: u8) -> Register {
        if let Place::Vector(vector) = self.place(out) { vector } else { XMM15 }
    }

    /// Gives `out` the value in the vector register `from`.
    pub(super) fn write_vector(&mut self, out: u8, from: Register) {
        match self.place(out) {
            Place::Vector(own) if own != from => self.code.encode(MOVAPS, own, Direct(from)),
            Place::General(hardware) => self.code.store_vector(Direct(hardware), from),
            Place::Slot(offset) => self.code.store_vector(slot(offset), from),
            Place::Vector(_) | Place::Zero => {}
        }
    }

    /// Notes that `out` has changed, without the flags having changed.
    #[inline(always)]
    pub(super) fn keep_flags_unless(&mut self, out: u8) {
        self.flags = self.flags.filter(|&(register, _)| register != out);
    }

    #[inline]
    pub(super) fn copy(&mut self, out: u8, a: u8) {
        match (self.place(out), self.place(a)) {
            (Place::General(hardware), _) => self.load_general(hardware, a),
            (Place::Vector(vector), _) => self.load_vector(vector, a),
            (_, Place::Vector(vector)) => self.write_vector(out, vector),
            _ => {
                let value = self.read(a, RAX);
                self.write(out, value);
            }
        }
        self.keep_flags_unless(out);
    }

    #[inline]
    pub(super) fn constant(&mut self, out: u8, value: u64) {
        match self.place(out) {
            Place::Vector(vector) if value == 0 => self.load_vector(vector, ZERO),
            _ => {
                let result = self.destination(out);
                self.load_constant(result, value);
                self.write(out, result);
            }
        }
        self.keep_flags_unless(out);
    }

    pub(super) fn prologue(&mut self) {
        dynasm!(self.code; .arch x64; push rbp; mov rbp, rsp);
        for &register in &self.frame.saved {
            self.code.encode_short(PUSH, register);
        }
        match self.frame.size {
            0 => {}
            size @ ..PAGE_SIZE => {
                self.code.arithmetic_immediate(Arithmetic::Subtract, Width::W64, Direct(RSP), size);
            }
            size => {
                self.code.encode(LEA.wide(), R11, Memory::at(RSP, -size).into());
                self.probe();
            }
        }
        if self.frame.uses_incoming {
            dynasm!(self.code; .arch x64; lea rax, [rbp + 16]);
            self.write(INCOMING, RAX);
        }
        self.write(FRAME, RSP);
    }

    /// Undoes the prologue, changing no register that holds an argument or a result.
    pub(super) fn epilogue(&mut self) {
        let Frame { saved, size, is_dynamic, .. } = self.frame;
        if *is_dynamic {
            self.code.encode(LEA.wide(), RSP, Memory::at(RBP, -8 * saved.len() as i32).into());
        } else if *size != 0 {
            self.code.arithmetic_immediate(Arithmetic::Add, Width::W64, Direct(RSP), *size);
        }
        for &register in saved.iter().rev() {
            self.code.encode_short(POP, register);
        }
        self.code.encode_short(POP, RBP);
    }

    /// Lowers rsp to r11, touching each page on the way so as not to step over a guard.
    fn probe(&mut self) {
        let start = self.code.here();
        dynasm!(self.code; .arch x64; test [rsp], eax; sub rsp, PAGE_SIZE; cmp rsp, r11);
        self.code.jump(Some(Flag::ABOVE), true, start as i32 - self.code.here() as i32 - 2);
        dynasm!(self.code; .arch x64; mov rsp, r11);
    }

    /// Moves `FRAME` by `a` or `immediate`, one of which is zero, and leaves it in rax too.
    fn move_frame(&mut self, direction: Arithmetic, instruction: &Instruction) {
        self.load_general(R11, instruction.a);
        self.code.encode(LEA.wide(), R11, Memory::at(R11, instruction.immediate).into());
        self.load_general(RAX, FRAME);
        self.code.arithmetic(direction, Width::W64, RAX, Direct(R11));
        self.write(FRAME, RAX);
    }

    pub(super) fn push_stack(&mut self, instruction: &Instruction) {
        self.move_frame(Arithmetic::Subtract, instruction);
        // An amount so large that the address wraps aims at 0, and so runs into the guard.
        dynasm!(self.code; .arch x64; sbb r11, r11; not r11; and r11, rax; and r11, -16);
        self.probe();
    }

    pub(super) fn pop_stack(&mut self, instruction: &Instruction) {
        self.move_frame(Arithmetic::Add, instruction);
        dynasm!(self.code; .arch x64; and rax, -16; mov rsp, rax);
    }
}
