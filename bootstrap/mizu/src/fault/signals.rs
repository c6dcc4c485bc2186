//! Turns signals into faults, on Linux for x86-64.
//!
//! A time-out or a stack overflow can strike inside `malloc`, where the embedder's handler could
//! not allocate. Such a fault is put off until control is back in Mizu code. The interpreter
//! checks for that itself; translated code is made non-executable, so that returning to it traps.

use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;
use std::{io, mem, ptr};

use libc::{PROT_EXEC, PROT_NONE, PROT_READ, PROT_WRITE, REG_RIP, REG_RSP};

use super::{Fault, FaultKind, IS_INTERRUPTIBLE, MACHINE, PENDING, STAGE, SUPERVISOR, Stage};
use crate::Engine;
use crate::arena::{EXECUTABLE_SIZE, Region};
use crate::backtrace::{self, Site};

/// The inaccessible low end of a supervised stack.
pub(super) const GUARD_SIZE: usize = 256 << 10;
/// The part of the guard that is lent to native code which overflows, so that it can finish.
const RESERVE_SIZE: usize = 192 << 10;
/// How long a fault waits for native code to return.
const GRACE: Duration = Duration::from_secs(1);

const TIMER: c_int = libc::SIGVTALRM;
const SIGNALS: [c_int; 5] = [libc::SIGSEGV, libc::SIGBUS, libc::SIGFPE, libc::SIGILL, TIMER];
const PUSH_RBP: u8 = 0x55;

/// The arena that was last made non-executable, or 0.
static REVOKED: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    /// The same, if this thread made it so.
    static REVOKED_HERE: Cell<usize> = const { Cell::new(0) };
}

/// The resources of a supervised thread.
#[derive(Clone, Copy)]
pub(super) struct Supervisor {
    pub handler: fn(Fault) -> !,
    pub stack_start: usize,
    pub stack_size: usize,
    timer: libc::timer_t,
}

/// Ends this thread's supervision when it is dropped.
pub(super) struct Installation(Supervisor);

fn check(status: c_int) -> io::Result<()> {
    if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}

impl Supervisor {
    /// Supervises the current thread, which must be new, and must end before `handler_stack`.
    pub fn install(handler: fn(Fault) -> !, handler_stack: &mut [u8]) -> io::Result<Installation> {
        let (ss_sp, ss_size) = (handler_stack.as_mut_ptr().cast(), handler_stack.len());
        // SAFETY: zero is a valid value of these C structures, `on_signal` has the type that
        // `SA_SIGINFO` asks for, and the thread is far from the end that becomes its guard.
        unsafe {
            let mut action: libc::sigaction = mem::zeroed();
            action.sa_sigaction = on_signal as *const () as usize;
            action.sa_flags =
                libc::SA_SIGINFO | libc::SA_ONSTACK | libc::SA_NODEFER | libc::SA_RESTART;
            for signal in SIGNALS {
                check(libc::sigaction(signal, &action, ptr::null_mut()))?;
            }
            check(libc::sigaltstack(
                &libc::stack_t { ss_sp, ss_flags: 0, ss_size },
                ptr::null_mut(),
            ))?;

            let (mut attributes, mut start, mut stack_size) = mem::zeroed();
            match libc::pthread_getattr_np(libc::pthread_self(), &mut attributes) {
                0 => libc::pthread_attr_getstack(&attributes, &mut start, &mut stack_size),
                status => return Err(io::Error::from_raw_os_error(status)),
            };
            libc::pthread_attr_destroy(&mut attributes);

            let (mut event, mut timer): (libc::sigevent, _) = mem::zeroed();
            (event.sigev_notify, event.sigev_signo) = (libc::SIGEV_THREAD_ID, TIMER);
            event.sigev_notify_thread_id = libc::gettid();
            check(libc::timer_create(libc::CLOCK_MONOTONIC, &mut event, &mut timer))?;

            let supervisor = Supervisor { handler, stack_start: start as usize, stack_size, timer };
            SUPERVISOR.set(Some(supervisor));
            check(libc::mprotect(start, GUARD_SIZE, PROT_NONE)).and(Ok(Installation(supervisor)))
        }
    }

    /// Makes the top `size` bytes of the guard ordinary stack.
    fn open_guard(&self, size: usize) {
        let start = self.stack_start + GUARD_SIZE - size;
        // SAFETY: the memory is this thread's own stack.
        unsafe { libc::mprotect(start as *mut c_void, size, PROT_READ | PROT_WRITE) };
    }

    /// Restarts or stops the timer.
    pub fn set_timer(&self, delay: Option<Duration>) {
        let delay = delay.map_or(Duration::ZERO, |delay| delay.max(Duration::from_nanos(1)));
        // SAFETY: zero is a valid setting, and the timer is live.
        unsafe {
            let mut setting: libc::itimerspec = mem::zeroed();
            setting.it_value.tv_sec = delay.as_secs().min(i32::MAX as u64) as _;
            setting.it_value.tv_nsec = delay.subsec_nanos().into();
            libc::timer_settime(self.timer, 0, &setting, ptr::null_mut());
        }
    }

    /// Puts off a fault until control is back in Mizu code, or the grace has passed.
    fn defer(&self, kind: &'static FaultKind) {
        PENDING.set(Some(kind));
        self.set_timer(Some(GRACE));
        if let Some(machine) = MACHINE.get().filter(|machine| machine.engine == Engine::Jit) {
            REVOKED.store(machine.base, Ordering::SeqCst);
            REVOKED_HERE.set(machine.base);
            protect_code(machine.base, PROT_READ);
        }
    }
}

impl Drop for Installation {
    fn drop(&mut self) {
        // SAFETY: the timer is live, and is forgotten next.
        unsafe { libc::timer_delete(self.0.timer) };
        SUPERVISOR.set(None);
        allow_execution();
        // The C library keeps the stack for another thread.
        self.0.open_guard(GUARD_SIZE);
    }
}

fn protect_code(base: usize, protection: c_int) {
    // SAFETY: this is the code of an arena, which no Rust reference points into.
    unsafe { libc::mprotect(base as *mut c_void, EXECUTABLE_SIZE, protection) };
}

/// Makes the code that this thread made non-executable executable again.
pub(super) fn allow_execution() {
    if let base @ 1.. = REVOKED_HERE.take() {
        protect_code(base, PROT_READ | PROT_EXEC);
        REVOKED.store(0, Ordering::SeqCst);
    }
}

extern "C" fn on_signal(signal: c_int, info: &libc::siginfo_t, context: &mut libc::ucontext_t) {
    let registers = &mut context.uc_mcontext.gregs;
    // SAFETY: the field is plain data, and is used only for the signals that set it.
    let address = unsafe { info.si_addr() } as usize;
    let place = registers[REG_RIP as usize] as usize;
    let is_fetch = signal == libc::SIGSEGV && address == place;
    let revoked = REVOKED.load(Ordering::SeqCst);
    let is_revoked = is_fetch && revoked != 0 && place.wrapping_sub(revoked) < EXECUTABLE_SIZE;
    if is_revoked && REVOKED_HERE.get() != revoked {
        // Another thread is about to end the process, or to allow execution again.
        return;
    }
    let Some(supervisor) = SUPERVISOR.get() else {
        // SAFETY: both calls are safe in a signal handler. They end the process with the signal.
        return unsafe { _ = (libc::signal(signal, libc::SIG_DFL), libc::raise(signal)) };
    };
    match STAGE.get() {
        Stage::Running => {}
        Stage::Walking if signal != TIMER => super::report(),
        _ => super::give_up(),
    }

    let offset = MACHINE.get().map(|machine| place.wrapping_sub(machine.base));
    let offset = offset.filter(|&offset| offset < EXECUTABLE_SIZE);
    let is_in_mizu = offset.is_some() || is_revoked || IS_INTERRUPTIBLE.get();
    let kind = match (signal, PENDING.get()) {
        (_, Some(pending)) if is_revoked || signal == TIMER => pending.clone(),
        (TIMER, _) if is_in_mizu => FaultKind::TimeOut,
        (TIMER, _) => return supervisor.defer(&FaultKind::TimeOut),
        (libc::SIGFPE, _) => FaultKind::DivisionByZero,
        (libc::SIGILL, _) if offset.is_some() => FaultKind::Unreachable,
        (libc::SIGILL, _) => FaultKind::IllegalInstruction,
        // Native code without stack probes can step over the guard, so some way below it counts.
        _ if address.abs_diff(supervisor.stack_start) >= GUARD_SIZE => {
            FaultKind::BadAddress(address)
        }
        (_, None) if !is_in_mizu => {
            supervisor.open_guard(RESERVE_SIZE);
            return supervisor.defer(&FaultKind::StackOverflow);
        }
        _ => FaultKind::StackOverflow,
    };
    super::stop(kind, !is_in_mizu);
    if offset.map_or(is_fetch, |offset| is_before_frame(place, offset)) {
        step_out(registers, offset.is_some());
    }
    super::walk_and_report()
}

/// Whether the code at `place`, which is at `offset` in an arena, has not pushed its frame yet.
fn is_before_frame(place: usize, offset: usize) -> bool {
    // SAFETY: an arena's code is always readable.
    Region::Stubs.bounds().contains(&(offset as u32))
        || unsafe { *(place as *const u8) } == PUSH_RBP
}

/// Moves the interrupted context from a callee that has no frame, and so cannot be unwound,
/// back into the call.
fn step_out(registers: &mut [libc::greg_t], is_translated: bool) {
    if is_translated {
        backtrace::record(Site::Code(registers[REG_RIP as usize] as usize));
    }
    // SAFETY: a call has just pushed this word. If the stack pointer is wild after all, the
    // fault that follows ends the walk.
    let return_address = unsafe { (registers[REG_RSP as usize] as *const i64).read_volatile() };
    registers[REG_RIP as usize] = return_address - 1;
    registers[REG_RSP as usize] += 8;
    // The unwinder reads the context through the signal frame, which the compiler cannot see.
    std::hint::black_box(registers);
}
