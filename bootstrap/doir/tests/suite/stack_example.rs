//! The stack machine of `examples/extensions/stack_machine.doir`, loaded as a plugin.

use std::fs;
use std::path::Path;

use libtest_mimic::{Failed, Trial};

use crate::process::{self, Ended, Scratch, compiler};
use crate::{NATIVE, Outcome, repository, trials_of};

const PROGRAMS: [&str; 4] = [
    "examples/calculator",
    "examples/regex",
    "tests/codegen/arguments",
    "tests/library/format_scalars",
];

pub fn trials() -> Vec<Trial> {
    trials_of!("stack_example", &[NATIVE], [it_runs_programs, it_needs_no_temporaries])
}

fn build(scratch: &Scratch, source: &Path, flags: &str) -> Result<Ended, Failed> {
    let plugin = repository().join("examples/extensions/stack_machine.doir");
    let words = ["build", "--verify"].into_iter().chain(flags.split(' ')).map(Path::new);
    let arguments = words.chain([source, "--plugin".as_ref(), &plugin]);
    scratch.run_with(compiler(), arguments)?.with_status(0)
}

fn it_runs_programs() -> Outcome {
    let scratch = Scratch::with(&[])?;
    let interpreter = repository().join("examples/extensions/stack_machine/interpreter.doir");
    let arguments = ["build".as_ref(), interpreter.as_path(), "-o".as_ref(), "machine".as_ref()];
    scratch.run_with(compiler(), arguments)?.with_status(0)?;
    let paths = PROGRAMS.map(|name| repository().join(name));
    for path in paths {
        let input = fs::read(path.with_extension("in")).unwrap_or_default();
        for how in ["-O2 --target stack_machine", "-O0 --target stack_machine_unscheduled"] {
            build(&scratch, &path.with_extension("doir"), &format!("{how} -o program"))?;
            let ended =
                process::run(&scratch.path("machine"), ["program"], &scratch.path(""), &input)?;
            ended.with_status(0)?.with_stdout(fs::read(path.with_extension("out"))?)?;
        }
    }
    Ok(())
}

/// The paper's examples: in `5x + f(5x)` and its like, a first use finds a copy in the right slot,
/// and one that is buried is fetched.
fn it_needs_no_temporaries() -> Outcome {
    let source = "
        @no_inline
        f : (a: i64, b: i64) -> i64 = { return a - b }
        @no_inline
        in_place : (x: i64, w: i64) -> i64 = { y := 5 * x; return f(y, f(y, w)) }
        @no_inline
        buried : (x: i64, w: i64) -> i64 = { y := 5 * x; return f(y, f(w, y)) }
        main : () -> i32 = { return i32(in_place(1, 2) + buried(3, 4)) }";
    let scratch = Scratch::with(&[("a.doir", source)])?;
    let ended =
        build(&scratch, "a.doir".as_ref(), "-O0 --target stack_machine --emit machine -o -")?;
    let listing = String::from_utf8_lossy(&ended.stdout).replace("\n    ", "; ");
    let is_right = ["multiply; dup 1; get 1; symbol", "multiply; dup 1; get 1; fetch 2; symbol"]
        .iter()
        .all(|steps| listing.contains(steps));
    crate::ensure(is_right && !listing.contains("set ") && !listing.contains("tee "), listing)
}
