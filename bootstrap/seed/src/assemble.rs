//! Turns a function's steps into Mizu instructions.

use doir_syntax::Builtin;
use mizu::operation::{Access, Operation, Shape, Sign, Width};
use mizu::register::{ARGUMENTS, FLOAT_ARGUMENTS, FRAME, INCOMING, TEMPORARIES, ZERO};
use mizu::{Function, Instruction, Line, Opcode, Signature};

use crate::code::{Address, Base, Code, Label, Scalar, Step, Temporary, WORD_SIZE, Word};
use crate::registers;

/// A copy of more bytes than this is left to `copy_memory`.
const UNROLLED_COPY_SIZE: u64 = 64;
const SCRATCH: u8 = TEMPORARIES.start;

/// A function's instructions.
#[derive(Default)]
pub struct Assembly {
    instructions: Vec<Instruction>,
    lines: Vec<Line>,
    /// The bytes at the bottom of the frame that hold the stack words of calls.
    outgoing_size: u64,
    frame_size: u64,
    registers: Vec<u8>,
    /// The instruction at each label.
    labels: Vec<u32>,
    /// The instructions whose targets are still to be filled in.
    jumps: Vec<(usize, Label)>,
}

/// Where System V puts a word.
enum Slot {
    Register(u8),
    Stack(i32),
}

fn slots(words: &[Word]) -> (Vec<Slot>, Signature) {
    let mut signature = Signature::default();
    let slots = words.iter().map(|(_, scalar)| {
        let (mut registers, count) = match scalar.is_float() {
            true => (FLOAT_ARGUMENTS, &mut signature.floats),
            false => (ARGUMENTS, &mut signature.integers),
        };
        if let Some(register) = registers.nth(usize::from(*count)) {
            *count += 1;
            return Slot::Register(register);
        }
        signature.stack_words += 1;
        Slot::Stack(i32::from(signature.stack_words - 1) * WORD_SIZE as i32)
    });
    (slots.collect(), signature)
}

fn result_register(scalar: Scalar) -> u8 {
    if scalar.is_float() { FLOAT_ARGUMENTS.start } else { ARGUMENTS.start }
}

fn access(scalar: Scalar) -> Access {
    match (scalar, scalar.size()) {
        (Scalar::Signed(_), 1) => Access::I8,
        (Scalar::Signed(_), 2) => Access::I16,
        (Scalar::Signed(_), 4) => Access::I32,
        (_, 1) => Access::U8,
        (_, 2) => Access::U16,
        (_, 4) => Access::U32,
        _ => Access::U64,
    }
}

fn width(scalar: Scalar) -> Width {
    if scalar.size() == WORD_SIZE { Width::W64 } else { Width::W32 }
}

fn sign(scalar: Scalar) -> Sign {
    if let Scalar::Signed(_) = scalar { Sign::Signed } else { Sign::Unsigned }
}

fn opcode(operation: Operation) -> Opcode {
    Opcode::of(operation).expect("Mizu has each operation at each width that the seed asks for")
}

/// An operator's instruction for unsigned integers, signed ones, `f32` and `f64`. `>` and `<=` are
/// `<` and `>=` with their operands exchanged.
fn operator_opcodes(operator: Builtin) -> [Opcode; 4] {
    use Opcode::*;
    match operator {
        Builtin::Add => [Add, Add, AddF32, AddF64],
        Builtin::Subtract => [Subtract, Subtract, SubtractF32, SubtractF64],
        Builtin::Multiply => [Multiply, Multiply, MultiplyF32, MultiplyF64],
        Builtin::Divide => [Divide, DivideSigned, DivideF32, DivideF64],
        Builtin::Modulus => [Modulus, ModulusSigned, Unreachable, Unreachable],
        Builtin::ShiftLeft => [ShiftLeft; 4],
        Builtin::ShiftRight => [ShiftRight, ShiftRightArithmetic, Unreachable, Unreachable],
        Builtin::BitwiseAnd => [BitwiseAnd; 4],
        Builtin::BitwiseOr => [BitwiseOr; 4],
        Builtin::BitwiseXor => [BitwiseXor; 4],
        Builtin::IsEqual => [SetIfEqual, SetIfEqual, SetIfEqualF32, SetIfEqualF64],
        Builtin::IsNotEqual => [SetIfNotEqual, SetIfNotEqual, SetIfNotEqualF32, SetIfNotEqualF64],
        Builtin::IsLess | Builtin::IsGreater => {
            [SetIfLess, SetIfLessSigned, SetIfLessF32, SetIfLessF64]
        }
        Builtin::IsGreaterEqual | Builtin::IsLessEqual => {
            [SetIfGreaterEqual, SetIfGreaterEqualSigned, SetIfGreaterEqualF32, SetIfGreaterEqualF64]
        }
        _ => [Unreachable; 4],
    }
}

impl Assembly {
    /// Gives `None` if the code needs more registers than there are.
    pub fn of(code: &Code) -> Option<Assembly> {
        let stack_words = code.steps.iter().map(|(step, _)| match step {
            Step::Call { arguments, .. } => slots(arguments).1.stack_words,
            _ => 0,
        });
        let outgoing_size = u64::from(stack_words.max().unwrap_or(0)) * WORD_SIZE;
        let mut assembly = Assembly {
            outgoing_size,
            frame_size: outgoing_size + code.frame_size,
            registers: registers::allocate(code)?,
            labels: vec![0; code.targeted.len()],
            ..Assembly::default()
        };
        for (step, at) in &code.steps {
            let line = Line { instruction: assembly.instructions.len() as u32, position: at.0 };
            assembly.lines.push(line);
            assembly.step(step);
        }
        assembly.lines.dedup_by_key(|line| line.position);
        for &(jump, label) in &assembly.jumps {
            assembly.instructions[jump].target = assembly.labels[label.0];
        }
        Some(assembly)
    }

    pub fn function(&self) -> Function<'_> {
        let frame_size = u32::try_from(self.frame_size).unwrap_or(u32::MAX);
        Function { code: &self.instructions, frame_size, lines: &self.lines }
    }

    fn register(&self, temporary: Temporary) -> u8 {
        self.registers[temporary.0]
    }

    fn push(&mut self, instruction: Instruction) {
        self.instructions.push(instruction);
    }

    fn copy_register(&mut self, out: u8, from: u8) {
        self.push(Instruction::unary(Opcode::Move, out, from));
    }

    fn memory(&mut self, opcode: Opcode, register: u8, Address { base, offset }: Address) {
        let address = match base {
            Base::Frame => mizu::Address::at(FRAME, offset.wrapping_add(self.outgoing_size) as i32),
            Base::Symbol(symbol) => mizu::Address::of(symbol, offset as i32),
            Base::Temporary(base) => mizu::Address::at(self.register(base), offset as i32),
        };
        self.push(Instruction::memory(opcode, register, address));
    }

    fn load(&mut self, out: u8, from: Address, scalar: Scalar) {
        self.memory(opcode(Operation::Load(access(scalar))), out, from);
    }

    fn store(&mut self, value: u8, to: Address, size: u64) {
        self.memory(opcode(Operation::Store(access(Scalar::Unsigned(size as u8)))), value, to);
    }

    /// Restores the rule that a register is extended to 64 bits.
    fn extend(&mut self, register: u8, scalar: Scalar) {
        if scalar.size() < WORD_SIZE {
            let extend = opcode(Operation::Extend(access(scalar)));
            self.push(Instruction::unary(extend, register, register));
        }
    }

    fn jump(&mut self, instruction: Instruction, target: Label) {
        self.jumps.push((self.instructions.len(), target));
        self.push(instruction);
    }

    fn step(&mut self, step: &Step) {
        match *step {
            Step::Enter(ref words) => self.enter(words),
            Step::Constant { out, bits } => {
                self.push(Instruction::constant(self.register(out), bits))
            }
            Step::Address { out, of } => self.memory(Opcode::LoadAddress, self.register(out), of),
            Step::Move { out, from } => self.copy_register(self.register(out), self.register(from)),
            Step::Load { out, from, scalar } => self.load(self.register(out), from, scalar),
            Step::Store { to, value, size } => self.store(self.register(value), to, size),
            Step::Copy { to, from, size } => self.copy(to, from, size),
            Step::Binary { out, operator, scalar, operands } => {
                self.binary(self.register(out), operator, scalar, operands);
            }
            Step::Convert { out, value, from, to } => {
                self.convert(self.register(out), self.register(value), from, to);
            }
            Step::Primitive { out: (out, scalar), opcode, operands } => {
                let [out, a, b] = [out, operands[0], operands[1]].map(|each| self.register(each));
                let b = if opcode.shape() == Shape::Unary { ZERO } else { b };
                self.push(Instruction::binary(opcode, out, a, b));
                self.extend(out, scalar);
            }
            Step::Call { out, callee, ref arguments } => self.call(out, callee, arguments),
            Step::Label(label) => self.labels[label.0] = self.instructions.len() as u32,
            Step::Jump(target) => self.jump(Instruction::jump(0), target),
            Step::Branch { condition, when, target } => {
                let test = if when { Opcode::BranchIfNotEqual } else { Opcode::BranchIfEqual };
                self.jump(Instruction::branch(test, self.register(condition), ZERO, 0, 0), target);
            }
            Step::Return(word) => {
                // With no result a function gives zero, so that any of them can be an entry point.
                let (value, scalar) = word
                    .map_or((ZERO, Scalar::WORD), |(value, scalar)| (self.register(value), scalar));
                self.copy_register(result_register(scalar), value);
                let is_float = scalar.is_float();
                self.push(Instruction::returning((!is_float).into(), is_float.into()));
            }
            Step::Unreachable => self.push(Instruction::new(Opcode::Unreachable)),
        }
    }

    fn enter(&mut self, words: &[Word]) {
        for (&(temporary, _), slot) in words.iter().zip(slots(words).0) {
            let out = self.register(temporary);
            match slot {
                Slot::Register(register) => self.copy_register(out, register),
                Slot::Stack(offset) => {
                    let word = mizu::Address::at(INCOMING, offset);
                    self.push(Instruction::memory(Opcode::LoadU64, out, word));
                }
            }
        }
    }

    fn call(&mut self, out: Option<Word>, callee: Address, arguments: &[Word]) {
        let (slots, mut signature) = slots(arguments);
        for (&(temporary, _), slot) in arguments.iter().zip(slots) {
            let value = self.register(temporary);
            match slot {
                Slot::Register(register) => self.copy_register(register, value),
                Slot::Stack(offset) => {
                    let word = mizu::Address::at(FRAME, offset);
                    self.push(Instruction::memory(Opcode::StoreU64, value, word));
                }
            }
        }
        if let Some((_, scalar)) = out {
            signature.integer_results = (!scalar.is_float()).into();
            signature.float_results = scalar.is_float().into();
        }
        if let Base::Symbol(symbol) = callee.base {
            self.push(Instruction::call(Opcode::Call, symbol, signature));
        } else {
            self.memory(Opcode::LoadAddress, SCRATCH, callee);
            self.push(Instruction::call_register(Opcode::CallRegister, SCRATCH, signature));
        }
        if let Some((out, scalar)) = out {
            self.copy_register(self.register(out), result_register(scalar));
        }
    }

    fn copy(&mut self, to: Address, from: Address, size: u64) {
        if size > UNROLLED_COPY_SIZE {
            let [target, source, count] = [0, 1, 2].map(|index| ARGUMENTS.start + index);
            self.memory(Opcode::LoadAddress, target, to);
            self.memory(Opcode::LoadAddress, source, from);
            self.push(Instruction::constant(count, size));
            return self.push(Instruction::binary(Opcode::CopyMemory, target, source, count));
        }
        let mut done = 0;
        while done < size {
            let piece = WORD_SIZE.min(1 << (size - done).ilog2());
            self.load(SCRATCH, from.plus(done), Scalar::Unsigned(piece as u8));
            self.store(SCRATCH, to.plus(done), piece);
            done += piece;
        }
    }

    fn binary(&mut self, out: u8, operator: Builtin, scalar: Scalar, operands: [Temporary; 2]) {
        use Builtin::{Add, Divide, IsGreater, IsLessEqual, Multiply, ShiftLeft, Subtract};
        let [unsigned, signed, single, double] = operator_opcodes(operator);
        let opcode = match scalar {
            Scalar::Unsigned(_) => unsigned,
            Scalar::Signed(_) => signed,
            Scalar::Float(4) => single,
            Scalar::Float(_) => double,
        };
        let [left, right] = operands.map(|operand| self.register(operand));
        let is_exchanged = matches!(operator, IsGreater | IsLessEqual);
        let (a, b) = if is_exchanged { (right, left) } else { (left, right) };
        self.push(Instruction::binary(opcode, out, a, b));
        if matches!(operator, Add | Subtract | Multiply | Divide | ShiftLeft) {
            self.extend(out, scalar);
        }
    }

    fn convert(&mut self, out: u8, value: u8, from: Scalar, to: Scalar) {
        let operation = match (from.is_float(), to.is_float()) {
            (false, false) => Operation::Move,
            (false, true) => Operation::ToFloat(sign(from), width(to)),
            (true, false) => Operation::FromFloat(sign(to), width(from)),
            (true, true) => Operation::ResizeFloat(width(to)),
        };
        self.push(Instruction::unary(opcode(operation), out, value));
        self.extend(out, to);
    }
}
