//! A function's code before it has registers: a list of steps over unlimited temporaries.
//!
//! The list can be cut back, which is how the seed learns a type without running the expression.

use doir_syntax::{Builtin, Syntax};
use mizu::{Opcode, Symbol};

/// The bytes in a register, a pointer and a `usize`.
pub const WORD_SIZE: u64 = 8;

/// How a register holds a value, with its size in bytes. An integer is always extended to 64 bits
/// by its own sign, and a float is its bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    Signed(u8),
    Unsigned(u8),
    Float(u8),
}

impl Scalar {
    pub const WORD: Scalar = Scalar::Unsigned(WORD_SIZE as u8);

    pub fn size(self) -> u64 {
        let (Scalar::Signed(size) | Scalar::Unsigned(size) | Scalar::Float(size)) = self;
        size.into()
    }

    pub fn width(self) -> u64 {
        self.size() * u64::from(u8::BITS)
    }

    pub fn is_float(self) -> bool {
        matches!(self, Scalar::Float(_))
    }

    /// Keeps the low bits of `bits`, extended as a register holds them.
    pub fn wrap(self, bits: u64) -> u64 {
        let spare = u64::from(u64::BITS) - self.width();
        match self {
            Scalar::Signed(_) => ((bits << spare) as i64 >> spare) as u64,
            _ => bits << spare >> spare,
        }
    }

    /// The integer that a register's `bits` stand for.
    pub fn integer(self, bits: u64) -> i128 {
        if let Scalar::Signed(_) = self { (bits as i64).into() } else { bits.into() }
    }

    pub fn holds(self, integer: i128) -> bool {
        self.integer(self.wrap(integer as u64)) == integer
    }

    /// Whether every value of this type is also one of `wider`.
    pub fn widens_to(self, wider: Scalar) -> bool {
        use Scalar::{Signed, Unsigned};
        let loses_sign = matches!((self, wider), (Signed(_), Unsigned(_)));
        self.size() < wider.size() && self.is_float() == wider.is_float() && !loses_sign
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Temporary(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Label(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Base {
    Frame,
    Symbol(Symbol),
    Temporary(Temporary),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    pub base: Base,
    pub offset: u64,
}

impl Address {
    pub fn plus(self, offset: u64) -> Address {
        Address { base: self.base, offset: self.offset.wrapping_add(offset) }
    }
}

impl From<Symbol> for Address {
    fn from(symbol: Symbol) -> Self {
        Address { base: Base::Symbol(symbol), offset: 0 }
    }
}

impl From<Temporary> for Address {
    fn from(pointer: Temporary) -> Self {
        Address { base: Base::Temporary(pointer), offset: 0 }
    }
}

/// A temporary that crosses a call, with the class of register that carries it.
pub type Word = (Temporary, Scalar);

pub enum Step {
    /// Receives the arguments. It is a function's first step.
    Enter(Vec<Word>),
    Constant {
        out: Temporary,
        bits: u64,
    },
    Address {
        out: Temporary,
        of: Address,
    },
    Move {
        out: Temporary,
        from: Temporary,
    },
    Load {
        out: Temporary,
        from: Address,
        scalar: Scalar,
    },
    Store {
        to: Address,
        value: Temporary,
        size: u64,
    },
    Copy {
        to: Address,
        from: Address,
        size: u64,
    },
    /// Arithmetic or a comparison. A divisor is not zero.
    Binary {
        out: Temporary,
        operator: Builtin,
        scalar: Scalar,
        operands: [Temporary; 2],
    },
    Convert {
        out: Temporary,
        value: Temporary,
        from: Scalar,
        to: Scalar,
    },
    /// An instruction that takes one operand ignores the second.
    Primitive {
        out: Word,
        opcode: Opcode,
        operands: [Temporary; 2],
    },
    Call {
        out: Option<Word>,
        callee: Address,
        arguments: Vec<Word>,
    },
    Label(Label),
    Jump(Label),
    Branch {
        condition: Temporary,
        when: bool,
        target: Label,
    },
    Return(Option<Word>),
    /// Follows a call that does not return.
    Unreachable,
}

impl Step {
    /// Every temporary that the step reads or writes.
    pub fn temporaries(&self) -> Vec<Temporary> {
        let base = |address: &Address| match address.base {
            Base::Temporary(base) => Some(base),
            _ => None,
        };
        match self {
            Step::Enter(words) => words.iter().map(|word| word.0).collect(),
            Step::Constant { out: only, .. } | Step::Branch { condition: only, .. } => vec![*only],
            Step::Address { out: value, of: address }
            | Step::Load { out: value, from: address, .. }
            | Step::Store { value, to: address, .. } => {
                base(address).into_iter().chain([*value]).collect()
            }
            Step::Move { out, from } | Step::Convert { out, value: from, .. } => vec![*out, *from],
            Step::Copy { to, from, .. } => [to, from].into_iter().filter_map(base).collect(),
            Step::Binary { out, operands, .. }
            | Step::Primitive { out: (out, _), operands, .. } => {
                vec![*out, operands[0], operands[1]]
            }
            Step::Call { out, callee, arguments } => {
                arguments.iter().chain(out).map(|word| word.0).chain(base(callee)).collect()
            }
            Step::Return(word) => word.iter().map(|word| word.0).collect(),
            Step::Label(_) | Step::Jump(_) | Step::Unreachable => Vec::new(),
        }
    }
}

/// One function's code, as it grows.
#[derive(Default)]
pub struct Code {
    /// Each step, with what it was made from.
    pub steps: Vec<(Step, Syntax)>,
    pub temporary_count: usize,
    pub frame_size: u64,
    /// For each label, whether any jump leads to it.
    pub targeted: Vec<bool>,
    /// Whether control cannot reach the end of the list. Steps are then left out.
    pub has_ended: bool,
}

impl Code {
    pub fn push(&mut self, step: Step, at: Syntax) {
        if let Step::Label(label) = step {
            self.has_ended &= !self.targeted[label.0];
        }
        if self.has_ended {
            return;
        }
        if let Step::Jump(target) | Step::Branch { target, .. } = step {
            self.targeted[target.0] = true;
        }
        self.has_ended = matches!(step, Step::Jump(_) | Step::Return(_) | Step::Unreachable);
        self.steps.push((step, at));
    }

    pub fn temporary(&mut self) -> Temporary {
        self.temporary_count += 1;
        Temporary(self.temporary_count - 1)
    }

    pub fn label(&mut self) -> Label {
        self.targeted.push(false);
        Label(self.targeted.len() - 1)
    }

    /// Room in the frame. None is ever reused, so a value outlives the block that made it.
    pub fn reserve(&mut self, size: u64) -> Address {
        let offset = self.frame_size;
        self.frame_size += size.next_multiple_of(WORD_SIZE);
        Address { base: Base::Frame, offset }
    }
}
