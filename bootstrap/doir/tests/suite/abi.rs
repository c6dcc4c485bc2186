//! The C ABI of each native target, with gcc as the judge: generated functions of ours call gcc's,
//! and gcc's call ours. `ABI_SIGNATURES` sets how many each language gets on each target.

mod mizu;
mod programs;
mod signatures;

use std::path::Path;

use libtest_mimic::{Failed, Trial};

use crate::process::{Ended, Scratch};
use crate::{NATIVE, Outcome, riscv64, trial};
use programs::{C, Doir, MAIN, side};
use signatures::Batch;

const BATCH_SIZE: usize = 100;
/// For C, and for DOIR.
const USUAL_COUNTS: [usize; 2] = [300, 100];

struct Target {
    name: &'static str,
    gcc: &'static str,
    tools: &'static [&'static str],
    run: fn(&Scratch) -> Result<Ended, Failed>,
}

const TARGETS: [Target; 2] = [
    Target {
        name: "x86_64",
        gcc: "gcc",
        tools: &[NATIVE, "gcc"],
        run: |scratch| scratch.run(&scratch.path("program"), ""),
    },
    Target {
        name: "riscv64",
        gcc: riscv64::GCC,
        tools: riscv64::TOOLS,
        run: |scratch| riscv64::run(&scratch.path("program"), &[], &scratch.path(""), b""),
    },
];

pub fn trials() -> Vec<Trial> {
    let asked = std::env::var("ABI_SIGNATURES").ok().and_then(|count| count.parse().ok());
    let mut trials = Vec::new();
    for target in &TARGETS {
        let name = format!("abi/{}/bit_fields_off_their_alignment", target.name);
        trials.push(trial(name, target.tools, move || bit_fields_off_their_alignment(target)));
        let name = format!("abi/{}/empty_members", target.name);
        trials.push(trial(name, target.tools, move || check_empty_members(target)));
        for (language, usual) in ["c", "doir"].into_iter().zip(USUAL_COUNTS) {
            for seed in 0..asked.unwrap_or(usual).div_ceil(BATCH_SIZE) as u64 {
                let name = format!("abi/{}/{language}/seed_{seed:02}", target.name);
                trials.push(trial(name, target.tools, move || check(target, language, seed)));
            }
        }
    }
    for language in ["c", "doir"] {
        for seed in 0..asked.unwrap_or(BATCH_SIZE).div_ceil(BATCH_SIZE) as u64 {
            let name = format!("abi/mizu/{language}/seed_{seed:02}");
            trials.push(trial(name, &[NATIVE, "gcc"], move || mizu::check(language, seed)));
            let name = format!("abi/mlir/{language}/seed_{seed:02}");
            let tools = crate::mlir_compiling::TOOLS;
            trials.push(trial(name, tools, move || mizu::check_as_mlir(language, seed)));
        }
    }
    trials
}

fn check(target: &Target, language: &str, seed: u64) -> Outcome {
    let batch = Batch::new(seed, BATCH_SIZE, language == "c");
    let (ours, command) = match language {
        "c" => (side::<C>(&batch, "ours", "theirs"), "cc"),
        _ => (side::<Doir>(&batch, "ours", "theirs"), "build"),
    };
    let (source, theirs) = (format!("ours.{language}"), side::<C>(&batch, "theirs", "ours") + MAIN);
    let scratch = Scratch::with(&[(&source, &ours), ("theirs.c", &theirs)])?;
    let checked = link_and_run(target, &scratch, &format!("{command} -c {source}"));
    checked.map_err(|failure| {
        let message = failure.message().unwrap_or_default();
        format!("{message}\nthe files are in {}", scratch.keep().display()).into()
    })
}

fn check_empty_members(target: &Target) -> Outcome {
    let callee = include_str!("abi/empty_members.c");
    let caller = format!("#define CALLER\n{callee}");
    for [ours, theirs] in [[callee, &caller], [&caller, callee]] {
        let scratch = Scratch::with(&[("ours.c", ours), ("theirs.c", theirs)])?;
        link_and_run(target, &scratch, "cc -c ours.c")?;
    }
    Ok(())
}

/// Too rare for the generator: whether these count as misaligned depends on the bit-field.
fn bit_fields_off_their_alignment(target: &Target) -> Outcome {
    let holders = [
        "union { long bits:63; }",
        "union { long bits:9; }",
        "union { long bits:8; }",
        "struct { long bits:32; }",
        "struct { long bits:31; }",
        "struct { int other:16, bits:16; }",
        "struct { int other:8, bits:16; }",
        "struct __attribute__((packed)) { int bits:32; }",
    ];
    let (mut ours, mut theirs, mut checks) = (String::new(), String::new(), String::new());
    for (n, holder) in holders.iter().enumerate() {
        let record = format!("struct __attribute__((packed)) R{n} {{ char c; {holder} m; }};");
        let heading = format!("{record}\nlong f{n}(struct R{n} a, long b)");
        ours += &format!("{heading} {{ return a.m.bits - b; }}\n");
        theirs += &format!("{heading};\n");
        checks += &format!("if (f{n}((struct R{n}){{.m.bits = 99}}, 1) != 98) wrong(\"f{n}\");\n");
    }
    ours += "void ours_calls(void) {}\n";
    theirs += &format!("{MAIN}void theirs_calls(void) {{\n{checks}}}\n");
    link_and_run(
        target,
        &Scratch::with(&[("ours.c", &ours), ("theirs.c", &theirs)])?,
        "cc -c ours.c",
    )
}

fn link_and_run(target: &Target, scratch: &Scratch, command: &str) -> Outcome {
    let gcc = |arguments| scratch.run(Path::new(target.gcc), arguments)?.with_status(0);
    // Optimised code leaves in registers whatever the ABI allows.
    gcc("-c -O1 -w -Wno-psabi theirs.c")?;
    for level in ["-O0", "-O2"] {
        let flags = format!("--target {} --verify {level} -o ours.o", target.name);
        scratch.doir(&format!("{command} {flags}"))?.with_status(0)?;
        gcc("ours.o theirs.o -o program")?;
        (target.run)(scratch)?.with_status(0)?.with_stdout("done\n")?;
    }
    Ok(())
}
