//! `doir cc` as the `CC` of the tools that people build with, on `tests/c_projects/shapes`.

use std::fs::{self, Permissions};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

use libtest_mimic::{Failed, Trial};

use super::machines::{command, text_of};
use crate::process::{Ended, Scratch, compiler};
use crate::{NATIVE, Outcome, ensure, files_under, repository, trials_of};

const PROJECT: &str = "tests/c_projects/shapes";
const OUTPUT: &str = "square 9.00\ncircle 12.57\n2 shapes, at most 8\n";
const SOURCE_COUNT: usize = 3;

pub fn trials() -> Vec<Trial> {
    let trials = [
        trials_of!(
            "c/tools",
            &[NATIVE, "gcc", "make", "ar"],
            [make_builds_in_parallel_and_tracks_headers]
        ),
        trials_of!(
            "c/tools",
            &[NATIVE, "gcc", "make", "ar", "cmake"],
            [cmake_configures_and_builds]
        ),
        trials_of!(
            "c/tools",
            &[NATIVE, "gcc", "make", "ar", "ccache"],
            [ccache_hits_and_sees_changes]
        ),
        trials_of!(
            "c/tools",
            &[NATIVE, "gcc", "make", "ar", "distccd"],
            [distcc_compiles_on_a_server]
        ),
    ];
    trials.into_iter().flatten().collect()
}

/// A copy of the project, beside an installed compiler that any user can run.
fn project() -> Result<Scratch, Failed> {
    let scratch = Scratch::with(&[])?;
    for path in files_under(PROJECT) {
        scratch
            .write(&text_of(path.strip_prefix(repository().join(PROJECT))?), fs::read(&path)?)?;
    }
    let image = "lib/doir/compiler.image";
    scratch.write(image, fs::read(repository().join("build").join(image))?)?;
    fs::create_dir(scratch.path("bin"))?;
    // A file that this process held open to write could be busy in another test's child.
    command(&scratch, &["cp", &text_of(&compiler()), "bin/doir"])?.with_status(0)?;
    command(&scratch, &["chmod", "-R", "a+rX", "."])?.with_status(0)?;
    Ok(scratch)
}

/// Runs a command, which may start with settings, with the installed compiler on the path.
fn run(scratch: &Scratch, words: &[&str]) -> Result<Ended, Failed> {
    let path = format!("PATH={}:{}", scratch.path("bin").display(), std::env::var("PATH")?);
    command(scratch, &[&["env", "-u", "MAKEFLAGS", &path], words].concat())?.with_status(0)
}

fn printed(ended: Ended) -> String {
    String::from_utf8_lossy(&ended.stdout).into_owned()
}

fn raise_limit(scratch: &Scratch) -> Outcome {
    // A file's time is only as fine as the kernel's tick.
    sleep(Duration::from_millis(20));
    Ok(scratch.write("include/limit.h", "#define MOST_SHAPES 9\n")?)
}

fn make_builds_in_parallel_and_tracks_headers() -> Outcome {
    let scratch = project()?;
    run(&scratch, &["make", "-j4", "CC=doir cc"])?;
    for program in ["./with_archive", "./with_shared"] {
        run(&scratch, &[program])?.with_stdout(OUTPUT)?;
    }
    run(&scratch, &["make", "--question", "CC=doir cc"])?;
    raise_limit(&scratch)?;
    let commands = printed(run(&scratch, &["make", "-j4", "CC=doir cc"])?);
    ensure(commands.contains("list.c") && !commands.contains("area.c"), commands)?;
    run(&scratch, &["./with_shared"])?.with_stdout(OUTPUT.replace('8', "9")).map(drop)
}

fn cmake_configures_and_builds() -> Outcome {
    let scratch = project()?;
    run(&scratch, &["CC=doir cc", "cmake", "-S.", "-Bout", "-DCMAKE_BUILD_TYPE=RelWithDebInfo"])?;
    run(&scratch, &["cmake", "--build", "out", "-j4"])?;
    for program in ["out/with_archive", "out/with_shared"] {
        run(&scratch, &[program])?.with_stdout(OUTPUT)?;
    }
    raise_limit(&scratch)?;
    run(&scratch, &["cmake", "--build", "out"])?;
    run(&scratch, &["out/with_archive"])?.with_stdout(OUTPUT.replace('8', "9")).map(drop)
}

fn ccache_hits_and_sees_changes() -> Outcome {
    let scratch = project()?;
    let cache = format!("CCACHE_DIR={}", scratch.path("cache").display());
    let sloppiness = "CCACHE_SLOPPINESS=include_file_mtime,include_file_ctime";
    let rebuild = |hits: usize, output: &str| -> Outcome {
        run(&scratch, &[&cache, "ccache", "--zero-stats"])?;
        run(&scratch, &[&cache, sloppiness, "make", "-B", "-j4", "CC=ccache doir cc"])?;
        let counts = printed(run(&scratch, &[&cache, "ccache", "--print-stats"])?);
        ensure(counts.contains(&format!("direct_cache_hit\t{hits}\n")), counts)?;
        run(&scratch, &["./with_archive"])?.with_stdout(output).map(drop)
    };
    rebuild(0, OUTPUT)?;
    rebuild(SOURCE_COUNT, OUTPUT)?;
    // That header has no tokens, so only its line markers can tell ccache about it.
    raise_limit(&scratch)?;
    rebuild(SOURCE_COUNT - 1, &OUTPUT.replace('8', "9"))
}

/// Stops its process when the test ends, however that is.
struct Server(Child);

impl Drop for Server {
    fn drop(&mut self) {
        // Only on this signal does distccd stop its workers too.
        _ = Command::new("kill").arg(self.0.id().to_string()).status();
        _ = self.0.wait();
    }
}

fn start_distccd(scratch: &Scratch, port: u16) -> Result<Server, Failed> {
    scratch.write("compilers", format!("{}\n", scratch.path("bin/doir").display()))?;
    // Started by root, it runs as another user.
    fs::create_dir(scratch.path("server"))?;
    fs::set_permissions(scratch.path("server"), Permissions::from_mode(0o777))?;
    fs::set_permissions(scratch.path("compilers"), Permissions::from_mode(0o644))?;
    let mut distccd = Command::new("distccd");
    distccd.args(["--daemon", "--no-detach", "--log-stderr", "--jobs=2", "--lifetime=300"]);
    distccd.args(["--listen=127.0.0.1", "--allow=127.0.0.1", &format!("--port={port}")]);
    distccd.env("DISTCC_CMDLIST", scratch.path("compilers")).env("TMPDIR", scratch.path("server"));
    distccd.stdin(Stdio::null()).stderr(fs::File::create(scratch.path("log"))?);
    let mut server = Server(distccd.spawn()?);
    while TcpStream::connect((Ipv4Addr::LOCALHOST, port)).is_err() {
        ensure(server.0.try_wait()?.is_none(), scratch.read_text("log")?)?;
        sleep(Duration::from_millis(20));
    }
    Ok(server)
}

fn distcc_compiles_on_a_server() -> Outcome {
    let scratch = project()?;
    let port = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?.port();
    let server = start_distccd(&scratch, port)?;
    let hosts = format!("DISTCC_HOSTS=127.0.0.1:{port}");
    let state = format!("DISTCC_DIR={}", scratch.path("").display());
    let remote_only = ["DISTCC_FALLBACK=0", "DISTCC_SKIP_LOCAL_RETRY=1", &hosts, &state];
    run(&scratch, &[&remote_only[..], &["make", "-j4", "CC=distcc doir cc"]].concat())?;
    run(&scratch, &["./with_archive"])?.with_stdout(OUTPUT)?;
    drop(server);
    let log = scratch.read_text("log")?;
    ensure(log.matches("COMPILE_OK").count() == SOURCE_COUNT, log)
}
