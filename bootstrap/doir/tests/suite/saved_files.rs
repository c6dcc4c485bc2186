//! Files as people save them, in each language. Every harmless way of saving gives the clean file's
//! result, down to its columns, and each harmful one gets a single message that names the cause.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::{ffi::OsStrExt, fs::symlink};

use libtest_mimic::{Failed, Trial};

use crate::manual::shell;
use crate::process::Scratch;
use crate::{NATIVE, Outcome, ensure, repository, trial, trials_of};

/// In `text`, `é` stands only in comments, and `~` is a space at which characters get pasted.
struct Sample {
    file: &'static str,
    text: &'static str,
    command: &'static str,
    /// What the command prints for the clean file, among other things.
    shows: &'static [&'static str],
    /// The line and column of the `~`.
    place: &'static str,
}

const DOIR: &str = "// café\nio := import(\"std/io\")\n/* é\n*/ language \"C\" {\n\
    #define TWICE(x) \\\n (2 * (x))\nint line(void) { return TWICE(__LINE__); } // é\n}\n\
    main : () = {\n var n := 0\n io.print(\"{}\\n\",~line())\n /* é */ _ := 1 / n\n}\n";
const C: &str = "// café\n#define S(x) #x \\\n \"b\"\nint printf(const char *, ...);\n\
    int main(void) { /* é\n */ printf(\"%d %s\\n\",~__LINE__, S(a\nc));\n#warning here\n}\n";
const MLIR: &str = "// café\n#a = #x.y<a,\nb>\n\"x.y\"()~{a = #a} : () -> ()\n{-#\n#-}\n";

const SAMPLES: [Sample; 13] = [
    Sample {
        file: "a.doir",
        text: DOIR,
        command: "doir run a.doir",
        shows: &["14\n", "a.doir:12:15: division by zero"],
        place: "11:18",
    },
    Sample {
        file: "a.doir",
        text: DOIR,
        command: "doir build -g a.doir && cksum a",
        shows: &[" a\n"],
        place: "11:18",
    },
    Sample {
        file: "a.doir",
        text: "language \"C\" {\nint x;\n}\n/* a\n*/\nx  :=~1\n",
        command: "doir fmt a.doir && cat a.doir",
        shows: &["language \"C\" {\nint x;\n}\n/* a\n*/\nx := 1\n"],
        place: "6:6",
    },
    Sample {
        file: "a.doir",
        text: "// café\n@test\nt :~() = {}\n",
        command: "doir test .",
        shows: &["1 passed"],
        place: "3:4",
    },
    Sample {
        file: "a.c",
        text: C,
        command: "doir cc -g a.c && ./a.out && cksum a.out",
        shows: &["a.c:8:2", "6 a cb\n"],
        place: "6:22",
    },
    Sample {
        file: "a.h",
        text: C,
        command: "echo '#include \"a.h\"' > b.c; doir cc -E -w b.c > b.i && doir run b.c",
        shows: &["a.h:8:2", "6 a cb\n"],
        place: "6:22",
    },
    Sample {
        file: "a.doir",
        text: "language \"calc\" {\n# é\nx =~3\n}\nmain : () -> i32 = { i32(x) }\n",
        command: "doir run --plugin examples/calc/calc.doir a.doir; echo status $?",
        shows: &["status 3"],
        place: "3:4",
    },
    Sample {
        file: "A.CALC",
        text: "# café\nx = 3\n x *~2\n",
        command: "doir run --plugin examples/calc/calc.doir A.CALC",
        shows: &["6.0\n"],
        place: "3:5",
    },
    Sample {
        file: "a.lox",
        text: "// café\nprint \"a\nb\";\n print~-nil;\n",
        command: "doir run -O0 --plugin examples/lox/lox.doir a.lox",
        shows: &["a\nb\n", "[line 4]"],
        place: "4:7",
    },
    Sample {
        file: "a.json",
        text: "{\n \"a\":~[1, 2]\n}\n",
        command: "echo 'main : () = { import(\"std/io\").print(\"{}\", import(\"./a.json\").a) }' \
            > b.doir; doir run --plugin examples/json/json.doir b.doir",
        shows: &["[1, 2]"],
        place: "2:6",
    },
    Sample {
        file: "a.mlir",
        text: MLIR,
        command: "doir mlir a.mlir",
        shows: &["#a = #x.y<a,\nb>\n", "{-#\n#-}"],
        place: "4:8",
    },
    Sample {
        file: "a.s",
        text: "// café\n.constant text\n.string \"“\"\n.function main\n load_immediate~a0, 7\n return results(1)\n",
        command: "doir mizu run a.s; echo status $?",
        shows: &["status 7"],
        place: "5:16",
    },
    Sample {
        file: "a.rsp",
        text: "-E\n-P -DX=5\nb.c\n",
        command: "echo X > b.c; doir cc @a.rsp",
        shows: &["5\n"],
        place: "",
    },
];

pub fn trials() -> Vec<Trial> {
    let named = |(number, sample): (usize, &'static Sample)| {
        let name = format!("saved_files/{number} {}", sample.file);
        trial(name, &[NATIVE], || sample.reads_alike().and_then(|()| sample.names_causes()))
    };
    let others = trials_of!(
        "saved_files",
        &[NATIVE],
        [
            pasted_c_is_named,
            pasted_flags_and_strange_files_are_named,
            paths_hold_any_bytes,
            imports_follow_links,
            outputs_go_through_links
        ]
    );
    SAMPLES.iter().enumerate().map(named).chain(others).collect()
}

/// What a line of the shell prints, without the lines of source that diagnostics draw.
fn printed(scratch: &Scratch, line: &str) -> Result<String, Failed> {
    let bytes = shell(scratch, line)?.stdout;
    let text = String::from_utf8_lossy(&bytes);
    Ok(text.split_inclusive('\n').filter(|line| !line.contains('│')).collect())
}

fn fails_once(printed: &str, parts: &[&str]) -> Outcome {
    let is_named = parts.iter().all(|part| printed.contains(part));
    ensure(is_named && printed.matches("error").count() == 1, format!("{parts:?} in\n{printed}"))
}

fn utf_16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(to_bytes).collect()
}

impl Sample {
    fn scratch(&self) -> Result<Scratch, Failed> {
        let scratch = Scratch::with(&[])?;
        symlink(repository().join("examples"), scratch.path("examples"))?;
        Ok(scratch)
    }

    fn run(&self, scratch: &Scratch, bytes: impl AsRef<[u8]>) -> Result<String, Failed> {
        scratch.write(self.file, bytes)?;
        printed(scratch, self.command)
    }

    fn reads_alike(&self) -> Outcome {
        let (scratch, clean) = (self.scratch()?, self.text.replace('~', " "));
        let expected = self.run(&scratch, &clean)?;
        ensure(self.shows.iter().all(|it| expected.contains(it)), &expected)?;
        let in_latin_1 = Vec::from_iter(clean.split('é').map(str::as_bytes)).join(&0xe9);
        let variants = [
            ("a mark and CRLF", format!("\u{feff}{clean}").replace('\n', "\r\n").into_bytes()),
            ("CR", clean.replace('\n', "\r").into()),
            ("tabs", self.text.replace('~', "\t").replace("\n ", "\n\t").into()),
            ("no last line end", clean.trim_end().into()),
            ("Latin-1", in_latin_1),
        ];
        variants.into_iter().try_for_each(|(name, bytes)| {
            let found = self.run(&scratch, bytes)?;
            ensure(found == expected, format!("with {name}:\n{found}\nand not:\n{expected}"))
        })
    }

    fn names_causes(&self) -> Outcome {
        let (scratch, clean) = (self.scratch()?, self.text.replace('~', " "));
        let marked = format!("\u{feff}{clean}");
        for bytes in [utf_16(&marked, u16::to_le_bytes), utf_16(&clean, u16::to_be_bytes)] {
            fails_once(&self.run(&scratch, bytes)?, &[self.file, "is saved as UTF-16"])?;
        }
        let pasted = [
            ("\u{a0}\u{a0}", "no-break space (U+00A0)"),
            ("\u{200b} ", "invisible character (U+200B)"),
            ("“a; b”", "curly quote `“`"),
            ("–", "dash `–`"),
        ];
        let place = format!("{}:{} ", self.file, self.place);
        pasted.into_iter().filter(|_| !self.place.is_empty()).try_for_each(|(text, cause)| {
            fails_once(&self.run(&scratch, self.text.replace('~', text))?, &[cause, &place])
        })
    }
}

fn pasted_c_is_named() -> Outcome {
    let scratch = Scratch::with(&[])?;
    for (text, cause, place) in [
        ("#include “stdio.h”\nint x = EOF;", "curly quote", "1:10"),
        ("#include\u{a0}<stdio.h>\nint x = EOF;", "no-break space", "1:9"),
        ("#define N\u{2003}1\nint x = N;", "Unicode space (U+2003)", "1:10"),
        ("#if 1 – 1\n#endif", "dash", "1:7"),
        ("char *s = \"a”;\nint x;", "curly quote `”`", "1:13"),
        ("int f(void) { re\u{200b}turn 0; }", "invisible character", "1:17"),
        ("int a;\n\u{feff}int b;", "byte order mark", "2:1"),
    ] {
        scratch.write("a.c", text)?;
        fails_once(&printed(&scratch, "doir cc -c a.c")?, &[cause, &format!("a.c:{place} ")])?;
    }
    scratch.write("a.c", "#if 0\n“\n#endif\nchar *a\u{200c}b = \"“\u{a0}”\"; // ’")?;
    scratch.doir("cc -c a.c")?.with_status(0).map(drop)
}

fn pasted_flags_and_strange_files_are_named() -> Outcome {
    let scratch = Scratch::with(&[("a.c", "int main(void) {}"), ("a.lox", "print 1;")])?;
    scratch.doir("cc –O2 a.c")?.saying("`–O2` starts with an unexpected dash")?;
    scratch.doir("build a.c —o a")?.saying("`—o` starts with an unexpected dash")?;
    scratch.doir("run a.lox")?.saying("no front end for `.lox` files is loaded").map(drop)
}

const IMPORTER: &str = "main : () -> i32 = { import(\"../shared\").n + import(\"./near.c\").n }";
const TREE: [(&str, &str); 7] = [
    ("real/src/main.doir", IMPORTER),
    ("real/src/main.c", "#include \"../shared.h\"\n#include \"near.c\"\nint main(){return N + n;}"),
    ("real/src/near.c", "int n = 2;"),
    ("real/shared.doir", "export n : i32 = 40"),
    ("real/shared.h", "#pragma once\nenum { N = 40 };"),
    // Going up from a link by its name alone would find these.
    ("shared.doir", "export n : i32 = 0"),
    (
        "both.doir",
        "main : () -> i32 = {\n import(\"./folder/near.c\").n = 42\n \
        import(\"./real/src/near.c\").n\n}",
    ),
];

fn paths_hold_any_bytes() -> Outcome {
    let scratch = Scratch::with(&TREE)?;
    fs::rename(scratch.path("real"), scratch.path("").join(OsStr::from_bytes(b"r \xe9 \xc3\xa9")))?;
    let line = "for file in r*/src/main.*; do doir run \"$file\"; echo $?; \
        doir build -g \"$file\" -o \"$file.x\" && \"./$file.x\"; echo $?; done";
    shell(&scratch, line)?.with_stdout("42\n".repeat(4)).map(drop)
}

fn imports_follow_links() -> Outcome {
    let scratch = Scratch::with(&TREE)?;
    symlink("real/src", scratch.path("folder"))?;
    symlink("folder/main.doir", scratch.path("link.doir"))?;
    symlink("folder/main.c", scratch.path("link.c"))?;
    let files = ["folder/main.doir", "link.doir", "folder/main.c", "link.c", "both.doir"];
    files.iter().try_for_each(|it| scratch.doir(&format!("run {it}"))?.with_status(42).map(drop))
}

fn outputs_go_through_links() -> Outcome {
    let scratch = Scratch::with(&[("real/a.doir", "main : () -> i32 = {  42 }")])?;
    symlink("real/a.doir", scratch.path("a.doir"))?;
    symlink("real/new", scratch.path("a"))?;
    let line = "doir fmt a.doir; doir build a.doir; test -L a -a -L a.doir && real/new; echo $?; \
        cat real/a.doir";
    shell(&scratch, line)?.with_stdout("42\nmain : () -> i32 = { 42 }\n")?;
    scratch.doir("build real/a.doir -o a.doir")?.saying("would overwrite the input").map(drop)
}
