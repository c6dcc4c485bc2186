//! The cache of compiled plugins: whatever state it is in, a build gives what it would without it.

use std::fs;
use std::path::PathBuf;

use libtest_mimic::{Failed, Trial};

use crate::process::{Ended, Scratch, compiler};
use crate::{NATIVE, Outcome, ensure, repository, trials_of};

const PLUGIN: &str = "driver := import(\"compiler/driver\"); io := import(\"std/io\")
    meta := import(\"std/meta\"); word := import(\"./word\").word
    export register : (context: *driver.Context) = { io.print(\"{}\\n\", word) }\n";
const WORD: &str = "export word := \"first\"\n";

pub fn trials() -> Vec<Trial> {
    let mut trials = trials_of!(
        "plugin_cache",
        &[NATIVE],
        [
            a_hit_builds_the_same_bytes,
            a_changed_module_is_compiled_again,
            effects_happen_on_every_run,
            runs_at_once_agree,
        ]
    );
    trials.extend(trials_of!("plugin_cache", &[NATIVE, "prlimit"], [a_bad_cache_changes_nothing]));
    trials
}

fn project(more: &str) -> Result<Scratch, Failed> {
    let plugin = format!("{PLUGIN}{more}");
    Scratch::with(&[("p.doir", &plugin), ("word.doir", WORD), ("a.doir", "main : () = {}\n")])
}

/// Runs the compiler after `prefix`, which is more words for `env`.
fn doir_after(scratch: &Scratch, prefix: &str, arguments: &str) -> Result<Ended, Failed> {
    let mut words = vec![format!("XDG_CACHE_HOME={}", scratch.path("cache").display())];
    words.extend(prefix.split_whitespace().map(String::from));
    words.push(compiler().display().to_string());
    words.extend(arguments.split('\t').map(String::from));
    scratch.run_with("env", words)?.with_status(0)
}

fn check(scratch: &Scratch) -> Result<Ended, Failed> {
    doir_after(scratch, "", "check\t--plugin\tp.doir\ta.doir")
}

fn entries(scratch: &Scratch) -> Vec<PathBuf> {
    let listed = fs::read_dir(scratch.path("cache/doir")).into_iter().flatten().flatten();
    listed.map(|entry| entry.path()).collect()
}

fn a_hit_builds_the_same_bytes() -> Outcome {
    let scratch = Scratch::with(&[("a.calc", "1 + 2 * 3\n")])?;
    let plugin = repository().join("examples/calc/calc.doir");
    let line = format!("build\t-g\t--plugin\t{}\ta.calc\t--dependencies\ta.d", plugin.display());
    let mut results = Vec::new();
    for prefix in ["XDG_CACHE_HOME=/dev/null", "", ""] {
        doir_after(&scratch, prefix, &line)?;
        let written = entries(&scratch).first().map(|it| it.metadata()?.modified()).transpose()?;
        results.push(((scratch.read("a")?, scratch.read("a.d")?), written));
    }
    ensure(results.iter().all(|it| it.0 == results[0].0), "the outputs differ")?;
    ensure(results[1].1.is_some() && results[1].1 == results[2].1, "the cache was not used")
}

fn a_changed_module_is_compiled_again() -> Outcome {
    let scratch = project("")?;
    check(&scratch)?.saying("first")?;
    ensure(entries(&scratch).len() == 1, "nothing was kept")?;
    scratch.write("word.doir", WORD.replace("first", "other"))?;
    check(&scratch)?.saying("other").map(drop)
}

fn a_bad_cache_changes_nothing() -> Outcome {
    let scratch = project("")?;
    let expected = check(&scratch)?.stderr;
    let entry = entries(&scratch).pop().ok_or("nothing was kept")?;
    let whole = fs::read(&entry)?;
    let mut flipped = whole.clone();
    flipped[whole.len() / 2] ^= 1;
    for damaged in [&whole[..0], &whole[..9], &whole[..whole.len() - 8], &flipped] {
        fs::write(&entry, damaged)?;
        ensure(check(&scratch)?.stderr == expected, "damage changed the output")?;
        ensure(fs::read(&entry)? != damaged, "the entry was not replaced")?;
    }
    fs::remove_file(&entry)?;
    let full = doir_after(&scratch, "prlimit --fsize=1000", "check\t--plugin\tp.doir\ta.doir")?;
    ensure(full.stderr == expected && entries(&scratch).is_empty(), "a full disk left a trace")?;
    fs::create_dir(&entry)?;
    ensure(check(&scratch)?.stderr == expected, "a slot that cannot be written changed the output")
}

fn effects_happen_on_every_run() -> Outcome {
    let effects = [
        "io.print(\"loading\\n\")",
        "meta.warning(meta.here(), \"careful\")",
        "var count := 0; count += 1",
        "process := import(\"std/process\"); _ := process.environment(\"HOME\").is_some()",
        "fs := import(\"std/fs\"); _ := fs.read(\"a.doir\").is_ok()",
    ];
    effects.iter().try_for_each(|effect| {
        let scratch = project(effect)?;
        let is_same = check(&scratch)?.stderr == check(&scratch)?.stderr;
        ensure(is_same && entries(&scratch).is_empty(), format!("`{effect}` was cached"))
    })
}

fn runs_at_once_agree() -> Outcome {
    let scratch = project("")?;
    std::thread::scope(|scope| {
        let runs = [(); 4].map(|()| scope.spawn(|| check(&scratch)?.saying("first").map(drop)));
        runs.into_iter().try_for_each(|run| run.join().expect("a run does not panic"))
    })?;
    check(&scratch)?.saying("first").map(drop)
}
