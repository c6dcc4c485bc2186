//! Writing a store to a file, and mapping it back copy-on-write.
//!
//! A snapshot is a [`Header`], an [`Entry`] for each component that holds anything, sorted by
//! name, and their names. Then come the parts of each component in the same order, without their
//! trailing zeros and each on a page of its own. Numbers are in the machine's byte order.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::FileExt;

use bytemuck::checked::try_cast;
use bytemuck::{Pod, Zeroable};

use crate::column::{Column, PARTS, Part};
use crate::{Error, Kind, Store, index};

/// A snapshot must start at a multiple of this in its file, and its length is one too.
pub const SNAPSHOT_ALIGNMENT: usize = 4096;

const MAGIC: [u8; 8] = *b"DOIRSNAP";
const VERSION: u32 = 1;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    magic: [u8; 8],
    version: u32,
    capacity: u32,
    next_entity: u32,
    entry_count: u32,
    names_length: u64,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Entry {
    name_length: u64,
    kind: u32,
    size: u32,
    count: u32,
    slot_count: u32,
    part_lengths: [u64; 3],
}

/// A component on its way to a file.
struct Saved<'a> {
    name: &'a str,
    entry: Entry,
    parts: [Cow<'a, [u8]>; 3],
}

impl Store {
    /// Writes the whole store. The bytes depend only on what it holds, not on which empty
    /// components were registered or in what order.
    pub fn write_snapshot(&self, output: &mut impl Write) -> io::Result<()> {
        let mut saved: Vec<Saved> = self.columns.iter().filter_map(|it| self.save(it)).collect();
        saved.sort_by_key(|component| component.name);

        let names: String = saved.iter().map(|component| component.name).collect();
        let entries: Vec<Entry> = saved.iter().map(|component| component.entry).collect();
        let header = Header {
            magic: MAGIC,
            version: VERSION,
            capacity: self.entities.capacity,
            next_entity: self.next_entity(),
            entry_count: entries.len() as u32,
            names_length: names.len() as u64,
        };
        let table = [bytemuck::bytes_of(&header), bytemuck::cast_slice(&entries), names.as_bytes()];
        write_padded(output, &table.concat())?;
        let mut parts = saved.iter().flat_map(|component| &component.parts);
        parts.try_for_each(|part| write_padded(output, part))
    }

    fn save<'a>(&self, column: &'a Column) -> Option<Saved<'a>> {
        let used = column.used_lengths(self.next_entity());
        let mut parts = PARTS.map(|part| {
            let bytes = &column.part::<u8>(part)[..used[part as usize]];
            let length = bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
            Cow::Borrowed(&bytes[..length])
        });
        if column.count() == 0 && parts.iter().all(|part| part.is_empty()) {
            return None;
        }
        let mut slot_count = 0;
        if column.kind == Kind::Index {
            let table = index::table_with_room(column, self.entities.capacity);
            slot_count = table.len() as u32;
            parts[Part::Rows as usize] = Cow::Owned(bytemuck::cast_slice(&table).to_vec());
        }
        let entry = Entry {
            name_length: column.name.len() as u64,
            kind: column.kind as u32,
            size: column.size,
            count: column.raw.count.get(),
            slot_count,
            part_lengths: PARTS.map(|part| parts[part as usize].len() as u64),
        };
        Some(Saved { name: &column.name, entry, parts })
    }

    /// Maps the snapshot that starts `offset` bytes into `file`. Changes stay in this process.
    ///
    /// The table of components is checked, but no column is read, so the cost does not depend on
    /// the store's size. The file must not be changed in place while the store lives.
    pub fn open_snapshot(file: &File, offset: u64) -> Result<Store, Error> {
        check(offset.is_multiple_of(SNAPSHOT_ALIGNMENT as u64), "it does not start on a page")?;
        let mut reader = Reader { file, offset, end: file.metadata()?.len() };
        let header: Header =
            bytemuck::pod_read_unaligned(&reader.read(size_of::<Header>() as u64)?);
        check(header.magic == MAGIC, "it does not start with the magic number")?;
        if header.version != VERSION {
            return Err(Error::Version { found: header.version, expected: VERSION });
        }
        check((1..=header.capacity).contains(&header.next_entity), "it has too many entities")?;
        let entries = reader.read(u64::from(header.entry_count) * size_of::<Entry>() as u64)?;
        let names = reader.read(header.names_length)?;

        let mut store = Store::new(header.capacity);
        store.entities.next.set(header.next_entity);
        let mut names = names.as_slice();
        for entry in entries.chunks(size_of::<Entry>()).map(bytemuck::pod_read_unaligned::<Entry>) {
            let name = names.split_off(..entry.name_length as usize).map(str::from_utf8);
            let Some(Ok(name)) = name else { return Err(Error::Damaged("a name is unreadable")) };
            store.restore(name, &entry, &mut reader)?;
        }
        Ok(store)
    }

    fn restore(&mut self, name: &str, entry: &Entry, reader: &mut Reader) -> Result<(), Error> {
        let (entities, capacity) = (self.next_entity(), self.entities.capacity);
        let is_sorted = self.columns.last().is_none_or(|previous| previous.name.as_str() < name);
        check(is_sorted, "its components are out of order")?;
        let kind = try_cast(entry.kind).or(Err(Error::Damaged("a kind is unknown")))?;
        let slots = entry.slot_count;
        let has_table = slots.is_power_of_two() && slots <= index::most_slots(capacity);
        check(if kind == Kind::Index { has_table } else { slots == 0 }, "a table is misshapen")?;

        let id = self.register(name, kind, entry.size)?;
        let column = self.column_mut(id);
        check(entry.count <= column.raw.capacity, "a component has too many rows")?;
        column.raw.count.set(entry.count);
        column.slot_count = slots;
        for part in PARTS {
            let length = entry.part_lengths[part as usize];
            let fits = length <= column.used_lengths(entities)[part as usize] as u64;
            check(fits, "a component is longer than its rows")?;
            column.load(part, reader.file, reader.skip_pages(length)?, length as usize)?;
        }
        Ok(())
    }
}

/// A position in a file, which never passes its end.
struct Reader<'a> {
    file: &'a File,
    offset: u64,
    end: u64,
}

impl Reader<'_> {
    /// Passes over `length` bytes and gives their offset.
    fn skip(&mut self, length: u64) -> Result<u64, Error> {
        check(length <= self.end.saturating_sub(self.offset), "it is cut short")?;
        self.offset += length;
        Ok(self.offset - length)
    }

    fn skip_pages(&mut self, length: u64) -> Result<u64, Error> {
        self.offset = self.offset.next_multiple_of(SNAPSHOT_ALIGNMENT as u64);
        self.skip(length.next_multiple_of(SNAPSHOT_ALIGNMENT as u64))
    }

    fn read(&mut self, length: u64) -> Result<Vec<u8>, Error> {
        let offset = self.skip(length)?;
        let mut bytes = vec![0; length as usize];
        self.file.read_exact_at(&mut bytes, offset)?;
        Ok(bytes)
    }
}

fn check(condition: bool, otherwise: &'static str) -> Result<(), Error> {
    if condition { Ok(()) } else { Err(Error::Damaged(otherwise)) }
}

fn write_padded(output: &mut impl Write, bytes: &[u8]) -> io::Result<()> {
    let padding = bytes.len().next_multiple_of(SNAPSHOT_ALIGNMENT) - bytes.len();
    output.write_all(bytes)?;
    output.write_all(&[0; SNAPSHOT_ALIGNMENT][..padding])
}
