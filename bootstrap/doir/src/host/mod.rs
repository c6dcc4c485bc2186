//! The host calls: everything that DOIR code asks of the binary.
//!
//! Each call and each record is declared once, in Rust. The text of the module `bootstrap/host` is
//! made from those declarations, so the two sides cannot disagree.

mod binding;
mod compiler;
mod installation;
mod machine;
mod memory;
mod records;
mod store;
mod system;

use crate::*;
pub use binding::{Slice, Text, respell};
pub use records::*;
pub use system::{WAITING, divert_output, flush_output, set_arguments};
use {binding::Never, binding::host_calls, compiler::intern};

const IMPORTS: &str = "flatten import(\"bootstrap/syntax\")\nflatten import(\"bootstrap/mizu\")\n";
const CALLS: [&[binding::Call]; 6] = [
    memory::CALLS,
    system::CALLS,
    store::CALLS,
    compiler::CALLS,
    machine::CALLS,
    installation::CALLS,
];

/// Makes every host call available to `machine`.
pub fn register(machine: &mizu::Machine) {
    CALLS.into_iter().flatten().for_each(|call| machine.register_host(call.name, call.entry));
}

/// The text of the DOIR module `bootstrap/host`.
pub fn module_text() -> String {
    let calls: String = CALLS.into_iter().flatten().map(|call| call.declaration).collect();
    let version = concat!("export version := \"", env!("CARGO_PKG_VERSION"), "\"\n");
    let root = format!("export carried_root := {CARRIED_ROOT:?}\n");
    respell(&[IMPORTS, version, &root, &enumerations(), RECORDS, &calls].concat())
}
