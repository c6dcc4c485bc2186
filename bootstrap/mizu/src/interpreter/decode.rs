//! Prepares a verified function for the interpreter: registers become offsets in a compact
//! activation, targets become distances, and symbols become addresses.

use super::activation::{self, Slot};
use crate::link::Task;
use crate::register::{ARGUMENTS, FLOAT_ARGUMENTS, FRAME, INCOMING, ZERO};
use crate::verify::Survey;
use crate::{Error, Instruction, Opcode, Operand, Symbol};

/// The slot of each register.
type Slots = [Slot; 256];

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
        let (slots, register_bytes) = assign_slots(survey);
        let size = (register_bytes + function.frame_size as usize).next_multiple_of(16);
        let steps = function.code.iter().enumerate().map(|(index, instruction)| {
            decode(&instruction.generalised(index), index, &slots, task)
        });
        let steps = steps.collect::<Result<_, _>>()?;
        Ok(Routine { symbol, arena: task.layout.arena.address(0), size, steps })
    }
}

/// The slot of each register that is used, and the bytes that an activation needs for them.
fn assign_slots(survey: &Survey) -> (Slots, usize) {
    let mut slots = [activation::ZERO; 256];
    let mut lowest = activation::LAST_FIXED;
    for register in survey.used_registers() {
        slots[usize::from(register)] = match register {
            ZERO | FRAME => continue,
            INCOMING => activation::INCOMING,
            _ if ARGUMENTS.contains(&register) => {
                activation::integer(usize::from(register - ARGUMENTS.start))
            }
            _ if FLOAT_ARGUMENTS.contains(&register) => {
                activation::float(usize::from(register - FLOAT_ARGUMENTS.start))
            }
            _ => {
                lowest -= 8;
                lowest
            }
        };
    }
    slots[usize::from(FRAME)] = activation::FRAME;
    (slots, usize::from(lowest.unsigned_abs()))
}

fn decode(of: &Instruction, index: usize, slots: &Slots, task: &mut Task) -> Result<Step, Error> {
    let Instruction { opcode, out, a, b, c, extra, immediate, target } = *of;
    let read = |register: u8| slots[usize::from(register)];
    let written = |register| if register == ZERO { activation::DISCARD } else { read(register) };
    let mut step = Step {
        opcode: Opcode::ALL[usize::from(opcode)],
        out: read(out),
        a: read(a),
        b: read(b),
        c: read(c),
        extra,
        target: 0,
        immediate: immediate as u64,
    };
    for operand in step.opcode.shape().operands() {
        match operand {
            Operand::Out => step.out = written(out),
            Operand::AWritten => step.out = written(a),
            Operand::Constant => step.immediate = of.constant_value(),
            Operand::Target => step.target = target as i32 - index as i32,
            Operand::Symbol => step.immediate = task.stub(Symbol(target))? as u64,
            Operand::Arguments => (step.b, step.c, step.target) = (b.into(), c.into(), immediate),
            Operand::Results => step.out = out.into(),
            Operand::Address => {
                step.c = c.into();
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
