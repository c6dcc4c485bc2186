//! Host calls that build Mizu programs and run them.

use std::fs::File;
use std::io::{self, Seek};
use std::os::fd::{AsRawFd, IntoRawFd};

use doir_syntax::Syntax;
use mizu::{Data, Function, Program, Symbol};

use super::binding::{Slice, Text, host_calls};
use super::compiler::succeeds_or_reports;
use super::{DataDefinition, FunctionDefinition, system};
use crate::cli::options;
use crate::diagnostics::Excerpt;
use crate::fault::OrFault;
use crate::session::{self, PHASE, Phase, heap};
use crate::{Failure, commands, image, progress, status};

/// Program 0 is that of the running machine, and those from `mizu_create` follow.
fn with_program<R>(number: u32, action: impl FnOnce(&mut Program) -> R) -> R {
    match number.checked_sub(1) {
        None => session::machine().extend(action),
        Some(created) => action(&mut session::borrow().mizu_programs[created as usize]),
    }
}

host_calls!(
    fn mizu_create() -> u32 {
        let programs = &mut session::borrow().mizu_programs;
        programs.push(Program::new());
        programs.len() as u32
    }

    /// Adds a symbol to a program. Symbols count from 1, and the name is only for people.
    fn mizu_declare(program: u32, name: Text) -> Symbol {
        with_program(program, |program| program.declare(&name.lossy()))
    }

    fn mizu_define_function(program: u32, symbol: Symbol, function: &FunctionDefinition) {
        let (code, lines) = (&*function.code, &*function.lines);
        let function = Function { code, lines, frame_size: function.frame_size };
        with_program(program, |program| program.define_function(symbol, function)).or_fault();
    }

    fn mizu_define_data(program: u32, symbol: Symbol, data: &DataDefinition) {
        let DataDefinition { size, alignment, writable, .. } = *data;
        let (bytes, relocations) = (&*data.bytes, &*data.relocations);
        let data = Data { bytes, size, alignment, writable, relocations };
        with_program(program, |program| program.define_data(symbol, data)).or_fault();
    }

    /// Binds a symbol to the host call `name`. Calling `forbidden NAME` stops compile-time code
    /// for want of `--allow ffi`.
    fn mizu_define_host(program: u32, symbol: Symbol, name: Text) {
        with_program(program, |program| program.define_host(symbol, &name.lossy())).or_fault();
    }

    /// Binds a symbol to `name` in a shared library; an empty `library` is the C library.
    fn mizu_define_foreign(program: u32, symbol: Symbol, name: Text, library: Text) {
        let (name, library) = (name.lossy(), library.lossy());
        with_program(program, |it| it.define_foreign(symbol, &name, &library)).or_fault();
    }

    /// Looks for `name` in the shared library `file`, a soname or a path. Gives 0 if it is
    /// there, 1 if the library cannot be loaded, and 2 if it lacks the symbol.
    unsafe fn probe_foreign(name: Text, file: Text) -> u32 {
        // SAFETY: this runs the library's initialisers, as the program that names it will.
        match unsafe { mizu::find_foreign(&name.lossy(), &file.lossy()) } {
            Ok(_) => 0,
            Err(mizu::Error::MissingLibrary { .. }) => 1,
            Err(_) => 2,
        }
    }

    fn mizu_address(symbol: Symbol) -> *mut u8 {
        session::machine().address(symbol).or_fault()
    }

    /// Calls a symbol of the running machine with `result` as its argument, under the time and
    /// memory limits. A fault in it ends the process with an error. Calls may nest.
    unsafe fn run_comptime(function: Symbol, result: *mut u8, at: Syntax) {
        let outer_phase = PHASE.replace(Phase::Comptime);
        let is_outermost = outer_phase != Phase::Comptime;
        session::borrow().evaluations.push((function, at));
        // What an evaluation starts is part of it, so only the outermost sets the limits.
        if is_outermost {
            progress::begin(|| {
                let program = &session::borrow().program;
                let excerpt = Excerpt::of(program.tree(), program.tree().span(at));
                excerpt.map(|excerpt| excerpt.place()).unwrap_or_default()
            });
            heap().set_allowance(Some((options().comptime_memory as usize) << 20));
            mizu::set_time_limit(Some(options().comptime_timeout));
        }
        // SAFETY: the compiler made `function` to take this one argument.
        unsafe { session::machine().call(function, &[result as u64]) }.or_fault();
        if is_outermost {
            mizu::set_time_limit(None);
            heap().set_allowance(None);
            progress::end();
        }
        session::borrow().evaluations.pop();
        PHASE.set(outer_phase);
    }

    /// Asks for a program to be run in a fresh machine, once the compiler has returned 0. The
    /// result of `entry` is the exit status.
    fn run_program(program: u32, entry: Symbol, arguments: Slice<Text>) {
        system::set_arguments(&arguments);
        assert!(program != 0, "the running machine's program cannot be run afresh");
        let program = with_program(program, std::mem::take);
        session::borrow().program_to_run = Some((program, entry));
    }

    /// Writes a program and a snapshot of the program store. It reports its own error.
    fn write_image(program: u32, entry: Symbol, path: Text) -> bool {
        let bytes = with_program(program, |program| program.to_bytes());
        let path = path.path();
        let written = image::write(path, &bytes, entry, &session::borrow().program.store, true);
        succeeds_or_reports(written)
    }

    /// Calls a program's function in a child process with a fresh machine, under
    /// `--test-timeout`, and gives -1 if it returned, or else the status from `waitpid`.
    /// `output` becomes an open file that holds what it printed.
    fn run_test(program: u32, test: Symbol, output: &mut i64) -> i32 {
        session::borrow().diagnostics.flush();
        let fail =
            |error| Failure::new(status::INTERNAL, format!("cannot run a test: {error}")).exit();
        run_in_child(program, test, output).unwrap_or_else(fail)
    }
);

fn run_in_child(program: u32, test: Symbol, descriptor: &mut i64) -> io::Result<i32> {
    const RETURNED: i32 = -1;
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
            libc::alarm(options().test_timeout);
        }
        heap().set_allowance(None);
        let program = with_program(program, std::mem::take);
        commands::run_program(program, test).unwrap_or_else(|failure| failure.exit());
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
