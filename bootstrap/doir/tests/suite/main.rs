//! The tests of the whole compiler, as `make stage2` leaves it in `build/bin/doir`.
//!
//! There is a trial for each DOIR file under `tests` and `examples` (see `expectations`), for each
//! program in the manual, and for each behaviour of the command line and of the host.
//! `UPDATE_GOLDENFILES=1` rewrites the golden files.

mod abi;
mod allocator;
mod assembly_text;
mod awkward_names;
mod backend_example;
mod c;
mod command_line;
mod compatibility;
mod debugging;
mod documentation;
mod editors;
mod examples;
mod expectations;
mod files;
mod flags;
mod formatting;
mod front_ends;
mod help;
mod host;
mod installation;
mod limits;
mod linking;
mod lox;
mod manual;
mod meta;
mod mishaps;
mod mizu;
mod mlir_compiling;
mod mlir_text;
mod native;
mod numbers;
mod optimiser;
mod plugin_cache;
mod process;
#[path = "../../../../tests/compatibility/promises.rs"]
mod promises;
mod random;
mod random_programs;
mod random_ssa;
mod riscv64;
mod saved_files;
mod stack_example;
mod test_command;
mod wasm;

use std::fs;
use std::path::{Path, PathBuf};

use libtest_mimic::{Arguments, Failed, Trial};

type Outcome = Result<(), Failed>;

/// The requirement of a test that runs an executable.
const NATIVE: &str = "an x86-64 Linux host";

fn main() {
    let trials = [
        c::trials(),
        files::trials(),
        manual::trials(),
        command_line::trials(),
        flags::trials(),
        help::trials(),
        mishaps::trials(),
        installation::trials(),
        plugin_cache::trials(),
        test_command::trials(),
        formatting::trials(),
        documentation::trials(),
        compatibility::trials(),
        meta::trials(),
        host::trials(),
        optimiser::trials(),
        random_programs::trials(),
        allocator::trials(),
        mizu::trials(),
        mlir_compiling::trials(),
        mlir_text::trials(),
        native::trials(),
        limits::trials(),
        linking::trials(),
        debugging::trials(),
        riscv64::trials(),
        abi::trials(),
        backend_example::trials(),
        stack_example::trials(),
        wasm::trials(),
        assembly_text::trials(),
        numbers::trials(),
        examples::trials(),
        lox::trials(),
        front_ends::trials(),
        saved_files::trials(),
        awkward_names::trials(),
        editors::trials(),
    ];
    libtest_mimic::run(&Arguments::from_args(), trials.into_iter().flatten().collect()).exit();
}

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("the crate is two folders deep")
}

/// Every file under a folder of the repository, sorted.
fn files_under(folder: &str) -> Vec<PathBuf> {
    let (mut folders, mut files) = (vec![repository().join(folder)], Vec::new());
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(&folder).unwrap_or_else(|error| panic!("{folder:?}: {error}")) {
            let path = entry.expect("the folder can be listed").path();
            if path.is_dir() { folders.push(path) } else { files.push(path) }
        }
    }
    files.sort();
    files
}

fn name_of(path: &Path) -> String {
    path.strip_prefix(repository()).unwrap_or(path).display().to_string()
}

/// A trial that needs some tools. Without one it is skipped by name, or fails when `CI=true`.
fn trial(name: String, needs: &[&str], test: impl FnOnce() -> Outcome + Send + 'static) -> Trial {
    let Some(missing) = needs.iter().find(|tool| !is_available(tool)) else {
        return Trial::test(name, test);
    };
    let is_required = std::env::var_os("CI").is_some_and(|value| value == "true");
    let reason = format!("needs {missing}");
    Trial::test(format!("{name} ({reason})"), || Err(reason.into())).with_ignored_flag(!is_required)
}

fn is_available(tool: &str) -> bool {
    if tool == NATIVE {
        return cfg!(all(target_arch = "x86_64", target_os = "linux"));
    }
    let folders = std::env::var_os("PATH").unwrap_or_default();
    std::env::split_paths(&folders).any(|folder| folder.join(tool).is_file())
}

fn ensure(condition: bool, otherwise: impl Into<String>) -> Outcome {
    if condition { Ok(()) } else { Err(otherwise.into().into()) }
}

/// Makes a trial of each function, named after its module and itself.
macro_rules! trials_of {
    ($module:literal, $needs:expr, [$($test:ident),* $(,)?]) => {
        vec![$($crate::trial(format!("{}/{}", $module, stringify!($test)), $needs, $test)),*]
    };
}
use trials_of;
