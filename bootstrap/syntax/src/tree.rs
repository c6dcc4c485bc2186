//! The parsed layer's components in a store, and how to read them.

use crate::*;

/// The handles of the parsed layer's components. It belongs to the store that registered it.
/// Records are held as words, so that their enums and booleans are checked when they are read.
#[derive(Clone, Copy, Debug)]
pub struct Layer {
    pub(crate) nodes: Dense<[u32; size_of::<Node>() / 4]>,
    pub(crate) spans: Dense<[u32; size_of::<Span>() / 4]>,
    texts: Dense<[u32; size_of::<Extent>() / 4]>,
    sources: Sparse<[u32; size_of::<SourceFile>() / 4]>,
    /// The `///` comments before a statement, without their slashes.
    pub documentation: Sparse<Name>,
    bytes: Pool<u8>,
    pub(crate) operands: Pool<Syntax>,
    lines: Pool<u32>,
    names: Index,
}

impl Layer {
    /// Finds or registers the components.
    pub fn register(store: &mut Store) -> Result<Layer, doir_ecs::Error> {
        Ok(Layer {
            nodes: store.dense("node")?,
            spans: store.dense("span")?,
            texts: store.dense("text")?,
            sources: store.sparse("source")?,
            documentation: store.sparse("documentation")?,
            bytes: store.pool("bytes")?,
            operands: store.pool("operands")?,
            lines: store.pool("lines")?,
            names: store.index("name")?,
        })
    }

    /// A view for reading.
    #[inline]
    pub fn tree(self, store: &Store) -> Tree<'_> {
        Tree { layer: self, store }
    }

    /// The one name that has this text.
    pub fn intern(&self, store: &mut Store, text: &[u8]) -> Name {
        Name(self.names.get(store, text).unwrap_or_else(|| {
            let (name, extent) = (store.create_apart(), self.add_text(store, text));
            self.names.insert(store, text, name);
            self.texts.set(store, name, checked::cast(extent));
            name
        }))
    }

    /// Adds a file that [`Layer::parse`] can then parse.
    pub fn add_source(
        &self,
        store: &mut Store,
        path: &[u8],
        text: &[u8],
        is_library: bool,
    ) -> Source {
        let path = self.intern(store, path);
        let source = Source(store.create_apart());
        let starts = line_starts(text);
        let lines = Extent { first: self.lines.extend(store, &starts), count: starts.len() as u32 };
        let text = self.add_text(store, text);
        let file = SourceFile { path, text, host: source, lines, is_library, ..Default::default() };
        self.set_source(store, source, file);
        source
    }

    pub(crate) fn set_source(&self, store: &mut Store, source: Source, file: SourceFile) {
        self.sources.set(store, source.0, checked::cast(file));
    }

    /// The NUL after a text lets a string literal convert to `*u8`.
    fn add_text(&self, store: &mut Store, text: &[u8]) -> Extent {
        let first = self.bytes.extend(store, text);
        self.bytes.extend(store, &[0]);
        Extent { first, count: text.len() as u32 }
    }
}

/// A place as people name it. Lines and columns count from 1, and columns count characters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Position {
    pub file: Name,
    pub line: u32,
    pub column: u32,
}

/// A view of the parsed layer, for reading.
#[derive(Clone, Copy)]
pub struct Tree<'store> {
    layer: Layer,
    store: &'store Store,
}

impl<'store> Tree<'store> {
    /// The node of `syntax`. That of the null entity has the form `None`.
    #[inline]
    pub fn node(&self, syntax: Syntax) -> Node {
        checked::cast(self.layer.nodes.get(self.store, syntax.0))
    }

    /// Where `syntax` was written.
    #[inline]
    pub fn span(&self, syntax: Syntax) -> Span {
        checked::cast(self.layer.spans.get(self.store, syntax.0))
    }

    /// The operands of `syntax`. A literal has none.
    #[inline]
    pub fn operands(&self, syntax: Syntax) -> &'store [Syntax] {
        let node = self.node(syntax);
        let all = self.layer.operands.items(self.store);
        if node.holds_bits() { &[] } else { &all[node.operands.range()] }
    }

    /// The text of `name`. That of the null name is empty.
    #[inline]
    pub fn text(&self, name: Name) -> &'store [u8] {
        self.bytes(checked::cast(self.layer.texts.get(self.store, name.0)))
    }

    /// The text of `name`, for a message.
    pub fn display(&self, name: Name) -> std::borrow::Cow<'store, str> {
        String::from_utf8_lossy(self.text(name))
    }

    /// A run of the pool "bytes", such as a source's text.
    #[inline]
    pub fn bytes(&self, extent: Extent) -> &'store [u8] {
        &self.layer.bytes.items(self.store)[extent.range()]
    }

    /// What is known of `source`; all zero if it is not a source.
    pub fn source(&self, source: Source) -> SourceFile {
        self.layer.sources.get(self.store, source.0).map(checked::cast).unwrap_or_default()
    }

    /// The offset at which each line of a file starts.
    pub fn line_starts(&self, file: &SourceFile) -> &'store [u32] {
        &self.layer.lines.items(self.store)[file.lines.range()]
    }

    /// Where `span` starts, or the place that a `<file:line:column>` stated for it. A span with no
    /// source is at line 0.
    pub fn position(&self, span: Span) -> Position {
        self.position_near(span, Default::default())
    }

    /// As [`Tree::position`], but counts columns from a known place if that is on the same line.
    /// So many places on one very long line cost no more than the line.
    pub fn position_near(&self, span: Span, (near, known): (Span, Position)) -> Position {
        let file = self.source(span.source);
        if file.host != span.source {
            return Position { file: file.path, line: file.line, column: file.column };
        }
        let (starts, offset) = (self.line_starts(&file), span.start);
        let line = starts.partition_point(|&start| start <= offset).max(1);
        let Some(&start) = starts.get(line - 1) else { return Position::default() };
        let is_near = near.source == span.source && known.line == line as u32;
        let (from, column) = if is_near { (near.start, known.column) } else { (start, 1) };
        let text = self.bytes(file.text);
        let count =
            |from, to| count_characters(text.get(from as usize..to as usize).unwrap_or(&[]));
        let ahead = column + count(from, offset);
        let column = if is_near { ahead.saturating_sub(count(offset, from)).max(1) } else { ahead };
        Position { file: file.path, line: line as u32, column }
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
fn line_starts(text: &[u8]) -> Vec<u32> {
    let first = if text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
    let ends = memchr::memchr2_iter(b'\n', b'\r', text);
    let starts = ends.filter(|&end| !text[end..].starts_with(b"\r\n")).map(|end| end + 1);
    std::iter::once(first).chain(starts).map(|start| start as u32).collect()
}
