//! Where the image comes from.
//!
//! `make` puts it beside the binary. Cargo installs the binary alone, which therefore carries the
//! sources, and keeps the image in the user's cache. `selfhost/first_run` builds it.

use crate::*;

type Files = &'static [(&'static str, &'static [u8])];

const BUILD: (u64, u64, Files) = include!(concat!(env!("OUT_DIR"), "/build.rs"));
/// A hash of the Rust sources, which is all that an image assumes of the binary.
pub const RUST_ID: u64 = BUILD.0;
/// A hash of those and of the carried sources.
const BUILD_ID: u64 = BUILD.1;
/// Each by its path from the root, sorted.
pub static CARRIED: Files = BUILD.2;
/// The folder in which the carried sources seem to lie.
pub const CARRIED_ROOT: &str = "/<carried>";

/// From the folder above the executable's.
const INSTALLED_PATH: &str = "lib/doir/compiler.image";
/// The time of last change that a cached image gets once its checksum has been found right. Any
/// write undoes it, so that no other run need read the whole file.
const SEAL: Duration = Duration::from_secs(1_000_000_000);

/// The image that the command line names, or else this executable's own. `None` if that is still
/// to be built.
pub fn find_image() -> Outcome<Option<Image>> {
    let path = match &options().image {
        Some(path) => path.clone(),
        None if CARRIED.is_empty() => {
            let executable = std::env::current_exe().unwrap_or_default();
            executable.ancestors().nth(2).unwrap_or("/".as_ref()).join(INSTALLED_PATH)
        }
        None => return Ok(cache_paths().find_map(|path| open_cached(&path))),
    };
    let opened = File::open(&path).map_err(Into::into).and_then(|file| image::open(&file));
    let why = |error| Failure::cannot("use the compiler image", &path, error).text;
    let fail = |error| Failure::new(status::INTERNAL, why(error) + "; install doir again");
    opened.map(Some).map_err(fail)
}

/// Where this build's image may be kept, the better place first.
pub fn cache_paths() -> impl Iterator<Item = PathBuf> {
    let folder = |name| std::env::var_os(name).map(PathBuf::from).filter(|it| it.is_absolute());
    let cache = folder("XDG_CACHE_HOME").or_else(|| Some(folder("HOME")?.join(".cache")));
    let spare = folder("TMPDIR").unwrap_or("/tmp".into()).join(format!("doir-{}", user()));
    let folders = cache.map(|it| it.join("doir")).into_iter().chain([spare]);
    folders.map(|folder| folder.join(format!("image-{BUILD_ID:016x}")))
}

/// The image at `path`, if it is sound. It is code, so one that another user has put there is not.
pub fn open_cached(path: &Path) -> Option<Image> {
    let file = File::options().read(true).custom_flags(libc::O_NONBLOCK).open(path).ok()?;
    let status = file.metadata().ok().filter(|it| [user(), 0].contains(&it.uid()))?;
    let image = image::open(&file).ok()?;
    if status.modified().ok()? != UNIX_EPOCH + SEAL {
        image::is_intact(image.bytes).then(|| _ = file.set_modified(UNIX_EPOCH + SEAL))?;
    }
    Some(image)
}

/// What to do about an image that has proved to be damaged. A cached one loses its seal.
pub fn remedy() -> &'static str {
    if CARRIED.is_empty() || options().image.is_some() {
        return "the compiler's image is damaged; install doir again";
    }
    cache_paths().for_each(|it| _ = File::open(it).map(|it| it.set_modified(UNIX_EPOCH)));
    "the compiler's cached image is damaged; run the command again, which will rebuild it"
}

fn user() -> u32 {
    // SAFETY: this has no preconditions.
    unsafe { libc::geteuid() }
}
