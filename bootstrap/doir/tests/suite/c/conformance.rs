//! The public test cases in `../shared/conformance/c`, which are not part of the repository.

use std::fs;
use std::path::PathBuf;

use libtest_mimic::Trial;
use serde_json::{Map, Value};

use super::machines::{HOST, LEVELS, MACHINES, Machine, run_on_mizu, text_of};
use crate::process::{Ended, Scratch};
use crate::{Outcome, ensure, repository, trial};

fn folder() -> PathBuf {
    repository().join("../shared/conformance/c")
}

pub fn trials() -> Vec<Trial> {
    let Ok(text) = fs::read(folder().join("cases.json")) else {
        let skipped = Trial::test("c/conformance (needs ../shared/conformance/c)", || Ok(()));
        return vec![skipped.with_ignored_flag(true)];
    };
    let cases: Map<String, Value> = serde_json::from_slice(&text).expect("the cases are an object");
    let mut trials = Vec::new();
    for (name, case) in cases {
        let path = text_of(&folder().join(&name));
        let title = |machine: &str| format!("c/conformance/{machine}/{name}");
        if case["rejected"] == true {
            trials.push(Trial::test(title(HOST.name), move || is_rejected(&path)));
            continue;
        }
        let differs_on = case["not_on"].as_array().cloned().unwrap_or_default();
        for machine in MACHINES.iter().filter(|it| !differs_on.contains(&it.name.into())) {
            let (path, case) = (path.clone(), case.clone());
            let test = move || runs_natively(machine, &path, &case);
            trials.push(trial(title(machine.name), machine.needs, test));
        }
        trials.push(Trial::test(title("mizu"), move || runs_on_mizu(&path, &case)));
    }
    trials
}

fn is_rejected(path: &str) -> Outcome {
    let scratch = Scratch::with(&[])?;
    HOST.compile(&scratch, &["-c", path, "-o", "object"])?.with_status(1)?.saying(path)?;
    ensure(!scratch.path("object").exists(), "a failed build left its output")
}

fn runs_natively(machine: &Machine, path: &str, case: &Value) -> Outcome {
    let scratch = Scratch::with(&[])?;
    LEVELS.iter().try_for_each(|level| check(machine.try_ours(&scratch, &[level, path])?, case))
}

fn runs_on_mizu(path: &str, case: &Value) -> Outcome {
    let scratch = Scratch::with(&[])?;
    LEVELS.iter().try_for_each(|level| check(run_on_mizu(&scratch, level, path)?, case))
}

fn check(ended: Ended, case: &Value) -> Outcome {
    let status = case["exit"].as_i64().ok_or("the case has no status")?;
    let output = case["stdout"].as_str().ok_or("the case has no output")?;
    ended.with_status(status as i32)?.with_stdout(output).map(drop)
}
