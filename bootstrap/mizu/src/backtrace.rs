//! Finds the Mizu functions that are active on this thread.
//!
//! The interpreter keeps a chain of its activations. Translated code is mixed on the native
//! stack with host and foreign code, which need not keep frame pointers, so the system's
//! unwinder does that walk, given one rule for all translated code: rbp is a frame pointer.

use std::cell::RefCell;
use std::ffi::{c_int, c_void};

use crate::arena::EXECUTABLE_SIZE;
use crate::link::Linker;
use crate::machine::Shared;
use crate::{Definition, Engine, Symbol, interpreter};

/// A backtrace keeps this many of the innermost frames.
const MAX_FRAMES: usize = 1000;

/// One active function.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Frame {
    pub symbol: Symbol,
    pub name: String,
    /// What the function's line table says for the current instruction, or 0.
    pub position: u32,
}

/// The active functions of one machine on one thread.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Backtrace {
    /// The innermost comes first.
    pub frames: Vec<Frame>,
    /// Whether there are outer frames that are not listed.
    pub is_truncated: bool,
}

/// Where an activation is, as far as its engine knows without the linker.
#[derive(Clone, Copy)]
pub(crate) enum Site {
    Code(usize),
    Instruction(Symbol, u32),
}

thread_local! {
    /// Kept outside the walk so that, if a damaged stack makes the walk fault, what it has
    /// found is still there to report.
    static SITES: RefCell<Vec<Site>> = const { RefCell::new(Vec::new()) };
}

/// Adds a site to the trace being gathered. False once there are enough.
pub(crate) fn record(site: Site) -> bool {
    SITES.with_borrow_mut(|sites| {
        sites.push(site);
        sites.len() <= MAX_FRAMES
    })
}

/// Records the site of each activation of `machine`.
pub(crate) fn walk(machine: &Shared) {
    match machine.engine {
        Engine::Interpreter => interpreter::walk(machine),
        Engine::Jit => walk_native_stack(machine),
    }
}

/// Names the sites recorded so far, and forgets them.
pub(crate) fn finish(linker: &Linker) -> Backtrace {
    let sites = SITES.take();
    let frame = |site: &Site| {
        let (symbol, instruction) = match *site {
            Site::Code(address) => linker.instruction_at(address)?,
            Site::Instruction(symbol, instruction) => (symbol, instruction),
        };
        let Ok(Definition::Function(function)) = linker.program.definition(symbol) else {
            return None;
        };
        let after = function.lines.partition_point(|line| line.instruction <= instruction);
        let position = function.lines[..after].last().map_or(0, |line| line.position);
        Some(Frame { symbol, name: linker.program.name(symbol).into(), position })
    };
    let frames = sites.iter().take(MAX_FRAMES).filter_map(frame).collect();
    Backtrace { frames, is_truncated: sites.len() > MAX_FRAMES }
}

type Visitor = extern "C" fn(context: *mut c_void, base: usize) -> c_int;

unsafe extern "C" {
    fn _Unwind_Backtrace(visit: Visitor, base: usize) -> c_int;
    fn _Unwind_GetIPInfo(context: *mut c_void, is_exact: *mut c_int) -> usize;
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

fn walk_native_stack(machine: &Shared) {
    extern "C" fn visit(context: *mut c_void, base: usize) -> c_int {
        const CONTINUE: c_int = 0;
        const STOP: c_int = 5;
        let mut is_exact = 0;
        // SAFETY: the context is the unwinder's own.
        let address = unsafe { _Unwind_GetIPInfo(context, &mut is_exact) };
        // A return address lies after its call, and so perhaps in the next instruction.
        let address = address.wrapping_sub(usize::from(is_exact == 0));
        let is_ours = address.wrapping_sub(base) < EXECUTABLE_SIZE;
        if !is_ours || record(Site::Code(address)) { CONTINUE } else { STOP }
    }

    let table = UnwindTable {
        common: COMMON_ENTRY,
        length: 20,
        distance_to_common: COMMON_ENTRY.len() as u32 + 4,
        start: machine.base,
        size: EXECUTABLE_SIZE,
        terminator: 0,
    };
    // The unwinder tells tables apart by the code that they cover, so walks must take turns.
    let _turn = machine.unwinding.lock();
    // SAFETY: the table is well formed, and is registered only while it lives.
    unsafe {
        __register_frame(&table);
        _Unwind_Backtrace(visit, machine.base);
        __deregister_frame(&table);
    }
}
