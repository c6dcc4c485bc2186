//! What happens when DOIR code cannot go on. Nothing unwinds: the fault is reported, with the
//! DOIR call stack, and the process ends with a status that says whose fault it was.

mod stack;

use std::fmt::Display;
use std::sync::atomic::{AtomicBool, Ordering};

use mizu::{Backtrace, Fault, FaultKind};

use crate::cli::options;
use crate::diagnostics::{Excerpt, Printer, Severity};
use crate::session::{self, Phase, Session};
use crate::{Failure, heap, host, status};
use stack::Stack;

/// What went wrong.
#[derive(Default)]
struct Cause<'a> {
    message: &'a str,
    /// The `file:line:column` that a trap gave.
    place: Option<String>,
    help: Option<&'a str>,
}

/// Handles a fault that the machine caught.
pub fn caught(fault: Fault) -> ! {
    const NULL_PAGE: usize = 4096;
    let (message, help) = match fault.kind {
        FaultKind::BadAddress(..NULL_PAGE) => ("a null pointer was followed".into(), None),
        // The address is left out, as it differs from run to run.
        FaultKind::BadAddress(_) => ("an invalid or read-only address was used".into(), None),
        FaultKind::StackOverflow => ("the stack overflowed".into(), None),
        FaultKind::TimeOut => {
            let message =
                format!("compile-time code ran for more than {:?}", options().comptime_timeout);
            (message, Some("if it is meant to take so long, raise `--comptime-timeout`"))
        }
        // Mizu links lazily, so a host call that does not exist faults only when it is called.
        FaultKind::Link(mizu::Error::MissingHost(ref name))
            if let Some(name) = name.strip_prefix("forbidden ") =>
        {
            (format!("compile-time code needs `--allow ffi` to call `{name}`"), None)
        }
        other => (other.to_string(), None),
    };
    end(session::phase(), Cause { message: &message, place: None, help }, Some(fault.backtrace))
}

/// Handles a trap that DOIR code asked for.
pub fn trap(place: Option<String>, message: &str) -> ! {
    end(session::phase(), Cause { message, place, help: None }, None)
}

/// Stops the running code, because a host call cannot do what it asked.
pub fn stop(message: &str) -> ! {
    trap(None, message)
}

/// Stops the running code, because the heap refused it.
pub fn heap(error: heap::Error) -> ! {
    let help = matches!(error, heap::Error::OverLimit(_))
        .then_some("if it is meant to use so much, raise `--comptime-memory`");
    end(session::phase(), Cause { message: &error.to_string(), place: None, help }, None)
}

/// Ends a compilation that has outgrown a store.
pub fn store_is_full(error: doir_ecs::Error) -> ! {
    session::fail(Failure::Input(format!("the program is too large to compile: {error}")))
}

/// Makes a panic in Rust a fault of the compiler.
pub fn report_panics() {
    std::panic::set_hook(Box::new(|panic| {
        let message = panic.payload_as_str().unwrap_or("a panic");
        let place = panic.location().map(ToString::to_string);
        // The machine may hold the lock that taking a backtrace needs.
        let is_in_machine = place.as_ref().is_some_and(|place| place.contains("mizu"));
        let backtrace = is_in_machine.then(Backtrace::default);
        end(Phase::Compiler, Cause { message, place, help: None }, backtrace)
    }));
}

/// For results that only a mistake in the calling DOIR code can make errors.
pub trait OrFault<T> {
    fn or_fault(self) -> T;
}

impl<T, E: Display> OrFault<T> for Result<T, E> {
    fn or_fault(self) -> T {
        self.unwrap_or_else(|error| stop(&error.to_string()))
    }
}

fn end(phase: Phase, cause: Cause, backtrace: Option<Backtrace>) -> ! {
    static IS_ENDING: AtomicBool = AtomicBool::new(false);
    let is_first = !IS_ENDING.swap(true, Ordering::SeqCst);
    mizu::set_time_limit(None);
    host::flush_output();
    // If reporting one fault causes another, the second is reported without touching the session.
    // SAFETY: this function does not return.
    let session = unsafe { session::seize() }.filter(|_| is_first).map(|session| {
        session.print_diagnostics();
        &*session
    });
    let backtrace = || backtrace.or_else(|| Some(session::try_machine()?.backtrace()));
    let stack = session.and_then(|session| Some(Stack::new(session, phase, backtrace()?)));
    let (mut printer, stack) = (Printer::default(), stack.unwrap_or_default());
    let code = match (phase, session) {
        (Phase::Program, _) => describe_program(&mut printer, cause, &stack),
        (Phase::Comptime, Some(session)) => describe_comptime(&mut printer, cause, &stack, session),
        _ => describe_compiler(&mut printer, cause, &stack),
    };
    printer.finish();
    // SAFETY: `_exit` has no preconditions. Exit handlers could meet whatever the fault broke.
    unsafe { libc::_exit(code) }
}

/// A trap reads as it does in a native executable. Other faults also show the stack.
fn describe_program(printer: &mut Printer, cause: Cause, stack: &Stack) -> i32 {
    let shows_stack = cause.place.is_none() || stack.has_compiler_frames();
    match cause.place.or_else(|| stack.user_frame().and_then(|frame| frame.place())) {
        Some(place) => printer.line(&format!("{place}: {}", cause.message)),
        None => printer.line(cause.message),
    }
    if shows_stack {
        stack.print(printer);
    }
    status::TRAP
}

fn describe_comptime(printer: &mut Printer, cause: Cause, stack: &Stack, session: &Session) -> i32 {
    let tree = session.program.tree();
    let mut starts: Vec<_> = session.evaluations.iter().map(|it| tree.span(it.at)).collect();
    starts.reverse();
    let is_users = |span: &&doir_syntax::Span| stack::is_in_user_file(tree, **span);
    let primary = match stack.user_frame() {
        Some(frame) => frame.span,
        None => starts.iter().find(is_users).or(starts.first()).copied().unwrap_or_default(),
    };
    printer.heading(Severity::Error, cause.message, Excerpt::of(tree, primary));
    stack.print(printer);
    for start in starts {
        let excerpt = Excerpt::of(tree, start).filter(|_| start != primary);
        let what = if excerpt.is_some() { "while evaluating this" } else { "this happened" };
        printer.note(&format!("{what} at compile time"), excerpt);
    }
    cause.help.into_iter().for_each(|help| printer.help(help));
    status::INPUT
}

fn describe_compiler(printer: &mut Printer, cause: Cause, stack: &Stack) -> i32 {
    let place = cause.place.map(|place| format!("{place}: ")).unwrap_or_default();
    let message = format!("internal compiler error: {place}{}", cause.message);
    printer.heading(Severity::Error, &message, None);
    stack.print(printer);
    printer.help("this is a fault of the compiler, not of your program; please report it");
    status::INTERNAL
}
