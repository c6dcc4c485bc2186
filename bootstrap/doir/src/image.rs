//! The image: the compiler's Mizu program and a snapshot of its store, in one mapped file.
//!
//! A [`Header`] is followed by the program, by its translation to machine code, on a page of its
//! own by the snapshot, and last by a checksum of all that.

use std::error::Error;

use crate::*;

const MAGIC: [u8; 8] = *b"DOIRIMAG";

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    magic: [u8; 8],
    rust_id: u64,
    /// Of the whole file.
    length: u64,
    entry: Symbol,
    program_length: u32,
    translations_length: u32,
    has_library: u32,
}

pub struct Image {
    pub bytes: &'static [u8],
    pub program: Program,
    pub translations: &'static [u8],
    pub entry: Symbol,
    pub snapshot: ProgramStore,
    /// Whether the snapshot holds the library, analysed, so that a compilation can append to it.
    /// The seed's only gives meaning to the positions in the program's line tables.
    pub has_library: bool,
}

pub fn encode(program: Program, entry: Symbol, store: &Store, whole: bool) -> Outcome<Vec<u8>> {
    let (code, translations) =
        (program.to_bytes(), Machine::new(program, Engine::Jit)?.translate_ahead()?);
    let mut bytes = [&[0; size_of::<Header>()], &*code, &translations].concat();
    bytes.resize(bytes.len().next_multiple_of(SNAPSHOT_ALIGNMENT), 0);
    store.write_snapshot(&mut bytes).expect("a vector takes any bytes");
    let length = |part: &[u8]| part.len().try_into().expect("a program is smaller than 4 GiB");
    let header = Header {
        magic: MAGIC,
        rust_id: installation::RUST_ID,
        length: (bytes.len() + size_of::<u32>()) as u64,
        entry,
        program_length: length(&code),
        translations_length: length(&translations),
        has_library: whole.into(),
    };
    bytes[..size_of::<Header>()].copy_from_slice(bytemuck::bytes_of(&header));
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    Ok(bytes)
}

/// Maps an image for the rest of the process. This reads too little of it to find all damage.
pub fn open(file: &File) -> Result<Image, Box<dyn Error>> {
    // SAFETY: images are replaced by renaming, and never changed in place.
    let bytes: &[u8] = match unsafe { Mmap::map(file) } {
        Err(error) if error.kind() == io::ErrorKind::OutOfMemory => fault::no_address_space(),
        mapped => Box::leak(Box::new(mapped?)),
    };
    if !bytes.starts_with(&MAGIC) {
        return Err("it is not an image".into());
    }
    let mut rest = bytes;
    let mut take = |length: usize| rest.split_off(..length).ok_or("it is cut short");
    let header: Header = bytemuck::pod_read_unaligned(take(size_of::<Header>())?);
    if header.rust_id != installation::RUST_ID {
        return Err("it was built for another version of doir".into());
    }
    bytes.get(..header.length as usize).ok_or("it is cut short")?;
    let program = take(header.program_length as usize)?;
    let translations = take(header.translations_length as usize)?;
    let offset = (bytes.len() - rest.len()).next_multiple_of(SNAPSHOT_ALIGNMENT);
    let snapshot = Store::open_snapshot(file, offset as u64).and_then(ProgramStore::new);
    if let Err(doir_ecs::Error::OutOfMemory) = snapshot {
        fault::no_address_space();
    }
    Ok(Image {
        bytes,
        program: Program::from_bytes(program)?,
        translations,
        entry: header.entry,
        snapshot: snapshot?,
        has_library: header.has_library != 0,
    })
}

/// Whether an image matches its checksum. It takes several times as long as a small build.
pub fn is_intact(bytes: &[u8]) -> bool {
    let split = bytes.split_last_chunk();
    split.is_some_and(|(body, checksum)| crc32fast::hash(body).to_le_bytes() == *checksum)
}
