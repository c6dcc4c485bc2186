//! Writes an output file whole or not at all.

use std::hash::{BuildHasher, RandomState};
use std::io::Write;
use std::os::fd::AsRawFd;

use rustix::fs::{AtFlags, CWD, linkat};

use crate::*;

/// The path that stands for standard input or output.
pub const STANDARD_STREAM: &str = "-";

/// Puts `bytes` at `path`. A file that was there stays as it was unless all goes well, keeps its
/// permissions unless it becomes an `executable`, and may be in use meanwhile.
pub fn write(path: &Path, executable: bool, bytes: &[u8]) -> Outcome {
    let written = if path == STANDARD_STREAM {
        io::stdout().as_fd().try_clone_to_owned().and_then(|it| File::from(it).write_all(bytes))
    } else if path.exists() && !path.is_file() {
        // A device or a pipe must be written to, not replaced.
        fs::write(path, bytes)
    } else {
        replace(&loader::follow_links(path), executable, bytes)
    };
    // A reader that has closed its pipe has had all that it wants.
    let error = written.err().filter(|error| error.kind() != io::ErrorKind::BrokenPipe);
    error.map_or(Ok(()), |error| Err(Failure::cannot("write", path, error)))
}

/// The file has no name until it is whole, so even SIGKILL leaves nothing. Only a rename can replace
/// a file, and not every file system has nameless ones; signals wait while there is a second name.
fn replace(path: &Path, executable: bool, bytes: &[u8]) -> io::Result<()> {
    let folder = std::path::absolute(path)?.with_file_name("");
    let keep = path.metadata().ok().filter(|_| !executable).map(|it| it.permissions());
    let mode = keep.as_ref().map_or(if executable { 0o777 } else { 0o666 }, Permissions::mode);
    let create = |path: &Path, flags| {
        let mut file = File::options().write(true).mode(mode).custom_flags(flags).open(path)?;
        keep.clone().map_or(Ok(()), |kept| file.set_permissions(kept))?;
        file.write_all(bytes).map(|()| file)
    };
    let nameless = create(&folder, libc::O_TMPFILE).ok();
    let link = |name: &Path| {
        let own = format!("/proc/self/fd/{}", nameless.as_ref()?.as_raw_fd());
        linkat(CWD, own, CWD, name, AtFlags::SYMLINK_FOLLOW).ok()
    };
    if link(path).is_some() {
        return Ok(());
    }
    signals::undisturbed(|| {
        let draft = folder.join(format!(".doir-{:x}", RandomState::new().hash_one(path)));
        let copy = || create(&draft, libc::O_CREAT | libc::O_EXCL).map(drop);
        let moved = link(&draft).map_or_else(copy, Ok).and_then(|()| fs::rename(&draft, path));
        moved.inspect_err(|_| _ = fs::remove_file(&draft))
    })
}

/// Whether both paths lead to one regular file.
pub fn is_same_file(first: &Path, second: &Path) -> bool {
    first.is_file() && second.is_file() && same_file::is_same_file(first, second).is_ok_and(|it| it)
}
