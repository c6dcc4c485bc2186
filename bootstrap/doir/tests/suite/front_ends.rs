//! The example front ends: the tutorial's calculator, JSON against Python's parser, and a compiler
//! in Python.

use std::fs;

use libtest_mimic::Trial;

use crate::manual::{blocks_of, fits, shell};
use crate::process::{Scratch, compiler};
use crate::{NATIVE, Outcome, ensure, files_under, repository, trials_of};

pub fn trials() -> Vec<Trial> {
    let mut trials = trials_of!("front_ends", &[], [the_example_is_the_tutorials]);
    trials.extend(trials_of!(
        "front_ends",
        &[NATIVE, "python3"],
        [json_agrees_with_python, a_python_front_end_gets_its_own_positions]
    ));
    trials
}

fn the_example_is_the_tutorials() -> Outcome {
    for path in files_under("examples/calc") {
        let name = path.file_name().and_then(|name| name.to_str());
        let block =
            blocks_of("docs/tutorial.md").into_iter().find(|it| it.attribute("title") == name);
        ensure(
            block.map(|it| it.text) == Some(fs::read_to_string(&path)?),
            format!("{path:?} differs"),
        )?;
    }
    Ok(())
}

fn json_agrees_with_python() -> Outcome {
    let arguments = [repository().join("tests/json/against_python.py"), compiler()];
    Scratch::with(&[])?.run_with("python3", arguments)?.with_status(0)?;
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
        let printed = shell(&scratch, &line)?.text()?;
        ensure(fits(&printed, expected), printed)?;
    }
    Ok(())
}
