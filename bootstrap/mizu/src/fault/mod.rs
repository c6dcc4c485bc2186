//! Faults: how a program that has gone wrong is stopped and reported.
//!
//! Nothing unwinds. The embedder's handler runs on the faulting thread, on top of the frames
//! that faulted, and ends the process.

mod signals;

use std::cell::Cell;
use std::panic::resume_unwind;
use std::sync::atomic::{Ordering, compiler_fence};
use std::thread::{self, ScopedJoinHandle};
use std::time::Duration;

use memmap2::MmapMut;

use crate::machine::Shared;
use crate::{Backtrace, Error, backtrace, interpreter};
use signals::Supervisor;

/// The status with which the process ends if a fault cannot be reported.
const LAST_RESORT_STATUS: i32 = 70;
const HANDLER_STACK_SIZE: usize = 2 << 20;
/// How long the handler has, if the code that it interrupted may hold a lock.
const WATCHDOG: Duration = Duration::from_secs(5);

/// What went wrong.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FaultKind {
    /// A read, write or call of an address that does not allow it. The processor reports an
    /// address that is not even canonical as 0.
    #[error("invalid memory access at address {0:#x}")]
    BadAddress(usize),
    #[error("stack overflow")]
    StackOverflow,
    #[error("division by zero")]
    DivisionByZero,
    #[error("unreachable code was reached")]
    Unreachable,
    /// In host or foreign code.
    #[error("illegal instruction")]
    IllegalInstruction,
    #[error("the time limit was reached")]
    TimeOut,
    /// Running code needed a symbol that could not be linked.
    #[error("{0}")]
    Link(Error),
}

/// What went wrong, and where.
#[derive(Clone, Debug)]
pub struct Fault {
    pub kind: FaultKind,
    /// Of the machine in the innermost [`crate::Machine::call`]; empty outside any.
    pub backtrace: Backtrace,
}

/// How far a thread has come in dealing with a fault.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Running,
    Walking,
    Reporting,
}

thread_local! {
    // Signal handlers use these. They have no destructors, so using them never allocates.
    static SUPERVISOR: Cell<Option<Supervisor>> = const { Cell::new(None) };
    static MACHINE: Cell<Option<&'static Shared>> = const { Cell::new(None) };
    /// Whether the interpreter's own loop is running, which holds no lock.
    static IS_INTERRUPTIBLE: Cell<bool> = const { Cell::new(false) };
    /// A fault that waits for native code to return, or the one being reported.
    static PENDING: Cell<Option<&'static FaultKind>> = const { Cell::new(None) };
    static STAGE: Cell<Stage> = const { Cell::new(Stage::Running) };
}

/// Runs `body` on a new thread with `stack_size` bytes of stack, and sends its faults to
/// `handler`. The handler runs on that thread, and may allocate and print.
///
/// A fault on a thread that is not supervised kills the process with a signal.
pub fn supervise<R: Send>(
    stack_size: usize,
    handler: fn(Fault) -> !,
    body: impl FnOnce() -> R + Send,
) -> Result<R, Error> {
    let failure = |reason| Error::system("start a supervised thread", reason);
    let mut handler_stack = MmapMut::map_anon(HANDLER_STACK_SIZE).map_err(failure)?;
    let supervised = || Supervisor::install(handler, &mut handler_stack).map(|_installed| body());
    let builder = thread::Builder::new().stack_size(stack_size + signals::GUARD_SIZE);
    let finish = |thread: ScopedJoinHandle<_>| thread.join().unwrap_or_else(|it| resume_unwind(it));
    thread::scope(|scope| finish(builder.spawn_scoped(scope, supervised)?)).map_err(failure)
}

/// Makes this thread fault with [`FaultKind::TimeOut`] once `limit` has passed, or never. It does
/// nothing outside [`supervise`].
pub fn set_time_limit(limit: Option<Duration>) {
    if let (Some(supervisor), Stage::Running) = (SUPERVISOR.get(), STAGE.get()) {
        supervisor.set_timer(None);
        if PENDING.get() == Some(&FaultKind::TimeOut) {
            PENDING.set(None);
            signals::allow_execution();
        }
        supervisor.set_timer(limit);
    }
}

/// Whether `address` lies in this thread's supervised stack, or in its interpreter's stack.
pub fn is_stack_address(address: usize) -> bool {
    let owns = |it: Supervisor| address.wrapping_sub(it.stack_start) < it.stack_size;
    SUPERVISOR.get().is_some_and(owns) || interpreter::owns(address)
}

/// Runs `body`, blaming its faults on `machine`.
pub(crate) fn running<R>(machine: &Shared, body: impl FnOnce() -> R) -> R {
    // SAFETY: the reference is taken out again while the machine is still borrowed.
    let outer = MACHINE.replace(unsafe { std::ptr::from_ref(machine).as_ref() });
    let result = body();
    MACHINE.set(outer);
    result
}

/// Runs `body`, saying whether it is the interpreter's loop. A fault that was waiting for that
/// loop is raised on the way into it or back to it.
#[inline]
pub(crate) fn interruptible<R>(is_interruptible: bool, body: impl FnOnce() -> R) -> R {
    let switch = |state: bool| {
        compiler_fence(Ordering::SeqCst);
        let before = IS_INTERRUPTIBLE.replace(state);
        compiler_fence(Ordering::SeqCst);
        match PENDING.get() {
            Some(kind) if state && STAGE.get() == Stage::Running => raise(kind.clone()),
            _ => before,
        }
    };
    let before = switch(is_interruptible);
    let result = body();
    switch(before);
    result
}

/// Reports a fault that happened here.
#[cold]
pub(crate) fn raise(kind: FaultKind) -> ! {
    stop(kind, false);
    walk_and_report()
}

/// Starts to deal with a fault. If it interrupted code that may hold a lock, which the handler
/// could wait on for ever, the timer becomes a watchdog.
fn stop(kind: FaultKind, may_hold_lock: bool) {
    if STAGE.replace(Stage::Walking) != Stage::Running {
        give_up();
    }
    SUPERVISOR.get().inspect(|it| it.set_timer(may_hold_lock.then_some(WATCHDOG)));
    signals::allow_execution();
    PENDING.set(Some(Box::leak(Box::new(kind))));
}

fn walk_and_report() -> ! {
    MACHINE.get().inspect(|machine| backtrace::walk(machine));
    report()
}

fn report() -> ! {
    STAGE.set(Stage::Reporting);
    let Some(kind) = PENDING.get().cloned() else { give_up() };
    let Some(supervisor) = SUPERVISOR.get() else {
        eprintln!("mizu: {kind}");
        std::process::abort()
    };
    // The lock is taken if the fault happened inside the linker; then there are no names.
    let linker = MACHINE.get().and_then(|machine| machine.linker.try_lock().ok());
    let backtrace = linker.map(|linker| backtrace::finish(&linker)).unwrap_or_default();
    (supervisor.handler)(Fault { kind, backtrace })
}

/// Ends the process without taking any lock.
fn give_up() -> ! {
    let message = "mizu: the program faulted, and left too much damage to say more\n";
    // SAFETY: both calls are safe in a signal handler, and the length is the message's.
    unsafe {
        libc::write(libc::STDERR_FILENO, message.as_ptr().cast(), message.len());
        libc::_exit(LAST_RESORT_STATUS)
    }
}
