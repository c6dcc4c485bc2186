//! What a release promises: the public names and commands, the files that users have stored, and
//! a warning for whatever is not promised. The lists and the files are in `tests/compatibility`.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use libtest_mimic::{Failed, Trial};

use crate::process::{self, Ended, Scratch, compiler};
use crate::promises::{self, Difference};
use crate::{NATIVE, Outcome, ensure, files_under, name_of, repository, trials_of};

const SOURCES: &str = "bootstrap/doir/tests/suite/compatibility";
const REFERENCE: &str = "docs/reference";
const STORED_DOIR: &str = "version_1_doir.hex";
const STORED_C: &str = "version_1_c.hex";
const DOIR_PRINTS: &str =
    "---words 0 1\nFrozen frozen\none two\n0 -2\nthread\n1 1\n-2 4.00 3 2 5 6 7\n";
const C_PRINTS: &str = "before\nword riv 1 5 6 3.5\nleaving\nafter\n";

/// The internal modules that C and MLIR may import. None of them reaches the program that is being
/// compiled: they read flags, find and quote files, run tools, do arithmetic, or say what is being
/// worked on.
const PLAIN_HELPERS: [&str; 8] = [
    "compiler/command_line/",
    "compiler/ir/tasks",
    "compiler/print/make_names",
    "compiler/system/",
    "compiler/tools",
    "std/internal/mlir_runtime",
    "std/internal/saved_text",
    "std/internal/wide_",
];

pub fn trials() -> Vec<Trial> {
    let anywhere = trials_of!(
        "compatibility",
        &[],
        [
            the_library_keeps_its_promises,
            the_commands_keep_their_promises,
            a_list_only_grows,
            the_reference_is_up_to_date,
            what_is_not_promised_gets_a_warning,
            the_examples_use_what_is_public,
            the_built_in_parts_use_what_is_public,
            the_built_in_languages_import_what_is_public,
            a_stored_program_makes_every_system_call,
        ]
    );
    let native = trials_of!(
        "compatibility",
        &[NATIVE],
        [a_stored_doir_program_runs, a_stored_c_program_runs]
    );
    anywhere.into_iter().chain(native).collect()
}

fn source(name: &str) -> PathBuf {
    repository().join(SOURCES).join(name)
}

fn check(path: &Path, more: &[&Path]) -> Result<Ended, Failed> {
    let arguments = ["check", "--message-format=json"].map(Path::new).into_iter();
    process::run(
        &compiler(),
        arguments.chain([path]).chain(more.iter().copied()),
        repository(),
        b"",
    )
}

/// What one of the compiler interfaces in the folder prints.
fn listed_by(interface: &str) -> Result<String, Failed> {
    let ended =
        check("examples/hello.doir".as_ref(), &["--interface".as_ref(), &source(interface)]);
    Ok(String::from_utf8(ended?.with_status(0)?.stdout)?)
}

/// The list's maker also refuses a public name with no doc comment.
fn the_library_keeps_its_promises() -> Outcome {
    Ok(promises::check("library.txt", &listed_by("names.doir")?)?)
}

fn the_commands_keep_their_promises() -> Outcome {
    let mut variables = BTreeSet::new();
    let folders = ["selfhost", "backends", "bootstrap/doir/src", "bootstrap/mizu/src"];
    for path in folders.map(files_under).concat() {
        let text = fs::read_to_string(path)?;
        for call in ["environment(\"", "environment_variable(\"", "env::var(\"", "env::var_os(\""] {
            let names = text.split(call).skip(1).filter_map(|rest| rest.split('"').next());
            variables.extend(names.map(|name| format!("${name}\n")));
        }
    }
    let today = listed_by("commands.doir")? + &String::from_iter(variables);
    Ok(promises::check("commands.txt", &today)?)
}

fn a_list_only_grows() -> Outcome {
    let compare = |today| promises::compare("list", "a\nb\n", today);
    ensure(compare("b\na\n").is_ok(), "the order does not matter")?;
    ensure(
        matches!(compare("a\nb\nc\n"), Err(Difference::Added(it)) if it.contains("+ c")),
        "new",
    )?;
    ensure(matches!(compare("a\nc\n"), Err(Difference::Broken(it)) if it.contains("- b")), "gone")
}

fn the_reference_is_up_to_date() -> Outcome {
    let scratch = Scratch::with(&[])?;
    let fresh = if promises::is_updating() {
        fs::remove_dir_all(repository().join(REFERENCE))?;
        repository().join(REFERENCE)
    } else {
        scratch.path("reference")
    };
    fs::create_dir(&fresh)?;
    let arguments = [Path::new("doc"), "-o".as_ref(), &fresh];
    process::run(&compiler(), arguments, repository(), b"")?.with_status(0)?;
    let pages_in = |folder: &Path| {
        let page = |path: PathBuf| {
            (path.strip_prefix(folder).ok().map(Path::to_owned), fs::read(path).ok())
        };
        BTreeSet::from_iter(files_under(folder.to_str().unwrap_or_default()).into_iter().map(page))
    };
    let (written, kept) = (pages_in(&fresh), pages_in(&repository().join(REFERENCE)));
    let stale =
        BTreeSet::from_iter(written.symmetric_difference(&kept).filter_map(|it| it.0.as_ref()));
    ensure(stale.is_empty(), format!("{REFERENCE} is stale; UPDATE_GOLDENFILES=1 renews {stale:?}"))
}

/// The file, the line and the text of each report.
fn reports_of(ended: &Ended) -> Result<Vec<(String, u64, String)>, Failed> {
    let mut reports = Vec::new();
    for line in ended.stderr.lines().filter(|line| line.starts_with('{')) {
        let report: serde_json::Value = serde_json::from_str(line)?;
        let text = |field: &str| report[field].as_str().unwrap_or_default().to_owned();
        reports.push((text("file"), report["line"].as_u64().unwrap_or(0), text("message")));
    }
    Ok(reports)
}

fn what_is_not_promised_gets_a_warning() -> Outcome {
    let path = source("internal.doir");
    let reports = reports_of(&check(&path, &[])?.with_status(0)?)?;
    let text = fs::read_to_string(&path)?;
    let marked = text
        .lines()
        .zip(1..)
        .filter_map(|(it, line)| Some((line, it.split_once("// warning: ")?.1)));
    let marked = Vec::from_iter(marked);
    let is_met =
        |((file, line, message), (marked_line, start)): (&(String, u64, String), &(u64, &str))| {
            Path::new(file) == path && line == marked_line && message.starts_with(start)
        };
    let are_met = reports.len() == marked.len() && reports.iter().zip(&marked).all(is_met);
    ensure(are_met, format!("expected {marked:#?}\nbut got {reports:#?}"))
}

fn is_about_promises(message: &str) -> bool {
    message.contains(" is internal") || message.contains("may gain variants")
}

fn require_public_use(path: &Path) -> Outcome {
    let mut reports = reports_of(&check(path, &[])?.with_status(0)?)?;
    reports.retain(|(_, _, message)| is_about_promises(message));
    ensure(reports.is_empty(), format!("{reports:#?}"))
}

fn doir_files_under(folder: &str) -> Vec<PathBuf> {
    let mut files = files_under(folder);
    files.retain(|path| path.extension().is_some_and(|extension| extension == "doir"));
    files
}

fn the_examples_use_what_is_public() -> Outcome {
    for path in doir_files_under("examples") {
        let text = fs::read_to_string(&path)?;
        ensure(!text.contains("\"std/internal"), format!("{} waives", name_of(&path)))?;
        // The others are checked with the files that import them.
        if text.contains("main : (")
            || text.contains("register : (")
            || text.contains("compile : (")
        {
            require_public_use(&path)?;
        }
    }
    Ok(())
}

/// Copies of them are a user's own files.
fn the_built_in_parts_use_what_is_public() -> Outcome {
    let scratch = Scratch::with(&[])?;
    let roots = [
        "selfhost/interface.doir",
        "selfhost/testing.doir",
        "backends/mlir.doir",
        "backends/wasm.doir",
    ];
    let folders = ["backends/mlir", "backends/wasm"].map(doir_files_under).concat();
    for path in roots.map(|root| repository().join(root)).iter().chain(&folders) {
        scratch.write(&name_of(path), fs::read(path)?)?;
    }
    roots.iter().try_for_each(|root| require_public_use(&scratch.path(root)))
}

/// These cannot be copied: C reads its headers from the compiler's sources, and MLIR is also the
/// inside of `compiler/mlir`.
fn the_built_in_languages_import_what_is_public() -> Outcome {
    let promised = fs::read_to_string(repository().join("tests/compatibility/library.txt"))?;
    let languages = repository().join("selfhost/languages");
    for path in doir_files_under("selfhost/languages") {
        let depth = path.strip_prefix(&languages)?.components().count();
        let text = fs::read_to_string(&path)?;
        for module in text.split("import(\"").skip(1).filter_map(|rest| rest.split('"').next()) {
            let is_own = module.starts_with('.') && module.matches("../").count() < depth;
            let is_helper = PLAIN_HELPERS.iter().any(|helper| module.starts_with(helper));
            let is_allowed = is_own || is_helper || promised.lines().any(|line| line == module);
            ensure(is_allowed, format!("{} imports the internal `{module}`", name_of(&path)))?;
        }
    }
    Ok(())
}

/// A folder with `stored.mizu`, from a listing of hexadecimal bytes and `#` comments.
fn with_stored(listing: &str) -> Result<Scratch, Failed> {
    let text = fs::read_to_string(repository().join("tests/compatibility").join(listing))?;
    let digits = String::from_iter(text.lines().filter(|line| !line.starts_with('#')));
    let bytes = (0..digits.len()).step_by(2).map(|at| u8::from_str_radix(&digits[at..at + 2], 16));
    let scratch = Scratch::with(&[])?;
    scratch.write("stored.mizu", bytes.collect::<Result<Vec<_>, _>>()?)?;
    Ok(scratch)
}

/// Its source must go on doing the same.
fn a_stored_doir_program_runs() -> Outcome {
    let scratch = with_stored(STORED_DOIR)?;
    scratch.write("stored.doir", fs::read(source("stored.doir"))?)?;
    let ways = [
        "mizu run stored.mizu",
        "mizu run stored.mizu --engine interpreter",
        "mizu run stored.mizu --scheduler deterministic",
        "run stored.doir",
    ];
    for way in ways {
        for (word, status, says) in
            [("end", 7, ""), ("exit", 9, ""), ("trap", 134, "a.doir:3:4: stopped")]
        {
            let ended = scratch.doir(&format!("{way} -- {word}"))?.with_status(status)?;
            ended.with_stdout(format!("{DOIR_PRINTS}{word} 1\n1 1\n"))?.saying(says)?;
        }
    }
    Ok(())
}

fn a_stored_c_program_runs() -> Outcome {
    let scratch = with_stored(STORED_C)?;
    for engine in ["jit", "interpreter"] {
        let ended = scratch.doir(&format!("mizu run stored.mizu --engine {engine} -- word"))?;
        ended.with_status(3)?.with_stdout(C_PRINTS)?;
    }
    Ok(())
}

/// They are the host calls of a `.mizu` file, so a new one needs a stored program of its own.
fn a_stored_program_makes_every_system_call() -> Outcome {
    let listing = with_stored(STORED_DOIR)?.doir("mizu dis stored.mizu")?.with_status(0)?.stdout;
    let listing = String::from_utf8(listing)?;
    let hosts = Vec::from_iter(listing.lines().filter(|line| line.starts_with(".host")));
    let promised = fs::read_to_string(repository().join("tests/compatibility/library.txt"))?;
    let calls = promised.lines().filter_map(|it| it.strip_prefix("std/sys | ")?.split(' ').next());
    let mut missing = Vec::from_iter(calls);
    ensure(!missing.is_empty(), "`std/sys` is not listed")?;
    missing
        .retain(|call| !hosts.iter().any(|line| line.split([' ', '"', ',']).any(|it| it == *call)));
    ensure(missing.is_empty(), format!("no stored program calls {missing:?}"))
}
