//! Permissions, JSON diagnostics, the progress line and make rules.

use std::fs::File;
use std::io::Read;
use std::os::fd::FromRawFd;
use std::process::Command;
use std::ptr::{null, null_mut};

use libtest_mimic::{Failed, Trial};
use serde_json::{Value, json};

use crate::process::{ENGINES, Scratch, compiler};
use crate::{Outcome, ensure, trials_of};

const FS: &str = "fs := import(\"std/fs\")\n";
const ABS: &str = "@extern\nabs : (n: i32) -> i32\n";
const ERASE: &str = "\r\x1b[K";

pub fn trials() -> Vec<Trial> {
    let mut trials = trials_of!(
        "flags",
        &[],
        [
            changing_files_needs_permission,
            foreign_calls_need_permission,
            only_a_call_that_happens_counts,
            permissions_combine,
            json_has_a_line_for_each_diagnostic,
            json_escapes_the_users_text,
            json_covers_faults_and_failures,
            progress_is_shown_and_erased,
            progress_stays_out_of_the_way,
            dependencies_are_listed_once,
            a_failed_build_writes_no_dependencies,
        ]
    );
    trials.extend(trials_of!("flags", &["make"], [make_reads_the_dependencies]));
    trials
}

fn changing_files_needs_permission() -> Outcome {
    let cases = [
        ("write(\"data\", \"new\")", "write", Some("new")),
        ("create(\"data\")", "write", Some("")),
        ("append(\"data\")", "write", Some("old")),
        ("remove(\"data\")", "remove", None),
    ];
    for (call, verb, after) in cases {
        let change = format!("{FS}change : () -> bool = {{ return fs.{call}.is_ok() }}\n");
        let (early, late) = ("x := change()", "main : () = { assert(change()) }");
        let scratch = Scratch::with(&[
            ("early.doir", &(change.clone() + early)),
            ("late.doir", &(change + late)),
            ("data", "old"),
        ])?;
        for flags in ["", "--allow ffi", "--engine interpreter"] {
            let ended = scratch.doir(&format!("check early.doir {flags}"))?.with_status(1)?;
            let ended = ended.saying(&format!("needs `--allow write` to {verb} `data`"))?;
            ended.saying("in `change` at early.doir:2:")?;
        }
        ensure(scratch.read("data")? == b"old", "the file changed without permission")?;
        for command in ["check early.doir --allow write", "run late.doir"] {
            scratch.write("data", "old")?;
            scratch.doir(command)?.with_status(0)?;
            ensure(
                scratch.read("data").ok() == after.map(Vec::from),
                format!("{command}: {call}"),
            )?;
        }
    }
    Ok(())
}

fn foreign_calls_need_permission() -> Outcome {
    for call in ["abs(-7)", "pointer := &abs; pointer(-7)"] {
        let rest = "x := seven()\nmain : () -> i32 = { return x }";
        let source = format!("{ABS}seven : () -> i32 = {{ {call} }}\n{rest}");
        let scratch = Scratch::with(&[("a.doir", &source)])?;
        for engine in ENGINES {
            let run = |flags| scratch.doir(&format!("run a.doir --engine {engine} {flags}"));
            let ended = run("--allow write")?.with_status(1)?;
            ended.saying("needs `--allow ffi` to call `abs`")?.saying("in `seven` at a.doir:3:")?;
            run("--allow ffi")?.with_status(7)?;
        }
    }
    Ok(())
}

fn only_a_call_that_happens_counts() -> Outcome {
    let rest = "size : (n: i32) -> i32 = { return if n < 0 { abs(n) } else { n } }
        pick : () -> *(n: i32) -> i32 = { return &abs }
        early := size(1)
        pointer := pick()
        cosine := import(\"std/math\").cos(0.0)
        main : () -> i32 = { return early + size(-2) + pointer(-4) + i32(cosine) * 8 }";
    let scratch = Scratch::with(&[("a.doir", &format!("{ABS}{rest}"))])?;
    scratch.doir("run a.doir")?.with_status(15)?;
    scratch.doir("run a.doir --engine interpreter")?.with_status(15).map(drop)
}

fn permissions_combine() -> Outcome {
    let source = format!("{FS}{ABS}x := abs(-1)\ny := fs.write(\"data\", \"\")");
    let scratch = Scratch::with(&[("a.doir", &source)])?;
    scratch.doir("check a.doir --allow write,ffi")?.with_status(0)?;
    scratch.doir("check a.doir --allow ffi --allow write")?.with_status(0)?;
    scratch.doir("check a.doir --allow everything")?.with_status(2).map(drop)
}

/// The diagnostics of a command that fails.
fn diagnostics(scratch: &Scratch, command: &str) -> Result<Vec<Value>, Failed> {
    let ended = scratch.doir(&format!("{command} --message-format json"))?.with_status(1)?;
    Ok(ended.stderr.lines().map(serde_json::from_str).collect::<Result<_, _>>()?)
}

fn same(found: &Value, expected: Value) -> Outcome {
    ensure(*found == expected, format!("expected {expected}\nbut got {found}"))
}

fn place(diagnostic: &Value) -> Value {
    json!(["file", "line", "column", "end_line", "end_column"].map(|key| &diagnostic[key]))
}

fn json_has_a_line_for_each_diagnostic() -> Outcome {
    let source = "count := 1\ncount := 2\né := coumt\nx : i64 = [1,\n  2]\n";
    let found = diagnostics(&Scratch::with(&[("a.doir", source)])?, "check a.doir")?;
    let [repeated, misspelt, long] = &found[..] else { return Err(format!("{found:?}").into()) };
    same(&repeated["severity"], json!("error"))?;
    same(&place(&repeated["notes"][0]), json!(["a.doir", 1, 1, 1, 6]))?;
    same(&place(misspelt), json!(["a.doir", 3, 6, 3, 11]))?;
    same(&misspelt["help"], json!(["did you mean `count`?"]))?;
    same(&place(long), json!(["a.doir", 4, 11, 5, 5]))
}

fn json_escapes_the_users_text() -> Outcome {
    let source = r#"stop : () -> i64 = { panic("\"a\"\\\n\x1b é\xff") }; x := stop()"#;
    let found = diagnostics(&Scratch::with(&[("\"a\\.doir", source)])?, "check \"a\\.doir")?;
    same(&found[0]["message"], json!("\"a\"\\\n\x1b é\u{fffd}"))?;
    same(&found[0]["file"], json!("\"a\\.doir"))
}

fn json_covers_faults_and_failures() -> Outcome {
    let endless = "spin : () -> i64 = {\n    while true {}\n    return 0\n}\nx := spin()\n";
    let scratch = Scratch::with(&[("a.doir", endless)])?;
    let fault = &diagnostics(&scratch, "check a.doir --comptime-timeout 0.1")?[0];
    same(&fault["message"], json!("compile-time code ran for more than 100ms"))?;
    same(&place(&fault["notes"][0]), place(fault))?;
    same(&place(&fault["notes"][2]), json!(["a.doir", 5, 6, 5, 12]))?;
    ensure(fault["help"][0].is_string(), "the help is missing")?;
    let absent = &diagnostics(&scratch, "check absent.doir")?[0];
    same(&place(absent), json!([null, null, null, null, null]))
}

/// A file whose compile-time code takes a second and a half between `before` and `after`.
fn slow(before: &str, after: &str) -> Result<Scratch, Failed> {
    let source = format!(
        "x := wait(); io := import(\"std/io\"); time := import(\"std/time\")
        wait : () -> bool = {{
            start := time.monotonic(); {before}
            while time.monotonic() - start < 1500 * time.millisecond {{}}
            {after}; return true
        }}"
    );
    Scratch::with(&[("a.doir", &source), ("quick.doir", "f : () = {}; f()")])
}

/// What `doir check` writes to standard error when that is a pseudo-terminal.
fn on_terminal(scratch: &Scratch, arguments: &str) -> Result<String, Failed> {
    let (mut screen, mut terminal) = (0, 0);
    // SAFETY: the pointers are valid or null, and each new descriptor gets one owner.
    let (mut screen, terminal) = unsafe {
        let status = libc::openpty(&mut screen, &mut terminal, null_mut(), null(), null());
        ensure(status == 0, "there is no pseudo-terminal")?;
        (File::from_raw_fd(screen), File::from_raw_fd(terminal))
    };
    let mut command = Command::new(compiler());
    command.arg("check").args(arguments.split(' ')).current_dir(scratch.path(""));
    command.env("TERM", "xterm").env("NO_COLOR", "1").stderr(terminal).status()?;
    drop(command);
    let mut shown = Vec::new();
    // A terminal that nobody has open ends with an error.
    _ = screen.read_to_end(&mut shown);
    Ok(String::from_utf8(shown)?)
}

fn progress_is_shown_and_erased() -> Outcome {
    let endings =
        [("_ := 0", ""), ("io.print(\"done\")", "done"), ("assert(false)", "error: assert")];
    for (after, expected) in endings {
        let shown = on_terminal(&slow("", after)?, "a.doir")?;
        let (progress, rest) = shown.rsplit_once(ERASE).unwrap_or_default();
        let is_shown = progress.contains("compile-time code at a.doir:1:6 has run for 1 s");
        let is_erased = rest.starts_with(expected) && !rest.contains("has run for");
        ensure(is_shown && is_erased, format!("{shown:?}"))?;
    }
    Ok(())
}

fn progress_stays_out_of_the_way() -> Outcome {
    let scratch = slow("", "_ := 0")?;
    scratch.doir("check a.doir")?.require(|ended| ended.stderr.is_empty(), "silence in a file")?;
    same(&on_terminal(&scratch, "quick.doir")?.into(), json!(""))?;
    same(&on_terminal(&scratch, "a.doir --message-format json")?.into(), json!(""))?;
    let scratch = slow("io.print(\"one \")", "io.print(\"line\")")?;
    same(&on_terminal(&scratch, "a.doir")?.into(), json!("one line"))
}

const BUILD: &str = "build a.doir -o out --dependencies out.d";
const AWKWARD_NAME: &str = "a $b #c: d";

fn project() -> Result<Scratch, Failed> {
    let main = format!(
        "{FS}b := import(\"./parts/b\")
        x := fs.read(\"{AWKWARD_NAME}\"); y := fs.read(\"{AWKWARD_NAME}\")
        z := fs.read(\"absent\"); w := fs.read(\"/dev/null\")
        main : () = {{ _ := fs.read(\"late\") }}"
    );
    let part = "c := import(\"std/meta\").read_file(\"c\")";
    Scratch::with(&[
        ("a.doir", &main),
        ("parts/b.doir", part),
        ("parts/c", ""),
        (AWKWARD_NAME, ""),
        ("late", ""),
    ])
}

fn dependencies_are_listed_once() -> Outcome {
    let (scratch, name) = (project()?, r"a\ $$b\ \#c\:\ d");
    scratch.doir(BUILD)?.with_status(0)?;
    let expected = format!(
        "out: a.doir parts/b.doir parts/c {name}\na.doir:\nparts/b.doir:\nparts/c:\n{name}:\n"
    );
    same(&scratch.read_text("out.d")?.into(), expected.into())
}

fn a_failed_build_writes_no_dependencies() -> Outcome {
    let scratch = project()?;
    scratch
        .doir(&format!("{BUILD}/below"))?
        .with_status(1)?
        .saying("cannot write `out.d/below`")?;
    scratch.doir("build a.doir --dependencies a.doir")?.with_status(2)?;
    scratch.write("parts/b.doir", "x := unknown")?;
    scratch.doir(BUILD)?.with_status(1)?;
    ensure(!scratch.path("out.d").exists(), "the rule was written")
}

fn make_reads_the_dependencies() -> Outcome {
    let scratch = project()?;
    scratch.write("Makefile", "out:\n\tfalse\ninclude out.d\n")?;
    scratch.doir(BUILD)?.with_status(0)?;
    scratch.run("make".as_ref(), "--question out")?.with_status(0)?;
    std::fs::remove_file(scratch.path(AWKWARD_NAME))?;
    scratch.run("make".as_ref(), "--question out")?.with_status(1).map(drop)
}
