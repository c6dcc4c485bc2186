//! The parsed layer: the one table from which the Rust types and `bootstrap/syntax` both come.
//!
//! An inner value is a node that hangs off its one user, so a block lists only its own statements.

crate::declare::schema! {
    ids {
        /// Interned text: equal texts are the same entity.
        Name,
        /// An entity with a `Span` and, unless it only marks a position, a `Node`.
        Syntax,
        /// An entity with a `SourceFile`.
        Source,
    }

    enums {
        /// What a node is.
        Form {
            /// `name : type = value`. A null name is `_`, a null type is inferred and a null value
            /// is undefined. The operands are its attributes, and its span is its name's.
            /// Parameters, variants and named arguments are statements too.
            Statement = "statement",
            /// The operands hold the bits: see [`Node::bits`]. `-5` is `negate(5)`.
            Integer = "integer",
            /// The operands hold the `f64`, and `value` the literal rounded straight to `f32`.
            Float = "float",
            /// The name is the decoded text.
            String = "string",
            /// `operands.first` is 0 or 1.
            Boolean = "boolean",
            /// `null`.
            Null = "null",
            /// A use of the name. `type`, `block`, `Self` and the primitive types are references.
            Reference = "reference",
            /// `value.name`, or `.name` when the value is null.
            Member = "member",
            /// A call of the builtin, or else of the value. The operands are the arguments.
            Call = "call",
            /// The operands are its `|names|`, then its statements and bare expressions.
            Block = "block",
            /// The operands are its statements. A file is a namespace.
            Namespace = "namespace",
            /// The operands are its fields, methods and constants.
            Record = "record",
            /// The operands are its fields, methods and constants.
            Union = "union",
            /// The operands are its variants and members. The type is the tag's, or null.
            Enumeration = "enumeration",
            /// The operands are the parameters. The type is the result's, or null.
            FunctionType = "function_type",
            /// The name is the language, and the value a string with the text.
            Language = "language",
        }

        /// The function that an operator or a keyword calls.
        Builtin {
            Add = "add",
            Subtract = "subtract",
            Multiply = "multiply",
            Divide = "divide",
            Modulus = "modulus",
            ShiftLeft = "shift_left",
            ShiftRight = "shift_right",
            BitwiseAnd = "bitwise_and",
            BitwiseOr = "bitwise_or",
            BitwiseXor = "bitwise_xor",
            IsEqual = "is_equal",
            IsNotEqual = "is_not_equal",
            IsLess = "is_less",
            IsLessEqual = "is_less_equal",
            IsGreater = "is_greater",
            IsGreaterEqual = "is_greater_equal",
            Negate = "negate",
            BitwiseNot = "bitwise_not",
            LogicalNot = "logical_not",
            /// `if(condition, block[, block])`. An `else if` is wrapped in a block.
            If = "if",
            /// `while(block, block)`.
            While = "while",
            /// `for(sequence, block)`. The block has one or two parameters.
            For = "for",
            /// `match(subject, arm...)`.
            Match = "match",
            /// `arm(block, pattern...)`. `else` has no patterns.
            Arm = "arm",
            /// `comptime(value)`.
            Comptime = "comptime",
            /// As `if`.
            ComptimeIf = "comptime_if",
            /// As `for`.
            ComptimeFor = "comptime_for",
            /// `return([value])`.
            Return = "return",
            /// `yield([label,] [value])`.
            Yield = "yield",
            /// `break([label])`.
            Break = "break",
            /// `continue([label])`.
            Continue = "continue",
            /// `defer(block)`.
            Defer = "defer",
            /// `store(place, value)`.
            Store = "store",
            /// `address(place)`.
            Address = "address",
            /// `dereference(pointer)`.
            Dereference = "dereference",
            /// `index(sequence, position)`. The position may be a range.
            Index = "index",
            /// `range(start, end)`. A missing end is a null operand.
            Range = "range",
            /// As `range`.
            InclusiveRange = "inclusive_range",
            /// `unwrap(value)`, for `value?`.
            Unwrap = "unwrap",
            /// `array(element...)`.
            Array = "array",
            /// `spread(arguments)`, for `arguments...`.
            Spread = "spread",
            /// `pointer_type(T)`.
            PointerType = "pointer_type",
            /// `slice_type(T)`.
            SliceType = "slice_type",
            /// `array_type(length, T)`.
            ArrayType = "array_type",
        }
    }

    records {
        /// A run of elements in a pool.
        Extent {
            first: u32,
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
        Span {
            source: Source,
            start: u32,
            end: u32,
        }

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
        /// `export`.
        EXPORTED = 0,
        /// `var`.
        VARIABLE = 1,
        /// A `comptime` parameter.
        KNOWN = 2,
        /// `T: deduced type`. The statement's type is what follows the word.
        DEDUCED = 3,
        /// `x : alias = y`. The statement has no type.
        ALIAS = 4,
        /// The parameter `args: ...`, or a function type that ends in C's bare `...`.
        VARIADIC = 5,
        /// One of a block's `|names|`.
        PARAMETER = 6,
        /// The `x` of `for &x`.
        BY_POINTER = 7,
        /// A variant. The statement's type is the payload's, and its value the number.
        VARIANT = 8,
        /// `inline f(x)`.
        INLINED = 9,
        /// `flatten f(x)`.
        FLATTENED = 10,
        /// `tail f(x)`.
        TAIL_CALL = 11,
        /// `x += e` and the like: the result is stored in the first operand.
        UPDATES = 12,
        /// An `if` that was written `a && b` or `a || b`.
        LOGICAL = 13,
        /// An integer that was written `'a'`.
        CHARACTER = 14,
    }
}

impl Extent {
    /// The indices of the run.
    pub fn range(self) -> std::ops::Range<usize> {
        self.first as usize..self.first as usize + self.count as usize
    }
}

impl Node {
    /// Whether the node has any of these flags.
    pub fn has(&self, flags: u16) -> bool {
        self.flags & flags != 0
    }

    /// The value of an integer or a boolean, or the bits of a float as an `f64`.
    pub fn bits(&self) -> u64 {
        u64::from(self.operands.count) << u32::BITS | u64::from(self.operands.first)
    }

    /// Whether `type`, `value` and `operands` hold a literal's bits in place of other nodes.
    pub fn holds_bits(&self) -> bool {
        matches!(self.form, Form::Integer | Form::Float | Form::Boolean)
    }
}
