//! Random control-flow graphs, as C: any block may jump to any other.

use std::fmt::Write;

use crate::random::Random;

/// A program that prints a hash of the path that each function takes, and of what it computes.
pub fn program(seed: u64, functions: usize) -> String {
    let mut random = Random(seed);
    let mut text = String::from("int putchar(int);\nstatic unsigned long memory[4];\n");
    (0..functions).for_each(|number| function(&mut text, &mut random, number));
    text += "int main(void) {\n";
    for number in 0..functions {
        let calls = format!("f{number}(1, 2) + f{number}(77, -5) + f{number}(-3, 1L << 40)");
        let calls = calls.replace(" + ", "; hash += ");
        writeln!(text, "{{ unsigned long hash = {calls};").unwrap();
        text += "for (int i = 0; i < 64; i += 8) putchar(hash >> i); }\n";
    }
    text + "}\n"
}

fn function(text: &mut String, random: &mut Random, number: usize) {
    let blocks = 2 + random.below(24);
    writeln!(text, "static unsigned long f{number}(unsigned long a, unsigned long b) {{").unwrap();
    *text += "unsigned long c = 3, d = 4, t; int fuel = 200;\n";
    for block in 0..blocks {
        let [x, y, z] = [(); 3].map(|()| random.pick(&["a", "b", "c", "d"]));
        let work = match random.below(4) {
            0 => format!("t = {x}; {x} = {y}; {y} = t;"),
            1 => format!("t = memory[{x} & 3]; memory[{y} & 3] = {z} + 1; {x} ^= t;"),
            _ => format!("{x} = {x} * 6364136223846793005 + ({y} >> 29) + {block};"),
        };
        let [first, second, third] = [(); 3].map(|()| random.below(blocks));
        let test = format!("({x} ^ {z} >> 33)");
        let exit = match random.below(6) {
            0 => String::new(),
            1 => format!("if ({test} & 1) goto l{first}; else goto l{second};"),
            2 => format!(
                "switch ({test} % 7) {{ case 0: case 4: goto l{first}; case 1: case 5: \
                 goto l{second}; case 2: goto l{third}; case 3: {y}++; }}"
            ),
            _ => format!("if ({test} & 2) goto l{first};"),
        };
        writeln!(text, "l{block}: {work} if (--fuel < 0) goto end; {exit}").unwrap();
    }
    *text += "end: return a + 3 * b + 5 * c + 7 * d + fuel;\n}\n";
}
