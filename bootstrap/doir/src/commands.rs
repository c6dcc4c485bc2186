//! Carries out the command line: sets up a session, starts a machine, and calls the compiler.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

use doir_seed::Compiled;
use mizu::{Engine, Machine, Program, Symbol};

use crate::cli::{self, Action, CommandLine, Permission, options};
use crate::diagnostics::Severity;
use crate::format::format_all;
use crate::host::{self, Command, Request, Slice, Text};
use crate::loader::modules_under;
use crate::output::STANDARD_STREAM;
use crate::session::{self, PHASE, Phase, ProgramStore, Session};
use crate::{Failure, Outcome, image, output, status};

/// Does what the command line asks, and gives the exit status.
pub fn execute(command_line: CommandLine) -> Outcome<i32> {
    cli::OPTIONS.get_or_init(|| command_line.options);
    PHASE.set(Phase::Compiler);
    match command_line.action {
        Action::Run { file, arguments } => {
            let code = compile(request(Command::Run, &file))?;
            host::set_arguments(file, arguments);
            run_requested_program(code)
        }
        Action::Build { file, output, target, emit, dependencies } => {
            let output = output.unwrap_or_else(|| default_output(&file, emit.as_deref()));
            let output = text(distinct_output(output, &file)?);
            let dependencies = text(distinct_output(dependencies.unwrap_or_default(), &file)?);
            let (target, emit) = (text(target), text(emit.unwrap_or_default()));
            let request = request(Command::Build, &file);
            compile(Request { output, target, emit, dependencies, ..request })
        }
        Action::Check { file } => compile(request(Command::Check, &file)),
        Action::Test { path, filter } => {
            let filter = text(filter.unwrap_or_default());
            let files = modules_under(&path)?.iter().map(text).collect();
            compile(Request { filter, files, ..request(Command::Test, &path) })
        }
        Action::Fmt { paths, check } => Ok(format_all(&paths, check, session_from_source()?)),
        Action::Bootstrap { file, output } => {
            let output = text(distinct_output(output, &file)?);
            let optimisation = options().optimisation.unwrap_or(2);
            let files = modules_under(&root()?.join("stdlib"))?.iter().map(text).collect();
            compile(Request { output, optimisation, files, ..request(Command::Image, &file) })
        }
        Action::Seed { file, output: Some(output), .. } => {
            let path = distinct_output(output, &file)?;
            let (Compiled { program, entry }, parsed) = seed(&file, "start")?;
            image::write(&path, &program.to_bytes(), entry, &parsed.store, false)?;
            Ok(status::SUCCESS)
        }
        Action::Seed { file, output: None, arguments, .. } => {
            let (Compiled { program, entry }, parsed) = seed(&file, "main")?;
            let (compiler_store, last_compiler_symbol) = (Some(parsed), last_symbol(&program));
            Session { compiler_store, last_compiler_symbol, ..session_from_source()? }.install();
            host::set_arguments(file, arguments);
            PHASE.set(Phase::Program);
            run_requested_program(call(program, entry, &[])?)
        }
    }
}

fn request(command: Command, input: &Path) -> Request {
    Request {
        command,
        input: text(input),
        output: text(""),
        target: text("mizu"),
        emit: text(""),
        interface: text(options().interface.clone().unwrap_or_default()),
        plugins: options().plugins.iter().map(text).collect(),
        files: Slice::from_iter([]),
        dependencies: text(""),
        filter: text(""),
        optimisation: options().optimisation.unwrap_or(0),
        unchecked: options().unchecked,
        timings: options().timings,
        verify: options().verify,
        allows_ffi: options().allow.contains(&Permission::Ffi),
    }
}

fn text(text: impl Into<OsString>) -> Text {
    text.into().into_vec().into_iter().collect()
}

/// The input's name, in the current folder, with the extension of what is written.
fn default_output(input: &Path, emit: Option<&str>) -> PathBuf {
    let stem = input.file_stem().filter(|_| input != STANDARD_STREAM);
    Path::new(stem.unwrap_or("out".as_ref())).with_added_extension(emit.unwrap_or_default())
}

fn distinct_output(output: PathBuf, input: &Path) -> Outcome<PathBuf> {
    if output::is_same_file(&output, input) {
        let text = format!("the output `{}` would overwrite the input", output.display());
        return Err(Failure::new(status::USAGE, text));
    }
    Ok(output)
}

/// Runs the compiler in the image. Its snapshot is the program store, unless the library is to be
/// read from source.
fn compile(request: Request) -> Outcome<i32> {
    let image = image::open(options().image.clone())?;
    if request.command == Command::Image || !image.has_library || options().root.is_some() {
        Session { compiler_store: Some(image.snapshot), ..session_from_source()? }.install();
    } else {
        Session { program: image.snapshot, ..Session::default() }.install();
    }
    session::borrow().last_compiler_symbol = last_symbol(&image.program);
    call(image.program, image.entry, &[&raw const request as u64])
}

/// The folder of the library's sources, which is the current one unless one is given.
fn root() -> Outcome<PathBuf> {
    let root = options().root.as_deref().unwrap_or(Path::new("."));
    let lost = |error| Failure { status: status::USAGE, ..Failure::cannot("find", root, error) };
    root.canonicalize().map_err(lost)
}

fn session_from_source() -> Outcome<Session> {
    Ok(Session { root: Some(root()?), ..Session::default() })
}

/// Once the compiler has succeeded, runs the program that it asked for, if any.
fn run_requested_program(code: i32) -> Outcome<i32> {
    let has_succeeded = code == status::SUCCESS && session::borrow().diagnostics.error_count == 0;
    let requested = session::borrow().program_to_run.take();
    let Some((program, entry)) = requested.filter(|_| has_succeeded) else { return Ok(code) };
    run_program(program, entry)
}

/// Leaves the compiler for good, and runs a program that it has built.
pub fn run_program(program: Program, entry: Symbol) -> Outcome<i32> {
    session::borrow().diagnostics.flush();
    session::borrow().last_compiler_symbol = Symbol(0);
    PHASE.set(Phase::Program);
    call(program, entry, &[])
}

/// Calls `entry` in a new machine, and gives its result as an exit status.
fn call(program: Program, entry: Symbol, arguments: &[u64]) -> Outcome<i32> {
    let engine = if options().engine == "jit" { Engine::Jit } else { Engine::Interpreter };
    let machine = session::set_machine(Machine::new(program, engine)?);
    host::register(machine);
    // SAFETY: running DOIR code, which is not sandboxed, is what the user asked for.
    Ok(unsafe { machine.call(entry, arguments) }? as i32)
}

fn last_symbol(program: &Program) -> Symbol {
    program.symbols().last().unwrap_or_default()
}

/// Compiles `file` with the seed, in a session of its own. With errors, ends the process.
fn seed(file: &Path, entry: &str) -> Outcome<(Compiled, ProgramStore)> {
    let mut session = session_from_source()?;
    let source = session.load_input(file)?;
    let compiled = doir_seed::compile(&mut session, source, entry);
    // After a syntax error, the seed's own errors would only be consequences.
    match compiled {
        _ if session.diagnostics.error_count > 0 => {}
        Ok(compiled) => return Ok((compiled, session.program)),
        Err(errors) => {
            for error in errors {
                let at = session.program.tree().span(error.at);
                session.report(Severity::Error, at, error.message);
            }
        }
    }
    session.install();
    session::exit(status::INPUT)
}
