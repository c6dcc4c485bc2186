//! The verifier: one pass that checks a function's code and surveys it for the engines.
//!
//! Verified code can be translated without further checks. What it does with memory at run time
//! is its own business.

use std::collections::BTreeSet;
use std::hint::select_unpredictable;
use std::sync::LazyLock;

use crate::operation::{Operand, Operation::*};
use crate::register::{self, ARGUMENTS, FLOAT_ARGUMENTS, INCOMING, ZERO};
use crate::{Error, Function, Instruction, Opcode, Program, Symbol};

const MAX_FRAME_SIZE: u32 = 1 << 30;
const MAX_RESULTS: u32 = 2;
/// Registers are surveyed this many at a time.
const GROUP: usize = 16;
const MAX_SHIFT: u8 = 3;
const BAD_TABLE: &str = "a jump table must be followed by exactly as many entries as it counts";
const READ_ONLY: &str = "it writes a read-only register";
const UNDECLARED: &str = "it names a symbol that was never declared";
const FALLS_OFF: &str = "execution can run past the end of the function";

/// Marks an instruction that some branch goes to.
pub(crate) const TARGET: u8 = 1;
/// Marks an instruction that a branch goes back to.
pub(crate) const LOOP_HEAD: u8 = 2;

const OPCODE: u128 = 0xffff;
const OUT: u128 = 0xff << 16;
const A: u128 = 0xff << 24;
const B: u128 = 0xff << 32;
const C: u128 = 0xff << 40;
const EXTRA: u128 = 0xffff << 48;
const IMMEDIATE: u128 = 0xffff_ffff << 64;
const TARGET_FIELD: u128 = 0xffff_ffff << 96;

/// The bits in which `operand` keeps registers, and those in which it keeps numbers.
fn fields(operand: Operand) -> (u128, u128) {
    match operand {
        Operand::Out | Operand::OutRead => (OUT, 0),
        Operand::A | Operand::AWritten => (A, 0),
        Operand::B => (B, 0),
        Operand::BPlusImmediate => (B, IMMEDIATE),
        Operand::C => (C, 0),
        Operand::Immediate | Operand::Offset => (0, IMMEDIATE),
        Operand::Constant => (0, IMMEDIATE | TARGET_FIELD),
        Operand::Address => (A | B, C | IMMEDIATE | TARGET_FIELD),
        Operand::Stored => (OUT, EXTRA),
        Operand::Target | Operand::Symbol => (0, TARGET_FIELD),
        Operand::Arguments => (0, B | C | IMMEDIATE),
        Operand::Results => (0, OUT | EXTRA),
    }
}

/// An opcode's operands as masks, which spares most instructions a branch on their shape that the
/// processor could not predict.
struct Masks {
    unused: u128,
    /// 0xff for each of `out`, `a`, `b` and `c` that is a register.
    registers: [u8; 4],
    /// A bit for each [`Operand`].
    operands: u16,
    /// Whether the masks are all there is to check.
    is_plain: bool,
}

static MASKS: LazyLock<Vec<Masks>> = LazyLock::new(|| Opcode::ALL.iter().map(masks).collect());

fn masks(opcode: &Opcode) -> Masks {
    use crate::Shape::*;
    let (mut registers, mut used, mut operands) = (0, OPCODE, 0);
    for &operand in opcode.shape().operands() {
        registers |= fields(operand).0;
        used |= registers | fields(operand).1;
        operands |= 1 << operand as u8;
    }
    let registers = ((registers >> 16) as u32).to_le_bytes();
    let is_plain = matches!(opcode.shape(), Unary | Binary | Constant | Load | Store | Branch);
    Masks { unused: !used, registers, operands, is_plain }
}

/// The rule that an instruction breaks, if any.
type Verdict = Result<(), &'static str>;

fn refuse_if(is_broken: bool, rule: &'static str) -> Verdict {
    if is_broken { Err(rule) } else { Ok(()) }
}

/// What the verifier learns about a function.
#[derive(Default)]
pub(crate) struct Survey {
    /// Whether the code names each register.
    uses: [[bool; GROUP]; 256 / GROUP],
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
pub(crate) fn verify(
    program: &Program,
    symbol: Symbol,
    function: &Function,
) -> Result<Survey, Error> {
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
    let (masks, symbols) = (MASKS.as_slice(), program.symbol_count());
    for index in 0..code.len() {
        survey.check(function, index, masks, symbols).map_err(|rule| refusal(index, rule))?;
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
        let groups = self.uses.iter().enumerate();
        groups.filter(|(_, uses)| **uses != [false; GROUP]).flat_map(|(group, uses)| {
            (0..GROUP).filter(|&at| uses[at]).map(move |at| (group * GROUP + at) as u8)
        })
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

    fn check(&mut self, function: &Function, index: usize, all: &[Masks], symbols: u32) -> Verdict {
        let instruction = &function.code[index];
        let Instruction { opcode, out, a, b, c, extra, immediate, target } = *instruction;
        let masks = all.get(usize::from(opcode)).ok_or("there is no such opcode")?;
        let has = |operand| masks.operands & 1 << operand as u8 != 0;
        let when = |operand, field| select_unpredictable(has(operand), field, 0);
        let bits = u128::from_le_bytes(bytemuck::cast(*instruction));
        refuse_if(bits & masks.unused != 0, "a field that it does not use is not zero")?;
        refuse_if(when(Operand::Out, out) >= INCOMING, READ_ONLY)?;
        refuse_if(when(Operand::Address, c) > MAX_SHIFT, "an index can be shifted by 3 at most")?;
        let stores_both = extra != 0 && when(Operand::Stored, out) != ZERO;
        refuse_if(stores_both, "it stores both a register and a constant")?;
        refuse_if(select_unpredictable(has(Operand::Address), target, 0) >= symbols, UNDECLARED)?;
        for (register, mask) in [out, a, b, c].into_iter().zip(masks.registers) {
            self.uses.as_flattened_mut()[usize::from(register & mask)] = true;
        }
        let marked = select_unpredictable(has(Operand::Target), target as usize, index);
        self.mark(index, marked, has(Operand::Target))?;
        if masks.is_plain {
            return Ok(());
        }
        match instruction.operation() {
            Halt => self.halts = true,
            Label => _ = self.labels.insert((immediate, index)),
            FindLabel => self.searches.push(index),
            PointerToRegister => _ = self.addressed.insert(a),
            JumpComputed(_) | BranchComputed(_) | ForkComputed(_) => self.has_computed_jumps = true,
            _ => {}
        }
        match instruction.operation() {
            _ if has(Operand::Symbol) && !(1..symbols).contains(&target) => Err(UNDECLARED),
            _ if has(Operand::Results) => check_signature(instruction, function.frame_size),
            _ if has(Operand::Offset) => {
                self.mark(index, index.wrapping_add_signed(immediate as isize), true)
            }
            JumpTable => {
                let entries = function.code[index + 1..].iter().take_while(|next| is_entry(next));
                refuse_if(Ok(entries.count()) != immediate.try_into(), BAD_TABLE)?;
                self.table_end = index + 1 + immediate as usize;
                self.mark(index, self.table_end, true).map_err(|_| FALLS_OFF)
            }
            TableEntry => refuse_if(index >= self.table_end, BAD_TABLE),
            _ if has(Operand::AWritten) => refuse_if(a >= INCOMING, READ_ONLY),
            PointerToRegister => refuse_if(a == ZERO || a >= INCOMING, "its register is read-only"),
            StackPush | StackPushImmediate | StackPop | StackPopImmediate => {
                self.moves_frame = true;
                refuse_if(immediate < 0, "its amount is negative")
            }
            _ => Ok(()),
        }
    }

    /// Notes that the instruction at `index` goes to `target`, if it is a branch.
    fn mark(&mut self, index: usize, target: usize, is_branch: bool) -> Verdict {
        let marks = self.marks.get_mut(target).ok_or("its target is outside the function")?;
        *marks |= (TARGET | (LOOP_HEAD * u8::from(target <= index))) * u8::from(is_branch);
        Ok(())
    }
}

fn check_signature(call: &Instruction, frame_size: u32) -> Verdict {
    let fits = call.b <= register::count(ARGUMENTS)
        && call.c <= register::count(FLOAT_ARGUMENTS)
        && u16::try_from(call.immediate).is_ok()
        && (u32::from(call.out) + u32::from(call.extra as u16) <= MAX_RESULTS
            || (call.out, call.extra) == (2, Instruction::EXTENDED));
    refuse_if(!fits, "it has more arguments or results than the calling convention allows")?;
    let overflows = call.immediate as u32 * 8 > frame_size && !call.operation().ends_flow();
    refuse_if(overflows, "its stack words do not fit in the frame")
}

fn is_entry(instruction: &Instruction) -> bool {
    instruction.opcode == Opcode::TableEntry as u16
}
