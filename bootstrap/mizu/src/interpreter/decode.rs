//! Prepares a verified function for the interpreter: registers become offsets in an
//! activation, targets become distances, and symbols become addresses.

use super::activation::{DISCARD, LAST_FIXED, Slot, slot};
use crate::link::Task;
use crate::register::ZERO;
use crate::{Error, Instruction, Opcode, Operand, Shape, Symbol};

/// A decoded instruction. A field that held a count or a shift still does.
#[derive(Clone, Copy)]
pub(super) struct Step {
    pub opcode: Opcode,
    pub out: Slot,
    pub a: Slot,
    pub b: Slot,
    pub c: Slot,
    pub extra: i16,
    /// A branch's distance in steps, a call's stack words, or a symbol that has no address yet.
    pub target: i32,
    /// A constant, an offset that includes its symbol's address, or a callee's stub.
    pub immediate: u64,
}

/// A decoded function.
pub(crate) struct Routine {
    pub(super) symbol: Symbol,
    /// The address of its machine's arena, which tells machines apart.
    pub(super) arena: usize,
    /// The bytes of registers and frame, a multiple of 16.
    pub(super) size: usize,
    pub(super) steps: Box<[Step]>,
}

impl Routine {
    pub fn decode(task: &mut Task) -> Result<Routine, Error> {
        let Task { symbol, function, survey, .. } = *task;
        let lowest = survey.used_registers().map(slot).fold(LAST_FIXED, Slot::min);
        let size = (-lowest as usize + function.frame_size as usize).next_multiple_of(16);
        let steps = function.code.iter().zip(0..);
        let steps = steps.map(|(of, index)| decode(of.generalised(index), index, task));
        let steps = steps.collect::<Result<_, _>>()?;
        Ok(Routine { symbol, arena: task.layout.arena.address(0), size, steps })
    }
}

fn decode(of: Instruction, index: usize, task: &mut Task) -> Result<Step, Error> {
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
            Operand::Symbol if opcode.shape() != Shape::Call => step.target = target as i32,
            Operand::Symbol => step.immediate = task.stub(Symbol(target))? as u64,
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
    Ok(step)
}
