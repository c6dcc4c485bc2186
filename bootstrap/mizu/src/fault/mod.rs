//! Faults: how a program that has gone wrong is stopped and reported.
//!
//! Nothing unwinds. The embedder's handler runs on the faulting thread, on top of the frames
//! that faulted, and ends the process.

mod signals;

use std::cell::Cell;
use std::ptr;
use std::sync::atomic::{Ordering, compiler_fence};
use std::time::Duration;

use crate::machine::Shared;
use crate::{Backtrace, Error, backtrace, interpreter};
use signals::Supervisor;

/// The status with which the process ends if a fault cannot be reported.
const LAST_RESORT_STATUS: i32 = 70;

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

/// What a signal handler needs to know about its thread. It has no destructor, so using it
/// never allocates.
struct Thread {
    supervisor: Cell<Option<Supervisor>>,
    machine: Cell<*const Shared>,
    /// Whether the interpreter's own loop is running, which holds no lock.
    is_interruptible: Cell<bool>,
    /// A fault that waits for native code to return, or the one being reported.
    pending: Cell<Option<&'static FaultKind>>,
    /// The arena that was made non-executable for the pending fault, or 0.
    revoked: Cell<usize>,
    stage: Cell<Stage>,
}

thread_local! {
    static THREAD: Thread = const {
        Thread {
            supervisor: Cell::new(None),
            machine: Cell::new(ptr::null()),
            is_interruptible: Cell::new(false),
            pending: Cell::new(None),
            revoked: Cell::new(0),
            stage: Cell::new(Stage::Running),
        }
    };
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
    let supervised = || {
        let _installation = Supervisor::install(handler)?;
        Ok(body())
    };
    let builder = std::thread::Builder::new().stack_size(stack_size + signals::GUARD_SIZE);
    std::thread::scope(|scope| {
        builder
            .spawn_scoped(scope, supervised)?
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
    .map_err(|reason| Error::system("start a supervised thread", reason))
}

/// Makes this thread fault with [`FaultKind::TimeOut`] once `limit` has passed, or never, and
/// returns what was left of the limit before. It does nothing outside [`supervise`].
pub fn set_time_limit(limit: Option<Duration>) -> Option<Duration> {
    THREAD.with(|thread| thread.supervisor.get()?.set_time_limit(thread, limit))
}

/// Whether `address` lies in this thread's supervised stack, or in its interpreter's stack.
pub fn is_stack_address(address: usize) -> bool {
    let supervisor = THREAD.with(|thread| thread.supervisor.get());
    supervisor.is_some_and(|it| it.owns(address)) || interpreter::owns(address)
}

/// Runs `body`, blaming its faults on `machine`.
pub(crate) fn running<R>(machine: &Shared, body: impl FnOnce() -> R) -> R {
    let outer = THREAD.with(|thread| thread.machine.replace(machine));
    let result = body();
    THREAD.with(|thread| thread.machine.set(outer));
    result
}

/// Runs `body`, saying whether it is the interpreter's loop. A fault that was waiting for that
/// loop is raised on the way into it or back to it.
#[inline]
pub(crate) fn interruptible<R>(is_interruptible: bool, body: impl FnOnce() -> R) -> R {
    let switch = |state: bool| {
        THREAD.with(|thread| {
            compiler_fence(Ordering::SeqCst);
            let before = thread.is_interruptible.replace(state);
            compiler_fence(Ordering::SeqCst);
            match thread.pending.get() {
                Some(kind) if state && thread.stage.get() == Stage::Running => raise(kind.clone()),
                _ => before,
            }
        })
    };
    let before = switch(is_interruptible);
    let result = body();
    switch(before);
    result
}

/// Reports a fault that happened here.
#[cold]
pub(crate) fn raise(kind: FaultKind) -> ! {
    THREAD.with(|thread| {
        thread.stop(kind, false);
        thread.walk_and_report()
    })
}

impl Thread {
    fn machine(&self) -> Option<&Shared> {
        // SAFETY: `running` keeps the machine borrowed for as long as the pointer is set.
        unsafe { self.machine.get().as_ref() }
    }

    /// Starts to deal with a fault. If it interrupted code that may hold a lock, which the
    /// handler could wait on for ever, the timer becomes a watchdog.
    fn stop(&self, kind: FaultKind, may_hold_lock: bool) {
        if self.stage.replace(Stage::Walking) != Stage::Running {
            give_up();
        }
        if let Some(supervisor) = self.supervisor.get() {
            supervisor.watch_handler(may_hold_lock);
        }
        signals::allow_execution(self);
        self.pending.set(Some(Box::leak(Box::new(kind))));
    }

    fn walk_and_report(&self) -> ! {
        if let Some(machine) = self.machine() {
            backtrace::walk(machine);
        }
        self.report()
    }

    fn report(&self) -> ! {
        self.stage.set(Stage::Reporting);
        let Some(kind) = self.pending.get().cloned() else { give_up() };
        // The lock is taken if the fault happened inside the linker; then there are no names.
        let linker = self.machine().and_then(|machine| machine.linker.try_lock().ok());
        let backtrace = linker.map(|linker| backtrace::finish(&linker)).unwrap_or_default();
        match self.supervisor.get() {
            Some(supervisor) => (supervisor.handler)(Fault { kind, backtrace }),
            None => {
                eprintln!("mizu: {kind}");
                std::process::abort()
            }
        }
    }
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
