//! Builds that cannot end as planned: a closed pipe, a full disk, a signal, a fault of the compiler.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use libtest_mimic::{Failed, Trial};

use crate::process::{Ended, Scratch, compiler};
use crate::{NATIVE, Outcome, ensure, repository, trials_of};

const HELLO: &str = "io := import(\"std/io\")\nmain:()={io.print(\"hello\\n\")}\n";
const SIGNALS: [(&str, i32); 3] = [("INT", 2), ("TERM", 15), ("KILL", 9)];
/// Each way to write a file, which is `out`, or for `fmt` the input.
const WRITERS: [&str; 9] = [
    "build a.doir -o out",
    "build a.doir -o out --target wasm",
    "build a.doir -o out --emit ssa",
    "cc a.c -o out",
    "cc -c a.c -o out",
    "cc -E a.c -o out",
    "mizu dis a.mizu -o out",
    "mlir a.mlir -o out",
    "fmt a.doir",
];

pub fn trials() -> Vec<Trial> {
    let all = [
        trials_of!("mishaps", &[NATIVE], [a_closed_pipe_is_no_error, a_fault_names_the_function]),
        trials_of!("mishaps", &[NATIVE], [a_fault_reveals_a_damaged_image]),
        trials_of!("mishaps", &[NATIVE, "prlimit"], [a_full_disk_leaves_nothing]),
        trials_of!("mishaps", &[NATIVE, "prlimit", "ld"], [a_full_disk_stops_the_linker]),
        trials_of!("mishaps", &[NATIVE, "strace"], [a_signal_leaves_nothing]),
        trials_of!("mishaps", &[NATIVE, "strace"], [files_need_not_be_nameless]),
        trials_of!("mishaps", &[NATIVE, "xargs"], [a_signal_while_linking_leaves_nothing]),
    ];
    all.into_iter().flatten().collect()
}

fn project() -> Result<Scratch, Failed> {
    let c = "int main(void) { return 0; }\n";
    let scratch = Scratch::with(&[("a.doir", HELLO), ("a.c", c), ("out", "old")])?;
    scratch.doir("build a.doir --target mizu")?.with_status(0)?;
    scratch.doir("cc a.c --target mlir -o a.mlir")?.with_status(0)?;
    Ok(scratch)
}

/// The name and the bytes of each file.
fn contents(scratch: &Scratch) -> Result<Vec<(String, Vec<u8>)>, Failed> {
    let mut all = Vec::new();
    for entry in fs::read_dir(scratch.path(""))? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        all.push((name.clone(), scratch.read(&name).unwrap_or_default()));
    }
    all.sort();
    Ok(all)
}

/// Runs the compiler under `prefix`, with the project for its temporary folder.
fn doir_under(scratch: &Scratch, prefix: &str, arguments: &str) -> Result<Ended, Failed> {
    let mut words = vec![format!("TMPDIR={}", scratch.path("").display())];
    words.extend(prefix.split(' ').map(String::from));
    words.push(compiler().display().to_string());
    words.extend(arguments.split(' ').map(String::from));
    scratch.run_with("env", words)
}

fn a_closed_pipe_is_no_error() -> Outcome {
    let scratch = project()?;
    let status_of = |program: &Path, arguments: &str| {
        let (_, closed) = std::io::pipe()?;
        let mut command = Command::new(program);
        command.args(arguments.split_whitespace()).current_dir(scratch.path(""));
        let ended = command.stdout(closed).stderr(Stdio::piped()).output()?;
        ensure(ended.stderr.is_empty(), format!("`{arguments}` complained"))?;
        Ok::<_, Failed>(ended.status)
    };
    let printers = "--help,--version,completions bash,build a.doir --emit ssa -o -,cc -E a.c,\
        cc --help,cc -S a.c -o /dev/stdout,mizu dis a.mizu,mlir a.mlir,test a.doir";
    for arguments in printers.split(',') {
        ensure(status_of(&compiler(), arguments)?.success(), format!("`{arguments}` failed"))?;
    }
    let untidy = status_of(&compiler(), "fmt --check a.doir")?;
    ensure(untidy.code() == Some(1), "`fmt --check` lost its verdict")?;
    scratch.doir("build a.doir")?.with_status(0)?;
    let (native, run) = (status_of(&scratch.path("a"), "")?, status_of(&compiler(), "run a.doir")?);
    ensure(run == native && !run.success(), format!("a program ended with {run}, not {native}"))
}

fn a_full_disk_leaves_nothing() -> Outcome {
    let scratch = project()?;
    let before = contents(&scratch)?;
    for writer in WRITERS {
        // The limit cuts the message short too.
        doir_under(&scratch, "prlimit --fsize=19", writer)?
            .with_status(1)?
            .saying("cannot write")?;
        ensure(contents(&scratch)? == before, format!("`{writer}` left a trace"))?;
    }
    scratch.doir("build a.doir -o /dev/full")?.with_status(1)?.saying("no space left").map(drop)
}

fn a_full_disk_stops_the_linker() -> Outcome {
    let scratch = project()?;
    scratch.doir("cc -c a.c")?.with_status(0)?;
    let before = contents(&scratch)?;
    for (limit, failure) in [(100, "cannot write"), (4000, "could not link")] {
        let ended = doir_under(&scratch, &format!("prlimit --fsize={limit}"), "cc a.o -o out")?;
        ended.with_status(1)?.saying(failure)?;
        ensure(contents(&scratch)? == before, "linking left a trace")?;
    }
    Ok(())
}

/// The start of a command line that tampers with system calls.
fn injecting(what: &str) -> String {
    format!("strace -o /dev/null -e inject={what}")
}

fn a_signal_leaves_nothing() -> Outcome {
    let scratch = project()?;
    let before = contents(&scratch)?;
    for (writer, (name, number)) in WRITERS.iter().flat_map(|it| SIGNALS.map(|signal| (it, signal)))
    {
        let prefix = injecting(&format!("write:signal={name}"));
        doir_under(&scratch, &prefix, writer)?.with_status(-number)?;
        ensure(contents(&scratch)? == before, format!("SIG{name} in `{writer}` left a trace"))?;
    }
    // By the second link the new file has a name of its own, so the signal must wait.
    let prefix = injecting("linkat:signal=TERM:when=2");
    doir_under(&scratch, &prefix, WRITERS[0])?.with_status(-15)?;
    scratch.run(&scratch.path("out"), "")?.with_stdout("hello\n")?;
    ensure(contents(&scratch)?.len() == before.len(), "a draft was left")
}

fn files_need_not_be_nameless() -> Outcome {
    let scratch = project()?;
    let count = contents(&scratch)?.len();
    doir_under(&scratch, &injecting("linkat:error=EPERM"), WRITERS[0])?.with_status(0)?;
    scratch.run(&scratch.path("out"), "")?.with_stdout("hello\n")?;
    doir_under(&scratch, &injecting("linkat,/rename:error=EPERM"), WRITERS[3])?.with_status(1)?;
    ensure(contents(&scratch)?.len() == count, "a draft was left")
}

fn a_signal_while_linking_leaves_nothing() -> Outcome {
    let scratch = project()?;
    let linker = "tools/x86_64-linux-gnu-ld";
    scratch
        .write(linker, "#!/bin/sh\necho part > \"$4\"; kill -$SIGNAL $PPID; echo more >> \"$4\"")?;
    fs::set_permissions(scratch.path(linker), fs::Permissions::from_mode(0o755))?;
    let before = contents(&scratch)?;
    let path = std::env::var("PATH")?;
    for (name, number) in SIGNALS {
        let words = [format!("PATH=tools:{path}"), format!("SIGNAL={name}"), "TMPDIR=.".into()];
        let rest = [compiler().display().to_string(), "cc".into(), "-static".into(), "a.c".into()];
        scratch.run_with("env", words.iter().chain(&rest))?.with_status(-number)?;
        let is_clean = |_| {
            std::thread::sleep(Duration::from_millis(20));
            contents(&scratch).is_ok_and(|now| now == before)
        };
        ensure((0..1000).any(is_clean), format!("SIG{name} left a trace"))?;
    }
    Ok(())
}

const ABORT: &str = "\n@extern(\"abort\")\nabort : ()";

/// A plugin that breaks the compiler with this statement.
fn saboteur(statement: &str) -> String {
    format!(
        "_ := import(\"std/internal\"); driver := import(\"compiler/driver\")
        ir := import(\"compiler/ir/ir\"); pipeline := import(\"compiler/pipeline\")
        export register : (context: *driver.Context) = {{ {statement} }}"
    )
}

fn a_fault_names_the_function() -> Outcome {
    let scratch = Scratch::with(&[
        ("a.doir", "\n\nmain : () -> i32 = { Box := type { n : i32 }; return Box(0).n }"),
        ("a.c", "\n\nint main(void) { struct { int n; } box = {0}; return box.n; }"),
    ])?;
    let cases = [
        ("ir.field_pool.items = null", "checking"),
        ("pipeline.optimiser = null", "optimising"),
        ("context.job.lower = null", "generating code for"),
    ];
    for (statement, activity) in cases {
        scratch.write("p.doir", saboteur(statement))?;
        for (command, file) in [("build", "a.doir"), ("cc", "a.c")] {
            let ended = scratch.doir(&format!("{command} --plugin p.doir {file} -o out"))?;
            let heading = format!("internal compiler error while {activity} `main`");
            ended
                .with_status(70)?
                .saying(&heading)?
                .saying(&format!("{file}:3:"))?
                .saying("report")?;
        }
    }
    scratch.write(
        "p.doir",
        saboteur("context.job.lower = cast(type_of(context.job.lower), &abort)") + ABORT,
    )?;
    let ended = scratch.doir("build --plugin p.doir a.doir -o out --allow ffi")?.with_status(70)?;
    ended.saying("while generating code for `main`: the process was aborted")?;
    ensure(!scratch.path("out").exists(), "an output was written")
}

fn a_fault_reveals_a_damaged_image() -> Outcome {
    let plugin = saboteur("context.job.lower = null");
    let scratch = Scratch::with(&[("a.doir", HELLO), ("p.doir", &plugin)])?;
    let mut image = fs::read(repository().join("build/lib/doir/compiler.image"))?;
    *image.last_mut().ok_or("the image is empty")? ^= 1;
    scratch.write("image", image)?;
    let ended = scratch.doir("--image image build --plugin p.doir a.doir")?.with_status(70)?;
    ended.saying("image is damaged; install doir again").map(drop)
}
