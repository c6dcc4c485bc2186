//! Tests written as text, and run under each engine and scheduler with their faults as values.

use std::time::Duration;

use mizu::{
    Executable, Instruction, Machine, Opcode, Operand, Options, Program, Scheduler, Symbol,
};

use crate::support::*;

/// Instructions end at `;` or at the end of a line. Operands are numbers, in the order of the
/// manual, and those at the end may be left out. An address is a base, an offset and a symbol; a
/// call has its symbol, its integer arguments and its integer results.
pub fn assemble(text: &str) -> Vec<Instruction> {
    let lines = text.split([';', '\n']).map(str::trim);
    lines.filter(|line| !line.is_empty() && !line.starts_with('#')).map(instruction).collect()
}

fn instruction(line: &str) -> Instruction {
    let mut words = line.split_whitespace();
    let name = words.next().unwrap();
    let opcode = *Opcode::ALL.iter().find(|it| it.mnemonic() == name).expect(name);
    let mut next =
        || words.next().map_or(0, |it| it.trim_start_matches('x').parse::<i64>().unwrap());
    let mut it = Instruction::new(opcode);
    for operand in opcode.shape().operands() {
        match operand {
            Operand::Out | Operand::OutRead | Operand::Stored | Operand::Results => {
                it.out = next() as u8
            }
            Operand::A | Operand::AWritten => it.a = next() as u8,
            Operand::B | Operand::Arguments => it.b = next() as u8,
            Operand::C => it.c = next() as u8,
            Operand::BPlusImmediate => (it.b, it.immediate) = (next() as u8, next() as i32),
            Operand::Immediate | Operand::Offset => it.immediate = next() as i32,
            Operand::Constant => it = Instruction::constant(it.out, next() as u64),
            Operand::Address => {
                (it.a, it.immediate, it.target) = (next() as u8, next() as i32, next() as u32)
            }
            Operand::Target | Operand::Symbol => it.target = next() as u32,
        }
    }
    assert_eq!(words.next(), None, "{line}");
    it
}

/// A program, as a file. Its entry has 32 bytes of frame.
pub struct Script(Vec<u8>);

pub const SCHEDULERS: [Scheduler; 2] = [Scheduler::System, Scheduler::Deterministic];

/// `strings` become the symbols from 1 up.
pub fn script(strings: &[&str], text: &str) -> Script {
    let mut program = Program::new();
    strings.iter().for_each(|it| _ = data(&mut program, format!("{it}\0").as_bytes(), true));
    Script::new(program, text)
}

impl Script {
    pub fn new(mut program: Program, text: &str) -> Script {
        let entry = function(&mut program, "main", 32, &assemble(text));
        Script(Executable::new(program, entry).to_bytes().unwrap())
    }

    pub fn machine(&self, mut options: Options) -> (std::sync::Arc<Machine>, Symbol) {
        let Executable { program, entry, .. } = Executable::from_bytes(&self.0).unwrap();
        options.time_limit = options.time_limit.or(Some(Duration::from_secs(60)));
        (Machine::new(program, options).unwrap(), entry)
    }

    /// The result, or the fault and the index of its instruction, on which both engines agree.
    #[track_caller]
    pub fn outcome(&self, scheduler: Scheduler, arguments: &[u64]) -> Result<u64, String> {
        let [jit, interpreter] = ENGINES.map(|engine| {
            let (machine, entry) = self.machine(options(engine, scheduler, None));
            attempt(&machine, entry, arguments)
        });
        assert_eq!(jit, interpreter, "{scheduler:?}");
        jit
    }

    #[track_caller]
    pub fn gives(&self, arguments: &[u64], expected: u64) -> &Script {
        assert_eq!(SCHEDULERS.map(|it| self.outcome(it, arguments)), [Ok(expected), Ok(expected)]);
        self
    }

    #[track_caller]
    pub fn faults(&self, arguments: &[u64], ending: &str) -> &Script {
        for scheduler in SCHEDULERS {
            let message = self.outcome(scheduler, arguments).unwrap_err();
            assert!(message.ends_with(ending), "{scheduler:?}: {message}");
        }
        self
    }
}

pub fn attempt(machine: &Machine, entry: Symbol, arguments: &[u64]) -> Result<u64, String> {
    // SAFETY: the tests' programs are sound, but for those that are meant to fault.
    unsafe { machine.run(entry, arguments) }.map_err(|fault| {
        let frames = fault.backtrace.frames.iter().take(3);
        format!("{fault} at {:?}", Vec::from_iter(frames.map(|it| it.instruction)))
    })
}
