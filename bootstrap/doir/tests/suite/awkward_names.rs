//! Users' names and paths stay text in all that the compiler writes or runs. The checks are in
//! `tests/names/awkward.py`, since Python has the parsers that judge several of them.

use libtest_mimic::Trial;

use crate::process::{Scratch, compiler};
use crate::{NATIVE, repository, trial};

/// Each check, and the tool that judges it.
const CHECKS: [(&str, &str); 13] = [
    ("assembly", "gcc"),
    ("bindings", "gcc"),
    ("commands", "ld"),
    ("debugging", "readelf"),
    ("diagnostics", "python3"),
    ("graph", "dot"),
    ("layers", "python3"),
    ("markers", "gcc"),
    ("mlir", "mlir-opt-19"),
    ("page", "python3"),
    ("profile", "python3"),
    ("rules", "make"),
    ("wasm", "wasm-validate"),
];

pub fn trials() -> Vec<Trial> {
    let named = |(check, judge): (&'static str, &str)| {
        trial(format!("awkward_names/{check}"), &[NATIVE, "python3", judge], move || {
            let arguments = [repository().join("tests/names/awkward.py"), compiler(), check.into()];
            Scratch::with(&[])?.run_with("python3", arguments)?.with_status(0).map(drop)
        })
    };
    CHECKS.map(named).into()
}
