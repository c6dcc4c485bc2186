//! The host call that runs one test in a process of its own.

use std::fs::File;
use std::io::{self, Seek};
use std::os::fd::{AsRawFd, IntoRawFd};

use mizu::Symbol;

use super::{machine, system};
use crate::{Failure, cli, commands, progress, session};

const RETURNED: i32 = -1;

pub fn run_test(program: u32, test: Symbol, output: &mut i64) -> i32 {
    session::borrow().print_diagnostics();
    let fail = |error| session::fail(Failure::Setup(format!("cannot run a test: {error}")));
    run_in_child(program, test, output).unwrap_or_else(fail)
}

fn run_in_child(program: u32, test: Symbol, descriptor: &mut i64) -> io::Result<i32> {
    // A test can exit with any status, so the child says that it returned by growing `receipt`.
    let (mut output, receipt) = (tempfile::tempfile()?, tempfile::tempfile()?);
    let (input, mut status) = (File::open("/dev/null")?, 0);
    let line = progress::erase();
    // SAFETY: the one other thread that may be running waits for `line`, and holds no lock.
    let child = unsafe { libc::fork() };
    drop(line);
    if child == 0 {
        // SAFETY: the files are open, and C's `stdout` holds nothing.
        unsafe {
            for (stream, file) in (0..).zip([&input, &output, &output]) {
                libc::dup2(file.as_raw_fd(), stream);
            }
            // A signal would lose what a buffer held.
            libc::setvbuf(system::stdout, std::ptr::null_mut(), libc::_IONBF, 0);
            libc::alarm(cli::options().test_timeout);
        }
        session::heap().set_allowance(None);
        let program = machine::with_program(program, std::mem::take);
        commands::run_program(program, test).unwrap_or_else(|failure| session::fail(failure));
        session::exit(receipt.set_len(1).is_err().into());
    }
    // SAFETY: `status` is a valid place to write.
    if child < 0 || unsafe { libc::waitpid(child, &mut status, 0) } < 0 {
        return Err(io::Error::last_os_error());
    }
    output.rewind()?;
    *descriptor = output.into_raw_fd().into();
    Ok(if receipt.metadata()?.len() > 0 { RETURNED } else { status })
}
