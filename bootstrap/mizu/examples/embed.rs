//! Builds a program, gives it a host function and a new instruction, and catches its trap.

use mizu::register::argument;
use mizu::{Engine, Instruction, Machine, Opcode, Program, Signature};

extern "C" fn double(x: u64, _: u64, _: u64, _: u64, _: u64, _: u64) -> u64 {
    2 * x
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut program = Program::new();
    let (power, twice) = (program.add_host("power")?, program.add_host("double")?);
    let (x, y) = (argument(0), argument(1));
    let code = [
        Instruction::custom(power, x, x, y),
        Instruction::call(Opcode::Call, twice, Signature::integers(1)),
        Instruction::returning(1, 0),
    ];
    let main = program.add_function("main", &code)?;

    let machine = Machine::new(program, Engine::Jit)?;
    machine.register_host("double", double);
    machine.register_instruction("power", |a, b| a.checked_pow(b as u32).ok_or("too large".into()));

    // SAFETY: the program touches no memory.
    let run = |x, y| unsafe { machine.run(main, &[x, y]) };
    assert_eq!(run(3, 4)?, 162);
    let fault = run(3, 400).unwrap_err();
    assert_eq!(format!("{fault} in {}", fault.backtrace.frames[0].name), "too large in main");
    Ok(())
}

#[test]
fn runs() {
    main().unwrap();
}
