//! The command line of `doir cc`.

use std::os::unix::fs::symlink;

use libtest_mimic::{Failed, Trial};

use super::machines::command;
use crate::process::{self, Scratch, compiler};
use crate::{NATIVE, Outcome, ensure, trials_of};

const MAIN: &str =
    "#include <stdio.h>\n#include \"b.h\"\nint main(void) { printf(\"%d\\n\", b()); }\n";
const OTHER: &str = "#include \"b.h\"\nint b(void) { return B; }\n";
const HEADER: &str = "#ifndef B\n#define B 7\n#endif\nint b(void);\n";

pub fn trials() -> Vec<Trial> {
    trials_of!(
        "c/driver",
        &[NATIVE, "gcc", "ar"],
        [
            sources_objects_and_libraries_link,
            assembly_is_what_gcc_assembles,
            assembly_goes_to_the_assembler,
            c_files_are_run_and_listed,
            preprocessed_text_gives_the_same_object,
            rules_are_those_of_gcc,
            response_files_and_standard_input_are_read,
            flags_change_the_language,
            questions_are_answered,
            wrong_command_lines_are_refused_by_name,
            an_error_spares_the_other_inputs,
            a_failed_build_keeps_the_old_output,
        ]
    )
}

fn sources() -> Result<Scratch, Failed> {
    Scratch::with(&[("a.c", MAIN), ("b.c", OTHER), ("b.h", HEADER)])
}

fn cc(scratch: &Scratch, arguments: &str) -> Outcome {
    scratch.doir(&format!("cc {arguments}"))?.cleanly().map(drop)
}

/// Links `a.out`, which must print the line.
fn prints(scratch: &Scratch, arguments: &str, line: &str) -> Outcome {
    cc(scratch, arguments)?;
    scratch.run(&scratch.path("a.out"), "")?.with_status(0)?.with_stdout(format!("{line}\n"))?;
    Ok(std::fs::remove_file(scratch.path("a.out"))?)
}

fn sources_objects_and_libraries_link() -> Outcome {
    let scratch = sources()?;
    prints(
        &scratch,
        "a.c b.c -Os -g -pipe -Wall -Wextra -pedantic -fno-strict-aliasing -pthread",
        "7",
    )?;
    cc(&scratch, "-c a.c b.c -D B=8")?;
    prints(&scratch, "a.o b.o -rdynamic -Wl,-z,now", "8")?;
    prints(&scratch, "b.c a.o -static", "7")?;
    command(&scratch, &["ar", "rc", "libb.a", "b.o"])?.with_status(0)?;
    prints(&scratch, "a.c -L. -lb", "8")?;
    cc(&scratch, "-shared -fPIC -DB=9 b.c -o libb.so")?;
    prints(&scratch, "a.c -L . -l b -Xlinker -rpath -Xlinker $ORIGIN", "9")?;
    scratch.doir("cc a.c")?.with_status(1)?.saying("`b")?;
    scratch.doir("cc a.c b.c b.c")?.with_status(1)?.saying("`b").map(drop)
}

fn assembly_is_what_gcc_assembles() -> Outcome {
    let scratch = sources()?;
    cc(&scratch, "-S -O2 a.c b.c")?;
    command(&scratch, &["gcc", "a.s", "b.s"])?.with_status(0)?;
    scratch.run(&scratch.path("a.out"), "")?.with_stdout("7\n").map(drop)
}

fn assembly_goes_to_the_assembler() -> Outcome {
    let scratch = sources()?;
    let body = |value| format!(".globl b\nb: movl ${value}, %eax\n# it's a comment\nret\n");
    scratch.write("plain.s", body("3"))?;
    scratch.write("macros.S", format!("#ifdef __ASSEMBLER__\n{}#endif\n", body("(B + 1)")))?;
    prints(&scratch, "a.c plain.s -Wa,--noexecstack", "3")?;
    cc(&scratch, "-c -DB=4 -MMD a.c macros.S -Wa,--noexecstack")?;
    prints(&scratch, "a.o macros.o", "5")?;
    ensure(scratch.read("macros.d")? == b"macros.o: macros.S\n", "the rule is wrong")?;
    let tokens = "#define LABEL(name) .L ## name\n.macro set_to value\nmovl $\\value, %eax\n.endm\n\
        .globl b\n.type b, @function\nb: jmp LABEL(c)\nd: ret\n\
        LABEL(c): set_to 2\naddl $B, %eax\njmp d@PLT\n";
    scratch.write("tokens.S", tokens)?;
    prints(&scratch, "a.c tokens.S -DB=4 -Wa,--noexecstack", "6")?;
    scratch.write("wrong.S", "#define A\nsparkle\n")?;
    scratch.doir("cc -c wrong.S")?.with_status(1)?.saying("wrong.S:2")?;
    ensure(!scratch.path("wrong.o").exists(), "a failed build left a file")
}

fn c_files_are_run_and_listed() -> Outcome {
    let text = "#include <stdio.h>\n#define NAME \"text\"\n\
        int main(int count, char **words) { while (*++words) puts(*words); return count; }\n";
    let scratch = Scratch::with(&[("a.c", text)])?;
    scratch.doir("run a.c -- one -O2")?.with_status(3)?.with_stdout("one\n-O2\n")?;
    scratch.doir("build --emit typed a.c -o listing")?.with_status(0)?;
    let listing = scratch.read_text("listing")?;
    ensure(listing.contains("var stdout") && !listing.contains("[5]u8"), listing)?;
    scratch.write("b.c", "int main(void) { __asm__(\"pause\"); }")?;
    scratch.doir("run b.c")?.with_status(1)?.saying("on this target, inline assembly").map(drop)
}

fn preprocessed_text_gives_the_same_object() -> Outcome {
    let text = "#include <stdlib.h>\n#define PACK _Pragma(\"pack(1)\")\n\
        PACK struct s { char a; long b; };\n#undef linux\n\
        int linux = sizeof(struct s) -/**/- __LINE__;\nchar bytes[] = {\n#embed \"b.h\"\n};\n";
    let scratch = sources()?;
    scratch.write("c.c", text)?;
    cc(&scratch, "-c c.c -o direct.o")?;
    cc(&scratch, "-E c.c -o c.i")?;
    cc(&scratch, "-c c.i")?;
    ensure(scratch.read("c.o")? == scratch.read("direct.o")?, "the objects differ")
}

fn rules_are_those_of_gcc() -> Outcome {
    let scratch = sources()?;
    scratch.write("a $.h", "")?;
    scratch.write("out/c.c", "#include \"../b.h\"\n#include <a $.h>\n#include <stdio.h>\n")?;
    scratch.write("out/made.h", "")?;
    scratch.write("d.c", "#include \"made.h\"\n")?;
    let cases = [
        ("-MM a.c -MF rule", "rule"),
        ("-MM -MP -I. out/c.c -o rule", "rule"),
        ("-MM -MG d.c -MT $(A) -MQ $(B) -MF rule", "rule"),
        ("-M -nostdinc -isystem out -include made.h b.c -MF rule", "rule"),
        ("-MMD -c -I. out/c.c", "c.d"),
        ("-MMD -MP -c b.c -o out/e.obj", "out/e.d"),
        ("-Wp,-MMD,rule -c b.c", "rule"),
    ];
    for (arguments, path) in cases {
        let take = || -> Result<String, Failed> {
            let text = scratch.read_text(path)?.replace(" \\\n", "");
            std::fs::remove_file(scratch.path(path))?;
            Ok(text.replace("\n\n", "\n"))
        };
        scratch.run("gcc".as_ref(), arguments)?.with_status(0)?;
        let theirs = take()?;
        cc(&scratch, arguments)?;
        let ours = take()?;
        ensure(ours == theirs, format!("{arguments} gave\n{ours}and not\n{theirs}"))?;
    }
    Ok(())
}

fn response_files_and_standard_input_are_read() -> Outcome {
    let scratch = sources()?;
    scratch.write("outer", "a.c\n@inner")?;
    scratch.write("inner", r#"'-DB=sizeof "a'\ b\"  "b".c"#)?;
    prints(&scratch, "@outer", "4")?;
    symlink(compiler(), scratch.path("doir-cc"))?;
    let arguments = ["-DB=5", "-xc", "-", "-x", "none", "a.c"];
    process::run(&scratch.path("doir-cc"), arguments, &scratch.path(""), OTHER.as_bytes())?
        .with_status(0)?;
    scratch.run(&scratch.path("a.out"), "")?.with_stdout("5\n").map(drop)
}

fn flags_change_the_language() -> Outcome {
    let scratch = sources()?;
    prints(&scratch, "a.c b.c -DB=(char)200", "-56")?;
    prints(&scratch, "a.c b.c -DB=(char)200 -funsigned-char", "200")?;
    prints(&scratch, "a.c b.c -DB=__STDC_VERSION__ -std=c99", "199901")?;
    prints(&scratch, "a.c b.c -DB=sizeof(__FILE__) -ffile-prefix-map=b=long", "7")?;
    prints(&scratch, "a.c b.c -DB=1 -UB", "7")?;
    scratch.doir("cc -c a.c -D_STDIO_H")?.with_status(0)?;
    let undeclared = "cc -c a.c -D_STDIO_H -Werror=implicit-function-declaration";
    scratch.doir(undeclared)?.with_status(1)?.saying("`printf` is called without")?;
    scratch.write("old.c", "[[deprecated]] int old(void);\nint new(void) { return old(); }\n")?;
    scratch.doir("cc -c old.c")?.with_status(0)?.saying("`old` is deprecated")?;
    cc(&scratch, "-c old.c -Werror -Wno-deprecated-declarations")?;
    scratch.write("tentative.h", "int shared;\n")?;
    prints(&scratch, "a.c b.c -include tentative.h -fcommon", "7")?;
    scratch.doir("cc a.c b.c -include tentative.h")?.with_status(1)?.saying("shared")?;
    cc(&scratch, "-shared -fvisibility=hidden b.c -o libb.so")?;
    scratch.doir("cc a.c -L. -lb")?.with_status(1)?;
    scratch.write("root/usr/include/stdio.h", "#error this root\n")?;
    scratch
        .doir("cc --sysroot=root -fsyntax-only a.c")?
        .with_status(1)?
        .saying("this root")
        .map(drop)
}

fn questions_are_answered() -> Outcome {
    let scratch = sources()?;
    scratch.doir("cc -dumpmachine")?.with_status(0)?.with_stdout("x86_64-linux-gnu\n")?;
    scratch.write("version.h", "__GNUC__ __GNUC_MINOR__ __GNUC_PATCHLEVEL__")?;
    let version = scratch.doir("cc -E -P version.h")?.text()?.replace(' ', ".");
    scratch.doir("cc -dumpversion")?.with_stdout(&version)?;
    scratch.doir("cc --version")?.with_stdout(format!("doir cc, compatible with gcc {version}"))?;
    scratch.doir("cc -v a.c b.c")?.saying("\n ld -L/usr/lib/x86_64-linux-gnu ")?;
    scratch.doir("cc -v")?.with_status(0)?.saying("Target: x86_64")?;
    scratch.doir("cc -v -E -Ihere b.c")?.saying("<...> search starts here:\n here\n").map(drop)
}

fn wrong_command_lines_are_refused_by_name() -> Outcome {
    let scratch = sources()?;
    scratch.write("loop", "@loop")?;
    let cases = [
        ("", "no input files"),
        ("a.c -o", "`-o` needs a value"),
        ("a.c --what", "no flag `--what`"),
        ("a.c -fshort-enums", "`-fshort-enums` is not supported"),
        ("a.c -m32", "`-m32` is not supported"),
        ("a.c -std=c++17", "`-std=c++17` is not supported"),
        ("-x c++ a.c", "`-x c++` is not supported"),
        ("a.cpp", "`a.cpp` is not C"),
        ("-c a.c b.c -o both.o", "several files"),
        ("a.c b.c -o ./b.c", "would overwrite"),
        ("@loop", "leads to itself"),
        ("@none", "cannot read `none`"),
    ];
    for (arguments, message) in cases {
        scratch.doir(&format!("cc {arguments}"))?.with_status(2)?.saying(message)?;
    }
    scratch.doir("cc -E b.c -DA=/* -DB=*/")?.with_status(1)?.saying("comment has no end")?;
    scratch.doir("cc -E b.c -include b.h\"//")?.with_status(1)?.saying("name of a header")?;
    scratch.doir("cc -c none.c")?.with_status(1)?.saying("cannot read `none.c`").map(drop)
}

fn an_error_spares_the_other_inputs() -> Outcome {
    let scratch = sources()?;
    scratch.write("wrong.c", "int b(void) { return 1; }\nint f(void) { return g; }")?;
    scratch.write("late.c", "int main(void) { return 1; }\n#error late\n")?;
    let ended = scratch.doir("cc -c -MD wrong.c b.c late.c a.c")?.with_status(1)?;
    ended.saying("`g` is not declared")?.saying("#error late")?;
    for name in ["wrong.o", "wrong.d", "late.o", "late.d"] {
        ensure(!scratch.path(name).exists(), format!("{name} was written"))?;
    }
    prints(&scratch, "a.o b.o", "7")
}

fn a_failed_build_keeps_the_old_output() -> Outcome {
    let scratch =
        Scratch::with(&[("a.c", "int f(void) { return g; }"), ("a.o", "old"), ("a.d", "old")])?;
    scratch.doir("cc -MD -c a.c")?.with_status(1)?;
    ensure(scratch.read("a.o")? == b"old" && scratch.read("a.d")? == b"old", "an output changed")
}
