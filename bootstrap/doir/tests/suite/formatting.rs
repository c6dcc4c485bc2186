//! The promises of `doir fmt`: its statuses, and which files it touches.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};

use libtest_mimic::Trial;

use crate::process::{self, Scratch, compiler};
use crate::{Outcome, ensure, trials_of};

const UNTIDY: &str = "a:=1+2\n";
const TIDY: &str = "a := 1 + 2\n";
const MALFORMED: &str = "a:=(1+\n";

pub fn trials() -> Vec<Trial> {
    trials_of!(
        "formatting",
        &[],
        [
            folders_are_searched,
            check_lists_and_writes_nothing,
            standard_input_goes_to_standard_output,
            bad_files_do_not_stop_the_others,
            marked_files_are_skipped,
            permissions_and_links_are_kept,
            a_tidy_file_is_not_replaced,
        ]
    )
}

fn holds(scratch: &Scratch, name: &str, text: &str) -> Outcome {
    ensure(scratch.read(name)? == text.as_bytes(), format!("{name} should hold {text:?}"))
}

fn folders_are_searched() -> Outcome {
    let scratch = Scratch::with(&[("a/b/c.doir", UNTIDY), ("a/d.txt", UNTIDY), ("e", UNTIDY)])?;
    symlink("..", scratch.path("a/b/cycle"))?;
    scratch.doir("fmt")?.with_status(2)?;
    scratch.doir("fmt a e")?.with_status(0)?.with_stdout("")?;
    holds(&scratch, "a/b/c.doir", TIDY)?;
    holds(&scratch, "a/d.txt", UNTIDY)?;
    holds(&scratch, "e", TIDY)
}

fn check_lists_and_writes_nothing() -> Outcome {
    let scratch = Scratch::with(&[("d/c.doir", UNTIDY), ("d/b.doir", TIDY), ("d/a.doir", UNTIDY)])?;
    scratch.doir("fmt --check d")?.with_status(1)?.with_stdout("d/a.doir\nd/c.doir\n")?;
    scratch.doir("fmt --check d/b.doir")?.with_status(0)?.with_stdout("")?;
    holds(&scratch, "d/a.doir", UNTIDY)
}

fn standard_input_goes_to_standard_output() -> Outcome {
    let scratch = Scratch::with(&[])?;
    let run = |arguments: &str, input: &str| {
        process::run(&compiler(), arguments.split(' '), &scratch.path(""), input.as_bytes())
    };
    run("fmt -", UNTIDY)?.with_status(0)?.with_stdout(TIDY)?;
    run("fmt -", TIDY)?.with_status(0)?.with_stdout(TIDY)?;
    run("fmt -", MALFORMED)?.with_status(1)?.with_stdout("")?.saying("<stdin>:1:")?;
    run("fmt --check -", UNTIDY)?.with_status(1)?.with_stdout("-\n")?;
    run("fmt --check -", TIDY)?.with_status(0)?.with_stdout("").map(drop)
}

fn bad_files_do_not_stop_the_others() -> Outcome {
    let scratch = Scratch::with(&[("a.doir", MALFORMED), ("b.doir", UNTIDY)])?;
    let ended = scratch.doir("fmt a.doir missing.doir b.doir")?.with_status(1)?;
    ended.saying("a.doir:1:")?.saying("cannot read `missing.doir`")?;
    scratch.doir("fmt --check a.doir")?.with_status(1)?.saying("a.doir:1:")?;
    holds(&scratch, "a.doir", MALFORMED)?;
    holds(&scratch, "b.doir", TIDY)
}

fn marked_files_are_skipped() -> Outcome {
    let (first, last) = (format!("// fmt: skip\r\n{MALFORMED}"), format!("{UNTIDY}// fmt: skip"));
    let scratch = Scratch::with(&[("a.doir", &first), ("b.doir", &last), ("c.doir", MALFORMED)])?;
    scratch.doir("fmt --check a.doir b.doir")?.with_status(0)?.with_stdout("")?;
    let ended = scratch.doir("fmt .")?.with_status(1)?.saying("c.doir")?;
    ended.require(|ended| !ended.stderr.contains("a.doir"), "no word of a.doir")?;
    holds(&scratch, "a.doir", &first)?;
    holds(&scratch, "b.doir", &last)
}

fn permissions_and_links_are_kept() -> Outcome {
    const MODE: u32 = 0o762;
    let scratch = Scratch::with(&[("a.doir", UNTIDY)])?;
    fs::set_permissions(scratch.path("a.doir"), Permissions::from_mode(MODE))?;
    symlink("a.doir", scratch.path("link.doir"))?;
    scratch.doir("fmt link.doir")?.with_status(0)?;
    holds(&scratch, "a.doir", TIDY)?;
    ensure(scratch.path("link.doir").is_symlink(), "the link was replaced")?;
    ensure(fs::metadata(scratch.path("a.doir"))?.mode() & 0o777 == MODE, "the mode changed")?;
    ensure(fs::read_dir(scratch.path(""))?.count() == 2, "a temporary file was left")
}

fn a_tidy_file_is_not_replaced() -> Outcome {
    let scratch = Scratch::with(&[("a.doir", TIDY)])?;
    let inode = || fs::metadata(scratch.path("a.doir")).map(|it| it.ino());
    let before = inode()?;
    scratch.doir("fmt a.doir")?.with_status(0)?;
    ensure(inode()? == before, "the file was replaced")
}
