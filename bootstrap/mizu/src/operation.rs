//! The vocabulary of the instruction table: what an instruction does, and which fields it uses.
//!
//! Many opcodes share one [`Operation`] and differ in its parameters, so an engine implements
//! each operation once. The table describes each combination.

macro_rules! declare_parameters {
    ($($(#[$doc:meta])* $name:ident { $($variant:ident $(= $number:literal)?),* $(,)? })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name { $($variant $(= $number)?),* }
    )*};
}

declare_parameters! {
    /// How many bits of its operands an instruction reads. For floats, f32 or f64.
    Width { W32 = 32, W64 = 64 }
    /// How the integer side of a conversion is read.
    Sign { Unsigned, Signed }
    /// The type of a value in memory, or of the part of a register that is extended.
    Access { U8, U16, U32, U64, I8, I16, I32, F32, F64 }

    /// An integer operator. Results wrap, and shift counts are taken modulo the width. Division by
    /// zero faults; the minimum divided by -1 is the minimum, with remainder 0.
    Operator {
        Add, Subtract, Multiply, MultiplyHigh, MultiplyHighSigned,
        Divide, DivideSigned, Modulus, ModulusSigned,
        ShiftLeft, ShiftRight, ShiftRightArithmetic, RotateLeft,
        And, Or, Xor,
    }
    /// An integer operator with one operand.
    UnaryOperator { Negate, Not, CountOnes, LeadingZeros, TrailingZeros, ByteSwap }
    /// A comparison of two integers, unsigned unless its name says otherwise.
    Condition {
        Equal, NotEqual, Less, LessEqual, Greater, GreaterEqual,
        LessSigned, LessEqualSigned, GreaterSigned, GreaterEqualSigned,
        AnyBits, NoBits,
    }

    /// A float operator with two operands.
    FloatOperator { Add, Subtract, Multiply, Divide, Max, Min }
    /// A float operator with one operand.
    FloatFunction { Sqrt, Negate, Absolute }
    /// A comparison of two floats. With a NaN, only those that start with `Not` hold.
    Order { Equal, NotEqual, Less, NotLess, GreaterEqual, NotGreaterEqual }
    /// A property of one float.
    Class { Negative, Positive, Infinity, Nan }

    /// What the destination of a computed jump is counted from.
    Origin { Zero, Here }
    /// A part of a C function's type.
    CType { Void, Pointer, I8, U8, I16, U16, I32, U32, I64, U64, F32, F64, Variadic }
}

impl Width {
    pub(crate) fn other(self) -> Width {
        if self == Width::W32 { Width::W64 } else { Width::W32 }
    }
}

impl Access {
    /// The size in bytes.
    pub const fn size(self) -> usize {
        match self {
            Access::U8 | Access::I8 => 1,
            Access::U16 | Access::I16 => 2,
            Access::U32 | Access::I32 | Access::F32 => 4,
            Access::U64 | Access::F64 => 8,
        }
    }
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
    /// `out` integer and `extra` float results, at most two in all; or see
    /// [`crate::Instruction::EXTENDED`].
    Results,
}

/// Declares each shape, with its operands and the operations that have it.
macro_rules! declare_operations {
    ($($shape:ident [$($operand:ident),*]: $($operation:ident $(($($part:ty),*))?),*;)*) => {
        /// What an instruction does. A 32-bit integer result is zero-extended, and the upper half
        /// of a register that holds an f32 is unspecified.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Operation { $($($operation $(($($part),*))?,)*)* }

        /// The list of operands that an instruction takes. Fields that it leaves out are zero.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Shape { $($shape),* }

        impl Shape {
            /// Every shape, in numerical order.
            pub const ALL: &[Shape] = &[$(Shape::$shape),*];

            /// The operands, in the order of the manual.
            pub const fn operands(self) -> &'static [Operand] {
                match self { $(Shape::$shape => &[$(Operand::$operand),*]),* }
            }
        }

        impl Operation {
            /// Which fields an instruction with this operation uses.
            pub const fn shape(self) -> Shape {
                match self { $($(Operation::$operation { .. })|* => Shape::$shape),* }
            }
        }
    };
}

declare_operations! {
    Bare []: Halt, Unreachable, Fence, PushType(CType);
    Result [Out]: CreateInterface;
    Source [A]: DebugPrint, DebugPrintBinary, StackPush, StackPop, Sleep, PushStructure;
    Sources [A, B]: StackStore(Access), Send, CallForeign;
    Amount [Immediate]: StackPushImmediate, StackPopImmediate, Label;
    Immediate [Out, Immediate]: LoadImmediate, LoadUpperImmediate, FindLabel;
    Constant [Out, Constant]: LoadConstant;
    Unary [Out, A]:
        Move, Extend(Access), Unary(UnaryOperator, Width),
        StackLoad(Access), PointerToStack, PointerToBottom, OffsetOfBottom,
        Allocate, AtomicLoad(Width), CreateChannel, Receive, LoadLibrary,
        FloatUnary(FloatFunction, Width), FloatTest(Class, Width),
        ToFloat(Sign, Width), FromFloat(Sign, Width), ResizeFloat(Width);
    Binary [Out, A, BPlusImmediate]: Binary(Operator, Width), SetIf(Condition, Width);
    FloatBinary [Out, A, B]: FloatBinary(FloatOperator, Width), FloatSetIf(Order, Width);
    Select [Out, A, B, C]: Select(Width), CompareExchange(Width);
    Registers [Out, A, B]:
        AtomicExchange(Width), AtomicAdd(Width), CallForeignForResult, FindForeign;
    Custom [Out, A, B, Symbol]: Custom;
    Reference [Out, A]: PointerToRegister;
    Symbol [Out, Symbol]: ThreadAddress;
    Load [Out, Address]: Load(Access), LoadAddress;
    Store [Stored, Address]: Store(Access);
    Jump [Target]: Jump, TableEntry;
    JumpRelative [Out, Offset]: JumpRelative, ForkRelative;
    JumpComputed [Out, A]: JumpComputed(Origin), ForkComputed(Origin);
    Branch [A, BPlusImmediate, Target]: Branch(Condition, Width);
    FloatBranch [A, B, Target]: FloatBranch(Order, Width);
    BranchRelative [Out, A, Offset]: BranchRelative;
    BranchComputed [Out, A, B]: BranchComputed(Origin);
    Table [A, Immediate]: JumpTable;
    Call [Symbol, Arguments, Results]: Call, TailCall;
    CallRegister [A, Arguments, Results]: CallRegister, TailCallRegister;
    Return [Results]: Return;
    Free [AWritten, B]: Free, Join, Close;
    Copy [OutRead, A, B]: CopyMemory;
}

impl Operation {
    /// Whether an instruction with this operation has `operand`.
    pub(crate) fn has(self, operand: Operand) -> bool {
        self.shape().operands().contains(&operand)
    }

    /// The width of the word, if this is an atomic operation.
    pub(crate) fn atomic_width(self) -> Option<Width> {
        use Operation::*;
        match self {
            AtomicLoad(it) | AtomicExchange(it) | AtomicAdd(it) | CompareExchange(it) => Some(it),
            _ => None,
        }
    }

    /// Whether execution never goes on to the next instruction.
    pub const fn ends_flow(self) -> bool {
        use Operation::*;
        let leaves = matches!(self, TailCall | TailCallRegister | Return | Unreachable | Halt);
        leaves || matches!(self, Jump | JumpRelative | JumpComputed(_))
    }
}
