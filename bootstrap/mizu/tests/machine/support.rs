//! Short ways to build and run a test's program.

use std::cell::RefCell;
use std::collections::HashSet;
use std::time::Duration;

use mizu::{
    Data, Engine, Function, Instruction, Machine, Opcode, Options, Program, Scheduler, Signature,
    Symbol,
};

pub const ENGINES: [Engine; 2] = [Engine::Jit, Engine::Interpreter];

pub const A0: u8 = 12;
pub const A1: u8 = 13;
pub const A2: u8 = 14;
pub const A3: u8 = 15;
pub const F0: u8 = 18;
pub const F1: u8 = 19;
pub const S0: u8 = 2;
pub const S1: u8 = 3;

thread_local! {
    /// The opcodes of all the functions that this test has defined.
    pub static DEFINED: RefCell<HashSet<u16>> = RefCell::default();
}

pub fn define(program: &mut Program, symbol: Symbol, frame_size: u32, code: &[Instruction]) {
    DEFINED.with_borrow_mut(|defined| defined.extend(code.iter().map(|it| it.opcode)));
    program.define_function(symbol, Function { code, frame_size, lines: &[] }).unwrap();
}

pub fn function(program: &mut Program, name: &str, size: u32, code: &[Instruction]) -> Symbol {
    let symbol = program.declare(name);
    define(program, symbol, size, code);
    symbol
}

pub fn data(program: &mut Program, bytes: &[u8], writable: bool) -> Symbol {
    let symbol = program.declare("data");
    let data = Data { bytes, size: bytes.len() as u32, alignment: 8, writable, relocations: &[] };
    program.define_data(symbol, data).unwrap();
    symbol
}

pub fn foreign(program: &mut Program, name: &str, library: &str) -> Symbol {
    let symbol = program.declare(name);
    program.define_foreign(symbol, name, library).unwrap();
    symbol
}

pub fn host(program: &mut Program, name: &str) -> Symbol {
    program.add_host(name).unwrap()
}

/// The signature of a function from this many integers to one.
pub fn integers(integers: u8) -> Signature {
    Signature::integers(integers)
}

pub fn call(callee: Symbol, arguments: u8) -> Instruction {
    Instruction::call(Opcode::Call, callee, integers(arguments))
}

pub fn copy(out: u8, a: u8) -> Instruction {
    Instruction::unary(Opcode::Move, out, a)
}

pub fn add(out: u8, a: u8, immediate: i32) -> Instruction {
    Instruction::with_immediate(Opcode::Add, out, a, immediate)
}

pub fn address_of(out: u8, symbol: Symbol) -> Instruction {
    Instruction::memory(Opcode::LoadAddress, out, mizu::Address::of(symbol, 0))
}

pub fn leave() -> Instruction {
    Instruction::returning(1, 0)
}

/// A machine for each engine, each loaded from the program's serialised form.
pub fn machines(program: &Program) -> [std::sync::Arc<Machine>; 2] {
    let bytes: &'static [u8] = program.to_bytes().leak();
    ENGINES.map(|engine| Machine::new(Program::from_bytes(bytes).unwrap(), engine).unwrap())
}

pub fn run(machine: &Machine, symbol: Symbol, arguments: &[u64]) -> u64 {
    // SAFETY: the tests' programs are sound, but for those that are meant to fault.
    unsafe { machine.call(symbol, arguments) }.unwrap()
}

#[track_caller]
pub fn expect(program: &Program, symbol: Symbol, arguments: &[u64], expected: u64) {
    for (machine, engine) in machines(program).iter().zip(ENGINES) {
        assert_eq!(run(machine, symbol, arguments), expected, "{engine:?}");
    }
}

/// SplitMix64.
pub struct Random(pub u64);

impl Random {
    pub fn word(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    pub fn below(&mut self, limit: usize) -> usize {
        self.word() as usize % limit
    }

    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }
}

pub fn options(engine: Engine, scheduler: Scheduler, time_limit: Option<Duration>) -> Options {
    let mut options = Options::from(engine);
    (options.scheduler, options.time_limit) = (scheduler, time_limit);
    options
}
