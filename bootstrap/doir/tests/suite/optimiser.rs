//! The optimiser against an interpreter of the ssa layer, and its rules against arithmetic.

use libtest_mimic::Trial;

use crate::process::{self, compiler};
use crate::{Outcome, repository, trials_of};

pub fn trials() -> Vec<Trial> {
    trials_of!("optimiser", &[], [random_functions_keep_their_behaviour, rules_hold_on_numbers])
}

fn random_functions_keep_their_behaviour() -> Outcome {
    run_plugin("tests/optimise/modules/random_functions.doir")
}

fn rules_hold_on_numbers() -> Outcome {
    run_plugin("tests/optimise/modules/rules.doir")
}

/// The plugin does its work as it registers, with the compiler's own passes.
fn run_plugin(path: &str) -> Outcome {
    let arguments = ["check", "--comptime-timeout=600", "--plugin", path, "examples/hello.doir"];
    process::run(&compiler(), arguments, repository(), b"")?.with_status(0)?;
    Ok(())
}
