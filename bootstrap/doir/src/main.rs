//! The `doir` command.
//!
//! The compiler is DOIR code in an image. This binary reads the command line, maps the image, runs
//! it on Mizu, and serves its host calls: the store, the parser, memory, files and diagnostics.

mod cli;
mod commands;
mod diagnostics;
mod fault;
mod format;
mod generated;
mod heap;
mod host;
mod image;
mod loader;
mod output;
mod progress;
mod session;

use clap::Parser;

use crate::diagnostics::{Printer, Severity};

/// The compiler recurses as deeply as programs nest. Runaway recursion must touch all of this
/// before it is caught, which takes a fraction of a second.
const STACK_SIZE: usize = 256 << 20;

/// The exit statuses.
mod status {
    pub const SUCCESS: i32 = 0;
    /// The input has errors.
    pub const INPUT: i32 = 1;
    /// The command line is wrong.
    pub const USAGE: i32 = 2;
    /// The compiler, or its installation, is at fault.
    pub const INTERNAL: i32 = 70;
    /// The running program trapped.
    pub const TRAP: i32 = 134;
}

/// A reason to stop that is about no place in a source file.
#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error("{0}")]
    Input(String),
    #[error("{0}")]
    Usage(String),
    #[error("{0}")]
    Image(String),
    #[error("{0}")]
    Setup(String),
    #[error("`{}` is left alone: a bug in the formatter would change its meaning", .0.display())]
    Format(std::path::PathBuf),
    #[error("cannot set up the store: {0}")]
    Store(#[from] doir_ecs::Error),
    #[error(transparent)]
    Machine(#[from] mizu::Error),
}

impl Failure {
    fn status(&self) -> i32 {
        use mizu::Error::{MissingForeign, MissingLibrary};
        match self {
            Failure::Input(_) => status::INPUT,
            Failure::Machine(MissingForeign { .. } | MissingLibrary { .. }) => status::INPUT,
            Failure::Usage(_) => status::USAGE,
            _ => status::INTERNAL,
        }
    }

    fn print(&self) {
        let mut printer = Printer::default();
        printer.heading(Severity::Error, &self.to_string(), None);
        if let Failure::Image(_) = self {
            printer.help("build it with `make stage2`, or install doir again");
        }
        printer.finish();
    }
}

fn main() {
    let command_line = cli::CommandLine::parse();
    prepare_process();
    // The process ends on the machine's thread: nothing is worth dropping or joining first.
    let Err(error) = mizu::supervise::<std::convert::Infallible>(STACK_SIZE, fault::caught, || {
        match commands::execute(command_line) {
            Ok(code) => session::exit(code),
            Err(failure) => session::fail(failure),
        }
    });
    session::fail(error.into())
}

fn prepare_process() {
    fault::report_panics();
    // Rust ignores this signal, but a program under `doir run` should end as its executable would.
    // SAFETY: restoring a default action has no preconditions.
    unsafe { libc::signal(libc::SIGPIPE, libc::SIG_DFL) };
    // A second thread would otherwise get an arena of its own, which grows a page at a time.
    #[cfg(target_env = "gnu")]
    // SAFETY: no other thread exists yet.
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, 1)
    };
}
