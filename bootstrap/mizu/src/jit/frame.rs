//! Where each Mizu register lives, and the frame around them.
//!
//! From rbp downwards a frame holds the callee-saved registers that the function uses, the Mizu
//! registers that live in memory, and the function's own bytes, which end at rsp. `FRAME` is rsp.

use super::*;
use crate::register::{FRAME, INCOMING};

/// The hardware for `TEMPORARIES`, `SAVED` and `ARGUMENTS`.
const GENERAL: [u8; 12] = [10, 3, 12, 13, 14, 15, 7, 6, 2, 1, 8, 9];
const PAGE_SIZE: i32 = 4096;
const PUSH: u8 = 0x50;
const POP: u8 = 0x58;

pub(super) struct Frame {
    places: [Place; 256],
    saved: Vec<Place>,
    /// The bytes below the saved registers.
    size: i32,
    /// The offset from rbp of the end of the function's own bytes.
    pub bottom: i32,
    /// If `FRAME` moves, the slot that holds what was taken off rsp to align it for a call.
    padding: Option<Place>,
    /// Each register that left the hardware because its address is taken, and where it was.
    displaced: Vec<(u8, Place)>,
}

impl Frame {
    /// Gives each register that is used its place, and writes the prologue.
    pub fn enter(code: &mut Assembler, own_bytes: u32, survey: &Survey) -> Frame {
        let mut places = [RBP.at(0); 256];
        places[usize::from(register::ZERO)] = ZERO;
        for (register, hardware) in TEMPORARIES.chain(SAVED).chain(ARGUMENTS).zip(GENERAL) {
            places[usize::from(register)] = Place::general(hardware);
        }
        for (register, hardware) in FLOAT_ARGUMENTS.chain(FLOAT_TEMPORARIES).zip(0..) {
            places[usize::from(register)] = Place::vector(hardware);
        }
        places[usize::from(FRAME)] = RSP;
        dynasm!(code.buffer; push rbp; mov rbp, rsp);
        let (mut saved, mut displaced, mut depth, mut incoming) = (Vec::new(), Vec::new(), 0, None);
        // The saved registers have the lowest numbers, so they come before every slot.
        survey.used_registers().for_each(|register| {
            let place = &mut places[usize::from(register)];
            if SAVED.contains(&register) {
                depth += 8;
                code.encode_short(PUSH, *place);
                saved.push(*place);
            } else if place.kind == Kind::Memory {
                depth += 8;
                place.offset = -depth;
                incoming = (register == INCOMING).then_some(*place);
            }
        });
        let mut new_slot = || {
            depth += 8;
            RBP.at(-depth)
        };
        let padding = survey.moves_frame.then(&mut new_slot);
        for &register in &survey.addressed {
            let place = &mut places[usize::from(register)];
            if place.kind != Kind::Memory {
                displaced.push((register, std::mem::replace(place, new_slot())));
            }
        }
        let whole = (depth as u32 + own_bytes).next_multiple_of(16);
        let size = whole as i32 - 8 * saved.len() as i32;
        let bottom = own_bytes as i32 - whole as i32;
        if size >= PAGE_SIZE {
            dynasm!(code.buffer; lea r11, [rsp - size]);
            probe(code);
        } else if size != 0 {
            code.arithmetic(SUBTRACT, Width::W64, RSP, Place::constant(size));
        }
        if let Some(incoming) = incoming {
            dynasm!(code.buffer; lea rax, [rbp + 16]);
            code.copy(incoming, RAX);
        }
        let frame = Frame { places, saved, size, bottom, padding, displaced };
        frame.displaced_arguments().for_each(|(slot, hardware)| code.copy(slot, hardware));
        survey.cleared_registers().for_each(|register| code.copy(frame.place(register), ZERO));
        frame
    }

    pub fn place(&self, register: u8) -> Place {
        self.places[usize::from(register)]
    }

    /// The slot and the hardware of each displaced register that can hold an argument.
    fn displaced_arguments(&self) -> impl Iterator<Item = (Place, Place)> {
        let arguments = self.displaced.iter().filter(|it| it.0 >= ARGUMENTS.start);
        arguments.map(|&(register, hardware)| (self.place(register), hardware))
    }

    /// Puts arguments and results where others expect them.
    pub fn expose(&self, code: &mut Assembler) {
        self.displaced_arguments().for_each(|(slot, hardware)| code.copy(hardware, slot));
    }

    /// Readies the arguments and the stack for a call. It changes rax.
    pub fn before_call(&self, code: &mut Assembler, is_tail: bool) {
        self.expose(code);
        if is_tail {
            self.leave(code);
        } else if let Some(padding) = self.padding {
            dynasm!(code.buffer; mov eax, esp; and eax, 15; sub rsp, rax);
            code.copy(padding, RAX);
        }
    }

    pub fn after_call(&self, code: &mut Assembler) {
        self.padding.inspect(|&padding| code.arithmetic(ADD, Width::W64, RSP, padding));
        self.displaced_arguments().for_each(|(slot, hardware)| code.copy(slot, hardware));
    }

    /// Undoes the prologue, changing no register that holds an argument or a result.
    pub fn leave(&self, code: &mut Assembler) {
        if self.padding.is_some() {
            code.encode(WIDE | LEA, RSP.register, RBP.at(-8 * self.saved.len() as i32));
        } else if self.size != 0 {
            code.arithmetic(ADD, Width::W64, RSP, Place::constant(self.size));
        }
        self.saved.iter().rev().for_each(|&register| code.encode_short(POP, register));
        code.encode_short(POP, RBP);
    }
}

/// Lowers rsp by `amount`, without stepping over a guard.
pub(super) fn push(code: &mut Assembler, amount: Place) {
    if amount.kind == Kind::Constant && amount.offset < PAGE_SIZE {
        code.arithmetic(SUBTRACT, Width::W64, RSP, amount);
        return dynasm!(code.buffer; test [rsp], eax);
    }
    code.copy(RAX, RSP);
    code.arithmetic(SUBTRACT, Width::W64, RAX, amount);
    // An amount so large that the address wraps aims at 0, and so runs into the guard.
    dynasm!(code.buffer; sbb r11, r11; not r11; and r11, rax);
    probe(code);
}

/// Lowers rsp to r11, touching each page on the way so as not to step over a guard.
pub(super) fn probe(code: &mut Assembler) {
    let start = code.address();
    dynasm!(code.buffer; test [rsp], eax; sub rsp, PAGE_SIZE; cmp rsp, r11);
    code.jump_to(Some(NOT | BELOW_EQUAL), start);
    dynasm!(code.buffer; mov rsp, r11);
}
