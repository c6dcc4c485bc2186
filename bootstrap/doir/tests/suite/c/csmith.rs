//! Random programs from csmith, whose checksums must be those of gcc's builds.
//!
//! `make csmith` sets `CSMITH_SEEDS`, `CSMITH_LEVELS`, `CSMITH_TARGET` and `CSMITH_OPTIONS`.

use std::env;

use libtest_mimic::Trial;

use super::machines::{HOST, LEVELS, MACHINES, Machine, command};
use crate::process::Scratch;
use crate::{Outcome, trial};

const USUAL_SEEDS: &str = "1-30";
const SOURCE: [&str; 3] = ["-w", "-I/usr/include/csmith", "random.c"];

fn setting(name: &str, default: &str) -> String {
    env::var(name).ok().filter(|value| !value.is_empty()).unwrap_or(default.into())
}

pub fn trials() -> Vec<Trial> {
    let seeds = setting("CSMITH_SEEDS", USUAL_SEEDS);
    let (first, last) = seeds.split_once('-').unwrap_or((&seeds, &seeds));
    let [first, last] = [first, last].map(|seed| seed.parse::<u64>().expect("seeds, as 1-1000"));
    let target = setting("CSMITH_TARGET", HOST.name);
    let machine = MACHINES.iter().find(|it| it.name == target).expect("a target with executables");
    let needs = [machine.needs, &["csmith", "prlimit"]].concat();
    let trial_of = |seed| trial(format!("c/csmith/{seed}"), &needs, move || check(machine, seed));
    (first..=last).map(trial_of).collect()
}

fn check(machine: &Machine, seed: u64) -> Outcome {
    let scratch = Scratch::with(&[])?;
    let words = format!("csmith --seed {seed} -o random.c {}", setting("CSMITH_OPTIONS", ""));
    command(&scratch, &Vec::from_iter(words.split_whitespace()))?.with_status(0)?;
    machine.build_theirs(&scratch, &SOURCE)?;
    let theirs = machine.run(&scratch, &["prlimit", "--cpu=1"], "./theirs")?;
    for level in setting("CSMITH_LEVELS", &LEVELS.join(" ")).split_whitespace() {
        let arguments = [&[level], &SOURCE[..]].concat();
        // About one program in ten runs for ages. That one need only compile.
        if theirs.status == -libc::SIGKILL {
            machine.compile(&scratch, &arguments)?.with_status(0)?;
        } else {
            machine.try_ours(&scratch, &arguments)?.with_status(0)?.like(&theirs)?;
        }
    }
    Ok(())
}
