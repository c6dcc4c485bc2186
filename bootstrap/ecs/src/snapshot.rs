//! Writing a store to a file, and mapping it back copy-on-write.
//!
//! A snapshot starts with one line: the magic number, a byte for the version, and a [`Table`] as
//! JSON. Then come the runs of each component's parts in the table's order, each on a page of its
//! own. All else is zeros. Their numbers are in the machine's byte order.

use crate::*;

/// A snapshot must start at a multiple of this in its file, and its length is one too.
pub const SNAPSHOT_ALIGNMENT: usize = 4096;

const MAGIC: &[u8] = b"DOIRSNAP";
const ZEROS: &[u8] = &[0; SNAPSHOT_ALIGNMENT];
const VERSION: u8 = 1;
/// Each run costs a system call to open, so only this many pages of zeros or more end one.
const SHORTEST_GAP: usize = 32;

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
    /// For each part, the start and the end of each run of bytes.
    runs: [Vec<(usize, usize)>; 3],
}

impl Store {
    /// Writes the whole store. The bytes depend only on what it holds, not on which empty
    /// components were registered or in what order.
    pub fn write_snapshot(&self, output: &mut impl Write) -> io::Result<()> {
        let (capacity, next_entity) = (self.limit, self.next_entity());
        let (mut components, mut contents) = (BTreeMap::new(), BTreeMap::new());
        for column in &self.columns {
            let (kind, size, count) = (column.kind, column.size, column.raw.count.get());
            let parts =
                PARTS.map(|part| &column.part::<u8>(part)[..column.used(part, next_entity)]);
            let runs = parts.map(runs_of);
            for (part, runs) in parts.into_iter().zip(&runs) {
                let pieces = runs.iter().map(|&(start, end)| &part[start..end]);
                contents.entry(&column.name).or_insert_with(Vec::new).extend(pieces);
            }
            if count != 0 || runs.iter().any(|runs| !runs.is_empty()) {
                components.insert(column.name.clone(), Entry { kind, size, count, runs });
            }
        }
        let table = serde_json::to_vec(&Table { capacity, next_entity, components })?;
        write_padded(output, &[MAGIC, &[VERSION], &table, b"\n"].concat())?;
        contents.values().flatten().try_for_each(|run| write_padded(output, run))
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
        for (name, Entry { kind, size, count, runs }) in components {
            let column = store.register(&name, kind, size).map(|id| store.column_mut(id))?;
            check(count <= column.most_rows, "a component has too many rows")?;
            column.raw.count.set(count);
            column.make_room(entities)?;
            for (part, runs) in PARTS.into_iter().zip(runs) {
                for run in runs.into_iter().map(|(start, end)| start..end) {
                    let is_aligned = run.start.is_multiple_of(SNAPSHOT_ALIGNMENT);
                    check(is_aligned && !run.is_empty(), "a run does not start on a page")?;
                    let fits = run.end <= column.used(part, next_entity);
                    check(fits, "a component is longer than its rows")?;
                    let next = offset + padded(run.len());
                    check(next <= end, "it is cut short")?;
                    column.load(part, run, file, std::mem::replace(&mut offset, next))?;
                }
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

/// The stretches of `bytes` that are worth keeping. Each starts on a page.
fn runs_of(bytes: &[u8]) -> Vec<(usize, usize)> {
    let mut runs: Vec<(usize, usize)> = Vec::new();
    for (start, page) in (0..).step_by(ZEROS.len()).zip(bytes.chunks(ZEROS.len())) {
        if *page == ZEROS[..page.len()] {
            continue;
        }
        let end = start + page.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
        match runs.last_mut() {
            Some(run) if start - run.1 < SHORTEST_GAP * ZEROS.len() => run.1 = end,
            _ => runs.push((start, end)),
        }
    }
    runs
}

fn write_padded(output: &mut impl Write, bytes: &[u8]) -> io::Result<()> {
    output.write_all(bytes)?;
    output.write_all(&ZEROS[..padded(bytes.len()) as usize - bytes.len()])
}
