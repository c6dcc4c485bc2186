//! `doir fmt`: rewrites files in the standard style, or lists those that are not in it.

use std::path::{Path, PathBuf};

use crate::loader::{STANDARD_INPUT, cannot, modules_under};
use crate::session::Session;
use crate::{Failure, output, status};

/// A file that has this as one of its lines is left alone, even if it is malformed.
const SKIP_MARK: &[u8] = b"// fmt: skip";

/// Formats every file that `paths` name or hold, and gives the worst of their statuses.
pub fn format_all(paths: &[PathBuf], only_checks: bool, mut session: Session) -> i32 {
    let mut worst = status::SUCCESS;
    for path in paths {
        let is_folder = path != STANDARD_INPUT && path.is_dir();
        let files = if is_folder { modules_under(path) } else { Ok(vec![path.clone()]) };
        let files = files.unwrap_or_else(|error| {
            worst = worst.max(report(Failure::Input(cannot("list", path, &error))));
            Vec::new()
        });
        for file in files {
            worst = worst.max(format(&file, only_checks, &mut session).unwrap_or_else(report));
        }
    }
    worst
}

fn report(failure: Failure) -> i32 {
    failure.print();
    failure.status()
}

fn format(path: &Path, only_checks: bool, session: &mut Session) -> Result<i32, Failure> {
    session.diagnostics = Default::default();
    let source = session.load_input(path)?;
    let file = session.program.tree().source(source);
    let text = session.program.tree().bytes(file.text).to_vec();
    let formatted = if text.split(|&byte| byte == b'\n').any(|it| it.trim_ascii() == SKIP_MARK) {
        text.clone()
    } else if file.root.is_null() {
        session.print_diagnostics();
        return Ok(status::INPUT);
    } else {
        let formatted = session.program.layer.format(&mut session.program.store, source);
        formatted.ok_or_else(|| Failure::Format(path.to_owned()))?
    };
    if only_checks && formatted != text {
        println!("{}", path.display());
        return Ok(status::INPUT);
    }
    if !only_checks && (formatted != text || path == STANDARD_INPUT) {
        output::rewrite(path, &formatted)
            .map_err(|error| Failure::Input(cannot("write", path, &error)))?;
    }
    Ok(status::SUCCESS)
}
