//! The verifier: one pass that checks a function's code and surveys it for the engines.
//!
//! Verified code can be translated without further checks. What it does with memory at run time
//! is its own business.

use std::hint::select_unpredictable;

use crate::operation::Operation::{DebugPrint, DebugPrintBinary};
use crate::operation::{Operand, Shape};
use crate::register::{self, ARGUMENTS, FLOAT_ARGUMENTS, INCOMING, ZERO};
use crate::{Error, Function, Instruction, Opcode};

/// The largest frame, in bytes.
pub const MAX_FRAME_SIZE: u32 = 1 << 30;
const MAX_RESULTS: u32 = 2;
const MAX_SHIFT: u8 = 3;

/// The rule that an instruction breaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Violation {
    #[error("there is no such opcode")]
    UnknownOpcode,
    #[error("a field that it does not use is not zero")]
    UnusedField,
    #[error("it writes a read-only register")]
    ReadOnlyRegister,
    #[error("its target is outside the function")]
    BadTarget,
    #[error("it is a table entry, but a branch goes to it")]
    TargetedEntry,
    #[error("it names a symbol that was never declared")]
    UnknownSymbol,
    #[error("an index can be shifted by 3 at most")]
    BadShift,
    #[error("it stores both a register and a constant")]
    StoresTwoValues,
    #[error("it has more arguments or results than the calling convention allows")]
    BadSignature,
    #[error("its stack words do not fit in the frame")]
    FrameTooSmall,
    #[error("its amount is negative")]
    NegativeAmount,
    #[error("a jump table must be followed by exactly as many entries as it counts")]
    BadTable,
    #[error("execution can run past the end of the function")]
    FallsOffEnd,
}

/// Marks an instruction that some branch goes to.
pub(crate) const TARGET: u8 = 1;
/// Marks an instruction that a branch goes back to.
pub(crate) const LOOP_HEAD: u8 = 2;

/// What the verifier learns about a function. Reused, so that verifying does not allocate.
pub(crate) struct Survey {
    /// Whether the code names each register.
    uses: [bool; 256],
    /// [`TARGET`] and [`LOOP_HEAD`], for each instruction.
    pub marks: Vec<u8>,
    /// Whether `stack_push` or `stack_pop` moves the frame register.
    pub moves_frame: bool,
}

impl Default for Survey {
    fn default() -> Self {
        Survey { uses: [false; 256], marks: Vec::new(), moves_frame: false }
    }
}

/// What is quick to check about an opcode. Most instructions need nothing more, which spares
/// them a branch on their shape that the processor could not predict.
#[derive(Clone, Copy)]
struct Rules {
    /// The bits that must be zero.
    unused: u128,
    /// If these bits are zero, only `target` can be wrong.
    unusual: u128,
    /// 0xff for each of `out`, `a`, `b` and `c` that is a register.
    registers: [u8; 4],
    is_branch: bool,
    has_symbol: bool,
    has_callee: bool,
}

const OPCODE: u128 = 0xffff;
const OUT: u128 = 0xff << 16;
const A: u128 = 0xff << 24;
const B: u128 = 0xff << 32;
const C: u128 = 0xff << 40;
const EXTRA: u128 = 0xffff << 48;
const IMMEDIATE: u128 = 0xffff_ffff << 64;
const TARGET_FIELD: u128 = 0xffff_ffff << 96;

impl Rules {
    const fn of(opcode: Opcode) -> Rules {
        use Shape::*;
        let shape = opcode.shape();
        let (mut registers, mut numbers) = (0, OPCODE);
        let mut operands = shape.operands();
        while let [operand, rest @ ..] = operands {
            let (as_registers, as_numbers) = fields(*operand);
            registers |= as_registers;
            numbers |= as_numbers;
            operands = rest;
        }
        let unused = !(registers | numbers);
        let unusual = match shape {
            _ if matches!(opcode, Opcode::TableEntry) => OPCODE,
            JumpRelative | BranchRelative | Table | Free | Source | Amount => OPCODE,
            Load | Store => above(OUT, 127) | above(C, 3) | EXTRA,
            Call | CallRegister | Return => above(OUT, 1) | above(B, 3) | C | EXTRA | IMMEDIATE,
            _ => above(OUT, 127),
        };
        Rules {
            unused,
            unusual: unused | unusual,
            registers: ((registers >> 16) as u32).to_le_bytes(),
            is_branch: matches!(shape, Jump | Branch | FloatBranch),
            has_symbol: matches!(shape, Load | Store | Call),
            has_callee: matches!(shape, Call),
        }
    }
}

/// The bits of `field` that are set only in values above `limit`, one less than a power of two.
const fn above(field: u128, limit: u128) -> u128 {
    field & !(limit << field.trailing_zeros())
}

/// The bits in which `operand` keeps registers, and those in which it keeps numbers.
const fn fields(operand: Operand) -> (u128, u128) {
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

static RULES: [Rules; Opcode::ALL.len()] = {
    let mut table = [Rules::of(Opcode::Halt); Opcode::ALL.len()];
    let mut number = 0;
    while number < table.len() {
        table[number] = Rules::of(Opcode::ALL[number]);
        number += 1;
    }
    table
};

#[inline(always)]
fn require(holds: bool, violation: Violation) -> Result<(), Violation> {
    if holds { Ok(()) } else { Err(violation) }
}

struct Verifier<'a> {
    function: &'a Function<'a>,
    symbol_count: u32,
    survey: &'a mut Survey,
    /// The index after the last entry of the latest jump table.
    table_end: usize,
}

impl Survey {
    /// The registers that the code names, in order.
    pub fn used_registers(&self) -> impl Iterator<Item = u8> {
        const GROUP: usize = 16;
        let groups = self.uses.as_chunks::<GROUP>().0.iter().enumerate();
        groups.filter(|(_, uses)| **uses != [false; GROUP]).flat_map(|(group, uses)| {
            (0..GROUP).filter(|&at| uses[at]).map(move |at| (group * GROUP + at) as u8)
        })
    }

    /// Checks `function`, whose program has `symbol_count` symbols, and surveys it.
    pub fn verify<'n>(
        &mut self,
        function: &Function,
        symbol_count: u32,
        name: impl Fn() -> &'n str,
    ) -> Result<(), Error> {
        let invalid = |reason| Error::InvalidDefinition { name: name().into(), reason };
        let code = function.code;
        let last = code.last().ok_or_else(|| invalid("it has no instructions"))?;
        if function.frame_size > MAX_FRAME_SIZE {
            return Err(invalid("its frame is larger than 1 GiB"));
        }
        self.uses = [false; 256];
        self.marks.clear();
        self.marks.resize(code.len(), 0);
        self.moves_frame = false;

        let refuse = |index: usize, violation| {
            let text = code[index].to_string();
            Error::InvalidCode { function: name().into(), index, text, violation }
        };
        let mut verifier = Verifier { function, symbol_count, survey: self, table_end: 0 };
        for (index, instruction) in code.iter().enumerate() {
            verifier.check(index, instruction).map_err(|violation| refuse(index, violation))?;
        }
        if let Some(index) = verifier.targeted_entry() {
            return Err(refuse(index, Violation::TargetedEntry));
        }
        require(last.operation().ends_flow(), Violation::FallsOffEnd)
            .map_err(|violation| refuse(code.len() - 1, violation))
    }
}

impl Verifier<'_> {
    #[inline(always)]
    fn check(&mut self, index: usize, instruction: &Instruction) -> Result<(), Violation> {
        let Instruction { opcode, out, a, b, c, target, .. } = *instruction;
        let rules = RULES.get(usize::from(opcode)).ok_or(Violation::UnknownOpcode)?;
        let bits = u128::from_le_bytes(bytemuck::cast(*instruction));
        if bits & rules.unusual != 0 {
            require(bits & rules.unused == 0, Violation::UnusedField)?;
            self.check_unusual(index, instruction)?;
        }
        for (register, mask) in [out, a, b, c].into_iter().zip(rules.registers) {
            self.survey.uses[usize::from(register & mask)] = true;
        }
        let symbol = select_unpredictable(rules.has_symbol, target, 0);
        let symbols = u32::from(rules.has_callee)..self.symbol_count;
        require(symbols.contains(&symbol), Violation::UnknownSymbol)?;
        let marked = select_unpredictable(rules.is_branch, target as usize, index);
        self.mark(index, marked, rules.is_branch)
    }

    /// Notes that the instruction at `index` goes to `target`, if it is a branch.
    #[inline(always)]
    fn mark(&mut self, index: usize, target: usize, is_branch: bool) -> Result<(), Violation> {
        let marks = self.survey.marks.get_mut(target).ok_or(Violation::BadTarget)?;
        *marks |= (TARGET | (LOOP_HEAD * u8::from(target <= index))) * u8::from(is_branch);
        Ok(())
    }

    #[inline(never)]
    fn check_unusual(&mut self, index: usize, instruction: &Instruction) -> Result<(), Violation> {
        let Instruction { out, a, c, extra, immediate, .. } = *instruction;
        let operation = instruction.operation();
        let writes_out = matches!(operation.shape().operands(), [Operand::Out, ..]);
        require(!writes_out || out < INCOMING, Violation::ReadOnlyRegister)?;
        match operation.shape() {
            Shape::Load | Shape::Store => {
                require(c <= MAX_SHIFT, Violation::BadShift)?;
                require(out == ZERO || extra == 0, Violation::StoresTwoValues)
            }
            Shape::JumpRelative | Shape::BranchRelative => {
                self.mark(index, index.wrapping_add_signed(immediate as isize), true)
            }
            Shape::Table => self.check_table(index, immediate),
            _ if is_entry(instruction) => require(index < self.table_end, Violation::BadTable),
            Shape::Call | Shape::CallRegister | Shape::Return => self.check_signature(instruction),
            Shape::Free => require(a < INCOMING, Violation::ReadOnlyRegister),
            Shape::Source | Shape::Amount => {
                self.survey.moves_frame |= !matches!(operation, DebugPrint | DebugPrintBinary);
                require(immediate >= 0, Violation::NegativeAmount)
            }
            _ => Ok(()),
        }
    }

    fn check_signature(&self, call: &Instruction) -> Result<(), Violation> {
        let fits = call.b <= register::count(ARGUMENTS)
            && call.c <= register::count(FLOAT_ARGUMENTS)
            && u16::try_from(call.immediate).is_ok()
            && u32::from(call.out) + u32::from(call.extra as u16) <= MAX_RESULTS;
        require(fits, Violation::BadSignature)?;
        let has_room = call.immediate as u32 * 8 <= self.function.frame_size;
        require(has_room || call.operation().ends_flow(), Violation::FrameTooSmall)
    }

    fn check_table(&mut self, index: usize, count: i32) -> Result<(), Violation> {
        let entries = self.function.code[index + 1..].iter().take_while(|next| is_entry(next));
        require(Ok(entries.count()) == count.try_into(), Violation::BadTable)?;
        self.table_end = index + 1 + count as usize;
        self.mark(index, self.table_end, true).map_err(|_| Violation::FallsOffEnd)
    }

    /// A table entry that a branch goes to.
    fn targeted_entry(&self) -> Option<usize> {
        let mut tables = self.function.code[..self.table_end].iter().zip(&self.survey.marks);
        tables.position(|(instruction, &mark)| is_entry(instruction) && mark != 0)
    }
}

fn is_entry(instruction: &Instruction) -> bool {
    instruction.opcode == Opcode::TableEntry as u16
}
