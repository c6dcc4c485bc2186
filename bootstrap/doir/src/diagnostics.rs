//! Errors and warnings, which are queued and then written on standard error: drawn, or as JSON.
//!
//! Ariadne is shown only the line that it is to draw, already cleaned and with its span clamped.
//! So its ideas of line ends and offsets never differ from ours, and no span can upset it.

use ariadne::Source;

pub use crate::host::Severity;
use crate::*;

/// A longer line is not drawn: it was written by a program, and would bury the message.
const LONGEST_LINE: usize = 400;
/// How many errors are shown, and how many warnings. The rest are only counted.
const MOST_SHOWN: usize = 200;

#[derive(Default)]
pub struct Diagnostics {
    queue: Vec<Diagnostic>,
    seen: HashSet<(Severity, [u32; 3], String)>,
    /// Whether the last report is not shown, so that its notes are dropped with it.
    is_dropped: bool,
    /// How many different warnings and errors there have been.
    counts: [usize; 2],
    /// Repeats are counted too.
    pub error_count: u32,
}

impl Session {
    /// Queues a report, unless it repeats an earlier one exactly. `at` need not have a source.
    pub fn report(&mut self, severity: Severity, at: Span, text: String) {
        let Diagnostics { queue, seen, is_dropped, counts, error_count } = &mut self.diagnostics;
        *error_count += u32::from(severity == Severity::Error);
        let is_new = seen.insert((severity, [at.source.0, at.start, at.end], text.clone()));
        let count = &mut counts[usize::from(severity == Severity::Error)];
        *count += usize::from(is_new);
        *is_dropped = !is_new || *count > MOST_SHOWN;
        if !*is_dropped {
            let (severity, at) = (Some(severity), Excerpt::of(self.program.tree(), at));
            queue.push(Diagnostic { severity, text, at, ..Diagnostic::default() });
        }
    }
}

impl Diagnostics {
    /// Adds notes or advice to the last report.
    pub fn amend(&mut self, change: impl FnOnce(&mut Diagnostic)) {
        self.queue.last_mut().filter(|_| !self.is_dropped).map(change);
    }

    pub fn on_line(&mut self, file: &str, line: u32) -> Option<&mut Diagnostic> {
        let is_there = |at: &Excerpt| at.line == line && at.file == file;
        self.queue.iter_mut().find(|it| it.at.as_ref().is_some_and(is_there))
    }

    /// Prints the queue, sorted by file and position, and empties it.
    pub fn flush(&mut self) {
        let start = |at: &Excerpt| (at.file.clone(), at.line, at.column);
        self.queue.sort_by_cached_key(|it| (it.at.is_none(), it.at.as_ref().map(start)));
        let kinds = [(Severity::Warning, "warnings"), (Severity::Error, "errors")];
        for ((severity, noun), count) in kinds.into_iter().zip(std::mem::take(&mut self.counts)) {
            let text = format!("only the first {MOST_SHOWN} of {count} {noun} are shown");
            let summary = Diagnostic { severity: Some(severity), text, ..Diagnostic::default() };
            self.queue.extend((count > MOST_SHOWN).then_some(summary));
        }
        self.queue.drain(..).for_each(Diagnostic::print);
    }
}

/// A place, with the line on which it lies if that can be had.
#[derive(Clone)]
pub struct Excerpt {
    pub file: String,
    pub line: u32,
    pub column: u32,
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
            let length = printable(first_line(marked)).chars().count();
            (Some(printable(first_line(text.get(*start as usize..)?))), length)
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
        format!("{}:{}:{}", escaped(&self.file), self.line, self.column)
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
    type Lines = Vec<&'static [u8]>;
    static FILES: Mutex<BTreeMap<(u32, PathBuf), Option<Lines>>> = Mutex::new(BTreeMap::new());
    let (host, path) = (tree.source(place.host), as_path(tree.text(place.path)));
    let read = || {
        let text = if place.path == host.path {
            tree.bytes(host.text).to_vec()
        } else {
            // Opening a pipe or a terminal could wait for ever.
            read_limited(path.is_file().then(|| File::open(path))?.ok()?).ok()?
        };
        let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&text);
        Some(loader::with_line_feeds(text).leak().split(|&byte| byte == b'\n').collect())
    };
    let mut files = lock(&FILES);
    let lines = files.entry((place.host.0, path.into())).or_insert_with(read).as_ref()?;
    Some(printable(first_line(lines.get(place.line.checked_sub(1)? as usize)?)))
}

/// One that is too long to draw is cut short, but stays so.
fn first_line(text: &[u8]) -> &[u8] {
    let text = &text[..text.len().min(size_of::<char>() * LONGEST_LINE)];
    text.split(|&byte| byte == b'\n' || byte == b'\r').next().unwrap_or_default()
}

/// Whether a character would steer a terminal, reorder a line, or end one for ariadne.
fn is_unsafe(c: char) -> bool {
    c != '\t' && c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Spells the unsafe characters of a name as escapes.
fn escaped(text: &str) -> String {
    let spell = |c: char| if is_unsafe(c) { c.escape_default().to_string() } else { c.into() };
    text.chars().map(spell).collect()
}

/// Blanks the unsafe characters, and the invisible ones, which could not be pointed at.
fn printable(line: &[u8]) -> String {
    let is_hidden = |c| is_unsafe(c) || matches!(c, '\u{200b}' | '\u{2060}' | '\u{feff}');
    // Each byte that is not UTF-8 takes a column, as it does in a position.
    let runs =
        line.utf8_chunks().map(|run| [run.valid().into(), "\u{fffd}".repeat(run.invalid().len())]);
    String::from_iter(runs.flatten()).replace(is_hidden, " ")
}

/// A message and its place.
pub type Note = (String, Option<Excerpt>);

#[derive(Default)]
pub struct Diagnostic {
    /// A running program's fault has none, and is plain text in any format.
    pub severity: Option<Severity>,
    pub text: String,
    pub at: Option<Excerpt>,
    /// Notes whose text names their place, which is therefore not drawn.
    pub frames: Vec<Note>,
    pub notes: Vec<Note>,
    pub help: Vec<String>,
}

impl Diagnostic {
    pub fn print(self) {
        let is_json = OPTIONS.get().is_some_and(|it| it.message_format == "json");
        let text = match self.severity {
            None => self.drawn(format!("{}\n", self.text)),
            Some(Severity::Error) if is_json => self.as_json("error"),
            Some(Severity::Warning) if is_json => self.as_json("warning"),
            Some(Severity::Error) => self.drawn(part("error", Color::Red, &self.text, &self.at)),
            Some(_) => self.drawn(part("warning", Color::Yellow, &self.text, &self.at)),
        };
        // The progress line must not come back, nor a diagnostic start in the middle of a line.
        progress::end();
        let start = if std::mem::take(&mut progress::erase().is_taken) { "\n" } else { "" };
        // There is nowhere left to report a failure to write standard error.
        _ = io::stderr().write_all([start, &text].concat().as_bytes());
    }

    fn drawn(&self, mut heading: String) -> String {
        heading.extend(self.frames.iter().map(|(text, _)| part("note", Color::Cyan, text, &None)));
        heading.extend(self.notes.iter().map(|(text, at)| part("note", Color::Cyan, text, at)));
        heading.extend(self.help.iter().map(|text| part("help", Color::Green, text, &None)));
        heading
    }

    fn as_json(&self, severity: &str) -> String {
        let mut json = to_json(&self.text, self.at.as_ref());
        let notes = self.frames.iter().chain(&self.notes);
        json["severity"] = severity.into();
        json["notes"] = notes.map(|(text, at)| to_json(text, at.as_ref())).collect();
        json["help"] = json!(self.help);
        format!("{json}\n")
    }
}

/// The fields of the place are null if there is none.
fn to_json(message: &str, at: Option<&Excerpt>) -> Value {
    json!({
        "message": message, "file": at.map(|at| &at.file),
        "line": at.map(|at| at.line), "column": at.map(|at| at.column),
        "end_line": at.map(|at| at.end.0), "end_column": at.map(|at| at.end.1),
    })
}

fn part(word: &str, colour: Color, text: &str, at: &Option<Excerpt>) -> String {
    let is_unwanted = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
    let colour = (io::stderr().is_terminal() && !is_unwanted).then_some(colour);
    let show = |at| draw(at, colour).unwrap_or_else(|| format!("   ──[ {} ]\n", at.place()));
    let text = Vec::from_iter(text.split('\n').map(escaped)).join("\n");
    format!("{} {text}\n{}", format!("{word}:").fg(colour), String::from_iter(at.iter().map(show)))
}

fn draw(at: &Excerpt, colour: Option<Color>) -> Option<String> {
    let (text, marked) = at.marked_line()?;
    let source = Source::from(text).with_display_line_offset(at.line as usize - 1);
    let span = (escaped(&at.file), marked);
    let mut drawing = Vec::new();
    Report::build(ReportKind::Error, span.clone())
        .with_config(Config::new().with_color(colour.is_some()))
        .with_label(Label::new(span).with_color(colour.unwrap_or_default()).with_message(""))
        .finish()
        .write((escaped(&at.file), source), &mut drawing)
        .ok()?;
    // Its heading cannot be worded, and it underlines only with an arrow to a message.
    let rows: Vec<&str> = str::from_utf8(&drawing).ok()?.lines().collect();
    let [_heading, place, gap, line, underline, _arrow, end] = rows[..] else { return None };
    let underline = underline.replace(['─', '┬'], "^");
    // Nor does the line offset reach the margin, which is drawn for line 1.
    let digits = at.line.ilog10() as usize + 1;
    let [place, gap, underline] = [place, gap, &underline].map(|it| " ".repeat(digits - 1) + it);
    let line = line.replacen(" 1 ", &format!(" {} ", at.line), 1);
    let end = end.replacen('─', &"─".repeat(digits), 1);
    Some([place, gap, line, underline, end].map(|row| format!("{}\n", row.trim_end())).concat())
}
