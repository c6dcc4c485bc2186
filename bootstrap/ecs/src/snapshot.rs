//! Writing a store to a file, and mapping it back copy-on-write.
//!
//! A snapshot starts with one line: the magic number, a byte for the version, and a [`Table`] as
//! JSON. Then come the parts of each component in the table's order, without their trailing zeros
//! and each on a page of its own. Their numbers are in the machine's byte order.

use std::io::Write;

use crate::*;

/// A snapshot must start at a multiple of this in its file, and its length is one too.
pub const SNAPSHOT_ALIGNMENT: usize = 4096;

const MAGIC: &[u8] = b"DOIRSNAP";
const VERSION: u8 = 2;

#[derive(Serialize, Deserialize)]
struct Table {
    capacity: u32,
    next_entity: u32,
    /// Those that hold anything, by name.
    components: BTreeMap<String, Entry>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    kind: Kind,
    size: u32,
    count: u32,
    lengths: [usize; 3],
}

impl Store {
    /// Writes the whole store. The bytes depend only on what it holds, not on which empty
    /// components were registered or in what order. Pages of zeros are left as holes.
    pub fn write_snapshot(&self, output: &mut (impl Write + Seek)) -> io::Result<()> {
        let (capacity, next_entity) = (self.limit, self.next_entity());
        let (mut components, mut contents) = (BTreeMap::new(), BTreeMap::new());
        for column in &self.columns {
            let (kind, size, count) = (column.kind, column.size, column.raw.count.get());
            let parts = PARTS.map(|part| {
                let bytes = &column.part::<u8>(part)[..column.used(part, next_entity)];
                &bytes[..bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)]
            });
            let lengths = parts.map(<[u8]>::len);
            if count != 0 || lengths != [0; 3] {
                components.insert(column.name.clone(), Entry { kind, size, count, lengths });
                contents.insert(&column.name, parts);
            }
        }
        let table = serde_json::to_vec(&Table { capacity, next_entity, components })?;
        write_padded(output, &[MAGIC, &[VERSION], &table, b"\n"].concat())?;
        contents.values().flatten().try_for_each(|part| write_padded(output, part))
    }

    /// Maps the snapshot that starts `offset` bytes into `file`. Changes stay in this process.
    ///
    /// The table of components is checked, but no column is read, so the cost does not depend on
    /// the store's size. The file must not be changed in place while the store lives.
    pub fn open_snapshot(mut file: &File, offset: u64) -> Result<Store, Error> {
        check(offset.is_multiple_of(SNAPSHOT_ALIGNMENT as u64), "it does not start on a page")?;
        let (mut line, end) = (Vec::new(), file.metadata()?.len());
        file.seek(SeekFrom::Start(offset))?;
        let mut offset = offset + padded(BufReader::new(file).read_until(b'\n', &mut line)?);
        let Table { capacity, next_entity, components } = match line.strip_prefix(MAGIC) {
            Some([VERSION, table @ ..]) => serde_json::from_slice(table).or(Err(UNREADABLE))?,
            Some(&[found, ..]) => return Err(Error::Version { found, expected: VERSION }),
            _ => return Err(Error::Damaged("it does not start with the magic number")),
        };
        check((1..=capacity).contains(&next_entity), "it has too many entities")?;

        let mut store = Store::new(capacity);
        store.entities.next.set(next_entity);
        store.grow()?;
        let entities = store.entities.capacity;
        for (name, Entry { kind, size, count, lengths }) in components {
            let column = store.register(&name, kind, size).map(|id| store.column_mut(id))?;
            check(count <= column.most_rows, "a component has too many rows")?;
            column.raw.count.set(count);
            column.make_room(entities)?;
            for (part, length) in PARTS.into_iter().zip(lengths) {
                check(
                    length <= column.used(part, next_entity),
                    "a component is longer than its rows",
                )?;
                check(offset + padded(length) <= end, "it is cut short")?;
                column.load(part, file, offset, length)?;
                offset += padded(length);
            }
        }
        Ok(store)
    }
}

const UNREADABLE: Error = Error::Damaged("its table is unreadable");

fn check(condition: bool, otherwise: &'static str) -> Result<(), Error> {
    if condition { Ok(()) } else { Err(Error::Damaged(otherwise)) }
}

fn padded(length: usize) -> u64 {
    length.next_multiple_of(SNAPSHOT_ALIGNMENT) as u64
}

fn write_padded(output: &mut (impl Write + Seek), bytes: &[u8]) -> io::Result<()> {
    const ZEROS: &[u8] = &[0; SNAPSHOT_ALIGNMENT];
    let (pages, mut start) = (Vec::from_iter(bytes.chunks(ZEROS.len()).map(|it| it == ZEROS)), 0);
    for run in pages.chunk_by(bool::eq) {
        let end = bytes.len().min(start + run.len() * ZEROS.len());
        let run_bytes = &bytes[std::mem::replace(&mut start, end)..end];
        if run[0] {
            output.seek_relative(run_bytes.len() as i64)
        } else {
            output.write_all(run_bytes)
        }?;
    }
    output.write_all(&ZEROS[..padded(bytes.len()) as usize - bytes.len()])
}
