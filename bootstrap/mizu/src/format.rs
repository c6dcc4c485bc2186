//! The serialised form of a program: a header, then its five arrays as they are in memory.
//!
//! Loading checks the header and the lengths. A definition is checked when it is first used.

use bytemuck::{Pod, Zeroable};

use crate::program::Pool;
use crate::{Error, Program};

const MAGIC: [u8; 4] = *b"Mizu";
const VERSION: u32 = 1;
const CUT_SHORT: Error = Error::Malformed("it is cut short");

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    magic: [u8; 4],
    version: u32,
    symbols: u32,
    lines: u32,
    relocations: u32,
    bytes: u32,
    instructions: u32,
    reserved: u32,
}

impl Program {
    /// Serialises the program. The same declarations and definitions give the same bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        let header = Header {
            magic: MAGIC,
            version: VERSION,
            symbols: self.symbols.len() as u32,
            lines: self.lines.len() as u32,
            relocations: self.relocations.len() as u32,
            bytes: self.bytes.len() as u32,
            instructions: self.code.len() as u32,
            reserved: 0,
        };
        let mut output = bytemuck::bytes_of(&header).to_vec();
        write(&mut output, &self.code);
        write(&mut output, &self.symbols);
        write(&mut output, &self.lines);
        write(&mut output, &self.relocations);
        write(&mut output, &self.bytes);
        output
    }

    /// Uses serialised bytes in place, in constant time. They must start at a multiple of 4.
    pub fn from_bytes(bytes: &'static [u8]) -> Result<Program, Error> {
        if !bytes.starts_with(&MAGIC) {
            return Err(Error::Malformed("it does not start with `Mizu`"));
        }
        let (header, mut rest) = bytes.split_at_checked(size_of::<Header>()).ok_or(CUT_SHORT)?;
        let header: Header = bytemuck::pod_read_unaligned(header);
        if header.version != VERSION {
            return Err(Error::Version { found: header.version, known: VERSION });
        }
        let program = Program {
            code: read(&mut rest, header.instructions)?,
            symbols: read(&mut rest, header.symbols)?,
            lines: read(&mut rest, header.lines)?,
            relocations: read(&mut rest, header.relocations)?,
            bytes: read(&mut rest, header.bytes)?,
            survey: Default::default(),
        };
        if !rest.is_empty() || header.symbols == 0 {
            return Err(Error::Malformed("its header does not match its contents"));
        }
        Ok(program)
    }
}

fn write<T: Pod>(output: &mut Vec<u8>, pool: &Pool<T>) {
    output.extend_from_slice(bytemuck::cast_slice(&pool.loaded));
    output.extend_from_slice(bytemuck::cast_slice(&pool.added));
}

fn read<T: Pod>(input: &mut &'static [u8], count: u32) -> Result<Pool<T>, Error> {
    let bytes = input.split_off(..count as usize * size_of::<T>()).ok_or(CUT_SHORT)?;
    let items = bytemuck::try_cast_slice(bytes);
    items.map(Pool::new).map_err(|_| Error::Malformed("it is not aligned to 4 bytes in memory"))
}
