//! The command line's promises: statuses, output files, and independence of place.

use std::fs;
use std::os::unix::fs::symlink;

use libtest_mimic::Trial;

use crate::process::{self, ENGINES, Scratch, compiler};
use crate::{NATIVE, Outcome, ensure, repository, trials_of};

const HELLO: &str = "io := import(\"std/io\")\nmain : () = { io.print(\"hello\\n\") }\n";
const WRONG: &str = "main : () = { unknown() }\n";
const IMAGE: &str = "build/lib/doir/compiler.image";

pub fn trials() -> Vec<Trial> {
    let anywhere = trials_of!(
        "command_line",
        &[],
        [
            wrong_usage_is_status_2,
            check_tells_right_from_wrong,
            run_passes_on_the_status,
            a_wrong_program_is_not_run,
            unreadable_input_is_explained,
            standard_input_is_a_source,
            the_input_is_not_overwritten,
            imports_are_relative_to_their_file,
            a_file_is_one_module_by_any_path,
            an_installed_copy_finds_its_image,
            a_bad_image_is_explained,
            a_long_chain_of_registers_is_too_deep,
            compile_time_limits_are_errors,
        ]
    );
    let native = trials_of!(
        "command_line",
        &[NATIVE],
        [
            the_output_is_named_after_the_input,
            a_failed_build_leaves_the_old_output,
            an_unwritable_output_is_explained,
            output_is_deterministic,
        ]
    );
    anywhere.into_iter().chain(native).collect()
}

fn wrong_usage_is_status_2() -> Outcome {
    let scratch = Scratch::with(&[("a.doir", HELLO)])?;
    let mistakes = [
        "",
        "compile a.doir",
        "run",
        "run a.doir -O3",
        "run a.doir --engine steam",
        "run a.doir --comptime-timeout 0",
        "build a.doir --emit tokens",
    ];
    mistakes.iter().try_for_each(|mistake| scratch.doir(mistake)?.with_status(2).map(drop))
}

fn check_tells_right_from_wrong() -> Outcome {
    let scratch = Scratch::with(&[("right.doir", HELLO), ("wrong.doir", WRONG)])?;
    scratch.doir("check right.doir")?.with_status(0)?.with_stdout("")?;
    let ended = scratch.doir("check wrong.doir")?.with_status(1)?.saying("wrong.doir:1:15")?;
    ensure(ended.stderr.starts_with("error: "), "the first line is not the error")?;
    ensure(!ended.stderr.contains('\x1b'), "colour was written to a file")
}

fn run_passes_on_the_status() -> Outcome {
    let scratch = Scratch::with(&[("a.doir", "main : () -> i32 = { return 42 }")])?;
    scratch.doir("run a.doir")?.with_status(42)?;
    scratch.doir("run a.doir --engine interpreter")?.with_status(42).map(drop)
}

fn a_wrong_program_is_not_run() -> Outcome {
    let scratch = Scratch::with(&[("a.doir", &format!("{HELLO}unused : () = {{ unknown() }}"))])?;
    scratch.doir("run a.doir")?.with_status(1)?.with_stdout("").map(drop)
}

fn unreadable_input_is_explained() -> Outcome {
    let scratch = Scratch::with(&[("folder/a.doir", HELLO)])?;
    scratch.write("latin.doir", b"x := 1\ny := \"caf\xe9\"\n")?;
    scratch.doir("check absent.doir")?.with_status(1)?.saying("`absent.doir`: no such file")?;
    scratch.doir("check folder")?.with_status(1)?.saying("`folder`: is a directory")?;
    scratch.doir("check latin.doir")?.with_status(1)?.saying("UTF-8")?.saying("latin.doir:2:10")?;
    Ok(())
}

fn standard_input_is_a_source() -> Outcome {
    let run = |source: &str| process::run(&compiler(), ["run", "-"], repository(), source.as_ref());
    run(HELLO)?.with_status(0)?.with_stdout("hello\n")?;
    run(WRONG)?.with_status(1)?.saying("<stdin>:1:15").map(drop)
}

fn the_input_is_not_overwritten() -> Outcome {
    let scratch = Scratch::with(&[("a.doir", HELLO), ("bare", HELLO)])?;
    symlink("a.doir", scratch.path("link"))?;
    for command in ["build a.doir -o ./a.doir", "build a.doir -o link", "build bare"] {
        scratch.doir(command)?.with_status(2)?.saying("would overwrite the input")?;
    }
    ensure(scratch.read("a.doir")? == HELLO.as_bytes(), "the input changed")
}

fn imports_are_relative_to_their_file() -> Outcome {
    let scratch = Scratch::with(&[
        ("app/main.doir", "main : () -> i32 = { return import(\"./parts/a\").value }"),
        ("app/parts/a.doir", "export value : i32 = import(\"../../b.doir\").value + 1"),
        ("b.doir", "export value : i32 = 6"),
    ])?;
    scratch.doir("run app/main.doir")?.with_status(7)?;
    process::run(&compiler(), ["run", "../main.doir"], &scratch.path("app/parts"), b"")?
        .with_status(7)
        .map(drop)
}

fn a_file_is_one_module_by_any_path() -> Outcome {
    let main = "a := import(\"./a\"); b := import(\"./b\")
        main : () -> i32 = { a.count = 5; return b.count }";
    let scratch = Scratch::with(&[("main.doir", main), ("a.doir", "export var count : i32")])?;
    symlink("a.doir", scratch.path("b.doir"))?;
    scratch.doir("run main.doir")?.with_status(5).map(drop)
}

fn an_installed_copy_finds_its_image() -> Outcome {
    let scratch = Scratch::with(&[("a.doir", HELLO)])?;
    // Another process does the copying, since a file that this one holds open cannot be executed.
    symlink(compiler(), scratch.path("original"))?;
    scratch.run("install".as_ref(), "-D original prefix/bin/doir")?.with_status(0)?;
    let installed = scratch.path("prefix/bin/doir");
    scratch.run(&installed, "run a.doir")?.with_status(70)?.saying("lib/doir/compiler.image")?;

    scratch.write("prefix/lib/doir/compiler.image", fs::read(repository().join(IMAGE))?)?;
    symlink(&installed, scratch.path("link"))?;
    scratch.run(&scratch.path("link"), "run a.doir")?.with_stdout("hello\n").map(drop)
}

fn a_bad_image_is_explained() -> Outcome {
    const INTERFACE_OFFSET: usize = 8;
    let image = fs::read(repository().join(IMAGE))?;
    let mut stale = image.clone();
    stale[INTERFACE_OFFSET] ^= 1;
    let cases: [(&[u8], &str); 5] = [
        (b"", "not an image"),
        (HELLO.as_bytes(), "not an image"),
        (&stale, "another version"),
        (&image[..100], "cut short"),
        (&image[..image.len() - 1], "cut short"),
    ];
    let scratch = Scratch::with(&[("a.doir", HELLO)])?;
    for (bytes, reason) in cases {
        scratch.write("bad.image", bytes)?;
        scratch.doir("--image bad.image run a.doir")?.with_status(70)?.saying(reason)?;
    }
    Ok(())
}

fn compile_time_limits_are_errors() -> Outcome {
    let endless = "spin : () -> i64 = {\n    while true {}\n    return 0\n}\nx := spin()\n";
    let greedy = "mem := import(\"std/mem\")
        hoard : () -> i64 = { while true { _ := mem.allocate(u8, 1 << 20) }; return 0 }
        x := hoard()";
    let scratch = Scratch::with(&[("endless.doir", endless), ("greedy.doir", greedy)])?;
    for engine in ENGINES {
        let check = |rest| scratch.doir(&format!("check --engine {engine} {rest}"))?.with_status(1);
        check("endless.doir --comptime-timeout 0.2")?.saying("200ms")?.saying("in `spin`")?;
        check("greedy.doir --comptime-memory 8")?.saying("8 MiB")?.saying("[ greedy.doir:2:")?;
    }
    Ok(())
}

fn the_output_is_named_after_the_input() -> Outcome {
    let scratch = Scratch::with(&[("source/greet.doir", HELLO)])?;
    scratch.doir("build source/greet.doir")?.with_status(0)?;
    scratch.run(&scratch.path("greet"), "")?.with_status(0)?.with_stdout("hello\n")?;
    scratch.doir("build source/greet.doir --emit ssa")?.with_status(0)?;
    scratch.doir("run greet.ssa")?.with_stdout("hello\n").map(drop)
}

fn a_failed_build_leaves_the_old_output() -> Outcome {
    let scratch = Scratch::with(&[("a.doir", WRONG), ("a", "old")])?;
    scratch.doir("build a.doir")?.with_status(1)?;
    ensure(scratch.read("a")? == b"old", "the output changed")?;
    ensure(fs::read_dir(scratch.path(""))?.count() == 2, "a temporary file was left")
}

fn an_unwritable_output_is_explained() -> Outcome {
    let scratch = Scratch::with(&[("a.doir", HELLO), ("folder/file", "")])?;
    scratch.doir("build a.doir -o absent/a")?.with_status(1)?.saying("cannot write `absent/a`")?;
    scratch.doir("build a.doir -o folder")?.with_status(1)?.saying("is a directory").map(drop)
}

fn output_is_deterministic() -> Outcome {
    let source = fs::read_to_string(repository().join("tests/programs/comptime.doir"))?;
    for level in ["-O0", "-O2"] {
        let mut outputs = Vec::new();
        for engine in ["jit", "jit", "interpreter"] {
            let scratch = Scratch::with(&[("a.doir", &source)])?;
            scratch.doir(&format!("build a.doir {level} --engine {engine}"))?.with_status(0)?;
            outputs.push(scratch.read("a")?);
        }
        ensure(outputs.iter().all(|it| *it == outputs[0]), format!("builds at {level} differ"))?;
    }
    Ok(())
}

fn a_long_chain_of_registers_is_too_deep() -> Outcome {
    let chain: String =
        (0..50_000).map(|number| format!("%{} := -%{number}\n", number + 1)).collect();
    let ended = Scratch::with(&[("a.doir", &chain)])?.doir("check a.doir")?.with_status(1)?;
    let ended = ended.require(|it| it.stderr.matches("error:").count() == 1, "one error")?;
    ended.saying("more than 4000 operations deep").map(drop)
}
