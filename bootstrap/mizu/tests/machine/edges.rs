//! Each computing instruction, on edge values and in each class of register, against Rust.
//!
//! The expected values go by an instruction's name, so they check the table's operations too.

use mizu::{Address, Instruction, Opcode, Operation, Program, Shape, register::FRAME};

use crate::assembly::{Script, assemble, script};
use crate::support::*;

pub const EDGES: &[fn()] = &[
    computing_instructions_match_rust,
    loads_extend_and_stores_truncate,
    select_tests_its_own_width,
    a_jump_table_takes_its_entry_or_falls_past,
    the_stack_and_the_heap_work_in_the_core_style,
    atomics_give_the_old_value_and_leave_the_new,
    constants_fill_all_64_bits,
    calls_by_symbol_and_by_address,
];

#[rustfmt::skip]
const INTEGERS: &[u64] = &[
    0, 1, 2, 7, 31, 32, 63, 64, 65, 0x7f, 0x80, 0xff, 0x8000, 0x7fff_ffff, 0x8000_0000, 0xffff_ffff,
    1 << 32, 0x1234_5678_9abc_def0, (1 << 53) + 1, i64::MAX as u64, 1 << 63, 0x8000_0080_0000_0001,
    0xffff_ffff_8000_0000, u64::MAX - 1, u64::MAX,
];
#[rustfmt::skip]
const FLOATS: &[f64] = &[
    0.0, -0.0, 1.0, -1.0, 0.1, -0.75, 2.5, 1e-40, 5e-324, 16_777_217.0, 9.3e18, -9.3e18, 1.9e19,
    9_223_372_036_854_775_808.0, -9_223_372_036_854_775_808.0, 3e38, f64::MAX, f64::INFINITY,
    f64::NEG_INFINITY, f64::NAN, -f64::NAN,
];
const IMMEDIATES: &[i32] = &[0, 1, -1, 32, 127, 128, -129, i32::MAX, i32::MIN];
/// `out`, `a` and `b`: each class, rcx and rdx, which some x86 instructions need, and overlaps.
#[rustfmt::skip]
const REGISTERS: &[[u8; 3]] = &[
    [1, 2, 3], [2, 2, 1], [3, 1, 3], [14, 15, 14], [15, 14, 15], [14, 14, 15], [15, 15, 14],
    [13, 13, 12], [40, 41, 42], [26, 27, 28], [18, 31, 18], [31, 31, 40], [8, 19, 16], [4, 200, 30],
];

macro_rules! integer_oracle {
    ($name:ident, $unsigned:ty, $signed:ty) => {
        fn $name(name: &str, a: u64, b: u64) -> Option<u64> {
            let (a, b, x, y) = (a as $unsigned, b as $unsigned, a as $signed, b as $signed);
            let bits = <$unsigned>::BITS;
            let result: $unsigned = match name {
                "add" => a.wrapping_add(b),
                "subtract" => a.wrapping_sub(b),
                "multiply" => a.wrapping_mul(b),
                "multiply_high" => (a as u128 * b as u128 >> bits) as _,
                "multiply_high_signed" => (x as i128 * y as i128 >> bits) as _,
                "divide" => a.checked_div(b)?,
                "modulus" => a.checked_rem(b)?,
                "divide_signed" => (y != 0).then(|| x.wrapping_div(y))? as _,
                "modulus_signed" => (y != 0).then(|| x.wrapping_rem(y))? as _,
                "shift_left" => a.wrapping_shl(b as u32),
                "shift_right" => a.wrapping_shr(b as u32),
                "shift_right_arithmetic" => x.wrapping_shr(b as u32) as _,
                "rotate_left" => a.rotate_left(b as u32),
                "bitwise_and" => a & b,
                "bitwise_or" => a | b,
                "bitwise_xor" => a ^ b,
                "bitwise_not" => !a,
                "negate" => a.wrapping_neg(),
                "byte_swap" => a.swap_bytes(),
                "count_ones" => a.count_ones().into(),
                "count_leading_zeros" => a.leading_zeros().into(),
                "count_trailing_zeros" => a.trailing_zeros().into(),
                "move" | "convert_to_u64" => a,
                "convert_to_u8" => a as u8 as _,
                "convert_to_u16" => a as u16 as _,
                "convert_to_u32" => a as u32 as _,
                "convert_to_i8" => a as i8 as _,
                "convert_to_i16" => a as i16 as _,
                "convert_to_i32" => a as i32 as _,
                "equal" => (a == b).into(),
                "not_equal" => (a != b).into(),
                "less" => (a < b).into(),
                "less_equal" => (a <= b).into(),
                "greater" => (a > b).into(),
                "greater_equal" => (a >= b).into(),
                "less_signed" => (x < y).into(),
                "less_equal_signed" => (x <= y).into(),
                "greater_signed" => (x > y).into(),
                "greater_equal_signed" => (x >= y).into(),
                "any_bits" => (a & b != 0).into(),
                "no_bits" => (a & b == 0).into(),
                _ => panic!("no expected values for {name}"),
            };
            Some(result as u64)
        }
    };
}
integer_oracle!(expected_32, u32, i32);
integer_oracle!(expected_64, u64, i64);

macro_rules! float_oracle {
    ($name:ident, $float:ty, $other:ty) => {
        fn $name(name: &str, a: u64, b: u64) -> Option<u64> {
            let (x, y) = (<$float>::from_bits(a as _), <$float>::from_bits(b as _));
            let float = |value: $float| value.to_bits() as u64;
            let order = x.partial_cmp(&y);
            Some(match name {
                "add" => float(x + y),
                "subtract" => float(x - y),
                "multiply" => float(x * y),
                "divide" => float(x / y),
                "max" => float(if x < y { y } else { x }),
                "min" => float(if y < x { y } else { x }),
                "sqrt" => float(x.sqrt()),
                "negate" => float(-x),
                "absolute" => float(x.abs()),
                "convert_to" => float(a as _),
                "convert_signed_to" => float(a as i64 as _),
                "convert_f32_to" | "convert_f64_to" => float(<$other>::from_bits(a as _) as _),
                "convert_from" => x as u64,
                "convert_signed_from" => x as i64 as u64,
                "equal" => (x == y).into(),
                "not_equal" => (x != y).into(),
                "less" => (x < y).into(),
                "greater_equal" => (x >= y).into(),
                "not_less" => order.is_none_or(|order| order.is_ge()).into(),
                "not_greater_equal" => order.is_none_or(|order| order.is_lt()).into(),
                "negative" => x.is_sign_negative().into(),
                "positive" => x.is_sign_positive().into(),
                "infinity" => x.is_infinite().into(),
                "nan" => x.is_nan().into(),
                _ => panic!("no expected values for {name}"),
            })
        }
    };
}
float_oracle!(expected_f32, f32, f64);
float_oracle!(expected_f64, f64, f32);

/// `None` for a division by zero.
fn expected(opcode: Opcode, a: u64, b: u64) -> Option<u64> {
    let name = opcode.name().trim_start_matches("set_if_").trim_start_matches("branch_if_");
    match name.rsplit_once('_') {
        Some((name, "32")) => expected_32(name, a, b),
        Some((name, "f32")) => expected_f32(name, a, b),
        Some((name, "f64")) => expected_f64(name, a, b),
        _ => expected_64(name, a, b),
    }
}

/// Drops what is unspecified: the upper half of an f32, and which NaN arithmetic gives.
fn specified(opcode: Opcode, bits: u64) -> u64 {
    use Operation::*;
    match opcode.operation() {
        FloatBinary(_, width) | FloatUnary(_, width) | ToFloat(_, width) | ResizeFloat(width) => {
            let value = match width as u32 {
                32 => f32::from_bits(bits as u32).into(),
                _ => f64::from_bits(bits),
            };
            if value.is_nan() { f64::NAN } else { value }.to_bits()
        }
        _ => bits,
    }
}

fn values(opcode: Opcode) -> Vec<u64> {
    let mut values = INTEGERS.to_vec();
    if opcode.name().contains("_f32") {
        values.extend(FLOATS.iter().map(|&x| 0xdead << 32 | u64::from((x as f32).to_bits())));
    }
    if opcode.name().contains("_f64") {
        values.extend(FLOATS.iter().map(|x| x.to_bits()));
    }
    values
}

/// A function of two arguments that applies `instruction` to them.
fn harness(instruction: Instruction, [out, a, b]: [u8; 3]) -> Vec<Instruction> {
    let mut code = vec![copy(100, A0), copy(101, A1), copy(a, 100), copy(b, 101)];
    if matches!(
        Opcode::ALL[instruction.opcode as usize].shape(),
        Shape::Branch | Shape::FloatBranch
    ) {
        code.push(Instruction { out: 0, target: 7, ..instruction });
        code.extend([Instruction::constant(A0, 0), leave(), Instruction::constant(A0, 1), leave()]);
    } else {
        code.extend([instruction, copy(A0, out), leave()]);
    }
    code
}

fn check(opcode: Opcode) {
    let takes_b = opcode.shape() != Shape::Unary;
    let takes_immediate = matches!(opcode.shape(), Shape::Binary | Shape::Branch);
    let mut forms: Vec<_> = REGISTERS.iter().map(|&registers| (registers, 0)).collect();
    for (index, &immediate) in IMMEDIATES.iter().enumerate().filter(|_| takes_immediate) {
        let [out, a, b] = REGISTERS[index];
        forms.extend([([out, a, 0], immediate), ([out, a, b], immediate)]);
    }
    forms.extend([([1, 0, 2], 0), ([26, 0, 27], 0), ([26, 27, 0], 0)]);

    let mut program = Program::new();
    let cases = forms.into_iter().map(|(registers @ [out, a, b], immediate)| {
        let plain = Instruction::binary(opcode, out, a, if takes_b { b } else { 0 });
        let instruction = Instruction { immediate, ..plain };
        (instruction, function(&mut program, "edge", 0, &harness(instruction, registers)))
    });
    let cases: Vec<_> = cases.collect();
    let values = values(opcode);
    for (machine, engine) in machines(&program).iter().zip(ENGINES) {
        for &(instruction, symbol) in &cases {
            for (&x, &y) in values.iter().flat_map(|x| values.iter().map(move |y| (x, y))) {
                let a = if instruction.a == 0 { 0 } else { x };
                let b = if instruction.b == 0 { 0 } else { y };
                let b = b.wrapping_add_signed(instruction.immediate.into());
                let Some(expected) = expected(opcode, a, b) else { continue };
                assert_eq!(
                    specified(opcode, run(machine, symbol, &[x, y])),
                    specified(opcode, expected),
                    "{engine:?}: {opcode:?} {instruction:?} on {x:#x} and {y:#x}"
                );
            }
        }
    }
}

fn computing_instructions_match_rust() {
    for &opcode in Opcode::ALL {
        let shapes =
            [Shape::Unary, Shape::Binary, Shape::FloatBinary, Shape::Branch, Shape::FloatBranch];
        if shapes.contains(&opcode.shape()) && opcode.operation().evaluate(1, 1).is_some() {
            check(opcode);
        }
    }
}

fn loads_extend_and_stores_truncate() {
    use Opcode::*;
    const VALUE: u64 = 0x8877_6655_c433_a291;
    let loads = [
        (LoadU8, 0x91),
        (LoadU16, 0xa291),
        (LoadU32, 0xc433_a291),
        (LoadU64, VALUE),
        (LoadI8, VALUE as i8 as u64),
        (LoadI16, VALUE as i16 as u64),
        (LoadI32, VALUE as i32 as u64),
        (LoadF32, 0xc433_a291),
        (LoadF64, VALUE),
    ];
    let stores = [
        (StoreU8, 8),
        (StoreU16, 16),
        (StoreU32, 32),
        (StoreU64, 64),
        (StoreF32, 32),
        (StoreF64, 64),
    ];
    let place = Address::at(FRAME, 3);
    for register in [1, 13, 26, 40] {
        let check = |store: Instruction, load, expected| {
            let code = [
                copy(register, A0),
                Instruction::memory(StoreU64, 0, place),
                store,
                Instruction::memory(load, register, place),
                copy(A0, register),
                leave(),
            ];
            let mut program = Program::new();
            let symbol = function(&mut program, "memory", 16, &code);
            expect(&program, symbol, &[VALUE], expected);
        };
        for (load, expected) in loads {
            check(Instruction::memory(StoreU64, register, place), load, expected);
        }
        for (store, bits) in stores {
            let mask = u64::MAX >> (64 - bits);
            check(Instruction::memory(store, register, place), LoadU64, VALUE & mask);
            let constant = Instruction { extra: -2, ..Instruction::memory(store, 0, place) };
            check(constant, LoadU64, mask - 1);
        }
    }
}

fn select_tests_its_own_width() {
    for (opcode, expected) in [(Opcode::Select, u64::MAX), (Opcode::Select32, 9)] {
        let code = [Instruction { c: A2, ..Instruction::binary(opcode, A0, A0, A1) }, leave()];
        let mut program = Program::new();
        let symbol = function(&mut program, "select", 0, &code);
        expect(&program, symbol, &[u64::MAX, 9, 1 << 32], expected);
        expect(&program, symbol, &[u64::MAX, 9, 2], u64::MAX);
        expect(&program, symbol, &[u64::MAX, 9, 0], 9);
    }
}

fn a_jump_table_takes_its_entry_or_falls_past() {
    let entry = |target| Instruction { target, ..Instruction::new(Opcode::TableEntry) };
    let mut code =
        vec![Instruction::with_immediate(Opcode::JumpTable, 0, A0, 2), entry(7), entry(5)];
    code.extend([10, 11, 12].into_iter().flat_map(|n| [Instruction::constant(A0, n), leave()]));
    let mut program = Program::new();
    let symbol = function(&mut program, "table", 0, &code);
    for (index, expected) in [(0, 12), (1, 11), (2, 10), (1 << 32, 10), (u64::MAX, 10)] {
        expect(&program, symbol, &[index], expected);
    }
}

fn the_stack_and_the_heap_work_in_the_core_style() {
    use Opcode::*;
    let immediate = |opcode, out, value| Instruction::with_immediate(opcode, out, 0, value);
    let mut program = Program::new();
    let clobber = [Instruction::memory(StoreU64, 0, Address::at(FRAME, 56)), leave()];
    let clobber = function(&mut program, "clobber", 64, &clobber);
    let code = [
        immediate(LoadImmediate, 1, -2),
        immediate(LoadUpperImmediate, 1, 5),
        immediate(LoadImmediate, 7, 8),
        immediate(StackPushImmediate, 0, 12),
        Instruction::binary(StackStoreU64, 0, 1, 0),
        Instruction::unary(StackPush, 0, 7),
        call(clobber, 0),
        // Copy the pushed word to the heap, and from there to the top of the stack.
        Instruction::unary(Allocate, 8, 7),
        Instruction::unary(PointerToStack, 9, 7),
        Instruction::binary(CopyMemory, 8, 9, 7),
        Instruction::binary(CopyMemory, FRAME, 8, 7),
        Instruction::binary(FreeAllocated, 0, 8, 7),
        Instruction::unary(StackLoadF64, A0, 0),
        Instruction::binary(StackStoreF64, 0, 0, 8),
        Instruction::unary(StackLoadU8, A1, 0),
        Instruction::unary(StackPop, 0, 7),
        Instruction::unary(StackLoadU16, A2, 0),
        immediate(StackPopImmediate, 0, 12),
        // Add 0xfffe, eight times.
        immediate(JumpRelativeImmediate, 0, 3),
        Instruction::binary(Add, A0, A0, A2),
        add(A1, A1, -1),
        Instruction::with_immediate(BranchRelativeImmediate, 0, A1, -2),
        leave(),
    ];
    let symbol = function(&mut program, "core", 0, &code);
    expect(&program, symbol, &[], 0x5_ffff_fffe + 8 * 0xfffe);
}

fn atomics_give_the_old_value_and_leave_the_new() {
    use Opcode::*;
    type Update = fn(old: u64, b: u64, c: u64) -> u64;
    let updates: [([Opcode; 2], Update); 4] = [
        ([AtomicLoad, AtomicLoad32], |old, _, _| old),
        ([AtomicExchange, AtomicExchange32], |_, b, _| b),
        ([AtomicAdd, AtomicAdd32], |old, b, _| old.wrapping_add(b)),
        ([CompareExchange, CompareExchange32], |old, b, c| if old == b { c } else { old }),
    ];
    const NEW: u64 = 0xfedc_ba98_8765_4321;
    for (opcodes, update) in updates {
        for (opcode, mask) in opcodes.into_iter().zip([u64::MAX, u32::MAX.into()]) {
            for [out, a, b, c] in [[1, 2, 3, 14], [14, 14, 15, 40], [26, 40, 14, 27]] {
                let mut code = vec![copy(100, A0), copy(101, A1), copy(a, 100), copy(b, 101)];
                let count = opcode.shape().operands().len();
                code.push(Instruction::constant(c, NEW));
                let (b, c) = (if count > 2 { b } else { 0 }, if count > 3 { c } else { 0 });
                code.push(Instruction { c, ..Instruction::binary(opcode, out, a, b) });
                code.extend([Instruction::new(Fence), copy(A0, out), leave()]);
                let mut program = Program::new();
                let symbol = function(&mut program, "atomic", 0, &code);
                for machine in machines(&program) {
                    for (&old, &b) in INTEGERS.iter().flat_map(|x| INTEGERS.iter().zip([x; 99])) {
                        let mut word = old;
                        assert_eq!(run(&machine, symbol, &[&raw mut word as u64, b]), old & mask);
                        assert_eq!(word, old & !mask | update(old & mask, b & mask, NEW) & mask);
                    }
                }
            }
        }
    }
}

fn constants_fill_all_64_bits() {
    for (text, expected) in [
        ("load_immediate x12 -1", 0xffff_ffff),
        ("load_upper_immediate x12 -2147483648", 0x8000_0000_ffff_ffff),
        ("load_upper_immediate x12 0", 0xffff_ffff),
        ("load_constant x12 -9223372036854775808", 1 << 63),
        ("load_constant x0 5; load_address x12 x0 -1", u64::MAX),
        ("unsafe::allocate x12 x12; unsafe::copy_memory x12 x12 x0; unsafe::free_allocated x12", 0),
    ] {
        script(&[], &format!("{text}; return 1")).gives(&[u64::MAX], expected);
    }
}

fn calls_by_symbol_and_by_address() {
    for call in ["call 1", "call_register x1", "tail_call 1", "tail_call_register x1"] {
        let mut program = Program::new();
        function(&mut program, "outer_two", 0, &assemble("subtract x12 x12 x17; return 1"));
        let text = format!("load_address x1 x0 0 1; {call} 6 1; return 1");
        Script::new(program, &text).gives(&[0, 9, 9, 9, 9, 1], u64::MAX);
    }
}
