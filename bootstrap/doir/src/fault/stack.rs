//! The DOIR call stack: Mizu's frames with their inlined calls restored, printed briefly.

use super::*;

/// The longest cycle of calls that is recognised as recursion.
const LONGEST_CYCLE: usize = 16;
/// A cycle that repeats less often than this is printed in full.
const FEWEST_REPEATS: usize = 3;
/// Counts beyond this depend on the size of the machine's frames, and are not given exactly.
const MOST_COUNTED: usize = 50;
const MOST_LINES: usize = 80;

pub struct Frame {
    /// Names its function and its place.
    text: String,
    pub span: Span,
    pub at: Option<Excerpt>,
    is_users: bool,
}

/// Innermost frame first.
#[derive(Default)]
pub struct Stack {
    pub frames: Vec<Frame>,
    is_truncated: bool,
}

impl Stack {
    /// At compile time, only the frames of the innermost evaluation are kept.
    pub fn new(session: &Session, phase: Phase, backtrace: Backtrace) -> Stack {
        let is_compilers = |frame: &mizu::Frame| frame.symbol <= session.last_compiler_symbol;
        let mut stack = Stack { frames: Vec::new(), is_truncated: backtrace.is_truncated };
        let mut frames = backtrace.frames;
        if let (Phase::Comptime, Some(&(function, _))) = (phase, session.evaluations.last()) {
            // A tail call may have taken the place of the evaluated function.
            let outermost = frames.iter().rposition(|frame| frame.symbol == function);
            let last_users = frames.iter().rposition(|frame| !is_compilers(frame));
            if let Some(last) = outermost.or(last_users) {
                stack.is_truncated &= last + 1 == frames.len();
                frames.truncate(last + 1);
            }
        }
        for frame in frames {
            let own_store = session.compiler_store.as_ref().filter(|_| is_compilers(&frame));
            stack.add(own_store.unwrap_or(&session.program), is_compilers(&frame), frame);
        }
        if matches!(phase, Phase::Program) {
            stack.hide_run_time_support();
        }
        stack
    }

    /// As native traces do, leaves out the code that reports a trap, and the wrapper of `main`.
    fn hide_run_time_support(&mut self) {
        self.frames.retain(|it| !it.text.contains(" at std/internal/checks.doir:"));
        if let [.., main, start] = &self.frames[..]
            && main.text.starts_with("in `main`")
            && start.text.starts_with("in `start`")
        {
            self.frames.pop();
        }
    }

    /// Adds a frame for each call that was inlined at the frame's position, then its own.
    fn add(&mut self, program: &ProgramStore, is_compilers: bool, frame: mizu::Frame) {
        let tree = program.tree();
        let mut push = |function: &str, span| {
            let (at, is_users) =
                (Excerpt::of(tree, span), !is_compilers && is_in_user_file(tree, span));
            let place = String::from_iter(at.iter().map(|at| format!(" at {}", at.place())));
            let text = format!("in `{function}`{place}");
            self.frames.push(Frame { text, span, at, is_users });
        };
        let exists = frame.position < program.store.next_entity();
        let mut at = if exists { Syntax(frame.position) } else { Syntax::NULL };
        while let Some(inlined) = program.inlined.get(&program.store, at.0) {
            push(&tree.display(inlined.function), tree.span(at));
            at = inlined.caller;
        }
        push(&frame.name, tree.span(at));
    }

    /// The innermost frame that the user wrote.
    pub fn user_frame(&self) -> Option<&Frame> {
        self.frames.iter().find(|frame| frame.is_users)
    }

    pub fn waiting_note(&self) -> Option<Note> {
        let frame = self.user_frame().or(self.frames.last())?;
        Some((format!("a thread waits {}", frame.text), frame.at.clone()))
    }

    /// A note for each frame, but a run of recursive calls only once.
    pub fn notes(&self) -> Vec<Note> {
        let (mut lines, mut rest) = (Vec::new(), self.frames.as_slice());
        while !rest.is_empty() && lines.len() < MOST_LINES {
            let (length, repeats) = find_cycle(rest).unwrap_or((1, 1));
            lines.extend(rest[..length].iter().map(|it| (it.text.clone(), it.at.clone())));
            if repeats > 1 {
                lines.push((describe_repeats(length, repeats - 1), None));
            }
            rest = &rest[length * repeats..];
            if self.is_truncated && repeats > 1 && rest.len() < length {
                rest = &[];
            }
        }
        if self.is_truncated || !rest.is_empty() {
            lines.push(("the outer calls are not shown".into(), None));
        }
        lines
    }
}

pub fn is_in_user_file(tree: Tree, span: Span) -> bool {
    !span.source.is_null() && !tree.source(tree.source(span.source).host).is_library
}

/// The length of the shortest cycle with which `frames` starts, and how often it occurs.
fn find_cycle(frames: &[Frame]) -> Option<(usize, usize)> {
    let is_same = |(a, b): &(&Frame, &Frame)| a.text == b.text;
    let repeats =
        |length| frames.iter().zip(&frames[length..]).take_while(is_same).count() / length + 1;
    let mut cycles = (1..=LONGEST_CYCLE.min(frames.len())).map(|length| (length, repeats(length)));
    cycles.find(|&(_, repeats)| repeats >= FEWEST_REPEATS)
}

fn describe_repeats(length: usize, repeats: usize) -> String {
    let times = if repeats > MOST_COUNTED { "many".into() } else { repeats.to_string() };
    match length {
        1 => format!("that call repeats {times} more times"),
        _ => format!("those {length} calls repeat {times} more times"),
    }
}
