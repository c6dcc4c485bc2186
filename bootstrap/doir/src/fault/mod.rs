//! What happens when DOIR code cannot go on. Nothing unwinds: the fault is reported, with the
//! DOIR call stack, and the process ends with a status that says whose fault it was.

mod stack;

use self::stack::Stack;
use crate::*;

/// Handles a fault that the machine caught.
pub fn caught(fault: Fault) -> ! {
    const NULL_PAGE: usize = 4096;
    let (message, help) = match &fault.kind {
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
        FaultKind::Link(mizu::Error::MissingHost(name))
            if let Some(name) = name.strip_prefix("forbidden ") =>
        {
            (format!("compile-time code needs `--allow ffi` to call `{name}`"), None)
        }
        other => (other.to_string(), None),
    };
    let waiting = std::mem::take(&mut *session::lock(&host::WAITING)).into_values();
    let waiting = waiting.filter(|_| fault.kind == FaultKind::Deadlock);
    let backtraces = [fault.backtrace].into_iter().chain(waiting).collect();
    end(None, &message, help, backtraces)
}

/// Handles a trap that DOIR code asked for.
pub fn trap(place: Option<String>, message: &str) -> ! {
    end(place, message, None, current_backtrace())
}

/// Stops the running code, because a host call cannot do what it asked.
pub fn stop(message: &str) -> ! {
    trap(None, message)
}

/// Stops the running code, because the heap refused it.
pub fn heap(error: heap::Error) -> ! {
    if matches!((&error, Phase::current()), (heap::Error::Exhausted(_), Phase::Compiler)) {
        too_large(error);
    }
    let help = matches!(error, heap::Error::OverLimit)
        .then_some("if it is meant to use so much, raise `--comptime-memory`");
    end(None, &error.to_string(), help, current_backtrace())
}

/// Ends a compilation that has outgrown a store or the memory.
pub fn too_large(error: impl Display) -> ! {
    Failure::new(status::INPUT, format!("the program is too large to compile: {error}")).exit()
}

/// Ends a process that cannot reserve the memory with which every compilation starts.
pub fn no_address_space() -> ! {
    let text = "the system allows too little memory: doir needs a `ulimit -v` of 2 GB or more";
    Failure::new(status::INPUT, text.into()).exit()
}

/// Makes a panic in Rust a fault of the compiler.
pub fn report_panics() {
    std::panic::set_hook(Box::new(|panic| {
        let message = panic.payload_as_str().unwrap_or("a panic");
        let place = panic.location().map(ToString::to_string);
        // The machine may hold the lock that taking a backtrace needs.
        let is_in_machine = place.as_ref().is_some_and(|place| place.contains("mizu"));
        let backtraces = if is_in_machine { Vec::new() } else { current_backtrace() };
        end(place, message, None, backtraces)
    }));
}

/// Handles SIGABRT, as from the C library, or from a panic while another is being reported.
pub extern "C" fn aborted(_signal: i32) {
    end(None, "the process was aborted", None, Vec::new())
}

/// For results that only a mistake in the calling DOIR code can make errors.
pub fn or_fault<T>(result: Result<T, impl Display>) -> T {
    result.unwrap_or_else(|error| stop(&error.to_string()))
}

fn current_backtrace() -> Vec<Backtrace> {
    let machine = *session::lock(&session::MACHINE);
    Vec::from_iter(machine.map(mizu::Machine::backtrace))
}

/// `place` is the `file:line:column` that a trap gave. `traces` are of this thread, and then of any
/// that are in a deadlock.
fn end(place: Option<String>, message: &str, help: Option<&str>, traces: Vec<Backtrace>) -> ! {
    static ENDING: Mutex<()> = Mutex::new(());
    thread_local!(static IS_ENDING: Cell<bool> = const { Cell::new(false) });
    let phase = if thread::panicking() { Phase::Compiler } else { Phase::current() };
    let is_first = !IS_ENDING.replace(true);
    // A thread that faults after another waits here until the process ends.
    let _turn = is_first.then(|| ENDING.lock());
    mizu::set_time_limit(None);
    host::flush_output();
    // If reporting one fault causes another, the second is reported without touching the session.
    // SAFETY: this function does not return.
    let session = is_first.then(|| unsafe { session::conclude() }).flatten();
    let image = session.and_then(|it| it.image).filter(|_| phase != Phase::Program);
    if image.is_some_and(|bytes| !image::is_intact(bytes)) {
        Failure::new(status::INTERNAL, installation::remedy().into()).exit();
    }
    let mut stacks = traces.into_iter().filter_map(|it| Some(Stack::new(session?, phase, it)));
    let stack = stacks.next().unwrap_or_default();
    let waiting = Vec::from_iter(stacks.filter_map(|it| it.waiting_note()));
    let frames = if waiting.is_empty() { stack.notes() } else { waiting };
    let mut report = Diagnostic { severity: Some(Severity::Error), frames, ..Default::default() };
    let at = |place: Option<String>| place.map_or(message.into(), |it| format!("{it}: {message}"));
    let code = match (phase, session) {
        (Phase::Program, _) => {
            // It reads as it does in a native executable.
            report.severity = None;
            report.text = at(place.or_else(|| Some(stack.user_frame()?.at.as_ref()?.place())));
            status::TRAP
        }
        (Phase::Comptime, Some(session)) => {
            (report.text, report.help) = (message.into(), Vec::from_iter(help.map(Into::into)));
            place_evaluations(&mut report, &stack, session);
            status::INPUT
        }
        _ => {
            blame_compiler(&mut report, &at(place), session);
            status::INTERNAL
        }
    };
    report.print();
    // SAFETY: `_exit` has no preconditions. Exit handlers could meet whatever the fault broke.
    unsafe { libc::_exit(code) }
}

/// Names the function that the compiler was working on, the user's own if there is one.
fn blame_compiler(report: &mut Diagnostic, message: &str, session: Option<&Session>) {
    let task = session.and_then(|Session { program, tasks, .. }| {
        let tree = program.tree();
        let users = tasks.iter().rfind(|it| stack::is_in_user_file(tree, tree.span(it.2)));
        let (activity, name, at) = users.or(tasks.last())?;
        report.at = Excerpt::of(tree, tree.span(*at));
        Some(format!(" while {} `{}`", activity.lossy(), tree.display(*name)))
    });
    report.text = format!("internal compiler error{}: {message}", task.unwrap_or_default());
    let help = "this is a fault of the compiler, not of your program; please report it";
    report.help.push(help.into());
}

/// Points at the user's own code if it can, and notes each evaluation that is under way.
fn place_evaluations(report: &mut Diagnostic, stack: &Stack, session: &Session) {
    let tree = session.program.tree();
    let starts = Vec::from_iter(session.evaluations.iter().rev().map(|&(_, at)| tree.span(at)));
    let start = starts.iter().find(|&&span| stack::is_in_user_file(tree, span)).or(starts.first());
    let primary =
        stack.user_frame().map(|frame| &frame.span).or(start).copied().unwrap_or_default();
    report.at = Excerpt::of(tree, primary);
    for start in starts {
        let excerpt = Excerpt::of(tree, start).filter(|_| start != primary);
        let what = if excerpt.is_some() { "while evaluating this" } else { "this happened" };
        report.notes.push((format!("{what} at compile time"), excerpt));
    }
}
