//! The verifier: one pass that checks a function's code and surveys it for the engines.
//!
//! Verified code can be translated without further checks. What it does with memory at run time
//! is its own business.

use crate::operation::Operation::*;
use crate::register::{INCOMING, ZERO};
use crate::*;

const MAX_FRAME_SIZE: u32 = 1 << 30;
const MAX_RESULTS: u32 = 2;
const MAX_SHIFT: u8 = 3;
const BAD_TABLE: &str = "a jump table must be followed by exactly as many entries as it counts";
const READ_ONLY: &str = "it writes a read-only register";
const UNDECLARED: &str = "it names a symbol that was never declared";
const FALLS_OFF: &str = "execution can run past the end of the function";

/// Marks an instruction that some branch goes to.
pub(crate) const TARGET: u8 = 1;
/// Marks an instruction that a branch goes back to.
pub(crate) const LOOP_HEAD: u8 = 2;

/// The rule that an instruction breaks, if any.
type Verdict = Result<(), &'static str>;

fn refuse_if(is_broken: bool, rule: &'static str) -> Verdict {
    if is_broken { Err(rule) } else { Ok(()) }
}

/// What the verifier learns about a function.
#[derive(Default)]
pub(crate) struct Survey {
    /// The registers that the code names, as bits.
    uses: [u64; 4],
    /// [`TARGET`] and [`LOOP_HEAD`], for each instruction.
    pub marks: Vec<u8>,
    /// Whether `stack_push` or `stack_pop` moves the frame register.
    pub moves_frame: bool,
    /// Whether a computed jump could go to any instruction.
    pub has_computed_jumps: bool,
    /// Whether it has a `halt`, and so starts with its registers at zero.
    halts: bool,
    /// The operands of `pointer_to_register`.
    pub addressed: BTreeSet<u8>,
    /// The number and the index of each label.
    labels: BTreeSet<(i32, usize)>,
    /// The index of each `find_label`.
    searches: Vec<usize>,
    /// The index after the last entry of the latest jump table.
    table_end: usize,
}

/// Checks and surveys `function`, which is meant for `symbol`.
pub(crate) fn verify(program: &Program, symbol: Symbol, function: &Function) -> Result<Survey> {
    let code = function.code;
    let last = code.last().ok_or_else(|| program.invalid(symbol, "it has no instructions"))?;
    if function.frame_size > MAX_FRAME_SIZE {
        return Err(program.invalid(symbol, "its frame is larger than 1 GiB"));
    }
    let refusal = |index: usize, reason| {
        let opcode = Opcode::ALL.get(usize::from(code[index].opcode)).map_or("?", |it| it.name());
        Error::InvalidCode { function: program.name(symbol).into(), index, opcode, reason }
    };
    let mut survey = Survey { marks: vec![0; code.len()], ..Survey::default() };
    let symbols = program.symbol_count();
    for index in 0..code.len() {
        survey.check(function, index, symbols).map_err(|rule| refusal(index, rule))?;
    }
    let is_lost = |&&index: &&usize| survey.find_label(code[index].immediate, index).is_none();
    if let Some(&index) = survey.searches.iter().find(is_lost) {
        return Err(refusal(index, "the function has no such label"));
    }
    match (0..survey.table_end).find(|&index| is_entry(&code[index]) && survey.marks[index] != 0) {
        Some(index) => Err(refusal(index, "it is a table entry, but a branch goes to it")),
        None if last.operation().ends_flow() => Ok(survey),
        None => Err(refusal(code.len() - 1, FALLS_OFF)),
    }
}

impl Survey {
    /// The registers that the code names, in order.
    pub fn used_registers(&self) -> impl Iterator<Item = u8> {
        (0..=u8::MAX).filter(|&it| self.uses[usize::from(it / 64)] >> (it % 64) & 1 != 0)
    }

    /// The registers that must be set to zero on entry.
    pub fn cleared_registers(&self) -> impl Iterator<Item = u8> {
        let is_cleared = |it: &u8| (1..INCOMING).contains(it) && !ARGUMENTS.contains(it);
        self.halts.then(|| self.used_registers().filter(is_cleared)).into_iter().flatten()
    }

    /// The first label with this number after `index`, or else the last before it.
    pub fn find_label(&self, number: i32, index: usize) -> Option<usize> {
        let after = self.labels.range((number, index)..=(number, usize::MAX)).next();
        after.or(self.labels.range((number, 0)..(number, index)).next_back()).map(|label| label.1)
    }

    fn check(&mut self, function: &Function, index: usize, symbols: u32) -> Verdict {
        let instruction = &function.code[index];
        let Instruction { opcode, a, immediate, .. } = *instruction;
        let opcode = Opcode::ALL.get(usize::from(opcode)).ok_or("there is no such opcode")?;
        // Each operand takes the fields that encode it, and nothing may be left over.
        let mut rest = Instruction { opcode: 0, ..*instruction };
        for operand in opcode.shape().operands() {
            match operand {
                Operand::Out => refuse_if(self.name(&mut rest.out) >= INCOMING, READ_ONLY)?,
                Operand::AWritten => refuse_if(self.name(&mut rest.a) >= INCOMING, READ_ONLY)?,
                Operand::OutRead => _ = self.name(&mut rest.out),
                Operand::A => _ = self.name(&mut rest.a),
                Operand::B => _ = self.name(&mut rest.b),
                Operand::C => _ = self.name(&mut rest.c),
                Operand::BPlusImmediate => (_, rest.immediate) = (self.name(&mut rest.b), 0),
                Operand::Immediate => rest.immediate = 0,
                Operand::Constant => (rest.immediate, rest.target) = (0, 0),
                Operand::Address => {
                    (_, _, rest.immediate) = (self.name(&mut rest.a), self.name(&mut rest.b), 0);
                    refuse_if(
                        take(&mut rest.c) > MAX_SHIFT,
                        "an index can be shifted by 3 at most",
                    )?;
                    refuse_if(take(&mut rest.target) >= symbols, UNDECLARED)?
                }
                Operand::Stored => {
                    let is_both = (self.name(&mut rest.out) != ZERO) & (take(&mut rest.extra) != 0);
                    refuse_if(is_both, "it stores both a register and a constant")?
                }
                Operand::Target => self.mark(index, take(&mut rest.target) as isize)?,
                Operand::Offset => {
                    self.mark(index, index as isize + take(&mut rest.immediate) as isize)?
                }
                Operand::Symbol => {
                    refuse_if(!(1..symbols).contains(&take(&mut rest.target)), UNDECLARED)?
                }
                Operand::Arguments => (rest.b, rest.c, rest.immediate) = (0, 0, 0),
                Operand::Results => (rest.out, rest.extra) = (0, 0),
            }
        }
        refuse_if(rest != Instruction::default(), "a field that it does not use is not zero")?;
        match instruction.operation() {
            Halt => self.halts = true,
            Label => _ = self.labels.insert((immediate, index)),
            FindLabel => self.searches.push(index),
            JumpComputed(_) | BranchComputed(_) | ForkComputed(_) => self.has_computed_jumps = true,
            Call | TailCall | CallRegister | TailCallRegister | Return => {
                check_signature(instruction, function.frame_size)?
            }
            JumpTable => {
                let entries = function.code[index + 1..].iter().take_while(|next| is_entry(next));
                refuse_if(Ok(entries.count()) != immediate.try_into(), BAD_TABLE)?;
                self.table_end = index + 1 + immediate as usize;
                self.mark(index, self.table_end as isize).or(Err(FALLS_OFF))?
            }
            TableEntry => refuse_if(index >= self.table_end, BAD_TABLE)?,
            PointerToRegister if a == ZERO || a >= INCOMING => Err("its register is read-only")?,
            PointerToRegister => _ = self.addressed.insert(a),
            StackPush | StackPushImmediate | StackPop | StackPopImmediate => {
                self.moves_frame = true;
                refuse_if(immediate < 0, "its amount is negative")?
            }
            _ => {}
        }
        Ok(())
    }

    /// Takes a register from its field, and notes that it is used.
    fn name(&mut self, field: &mut u8) -> u8 {
        self.uses[usize::from(*field / 64)] |= 1 << (*field % 64);
        take(field)
    }

    /// Notes that the instruction at `index` goes to `target`.
    fn mark(&mut self, index: usize, target: isize) -> Verdict {
        let marks =
            self.marks.get_mut(target as usize).ok_or("its target is outside the function")?;
        *marks |= if target as usize <= index { TARGET | LOOP_HEAD } else { TARGET };
        Ok(())
    }
}

fn check_signature(call: &Instruction, frame_size: u32) -> Verdict {
    let fits = call.b <= register::count(ARGUMENTS)
        && call.c <= register::count(FLOAT_ARGUMENTS)
        && call.immediate as u32 <= MAX_FRAME_SIZE / 8
        && (u32::from(call.out) + u32::from(call.extra as u16) <= MAX_RESULTS
            || (call.out, call.extra) == (2, Instruction::EXTENDED));
    refuse_if(!fits, "it has more arguments or results than the calling convention allows")?;
    let overflows = call.immediate as u32 * 8 > frame_size && !call.operation().ends_flow();
    refuse_if(overflows, "its stack words do not fit in the frame")
}

fn is_entry(instruction: &Instruction) -> bool {
    instruction.opcode == Opcode::TableEntry as u16
}
