//! The vocabulary of the instruction table: what an instruction does, and which fields it uses.
//!
//! Many opcodes share one [`Operation`] and differ in its parameters, so an engine implements
//! each operation once. The table describes the variants that carry no description here.

/// How many bits of its operands an instruction reads. For floats, f32 or f64.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Width {
    W32,
    W64,
}

impl Width {
    /// The width in bits.
    pub const fn bits(self) -> u32 {
        match self {
            Width::W32 => 32,
            Width::W64 => 64,
        }
    }

    pub(crate) const fn other(self) -> Width {
        match self {
            Width::W32 => Width::W64,
            Width::W64 => Width::W32,
        }
    }
}

/// How the integer side of a conversion is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sign {
    Unsigned,
    Signed,
}

/// The type of a value in memory, or of the part of a register that is extended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    U8,
    U16,
    U32,
    U64,
    I8,
    I16,
    I32,
    F32,
    F64,
}

/// An integer operator. Results wrap, and shift counts are taken modulo the width. Division by
/// zero faults; the minimum divided by -1 is the minimum, with remainder 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    MultiplyHigh,
    MultiplyHighSigned,
    Divide,
    DivideSigned,
    Modulus,
    ModulusSigned,
    ShiftLeft,
    ShiftRight,
    ShiftRightArithmetic,
    RotateLeft,
    And,
    Or,
    Xor,
}

/// An integer operator with one operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOperator {
    Negate,
    Not,
    CountOnes,
    LeadingZeros,
    TrailingZeros,
}

/// A comparison of two integers, unsigned unless its name says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Condition {
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    LessSigned,
    LessEqualSigned,
    GreaterSigned,
    GreaterEqualSigned,
    AnyBits,
    NoBits,
}

/// A float operator with two operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FloatOperator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Max,
    Min,
}

/// A float operator with one operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FloatFunction {
    Sqrt,
    Negate,
    Absolute,
}

/// A comparison of two floats. With a NaN, only those that start with `Not` hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    Equal,
    NotEqual,
    Less,
    NotLess,
    GreaterEqual,
    NotGreaterEqual,
}

/// A property of one float.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Negative,
    Positive,
    Infinity,
    Nan,
}

/// What an instruction does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    Move,
    LoadConstant,
    LoadImmediate,
    LoadUpperImmediate,
    Extend(Access),
    /// A 32-bit result is zero-extended.
    Binary(Operator, Width),
    Unary(UnaryOperator, Width),
    /// Sets `out` to 1 or 0.
    SetIf(Condition, Width),
    /// The width is that of the condition.
    Select(Width),

    /// The upper half of a register that holds an f32 is unspecified.
    FloatBinary(FloatOperator, Width),
    FloatUnary(FloatFunction, Width),
    FloatSetIf(Order, Width),
    FloatTest(Class, Width),
    ToFloat(Sign, Width),
    FromFloat(Sign, Width),
    /// Converts to this width from the other.
    ResizeFloat(Width),

    Load(Access),
    Store(Access),
    LoadAddress,
    StackLoad(Access),
    StackStore(Access),
    PointerToStack,
    StackPush,
    StackPushImmediate,
    StackPop,
    StackPopImmediate,

    Jump,
    JumpRelative,
    Branch(Condition, Width),
    FloatBranch(Order, Width),
    BranchRelative,
    JumpTable,
    TableEntry,
    Call,
    CallRegister,
    TailCall,
    TailCallRegister,
    Return,
    Unreachable,

    Halt,
    DebugPrint {
        binary: bool,
    },
    Allocate,
    Free,
    CopyMemory,
}

/// One operand of an instruction, and the fields that encode it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    /// The register `out`, written.
    Out,
    /// The register `out`, read.
    OutRead,
    /// The register `a`.
    A,
    /// The register `a`, read and written.
    AWritten,
    /// The register `b`.
    B,
    /// The register `b` plus the sign-extended `immediate`.
    BPlusImmediate,
    /// The register `c`.
    C,
    /// The field `immediate`.
    Immediate,
    /// 64 bits: `immediate` is the lower half and `target` the upper.
    Constant,
    /// `symbol + a + (b << c) + immediate`, where `target` is the symbol or 0, and `c` is 0 to 3.
    Address,
    /// The register `out`; or, when that is x0, the sign-extended `extra`.
    Stored,
    /// `target`, the index of an instruction in this function.
    Target,
    /// `immediate`, a distance from this instruction.
    Offset,
    /// `target`, a symbol.
    Symbol,
    /// `b` integer registers, `c` float registers and `immediate` stack words.
    Arguments,
    /// `out` integer and `extra` float results, at most two in all.
    Results,
}

macro_rules! declare_shapes {
    ($($shape:ident $name:literal [$($operand:ident),*];)*) => {
        /// The list of operands that an instruction takes. Fields that it leaves out are zero.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[repr(u8)]
        pub enum Shape {
            $(#[doc = concat!("`", stringify!([$($operand),*]), "`")] $shape,)*
        }

        impl Shape {
            /// Every shape, in numerical order.
            pub const ALL: &[Shape] = &[$(Shape::$shape),*];

            /// The shape's name in snake case.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Shape::$shape => $name,)*
                }
            }

            /// The operands, in the order of assembly text.
            pub const fn operands(self) -> &'static [Operand] {
                match self {
                    $(Shape::$shape => &[$(Operand::$operand),*],)*
                }
            }
        }
    };
}

declare_shapes! {
    Bare "bare" [];
    Source "source" [A];
    Sources "sources" [A, B];
    Amount "amount" [Immediate];
    Immediate "immediate" [Out, Immediate];
    Constant "constant" [Out, Constant];
    Unary "unary" [Out, A];
    Binary "binary" [Out, A, BPlusImmediate];
    FloatBinary "float_binary" [Out, A, B];
    Select "select" [Out, A, B, C];
    Load "load" [Out, Address];
    Store "store" [Stored, Address];
    Jump "jump" [Target];
    JumpRelative "jump_relative" [Offset];
    Branch "branch" [A, BPlusImmediate, Target];
    FloatBranch "float_branch" [A, B, Target];
    BranchRelative "branch_relative" [A, Offset];
    Table "table" [A, Immediate];
    Call "call" [Symbol, Arguments, Results];
    CallRegister "call_register" [A, Arguments, Results];
    Return "return" [Results];
    Free "free" [AWritten, B];
    Copy "copy" [OutRead, A, B];
}

impl Operation {
    /// Which fields an instruction with this operation uses.
    pub const fn shape(self) -> Shape {
        use Operation::*;
        match self {
            Halt | Unreachable => Shape::Bare,
            DebugPrint { .. } | StackPush | StackPop => Shape::Source,
            StackStore(_) => Shape::Sources,
            StackPushImmediate | StackPopImmediate => Shape::Amount,
            LoadImmediate | LoadUpperImmediate => Shape::Immediate,
            LoadConstant => Shape::Constant,
            Move | Extend(_) | Unary(..) | StackLoad(_) | PointerToStack | Allocate => Shape::Unary,
            FloatUnary(..) | FloatTest(..) => Shape::Unary,
            ToFloat(..) | FromFloat(..) | ResizeFloat(_) => Shape::Unary,
            Binary(..) | SetIf(..) => Shape::Binary,
            FloatBinary(..) | FloatSetIf(..) => Shape::FloatBinary,
            Select(_) => Shape::Select,
            Load(_) | LoadAddress => Shape::Load,
            Store(_) => Shape::Store,
            Jump | TableEntry => Shape::Jump,
            JumpRelative => Shape::JumpRelative,
            Branch(..) => Shape::Branch,
            FloatBranch(..) => Shape::FloatBranch,
            BranchRelative => Shape::BranchRelative,
            JumpTable => Shape::Table,
            Call | TailCall => Shape::Call,
            CallRegister | TailCallRegister => Shape::CallRegister,
            Return => Shape::Return,
            Free => Shape::Free,
            CopyMemory => Shape::Copy,
        }
    }

    /// Whether execution never goes on to the next instruction.
    pub const fn ends_flow(self) -> bool {
        use Operation::*;
        matches!(
            self,
            Jump | JumpRelative | TailCall | TailCallRegister | Return | Unreachable | Halt
        )
    }
}
