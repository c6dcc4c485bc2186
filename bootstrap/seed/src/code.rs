//! One function's Mizu instructions, as they are emitted.
//!
//! Every value lives in the frame, so no register holds anything from one operation to the next.
//! A call passes every word, a float's bits included, as System V passes an integer.

use mizu::register::{ARGUMENTS, FRAME, INCOMING, SAVED, TEMPORARIES, ZERO};
use mizu::{Instruction, Line, Signature};

use crate::*;

/// The registers for operands. The first also takes the result.
const FIRST: u8 = ARGUMENTS.start;
const SECOND: u8 = FIRST + 1;
const THIRD: u8 = FIRST + 2;
const POINTER: u8 = TEMPORARIES.start;
/// Is free while the arguments of a call are in their registers.
const SPARE: u8 = SAVED.start;

/// An aggregate of more pieces than this is left to `copy_memory`, which is slow to start.
const UNROLLED_PIECES: u64 = 16;
/// The bottom of every frame has room for this many stack words of a call.
const STACK_WORDS: usize = 32;

#[derive(Clone, Copy)]
pub struct Label(usize);

#[derive(Clone, Default)]
pub struct Code {
    instructions: Vec<Instruction>,
    lines: Vec<Line>,
    /// The bytes in use above the stack words.
    frame_size: u64,
    /// For each label, the instruction that follows it, and those that jump to it.
    labels: Vec<(u32, Vec<usize>)>,
    /// Whether control cannot reach the end of the code. Instructions are then left out.
    pub has_ended: bool,
    /// Every `defer` in force, those of the functions being expanded included.
    pub deferred: Vec<(Ast, Scope)>,
}

fn stack_word(base: u8, index: usize) -> mizu::Address {
    mizu::Address::at(base, index as i32 * WORD_SIZE as i32)
}

fn in_frame(offset: u64) -> mizu::Address {
    mizu::Address::at(FRAME, stack_word(FRAME, STACK_WORDS).offset + offset as i32)
}

impl Seed<'_> {
    fn emit(&mut self, instruction: Instruction) {
        let (code, position) = (&mut self.code, self.at.0);
        if code.has_ended {
            return;
        }
        if code.lines.last().is_none_or(|line| line.position != position) {
            code.lines.push(Line { instruction: code.instructions.len() as u32, position });
        }
        code.instructions.push(instruction);
    }

    /// The type of an expression, which is lowered and then dropped. Its room in the frame stays
    /// taken, since an exit outside it may have been given a home there.
    pub fn type_of(&mut self, ast: Ast) -> Outcome<Type> {
        let before = self.code.clone();
        let value = self.expression(ast, None)?;
        self.code = Code { frame_size: self.code.frame_size, ..before };
        Ok(value.r#type)
    }

    pub fn new_label(&mut self) -> Label {
        self.code.labels.push(Default::default());
        Label(self.code.labels.len() - 1)
    }

    pub fn put_label(&mut self, label: Label) {
        let (target, jumps) = &mut self.code.labels[label.0];
        *target = self.code.instructions.len() as u32;
        self.code.has_ended &= jumps.is_empty();
    }

    fn emit_jump(&mut self, instruction: Instruction, target: Label) {
        if !self.code.has_ended {
            self.code.labels[target.0].1.push(self.code.instructions.len());
        }
        self.emit(instruction);
    }

    pub fn jump(&mut self, target: Label) {
        self.emit_jump(Instruction::jump(0), target);
        self.code.has_ended = true;
    }

    /// Jumps to `target` if the condition is `when`.
    pub fn branch(&mut self, condition: Value, when: bool, target: Label) {
        let test = if when { Opcode::BranchIfNotEqual } else { Opcode::BranchIfEqual };
        self.load(FIRST, condition);
        self.emit_jump(Instruction::branch(test, FIRST, ZERO, 0, 0), target);
    }

    /// Emits `work` so that it runs only if the condition is false.
    pub fn unless(&mut self, condition: Value, work: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        let next = self.new_label();
        self.branch(condition, true, next);
        work(self)?;
        self.put_label(next);
        Ok(Value::VOID)
    }

    /// Room in the frame. None is ever reused, so a value outlives the block that made it.
    pub fn reserve(&mut self, size: u64) -> Address {
        let offset = self.code.frame_size;
        self.code.frame_size += size.next_multiple_of(WORD_SIZE);
        Address(Base::Frame, offset)
    }

    fn access(&mut self, opcode: Opcode, register: u8, Address(base, offset): Address) {
        let address = match base {
            Base::Frame => in_frame(offset),
            Base::Symbol(symbol) => mizu::Address::of(symbol, offset as i32),
            Base::Indirect(slot) => {
                self.emit(Instruction::memory(Opcode::LoadU64, POINTER, in_frame(slot)));
                mizu::Address::at(POINTER, offset as i32)
            }
        };
        self.emit(Instruction::memory(opcode, register, address));
    }

    /// Puts a scalar, or the address of an aggregate, in a register.
    fn load(&mut self, register: u8, value: Value) {
        let opcode = match value.r#type.scalar() {
            Some(Signed(1)) => Opcode::LoadI8,
            Some(Signed(2)) => Opcode::LoadI16,
            Some(Signed(4)) => Opcode::LoadI32,
            Some(Unsigned(1)) => Opcode::LoadU8,
            Some(Unsigned(2)) => Opcode::LoadU16,
            Some(Unsigned(4) | Float(4)) => Opcode::LoadU32,
            Some(_) => Opcode::LoadU64,
            None => Opcode::LoadAddress,
        };
        match value.content {
            Memory(from) | Place(from) => self.access(opcode, register, from),
            Content::Pointer(target) => self.access(Opcode::LoadAddress, register, target),
            Bits(bits) => self.emit(Instruction::constant(register, bits)),
            _ => self.emit(Instruction::constant(register, 0)),
        }
    }

    /// The inverse of `load`. A narrow scalar is cut to size when it is next loaded.
    fn keep(&mut self, register: u8, r#type: Type) -> Value {
        let slot = self.reserve(WORD_SIZE);
        self.access(Opcode::StoreU64, register, slot);
        let address = if r#type.is_aggregate() { Address(Base::Indirect(slot.1), 0) } else { slot };
        r#type.with(Memory(address))
    }

    /// Where a pointer points now.
    pub fn pointee(&mut self, pointer: Value) -> Address {
        if let Content::Pointer(target) = pointer.content {
            return target;
        }
        let slot = self.reserve(WORD_SIZE);
        self.load(FIRST, pointer);
        self.access(Opcode::StoreU64, FIRST, slot);
        Address(Base::Indirect(slot.1), 0)
    }

    pub fn write(&mut self, to: Address, value: Value) -> Outcome {
        let size = self.size(value.r#type)?;
        let piece = 1 << size.trailing_zeros().min(WORD_SIZE.ilog2());
        if value.r#type.scalar().is_some() {
            let opcodes = [Opcode::StoreU8, Opcode::StoreU16, Opcode::StoreU32, Opcode::StoreU64];
            self.load(FIRST, value);
            self.access(opcodes[size.ilog2() as usize], FIRST, to);
        } else if size / piece <= UNROLLED_PIECES {
            for offset in (0..size).step_by(piece as usize) {
                let part = self.part_of(value, offset, Type::Number(Unsigned(piece)))?;
                self.write(to.plus(offset), part)?;
            }
        } else {
            self.access(Opcode::LoadAddress, FIRST, to);
            self.load(SECOND, value);
            self.load(THIRD, Value::word(size));
            self.emit(Instruction::binary(Opcode::CopyMemory, FIRST, SECOND, THIRD));
        }
        Ok(Value::VOID)
    }

    /// The result of one instruction on one scalar, or on two.
    pub fn compute(&mut self, opcode: Opcode, operands: &[Value], result: Type) -> Value {
        ARGUMENTS.zip(operands).for_each(|(register, &operand)| self.load(register, operand));
        let second = if operands.len() > 1 { SECOND } else { ZERO };
        self.emit(Instruction::binary(opcode, FIRST, FIRST, second));
        self.keep(FIRST, result)
    }

    /// Calls the code at `callee`. A scalar takes one word, an aggregate is passed as the address
    /// of a copy, and an aggregate result is written through a hidden last argument.
    pub fn call_code(&mut self, callee: Address, mut words: Vec<Value>, result: Type) -> Outcome {
        let home = self.size(result).map(|size| result.with(Memory(self.reserve(size))))?;
        words.extend(result.is_aggregate().then_some(home));
        let on_stack = words.split_off(words.len().min(ARGUMENTS.len()));
        if on_stack.len() > STACK_WORDS {
            return self.outside_subset("a call with so many arguments");
        }
        for (index, &word) in on_stack.iter().enumerate() {
            self.load(SPARE, word);
            self.emit(Instruction::memory(Opcode::StoreU64, SPARE, stack_word(FRAME, index)));
        }
        ARGUMENTS.zip(&words).for_each(|(register, &word)| self.load(register, word));
        let (integers, stack_words) = (words.len() as u8, on_stack.len() as u16);
        let signature = Signature { stack_words, ..Signature::integers(integers) };
        self.access(Opcode::LoadAddress, SPARE, callee);
        self.emit(Instruction::call_register(Opcode::CallRegister, SPARE, signature));
        if result == Type::Never {
            self.emit(Instruction::new(Opcode::Unreachable));
            self.code.has_ended = true;
        }
        Ok(if result.scalar().is_some() { self.keep(FIRST, result) } else { home })
    }

    /// Takes the word at `index` from the caller. It comes before any other code.
    pub fn receive_word(&mut self, index: usize, r#type: Type) -> Value {
        let Some(index) = index.checked_sub(ARGUMENTS.len()) else {
            return self.keep(FIRST + index as u8, r#type);
        };
        self.emit(Instruction::memory(Opcode::LoadU64, SPARE, stack_word(INCOMING, index)));
        self.keep(SPARE, r#type)
    }

    /// Returns the word `result`, and makes the code the definition of `symbol`.
    pub fn finish_function(&mut self, symbol: Symbol, result: Value) -> Outcome<()> {
        self.load(FIRST, result);
        self.emit(Instruction::returning(1, 0));
        let Code { mut instructions, lines, frame_size, labels, .. } = take(&mut self.code);
        for (target, jumps) in labels {
            jumps.into_iter().for_each(|jump| instructions[jump].target = target);
        }
        let frame_size = in_frame(frame_size).offset as u32;
        let function = mizu::Function { code: &instructions, frame_size, lines: &lines };
        self.program.define_function(symbol, function).map_err(|refusal| self.error(refusal))
    }
}
