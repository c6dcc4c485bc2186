//! A trial for each C file under `tests/c`, on each machine.
//!
//! A program is built at each level, and also run on Mizu, and must print and exit as gcc's build
//! does. These change that:
//!
//! | in or beside the file | means |
//! | --- | --- |
//! | `NAME.out` | it prints that and exits with 0; for what gcc cannot compile |
//! | `// flags: …` | both compilers get these flags, and it does not run on Mizu |
//! | `// only on: …` | the machines on which it runs, such as `x86_64 mizu` |
//! | `// error: text` | that line, and no line without such a comment, gets an error with the text |
//! | `// warning: text` | in a file with errors, that line gets such a warning |

use std::fs;
use std::path::Path;

use libtest_mimic::{Failed, Trial};
use serde_json::Value;

use super::machines::{HOST, LEVELS, MACHINES, Machine, run_on_mizu, text_of};
use crate::process::{Ended, Scratch};
use crate::{Outcome, ensure, files_under, name_of, trial};

pub fn trials() -> Vec<Trial> {
    let mut trials = Vec::new();
    for path in files_under("tests/c") {
        if path.extension().is_none_or(|extension| extension != "c") {
            continue;
        }
        let text = String::from_utf8_lossy(&fs::read(&path).expect("a test")).into_owned();
        if text.contains("// error:") {
            trials.push(Trial::test(name_of(&path), move || check_errors(&path, &text)));
            continue;
        }
        for machine in MACHINES.iter().filter(|machine| runs_on(&text, machine.name)) {
            let (name, path, text) = (name_of(&path), path.clone(), text.clone());
            let test = move || check_program(machine, &path, &text);
            trials.push(trial(format!("{name} on {}", machine.name), machine.needs, test));
        }
    }
    trials
}

/// The words of the first comment that starts with `label`.
fn setting<'a>(text: &'a str, label: &str) -> Vec<&'a str> {
    let line = text.lines().find_map(|line| line.strip_prefix(label));
    line.unwrap_or_default().split_whitespace().collect()
}

fn runs_on(text: &str, machine: &str) -> bool {
    let machines = setting(text, "// only on:");
    machines.is_empty() || machines.contains(&machine)
}

fn check_program(machine: &Machine, path: &Path, text: &str) -> Outcome {
    let (scratch, source) = (Scratch::with(&[])?, text_of(path));
    let flags = setting(text, "// flags:");
    let arguments = [&flags[..], &[&source]].concat();
    let (status, output) = match fs::read(path.with_extension("out")) {
        Ok(output) => (0, output),
        Err(_) => machine.try_theirs(&scratch, &arguments).map(|it| (it.status, it.stdout))?,
    };
    let check = |ended: Ended| ended.with_status(status)?.with_stdout(&output);
    for level in LEVELS {
        check(machine.try_ours(&scratch, &[&[level], &arguments[..]].concat())?)?;
        if machine.name == HOST.name && flags.is_empty() && runs_on(text, "mizu") {
            check(run_on_mizu(&scratch, level, &source)?)?;
        }
    }
    Ok(())
}

fn check_errors(path: &Path, text: &str) -> Outcome {
    let (scratch, source) = (Scratch::with(&[])?, text_of(path));
    let flags = setting(text, "// flags:");
    let arguments = [&["--message-format=json", "-c", &source], &flags[..]].concat();
    let ended = HOST.compile(&scratch, &arguments)?.with_status(1)?;
    let reports: Vec<Value> =
        ended.stderr.lines().map(serde_json::from_str).collect::<Result<_, _>>()?;

    let mut wrong = Vec::new();
    for severity in ["error", "warning"] {
        let label = format!("// {severity}:");
        let expected = Vec::from_iter(text.lines().zip(1u64..).flat_map(|(line, number)| {
            line.split(&label).skip(1).map(move |wanted| (number, wanted.trim()))
        }));
        let found = Vec::from_iter(reports.iter().filter(|it| it["severity"] == severity));
        let suits = |report: &Value, (line, wanted): (u64, &str)| {
            let message = report["message"].as_str().unwrap_or_default();
            report["file"] == source && report["line"] == line && message.contains(wanted)
        };
        for &wanted in expected.iter().filter(|&&it| !found.iter().any(|report| suits(report, it)))
        {
            wrong.push(format!("line {} lacks the {severity}: {}", wanted.0, wanted.1));
        }
        for report in found.iter().filter(|_| severity == "error") {
            if !expected.iter().any(|&wanted| suits(report, wanted)) {
                wrong.push(format!("line {} has the error: {}", report["line"], report["message"]));
            }
        }
    }
    ensure(scratch.path("").read_dir()?.next().is_none(), "a failed build left a file")?;
    if wrong.is_empty() { Ok(()) } else { Err(Failed::from(wrong.join("\n"))) }
}
