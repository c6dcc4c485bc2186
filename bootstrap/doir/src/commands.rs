//! Carries out the command line: sets up a session, starts a machine, and calls the compiler.

use crate::host::{Request, Slice, Text};
use crate::*;

/// Does what the command line asks, and gives the exit status.
pub fn execute(command_line: CommandLine) -> Outcome<i32> {
    cli::OPTIONS.get_or_init(|| command_line.options);
    match command_line.action {
        Action::Compile { arguments } => compile(arguments.into_iter().map(Text::of).collect()),
        Action::Seed { file, output: Some(path), .. } if output::is_same_file(&path, &file) => {
            Err(Failure::new(status::USAGE, "the output would overwrite the input".into()))
        }
        Action::Seed { file, output: Some(path), .. } => {
            let (Compiled { program, entry }, parsed) = seed(&file, "start")?;
            image::write(&path, program, entry, &parsed.store, false)?;
            Ok(status::SUCCESS)
        }
        Action::Seed { file, output: None, arguments, .. } => {
            let (Compiled { program, entry }, parsed) = seed(&file, "main")?;
            let (compiler_store, last_compiler_symbol) =
                (Some(parsed), program.symbols().last().unwrap_or_default());
            Session { compiler_store, last_compiler_symbol, ..session_from_source()? }.install();
            let arguments = [file.into()].into_iter().chain(arguments).map(Text::of);
            host::set_arguments(&Slice::from_iter(arguments));
            Phase::Program.enter();
            run_requested_program(call(program, entry, &[], Default::default())?)
        }
    }
}

/// Runs the compiler in the image. Its snapshot is the program store, unless the library is to be
/// read from source.
fn compile(arguments: Slice<Text>) -> Outcome<i32> {
    let (options, image) = (options(), image::open(options().image.clone())?);
    let builds_image = arguments.first().is_some_and(|command| **command == *b"bootstrap");
    let session = if builds_image || !image.has_library || options.root.is_some() {
        Session { compiler_store: Some(image.snapshot), ..session_from_source()? }
    } else {
        Session { program: image.snapshot, ..Session::default() }
    };
    let root = Text::of(session.root.clone().unwrap_or_default());
    Session { last_compiler_symbol: image.program.symbols().last().unwrap_or_default(), ..session }
        .install();
    let (timings, verify, allows_ffi) = (options.timings, options.verify, options.allows("ffi"));
    let request = Request { arguments, root, builds_image, timings, verify, allows_ffi };
    let setup = mizu::Options { translations: image.translations, ..Default::default() };
    run_requested_program(call(image.program, image.entry, &[&raw const request as u64], setup)?)
}

/// A session that reads the library's sources, from the current folder unless one is given.
fn session_from_source() -> Outcome<Session> {
    let root = options().root.as_deref().unwrap_or(Path::new("."));
    let lost = |error| Failure { status: status::USAGE, ..Failure::cannot("find", root, error) };
    Ok(Session { root: Some(root.canonicalize().map_err(lost)?), ..Session::default() })
}

/// Once the compiler has succeeded, runs the program that it asked for, if any.
fn run_requested_program(code: i32) -> Outcome<i32> {
    let has_succeeded = code == status::SUCCESS && session::borrow().diagnostics.error_count == 0;
    let requested = session::borrow().program_to_run.take().filter(|_| has_succeeded);
    requested.map_or(Ok(code), |(program, entry, trace)| run_program(program, entry, trace))
}

/// Leaves the compiler for good, and runs a program that it has built.
pub fn run_program(program: Program, entry: Symbol, trace: Option<Tracer>) -> Outcome<i32> {
    session::borrow().diagnostics.flush();
    session::borrow().last_compiler_symbol = Symbol(0);
    Phase::Program.enter();
    call(program, entry, &[], mizu::Options { trace, ..Default::default() })
}

/// Calls `entry` in a new machine, and gives its result as an exit status.
fn call(program: Program, entry: Symbol, words: &[u64], setup: mizu::Options) -> Outcome<i32> {
    let engine = if options().engine == "jit" { Engine::Jit } else { Engine::Interpreter };
    let scheduler = if options().is_deterministic() { Deterministic } else { System };
    let options = mizu::Options { engine, scheduler, ..setup };
    let machine = &**Box::leak(Box::new(Machine::new(program, options)?));
    *session::lock(&session::MACHINE) = Some(machine);
    host::register(machine);
    // SAFETY: running DOIR code, which is not sandboxed, is what the user asked for.
    Ok(unsafe { machine.call(entry, words) }? as i32)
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
