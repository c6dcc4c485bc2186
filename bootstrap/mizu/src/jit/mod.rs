//! The JIT: translates one verified function to x86-64, in one pass.
//!
//! Each Mizu register has a fixed place for the whole function, so each instruction is translated
//! on its own. rax, r11, xmm14 and xmm15 are scratch registers within an instruction.

pub(crate) mod assembler;
mod float;
mod frame;
mod integer;
mod memory;

use dynasmrt::{DynasmApi, dynasm};

use crate::instruction::special_cases;
use crate::link::Task;
use crate::operation::{Access, Condition, Operation::*, Width};
use crate::verify::LOOP_HEAD;
use crate::{Instruction, Opcode, Operand, Operation, Result, Symbol};
use assembler::*;
use frame::Frame;

const LOOP_ALIGNMENT: usize = 16;

/// A translation's output and working memory, reused from one function to the next.
#[derive(Default)]
pub(crate) struct Scratch {
    pub code: Assembler,
    /// The offset of the displacement in each call that goes to a stub, and its callee.
    pub unlinked_calls: Vec<(u32, Symbol)>,
    /// The offset of each instruction's code, and then of the end.
    offsets: Vec<u32>,
    /// The offset after each jump, and the instruction that it goes to.
    jumps: Vec<(u32, u32)>,
    frame: Frame,
    /// A place that is not zero exactly when the flags meet a condition.
    flags: Option<(Place, Flag)>,
}

/// Translates a function into `scratch`, as the next code of the arena.
pub(crate) fn translate(mut task: Task, scratch: &mut Scratch) -> Result<()> {
    task.layout.begin(&mut scratch.code);
    scratch.offsets.clear();
    scratch.jumps.clear();
    scratch.unlinked_calls.clear();
    scratch.flags = None;
    scratch.frame.enter(&mut scratch.code, task.function.frame_size, task.survey);
    for (instruction, &mark) in task.function.code.iter().zip(&task.survey.marks) {
        scratch.flags = std::hint::select_unpredictable(mark == 0, scratch.flags, None);
        if mark & LOOP_HEAD != 0 {
            scratch.code.align(LOOP_ALIGNMENT);
        }
        scratch.offsets.push(scratch.code.here());
        scratch.instruction(&mut task, instruction)?;
    }
    let Scratch { code, offsets, jumps, .. } = scratch;
    offsets.push(code.here());
    for &mut (end, target) in jumps {
        code.aim(end, code.origin + offsets[target as usize] as usize);
    }
    Ok(())
}

impl Scratch {
    /// Appends the bytes of code in the prologue, and then in each instruction.
    pub fn append_lengths(&self, lengths: &mut Vec<u8>) {
        lengths.push(self.offsets[0] as u8);
        let bounds = self.offsets.iter().zip(&self.offsets[1..]);
        lengths.extend(bounds.map(|(start, end)| (end - start) as u8));
    }

    #[inline(always)]
    fn instruction(&mut self, task: &mut Task, instruction: &Instruction) -> Result<()> {
        let Instruction { opcode, out, a, b, immediate, .. } = *instruction;
        let Scratch { code, frame, .. } = self;
        let (out, a, b) = (frame.place(out), frame.place(a), frame.place(b));
        let (of, flags) = (Operands { out, a, b }, self.flags.take());
        let service = Service::of(task, opcode);
        let result = match instruction.operation() {
            Move | Extend(Access::U64) => self.keep_flags(flags, out, a),
            LoadConstant => {
                code.load_constant(out.or(RAX), instruction.constant_value());
                self.keep_flags(flags, out, out.or(RAX))
            }
            LoadUpperImmediate => code.upper_immediate(out, immediate),
            Extend(access) => code.extend(access, out, a),
            Binary(operator, width) => {
                let b = code.sum(b, immediate);
                code.binary(operator, width, Operands { b, ..of })
            }
            Unary(operator, width) => {
                code.unary(operator, width, of).unwrap_or_else(|| service.perform(code, a))
            }
            SetIf(condition, width) => {
                let b = code.sum(b, immediate);
                let flag = code.compare(condition, width, a, b);
                self.set_if(flag, out)
            }
            Select(width) => {
                let c = frame.place(instruction.c);
                let known = flags.filter(|&(place, _)| place == c);
                let compare = || code.compare(Condition::NotEqual, width, c, ZERO);
                let flag = known.map_or_else(compare, |(_, flag)| flag);
                let result = code.select(flag, of);
                // A test at one width says nothing about the other, so it is not remembered.
                self.keep_flags(known, out, result)
            }

            FloatBinary(operator, width) => code.float_binary(operator, width, of),
            FloatUnary(function, width) => code.float_unary(function, width, of),
            FloatSetIf(order, width) => {
                let flag = code.float_compare(order, width, a, b);
                self.set_if(flag, out)
            }
            ToFloat(sign, width) => code.float_of(sign, width, of, service),
            FromFloat(sign, width) => code.integer_of(sign, width, a, service),
            ResizeFloat(width) => code.resize_float(width, of),

            Load(access) => {
                let address = code.locate(task, instruction, of);
                code.load(access, out, address)
            }
            LoadAddress => {
                let address = code.locate(task, instruction, of);
                code.encode(WIDE | LEA, out.or(RAX).register, address);
                out.or(RAX)
            }
            by @ (AtomicLoad(width)
            | AtomicExchange(width)
            | AtomicAdd(width)
            | CompareExchange(width)) => code.atomic(by, width, of, frame.place(instruction.c)),
            special_cases!() => return self.special_case(task, instruction),
            operation => return self.effect(task, operation, instruction, of),
        };
        self.code.copy(out, result);
        Ok(())
    }

    /// Translates an instruction that has no result.
    #[inline(always)]
    fn effect(
        &mut self,
        task: &mut Task,
        by: Operation,
        at: &Instruction,
        of: Operands,
    ) -> Result<()> {
        let Instruction { immediate, target, extra, .. } = *at;
        let Scratch { code, frame, .. } = self;
        let Operands { out, a, b } = of;
        match by {
            Store(access) => {
                let memory = code.locate(task, at, of);
                let value = if out == ZERO { Place::constant(extra.into()) } else { out };
                code.store(access, memory, value);
            }
            StackPush | StackPushImmediate => frame.shift(code, integer::SUBTRACT, a, immediate),
            StackPop | StackPopImmediate => frame.shift(code, integer::ADD, a, immediate),
            Jump if target as usize == self.offsets.len() => {}
            Jump | TableEntry => self.branch(None, target),
            Branch(condition, width) => {
                let b = code.sum(b, immediate);
                let flag = code.compare(condition, width, a, b);
                self.branch(Some(flag), target);
            }
            FloatBranch(order, width) => {
                let flag = code.float_compare(order, width, a, b);
                self.branch(Some(flag), target);
            }
            JumpTable => self.jump_table(a, immediate),
            Call | TailCall => self.call(task, at, by == TailCall)?,
            CallRegister | TailCallRegister => self.call_register(at, a, by == TailCallRegister),
            Return => self.leave(at),
            Unreachable => dynasm!(code.buffer; ud2),
            _ => self.delegate(task, at, of),
        }
        Ok(())
    }

    /// Translates an instruction that both engines leave to [`crate::service`].
    #[inline(never)]
    fn delegate(&mut self, task: &Task, at: &Instruction, Operands { out, a, b }: Operands) {
        let (code, has) = (&mut self.code, |operand| at.operation().has(operand));
        let c = if has(Operand::C) { self.frame.place(at.c) } else { out };
        code.copy(XMM14, if has(Operand::Symbol) { Place::constant(at.target as i32) } else { c });
        code.copy(XMM15, b);
        Service::of(task, at.opcode).perform(code, a);
        if has(Operand::Out) {
            code.copy(out, RAX);
        } else if has(Operand::AWritten) {
            code.copy(a, b);
        }
    }

    #[inline(never)]
    fn special_case(&mut self, task: &mut Task, instruction: &Instruction) -> Result<()> {
        self.instruction(task, &instruction.generalised(self.offsets.len() - 1))
    }

    /// Notes that `out` is to become `result` without the flags changing, and gives `result`.
    fn keep_flags(&mut self, flags: Option<(Place, Flag)>, out: Place, result: Place) -> Place {
        self.flags = flags.filter(|&(place, _)| place != out);
        result
    }

    /// Computes `out` from the flags, and remembers that for a select that follows.
    fn set_if(&mut self, flag: Flag, out: Place) -> Place {
        self.flags = (out != ZERO).then_some((out, flag));
        self.code.encode(0x0f90 | Op::from(flag), 0, RAX);
        self.code.extend(Access::U8, out, RAX)
    }

    fn branch(&mut self, flag: Option<Flag>, target: u32) {
        self.jumps.push((self.code.jump(flag), target));
    }

    /// The entries follow, each a jump of five bytes.
    fn jump_table(&mut self, a: Place, count: i32) {
        let first = self.offsets.len() as u32;
        dynasm!(self.code.buffer; lea r11, [rip]);
        self.jumps.push((self.code.here(), first));
        self.code.copy(RAX, a);
        dynasm!(self.code.buffer; cmp rax, count);
        self.branch(Some(NOT | BELOW), first + count as u32);
        dynasm!(self.code.buffer; lea rax, [rax + rax * 4]; add rax, r11; jmp rax);
    }

    fn call(&mut self, task: &mut Task, call: &Instruction, is_tail: bool) -> Result<()> {
        let callee = Symbol(call.target);
        if !task.program.is_function(callee) {
            // A variadic C function expects the count of vector arguments in al.
            self.code.load_constant(RAX, call.c.into());
        }
        if is_tail {
            self.frame.leave(&mut self.code);
        }
        let entry = match task.layout.linked_entry(callee) {
            Some(entry) => entry,
            None if callee == task.symbol => self.code.origin,
            None => {
                self.unlinked_calls.push((self.code.prepare_patch(), callee));
                task.stub(callee)?
            }
        };
        if is_tail {
            self.code.jump_to(None, entry);
        } else {
            self.code.call(entry);
            self.receive_results(call);
        }
        Ok(())
    }

    fn call_register(&mut self, call: &Instruction, callee: Place, is_tail: bool) {
        self.code.copy(R11, callee);
        self.code.load_constant(RAX, call.c.into());
        if is_tail {
            self.frame.leave(&mut self.code);
            dynasm!(self.code.buffer; jmp r11);
        } else {
            dynasm!(self.code.buffer; call r11);
            self.receive_results(call);
        }
    }

    /// Float results are in their registers already.
    fn receive_results(&mut self, call: &Instruction) {
        if call.extra == Instruction::EXTENDED {
            self.code.receive_extended();
        }
        match call.out {
            0 => {}
            1 => dynasm!(self.code.buffer; mov rdi, rax),
            _ => dynasm!(self.code.buffer; mov rdi, rax; mov rsi, rdx),
        }
    }

    fn leave(&mut self, results: &Instruction) {
        match results.out {
            0 => {}
            1 => dynasm!(self.code.buffer; mov rax, rdi),
            _ => dynasm!(self.code.buffer; mov rax, rdi; mov rdx, rsi),
        }
        if results.extra == Instruction::EXTENDED {
            self.code.return_extended();
        }
        self.frame.leave(&mut self.code);
        dynasm!(self.code.buffer; ret);
    }
}

/// Has Rust perform an opcode.
#[derive(Clone, Copy)]
struct Service {
    gateway: usize,
    opcode: u16,
}

impl Service {
    fn of(task: &Task, opcode: u16) -> Service {
        Service { gateway: task.layout.gateways.service, opcode }
    }

    /// Gives rax, which holds the result. Of the other registers only r11 changes.
    fn perform(self, code: &mut Assembler, a: Place) -> Place {
        code.copy(RAX, a);
        code.load_constant(R11, self.opcode.into());
        code.call(self.gateway);
        RAX
    }
}
