//! Runs commands on a mutant in a folder of its own, and judges how each one ends.

use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{self, Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use crate::corpus::Sample;
use crate::{loaders, repository, setting};

/// Processor time is what counts, so that a busy machine makes no failures.
const PROCESSOR_SECONDS: u64 = 20;
const WAITING_LIMIT: Duration = Duration::from_secs(600);
/// A valid program may have an object of 2 GiB, which is in memory both as data and in the output.
const MEMORY_LIMIT: usize = 5 << 30;
const FILE_LIMIT: u64 = 2 << 30;
const POLL_INTERVAL: Duration = Duration::from_millis(1);
const POLLS_PER_MEASUREMENT: usize = 50;
const COMPILE_TIME_LIMITS: [&str; 2] = ["--comptime-timeout=2", "--comptime-memory=256"];
/// What the compiler says, with status 1, of its own front ends' mistakes.
const COMPLAINTS: [&str; 2] = ["has built invalid code", "internal compiler error"];
const FRAMES_COMPARED: usize = 2;

pub struct Failure {
    /// The same for failures that probably have one cause.
    pub group: String,
    pub command: String,
    pub stderr: String,
}

/// Whether the input was accepted.
pub type Verdict = Result<bool, Failure>;

/// There is one at a time. Each has the same path, so that the cache of plugins can serve them all.
pub struct Sandbox(PathBuf);

impl Drop for Sandbox {
    fn drop(&mut self) {
        _ = fs::remove_dir_all(&self.0);
    }
}

impl Sandbox {
    pub fn with(name: &str, sample: &Sample) -> Sandbox {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("fuzz-{}", process::id()));
        fs::create_dir_all(&folder).expect("the build folder can be written");
        lay_out(&folder, name, sample);
        Sandbox(folder)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.join(name)
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap_or_default()
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.path(name), bytes).expect("the folder can be written");
    }

    /// Runs the compiler. A word that starts with `~/` is a path in the repository.
    pub fn doir(&self, command: &str) -> Verdict {
        self.attempt(command).map(|refusal| refusal.is_none())
    }

    /// Runs the compiler on something that it wrote itself, and so must accept.
    pub fn must_accept(&self, command: &str) -> Result<(), Failure> {
        let Some(stderr) = self.attempt(command)? else { return Ok(()) };
        Err(failure("its own output is refused", command, stderr))
    }

    pub fn must_match(&self, first: &str, second: &str, what: &str) -> Result<(), Failure> {
        let differ = || failure(what, &format!("cmp {first} {second}"), String::new());
        (self.read(first) == self.read(second)).then_some(()).ok_or_else(differ)
    }

    /// Loads a file with one of our crates, in a process of its own.
    pub fn load(&self, format: &str, name: &str) -> Verdict {
        let mut loader = Command::new(std::env::current_exe().expect("the fuzzer has a path"));
        loader.args([loaders::FLAG, format, name]);
        self.judge(loader, &format!("{} {format} {name}", loaders::FLAG)).map(|it| it.is_none())
    }

    /// Runs the compiler, and gives its messages if it refuses the input.
    pub fn attempt(&self, command: &str) -> Result<Option<String>, Failure> {
        let path = setting("FUZZ_COMPILER").unwrap_or("build/bin/doir".into());
        let expand = |word: &str| word.strip_prefix("~/").map(|it| repository().join(it));
        let words = command.split_whitespace().map(|word| expand(word).unwrap_or(word.into()));
        let mut compiler = Command::new(repository().join(path));
        compiler.args(words);
        // A plugin is ours, so it is held to the compiler's limits.
        if !command.contains("--plugin") {
            compiler.args(COMPILE_TIME_LIMITS);
        }
        compiler.env("XDG_CACHE_HOME", concat!(env!("CARGO_TARGET_TMPDIR"), "/cache"));
        self.judge(compiler, command)
    }

    fn judge(&self, process: Command, command: &str) -> Result<Option<String>, Failure> {
        let output = command.split_whitespace().skip_while(|&word| word != "-o").nth(1);
        output.inspect(|name| _ = fs::remove_file(self.path(name)));
        let errors = tempfile::NamedTempFile::new().expect("a temporary file");
        let files_before = self.file_count();
        let ending = self.run(process, errors.reopen().expect("the file is there"));
        let stderr = String::from_utf8_lossy(&fs::read(&errors).unwrap_or_default()).into_owned();
        let has_left_files = self.file_count() > files_before;
        let fault = match ending.map(|status| (status.code(), status.signal())) {
            Err(limit) => limit.into(),
            Ok((_, Some(libc::SIGXCPU))) => "a hang".into(),
            Ok((_, Some(signal))) => format!("signal {signal}"),
            Ok((Some(0), _)) if output.is_some() && !has_left_files => "no output".into(),
            Ok((Some(0), _)) => return Ok(None),
            Ok((Some(1), _)) if !stderr.contains("error") => "a refusal with no message".into(),
            Ok((Some(1), _)) if has_left_files => "a file left by a failed build".into(),
            Ok((Some(1), _)) if is_our_mistake(&stderr) => "a fault given as an error".into(),
            Ok((Some(1), _)) => return Ok(Some(stderr)),
            Ok((code, _)) => format!("status {}", code.unwrap_or_default()),
        };
        Err(failure(&fault, command, stderr))
    }

    fn file_count(&self) -> usize {
        fs::read_dir(&self.0).map_or(0, Iterator::count)
    }

    fn run(&self, mut process: Command, stderr: File) -> Result<ExitStatus, &'static str> {
        process.current_dir(&self.0).stdin(Stdio::null()).stdout(Stdio::null());
        process.stderr(stderr);
        let mut child = process.spawn().unwrap_or_else(|error| panic!("{process:?}: {error}"));
        set_limits(&child);
        let ending = watch(&mut child);
        if ending.is_err() {
            _ = (child.kill(), child.wait());
        }
        ending
    }
}

/// Writes the sample, beside links to those of its neighbours that it mentions.
pub fn lay_out(folder: &Path, name: &str, sample: &Sample) {
    fs::write(folder.join(name), &sample.bytes).expect("the folder can be written");
    let text = String::from_utf8_lossy(&sample.bytes);
    for neighbour in sample.folder.iter().flat_map(fs::read_dir).flatten().flatten() {
        let path = neighbour.path();
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        if text.contains(&format!("\"{stem}")) || text.contains(&format!("./{stem}")) {
            _ = symlink(&path, folder.join(neighbour.file_name()));
        }
    }
}

/// From outside, since a hook before `exec` would make each process start with a slow `fork`.
fn set_limits(child: &Child) {
    let limits = [
        (libc::RLIMIT_CPU, PROCESSOR_SECONDS),
        (libc::RLIMIT_FSIZE, FILE_LIMIT),
        (libc::RLIMIT_CORE, 0),
    ];
    for (resource, limit) in limits {
        let limits = libc::rlimit { rlim_cur: limit, rlim_max: limit + 1 };
        // SAFETY: the new limits are valid, and the old ones are not asked for.
        unsafe {
            libc::prlimit(child.id() as libc::pid_t, resource, &limits, std::ptr::null_mut())
        };
    }
}

/// Waits for the end. The compiler reserves far more than it uses, so its resident size is watched.
fn watch(child: &mut Child) -> Result<ExitStatus, &'static str> {
    let start = Instant::now();
    while start.elapsed() < WAITING_LIMIT {
        for _ in 0..POLLS_PER_MEASUREMENT {
            if let Some(status) = child.try_wait().expect("the child is ours") {
                return Ok(status);
            }
            std::thread::sleep(POLL_INTERVAL);
        }
        if resident_bytes(child).is_some_and(|bytes| bytes > MEMORY_LIMIT) {
            return Err("memory without bound");
        }
    }
    Err("a wait without end")
}

fn resident_bytes(child: &Child) -> Option<usize> {
    let status = fs::read_to_string(format!("/proc/{}/status", child.id())).ok()?;
    let kibibytes = status.split_once("VmRSS:")?.1.split_whitespace().next()?;
    Some(kibibytes.parse::<usize>().ok()? << 10)
}

fn frames(stderr: &str) -> impl Iterator<Item = &str> {
    stderr.lines().filter_map(|line| Some(line.split_once("ote: in `")?.1))
}

/// A plugin, and the compiler when a hook calls it, run as compile-time code, so their faults end
/// with status 1. Their call stacks give them away.
fn is_our_mistake(stderr: &str) -> bool {
    let is_ours = |frame: &str| [" at compiler/", "/examples/"].iter().any(|it| frame.contains(it));
    let is_stopped = ["--comptime-timeout", "--comptime-memory", "the stack overflowed"];
    let is_mutants = frames(stderr).any(|frame| frame.contains(" at mutant."));
    let is_rightly_stopped = is_mutants && is_stopped.iter().any(|it| stderr.contains(it));
    COMPLAINTS.iter().any(|complaint| stderr.contains(complaint))
        || frames(stderr).find(|it| !it.contains(" at std/")).is_some_and(is_ours)
            && !is_rightly_stopped
}

fn failure(fault: &str, command: &str, stderr: String) -> Failure {
    let messages =
        || stderr.lines().filter(|line| line.starts_with("error") || line.contains("panicked"));
    let message = messages().find(|line| COMPLAINTS.iter().any(|it| line.contains(it)));
    // Names and numbers vary from one mutant to the next.
    let message = message.or(messages().next()).unwrap_or_default().split('`').step_by(2);
    let message = String::from_iter(message).replace(|it: char| it.is_ascii_digit(), "");
    let functions = frames(&stderr).filter(|frame| !frame.contains(" at std/"));
    let functions = functions.filter_map(|frame| frame.split('`').next()).take(FRAMES_COMPARED);
    let action = command.split(' ').next().filter(|_| message.is_empty());
    let group = Vec::from_iter([fault, &message].into_iter().chain(functions).chain(action));
    Failure { group: group.join("; "), command: command.into(), stderr }
}
