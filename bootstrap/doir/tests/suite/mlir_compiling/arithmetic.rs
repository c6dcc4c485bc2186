//! Generates a program that applies each scalar operation of arith and math to random operands, of
//! random widths, and prints the bits of each result. It avoids what MLIR leaves undefined.

use crate::random::Random;

const ROUNDS: usize = 5;
const WIDTHS: [u32; 12] = [1, 2, 7, 8, 13, 16, 24, 32, 33, 47, 63, 64];
const INTEGER_PREDICATES: &str = "eq ne slt sle sgt sge ult ule ugt uge";
const FLOAT_PREDICATES: &str = "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true";
const FLOATS: [f64; 12] =
    [0.0, -0.0, 0.5, -1.5, 2.5, 1e-5, 999999.5, 1e30, -7.0, f64::INFINITY, f64::MIN, f64::NAN];

/// An operand's type, and how a constant spells it.
type Operand = (String, String);

struct Program {
    random: Random,
    functions: String,
    calls: String,
    count: usize,
}

pub fn program(seed: u64) -> String {
    let mut program =
        Program { random: Random(seed), functions: String::new(), calls: String::new(), count: 0 };
    for _ in 0..ROUNDS {
        program.integer_operations();
        program.float_operations();
        program.conversions();
    }
    format!("{}func.func @main() {{\n{}return\n}}\n", program.functions, program.calls)
}

fn integer(value: i64, name: &str) -> Operand {
    (name.into(), value.to_string())
}

fn float(value: f64, width: u32) -> Operand {
    let bits = if width == 32 { (value as f32).to_bits().into() } else { value.to_bits() };
    (format!("f{width}"), format!("{bits:#x}"))
}

impl Program {
    /// Adds a function whose `body` makes `%r`, of the type `result`, from `%a`, `%b` and `%c`.
    fn add(&mut self, body: &str, operands: &[&Operand], result: &str) {
        self.count += 1;
        let number = self.count;
        let named = || ["a", "b", "c"].into_iter().zip(operands);
        let list = |item: &dyn Fn(&str, &str) -> String| {
            Vec::from_iter(named().map(|(name, operand)| item(name, &operand.0))).join(", ")
        };
        let parameters = list(&|name, subject| format!("%{name}: {subject}"));
        let shown = match result.strip_prefix('f') {
            None => format!("vector.print %r : {result}"),
            // The bits of a NaN are not defined.
            Some(width) => format!(
                "%nan = arith.cmpf uno, %r, %r : {result}
                %mark = arith.constant 123.25 : {result}
                %shown = arith.select %nan, %mark, %r : {result}
                %bits = arith.bitcast %shown : {result} to i{width}
                vector.print %shown : {result} punctuation <comma>
                vector.print %bits : i{width}"
            ),
        };
        self.functions += &format!(
            "func.func @f{number}({parameters}) {{\n{body}\nvector.print str \"f{number} \"\n\
             {shown}\nreturn\n}}\n"
        );
        for (name, (subject, value)) in named() {
            self.calls += &format!("%{name}{number} = arith.constant {value} : {subject}\n");
        }
        let arguments = list(&|name, _| format!("%{name}{number}"));
        let types = list(&|_, subject| subject.into());
        self.calls += &format!("call @f{number}({arguments}) : ({types}) -> ()\n");
    }

    /// An operation whose operands and result have one type.
    fn add_uniform(&mut self, operation: &str, operands: &[&Operand]) {
        let (names, subject) = (["%a", "%b", "%c"][..operands.len()].join(", "), &operands[0].0);
        self.add(&format!("%r = {operation} {names} : {subject}"), operands, subject);
    }

    /// A signed number of this width, which is often small or extreme.
    fn number(&mut self, width: u32) -> i64 {
        let bits = match self.random.below(4) {
            0 => self.random.below(5) as i64 - 2,
            1 => (1i64 << (width - 1)).wrapping_sub(self.random.below(2) as i64),
            _ => self.random.bits() as i64 >> self.random.below(64),
        };
        bits << (64 - width) >> (64 - width)
    }

    fn real(&mut self) -> f64 {
        let scale = 2f64.powi(self.random.below(40) as i32 - 30);
        if self.random.one_in(2) {
            self.random.pick(&FLOATS)
        } else {
            self.number(20) as f64 * scale
        }
    }

    fn integer_operations(&mut self) {
        let names = "addi subi muli andi ori xori minsi minui maxsi maxui shli shrsi shrui divui \
            remui ceildivui divsi remsi ceildivsi floordivsi addui_extended mului_extended \
            mulsi_extended absi ctpop ctlz cttz ipowi";
        for name in names.split(' ').chain(INTEGER_PREDICATES.split(' ')) {
            let width = self.random.pick(&WIDTHS);
            let may_be_index = width == 64 && name.len() <= 5 && !name.starts_with(['c', 'i']);
            let is_index = may_be_index && name != "absi" && self.random.one_in(2);
            let subject = if is_index { "index".into() } else { format!("i{width}") };
            let (a, mut b) = (self.number(width), self.number(width));
            let least = -1i64 << (width - 1);
            if name.starts_with("sh") {
                b = self.random.below(width as usize) as i64;
            }
            let divides = name.contains("div") || name.contains("rem");
            // MLIR's own expansion of `ceildivsi` negates its dividend.
            let overflows = a == least && (b == -1 || name == "ceildivsi");
            let is_undefined = name == "ipowi" && (width < 3 || a == 0 && b < 0);
            if !(divides && (b == 0 || overflows) || is_undefined) {
                self.integer_operation(name, &integer(a, &subject), &integer(b, &subject));
            }
        }
    }

    fn integer_operation(&mut self, name: &str, a: &Operand, b: &Operand) {
        let subject = &a.0;
        match name {
            "absi" | "ctpop" | "ctlz" | "cttz" => self.add_uniform(&format!("math.{name}"), &[a]),
            "ipowi" => self.add_uniform("math.ipowi", &[a, b]),
            _ if name.ends_with("extended") => {
                let (second, more) =
                    if name.starts_with('a') { ("i1", ", i1") } else { (&**subject, "") };
                for (results, shown) in [("%r, %s", &**subject), ("%s, %r", second)] {
                    let body = format!("{results} = arith.{name} %a, %b : {subject}{more}");
                    self.add(&body, &[a, b], shown);
                }
            }
            _ if INTEGER_PREDICATES.split(' ').any(|it| it == name) => {
                self.add(&format!("%r = arith.cmpi {name}, %a, %b : {subject}"), &[a, b], "i1");
            }
            _ => self.add_uniform(&format!("arith.{name}"), &[a, b]),
        }
    }

    fn float_operations(&mut self) {
        let families = [
            ("arith.", "negf", 1),
            ("arith.", "addf subf mulf divf remf minimumf maximumf minnumf maxnumf", 2),
            ("math.", "absf sqrt rsqrt floor ceil trunc round roundeven sin cos tan atan tanh", 1),
            ("math.", "exp exp2 log log2 log10 cbrt erf", 1),
            ("math.", "copysign powf atan2", 2),
            ("math.", "fma", 3),
            ("", FLOAT_PREDICATES, 2),
        ];
        for (dialect, names, count) in families {
            for name in names.split(' ') {
                let width = self.random.pick(&[32, 64]);
                let values = [(); 3].map(|()| self.real());
                let operands = values.map(|it| float(it, width));
                let operands = &operands.each_ref()[..count];
                if dialect.is_empty() {
                    self.add(&format!("%r = arith.cmpf {name}, %a, %b : f{width}"), operands, "i1");
                } else if !name.ends_with("numf") || values[0] != 0.0 {
                    self.add_uniform(&format!("{dialect}{name}"), operands);
                }
            }
        }
    }

    fn convert(&mut self, name: &str, operand: Operand, result: &str) {
        self.add(&format!("%r = arith.{name} %a : {} to {result}", operand.0), &[&operand], result);
    }

    fn conversions(&mut self) {
        let wider = 1 + self.random.below(WIDTHS.len() - 1);
        let (low, high) = (WIDTHS[self.random.below(wider)], WIDTHS[wider]);
        let (narrow, wide) = (format!("i{low}"), format!("i{high}"));
        let (small, large, index) = (self.number(low), self.number(high), self.number(64));
        self.convert("trunci", integer(large, &wide), &narrow);
        for name in ["extsi", "extui"] {
            self.convert(name, integer(small, &narrow), &wide);
        }
        for name in ["index_cast", "index_castui"] {
            self.convert(name, integer(small, &narrow), "index");
            self.convert(name, integer(index, "index"), &narrow);
        }
        for width in [32, 64] {
            for name in ["sitofp", "uitofp"] {
                self.convert(name, integer(large, &wide), &format!("f{width}"));
                self.convert(name, integer(index, "i64"), &format!("f{width}"));
            }
            let fraction = self.random.below(1000) as f64 / 1001.0;
            let limit = 2f64.powi(high as i32);
            self.convert("fptosi", float((fraction - 0.5) * limit, width), &wide);
            self.convert("fptoui", float(fraction * limit, width), &wide);
        }
        let real = self.real();
        self.convert("extf", float(real, 32), "f64");
        self.convert("truncf", float(real / 3.0, 64), "f32");
        self.convert("bitcast", integer(index, "i64"), "f64");
    }
}
