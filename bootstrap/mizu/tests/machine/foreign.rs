//! The `ffi::` instructions, and C functions that need more than a call.

use mizu::Program;

use crate::assembly::*;
use crate::support::*;

pub const EDGES: &[fn()] = &[
    missing_libraries_and_symbols_are_named,
    each_type_goes_in_and_comes_back,
    a_variadic_call_takes_twenty_arguments,
    structures_pass_by_value,
    a_bad_description_is_a_trap,
];

/// Leaves in x2 the interface of these types.
fn interface(types: &str) -> String {
    let push = |name| {
        if name == "..." { "ffi::push_variadic;".into() } else { format!("ffi::push_type_{name};") }
    };
    String::from_iter(types.split(", ").map(push)) + "ffi::create_interface x2"
}

/// Checks the result, or the refusal if there is no libffi.
#[track_caller]
fn check(script: Script, arguments: &[u64], expected: u64) {
    if cfg!(feature = "ffi") {
        script.gives(arguments, expected);
    } else {
        let refusal = script.outcome(SCHEDULERS[0], arguments).unwrap_err();
        assert!(refusal.contains("built without its feature `ffi`"), "{refusal}");
    }
}

fn missing_libraries_and_symbols_are_named() {
    let text = "load_address x1 x0 0 1; ffi::load_library x1 x1; load_address x2 x0 0 2
        ffi::load_library_function x12 x1 x2; set_if_not_equal x12 x12 x0; return 1";
    script(&["m", "cos"], text).gives(&[], 1);
    script(&["m", "?cosine"], text).gives(&[], 0);
    script(&["m", "cosine"], text).faults(&[], "the library `m` has no symbol `cosine` at [3]");
    let message = script(&["libabsent.so", "f"], text).outcome(SCHEDULERS[0], &[]).unwrap_err();
    assert!(message.starts_with("cannot load the library `libabsent.so`"), "{message}");
    let stranger = script(&[], "ffi::load_library_function x1 x12 x0; halt");
    stranger.faults(&[5], "not the handle of a library at [0]");
}

fn each_type_goes_in_and_comes_back() {
    extern "C" fn same<T>(value: T) -> T {
        value
    }
    const BITS: u64 = 0x8877_6655_c433_a291;
    for (name, function, expected) in [
        ("i8", same::<i8> as *const (), BITS as i8 as u64),
        ("u8", same::<u8> as _, 0x91),
        ("i16", same::<i16> as _, BITS as i16 as u64),
        ("u16", same::<u16> as _, 0xa291),
        ("i32", same::<i32> as _, BITS as i32 as u64),
        ("u32", same::<u32> as _, 0xc433_a291),
        ("i64", same::<i64> as _, BITS),
        ("u64", same::<u64> as _, BITS),
        ("pointer", same::<usize> as _, BITS),
        ("f32", same::<f32> as _, 0xc433_a291),
        ("f64", same::<f64> as _, BITS),
    ] {
        let types = interface(&format!("{name}, {name}"));
        let text = format!("{types}; ffi::call_with_return x12 x13 x2; return 1");
        check(script(&[], &text), &[BITS, function as u64], expected);
    }
}

fn a_variadic_call_takes_twenty_arguments() {
    let types = interface(&format!("void, pointer, u64, pointer, ..., f64{}", ", i32".repeat(16)));
    let numbers = String::from_iter((16..32).map(|it| format!("load_immediate x{it} {it};")));
    let expected = format!("2.5{}", String::from_iter((16..32).map(|it| format!(" {it}"))));
    let text = format!(
        "{types}; load_address x1 x0 0 1; ffi::load_library_function x1 x0 x1
        load_address x12 x0 0 3; load_immediate x13 99; load_address x14 x0 0 2
        load_constant x15 {}; {numbers} unsafe::pointer_to_register x3 x20; ffi::call x1 x2
        load_address x1 x0 0 5; ffi::load_library_function x1 x0 x1; load_address x13 x0 0 4
        {}; ffi::call_with_return x12 x1 x2; return 1",
        2.5f64.to_bits(),
        interface("i32, pointer, pointer"),
    );
    let format = format!("%.1f{}", " %d".repeat(16));
    check(script(&["snprintf", &format, &"-".repeat(99), &expected, "strcmp"], &text), &[], 0);
}

fn structures_pass_by_value() {
    #[repr(C)]
    struct Three<T>(T, T, T);
    extern "C" fn rotate<T>(Three(a, b, c): Three<T>) -> Three<T> {
        Three(b, c, a)
    }
    let (bytes, words) = ([1u8, 2, 3], [1u64, 2, 3]);
    for (field, function, argument, expected) in [
        ("u8", rotate::<u8> as *const (), bytes.as_ptr() as u64, 0xffff_ffff_ff01_0302),
        ("u64", rotate::<u64> as _, words.as_ptr() as u64, 2),
    ] {
        let three = format!("{field}, {field}, {field}, struct x3");
        let text = format!(
            "load_immediate x3 3; {}; load_constant x1 -1; stack_store_u64 x1 x0
            ffi::call x13 x2; ffi::call_with_return x0 x13 x2
            unsafe::pointer_to_stack x1 x0; ffi::call_with_return x1 x13 x2
            load_u64 x12 x1; return 1",
            interface(&format!("{three}, {three}"))
        );
        check(script(&[], &text), &[argument, function as u64], expected);
    }
}

fn a_bad_description_is_a_trap() {
    for (text, expected) in [
        ("ffi::create_interface x1".into(), "needs a result"),
        (interface("i32, void"), "none of them void"),
        (interface(&["i32"; 22].join(", ")), "at most 20"),
        (interface("i32, i32, ..., f32"), "after `...`"),
        (interface("i32, struct x0"), "needs pushed fields"),
        (interface("void, struct x12"), "needs pushed fields"),
        (interface("struct x12"), "needs pushed fields"),
        ("ffi::call x12 x12".into(), "not the handle of an interface"),
        (interface("void") + "; ffi::call x0 x2", "address 0x0"),
    ] {
        let message =
            script(&[], &format!("{text}; halt")).outcome(SCHEDULERS[0], &[1]).unwrap_err();
        assert!(
            message.contains(if cfg!(feature = "ffi") { expected } else { "libffi" }),
            "{message}"
        );
    }
}

#[test]
#[cfg_attr(not(all(jit, feature = "ffi")), ignore = "needs a feature")]
fn c_calls_back_through_an_interface() {
    let mut program = Program::new();
    let compare = "load_u8 x12 x12; load_u8 x13 x13; subtract x12 x12 x13; return 1";
    function(&mut program, "compare", 0, &assemble(compare));
    foreign(&mut program, "qsort", "");
    let text = format!(
        "{}; move x3 x12; unsafe::pointer_to_register x12 x3; load_immediate x13 4
        load_immediate x14 1; load_address x15 x0 0 1; load_address x1 x0 0 2; ffi::call x1 x2
        move x12 x3; return 1",
        interface("void, pointer, u64, u64, pointer")
    );
    Script::new(program, &text).gives(&[0x0204_0103], 0x0403_0201);
}

#[test]
fn longjmp_works_or_is_refused_by_name() {
    let mut program = Program::new();
    foreign(&mut program, "_setjmp", "");
    foreign(&mut program, "longjmp", "");
    let throw = "move x2 x0; load_immediate x13 7; call 2 2 0; unreachable";
    function(&mut program, "throw", 0, &assemble(throw));
    let text = "
        load_immediate x2 30; stack_push_immediate 512; move x7 x255; move x12 x7; call 1 1 1
        branch_if_not_equal_32 x12 x0 0 9; stack_push_immediate 64; move x12 x7; call 3 1 0
        add_32 x12 x12 x2; add x12 x12 x255; subtract x12 x12 x7; return 1";
    let script = Script::new(program, text);
    for engine in ENGINES {
        let (machine, main) = script.machine(engine.into());
        let expected = match machine.engine() {
            mizu::Engine::Jit => Ok(37),
            _ => Err("`_setjmp` returns twice, which only the JIT supports at [4]".into()),
        };
        assert_eq!(attempt(&machine, main, &[]), expected);
    }
}

#[test]
fn a_weak_symbol_that_is_missing_has_the_address_zero() {
    let mut program = Program::new();
    foreign(&mut program, "?mizu_has_no_such_symbol", "");
    let text = "branch_if_equal x12 x0 0 2; call 1; load_address x12 x0 5 1; return 1";
    Script::new(program, text).gives(&[0], 5).faults(&[1], "address 0x0 at [1]");
}
