//! Host calls for threads, under whichever scheduler the machine has.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use super::binding::host_calls;
use crate::cli::options;
use crate::session::{lock, machine};

/// How many threads have been started and not joined.
pub static UNJOINED: AtomicUsize = AtomicUsize::new(0);
/// Where each waiting thread is, oldest first, if the scheduler can find a deadlock.
pub static WAITING: Mutex<BTreeMap<usize, mizu::Backtrace>> = Mutex::new(BTreeMap::new());

fn block(wait: impl FnOnce()) {
    if !options().is_deterministic() {
        return wait();
    }
    let turn = lock(&WAITING).keys().last().map_or(0, |last| last + 1);
    lock(&WAITING).insert(turn, machine().backtrace());
    wait();
    lock(&WAITING).remove(&turn);
}

host_calls!(
    unsafe fn start_thread(run: *mut u8, argument: u64) -> u64 {
        // SAFETY: the caller vouches for the function.
        let run: extern "C" fn(u64) -> u64 = unsafe { std::mem::transmute(run) };
        UNJOINED.fetch_add(1, SeqCst);
        machine().spawn(move || run(argument))
    }

    fn join_thread(handle: u64) {
        block(|| _ = machine().join(handle));
        UNJOINED.fetch_sub(1, SeqCst);
    }

    fn wait_for_word(word: &AtomicU32, expected: u32) {
        block(|| machine().wait(word, expected));
    }

    fn wake_waiters(word: &AtomicU32, count: u32) {
        machine().wake(word, count);
    }

    fn sleep_thread(nanoseconds: u64) {
        machine().sleep(Duration::from_nanos(nanoseconds));
    }

    /// A deterministic run must not depend on the computer.
    fn processor_count() -> usize {
        let count = std::thread::available_parallelism().ok();
        count.filter(|_| !options().is_deterministic()).map_or(1, usize::from)
    }
);
