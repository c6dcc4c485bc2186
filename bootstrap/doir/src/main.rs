//! The `doir` command.
//!
//! The compiler is DOIR code in an image. This binary reads the command line, maps the image, runs
//! it on Mizu, and serves its host calls: the store, the parser, memory, files and diagnostics.

mod cli;
mod commands;
mod diagnostics;
mod fault;
mod generated;
mod heap;
mod host;
mod image;
mod installation;
mod loader;
mod progress;
mod session;
mod signals;

use std::cell::{Cell, RefCell, RefMut};
use std::collections::{BTreeMap, BTreeSet, HashSet, VecDeque};
use std::ffi::{CStr, CString, OsStr, OsString};
use std::io::{ErrorKind::NotADirectory, ErrorKind::NotFound, IsTerminal, Read, Write};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Component, Path, PathBuf};
use std::sync::atomic::{AtomicPtr, AtomicU32, AtomicUsize, Ordering, Ordering::SeqCst};
use std::sync::{LazyLock, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant, UNIX_EPOCH};
use std::{any::Any, array::from_fn, fmt::Debug, fmt::Display, fs::File};
use std::{fs, io, ptr, thread};
use std::{mem::offset_of, mem::transmute, ops::Range, os::unix::ffi::OsStrExt};

use ariadne::{Color, Config, Fmt, Label, Report, ReportKind};
use bytemuck::checked::try_cast;
use bytemuck::{Pod, Zeroable};
use clap::{Args, CommandFactory, Parser, Subcommand, value_parser};
use doir_ecs::{ColumnId, Index, SNAPSHOT_ALIGNMENT, Sparse, Store};
use doir_syntax::{Layer, Name, Position, Source, SourceFile, Span, Syntax, Tree};
use heck::ToSnakeCase;
use memmap2::Mmap;
use mizu::FaultKind::Trap;
use mizu::Scheduler::{Deterministic, System};
use mizu::{
    Backtrace, Data, Engine, Executable, Fault, FaultKind, Function, Instruction, LocationKind,
    Machine, Opcode, Place, Program, Relocation, Shape, Symbol, Tracer, register,
};
use path_clean::clean;
use serde_json::{Value, json};

use crate::cli::{Action, CommandLine, OPTIONS, options};
use crate::diagnostics::{Diagnostic, Diagnostics, Excerpt, Note, Severity};
use crate::session::{DEPENDENCIES, Phase, ProgramStore, Session, heap, lock, machine};
use crate::{fault::or_fault, heap::Heap, heap::Slot, loader::as_path, loader::read_limited};
use crate::{image::Image, installation::CARRIED, installation::CARRIED_ROOT};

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
struct Failure {
    status: i32,
    text: String,
}

type Outcome<T = ()> = Result<T, Failure>;

impl Failure {
    fn new(status: i32, text: String) -> Failure {
        Failure { status, text }
    }

    /// Says that something could not be done to a file of the user's, and why.
    fn cannot(verb: &str, path: &std::path::Path, error: impl ToString) -> Failure {
        let reason = error.to_string();
        let reason = reason.split(" (os error").next().unwrap_or_default().to_lowercase();
        Failure::new(status::INPUT, format!("cannot {verb} `{}`: {reason}", path.display()))
    }

    fn exit(self) -> ! {
        // SAFETY: this function does not return.
        unsafe { session::conclude() };
        Diagnostic { severity: Some(Severity::Error), text: self.text, ..Default::default() }
            .print();
        std::process::exit(self.status)
    }
}

impl From<mizu::Error> for Failure {
    fn from(error: mizu::Error) -> Failure {
        use mizu::Error::{MissingForeign, MissingLibrary};
        if error.to_string().ends_with(&io::Error::from_raw_os_error(libc::ENOMEM).to_string()) {
            fault::no_address_space();
        }
        let is_users = matches!(error, MissingForeign { .. } | MissingLibrary { .. });
        Failure::new(if is_users { status::INPUT } else { status::INTERNAL }, error.to_string())
    }
}

fn main() {
    let command_line = cli::parse();
    fault::report_panics();
    signals::shield(true);
    // A second thread would otherwise get an arena of its own, which grows a page at a time.
    #[cfg(target_env = "gnu")]
    // SAFETY: no other thread exists yet.
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, 1)
    };
    // The process ends on the machine's stack: nothing is worth dropping or joining first.
    let Err(error) = mizu::supervise::<std::convert::Infallible>(STACK_SIZE, fault::caught, || {
        session::exit(commands::execute(command_line).unwrap_or_else(|failure| failure.exit()))
    });
    Failure::from(error).exit()
}
