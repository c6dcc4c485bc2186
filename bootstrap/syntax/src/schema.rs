//! The parsed layer: the one table from which the Rust types and `bootstrap/syntax` both come.
//!
//! An inner value is a node that hangs off its one user, so a block lists only its own statements.

use bytemuck::{Pod, Zeroable};

crate::declare::schema! {
    ids {
        Name: "Interned text: equal texts are the same entity.",
        Syntax: "An entity with a `Span` and, unless it only marks a position, a `Node`.",
        Source: "An entity with a `SourceFile`.",
    }

    enums {
        /// What a node is.
        Form {
            Statement: "`name : type = value`. A null name is `_`, a null type is inferred and a \
                null value is undefined. The operands are its attributes, and its span is its \
                name's. Parameters, variants and named arguments are statements too.",
            Integer: "The operands hold the bits: see [`Node::bits`]. `-5` is `negate(5)`.",
            Float: "The operands hold the `f64`, and `value` the text rounded straight to `f32`.",
            String: "The name is the decoded text.",
            Boolean: "`operands.first` is 0 or 1.",
            Null: "`null`.",
            Reference: "A use of the name, even of `type`, `block`, `Self` or a primitive type.",
            Member: "`value.name`, or `.name` when the value is null.",
            Call: "A call of the builtin, or else of the value. The operands are the arguments.",
            Block: "The operands are its `|names|`, then its statements and bare expressions.",
            Namespace: "The operands are its statements. A file is a namespace.",
            Record: "The operands are its fields, methods and constants.",
            Union: "The operands are its fields, methods and constants.",
            Enumeration: "The operands are variants and members. The type is the tag's, or null.",
            FunctionType: "The operands are the parameters. The type is the result's, or null.",
            Language: "The name is the language, and the value a string with the text.",
        }

        /// The function that an operator or a keyword calls.
        Builtin {
            Add, Subtract, Multiply, Divide, Modulus,
            ShiftLeft, ShiftRight, BitwiseAnd, BitwiseOr, BitwiseXor,
            IsEqual, IsNotEqual, IsLess, IsLessEqual, IsGreater, IsGreaterEqual,
            Negate, BitwiseNot, LogicalNot,
            If: "`if(condition, block[, block])`. An `else if` is wrapped in a block.",
            While: "`while(block, block)`.",
            For: "`for(sequence, block)`. The block has one or two parameters.",
            Match: "`match(subject, arm...)`.",
            Arm: "`arm(block, pattern...)`. `else` has no patterns.",
            Comptime: "`comptime(value)`.",
            ComptimeIf: "As `if`.",
            ComptimeFor: "As `for`.",
            Return: "`return([value])`.",
            Yield: "`yield([label,] [value])`.",
            Break: "`break([label])`.",
            Continue: "`continue([label])`.",
            Defer: "`defer(block)`.",
            Store: "`store(place, value)`.",
            Address: "`address(place)`.",
            Dereference: "`dereference(pointer)`.",
            Index: "`index(sequence, position)`. The position may be a range.",
            Range: "`range(start, end)`. A missing end is a null operand.",
            InclusiveRange: "As `range`.",
            Unwrap: "`unwrap(value)`, for `value?`.",
            Array: "`array(element...)`.",
            Spread: "`spread(arguments)`, for `arguments...`.",
            PointerType: "`pointer_type(T)`.",
            SliceType: "`slice_type(T)`.",
            ArrayType: "`array_type(length, T)`.",
        }
    }

    records {
        /// A run of elements in a pool.
        Extent {
            /// The index of the first.
            first: u32,
            /// How many there are.
            count: u32,
        }

        /// One piece of a parsed program. Its form says what the other fields mean.
        Node {
            form: Form,
            builtin: Builtin,
            flags: u16,
            name: Name,
            r#type: Syntax,
            value: Syntax,
            operands: Extent,
        }

        /// A run of bytes in a source's text.
        Span { source: Source, start: u32, end: u32 }

        /// A file, or the place in another file that one `<file:line:column>` states.
        SourceFile {
            path: Name,
            /// In the pool "bytes". A stated place shares its host's text.
            text: Extent,
            /// The file's namespace. Null for a stated place, and for a file with syntax errors.
            root: Syntax,
            /// The file that was really parsed: the source itself, unless it is a stated place.
            host: Source,
            /// The offset at which each line starts, in the pool "lines".
            lines: Extent,
            /// The stated line, counted from 1. Zero for a file.
            line: u32,
            column: u32,
            /// The last line and column of a stated range; otherwise the same as the first.
            end_line: u32,
            end_column: u32,
            is_library: bool,
            unused_byte: u8,
            unused_half: u16,
        }
    }

    flags {
        EXPORTED: "`export`.",
        VARIABLE: "`var`.",
        KNOWN: "A `comptime` parameter.",
        DEDUCED: "`T: deduced type`. The statement's type is what follows the word.",
        ALIAS: "`x : alias = y`. The statement has no type.",
        VARIADIC: "The parameter `args: ...`, or a function type that ends in C's bare `...`.",
        PARAMETER: "One of a block's `|names|`.",
        BY_POINTER: "The `x` of `for &x`.",
        VARIANT: "A variant. The statement's type is the payload's, and its value the number.",
        INLINED: "`inline f(x)`.",
        FLATTENED: "`flatten f(x)`.",
        TAIL_CALL: "`tail f(x)`.",
        UPDATES: "`x += e` and the like: the result is stored in the first operand.",
        LOGICAL: "An `if` that was written `a && b` or `a || b`.",
        CHARACTER: "An integer that was written `'a'`.",
    }
}

impl Extent {
    /// The indices of the run.
    pub fn range(self) -> std::ops::Range<usize> {
        self.first as usize..self.first as usize + self.count as usize
    }
}

impl Node {
    /// The value of an integer or a boolean, or the bits of a float as an `f64`.
    pub fn bits(&self) -> u64 {
        u64::from(self.operands.count) << u32::BITS | u64::from(self.operands.first)
    }

    /// Whether `type`, `value` and `operands` hold a literal's bits in place of other nodes.
    pub fn holds_bits(&self) -> bool {
        matches!(self.form, Form::Integer | Form::Float | Form::Boolean)
    }
}
