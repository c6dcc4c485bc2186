//! The 256 registers, and the ranges that a register allocator should know.
//!
//! Registers are untyped, hold 64 bits and belong to one activation of a function. All but the
//! arguments start out unspecified, or as zero in a function that has a `halt`.
//! Any instruction works on any register; the ranges say where
//! the JIT keeps each, and so which are fast. A call destroys [`TEMPORARIES`], [`ARGUMENTS`],
//! [`FLOAT_ARGUMENTS`] and [`FLOAT_TEMPORARIES`], and preserves every other register.

use crate::*;

/// Reads as zero, and discards what is written to it.
pub const ZERO: u8 = 0;
/// Hardware integer registers that a call destroys.
pub const TEMPORARIES: Range<u8> = 1..2;
/// Hardware integer registers that survive calls. Each one used costs a save and a restore.
pub const SAVED: Range<u8> = 2..7;
/// The integer arguments, in hardware. Integer results come back in the first two.
pub const ARGUMENTS: Range<u8> = 12..18;
/// The float arguments, in hardware. Float results come back in the first two.
pub const FLOAT_ARGUMENTS: Range<u8> = 18..26;
/// Hardware float registers that a call destroys.
pub const FLOAT_TEMPORARIES: Range<u8> = 26..32;
/// Registers in memory, as are x7 to x11. They survive calls, and only those used take space.
pub const SPILLED: Range<u8> = 32..254;
/// Read-only: the address of the stack words that the caller passed.
pub const INCOMING: u8 = 254;
/// Read-only: the lowest address of the function's frame, a multiple of 16 on entry. The stack
/// words of a call go there, and the callee may overwrite them.
pub const FRAME: u8 = 255;

/// The constants above by name, for generating bindings. A range gives its first and its count.
#[doc(hidden)]
pub const CONSTANTS: &[(&str, u8)] = &[
    ("zero", ZERO),
    ("first_temporary", TEMPORARIES.start),
    ("temporary_count", count(TEMPORARIES)),
    ("first_saved", SAVED.start),
    ("saved_count", count(SAVED)),
    ("first_argument", ARGUMENTS.start),
    ("argument_count", count(ARGUMENTS)),
    ("first_float_argument", FLOAT_ARGUMENTS.start),
    ("float_argument_count", count(FLOAT_ARGUMENTS)),
    ("first_float_temporary", FLOAT_TEMPORARIES.start),
    ("float_temporary_count", count(FLOAT_TEMPORARIES)),
    ("first_spilled", SPILLED.start),
    ("spilled_count", count(SPILLED)),
    ("incoming", INCOMING),
    ("frame", FRAME),
];

/// The register of an integer argument or result, counting from 0.
pub const fn argument(index: u8) -> u8 {
    ARGUMENTS.start + index
}

pub(crate) const fn count(range: Range<u8>) -> u8 {
    range.end - range.start
}
