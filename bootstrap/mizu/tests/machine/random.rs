//! Seeded random programs give the same result on both engines.
//!
//! The generator uses only what is specified: it sets each register before reading it, sets
//! again those that a call destroys, and replaces the NaNs that arithmetic gives.

use std::collections::HashSet;

use mizu::operation::{Operator, Width};
use mizu::register::{ARGUMENTS, FLOAT_ARGUMENTS, FRAME, INCOMING};
use mizu::{Address, Instruction, Opcode, Operation, Program, Shape, Signature, Symbol};

use crate::support::*;

const PROGRAMS: u64 = 3000;
const FUNCTIONS: usize = 4;
/// Frames start with room for stack words, and then have this many bytes to play with.
const OUTGOING: i32 = 32;
const SCRATCH: i32 = 192;
const COUNTER: u8 = 252;
const HASH: u8 = 253;

struct Generator<'a> {
    random: &'a mut Random,
    callees: &'a [(Symbol, Signature)],
    signature: Signature,
    global: Symbol,
    registers: Vec<u8>,
    code: Vec<Instruction>,
}

fn random_signature(random: &mut Random) -> Signature {
    let (integer_results, float_results) =
        random.pick(&[(0, 0), (1, 0), (2, 0), (0, 1), (0, 2), (1, 1)]);
    Signature {
        integers: random.below(7) as u8,
        floats: random.below(9) as u8,
        stack_words: random.pick(&[0, 0, 1, 4]),
        integer_results,
        float_results,
    }
}

fn passed(integers: u8, floats: u8) -> impl Iterator<Item = u8> {
    ARGUMENTS.take(integers.into()).chain(FLOAT_ARGUMENTS.take(floats.into()))
}

impl Generator<'_> {
    fn emit(&mut self, instruction: Instruction) {
        self.code.push(instruction);
    }

    fn register(&mut self) -> u8 {
        self.random.pick(&self.registers)
    }

    fn register_or_zero(&mut self) -> u8 {
        if self.random.below(8) == 0 { 0 } else { self.register() }
    }

    fn value(&mut self) -> u64 {
        let word = self.random.word();
        let float = (word % 2000) as f64 / 8.0 - 100.0;
        let single = (float as f32).to_bits().into();
        self.random.pick(&[word, word >> 32, word % 70, !(word % 3), float.to_bits(), single, 0])
    }

    fn mix(&mut self, register: u8) {
        self.emit(Instruction::with_immediate(Opcode::Multiply, HASH, HASH, 0x2545_f491));
        self.emit(Instruction::with_immediate(Opcode::RotateLeft, HASH, HASH, 23));
        self.emit(Instruction::binary(Opcode::Add, HASH, HASH, register));
    }

    fn refresh(&mut self, register: u8) {
        let value = self.value();
        self.emit(Instruction::constant(register, value));
        if self.random.below(3) == 0 {
            self.emit(Instruction::binary(Opcode::BitwiseXor, register, register, HASH));
        }
    }

    fn function(&mut self) {
        let Signature { integers, floats, stack_words, .. } = self.signature;
        self.emit(Instruction::constant(HASH, 1));
        passed(integers, floats).for_each(|register| self.mix(register));
        for word in 0..i32::from(stack_words) {
            self.emit(Instruction::memory(Opcode::LoadU64, 1, Address::at(INCOMING, 8 * word)));
            self.mix(1);
        }
        if self.random.below(4) == 0 {
            self.emit(Instruction::with_immediate(Opcode::StackPushImmediate, 0, 0, 4800));
        }
        self.registers.clone().into_iter().for_each(|register| self.refresh(register));
        let scratch = (OUTGOING..OUTGOING + SCRATCH).step_by(8).map(|at| Address::at(FRAME, at));
        for address in scratch.clone() {
            self.emit(Instruction::memory(Opcode::StoreU64, HASH, address));
        }

        self.emit(Instruction::constant(COUNTER, 3));
        let head = self.code.len() as u32;
        self.block(12, 2);
        self.registers.clone().into_iter().for_each(|register| self.mix(register));
        self.emit(add(COUNTER, COUNTER, -1));
        self.emit(Instruction::branch(Opcode::BranchIfNotEqual, COUNTER, 0, 0, head));

        let global = (0..SCRATCH).step_by(8).map(|at| Address::of(self.global, at));
        for address in scratch.chain(global.collect::<Vec<_>>()) {
            self.emit(Instruction::memory(Opcode::LoadU64, 1, address));
            self.mix(1);
        }
        self.emit(Instruction::memory(Opcode::StoreU64, HASH, Address::of(self.global, 0)));
        self.finish();
    }

    fn finish(&mut self) {
        let own = self.signature;
        let fits = |callee: &&(Symbol, Signature)| {
            let Signature { integer_results, float_results, stack_words, .. } = callee.1;
            (integer_results, float_results) == (own.integer_results, own.float_results)
                && stack_words <= own.stack_words
        };
        if let Some(&callee) = self.callees.iter().find(fits) {
            return self.transfer(callee, INCOMING, Opcode::TailCall, Opcode::TailCallRegister);
        }
        for register in passed(own.integer_results, own.float_results) {
            self.emit(add(register, HASH, register.into()));
        }
        self.emit(Instruction::returning(own.integer_results, own.float_results));
    }

    fn transfer(
        &mut self,
        callee: (Symbol, Signature),
        stack: u8,
        direct: Opcode,
        indirect: Opcode,
    ) {
        let (symbol, signature) = callee;
        for word in 0..i32::from(signature.stack_words) {
            let value = self.register();
            self.emit(Instruction::memory(Opcode::StoreU64, value, Address::at(stack, 8 * word)));
        }
        for register in passed(signature.integers, signature.floats) {
            let value = self.register();
            self.emit(copy(register, value));
        }
        if self.random.below(2) == 0 {
            return self.emit(Instruction::call(direct, symbol, signature));
        }
        let pointer = self.random.pick(&[1, 28, 251]);
        self.emit(address_of(pointer, symbol));
        self.emit(Instruction::call_register(indirect, pointer, signature));
    }

    fn call(&mut self) {
        let callee = self.random.pick(self.callees);
        self.transfer(callee, FRAME, Opcode::Call, Opcode::CallRegister);
        passed(callee.1.integer_results, callee.1.float_results)
            .for_each(|result| self.mix(result));
        for register in self.registers.clone() {
            if register == 1 || (12..32).contains(&register) {
                self.refresh(register);
            }
        }
    }

    fn block(&mut self, longest: usize, depth: u32) {
        for _ in 0..=self.random.below(longest) {
            let opcode = self.random.pick(Opcode::ALL);
            match opcode.shape() {
                _ if self.random.below(30) == 0 && !self.callees.is_empty() => self.call(),
                Shape::Branch | Shape::FloatBranch | Shape::BranchRelative | Shape::Jump
                    if depth > 0 && opcode != Opcode::TableEntry =>
                {
                    self.conditional(opcode, depth - 1);
                }
                Shape::Table if depth > 0 => self.table(depth - 1),
                _ => self.straight(opcode),
            }
        }
    }

    /// An instruction with random values in the fields that its shape uses.
    fn filled(&mut self, opcode: Opcode) -> Instruction {
        use mizu::Operand::*;
        let mut instruction = Instruction::new(opcode);
        for operand in opcode.shape().operands() {
            match operand {
                Out => instruction.out = self.register_or_zero(),
                A => instruction.a = self.register_or_zero(),
                B => instruction.b = self.register_or_zero(),
                C => instruction.c = self.register_or_zero(),
                Immediate | Constant => instruction.immediate = self.value() as i32,
                BPlusImmediate => {
                    let (b, immediate) = (self.register(), self.value() as i32);
                    (instruction.b, instruction.immediate) =
                        self.random.pick(&[(b, 0), (b, 0), (0, immediate), (b, immediate)]);
                }
                _ => {}
            }
        }
        instruction
    }

    fn conditional(&mut self, opcode: Opcode, depth: u32) {
        let (start, branch) = (self.code.len(), self.filled(opcode));
        self.emit(branch);
        self.block(8, depth);
        let end = self.code.len();
        match opcode.shape() {
            Shape::BranchRelative => self.code[start].immediate = (end - start) as i32,
            _ => self.code[start].target = end as u32,
        }
    }

    fn table(&mut self, depth: u32) {
        let (index, count) = (self.register(), self.random.below(4));
        self.emit(Instruction::with_immediate(Opcode::BitwiseAnd, index, HASH, 3));
        self.emit(Instruction::with_immediate(Opcode::JumpTable, 0, index, count as i32));
        let entries = self.code.len();
        (0..count).for_each(|_| self.emit(Instruction::new(Opcode::TableEntry)));
        for entry in entries..entries + count {
            self.block(2, depth);
            self.code[entry].target = self.code.len() as u32;
        }
    }

    fn straight(&mut self, opcode: Opcode) {
        use Operation::*;
        let mut instruction = self.filled(opcode);
        match opcode.operation() {
            Binary(
                Operator::Divide
                | Operator::DivideSigned
                | Operator::Modulus
                | Operator::ModulusSigned,
                _,
            ) => {
                let b = instruction.b;
                self.emit(Instruction::with_immediate(Opcode::BitwiseOr, b, b, 1));
                instruction.immediate = if b == 0 { instruction.immediate | 1 } else { 0 };
                self.emit(instruction);
            }
            FloatBinary(_, width)
            | FloatUnary(_, width)
            | ToFloat(_, width)
            | ResizeFloat(width) => {
                self.emit(instruction);
                self.settle(instruction.out, width);
            }
            SetIf(..) | FloatSetIf(..) | FloatTest(..) => {
                // These are what may stand between a comparison and a select that reuses it.
                self.emit(instruction);
                for _ in 0..self.random.below(4) {
                    let opcode =
                        self.random.pick(&[Opcode::Move, Opcode::LoadConstant, Opcode::Select]);
                    let next = self.filled(opcode);
                    let c = if opcode == Opcode::Select { instruction.out } else { 0 };
                    self.emit(Instruction { c, ..next });
                }
            }
            Load(_) | Store(_) | LoadAddress => self.access(opcode),
            StackLoad(_) | StackStore(_) => {
                let offset = self.register();
                self.emit(Instruction::constant(offset, (OUTGOING + 5) as u64));
                let b = if opcode.shape() == Shape::Sources { offset } else { 0 };
                self.emit(Instruction { a: offset, b, ..instruction });
            }
            Move | LoadConstant | LoadImmediate | LoadUpperImmediate | Extend(_) | Binary(..)
            | Unary(..) | Select(_) | FromFloat(..) => self.emit(instruction),
            _ => {}
        }
    }

    /// Clears the bits of a float result that are unspecified.
    fn settle(&mut self, register: u8, width: Width) {
        let is_nan = if width == Width::W32 { Opcode::SetIfNanF32 } else { Opcode::SetIfNanF64 };
        self.emit(Instruction::unary(is_nan, 250, register));
        self.emit(Instruction {
            c: 250,
            ..Instruction::binary(Opcode::Select32, register, 0, register)
        });
        if width == Width::W32 {
            self.emit(Instruction::unary(Opcode::ConvertToU32, register, register));
        }
    }

    /// Reaches the frame or the global through a random mixture of the parts of an address.
    fn access(&mut self, opcode: Opcode) {
        let (value, index, base) =
            (self.register_or_zero(), self.register_or_zero(), self.register());
        if base == index || base == value {
            return;
        }
        self.emit(Instruction::with_immediate(Opcode::BitwiseAnd, index, index, 7));
        let (shift, offset) = (self.random.below(4) as u8, self.random.pick(&[0, 5, 128]));
        let mut address = Address { index, shift, offset, ..Address::default() };
        let mut origin = Address::of(self.global, 0);
        match self.random.below(5) {
            0 => address.symbol = self.global,
            1 => {
                self.emit(Instruction::constant(base, 0));
                (address.symbol, address.base) = (self.global, base);
            }
            2 => {
                self.emit(Instruction::memory(Opcode::LoadAddress, base, origin));
                address.base = base;
            }
            form => {
                origin = Address::at(FRAME, 0);
                address = Address { base: FRAME, offset: offset + OUTGOING, ..address };
                if form == 4 {
                    address = Address { base: index, index: FRAME, shift: 0, ..address };
                }
            }
        }
        let extra =
            if opcode.shape() == Shape::Store && value == 0 { self.value() as i16 } else { 0 };
        self.emit(Instruction { extra, ..Instruction::memory(opcode, value, address) });
        if opcode == Opcode::LoadAddress {
            self.emit(Instruction::memory(opcode, base, origin));
            self.emit(Instruction::binary(Opcode::Subtract, value, value, base));
        }
        self.refresh(base);
    }
}

fn generate(seed: u64, seen: &mut HashSet<u16>) -> (Program, Symbol) {
    let mut random = Random(seed);
    let mut program = Program::new();
    let global = data(&mut program, &[7; SCRATCH as usize], true);
    let mut callees = Vec::new();
    for index in 0..FUNCTIONS {
        let is_main = index == FUNCTIONS - 1;
        let signature = if is_main { integers(1) } else { random_signature(&mut random) };
        let count = 2 + random.below(12);
        let registers = (0..count).map(|_| 1 + random.below(36) as u8).collect();
        let frame_size = (OUTGOING + SCRATCH) as u32 + random.pick(&[0, 8, 20_000]);
        let (random, code) = (&mut random, Vec::new());
        let mut generator =
            Generator { random, callees: &callees, signature, global, registers, code };
        generator.function();
        let code = generator.code;
        seen.extend(code.iter().map(|instruction| instruction.opcode));
        callees.push((function(&mut program, &format!("f{index}"), frame_size, &code), signature));
    }
    (program, callees[FUNCTIONS - 1].0)
}

#[test]
fn random_programs_agree() {
    let mut seen = HashSet::new();
    for seed in 0..PROGRAMS {
        let (program, main) = generate(seed, &mut seen);
        // The second run goes through calls that the first has patched.
        let [jit, interpreter] =
            machines(&program).map(|machine| [seed, !seed].map(|x| run(&machine, main, &[x])));
        assert_eq!(jit, interpreter, "seed {seed}");
    }
    let computes = |opcode: &&Opcode| opcode.operation().evaluate(1, 1).is_some();
    assert!(Opcode::ALL.iter().filter(computes).all(|&opcode| seen.contains(&(opcode as u16))));
}

/// A valid function with every instruction, which is not meant to be run.
pub fn one_of_each() -> Vec<Instruction> {
    let valid = |&opcode: &Opcode| match opcode.shape() {
        Shape::Call | Shape::Symbol | Shape::Custom => {
            Instruction { target: 1, ..Instruction::new(opcode) }
        }
        Shape::Table => Instruction::with_immediate(opcode, 0, 0, 1),
        Shape::Reference => Instruction::unary(opcode, A0, A1),
        _ => Instruction::new(opcode),
    };
    Opcode::ALL.iter().map(valid).chain([leave()]).collect()
}
