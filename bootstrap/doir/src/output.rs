//! Writes an output file whole or not at all.

use std::fs::{self, File, Permissions};
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::Path;

/// The path that stands for standard output.
pub const STANDARD_OUTPUT: &str = "-";

/// Puts what `fill` writes at `path`. A file that was there stays as it was unless all goes well,
/// and whoever is running or mapping it is not disturbed.
pub fn write(
    path: &Path,
    is_executable: bool,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    replace(path, if is_executable { 0o777 } else { 0o666 }, None, fill)
}

/// Replaces the contents of `path` as [`write`] does, and keeps its permissions.
pub fn rewrite(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let kept = fs::metadata(path).ok().filter(|it| it.is_file() && path != STANDARD_OUTPUT);
    replace(path, 0o600, kept.map(|it| it.permissions()), |output| output.write_all(bytes))
}

fn replace(
    path: &Path,
    mode: u32,
    kept: Option<Permissions>,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let send = |output: &mut dyn Write| {
        let mut output = BufWriter::new(output);
        fill(&mut output)?;
        output.flush()
    };
    if path == STANDARD_OUTPUT {
        return send(&mut io::stdout());
    }
    // A device or a pipe must be written to, not replaced.
    if fs::metadata(path).is_ok_and(|existing| !existing.is_file()) {
        return send(&mut File::options().write(true).open(path)?);
    }
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let permissions = Permissions::from_mode(mode);
    let folder = path.parent().unwrap_or(&path);
    let mut file = tempfile::Builder::new().permissions(permissions).tempfile_in(folder)?;
    send(file.as_file_mut())?;
    kept.map_or(Ok(()), |kept| file.as_file().set_permissions(kept))?;
    file.persist(&path)?;
    Ok(())
}

/// Whether both paths lead to one regular file.
pub fn is_same_file(first: &Path, second: &Path) -> bool {
    let identity =
        |path| fs::metadata(path).ok().filter(fs::Metadata::is_file).map(|it| (it.dev(), it.ino()));
    identity(first).is_some_and(|first| Some(first) == identity(second))
}
