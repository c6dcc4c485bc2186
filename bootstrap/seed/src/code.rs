//! One function's Mizu instructions, as they are emitted.
//!
//! Every value lives in the frame, so no register holds anything from one operation to the next.
//! A call passes its words as System V does, so `&f` can be given to other code.

use mizu::register::{ARGUMENTS, FLOAT_ARGUMENTS, FRAME, INCOMING, SAVED, TEMPORARIES, ZERO};
use mizu::{Instruction, Line, Opcode, Signature, Symbol};

use crate::compiler::{Outcome, Seed};
use crate::types::Scalar::{Signed, Unsigned};
use crate::types::{Type, WORD_SIZE};
use crate::value::{Address, Base, Content, Value};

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
const STACK_WORDS: u16 = 32;

#[derive(Clone, Copy)]
pub struct Label(usize);

#[derive(Clone, Default)]
pub struct Code {
    instructions: Vec<Instruction>,
    lines: Vec<Line>,
    /// The bytes in use above the stack words.
    frame_size: u64,
    /// For each label, the instructions that jump to it.
    jumps: Vec<Vec<usize>>,
    /// For each label, the instruction that follows it.
    targets: Vec<u32>,
    /// Whether control cannot reach the end of the code. Instructions are then left out.
    pub has_ended: bool,
}

fn stack_word(base: u8, index: u16) -> mizu::Address {
    mizu::Address::at(base, i32::from(index) * WORD_SIZE as i32)
}

/// Counts a word into `words`, and gives its register, or else the index of its stack word.
fn allot(words: &mut Signature, r#type: Type) -> Result<u8, u16> {
    let (mut registers, count) = match r#type.is_float() {
        true => (FLOAT_ARGUMENTS, &mut words.floats),
        false => (ARGUMENTS, &mut words.integers),
    };
    let Some(register) = registers.nth(usize::from(*count)) else {
        words.stack_words += 1;
        return Err(words.stack_words - 1);
    };
    *count += 1;
    Ok(register)
}

fn result_register(r#type: Type) -> u8 {
    if r#type.is_float() { FLOAT_ARGUMENTS.start } else { ARGUMENTS.start }
}

fn in_frame(offset: u64) -> mizu::Address {
    mizu::Address::at(FRAME, stack_word(FRAME, STACK_WORDS).offset + offset as i32)
}

impl Seed<'_> {
    fn emit(&mut self, instruction: Instruction) {
        let code = &mut self.body.code;
        if code.has_ended {
            return;
        }
        if code.lines.last().is_none_or(|line| line.position != self.at.0) {
            let line = Line { instruction: code.instructions.len() as u32, position: self.at.0 };
            code.lines.push(line);
        }
        code.instructions.push(instruction);
    }

    pub fn new_label(&mut self) -> Label {
        self.body.code.jumps.push(Vec::new());
        self.body.code.targets.push(0);
        Label(self.body.code.targets.len() - 1)
    }

    pub fn put_label(&mut self, label: Label) {
        let code = &mut self.body.code;
        code.targets[label.0] = code.instructions.len() as u32;
        code.has_ended &= code.jumps[label.0].is_empty();
    }

    fn emit_jump(&mut self, instruction: Instruction, target: Label) {
        let code = &mut self.body.code;
        if !code.has_ended {
            code.jumps[target.0].push(code.instructions.len());
        }
        self.emit(instruction);
    }

    pub fn jump(&mut self, target: Label) {
        self.emit_jump(Instruction::jump(0), target);
        self.body.code.has_ended = true;
    }

    /// Jumps to `target` if the condition is `when`.
    pub fn branch(&mut self, condition: &Value, when: bool, target: Label) {
        let test = if when { Opcode::BranchIfNotEqual } else { Opcode::BranchIfEqual };
        self.load(FIRST, condition);
        self.emit_jump(Instruction::branch(test, FIRST, ZERO, 0, 0), target);
    }

    /// Room in the frame. None is ever reused, so a value outlives the block that made it.
    pub fn reserve(&mut self, size: u64) -> Address {
        let offset = self.body.code.frame_size;
        self.body.code.frame_size += size.next_multiple_of(WORD_SIZE);
        Address { base: Base::Frame, offset }
    }

    fn access(&mut self, opcode: Opcode, register: u8, Address { base, offset }: Address) {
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
    fn load(&mut self, register: u8, value: &Value) {
        let opcode = match value.r#type.scalar() {
            Some(Signed(1)) => Opcode::LoadI8,
            Some(Signed(2)) => Opcode::LoadI16,
            Some(Signed(4)) => Opcode::LoadI32,
            Some(Unsigned(1)) => Opcode::LoadU8,
            Some(Unsigned(2)) => Opcode::LoadU16,
            Some(scalar) if scalar.size() == 4 => Opcode::LoadU32,
            Some(_) => Opcode::LoadU64,
            None => Opcode::LoadAddress,
        };
        match value.content {
            Content::Memory(from) | Content::Place(from) => self.access(opcode, register, from),
            Content::Pointer(target) => self.access(Opcode::LoadAddress, register, target),
            Content::Bits(bits) => self.emit(Instruction::constant(register, bits)),
            _ => self.emit(Instruction::constant(register, 0)),
        }
    }

    /// The inverse of `load`. A narrow scalar is cut to size when it is next loaded.
    fn keep(&mut self, register: u8, r#type: Type) -> Value {
        let slot = self.reserve(WORD_SIZE);
        self.access(Opcode::StoreU64, register, slot);
        let address = if r#type.is_aggregate() { slot.followed() } else { slot };
        Value::new(r#type, Content::Memory(address))
    }

    /// Where a pointer points now.
    pub fn pointee(&mut self, pointer: &Value) -> Address {
        if let Content::Pointer(target) = pointer.content {
            return target;
        }
        let slot = self.reserve(WORD_SIZE);
        self.load(FIRST, pointer);
        self.access(Opcode::StoreU64, FIRST, slot);
        slot.followed()
    }

    pub fn write(&mut self, to: Address, value: &Value) -> Outcome<()> {
        let size = self.size(value.r#type)?;
        let piece = 1 << size.trailing_zeros().min(WORD_SIZE.ilog2());
        if value.r#type.scalar().is_some() {
            let opcodes = [Opcode::StoreU8, Opcode::StoreU16, Opcode::StoreU32, Opcode::StoreU64];
            self.load(FIRST, value);
            self.access(opcodes[size.ilog2() as usize], FIRST, to);
        } else if size / piece <= UNROLLED_PIECES {
            for offset in (0..size).step_by(piece as usize) {
                let part = self.part_of(value, offset, Type::Number(Unsigned(piece)))?;
                self.write(to.plus(offset), &part)?;
            }
        } else {
            self.access(Opcode::LoadAddress, FIRST, to);
            self.load(SECOND, value);
            self.emit(Instruction::constant(THIRD, size));
            self.emit(Instruction::binary(Opcode::CopyMemory, FIRST, SECOND, THIRD));
        }
        Ok(())
    }

    /// The result of one instruction on one scalar, or on two.
    pub fn compute(&mut self, opcode: Opcode, a: &Value, b: Option<&Value>, result: Type) -> Value {
        self.load(FIRST, a);
        if let Some(b) = b {
            self.load(SECOND, b);
        }
        self.emit(Instruction::binary(opcode, FIRST, FIRST, b.map_or(ZERO, |_| SECOND)));
        self.keep(FIRST, result)
    }

    /// Calls the code at `callee`. A scalar takes one word, an aggregate is passed as the address
    /// of a copy, and an aggregate result is written through a hidden last argument.
    pub fn call_code(&mut self, callee: Address, values: &[Value], result: Type) -> Outcome<Value> {
        let size = self.size(result)?;
        let home = Value::new(result, Content::Memory(self.reserve(size)));
        let mut words = Signature { integer_results: 1, float_results: 1, ..Signature::default() };
        for value in values.iter().chain(result.is_aggregate().then_some(&home)) {
            match allot(&mut words, value.r#type) {
                Ok(register) => self.load(register, value),
                Err(STACK_WORDS) => return self.outside_subset("a call with so many arguments"),
                Err(index) => {
                    let word = stack_word(FRAME, index);
                    self.load(SPARE, value);
                    self.emit(Instruction::memory(Opcode::StoreU64, SPARE, word));
                }
            }
        }
        self.access(Opcode::LoadAddress, SPARE, callee);
        self.emit(Instruction::call_register(Opcode::CallRegister, SPARE, words));
        if result == Type::Never {
            self.emit(Instruction::new(Opcode::Unreachable));
            self.body.code.has_ended = true;
        }
        Ok(if result.scalar().is_some() {
            self.keep(result_register(result), result)
        } else {
            home
        })
    }

    /// Takes from the caller the word that follows `words`. It comes before any other code.
    pub fn receive_word(&mut self, words: &mut Signature, r#type: Type) -> Value {
        let register = allot(words, r#type).unwrap_or_else(|index| {
            self.emit(Instruction::memory(Opcode::LoadU64, SPARE, stack_word(INCOMING, index)));
            SPARE
        });
        self.keep(register, r#type)
    }

    /// Returns the word `result`, and makes the code the definition of `symbol`.
    pub fn finish_function(&mut self, symbol: Symbol, result: &Value) -> Outcome<()> {
        self.load(result_register(result.r#type), result);
        self.emit(Instruction::returning(1, 1));
        let code = &mut self.body.code;
        for (jumps, &target) in code.jumps.iter().zip(&code.targets) {
            jumps.iter().for_each(|&jump| code.instructions[jump].target = target);
        }
        let frame_size = in_frame(code.frame_size).offset as u32;
        let function = mizu::Function { code: &code.instructions, frame_size, lines: &code.lines };
        self.program.define_function(symbol, function).map_err(|refusal| self.error(refusal))
    }
}
