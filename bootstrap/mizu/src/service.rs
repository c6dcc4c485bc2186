//! The instructions that both engines hand to Rust: those that use the C library, and the rare
//! cases that the JIT has no short code for.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::SeqCst, fence};

use crate::link::Linker;
use crate::machine::Shared;
use crate::operation::{Operation::*, Width};
use crate::{Definition, Operation, Result, Symbol};

thread_local! {
    /// By machine and symbol, the address of this thread's copy and the memory that holds it.
    static COPIES: RefCell<BTreeMap<(usize, Symbol), (u64, Vec<u8>)>> = RefCell::default();
}

/// Performs `operation`, and gives its result if it has one. `c` is its third input: the register
/// `c`, its symbol, or else the register `out`.
pub(crate) fn perform(machine: &Shared, operation: Operation, a: u64, b: u64, c: u64) -> u64 {
    macro_rules! atomic {
        ($atomic:ty) => {{
            // SAFETY: the caller of the machine vouches for the program's pointers.
            let word = unsafe { &*(a as *const $atomic) };
            match operation {
                AtomicLoad(_) => word.load(SeqCst),
                AtomicExchange(_) => word.swap(b as _, SeqCst),
                AtomicAdd(_) => word.fetch_add(b as _, SeqCst),
                _ => word.compare_exchange(b as _, c as _, SeqCst, SeqCst).unwrap_or_else(|it| it),
            }
        }};
    }
    match operation {
        // `a` is a symbol that had no address when the code was translated.
        LoadAddress => return machine.link_or_fault(|it| it.address(Symbol(a as u32))) as u64,
        ThreadAddress => return thread_address(machine, Symbol(c as u32)),
        AtomicLoad(width) | AtomicExchange(width) | AtomicAdd(width) | CompareExchange(width) => {
            return if width == Width::W32 {
                atomic!(AtomicU32).into()
            } else {
                atomic!(AtomicU64)
            };
        }
        Fence => fence(SeqCst),
        // SAFETY: any size may be asked for.
        Allocate => return unsafe { libc::malloc(a as usize) } as u64,
        // SAFETY: the caller of the machine vouches for the program's pointers.
        Free => unsafe { libc::free(a as _) },
        // SAFETY: likewise.
        CopyMemory => _ = unsafe { libc::memmove(c as _, a as _, b as usize) },
        DebugPrint => debug_print(a, ""),
        DebugPrintBinary => debug_print(a, &format!(", binary = {a:#b}")),
        Halt => std::process::exit(0),
        _ => return operation.evaluate(a, b).expect("the engines perform the others themselves"),
    }
    0
}

fn thread_address(machine: &Shared, symbol: Symbol) -> u64 {
    let copy = |linker: &mut Linker| -> Result<_> {
        let original = linker.address(symbol)?;
        let data = match linker.program.definition(symbol)? {
            Definition::Data(data) => data,
            // SAFETY: the library is loaded already. The loader gives each thread its own address.
            Definition::Foreign(name, library) => unsafe {
                return Ok((crate::find_foreign(name, library)? as u64, Vec::new()));
            },
            _ => return Err(linker.program.invalid(symbol, "only data can be thread-local")),
        };
        let mut memory = vec![0u8; data.size as usize + data.alignment as usize];
        let start = memory.as_mut_ptr();
        let start = start.wrapping_add(start.align_offset(data.alignment as usize));
        // SAFETY: both have `size` bytes.
        unsafe { start.copy_from(original as *const u8, data.size as usize) };
        Ok((start as u64, memory))
    };
    COPIES.with_borrow_mut(|copies| {
        copies.entry((machine.base, symbol)).or_insert_with(|| machine.link_or_fault(copy)).0
    })
}

/// Prints through C's standard output, to stay in order with what the program prints there.
fn debug_print(value: u64, bits: &str) {
    let (signed, single, double) =
        (value as i64, f32::from_bits(value as u32), f64::from_bits(value));
    let text = format!("u64 = {value}, i64 = {signed}, f32 = {single:?}, f64 = {double:?}{bits}\0");
    // SAFETY: the text ends with a NUL.
    unsafe { libc::puts(text.as_ptr().cast()) };
}
