//! Finds symbols in shared libraries, which stay loaded until the process ends.

use crate::*;

/// A library's unversioned name is often absent, or a linker script, so versions up to this one
/// are tried too.
const HIGHEST_VERSION: u32 = 9;

/// The address of `name` in `library`, which is given as to [`crate::Program::define_foreign`].
///
/// # Safety
/// Loading the library runs its initialisers, which must be sound.
pub unsafe fn find_foreign(name: &str, library: &str) -> Result<usize> {
    if let Some(weak) = name.strip_prefix('?') {
        // SAFETY: the caller's promise.
        return unsafe { find_foreign(weak.trim_start_matches('?'), library) }.or(Ok(0));
    }
    let handle = load_library(library, name)?;
    // SAFETY: the symbol is only taken as an address.
    let symbol = unsafe { handle.get::<*mut u8>(name) };
    symbol.map(|symbol| symbol.into_raw() as usize).map_err(|_| Error::MissingForeign {
        library: if library.is_empty() { "c" } else { library }.into(),
        name: name.into(),
    })
}

/// `name` is what the library is needed for.
pub(crate) fn load_library(library: &str, name: &str) -> Result<ManuallyDrop<Library>> {
    open(library).map(ManuallyDrop::new).map_err(|error| Error::MissingLibrary {
        library: library.into(),
        name: name.into(),
        reason: std::error::Error::source(&error).unwrap_or(&error).to_string(),
    })
}

fn open(library: &str) -> Result<Library, libloading::Error> {
    // SAFETY: running a library's initialisers is what the program asked for.
    let load = |file: &str| unsafe { Library::open(Some(file), RTLD_LAZY | RTLD_LOCAL) };
    match library {
        // The process's own scope, so that `stdout` and `malloc` are those that the host uses.
        "" | "c" => Ok(Library::this()),
        "m" => load("libm.so.6"),
        file if file.contains('/') || file.contains(".so") => load(file),
        short => load(&format!("lib{short}.so")).or_else(|error| {
            let mut versions = (0..=HIGHEST_VERSION).rev();
            versions.find_map(|version| load(&format!("lib{short}.so.{version}")).ok()).ok_or(error)
        }),
    }
}
