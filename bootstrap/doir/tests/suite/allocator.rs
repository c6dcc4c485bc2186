//! The register allocator against its checker and an interpreter, on random functions.

use libtest_mimic::Trial;

use crate::process::{self, compiler};
use crate::{Outcome, repository};

pub fn trials() -> Vec<Trial> {
    vec![Trial::test("allocator: random functions keep their behaviour", random_functions)]
}

fn random_functions() -> Outcome {
    let arguments = ["seed", "tests/codegen/modules/random_allocations.doir", "--run"];
    process::run(&compiler(), arguments, repository(), b"")?.with_status(0)?;
    Ok(())
}
