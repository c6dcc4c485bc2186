//! Writes one diagnostic on standard error: drawn, or as a line of JSON.
//!
//! Ariadne is shown only the line that it is to draw, already cleaned and with its span clamped.
//! So its ideas of line ends and offsets never differ from ours, and no span can upset it.

use std::ffi::OsStr;
use std::fs;
use std::io::{self, IsTerminal, Write};
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;

use ariadne::{Color, Config, Fmt, Label, Report, ReportKind, Source};
use doir_syntax::{Position, SourceFile, Span, Tree};
use serde_json::{Value, json};

use super::Severity;
use crate::cli::{MessageFormat, OPTIONS};
use crate::loader::read_limited;
use crate::progress;

/// A longer line is not drawn: it was written by a program, and would bury the message.
const LONGEST_LINE: usize = 400;

/// A place, with the line on which it lies if that can be had.
pub struct Excerpt {
    file: String,
    line: u32,
    column: u32,
    /// The line and column just past the end.
    end: (u32, u32),
    /// How many characters are marked. Those past the end of the line are ignored.
    length: usize,
    text: Option<String>,
}

impl Excerpt {
    /// The place at which `span` starts, or `None` if it has no source.
    pub fn of(tree: Tree, span: Span) -> Option<Excerpt> {
        let position = tree.position(span);
        let file = tree.source(span.source.get()?);
        let (text, length) = if file.host == span.source {
            let text = tree.bytes(file.text);
            let start = tree.line_starts(&file).get(position.line.checked_sub(1)? as usize)?;
            let marked = text.get(span.start as usize..span.end as usize).unwrap_or_default();
            let length = String::from_utf8_lossy(first_line(marked)).chars().count();
            (Some(printable(first_line(&text[*start as usize..]))), length)
        } else if file.end_line > file.line {
            (stated_line(tree, &file), LONGEST_LINE)
        } else {
            (stated_line(tree, &file), file.end_column.saturating_sub(file.column) as usize + 1)
        };
        let Position { line, column, .. } = position;
        let end = tree.position(Span { start: span.end, ..span });
        let end = (end.line, end.column).max((file.end_line, file.end_column + 1));
        let file = tree.display(position.file).into_owned();
        Some(Excerpt { file, line, column, end, length, text })
    }

    /// Its `file:line:column`.
    pub fn place(&self) -> String {
        format!("{}:{}:{}", self.file, self.line, self.column)
    }

    /// The line and the characters to mark in it, if the place really lies on it.
    fn marked_line(&self) -> Option<(String, Range<usize>)> {
        // The space gives a place at the end of the line something to point at.
        let text = format!("{} ", self.text.as_ref()?);
        let (start, width) = (self.column.checked_sub(1)? as usize, text.chars().count());
        let end = (start + self.length).min(width - 1).max(start + 1);
        (start < width && width <= LONGEST_LINE).then_some((text, start..end))
    }
}

/// The line that a `<file:line:column>` names, if that file can be read.
fn stated_line(tree: Tree, place: &SourceFile) -> Option<String> {
    let host = tree.source(place.host);
    let path = OsStr::from_bytes(tree.text(place.path));
    let text = if place.path == host.path {
        tree.bytes(host.text).to_vec()
    } else {
        // Opening a pipe or a terminal could wait for ever.
        fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
        read_limited(fs::File::open(path).ok()?).ok()?
    };
    let text = String::from_utf8_lossy(&text).replace("\r\n", "\n");
    let mut lines = text.trim_start_matches('\u{feff}').split(['\n', '\r']);
    Some(printable(lines.nth(place.line.checked_sub(1)? as usize)?.as_bytes()))
}

fn first_line(text: &[u8]) -> &[u8] {
    text.split(|&byte| byte == b'\n' || byte == b'\r').next().unwrap_or_default()
}

/// Blanks the characters that would steer a terminal, or that ariadne takes for line ends.
fn printable(line: &[u8]) -> String {
    let is_unsafe = |c: char| c != '\t' && c.is_control() || matches!(c, '\u{2028}' | '\u{2029}');
    String::from_utf8_lossy(line).replace(is_unsafe, " ")
}

/// A message and its place, whose fields are null if it has none.
fn to_json(message: &str, at: Option<&Excerpt>) -> Value {
    json!({
        "message": message, "file": at.map(|at| &at.file),
        "line": at.map(|at| at.line), "column": at.map(|at| at.column),
        "end_line": at.map(|at| at.end.0), "end_column": at.map(|at| at.end.1),
    })
}

/// Collects the parts of one diagnostic, so that it is written in one piece.
pub struct Printer {
    text: String,
    has_colour: bool,
    /// Takes the place of the text, from the heading on, under `--message-format json`.
    json: Option<Value>,
}

impl Default for Printer {
    fn default() -> Printer {
        let is_unwanted = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
        let has_colour = io::stderr().is_terminal() && !is_unwanted;
        Printer { text: String::new(), has_colour, json: None }
    }
}

impl Printer {
    pub fn heading(&mut self, severity: Severity, text: &str, at: Option<Excerpt>) {
        let (word, colour) = match severity {
            Severity::Error => ("error", Color::Red),
            Severity::Warning => ("warning", Color::Yellow),
        };
        if OPTIONS.get().is_none_or(|options| options.message_format == MessageFormat::Human) {
            return self.part(word, colour, text, at);
        }
        let json = self.json.insert(to_json(text, at.as_ref()));
        (json["severity"], json["notes"], json["help"]) = (word.into(), json!([]), json!([]));
    }

    pub fn note(&mut self, text: &str, at: Option<Excerpt>) {
        match self.json.as_mut().and_then(|json| json["notes"].as_array_mut()) {
            Some(notes) => notes.push(to_json(text, at.as_ref())),
            None => self.part("note", Color::Cyan, text, at),
        }
    }

    /// A note whose text names its place, which is therefore not drawn.
    pub fn frame(&mut self, text: &str, at: Option<Excerpt>) {
        self.note(text, at.filter(|_| self.json.is_some()));
    }

    pub fn help(&mut self, text: &str) {
        match self.json.as_mut().and_then(|json| json["help"].as_array_mut()) {
            Some(help) => help.push(text.into()),
            None => self.part("help", Color::Green, text, None),
        }
    }

    /// Adds a line as it is.
    pub fn line(&mut self, text: &str) {
        self.text.extend([text, "\n"]);
    }

    pub fn finish(self) {
        let text = self.json.map_or(self.text, |json| format!("{json}\n"));
        // The progress line must not come back, nor a diagnostic start in the middle of a line.
        progress::end();
        let start = if std::mem::take(&mut progress::erase().is_taken) { "\n" } else { "" };
        // There is nowhere left to report a failure to write standard error.
        _ = io::stderr().write_all([start, &text].concat().as_bytes());
    }

    fn part(&mut self, word: &str, colour: Color, text: &str, at: Option<Excerpt>) {
        let word = format!("{word}:").fg(self.has_colour.then_some(colour));
        self.line(&format!("{word} {text}"));
        let Some(at) = at else { return };
        match self.draw(&at, colour) {
            Some(rows) => rows.iter().for_each(|row| self.line(row.trim_end())),
            None => self.line(&format!("   ──[ {} ]", at.place())),
        }
    }

    fn draw(&self, at: &Excerpt, colour: Color) -> Option<Vec<String>> {
        let (text, marked) = at.marked_line()?;
        // Ariadne's own line offset does not reach the margin, so empty lines stand in for it.
        let skipped = at.line as usize - 1;
        let source = Source::from("\n".repeat(skipped) + &text);
        let span = (at.file.as_str(), marked.start + skipped..marked.end + skipped);
        let mut drawing = Vec::new();
        Report::build(ReportKind::Error, span.clone())
            .with_config(Config::new().with_color(self.has_colour))
            .with_label(Label::new(span).with_color(colour).with_message(""))
            .finish()
            .write((at.file.as_str(), source), &mut drawing)
            .ok()?;
        // Its heading cannot be worded, and it underlines only with an arrow to a message.
        let rows: Vec<&str> = str::from_utf8(&drawing).ok()?.lines().collect();
        let [_heading, place, gap, line, underline, _arrow, end] = rows[..] else { return None };
        let underline = underline.replace(['─', '┬'], "^");
        Some([place, gap, line, &underline, end].map(String::from).into())
    }
}
