//! Threads and channels, under both schedulers.

use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::time::{Duration, Instant};

use mizu::{Machine, Program, Scheduler};

use crate::assembly::*;
use crate::support::*;

pub const EDGES: &[fn()] = &[
    a_fork_copies_the_registers_and_the_stack,
    a_thread_is_joined_once,
    channels_keep_order_and_close,
    sleep_takes_at_least_its_time,
    each_thread_has_its_own_copy_of_data,
];

fn a_fork_copies_the_registers_and_the_stack() {
    let kept = [1, 2, 6, 11, 17, 18, 31, 253];
    let set = kept.map(|it| format!("load_immediate x{it} {it}")).join(";");
    let sum = kept.map(|it| format!("add x12 x12 x{it}")).join(";");
    for fork in ["fork_to x3 x4", "fork_relative x3 x3", "fork_relative_immediate x3 7"] {
        // Each side overwrites the stack, and only the child's original reaches the result.
        let text = format!(
            "{set}; channel_create x5; find_label x4 1; load_immediate x3 7
            stack_push x13; stack_store_u64 x12 x0; {fork}
            stack_store_u64 x0 x0; join_thread x3 x6; channel_receive x12 x5; add x12 x12 x3
            stack_load_u64 x1 x0; jump_relative_immediate x0 17
            label 1; stack_load_u64 x12 x0; stack_store_u64 x6 x0; {sum}; add x12 x12 x3
            channel_send x5 x12; load_immediate x1 0; label 2; return 0
            add x12 x12 x1; return 1"
        );
        for pushed in [0, 3, 100_000] {
            script(&[], &text).gives(&[1000, pushed], 1000 + kept.iter().sum::<u64>() + 6);
        }
    }
    for fork in ["fork_to", "fork_relative"] {
        script(&[], &format!("{fork} x1 x12; halt")).faults(&[2], "of its function at [0]");
    }
}

fn a_thread_is_joined_once() {
    const UNKNOWN: &str = "not the handle of a thread that is still to join at";
    let twice = "fork_relative_immediate x1 3; join_thread x1 x1; join_thread x1; halt";
    script(&[], twice).faults(&[], &format!("{UNKNOWN} [2]"));
    let stranger = script(&[], "channel_create x1; join_thread x12; halt");
    for handle in [0, 1, u64::MAX] {
        stranger.faults(&[handle], &format!("{UNKNOWN} [1]"));
    }
}

fn channels_keep_order_and_close() {
    let text = "
        channel_create x1 x12; fork_relative_immediate x2 7
        channel_receive x3 x1; multiply x4 x4 0 3; add x4 x4 x3; branch_relative_immediate x0 x3 -3
        move x12 x4; return 1
        channel_send x1 x13; add x13 x13 0 -1; branch_relative_immediate x0 x13 -2
        channel_close x1; halt";
    let expected = (0..=500).rev().fold(0u64, |sum, word| sum.wrapping_mul(3).wrapping_add(word));
    for capacity in [0, 1, 7, u64::MAX] {
        script(&[], text).gives(&[capacity, 500], expected);
    }
    let closed = "channel_create x1; channel_send x1 x12; channel_close x1 x1; channel_close x1 x1";
    script(&[], &format!("{closed}; channel_receive x12 x1; return 1"))
        .gives(&[u64::MAX], u64::MAX);
    script(&[], &format!("{closed}; channel_send x1; halt")).faults(&[], "a closed channel at [4]");
    for action in ["channel_send x12", "channel_receive x1 x12", "channel_close x12"] {
        let stranger = script(&[], &format!("{action}; halt"));
        stranger.faults(&[0], "handle of a channel at [0]").faults(&[9], "of a channel at [0]");
    }
}

fn sleep_takes_at_least_its_time() {
    let start = Instant::now();
    script(&[], "sleep_microseconds x12; return 1").gives(&[0], 0).gives(&[5000], 5000);
    assert!(start.elapsed() >= 4 * Duration::from_millis(5));
    // The run ends with its first thread.
    let text = "fork_relative_immediate x1 3; sleep_microseconds x13; return 1
        sleep_microseconds x12; halt";
    script(&[], text).gives(&[u64::MAX, 1000], u64::MAX);
}

fn each_thread_has_its_own_copy_of_data() {
    let text = "
        thread_address x1 1; store_u8 x0 x1; channel_create x2; fork_relative_immediate x3 6
        channel_receive x12 x2; thread_address x1 1; load_u8 x1 x1; add x12 x12 x1; return 1
        thread_address x1 1; load_u8 x4 x1; store_u8 x2 x1; channel_send x2 x4; halt";
    script(&["a"], text).gives(&[], b'a'.into());
    script(&[], "thread_address x1 1; halt").faults(&[], "only data can be thread-local at [0]");
}

#[test]
fn a_full_channel_blocks_and_a_deadlock_is_reported() {
    for (text, place) in [
        ("channel_create x1 x12; channel_send x1; channel_send x1; halt", 2),
        (
            "channel_create x1; fork_relative_immediate x2 2; join_thread x2
            channel_receive x3 x1; halt",
            2,
        ),
    ] {
        let expected = format!("deadlock: every thread is waiting for another at [{place}]");
        assert_eq!(script(&[], text).outcome(Scheduler::Deterministic, &[1]), Err(expected));
    }
}

#[test]
fn coroutines_take_the_same_turns_every_time() {
    // Three threads each draw 200 tickets. The result is a hash of those of the first.
    let text = "
        load_address x1 x0 0 1; load_immediate x2 1; load_immediate x3 200
        fork_relative_immediate x0 2; fork_relative_immediate x0 1
        atomic_add x4 x1 x2; multiply x12 x12 0 31; add x12 x12 x4; subtract x3 x3 x2
        branch_relative_immediate x0 x3 -4; return 1";
    let alone = (0..200).fold(0u64, |hash, ticket| hash.wrapping_mul(31).wrapping_add(ticket));
    let outcome = || script(&["\0\0\0\0\0\0\0"], text).outcome(Scheduler::Deterministic, &[0]);
    let first = outcome();
    assert!(first.as_ref().is_ok_and(|&hash| hash != alone));
    (0..20).for_each(|_| assert_eq!(outcome(), first));
}

#[test]
fn a_spinning_thread_lets_a_sleeper_wake() {
    let text = "
        load_address x1 x0 0 1; fork_relative_immediate x0 4
        atomic_load_32 x12 x1; branch_if_equal x12 x0 0 2; return 1
        sleep_microseconds x13; atomic_exchange_32 x0 x1 x13; halt";
    script(&["\0\0\0"], text).gives(&[0, 2000], 2000);
}

#[test]
fn a_fault_in_any_thread_stops_them_all() {
    // One thread spins, one sleeps and the first waits, while another goes wrong.
    let text = "
        load_address x1 x0 0 1; fork_relative_immediate x2 5; fork_relative_immediate x0 6
        fork_relative_immediate x0 6; join_thread x2; halt
        atomic_load_32 x0 x1; jump 6
        sleep_microseconds x13
        jump_relative x0 x12; divide x1 x1 x0; load_u8 x1 x0; stack_push x13; jump 6";
    let script = script(&["\0\0\0"], text);
    script.faults(&[1, 1 << 40], "division by zero at [10]");
    script.faults(&[2, 1 << 40], "address 0x0 at [11]").faults(&[3, 1 << 40], "overflow at [12]");
    for (engine, scheduler) in
        ENGINES.into_iter().flat_map(|it| [it; 2].into_iter().zip(SCHEDULERS))
    {
        let time_limit = Some(Duration::from_millis(30));
        let (machine, main) = script.machine(options(engine, scheduler, time_limit));
        let message = attempt(&machine, main, &[4, 1 << 40]).unwrap_err();
        assert!(message.starts_with("the time limit was reached"), "{message}");
    }
}

#[test]
fn threads_that_are_mostly_in_the_allocator_are_stopped() {
    let text = "
        fork_relative_immediate x0 1; fork_relative_immediate x0 1
        unsafe::allocate x1 x12; unsafe::free_allocated x1; jump 2";
    for engine in ENGINES {
        let time_limit = Some(Duration::from_millis(5));
        let (machine, main) =
            script(&[], text).machine(options(engine, Scheduler::System, time_limit));
        for _ in 0..20 {
            let message = attempt(&machine, main, &[5000]).unwrap_err();
            assert!(message.starts_with("the time limit was reached"), "{message}");
        }
    }
}

#[test]
fn threads_race_to_link_the_same_functions() {
    const FUNCTIONS: u64 = 300;
    let mut program = Program::new();
    function(&mut program, "last", 0, &assemble("return 1"));
    for callee in 1..FUNCTIONS {
        let text = format!("call {callee} 1 1; add x12 x12 0 1; return 1");
        function(&mut program, "link", 0, &assemble(&text));
    }
    let receive = "channel_receive x1 x2; add x12 x12 x1;".repeat(4);
    let text = format!(
        "channel_create x2; fork_relative_immediate x0 10; {receive} return 1
        fork_relative_immediate x0 1; fork_relative_immediate x0 1
        call {FUNCTIONS} 1 1; channel_send x2 x12; halt"
    );
    let script = Script::new(program, &text);
    (0..10).for_each(|_| _ = script.gives(&[0], 4 * (FUNCTIONS - 1)));
}

#[test]
fn a_host_function_spawns_waits_wakes_and_joins() {
    extern "C" fn relay(machine: u64, _: u64, _: u64, _: u64, _: u64, _: u64) -> u64 {
        // SAFETY: the test passes the machine that is running, which outlives its threads.
        let machine = unsafe { &*(machine as *const Machine) };
        let turn: &AtomicU32 = Box::leak(Box::default());
        let runner = |place: u32| {
            move || {
                while let now = turn.load(SeqCst)
                    && now != place
                {
                    machine.wait(turn, now);
                }
                machine.sleep(Duration::ZERO);
                turn.store(place + 1, SeqCst);
                machine.wake(turn, u32::MAX);
                place.into()
            }
        };
        let handles = Vec::from_iter((0..20).rev().map(|place| machine.spawn(runner(place))));
        handles.into_iter().map(|handle| machine.join(handle)).sum()
    }
    let mut program = Program::new();
    host(&mut program, "relay");
    let script = Script::new(program, "call 1 1 1; return 1");
    for (engine, scheduler) in
        ENGINES.into_iter().flat_map(|it| [it; 2].into_iter().zip(SCHEDULERS))
    {
        let (machine, main) = script.machine(options(engine, scheduler, None));
        machine.register_host("relay", relay);
        assert_eq!(attempt(&machine, main, &[&raw const *machine as u64]), Ok(190));
    }
}

#[test]
fn a_fault_stops_a_thread_that_is_in_the_host() {
    extern "C" fn nap(_: u64, _: u64, _: u64, _: u64, _: u64, _: u64) -> u64 {
        std::thread::sleep(Duration::from_micros(50));
        0
    }
    let mut program = Program::new();
    host(&mut program, "nap");
    let text = "fork_relative_immediate x0 3; call 1; jump 1; sleep_microseconds x12; unreachable";
    let script = Script::new(program, text);
    for engine in ENGINES {
        let (machine, main) = script.machine(engine.into());
        machine.register_host("nap", nap);
        assert_eq!(
            attempt(&machine, main, &[500]),
            Err("unreachable code was reached at [4]".into())
        );
    }
}
