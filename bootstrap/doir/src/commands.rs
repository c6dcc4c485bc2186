//! Carries out the command line: sets up a session, starts a machine, and calls the compiler.

use crate::host::{Request, Slice, Text};
use crate::*;

/// More than the names and the files of the compiler come to.
const NAMES_IN_AN_IMAGE: u32 = 1 << 16;

/// Does what the command line asks, and gives the exit status.
pub fn execute(command_line: CommandLine) -> Outcome<i32> {
    let root = cli::OPTIONS.get_or_init(|| command_line.options).root.as_deref();
    match command_line.action {
        Action::Compile { arguments } => compile(&arguments, root),
        Action::Seed { file, output: Some(path), .. } => {
            let (Executable { program, entry, .. }, parsed) = seed(&file, "start", root)?;
            let image = Text::from_iter(image::encode(program, entry, &parsed.store, false)?);
            let texts = [&Text::of(file), &Text::of(path), &image];
            run_seeded("system/seeded_image.doir", root, &texts.map(|it| ptr::from_ref(it) as u64))
        }
        Action::Seed { file, output: None, arguments, .. } => {
            let Executable { program, entry, .. } = seed_to_run(&file, "main", root)?;
            let arguments = [file.into()].into_iter().chain(arguments).map(Text::of);
            host::set_arguments(&Slice::from_iter(arguments));
            signals::shield(false);
            Phase::Program.enter();
            run_requested_program(call(program, entry, &[], Default::default())?)
        }
    }
}

/// Runs the compiler in the image. Its snapshot is the program store, unless the library is to be
/// read from source.
fn compile(arguments: &[OsString], root: Option<&Path>) -> Outcome<i32> {
    let image = installation::find_image()?.map_or_else(|| first_run(arguments), Ok)?;
    let mut session = if builds_image(arguments) || !image.has_library || root.is_some() {
        Session { compiler_store: Some(image.snapshot), ..session_from_source(root)? }
    } else {
        Session { program: image.snapshot, ..Session::default() }
    };
    if builds_image(arguments) {
        session.program.store.set_aside(NAMES_IN_AN_IMAGE);
    }
    let last_compiler_symbol = image.program.symbols().last().unwrap_or_default();
    Session { last_compiler_symbol, image: Some(image.bytes), ..session }.install();
    let request = request(arguments, session::borrow().root.as_deref().unwrap_or("".as_ref()));
    let mut setup = mizu::Options::default();
    setup.translations = image.translations;
    run_requested_program(call(image.program, image.entry, &[&raw const request as u64], setup)?)
}

/// Runs the program that builds the image. If that gives none, it has answered or failed.
fn first_run(arguments: &[OsString]) -> Outcome<Image> {
    let paths = Slice::from_iter(installation::cache_paths().map(Text::of));
    let request = request(arguments, CARRIED_ROOT.as_ref());
    let words = [&raw const request as u64, &raw const paths as u64];
    let code = run_seeded("first_run/main.doir", None, &words)?;
    session::borrow().diagnostics.flush();
    let image = session::borrow().first_image.take();
    Ok(image.unwrap_or_else(|| session::exit(code)))
}

fn builds_image(arguments: &[OsString]) -> bool {
    arguments.first().is_some_and(|command| command == "bootstrap")
}

fn request(arguments: &[OsString], root: &Path) -> Request {
    Request {
        arguments: arguments.iter().map(Text::of).collect(),
        root: Text::of(root),
        builds_image: builds_image(arguments),
        timings: options().timings,
        verify: options().verify,
        allows_ffi: options().allows("ffi"),
        writes_json: options().message_format == "json",
    }
}

/// A session that reads the library's sources.
fn session_from_source(root: Option<&Path>) -> Outcome<Session> {
    Ok(Session { root: Some(find_root(root)?), ..Session::default() })
}

/// The given folder of sources, or else those that the binary carries, or else the current folder.
fn find_root(root: Option<&Path>) -> Outcome<PathBuf> {
    let root = root.unwrap_or(if CARRIED.is_empty() { "." } else { CARRIED_ROOT }.as_ref());
    let lost = |error| Failure { status: status::USAGE, ..Failure::cannot("find", root, error) };
    if root == CARRIED_ROOT { Ok(root.into()) } else { root.canonicalize().map_err(lost) }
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
    signals::shield(false);
    Phase::Program.enter();
    let mut setup = mizu::Options::default();
    setup.trace = trace;
    call(program, entry, &[], setup)
}

/// Calls `entry` in a new machine, and gives its result as an exit status.
fn call(program: Program, entry: Symbol, words: &[u64], mut setup: mizu::Options) -> Outcome<i32> {
    setup.engine = if options().engine == "jit" { Engine::Jit } else { Engine::Interpreter };
    setup.scheduler = if options().is_deterministic() { Deterministic } else { System };
    let machine = &**Box::leak(Box::new(Machine::new(program, setup)?));
    *session::lock(&session::MACHINE) = Some(machine);
    host::register(machine);
    // SAFETY: running DOIR code, which is not sandboxed, is what the user asked for.
    Ok(unsafe { machine.call(entry, words) }? as i32)
}

/// Calls the `start` of one of the compiler's files, as the seed compiles it.
fn run_seeded(file: &str, root: Option<&Path>, words: &[u64]) -> Outcome<i32> {
    let file = find_root(root)?.join("selfhost").join(file);
    let Executable { program, entry, .. } = seed_to_run(&file, "start", root)?;
    call(program, entry, words, Default::default())
}

/// Compiles `file` with the seed, and installs a session in which it can run.
fn seed_to_run(file: &Path, entry: &str, root: Option<&Path>) -> Outcome<Executable> {
    let ((compiled, parsed), session) = (seed(file, entry, root)?, session_from_source(root)?);
    let last_compiler_symbol = compiled.program.symbols().last().unwrap_or_default();
    Session { compiler_store: Some(parsed), last_compiler_symbol, ..session }.install();
    Ok(compiled)
}

/// Compiles `file` with the seed, in a session of its own. With errors, ends the process.
fn seed(file: &Path, entry: &str, root: Option<&Path>) -> Outcome<(Executable, ProgramStore)> {
    let mut session = session_from_source(root)?;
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
