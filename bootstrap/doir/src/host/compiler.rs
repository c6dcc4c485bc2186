//! Host calls for modules, names, positions and diagnostics.

use doir_syntax::{Kind, Layout, Token, tokenize};

use super::*;

host_calls!(
    /// Finds, reads and parses a module, once; null if there is no such file. With a null
    /// importer, `path` is from the command line. A source with errors has a null root.
    fn load_module(importer: Source, path: Text) -> Source {
        if importer.is_null() {
            return session::borrow().load_input(path.path()).unwrap_or_else(|it| it.exit());
        }
        session::borrow().import(importer, path.path()).unwrap_or_default()
    }

    /// Loads a module of the library by the path that imports it, such as `std/io`.
    fn load_library_module(path: Text) -> Source {
        session::borrow().load_library(path.path()).unwrap_or_default()
    }

    /// Parses `text` as a new source of the user's, shown as `name`. With syntax errors its
    /// root is null. Its relative imports start from the working folder.
    fn parse_text(name: Text, text: Text) -> Source {
        let session = &mut *session::borrow();
        let source = session.add_source(name.path(), &text, false);
        session.program.texts.set(&mut session.program.store, source.0, 1);
        source
    }

    /// Lists every token of a text, its comments too, with what the layout knows of it. So the
    /// formatter reads a text as the parser does. The last token is the end of the text.
    fn read_tokens(text: Text, out: &mut Slice<Lexeme>) {
        let (layout, mut next) = (Layout::new(&text), 0);
        let lexeme = |token @ Token { kind, start, end }| {
            let (at, is_skipped) = (next, token != layout.token(next));
            next += usize::from(!is_skipped);
            Lexeme {
                start,
                end,
                kind,
                precedence: kind.binary_operator().map_or(0, |(_, level)| level as u8 + 1),
                is_skipped,
                continues_line: kind.continues_line(),
                ends_operand: kind.ends_operand(),
                has_comma: kind.opens() && layout.has_comma(at),
                lacks_commas: kind == Kind::OpenParenthesis && layout.lacks_commas(at),
                opens_parameters: kind == Kind::OpenParenthesis && layout.opens_parameters(at),
                opens_type_prefix: kind == Kind::OpenBracket && layout.opens_type_prefix(at),
            }
        };
        *out = tokenize(&text).into_iter().map(lexeme).collect();
    }

    /// The path that leads to `path` from the folder of `importer`, which may be null.
    fn resolve_path(importer: Source, path: Text) -> Name {
        let path = session::borrow().path_beside(importer, path.path());
        intern(path.as_os_str().as_bytes())
    }

    /// A file that was read as a user's module or by compile-time code; null past the last.
    fn dependency(index: usize) -> Name {
        let path = session::lock(&session::DEPENDENCIES).get(index).cloned();
        path.map_or(Name::NULL, |path| intern(path.as_os_str().as_bytes()))
    }

    fn intern_name(text: Text) -> Name {
        intern(&text)
    }

    /// Where `at` starts, or the place that a `<file:line:column>` stated for it.
    fn find_position(at: Syntax, out: &mut Position) {
        let Session { program, last_position, .. } = &mut *session::borrow();
        let span = program.tree().span(at);
        *out = program.tree().position_near(span, *last_position);
        *last_position = (span, *out);
    }

    /// Queues a diagnostic, unless it repeats an earlier one. `at` may be null, as for a note.
    fn report(severity: Severity, at: Syntax, text: Text) {
        let at = session::borrow().program.tree().span(at);
        session::borrow().report(severity, at, text.lossy().into());
    }

    fn add_note(at: Syntax, text: Text) {
        let Session { program, diagnostics, .. } = &mut *session::borrow();
        let excerpt = || Excerpt::of(program.tree(), program.tree().span(at));
        diagnostics.amend(|report| report.notes.push((text.lossy().into(), excerpt())));
    }

    fn add_help(text: Text) {
        session::borrow().diagnostics.amend(|report| report.help.push(text.lossy().into()));
    }

    /// Whether a report waits on the line of that offset. A `text` then replaces its advice.
    fn advise_on_line(source: Source, offset: u32, text: Text) -> bool {
        let Session { program, diagnostics, .. } = &mut *session::borrow();
        let at = program.tree().position(Span { source, start: offset, end: offset });
        let report = diagnostics.on_line(&program.tree().display(at.file), at.line);
        report.map(|it| (!text.is_empty()).then(|| it.help = vec![text.lossy().into()])).is_some()
    }

    /// How many errors have been reported, repeats included.
    fn error_count() -> u32 {
        session::borrow().diagnostics.error_count
    }

    /// Counts errors from zero again, for a tool that goes on to its next input.
    fn forget_errors() {
        session::borrow().diagnostics.error_count = 0;
    }
);

pub fn intern(text: &[u8]) -> Name {
    let program = &mut session::borrow().program;
    program.layer.intern(&mut program.store, text)
}
