//! The compilers that `make test-install` has installed with Cargo and from the archive, and the
//! cache of Cargo's. Nearly every test builds the compiler, so `make test` skips them.

use std::fs::{self, File};
use std::os::unix::fs::{FileExt, MetadataExt, PermissionsExt, chown, symlink};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use libtest_mimic::{Failed, Trial};

use crate::process::{Ended, Scratch};
use crate::{Outcome, ensure, repository, trials_of};

const PROGRAMS: [(&str, &str); 3] = [
    ("a.doir", "io := import(\"std/io\")\nmain : () = { io.print(\"hello\\n\") }\n"),
    ("a.c", "#include <stddef.h>\n#include <stdio.h>\nint main(void) { puts(\"hello\"); }\n"),
    ("a.lox", "print \"hello\";\n"),
];
const PROGRESS: &str = "building the compiler";
const AT_HOME: &str = "HOME=./home";
const CACHE: &str = "home/.cache/doir";
const NOBODY: u32 = 65534;

pub fn trials() -> Vec<Trial> {
    let trials = trials_of!(
        "installation",
        &[],
        [
            the_archive_works_wherever_it_is_moved,
            a_first_run_builds_the_image_that_make_does,
            help_needs_no_image,
            first_runs_at_once_build_once,
            a_killed_first_run_leaves_nothing,
            a_damaged_image_is_built_again,
            hidden_damage_is_found_after_a_fault,
            a_read_only_cache_gives_way,
            with_no_cache_it_still_works,
            a_first_run_that_fails_says_so,
        ]
    );
    let is_wanted = std::env::var_os("INSTALLATIONS").is_some();
    trials.into_iter().map(|trial| trial.with_ignored_flag(!is_wanted)).collect()
}

fn installed(path: &str) -> PathBuf {
    Path::new(&std::env::var_os("INSTALLATIONS").unwrap_or_default()).join(path)
}

fn made_image() -> std::io::Result<Vec<u8>> {
    fs::read(repository().join("build/lib/doir/compiler.image"))
}

/// A folder with the programs, Cargo's `doir` and the examples.
fn user() -> Result<Scratch, Failed> {
    let scratch = Scratch::with(&PROGRAMS)?;
    copy(&scratch, "cargo/bin/doir")?;
    copy(&scratch, "archive/examples")?;
    Ok(scratch)
}

/// Another process does it, since a file that this one holds open cannot be executed.
fn copy(scratch: &Scratch, path: &str) -> Outcome {
    let words = [Path::new("-R"), &installed(path), Path::new(".")];
    scratch.run_with("cp", words)?.with_status(0).map(drop)
}

/// The words with which `env` runs `./doir` after `prefix`, in which `=./` is the folder.
fn words(scratch: &Scratch, prefix: &str, arguments: &str) -> Vec<String> {
    let line = format!("-i TMPDIR=./tmp {prefix} ./doir {arguments}");
    let folder = format!("={}", scratch.path("").display());
    line.split_whitespace().map(|word| word.replace("=./", &folder)).collect()
}

fn doir(scratch: &Scratch, prefix: &str, arguments: &str) -> Result<Ended, Failed> {
    scratch.run_with("env", words(scratch, prefix, arguments))
}

/// Runs a program, and requires that the compiler is built first or that it is not.
fn greets(scratch: &Scratch, prefix: &str, builds: bool) -> Result<Ended, Failed> {
    let ended = doir(scratch, prefix, "run a.doir")?.with_status(0)?.with_stdout("hello\n")?;
    if builds { ended.saying(PROGRESS) } else { ended.require(|it| it.stderr.is_empty(), "quiet") }
}

fn files_in(scratch: &Scratch, folder: &str) -> Vec<PathBuf> {
    let listed = fs::read_dir(scratch.path(folder)).into_iter().flatten().flatten();
    listed.map(|entry| entry.path()).collect()
}

fn only_file_in(scratch: &Scratch, folder: &str) -> Result<PathBuf, Failed> {
    let [file] = files_in(scratch, folder).try_into().map_err(|all| format!("it has {all:?}"))?;
    Ok(file)
}

fn builds_each_language(scratch: &Scratch) -> Outcome {
    let lox = "--plugin examples/lox/lox.doir a.lox";
    for command in ["build a.doir", "cc a.c", &format!("build {lox}")] {
        doir(scratch, AT_HOME, &format!("{command} -o out"))?.with_status(0)?.with_stdout("")?;
        scratch.run(&scratch.path("out"), "")?.with_status(0)?.with_stdout("hello\n")?;
        fs::remove_file(scratch.path("out"))?;
    }
    doir(scratch, AT_HOME, &format!("run {lox}"))?.with_status(0)?.with_stdout("hello\n").map(drop)
}

fn the_archive_works_wherever_it_is_moved() -> Outcome {
    let scratch = Scratch::with(&PROGRAMS)?;
    copy(&scratch, "archive")?;
    fs::rename(scratch.path("archive"), scratch.path("new place"))?;
    symlink("new place/bin/doir", scratch.path("doir"))?;
    symlink("new place/examples", scratch.path("examples"))?;
    greets(&scratch, "", false)?;
    let script = scratch.read("new place/share/zsh/site-functions/_doir")?;
    doir(&scratch, "", "completions zsh")?.with_stdout(script)?;
    builds_each_language(&scratch)
}

fn a_first_run_builds_the_image_that_make_does() -> Outcome {
    let scratch = user()?;
    for old in ["image-1", "image-2", "image-3", "image-4", "image.new"] {
        scratch.write(&format!("{CACHE}/{old}"), "left by another version")?;
    }
    greets(&scratch, AT_HOME, true)?;
    let (kept, made) = (files_in(&scratch, CACHE), made_image()?);
    ensure(kept.len() == 3, format!("the cache has {kept:?}"))?;
    ensure(kept.iter().any(|it| fs::read(it).is_ok_and(|it| it == made)), "the images differ")?;
    greets(&scratch, AT_HOME, false)?;
    builds_each_language(&scratch)
}

fn help_needs_no_image() -> Outcome {
    let scratch = user()?;
    for (arguments, status) in [("--version", 0), ("--help", 0), ("help build", 0), ("biuld", 2)] {
        let expected = scratch.doir(arguments)?;
        let ended = doir(&scratch, AT_HOME, arguments)?.with_status(status)?;
        ended
            .with_stdout(expected.stdout)?
            .require(|it| it.stderr == expected.stderr, "the same")?;
    }
    ensure(!scratch.path("home").exists(), "the cache was touched")
}

fn first_runs_at_once_build_once() -> Outcome {
    let scratch = user()?;
    let compile = |n| doir(&scratch, AT_HOME, &format!("cc -c a.c -o {n}.o"))?.with_status(0);
    let ended = std::thread::scope(|scope| {
        let runs = [1, 2, 3, 4].map(|n| scope.spawn(move || compile(n)));
        Result::<Vec<_>, _>::from_iter(runs.map(|run| run.join().expect("a run does not panic")))
    })?;
    let builders = ended.iter().filter(|it| it.stderr.contains(PROGRESS)).count();
    ensure(builders == 1, format!("{builders} runs built the compiler"))?;
    only_file_in(&scratch, CACHE).map(drop)
}

fn a_killed_first_run_leaves_nothing() -> Outcome {
    let scratch = user()?;
    let mut command = Command::new("env");
    command.args(words(&scratch, AT_HOME, "run a.doir")).current_dir(scratch.path(""));
    let mut child = command.stderr(Stdio::piped()).spawn()?;
    let progress = std::io::BufReader::new(child.stderr.take().ok_or("it has no pipe")?);
    std::io::BufRead::lines(progress).nth(1).ok_or("there is no second step")??;
    child.kill()?;
    child.wait()?;
    ensure(files_in(&scratch, CACHE).is_empty() && !scratch.path("tmp").exists(), "it left files")?;

    // The next one also shows that a tool which reads JSON gets nothing else.
    scratch.write("wrong.doir", "x := y")?;
    let ended =
        doir(&scratch, AT_HOME, "check wrong.doir --message-format json")?.with_status(1)?;
    let report: serde_json::Value = serde_json::from_str(&ended.stderr)?;
    ensure(report["message"] == "unknown name `y`", ended.stderr)
}

fn a_damaged_image_is_built_again() -> Outcome {
    let scratch = user()?;
    greets(&scratch, AT_HOME, true)?;
    let (path, whole) = (only_file_in(&scratch, CACHE)?, made_image()?);
    // A copy that is sound is kept.
    fs::write(&path, &whole)?;
    greets(&scratch, AT_HOME, false)?;
    let mut flipped = whole.clone();
    flipped[whole.len() / 2] ^= 1;
    for damaged in [&whole[..whole.len() / 2], &vec![0; whole.len()], &flipped] {
        fs::write(&path, damaged)?;
        greets(&scratch, AT_HOME, true)?;
        ensure(fs::read(&path)? == whole, "the image was not replaced")?;
    }
    Ok(())
}

fn hidden_damage_is_found_after_a_fault() -> Outcome {
    let scratch = user()?;
    greets(&scratch, AT_HOME, true)?;
    let file = File::options().write(true).open(only_file_in(&scratch, CACHE)?)?;
    let status = file.metadata()?;
    // As a failing disk would, this leaves the time as it was. It hits the store's later columns.
    file.write_all_at(&vec![0xff; status.len() as usize / 4], status.len() / 4 * 3 - 1)?;
    file.set_modified(status.modified()?)?;
    doir(&scratch, AT_HOME, "run a.doir")?.with_status(70)?.saying("run the command again")?;
    greets(&scratch, AT_HOME, true).map(drop)
}

fn a_read_only_cache_gives_way() -> Outcome {
    let scratch = user()?;
    fs::create_dir_all(scratch.path(CACHE))?;
    fs::set_permissions(scratch.path(CACHE), fs::Permissions::from_mode(0o555))?;
    let (mut prefix, mut user) = (AT_HOME.to_owned(), scratch.path("").metadata()?.uid());
    // Nothing is read-only to the superuser.
    if user == 0 {
        ["", CACHE].iter().try_for_each(|it| chown(scratch.path(it), Some(NOBODY), None))?;
        (prefix, user) = (format!("{prefix} setpriv --reuid={NOBODY}"), NOBODY);
    }
    greets(&scratch, &prefix, true)?;
    only_file_in(&scratch, &format!("tmp/doir-{user}"))?;
    greets(&scratch, &prefix, false)?;
    greets(&scratch, &prefix.replace(AT_HOME, ""), false).map(drop)
}

fn with_no_cache_it_still_works() -> Outcome {
    let scratch = user()?;
    scratch.write("tmp", "a file in the place of a folder")?;
    // No draft can be written, as on a full disk.
    scratch.write(&format!("{CACHE}/image.new/file"), "")?;
    greets(&scratch, AT_HOME, true)?.saying("set XDG_CACHE_HOME")?;
    only_file_in(&scratch, CACHE).map(drop)
}

fn a_first_run_that_fails_says_so() -> Outcome {
    let scratch = user()?;
    let ended = doir(&scratch, &format!("{AT_HOME} prlimit --fsize=100000"), "run a.doir")?;
    ended.with_status(70)?.with_stdout("")?.saying("file too large")?.saying("first run")?;
    ensure(files_in(&scratch, CACHE).is_empty(), "it left files")
}
