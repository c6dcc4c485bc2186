//! The parser from end to end: text, tokens, layout, drafts, entities.

use crate::*;

/// A file with more errors than this is probably not DOIR at all.
const MAX_ERRORS: usize = 50;

type Errors = Vec<Error>;

impl Layer {
    /// Parses a file and records its namespace as its root, or gives its errors in order.
    ///
    /// The most deeply nested text that is accepted needs 32 MiB of stack.
    pub fn parse(&self, store: &mut Store, source: Source) -> Result<Syntax, Vec<Error>> {
        let file = self.tree(store).source(source);
        // The text is copied because the store changes while it is read.
        let text = self.tree(store).bytes(file.text).to_vec();
        let root = parse(*self, store, source, &text).map_err(|mut errors| {
            let starts = self.tree(store).line_starts(&file);
            let line = |error: &Error| starts.partition_point(|&start| start <= error.span.start);
            // Keep one error on each line, since a second is seldom a new one. The sort is stable,
            // so an invalid token comes before what the grammar made of its line.
            errors.sort_by_key(line);
            errors.dedup_by_key(|error| line(error));
            errors.truncate(MAX_ERRORS);
            errors.iter_mut().for_each(|error| error.span.source = source);
            errors
        })?;
        self.set_source(store, source, SourceFile { root, ..file });
        Ok(root)
    }
}

fn parse(layer: Layer, store: &mut Store, source: Source, text: &[u8]) -> Result<Syntax, Errors> {
    check_encoding(text).map_err(|error| vec![error])?;
    let layout = &Layout::new(text);
    // What the grammar makes of pasted text is no news, and nor is a character's second copy.
    let mut seen = std::collections::HashSet::new();
    let pasted = layout.errors.iter().filter(|it| !text[it.span.start as usize].is_ascii());
    let pasted = Vec::from_iter(pasted.filter(|it| seen.insert(&it.message)).cloned());
    if !pasted.is_empty() {
        return Err(pasted);
    }
    let mut drafts = Vec::with_capacity(layout.tokens.len());
    drafts.push(Draft::default());
    let mut state = State {
        layer,
        store,
        source,
        text,
        layout,
        drafts,
        errors: Vec::new(),
        matched: 0..0,
        context: Context::Code,
        depths: [0; 2],
        has_failed: false,
    };
    let root = parse_file(&mut state);
    if state.errors.is_empty() && layout.errors.is_empty() {
        return state.commit(root, source, 0).map_err(|error| vec![error]);
    }
    if let Some(brace) = unbalanced_brace(layout, text) {
        blame_brace(&mut state.errors, brace, layout);
    }
    Err([layout.errors.clone(), state.errors].concat())
}

/// After a brace that has no partner, nothing that the grammar reports can be trusted.
fn blame_brace(errors: &mut Errors, brace: Token, layout: &Layout) {
    let is_about_braces = |error: &Error| error.message.starts_with("expected `}`");
    errors.retain(|error| error.span.start < brace.start && !is_about_braces(error));
    // An unclosed string may have swallowed the partner, and a missing `{` has been reported.
    if !layout.errors.is_empty() {
        return;
    }
    if brace.kind == Kind::OpenBrace {
        let error = Error::at(brace, "this `{` is never closed");
        errors.push(error.help("add a `}` where the block ends"));
    } else if errors.is_empty() {
        errors.push(Error::at(brace, "this `}` has no `{` to close"));
    }
}
