//! C that is nested deeply compiles, and C that is nested past the limits is refused.

use libtest_mimic::Trial;

use crate::process::Scratch;
use crate::{Outcome, trials_of};

pub fn trials() -> Vec<Trial> {
    trials_of!("c/nesting", &[], [deep_code_compiles, deeper_code_is_refused, long_code_compiles])
}

/// What comes before, the two halves of each level around the innermost, and what comes after.
const SHAPES: [[&str; 5]; 8] = [
    ["int f(int x) { return ", "(", "x", ")", "; }"],
    ["int f(int x) { return ", "-~", "x", "", "; }"],
    ["int f(int x) { return ", "", "x", "+x", "; }"],
    ["int f(int x) { return ", "x?1:", "x", "", "; }"],
    ["void f(int x) {", "if (x) x++; else ", ";", "", "}"],
    ["void f(int x) {", "{", "x++;", "}", "}"],
    ["int ", "(", "x", ")", ";"],
    ["int x = ", "{", "1", "}", ";"],
];

fn files(levels: usize) -> impl Iterator<Item = String> {
    SHAPES.iter().map(move |[before, open, inner, close, after]| {
        format!("{before}{}{inner}{}{after}", open.repeat(levels), close.repeat(levels))
    })
}

fn deep_code_compiles() -> Outcome {
    for text in files(2000) {
        Scratch::with(&[("a.c", &text)])?.doir("cc -c a.c")?.with_status(0)?;
    }
    Ok(())
}

/// At these lengths, work that grew with their square would take minutes.
fn long_code_compiles() -> Outcome {
    let chain = "&&x[1]".repeat(45_000);
    let backwards = String::from_iter((0..150_000).rev().map(|index| format!("[{index}].p=&x,")));
    let text = format!(
        "int f(int *x) {{ return *x{chain}; }} int x; union {{ int *p; }} all[] = {{ {backwards} }};"
    );
    Scratch::with(&[("a.c", &text)])?.doir("cc -c a.c")?.with_status(0).map(drop)
}

fn deeper_code_is_refused() -> Outcome {
    for text in files(250_000) {
        let scratch = Scratch::with(&[("a.c", &text)])?;
        scratch.doir("cc -c a.c")?.with_status(1)?.saying("the limit is")?;
    }
    Ok(())
}
