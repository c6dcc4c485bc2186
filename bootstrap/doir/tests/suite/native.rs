//! The x86-64 back end and its executables, with binutils and the C compiler as judges.

use std::path::Path;

use libtest_mimic::{Failed, Trial};

use crate::process::{Scratch, compiler};
use crate::{NATIVE, Outcome, ensure, repository, trials_of};

const SEGMENTATION_FAULT: i32 = -libc::SIGSEGV;

pub fn trials() -> Vec<Trial> {
    let trials = [
        trials_of!("native", &[NATIVE, "objdump"], [the_encoder_agrees_with_the_assembler]),
        trials_of!(
            "native",
            &[NATIVE, "readelf"],
            [executables_are_well_formed_and_hardened, imports_ask_for_current_versions]
        ),
        trials_of!("native", &[NATIVE, "cc"], [c_and_doir_call_each_other]),
        trials_of!("native", &[NATIVE], [constants_are_read_only, zeros_take_no_room_in_the_file]),
    ];
    trials.into_iter().flatten().collect()
}

/// A folder in which `source` has been built as `program`.
fn built(source: &str) -> Result<Scratch, Failed> {
    let scratch = Scratch::with(&[("program.doir", source)])?;
    scratch.doir("build program.doir -o program --verify")?.with_status(0)?;
    Ok(scratch)
}

/// What a tool prints, provided that it complains of nothing.
fn output_of(scratch: &Scratch, tool: &str, arguments: &str) -> Result<String, Failed> {
    scratch.run(Path::new(tool), arguments)?.cleanly()?.text()
}

/// The assembler may choose another encoding, so the two are compared as objdump reads them.
fn the_encoder_agrees_with_the_assembler() -> Outcome {
    let scratch = Scratch::with(&[("encoder.doir", include_str!("encoder.doir"))])?;
    let root = repository().to_str().ok_or("the repository's path is not UTF-8")?;
    let arguments = ["seed", "--root", root, "encoder.doir", "--run"];
    let ended = scratch.run_with(compiler(), arguments)?.with_status(0)?;
    scratch.write("code.s", ended.stdout)?;
    output_of(&scratch, "as", "code.s -o code.o")?;

    let instructions = |file: &str| -> Result<Vec<String>, Failed> {
        let listing = output_of(&scratch, "objdump", &format!("--no-show-raw-insn {file}"))?;
        let texts = listing.lines().filter_map(|line| line.split_once(":\t")).map(|it| it.1);
        let is_padding = |text: &&str| text.starts_with("nop") || *text == "xchg   %ax,%ax";
        Ok(texts.filter(|text| !is_padding(text)).map(String::from).collect())
    };
    output_of(&scratch, "objcopy", "-O binary -j .text code.o theirs.bin")?;
    let ours = instructions("-D -b binary -m i386:x86-64 code.bin")?;
    let theirs = instructions("-D -b binary -m i386:x86-64 theirs.bin")?;
    for (ours, theirs) in ours.iter().zip(&theirs) {
        ensure(ours == theirs, format!("`{theirs}` was encoded as `{ours}`"))?;
    }
    ensure(ours.len() == theirs.len() && ours.len() > 100_000, "some instructions are missing")
}

fn executables_are_well_formed_and_hardened() -> Outcome {
    let scratch = built(include_str!("../../../../tests/programs/comptime.doir"))?;
    let report = output_of(&scratch, "readelf", "--all --wide program")?;
    let has_line =
        |words: &[&str]| report.lines().any(|line| words.iter().all(|word| line.contains(word)));
    ensure(has_line(&["FLAGS_1", "PIE"]), "it is not position-independent")?;
    ensure(has_line(&["BIND_NOW"]) && has_line(&["GNU_RELRO"]), "its tables stay writable")?;
    ensure(has_line(&["GNU_STACK", " RW "]), "its stack is executable")?;
    ensure(!has_line(&["LOAD", "WE "]), "a segment is writable and executable")?;
    ensure(has_line(&["FUNC", "crc32"]), "its functions have no names")
}

fn imports_ask_for_current_versions() -> Outcome {
    let scratch = built(
        r#"
        @extern("memcpy")
        memcpy : (to: *f64, from: *f64, size: usize) -> *f64
        @extern("pow", library = "m")
        pow : (x: f64, y: f64) -> f64
        main : () -> i32 = {
            var numbers := [pow(2.0, 5.0), 0.0]
            return i32(memcpy(&numbers[1], &numbers[0], size_of(f64)).*)
        }"#,
    )?;
    scratch.run(&scratch.path("program"), "")?.with_status(32)?;
    let report = output_of(&scratch, "readelf", "--dyn-syms --wide program")?;
    let are_current = report.contains("memcpy@GLIBC_2.14") && report.contains("pow@GLIBC_2.29");
    ensure(are_current, report)
}

fn c_and_doir_call_each_other() -> Outcome {
    let files = [("peer.c", include_str!("peer.c")), ("peer.doir", include_str!("peer.doir"))];
    let scratch = Scratch::with(&files)?;
    output_of(&scratch, "cc", "-O2 -shared -fPIC peer.c -o libpeer.so")?;
    for level in ["-O0", "-O2"] {
        scratch.doir(&format!("build peer.doir -o program --verify {level}"))?.with_status(0)?;
        scratch.run(&scratch.path("program"), "")?.with_status(0)?.with_stdout("agreed\n")?;
    }
    Ok(())
}

fn constants_are_read_only() -> Outcome {
    for (constant, value) in [("[1, 2]", "3"), (r#"["with", "pointers"]"#, r#""changed""#)] {
        let scratch = built(&format!(
            "table := {constant}
            @no_inline
            overwrite : (T: deduced type, items: []T) = {{ items[0] = {value} }}
            main : () = {{ overwrite(table[..]) }}"
        ))?;
        scratch.run(&scratch.path("program"), "")?.with_status(SEGMENTATION_FAULT)?;
    }
    Ok(())
}

fn zeros_take_no_room_in_the_file() -> Outcome {
    const SIZE: usize = 1 << 24;
    let scratch = built(&format!(
        "var bytes : [{SIZE}]u8
        main : () -> i32 = {{ bytes[{SIZE} - 1] += 7; return bytes[0] + bytes[{SIZE} - 1] }}"
    ))?;
    scratch.run(&scratch.path("program"), "")?.with_status(7)?;
    ensure(scratch.read("program")?.len() < SIZE / 100, "the zeros are in the file")
}
