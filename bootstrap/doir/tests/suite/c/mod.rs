//! The C compiler. gcc is the judge wherever it can be.

mod build_tools;
mod conformance;
mod csmith;
mod driver;
mod files;
mod hints;
pub mod machines;
mod nesting;
mod preprocessor;
mod projects;

use libtest_mimic::Trial;

pub fn trials() -> Vec<Trial> {
    // The longest come first, so that they do not run alone at the end.
    let trials = [
        projects::trials(),
        build_tools::trials(),
        csmith::trials(),
        files::trials(),
        hints::trials(),
        preprocessor::trials(),
        nesting::trials(),
        driver::trials(),
        conformance::trials(),
    ];
    trials.into_iter().flatten().collect()
}
