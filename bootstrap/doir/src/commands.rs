//! Carries out the command line: sets up a session, starts a machine, and calls the compiler.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

use doir_seed::{Compiled, Error};
use mizu::{Machine, Program, Symbol};

use crate::cli::{self, Action, CommandLine, Engine, Permission, options};
use crate::diagnostics::Severity;
use crate::host::{self, Command, Request, Slice};
use crate::image::{self, Library};
use crate::loader::{STANDARD_INPUT, cannot, modules_under};
use crate::session::{self, Phase, ProgramStore, Session};
use crate::{Failure, output, status};

/// Does what the command line asks, and gives the exit status.
pub fn execute(command_line: CommandLine) -> Result<i32, Failure> {
    cli::OPTIONS.get_or_init(|| command_line.options);
    session::set_phase(Phase::Compiler);
    match command_line.action {
        Action::Run { file, arguments } => {
            let code = compile(request(Command::Run, &file))?;
            run_requested_program(code, || set_arguments(file, arguments))
        }
        Action::Build { file, output, target, emit, dependencies } => {
            let output = output.unwrap_or_else(|| default_output(&file, &target, emit.as_deref()));
            let output = text(distinct_output(output, &file)?);
            let dependencies = text(distinct_output(dependencies.unwrap_or_default(), &file)?);
            let (target, emit) = (text(target), text(emit.unwrap_or_default()));
            let request = request(Command::Build, &file);
            compile(Request { output, target, emit, dependencies, ..request })
        }
        Action::Check { file } => compile(request(Command::Check, &file)),
        Action::Test { path, filter } => {
            let filter = text(filter.unwrap_or_default());
            let files = if path.is_dir() { modules_under(&path) } else { Ok(vec![path.clone()]) };
            let files =
                texts(&files.map_err(|error| Failure::Input(cannot("list", &path, &error)))?);
            compile(Request { filter, files, ..request(Command::Test, &path) })
        }
        Action::Fmt { paths, check } => {
            Ok(crate::format::format_all(&paths, check, session_from_source()?))
        }
        Action::Bootstrap { file, output } => {
            let output = text(distinct_output(output, &file)?);
            let optimisation = options().optimisation.unwrap_or(2);
            let request = request(Command::Image, &file);
            compile(Request { output, optimisation, ..request })
        }
        Action::Seed { file, output: Some(output), .. } => {
            seed_image(&file, &distinct_output(output, &file)?)
        }
        Action::Seed { file, output: None, arguments, .. } => seed_and_run(file, arguments),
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
        plugins: texts(&options().plugins),
        files: texts(&[]),
        dependencies: text(""),
        filter: text(""),
        optimisation: options().optimisation.unwrap_or(0),
        unchecked: options().unchecked,
        timings: options().timings,
        verify: options().verify,
        allows_ffi: options().allow.contains(&Permission::Ffi),
    }
}

fn text(text: impl Into<OsString>) -> Slice<u8> {
    Slice::new(text.into().into_vec().leak())
}

fn texts(paths: &[PathBuf]) -> Slice<Slice<u8>> {
    Slice::new(Vec::from_iter(paths.iter().map(text)).leak())
}

/// The input's name, in the current folder, with the extension of what is written.
fn default_output(input: &Path, target: &str, emit: Option<&str>) -> PathBuf {
    let stem = input.file_stem().filter(|_| input != STANDARD_INPUT);
    let mut name = PathBuf::from(stem.unwrap_or("out".as_ref()));
    if let Some(extension) = emit.or((target == "mizu").then_some(target)) {
        name.add_extension(extension);
    }
    name
}

fn distinct_output(output: PathBuf, input: &Path) -> Result<PathBuf, Failure> {
    if output::is_same_file(&output, input) {
        let output = output.display();
        return Err(Failure::Usage(format!("the output `{output}` would overwrite the input")));
    }
    Ok(output)
}

/// Runs the compiler in the image. Its snapshot is the program store, unless the library is to be
/// read from source.
fn compile(request: Request) -> Result<i32, Failure> {
    let image = image::open(&options().image.clone().map_or_else(image::installed_path, Ok)?)?;
    let needs_sources = request.command == Command::Image || image.library == Library::Absent;
    if needs_sources || options().root.is_some() {
        let compiler_store = Some(image.snapshot);
        Session { compiler_store, ..session_from_source()? }.install();
    } else {
        Session::new(image.snapshot).install();
    }
    session::borrow().last_compiler_symbol = last_symbol(&image.program);
    call(image.program, image.entry, &[&raw const request as u64])
}

/// A session with an empty store. The root is the current folder unless one is given.
fn session_from_source() -> Result<Session, Failure> {
    let root = options().root.as_deref().unwrap_or(Path::new("."));
    let root = root.canonicalize().map_err(|error| Failure::Usage(cannot("find", root, &error)))?;
    let mut session = Session::new(ProgramStore::empty()?);
    session.loader.root = Some(root);
    Ok(session)
}

/// Once the compiler has succeeded, runs the program that it asked for, if any.
fn run_requested_program(code: i32, prepare: impl FnOnce()) -> Result<i32, Failure> {
    let has_succeeded = code == status::SUCCESS && session::borrow().diagnostics.error_count() == 0;
    let requested = session::borrow().program_to_run.take();
    let Some((program, entry)) = requested.filter(|_| has_succeeded) else { return Ok(code) };
    prepare();
    run_program(program, entry)
}

/// Leaves the compiler for good, and runs a program that it has built.
pub fn run_program(program: Program, entry: Symbol) -> Result<i32, Failure> {
    session::borrow().print_diagnostics();
    session::borrow().last_compiler_symbol = Symbol(0);
    session::set_phase(Phase::Program);
    call(program, entry, &[])
}

fn set_arguments(file: PathBuf, arguments: Vec<OsString>) {
    host::set_arguments(std::iter::once(file.into()).chain(arguments));
}

/// Calls `entry` in a new machine, and gives its result as an exit status.
fn call(program: Program, entry: Symbol, arguments: &[u64]) -> Result<i32, Failure> {
    let engine = match options().engine {
        Engine::Jit => mizu::Engine::Jit,
        Engine::Interpreter => mizu::Engine::Interpreter,
    };
    let machine = session::set_machine(Machine::new(program, engine)?);
    host::register(machine);
    // SAFETY: running DOIR code, which is not sandboxed, is what the user asked for.
    Ok(unsafe { machine.call(entry, arguments) }? as i32)
}

fn last_symbol(program: &Program) -> Symbol {
    program.symbols().last().unwrap_or_default()
}

/// Compiles `file` with the seed, in a session of its own. With errors, ends the process.
fn seed(file: &Path, entry: &str) -> Result<(Compiled, ProgramStore), Failure> {
    let mut session = session_from_source()?;
    let source = session.load_input(file)?;
    let compiled = doir_seed::compile(&mut session, source, entry);
    // After a syntax error, the seed's own errors would only be consequences.
    match compiled {
        _ if session.diagnostics.error_count() > 0 => {}
        Ok(compiled) => return Ok((compiled, session.program)),
        Err(errors) => {
            for Error { at, message } in errors {
                session.diagnostics.report(
                    Severity::Error,
                    session.program.tree().span(at),
                    message,
                );
            }
        }
    }
    session.install();
    session::exit(status::INPUT)
}

fn seed_image(file: &Path, path: &Path) -> Result<i32, Failure> {
    let (Compiled { program, entry }, parsed) = seed(file, "start")?;
    let written = output::write(path, false, |output| {
        image::write(output, &program.to_bytes(), entry, &parsed.store, Library::Absent)
    });
    written.map(|()| status::SUCCESS).map_err(|error| Failure::Input(cannot("write", path, &error)))
}

fn seed_and_run(file: PathBuf, arguments: Vec<OsString>) -> Result<i32, Failure> {
    let (Compiled { program, entry }, parsed) = seed(&file, "main")?;
    let (compiler_store, last_compiler_symbol) = (Some(parsed), last_symbol(&program));
    Session { compiler_store, last_compiler_symbol, ..session_from_source()? }.install();
    set_arguments(file, arguments);
    session::set_phase(Phase::Program);
    run_requested_program(call(program, entry, &[])?, || ())
}
