//! The interpreter's calls of native code that involve floats, stack words or two results.

use libffi::middle::Type;

use super::{native::INTEGER_REGISTERS, *};
use crate::interface::Interface;

/// # Safety
/// As for [`super::native::call`].
pub(super) unsafe fn call(function: usize, call: &Step, activation: Activation, stack: usize) {
    // Passing every integer register first makes the words after them go on the stack.
    let mut words: Vec<_> = (0..INTEGER_REGISTERS).map(|at| activation.get(integer(at))).collect();
    // SAFETY: the verifier, or for a tail call the program, has made room for these words.
    words.extend(
        (0..call.target as usize).map(|at| unsafe { (stack as *const u64).add(at).read() }),
    );
    let mut types = vec![Type::u64(); words.len()];
    words.extend((0..call.c as usize).map(|at| activation.get(float(at))));
    types.resize(words.len(), Type::f64());

    // Two results are a structure, which comes back in the registers of its fields' classes.
    let (slots, result) = match (call.out, call.extra) {
        (_, crate::Instruction::EXTENDED) => ([integer(0), integer(1)], Type::longdouble()),
        (_, 0) => ([integer(0), integer(1)], Type::structure([Type::u64(), Type::u64()])),
        (0, _) => ([float(0), float(1)], Type::structure([Type::f64(), Type::f64()])),
        _ => ([integer(0), float(0)], Type::structure([Type::u64(), Type::f64()])),
    };

    // An argument may be aligned to as much as its size, and `va_arg` finds it by its address.
    // libffi aligns only to 16, so a trial call shows where it puts the stack words, and words
    // that are added after them move them down.
    #[cfg(target_arch = "x86_64")]
    if let alignment @ 32.. = 1 << (8 * call.target as u32).clamp(1, 4096).ilog2() {
        let probe = stack_words as *const () as usize;
        // SAFETY: the probe ignores its arguments.
        let found = unsafe { perform(probe, &words, types.clone(), Type::u64()) } as usize;
        words.resize(words.len() + found.wrapping_sub(stack) % alignment / 8, 0);
        types.resize(words.len(), Type::u64());
    }
    // SAFETY: the caller's promise; the types describe `words` and two result words.
    let results = unsafe { perform(function, &words, types, result) };
    activation.set(slots[0], results as u64);
    activation.set(slots[1], (results >> 64) as u64);
}

/// It is never inlined, so that a trial call and the real one start from the same depth.
#[inline(never)]
unsafe fn perform(function: usize, words: &[u64], types: Vec<Type>, result: Type) -> u128 {
    // SAFETY: the caller's promise.
    unsafe { Interface::new(result, types, None).call(function, words).0[0] }
}

/// The address of the stack words that it was called with.
#[cfg(target_arch = "x86_64")]
// SAFETY: the code follows the C calling convention, and changes only rax.
#[unsafe(naked)]
extern "C" fn stack_words() -> usize {
    std::arch::naked_asm!("lea rax, [rsp + 8]", "ret")
}
