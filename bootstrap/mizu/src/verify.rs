//! The verifier: one pass that checks a function's code and surveys it for the engines.
//!
//! Verified code can be translated without further checks. What it does with memory at run time
//! is its own business.

use crate::operation::{Operand, Operation, Shape};
use crate::register::{self, ARGUMENTS, FLOAT_ARGUMENTS, INCOMING, ZERO};
use crate::{Error, Function, Instruction, Opcode};

/// The largest frame, in bytes.
pub const MAX_FRAME_SIZE: u32 = 1 << 30;
const MAX_RESULTS: i32 = 2;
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
    #[error("its target is outside the function, or is a table entry")]
    BadTarget,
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

/// The checks that all instructions share, as masks over the encoding.
#[derive(Clone, Copy)]
struct Fields {
    /// The bits that must be zero.
    unused: u128,
    /// 0xff for each of `out`, `a`, `b` and `c` that is a register.
    registers: [u8; 4],
    /// 0xff if `out` is written.
    written: u8,
    shape: Shape,
}

const OPCODE: u128 = 0xffff;
const OUT: u128 = 0xff << 16;
const A: u128 = 0xff << 24;
const B: u128 = 0xff << 32;
const C: u128 = 0xff << 40;
const EXTRA: u128 = 0xffff << 48;
const IMMEDIATE: u128 = 0xffff_ffff << 64;
const TARGET_FIELD: u128 = 0xffff_ffff << 96;

impl Fields {
    const fn of(shape: Shape) -> Fields {
        let (mut registers, mut others, mut written) = (0, OPCODE, 0);
        let mut operands = shape.operands();
        while let [operand, rest @ ..] = operands {
            let (as_registers, as_numbers) = match operand {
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
            };
            registers |= as_registers;
            others |= as_numbers;
            if matches!(operand, Operand::Out) {
                written = 0xff;
            }
            operands = rest;
        }
        let unused = !(registers | others);
        Fields { unused, registers: ((registers >> 16) as u32).to_le_bytes(), written, shape }
    }
}

static FIELDS: [Fields; Opcode::ALL.len()] = {
    let mut table = [Fields::of(Shape::Bare); Opcode::ALL.len()];
    let mut number = 0;
    while number < table.len() {
        table[number] = Fields::of(Opcode::ALL[number].shape());
        number += 1;
    }
    table
};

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
        require(last.operation().ends_flow(), Violation::FallsOffEnd)
            .map_err(|violation| refuse(code.len() - 1, violation))
    }
}

impl Verifier<'_> {
    #[inline]
    fn check(&mut self, index: usize, instruction: &Instruction) -> Result<(), Violation> {
        let Instruction { opcode, out, a, b, c, extra, immediate, target } = *instruction;
        let fields = FIELDS.get(usize::from(opcode)).ok_or(Violation::UnknownOpcode)?;
        let bits = u128::from_le_bytes(bytemuck::cast(*instruction));
        require(bits & fields.unused == 0, Violation::UnusedField)?;
        require(out & fields.written < INCOMING, Violation::ReadOnlyRegister)?;
        for (register, mask) in [out, a, b, c].into_iter().zip(fields.registers) {
            self.survey.uses[usize::from(register & mask)] = true;
        }

        match fields.shape {
            Shape::Load | Shape::Store => {
                require(c <= MAX_SHIFT, Violation::BadShift)?;
                require(out == ZERO || extra == 0, Violation::StoresTwoValues)?;
                require(target < self.symbol_count, Violation::UnknownSymbol)
            }
            Shape::Jump | Shape::Branch | Shape::FloatBranch => {
                let is_stray = opcode == Opcode::TableEntry as u16 && index >= self.table_end;
                require(!is_stray, Violation::BadTable)?;
                self.check_target(index, target as usize)
            }
            Shape::JumpRelative | Shape::BranchRelative => {
                self.check_target(index, index.wrapping_add_signed(immediate as isize))
            }
            Shape::Table => self.check_table(index, immediate),
            Shape::Call => {
                require((1..self.symbol_count).contains(&target), Violation::UnknownSymbol)?;
                self.check_signature(instruction)
            }
            Shape::CallRegister | Shape::Return => self.check_signature(instruction),
            Shape::Free => require(a < INCOMING, Violation::ReadOnlyRegister),
            Shape::Source | Shape::Amount => {
                let prints = matches!(instruction.operation(), Operation::DebugPrint { .. });
                self.survey.moves_frame |= !prints;
                require(immediate >= 0, Violation::NegativeAmount)
            }
            _ => Ok(()),
        }
    }

    #[inline]
    fn check_target(&mut self, index: usize, target: usize) -> Result<(), Violation> {
        let destination = self.function.code.get(target).ok_or(Violation::BadTarget)?;
        require(destination.opcode != Opcode::TableEntry as u16, Violation::BadTarget)?;
        self.survey.marks[target] |= if target <= index { TARGET | LOOP_HEAD } else { TARGET };
        Ok(())
    }

    fn check_table(&mut self, index: usize, count: i32) -> Result<(), Violation> {
        let count = usize::try_from(count).map_err(|_| Violation::BadTable)?;
        let following = self.function.code[index + 1..].iter();
        let entries = following.take_while(|next| next.opcode == Opcode::TableEntry as u16);
        require(entries.count() == count, Violation::BadTable)?;
        self.table_end = index + 1 + count;
        self.check_target(index, self.table_end).map_err(|_| Violation::FallsOffEnd)
    }

    #[inline]
    fn check_signature(&self, call: &Instruction) -> Result<(), Violation> {
        let fits = call.b <= register::count(ARGUMENTS)
            && call.c <= register::count(FLOAT_ARGUMENTS)
            && u16::try_from(call.immediate).is_ok()
            && call.extra >= 0
            && i32::from(call.out) + i32::from(call.extra) <= MAX_RESULTS;
        require(fits, Violation::BadSignature)?;
        let has_room = call.immediate as u32 * 8 <= self.function.frame_size;
        require(has_room || call.operation().ends_flow(), Violation::FrameTooSmall)
    }
}
