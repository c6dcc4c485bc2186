//! Carries out the command line: sets up a session, starts a machine, and calls the compiler.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

use doir_seed::Compiled;
use mizu::{Engine, Machine, Program, Symbol};

use crate::cli::{self, Action, CommandLine, Permission, Product, Tool, options};
use crate::diagnostics::Severity;
use crate::format::format_all;
use crate::host::{self, Command, Request, Slice, Text};
use crate::loader::modules_under;
use crate::session::{self, PHASE, Phase, ProgramStore, Session};
use crate::{Failure, Outcome, image, output, status};

/// Does what the command line asks, and gives the exit status.
pub fn execute(command_line: CommandLine) -> Outcome<i32> {
    cli::OPTIONS.get_or_init(|| command_line.options);
    PHASE.set(Phase::Compiler);
    let tool = |command, Tool { arguments }| {
        compile(Request { arguments: texts(arguments), ..request(command, "", Product::default()) })
    };
    match command_line.action {
        Action::Run { file, arguments } => {
            let arguments = texts([file.clone().into()].into_iter().chain(arguments));
            compile(Request { arguments, ..request(Command::Run, file, Product::default()) })
        }
        Action::Build { file, product } => compile(request(Command::Build, file, product)),
        Action::Check { file } => compile(request(Command::Check, file, Product::default())),
        Action::Test { path, filter } => {
            let (filter, files) = (text(filter.unwrap_or_default()), texts(modules_under(&path)?));
            compile(Request { filter, files, ..request(Command::Test, path, Product::default()) })
        }
        Action::Cc(arguments) => tool(Command::Cc, arguments),
        Action::Mizu(arguments) => tool(Command::Mizu, arguments),
        Action::Mlir(arguments) => tool(Command::Mlir, arguments),
        Action::Fmt { paths, check } => Ok(format_all(&paths, check, session_from_source()?)),
        Action::Bootstrap { file, output } => {
            let product = Product { output: Some(output), ..Product::default() };
            let optimisation = options().optimisation.unwrap_or(2);
            let files = texts(modules_under(&root()?.join("stdlib"))?);
            compile(Request { optimisation, files, ..request(Command::Image, file, product) })
        }
        Action::Seed { file, output: Some(path), .. } => {
            if output::is_same_file(&path, &file) {
                return Err(Failure::new(
                    status::USAGE,
                    "the output would overwrite the input".into(),
                ));
            }
            let (Compiled { program, entry }, parsed) = seed(&file, "start")?;
            image::write(&path, &program.to_bytes(), entry, &parsed.store, false)?;
            Ok(status::SUCCESS)
        }
        Action::Seed { file, output: None, arguments, .. } => {
            let (Compiled { program, entry }, parsed) = seed(&file, "main")?;
            let (compiler_store, last_compiler_symbol) = (Some(parsed), last_symbol(&program));
            Session { compiler_store, last_compiler_symbol, ..session_from_source()? }.install();
            host::set_arguments(&texts([file.into()].into_iter().chain(arguments)));
            PHASE.set(Phase::Program);
            run_requested_program(call(program, entry, &[])?)
        }
    }
}

fn request(command: Command, input: impl Into<OsString>, product: Product) -> Request {
    let options = options();
    Request {
        command,
        input: text(input),
        arguments: Slice::from_iter([]),
        output: text(product.output.unwrap_or_default()),
        target: text(product.target.unwrap_or_default()),
        emit: text(product.emit.unwrap_or_default()),
        interface: text(options.interface.clone().unwrap_or_default()),
        plugins: texts(&options.plugins),
        files: Slice::from_iter([]),
        libraries: texts(&options.libraries),
        library_folders: texts(&options.library_folders),
        dependencies: text(product.dependencies.unwrap_or_default()),
        filter: text(""),
        passes: text(options.passes.clone().unwrap_or_default()),
        optimisation: options.optimisation.unwrap_or(0),
        wants_object: product.object,
        wants_shared_library: product.shared,
        debug: options.debug,
        unchecked: options.unchecked,
        timings: options.timings,
        verify: options.verify,
        allows_ffi: options.allow.contains(&Permission::Ffi),
    }
}

fn text(text: impl Into<OsString>) -> Text {
    text.into().into_vec().into_iter().collect()
}

fn texts(texts: impl IntoIterator<Item: Into<OsString>>) -> Slice<Text> {
    texts.into_iter().map(text).collect()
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
    run_requested_program(call(image.program, image.entry, &[&raw const request as u64])?)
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
