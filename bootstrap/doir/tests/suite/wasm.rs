//! The WebAssembly back end, judged by wabt, Node, Chromium and the host's own target.
//! `files` also runs each program test with it.

mod flow;

use std::fs;
use std::path::Path;

use libtest_mimic::{Failed, Trial};
use serde_json::{Map, Value};

use crate::c::machines::LEVELS;
use crate::process::{self, Ended, Scratch, compiler};
use crate::{NATIVE, Outcome, ensure, random_ssa, repository, trial, trials_of};

pub const TOOLS: &[&str] = &["node", "wasm-validate"];
const OUTPUT: (&str, &str) = ("output.c", include_str!("wasm/output.c"));
/// In KiB: most of what a process gets, for programs that recurse deeply.
const NODE_STACK: &str = "--stack-size=7000";
/// What the compiler says of a program that needs a C library.
const LACKS: [&str; 2] = ["has no C library", "cannot find the file"];
const CONFORMANCE_PARTS: usize = 8;

pub fn trials() -> Vec<Trial> {
    let mut trials = trials_of!(
        "wasm",
        &[TOOLS, &[NATIVE, "cc"]].concat(),
        [
            random_graphs_run_as_on_the_host,
            random_operations_run_as_on_the_host,
            mathematics_agrees_with_the_c_library,
            the_heap_reuses_memory,
            c_has_its_features,
            a_huge_function_compiles,
            the_shadow_stack_is_checked,
            unoptimised_code_traps_at_null,
            a_library_imports_and_exports,
            what_it_lacks_is_refused_by_name,
            values_stay_on_the_operand_stack,
        ]
    );
    trials.extend(trials_of!("wasm", &["chromium", "python3"], [the_example_page_runs]));
    let has_cases = repository().join("../shared/conformance/c/cases.json").exists();
    trials.extend((0..CONFORMANCE_PARTS).map(|part| {
        let needs = if has_cases { "" } else { " (needs ../shared/conformance/c)" };
        let made = trial(format!("wasm/conformance/{part}{needs}"), TOOLS, move || conforms(part));
        if has_cases { made } else { made.with_ignored_flag(true) }
    }));
    trials
}

fn validate(module: &Path) -> Outcome {
    let arguments = ["--enable-tail-call".as_ref(), module];
    process::run("wasm-validate".as_ref(), arguments, repository(), b"")?.with_status(0).map(drop)
}

/// Validates a command, and runs it under Node.
pub fn run(module: &Path, words: &[String], folder: &Path, input: &[u8]) -> Result<Ended, Failed> {
    validate(module)?;
    let runner = repository().join("backends/wasm/run.mjs");
    let command = [NODE_STACK.as_ref(), runner.as_path(), module];
    process::run(
        "node".as_ref(),
        command.into_iter().chain(words.iter().map(Path::new)),
        folder,
        input,
    )
}

fn build_and_run(scratch: &Scratch, command: &str) -> Result<Ended, Failed> {
    scratch.doir(&format!("{command} --verify --target wasm -o program.wasm"))?.with_status(0)?;
    run(&scratch.path("program.wasm"), &[], &scratch.path(""), b"")
}

fn host_output(scratch: &Scratch, command: &str) -> Result<Vec<u8>, Failed> {
    scratch.doir(&format!("{command} -o host"))?.with_status(0)?;
    Ok(scratch.run(&scratch.path("host"), "")?.with_status(0)?.stdout)
}

fn random_graphs_run_as_on_the_host() -> Outcome {
    let scratch = Scratch::with(&[("flow.c", &flow::program(1, 300)), OUTPUT])?;
    let expected = host_output(&scratch, "cc flow.c")?;
    for level in LEVELS {
        let ended = build_and_run(&scratch, &format!("cc {level} flow.c output.c"))?;
        ended.with_status(0)?.with_stdout(&expected)?;
    }
    Ok(())
}

fn random_operations_run_as_on_the_host() -> Outcome {
    let scratch = Scratch::with(&[("random.doir", &random_ssa::program(9, 200))])?;
    let expected = host_output(&scratch, "build random.doir")?;
    for level in LEVELS {
        let ended = build_and_run(&scratch, &format!("build {level} random.doir"))?;
        ended.with_status(0)?.with_stdout(&expected)?;
    }
    Ok(())
}

/// glibc's own results are off by up to this many last places, for `cbrt`.
const MOST_PLACES: u64 = 4;

fn mathematics_agrees_with_the_c_library() -> Outcome {
    const ROW: usize = 21;
    let scratch = Scratch::with(&[("main.doir", include_str!("wasm/mathematics.doir"))])?;
    let floats = |bytes: Vec<u8>| -> Vec<f64> {
        bytes.chunks(8).map(|it| f64::from_le_bytes(it.try_into().expect("8 bytes"))).collect()
    };
    let theirs = floats(host_output(&scratch, "build main.doir")?);
    let ours = floats(build_and_run(&scratch, "build -O2 main.doir")?.with_status(0)?.stdout);
    ensure(ours.len() == theirs.len() && !ours.is_empty(), "the counts of results differ")?;
    let mut inexact = 0;
    for (index, (our, their)) in ours.iter().zip(&theirs).enumerate() {
        let distance = our.to_bits().abs_diff(their.to_bits());
        let places = if our.is_nan() && their.is_nan() { 0 } else { distance };
        let (column, arguments) = (index % ROW, &ours[index / ROW * ROW..][..2]);
        let fault = format!("function {column} of {arguments:?} is {our:e}, not {their:e}");
        ensure(places <= MOST_PLACES, fault)?;
        inexact += usize::from(places > 0);
    }
    ensure(inexact < ours.len() / 20, format!("{inexact} of {} results differ", ours.len()))
}

fn the_heap_reuses_memory() -> Outcome {
    let scratch = Scratch::with(&[("main.doir", include_str!("wasm/heap.doir"))])?;
    build_and_run(&scratch, "build -O2 main.doir")?.with_status(0).map(drop)
}

fn c_has_its_features() -> Outcome {
    let scratch = Scratch::with(&[("main.c", include_str!("wasm/features.c"))])?;
    host_output(&scratch, "cc main.c")?;
    LEVELS.iter().try_for_each(|level| {
        build_and_run(&scratch, &format!("cc {level} main.c"))?.with_status(0).map(drop)
    })
}

/// Its scopes nest as deep as it has exits, and its last expression is as deep again.
fn a_huge_function_compiles() -> Outcome {
    const COUNT: usize = 8000;
    let exits: String = (0..COUNT).map(|it| format!("if (v == {it}) goto l{it};\n")).collect();
    let labels: String = (0..COUNT).map(|it| format!("l{it}: v += 1;\n")).collect();
    let chain = "n = n * 3 + 2;\n".repeat(COUNT);
    let source = format!(
        "volatile unsigned v = 5;\nint main(void) {{\n{exits}{labels}unsigned n = v;\n{chain}\
         return v != {COUNT} || n % 2;\n}}\n"
    );
    build_and_run(&Scratch::with(&[("main.c", &source)])?, "cc main.c")?.with_status(0).map(drop)
}

fn the_shadow_stack_is_checked() -> Outcome {
    let recursion = "int f(volatile char *p) { char a[9000]; return f(a) + p[0]; }
        int main(void) { char a; return f(&a); }";
    let array = "volatile long n = 1L << 32; int main(void) { volatile char a[n]; return a[0]; }";
    for source in [recursion, array] {
        let scratch = Scratch::with(&[("main.c", source)])?;
        build_and_run(&scratch, "cc main.c")?.with_status(134)?.saying("stack overflow")?;
    }
    Ok(())
}

fn unoptimised_code_traps_at_null() -> Outcome {
    for access in ["return *p", "p[255] = 1", "return ((char *)p)[1023]", "return (p + 9)[-2]"] {
        let source = format!("int *p; int main(void) {{ {access}; }}");
        let scratch = Scratch::with(&[("main.c", &source)])?;
        build_and_run(&scratch, "cc main.c")?.saying("out of bounds")?;
    }
    Ok(())
}

fn a_library_imports_and_exports() -> Outcome {
    let source = r#"
        @extern("scale", library = "host")
        scale : (x: f64) -> f64
        @symbol("scaled_sum")
        scaled_sum : (a: i32, b: i64) -> f64 = { return scale(f64(a + b)) }
        @symbol("greeting")
        greeting : () -> str = { return "hello" }"#;
    let script = r#"
        const code = new WebAssembly.Module(require("fs").readFileSync("library.wasm"));
        const { exports: doir } = new WebAssembly.Instance(code, { host: { scale: (x) => x / 2 } });
        const [address, size] = doir.greeting().map(Number);
        console.log(doir.scaled_sum(3, 4n), `${Buffer.from(doir.memory.buffer, address, size)}`);
        const names = WebAssembly.Module.customSections(code, "name");
        console.log(Buffer.from(names[0]).includes("scaled_sum"));"#;
    let scratch = Scratch::with(&[("library.doir", source), ("use.cjs", script)])?;
    scratch.doir("build --shared --target wasm library.doir -o library.wasm")?.with_status(0)?;
    validate(&scratch.path("library.wasm"))?;
    scratch
        .run("node".as_ref(), "use.cjs")?
        .with_status(0)?
        .with_stdout("3.5 hello\ntrue\n")
        .map(drop)
}

fn what_it_lacks_is_refused_by_name() -> Outcome {
    let threads = "thread := import(\"std/thread\")\nwork : () = {}\nmain : () = {
        var worker := thread.spawn(work)\nworker.join() }";
    let zlib = "@extern(\"zlibVersion\", library = \"z\")\nversion : () -> *u8
        main : () = { _ := version() }";
    let jump = "int setjmp(long *); long saved[64];\n\nint main(void) { return setjmp(saved); }";
    let cases = [
        ("build", "a.doir", threads, "a.doir:4:", "threads are not supported"),
        ("build", "a.doir", zlib, "a.doir:3:", "`zlibVersion` is in the library `z`"),
        (
            "cc",
            "a.c",
            "int puts(char *);\nint main(void) { puts(\"\"); }",
            "a.c:2:",
            "`puts` is not",
        ),
        ("cc", "a.c", jump, "a.c:3:", "`setjmp` returns twice"),
        ("cc -c", "a.c", "int n;", "", "has no objects"),
        ("cc", "a.c", "int n;", "", "needs a `main`"),
    ];
    for (command, name, source, position, message) in cases {
        let scratch = Scratch::with(&[(name, source)])?;
        let ended = scratch.doir(&format!("{command} --target wasm {name} -o out"))?;
        ended.with_status(1)?.saying(position)?.saying(message)?;
        ensure(!scratch.path("out").exists(), "a failed build left its output")?;
    }
    Ok(())
}

/// The load cannot move past the store, so it waits on the stack and needs no local.
fn values_stay_on_the_operand_stack() -> Outcome {
    let source = "@symbol(\"f\")\nf : (p: *i32, q: *i32) -> i32 = { old := p.*; q.* = 1; old + 2 }";
    let scratch = Scratch::with(&[("a.doir", source)])?;
    let listing = "func $f (param i64 i64)\n  local.get 0\n  i32.wrap_i64\n  i32.load\n  \
        local.get 1\n  i32.wrap_i64\n  i32.const 1\n  i32.store\n  i32.const 2\n  i32.add\n  return\n\n";
    let ended = scratch.doir("build -O2 --shared --target wasm --emit machine a.doir -o -")?;
    ended.with_status(0)?.with_stdout(listing).map(drop)
}

fn the_example_page_runs() -> Outcome {
    let scratch = Scratch::with(&[("browse.py", include_str!("wasm/browse.py"))])?;
    for name in ["index.html", "primes.doir"] {
        scratch.write(name, fs::read(repository().join("examples/extensions/web").join(name))?)?;
    }
    scratch.doir("build -O2 --shared --target wasm primes.doir -o primes.wasm")?.with_status(0)?;
    let ended = scratch.run("python3".as_ref(), "browse.py")?.with_status(0)?;
    let page = String::from_utf8_lossy(&ended.stdout);
    let texts = ["9592 primes lie below 100000, and the last is 99991.", "counted up to 100000"];
    ensure(texts.iter().all(|text| page.contains(text)), format!("the page is\n{page}"))
}

/// A case is freestanding unless it is refused for lack of a hosted header or of a C function.
/// The levels alternate, and one Node runs them all.
fn conforms(part: usize) -> Outcome {
    let folder = repository().join("../shared/conformance/c");
    let cases: Map<String, Value> = serde_json::from_slice(&fs::read(folder.join("cases.json"))?)?;
    let scratch = Scratch::with(&[OUTPUT, ("batch.mjs", include_str!("wasm/batch.mjs"))])?;
    let runnable = cases.iter().filter(|(_, case)| case["rejected"] != true);
    let (mut built, mut hosted) = (Vec::new(), 0);
    for (index, (name, case)) in runnable.skip(part).step_by(CONFORMANCE_PARTS).enumerate() {
        let (path, module) = (folder.join(name), scratch.path(&format!("{}.wasm", built.len())));
        let flags = ["cc", "--verify", "--target", "wasm", LEVELS[index % 2], "output.c", "-o"];
        let arguments = flags.map(Path::new).into_iter().chain([module.as_path(), &path]);
        let ended = scratch.run_with(compiler(), arguments)?;
        if ended.status == 1 && LACKS.iter().any(|text| ended.stderr.contains(text)) {
            hosted += 1;
            continue;
        }
        ended.with_status(0)?;
        validate(&module)?;
        built.push((name, case));
    }
    ensure(built.len() > 2 * hosted, format!("{hosted} cases were taken to need a C library"))?;
    let batch = format!("{NODE_STACK} --no-turbo-fast-api-calls batch.mjs {}", built.len());
    scratch.run("node".as_ref(), &batch)?.with_status(0)?;
    let mut faults = String::new();
    for (number, (name, case)) in built.iter().enumerate() {
        let status = scratch.read_text(&format!("{number}.status"))?;
        let output = scratch.read_text(&format!("{number}.out"))?;
        if status.parse().ok() != case["exit"].as_i64() || case["stdout"] != output {
            faults += &format!("{name} gave {status} and printed {output:?}\n");
        }
    }
    ensure(faults.is_empty(), faults)
}
