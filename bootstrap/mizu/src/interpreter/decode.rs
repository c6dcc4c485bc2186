//! Prepares a verified function for the interpreter: registers become offsets in an
//! activation, targets become distances, and symbols become addresses.

use super::*;
use crate::register::ZERO;

/// A decoded instruction. A field that held a count or a shift still does.
#[derive(Clone, Copy)]
pub(super) struct Step {
    pub opcode: Opcode,
    pub out: Slot,
    pub a: Slot,
    pub b: Slot,
    pub c: Slot,
    pub extra: i16,
    /// A branch's distance in steps, a call's stack words, a symbol that has no address yet, or
    /// for a computed jump the number of instructions.
    pub target: i32,
    /// A constant, an offset that includes its symbol's address, a callee's stub, or for a jump
    /// that links its own address.
    pub immediate: u64,
}

/// A decoded function.
pub(crate) struct Routine {
    pub(super) symbol: Symbol,
    /// The address of its machine's arena, which tells machines apart.
    pub(super) arena: usize,
    /// The bytes of registers and frame, a multiple of 16.
    pub(super) size: usize,
    /// One for each instruction, and then those that run first, if there are any.
    steps: Box<[Step]>,
    length: usize,
    pub(super) first: *const Step,
}

// SAFETY: `first` points into `steps`, which never change.
unsafe impl Send for Routine {}

impl Routine {
    pub fn decode(task: &mut Task) -> Result<Routine, Error> {
        let Task { symbol, function, survey, .. } = *task;
        let lowest = survey.used_registers().map(slot).fold(LAST_FIXED, Slot::min);
        let size = (-lowest as usize + function.frame_size as usize).next_multiple_of(16);
        let mut prologue: Vec<_> =
            survey.cleared_registers().map(|it| Instruction::constant(it, 0)).collect();
        let length = function.code.len();
        let first = if prologue.is_empty() { 0 } else { length };
        prologue.push(Instruction::jump(0));
        let steps = function.code.iter().chain(&prologue).zip(0..);
        let steps =
            steps.map(|(of, index)| decode(of.generalised(index, survey), index, size, task));
        let steps: Box<[Step]> = steps.collect::<Result<_, _>>()?;
        let (arena, first) = (task.layout.arena.address(0), &raw const steps[first]);
        Ok(Routine { symbol, arena, size, steps, length, first })
    }

    /// The index of the instruction that `step` was decoded from, if any.
    pub(super) fn index_of(&self, step: *const Step) -> Option<u32> {
        let index = step.addr().wrapping_sub(self.steps.as_ptr().addr()) / size_of::<Step>();
        (index < self.length).then_some(index as u32)
    }
}

fn decode(of: Instruction, index: usize, size: usize, task: &mut Task) -> Result<Step, Error> {
    let Instruction { opcode, extra, immediate, target, .. } = of;
    let [out, a, b, c] = [of.out, of.a, of.b, of.c].map(slot);
    let written = |register| if register == ZERO { DISCARD } else { slot(register) };
    let opcode = Opcode::ALL[usize::from(opcode)];
    let mut step = Step { opcode, out, a, b, c, extra, target: 0, immediate: immediate as u64 };
    for operand in step.opcode.shape().operands() {
        match operand {
            Operand::Out => step.out = written(of.out),
            Operand::AWritten => step.out = written(of.a),
            Operand::Constant => step.immediate = of.constant_value(),
            Operand::Target => step.target = target as i32 - index as i32,
            Operand::Offset => (step.target, step.immediate) = (immediate, code_address(index)),
            Operand::Symbol if opcode.shape() != Shape::Call => step.target = target as i32,
            Operand::Symbol => step.immediate = task.layout.stub(Symbol(target))? as u64,
            Operand::Arguments => {
                (step.b, step.c, step.target) = (of.b.into(), of.c.into(), immediate)
            }
            Operand::Results => step.out = of.out.into(),
            Operand::Address => {
                step.c = of.c.into();
                match if target == 0 { Some(0) } else { task.resolve(Symbol(target)) } {
                    Some(address) => step.immediate = step.immediate.wrapping_add(address as u64),
                    None => step.target = target as i32,
                }
            }
            _ => {}
        }
    }
    match opcode.operation() {
        Operation::JumpComputed(_) | Operation::BranchComputed(_) | Operation::ForkComputed(_) => {
            (step.target, step.immediate) = (task.function.code.len() as i32, code_address(index));
        }
        // How far the bottom of the stack is below the top of the activation.
        Operation::PointerToBottom | Operation::OffsetOfBottom => {
            step.immediate = size as u64 - u64::from(task.function.frame_size);
        }
        _ => {}
    }
    Ok(step)
}
