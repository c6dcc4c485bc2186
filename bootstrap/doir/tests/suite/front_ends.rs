//! The example front ends: the tutorial from its first line to its last, JSON against Python's
//! parser, and a compiler in Python.

use std::fs;
use std::path::Path;

use libtest_mimic::{Failed, Trial};

use crate::manual::blocks_of;
use crate::process::{self, Ended, Scratch, compiler};
use crate::{NATIVE, Outcome, ensure, repository, trials_of};

pub fn trials() -> Vec<Trial> {
    let mut trials = trials_of!("front_ends", &[NATIVE, "gdb"], [the_tutorial_can_be_followed]);
    trials.extend(trials_of!(
        "front_ends",
        &[NATIVE, "python3"],
        [json_agrees_with_python, a_python_front_end_gets_its_own_positions]
    ));
    trials
}

/// Runs a line of the shell with the compiler on the path, and both outputs as standard output.
fn shell(scratch: &Scratch, line: &str) -> Result<Ended, Failed> {
    let folder = compiler().with_file_name("");
    let script = format!("PATH=\"$0:$PATH\"; exec 2>&1; {line}");
    let arguments = ["-c".as_ref(), script.as_ref(), folder.as_os_str()];
    process::run(Path::new("sh"), arguments, &scratch.path(""), b"")
}

/// A block with a title is a file, and a `console` block has commands with what they print.
fn the_tutorial_can_be_followed() -> Outcome {
    let scratch = Scratch::with(&[])?;
    for block in blocks_of(&fs::read_to_string(repository().join("docs/tutorial.md"))?) {
        if let Some(name) = block.language.split('"').nth(1) {
            let example = fs::read_to_string(repository().join("examples/calc").join(name));
            ensure(example.is_err() || example? == block.text, format!("{name} is out of date"))?;
            scratch.write(name, block.text)?;
            continue;
        }
        ensure(block.language == "console", "a block is neither a file nor commands")?;
        for step in format!("\n{}", block.text).split("\n$ ").skip(1) {
            let (command, expected) = step.split_once('\n').unwrap_or((step, ""));
            let printed = String::from_utf8(shell(&scratch, command)?.stdout)?;
            ensure(fits(&printed, expected), format!("`{command}` printed\n{printed}"))?;
        }
    }
    Ok(())
}

/// `...` stands for any text.
fn fits(printed: &str, expected: &str) -> bool {
    if !expected.contains("...") {
        return printed.trim() == expected.trim();
    }
    let mut pieces = expected.split("...").map(str::trim);
    pieces.try_fold(printed, |rest, piece| Some(rest.split_once(piece)?.1)).is_some()
}

fn json_agrees_with_python() -> Outcome {
    let arguments = [repository().join("tests/json/against_python.py"), compiler()];
    process::run(Path::new("python3"), arguments, &Scratch::with(&[])?.path(""), b"")?
        .with_status(0)?;
    Ok(())
}

fn a_python_front_end_gets_its_own_positions() -> Outcome {
    let read = |name| fs::read_to_string(repository().join("examples/toy").join(name));
    let scratch = Scratch::with(&[
        ("toy.py", &read("toy.py")?),
        ("powers.toy", &read("powers.toy")?),
        ("wrong.toy", "(+ 1 2)\n(* 3 missing)\n"),
        ("zero.toy", "(define (f n)\n  (/ 1 n))\n(f 0)\n"),
    ])?;
    let outcomes = [
        ("powers", "1024\n-243\n"),
        ("wrong", "...wrong.toy:2:6..."),
        ("zero", "...zero.toy:2:3..."),
    ];
    for (name, expected) in outcomes {
        let line = format!("python3 toy.py {name}.toy | doir build - -o {name} && ./{name}");
        let printed = String::from_utf8(shell(&scratch, &line)?.stdout)?;
        ensure(fits(&printed, expected), printed)?;
    }
    Ok(())
}
