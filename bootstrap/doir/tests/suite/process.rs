//! Runs the compiler and its programs, each under a time limit, and checks how they ended.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{Read, Seek, Write};
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use libtest_mimic::Failed;
use tempfile::TempDir;

use crate::repository;

const TIME_LIMIT: Duration = Duration::from_secs(150);
const POLL_INTERVAL: Duration = Duration::from_millis(2);

/// The values of `--engine`.
pub const ENGINES: [&str; 2] = ["jit", "interpreter"];

/// The compiler under test.
pub fn compiler() -> PathBuf {
    repository().join("build/bin/doir")
}

/// A process that has ended.
pub struct Ended {
    command: String,
    /// Negative for a signal, so that a crash is never taken for an orderly end.
    pub status: i32,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

/// Runs `program` in `folder`, with `input` as its standard input.
pub fn run(
    program: &Path,
    arguments: impl IntoIterator<Item: AsRef<OsStr>>,
    folder: &Path,
    input: &[u8],
) -> Result<Ended, Failed> {
    // Files, unlike pipes, never fill up while the other side waits.
    let [mut stdin, stdout, stderr] = [(); 3].map(|()| tempfile::tempfile().expect("a file"));
    stdin.write_all(input)?;
    stdin.rewind()?;
    let mut command = Command::new(program);
    command.args(arguments).current_dir(folder);
    command.env("XDG_CACHE_HOME", concat!(env!("CARGO_TARGET_TMPDIR"), "/cache"));
    command.stdin(stdin).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
    let mut child =
        command.spawn().map_err(|error| format!("cannot start {command:?}: {error}"))?;

    let start = Instant::now();
    let status = loop {
        if let Some(status) = child.try_wait()? {
            break status.code().or(status.signal().map(|signal| -signal)).unwrap_or(-1);
        }
        if start.elapsed() > TIME_LIMIT {
            child.kill()?;
            child.wait()?;
            return Err(format!("{command:?} took more than {TIME_LIMIT:?}").into());
        }
        std::thread::sleep(POLL_INTERVAL);
    };
    let stderr = String::from_utf8_lossy(&contents(stderr)?).into_owned();
    Ok(Ended { command: format!("{command:?}"), status, stdout: contents(stdout)?, stderr })
}

fn contents(mut file: File) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}

impl Ended {
    /// Fails, showing the command and its standard error, unless `condition` holds.
    pub fn require(
        self,
        condition: impl FnOnce(&Self) -> bool,
        what: &str,
    ) -> Result<Self, Failed> {
        if condition(&self) {
            return Ok(self);
        }
        let Ended { command, status, stderr, .. } = self;
        Err(format!("expected {what}\nfrom {command}\nstatus: {status}\nstderr:\n{stderr}").into())
    }

    pub fn with_status(self, status: i32) -> Result<Self, Failed> {
        self.require(|ended| ended.status == status, &format!("status {status}"))
    }

    pub fn with_stdout(self, expected: impl AsRef<[u8]>) -> Result<Self, Failed> {
        let [expected_text, found] = [expected.as_ref(), &self.stdout].map(String::from_utf8_lossy);
        let what = format!("the output\n{expected_text}\nbut got\n{found}");
        self.require(|ended| ended.stdout == expected.as_ref(), &what)
    }

    pub fn saying(self, text: &str) -> Result<Self, Failed> {
        self.require(|ended| ended.stderr.contains(text), &format!("{text:?} on standard error"))
    }

    /// Fails unless it succeeded and complained of nothing.
    pub fn cleanly(self) -> Result<Self, Failed> {
        self.with_status(0)?.require(|ended| ended.stderr.is_empty(), "no warning")
    }

    /// Fails unless it printed and exited as `judge` did.
    pub fn like(self, judge: &Ended) -> Result<Self, Failed> {
        self.with_status(judge.status)?.with_stdout(&judge.stdout)
    }

    /// The standard output, which must be UTF-8.
    pub fn text(self) -> Result<String, Failed> {
        Ok(String::from_utf8(self.stdout)?)
    }
}

/// An empty folder in which to run commands.
pub struct Scratch(TempDir);

impl Scratch {
    /// A folder with these files, each a name and a text.
    pub fn with(files: &[(&str, &str)]) -> Result<Scratch, Failed> {
        let scratch = Scratch(TempDir::new()?);
        files.iter().try_for_each(|(name, text)| scratch.write(name, text))?;
        Ok(scratch)
    }

    /// Leaves the folder for someone to look at, and gives its path.
    pub fn keep(self) -> PathBuf {
        self.0.keep()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> std::io::Result<()> {
        let path = self.path(name);
        fs::create_dir_all(path.parent().expect("it lies in the folder"))?;
        fs::write(path, bytes)
    }

    pub fn read(&self, name: &str) -> std::io::Result<Vec<u8>> {
        fs::read(self.path(name))
    }

    pub fn read_text(&self, name: &str) -> std::io::Result<String> {
        fs::read_to_string(self.path(name))
    }

    /// Runs the compiler with these arguments, which are separated by spaces.
    pub fn doir(&self, arguments: &str) -> Result<Ended, Failed> {
        self.run(&compiler(), arguments)
    }

    pub fn run(&self, program: &Path, arguments: &str) -> Result<Ended, Failed> {
        self.run_with(program, arguments.split_whitespace())
    }

    /// Runs a program with arguments that may hold spaces.
    pub fn run_with(
        &self,
        program: impl AsRef<Path>,
        arguments: impl IntoIterator<Item: AsRef<OsStr>>,
    ) -> Result<Ended, Failed> {
        run(program.as_ref(), arguments, self.0.path(), b"")
    }
}
