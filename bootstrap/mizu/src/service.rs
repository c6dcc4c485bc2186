//! The instructions that both engines hand to Rust: those that use the C library, and the rare
//! cases that the JIT has no short code for.

use crate::machine::Shared;
use crate::{Operation, Symbol};

/// Performs `operation` on the values of its three registers, and gives its result if it has
/// one. For `LoadAddress`, `a` is a symbol that had no address when the code was translated.
pub(crate) fn perform(machine: &Shared, operation: Operation, out: u64, a: u64, b: u64) -> u64 {
    match operation {
        Operation::LoadAddress => {
            return machine.link_or_fault(|linker| linker.address(Symbol(a as u32))) as u64;
        }
        // SAFETY: any size may be asked for.
        Operation::Allocate => return unsafe { libc::malloc(a as usize) } as u64,
        // SAFETY: the caller of the machine vouches for the program's pointers.
        Operation::Free => unsafe { libc::free(a as _) },
        // SAFETY: likewise.
        Operation::CopyMemory => _ = unsafe { libc::memmove(out as _, a as _, b as usize) },
        Operation::DebugPrint => debug_print(a, ""),
        Operation::DebugPrintBinary => debug_print(a, &format!(", binary = {a:#b}")),
        Operation::Halt => std::process::exit(0),
        _ => return operation.evaluate(a, b).expect("the engines perform the others themselves"),
    }
    0
}

/// Prints through C's standard output, to stay in order with what the program prints there.
fn debug_print(value: u64, bits: &str) {
    let (signed, single, double) =
        (value as i64, f32::from_bits(value as u32), f64::from_bits(value));
    let text = format!("u64 = {value}, i64 = {signed}, f32 = {single:?}, f64 = {double:?}{bits}\0");
    // SAFETY: the text ends with a NUL.
    unsafe { libc::puts(text.as_ptr().cast()) };
}
