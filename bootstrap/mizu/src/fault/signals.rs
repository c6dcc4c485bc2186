//! Turns signals into faults.
//!
//! A time-out or a stack overflow can strike inside `malloc`, where the embedder's handler could
//! not allocate. Such a fault is put off until control is back in Mizu code. The interpreter
//! checks for that itself; translated code is made non-executable, so that returning to it traps.

use super::*;
#[cfg(jit)]
use crate::jit::unwind;

const HANDLER_STACK_SIZE: usize = 1 << 20;
/// The inaccessible low end of a fiber's stack.
pub(crate) const GUARD_SIZE: usize = 256 << 10;
/// The part of the guard that is lent to native code which overflows, so that it can finish.
const RESERVE_SIZE: usize = 192 << 10;
/// How long a fault waits for native code to return.
const GRACE: Duration = Duration::from_secs(1);

pub(super) const TIMER: c_int = libc::SIGVTALRM;
const SIGNALS: [c_int; 5] = [libc::SIGSEGV, libc::SIGBUS, libc::SIGFPE, libc::SIGILL, TIMER];

/// What a signal handler needs of an [`Installation`].
#[derive(Clone, Copy)]
pub(super) struct Supervisor {
    group: *const Arc<Group>,
    timer: libc::timer_t,
}

/// Supervises this thread for as long as it lives.
pub(super) struct Installation<'a> {
    pub supervisor: Supervisor,
    outer: (Option<Supervisor>, libc::stack_t),
    _resources: (MmapMut, &'a Arc<Group>),
}

impl Installation<'_> {
    pub fn new(group: &Arc<Group>) -> Result<Installation<'_>, Error> {
        static HANDLERS: Once = Once::new();
        let failure = |reason| Error::system("supervise a thread", reason);
        let mut stack = MmapMut::map_anon(HANDLER_STACK_SIZE).map_err(failure)?;
        let (ss_sp, ss_size) = (stack.as_mut_ptr().cast(), stack.len());
        // SAFETY: zero is a valid value of these C structures, `on_signal` has the type that
        // `SA_SIGINFO` asks for, and the handler's stack is withdrawn before it is freed.
        unsafe {
            let (mut action, mut event): (libc::sigaction, libc::sigevent) = mem::zeroed();
            let (mut timer, mut outer_stack) = mem::zeroed();
            action.sa_sigaction = on_signal as *const () as usize;
            action.sa_flags =
                libc::SA_SIGINFO | libc::SA_ONSTACK | libc::SA_NODEFER | libc::SA_RESTART;
            HANDLERS
                .call_once(|| _ = SIGNALS.map(|it| libc::sigaction(it, &action, ptr::null_mut())));

            (event.sigev_notify, event.sigev_signo) = (libc::SIGEV_THREAD_ID, TIMER);
            event.sigev_notify_thread_id = libc::gettid();
            if libc::timer_create(libc::CLOCK_MONOTONIC, &mut event, &mut timer) != 0 {
                return Err(failure(io::Error::last_os_error()));
            }
            libc::sigaltstack(&libc::stack_t { ss_sp, ss_flags: 0, ss_size }, &mut outer_stack);
            let supervisor = Supervisor { group, timer };
            let outer = (SUPERVISOR.replace(Some(supervisor)), outer_stack);
            Ok(Installation { supervisor, outer, _resources: (stack, group) })
        }
    }
}

impl Drop for Installation<'_> {
    fn drop(&mut self) {
        // SAFETY: the timer is live, and is forgotten next. The stack is what was there before.
        unsafe {
            libc::timer_delete(self.supervisor.timer);
            libc::sigaltstack(&self.outer.1, ptr::null_mut());
        }
        SUPERVISOR.set(self.outer.0);
        super::forget_pending();
        STAGE.set(Stage::Running);
    }
}

impl Supervisor {
    pub fn group(&self) -> &Arc<Group> {
        // SAFETY: an installation borrows its group for as long as it is the supervisor.
        unsafe { &*self.group }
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
        #[cfg(jit)]
        unwind::revoke();
    }
}

#[cfg_attr(not(jit), expect(unused_variables))]
extern "C" fn on_signal(signal: c_int, info: &libc::siginfo_t, context: &mut libc::ucontext_t) {
    // SAFETY: the field is plain data, and is used only for the signals that set it.
    let address = unsafe { info.si_addr() } as usize;
    let (is_translated, is_revoked) = cfg_select! {
        jit => unwind::classify(context, signal == libc::SIGSEGV, address),
        _ => (false, false),
    };
    // This is how a group stops its members.
    let is_request = signal == TIMER && info.si_code == libc::SI_TKILL;
    let is_stopping = PENDING.get().is_some() || STAGE.get() != Stage::Running;
    if is_revoked && !is_stopping || is_request && is_stopping {
        // Try again, until the thread that revoked the code has stopped; or go on stopping.
        return;
    }
    let (supervisor, stack_start) = match (SUPERVISOR.get(), RUNNING.get(), STAGE.get()) {
        (Some(_), _, Stage::Walking) if signal != TIMER => super::report(),
        (Some(_), _, Stage::Walking | Stage::Reporting) => super::give_up(),
        (Some(supervisor), Some(running), _) => (supervisor, running.bounds.0),
        (Some(it), None, _) if signal == TIMER => return it.defer(&FaultKind::TimeOut),
        // SAFETY: both calls are safe in a signal handler. They end the process with the signal.
        _ => return unsafe { _ = (libc::signal(signal, libc::SIG_DFL), libc::raise(signal)) },
    };

    let is_in_mizu = is_translated || is_revoked || IS_INTERRUPTIBLE.get();
    let kind = match (signal, PENDING.get()) {
        (_, Some(pending)) if is_revoked || signal == TIMER => pending.clone(),
        (TIMER, _) if is_in_mizu => FaultKind::TimeOut,
        (TIMER, _) => return supervisor.defer(&FaultKind::TimeOut),
        (libc::SIGFPE, _) => FaultKind::DivisionByZero,
        (libc::SIGILL, _) if is_translated => FaultKind::Unreachable,
        (libc::SIGILL, _) => FaultKind::IllegalInstruction,
        // Native code without stack probes can step over the guard, so some way below it counts.
        _ if address.abs_diff(stack_start) >= GUARD_SIZE => FaultKind::BadAddress(address),
        (_, None) if !is_in_mizu => {
            let reserve = (stack_start + GUARD_SIZE - RESERVE_SIZE) as *mut c_void;
            // SAFETY: the memory is the running fiber's own stack.
            unsafe { libc::mprotect(reserve, RESERVE_SIZE, libc::PROT_READ | libc::PROT_WRITE) };
            return supervisor.defer(&FaultKind::StackOverflow);
        }
        _ => FaultKind::StackOverflow,
    };
    super::stop(kind, !is_in_mizu);
    #[cfg(jit)]
    unwind::step_out(&mut context.uc_mcontext.gregs, address);
    super::walk_and_report()
}
