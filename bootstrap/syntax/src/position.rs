//! From a span's bytes to its file, line and column.

use crate::{Name, Span, Tree};

pub(crate) const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// A place as people name it. Lines and columns count from 1, and columns count characters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Position {
    pub file: Name,
    pub line: u32,
    pub column: u32,
}

impl Tree<'_> {
    /// Where `span` starts, or the place that a `<file:line:column>` stated for it. A span with no
    /// source is at line 0.
    pub fn position(&self, span: Span) -> Position {
        let file = self.source(span.source);
        if file.host != span.source {
            return Position { file: file.path, line: file.line, column: file.column };
        }
        let (starts, offset) = (self.line_starts(&file), span.start);
        let line = starts.partition_point(|&start| start <= offset).max(1);
        let Some(&start) = starts.get(line - 1) else { return Position::default() };
        let before = self.bytes(file.text).get(start as usize..offset as usize).unwrap_or_default();
        Position { file: file.path, line: line as u32, column: count_characters(before) + 1 }
    }
}

/// A byte that is not UTF-8 counts as one character, as it is in Latin-1.
fn count_characters(text: &[u8]) -> u32 {
    if text.is_ascii() {
        return text.len() as u32;
    }
    let counts = text.utf8_chunks().map(|run| run.valid().chars().count() + run.invalid().len());
    counts.sum::<usize>() as u32
}

/// LF, CRLF and CR each end a line. The first line starts after any byte order mark.
pub(crate) fn line_starts(text: &[u8]) -> Vec<u32> {
    let first = if text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
    let ends = memchr::memchr2_iter(b'\n', b'\r', text);
    let starts = ends.filter(|&end| !text[end..].starts_with(b"\r\n")).map(|end| end + 1);
    std::iter::once(first).chain(starts).map(|start| start as u32).collect()
}
