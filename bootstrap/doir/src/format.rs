//! `doir fmt`: rewrites files in the standard style, or lists those that are not in it.

use std::path::{Path, PathBuf};

use crate::loader::modules_under;
use crate::output::STANDARD_STREAM;
use crate::session::Session;
use crate::{Failure, Outcome, output, status};

/// A file that has this as one of its lines is left alone, even if it is malformed.
const SKIP_MARK: &[u8] = b"// fmt: skip";

/// Formats every file that `paths` name or hold, and gives the worst of their statuses.
pub fn format_all(paths: &[PathBuf], only_checks: bool, mut session: Session) -> i32 {
    let files = paths.iter().flat_map(|path| match modules_under(path) {
        Ok(files) => files.into_iter().map(Ok).collect(),
        Err(failure) => vec![Err(failure)],
    });
    let statuses = files.map(|file| format(&file?, only_checks, &mut session));
    statuses.map(|it| it.unwrap_or_else(Failure::print)).fold(status::SUCCESS, i32::max)
}

fn format(path: &Path, only_checks: bool, session: &mut Session) -> Outcome<i32> {
    session.diagnostics = Default::default();
    let source = session.load_input(path)?;
    let file = session.program.tree().source(source);
    let text = session.program.tree().bytes(file.text).to_vec();
    let formatted = if text.split(|&byte| byte == b'\n').any(|it| it.trim_ascii() == SKIP_MARK) {
        text.clone()
    } else if file.root.is_null() {
        session.diagnostics.flush();
        return Ok(status::INPUT);
    } else {
        let formatted = session.program.layer.format(&mut session.program.store, source);
        let reason = "is left alone: a bug in the formatter would change its meaning";
        formatted.ok_or(Failure::new(status::INTERNAL, format!("`{}` {reason}", path.display())))?
    };
    if only_checks && formatted != text {
        println!("{}", path.display());
        return Ok(status::INPUT);
    }
    if !only_checks && (formatted != text || path == STANDARD_STREAM) {
        let kept = path.metadata().ok().map(|it| it.permissions());
        output::write(path, false, kept, &|file| file.write_all(&formatted))?;
    }
    Ok(status::SUCCESS)
}
