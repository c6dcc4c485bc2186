//! The edges of labels, computed jumps, the stack's bottom and pointers to registers.

use mizu::{Options, Program, Scheduler};

use crate::assembly::*;
use crate::support::*;

const BAD_JUMP: &str = "not an instruction of its function at";

pub const EDGES: &[fn()] = &[
    labels_are_sought_downwards_first,
    jumps_link_and_check_their_destination,
    branches_link_even_if_not_taken,
    the_bottom_stays_when_the_stack_moves,
    any_register_has_an_address,
    halt_and_traps_end_a_run,
    custom_instructions_give_or_trap,
];

fn labels_are_sought_downwards_first() {
    let text = "
        label -1; label -1; label 2147483647
        find_label x1 -1; find_label x2 2147483647; label 2147483647; label 2147483647
        subtract x12 x2 x1; return 1";
    script(&[], text).gives(&[], 5 - 1);
}

fn jumps_link_and_check_their_destination() {
    for register in [1, 11, 26] {
        let relative = format!(
            "move x{register} x12; jump 3; jump 5; jump_relative x{register} x{register}
            add x12 x12 0 100; label 0; find_label x2 0; subtract x2 x2 x{register}
            add x12 x12 x2; return 1"
        );
        let relative = script(&[], &relative);
        relative.gives(&[1], 102).gives(&[2], 3).gives(&[u64::MAX], 0).gives(&[6], 6);
        for distance in [7, -4, i64::MIN, (1 << 32) + 1] {
            relative.faults(&[distance as u64], &format!("{BAD_JUMP} [3]"));
        }
        let call = format!(
            "find_label x{register} 1; jump_to x{register} x{register}
            jump_relative_immediate x{register} 2; return 1
            label 1; add x12 x12 x12; add x{register} x{register} x13; jump_to x0 x{register}"
        );
        script(&[], &call).gives(&[5, 0], 20).faults(&[5, 6], &format!("{BAD_JUMP} [7]"));
    }
    script(&[], "jump_to x0 x0").faults(&[], &format!("{BAD_JUMP} [0]"));
    // The `select` is also reached with other flags than those of the `set_if`.
    let text = "load_immediate x1 1; load_immediate x2 2; jump_relative x0 x2
        set_if_equal x1 x1 x1; select x12 x2 x0 x1; return 1";
    script(&[], text).gives(&[], 2);
}

fn branches_link_even_if_not_taken() {
    for branch in [
        "branch_to x12 x12 x1",
        "branch_relative x12 x12 x2",
        "branch_relative_immediate x12 x12 2",
    ] {
        let text = format!(
            "find_label x1 7; load_immediate x2 2; {branch}; add x1 x1 0 100; label 7
            subtract x12 x1 x12; return 1"
        );
        script(&[], &text).gives(&[0], 101).gives(&[1], 1).gives(&[1 << 63], 1);
    }
    for branch in ["branch_to", "branch_relative"] {
        let wild = script(&[], &format!("{branch} x0 x12 x13; return 1"));
        wild.gives(&[0, 2], 0).faults(&[1, 2], &format!("{BAD_JUMP} [0]"));
    }
}

fn the_bottom_stays_when_the_stack_moves() {
    let offset = "stack_push x13; offset_of_stack_bottom x12 x12; return 1";
    let offset = script(&[], offset);
    offset.gives(&[0, 0], 32).gives(&[32, 0], 0).gives(&[u64::MAX, 5], 38).gives(&[8, 9000], 9024);
    offset.faults(&[0, 1 << 62], "stack overflow at [0]").faults(&[0, u64::MAX], "at [0]");
    let data = "
        load_immediate x1 4; unsafe::pointer_to_stack_bottom x2 x1; load_address x3 x0 0 1
        unsafe::copy_memory x2 x3 x1; stack_push_immediate 4099
        offset_of_stack_bottom x4 x1; stack_load_u32 x12 x4; return 1";
    script(&["abc"], data).gives(&[], 0x0063_6261);
    for (store, load, mask) in [
        ("u8 x12 x1", "u8", 0xff),
        ("u16 x12 x1", "u16", 0xffff),
        ("u32 x12 x1", "u32", 0xffff_ffff),
        ("u64 x12 x1", "u64", u64::MAX),
        ("f32 x1 x12", "f32", 0xffff_ffff),
        ("f64 x1 x12", "f64", u64::MAX),
    ] {
        let text = |load| {
            format!(
                "load_immediate x1 3; stack_store_u64 x13 x1; stack_store_{store}
                stack_load_{load} x12 x1; return 1"
            )
        };
        script(&[], &text("u64")).gives(&[u64::MAX, 0], mask);
        script(&[], &text(load)).gives(&[u64::MAX - 1, u64::MAX], mask - 1);
    }
}

fn any_register_has_an_address() {
    for register in [1, 2, 11, 12, 13, 18, 31, 253] {
        let mut program = Program::new();
        function(&mut program, "double", 0, &assemble("add x12 x12 x12; return 1"));
        let text = format!(
            "move x{register} x12; unsafe::pointer_to_register x6 x{register}
            load_u64 x5 x6; add x5 x5 0 1; store_u64 x5 x6
            move x12 x{register}; stack_push_immediate 3; call 1 1 1; move x{register} x12
            load_u64 x12 x6; return 1"
        );
        Script::new(program, &text).gives(&[20], 42).gives(&[u64::MAX], 0);
    }
}

fn halt_and_traps_end_a_run() {
    script(&[], "debug_print x12; debug_print_binary x12; halt").gives(&[u64::MAX], 0);
    script(&[], "label 0; unreachable").faults(&[], "unreachable code was reached at [1]");
    for name in ["divide", "modulus", "divide_signed", "modulus_signed"] {
        script(&[], &format!("{name} x12 x12 x13; return 1")).faults(&[1, 0], "by zero at [0]");
        let narrow = script(&[], &format!("{name}_32 x12 x12 x13; return 1"));
        narrow.faults(&[1, 1 << 32], "division by zero at [0]");
    }
    let sum = [1, 2, 11, 18, 31, 253].map(|it| format!("add x12 x12 x{it}")).join(";");
    let mut program = Program::new();
    let dirty = [1, 2, 11, 18, 31, 253].map(|it| format!("move x{it} x12")).join(";");
    function(&mut program, "dirty", 0, &assemble(&format!("{dirty}; return 1")));
    function(&mut program, "clean", 0, &assemble(&format!("{sum}; return 1; halt")));
    Script::new(program, "move x2 x12; call 1 1 1; call 2 1 1; return 1").gives(&[9], 9);
}

fn custom_instructions_give_or_trap() {
    let mut program = Program::new();
    host(&mut program, "minus");
    let script = Script::new(program, "move x26 x13; custom x40 x12 x26 1; move x12 x40; return 1");
    script.faults(&[], "there is no host function named `minus` at [1]");
    for engine in ENGINES {
        let (machine, main) = script.machine(engine.into());
        machine.register_instruction("minus", |a, b| a.checked_sub(b).ok_or("negative".into()));
        assert_eq!(attempt(&machine, main, &[u64::MAX, 1]), Ok(u64::MAX - 1));
        assert_eq!(attempt(&machine, main, &[0, 1]), Err("negative at [1]".into()));
    }
}

/// Recursion as the thesis writes it: x11 is the return address, and the caller saves.
#[test]
fn fibonacci_by_jumps() {
    let text = "
        find_label x200 1; jump_to x11 x200; return 1
        label 1; load_immediate x1 2; set_if_greater_equal x1 x12 x1
        branch_relative_immediate x0 x1 2; jump_to x0 x11
        stack_push_immediate 24; stack_store_u64 x11 x0; load_immediate x1 8; stack_store_u64 x12 x1
        load_immediate x1 1; subtract x12 x12 x1; jump_to x11 x200
        load_immediate x1 16; stack_store_u64 x12 x1; load_immediate x1 8; stack_load_u64 x12 x1
        load_immediate x1 2; subtract x12 x12 x1; jump_to x11 x200
        load_immediate x1 16; stack_load_u64 x2 x1; add x12 x12 x2
        stack_load_u64 x11 x0; stack_pop_immediate 24; jump_to x0 x11";
    script(&[], text).gives(&[20], 6765);
}

#[test]
fn a_machine_runs_again_after_each_kind_of_fault() {
    let text = "
        jump_relative x0 x12
        return 1; load_u8 x1 x13; divide x1 x12 x0; jump 4
        call 1 1 1; call_register x0; unreachable";
    for engine in ENGINES {
        let (machine, main) = script(&[], text).machine(engine.into());
        let run = |case| attempt(&machine, main, &[case, 8]);
        for _ in 0..100 {
            assert_eq!(run(2), Err("invalid memory access at address 0x8 at [2]".into()));
            assert_eq!(run(3), Err("division by zero at [3]".into()));
            assert_eq!(run(6), Err("invalid memory access at address 0x0 at [6]".into()));
        }
        assert!(run(5).unwrap_err().starts_with("stack overflow"));
        assert_eq!(run(1), Ok(1));
        let time_limit = Some(std::time::Duration::from_millis(10));
        let (machine, main) =
            script(&[], text).machine(options(engine, Scheduler::System, time_limit));
        for _ in 0..2 {
            assert!(attempt(&machine, main, &[4]).unwrap_err().starts_with("the time limit"));
        }
    }
}

#[test]
fn a_tracer_sees_each_instruction_and_the_registers() {
    let (sender, receiver) = std::sync::mpsc::channel();
    let trace: mizu::Tracer =
        Box::new(move |_, index, read| sender.send((index, read(12))).unwrap());
    let text = "label 0; add x12 x12 x1 -1; branch_relative_immediate x0 x12 -1; halt";
    let mut traced = Options::default();
    traced.trace = Some(trace);
    let (machine, main) = script(&[], text).machine(traced);
    assert_eq!(attempt(&machine, main, &[2]), Ok(0));
    assert_eq!(
        Vec::from_iter(receiver.try_iter()),
        [(0, 2), (1, 2), (2, 1), (1, 1), (2, 0), (3, 0)]
    );
}
