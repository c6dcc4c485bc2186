//! The optimiser against an interpreter of the ssa layer, on random functions.

use libtest_mimic::Trial;

use crate::process::{self, compiler};
use crate::{Outcome, repository};

pub fn trials() -> Vec<Trial> {
    vec![Trial::test("optimiser: random functions keep their behaviour", random_functions)]
}

fn random_functions() -> Outcome {
    let arguments = ["seed", "tests/optimise/modules/random_functions.doir", "--run"];
    process::run(&compiler(), arguments, repository(), b"")?.with_status(0)?;
    Ok(())
}
