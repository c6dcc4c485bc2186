//! Threads, under either scheduler. Whatever blocks is built on waiting for a word to change.

mod channel;
mod coroutines;
pub(crate) mod fiber;

use std::thread;

use self::coroutines::{Queue, Until};
use crate::*;

pub(crate) use channel::Channels;

/// How a machine runs threads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scheduler {
    /// In parallel, each on a thread of the system.
    #[default]
    System,
    /// As coroutines, in an order that is the same on every run and on both engines. If all of
    /// them are blocked, that is a [`FaultKind::Deadlock`].
    Deterministic,
}

/// A thread that has been started. It keeps its machine alive.
struct Thread {
    machine: Arc<Machine>,
    handle: u64,
}

impl Thread {
    fn fiber(&self, mut body: impl FnMut() -> u64 + 'static) -> Result<Fiber<'static>, Error> {
        let machine = self.machine.clone();
        Fiber::new(self.machine.options.stack_size, move || fault::running(&machine, &mut body))
    }

    fn finish(self, result: u64) {
        self.machine.deliver(self.handle, result);
    }
}

/// These are for host functions. Under the deterministic scheduler, other threads run inside those
/// that wait.
impl Machine {
    /// Starts a thread of the run that is under way, which calls `body` once. Gives its handle.
    pub fn spawn(&self, body: impl FnMut() -> u64 + Send + 'static) -> u64 {
        let machine = self.this.upgrade().expect("a machine that runs code is alive");
        let handle = self.create_channel(1, true);
        let thread = Thread { machine, handle };
        let started = if self.is_deterministic() {
            thread.fiber(body).map(|fiber| {
                let at_once = Until::Time(Duration::ZERO);
                fiber::with_locals(|locals| locals.queue.add(at_once, Some((fiber, thread))))
            })
        } else {
            let group = Group::current();
            let run = move || group.run_member(thread.fiber(body)).map(|it| thread.finish(it));
            let started = thread::Builder::new().spawn(run);
            started.map(drop).map_err(|reason| Error::system("start a thread", reason))
        };
        started.unwrap_or_else(|error| fault::raise(FaultKind::Link(error)));
        handle
    }

    /// Waits for a [`Machine::wake`] if `word` holds `value`. It may return early.
    pub fn wait(&self, word: &AtomicU32, value: u32) {
        if self.is_deterministic() {
            return coroutines::pause(Until::Differs(word, value));
        }
        fault::interruptible(true, || futex(word, FUTEX_WAIT, value))
    }

    /// Wakes at least `count` of the threads that wait on `word`, which must have been changed.
    pub fn wake(&self, word: &AtomicU32, count: u32) {
        // The deterministic scheduler looks at the words themselves.
        if !self.is_deterministic() && count != 0 {
            futex(word, FUTEX_WAKE, count.min(i32::MAX as u32));
        }
    }

    /// Waits at least this long. No time at all only gives way to other threads.
    pub fn sleep(&self, duration: Duration) {
        let start = Instant::now();
        if self.is_deterministic() {
            coroutines::pause(Until::Time(duration));
        } else if duration.is_zero() {
            thread::yield_now();
        }
        fault::interruptible(true, || thread::sleep(duration.saturating_sub(start.elapsed())));
    }

    /// Notes an instruction by which a thread could be watching another.
    pub(crate) fn step(&self) {
        if self.is_deterministic() {
            coroutines::step();
        }
    }

    fn is_deterministic(&self) -> bool {
        self.options.scheduler == Scheduler::Deterministic
    }
}

fn futex(word: &AtomicU32, action: c_int, value: u32) {
    let for_ever = ptr::null::<libc::timespec>();
    // SAFETY: the word is alive, and the kernel only reads it.
    unsafe {
        libc::syscall(SYS_futex, word.as_ptr(), action | FUTEX_PRIVATE_FLAG, value, for_ever)
    };
}
