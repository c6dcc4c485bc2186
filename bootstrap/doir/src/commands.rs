//! Carries out the command line: sets up a session, starts a machine, and calls the compiler.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

use mizu::{Machine, Program, Symbol};

use crate::cli::{self, Action, CommandLine, Engine, Options, Permission};
use crate::diagnostics::Severity;
use crate::host::{self, Command, Request, Slice};
use crate::image::{self, Library};
use crate::loader::{STANDARD_INPUT, cannot, modules_under};
use crate::session::{self, Phase, ProgramStore, Session};
use crate::{Failure, output, status};

/// Does what the command line asks, and gives the exit status.
pub fn execute(CommandLine { action, options }: CommandLine) -> Result<i32, Failure> {
    let options = cli::OPTIONS.get_or_init(|| options);
    session::set_phase(Phase::Compiler);
    match action {
        Action::Run { file, arguments } => {
            let code = compile(request(Command::Run, &file, options), options)?;
            run_requested_program(code, || set_arguments(file, arguments))
        }
        Action::Build { file, output, target, emit, dependencies } => {
            let output = output.unwrap_or_else(|| default_output(&file, &target, emit.as_deref()));
            let output = text(distinct_output(output, &file)?);
            let dependencies = text(distinct_output(dependencies.unwrap_or_default(), &file)?);
            let (target, emit) = (text(target), text(emit.unwrap_or_default()));
            let request = request(Command::Build, &file, options);
            compile(Request { output, target, emit, dependencies, ..request }, options)
        }
        Action::Check { file } => compile(request(Command::Check, &file, options), options),
        Action::Test { path, filter } => {
            let filter = text(filter.unwrap_or_default());
            let files = if path.is_dir() { modules_under(&path) } else { Ok(vec![path.clone()]) };
            let files =
                texts(&files.map_err(|error| Failure::Input(cannot("list", &path, &error)))?);
            compile(Request { filter, files, ..request(Command::Test, &path, options) }, options)
        }
        Action::Fmt { paths, check } => {
            Ok(crate::format::format_all(&paths, check, session_from_source(options)?))
        }
        Action::Bootstrap { file, output } => {
            let output = text(distinct_output(output, &file)?);
            let optimisation = options.optimisation.unwrap_or(2);
            let request = request(Command::Image, &file, options);
            compile(Request { output, optimisation, ..request }, options)
        }
        Action::Seed { file, output: Some(output), .. } => {
            seed_image(&file, &distinct_output(output, &file)?, options)
        }
        Action::Seed { file, output: None, arguments, .. } => {
            seed_and_run(file, arguments, options)
        }
    }
}

fn request(command: Command, input: &Path, options: &Options) -> Request {
    Request {
        command,
        input: text(input),
        output: text(""),
        target: text("mizu"),
        emit: text(""),
        interface: text(options.interface.clone().unwrap_or_default()),
        plugins: texts(&options.plugins),
        files: texts(&[]),
        dependencies: text(""),
        filter: text(""),
        optimisation: options.optimisation.unwrap_or(0),
        unchecked: options.unchecked,
        timings: options.timings,
        verify: options.verify,
        allows_ffi: options.allow.contains(&Permission::Ffi),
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
fn compile(request: Request, options: &Options) -> Result<i32, Failure> {
    let image = image::open(&options.image.clone().map_or_else(image::installed_path, Ok)?)?;
    let needs_sources = request.command == Command::Image || image.library == Library::Absent;
    if needs_sources || options.root.is_some() {
        let compiler_store = Some(image.snapshot);
        Session { compiler_store, ..session_from_source(options)? }.install();
    } else {
        Session::new(image.snapshot, None, options.limits())?.install();
    }
    session::borrow().last_compiler_symbol = last_symbol(&image.program);
    call(image.program, image.entry, &[&raw const request as u64], options)
}

/// A session with an empty store. The root is the current folder unless one is given.
fn session_from_source(options: &Options) -> Result<Session, Failure> {
    let root = options.root.as_deref().unwrap_or(Path::new("."));
    let root = root.canonicalize().map_err(|error| Failure::Usage(cannot("find", root, &error)))?;
    Ok(Session::new(ProgramStore::empty()?, Some(root), options.limits())?)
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
    call(program, entry, &[], cli::options())
}

fn set_arguments(file: PathBuf, arguments: Vec<OsString>) {
    host::set_arguments(std::iter::once(file.into()).chain(arguments));
}

/// Calls `entry` in a new machine, and gives its result as an exit status.
fn call(
    program: Program,
    entry: Symbol,
    arguments: &[u64],
    options: &Options,
) -> Result<i32, Failure> {
    let engine = match options.engine {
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

/// Compiles `file` with the seed. Gives `None` after printing its errors.
fn seed(
    file: &Path,
    entry: &str,
    session: &mut Session,
) -> Result<Option<doir_seed::Compiled>, Failure> {
    let source = session.load_input(file)?;
    let Session { program, loader, diagnostics, .. } = session;
    let mut load = |store: &mut _, importer, path: &str| {
        loader.load(store, diagnostics, importer, Path::new(path))
    };
    let compiled = doir_seed::compile(&mut program.store, &mut load, source, entry);
    // After a syntax error, the seed's own errors would only be consequences.
    let has_parsed = diagnostics.error_count() == 0;
    for error in compiled.as_ref().err().into_iter().flatten().filter(|_| has_parsed) {
        diagnostics.report(Severity::Error, program.tree().span(error.at), error.message.clone());
    }
    session.print_diagnostics();
    Ok(compiled.ok().filter(|_| has_parsed))
}

fn seed_image(file: &Path, path: &Path, options: &Options) -> Result<i32, Failure> {
    let mut session = session_from_source(options)?;
    let Some(compiled) = seed(file, "start", &mut session)? else { return Ok(status::INPUT) };
    let (program, store) = (compiled.program.to_bytes(), &session.program.store);
    output::write(path, false, |it| {
        image::write(it, &program, compiled.entry, store, Library::Absent)
    })
    .map_err(|error| Failure::Input(cannot("write", path, &error)))?;
    Ok(status::SUCCESS)
}

fn seed_and_run(
    file: PathBuf,
    arguments: Vec<OsString>,
    options: &Options,
) -> Result<i32, Failure> {
    let mut session = session_from_source(options)?;
    let Some(compiled) = seed(&file, "main", &mut session)? else { return Ok(status::INPUT) };
    let compiler_store = Some(session.program);
    let last_compiler_symbol = last_symbol(&compiled.program);
    Session { compiler_store, last_compiler_symbol, ..session_from_source(options)? }.install();
    set_arguments(file, arguments);
    session::set_phase(Phase::Program);
    let code = call(compiled.program, compiled.entry, &[], options)?;
    run_requested_program(code, || ())
}
