//! The parsers and loaders that are fuzzed, and what each must do with a mutant.

use crate::corpus::{self, Sample};
use crate::mutate::Form;
use crate::sandbox::{Failure, Sandbox, Verdict};
use crate::{findings, loaders, vocabulary};

pub struct Target {
    pub name: &'static str,
    /// Its part of a run.
    pub share: u32,
    /// The name that a mutant is given.
    pub file: &'static str,
    pub form: Form,
    /// Takes whether to add the public test suites.
    pub corpus: fn(bool) -> Vec<Sample>,
    examine: fn(&Sandbox) -> Verdict,
}

const fn target(
    (name, share, file): (&'static str, u32, &'static str),
    form: Form,
    corpus: fn(bool) -> Vec<Sample>,
    examine: fn(&Sandbox) -> Verdict,
) -> Target {
    Target { name, share, file, form, corpus, examine }
}

pub static TARGETS: [Target; 12] = {
    use Form::{Binary, Grown, Text};
    use vocabulary::{ASSEMBLY, C, C_FRAME, DOIR, DOIR_FRAME, JSON, LOX, MLIR};
    [
        target(("doir", 26, "mutant.doir"), Text(&DOIR), corpus::doir, doir),
        target(("grown_doir", 14, "mutant.doir"), Grown(&DOIR_FRAME), corpus::none, grown_doir),
        target(("ssa", 8, "mutant.doir"), Text(&DOIR), corpus::ssa, ssa),
        target(("c", 14, "mutant.c"), Text(&C), corpus::c, c),
        target(("grown_c", 8, "mutant.c"), Grown(&C_FRAME), corpus::none, grown_c),
        target(("mlir", 10, "mutant.mlir"), Text(&MLIR), corpus::mlir, mlir),
        target(("irdl", 3, "mutant.mlir"), Text(&MLIR), corpus::irdl, irdl),
        target(("assembly", 4, "mutant.s"), Text(&ASSEMBLY), corpus::assembly, assembly),
        target(("mizu", 4, "mutant.mizu"), Binary(loaders::mend_mizu), corpus::mizu, mizu),
        target(("snapshot", 3, "mutant"), Binary(loaders::edit_table), corpus::snapshots, snapshot),
        target(("json", 3, "mutant.json"), Text(&JSON), corpus::json, json),
        target(("lox", 3, "mutant.lox"), Text(&LOX), corpus::lox, lox),
    ]
};

const MACHINES: [&str; 5] = ["x86_64", "riscv64", "wasm", "mizu", "mlir"];
const LEVELS: [&str; 2] = ["-O0 -g", "-O2"];

pub fn named(name: &str) -> &'static Target {
    let names = || Vec::from_iter(TARGETS.iter().map(|target| target.name)).join(", ");
    let found = TARGETS.iter().find(|target| target.name == name);
    found.unwrap_or_else(|| panic!("there is no target `{name}`; there are {}", names()))
}

impl Target {
    /// Leaves in `mutant` what remains of it after any pruning.
    pub fn try_out(&self, mutant: &mut Sample) -> Verdict {
        let sandbox = Sandbox::with(self.file, mutant);
        let verdict = (self.examine)(&sandbox);
        mutant.bytes = sandbox.read(self.file);
        verdict
    }
}

/// A target may still refuse what the front end accepts, such as another's instructions.
fn build_everywhere(sandbox: &Sandbox, file: &str) -> Result<(), Failure> {
    for (machine, level) in MACHINES.iter().flat_map(|it| LEVELS.map(|level| (it, level))) {
        let command = format!("build --verify {file} --target {machine} {level} -o built");
        if sandbox.doir(&command)? && *machine == "mlir" && level == "-O2" {
            sandbox.must_accept("mlir built")?;
        }
    }
    Ok(())
}

/// Chooses by the mutant's text, so that trying it again does the same.
fn choose<T: Copy>(sandbox: &Sandbox, file: &str, choices: &[T]) -> T {
    choices[findings::hash(sandbox.read(file)) as usize % choices.len()]
}

fn doir(sandbox: &Sandbox) -> Verdict {
    let is_accepted = sandbox.doir("check --verify mutant.doir")?;
    if is_accepted || choose(sandbox, "mutant.doir", &[true, false, false, false]) {
        format(sandbox)?;
    }
    if is_accepted {
        build_everywhere(sandbox, "mutant.doir")?;
        sandbox.doir("build mutant.doir --emit typed -o typed.doir")?;
        if sandbox.doir("build mutant.doir --emit ssa -o ssa.doir")? {
            sandbox.must_accept("check --verify ssa.doir")?;
        }
    }
    Ok(is_accepted)
}

/// Blanks the lines that have errors until none is left, so that the rest reaches the back ends.
fn prune(sandbox: &Sandbox, file: &str, command: &str) -> Verdict {
    while let Some(errors) = sandbox.attempt(command)? {
        let text = String::from_utf8_lossy(&sandbox.read(file)).into_owned();
        let places = errors.split(file).filter_map(|rest| rest.split(':').nth(1));
        let wrong = Vec::from_iter(places.filter_map(|line| line.parse().ok()));
        let keep = |(line, number)| if number > 1 && wrong.contains(&number) { "" } else { line };
        let rest = Vec::from_iter(text.split('\n').zip(1..).map(keep)).join("\n");
        if rest == text {
            return Ok(false);
        }
        sandbox.write(file, rest);
    }
    Ok(true)
}

fn grown_doir(sandbox: &Sandbox) -> Verdict {
    Ok(prune(sandbox, "mutant.doir", "build --verify mutant.doir -c -o built")? && doir(sandbox)?)
}

fn grown_c(sandbox: &Sandbox) -> Verdict {
    Ok(prune(sandbox, "mutant.c", "cc --verify -w -c mutant.c -o built")? && c(sandbox)?)
}

fn format(sandbox: &Sandbox) -> Result<(), Failure> {
    sandbox.write("once.doir", sandbox.read("mutant.doir"));
    if !sandbox.doir("fmt once.doir")? {
        return Ok(());
    }
    sandbox.write("twice.doir", sandbox.read("once.doir"));
    sandbox.must_accept("fmt twice.doir")?;
    sandbox.must_match("once.doir", "twice.doir", "formatting again changes it")?;
    for name in ["mutant", "once"] {
        sandbox.doir(&format!("build {name}.doir --emit parsed -o {name}.parsed"))?;
        let text = String::from_utf8_lossy(&sandbox.read(&format!("{name}.parsed"))).into_owned();
        let position = format!(" <{name}.doir:");
        let lines = text.lines().map(|line| line.split(&position).next().unwrap_or(line));
        sandbox.write(&format!("{name}.parsed"), Vec::from_iter(lines).join("\n"));
    }
    sandbox.must_match("mutant.parsed", "once.parsed", "formatting changes its meaning")
}

fn ssa(sandbox: &Sandbox) -> Verdict {
    let is_accepted = sandbox.doir("check --verify mutant.doir")?;
    if is_accepted {
        build_everywhere(sandbox, "mutant.doir")?;
    }
    Ok(is_accepted)
}

fn c(sandbox: &Sandbox) -> Verdict {
    if !sandbox.doir("cc -E mutant.c -o mutant.i")?
        || !sandbox.doir("cc --verify -c mutant.c -Wall -g -o mutant.o")?
    {
        return Ok(false);
    }
    sandbox.doir("cc --verify -c mutant.c -O2 -o mutant.o")?;
    let machine = choose(sandbox, "mutant.c", &MACHINES[1..]);
    for level in LEVELS {
        sandbox.doir(&format!("build --verify mutant.c --target {machine} {level} -o built"))?;
    }
    Ok(true)
}

fn mlir(sandbox: &Sandbox) -> Verdict {
    if !sandbox.doir("mlir mutant.mlir -o once.mlir")? {
        return Ok(false);
    }
    sandbox.must_accept("mlir once.mlir -o twice.mlir")?;
    sandbox.must_match("once.mlir", "twice.mlir", "printing again changes it")?;
    sandbox.must_accept("mlir --passes fold,cse,dce mutant.mlir -o once.mlir")?;
    sandbox.must_accept("mlir once.mlir")?;
    let text = String::from_utf8_lossy(&sandbox.read("mutant.mlir")).into_owned();
    if text.contains("money.") {
        sandbox.doir("mlir --plugin ~/examples/mlir/money.doir mutant.mlir")?;
    }
    if sandbox.path("geometry.mlir").exists() {
        sandbox.doir("mlir --irdl geometry.mlir mutant.mlir")?;
    }
    if sandbox.doir("build --verify -c mutant.mlir -o built")? {
        let machine = choose(sandbox, "mutant.mlir", &MACHINES);
        sandbox.doir(&format!("build --verify mutant.mlir --target {machine} -O2 -o built"))?;
    }
    Ok(true)
}

fn irdl(sandbox: &Sandbox) -> Verdict {
    if !sandbox.doir("mlir --irdl mutant.mlir ~/examples/mlir/bill.mlir")? {
        return Ok(false);
    }
    let uses = corpus::mlir_cases("tests/mlir/irdl/uses.mlir");
    let first = findings::hash(sandbox.read("mutant.mlir")) as usize % uses.len();
    for case in uses.iter().cycle().skip(first).step_by(7).take(4) {
        sandbox.write("use.mlir", case);
        sandbox.doir("mlir --irdl mutant.mlir use.mlir")?;
    }
    Ok(true)
}

fn assembly(sandbox: &Sandbox) -> Verdict {
    let is_accepted = sandbox.doir("mizu asm mutant.s -o mutant.mizu")?;
    if is_accepted {
        sandbox.must_accept("mizu dis mutant.mizu")?;
        mizu(sandbox)?;
    }
    Ok(is_accepted)
}

fn mizu(sandbox: &Sandbox) -> Verdict {
    if !sandbox.doir("mizu dis mutant.mizu -o listing.s")? {
        return Ok(false);
    }
    sandbox.must_accept("mizu asm listing.s -o again.mizu")?;
    sandbox.must_match("mutant.mizu", "again.mizu", "its listing assembles to other bytes")?;
    sandbox.load("mizu", "mutant.mizu")?;
    Ok(true)
}

fn snapshot(sandbox: &Sandbox) -> Verdict {
    sandbox.load("snapshot", "mutant")
}

fn json(sandbox: &Sandbox) -> Verdict {
    let program = r#"main : () = { import("std/io").print("{}", import("./mutant.json")) }"#;
    sandbox.write("main.doir", program);
    sandbox.doir("build --verify --plugin ~/examples/json/json.doir main.doir -o built")
}

fn lox(sandbox: &Sandbox) -> Verdict {
    let machine = choose(sandbox, "mutant.lox", &MACHINES[..2]);
    let plugin = "--plugin ~/examples/lox/lox.doir";
    sandbox.doir(&format!("build --verify {plugin} mutant.lox --target {machine} -o built"))
}
