//! What faults need to know of translated code: how to walk its frames, and how to stop it.
//!
//! Translated code is mixed on the native stack with host and foreign code, which need not keep
//! frame pointers, so the system's unwinder does the walk, given one rule for all translated code:
//! rbp is a frame pointer.

use libc::{REG_RIP, REG_RSP};

use super::*;

const PUSH_RBP: u8 = 0x55;

/// The arena that was last made non-executable, or 0.
static REVOKED: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    /// The machine whose code this thread keeps non-executable.
    static REVOKED_HERE: Cell<Option<&'static Machine>> = const { Cell::new(None) };
}

/// The state of one machine's code.
#[derive(Default)]
pub(crate) struct Code {
    /// Registered with the unwinder by the first walk.
    table: OnceLock<Box<UnwindTable>>,
    /// How many threads keep the code non-executable.
    revocations: AtomicUsize,
}

impl Drop for Code {
    fn drop(&mut self) {
        // The code was revoked only for a fault, and so has been walked.
        if let Some(table) = self.table.get() {
            _ = REVOKED.compare_exchange(table.start, 0, SeqCst, SeqCst);
            // SAFETY: the table was registered when it was made.
            unsafe { __deregister_frame(&**table) };
        }
    }
}

/// Makes this thread trap when it next comes to the running machine's code. Others wait there.
pub(crate) fn revoke() {
    let machine = MACHINE.get().filter(|it| it.options.engine == crate::Engine::Jit);
    if let (Some(machine), None) = (machine, REVOKED_HERE.get()) {
        REVOKED_HERE.set(Some(machine));
        REVOKED.store(machine.base, SeqCst);
        machine.code.revocations.fetch_add(1, SeqCst);
        protect(machine, PROT_READ);
    }
}

/// Undoes this thread's [`revoke`].
pub(crate) fn allow_execution() {
    let is_last = |machine: &&Machine| machine.code.revocations.fetch_sub(1, SeqCst) == 1;
    REVOKED_HERE.take().filter(is_last).inspect(|it| protect(it, PROT_READ | PROT_EXEC));
}

fn protect(machine: &Machine, protection: c_int) {
    // SAFETY: this is the code of an arena, which no Rust reference points into.
    unsafe { libc::mprotect(machine.base as *mut c_void, executable_size(), protection) };
}

type Visitor = extern "C" fn(context: *mut c_void, base: usize) -> c_int;

unsafe extern "C" {
    fn _Unwind_Backtrace(visit: Visitor, base: usize) -> c_int;
    fn _Unwind_GetIPInfo(context: *mut c_void, is_exact: *mut c_int) -> usize;
    fn _Unwind_GetCFA(context: *mut c_void) -> usize;
    fn __register_frame(table: *const UnwindTable);
    fn __deregister_frame(table: *const UnwindTable);
}

/// An `.eh_frame` section with one common entry and one description, of all the arena's code.
#[repr(C)]
struct UnwindTable {
    common: [u8; 24],
    length: u32,
    distance_to_common: u32,
    start: usize,
    size: usize,
    terminator: u32,
}

#[rustfmt::skip]
const COMMON_ENTRY: [u8; 24] = [
    20, 0, 0, 0, 0, 0, 0, 0, // Its length, and the mark of a common entry.
    1, 0, 1, 0x78, 16,       // Version 1, no extras, units of 1 and -8, return column 16.
    0x0c, 6, 16,             // The frame starts at rbp + 16,
    0x90, 1, 0x86, 2,        // with the return address one word below, and rbp two.
    0, 0, 0, 0,
];

pub(crate) fn walk(machine: &Machine) {
    extern "C" fn visit(context: *mut c_void, base: usize) -> c_int {
        const CONTINUE: c_int = 0;
        const STOP: c_int = 5;
        let mut is_exact = 0;
        // SAFETY: the context is the unwinder's own.
        let (address, frame) =
            unsafe { (_Unwind_GetIPInfo(context, &mut is_exact), _Unwind_GetCFA(context)) };
        // A return address lies after its call, and so perhaps in the next instruction.
        let address = address.wrapping_sub(usize::from(is_exact == 0));
        let is_ours = address.wrapping_sub(base) < executable_size();
        // The unwinder would go on into the frames of whoever resumed this fiber.
        let is_own = RUNNING.get().is_none_or(|it| (it.bounds.0..it.bounds.1).contains(&frame));
        if !is_ours || is_own && record(Site::Code(address)) { CONTINUE } else { STOP }
    }

    machine.code.table.get_or_init(|| {
        let table = Box::new(UnwindTable {
            common: COMMON_ENTRY,
            length: 20,
            distance_to_common: COMMON_ENTRY.len() as u32 + 4,
            start: machine.base,
            size: executable_size(),
            terminator: 0,
        });
        // SAFETY: the table is well formed, and is registered only while it lives.
        unsafe { __register_frame(&*table) };
        table
    });
    // SAFETY: the visitor has the type that the unwinder expects.
    unsafe { _Unwind_Backtrace(visit, machine.base) };
}

/// Whether the interrupted instruction is in the running machine's code, and whether the fault at
/// `address` is only that a [`revoke`] kept it from being fetched.
pub(crate) fn classify(
    context: &libc::ucontext_t,
    is_access: bool,
    address: usize,
) -> (bool, bool) {
    let place = context.uc_mcontext.gregs[REG_RIP as usize] as usize;
    let is_in = |base: usize| base != 0 && place.wrapping_sub(base) < executable_size();
    let is_translated = MACHINE.get().is_some_and(|machine| is_in(machine.base));
    (is_translated, is_access && address == place && (is_translated || is_in(REVOKED.load(SeqCst))))
}

/// If the interrupted context is in a callee that has no frame yet, and so cannot be unwound, moves
/// it back into the call.
pub(crate) fn step_out(registers: &mut [libc::greg_t], address: usize) {
    let place = registers[REG_RIP as usize] as usize;
    match MACHINE.get().map(|it| place.wrapping_sub(it.base)).filter(|&at| at < executable_size()) {
        Some(offset) if Region::Stubs.bounds().contains(&offset) => {}
        // SAFETY: an arena's code is always readable.
        Some(_) if unsafe { *(place as *const u8) } == PUSH_RBP => _ = record(Site::Code(place)),
        None if address == place => {}
        _ => return,
    }
    // SAFETY: a call has just pushed this word. If the stack pointer is wild after all, the
    // fault that follows ends the walk.
    let return_address = unsafe { (registers[REG_RSP as usize] as *const i64).read_volatile() };
    registers[REG_RIP as usize] = return_address - 1;
    registers[REG_RSP as usize] += 8;
    // The unwinder reads the context through the signal frame, which the compiler cannot see.
    std::hint::black_box(registers);
}
