//! The parser from end to end: text, tokens, layout, drafts, entities.

use doir_ecs::Store;

use crate::commit::commit;
use crate::draft::Drafts;
use crate::grammar::{Context, State, parse_file};
use crate::layout::{Layout, unbalanced_brace};
use crate::mistake::{Mistake, check_encoding};
use crate::{Kind, Layer, Source, SourceFile, Span, Syntax, Token, tokenize};

/// A file with more mistakes than this is probably not DOIR at all.
const MAX_ERRORS: usize = 50;

type Mistakes = Vec<Mistake>;

/// A mistake in a file's grammar.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub span: Span,
    pub message: String,
    pub help: Option<String>,
}

impl Layer {
    /// Parses a file and records its namespace as its root, or gives its errors in order.
    ///
    /// The most deeply nested text that is accepted needs 4 MiB of stack.
    pub fn parse(&self, store: &mut Store, source: Source) -> Result<Syntax, Vec<Error>> {
        let file = self.tree(store).source(source);
        // The text is copied because the store changes while it is read.
        let text = self.tree(store).bytes(file.text).to_vec();
        let root = parse(*self, store, source, &text)
            .map_err(|mistakes| errors(mistakes, source, self.tree(store).line_starts(&file)))?;
        self.set_source(store, source, SourceFile { root, ..file });
        Ok(root)
    }
}

fn parse(layer: Layer, store: &mut Store, source: Source, text: &[u8]) -> Result<Syntax, Mistakes> {
    check_encoding(text).map_err(|mistake| vec![mistake])?;
    let layout = &Layout::new(text, tokenize(text));
    let kinds: Vec<Kind> = layout.tokens.iter().map(|token| token.kind).collect();
    let drafts = Drafts::with_capacity(kinds.len());
    let mut state = State {
        layer,
        store,
        source,
        text,
        layout,
        drafts,
        mistakes: Vec::new(),
        context: Context::Code,
        depth: 0,
        has_failed: false,
        registers: Default::default(),
    };
    state.count_registers();
    let root = parse_file(&kinds, &mut state);
    if state.mistakes.is_empty() && layout.mistakes.is_empty() {
        return commit(&mut state, root).map_err(|mistake| vec![mistake]);
    }
    if let Some(brace) = unbalanced_brace(layout, text) {
        blame_brace(&mut state.mistakes, brace, layout);
    }
    Err([layout.mistakes.clone(), state.mistakes].concat())
}

/// After a brace that has no partner, nothing that the grammar reports can be trusted.
fn blame_brace(mistakes: &mut Mistakes, brace: Token, layout: &Layout) {
    let is_about_braces = |mistake: &Mistake| mistake.message.starts_with("expected `}`");
    mistakes.retain(|mistake| mistake.bytes.start < brace.start && !is_about_braces(mistake));
    // An unclosed string may have swallowed the partner, and a missing `{` has been reported.
    if !layout.mistakes.is_empty() {
        return;
    }
    if brace.kind == Kind::OpenBrace {
        let mistake = Mistake::at(brace, "this `{` is never closed");
        mistakes.push(mistake.help("add a `}` where the block ends"));
    } else if mistakes.is_empty() {
        mistakes.push(Mistake::at(brace, "this `}` has no `{` to close"));
    }
}

/// Keeps one mistake on each line, since a second is seldom a new one.
fn errors(mut mistakes: Mistakes, source: Source, line_starts: &[u32]) -> Vec<Error> {
    let line =
        |mistake: &Mistake| line_starts.partition_point(|&start| start <= mistake.bytes.start);
    // The sort is stable, so an invalid token comes before what the grammar made of its line.
    mistakes.sort_by_key(line);
    mistakes.dedup_by_key(|mistake| line(mistake));
    let error = |Mistake { bytes, message, help }| Error {
        span: Span { source, start: bytes.start, end: bytes.end },
        message,
        help,
    };
    mistakes.into_iter().take(MAX_ERRORS).map(error).collect()
}
