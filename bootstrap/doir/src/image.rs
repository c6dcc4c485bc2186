//! The image: the compiler's Mizu program and a snapshot of its store, in one mapped file.
//!
//! A [`Header`] is followed by the program, by its translation to machine code and then, on a page
//! of its own, by the snapshot.

use std::error::Error;
use std::io::Write;

use crate::*;

const MAGIC: [u8; 8] = *b"DOIRIMAG";
/// From the folder above the executable's.
const INSTALLED_PATH: &str = "lib/doir/compiler.image";

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    magic: [u8; 8],
    /// See [`interface_hash`].
    interface: u64,
    entry: Symbol,
    program_length: u32,
    translations_length: u32,
    has_library: u32,
}

pub struct Image {
    pub program: Program,
    pub translations: &'static [u8],
    pub entry: Symbol,
    pub snapshot: ProgramStore,
    /// Whether the snapshot holds the library, analysed, so that a compilation can append to it.
    /// The seed's only gives meaning to the positions in the program's line tables.
    pub has_library: bool,
}

pub fn write(path: &Path, program: Program, entry: Symbol, store: &Store, whole: bool) -> Outcome {
    let (code, translations) =
        (program.to_bytes(), Machine::new(program, Engine::Jit)?.translate_ahead()?);
    let length = |part: &[u8]| part.len().try_into().expect("a program is smaller than 4 GiB");
    let header = Header {
        magic: MAGIC,
        interface: interface_hash(),
        entry,
        program_length: length(&code),
        translations_length: length(&translations),
        has_library: whole.into(),
    };
    let mut bytes = [bytemuck::bytes_of(&header), &code, &translations].concat();
    bytes.resize(bytes.len().next_multiple_of(SNAPSHOT_ALIGNMENT), 0);
    output::write(path, false, &|file| file.write_all(&bytes).and(store.write_snapshot(file)))
}

/// Maps the image at `path`, or else this executable's own, for the rest of the process.
pub fn open(path: Option<PathBuf>) -> Outcome<Image> {
    let lost = |error| format!("cannot find the running executable: {error}");
    let beside = |it: PathBuf| it.ancestors().nth(2).unwrap_or("/".as_ref()).join(INSTALLED_PATH);
    let path = path.map_or_else(|| std::env::current_exe().map(beside), Ok);
    let path = path.map_err(|error| Failure::new(status::INTERNAL, lost(error)))?;
    let fail = |text| Failure::new(status::INTERNAL, format!("{text}; install doir again"));
    let unreadable = |error| fail(Failure::cannot("read the compiler image", &path, error).text);
    let file = File::open(&path).map_err(unreadable)?;
    // SAFETY: images are replaced by renaming, and never changed in place.
    let bytes = Box::leak(Box::new(unsafe { Mmap::map(&file) }.map_err(unreadable)?));
    let unusable = |why| fail(format!("cannot use the compiler image `{}`: {why}", path.display()));
    decode(&file, bytes).map_err(unusable)
}

fn decode(file: &File, bytes: &'static [u8]) -> Result<Image, Box<dyn Error>> {
    if !bytes.starts_with(&MAGIC) {
        return Err("it is not an image".into());
    }
    let mut rest = bytes;
    let mut take = |length: usize| rest.split_off(..length).ok_or("it is cut short");
    let header: Header = bytemuck::pod_read_unaligned(take(size_of::<Header>())?);
    if header.interface != interface_hash() {
        return Err("it was built for another version of doir".into());
    }
    let program = take(header.program_length as usize)?;
    let translations = take(header.translations_length as usize)?;
    let offset = (bytes.len() - rest.len()).next_multiple_of(SNAPSHOT_ALIGNMENT);
    Ok(Image {
        program: Program::from_bytes(program)?,
        translations,
        entry: header.entry,
        snapshot: ProgramStore::new(Store::open_snapshot(file, offset as u64)?)?,
        has_library: header.has_library != 0,
    })
}

/// Sums up all that an image assumes of the binary, which is what the generated modules say.
fn interface_hash() -> u64 {
    let mut hasher = DefaultHasher::new();
    generated::MODULES.iter().for_each(|(_, text)| text().hash(&mut hasher));
    hasher.finish()
}
