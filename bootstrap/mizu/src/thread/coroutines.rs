//! The deterministic scheduler: threads take turns on the one that started the first of them.
//!
//! That thread runs the others whenever it pauses. Time is counted in turns, so the order never
//! depends on the system's clock.

use super::*;

/// A turn ends after this many instructions that could be part of a spin loop.
const STEPS_PER_TURN: u32 = 64;
/// How much time a turn counts for.
const TURN: Duration = Duration::from_micros(10);

/// What a paused thread waits for.
#[derive(Clone, Copy)]
pub(crate) enum Until {
    /// The word no longer has this value.
    Differs(*const AtomicU32, u32),
    /// This much time has passed: since the pause or, in a [`Queue`], since the start.
    Time(Duration),
}

/// The paused threads, in the order of their turns. `None` stands for the queue's owner.
#[derive(Default)]
pub(crate) struct Queue {
    paused: VecDeque<(Until, Option<(Fiber<'static>, Thread)>)>,
    clock: Duration,
    steps: u32,
}

impl Queue {
    pub(super) fn add(&mut self, mut until: Until, thread: Option<(Fiber<'static>, Thread)>) {
        if let Until::Time(time) = &mut until {
            *time = time.saturating_add(self.clock);
        }
        self.paused.push_back((until, thread));
    }

    /// The place of the first thread that can go on, or else of the sleeper that wakes first.
    fn choose(&mut self) -> Option<usize> {
        self.clock = self.clock.saturating_add(TURN);
        let start = |(until, _): &(Until, _)| match *until {
            Until::Time(time) => Some(time.max(self.clock)),
            // SAFETY: the thread that waits keeps the word alive.
            Until::Differs(word, value) => unsafe {
                ((*word).load(Ordering::SeqCst) != value).then_some(self.clock)
            },
        };
        let mut starts =
            self.paused.iter().map(start).zip(0..).filter_map(|(it, at)| Some((it?, at)));
        let sleepers = starts.clone();
        let (time, place) = starts.find(|it| it.0 == self.clock).or_else(|| sleepers.min())?;
        self.clock = time;
        Some(place)
    }
}

/// Lets other threads run until this one's turn comes and `until` holds.
pub(super) fn pause(until: Until) {
    if with_locals(|locals| locals.is_coroutine) {
        fiber::suspend(Outcome::Paused(until));
    } else {
        with_locals(|locals| locals.queue.add(until, None));
        while let Some((fiber, thread)) = next() {
            take_turn(fiber, thread);
        }
    }
    fault::raise_pending();
}

fn next() -> Option<(Fiber<'static>, Thread)> {
    let chosen = with_locals(|it| it.queue.choose().and_then(|at| it.queue.paused.remove(at)));
    chosen.unwrap_or_else(|| fault::raise(FaultKind::Deadlock)).1
}

fn take_turn(mut fiber: Fiber<'static>, thread: Thread) {
    fiber.locals().is_coroutine = true;
    let outcome = fiber.resume();
    let started = &mut fiber.locals().queue.paused;
    with_locals(|locals| locals.queue.paused.append(started));
    match outcome {
        Outcome::Paused(until) => with_locals(|it| it.queue.add(until, Some((fiber, thread)))),
        Outcome::Ended(Ok(result)) => thread.finish(result),
        Outcome::Ended(Err(fault)) => {
            drop((fiber, thread));
            fault::leave(fault)
        }
    }
}

/// Counts an instruction towards the end of this thread's turn.
pub(super) fn step() {
    let steps = with_locals(|Locals { queue, .. }| {
        queue.steps = (queue.steps + 1) % STEPS_PER_TURN;
        queue.steps
    });
    if steps == 0 {
        pause(Until::Time(Duration::ZERO));
    }
}
