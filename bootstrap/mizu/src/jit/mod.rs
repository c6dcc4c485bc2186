//! The JIT: translates one verified function to x86-64, in one pass.
//!
//! Each Mizu register has a fixed place for the whole function, so each instruction is translated
//! on its own. rax, r11, xmm14 and xmm15 are scratch registers within an instruction.

mod ahead;
mod assembler;
mod control;
mod float;
mod frame;
pub(crate) mod gateway;
mod install;
mod integer;
mod memory;
pub(crate) mod unwind;

use std::{fs::File, io::Write, sync::atomic::AtomicUsize};

use dynasmrt::{DynasmApi, SimpleAssembler, dynasm};

use self::{assembler::Place, assembler::*, frame::Frame};
use self::{float::scalar, gateway::Gateways, integer::ADD, integer::SUBTRACT};
use crate::interpreter::{Callee, Routine, Words};
use crate::operation::Operation::*;
use crate::operation::{
    Condition, FloatFunction, FloatOperator, Operator, Order, Sign, UnaryOperator,
};
use crate::register::{FLOAT_TEMPORARIES, SAVED, TEMPORARIES};
use crate::*;
use crate::{arena::executable_size, arithmetic::sign_bit, backtrace::record, fault::MACHINE};
use crate::{link::Layout, link::Link, verify::LOOP_HEAD};

pub(crate) use install::Installer;

const LOOP_ALIGNMENT: usize = 16;

/// A function's machine code, which must start on a cache line.
pub(crate) struct Translation {
    code: Cow<'static, [u8]>,
    references: Cow<'static, [Reference]>,
    /// The bytes of code in the prologue and then in each instruction.
    lengths: Cow<'static, [u16]>,
    is_tied: bool,
}

/// The state of one translation.
struct Translator {
    /// Not if the scheduler has to count them.
    inlines_atomics: bool,
    code: Assembler,
    /// The offset of each instruction's code, and then of the end.
    offsets: Vec<u32>,
    /// The offset after each jump, and the instruction that it goes to.
    jumps: Vec<(u32, u32)>,
    frame: Frame,
    /// A place that is not zero exactly when the flags meet a condition.
    flags: Option<(Place, Flag)>,
}

impl Translator {
    /// Translates a function, to be the next code that is installed.
    fn translate(task: &mut Task, inlines_atomics: bool) -> Translation {
        let Task { function, survey, .. } = *task;
        let mut code = install::begin(task.layout);
        let frame = Frame::enter(&mut code, function.frame_size, survey);
        let (offsets, jumps, flags) = Default::default();
        let mut this = Translator { inlines_atomics, code, offsets, jumps, frame, flags };
        for (instruction, &mark) in function.code.iter().zip(&survey.marks) {
            this.flags.take_if(|_| mark != 0 || survey.has_computed_jumps);
            if mark & LOOP_HEAD != 0 {
                this.code.align(LOOP_ALIGNMENT);
            }
            this.offsets.push(this.code.here());
            this.instruction(task, &instruction.generalised(this.offsets.len() - 1, survey));
        }
        let Translator { mut code, mut offsets, jumps, .. } = this;
        offsets.push(code.here());
        for (end, target) in jumps {
            code.aim(end, code.origin + offsets[target as usize] as usize);
        }
        if survey.has_computed_jumps {
            offsets.iter().for_each(|&offset| code.put(code.origin as u64 + u64::from(offset), 8));
        }
        let lengths = offsets.array_windows().map(|[start, end]| (end - start) as u16);
        let lengths = std::iter::once(offsets[0] as u16).chain(lengths).collect();
        let is_tied = code.is_tied || survey.has_computed_jumps;
        Translation {
            code: code.buffer.ops.into(),
            references: code.references.into(),
            lengths,
            is_tied,
        }
    }

    fn instruction(&mut self, task: &mut Task, instruction: &Instruction) {
        let Instruction { opcode, out, a, b, immediate, .. } = *instruction;
        let Translator { code, frame, .. } = self;
        let (out, a, b) = (frame.place(out), frame.place(a), frame.place(b));
        let (of, flags) = (Operands { out, a, b }, self.flags.take());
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
                code.unary(operator, width, of).unwrap_or_else(|| code.serve(opcode, a))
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
            ToFloat(sign, width) => code.float_of(sign, width, of, opcode),
            FromFloat(sign, width) => code.integer_of(sign, width, a, opcode),
            ResizeFloat(width) => code.resize_float(width, of),

            Load(access) => {
                let address = code.locate(task, instruction, of);
                code.load(access, out, address)
            }
            by @ (LoadAddress | PointerToRegister) => {
                let place = if by == LoadAddress { code.locate(task, instruction, of) } else { a };
                code.encode(WIDE | LEA, out.or(RAX).register, place);
                out.or(RAX)
            }
            by @ (PointerToBottom | OffsetOfBottom) => {
                code.encode(WIDE | LEA, RAX.register, RBP.at(frame.bottom));
                code.arithmetic(integer::SUBTRACT, Width::W64, RAX, a);
                let origin = if by == OffsetOfBottom { RSP } else { ZERO };
                code.arithmetic(integer::SUBTRACT, Width::W64, RAX, origin);
                RAX
            }
            operation => return self.effect(task, operation, instruction, of),
        };
        self.code.copy(out, result);
    }

    /// Translates an instruction that has no result, or is rare.
    fn effect(&mut self, task: &mut Task, by: Operation, at: &Instruction, of: Operands) {
        let Instruction { immediate, target, extra, .. } = *at;
        let (code, Operands { out, a, b }) = (&mut self.code, of);
        match by {
            Store(access) => {
                let memory = code.locate(task, at, of);
                let value = if out == ZERO { Place::constant(extra.into()) } else { out };
                code.store(access, memory, value);
            }
            StackPush => frame::push(code, a),
            StackPushImmediate => frame::push(code, Place::constant(immediate)),
            StackPop | StackPopImmediate => {
                let amount = code.sum(a, immediate);
                code.arithmetic(integer::ADD, Width::W64, RSP, amount);
            }
            JumpRelative | BranchRelative | ForkRelative | JumpComputed(_) | BranchComputed(_)
            | ForkComputed(_) => self.transfer(task, at, of),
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
            Call | TailCall | CallRegister | TailCallRegister => self.call(task, at, a),
            Return => self.leave(at),
            Unreachable => dynasm!(code.buffer; ud2),
            _ if let (Some(width), true) = (by.atomic_width(), self.inlines_atomics) => {
                let old = code.atomic(by, width, of, self.frame.place(at.c));
                code.copy(out, old);
            }
            _ => self.delegate(at, of),
        }
    }

    /// Translates an instruction that both engines leave to [`crate::service`].
    fn delegate(&mut self, at: &Instruction, Operands { out, a, b }: Operands) {
        let (code, has) = (&mut self.code, |operand| at.operation().has(operand));
        let c = if has(Operand::C) { self.frame.place(at.c) } else { out };
        self.frame.expose(code);
        code.copy(XMM14, if has(Operand::Symbol) { Place::constant(at.target as i32) } else { c });
        code.copy(XMM15, b);
        code.serve(at.opcode, a);
        if has(Operand::Out) {
            code.copy(out, RAX);
        } else if has(Operand::AWritten) {
            code.copy(a, b);
        }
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

    /// Calls the instruction's symbol, or if it has none the address in `a`.
    fn call(&mut self, task: &Task, call: &Instruction, a: Place) {
        let (callee, is_tail) = (Symbol(call.target), call.operation().ends_flow());
        if callee == Symbol(0) {
            self.code.copy(R11, a);
        }
        self.frame.before_call(&mut self.code, is_tail);
        if !task.program.is_function(callee) {
            // A variadic C function expects the count of vector arguments in al.
            self.code.load_constant(RAX, call.c.into());
        }
        match callee {
            Symbol(0) if is_tail => dynasm!(self.code.buffer; jmp r11),
            Symbol(0) => dynasm!(self.code.buffer; call r11),
            _ => self.code.call(callee, is_tail),
        }
        if !is_tail {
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
        self.frame.after_call(&mut self.code);
    }

    fn leave(&mut self, results: &Instruction) {
        self.frame.expose(&mut self.code);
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
