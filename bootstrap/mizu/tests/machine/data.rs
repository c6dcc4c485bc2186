//! Data, addresses, and the serialised form.

use mizu::{Address, Data, Error, Instruction, LocationKind, Opcode, Program, Relocation, Symbol};

use crate::support::*;

fn pointers(program: &mut Program, symbol: Symbol, to: &[(Symbol, i32)]) {
    let relocation =
        |(&(symbol, addend), index): (_, u32)| Relocation { offset: 8 * index, symbol, addend };
    let relocations: Vec<_> = to.iter().zip(0u32..).map(relocation).collect();
    let size = 8 * to.len() as u32;
    let data = Data { size, alignment: 64, relocations: &relocations, ..Data::default() };
    program.define_data(symbol, data).unwrap();
}

#[test]
fn relocations_reach_data_functions_and_cycles() {
    let mut program = Program::new();
    let (first, second) = (program.declare("first"), program.declare("second"));
    let text = data(&mut program, b"abc", false);
    let increment = function(&mut program, "increment", 0, &[add(A0, A0, 1), leave()]);
    pointers(&mut program, first, &[(second, 0), (text, 2)]);
    pointers(&mut program, second, &[(first, 0), (increment, 0)]);
    let load = |out, address| Instruction::memory(Opcode::LoadU64, out, address);
    let code = [
        load(S0, Address::of(first, 0)),
        load(A0, Address::at(S0, 0)),
        load(A0, Address::at(A0, 8)),
        Instruction::memory(Opcode::LoadU8, A0, Address::at(A0, 0)),
        load(1, Address::at(S0, 8)),
        Instruction::call_register(Opcode::CallRegister, 1, integers(1)),
        leave(),
    ];
    let main = function(&mut program, "main", 0, &code);
    expect(&program, main, &[], b'd'.into());
    for machine in machines(&program) {
        assert_eq!(machine.address(second).unwrap() as usize % 64, 0);
    }
}

#[test]
fn foreign_data_is_read_in_place() {
    unsafe extern "C" {
        static stdout: u64;
    }
    let mut program = Program::new();
    let symbol = foreign(&mut program, "stdout", "");
    let code = [Instruction::memory(Opcode::LoadU64, A0, Address::of(symbol, 0)), leave()];
    let main = function(&mut program, "main", 0, &code);
    // SAFETY: nothing assigns to `stdout`.
    expect(&program, main, &[], unsafe { stdout });
}

#[test]
fn an_address_maps_back_to_its_symbol() {
    let mut program = Program::new();
    let symbols = [
        (data(&mut program, &[1; 8], false), LocationKind::Constant, 8),
        (data(&mut program, &[2; 8], false), LocationKind::Constant, 8),
        (data(&mut program, &[], true), LocationKind::Variable, 0),
        (data(&mut program, &[0; 3], true), LocationKind::Variable, 3),
        (function(&mut program, "f", 0, &[leave()]), LocationKind::Function, 0),
        (host(&mut program, "g"), LocationKind::Function, 0),
        (foreign(&mut program, "puts", ""), LocationKind::Foreign, 0),
    ];
    for machine in machines(&program) {
        let starts = symbols.map(|(symbol, ..)| machine.address(symbol).unwrap() as usize);
        for ((symbol, kind, size), start) in symbols.into_iter().zip(starts) {
            for address in start..=start + size {
                let found = machine.locate(address).unwrap();
                assert_eq!(
                    (found.symbol, found.kind, found.start, found.size),
                    (symbol, kind, start, size)
                );
            }
            assert_eq!(machine.locate(start + size + 1), None);
        }
        assert_eq!(machine.locate(0), None);
    }
}

#[test]
fn a_failure_to_link_is_an_error_that_names_the_symbol() {
    let mut program = Program::new();
    let cases = [
        (foreign(&mut program, "no_such", "m"), "the library `m` has no symbol `no_such`"),
        (
            foreign(&mut program, "f", "no_such"),
            "cannot load the library `no_such`, needed for `f`",
        ),
        (host(&mut program, "absent"), "there is no host function named `absent`"),
        (program.declare("bare"), "`bare` is declared but not defined"),
        (data(&mut program, &[], false), "`data` is data, and cannot be called"),
        (Symbol(99), "symbol 99 was never declared"),
    ];
    let table = program.declare("table");
    pointers(&mut program, table, &[(cases[0].0, 0)]);
    for machine in machines(&program) {
        for (symbol, message) in cases {
            // SAFETY: nothing runs.
            let error = unsafe { machine.call(symbol, &[]) }.unwrap_err().to_string();
            assert!(error.starts_with(message), "{error}");
        }
        for _ in 0..2 {
            assert_eq!(machine.address(table).unwrap_err().to_string(), cases[0].1);
        }
    }
}

#[test]
fn a_symbol_addressed_before_its_definition_must_be_callable() {
    let mut program = Program::new();
    let early = program.declare("early");
    for machine in machines(&program) {
        let address = machine.address(early).unwrap();
        machine.extend(|program| {
            let refusal = program.define_data(early, Data { alignment: 1, ..Data::default() });
            assert_eq!(refusal, Err(Error::AlreadyAddressed("early".into())));
            define(program, early, 0, &[leave()]);
        });
        assert_eq!((run(&machine, early, &[4]), machine.address(early)), (4, Ok(address)));
    }
}

#[test]
fn data_too_large_for_the_arena_is_an_error() {
    let mut program = Program::new();
    let huge = program.declare("huge");
    let data = Data { size: u32::MAX, alignment: 1, writable: true, ..Data::default() };
    program.define_data(huge, data).unwrap();
    for machine in machines(&program) {
        assert_eq!(machine.address(huge), Err(Error::OutOfSpace("variables")));
    }
}

fn sample() -> Program {
    let mut program = Program::new();
    let (text, table) = (data(&mut program, b"hi\n\0", false), program.declare("table"));
    let puts = foreign(&mut program, "puts", "");
    pointers(&mut program, table, &[(text, 1)]);
    let code = [address_of(A0, table), Instruction::jump(2), call(puts, 1), leave()];
    function(&mut program, "main", 0, &code);
    program
}

#[test]
fn a_loaded_program_grows_as_the_original_would() {
    let mut original = sample();
    let mut loaded = Program::from_bytes(original.to_bytes().leak()).unwrap();
    for program in [&mut original, &mut loaded] {
        function(program, "more", 8, &[leave()]);
    }
    assert_eq!(loaded.to_bytes(), original.to_bytes());
    for symbol in original.symbols() {
        assert_eq!(loaded.name(symbol), original.name(symbol));
        assert_eq!(loaded.definition(symbol).unwrap(), original.definition(symbol).unwrap());
    }
}

#[test]
fn damaged_bytes_are_refused_or_harmless_until_run() {
    let bytes: &[u8] = sample().to_bytes().leak();
    for length in 0..bytes.len() {
        assert!(matches!(Program::from_bytes(&bytes[..length]), Err(Error::Malformed(_))));
    }
    let newer = [&bytes[..4], &[99], &bytes[5..]].concat().leak();
    assert_eq!(
        Program::from_bytes(newer).err(),
        Some(Error::Malformed("another version of Mizu serialised it"))
    );

    let mut random = Random(1);
    for _ in 0..2000 {
        let damaged = bytes.to_vec().leak();
        damaged[random.below(bytes.len())] ^= 1 << random.below(8);
        let Ok(program) = Program::from_bytes(damaged) else { continue };
        program.symbols().for_each(|symbol| _ = (program.name(symbol), program.definition(symbol)));
        let machine = mizu::Machine::new(program, mizu::Engine::Jit).unwrap();
        for symbol in machine.extend(|program| program.symbols()) {
            _ = machine.address(symbol);
        }
    }
}
