//! The RISC-V back end, with binutils, gcc and qemu as judges.

use std::ffi::OsStr;
use std::path::Path;

use libtest_mimic::{Failed, Trial};

use crate::process::{self, Ended, Scratch};
use crate::{Outcome, ensure, random_ssa, trials_of};

pub const QEMU: &str = "qemu-riscv64";
pub const GCC: &str = "riscv64-linux-gnu-gcc";
pub const SYSTEM_ROOT: &str = "/usr/riscv64-linux-gnu";
/// What a test needs to run a program, or to link one with gcc.
pub const TOOLS: &[&str] = &[QEMU, GCC, "/usr/riscv64-linux-gnu/lib/crt1.o"];

pub fn trials() -> Vec<Trial> {
    trials_of!(
        "riscv64",
        TOOLS,
        [
            the_encoder_agrees_with_the_assembler,
            random_programs_agree_with_mizu,
            branches_reach_any_distance,
            a_huge_frame_meets_the_guard_page,
            our_halves_link_with_those_of_gcc,
        ]
    )
}

/// Runs a RISC-V executable under qemu.
pub fn run(
    executable: &Path,
    arguments: &[String],
    folder: &Path,
    input: &[u8],
) -> Result<Ended, Failed> {
    let mut all = vec!["-L".as_ref(), SYSTEM_ROOT.as_ref(), executable.as_os_str()];
    all.extend(arguments.iter().map(OsStr::new));
    process::run(Path::new(QEMU), all, folder, input)
}

fn run_program(scratch: &Scratch) -> Result<Ended, Failed> {
    run(&scratch.path("program"), &[], &scratch.path(""), b"")
}

fn build(scratch: &Scratch, flags: &str) -> Result<Ended, Failed> {
    scratch.doir(&format!("build program.doir --target riscv64 --verify {flags}"))?.with_status(0)
}

fn gcc(scratch: &Scratch, arguments: &str) -> Result<Ended, Failed> {
    scratch.run(Path::new(GCC), arguments)?.cleanly()
}

/// Runs `program.doir` as we build it at each level, and as gcc assembles and links it.
fn check_each_build(scratch: &Scratch, check: impl Fn(Ended) -> Outcome) -> Outcome {
    for level in ["-O0", "-O2"] {
        build(scratch, &format!("{level} -o program"))?;
        check(run_program(scratch)?)?;
    }
    build(scratch, "--emit asm -o program.s")?;
    gcc(scratch, "program.s -o program")?;
    check(run_program(scratch)?)
}

/// The assembler is given every line twice: without the C extension, and with it.
fn the_encoder_agrees_with_the_assembler() -> Outcome {
    let scratch = Scratch::with(&[("encoder.doir", include_str!("riscv64/encoder.doir"))])?;
    let listing = scratch.doir("check encoder.doir")?.with_status(0)?.stderr;
    let cases: Vec<(&str, &str)> = listing.lines().filter_map(|it| it.split_once('\t')).collect();
    scratch.write("code.s", cases.iter().flat_map(|it| [it.1, "\n"]).collect::<String>())?;
    for (architecture, compresses) in [("rv64g", false), ("rv64gc", true)] {
        gcc(&scratch, &format!("-c -mno-relax -march={architecture} code.s"))?;
        let copier = Path::new("riscv64-linux-gnu-objcopy");
        scratch.run(copier, "-O binary -j .text code.o code.bin")?.with_status(0)?;
        let code = scratch.read("code.bin")?;
        let mut rest = code.as_slice();
        for (numbers, text) in &cases {
            let (full, short) = numbers.split_once(' ').ok_or("a line has two numbers")?;
            let ours = match short.parse::<u16>()? {
                short if compresses && short != u16::MAX => short.to_le_bytes().to_vec(),
                _ => full.parse::<u32>()?.to_le_bytes().to_vec(),
            };
            let theirs = &rest[..rest.len().min(4)];
            let differs = || format!("`{text}` is {ours:x?}, but {theirs:x?} for {architecture}");
            rest = rest.strip_prefix(ours.as_slice()).ok_or_else(differs)?;
        }
    }
    ensure(cases.len() > 50_000, "few instructions were tried")
}

fn random_programs_agree_with_mizu() -> Outcome {
    for seed in 0..4 {
        let scratch = Scratch::with(&[("program.doir", &random_ssa::program(seed, 400))])?;
        let expected = scratch.doir("run program.doir")?.with_status(0)?.stdout;
        check_each_build(&scratch, |ended| {
            let found = ended.with_status(0)?.stdout;
            let wrong = expected.chunks(8).zip(found.chunks(8)).position(|(a, b)| a != b);
            ensure(found == expected, format!("function {wrong:?} of seed {seed} is wrong"))
        })?;
    }
    Ok(())
}

/// A function that loops three times, and skips `stores` stores in the first round. Each takes
/// 2 bytes, except that every other one is at `offset`, and takes 10 if that is large.
fn skipping_function(name: &str, stores: usize, offset: usize) -> String {
    let filler = format!("_ : _ = store(at, {offset}, round)\n_ : _ = store(at, 8, round)\n");
    format!(
        "{name} : (at: i64) -> i64 = {{
            start : block = {{ |given: i64| _ : _ = jump(top, 0, 0) }}
            top : block = {{ |round: i64, sum: i64|
                at : i64 = conceal(given)
                is_skipped : i32 = is_equal(round, 0)
                _ : _ = branch(is_skipped, skip, long)
            }}
            long : block = {{\n{}_ : _ = jump(join, round) }}
            skip : block = {{ _ : _ = jump(join, 4) }}
            join : block = {{ |term: i64|
                total : i64 = add(sum, term)
                next : i64 = add(round, 1)
                goes_on : i32 = is_less_signed(next, 3)
                _ : _ = branch(goes_on, again, done)
            }}
            again : block = {{ _ : _ = jump(top, next, total) }}
            done : block = {{ _ : _ = return(total) }}
        }}\n",
        filler.repeat(stores / 2) + &"_ : _ = store(at, 16, round)\n".repeat(stores % 2)
    )
}

/// The short forms are swept past their limits two bytes at a time.
fn branches_reach_any_distance() -> Outcome {
    let limits = [1 << 8, 1 << 11, 1 << 12];
    let near =
        limits.into_iter().flat_map(|limit| (limit / 2 - 20..limit / 2 + 4).map(|it| (it, 0)));
    let sizes: Vec<(usize, usize)> = near.chain([(180_000, 0x123458)]).collect();
    let mut functions = "ssa_layer : u32 = 1\nvar memory : data(2000000, 8) = \"\"\n".to_string();
    let mut calls = "sum0 : i64 = conceal(0)\n".to_string();
    for (number, &(stores, offset)) in sizes.iter().enumerate() {
        functions += &skipping_function(&format!("f{number}"), stores, offset);
        calls += &format!("got{number} : i64 = call(f{number}, memory)\n");
        calls += &format!("sum{} : i64 = add(sum{number}, got{number})\n", number + 1);
    }
    let (count, expected) = (sizes.len(), 7 * sizes.len());
    let source = format!(
        "{functions}@entry\nmain : () -> i32 = {{ start : block = {{\n{calls}
            is_wrong : i32 = is_not_equal(sum{count}, {expected})
            _ : _ = return(is_wrong)
        }} }}"
    );
    let scratch = Scratch::with(&[("program.doir", &source)])?;
    check_each_build(&scratch, |ended| ended.with_status(0).map(drop))?;
    build(&scratch, "-o program")?;
    let listing = scratch.run(Path::new("riscv64-linux-gnu-objdump"), "-d program")?.stdout;
    let far_jumps = String::from_utf8(listing)?.matches("(t6) # ").count();
    ensure(far_jumps >= 2, "no branch was out of the reach of `jal`")
}

/// Under the stack's guard page lies other memory, which a frame without probes would land in.
fn a_huge_frame_meets_the_guard_page() -> Outcome {
    let program = |growth: &str| {
        format!(
            "ssa_layer : u32 = 1
            @extern\nmprotect : (p1: i64, p2: i64, p3: i32) -> i32
            deep : () -> i32 = {{ {growth}
                at : i64 = conceal(memory)
                _ : _ = store(at, 0, i32(7))
                back : i32 = load(at, 0)
                _ : _ = return(back)
            }} }}
            @entry\nmain : () -> i32 = {{ start : block = {{
                here : i64 = frame_address()
                page : i64 = bitwise_and(here, -4096)
                guard : i64 = add(page, -65536)
                before : i32 = call(deep)
                _ : i32 = call(mprotect, guard, 4096, 0)
                _ : i64 = call(write, 1, text, 3)
                after : i32 = call(deep)
                _ : _ = return(after)
            }} }}
            @extern\nwrite : (p1: i32, p2: i64, p3: i64) -> i64
            text : data(3, 1) = \"ran\""
        )
    };
    let fixed = "memory : i64 = slot(3000000, 8)\nstart : block = {";
    let dynamic = "start : block = {\nmemory : i64 = allocate_stack(3000000)";
    for growth in [fixed, dynamic] {
        let scratch = Scratch::with(&[("program.doir", &program(growth))])?;
        check_each_build(&scratch, |it| {
            it.with_stdout("ran")?.with_status(-libc::SIGSEGV).map(drop)
        })?;
    }
    Ok(())
}

/// Thread-local data under each model, atomics, tables and unwinding, in each kind of product.
fn our_halves_link_with_those_of_gcc() -> Outcome {
    let files = [
        ("library.c", include_str!("riscv64/library.c")),
        ("user.c", include_str!("riscv64/user.c")),
    ];
    let recipes = [
        "doir library.c user.c",
        "doir -c library.c; gcc library.o user.c",
        "doir -c library.c user.c; gcc -static library.o user.o",
        "gcc -c library.c; doir user.c library.o -latomic",
        "doir -S library.c user.c; gcc library.s user.s",
        "doir -fPIC -shared library.c -o it.so; gcc user.c ./it.so",
        "doir -fPIC -shared library.c -o it.so; doir user.c ./it.so",
        "doir -fPIC -c library.c; gcc -shared library.o -o it.so; doir user.c ./it.so",
        "doir -fPIC -S library.c; gcc -shared library.s -o it.so; gcc user.c ./it.so",
    ];
    for (recipe, level) in recipes.into_iter().zip(["-O2", "-O0"].into_iter().cycle()) {
        let scratch = Scratch::with(&files)?;
        for step in format!("{recipe} -o program").split("; ") {
            match step.split_once(' ').ok_or("a step names its compiler")? {
                ("gcc", flags) => gcc(&scratch, &format!("-funwind-tables {level} {flags}"))?,
                (_, flags) => {
                    let command = format!("cc --target riscv64 --verify {level} {flags}");
                    scratch.doir(&command)?.with_status(0)?
                }
            };
        }
        let expected = "1153 1153 149 180000 60000\n-1 11 106 1 33 44 55 66 -1 3\n";
        let checked = run_program(&scratch)?.with_status(0).and_then(|it| it.with_stdout(expected));
        checked.map_err(|it| format!("{recipe}: {}", it.message().unwrap_or_default()))?;
    }
    Ok(())
}
