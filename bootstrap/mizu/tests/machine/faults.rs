//! Faults, and whatever else ends the process. Each test runs itself again in a child.

use std::hint::black_box;
use std::process::Command;
use std::time::Duration;

use mizu::register::FRAME;
use mizu::{
    Address, Engine, Fault, Function, HostFunction, Instruction, Line, Machine, Opcode, Program,
    Symbol,
};

use crate::support::*;

const ENGINE_VARIABLE: &str = "MIZU_TEST_ENGINE";
const START: &str = "<start>\n";
const LIMIT: Duration = Duration::from_millis(50);
/// The symbols that [`in_child`] declares first.
const HOST: Symbol = Symbol(1);
const INNER: Symbol = Symbol(2);

fn handler(fault: Fault) -> ! {
    let frames = fault.backtrace.frames.iter().take(3);
    let frames: Vec<_> = frames.map(|it| format!("{}:{}", it.name, it.position)).collect();
    let more = if fault.backtrace.is_truncated { " ..." } else { "" };
    // A block this large takes the allocator's lock.
    black_box(vec![1u8; 50_000]);
    println!("{} in {}{more}", fault.kind, frames.join(" "));
    std::process::exit(0)
}

extern "C" fn nothing(_: u64, _: u64, _: u64, _: u64, _: u64, _: u64) -> u64 {
    0
}

/// What a child prints when `outer` calls `inner`, which is `code` with its indices as positions.
fn in_child(
    host_function: HostFunction,
    code: impl Fn(&mut Program) -> Vec<Instruction>,
) -> [String; 2] {
    if let Ok(engine) = std::env::var(ENGINE_VARIABLE) {
        let engine = if engine == "Jit" { Engine::Jit } else { Engine::Interpreter };
        let machine = Machine::new(Program::new(), engine).unwrap();
        machine.register_host("host", host_function);
        let outer = machine.extend(|program| {
            assert_eq!([host(program, "host"), program.declare("inner")], [HOST, INNER]);
            let code = [code(program), vec![leave()]].concat();
            let line = |index| Line { instruction: index, position: index };
            let lines: Vec<_> = (0..code.len() as u32).map(line).collect();
            let inner = Function { code: &code, frame_size: 16, lines: &lines };
            program.define_function(INNER, inner).unwrap();
            function(program, "outer", 0, &[call(INNER, 1), leave()])
        });
        print!("{START}");
        let result = mizu::supervise(4 << 20, handler, || run(&machine, outer, &[0]));
        println!("returned {}", result.unwrap());
        std::process::exit(0);
    }
    let test = std::thread::current().name().unwrap().to_owned();
    ENGINES.map(|engine| {
        let mut child = Command::new(std::env::current_exe().unwrap());
        child.args([&test, "--exact", "--nocapture"]).env(ENGINE_VARIABLE, format!("{engine:?}"));
        let output = child.output().unwrap();
        assert!(output.status.success(), "{engine:?}: {output:?}");
        String::from_utf8(output.stdout).unwrap().split_once(START).unwrap().1.trim().into()
    })
}

/// Checks what a child prints against `pattern`, in which `*` stands for any letters and digits.
#[track_caller]
fn expect_output(
    pattern: &str,
    host: HostFunction,
    code: impl Fn(&mut Program) -> Vec<Instruction>,
) {
    for (output, engine) in in_child(host, code).iter().zip(ENGINES) {
        let mut pieces = pattern.split('*');
        let rest = pieces.next().and_then(|first| output.strip_prefix(first));
        let rest = pieces.fold(rest, |rest, piece| {
            rest?.trim_start_matches(char::is_alphanumeric).strip_prefix(piece)
        });
        assert_eq!(rest, Some(""), "{engine:?} printed: {output}");
    }
}

/// Sets the time limit when its argument is 0, and otherwise runs `$work`.
macro_rules! timed_host {
    ($work:expr) => {{
        extern "C" fn host(started: u64, _: u64, _: u64, _: u64, _: u64, _: u64) -> u64 {
            match started {
                0 => mizu::set_time_limit(Some(LIMIT)),
                _ => $work,
            }
            1
        }
        host
    }};
}

#[test]
fn a_bad_load() {
    expect_output("invalid memory access at address 0x18 in inner:1 outer:0", nothing, |_| {
        vec![add(A0, A0, 16), Instruction::memory(Opcode::LoadU64, A0, Address::at(A0, 8))]
    });
}

#[test]
fn a_write_to_a_constant() {
    expect_output("invalid memory access at address * in inner:1 outer:0", nothing, |program| {
        let constant = Address::of(data(program, b"fixed", false), 0);
        [Opcode::LoadU8, Opcode::StoreU8].map(|it| Instruction::memory(it, A0, constant)).into()
    });
}

#[test]
fn a_call_of_null() {
    expect_output("invalid memory access at address 0x0 in inner:1 outer:0", nothing, |_| {
        vec![copy(1, A0), Instruction::call_register(Opcode::CallRegister, 1, integers(0))]
    });
}

#[test]
fn a_division_by_zero() {
    expect_output("division by zero in inner:1 outer:0", nothing, |_| {
        vec![copy(1, A0), Instruction::binary(Opcode::ModulusSigned32, A0, A0, 1)]
    });
}

#[test]
fn unreachable_code() {
    expect_output("unreachable code was reached in inner:1 outer:0", nothing, |_| {
        vec![copy(1, A0), Instruction::new(Opcode::Unreachable)]
    });
}

#[test]
fn a_bad_address_in_foreign_code() {
    expect_output("invalid memory access at address 0x0 in inner:1 outer:0", nothing, |program| {
        vec![copy(1, A0), call(foreign(program, "strlen", ""), 1)]
    });
}

#[test]
fn a_missing_foreign_symbol() {
    expect_output(
        "the library `m` has no symbol `cosine` in inner:1 outer:0",
        nothing,
        |program| vec![copy(1, A0), call(foreign(program, "cosine", "m"), 1)],
    );
}

#[test]
fn a_call_of_data() {
    expect_output("`data` is data, and cannot be called in inner:0 outer:0", nothing, |program| {
        vec![call(data(program, b"x", false), 0)]
    });
}

#[test]
fn endless_recursion() {
    expect_output("stack overflow in inner:* inner:1 inner:1 ...", nothing, |_| {
        vec![copy(S0, A0), call(INNER, 1)]
    });
}

#[test]
fn endless_recursion_that_overflows_in_the_allocator() {
    extern "C" fn allocate(_: u64, _: u64, _: u64, _: u64, _: u64, _: u64) -> u64 {
        black_box(Vec::<u8>::with_capacity(5000)).len() as u64
    }
    expect_output("stack overflow in inner:* inner:1 inner:1 ...", allocate, |_| {
        vec![call(HOST, 0), call(INNER, 1)]
    });
}

#[test]
fn a_frame_larger_than_the_stack() {
    expect_output("stack overflow in inner:1 outer:0", nothing, |_| {
        vec![Instruction::constant(1, 1 << 62), Instruction::unary(Opcode::StackPush, 0, 1)]
    });
}

#[test]
fn a_smashed_stack_still_gives_the_innermost_frame() {
    expect_output("unreachable code was reached in inner:*", nothing, |_| {
        // These are the JIT's return address and the interpreter's link to the caller.
        let smash = |offset| Instruction {
            extra: 1,
            ..Instruction::memory(Opcode::StoreU64, 0, Address::at(FRAME, offset))
        };
        vec![smash(24), smash(256), Instruction::new(Opcode::Unreachable)]
    });
}

#[test]
fn an_endless_loop() {
    expect_output("the time limit was reached in inner:1 outer:0", timed_host!(()), |_| {
        vec![call(HOST, 1), Instruction::jump(1)]
    });
}

#[test]
fn an_endless_loop_that_is_mostly_in_the_allocator() {
    let host = timed_host!((0..100).for_each(|_| drop(black_box(Vec::<u8>::with_capacity(5000)))));
    expect_output("the time limit was reached in inner:* outer:0", host, |_| {
        vec![call(HOST, 1), Instruction::jump(0)]
    });
}

#[test]
fn a_host_function_that_never_returns() {
    let host = timed_host!(std::thread::sleep(Duration::from_secs(600)));
    expect_output("the time limit was reached in inner:1 outer:0", host, |_| {
        vec![call(HOST, 1), call(HOST, 1)]
    });
}

#[test]
fn a_limit_that_passed_in_the_host_can_be_lifted() {
    let host = timed_host!({
        let local = 0u8;
        assert!(mizu::is_stack_address(&raw const local as usize));
        assert!(!mizu::is_stack_address(START.as_ptr() as usize));
        std::thread::sleep(2 * LIMIT);
        mizu::set_time_limit(None);
    });
    expect_output("returned 1", host, |_| vec![call(HOST, 1), call(HOST, 1)]);
}

#[test]
fn debug_print_and_halt() {
    let line = "u64 = 5, i64 = 5, f32 = 7e-45, f64 = 2.5e-323";
    expect_output(&format!("{line}\n{line}, binary = 0b101"), nothing, |_| {
        let print = |opcode| Instruction::unary(opcode, 0, 1);
        let prints = [Opcode::DebugPrint, Opcode::DebugPrintBinary].map(print);
        [&[Instruction::constant(1, 5)], &prints[..], &[Instruction::new(Opcode::Halt)]].concat()
    });
}
