//! Where each Mizu register lives, and the frame around them.
//!
//! From rbp downwards a frame holds the callee-saved registers that the function uses, the Mizu
//! registers that live in memory, and the function's own bytes, which end at rsp.

use super::integer::{ADD, SUBTRACT};
use super::*;
use crate::register::{self, ARGUMENTS, FLOAT_ARGUMENTS, FLOAT_TEMPORARIES, SAVED, TEMPORARIES};
use crate::register::{FRAME, INCOMING};
use crate::verify::Survey;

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
}

impl Default for Frame {
    fn default() -> Frame {
        let mut places = [RBP.at(0); 256];
        places[usize::from(register::ZERO)] = ZERO;
        for (register, hardware) in TEMPORARIES.chain(SAVED).chain(ARGUMENTS).zip(GENERAL) {
            places[usize::from(register)] = Place::general(hardware);
        }
        for (register, hardware) in FLOAT_ARGUMENTS.chain(FLOAT_TEMPORARIES).zip(0..) {
            places[usize::from(register)] = Place::vector(hardware);
        }
        Frame { places, saved: Vec::new(), size: 0 }
    }
}

impl Frame {
    pub fn place(&self, register: u8) -> Place {
        self.places[usize::from(register)]
    }

    /// Gives each register that is used its place, and writes the prologue.
    pub fn enter(&mut self, code: &mut Assembler, own_bytes: u32, survey: &Survey) {
        dynasm!(code.buffer; push rbp; mov rbp, rsp);
        self.saved.clear();
        self.places[usize::from(FRAME)] = RSP;
        let (mut depth, mut incoming) = (0, None);
        // The saved registers have the lowest numbers, so they come before every slot.
        survey.used_registers().for_each(|register| {
            let place = &mut self.places[usize::from(register)];
            if SAVED.contains(&register) {
                depth += 8;
                code.encode_short(PUSH, *place);
                self.saved.push(*place);
            } else if place.kind == Kind::Memory {
                depth += 8;
                place.offset = -depth;
                incoming = (register == INCOMING).then_some(*place);
            }
        });
        // A `FRAME` that moves lives in a slot, and rsp follows it rounded down to 16.
        if survey.moves_frame {
            depth += 8;
            self.places[usize::from(FRAME)] = RBP.at(-depth);
        }
        let whole = (depth as u32 + own_bytes).next_multiple_of(16);
        self.size = whole as i32 - 8 * self.saved.len() as i32;
        if self.size >= PAGE_SIZE {
            dynasm!(code.buffer; lea r11, [rsp - self.size]);
            probe(code);
        } else if self.size != 0 {
            code.arithmetic(SUBTRACT, Width::W64, RSP, Place::constant(self.size));
        }
        if let Some(incoming) = incoming {
            dynasm!(code.buffer; lea rax, [rbp + 16]);
            code.copy(incoming, RAX);
        }
        code.copy(self.place(FRAME), RSP);
    }

    /// Undoes the prologue, changing no register that holds an argument or a result.
    pub fn leave(&self, code: &mut Assembler) {
        if self.place(FRAME) != RSP {
            code.encode(WIDE | LEA, RSP.register, RBP.at(-8 * self.saved.len() as i32));
        } else if self.size != 0 {
            code.arithmetic(ADD, Width::W64, RSP, Place::constant(self.size));
        }
        self.saved.iter().rev().for_each(|&register| code.encode_short(POP, register));
        code.encode_short(POP, RBP);
    }

    /// Moves `FRAME` by `a + immediate`, down for [`SUBTRACT`] and up for [`ADD`].
    pub fn shift(&self, code: &mut Assembler, direction: u8, a: Place, immediate: i32) {
        let amount = code.sum(a, immediate);
        code.copy(RAX, self.place(FRAME));
        code.arithmetic(direction, Width::W64, RAX, amount);
        code.copy(self.place(FRAME), RAX);
        if direction == ADD {
            return dynasm!(code.buffer; and rax, -16; mov rsp, rax);
        }
        // An amount so large that the address wraps aims at 0, and so runs into the guard.
        dynasm!(code.buffer; sbb r11, r11; not r11; and r11, rax; and r11, -16);
        probe(code);
    }
}

/// Lowers rsp to r11, touching each page on the way so as not to step over a guard.
fn probe(code: &mut Assembler) {
    let start = code.address();
    dynasm!(code.buffer; test [rsp], eax; sub rsp, PAGE_SIZE; cmp rsp, r11);
    code.jump_to(Some(NOT | BELOW_EQUAL), start);
    dynasm!(code.buffer; mov rsp, r11);
}
