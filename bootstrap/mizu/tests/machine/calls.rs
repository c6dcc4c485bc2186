//! Calls: between functions, to the host and to C, and back again.

use mizu::register::{FRAME, INCOMING};
use mizu::{Address, Function, Instruction, Line, Machine, Opcode, Program, Signature, Symbol};

use crate::support::*;

fn machine_at<'a>(address: u64) -> &'a Machine {
    // SAFETY: the tests pass the address of the machine that is running them.
    unsafe { &*(address as *const Machine) }
}

fn address(machine: &Machine) -> u64 {
    &raw const *machine as u64
}

#[test]
fn recursion_goes_a_million_deep() {
    let mut program = Program::new();
    let sum = program.declare("sum");
    let code = [
        Instruction::branch(Opcode::BranchIfEqual, A0, 0, 0, 5),
        copy(S0, A0),
        add(A0, A0, -1),
        call(sum, 1),
        Instruction::binary(Opcode::Add, A0, A0, S0),
        leave(),
    ];
    define(&mut program, sum, 0, &code);
    let test = || expect(&program, sum, &[1_000_000], 500_000_500_000);
    mizu::supervise(64 << 20, |fault| panic!("{fault:?}"), test).unwrap();
}

#[test]
fn fifty_million_tail_calls_take_no_stack() {
    let mut program = Program::new();
    let (even, odd) = (program.declare("even"), program.declare("odd"));
    let body = |answer, tail_call| {
        [
            Instruction::branch(Opcode::BranchIfNotEqual, A0, 0, 0, 3),
            Instruction::constant(A0, answer),
            leave(),
            add(A0, A0, -1),
            address_of(S0, even),
            tail_call,
        ]
    };
    define(&mut program, even, 16, &body(1, Instruction::call(Opcode::TailCall, odd, integers(1))));
    let indirect = Instruction::call_register(Opcode::TailCallRegister, S0, integers(1));
    define(&mut program, odd, 160, &body(0, indirect));
    expect(&program, even, &[50_000_001], 0);
}

#[test]
#[cfg_attr(not(feature = "ffi"), ignore = "needs a feature")]
fn snprintf_gets_floats_and_stack_words() {
    let mut program = Program::new();
    let snprintf = foreign(&mut program, "snprintf", "");
    let format = data(&mut program, b"%d %.1f %d %d %.2f %d %d\0", false);
    let signature = Signature { floats: 2, stack_words: 2, ..integers(6) };
    let store = |offset, extra| Instruction {
        extra,
        ..Instruction::memory(Opcode::StoreU64, 0, Address::at(FRAME, offset))
    };
    let mut code = vec![Instruction::constant(A1, 64), address_of(A2, format)];
    code.extend((0..3).map(|index| Instruction::constant(A3 + index, index.into())));
    code.extend([F0, F1].map(|to| Instruction::constant(to, (f64::from(to) / 4.0).to_bits())));
    code.extend([store(0, -3), store(8, 4), Instruction::call(Opcode::Call, snprintf, signature)]);
    code.push(leave());
    let main = function(&mut program, "main", 16, &code);
    for machine in machines(&program) {
        let mut buffer = [0u8; 64];
        let length = run(&machine, main, &[buffer.as_mut_ptr() as u64]) as usize;
        assert_eq!(str::from_utf8(&buffer[..length]), Ok("0 4.5 1 2 4.75 -3 4"));
    }
}

#[test]
#[cfg_attr(not(feature = "ffi"), ignore = "needs a feature")]
fn libm_takes_and_gives_both_float_widths() {
    let signature = Signature { floats: 2, float_results: 1, ..Signature::default() };
    let mut program = Program::new();
    let (pow, powf) = (foreign(&mut program, "pow", "m"), foreign(&mut program, "powf", "m"));
    let code = [
        Instruction::constant(F0, 2f32.to_bits().into()),
        Instruction::constant(F1, 3f32.to_bits().into()),
        Instruction::call(Opcode::Call, powf, signature),
        Instruction::unary(Opcode::ConvertF32ToF64, F0, F0),
        Instruction::constant(F1, 2f64.to_bits()),
        Instruction::call(Opcode::TailCall, pow, signature),
    ];
    let inner = function(&mut program, "inner", 0, &code);
    let code = [
        Instruction::call(Opcode::Call, inner, Signature { floats: 0, ..signature }),
        Instruction::unary(Opcode::ConvertFromF64, A0, F0),
        leave(),
    ];
    let main = function(&mut program, "main", 0, &code);
    expect(&program, main, &[], 64);
}

#[test]
#[cfg_attr(not(feature = "ffi"), ignore = "needs a feature")]
#[cfg(target_arch = "x86_64")]
fn native_code_returns_two_words_of_any_class() {
    #[repr(C)]
    struct Pair<A, B>(A, B);
    extern "C" fn two_integers() -> Pair<u64, u64> {
        Pair(7, 2)
    }
    extern "C" fn two_floats() -> Pair<f64, f64> {
        Pair(f64::from_bits(7), f64::from_bits(2))
    }
    extern "C" fn one_of_each() -> Pair<f64, u64> {
        Pair(f64::from_bits(2), 7)
    }
    for (callee, integer_results, first, second) in [
        (two_integers as *const (), 2, A0, A1),
        (two_floats as *const (), 0, F0, F1),
        (one_of_each as *const (), 1, A0, F0),
    ] {
        let float_results = 2 - integer_results;
        let signature = Signature { integer_results, float_results, ..Signature::default() };
        let code = [
            Instruction::call_register(Opcode::CallRegister, A0, signature),
            Instruction::binary(Opcode::Subtract, A0, first, second),
            leave(),
        ];
        let mut program = Program::new();
        let main = function(&mut program, "main", 0, &code);
        expect(&program, main, &[callee as u64], 5);
    }
}

#[test]
#[cfg_attr(not(jit), ignore = "needs a feature")]
fn c_calls_a_function_by_its_address_from_any_thread() {
    #[repr(C)]
    #[derive(Debug, PartialEq)]
    struct Pair(u64, f64);
    type Mixed = extern "C" fn(u64, u64, u64, u64, u64, u64, f64, u64, u64) -> Pair;
    let code = [
        Instruction::memory(Opcode::LoadU64, A0, Address::at(INCOMING, 8)),
        Instruction::binary(Opcode::Add, A0, A0, 17),
        Instruction::binary(Opcode::AddF64, F0, F0, F0),
        Instruction::returning(1, 1),
    ];
    let mut program = Program::new();
    let symbol = function(&mut program, "mixed", 0, &code);
    for machine in machines(&program) {
        let address = machine.address(symbol).unwrap();
        // SAFETY: the function has this signature.
        let mixed = unsafe { std::mem::transmute::<*mut u8, Mixed>(address) };
        std::thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| assert_eq!(mixed(1, 2, 3, 4, 5, 6, 1.5, 70, 80), Pair(86, 3.0)));
            }
        });
        assert_eq!(machine.address(symbol).unwrap(), address);
    }
}

#[test]
#[cfg_attr(not(jit), ignore = "needs a feature")]
fn qsort_calls_back_and_a_backtrace_sees_through_it() {
    extern "C" fn trace(machine: u64, _: u64, _: u64, _: u64, _: u64, _: u64) -> u64 {
        let frames = machine_at(machine).backtrace().frames;
        let frames: Vec<_> = frames.iter().map(|it| (it.name.as_str(), it.position)).collect();
        assert_eq!(frames, [("compare", 0), ("main", 22)]);
        0
    }
    let mut program = Program::new();
    let (qsort, trace_symbol) = (foreign(&mut program, "qsort", "c"), host(&mut program, "trace"));
    let own_machine = data(&mut program, &[0; 8], true);
    let code = [
        Instruction::memory(Opcode::LoadI32, S0, Address::at(A0, 0)),
        Instruction::memory(Opcode::LoadI32, S1, Address::at(A1, 0)),
        Instruction::memory(Opcode::LoadU64, A0, Address::of(own_machine, 0)),
        call(trace_symbol, 1),
        Instruction::binary(Opcode::Subtract32, A0, S0, S1),
        leave(),
    ];
    let compare = function(&mut program, "compare", 0, &code);
    let code = [
        Instruction::memory(Opcode::StoreU64, A2, Address::of(own_machine, 0)),
        Instruction::constant(A2, 4),
        address_of(A3, compare),
        call(qsort, 4),
        leave(),
    ];
    let lines =
        [(0, 11), (3, 22), (4, 33)].map(|(instruction, position)| Line { instruction, position });
    let main = program.declare("main");
    program.define_function(main, Function { code: &code, frame_size: 0, lines: &lines }).unwrap();
    for machine in machines(&program) {
        machine.register_host("trace", trace);
        let mut numbers = [5, -2, 9, 0, 3];
        run(&machine, main, &[numbers.as_mut_ptr() as u64, 5, address(&machine)]);
        assert_eq!(numbers, [-2, 0, 3, 5, 9]);
        assert_eq!(machine.backtrace().frames, []);
    }
}

#[test]
fn a_host_function_extends_and_reenters_the_machine() {
    const GROW: Symbol = Symbol(1);
    /// Adds a function that calls this again, `depth` times over, and returns the depth.
    extern "C" fn grow(machine: u64, depth: u64, _: u64, _: u64, _: u64, _: u64) -> u64 {
        if depth == 0 {
            return machine_at(machine).backtrace().frames.len() as u64;
        }
        let code = [
            copy(S0, A1),
            add(A1, A1, -1),
            call(GROW, 2),
            Instruction::binary(Opcode::Add, A0, A0, S0),
            leave(),
        ];
        let symbol = machine_at(machine).extend(|program| function(program, "grown", 0, &code));
        run(machine_at(machine), symbol, &[machine, depth])
    }
    let mut program = Program::new();
    assert_eq!(host(&mut program, "grow"), GROW);
    for machine in machines(&program) {
        machine.register_host("grow", grow);
        assert_eq!(run(&machine, GROW, &[address(&machine), 100]), 5050 + 100);
    }
}

#[test]
fn symbols_may_be_defined_after_their_user_has_run() {
    let mut program = Program::new();
    let (later, value) = (program.declare("later"), program.declare("value"));
    let missing = foreign(&mut program, "mizu_has_no_such_symbol", "");
    let code = [
        Instruction::branch(Opcode::BranchIfEqual, A0, 0, 0, 5),
        Instruction::memory(Opcode::LoadU8, A0, Address { index: A0, ..Address::of(value, 1) }),
        call(later, 1),
        Instruction::branch(Opcode::BranchIfNotEqual, A0, 0, 0, 5),
        address_of(A0, missing),
        leave(),
    ];
    let main = function(&mut program, "main", 0, &code);
    for machine in machines(&program) {
        assert_eq!(run(&machine, main, &[0]), 0);
        machine.extend(|program| {
            define(program, later, 0, &[add(A0, A0, 100), leave()]);
            let data =
                mizu::Data { bytes: &[1, 2, 3], size: 3, alignment: 1, ..Default::default() };
            program.define_data(value, data).unwrap();
        });
        assert_eq!(run(&machine, main, &[1]), 103);
    }
}

#[test]
fn linking_keeps_errno() {
    let mut program = Program::new();
    let close = foreign(&mut program, "close", "");
    let errno = foreign(&mut program, "__errno_location", "");
    let missing = foreign(&mut program, "f", "mizu_has_no_such_library");
    let code = [
        call(errno, 0),
        Instruction::memory(Opcode::LoadI32, A0, Address::at(A0, 0)),
        leave(),
        address_of(A0, missing),
        leave(),
    ];
    let read_errno = function(&mut program, "read_errno", 0, &code);
    let main = function(&mut program, "main", 0, &[call(close, 1), call(read_errno, 0), leave()]);
    expect(&program, main, &[u64::MAX], libc::EBADF as u64);
}

#[test]
#[cfg_attr(not(all(jit, feature = "ffi")), ignore = "needs a feature")]
fn a_long_double_comes_from_c_and_goes_back() {
    let extended = |it| Instruction { out: 2, extra: Instruction::EXTENDED, ..it };
    let mut program = Program::new();
    let (strtold, text) =
        (foreign(&mut program, "strtold", ""), data(&mut program, b"-3\0", false));
    let code = [address_of(A0, text), copy(A1, 0), extended(call(strtold, 2)), extended(leave())];
    let parse = function(&mut program, "parse", 0, &code);
    let code = [
        extended(Instruction::call_register(Opcode::CallRegister, A0, integers(0))),
        Instruction::binary(Opcode::BitwiseOr, A0, A0, A1),
        leave(),
    ];
    let main = function(&mut program, "main", 0, &code);
    // Another machine's function is native code to this one. Ten calls would fill the x87 stack.
    for (outer, inner) in machines(&program).iter().zip(machines(&program).iter().rev()) {
        for _ in 0..10 {
            let parse = inner.address(parse).unwrap() as u64;
            assert_eq!(run(outer, main, &[parse]), 0xc000_0000_0000_c000);
        }
    }
}

#[test]
fn each_thread_has_its_own_copy_of_thread_local_data() {
    let mut program = Program::new();
    let counter = data(&mut program, &[40], false);
    let code = [
        Instruction { target: counter.0, ..Instruction::unary(Opcode::ThreadAddress, 1, 0) },
        Instruction::memory(Opcode::LoadU8, A0, Address::at(1, 0)),
        add(A0, A0, 1),
        Instruction::memory(Opcode::StoreU8, A0, Address::at(1, 0)),
        leave(),
    ];
    let next = function(&mut program, "next", 0, &code);
    for machine in &machines(&program) {
        let count = || assert_eq!([(); 2].map(|()| run(machine, next, &[])), [41, 42]);
        count();
        std::thread::scope(|scope| _ = scope.spawn(count));
    }
}
