//! Host calls for modules, names, positions, diagnostics and output files.

use doir_syntax::Lexeme;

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

    /// Lists every token of a text, its comments too.
    fn read_tokens(text: Text, out: &mut Slice<Lexeme>) {
        *out = doir_syntax::lexemes(&text).collect();
    }

    /// Lists every DOIR file under a folder, sorted, or else `path`. It reports its own error.
    fn list_modules(path: Text, out: &mut Slice<Text>) -> bool {
        let listed = loader::modules_under(path.path());
        succeeds_or_reports(listed.map(|paths| *out = paths.into_iter().map(Text::of).collect()))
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

    /// Whether both paths lead to one regular file.
    fn is_same_file(first: Text, second: Text) -> bool {
        output::is_same_file(first.path(), second.path())
    }

    /// Writes a file whole or not at all; `-` is standard output. It reports its own error.
    fn write_output(path: Text, bytes: Text, executable: bool) -> bool {
        succeeds_or_reports(output::write(path.path(), executable, &bytes))
    }
);

pub fn intern(text: &[u8]) -> Name {
    let program = &mut session::borrow().program;
    program.layer.intern(&mut program.store, text)
}

pub fn succeeds_or_reports(result: Outcome) -> bool {
    result.map_err(|it| session::borrow().report(Severity::Error, Span::default(), it.text)).is_ok()
}
