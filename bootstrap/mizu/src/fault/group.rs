//! Supervision: the system threads of one run form a group, and the first fault stops them all.

use super::*;

/// How often a member is asked to stop. One request can be lost, as when it lifts its time limit.
const REMINDER: Duration = Duration::from_millis(10);

#[derive(Default)]
pub(crate) struct Group {
    members: Mutex<Vec<libc::pthread_t>>,
    departures: Condvar,
    /// Set once the run is over, with the fault that ended it.
    ending: OnceLock<Option<Fault>>,
    /// Whether a member was stopped in native code, and so may hold a lock for ever.
    pub(super) is_damaged: AtomicBool,
    /// Whether it was started outside supervision, so that nobody waits for its fault.
    is_orphan: bool,
}

/// Runs `body` with `stack_size` bytes of stack, and sends the first fault, in it or in a thread
/// that it starts, to `handler`. The handler runs on this thread, and may allocate and print.
/// `halt` on this thread ends the process.
///
/// Outside this function and [`crate::Machine::run`], a fault kills the process with a signal.
pub fn supervise<R>(
    stack_size: usize,
    handler: fn(Fault) -> !,
    body: impl FnOnce() -> R,
) -> Result<R, Error> {
    let (mut body, mut result, group) = (Some(body), None, Arc::<Group>::default());
    let mut fiber = Fiber::new(stack_size, || {
        result = body.take().map(|body| body());
        0
    })?;
    let installation = Installation::new(&group)?;
    if let Err(fault) = group.run(&mut fiber, true) {
        installation
            .supervisor
            .set_timer(group.is_damaged.load(Ordering::SeqCst).then_some(WATCHDOG));
        handler(fault);
    }
    drop((installation, fiber));
    Ok(result.unwrap_or_else(|| std::process::exit(0)))
}

/// Runs `fiber` as the first of a new group, until all of the group has stopped.
pub(crate) fn catch(fiber: Result<Fiber, Error>, limit: Option<Duration>) -> Result<u64, Fault> {
    let group = Arc::<Group>::default();
    let installation = Installation::new(&group)?;
    installation.supervisor.set_timer(limit);
    group.run(&mut fiber?, true)
}

impl Group {
    /// The group that a thread started here belongs to.
    pub fn current() -> Arc<Group> {
        let group = SUPERVISOR.get().map(|it| it.group().clone());
        group.unwrap_or_else(|| Arc::new(Group { is_orphan: true, ..Group::default() }))
    }

    /// Runs `fiber` on this thread, which is new. `None` if the run ends before it does.
    pub fn run_member(self: Arc<Group>, fiber: Result<Fiber, Error>) -> Option<u64> {
        match fiber.and_then(|fiber| Ok((Installation::new(&self)?, fiber))) {
            Ok((_installation, mut fiber)) => self.run(&mut fiber, false).ok(),
            Err(error) => self.end(Some(error.into())).and(None),
        }
    }

    /// The run ends when its first member does.
    fn run(&self, fiber: &mut Fiber, is_first: bool) -> Result<u64, Fault> {
        // SAFETY: this has no preconditions.
        let this = unsafe { libc::pthread_self() };
        lock(&self.members).push(this);
        let result = match self.ending.get().is_none().then(|| fiber.resume()) {
            Some(Outcome::Ended(result)) => result.map_err(|fault| *fault),
            _ => Err(Fault { kind: FaultKind::TimeOut, backtrace: Default::default() }),
        };
        lock(&self.members).retain(|&member| member != this);
        self.departures.notify_all();
        if !is_first && result.is_ok() {
            return result;
        }
        self.end(result.clone().err()).map_or(result, Err)
    }

    /// Ends the run, stops its members as if their time were up, and gives the first fault.
    fn end(&self, fault: Option<Fault>) -> Option<Fault> {
        fault.as_ref().filter(|_| self.is_orphan).inspect(|fault| super::abort(fault));
        let (first, mut members) = (self.ending.get_or_init(|| fault), lock(&self.members));
        while !members.is_empty() {
            // SAFETY: a member is alive for as long as it is listed.
            members.iter().for_each(|&member| _ = unsafe { libc::pthread_kill(member, TIMER) });
            let waited = self.departures.wait_timeout_while(members, REMINDER, |it| !it.is_empty());
            members = waited.unwrap_or_else(PoisonError::into_inner).0;
        }
        first.clone()
    }
}
