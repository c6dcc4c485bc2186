//! The queue of errors and warnings, which are printed together when the compiler stops.

mod render;

use std::collections::HashSet;

use doir_syntax::Span;

pub use crate::host::Severity;
use crate::session::Session;
pub use render::{Diagnostic, Excerpt, Note};

#[derive(Default)]
pub struct Diagnostics {
    queue: Vec<Diagnostic>,
    seen: HashSet<(Severity, [u32; 3], String)>,
    /// Whether the last report was a repeat, so that its notes are dropped with it.
    is_repeat: bool,
    /// Repeats are counted too.
    pub error_count: u32,
}

impl Session {
    /// Queues a report, unless it repeats an earlier one exactly. `at` need not have a source.
    pub fn report(&mut self, severity: Severity, at: Span, text: String) {
        let Diagnostics { queue, seen, is_repeat, error_count } = &mut self.diagnostics;
        *error_count += u32::from(severity == Severity::Error);
        *is_repeat = !seen.insert((severity, [at.source.0, at.start, at.end], text.clone()));
        if !*is_repeat {
            let (severity, at) = (Some(severity), Excerpt::of(self.program.tree(), at));
            queue.push(Diagnostic { severity, text, at, ..Diagnostic::default() });
        }
    }
}

impl Diagnostics {
    /// Adds notes or advice to the last report.
    pub fn amend(&mut self, change: impl FnOnce(&mut Diagnostic)) {
        self.queue.last_mut().filter(|_| !self.is_repeat).map(change);
    }

    /// Prints the queue, sorted by file and position, and empties it.
    pub fn flush(&mut self) {
        let start = |at: &Excerpt| (at.file.clone(), at.line, at.column);
        self.queue.sort_by_cached_key(|it| (it.at.is_none(), it.at.as_ref().map(start)));
        self.queue.drain(..).for_each(Diagnostic::print);
    }
}
