//! The parsed layer's components in a store, and how to read them.

use bytemuck::checked;
use doir_ecs::{Dense, Index, Pool, Sparse, Store};

use crate::{Extent, Name, Node, Source, SourceFile, Span, Syntax};

/// A record as the store holds it. Enums and booleans are checked when they are read.
type NodeWords = [u32; size_of::<Node>() / 4];
type SpanWords = [u32; size_of::<Span>() / 4];
type ExtentWords = [u32; size_of::<Extent>() / 4];
type SourceWords = [u32; size_of::<SourceFile>() / 4];

/// The handles of the parsed layer's components. It belongs to the store that registered it.
#[derive(Clone, Copy, Debug)]
pub struct Layer {
    nodes: Dense<NodeWords>,
    spans: Dense<SpanWords>,
    texts: Dense<ExtentWords>,
    sources: Sparse<SourceWords>,
    documentation: Sparse<Name>,
    bytes: Pool<u8>,
    operands: Pool<Syntax>,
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
        let fresh = store.next_entity();
        let name = *self.names.entry(store, text, fresh);
        if name == fresh {
            store.create();
            let extent = self.add_text(store, text);
            self.texts.set(store, name, checked::cast(extent));
        }
        Name(name)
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
        let source = Source(store.create());
        let starts = crate::position::line_starts(text);
        let lines = Extent { first: self.lines.extend(store, &starts), count: starts.len() as u32 };
        let text = self.add_text(store, text);
        let file = SourceFile { path, text, host: source, lines, is_library, ..Default::default() };
        self.set_source(store, source, file);
        source
    }

    pub(crate) fn add_node(&self, store: &mut Store, node: Node, span: Span, doc: Name) -> Syntax {
        let syntax = store.create();
        self.nodes.set(store, syntax, checked::cast(node));
        self.spans.set(store, syntax, checked::cast(span));
        if !doc.is_null() {
            self.documentation.set(store, syntax, doc);
        }
        Syntax(syntax)
    }

    pub(crate) fn add_operands(&self, store: &mut Store, operands: &[Syntax]) -> Extent {
        if operands.is_empty() {
            return Extent::default();
        }
        Extent { first: self.operands.extend(store, operands), count: operands.len() as u32 }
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

    /// The name with this text, if it has been interned.
    pub fn find_name(&self, text: &[u8]) -> Option<Name> {
        self.layer.names.get(self.store, text).map(Name)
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

    /// The `///` comments before a statement, without their slashes.
    pub fn documentation(&self, statement: Syntax) -> Option<Name> {
        self.layer.documentation.get(self.store, statement.0)
    }

    /// The offset at which each line of a file starts.
    pub fn line_starts(&self, file: &SourceFile) -> &'store [u32] {
        &self.layer.lines.items(self.store)[file.lines.range()]
    }
}
