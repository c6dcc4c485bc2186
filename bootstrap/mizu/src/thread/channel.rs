//! Channels of words between threads. A thread's handle is a channel too, for its result.

use super::*;

/// All of a machine's channels.
#[derive(Default)]
pub(crate) struct Channels {
    table: Mutex<Table>,
    /// Goes up with every change, and is what blocked threads wait on.
    changes: AtomicU32,
}

/// Handles count from 1 and are not used again. A channel is removed once it is closed and empty.
#[derive(Default)]
struct Table {
    open: BTreeMap<u64, Channel>,
    latest: u64,
    has_waiters: bool,
}

#[derive(Default)]
struct Channel {
    words: VecDeque<u64>,
    /// 0 for no limit.
    capacity: u64,
    is_closed: bool,
    is_thread: bool,
}

impl Table {
    /// `None` if the channel is gone.
    fn channel(&mut self, handle: u64) -> Result<Option<&mut Channel>, &'static str> {
        let channel = self.open.get_mut(&handle);
        let is_valid =
            channel.as_ref().map_or((1..=self.latest).contains(&handle), |it| !it.is_thread);
        is_valid.then_some(channel).ok_or("this is not the handle of a channel")
    }

    fn remove_if_spent(&mut self, handle: u64) {
        if self.open.get(&handle).is_some_and(|it| it.is_closed && it.words.is_empty()) {
            self.open.remove(&handle);
        }
    }
}

impl Machine {
    pub(crate) fn create_channel(&self, capacity: u64, is_thread: bool) -> u64 {
        let Table { open, latest, .. } = &mut *lock(&self.channels.table);
        *latest += 1;
        open.insert(*latest, Channel { capacity, is_thread, ..Channel::default() });
        *latest
    }

    pub(crate) fn close(&self, handle: u64) {
        self.attempt(handle, |table| {
            table.channel(handle)?.into_iter().for_each(|channel| channel.is_closed = true);
            Ok(Poll::Ready(()))
        })
    }

    pub(crate) fn send(&self, handle: u64, word: u64) {
        self.attempt(handle, |table| {
            let channel = table.channel(handle)?.filter(|channel| !channel.is_closed);
            let channel = channel.ok_or("a word was sent on a closed channel")?;
            if channel.capacity != 0 && channel.words.len() as u64 == channel.capacity {
                return Ok(Poll::Pending);
            }
            channel.words.push_back(word);
            Ok(Poll::Ready(()))
        })
    }

    pub(crate) fn receive(&self, handle: u64) -> u64 {
        self.attempt(handle, |table| {
            let word = table.channel(handle)?.map_or(Some(0), |it| it.words.pop_front());
            Ok(word.map_or(Poll::Pending, Poll::Ready))
        })
    }

    /// Leaves a thread's result for whoever joins it.
    pub(super) fn deliver(&self, handle: u64, result: u64) {
        self.attempt(handle, |table| {
            let thread = table.open.entry(handle).or_default();
            (thread.words, thread.is_closed) = ([result].into(), true);
            Ok(Poll::Ready(()))
        })
    }

    /// Waits for a thread to end, and gives its result. A second join of it faults.
    pub fn join(&self, handle: u64) -> u64 {
        self.attempt(handle, |table| {
            let thread = table.open.get_mut(&handle).filter(|it| it.is_thread);
            let thread =
                thread.ok_or("this is not the handle of a thread that is still to join")?;
            Ok(thread.words.pop_front().map_or(Poll::Pending, Poll::Ready))
        })
    }

    /// Tries `action` after each change to any channel, until it is done or fails.
    fn attempt<R>(&self, handle: u64, action: impl Fn(&mut Table) -> Result<Poll<R>, &str>) -> R {
        let Channels { table, changes } = &self.channels;
        loop {
            let mut table = lock(table);
            let (seen, had_waiters) = (changes.load(Ordering::SeqCst), table.has_waiters);
            let outcome = action(&mut table).map_err(String::from);
            table.has_waiters = !matches!(outcome, Ok(Poll::Ready(_)));
            table.remove_if_spent(handle);
            drop(table);
            let Poll::Ready(result) = outcome.unwrap_or_else(|message| trap(message)) else {
                self.wait(changes, seen);
                continue;
            };
            if had_waiters {
                changes.fetch_add(1, Ordering::SeqCst);
                self.wake(changes, u32::MAX);
            }
            return result;
        }
    }
}
