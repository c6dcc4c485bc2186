//! Random DOIR programs, which must do on each target what they do on Mizu's interpreter.

use std::path::Path;

use libtest_mimic::Trial;

use crate::process::{self, compiler};
use crate::{NATIVE, Outcome, mlir_compiling, repository, riscv64, trial, wasm};

/// `make random-programs` runs any others.
const SEEDS_PER_TARGET: usize = 20;

pub fn trials() -> Vec<Trial> {
    let targets = [
        ("comptime", &[][..]),
        ("mizu", &[]),
        ("x86_64", &[NATIVE]),
        ("riscv64", riscv64::TOOLS),
        ("wasm", wasm::TOOLS),
        ("mlir", mlir_compiling::TOOLS),
    ];
    Vec::from_iter(targets.into_iter().enumerate().map(|(index, (target, needs))| {
        let seeds = format!("{}-{}", index * SEEDS_PER_TARGET + 1, (index + 1) * SEEDS_PER_TARGET);
        let name = format!("random_programs/{seeds} on {target}");
        trial(name, &[needs, &["python3"]].concat(), move || programs_agree(&seeds, target))
    }))
}

fn programs_agree(seeds: &str, target: &str) -> Outcome {
    let doir = compiler();
    let arguments = ["tests/random/compare.py", &doir.to_string_lossy(), seeds, target];
    process::run(Path::new("python3"), arguments, repository(), b"")?.with_status(0)?;
    Ok(())
}
