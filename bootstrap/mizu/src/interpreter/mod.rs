//! The interpreter: runs decoded functions on a stack of its own.
//!
//! Calls between Mizu functions stay inside one loop, however they name their callee. Native
//! code enters through a gateway, which starts another loop further down the same stack.

mod activation;
mod decode;
mod entry;
mod execute;
mod native;
#[cfg(feature = "ffi")]
mod through_libffi;

use self::execute::{Interpreter, note, overflow};
use self::{activation::*, decode::Step, entry::fork};
use crate::{arena::scaled, *};

pub(crate) use decode::Routine;
pub(crate) use entry::*;

/// The address space that each thread reserves for activations.
const STACK_SIZE: usize = 512 << 20;

thread_local! {
    /// The top of the innermost activation, or 0.
    pub(crate) static INNERMOST: Cell<usize> = const { Cell::new(0) };
}

/// What a stub leads to, as its last word tells the interpreter.
#[derive(Clone, Copy)]
pub(crate) enum Callee {
    Unlinked,
    Routine(*const Routine),
    Native(usize),
}

impl Callee {
    /// Addresses are positive, so a native one is told apart by its complement.
    pub fn encode(self) -> u64 {
        match self {
            Callee::Unlinked => 0,
            Callee::Routine(routine) => routine as u64,
            Callee::Native(function) => !function as u64,
        }
    }

    /// # Safety
    /// `stub` must be the address of a stub.
    #[inline(always)]
    pub unsafe fn of(stub: usize) -> Callee {
        // SAFETY: a stub is readable and aligned, and its last word changes only atomically.
        let word = unsafe { &*((stub + STUB_CALLEE) as *const AtomicU64) }.load(Ordering::Acquire);
        match word as i64 {
            1.. => Callee::Routine(word as *const Routine),
            0 => Callee::Unlinked,
            _ => Callee::Native(!word as usize),
        }
    }
}

/// Whether `address` lies in this thread's stack of activations.
pub(crate) fn owns(address: usize) -> bool {
    let start = with_locals(|it| it.activations.as_ref().map(|stack| stack.as_ptr() as usize));
    start.is_some_and(|start| address.wrapping_sub(start) < scaled(STACK_SIZE))
}

/// The lowest address of this thread's stack of activations.
fn stack_start() -> usize {
    let map = || match MmapOptions::new().len(scaled(STACK_SIZE)).no_reserve_swap().map_anon() {
        Ok(stack) => MmapRaw::from(stack),
        Err(reason) => fault::raise(FaultKind::Link(Error::system("map a stack", reason))),
    };
    with_locals(|locals| locals.activations.get_or_insert_with(map).as_ptr() as usize)
}

/// Records the site of each of `machine`'s activations on this thread, innermost first.
pub(crate) fn walk(machine: &Machine) {
    let mut activation = Activation(INNERMOST.get());
    while activation.0 != 0 {
        // SAFETY: a routine lives as long as its machine, which has a frame here.
        let routine = unsafe { (activation.get(ROUTINE) as *const Routine).as_ref() };
        if let Some(routine) = routine.filter(|routine| routine.arena == machine.base) {
            // Until its first step is noted, the slot holds what was left there.
            let index = routine.index_of(activation.get(STEP) as *const Step).unwrap_or(0);
            if !backtrace::record(Site::Instruction(routine.symbol, index)) {
                return;
            }
        }
        activation = activation.caller();
    }
}
