//! `doir doc`, on the modules in the folder `documentation` and on the library.

use std::fs;
use std::io::Write;
use std::path::PathBuf;

use goldenfile::Mint;
use libtest_mimic::Trial;

use crate::process::{self, Scratch, compiler};
use crate::{Outcome, ensure, repository, trials_of};

const SAMPLES: &str = "bootstrap/doir/tests/suite/documentation";
const ONE_EXPORT: &str = "/// Twice `n`.\nexport double : (n: i64) -> i64 = { return 2 * n }\n";
const ITS_SECTION: &str = "\n## `double`\n\n```doir\ndouble : (n: i64) -> i64\n```\n\nTwice `n`.\n";

pub fn trials() -> Vec<Trial> {
    trials_of!(
        "documentation",
        &[],
        [
            a_folder_is_described,
            text_stays_text,
            any_bytes_stay_text,
            a_file_is_read_however_it_was_saved,
            a_folder_gets_a_page_for_each_module,
            a_module_of_the_library_needs_no_sources,
            mistakes_are_refused,
        ]
    )
}

fn samples() -> PathBuf {
    repository().join(SAMPLES)
}

fn matches_golden(input: &str, golden: &str) -> Outcome {
    let ended = process::run(&compiler(), ["doc", input], &samples(), b"")?.with_status(0)?;
    let mut mint = Mint::new(samples());
    Ok(mint.new_goldenfile(golden)?.write_all(&ended.stdout)?)
}

fn a_folder_is_described() -> Outcome {
    matches_golden("geometry", "geometry.md")
}

fn text_stays_text() -> Outcome {
    matches_golden("text.doir", "text.md")
}

fn any_bytes_stay_text() -> Outcome {
    let scratch = Scratch::with(&[])?;
    scratch.write("in/a (1)#\n.doir", b"/// caf\xe9 \x1b[2J\nexport n := 1")?;
    scratch.doir("doc in -o out/")?.with_status(0)?;
    let page = scratch.read_text("out/a (1)#\n.md")?;
    ensure(
        page.starts_with("# ` a (1)#  `\n") && page.ends_with("caf\u{fffd} \u{fffd}\\[2J\n"),
        &page,
    )?;
    let index = scratch.read_text("out/index.md")?;
    ensure(index.ends_with("- [` a (1)#  `](a%20%281%29%23%0A.md)\n"), index)
}

fn a_file_is_read_however_it_was_saved() -> Outcome {
    let clean = format!("// Sums.\n// Of numbers.\n{ONE_EXPORT}");
    let expected = format!("# `a`\n\nSums.\nOf numbers.\n{ITS_SECTION}");
    for text in [clean.replace('\n', "\r\n"), clean.replace('\n', "\r"), format!("\u{feff}{clean}")]
    {
        Scratch::with(&[("a.doir", &text)])?.doir("doc ./a.doir")?.with_stdout(&expected)?;
    }
    Ok(())
}

fn a_folder_gets_a_page_for_each_module() -> Outcome {
    let text = format!("// Sums. Of numbers.\n{ONE_EXPORT}");
    let scratch = Scratch::with(&[("src/a.doir", ONE_EXPORT), ("src/deep/b.doir", &text)])?;
    for spelling in ["src", "./src/", "src//."] {
        scratch.doir(&format!("doc {spelling} -o out/"))?.with_status(0)?.with_stdout("")?;
        ensure(scratch.read("out/a.md")? == format!("# `a`\n{ITS_SECTION}").as_bytes(), spelling)?;
        ensure(scratch.path("out/deep/b.md").is_file(), spelling)?;
        let index = scratch.read_text("out/index.md")?;
        ensure(index.ends_with("- [`a`](a.md)\n- [`deep/b`](deep/b.md)\n  Sums.\n"), index)?;
        fs::remove_dir_all(scratch.path("out"))?;
    }
    scratch.doir("doc src/a.doir -o a.md")?.with_status(0)?;
    ensure(scratch.read("a.md")? == format!("# `a`\n{ITS_SECTION}").as_bytes(), "one page")
}

fn a_module_of_the_library_needs_no_sources() -> Outcome {
    let scratch = Scratch::with(&[])?;
    let page = scratch.doir("doc std/list")?.with_status(0)?.text()?;
    ensure(page.contains("- `pop : (self: *Self) -> Option(T)`\n  Removes the last"), &page)?;
    ensure(!page.contains("capacity") && !page.contains("std/map"), &page)?;
    let all = scratch.doir("doc")?.with_status(0)?.text()?;
    ensure(all.contains(&page) && all.contains("# `compiler/driver`"), "the whole library")?;
    let part = scratch.doir("doc std")?.with_status(0)?.text()?;
    ensure(part.contains(&page) && !part.contains("# `compiler/"), "only `std`")
}

fn mistakes_are_refused() -> Outcome {
    let scratch = Scratch::with(&[
        ("a.doir", ONE_EXPORT),
        ("wrong.doir", "export n : Missing = 1"),
        ("a.c", "int n;"),
        ("programs/main.doir", "main : () = {}"),
        ("clash/index.doir", ONE_EXPORT),
        ("old.md", "old"),
    ])?;
    let cases = [
        ("std/lst", 1, "did you mean `std/list`?"),
        ("compiler/sema/sema", 1, "is internal"),
        ("./missing.doir", 1, "cannot read"),
        ("wrong.doir -o old.md", 1, "unknown name `Missing`"),
        ("a.c", 1, "reads only DOIR"),
        ("programs", 1, "exports anything"),
        ("clash -o out/", 1, "would replace the index"),
        ("a.doir -o a.doir/under/", 1, "cannot write"),
        ("a.doir -o a.doir", 2, "would overwrite the input"),
        ("a.doir wrong.doir", 2, "takes one file"),
    ];
    for (arguments, status, message) in cases {
        scratch.doir(&format!("doc {arguments}"))?.with_status(status)?.saying(message)?;
    }
    ensure(scratch.read("old.md")? == b"old" && !scratch.path("out").exists(), "no output")
}
