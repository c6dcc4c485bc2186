//! Writes an output file whole or not at all.

use crate::*;

/// The path that stands for standard input or output.
pub const STANDARD_STREAM: &str = "-";

type Fill<'a> = &'a dyn Fn(&mut fs::File) -> io::Result<()>;

/// Puts what `fill` writes at `path`. A file that was there stays as it was unless all goes well,
/// keeps its permissions unless it becomes an `executable`, and may be in use meanwhile.
pub fn write(path: &Path, executable: bool, fill: Fill) -> Outcome {
    let keep = path.metadata().ok().filter(|_| !executable).map(|it| it.permissions());
    let mode = keep.as_ref().map_or(if executable { 0o777 } else { 0o666 }, Permissions::mode);
    let replace = || {
        let path = std::path::absolute(loader::follow_links(path))?;
        let (permissions, folder) = (Permissions::from_mode(mode), path.parent().unwrap_or(&path));
        let mut file = tempfile::Builder::new().permissions(permissions).tempfile_in(folder)?;
        fill(file.as_file_mut())?;
        keep.map_or(Ok(()), |kept| file.as_file().set_permissions(kept))?;
        file.persist(&path).map(drop).map_err(io::Error::from)
    };
    let written = if path == STANDARD_STREAM {
        io::stdout().as_fd().try_clone_to_owned().and_then(|stream| fill(&mut stream.into()))
    } else if path.exists() && !path.is_file() {
        // A device or a pipe must be written to, not replaced.
        fs::File::create(path).and_then(|mut device| fill(&mut device))
    } else {
        replace()
    };
    written.map_err(|error| Failure::cannot("write", path, error))
}

/// Whether both paths lead to one regular file.
pub fn is_same_file(first: &Path, second: &Path) -> bool {
    first.is_file() && second.is_file() && same_file::is_same_file(first, second).is_ok_and(|it| it)
}
