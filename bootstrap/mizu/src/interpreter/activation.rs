//! The interpreter's record of one call, on its own stack.
//!
//! An activation is named by its highest address. Below that lie some fixed slots, the registers
//! up to the last that the function uses, and its frame. Because slots are counted from the top,
//! a tail call leaves the arguments where they are.

use super::*;

/// The offset of a word from the top of an activation.
pub(super) type Slot = i16;

/// Takes what is written to x0.
pub(super) const DISCARD: Slot = -8;
/// The activation before this one on the stack.
pub(super) const CALLER: Slot = -16;
/// The routine, or 0 in the activation that stands for a native caller.
pub(super) const ROUTINE: Slot = -24;
/// The latest step that called, branched or could have faulted.
pub(super) const STEP: Slot = -32;
pub(super) const ZERO: Slot = slot(register::ZERO);
pub(super) const FRAME: Slot = slot(register::FRAME);
pub(super) const INCOMING: Slot = slot(register::INCOMING);
/// Every activation has room for all the arguments.
pub(super) const LAST_FIXED: Slot = slot(FLOAT_ARGUMENTS.end - 1);

/// `INCOMING` and `FRAME` wrap round to come first.
pub(super) const fn slot(register: u8) -> Slot {
    STEP - 8 - 8 * register.wrapping_sub(register::INCOMING) as Slot
}

/// The slot of an integer argument or result.
pub(super) const fn integer(index: usize) -> Slot {
    slot(ARGUMENTS.start + index as u8)
}

/// The slot of a float argument or result.
pub(super) const fn float(index: usize) -> Slot {
    slot(FLOAT_ARGUMENTS.start + index as u8)
}

/// The top of an activation. Each slot used through it must lie in the interpreter's stack.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Activation(pub usize);

impl Activation {
    pub fn get(self, slot: Slot) -> u64 {
        // SAFETY: an activation is made only where there is room for its routine. Volatile
        // accesses are never merged into wider ones, which would stall on the narrow stores
        // before them, and a signal handler sees them in order.
        unsafe { (self.0.wrapping_add_signed(slot.into()) as *const u64).read_volatile() }
    }

    pub fn set(self, slot: Slot, value: u64) {
        // SAFETY: as for `get`.
        unsafe { (self.0.wrapping_add_signed(slot.into()) as *mut u64).write_volatile(value) }
    }

    /// The address of the stack words for a call, and the top of the callee's activation.
    pub fn outgoing(self) -> usize {
        self.get(FRAME) as usize & !15
    }

    pub fn caller(self) -> Activation {
        Activation(self.get(CALLER) as usize)
    }
}
