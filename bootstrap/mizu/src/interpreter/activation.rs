//! The interpreter's record of one call, on its own stack.
//!
//! An activation is named by its highest address. Below that lie some fixed slots, the other
//! registers that the function uses, and its frame. Because slots are counted from the top, a
//! tail call leaves the arguments where they are.

/// The offset of a word from the top of an activation.
pub(super) type Slot = i16;

pub(super) const ZERO: Slot = -8;
/// Takes what is written to x0.
pub(super) const DISCARD: Slot = -16;
pub(super) const FRAME: Slot = -24;
pub(super) const INCOMING: Slot = -32;
/// The activation before this one on the stack.
pub(super) const CALLER: Slot = -40;
/// The routine, or 0 in the activation that stands for a native caller.
pub(super) const ROUTINE: Slot = -48;
/// The latest step that called, branched or could have faulted.
pub(super) const STEP: Slot = -56;
pub(super) const LAST_FIXED: Slot = float(7);

/// The slot of an integer argument or result.
pub(super) const fn integer(index: usize) -> Slot {
    STEP - 8 - 8 * index as Slot
}

/// The slot of a float argument or result.
pub(super) const fn float(index: usize) -> Slot {
    integer(6 + index)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Activation(usize);

impl Activation {
    /// # Safety
    ///
    /// Every slot that is used through the result must lie in the interpreter's stack.
    #[inline(always)]
    pub unsafe fn at(top: usize) -> Activation {
        Activation(top)
    }

    pub fn top(self) -> usize {
        self.0
    }

    #[inline(always)]
    pub fn get(self, slot: Slot) -> u64 {
        // SAFETY: promised to `at`. Volatile accesses are never merged into wider ones, which
        // would stall on the narrow stores before them, and a signal handler sees them in order.
        unsafe { (self.0.wrapping_add_signed(slot.into()) as *const u64).read_volatile() }
    }

    #[inline(always)]
    pub fn set(self, slot: Slot, value: u64) {
        // SAFETY: as for `get`.
        unsafe { (self.0.wrapping_add_signed(slot.into()) as *mut u64).write_volatile(value) }
    }

    /// The address of the stack words for a call, and the top of the callee's activation.
    #[inline(always)]
    pub fn outgoing(self) -> usize {
        self.get(FRAME) as usize & !15
    }

    #[inline(always)]
    pub fn caller(self) -> Activation {
        Activation(self.get(CALLER) as usize)
    }
}
