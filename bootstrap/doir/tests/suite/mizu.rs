//! `.mizu` files and `doir mizu`, foreign symbols on Mizu, and its two schedulers.
//!
//! `tests/mizu/NAME.s` is assembly whose output is `NAME.expected`.

use std::fs;
use std::path::Path;

use libtest_mimic::{Failed, Trial};

use crate::process::{self, Ended, Scratch, compiler};
use crate::{NATIVE, Outcome, ensure, files_under, name_of, repository, trial, trials_of};

const ENGINES: [&str; 2] = ["--engine jit", "--engine interpreter"];
const HELLO: &str = "main : () = { import(\"std/io\").print(\"hello\\n\") }\n";

pub fn trials() -> Vec<Trial> {
    let sources = files_under("tests/mizu").into_iter();
    let sources = sources.filter(|path| path.extension().is_some_and(|it| it == "s"));
    let assembly = sources.map(|path| trial(name_of(&path), &[NATIVE], move || assembly(&path)));
    let tools = trials_of!(
        "mizu",
        &[NATIVE],
        [
            outputs_are_named_after_their_input,
            bad_files_are_refused,
            mistakes_in_assembly_are_placed,
            the_verifier_blames_the_users_line,
            faults_have_positions_under_g,
            a_trace_shows_each_instruction,
            the_deterministic_scheduler_repeats_itself,
            both_schedulers_give_the_same_results,
            a_deadlock_is_shown_at_the_users_line,
            compile_time_threads_are_supervised,
            names_bind_to_exports_in_tests_and_at_compile_time,
        ]
    );
    let foreign = trials_of!(
        "mizu",
        &[NATIVE, "cc"],
        [
            a_missing_library_or_symbol_is_named,
            arguments_on_the_stack_keep_their_alignment,
            c_and_doir_share_standard_output
        ]
    );
    assembly.chain(tools).chain(foreign).collect()
}

/// Runs a `.mizu` file, after checking that its assembly gives the same bytes.
pub fn run(
    file: &Path,
    arguments: &[String],
    folder: &Path,
    input: &[u8],
) -> Result<Ended, Failed> {
    let doir = |words: &[&str], input| process::run(&compiler(), words, folder, input);
    let name = file.to_str().ok_or("the file's name is not UTF-8")?;
    let text = doir(&["mizu", "dis", name], b"")?.with_status(0)?.stdout;
    let again = doir(&["mizu", "asm", "-", "-o", "-"], &text)?.with_status(0)?.stdout;
    ensure(again == fs::read(file)?, "`dis` and then `asm` gave other bytes")?;
    let arguments = arguments.iter().map(String::as_str);
    doir(&Vec::from_iter(["mizu", "run", name, "--"].into_iter().chain(arguments)), input)
}

fn assembly(path: &Path) -> Outcome {
    let scratch = Scratch::with(&[("a.s", &fs::read_to_string(path)?)])?;
    let expected = fs::read(path.with_extension("expected"))?;
    scratch
        .doir("mizu run a.s one --engine interpreter")?
        .with_status(0)?
        .with_stdout(&expected)?;
    for flags in ["", "-g"] {
        scratch.doir(&format!("mizu asm a.s {flags}"))?.with_status(0)?;
        let ended = run(&scratch.path("a.mizu"), &["one".into()], repository(), b"")?;
        ended.with_status(0)?.with_stdout(&expected)?;
    }
    Ok(())
}

fn outputs_are_named_after_their_input() -> Outcome {
    let scratch = Scratch::with(&[("source/a.doir", HELLO)])?;
    scratch.doir("build source/a.doir --target mizu")?.with_status(0)?;
    scratch.doir("build source/a.doir --target mizu --emit asm")?.with_status(0)?;
    scratch.doir("mizu dis a.mizu")?.with_stdout(scratch.read("a.s")?)?;
    scratch.doir("mizu run a.s")?.with_stdout("hello\n")?;
    scratch.write("A.S", scratch.read("a.s")?)?;
    scratch.doir("mizu run A.S")?.with_stdout("hello\n")?;
    scratch.doir("mizu dis a.mizu -o a.mizu")?.with_status(2)?.saying("would overwrite")?;
    scratch.doir("build source/a.doir --target mizu -c")?.with_status(1)?.saying("no objects")?;
    for mistake in ["mizu", "mizu link a.mizu", "mizu run", "mizu dis a.mizu --trace"] {
        scratch.doir(mistake)?.with_status(2)?;
    }
    Ok(())
}

fn bad_files_are_refused() -> Outcome {
    const VERSION_OFFSET: usize = 8;
    let scratch = Scratch::with(&[("a.doir", HELLO)])?;
    scratch.doir("build a.doir --target mizu")?.with_status(0)?;
    let good = scratch.read("a.mizu")?;
    let changed = |at: usize| [&good[..at], &[good[at] ^ 2], &good[at + 1..]].concat();
    let cases = [
        (Vec::new(), "truncated"),
        (good[..good.len() - 1].to_vec(), "truncated"),
        (changed(good.len() / 2), "damaged"),
        ([&good[..], b"more"].concat(), "damaged"),
        (changed(VERSION_OFFSET), "version"),
        (HELLO.into(), "not a `.mizu` file"),
    ];
    for (bytes, reason) in cases {
        scratch.write("bad.mizu", bytes)?;
        for command in ["run", "dis"] {
            let ended = scratch.doir(&format!("mizu {command} bad.mizu"))?.with_status(1)?;
            ended.with_stdout("")?.saying("`bad.mizu`")?.saying(reason)?;
        }
    }
    scratch.doir("mizu asm a.mizu -o b.mizu")?.with_status(1)?.saying("is not assembly")?;
    for command in ["run a.mizu".into(), format!("check {}", compiler().display())] {
        let ended = scratch.doir(&command)?.with_status(1)?.saying("not source text")?;
        ended.require(|it| it.stderr.len() < 200, "one short error")?;
    }
    scratch.doir("mizu run absent.mizu")?.with_status(1)?.saying("no such file").map(drop)
}

fn mistakes_in_assembly_are_placed() -> Outcome {
    let mistakes = [
        ("ad x1, x2, x3", 1, "did you mean `add`?"),
        ("add x1, x256, x3", 9, "`x256` is unknown"),
        ("add x1, x2", 11, "write `add out, a, b+`"),
        ("halt ; why", 6, "a comment starts with `//`"),
        ("add x1, x2, 0x80000000", 13, "must be from"),
        ("halt now", 6, "the end of the line"),
        ("jump nowhere", 6, "no label `nowhere`"),
        ("here: find_label x1, here", 22, "placed by `label here`"),
        ("here: halt", 1, "placed twice"),
        ("load_u8 x1, [x2 + x3 * 3]", 24, "a scale"),
        ("call absent", 6, "`absent` is unknown"),
        (".string \"text\"", 1, "cannot stand"),
        (".at \"open", 5, "not closed"),
        (".wrong", 1, "no directive"),
        ("\u{e9}", 1, "expected an instruction"),
    ];
    let scratch = Scratch::with(&[("a.s", &mistakes.map(|it| it.0).join("\r\n"))])?;
    let mut ended = scratch.doir("mizu asm a.s")?.with_status(1)?;
    for (line, (_, column, text)) in (1..).zip(mistakes) {
        ended = ended.saying(&format!("a.s:{line}:{column} "))?.saying(text)?;
    }
    ensure(ended.stderr.matches("error: ").count() == mistakes.len(), ended.stderr)?;
    ensure(!scratch.path("a.mizu").exists(), "a file was written")
}

fn the_verifier_blames_the_users_line() -> Outcome {
    let cases = [
        ("move x1, x2\nmove frame, x1\nhalt", "a.s:2:1", "read-only register"),
        ("move x1, x2", "a.s:1:1", "past the end"),
        ("halt\n.constant odd, 3", "a.s:2:11", "alignment"),
        ("halt\n.function main", "a.s:2:11", "already defined"),
        ("halt\n.variable vast\n.zeros 0x7fffffff\n.u8 1", "a.s:4:5", "first GiB"),
        (".function other\nhalt", "`a.s`", "no function `main`"),
    ];
    for (text, place, reason) in cases {
        let ended = Scratch::with(&[("a.s", text)])?.doir("mizu asm a.s")?;
        ended.with_status(1)?.saying(place)?.saying(reason)?;
    }
    Ok(())
}

fn faults_have_positions_under_g() -> Outcome {
    let source =
        "var p : *i64\n@no_inline\nf : () -> i64 = { return p.* }\nmain : () -> i32 = { i32(f()) }";
    let scratch = Scratch::with(&[("a.doir", source), ("b.s", "\ndivide x1, x2, x0\nhalt")])?;
    scratch.doir("build a.doir --target mizu")?.with_status(0)?;
    scratch
        .doir("mizu run a.mizu")?
        .with_status(134)?
        .saying("null pointer")?
        .saying("in `f`\n")?;
    scratch.doir("build a.doir --target mizu -g")?.with_status(0)?;
    let ended = run(&scratch.path("a.mizu"), &[], repository(), b"")?.with_status(134)?;
    ended.saying("a.doir:3:26: a null pointer")?.saying("in `main` at a.doir:4:")?;
    scratch.doir("mizu run b.s")?.with_status(134)?.saying("b.s:2:1: division by zero").map(drop)
}

fn a_trace_shows_each_instruction() -> Outcome {
    let text = "load_immediate a0, 2\nagain: subtract a0, a0, 1\n\
        branch_if_not_equal a0, 0, again\nreturn results(1)";
    let ended = Scratch::with(&[("a.s", text)])?.doir("mizu run --trace a.s")?.with_status(0)?;
    let expected = "main+0: load_immediate x12, 2\n\
        main+1: subtract x12, x12, 1  // x12 = 2\n\
        main+2: branch_if_not_equal x12, 0, L1  // x12 = 1\n\
        main+1: subtract x12, x12, 1  // x12 = 1\n\
        main+2: branch_if_not_equal x12, 0, L1  // x12 = 0\n\
        main+3: return results(1)\n";
    ensure(ended.stderr == expected, ended.stderr)
}

fn the_deterministic_scheduler_repeats_itself() -> Outcome {
    let source = r#"thread := import("std/thread")
        var turn : thread.Atomic(i64)
        work : (name: str) = {
            for _ in 0..2000 { if turn.fetch_add(1) % 100 == 0 { import("std/io").print("{}", name) } }
        }
        main : () = { for it in [thread.spawn(work, "a"), thread.spawn(work, "b")] { it.join() } }"#;
    let scratch = Scratch::with(&[("a.doir", source)])?;
    let first = scratch.doir("run a.doir --scheduler deterministic")?.with_status(0)?.stdout;
    let text = String::from_utf8_lossy(&first);
    ensure(text.contains("ab") && text.contains("ba"), format!("no turns were taken: {text}"))?;
    for engine in ENGINES {
        scratch
            .doir(&format!("run a.doir --scheduler deterministic {engine}"))?
            .with_stdout(&first)?;
    }
    Ok(())
}

fn both_schedulers_give_the_same_results() -> Outcome {
    let folder = repository().join("tests/threads");
    for engine in ENGINES {
        let command = format!("run basics.doir --scheduler deterministic {engine}");
        let ended = process::run(&compiler(), command.split(' '), &folder, b"")?;
        ended.with_status(0)?.with_stdout(fs::read(folder.join("basics.out"))?)?;
    }
    Ok(())
}

fn a_deadlock_is_shown_at_the_users_line() -> Outcome {
    let source = "thread := import(\"std/thread\")
        starve : (channel: *thread.Channel(i64)) -> i64 = { return channel.receive().or_else { 0 } }
        stuck : () -> i64 = {
            var channel : thread.Channel(i64)
            return thread.spawn(starve, &channel).join()
        }\n";
    for (main, status) in [("stuck()", 134), ("comptime stuck()", 1)] {
        let scratch =
            Scratch::with(&[("a.doir", &format!("{source}main : () = {{ _ := {main} }}"))])?;
        for engine in ENGINES {
            let ended = scratch.doir(&format!("run a.doir --scheduler deterministic {engine}"))?;
            let ended = ended.with_status(status)?.saying("deadlock")?;
            ended.saying("`starve` at a.doir:2:")?.saying("`stuck` at a.doir:5:")?;
        }
    }
    Ok(())
}

fn compile_time_threads_are_supervised() -> Outcome {
    let cases = [
        ("thread.spawn(work).join()", "panic(\"stop\")", "a.doir:2:"),
        ("thread.spawn(work).join()", "cast(*i64, null).* = 1", "a null pointer"),
        ("thread.spawn(work).join()", "while true {}", "ran for more than"),
        (
            "thread.spawn(work).join()",
            "_ := import(\"compiler/builder\").error_count()",
            "only the thread",
        ),
        ("_ := thread.spawn(work)", "", "must join"),
    ];
    for (start, work, message) in cases {
        let limit = if work.starts_with("while") { "--comptime-timeout 0.5" } else { "" };
        let source = format!("thread := import(\"std/thread\")\nwork : () = {{ {work} }}\n{start}");
        let ended =
            Scratch::with(&[("a.doir", &source)])?.doir(&format!("check a.doir {limit}"))?;
        ended.with_status(1)?.saying(message)?;
    }
    Ok(())
}

/// `va_arg` rounds an address up, so it misses an argument that has been copied elsewhere.
fn arguments_on_the_stack_keep_their_alignment() -> Outcome {
    let shared = "#include <stdarg.h>\nstruct wide { _Alignas(512) int n; }; int last(int, ...);\n";
    let peer = "#include \"a.h\"\nint last(int first, ...) {
        va_list list; va_start(list, first); return va_arg(list, struct wide).n; }";
    let main = "#include \"a.h\"\nint main(void) { return last(0, (struct wide){42}); }";
    let scratch = Scratch::with(&[("a.h", shared), ("peer.c", peer), ("a.c", main)])?;
    scratch.run("cc".as_ref(), "-shared -fPIC peer.c -o libpeer.so")?.with_status(0)?;
    for engine in ENGINES {
        scratch.doir(&format!("run a.c -L . -l peer {engine}"))?.with_status(42)?;
    }
    Ok(())
}

fn a_missing_library_or_symbol_is_named() -> Outcome {
    let source = "@extern(\"answer\", library = \"peer\")\nanswer : () -> i32\nmain : () -> i32 = { answer() }";
    let library = [("right.c", "int answer(void) { return 42; }"), ("wrong.c", "int other;")];
    let scratch = Scratch::with(&[("a.doir", source), library[0], library[1]])?;
    let build = |name| scratch.run("cc".as_ref(), &format!("-shared -fPIC {name} -o libpeer.so"));
    scratch.doir("run a.doir -L .")?.with_status(1)?.saying("cannot load the library `peer`")?;
    scratch.doir("run a.doir -l absent")?.with_status(1)?.saying("the library `absent`")?;
    build("right.c")?.with_status(0)?;
    scratch.doir("build a.doir -L . --target mizu")?.with_status(0)?;
    scratch.doir("run a.doir -L .")?.with_status(42)?;
    let run_file = format!("LD_LIBRARY_PATH=. {} mizu run a.mizu", compiler().display());
    scratch.run("env".as_ref(), &run_file)?.with_status(42)?;
    scratch.doir("mizu dis a.mizu")?.require(|it| !it.stdout.contains(&b'/'), "no folder")?;
    build("wrong.c")?.with_status(0)?;
    scratch
        .doir("run a.doir -L .")?
        .with_status(1)?
        .saying("no symbol `answer`")?
        .saying("a.doir:2:")?;
    scratch
        .run("env".as_ref(), &run_file)?
        .with_status(1)?
        .saying("`peer` has no symbol `answer`")?;
    fs::remove_file(scratch.path("libpeer.so"))?;
    scratch.doir("mizu run a.mizu")?.with_status(1)?.saying("cannot load the library").map(drop)
}

fn c_and_doir_share_standard_output() -> Outcome {
    let source = r#"io := import("std/io")
        @extern
        printf : (format: *u8, ...) -> i32
        @extern
        exit : (status: i32) -> never
        speak : (when: str) = { io.print("{} a", when); _ := printf("%c", 'b'); io.print("c\n") }
        speak("early")
        main : () = { speak("late"); exit(3) }"#;
    let scratch = Scratch::with(&[("a.doir", source)])?;
    for engine in ENGINES {
        let ended = scratch.doir(&format!("run a.doir --allow ffi {engine}"))?.with_status(3)?;
        ended.with_stdout("late abc\n")?.saying("early abc\n")?;
    }
    scratch.write("a.doir", source.replace("speak(\"early\")", "exit(0)"))?;
    scratch
        .doir("check a.doir --allow ffi")?
        .with_status(1)?
        .saying("exited with status 0")
        .map(drop)
}

fn names_bind_to_exports_in_tests_and_at_compile_time() -> Outcome {
    let source = r#"a := import("./a.c"); b := import("./b.c")
        @symbol
        from_doir : () -> i32 = { return 10 }
        @test
        links : () = { assert(a.sum() == 13) }
        main : () -> i32 = { return comptime a.sum() }"#;
    let first = "int from_c(void), from_doir(void); extern int count;
        int sum(void) { return from_c() + from_doir() + count; }";
    let second = "int count = 2; int from_c(void) { return 1; }";
    let scratch = Scratch::with(&[("main.doir", source), ("a.c", first), ("b.c", second)])?;
    scratch.doir("run main.doir")?.with_status(13)?;
    scratch.doir("test main.doir")?.with_status(0).map(drop)
}
