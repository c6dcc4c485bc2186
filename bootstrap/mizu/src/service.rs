//! The instructions that both engines hand to Rust: those that use the C library, threads or the
//! embedder, and the rare cases that the JIT has no short code for.

use crate::operation::Operation::*;
use crate::*;

/// Performs `operation`, and gives its result if it has one. Its third input is the register `c`,
/// its symbol, or else the register `out`. `argument` reads x12 and the registers after it.
#[cfg_attr(not(feature = "ffi"), expect(unused_variables))]
pub(crate) fn perform(
    machine: &Machine,
    operation: Operation,
    inputs @ [a, b, c]: [u64; 3],
    argument: &dyn Fn(usize) -> u64,
) -> u64 {
    macro_rules! atomic {
        ($atomic:ty) => {{
            machine.step();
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
        _ if operation.atomic_width() == Some(Width::W32) => return atomic!(AtomicU32).into(),
        _ if operation.atomic_width() == Some(Width::W64) => return atomic!(AtomicU64),
        Fence => fence(SeqCst),
        // SAFETY: any size may be asked for.
        Allocate => return unsafe { libc::malloc(a as usize) } as u64,
        // SAFETY: the caller of the machine vouches for the program's pointers.
        Free => unsafe { libc::free(a as _) },
        CopyMemory => {
            machine.step();
            // SAFETY: likewise.
            unsafe { libc::memmove(c as _, a as _, b as usize) };
        }
        DebugPrint => debug_print(a, ""),
        DebugPrintBinary => debug_print(a, &format!(", binary = {a:#b}")),
        Halt => {
            fiber::suspend(Outcome::Ended(Ok(0)));
            std::process::exit(0)
        }
        // The engines come here only with a destination that is outside the function.
        JumpComputed(_) => fault::raise(FaultKind::BadJump),
        Custom => {
            let instruction = machine.link_or_fault(|it| it.instruction(Symbol(c as u32)));
            // SAFETY: an instruction lives as long as its machine.
            return unsafe { (*instruction)(a, b) }.unwrap_or_else(|message| trap(message));
        }

        Join => _ = machine.join(a),
        Sleep => machine.sleep(Duration::from_micros(a)),
        CreateChannel => return machine.create_channel(a, false),
        Close => machine.close(a),
        Receive => return machine.receive(a),
        Send => machine.send(a, b),

        LoadLibrary => return load_library(machine, text(a)),
        FindForeign => return find_in_library(machine, a, &text(b)),
        PushType(_) | PushStructure | CreateInterface | CallForeign | CallForeignForResult => {
            #[cfg(feature = "ffi")]
            // SAFETY: the caller of the machine vouches for the program's calls.
            return unsafe { crate::interface::perform(machine, operation, inputs, argument) };
            #[cfg(not(feature = "ffi"))]
            fault::raise(FaultKind::Link(crate::Error::NoLibffi))
        }
        _ => return operation.evaluate(a, b).expect("the engines perform the others themselves"),
    }
    0
}

fn thread_address(machine: &Machine, symbol: Symbol) -> u64 {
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
    let key = (machine.serial, symbol);
    with_locals(|it| it.copies.entry(key).or_insert_with(|| machine.link_or_fault(copy)).0)
}

/// The C string at `address`, or nothing for 0.
fn text(address: u64) -> String {
    // SAFETY: the caller of the machine vouches for the program's pointers.
    let text = if address == 0 { c"" } else { unsafe { CStr::from_ptr(address as _) } };
    text.to_string_lossy().into()
}

fn load_library(machine: &Machine, name: String) -> u64 {
    let loaded = foreign::load_library(&name, "ffi::load_library");
    machine.link_or_fault(|linker| loaded.map(|_| linker.libraries.insert_full(name).0 as u64 + 1))
}

fn find_in_library(machine: &Machine, handle: u64, name: &str) -> u64 {
    let find = |index| machine.lock().libraries.get_index(index as usize).cloned();
    let library = handle.checked_sub(1).map_or(Some(String::new()), find);
    let library = library.unwrap_or_else(|| trap("this is not the handle of a library"));
    // SAFETY: the library is loaded already.
    machine.link_or_fault(|_| unsafe { crate::find_foreign(name, &library) }) as u64
}

/// Prints through C's standard output, to stay in order with what the program prints there.
fn debug_print(value: u64, bits: &str) {
    let (signed, single, double) =
        (value as i64, f32::from_bits(value as u32), f64::from_bits(value));
    let text = format!("u64 = {value}, i64 = {signed}, f32 = {single:?}, f64 = {double:?}{bits}\0");
    // SAFETY: the text ends with a NUL.
    unsafe { libc::puts(text.as_ptr().cast()) };
}
