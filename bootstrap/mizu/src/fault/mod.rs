//! Faults: how a program that has gone wrong is stopped and reported.
//!
//! Nothing unwinds. The faulting thread takes a backtrace and leaves its fiber for good.

mod group;
mod signals;

use self::signals::{Installation, Supervisor, TIMER};
use crate::*;

pub use group::supervise;
pub(crate) use group::{Group, catch};
pub(crate) use signals::GUARD_SIZE;

/// The status with which the process ends if a fault cannot be reported.
const LAST_RESORT_STATUS: i32 = 70;
/// How long the handler has, if the code that it interrupted may hold a lock.
const WATCHDOG: Duration = Duration::from_secs(5);
/// How many milliseconds a report waits for the linker, which the faulting code itself may hold.
const LINKER_PATIENCE: usize = 500;

/// What went wrong.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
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
    #[error("a jump went to an address that is not an instruction of its function")]
    BadJump,
    /// Only the deterministic scheduler can tell.
    #[error("deadlock: every thread is waiting for another")]
    Deadlock,
    /// From [`trap`], or from an instruction that was misused.
    #[error("{0}")]
    Trap(String),
    /// Running code needed a symbol that could not be linked, or something of the system.
    #[error("{0}")]
    Link(Error),
}

/// `thiserror` would take the name `Backtrace` for the standard library's.
type Frames = Backtrace;

/// What went wrong, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{kind}")]
pub struct Fault {
    pub kind: FaultKind,
    /// Of the machine in the innermost [`crate::Machine::call`]; empty outside any.
    pub backtrace: Frames,
}

impl From<Error> for Fault {
    fn from(error: Error) -> Fault {
        Fault { kind: FaultKind::Link(error), backtrace: Backtrace::default() }
    }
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
    pub(crate) static MACHINE: Cell<Option<&'static Machine>> = const { Cell::new(None) };
    /// Whether the code that is running holds no lock: the interpreter's own loop, or a wait.
    static IS_INTERRUPTIBLE: Cell<bool> = const { Cell::new(false) };
    /// A fault that waits for native code to return.
    static PENDING: Cell<Option<&'static FaultKind>> = const { Cell::new(None) };
    /// The fault that is being reported.
    static KIND: Cell<Option<ManuallyDrop<FaultKind>>> = const { Cell::new(None) };
    static STAGE: Cell<Stage> = const { Cell::new(Stage::Running) };
}

/// Stops the running program with a [`FaultKind::Trap`]. It is for host functions.
pub fn trap(message: impl Into<String>) -> ! {
    raise(FaultKind::Trap(message.into()))
}

/// Makes this thread fault with [`FaultKind::TimeOut`] once `limit` has passed, or never. It does
/// nothing outside [`supervise`] and [`crate::Machine::run`].
pub fn set_time_limit(limit: Option<Duration>) {
    if let (Some(supervisor), Stage::Running) = (SUPERVISOR.get(), STAGE.get()) {
        supervisor.set_timer(None);
        if PENDING.get() == Some(&FaultKind::TimeOut) {
            forget_pending();
        }
        supervisor.set_timer(limit);
    }
}

/// Whether `address` lies in this thread's supervised stack, or in its interpreter's stack.
#[doc(hidden)]
pub fn is_stack_address(address: usize) -> bool {
    let is_native = RUNNING.get().is_some_and(|it| (it.bounds.0..it.bounds.1).contains(&address));
    is_native || interpreter::owns(address)
}

fn forget_pending() {
    PENDING.set(None);
    #[cfg(jit)]
    crate::jit::unwind::allow_execution();
}

/// Raises the fault that was waiting for native code to return, if there is one.
#[inline]
pub(crate) fn raise_pending() {
    if let (Some(kind), Stage::Running) = (PENDING.get(), STAGE.get()) {
        raise(kind.clone());
    }
}

/// Runs `body`, blaming its faults on `machine`.
pub(crate) fn running<R>(machine: &Machine, body: impl FnOnce() -> R) -> R {
    // SAFETY: the reference is taken out again while the machine is still borrowed.
    let outer = MACHINE.replace(unsafe { std::ptr::from_ref(machine).as_ref() });
    raise_pending();
    let result = body();
    MACHINE.set(outer);
    #[cfg(jit)]
    crate::jit::unwind::allow_execution();
    result
}

/// Runs `body`, saying whether it may be stopped at any point. A fault that was waiting for such
/// code is raised on the way into it or back to it.
#[inline]
pub(crate) fn interruptible<R>(is_interruptible: bool, body: impl FnOnce() -> R) -> R {
    let switch = |state: bool| {
        compiler_fence(Ordering::SeqCst);
        let before = IS_INTERRUPTIBLE.replace(state);
        compiler_fence(Ordering::SeqCst);
        if state {
            raise_pending();
        }
        before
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
    if let Some(supervisor) = SUPERVISOR.get() {
        supervisor.set_timer(may_hold_lock.then_some(WATCHDOG));
        supervisor.group().is_damaged.fetch_or(may_hold_lock, Ordering::SeqCst);
    }
    forget_pending();
    IS_INTERRUPTIBLE.set(false);
    KIND.set(Some(ManuallyDrop::new(kind)));
}

fn walk_and_report() -> ! {
    MACHINE.get().inspect(|machine| backtrace::walk(machine));
    report()
}

fn report() -> ! {
    STAGE.set(Stage::Reporting);
    let Some(kind) = KIND.take().map(ManuallyDrop::into_inner) else { give_up() };
    let pause = |_| std::thread::sleep(Duration::from_millis(1));
    let try_lock = |machine: &'static Machine| {
        (0..LINKER_PATIENCE).find_map(|_| machine.linker.try_lock().map_err(pause).ok())
    };
    let backtrace = backtrace::finish(MACHINE.get().and_then(try_lock).as_deref());
    leave(Box::new(Fault { kind, backtrace }))
}

/// Ends the running fiber with `fault`.
pub(crate) fn leave(fault: Box<Fault>) -> ! {
    if RUNNING.get().is_none() {
        abort(&fault);
    }
    fiber::suspend(Outcome::Ended(Err(fault)));
    unreachable!("a fiber that has faulted is not resumed")
}

/// Ends the process over a fault that nobody waits for.
fn abort(fault: &Fault) -> ! {
    eprintln!("mizu: {fault}");
    std::process::abort()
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
