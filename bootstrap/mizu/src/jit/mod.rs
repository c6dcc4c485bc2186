//! The JIT: translates one verified function to x86-64, in one pass.
//!
//! Each Mizu register has a fixed place for the whole function, so each instruction is translated
//! on its own. rax, r11, xmm14 and xmm15 are scratch registers within an instruction.

pub(crate) mod assembler;
mod control;
mod float;
mod frame;
mod integer;
mod memory;

use dynasmrt::{DynasmApi, dynasm};

use crate::instruction::special_cases;
use crate::link::Task;
use crate::operation::{Access, Width};
use crate::register::ZERO;
use crate::verify::LOOP_HEAD;
use crate::{Error, Instruction, Opcode, Operation, Symbol};
use assembler::{Operand::Direct, *};
use control::Fixup;
use frame::{Frame, Place, XMM14, XMM15};

const LOOP_ALIGNMENT: usize = 16;
/// A forward branch over at most this many instructions is presumed to fit in one byte.
const SHORT_REACH: usize = 12;

/// A translation's output and working memory, reused from one function to the next.
#[derive(Default)]
pub(crate) struct Scratch {
    pub code: Assembler,
    /// The offset of the displacement in each call that goes to a stub, and its callee.
    pub unlinked_calls: Vec<(u32, Symbol)>,
    /// The offset of each instruction's code, and then of the end.
    offsets: Vec<u32>,
    fixups: Vec<Fixup>,
    frame: Frame,
}

impl Scratch {
    /// Appends the bytes of code in the prologue, and then in each instruction.
    pub fn append_lengths(&self, lengths: &mut Vec<u8>) {
        lengths.push(self.offsets[0] as u8);
        let bounds = self.offsets.iter().zip(&self.offsets[1..]);
        lengths.extend(bounds.map(|(start, end)| (end - start) as u8));
    }
}

struct Translator<'a> {
    task: Task<'a>,
    code: &'a mut Assembler,
    frame: &'a Frame,
    offsets: &'a mut Vec<u32>,
    fixups: &'a mut Vec<Fixup>,
    unlinked_calls: &'a mut Vec<(u32, Symbol)>,
    short_reach: usize,
    /// The offset of the latest jump table.
    table: u32,
    /// A register that is not zero exactly when the flags meet a condition.
    flags: Option<(u8, Flag)>,
    /// The first failure to link, which ends the translation once its pass is over.
    failure: Option<Error>,
}

/// Translates a function into `scratch`, as the next code of the arena.
pub(crate) fn translate<'a>(task: Task<'a>, scratch: &'a mut Scratch) -> Result<(), Error> {
    let Scratch { code, unlinked_calls, offsets, fixups, frame } = scratch;
    let Task { function, survey, .. } = task;
    frame.lay_out(function.frame_size, survey);
    let mut translator = Translator {
        task,
        code,
        frame,
        offsets,
        fixups,
        unlinked_calls,
        short_reach: SHORT_REACH,
        table: 0,
        flags: None,
        failure: None,
    };
    while !translator.function(function.code, &survey.marks) {
        translator.short_reach /= 4;
    }
    translator.failure.map_or(Ok(()), Err)
}

impl Translator<'_> {
    /// False if a branch that was presumed short is not, and the pass must be repeated.
    fn function(&mut self, code: &[Instruction], marks: &[u8]) -> bool {
        self.task.layout.begin(self.code);
        self.offsets.clear();
        self.fixups.clear();
        self.unlinked_calls.clear();
        self.flags = None;
        self.prologue();
        for (instruction, &mark) in code.iter().zip(marks) {
            self.code.reserve();
            self.flags = std::hint::select_unpredictable(mark == 0, self.flags, None);
            if mark & LOOP_HEAD != 0 {
                self.code.align(LOOP_ALIGNMENT, 0);
            }
            self.offsets.push(self.code.here());
            self.instruction(instruction);
        }
        self.offsets.push(self.code.here());
        self.complete_branches()
    }

    /// The index of the instruction being translated.
    fn index(&self) -> usize {
        self.offsets.len() - 1
    }

    #[inline(always)]
    fn instruction(&mut self, instruction: &Instruction) {
        use Operation::*;
        let Instruction { out, a, immediate, target, .. } = *instruction;
        let flags = self.flags.take();
        match instruction.operation() {
            Move | Extend(Access::U64) => {
                self.flags = flags;
                self.copy(out, a);
            }
            LoadConstant => {
                self.flags = flags;
                self.constant(out, instruction.constant_value());
            }
            LoadUpperImmediate => self.upper_immediate(out, immediate),
            Extend(access) => self.extend(access, out, a),
            Binary(operator, width) => self.binary(operator, width, instruction),
            Unary(operator, width) => self.unary(operator, width, instruction),
            SetIf(condition, width) => {
                let flag = self.compare(condition, width, instruction);
                self.set_if(flag, out);
            }
            Select(width) => self.select(width, instruction, flags),

            FloatBinary(kind, width) => self.float_binary(kind, width, instruction),
            FloatUnary(function, width) => self.float_unary(function, width, out, a),
            FloatSetIf(order, width) => self.float_set_if(order, width, instruction),
            FloatTest(class, width) => self.float_test(class, width, out, a),
            ToFloat(sign, width) => self.integer_to_float(sign, width, instruction),
            FromFloat(sign, width) => self.float_to_integer(sign, width, instruction),
            ResizeFloat(width) => self.resize_float(width, out, a),

            Load(access) => self.load(access, instruction),
            Store(access) => self.store(access, instruction),
            LoadAddress => self.load_address(instruction),
            StackPush | StackPushImmediate => self.push_stack(instruction),
            StackPop | StackPopImmediate => self.pop_stack(instruction),

            Jump if target as usize == self.index() + 1 => {}
            Jump => self.branch(None, target),
            Branch(condition, width) => {
                let flag = self.compare(condition, width, instruction);
                self.branch(Some(flag), target);
            }
            FloatBranch(order, width) => self.float_branch(order, width, instruction),
            JumpTable => self.jump_table(a, immediate),
            TableEntry => self.table_entry(target),
            Call => self.call(instruction, false),
            TailCall => self.call(instruction, true),
            CallRegister => self.call_register(instruction, false),
            TailCallRegister => self.call_register(instruction, true),
            Return => self.leave(instruction),
            Unreachable => dynasm!(self.code; .arch x64; ud2),

            Halt | DebugPrint | DebugPrintBinary => self.delegate(instruction),
            Allocate | Free | CopyMemory => self.delegate(instruction),
            special_cases!() => self.special_case(instruction),
        }
    }

    #[inline(never)]
    fn special_case(&mut self, instruction: &Instruction) {
        self.instruction(&instruction.generalised(self.index()));
    }

    /// Has Rust perform a whole instruction.
    fn delegate(&mut self, instruction: &Instruction) {
        let Instruction { opcode, out, a, b, .. } = *instruction;
        self.load_vector(XMM14, out);
        self.load_vector(XMM15, b);
        self.load_general(RAX, a);
        self.service(opcode);
        if opcode == Opcode::FreeAllocated as u16 {
            self.copy(a, b);
        } else if opcode != Opcode::CopyMemory as u16 {
            self.write(out, RAX);
        }
    }

    /// Has Rust perform `opcode` on rax, into rax. Of the other registers only r11 changes.
    fn service(&mut self, opcode: u16) {
        self.code.load_constant(R11, opcode.into());
        self.code.call(self.task.layout.gateways.service);
    }
}
