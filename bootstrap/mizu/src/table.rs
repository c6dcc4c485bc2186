//! The instruction table: the one place that says which instructions exist.
//!
//! A row gives an instruction's set, name, [`Operation`] and description. The verifier, both
//! engines and the manual all work from it. Opcodes are numbered in order, so a new row
//! needs a new version of a program's serialised form. Files go by names, which never change.

use crate::operation::{
    Access::*, CType, Class, Condition::*, FloatFunction, FloatOperator, Operation, Operation::*,
    Operator::*, Order, Origin, Shape, Sign::*, UnaryOperator::*, Width::*,
};

/// Hands the table to the macro `$consumer`, so that the interpreter can expand it too.
macro_rules! with_instruction_table {
    ($consumer:ident) => { $crate::table::spell_out! { $consumer
        // Each row is `name` on 64 bits, and `name_32` in the compiler set. These come first
        // because the first arms of the interpreter's loop get the shortest way back to its head.
        integers {
            Core set_if_equal: SetIf(Equal), "`a == b`.";
            Core set_if_not_equal: SetIf(NotEqual), "`a != b`.";
            Core set_if_less: SetIf(Less), "`a < b`.";
            Core set_if_greater_equal: SetIf(GreaterEqual), "`a >= b`.";
            Core set_if_less_signed: SetIf(LessSigned), "`a < b`, signed.";
            Core set_if_greater_equal_signed: SetIf(GreaterEqualSigned), "`a >= b`, signed.";
            Core add: Binary(Add), "`a + b`.";
            Core subtract: Binary(Subtract), "`a - b`.";
            Core multiply: Binary(Multiply), "`a * b`.";
            Core divide: Binary(Divide), "`a / b`.";
            Core modulus: Binary(Modulus), "`a % b`.";
            Core shift_left: Binary(ShiftLeft), "`a << b`.";
            Core shift_right: Binary(ShiftRight), "`a >> b`.";
            Core shift_right_arithmetic: Binary(ShiftRightArithmetic), "`a >> b`, signed.";
            Core bitwise_xor: Binary(Xor), "`a ^ b`.";
            Core bitwise_and: Binary(And), "`a & b`.";
            Core bitwise_or: Binary(Or), "The bits set in `a` or `b`.";
            Compiler divide_signed: Binary(DivideSigned), "`a / b`, signed.";
            Compiler modulus_signed: Binary(ModulusSigned), "`a % b`, signed.";
            Compiler multiply_high: Binary(MultiplyHigh), "The upper half of `a * b`.";
            Compiler multiply_high_signed: Binary(MultiplyHighSigned), "The same, signed.";
            Compiler rotate_left: Binary(RotateLeft), "`a` rotated left by `b`.";
            Compiler negate: Unary(Negate), "`-a`.";
            Compiler bitwise_not: Unary(Not), "`~a`.";
            Compiler count_ones: Unary(CountOnes), "The number of set bits.";
            Compiler count_leading_zeros: Unary(LeadingZeros), "The width if `a` is 0.";
            Compiler count_trailing_zeros: Unary(TrailingZeros), "The width if `a` is 0.";
            Compiler set_if_less_equal: SetIf(LessEqual), "`a <= b`.";
            Compiler set_if_greater: SetIf(Greater), "`a > b`.";
            Compiler set_if_less_equal_signed: SetIf(LessEqualSigned), "`a <= b`, signed.";
            Compiler set_if_greater_signed: SetIf(GreaterSigned), "`a > b`, signed.";
            Compiler set_if_any_bits: SetIf(AnyBits), "`a & b != 0`.";
            Compiler set_if_no_bits: SetIf(NoBits), "`a & b == 0`.";
            Compiler select: Select(), "`a` if `c` is not 0, else `b`. Only `c` has the width.";
            Compiler branch_if_equal: Branch(Equal), "`a == b`.";
            Compiler branch_if_not_equal: Branch(NotEqual), "`a != b`.";
            Compiler branch_if_less: Branch(Less), "`a < b`.";
            Compiler branch_if_less_equal: Branch(LessEqual), "`a <= b`.";
            Compiler branch_if_greater: Branch(Greater), "`a > b`.";
            Compiler branch_if_greater_equal: Branch(GreaterEqual), "`a >= b`.";
            Compiler branch_if_less_signed: Branch(LessSigned), "`a < b`, signed.";
            Compiler branch_if_less_equal_signed: Branch(LessEqualSigned), "`a <= b`, signed.";
            Compiler branch_if_greater_signed: Branch(GreaterSigned), "`a > b`, signed.";
            Compiler branch_if_greater_equal_signed: Branch(GreaterEqualSigned),
                "`a >= b`, signed.";
            Compiler branch_if_any_bits: Branch(AnyBits), "`a & b != 0`.";
            Compiler branch_if_no_bits: Branch(NoBits), "`a & b == 0`.";
            Compiler byte_swap: Unary(ByteSwap), "`a` with its bytes in reverse order.";
            Compiler atomic_load: AtomicLoad(), "Gives the word at `a`.";
            Compiler atomic_exchange: AtomicExchange(), "The same, and stores `b` there.";
            Compiler atomic_add: AtomicAdd(), "The same, and adds `b` to it.";
            Compiler compare_exchange: CompareExchange(), "The same, and stores `c` if it is `b`.";
        }
        single {
            Core halt: Halt, "Ends this thread with the result 0.";
            Core label: Label, "Does nothing, but `find_label` can find it.";
            Core find_label: FindLabel, "The address of the next such `label`, or else the last.";
            Core debug_print: DebugPrint, "Prints `a` as integers and floats.";
            Core debug_print_binary: DebugPrintBinary, "The same, and in binary.";
            Core load_immediate: LoadImmediate, "`out = immediate`, zero-extended.";
            Core load_upper_immediate: LoadUpperImmediate, "Sets the upper half of `out`.";
            Core convert_to_u8: Extend(U8), "Zero-extends the low 8 bits.";
            Core convert_to_u16: Extend(U16), "Zero-extends the low 16 bits.";
            Core convert_to_u32: Extend(U32), "Zero-extends the low 32 bits.";
            Core convert_to_u64: Extend(U64), "`out = a`.";
            Core stack_load_u8: StackLoad(U8), "Loads from `FRAME + a`.";
            Core stack_load_u16: StackLoad(U16), "Loads from `FRAME + a`.";
            Core stack_load_u32: StackLoad(U32), "Loads from `FRAME + a`.";
            Core stack_load_u64: StackLoad(U64), "Loads from `FRAME + a`.";
            Core stack_store_u8: StackStore(U8), "Stores `a` at `FRAME + b`.";
            Core stack_store_u16: StackStore(U16), "Stores `a` at `FRAME + b`.";
            Core stack_store_u32: StackStore(U32), "Stores `a` at `FRAME + b`.";
            Core stack_store_u64: StackStore(U64), "Stores `a` at `FRAME + b`.";
            Core stack_push: StackPush, "`FRAME -= a`.";
            Core stack_push_immediate: StackPushImmediate, "`FRAME -= immediate`.";
            Core stack_pop: StackPop, "`FRAME += a`.";
            Core stack_pop_immediate: StackPopImmediate, "`FRAME += immediate`.";
            Core offset_of_stack_bottom: OffsetOfBottom, "`out = bottom - a - FRAME`.";
            Core jump_relative: JumpComputed(Origin::Here), "`out = pc + 1; pc += a`.";
            Core jump_relative_immediate: JumpRelative, "`out = pc + 1; pc += offset`.";
            Core jump_to: JumpComputed(Origin::Zero), "`out = pc + 1; pc = a`.";
            Core branch_relative: BranchComputed(Origin::Here), "`out = pc + 1; if a: pc += b`.";
            Core branch_relative_immediate: BranchRelative, "`out = pc + 1; if a: pc += offset`.";
            Core branch_to: BranchComputed(Origin::Zero), "`out = pc + 1; if a: pc = b`.";
            Float stack_load_f32: StackLoad(F32), "Loads from `FRAME + a`.";
            Float stack_store_f32: StackStore(F32), "Stores `b` at `FRAME + a`.";
            Float convert_f64_to_f32: ResizeFloat(W32), "Rounds to nearest.";
            Float stack_load_f64: StackLoad(F64), "Loads from `FRAME + a`.";
            Float stack_store_f64: StackStore(F64), "Stores `b` at `FRAME + a`.";
            Float convert_f32_to_f64: ResizeFloat(W64), "Widens exactly.";
            Unsafe allocate: Allocate, "`out = malloc(a)`.";
            Unsafe free_allocated: Free, "`free(a)`, then `a = b`.";
            Unsafe pointer_to_stack: PointerToStack, "`out = FRAME + a`.";
            Unsafe pointer_to_stack_bottom: PointerToBottom, "`out = bottom - a`.";
            Unsafe pointer_to_register: PointerToRegister, "The address of the register `a`.";
            Unsafe copy_memory: CopyMemory, "`memmove(out, a, b)`.";
            Parallel fork_relative: ForkComputed(Origin::Here), "Starts a thread at `pc + a`.";
            Parallel fork_relative_immediate: ForkRelative, "Starts a thread at `pc + offset`.";
            Parallel fork_to: ForkComputed(Origin::Zero), "Starts a thread at `a`.";
            Parallel join_thread: Join, "Waits for the thread `a` to end, then `a = b`.";
            Parallel sleep_microseconds: Sleep, "Waits at least `a` microseconds; 0 gives way.";
            Parallel channel_create: CreateChannel, "A channel for `a` words; 0 is no limit.";
            Parallel channel_close: Close, "Closes the channel `a`, then `a = b`.";
            Parallel channel_receive: Receive, "Waits for a word; 0 if `a` is closed and empty.";
            Parallel channel_send: Send, "Waits for room in the channel `a`, and sends `b`.";
            Foreign ffi_push_type_void: PushType(CType::Void), "Pushes `void`.";
            Foreign ffi_push_type_pointer: PushType(CType::Pointer), "Pushes `void *`.";
            Foreign ffi_push_type_i8: PushType(CType::I8), "Pushes `int8_t`.";
            Foreign ffi_push_type_u8: PushType(CType::U8), "Pushes `uint8_t`.";
            Foreign ffi_push_type_i16: PushType(CType::I16), "Pushes `int16_t`.";
            Foreign ffi_push_type_u16: PushType(CType::U16), "Pushes `uint16_t`.";
            Foreign ffi_push_type_i32: PushType(CType::I32), "Pushes `int32_t`.";
            Foreign ffi_push_type_u32: PushType(CType::U32), "Pushes `uint32_t`.";
            Foreign ffi_push_type_i64: PushType(CType::I64), "Pushes `int64_t`.";
            Foreign ffi_push_type_u64: PushType(CType::U64), "Pushes `uint64_t`.";
            Foreign ffi_push_type_f32: PushType(CType::F32), "Pushes `float`.";
            Foreign ffi_push_type_f64: PushType(CType::F64), "Pushes `double`.";
            Foreign ffi_push_type_struct: PushStructure, "Joins the last `a` types in a structure.";
            Foreign ffi_push_variadic: PushType(CType::Variadic), "Pushes `...`.";
            Foreign ffi_create_interface: CreateInterface, "Takes the pushed types, result first.";
            Foreign ffi_call: CallForeign, "Calls `a` by the interface `b`, with x12 and up.";
            Foreign ffi_call_with_return: CallForeignForResult, "The same, and gives the result.";
            Foreign ffi_load_library: LoadLibrary, "The library named by the C string `a`.";
            Foreign ffi_load_library_function: FindForeign, "The C string `b` in the library `a`.";
            Compiler move: Move, "`out = a`, all 64 bits, between registers of any class.";
            Compiler load_constant: LoadConstant, "`out = constant`, all 64 bits.";
            Compiler convert_to_i8: Extend(I8), "Sign-extends the low 8 bits.";
            Compiler convert_to_i16: Extend(I16), "Sign-extends the low 16 bits.";
            Compiler convert_to_i32: Extend(I32), "Sign-extends the low 32 bits.";
            Compiler load_u8: Load(U8), "Loads 8 bits and zero-extends them.";
            Compiler load_u16: Load(U16), "Loads 16 bits and zero-extends them.";
            Compiler load_u32: Load(U32), "Loads 32 bits and zero-extends them.";
            Compiler load_u64: Load(U64), "Loads 64 bits.";
            Compiler load_i8: Load(I8), "Loads 8 bits and sign-extends them.";
            Compiler load_i16: Load(I16), "Loads 16 bits and sign-extends them.";
            Compiler load_i32: Load(I32), "Loads 32 bits and sign-extends them.";
            Compiler load_f32: Load(F32), "Loads an f32.";
            Compiler load_f64: Load(F64), "Loads an f64.";
            Compiler store_u8: Store(U8), "Stores the low 8 bits.";
            Compiler store_u16: Store(U16), "Stores the low 16 bits.";
            Compiler store_u32: Store(U32), "Stores the low 32 bits.";
            Compiler store_u64: Store(U64), "Stores 64 bits.";
            Compiler store_f32: Store(F32), "Stores an f32.";
            Compiler store_f64: Store(F64), "Stores an f64.";
            Compiler load_address: LoadAddress, "`out = address`, which may be that of any symbol.";
            Compiler jump: Jump, "Continues at `target`.";
            Compiler jump_table: JumpTable,
                "Takes entry `a` of the `immediate` that follow, or else continues after them.";
            Compiler table_entry: TableEntry, "One destination of the `jump_table` before it.";
            Compiler call: Call, "Calls a function, host or foreign symbol.";
            Compiler call_register: CallRegister, "Calls the address in `a`.";
            Compiler tail_call: TailCall,
                "Leaves this function, then calls; stack words are passed at `INCOMING`.";
            Compiler tail_call_register: TailCallRegister, "The same, to the address in `a`.";
            Compiler return: Return, "Returns to the caller.";
            Compiler fence: Fence, "Orders all earlier memory accesses before all later ones.";
            Compiler thread_address: ThreadAddress, "The address of this thread's copy of data.";
            Compiler custom: Custom, "The embedder's instruction that the host symbol names.";
            Compiler unreachable: Unreachable, "Faults.";
        }
        // Each row is `name_f32` and `name_f64`.
        floats {
            Float convert_to: ToFloat(Unsigned), "From u64, rounding to nearest.";
            Float convert_signed_to: ToFloat(Signed), "From i64, rounding to nearest.";
            Float convert_from: FromFloat(Unsigned), "To u64, saturating; NaN gives 0.";
            Float convert_signed_from: FromFloat(Signed), "To i64, saturating; NaN gives 0.";
            Float add: FloatBinary(FloatOperator::Add), "`a + b`.";
            Float subtract: FloatBinary(FloatOperator::Subtract), "`a - b`.";
            Float multiply: FloatBinary(FloatOperator::Multiply), "`a * b`.";
            Float divide: FloatBinary(FloatOperator::Divide), "`a / b`.";
            Float max: FloatBinary(FloatOperator::Max), "`b` if `a < b`, else `a`.";
            Float min: FloatBinary(FloatOperator::Min), "`b` if `b < a`, else `a`.";
            Float sqrt: FloatUnary(FloatFunction::Sqrt), "The square root of `a`.";
            Float set_if_equal: FloatSetIf(Order::Equal), "`a == b`.";
            Float set_if_not_equal: FloatSetIf(Order::NotEqual), "`a != b`.";
            Float set_if_less: FloatSetIf(Order::Less), "`a < b`.";
            Float set_if_greater_equal: FloatSetIf(Order::GreaterEqual), "`a >= b`.";
            Float set_if_negative: FloatTest(Class::Negative), "The sign bit is set.";
            Float set_if_positive: FloatTest(Class::Positive), "The sign bit is clear.";
            Float set_if_infinity: FloatTest(Class::Infinity), "`a` is an infinity.";
            Float set_if_nan: FloatTest(Class::Nan), "`a` is a NaN.";
            Compiler negate: FloatUnary(FloatFunction::Negate), "Flips the sign bit.";
            Compiler absolute: FloatUnary(FloatFunction::Absolute), "Clears the sign bit.";
            Compiler branch_if_equal: FloatBranch(Order::Equal), "`a == b`.";
            Compiler branch_if_not_equal: FloatBranch(Order::NotEqual), "`a != b`.";
            Compiler branch_if_less: FloatBranch(Order::Less), "`a < b`.";
            Compiler branch_if_greater_equal: FloatBranch(Order::GreaterEqual), "`a >= b`.";
            Compiler branch_if_not_less: FloatBranch(Order::NotLess), "`!(a < b)`.";
            Compiler branch_if_not_greater_equal: FloatBranch(Order::NotGreaterEqual),
                "`!(a >= b)`.";
        }
    } };
}

/// Gives `$consumer` a row for each opcode.
macro_rules! spell_out {
    (
        $consumer:ident
        integers { $($i_set:ident $i:ident: $i_kind:ident($($i_which:path)?), $i_text:literal;)* }
        single { $($set:ident $name:ident: $operation:expr, $text:literal;)* }
        floats { $($f_set:ident $f:ident: $f_kind:ident($f_which:path), $f_text:literal;)* }
    ) => { pastey::paste! { $consumer! {
        $($i_set [<$i:camel>] $i: $i_kind($($i_which,)? W64), $i_text;)*
        $(Compiler [<$i:camel 32>] [<$i _32>]: $i_kind($($i_which,)? W32), $i_text;)*
        $($set [<$name:camel>] $name: $operation, $text;)*
        $($f_set [<$f:camel F32>] [<$f _f32>]: $f_kind($f_which, W32), $f_text;)*
        $($f_set [<$f:camel F64>] [<$f _f64>]: $f_kind($f_which, W64), $f_text;)*
    } } };
}
pub(crate) use {spell_out, with_instruction_table};

/// The group of instructions that an opcode belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum InstructionSet {
    /// Integers, the stack, labels and jumps.
    Core,
    /// IEEE 754 arithmetic.
    Float,
    /// The C heap, and pointers.
    Unsafe,
    /// Threads and channels.
    Parallel,
    /// Calls of C functions whose types are described at run time.
    Foreign,
    /// What an optimising compiler needs beyond the others.
    Compiler,
}

macro_rules! declare_opcodes {
    ($($set:ident $opcode:ident $name:ident: $operation:expr, $text:literal;)*) => {
        /// Names an instruction. `opcode as u16` encodes it, and may differ between versions.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(u16)]
        #[non_exhaustive]
        pub enum Opcode {
            $(#[doc = $text] $opcode,)*
        }

        const OPCODES: &[Opcode] = &[$(Opcode::$opcode),*];
        const NAMES: &[&str] = &[$(stringify!($name)),*];
        const DESCRIPTIONS: &[&str] = &[$($text),*];
        const SETS: &[InstructionSet] = &[$(InstructionSet::$set),*];
        pub(crate) const OPERATIONS: &[Operation] = &[$($operation),*];
    };
}
with_instruction_table!(declare_opcodes);

impl Opcode {
    /// Every opcode, in numerical order.
    pub const ALL: &[Opcode] = OPCODES;

    /// The opcode that performs `operation`, if there is one.
    #[doc(hidden)]
    pub fn of(operation: Operation) -> Option<Opcode> {
        let number = OPERATIONS.iter().position(|&row| row == operation)?;
        Some(Self::ALL[number])
    }

    /// The instruction's name in snake case.
    pub const fn name(self) -> &'static str {
        NAMES[self as usize]
    }

    /// The name with the prefix that some sets have in assembly: `unsafe::allocate`, `ffi::call`.
    pub fn mnemonic(self) -> String {
        let prefix = if self.set() == InstructionSet::Unsafe { "unsafe::" } else { "" };
        prefix.to_owned() + &self.name().replace("ffi_", "ffi::")
    }

    /// The opcode with this [`Opcode::name`].
    pub fn named(name: &str) -> Option<Opcode> {
        NAMES.iter().position(|&row| row == name).map(|number| Self::ALL[number])
    }

    /// One sentence on what the instruction does.
    pub const fn description(self) -> &'static str {
        DESCRIPTIONS[self as usize]
    }

    /// The group that the instruction belongs to.
    pub const fn set(self) -> InstructionSet {
        SETS[self as usize]
    }

    /// What the instruction does.
    #[doc(hidden)]
    pub const fn operation(self) -> Operation {
        OPERATIONS[self as usize]
    }

    /// Which fields the instruction uses.
    #[doc(hidden)]
    pub const fn shape(self) -> Shape {
        self.operation().shape()
    }
}
