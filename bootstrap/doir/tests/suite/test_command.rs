//! `doir test`: which tests it finds, how it isolates them, and what it prints.

use libtest_mimic::{Failed, Trial};

use crate::process::{ENGINES, Scratch};
use crate::{Outcome, ensure, repository, trials_of};

const IMPORTS: &str = "flatten import(\"std/testing\"); io := import(\"std/io\")\n";

pub fn trials() -> Vec<Trial> {
    trials_of!(
        "test_command",
        &[],
        [
            a_failure_is_shown_under_its_name,
            each_test_has_fresh_globals,
            any_bad_ending_fails_one_test,
            a_test_that_hangs_is_stopped,
            long_output_keeps_its_end,
            the_filter_matches_files_and_functions,
            a_folder_runs_each_test_once,
            a_test_has_no_parameters_and_no_result,
            wrong_input_runs_nothing,
            a_copy_of_the_runner_is_an_interface,
        ]
    )
}

/// A folder with `a.doir`, whose text starts on its second line.
fn with_tests(text: &str) -> Result<Scratch, Failed> {
    Scratch::with(&[("a.doir", &format!("{IMPORTS}{text}"))])
}

/// Runs `doir test` on each engine, and looks for the parts in its output, in order.
fn prints(scratch: &Scratch, arguments: &str, status: i32, parts: &[&str]) -> Outcome {
    for engine in ENGINES {
        let ended = scratch.doir(&format!("test {arguments} --engine {engine}"))?;
        let output = ended.with_status(status)?.text()?;
        let rest = parts.iter().try_fold(&*output, |rest, part| Some(rest.split_once(part)?.1));
        ensure(rest == Some("\n"), format!("expected {parts:#?}\nin\n{output}"))?;
    }
    Ok(())
}

fn a_failure_is_shown_under_its_name() -> Outcome {
    let scratch = with_tests(
        "@test\nright : () = { io.print(\"hidden\\n\"); expect(true) }
@test\nwrong : () = { io.print(\"shown\\n\")\n    expect_equal(\"a\", \"b\") }
@test\nuntrue : () = { expect(1 > 2) }",
    )?;
    let expected = "\
running 3 tests
test a.doir: right ... ok
test a.doir: wrong ... FAILED
test a.doir: untrue ... FAILED

---- a.doir: wrong ----
shown
a.doir:6:5: the values differ
    actual: \"a\"
  expected: \"b\"
note: in `wrong` at a.doir:6:5

---- a.doir: untrue ----
a.doir:8:17: the expected condition is false
note: in `untrue` at a.doir:8:17

1 passed, 2 failed
";
    for flags in ["", "-O2 --verify", "--engine interpreter"] {
        scratch.doir(&format!("test a.doir {flags}"))?.with_status(1)?.with_stdout(expected)?;
    }
    Ok(())
}

fn each_test_has_fresh_globals() -> Outcome {
    let scratch = with_tests(
        "var count := 5
        @test\nfirst : () = { count += 1; expect_equal(count, 6) }
        @test\nsecond : () = { count += 2; expect_equal(count, 7) }",
    )?;
    prints(&scratch, "a.doir", 0, &["2 passed, 0 failed"])
}

fn any_bad_ending_fails_one_test() -> Outcome {
    let scratch = with_tests(
        "@test\ncrashes : () = { var pointer : *i64; pointer.* = 1 }
        @test\nexits : () = { import(\"std/process\").exit(0) }
        @extern\nabort : ()
        @test\naborts : () = { abort() }
        deep : (n: i64) -> i64 = { return deep(n + 1) * deep(n + 2) }
        @test\noverflows : () = { _ := deep(0) }
        @test\npasses : () = {}",
    )?;
    let parts = [
        "passes ... ok",
        "crashes ----\na.doir:3:",
        "a null pointer was followed",
        "exits ----\nthe test exited with status 0",
        "aborts ----\nthe test was killed by signal 6",
        "the stack overflowed",
        "1 passed, 4 failed",
    ];
    prints(&scratch, "a.doir", 1, &parts)
}

/// Only tests that never end run under a short limit, which a busy machine cannot then upset.
fn a_test_that_hangs_is_stopped() -> Outcome {
    let scratch = with_tests(
        "@test\nspins : () = { while true {} }
        @test\nwaits : () = { var c : import(\"std/thread\").Channel(u8); c.send(1) }",
    )?;
    let parts =
        ["spins ----\nthe test ran out of time", "waits ----\nthe test ran out", "2 failed"];
    prints(&scratch, "a.doir --test-timeout 1", 1, &parts)
}

fn long_output_keeps_its_end() -> Outcome {
    let scratch = with_tests(
        "@test\nloud : () = { for i in 0..50000 { io.print(\"{}\\n\", i) }; panic(\"the end\") }",
    )?;
    let parts = ["----\n(earlier output is not shown)", "49999\n", "the end", "0 passed, 1 failed"];
    prints(&scratch, "a.doir", 1, &parts)
}

fn the_filter_matches_files_and_functions() -> Outcome {
    let scratch = with_tests("@test\nright : () = {}\n@test\nwrong : () = { expect(false) }")?;
    prints(&scratch, "a.doir --filter igh", 0, &["1 test (1 filtered out)", "1 passed, 0 failed"])?;
    prints(&scratch, ". --filter a.doir", 1, &["1 passed, 1 failed"])?;
    prints(&scratch, "a.doir --filter absent", 0, &["(2 filtered out)", "0 passed, 0 failed"])
}

fn a_folder_runs_each_test_once() -> Outcome {
    let scratch = Scratch::with(&[
        ("app/a.doir", "c := import(\"./parts/c\")\n@test\nfirst : () = {}\nmain : () = {}"),
        ("app/b.doir", "c := import(\"./parts/c\")\n@test\nsecond : () = {}\nmain : () = {}"),
        ("app/parts/c.doir", "group : namespace = {\n@test\nthird : () = {}\n}"),
        ("app/wrong.doir", "// It has no @test.\nx := := 1"),
        ("app/notes.txt", "@test"),
    ])?;
    std::os::unix::fs::symlink("..", scratch.path("app/parts/circle"))?;
    let names = ["app/a.doir: first", "app/b.doir: second", "app/parts/c.doir: third"];
    prints(&scratch, "app", 0, &[&names[..], &["3 passed, 0 failed"]].concat())?;
    prints(&scratch, "app/b.doir", 0, &[&names[1..], &["2 passed, 0 failed"]].concat())
}

fn a_test_has_no_parameters_and_no_result() -> Outcome {
    for function in ["(n: i64) = {}", "() -> i64 = { 1 }", "(T: type) = {}"] {
        let ended = with_tests(&format!("@test\nodd : {function}"))?.doir("test a.doir")?;
        ended.with_status(1)?.with_stdout("")?.saying("the type `()`")?;
    }
    Ok(())
}

fn wrong_input_runs_nothing() -> Outcome {
    let scratch = with_tests("@test\nfine : () = {}\nunused : () = { unknown() }")?;
    scratch.doir("test .")?.with_status(1)?.with_stdout("")?.saying("a.doir:4:17")?;
    scratch.doir("test absent")?.with_status(1)?.saying("`absent`: no such file")?;
    scratch.doir("test a.doir --test-timeout 0")?.with_status(2).map(drop)
}

fn a_copy_of_the_runner_is_an_interface() -> Outcome {
    let scratch = with_tests("@test\nright : () = {}\n@test\nwrong : () = { expect(false) }")?;
    let runner = std::fs::read_to_string(repository().join("selfhost/testing.doir"))?;
    scratch.write("runner.doir", runner.replace("FAILED", "BROKEN"))?;
    let parts = ["right ... ok", "wrong ... BROKEN", "a.doir:5:", "1 passed, 1 failed"];
    prints(&scratch, "a.doir --interface runner.doir", 1, &parts)
}
