//! The manual's back end, `examples/extensions/register_machine.doir`, loaded as a plugin.

use std::fs;
use std::path::Path;

use libtest_mimic::{Failed, Trial};

use crate::process::{self, Ended, Scratch, compiler};
use crate::{Outcome, repository, trial, trials_of};

const PROGRAMS: [&str; 6] = [
    "examples/calculator",
    "examples/regex",
    "tests/codegen/arguments",
    "tests/library/format_scalars",
    "tests/native/assembler",
    "tests/native/conditions",
];

pub fn trials() -> Vec<Trial> {
    let programs = PROGRAMS.map(|it| trial(format!("backend_example/{it}"), &["cc"], || runs(it)));
    let others = trials_of!(
        "backend_example",
        &["cc"],
        [its_instructions_are_functions, it_refuses_by_name]
    );
    programs.into_iter().chain(others).collect()
}

/// Builds `source` as `program.c`.
fn build(scratch: &Scratch, source: &Path, level: &str) -> Result<Ended, Failed> {
    let plugin = repository().join("examples/extensions/register_machine.doir");
    let flags = ["build", level, "--verify", "--target", "register_machine", "-o", "program.c"];
    let arguments = flags.map(Path::new).into_iter().chain([source, "--plugin".as_ref(), &plugin]);
    scratch.run_with(compiler(), arguments)
}

fn run(scratch: &Scratch, input: &[u8]) -> Result<Ended, Failed> {
    scratch.run(Path::new("cc"), "program.c -lm -o program")?.cleanly()?;
    process::run(&scratch.path("program"), [""; 0], &scratch.path(""), input)
}

fn runs(name: &str) -> Outcome {
    let (scratch, path) = (Scratch::with(&[])?, repository().join(name));
    let input = fs::read(path.with_extension("in")).unwrap_or_default();
    build(&scratch, &path.with_extension("doir"), "-O2")?.with_status(0)?;
    run(&scratch, &input)?.with_stdout(fs::read(path.with_extension("out"))?)?;
    Ok(())
}

fn its_instructions_are_functions() -> Outcome {
    let source = r#"
        @instruction("register_machine", "parity a -> out")
        parity : (bits: u64) -> i32
        main : () -> i32 = { return 10 * parity(0b1011) + parity(0b11) }"#;
    let scratch = Scratch::with(&[("program.doir", source)])?;
    build(&scratch, Path::new("program.doir"), "-O0")?.with_status(0)?;
    run(&scratch, b"")?.with_status(10).map(drop)
}

fn it_refuses_by_name() -> Outcome {
    let source = r#"
        @extern
        getpid : () -> i32
        var counter : u32
        main : () -> i32 = {
            return getpid() + i32(import("std/internal/primitives").atomic_add_32(&counter, 1))
        }"#;
    let scratch = Scratch::with(&[("program.doir", source)])?;
    let ended = build(&scratch, Path::new("program.doir"), "-O0")?.with_status(1)?;
    ended.saying("no rule for `atomic_add`")?.saying("cannot use C's functions")?;
    scratch.write("main.c", "int main(void) { return 0; }")?;
    build(&scratch, Path::new("main.c"), "-O0")?
        .with_status(1)?
        .saying("error: this target needs")
        .map(drop)
}
