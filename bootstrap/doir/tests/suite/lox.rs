//! Lox, on the scripts in `tests/lox` and `../shared/conformance/lox`, and the kit beneath it.
//!
//! A script's comments give its output and its errors, as in the book's own suite.

use std::fs;
use std::path::{Path, PathBuf};

use libtest_mimic::{Failed, Trial};

use crate::process::{Ended, Scratch, compiler};
use crate::{NATIVE, Outcome, ensure, files_under, repository, riscv64, trial, trials_of};

const CONFORMANCE: &str = "../shared/conformance/lox";
const RUNTIME_ERROR: i32 = 70;

type Runner = fn(&Scratch) -> Result<Ended, Failed>;

pub fn trials() -> Vec<Trial> {
    let mut trials = trials_of!(
        "lox",
        &[],
        [files_lex_alike, deep_nesting_is_an_error, a_bad_token_pattern_is_an_error]
    );
    trials.extend(trials_of!("lox", &[NATIVE], [endless_allocation_stays_bounded]));
    trials.extend(trials_of!("lox", &[NATIVE, "gdb"], [breakpoints_go_by_line]));
    let mizu: (&str, &[&str], Runner) = ("mizu", &[], |it| doir(it, "run --verify"));
    let native: (&str, &[&str], Runner) = ("x86_64", &[NATIVE], natively);
    let mut add = |folder, ways: &[(&str, &[&str], Runner)]| {
        for (name, path) in scripts(folder) {
            for &(way, needs, run) in ways {
                let path = path.clone();
                trials.push(trial(format!("lox/{way}/{name}"), needs, move || check(&path, run)));
            }
        }
    };
    let interpreter: Runner = |it| doir(it, "run -O0 --engine interpreter");
    let emulated: (&str, &[&str], Runner) = ("riscv64", riscv64::TOOLS, on_riscv64);
    add("tests/lox", &[mizu, native, emulated, ("interpreter", &[], interpreter)]);
    if repository().join(CONFORMANCE).is_dir() {
        add(CONFORMANCE, &[mizu, native]);
    } else {
        let skipped = Trial::test(format!("lox/conformance (needs {CONFORMANCE})"), || Ok(()));
        trials.push(skipped.with_ignored_flag(true));
    }
    trials
}

fn scripts(folder: &str) -> Vec<(String, PathBuf)> {
    let root = repository().join(folder);
    let name = |path: &Path| path.strip_prefix(&root).unwrap_or(path).display().to_string();
    let is_script = |path: &PathBuf| path.extension().is_some_and(|it| it == "lox");
    files_under(folder).into_iter().filter(is_script).map(|it| (name(&it), it)).collect()
}

/// Runs a command on `script.lox`, with the plugin.
fn doir(scratch: &Scratch, command: &str) -> Result<Ended, Failed> {
    let plugin = repository().join("examples/lox/lox.doir");
    let words = command.split(' ').chain(["--plugin", plugin.to_str().unwrap(), "script.lox"]);
    scratch.run_with(compiler(), words)
}

fn natively(scratch: &Scratch) -> Result<Ended, Failed> {
    let built = doir(scratch, "build -o script")?;
    if built.status == 0 { scratch.run(&scratch.path("script"), "") } else { Ok(built) }
}

fn on_riscv64(scratch: &Scratch) -> Result<Ended, Failed> {
    let built = doir(scratch, "build --target riscv64 -o script")?;
    if built.status != 0 {
        return Ok(built);
    }
    riscv64::run(&scratch.path("script"), &[], &scratch.path(""), b"")
}

/// The static errors that one of the book's implementations, `c` or `java`, gives for a script.
fn static_errors(text: &str, implementation: &str) -> Vec<String> {
    let own = format!("// [{implementation} line ");
    let error = |(line, number): (&str, u32)| {
        let after = |mark| line.split_once(mark).map(|it| it.1);
        let stated = after("// [line ").or(after(&own)).map(|rest| format!("[line {rest}"));
        stated.or(after("// Error").map(|rest| format!("[line {number}] Error{rest}")))
    };
    text.lines().zip(1..).filter_map(error).collect()
}

fn check(path: &Path, run: Runner) -> Outcome {
    let text = fs::read_to_string(path)?;
    let (mut output, mut failure) = (String::new(), String::new());
    for (line, number) in text.lines().zip(1..) {
        if let Some((_, printed)) = line.split_once("// expect: ") {
            output += &format!("{printed}\n");
        } else if let Some((_, message)) = line.split_once("// expect runtime error: ") {
            failure = format!("{message}\n[line {number}]\n");
        }
    }
    let ended = run(&Scratch::with(&[("script.lox", &text)])?)?.with_stdout(output)?;
    let accepted = ["c", "java"].map(|it| static_errors(&text, it));
    if accepted[0].is_empty() {
        let status = if failure.is_empty() { 0 } else { RUNTIME_ERROR };
        ended.with_status(status)?.require(|it| it.stderr == failure, &failure)?;
    } else {
        let errors = ended.stderr.lines().filter_map(|it| it.strip_prefix("error: "));
        let is_accepted = accepted.contains(&errors.map(String::from).collect());
        ended.with_status(1)?.require(|_| is_accepted, &accepted[0].join("\n"))?;
    }
    Ok(())
}

fn run_text(script: &str) -> Result<Ended, Failed> {
    doir(&Scratch::with(&[("script.lox", script)])?, "run")
}

fn files_lex_alike() -> Outcome {
    for (mark, end) in [("", "\n"), ("\u{feff}", "\r\n"), ("", "\r")] {
        let script = format!("{mark}// note{end}print \"a{end}b\";{end}-nil; // last");
        run_text(&script)?.with_stdout("a\nb\n")?.saying("[line 4]")?;
    }
    Ok(())
}

fn deep_nesting_is_an_error() -> Outcome {
    for part in ["(", "{", "-", "1+", "a=", "a.", "if (a) ", "fun f() {"] {
        run_text(&part.repeat(20_000))?.with_status(1)?.saying("nested too deeply")?;
    }
    run_text(&format!("print {}1;", "1+".repeat(1900)))?.with_stdout("1901\n").map(drop)
}

fn a_bad_token_pattern_is_an_error() -> Outcome {
    for (pattern, problem) in [("(a", "lacks a `)`"), ("a*", "matches empty"), ("[a", "too soon")] {
        let source = format!(
            "kit := import(\"compiler/kit\")
            Kind := enum {{ end, invalid, skip }}
            table := kit.token_table([kit.Rule(Kind)(.skip, pattern = \"{pattern}\")])"
        );
        let scratch = Scratch::with(&[("table.doir", &source)])?;
        scratch.doir("check table.doir")?.with_status(1)?.saying(problem)?;
    }
    Ok(())
}

/// It allocates about ten times what the limit on its address space allows.
fn endless_allocation_stays_bounded() -> Outcome {
    let script = "
        class Link {}
        var last = Link();
        var large = \"large\";
        for (var i = 0; i < 8; i = i + 1) large = large + large;
        for (var i = 0; i < 300000; i = i + 1) {
            class Local < Link { method() { i = i + 0; return last; } }
            last = last.next = Local();
            last.text = large + \"!\";
            last.bound = last.method;
        }
        print last.bound() == last;";
    let limited = "ulimit -v 50000 && exec ./script";
    let scratch = Scratch::with(&[("script.lox", script), ("limited.sh", limited)])?;
    doir(&scratch, "build -o script")?.with_status(0)?;
    scratch.run(Path::new("sh"), "limited.sh")?.with_status(0)?.with_stdout("true\n").map(drop)
}

fn breakpoints_go_by_line() -> Outcome {
    let script = "fun twice(n) {\n  var sum = n + n;\n  print sum;\n}\ntwice(2);\n";
    let commands = "break script.lox:3\nrun\nbacktrace\n";
    let scratch = Scratch::with(&[("script.lox", script), ("commands", commands)])?;
    doir(&scratch, "build -g -o script")?.with_status(0)?;
    let shown = scratch.run(Path::new("gdb"), "-nx -batch -x commands script")?.text()?;
    ensure(["twice (", "script.lox:3", "script.lox:5"].iter().all(|it| shown.contains(it)), shown)
}
