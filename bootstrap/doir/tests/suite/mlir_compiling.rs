//! Compiling MLIR, and compiling to it, with `mlir-cpu-runner` as the judge.
//!
//! Each file of `tests/mlir/programs` must print what it does under the runner. Those of
//! `tests/mlir/uncompiled` must get the errors in their comments. With `MLIR_EVERYTHING=1` every
//! DOIR program of the suite is compiled to MLIR, and there are more random ones.

mod arithmetic;

use std::fs;
use std::path::{Path, PathBuf};

use libtest_mimic::{Failed, Trial};

use crate::expectations::Expectations;
use crate::process::{self, Ended, Scratch, compiler};
use crate::{NATIVE, Outcome, ensure, files_under, name_of, random_ssa, riscv64, trial, trials_of};

const OPTIMISER: &str = "mlir-opt-19";
const RUNNER: &str = "mlir-cpu-runner-19";
const C_HELPERS: &str = "/usr/lib/llvm-19/lib/libmlir_c_runner_utils.so.19.1";
const MEMREF_HELPERS: &str = "/usr/lib/llvm-19/lib/libmlir_runner_utils.so.19.1";
pub const TOOLS: &[&str] = &[NATIVE, OPTIMISER, RUNNER, C_HELPERS, "gcc"];
const LEVELS: [&str; 2] = ["-O0", "-O2"];

/// The pipeline of the manual, for what `--target mlir` writes.
const LOWER_OURS: &str = "--convert-to-llvm --reconcile-unrealized-casts";
const LOWER_ANY: &str = "--memref-expand --expand-strided-metadata --lower-affine --arith-expand \
    --convert-math-to-funcs --convert-math-to-llvm --convert-math-to-libm --convert-scf-to-cf \
    --convert-func-to-llvm --convert-vector-to-llvm --convert-to-llvm --reconcile-unrealized-casts";

/// The starts of the names of the programs that are usually compiled to MLIR.
const SPREAD: &[&str] = &[
    "examples/regex",
    "examples/word_frequency",
    "tests/codegen/",
    "tests/programs/comptime",
    "tests/programs/foreign",
    "tests/ssa/",
    "tests/threads/basics",
    "tests/traps/division_by_zero",
    "tests/traps/stated_position",
];
const C_SPREAD: &[&str] = &[
    "codegen/frames",
    "codegen/second_returns",
    "language/atomics",
    "language/calls",
    "language/variable_arrays",
    "language/wide_numbers",
];
/// The runner cannot leave a weak symbol undefined.
const NEEDS_A_LINKER: &str = "tests/ssa/linkage.doir";

pub fn trials() -> Vec<Trial> {
    let is_long = std::env::var_os("MLIR_EVERYTHING").is_some();
    let mut trials = trials_of!(
        "mlir_compiling",
        TOOLS,
        [
            random_ssa_agrees_with_mizu,
            tail_calls_use_no_stack,
            c_starts_and_ends_as_usual,
            our_reader_takes_what_we_write,
            what_mlir_cannot_express_is_refused,
            c_gets_descriptors_and_calls_a_library,
            traps_name_the_operation,
        ]
    );
    trials.push(trial(
        "mlir_compiling/other_targets_agree".into(),
        &[TOOLS, riscv64::TOOLS].concat(),
        other_targets_agree,
    ));
    let mut add = |path: PathBuf, needs, check: fn(&Path) -> Outcome| {
        trials
            .push(trial(format!("mlir_compiling/{}", name_of(&path)), needs, move || check(&path)));
    };
    for path in files_under("tests/mlir/programs") {
        add(path, TOOLS, |path| agrees_with_the_runner(&fs::read_to_string(path)?));
    }
    for path in files_under("tests/mlir/uncompiled") {
        add(path, &[], is_refused);
    }
    for path in [files_under("tests"), files_under("examples")].concat() {
        let name = name_of(&path);
        let is_chosen = is_long || SPREAD.iter().any(|start| name.starts_with(start));
        if is_chosen && is_plain_program(&path) && name != NEEDS_A_LINKER {
            add(path, TOOLS, runs_as_mlir);
        }
    }
    for name in C_SPREAD {
        add(crate::repository().join(format!("tests/c/{name}.c")), TOOLS, c_runs_as_mlir);
    }
    for seed in 0..if is_long { 40 } else { 3 } {
        let test = move || agrees_with_the_runner(&arithmetic::program(seed));
        trials.push(trial(format!("mlir_compiling/arithmetic/seed_{seed:02}"), TOOLS, test));
    }
    trials
}

/// Whether it has a known output, and no arguments, which the runner cannot pass.
fn is_plain_program(path: &Path) -> bool {
    let is_doir = path.extension().is_some_and(|extension| extension == "doir");
    is_doir && path.with_extension("out").exists() && {
        let expected = Expectations::of(&fs::read(path).expect("a test"));
        expected.arguments.is_empty() && expected.needs.is_empty()
    }
}

/// Lowers what `--target mlir` has written to `ours.mlir`, and runs it in `folder`.
pub fn run_ours(
    scratch: &Scratch,
    flags: &[&str],
    folder: &Path,
    input: &[u8],
) -> Result<Ended, Failed> {
    optimise(scratch, &format!("ours.mlir {LOWER_OURS} -o lowered.mlir"))?;
    let lowered = scratch.path("lowered.mlir").display().to_string();
    let arguments = [&["--entry-point-result=i32", &lowered], flags].concat();
    process::run(Path::new(RUNNER), arguments, folder, input)
}

fn optimise(scratch: &Scratch, arguments: &str) -> Result<Ended, Failed> {
    scratch.run(Path::new(OPTIMISER), arguments)?.with_status(0)
}

/// Has the compiler write MLIR by this command, at each level, and checks how that runs.
fn check_levels(scratch: &Scratch, command: &str, check: impl Fn(Ended) -> Outcome) -> Outcome {
    for level in LEVELS {
        scratch.doir(&format!("{command} --target mlir {level} -o ours.mlir"))?.with_status(0)?;
        check(run_ours(scratch, &[], &scratch.path(""), b"")?)?;
    }
    Ok(())
}

fn runs_as_mlir(path: &Path) -> Outcome {
    let (scratch, expected) = (Scratch::with(&[])?, Expectations::of(&fs::read(path)?));
    let (folder, name) = path.parent().zip(path.file_name()).ok_or("a file has a folder")?;
    let (name, output) = (name.to_string_lossy(), scratch.path("ours.mlir").display().to_string());
    let input = fs::read(path.with_extension("in")).unwrap_or_default();
    for level in LEVELS {
        let command = ["build", &name, "--verify", "--target", "mlir", level, "-o", &output];
        let words = command.into_iter().chain(expected.flags.iter().map(String::as_str));
        let built = process::run(&compiler(), words, folder, b"")?.with_status(0)?;
        let mut ended = run_ours(&scratch, &[], folder, &input)?;
        ended.stderr.insert_str(0, &built.stderr);
        ended = ended.with_status(expected.status()?)?;
        ended = ended.with_stdout(fs::read(path.with_extension("out"))?)?;
        expected.stderr.iter().try_fold(ended, |ended, text| ended.saying(text))?;
    }
    Ok(())
}

fn c_runs_as_mlir(path: &Path) -> Outcome {
    let scratch = Scratch::with(&[])?;
    std::os::unix::fs::symlink(path.parent().ok_or("a file has a folder")?, scratch.path("in"))?;
    let source = format!("in/{}", path.file_name().ok_or("a name")?.to_string_lossy());
    scratch
        .run(Path::new("gcc"), &format!("-w {source} -lm -latomic -o theirs"))?
        .with_status(0)?;
    let judge = scratch.run(&scratch.path("theirs"), "")?;
    check_levels(&scratch, &format!("cc {source}"), |ended| ended.like(&judge).map(drop))
}

fn random_ssa_agrees_with_mizu() -> Outcome {
    let scratch = Scratch::with(&[("program.doir", &random_ssa::program(0, 200))])?;
    let judge = scratch.doir("run program.doir")?.with_status(0)?;
    check_levels(&scratch, "build program.doir", |ended| ended.like(&judge).map(drop))
}

fn tail_calls_use_no_stack() -> Outcome {
    let source = "io := import(\"std/io\")
        var next := &odd
        even : (n: i64, x: f64) -> str = {
            if n == 0 { return \"even\" }
            return tail next(n - 1)
        }
        odd : (n: i64) -> str = {
            if n == 0 { return \"odd\" }
            return tail even(n - 1, 2.0)
        }
        main : () = { io.print(\"{}\", odd(30_000_001)) }";
    let scratch = Scratch::with(&[("program.doir", source)])?;
    check_levels(&scratch, "build program.doir", |it| {
        it.with_status(0)?.with_stdout("even").map(drop)
    })
}

fn c_starts_and_ends_as_usual() -> Outcome {
    let source = r#"
        #include <stdarg.h>
        #include <stdio.h>
        #include <stdlib.h>
        struct Huge { long words[1000]; };
        _Thread_local int own = 4;
        int odd(void) __asm__("a \"name\"\n%0\\");
        int odd(void) { return 3; }
        int twin(void) __attribute__((alias("a \"name\"\n%0\\")));
        static void leaving(void) { puts("atexit"); }
        __attribute__((constructor)) static void first(void) { puts("first"); }
        __attribute__((destructor)) static void last(void) { puts("last"); }
        static long spoil(struct Huge h) { return ++h.words[999]; }
        static long after(long double x, ...) {
            va_list list;
            va_start(list, x);
            long sum = x;
            for (int i = 0; i < 8; i++) sum = sum * 10 + va_arg(list, int);
            return sum;
        }
        int main(int count, char **arguments) {
            struct Huge h = {.words[999] = 7};
            atexit(leaving);
            long spoilt = spoil(h);
            printf("%ld %ld %ld\n", spoilt, h.words[999], after(9, 1, 2, 3, 4, 5, 6, 7, 8));
            return count + own + odd() + twin() + (arguments[1] != 0);
        }"#;
    let scratch = Scratch::with(&[("program.c", source)])?;
    check_levels(&scratch, "cc -g program.c", |it| {
        it.with_status(11)?.with_stdout("first\n8 7 912345678\natexit\nlast\n").map(drop)
    })
}

fn our_reader_takes_what_we_write() -> Outcome {
    let scratch =
        Scratch::with(&[("program.doir", include_str!("../../../../examples/regex.doir"))])?;
    let judge = scratch.doir("run program.doir")?.with_status(0)?;
    scratch.doir("build program.doir -g --target mlir -o written.mlir")?.with_status(0)?;
    scratch.doir("mlir written.mlir -o ours.mlir")?.with_status(0)?;
    run_ours(&scratch, &[], &scratch.path(""), b"")?.like(&judge).map(drop)
}

fn what_mlir_cannot_express_is_refused() -> Outcome {
    let cases = [
        ("__attribute__((constructor)) void f(void) {}", "only a program has constructors"),
        ("int f(void) { return 0; } int g(void) __attribute__((alias(\"f\")));", "an alias"),
        ("int f(void) __asm__(\"llvm.trap\"); int g(void) { return f(); }", "`llvm.trap`"),
        ("struct S { char b[2000]; } s; void f(struct S); void g(void) { f(s); }", "1024 bytes"),
    ];
    for (source, message) in cases {
        let scratch = Scratch::with(&[("unit.c", source)])?;
        scratch.doir("cc -c unit.c --target mlir -o ours.mlir")?.with_status(1)?.saying(message)?;
        ensure(!scratch.path("ours.mlir").exists(), "a failed build left a file")?;
    }
    Ok(())
}

/// A folder with this program, in any syntax, and the same in generic syntax as `generic.mlir`.
fn with_generic(source: &str) -> Result<Scratch, Failed> {
    let scratch = Scratch::with(&[("source.mlir", source)])?;
    optimise(&scratch, "source.mlir --mlir-print-op-generic -o generic.mlir")?;
    Ok(scratch)
}

/// What a program has printed, less the addresses of its memrefs.
fn printed(ended: Ended) -> Result<Vec<String>, Failed> {
    let text = String::from_utf8(ended.with_status(0)?.stdout)?;
    let words =
        |line: &str| Vec::from_iter(line.split(' ').filter(|it| !it.starts_with("0x"))).join(" ");
    Ok(text.lines().map(words).collect())
}

fn agrees_with_the_runner(source: &str) -> Outcome {
    let scratch = with_generic(source)?;
    optimise(&scratch, &format!("source.mlir {LOWER_ANY} -o lowered.mlir"))?;
    let result = source.split_once("@main() -> ").map_or("void", |(_, rest)| &rest[..3]);
    // Otherwise the runner's own buffer, which has the result, is flushed before the program's.
    let command = format!(
        "-o0 {RUNNER} lowered.mlir --entry-point-result={result} \
         --shared-libs={C_HELPERS},{MEMREF_HELPERS}"
    );
    let expected = printed(scratch.run(Path::new("stdbuf"), &command)?)?;
    ensure(!expected.is_empty(), "the runner printed nothing")?;
    for level in LEVELS {
        scratch.doir(&format!("build generic.mlir --verify {level} -o program"))?.with_status(0)?;
        let on_mizu = scratch.doir(&format!("run generic.mlir --verify {level}"))?;
        for ended in [on_mizu, scratch.run(&scratch.path("program"), "")?] {
            let found = printed(ended)?;
            if let Some((ours, theirs)) = found.iter().zip(&expected).find(|(a, b)| a != b) {
                let folder = scratch.keep();
                return Err(format!("{level} printed {ours:?} for {theirs:?} in {folder:?}").into());
            }
            ensure(found.len() == expected.len(), "the outputs differ in length")?;
        }
    }
    Ok(())
}

fn is_refused(path: &Path) -> Outcome {
    let source = fs::read_to_string(path)?;
    let scratch = Scratch::with(&[("file.mlir", &source)])?;
    let ended = scratch.doir("check file.mlir")?.with_status(1)?;
    let mismatches = Expectations::of(source.as_bytes()).mismatches("file.mlir", &ended.stderr);
    ensure(mismatches.is_empty(), mismatches.join("\n"))
}

fn other_targets_agree() -> Outcome {
    let scratch = with_generic(include_str!("../../../../tests/mlir/programs/memory.mlir"))?;
    let expected = printed(scratch.doir("run generic.mlir --engine interpreter")?)?;
    scratch.doir("build generic.mlir -O2 --target riscv64 -o program")?.with_status(0)?;
    let emulated = riscv64::run(&scratch.path("program"), &[], &scratch.path(""), b"")?;
    ensure(printed(emulated)? == expected, "RISC-V differs")?;
    check_levels(&scratch, "build generic.mlir", |ended| {
        ensure(printed(ended)? == expected, "MLIR, compiled to MLIR, differs")
    })
}

fn c_gets_descriptors_and_calls_a_library() -> Outcome {
    let scratch = with_generic(
        "func.func private @flat(memref<2x3xi32>, f64) -> i32
        func.func private @boxed(memref<2x3xi32>) -> i32 attributes {llvm.emit_c_interface}
        func.func @both(%m: memref<2x3xi32>, %x: f64) -> i32 {
          %a = call @flat(%m, %x) : (memref<2x3xi32>, f64) -> i32
          %b = call @boxed(%m) : (memref<2x3xi32>) -> i32
          %sum = arith.addi %a, %b : i32
          return %sum : i32
        }",
    )?;
    let user = "struct View { int *allocated, *base; long offset, sizes[2], strides[2]; };
        int flat(int *a, int *b, long offset, long rows, long columns, long s, long t, double x) {
            return b[offset + (rows - 1) * s + (columns - 1) * t] * x;
        }
        int _mlir_ciface_boxed(struct View *v) { return v->base[v->strides[0]] * v->sizes[0]; }
        int both(int *, double);
        int main(void) { return both((int[]){1, 2, 3, 4, 5, 6}, 10); }";
    scratch.write("user.c", user)?;
    scratch.doir("build -c generic.mlir -o library.o")?.with_status(0)?;
    scratch.run(Path::new("gcc"), "user.c library.o -o program")?.with_status(0)?;
    scratch.run(&scratch.path("program"), "")?.with_status(68).map(drop)
}

fn traps_name_the_operation() -> Outcome {
    let cases = [
        ("cf.assert %no, \"it is \\22false\\22\"", "generic.mlir:4:5: it is \"false\""),
        ("%q = arith.remui %no, %no : i1", "generic.mlir:4:10: division by zero"),
    ];
    for (operation, message) in cases {
        let body = format!("%no = arith.constant false\n{operation}\nreturn");
        let scratch = with_generic(&format!("func.func @main() {{\n{body}\n}}"))?;
        scratch.doir("run generic.mlir")?.with_status(134)?.saying(message)?;
    }
    Ok(())
}
