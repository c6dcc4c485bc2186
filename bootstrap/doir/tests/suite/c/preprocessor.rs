//! `doir cc -E`, beside gcc's: the files in `tests/c_text`, odd bytes, headers and limits.

use std::fs;

use libtest_mimic::{Failed, Trial};

use super::machines::{command, text_of};
use crate::process::{Ended, Scratch};
use crate::{Outcome, ensure, files_under, name_of, trial, trials_of};

pub fn trials() -> Vec<Trial> {
    let mut trials = trials_of!(
        "c/preprocessor",
        &["gcc"],
        [
            line_ends_splices_and_odd_bytes,
            trigraphs_and_comments_follow_the_standard,
            folders_are_searched_in_order,
            macros_are_listed_as_they_were_defined,
            predefined_macros_have_the_values_of_gcc,
        ]
    );
    trials.extend(trials_of!(
        "c/preprocessor",
        &[],
        [
            a_guarded_file_is_read_once,
            errors_show_their_macros_and_includes,
            positions_survive_splices_and_preprocessing,
            warnings_follow_their_flags,
            limits_end_runaway_input,
            the_date_can_be_fixed,
        ]
    ));
    for path in files_under("tests/c_text") {
        trials.push(trial(name_of(&path), &["gcc"], move || {
            let name = text_of(path.file_name().ok_or("no name")?.as_ref());
            let scratch = Scratch::with(&[(&name, &fs::read_to_string(&path)?)])?;
            agrees_with_gcc(&scratch, &name)?;
            can_be_read_again(&scratch, &name)
        }));
    }
    trials
}

fn preprocess(scratch: &Scratch, arguments: &str) -> Result<String, Failed> {
    let ended = scratch.doir(&format!("cc -E {arguments}"))?.with_status(0)?;
    Ok(String::from_utf8_lossy(&ended.stdout).into_owned())
}

fn preprocess_with_gcc(scratch: &Scratch, arguments: &str) -> Result<String, Failed> {
    let ended = scratch.run("gcc".as_ref(), &format!("-E -w {arguments}"))?.with_status(0)?;
    Ok(String::from_utf8_lossy(&ended.stdout).into_owned())
}

/// Both must part the tokens by white space at the same places, and spell them alike.
fn agrees_with_gcc(scratch: &Scratch, arguments: &str) -> Outcome {
    let arguments = format!("-P {arguments}");
    let (ours, theirs) =
        (preprocess(scratch, &arguments)?, preprocess_with_gcc(scratch, &arguments)?);
    let words = |text: &str| -> Vec<String> {
        // Inside a string, each space counts.
        let marked = text.split('"').enumerate().map(|(index, part)| match index % 2 {
            0 => part.to_owned(),
            _ => part.replace("  ", " ␣"),
        });
        Vec::from_iter(marked).join("\"").split_whitespace().map(String::from).collect()
    };
    ensure(!theirs.trim().is_empty(), "gcc gave nothing to compare")?;
    ensure(words(&ours) == words(&theirs), format!("we gave\n{ours}\nand gcc gave\n{theirs}"))
}

fn can_be_read_again(scratch: &Scratch, name: &str) -> Outcome {
    preprocess(scratch, &format!("{name} -o once.i"))?;
    let (direct, again) =
        (preprocess(scratch, &format!("-P {name}"))?, preprocess(scratch, "-P once.i")?);
    ensure(direct.split_whitespace().eq(again.split_whitespace()), again)
}

fn line_ends_splices_and_odd_bytes() -> Outcome {
    let scratch = Scratch::with(&[])?;
    let text: &[u8] =
        b"\xef\xbb\xbf#def\\\nine A 1 \\\r\n+ 2\rA __LINE__\r\n/\\\n* \xff\x00\x80 *\\\n/ \
        \"a\\\nb\xfe\" +\\ \n+ __LINE__ // goes \\\non\n\x0c__LINE__\x0b\n\
        #define caf\\u00e9 3\ncaf\xc3\xa9 caf\\U000000E9 $a\n#if 1\n__LINE__\n#endif";
    scratch.write("odd.c", text)?;
    agrees_with_gcc(&scratch, "odd.c")
}

fn trigraphs_and_comments_follow_the_standard() -> Outcome {
    let text = "a ??( ??) ??< ??> ??! ??' ' ??-\n\"???=\" b??/\nc //* */ d\nu\"a\"\n";
    let scratch =
        Scratch::with(&[("a.c", text), ("b.c", "#if 1'000 == 1000\nseparated\n#endif\n")])?;
    for flag in ["-std=c89", "-std=c11", "-std=gnu11", "-trigraphs"] {
        agrees_with_gcc(&scratch, &format!("{flag} -Du=+ a.c"))?;
    }
    agrees_with_gcc(&scratch, "-std=c2x b.c")
}

fn folders_are_searched_in_order() -> Outcome {
    let next = "__FILE__\n#if __has_include_next(<a.h>)\n#include_next <a.h>\n#endif\n";
    let main = "#include \"a.h\"\n#define NAME <a.h>\n#include NAME\n#include \"inner/b.h\"\n\
        #include \"inner/../inner/b.h\"\nFORCED KEPT\n";
    let scratch = Scratch::with(&[
        ("main.c", main),
        ("quoted/a.h", next),
        ("user/a.h", next),
        ("system/a.h", next),
        ("after/a.h", "__FILE__\n"),
        ("inner/a.h", "beside __INCLUDE_LEVEL__ __BASE_FILE__\n"),
        ("inner/b.h", "#pragma once\n#include \"a.h\"\n"),
        ("forced.h", "forced\n#define FORCED KEPT\n"),
        ("macros.h", "dropped\n#define KEPT kept\n"),
    ])?;
    let folders = "-idirafter after -I system -isystem system -I user/ -Iuser -iquote quoted";
    agrees_with_gcc(&scratch, &format!("{folders} -include forced.h -imacros macros.h main.c"))
}

fn macros_are_listed_as_they_were_defined() -> Outcome {
    let text = "#define my_a(x,y...) #x x ## y y\n#define my_b\n#define my_c(...) [__VA_OPT__(a)]\n\
        #define my_gone 1\n#undef my_gone\n";
    let scratch = Scratch::with(&[("a.c", text)])?;
    let own = |text: String| {
        let mut lines =
            Vec::from_iter(text.lines().filter(|it| it.contains("my_")).map(String::from));
        lines.sort();
        lines
    };
    for flags in ["-dM -Dmy_d -Dmy_e(x)=x -Dmy_f -Umy_f a.c", "-dD a.c"] {
        let (ours, theirs) =
            (own(preprocess(&scratch, flags)?), own(preprocess_with_gcc(&scratch, flags)?));
        ensure(ours == theirs, format!("{ours:?} is not {theirs:?}"))?;
    }
    Ok(())
}

fn predefined_macros_have_the_values_of_gcc() -> Outcome {
    let scratch = Scratch::with(&[("empty.c", "")])?;
    let theirs = preprocess_with_gcc(&scratch, "-dM empty.c")?;
    let own = ["__doir__", "__GNUC", "__VERSION__", "__STDC_NO_", "__STDC_EMBED_"];
    // What is spelled otherwise must at least be equal.
    let mut assertions = String::new();
    for line in preprocess(&scratch, "-dM empty.c")?.lines() {
        if !theirs.lines().any(|it| it == line) && !own.iter().any(|name| line.contains(name)) {
            let (name, value) = line["#define ".len()..].split_once(' ').ok_or(line)?;
            assertions += &format!("_Static_assert({name} == {value}, \"{name}\");\n");
        }
    }
    scratch.write("check.c", assertions)?;
    command(&scratch, &["gcc", "-fsyntax-only", "check.c"])?.with_status(0).map(drop)
}

fn a_guarded_file_is_read_once() -> Outcome {
    let scratch = Scratch::with(&[
        ("guarded.h", "/* a */\n#if !defined(A)\n#define A\nguarded\n#endif // A\n"),
        ("after.h", "#ifndef B\n#define B\n#endif\nafter\n"),
        ("else.h", "#ifndef C\n#define C\n#else\nelse\n#endif\n"),
        ("all.h", "#include \"guarded.h\"\n#include \"after.h\"\n#include \"else.h\"\n"),
        ("a.c", "#include \"all.h\"\n#include \"all.h\"\n#undef A\n#include \"all.h\"\n"),
    ])?;
    let text = preprocess(&scratch, "-P a.c")?;
    ensure(text == "guarded\nafter\nafter\nelse\nguarded\nafter\nelse\n", text)?;
    let text = preprocess(&scratch, "a.c")?;
    ensure(text.matches("\"guarded.h\" 1").count() == 2, text)
}

fn errors_show_their_macros_and_includes() -> Outcome {
    let scratch = Scratch::with(&[
        (
            "a.c",
            "#define INNER(a) a ## +\n#define OUTER INNER(x)\n#include \"b.h\"\n#include <none>\n",
        ),
        ("b.h", "\n  OUTER\n"),
    ])?;
    let ended = scratch.doir("cc -E a.c -o a.i")?.with_status(1)?;
    let mut rest = ended.stderr.as_str();
    let chain = [
        "pasting", "b.h:2:3", "`INNER`", "a.c:1:23", "`OUTER`", "a.c:2:15", "included", "a.c:3:10",
    ];
    for part in chain {
        rest = rest.split_once(part).ok_or(format!("no {part} in\n{}", ended.stderr))?.1;
    }
    ended.saying("cannot find the file `none`")?;
    ensure(!scratch.path("a.i").exists(), "a failed run left its output")
}

fn positions_survive_splices_and_preprocessing() -> Outcome {
    let header = format!("int a; \\\r\n int\\\n b;\r\n{}  @\n", "\n".repeat(20));
    let scratch = Scratch::with(&[("a.c", "\n#include \"b.h\"\n\n   `\n"), ("b.h", &header)])?;
    preprocess(&scratch, "a.c -o a.i")?;
    for name in ["a.c", "a.i"] {
        let ended = scratch.doir(&format!("cc -fsyntax-only {name}"))?.with_status(1)?;
        ended.saying("b.h:24:3")?.saying("a.c:2:")?.saying("a.c:4:4")?;
    }
    Ok(())
}

fn warnings_follow_their_flags() -> Outcome {
    let scratch = Scratch::with(&[
        ("a.c", "#include <b.h>\n#warning it's old\n"),
        ("inner/b.h", "#define A 1\n#define A 1\n#define A 2\n"),
    ])?;
    let count = |ended: Ended| ended.stderr.matches("warning: ").count();
    for (flags, warnings) in [("-I inner", 2), ("-isystem inner", 1), ("-w -Werror -I inner", 0)] {
        let found = count(scratch.doir(&format!("cc -E {flags} a.c"))?.with_status(0)?);
        ensure(found == warnings, format!("{flags} gave {found} warnings"))?;
    }
    scratch.doir("cc -E -Werror -Iinner a.c")?.with_status(1)?.saying("#warning it's old").map(drop)
}

fn limits_end_runaway_input() -> Outcome {
    let nested = |open: &str, close: &str, count| open.repeat(count) + "a" + &close.repeat(count);
    let doubling = String::from_iter((0..60).map(|n| format!("#define M{n} M{0} M{0}\n", n + 1)));
    let cases = [
        ("#include __FILE__\n#include __FILE__\n".into(), "more than 200 deep"),
        (format!("#define F(x) x\n{}", nested("F(", ")", 1500)), "more than 1000 deep"),
        (nested("__has_builtin(", ")", 5000), "more than 1000 deep"),
        (format!("#if {}\n#endif\n", nested("(", ")", 100_000)), "more than 1000 deep"),
        (format!("#if {}\n#endif\n", nested("1?1:!", "", 100_000)), "more than 1000 deep"),
        (format!("{doubling}#define M60\nM0\n"), "takes more than"),
        (
            format!("#define F(x) G(x)\n#define G(x) x##x\n{}", nested("F(", ")", 60)),
            "takes more than",
        ),
        ("#error\n".repeat(1000), "after 100 errors"),
    ];
    for (text, message) in cases {
        Scratch::with(&[("a.c", &text)])?.doir("cc -E a.c")?.with_status(1)?.saying(message)?;
    }
    Ok(())
}

fn the_date_can_be_fixed() -> Outcome {
    let scratch = Scratch::with(&[("a.c", "__DATE__ __TIME__")])?;
    let doir = text_of(&crate::process::compiler());
    let ended =
        command(&scratch, &["env", "SOURCE_DATE_EPOCH=86461", &doir, "cc", "-E", "-P", "a.c"])?;
    ended.with_stdout("\"Jan  2 1970\" \"00:01:01\"\n").map(drop)
}
