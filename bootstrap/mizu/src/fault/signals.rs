//! Turns signals into faults, on Linux for x86-64.
//!
//! A time-out or a stack overflow can strike inside `malloc`, where the embedder's handler could
//! not allocate. Such a fault is put off until control is back in Mizu code. The interpreter
//! checks for that itself; translated code is made non-executable, so that returning to it traps.

use std::ffi::{c_int, c_void};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;
use std::{io, mem, ptr};

use libc::{PROT_EXEC, PROT_NONE, PROT_READ, PROT_WRITE, REG_RIP, REG_RSP};
use memmap2::{MmapOptions, MmapRaw};

use super::{Fault, FaultKind, Stage, THREAD, Thread, give_up};
use crate::Engine;
use crate::arena::{EXECUTABLE_SIZE, Region};
use crate::backtrace::{self, Site};

/// The inaccessible low end of a supervised stack.
pub(super) const GUARD_SIZE: usize = 256 << 10;
/// The part of the guard that is lent to native code which overflows, so that it can finish.
const RESERVE_SIZE: usize = 192 << 10;
const HANDLER_STACK_SIZE: usize = 2 << 20;
/// How long a fault waits for native code to return.
const GRACE: Duration = Duration::from_secs(1);
/// How long the handler has, if the code that it interrupted may hold a lock.
const WATCHDOG: Duration = Duration::from_secs(5);

const TIMER: c_int = libc::SIGVTALRM;
const SIGNALS: [c_int; 5] = [libc::SIGSEGV, libc::SIGBUS, libc::SIGFPE, libc::SIGILL, TIMER];
const PUSH_RBP: u8 = 0x55;

/// The actions that ours replaced, which threads that are not supervised still get.
static REPLACED: OnceLock<[libc::sigaction; SIGNALS.len()]> = OnceLock::new();
/// The arena that was last made non-executable, or 0.
static REVOKED: AtomicUsize = AtomicUsize::new(0);

/// The resources of a supervised thread.
#[derive(Clone, Copy)]
pub(super) struct Supervisor {
    pub handler: fn(Fault) -> !,
    stack_start: usize,
    stack_size: usize,
    timer: libc::timer_t,
}

/// Ends this thread's supervision when it is dropped.
pub(super) struct Installation {
    outer_handler_stack: libc::stack_t,
    _handler_stack: MmapRaw,
}

fn check(status: c_int) -> io::Result<()> {
    if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}

impl Supervisor {
    /// Supervises the current thread, which must be new.
    pub fn install(handler: fn(Fault) -> !) -> io::Result<Installation> {
        REPLACED.get_or_init(|| SIGNALS.map(take_over));
        let stack = MmapRaw::from(MmapOptions::new().len(HANDLER_STACK_SIZE).map_anon()?);
        let (ss_sp, ss_size) = (stack.as_mut_ptr().cast(), stack.len());
        // SAFETY: zero is a valid value of these C structures, every pointer is to a local, and
        // the thread is far from the end of its stack that becomes the guard.
        unsafe {
            let (mut attributes, mut stack_start, mut stack_size) = mem::zeroed();
            let status = libc::pthread_getattr_np(libc::pthread_self(), &mut attributes);
            if status != 0 {
                return Err(io::Error::from_raw_os_error(status));
            }
            libc::pthread_attr_getstack(&attributes, &mut stack_start, &mut stack_size);
            libc::pthread_attr_destroy(&mut attributes);

            let (mut event, mut timer): (libc::sigevent, _) = mem::zeroed();
            event.sigev_notify = libc::SIGEV_THREAD_ID;
            event.sigev_signo = TIMER;
            event.sigev_notify_thread_id = libc::gettid();
            check(libc::timer_create(libc::CLOCK_MONOTONIC, &mut event, &mut timer))?;

            let mut outer = mem::zeroed();
            check(libc::sigaltstack(&libc::stack_t { ss_sp, ss_flags: 0, ss_size }, &mut outer))?;
            let installation = Installation { outer_handler_stack: outer, _handler_stack: stack };
            let supervisor =
                Supervisor { handler, stack_start: stack_start as usize, stack_size, timer };
            THREAD.with(|thread| thread.supervisor.set(Some(supervisor)));
            check(libc::mprotect(stack_start, GUARD_SIZE, PROT_NONE))?;
            Ok(installation)
        }
    }

    pub fn owns(&self, address: usize) -> bool {
        address.wrapping_sub(self.stack_start) < self.stack_size
    }

    /// Native code without stack probes can step over the guard, so some way below it counts.
    fn is_overflow(&self, address: usize) -> bool {
        address.abs_diff(self.stack_start) < GUARD_SIZE
    }

    /// Makes the top `size` bytes of the guard ordinary stack.
    fn open_guard(&self, size: usize) {
        let start = self.stack_start + GUARD_SIZE - size;
        // SAFETY: the memory is this thread's own stack.
        unsafe { libc::mprotect(start as *mut c_void, size, PROT_READ | PROT_WRITE) };
    }

    /// Restarts or stops the timer, and returns what was left on it.
    fn set_timer(&self, delay: Option<Duration>) -> Option<Duration> {
        let delay = delay.map_or(Duration::ZERO, |delay| delay.max(Duration::from_nanos(1)));
        // SAFETY: zero is a valid setting, the timer is live, and the pointers are to locals.
        let left = unsafe {
            let (mut new, mut old): (libc::itimerspec, libc::itimerspec) = mem::zeroed();
            new.it_value.tv_sec = delay.as_secs().min(i32::MAX as u64) as _;
            new.it_value.tv_nsec = delay.subsec_nanos().into();
            libc::timer_settime(self.timer, 0, &new, &mut old);
            Duration::new(old.it_value.tv_sec as u64, old.it_value.tv_nsec as u32)
        };
        (!left.is_zero()).then_some(left)
    }

    pub fn set_time_limit(&self, thread: &Thread, limit: Option<Duration>) -> Option<Duration> {
        if thread.stage.get() != Stage::Running {
            return None;
        }
        let mut left = self.set_timer(None);
        if thread.pending.get() == Some(&FaultKind::TimeOut) {
            thread.pending.set(None);
            allow_execution(thread);
            left = Some(Duration::ZERO);
        }
        if limit.is_some() {
            self.set_timer(limit);
        }
        left
    }

    pub fn watch_handler(&self, may_hang: bool) {
        self.set_timer(may_hang.then_some(WATCHDOG));
    }

    /// Puts off a fault until control is back in Mizu code, or the grace has passed.
    fn defer(&self, thread: &Thread, kind: &'static FaultKind) {
        thread.pending.set(Some(kind));
        self.set_timer(Some(GRACE));
        if let Some(machine) = thread.machine().filter(|machine| machine.engine == Engine::Jit) {
            REVOKED.store(machine.base, Ordering::SeqCst);
            thread.revoked.set(machine.base);
            protect_code(machine.base, PROT_READ);
        }
    }
}

impl Drop for Installation {
    fn drop(&mut self) {
        let Some(supervisor) = THREAD.with(|thread| {
            thread.supervisor.get()?.set_timer(None);
            allow_execution(thread);
            thread.supervisor.take()
        }) else {
            return;
        };
        // The C library keeps the stack for another thread.
        supervisor.open_guard(GUARD_SIZE);
        // SAFETY: the timer is live, and the outer handler stack is as it was.
        unsafe {
            libc::timer_delete(supervisor.timer);
            libc::sigaltstack(&self.outer_handler_stack, ptr::null_mut());
        }
    }
}

fn protect_code(base: usize, protection: c_int) {
    // SAFETY: this is the code of an arena, which no Rust reference points into.
    unsafe { libc::mprotect(base as *mut c_void, EXECUTABLE_SIZE, protection) };
}

/// Makes the code that this thread made non-executable executable again.
pub(super) fn allow_execution(thread: &Thread) {
    let base = thread.revoked.take();
    if base != 0 {
        protect_code(base, PROT_READ | PROT_EXEC);
        REVOKED.store(0, Ordering::SeqCst);
    }
}

fn take_over(signal: c_int) -> libc::sigaction {
    // SAFETY: zero is a valid action, and `on_signal` has the type that `SA_SIGINFO` asks for.
    unsafe {
        let (mut action, mut replaced): (libc::sigaction, _) = mem::zeroed();
        action.sa_sigaction = on_signal as *const () as usize;
        action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK | libc::SA_NODEFER | libc::SA_RESTART;
        libc::sigaction(signal, &action, &mut replaced);
        replaced
    }
}

/// Hands a signal to the action that ours replaced.
fn pass_on(signal: c_int, was_sent: bool) {
    let index = SIGNALS.iter().position(|&ours| ours == signal);
    let Some((replaced, index)) = REPLACED.get().zip(index) else { give_up() };
    // SAFETY: the action was this signal's before. An instruction that faulted will fault again.
    unsafe {
        libc::sigaction(signal, &replaced[index], ptr::null_mut());
        if was_sent {
            libc::raise(signal);
        }
    }
}

extern "C" fn on_signal(signal: c_int, info: &libc::siginfo_t, context: &mut libc::ucontext_t) {
    let registers = &mut context.uc_mcontext.gregs;
    // SAFETY: the field is plain data, and is used only for the signals that set it.
    let (address, place) =
        (unsafe { info.si_addr() } as usize, registers[REG_RIP as usize] as usize);
    let is_fetch = signal == libc::SIGSEGV && address == place;
    THREAD.with(|thread| {
        let revoked = REVOKED.load(Ordering::SeqCst);
        let is_revoked = is_fetch && revoked != 0 && place.wrapping_sub(revoked) < EXECUTABLE_SIZE;
        if is_revoked && thread.revoked.get() != revoked {
            // Another thread is about to end the process, or to allow execution again.
            return;
        }
        let Some(supervisor) = thread.supervisor.get() else {
            return pass_on(signal, info.si_code <= 0);
        };
        match thread.stage.get() {
            Stage::Running => {}
            Stage::Walking if signal != TIMER => thread.report(),
            _ => give_up(),
        }

        let offset = thread.machine().map(|machine| place.wrapping_sub(machine.base));
        let offset = offset.filter(|&offset| offset < EXECUTABLE_SIZE);
        let is_in_mizu = offset.is_some() || is_revoked || thread.is_interruptible.get();
        let kind = match (signal, thread.pending.get()) {
            (_, Some(pending)) if is_revoked || signal == TIMER => pending.clone(),
            (TIMER, _) if is_in_mizu => FaultKind::TimeOut,
            (TIMER, _) => return supervisor.defer(thread, &FaultKind::TimeOut),
            (libc::SIGFPE, _) => FaultKind::DivisionByZero,
            (libc::SIGILL, _) if offset.is_some() => FaultKind::Unreachable,
            (libc::SIGILL, _) => FaultKind::IllegalInstruction,
            _ if !supervisor.is_overflow(address) => FaultKind::BadAddress(address),
            (_, None) if !is_in_mizu => {
                supervisor.open_guard(RESERVE_SIZE);
                return supervisor.defer(thread, &FaultKind::StackOverflow);
            }
            _ => FaultKind::StackOverflow,
        };
        thread.stop(kind, !is_in_mizu);
        if offset.map_or(is_fetch, |offset| is_before_frame(place, offset)) {
            step_out(registers, offset.is_some());
        }
        thread.walk_and_report()
    })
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
