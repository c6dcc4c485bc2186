//! Random programs of the ssa layer, which print a hash of what each of their functions computes.
//!
//! Operands are mostly fresh values and edge constants, so that a back end folds them, and each
//! `i32` ends up extended, which shows what lies above it in its register.

use crate::random::Random;

const EDGES: [i64; 12] = [
    1,
    1 << 5,
    1 << 7,
    1 << 8,
    1 << 11,
    1 << 12,
    1 << 15,
    1 << 16,
    1 << 31,
    1 << 32,
    1 << 47,
    1 << 63,
];
const ARITHMETIC: &str = "add subtract multiply bitwise_and bitwise_or bitwise_xor shift_left \
    shift_right_signed shift_right_unsigned";
const DIVISIONS: &str = "divide_signed divide_unsigned modulus_signed modulus_unsigned";
const UNARY: &str = "negate count_ones leading_zeros trailing_zeros byte_swap conceal";
const EXTENSIONS: &str = "extend_i8 extend_u8 extend_i16 extend_u16";
const COMPARISONS: &str = "is_equal is_not_equal is_less_signed is_less_equal_signed \
    is_less_unsigned is_less_equal_unsigned";
const FLOAT_COMPARISONS: &str =
    "is_equal_float is_not_equal_float is_less_float is_less_equal_float";
const CALLS_PER_FUNCTION: usize = 8;
const EXPRESSIONS_PER_FUNCTION: usize = 6;
const DEPTH: u32 = 4;

struct Generator {
    random: Random,
    text: String,
    names: usize,
    /// The values that later expressions may use again, each with its kind.
    values: Vec<(String, &'static str)>,
}

/// The text of a program that writes 8 bytes for each function.
pub fn program(seed: u64, functions: usize) -> String {
    let text =
        "ssa_layer : u32 = 1\n@system\nwrite_file : (p1: i64, p2: words(16, 8, i64, i64)) -> i64\n";
    let mut generator =
        Generator { random: Random(seed), text: text.into(), names: 0, values: Vec::new() };
    generator.text += "var memory : data(8192, 8) = \"\"\n";
    (0..functions).for_each(|number| generator.function(number));
    generator.main(functions);
    generator.text
}

impl Generator {
    fn pick(&mut self, words: &'static str) -> &'static str {
        let words: Vec<&str> = words.split_whitespace().collect();
        self.random.pick(&words)
    }

    fn number(&mut self, kind: &str) -> String {
        let near =
            EDGES[self.random.below(EDGES.len())].wrapping_add(self.random.below(3) as i64 - 1);
        let bits = match self.random.below(8) {
            0 => near.wrapping_mul(self.random.bits() as i64),
            1 | 2 => near.wrapping_neg(),
            _ => near,
        };
        format!("{kind}({})", if kind == "i32" { i64::from(bits as i32) } else { bits })
    }

    fn emit(&mut self, kind: &str, call: String) -> String {
        self.names += 1;
        let name = if kind == "_" { "_".into() } else { format!("v{}", self.names) };
        self.text += &format!("{name} : {kind} = {call}\n");
        name
    }

    fn function(&mut self, number: usize) {
        let parameters = "a: i64, b: i64, c: i32, d: i32";
        self.text += &format!("f{number} : ({parameters}) -> i64 = {{\n");
        self.text += &format!("start : block = {{ |{parameters}|\n");
        self.values = [("a", "i64"), ("b", "i64"), ("c", "i32"), ("d", "i32")]
            .map(|(name, kind)| (name.into(), kind))
            .into();
        let mut hash = "a".to_string();
        for _ in 0..EXPRESSIONS_PER_FUNCTION {
            let kind = self.pick("i32 i64");
            let mut value = self.value(kind, DEPTH);
            if kind == "i32" {
                value = self.emit("i64", format!("extend_i32({value})"));
            }
            hash = self.mix(&hash, &value);
        }
        self.text += &format!("_ : _ = return({hash})\n}}\n}}\n");
    }

    fn mix(&mut self, hash: &str, value: &str) -> String {
        let spread = self.emit("i64", format!("multiply({hash}, 1000003)"));
        self.emit("i64", format!("add({spread}, {value})"))
    }

    fn main(&mut self, functions: usize) {
        self.text += "@entry\nmain : () -> i32 = {\nout : i64 = slot(8, 8)\nstart : block = {\n";
        for number in 0..functions {
            let mut hash = "i64(0)".to_string();
            for _ in 0..CALLS_PER_FUNCTION {
                let arguments = ["i64", "i64", "i32", "i32"].map(|it| self.number(it)).join(", ");
                let result = self.emit("i64", format!("call(f{number}, {arguments})"));
                hash = self.mix(&hash, &result);
            }
            self.emit("_", format!("store(out, 0, {hash})"));
            self.emit("i64", "call(write_file, 1, out, 8)".into());
        }
        self.text += "_ : _ = return(0)\n}\n}\n";
    }

    fn value(&mut self, kind: &'static str, depth: u32) -> String {
        if depth == 0 || self.random.below(8) == 0 {
            let known: Vec<String> =
                self.values.iter().filter(|it| it.1 == kind).map(|it| it.0.clone()).collect();
            return known[self.random.below(known.len())].clone();
        }
        let name = match self.random.below(12) {
            0 => self.choice(kind, depth - 1),
            _ => {
                let call = self.call(kind, depth - 1);
                self.emit(kind, call)
            }
        };
        if self.random.below(6) == 0 {
            self.values.push((name.clone(), kind));
        }
        name
    }

    fn operands(&mut self, kind: &'static str, depth: u32) -> String {
        let constant = self.random.below(4);
        let [a, b] = [0, 1]
            .map(|side| if side == constant { self.number(kind) } else { self.value(kind, depth) });
        format!("{a}, {b}")
    }

    fn call(&mut self, kind: &'static str, depth: u32) -> String {
        let other = self.pick("i32 i64");
        match (self.random.below(12), kind) {
            (0, _) => format!("{}({})", self.pick(UNARY), self.value(kind, depth)),
            (1, _) => format!("{}({})", self.pick(EXTENSIONS), self.value(other, depth)),
            (2..=4, "i32") => format!("truncate({})", self.value("i64", depth)),
            (2..=4, _) => {
                format!("{}({})", self.pick("extend_i32 extend_u32"), self.value(other, depth))
            }
            (5, "i32") => self.comparison(depth),
            (5, _) => format!(
                "multiply_high_{}({})",
                self.pick("signed unsigned"),
                self.operands(kind, depth)
            ),
            (6, _) => self.access(kind, depth),
            (7, _) => self.division(kind, depth),
            _ => format!("{}({})", self.pick(ARITHMETIC), self.operands(kind, depth)),
        }
    }

    /// The divisor is neither 0 nor -1.
    fn division(&mut self, kind: &'static str, depth: u32) -> String {
        let [a, b] = [(); 2].map(|()| self.value(kind, depth));
        let even = self.emit(kind, format!("bitwise_and({b}, -2)"));
        let divisor = self.emit(kind, format!("bitwise_or({even}, 2)"));
        format!("{}({a}, {divisor})", self.pick(DIVISIONS))
    }

    fn comparison(&mut self, depth: u32) -> String {
        let kind = self.pick("i32 i64");
        if self.random.below(4) != 0 {
            return format!("{}({})", self.pick(COMPARISONS), self.operands(kind, depth));
        }
        // The quotient may be infinite, or NaN.
        let float = self.pick("f32 f64");
        let [a, b] = [(); 2].map(|()| {
            let integer = self.value("i64", depth);
            self.emit(float, format!("signed_to_float({integer})"))
        });
        let quotient = self.emit(float, format!("divide_float({a}, {b})"));
        format!("{}({quotient}, {a})", self.pick(FLOAT_COMPARISONS))
    }

    fn access(&mut self, kind: &'static str, depth: u32) -> String {
        let offset = self.pick("0 8 120 2040 2048 4096");
        let address = self.emit("i64", "conceal(memory)".into());
        let address = if self.random.below(2) == 0 { "memory" } else { &address };
        let stored = self.value(kind, depth);
        match self.random.below(6) {
            0 => return format!("atomic_{}(memory, {stored})", self.pick("exchange add")),
            1 => return format!("compare_exchange(memory, {}, {stored})", self.value(kind, 0)),
            _ => {}
        }
        let store = self.pick(if kind == "i32" { "store store store_8 store_16" } else { "store" });
        self.emit("_", format!("{store}({address}, {offset}, {stored})"));
        let load = self.pick(if kind == "i32" {
            "load load_i8 load_u8 load_i16 load_u16"
        } else {
            "load"
        });
        format!("{load}(memory, {offset})")
    }

    /// A `select`, or a branch that does the same.
    fn choice(&mut self, kind: &'static str, depth: u32) -> String {
        let sides = self.operands(kind, depth);
        let comparison = self.comparison(depth);
        let test = self.emit("i32", comparison);
        if self.random.below(2) == 0 {
            return self.emit(kind, format!("select({test}, {sides})"));
        }
        let (chosen, otherwise) = sides.split_once(", ").expect("there are two");
        self.text += &format!(
            "_ : _ = branch({test}, {test}_yes, {test}_no)\n}}
            {test}_yes : block = {{ _ : _ = jump({test}_join, {chosen}) }}
            {test}_no : block = {{ _ : _ = jump({test}_join, {otherwise}) }}
            {test}_join : block = {{ |{test}_value: {kind}|\n"
        );
        format!("{test}_value")
    }
}
