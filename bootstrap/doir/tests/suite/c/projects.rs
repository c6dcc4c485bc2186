//! Lua, zlib and SQLite, unmodified, on the workloads in `tests/c_projects`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use libtest_mimic::{Failed, Trial};
use serde_json::Value;

use super::machines::{LEVELS, MACHINES, Machine, text_of};
use crate::process::Scratch;
use crate::{Outcome, ensure, repository, trial};

struct Project {
    name: &'static str,
    /// The crate that holds the sources, and their folder in it.
    package: &'static str,
    folder: &'static str,
    /// Which of that folder's files are compiled.
    is_source: fn(&str) -> bool,
    flags: &'static [&'static str],
}

const PROJECTS: [Project; 3] = [
    Project {
        name: "sqlite",
        package: "libsqlite3-sys",
        folder: "sqlite3",
        is_source: |name| name == "sqlite3.c",
        flags: &["-DSQLITE_ENABLE_MATH_FUNCTIONS", "-DSQLITE_ENABLE_FTS5", "-DSQLITE_ENABLE_RTREE"],
    },
    Project {
        name: "lua",
        package: "lua-src",
        folder: "lua-5.4.9",
        is_source: |name| name.ends_with(".c"),
        flags: &["-DLUA_USE_LINUX"],
    },
    Project {
        name: "zlib",
        package: "libz-sys",
        folder: "src/zlib",
        is_source: |name| name.ends_with(".c"),
        flags: &["-DHAVE_UNISTD_H"],
    },
];

const SOURCES: &str = "the sources that `make test-tools` fetches";

pub fn trials() -> Vec<Trial> {
    // A test never uses the network.
    let sources: &[&str] = if metadata().is_ok() { &[] } else { &[SOURCES] };
    let pairs = MACHINES.iter().flat_map(|machine| PROJECTS.iter().map(move |it| (machine, it)));
    let trial_of = |(machine, project): (&'static Machine, &'static Project)| {
        let name = format!("c/projects/{}/{}", machine.name, project.name);
        trial(name, &[machine.needs, sources].concat(), move || check(machine, project))
    };
    pairs.map(trial_of).collect()
}

fn workloads() -> PathBuf {
    repository().join("tests/c_projects")
}

fn metadata() -> Result<Value, Failed> {
    let mut cargo = Command::new("cargo");
    cargo.args(["metadata", "--locked", "--offline", "--format-version=1"]);
    let output = cargo.current_dir(workloads().join("sources")).output()?;
    ensure(output.status.success(), String::from_utf8_lossy(&output.stderr))?;
    Ok(serde_json::from_slice(&output.stdout)?)
}

/// Where cargo keeps a crate.
fn folder_of(package: &str) -> Result<PathBuf, Failed> {
    let metadata = metadata()?;
    let mut packages = metadata["packages"].as_array().into_iter().flatten();
    let found =
        packages.find(|it| it["name"] == package).and_then(|it| it["manifest_path"].as_str());
    Ok(Path::new(found.ok_or("the crate is not among the sources")?).with_file_name(""))
}

fn check(machine: &Machine, project: &Project) -> Outcome {
    let folder = folder_of(project.package)?.join(project.folder);
    let mut words = vec![text_of(&workloads().join(format!("{}.c", project.name)))];
    for entry in fs::read_dir(&folder)? {
        let name = text_of(entry?.file_name().as_ref());
        words.extend((project.is_source)(&name).then(|| text_of(&folder.join(name))));
    }
    words.sort();
    words.push(format!("-I{}", text_of(&folder)));
    words.push(format!("-DWORKLOADS={:?}", workloads()));
    let arguments =
        Vec::from_iter(words.iter().map(String::as_str).chain(project.flags.iter().copied()));

    let scratch = Scratch::with(&[])?;
    let theirs = machine.try_theirs(&scratch, &arguments)?.with_status(0)?;
    ensure(theirs.stdout.ends_with(b"done\n"), "the workload did not finish")?;
    for level in LEVELS {
        machine.try_ours(&scratch, &[&[level], &arguments[..]].concat())?.like(&theirs)?;
    }
    Ok(())
}
