//! The image: the compiler's Mizu program and a snapshot of its store, in one mapped file.
//!
//! A [`Header`] is followed by the program and then, on a page of its own, by the snapshot.

use std::fs::File;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use bytemuck::{Pod, Zeroable};
use doir_ecs::{SNAPSHOT_ALIGNMENT, Store};
use memmap2::Mmap;
use mizu::{Program, Symbol};

use crate::loader::cannot;
use crate::session::ProgramStore;
use crate::{Failure, generated};

const MAGIC: [u8; 8] = *b"DOIRIMAG";
const VERSION: u32 = 1;
/// From the folder above the executable's.
const INSTALLED_PATH: &str = "lib/doir/compiler.image";

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    magic: [u8; 8],
    version: u32,
    entry: Symbol,
    /// See [`interface_hash`].
    interface: u64,
    program_length: u32,
    library: u32,
}

/// What an image's snapshot can be used for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Library {
    /// The seed's snapshot only gives meaning to the positions in the program's line tables.
    Absent,
    /// It holds the library, parsed and analysed, and a compilation can append to it.
    Analysed,
}

pub struct Image {
    pub program: Program,
    pub entry: Symbol,
    pub snapshot: ProgramStore,
    pub library: Library,
}

/// Where the image that belongs to this executable lies.
pub fn installed_path() -> Result<PathBuf, Failure> {
    let executable = std::env::current_exe()
        .map_err(|error| Failure::Setup(format!("cannot find the running executable: {error}")))?;
    Ok(executable.ancestors().nth(2).unwrap_or(Path::new("/")).join(INSTALLED_PATH))
}

/// Writes an image, given its serialised program.
pub fn write(
    mut output: &mut dyn Write,
    program: &[u8],
    entry: Symbol,
    store: &Store,
    library: Library,
) -> io::Result<()> {
    let header = Header {
        magic: MAGIC,
        version: VERSION,
        entry,
        interface: interface_hash(),
        program_length: program.len().try_into().map_err(io::Error::other)?,
        library: library as u32,
    };
    let end = size_of::<Header>() + program.len();
    output.write_all(bytemuck::bytes_of(&header))?;
    output.write_all(program)?;
    output.write_all(&vec![0; end.next_multiple_of(SNAPSHOT_ALIGNMENT) - end])?;
    store.write_snapshot(&mut output)
}

/// Maps the image at `path`, for the rest of the process.
pub fn open(path: &Path) -> Result<Image, Failure> {
    let unreadable = |error| Failure::Image(cannot("read the compiler image", path, &error));
    let file = File::open(path).map_err(unreadable)?;
    // SAFETY: images are replaced by renaming, and never changed in place.
    let bytes = Box::leak(Box::new(unsafe { Mmap::map(&file) }.map_err(unreadable)?));
    decode(&file, bytes).map_err(|reason| {
        Failure::Image(format!("cannot use the compiler image `{}`: {reason}", path.display()))
    })
}

fn decode(file: &File, bytes: &'static [u8]) -> Result<Image, Box<dyn std::error::Error>> {
    const CUT_SHORT: &str = "it is cut short";
    if !bytes.starts_with(&MAGIC) {
        return Err("it is not an image".into());
    }
    let (header, rest) = bytes.split_at_checked(size_of::<Header>()).ok_or(CUT_SHORT)?;
    let header: Header = bytemuck::pod_read_unaligned(header);
    if header.version != VERSION || header.interface != interface_hash() {
        return Err("it was built for another version of doir".into());
    }
    let program = rest.get(..header.program_length as usize).ok_or(CUT_SHORT)?;
    let offset = (size_of::<Header>() + program.len()).next_multiple_of(SNAPSHOT_ALIGNMENT);
    let is_analysed = header.library == Library::Analysed as u32;
    Ok(Image {
        program: Program::from_bytes(program)?,
        entry: header.entry,
        snapshot: ProgramStore::new(Store::open_snapshot(file, offset as u64)?)?,
        library: if is_analysed { Library::Analysed } else { Library::Absent },
    })
}

/// Sums up all that an image assumes of the binary, which is what the generated modules say.
fn interface_hash() -> u64 {
    let mut hasher = DefaultHasher::new();
    env!("CARGO_PKG_VERSION").hash(&mut hasher);
    generated::MODULES.iter().for_each(|(_, text)| text().hash(&mut hasher));
    hasher.finish()
}
