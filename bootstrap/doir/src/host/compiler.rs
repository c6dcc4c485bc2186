//! Host calls for modules, names, positions, diagnostics and output files.

use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use doir_syntax::{Name, Position, Source, Syntax};

use super::Severity;
use crate::fault::OrFault;
use crate::loader::{as_path, cannot};
use crate::session;
use crate::{Failure, output};

fn as_text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

pub fn load_module(importer: Source, path: &[u8]) -> Source {
    let loaded = match importer.get() {
        None => session::borrow().load_input(as_path(path)).map(Some),
        Some(importer) => Ok(session::borrow().import(importer, as_path(path))),
    };
    loaded.unwrap_or_else(|failure| session::fail(failure)).unwrap_or(Source::NULL)
}

pub fn load_library_module(path: &[u8]) -> Source {
    session::borrow().load_library(as_path(path)).unwrap_or(Source::NULL)
}

pub fn parse_text(name: &[u8], text: &[u8]) -> Source {
    session::borrow().load_text(name, text)
}

pub fn resolve_path(importer: Source, path: &[u8]) -> Name {
    let path = session::borrow().path_beside(importer, as_path(path));
    intern_name(path.as_os_str().as_bytes())
}

pub fn library_module_count() -> u32 {
    session::borrow().standard_modules().or_fault().len() as u32
}

pub fn library_module(index: u32) -> Source {
    let paths = session::borrow().standard_modules().or_fault();
    load_module(Source::NULL, paths[index as usize].as_os_str().as_bytes())
}

pub fn dependency(index: usize) -> Name {
    let path = session::borrow().loader.dependencies.get(index).cloned();
    path.map_or(Name::NULL, |path| intern_name(path.as_os_str().as_bytes()))
}

pub fn working_folder() -> Name {
    let lost = |error| session::fail(Failure::Input(cannot("find", Path::new("."), &error)));
    intern_name(std::env::current_dir().unwrap_or_else(lost).as_os_str().as_bytes())
}

pub fn intern_name(text: &[u8]) -> Name {
    let program = &mut session::borrow().program;
    program.layer.intern(&mut program.store, text)
}

pub fn find_position(at: Syntax, out: &mut Position) {
    let session = session::borrow();
    let tree = session.program.tree();
    *out = tree.position(tree.span(at));
}

pub fn report(severity: Severity, at: Syntax, text: &[u8]) {
    let mut session = session::borrow();
    let at = session.program.tree().span(at);
    session.diagnostics.report(severity, at, as_text(text));
}

pub fn add_note(at: Syntax, text: &[u8]) {
    let mut session = session::borrow();
    let at = session.program.tree().span(at);
    session.diagnostics.add_note(at, as_text(text));
}

pub fn add_help(text: &[u8]) {
    session::borrow().diagnostics.add_help(as_text(text));
}

pub fn error_count() -> u32 {
    session::borrow().diagnostics.error_count()
}

pub fn write_output(path: &[u8], bytes: &[u8], executable: bool) -> bool {
    write_or_report(path, executable, |output| output.write_all(bytes))
}

pub(super) fn write_or_report(
    path: &[u8],
    executable: bool,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> bool {
    let written = output::write(as_path(path), executable, fill);
    let report =
        |error| session::borrow().diagnostics.error(cannot("write", as_path(path), &error));
    written.map_err(report).is_ok()
}
