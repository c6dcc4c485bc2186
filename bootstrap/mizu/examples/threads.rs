//! Writes a program with two threads to a `.mizu` file, loads it, and runs it deterministically.

use mizu::register::{ZERO, argument};
use mizu::{Executable, FaultKind, Instruction, Machine, Opcode, Options, Program, Scheduler};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (x, channel, thread) = (argument(0), 1, 2);
    let code = [
        Instruction::unary(Opcode::ChannelCreate, channel, ZERO),
        Instruction::with_immediate(Opcode::ForkRelativeImmediate, thread, ZERO, 3),
        Instruction::unary(Opcode::ChannelReceive, x, channel),
        Instruction::returning(1, 0),
        // The new thread sends the square of the argument, unless that is 0.
        Instruction::branch(Opcode::BranchIfEqual, x, ZERO, 0, 7),
        Instruction::binary(Opcode::Multiply, x, x, x),
        Instruction::binary(Opcode::ChannelSend, ZERO, channel, x),
        Instruction::new(Opcode::Halt),
    ];
    let mut program = Program::new();
    let entry = program.add_function("main", &code)?;
    let file = Executable::new(program, entry).to_bytes()?;

    let Executable { program, entry, .. } = Executable::from_bytes(&file)?;
    let mut options = Options::default();
    options.scheduler = Scheduler::Deterministic;
    let machine = Machine::new(program, options)?;
    // SAFETY: the program touches no memory.
    let run = |x| unsafe { machine.run(entry, &[x]) };
    assert_eq!(run(7)?, 49);
    assert_eq!(run(0).unwrap_err().kind, FaultKind::Deadlock);
    Ok(())
}

#[test]
fn runs() {
    main().unwrap();
}
