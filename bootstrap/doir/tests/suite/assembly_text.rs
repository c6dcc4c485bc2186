//! `--emit asm` for x86-64: the system's tools make of it a program that behaves as ours does.

use std::fs;
use std::path::{Path, PathBuf};

use libtest_mimic::Trial;

use crate::process::{self, Scratch, compiler};
use crate::{NATIVE, Outcome, files_under, name_of, trial, trials_of};

const TOOLS: &[&str] = &[NATIVE, "gcc"];
const FOLDERS: [&str; 5] =
    ["tests/native", "tests/ssa", "tests/programs", "tests/traps", "examples"];

pub fn trials() -> Vec<Trial> {
    let files = FOLDERS.into_iter().flat_map(files_under);
    let programs = files.filter(|it| it.extension().is_some_and(|it| it == "out"));
    let mut trials: Vec<Trial> = programs
        .map(|output| output.with_extension("doir"))
        .filter(|path| fs::read_to_string(path).is_ok_and(|text| !text.contains("// flags:")))
        .map(|path| trial(format!("assembly/{}", name_of(&path)), TOOLS, || behaves_alike(path)))
        .collect();
    trials.extend(trials_of!(
        "assembly",
        TOOLS,
        [symbols_may_have_any_name, linkers_can_relax_each_access, a_library_needs_no_main]
    ));
    trials
}

fn behaves_alike(source: PathBuf) -> Outcome {
    let scratch = Scratch::with(&[])?;
    let folder = source.parent().ok_or("a file lies in a folder")?;
    for (layer, output) in [(None, "ours"), (Some("--emit=asm"), "text.s")] {
        let flags = ["build", "-O2"].into_iter().chain(layer).map(PathBuf::from);
        let arguments = flags.chain([source.clone(), "-o".into(), scratch.path(output)]);
        process::run(&compiler(), arguments, folder, b"")?.with_status(0)?;
    }
    assemble(&scratch, "text.s -o theirs -lm")?;
    let input = fs::read(source.with_extension("in")).unwrap_or_default();
    let run = |program| process::run(&scratch.path(program), [""; 0], folder, &input);
    let ours = run("ours")?;
    run("theirs")?.like(&ours)?;
    Ok(())
}

fn a_library_needs_no_main() -> Outcome {
    let scratch = Scratch::with(&[
        ("sum.doir", "var total := 40\n@symbol\nsum : (n: i64) -> i64 = { total += n; total }"),
        ("main.c", "long sum(long); int main(void) { return sum(2); }"),
    ])?;
    for kind in ["-c", "--shared"] {
        scratch.doir(&format!("build sum.doir {kind} --emit asm"))?.with_status(0)?;
        assemble(&scratch, "-shared sum.s -o libsum.so")?;
        assemble(&scratch, "main.c ./libsum.so -o main")?;
        scratch.run(&scratch.path("main"), "")?.with_status(42)?;
        scratch.doir(&format!("build sum.doir {kind} --emit asm --target mizu"))?.with_status(1)?;
    }
    Ok(())
}

fn assemble(scratch: &Scratch, arguments: &str) -> Outcome {
    scratch.run(Path::new("gcc"), arguments)?.cleanly().map(drop)
}

/// One file defines a function and a variable of each name, and another uses them.
fn symbols_may_have_any_name() -> Outcome {
    let names = [
        "rax", "%rax", "a b", "1st", "a,b", "(a)", "a@b", "a+1", "$a", "*a", "a#;b", "é", r#"\"\\"#,
    ];
    let (mut library, mut program) = (String::from("ssa_layer : u32 = 1\n"), String::new());
    let mut sum = String::from("0");
    for (index, name) in names.iter().enumerate() {
        library += &format!(
            r#"@kept @name("{name}_") export var v{index} : data(4, 4) = "\x01"
            @kept @name("{name}") export f{index} : () -> i32 = {{
                start : block = {{ old : i32 = load(v{index}, 0); return(old) }}
            }}
            "#
        );
        program += &format!("@extern(\"{name}\") f{index} : () -> i32\n");
        program += &format!("@extern(\"{name}_\") var v{index} : i32\n");
        sum += &format!(" + f{index}() + v{index}");
    }
    program += &format!("main : () -> i32 = {{ return {sum} }}\n");
    let scratch = Scratch::with(&[("library.doir", &library), ("program.doir", &program)])?;
    scratch.doir("build --emit asm library.doir -o library.s")?.with_status(0)?;
    scratch.doir("build --emit asm program.doir -o program.s")?.with_status(0)?;
    assemble(&scratch, "library.s program.s -o program")?;
    scratch.run(&scratch.path("program"), "")?.with_status(2 * names.len() as i32)?;
    Ok(())
}

/// A linker rewrites an access to a thread's variable, or through the offset table, only if the
/// instructions and relocations are just those that the ABI gives.
fn linkers_can_relax_each_access() -> Outcome {
    let library = "
        _Thread_local int shared = 1;
        static _Thread_local int own[2] = {0, 2};
        int plain = 3;
        int sum(int *a, int *b, int *c, int *d, int *e, int *f) {
            shared++;
            return own[1]++ + *a + *b + *c + *d + *e + *f;
        }";
    let program = "
        extern _Thread_local int shared;
        _Thread_local int own = 4;
        extern int plain, sum(), absent __attribute__((weak));
        int main(void) {
            int first = sum(&own, &own, &own, &shared, &plain, &plain);
            return &absent ? 0 : first + shared;
        }";
    let scratch = Scratch::with(&[("library.c", library), ("program.c", program)])?;
    for (flag, extension) in [("-c", "o"), ("-S", "s")] {
        scratch.doir(&format!("cc -O2 {flag} -fPIC library.c"))?.with_status(0)?;
        scratch.doir(&format!("cc -O2 {flag} program.c"))?.with_status(0)?;
        let library = format!("library.{extension}");
        assemble(&scratch, &format!("-shared {library} -o library.so"))?;
        for rest in ["./library.so", &library, &format!("-no-pie {library}")] {
            assemble(&scratch, &format!("program.{extension} {rest} -o program"))?;
            scratch.run(&scratch.path("program"), "")?.with_status(24)?;
        }
    }
    Ok(())
}
