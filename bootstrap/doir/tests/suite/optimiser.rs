//! The optimiser against an interpreter of the ssa layer, its rules against arithmetic, and the
//! flags that steer and show it.

use std::sync::LazyLock;

use libtest_mimic::{Failed, Trial};

use crate::process::{self, Scratch, compiler};
use crate::{Outcome, ensure, repository, trials_of};

const RANDOM_ORDER_LENGTH: usize = 30;

const PROGRAM: &str = r#"
@no_inline
%"<b>&" : (x: u64) -> u64 = { return x / 7 + x / 7 }
main : () -> i32 = { return i32(%"<b>&"(70)) }
"#;

pub fn trials() -> Vec<Trial> {
    trials_of!(
        "optimiser",
        &[],
        [
            random_functions_keep_their_behaviour,
            rules_hold_on_numbers,
            nested_loops_promote_in_little_memory,
            only_the_listed_passes_run,
            emitting_stops_after_a_pass,
            a_filter_needs_the_picture,
            the_manual_lists_each_pass,
            the_picture_stands_alone_and_keeps_names_as_text,
        ]
    )
}

/// The names of the passes, which the compiler lists when it is given a wrong one.
static PASSES: LazyLock<Vec<String>> = LazyLock::new(|| {
    let arguments = ["check", "--passes", "none", "examples/hello.doir"];
    let ended = process::run(&compiler(), arguments, repository(), b"").expect("the compiler runs");
    let (_, names) = ended.stderr.split_once("there are: ").expect("the passes are listed");
    names.lines().take(1).flat_map(str::split_whitespace).map(String::from).collect()
});

/// A list for `--passes`, which is always the same for one seed.
pub fn random_passes(seed: &str) -> String {
    let scramble = |state: u64, byte: u8| (state ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    let mut state = seed.bytes().fold(1, scramble);
    let mut next = || {
        state = scramble(state, 1);
        PASSES[(state >> 32) as usize % PASSES.len()].as_str()
    };
    Vec::from_iter((0..RANDOM_ORDER_LENGTH).map(|_| next())).join(",")
}

fn emit(flags: &str) -> Result<String, Failed> {
    let scratch = Scratch::with(&[("a.doir", PROGRAM)])?;
    scratch.doir(&format!("build a.doir -o - {flags}"))?.with_status(0)?.text()
}

fn only_the_listed_passes_run() -> Outcome {
    for (passes, divisions) in [("promote", 2), ("number-values", 1), ("expand-division", 0)] {
        let text = emit(&format!("--emit ssa --passes {passes}"))?;
        ensure(text.matches("divide_unsigned").count() == divisions, text)?;
    }
    Scratch::with(&[])?.doir("run a.doir --passes prove,x")?.with_status(2)?.saying("`x`")?;
    Ok(())
}

fn emitting_stops_after_a_pass() -> Outcome {
    for (pass, divisions) in [("promote", 2), ("prove", 1), ("expand-division", 0)] {
        let text = emit(&format!("-O2 --emit {pass}"))?;
        ensure(text.matches("divide_unsigned").count() == divisions, &text)?;
        process::run(&compiler(), ["run", "-"], repository(), text.as_bytes())?.with_status(20)?;
    }
    let scratch = Scratch::with(&[("a.doir", PROGRAM)])?;
    for flags in ["--emit prove", "-O1 --emit inline", "-O2 --passes promote --emit prove"] {
        scratch
            .doir(&format!("build a.doir {flags}"))?
            .with_status(2)?
            .saying("needs that pass")?;
    }
    Ok(())
}

fn a_filter_needs_the_picture() -> Outcome {
    let scratch = Scratch::with(&[("a.doir", PROGRAM)])?;
    for flags in ["--filter main", "--emit ssa --filter main"] {
        let refusal = scratch.doir(&format!("build a.doir {flags}"))?;
        refusal.with_status(2)?.saying("`--filter` needs `--emit html`")?;
    }
    Ok(())
}

fn the_manual_lists_each_pass() -> Outcome {
    let page = std::fs::read_to_string(repository().join("docs/optimiser.md"))?;
    PASSES.iter().try_for_each(|pass| ensure(page.contains(&format!("\n| `{pass}` |")), pass))
}

fn the_picture_stands_alone_and_keeps_names_as_text() -> Outcome {
    let page = emit("-O2 --emit html --filter b>")?;
    ensure(page.matches("<details").count() == 1, "the filter chooses one function")?;
    ensure(page.contains("&lt;b&gt;&amp;") && !page.contains("<b>"), "the name is escaped")?;
    ensure(!page.contains("src=") && !page.contains("href="), "it names no other file")?;
    let (_, after) = page.split_once("<h2>expand-division</h2>").ok_or("a pass is missing")?;
    ensure(after.contains("<rect") && after.contains("multiply_high"), "it shows what changed")
}

fn random_functions_keep_their_behaviour() -> Outcome {
    run_plugin("tests/optimise/modules/random_functions.doir")
}

/// Each block of this nest has every loop around it in its dominance frontier.
fn nested_loops_promote_in_little_memory() -> Outcome {
    const DEPTH: usize = 4000;
    const MOST_KIB: usize = 20_000;
    let tops = String::from_iter((0..DEPTH).map(|n| format!("l{n}: s++;\n")));
    let ends = (0..DEPTH).rev().map(|n| format!("if (s < {}) goto l{n};\n", 2 * DEPTH - n));
    let source =
        format!("int main(void) {{ int s = 0; {tops}{} return s; }}", String::from_iter(ends));
    let scratch = Scratch::with(&[("a.c", &source)])?;
    let ended = scratch.doir("run a.c --passes promote --timings")?;
    let row = ended.stderr.lines().find(|it| it.starts_with("promote")).ok_or("no timing")?;
    let kib: usize = row.split_whitespace().nth_back(1).ok_or("no size")?.parse()?;
    ensure(kib < MOST_KIB, row)?;
    // Each loop repeats until the sum has reached its bound, and a repeat enters those inside it.
    let repeat = |sum: usize, n| if sum < 2 * DEPTH - n { sum + DEPTH - n } else { sum };
    let sum = (0..DEPTH).rev().fold(DEPTH, repeat);
    ended.with_status(i32::from(sum as u8)).map(drop)
}

fn rules_hold_on_numbers() -> Outcome {
    run_plugin("tests/optimise/modules/rules.doir")
}

/// The plugin does its work as it registers, with the compiler's own passes.
fn run_plugin(path: &str) -> Outcome {
    let arguments = ["check", "--comptime-timeout=600", "--plugin", path, "examples/hello.doir"];
    process::run(&compiler(), arguments, repository(), b"")?.with_status(0)?;
    Ok(())
}
