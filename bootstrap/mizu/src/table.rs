//! The instruction table: the one place that says which instructions exist.
//!
//! A row gives an instruction's opcode, name, [`Operation`] and description. The verifier, the
//! disassembler, both engines and the manual all work from it. Opcodes are numbered in order, so
//! new rows go at the end; any other change needs a new version of the serialised format.

use crate::operation::{
    Access::*, Class, Condition::*, FloatFunction, FloatOperator, Operation, Operation::*,
    Operator::*, Order, Shape, Sign::*, UnaryOperator::*, Width::*,
};

/// Hands the table to the macro `$consumer`, so that the interpreter can expand it too.
macro_rules! with_instruction_table {
    ($consumer:ident) => { $consumer! {
        Core {
            Halt "halt" Halt, "Ends the process with status 0.";
            DebugPrint "debug_print" DebugPrint { binary: false },
                "Prints `a` as integers and floats.";
            DebugPrintBinary "debug_print_binary" DebugPrint { binary: true },
                "The same, and in binary.";
            LoadImmediate "load_immediate" LoadImmediate, "`out = immediate`, zero-extended.";
            LoadUpperImmediate "load_upper_immediate" LoadUpperImmediate,
                "Sets the upper half of `out`.";
            ConvertToU8 "convert_to_u8" Extend(U8), "Zero-extends the low 8 bits.";
            ConvertToU16 "convert_to_u16" Extend(U16), "Zero-extends the low 16 bits.";
            ConvertToU32 "convert_to_u32" Extend(U32), "Zero-extends the low 32 bits.";
            ConvertToU64 "convert_to_u64" Extend(U64), "`out = a`.";
            StackLoadU8 "stack_load_u8" StackLoad(U8), "Loads from `FRAME + a`.";
            StackLoadU16 "stack_load_u16" StackLoad(U16), "Loads from `FRAME + a`.";
            StackLoadU32 "stack_load_u32" StackLoad(U32), "Loads from `FRAME + a`.";
            StackLoadU64 "stack_load_u64" StackLoad(U64), "Loads from `FRAME + a`.";
            StackStoreU8 "stack_store_u8" StackStore(U8), "Stores `a` at `FRAME + b`.";
            StackStoreU16 "stack_store_u16" StackStore(U16), "Stores `a` at `FRAME + b`.";
            StackStoreU32 "stack_store_u32" StackStore(U32), "Stores `a` at `FRAME + b`.";
            StackStoreU64 "stack_store_u64" StackStore(U64), "Stores `a` at `FRAME + b`.";
            StackPush "stack_push" StackPush, "`FRAME -= a`.";
            StackPushImmediate "stack_push_immediate" StackPushImmediate, "`FRAME -= immediate`.";
            StackPop "stack_pop" StackPop, "`FRAME += a`.";
            StackPopImmediate "stack_pop_immediate" StackPopImmediate, "`FRAME += immediate`.";
            JumpRelativeImmediate "jump_relative_immediate" JumpRelative,
                "Jumps by `offset` instructions.";
            BranchRelativeImmediate "branch_relative_immediate" BranchRelative,
                "The same, if `a` is not 0.";
            SetIfEqual "set_if_equal" SetIf(Equal, W64), "`a == b`.";
            SetIfNotEqual "set_if_not_equal" SetIf(NotEqual, W64), "`a != b`.";
            SetIfLess "set_if_less" SetIf(Less, W64), "`a < b`.";
            SetIfGreaterEqual "set_if_greater_equal" SetIf(GreaterEqual, W64), "`a >= b`.";
            SetIfLessSigned "set_if_less_signed" SetIf(LessSigned, W64), "`a < b`, signed.";
            SetIfGreaterEqualSigned "set_if_greater_equal_signed" SetIf(GreaterEqualSigned, W64),
                "`a >= b`, signed.";
            Add "add" Binary(Add, W64), "`a + b`.";
            Subtract "subtract" Binary(Subtract, W64), "`a - b`.";
            Multiply "multiply" Binary(Multiply, W64), "`a * b`.";
            Divide "divide" Binary(Divide, W64), "`a / b`.";
            Modulus "modulus" Binary(Modulus, W64), "`a % b`.";
            ShiftLeft "shift_left" Binary(ShiftLeft, W64), "`a << b`.";
            ShiftRight "shift_right" Binary(ShiftRight, W64), "`a >> b`.";
            ShiftRightArithmetic "shift_right_arithmetic" Binary(ShiftRightArithmetic, W64),
                "`a >> b`, signed.";
            BitwiseXor "bitwise_xor" Binary(Xor, W64), "`a ^ b`.";
            BitwiseAnd "bitwise_and" Binary(And, W64), "`a & b`.";
            BitwiseOr "bitwise_or" Binary(Or, W64), "The bits set in `a` or `b`.";
        }
        Float {
            StackLoadF32 "stack_load_f32" StackLoad(F32), "Loads from `FRAME + a`.";
            StackStoreF32 "stack_store_f32" StackStore(F32), "Stores `b` at `FRAME + a`.";
            ConvertToF32 "convert_to_f32" ToFloat(Unsigned, W32), "From u64, rounding to nearest.";
            ConvertSignedToF32 "convert_signed_to_f32" ToFloat(Signed, W32),
                "From i64, rounding to nearest.";
            ConvertFromF32 "convert_from_f32" FromFloat(Unsigned, W32),
                "To u64, saturating; NaN gives 0.";
            ConvertSignedFromF32 "convert_signed_from_f32" FromFloat(Signed, W32),
                "To i64, saturating; NaN gives 0.";
            ConvertF64ToF32 "convert_f64_to_f32" ResizeFloat(W32), "Rounds to nearest.";
            AddF32 "add_f32" FloatBinary(FloatOperator::Add, W32), "`a + b`.";
            SubtractF32 "subtract_f32" FloatBinary(FloatOperator::Subtract, W32), "`a - b`.";
            MultiplyF32 "multiply_f32" FloatBinary(FloatOperator::Multiply, W32), "`a * b`.";
            DivideF32 "divide_f32" FloatBinary(FloatOperator::Divide, W32), "`a / b`.";
            MaxF32 "max_f32" FloatBinary(FloatOperator::Max, W32), "`b` if `a < b`, else `a`.";
            MinF32 "min_f32" FloatBinary(FloatOperator::Min, W32), "`b` if `b < a`, else `a`.";
            SqrtF32 "sqrt_f32" FloatUnary(FloatFunction::Sqrt, W32), "The square root of `a`.";
            SetIfEqualF32 "set_if_equal_f32" FloatSetIf(Order::Equal, W32), "`a == b`.";
            SetIfNotEqualF32 "set_if_not_equal_f32" FloatSetIf(Order::NotEqual, W32), "`a != b`.";
            SetIfLessF32 "set_if_less_f32" FloatSetIf(Order::Less, W32), "`a < b`.";
            SetIfGreaterEqualF32 "set_if_greater_equal_f32" FloatSetIf(Order::GreaterEqual, W32),
                "`a >= b`.";
            SetIfNegativeF32 "set_if_negative_f32" FloatTest(Class::Negative, W32),
                "The sign bit is set.";
            SetIfPositiveF32 "set_if_positive_f32" FloatTest(Class::Positive, W32),
                "The sign bit is clear.";
            SetIfInfinityF32 "set_if_infinity_f32" FloatTest(Class::Infinity, W32),
                "`a` is an infinity.";
            SetIfNanF32 "set_if_nan_f32" FloatTest(Class::Nan, W32), "`a` is a NaN.";
            StackLoadF64 "stack_load_f64" StackLoad(F64), "Loads from `FRAME + a`.";
            StackStoreF64 "stack_store_f64" StackStore(F64), "Stores `b` at `FRAME + a`.";
            ConvertToF64 "convert_to_f64" ToFloat(Unsigned, W64), "From u64, rounding to nearest.";
            ConvertSignedToF64 "convert_signed_to_f64" ToFloat(Signed, W64),
                "From i64, rounding to nearest.";
            ConvertFromF64 "convert_from_f64" FromFloat(Unsigned, W64),
                "To u64, saturating; NaN gives 0.";
            ConvertSignedFromF64 "convert_signed_from_f64" FromFloat(Signed, W64),
                "To i64, saturating; NaN gives 0.";
            ConvertF32ToF64 "convert_f32_to_f64" ResizeFloat(W64), "Widens exactly.";
            AddF64 "add_f64" FloatBinary(FloatOperator::Add, W64), "`a + b`.";
            SubtractF64 "subtract_f64" FloatBinary(FloatOperator::Subtract, W64), "`a - b`.";
            MultiplyF64 "multiply_f64" FloatBinary(FloatOperator::Multiply, W64), "`a * b`.";
            DivideF64 "divide_f64" FloatBinary(FloatOperator::Divide, W64), "`a / b`.";
            MaxF64 "max_f64" FloatBinary(FloatOperator::Max, W64), "`b` if `a < b`, else `a`.";
            MinF64 "min_f64" FloatBinary(FloatOperator::Min, W64), "`b` if `b < a`, else `a`.";
            SqrtF64 "sqrt_f64" FloatUnary(FloatFunction::Sqrt, W64), "The square root of `a`.";
            SetIfEqualF64 "set_if_equal_f64" FloatSetIf(Order::Equal, W64), "`a == b`.";
            SetIfNotEqualF64 "set_if_not_equal_f64" FloatSetIf(Order::NotEqual, W64), "`a != b`.";
            SetIfLessF64 "set_if_less_f64" FloatSetIf(Order::Less, W64), "`a < b`.";
            SetIfGreaterEqualF64 "set_if_greater_equal_f64" FloatSetIf(Order::GreaterEqual, W64),
                "`a >= b`.";
            SetIfNegativeF64 "set_if_negative_f64" FloatTest(Class::Negative, W64),
                "The sign bit is set.";
            SetIfPositiveF64 "set_if_positive_f64" FloatTest(Class::Positive, W64),
                "The sign bit is clear.";
            SetIfInfinityF64 "set_if_infinity_f64" FloatTest(Class::Infinity, W64),
                "`a` is an infinity.";
            SetIfNanF64 "set_if_nan_f64" FloatTest(Class::Nan, W64), "`a` is a NaN.";
        }
        Unsafe {
            Allocate "allocate" Allocate, "`out = malloc(a)`.";
            FreeAllocated "free_allocated" Free, "`free(a)`, then `a = b`.";
            PointerToStack "pointer_to_stack" PointerToStack, "`out = FRAME + a`.";
            CopyMemory "copy_memory" CopyMemory, "`memmove(out, a, b)`.";
        }
        Compiler {
            Move "move" Move, "`out = a`, all 64 bits, between registers of any class.";
            LoadConstant "load_constant" LoadConstant, "`out = constant`, all 64 bits.";
            ConvertToI8 "convert_to_i8" Extend(I8), "Sign-extends the low 8 bits.";
            ConvertToI16 "convert_to_i16" Extend(I16), "Sign-extends the low 16 bits.";
            ConvertToI32 "convert_to_i32" Extend(I32), "Sign-extends the low 32 bits.";
            DivideSigned "divide_signed" Binary(DivideSigned, W64), "`a / b`, signed.";
            ModulusSigned "modulus_signed" Binary(ModulusSigned, W64), "`a % b`, signed.";
            MultiplyHigh "multiply_high" Binary(MultiplyHigh, W64), "The upper half of `a * b`.";
            MultiplyHighSigned "multiply_high_signed" Binary(MultiplyHighSigned, W64),
                "The same, signed.";
            RotateLeft "rotate_left" Binary(RotateLeft, W64), "`a` rotated left by `b`.";
            Add32 "add_32" Binary(Add, W32), "`a + b`.";
            Subtract32 "subtract_32" Binary(Subtract, W32), "`a - b`.";
            Multiply32 "multiply_32" Binary(Multiply, W32), "`a * b`.";
            Divide32 "divide_32" Binary(Divide, W32), "`a / b`.";
            Modulus32 "modulus_32" Binary(Modulus, W32), "`a % b`.";
            ShiftLeft32 "shift_left_32" Binary(ShiftLeft, W32), "`a << b`.";
            ShiftRight32 "shift_right_32" Binary(ShiftRight, W32), "`a >> b`.";
            ShiftRightArithmetic32 "shift_right_arithmetic_32" Binary(ShiftRightArithmetic, W32),
                "`a >> b`, signed.";
            BitwiseXor32 "bitwise_xor_32" Binary(Xor, W32), "`a ^ b`.";
            BitwiseAnd32 "bitwise_and_32" Binary(And, W32), "`a & b`.";
            BitwiseOr32 "bitwise_or_32" Binary(Or, W32), "The bits set in `a` or `b`.";
            DivideSigned32 "divide_signed_32" Binary(DivideSigned, W32), "`a / b`, signed.";
            ModulusSigned32 "modulus_signed_32" Binary(ModulusSigned, W32), "`a % b`, signed.";
            MultiplyHigh32 "multiply_high_32" Binary(MultiplyHigh, W32),
                "The upper half of `a * b`.";
            MultiplyHighSigned32 "multiply_high_signed_32" Binary(MultiplyHighSigned, W32),
                "The same, signed.";
            RotateLeft32 "rotate_left_32" Binary(RotateLeft, W32), "`a` rotated left by `b`.";
            Negate "negate" Unary(Negate, W64), "`-a`.";
            BitwiseNot "bitwise_not" Unary(Not, W64), "`~a`.";
            CountOnes "count_ones" Unary(CountOnes, W64), "The number of set bits.";
            CountLeadingZeros "count_leading_zeros" Unary(LeadingZeros, W64),
                "The width if `a` is 0.";
            CountTrailingZeros "count_trailing_zeros" Unary(TrailingZeros, W64),
                "The width if `a` is 0.";
            Negate32 "negate_32" Unary(Negate, W32), "`-a`.";
            BitwiseNot32 "bitwise_not_32" Unary(Not, W32), "`~a`.";
            CountOnes32 "count_ones_32" Unary(CountOnes, W32), "The number of set bits.";
            CountLeadingZeros32 "count_leading_zeros_32" Unary(LeadingZeros, W32),
                "The width if `a` is 0.";
            CountTrailingZeros32 "count_trailing_zeros_32" Unary(TrailingZeros, W32),
                "The width if `a` is 0.";
            NegateF32 "negate_f32" FloatUnary(FloatFunction::Negate, W32), "Flips the sign bit.";
            AbsoluteF32 "absolute_f32" FloatUnary(FloatFunction::Absolute, W32),
                "Clears the sign bit.";
            NegateF64 "negate_f64" FloatUnary(FloatFunction::Negate, W64), "Flips the sign bit.";
            AbsoluteF64 "absolute_f64" FloatUnary(FloatFunction::Absolute, W64),
                "Clears the sign bit.";
            SetIfLessEqual "set_if_less_equal" SetIf(LessEqual, W64), "`a <= b`.";
            SetIfGreater "set_if_greater" SetIf(Greater, W64), "`a > b`.";
            SetIfLessEqualSigned "set_if_less_equal_signed" SetIf(LessEqualSigned, W64),
                "`a <= b`, signed.";
            SetIfGreaterSigned "set_if_greater_signed" SetIf(GreaterSigned, W64),
                "`a > b`, signed.";
            SetIfAnyBits "set_if_any_bits" SetIf(AnyBits, W64), "`a & b != 0`.";
            SetIfNoBits "set_if_no_bits" SetIf(NoBits, W64), "`a & b == 0`.";
            SetIfEqual32 "set_if_equal_32" SetIf(Equal, W32), "`a == b`.";
            SetIfNotEqual32 "set_if_not_equal_32" SetIf(NotEqual, W32), "`a != b`.";
            SetIfLess32 "set_if_less_32" SetIf(Less, W32), "`a < b`.";
            SetIfLessEqual32 "set_if_less_equal_32" SetIf(LessEqual, W32), "`a <= b`.";
            SetIfGreater32 "set_if_greater_32" SetIf(Greater, W32), "`a > b`.";
            SetIfGreaterEqual32 "set_if_greater_equal_32" SetIf(GreaterEqual, W32), "`a >= b`.";
            SetIfLessSigned32 "set_if_less_signed_32" SetIf(LessSigned, W32), "`a < b`, signed.";
            SetIfLessEqualSigned32 "set_if_less_equal_signed_32" SetIf(LessEqualSigned, W32),
                "`a <= b`, signed.";
            SetIfGreaterSigned32 "set_if_greater_signed_32" SetIf(GreaterSigned, W32),
                "`a > b`, signed.";
            SetIfGreaterEqualSigned32 "set_if_greater_equal_signed_32"
                SetIf(GreaterEqualSigned, W32), "`a >= b`, signed.";
            SetIfAnyBits32 "set_if_any_bits_32" SetIf(AnyBits, W32), "`a & b != 0`.";
            SetIfNoBits32 "set_if_no_bits_32" SetIf(NoBits, W32), "`a & b == 0`.";
            Select "select" Select(W64), "`a` if `c` is not 0, else `b`.";
            Select32 "select_32" Select(W32),
                "The same, testing the low half of `c`; it moves all 64 bits.";
            LoadU8 "load_u8" Load(U8), "Loads 8 bits and zero-extends them.";
            LoadU16 "load_u16" Load(U16), "Loads 16 bits and zero-extends them.";
            LoadU32 "load_u32" Load(U32), "Loads 32 bits and zero-extends them.";
            LoadU64 "load_u64" Load(U64), "Loads 64 bits.";
            LoadI8 "load_i8" Load(I8), "Loads 8 bits and sign-extends them.";
            LoadI16 "load_i16" Load(I16), "Loads 16 bits and sign-extends them.";
            LoadI32 "load_i32" Load(I32), "Loads 32 bits and sign-extends them.";
            LoadF32 "load_f32" Load(F32), "Loads an f32.";
            LoadF64 "load_f64" Load(F64), "Loads an f64.";
            StoreU8 "store_u8" Store(U8), "Stores the low 8 bits.";
            StoreU16 "store_u16" Store(U16), "Stores the low 16 bits.";
            StoreU32 "store_u32" Store(U32), "Stores the low 32 bits.";
            StoreU64 "store_u64" Store(U64), "Stores 64 bits.";
            StoreF32 "store_f32" Store(F32), "Stores an f32.";
            StoreF64 "store_f64" Store(F64), "Stores an f64.";
            LoadAddress "load_address" LoadAddress,
                "`out = address`, which may be that of any symbol.";
            Jump "jump" Jump, "Continues at `target`.";
            BranchIfEqual "branch_if_equal" Branch(Equal, W64), "`a == b`.";
            BranchIfNotEqual "branch_if_not_equal" Branch(NotEqual, W64), "`a != b`.";
            BranchIfLess "branch_if_less" Branch(Less, W64), "`a < b`.";
            BranchIfLessEqual "branch_if_less_equal" Branch(LessEqual, W64), "`a <= b`.";
            BranchIfGreater "branch_if_greater" Branch(Greater, W64), "`a > b`.";
            BranchIfGreaterEqual "branch_if_greater_equal" Branch(GreaterEqual, W64), "`a >= b`.";
            BranchIfLessSigned "branch_if_less_signed" Branch(LessSigned, W64), "`a < b`, signed.";
            BranchIfLessEqualSigned "branch_if_less_equal_signed" Branch(LessEqualSigned, W64),
                "`a <= b`, signed.";
            BranchIfGreaterSigned "branch_if_greater_signed" Branch(GreaterSigned, W64),
                "`a > b`, signed.";
            BranchIfGreaterEqualSigned "branch_if_greater_equal_signed"
                Branch(GreaterEqualSigned, W64), "`a >= b`, signed.";
            BranchIfAnyBits "branch_if_any_bits" Branch(AnyBits, W64), "`a & b != 0`.";
            BranchIfNoBits "branch_if_no_bits" Branch(NoBits, W64), "`a & b == 0`.";
            BranchIfEqual32 "branch_if_equal_32" Branch(Equal, W32), "`a == b`.";
            BranchIfNotEqual32 "branch_if_not_equal_32" Branch(NotEqual, W32), "`a != b`.";
            BranchIfLess32 "branch_if_less_32" Branch(Less, W32), "`a < b`.";
            BranchIfLessEqual32 "branch_if_less_equal_32" Branch(LessEqual, W32), "`a <= b`.";
            BranchIfGreater32 "branch_if_greater_32" Branch(Greater, W32), "`a > b`.";
            BranchIfGreaterEqual32 "branch_if_greater_equal_32" Branch(GreaterEqual, W32),
                "`a >= b`.";
            BranchIfLessSigned32 "branch_if_less_signed_32" Branch(LessSigned, W32),
                "`a < b`, signed.";
            BranchIfLessEqualSigned32 "branch_if_less_equal_signed_32" Branch(LessEqualSigned, W32),
                "`a <= b`, signed.";
            BranchIfGreaterSigned32 "branch_if_greater_signed_32" Branch(GreaterSigned, W32),
                "`a > b`, signed.";
            BranchIfGreaterEqualSigned32 "branch_if_greater_equal_signed_32"
                Branch(GreaterEqualSigned, W32), "`a >= b`, signed.";
            BranchIfAnyBits32 "branch_if_any_bits_32" Branch(AnyBits, W32), "`a & b != 0`.";
            BranchIfNoBits32 "branch_if_no_bits_32" Branch(NoBits, W32), "`a & b == 0`.";
            BranchIfEqualF32 "branch_if_equal_f32" FloatBranch(Order::Equal, W32), "`a == b`.";
            BranchIfNotEqualF32 "branch_if_not_equal_f32" FloatBranch(Order::NotEqual, W32),
                "`a != b`.";
            BranchIfLessF32 "branch_if_less_f32" FloatBranch(Order::Less, W32), "`a < b`.";
            BranchIfGreaterEqualF32 "branch_if_greater_equal_f32"
                FloatBranch(Order::GreaterEqual, W32), "`a >= b`.";
            BranchIfNotLessF32 "branch_if_not_less_f32" FloatBranch(Order::NotLess, W32),
                "`!(a < b)`.";
            BranchIfNotGreaterEqualF32 "branch_if_not_greater_equal_f32"
                FloatBranch(Order::NotGreaterEqual, W32), "`!(a >= b)`.";
            BranchIfEqualF64 "branch_if_equal_f64" FloatBranch(Order::Equal, W64), "`a == b`.";
            BranchIfNotEqualF64 "branch_if_not_equal_f64" FloatBranch(Order::NotEqual, W64),
                "`a != b`.";
            BranchIfLessF64 "branch_if_less_f64" FloatBranch(Order::Less, W64), "`a < b`.";
            BranchIfGreaterEqualF64 "branch_if_greater_equal_f64"
                FloatBranch(Order::GreaterEqual, W64), "`a >= b`.";
            BranchIfNotLessF64 "branch_if_not_less_f64" FloatBranch(Order::NotLess, W64),
                "`!(a < b)`.";
            BranchIfNotGreaterEqualF64 "branch_if_not_greater_equal_f64"
                FloatBranch(Order::NotGreaterEqual, W64), "`!(a >= b)`.";
            JumpTable "jump_table" JumpTable,
                "Takes entry `a` of the `immediate` that follow, or else continues after them.";
            TableEntry "table_entry" TableEntry, "One destination of the `jump_table` before it.";
            Call "call" Call, "Calls a function, host or foreign symbol.";
            CallRegister "call_register" CallRegister, "Calls the address in `a`.";
            TailCall "tail_call" TailCall,
                "Leaves this function, then calls; stack words are passed at `INCOMING`.";
            TailCallRegister "tail_call_register" TailCallRegister,
                "The same, to the address in `a`.";
            Return "return" Return, "Returns to the caller.";
            Unreachable "unreachable" Unreachable, "Faults.";
        }
    } };
}
pub(crate) use with_instruction_table;

/// The group of instructions that an opcode belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InstructionSet {
    /// Integers, the stack and relative jumps.
    Core,
    /// IEEE 754 arithmetic.
    Float,
    /// The C heap.
    Unsafe,
    /// What an optimising compiler needs beyond the others.
    Compiler,
}

struct Row {
    set: InstructionSet,
    name: &'static str,
    description: &'static str,
}

macro_rules! declare_opcodes {
    ($($set:ident { $($opcode:ident $name:literal $operation:expr, $text:literal;)* })*) => {
        /// Names an instruction. `opcode as u16` is its number in an encoded instruction.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(u16)]
        pub enum Opcode {
            $($(#[doc = $text] $opcode,)*)*
        }

        impl Opcode {
            /// Every opcode, in numerical order.
            pub const ALL: &[Opcode] = &[$($(Opcode::$opcode,)*)*];
        }

        pub(crate) const OPERATIONS: &[Operation] = &[$($($operation,)*)*];
        const ROWS: &[Row] =
            &[$($(Row { set: InstructionSet::$set, name: $name, description: $text },)*)*];
    };
}
with_instruction_table!(declare_opcodes);

impl Opcode {
    /// The opcode with this number, if there is one.
    pub fn from_number(number: u16) -> Option<Opcode> {
        Self::ALL.get(usize::from(number)).copied()
    }

    /// The opcode that performs `operation`, if there is one.
    pub fn of(operation: Operation) -> Option<Opcode> {
        let number = OPERATIONS.iter().position(|&row| row == operation)?;
        Some(Self::ALL[number])
    }

    /// The instruction's name in assembly text.
    pub const fn name(self) -> &'static str {
        ROWS[self as usize].name
    }

    /// One sentence on what the instruction does.
    pub const fn description(self) -> &'static str {
        ROWS[self as usize].description
    }

    /// The group that the instruction belongs to.
    pub const fn set(self) -> InstructionSet {
        ROWS[self as usize].set
    }

    /// What the instruction does.
    pub const fn operation(self) -> Operation {
        OPERATIONS[self as usize]
    }

    /// Which fields the instruction uses.
    pub const fn shape(self) -> Shape {
        self.operation().shape()
    }
}
