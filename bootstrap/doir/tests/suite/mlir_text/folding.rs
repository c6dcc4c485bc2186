//! Folds seeded operations on constants, and has `mlir-opt` fold them too.

use std::fmt::Write;

use libtest_mimic::Trial;

use super::{GENERIC, OPT, doir, opt, output_of};
use crate::random::Random;
use crate::{Outcome, ensure, trials_of};

const WIDTHS: [usize; 11] = [1, 2, 7, 8, 32, 33, 63, 64, 65, 128, 200];
const FLOATS: [(&str, usize); 4] = [("f16", 16), ("bf16", 16), ("f32", 32), ("f64", 64)];
const ROUNDS: usize = 6;

pub fn trials() -> Vec<Trial> {
    trials_of!("mlir_text", &[OPT], [integers_fold_as_in_mlir, floats_fold_as_in_mlir])
}

/// Hexadecimal bits: an extreme, a small number, or any.
fn bits(random: &mut Random, width: usize) -> String {
    let (shape, length) = (random.below(6), random.below(width) + 1);
    let mut bit = |place: usize| match shape {
        0 => place == width - 1,
        1 => place < length,
        2 => place >= length - 1,
        3 => place < length.min(6) && random.one_in(2),
        _ => random.one_in(2),
    };
    let digits = (0..width.div_ceil(4)).rev().map(|digit| {
        let places = (4 * digit..width.min(4 * digit + 4)).filter(|&place| bit(place));
        format!("{:X}", places.map(|place| 1 << (place % 4)).sum::<u32>())
    });
    format!("0x{}", digits.collect::<String>())
}

/// A function for each case, whose body has the constants `%a` and `%b` and defines `%r`.
#[derive(Default)]
struct Cases(Vec<String>);

impl Cases {
    fn add(&mut self, random: &mut Random, from: (&str, usize), body: &str, to: &str) {
        let mut text = format!("func.func @f{}() -> {to} {{\n", self.0.len());
        for name in ["a", "b"] {
            let _ =
                writeln!(text, "%{name} = arith.constant {} : {}", bits(random, from.1), from.0);
        }
        self.0.push(format!("{text}{body}\nreturn %r : {to}\n}}\n"));
    }

    /// Where both fold, the constants must be equal; and that must be most cases.
    fn compare(&self) -> Outcome {
        let given = output_of(opt(GENERIC, self.0.concat()))?;
        let ours = output_of(opt("", output_of(doir("--passes fold,dce -", &given))?))?;
        let theirs = output_of(opt("--canonicalize", &given))?;
        let mut compared = 0;
        for (case, (ours, theirs)) in self.0.iter().zip(results(&ours).zip(results(&theirs))) {
            let (Some(ours), Some(theirs)) = (ours, theirs) else { continue };
            ensure(ours == theirs, format!("{case}gives {ours}, but in MLIR {theirs}"))?;
            compared += 1;
        }
        ensure(5 * compared > 4 * self.0.len(), format!("only {compared} of {} fold", self.0.len()))
    }
}

/// For each function, the constant that is all its body, if there is one.
fn results(module: &str) -> impl Iterator<Item = Option<&str>> {
    module.split("func.func").skip(1).map(|function| {
        let mut lines = function.lines().skip(1);
        let constant = lines.next()?.split_once("arith.constant ")?.1;
        lines.next()?.contains("return").then_some(constant)
    })
}

fn integers_fold_as_in_mlir() -> Outcome {
    let (mut cases, random) = (Cases::default(), &mut Random(1));
    let binary = "addi subi muli divsi divui ceildivsi ceildivui floordivsi remsi remui andi ori \
                  xori shli shrsi shrui maxsi minsi maxui minui";
    for width in WIDTHS.repeat(ROUNDS) {
        let (name, wider) = (format!("i{width}"), format!("i{}", width + 1 + random.below(70)));
        let mut add = |body: String, to: &str| cases.add(random, (&name, width), &body, to);
        for operation in binary.split_whitespace() {
            add(format!("%r = arith.{operation} %a, %b : {name}"), &name);
        }
        for predicate in "eq ne slt sle sgt sge ult ule ugt uge".split(' ') {
            add(format!("%r = arith.cmpi {predicate}, %a, %b : {name}"), "i1");
        }
        for (operation, to) in [("extsi", &*wider), ("extui", &wider), ("index_cast", "index")] {
            add(format!("%r = arith.{operation} %a : {name} to {to}"), to);
        }
        add(format!("%r = arith.index_castui %a : {name} to index"), "index");
        add(
            format!("%w = arith.extsi %a : {name} to i300\n%r = arith.trunci %w : i300 to i5"),
            "i5",
        );
        add(format!("%low, %r = arith.mulsi_extended %a, %b : {name}"), &name);
        add(format!("%low, %r = arith.mului_extended %a, %b : {name}"), &name);
        add(format!("%low, %r = arith.addui_extended %a, %b : {name}, i1"), "i1");
        for (to, _) in FLOATS {
            add(format!("%r = arith.sitofp %a : {name} to {to}"), to);
            add(format!("%r = arith.uitofp %a : {name} to {to}"), to);
        }
    }
    cases.compare()
}

fn floats_fold_as_in_mlir() -> Outcome {
    let (mut cases, random) = (Cases::default(), &mut Random(2));
    let predicates = "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true";
    for (name, width) in FLOATS.repeat(3 * ROUNDS) {
        let mut add = |body: String, to: &str| cases.add(random, (name, width), &body, to);
        for operation in ["addf", "subf", "mulf", "divf", "maximumf", "minimumf"] {
            add(format!("%r = arith.{operation} %a, %b : {name}"), name);
        }
        for predicate in predicates.split(' ') {
            add(format!("%r = arith.cmpf {predicate}, %a, %b : {name}"), "i1");
        }
        add(format!("%r = arith.negf %a : {name}"), name);
        add(format!("%r = arith.bitcast %a : {name} to i{width}"), &format!("i{width}"));
        add(format!("%r = arith.fptosi %a : {name} to i128"), "i128");
        add(format!("%r = arith.fptoui %a : {name} to i8"), "i8");
        let (cast, to) = if width == 64 { ("truncf", "f32") } else { ("extf", "f64") };
        add(format!("%r = arith.{cast} %a : {name} to {to}"), to);
    }
    cases.compare()
}
