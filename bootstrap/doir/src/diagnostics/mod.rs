//! The queue of errors and warnings, which are printed together when the compiler stops.

mod render;

use std::collections::HashSet;

use doir_syntax::{Span, Tree};

pub use crate::host::Severity;
pub use render::{Excerpt, Printer};

/// One error or warning. A span with no source means that it is about no place.
struct Report {
    severity: Severity,
    at: Span,
    text: String,
    notes: Vec<(Span, String)>,
    help: Vec<String>,
}

#[derive(Default)]
pub struct Diagnostics {
    reports: Vec<Report>,
    seen: HashSet<(Severity, [u32; 3], String)>,
    /// Whether the last report was a repeat, so that its notes are dropped with it.
    is_repeat: bool,
    error_count: u32,
}

impl Diagnostics {
    /// Queues a report, unless it repeats an earlier one exactly.
    pub fn report(&mut self, severity: Severity, at: Span, text: String) {
        self.error_count += u32::from(severity == Severity::Error);
        let place = [at.source.0, at.start, at.end];
        self.is_repeat = !self.seen.insert((severity, place, text.clone()));
        if !self.is_repeat {
            self.reports.push(Report { severity, at, text, notes: Vec::new(), help: Vec::new() });
        }
    }

    /// Queues an error that is about no place.
    pub fn error(&mut self, text: String) {
        self.report(Severity::Error, Span::default(), text);
    }

    /// Adds a note to the last report.
    pub fn add_note(&mut self, at: Span, text: String) {
        if let Some(report) = self.last() {
            report.notes.push((at, text));
        }
    }

    /// Adds advice to the last report.
    pub fn add_help(&mut self, text: String) {
        if let Some(report) = self.last() {
            report.help.push(text);
        }
    }

    /// How many errors there have been, repeats included.
    pub fn error_count(&self) -> u32 {
        self.error_count
    }

    /// Prints the queue, sorted by file and position, and empties it.
    pub fn flush(&mut self, tree: Tree) {
        self.reports.sort_by_cached_key(|report| {
            let position = tree.position(report.at);
            (report.at.source.is_null(), tree.text(position.file), position.line, position.column)
        });
        for report in self.reports.drain(..) {
            let mut printer = Printer::default();
            printer.heading(report.severity, &report.text, Excerpt::of(tree, report.at));
            for (at, text) in &report.notes {
                printer.note(text, Excerpt::of(tree, *at));
            }
            report.help.iter().for_each(|text| printer.help(text));
            printer.finish();
        }
    }

    fn last(&mut self) -> Option<&mut Report> {
        self.reports.last_mut().filter(|_| !self.is_repeat)
    }
}
