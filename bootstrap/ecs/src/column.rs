//! The memory of one component: how each kind is laid out, reserved and emptied.

use crate::*;

/// A pool or an index may use this many bytes for each entity that the store can hold.
const BYTES_PER_ENTITY: u32 = 32;
/// A multiple of every page size in use, so that each part of a column can be mapped alone.
const PART_ALIGNMENT: usize = 1 << 16;

/// How a component is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, CheckedBitPattern, Serialize, Deserialize)]
#[repr(u32)]
pub enum Kind {
    /// One bit for each entity.
    Tag,
    /// One value for each entity, zero until written.
    Dense,
    /// Values for some entities, packed into rows.
    Sparse,
    /// An append-only array, not tied to entities.
    Pool,
    /// A hashed map from bytes to a number.
    Index,
}

/// A column as generated code sees it. It stays at one address for the life of its store.
///
/// | kind | `values` | `rows` | `owners` | `count` |
/// | --- | --- | --- | --- | --- |
/// | tag | a bit by entity, lowest first | | | |
/// | dense | a value by entity | | | |
/// | sparse | a value by row | by entity, its row plus one, or zero | an entity by row | rows |
/// | pool | the items | | | items |
///
/// Values past `count` are zero. An index is private to this crate: use [`Index`](crate::Index).
#[derive(Debug)]
#[repr(C)]
pub struct RawColumn {
    pub values: *mut u8,
    pub rows: *mut u32,
    pub owners: *mut Entity,
    pub count: Cell<u32>,
    /// After `count` passes this, call [`Store::make_room`] before using the new rows.
    pub capacity: u32,
}

/// One of the three arrays of a [`RawColumn`].
#[derive(Clone, Copy)]
pub(crate) enum Part {
    Values,
    Rows,
    Owners,
}

pub(crate) const PARTS: [Part; 3] = [Part::Values, Part::Rows, Part::Owners];

pub(crate) struct Column {
    pub name: String,
    pub kind: Kind,
    /// The size of one value, in bytes.
    pub size: u32,
    pub raw: Box<RawColumn>,
    /// The greatest `count` that there can ever be.
    pub most_rows: u32,
    memory: Space,
    /// Where each part starts in `memory`, and where what is committed of it ends.
    parts: [Range<usize>; 3],
}

impl Column {
    /// Reserves an empty column, with no room yet, for a store of at most `entities` entities.
    pub fn new(name: &str, kind: Kind, size: u32, entities: u32) -> Result<Column, Error> {
        let values_per_entity = match kind {
            Kind::Tag | Kind::Dense | Kind::Sparse => 1,
            Kind::Pool | Kind::Index => (BYTES_PER_ENTITY / size.max(1)).max(1),
        };
        let most_rows = entities.saturating_mul(values_per_entity);
        let [values, rows, owners] = padded_lengths(kind, size, entities, most_rows);
        let memory = Space::new(values + rows + owners)?;
        let raw = Box::new(RawColumn {
            values: memory.at(0),
            rows: memory.at(values).cast(),
            owners: memory.at(values + rows).cast(),
            count: Cell::new(0),
            capacity: 0,
        });
        let parts = [0, values, values + rows].map(|start| start..start);
        Ok(Column { name: name.into(), kind, size, raw, most_rows, memory, parts })
    }

    /// Commits memory for the rows that are counted, and for entities below `entities`.
    pub fn make_room(&mut self, entities: u32) -> Result<(), Error> {
        let capacity = room_for(self.raw.count.get(), self.raw.capacity, self.most_rows);
        self.raw.capacity =
            capacity.ok_or_else(|| Error::ColumnFull { name: self.name.clone() })?;
        let lengths = padded_lengths(self.kind, self.size, entities, self.raw.capacity);
        for (part, length) in self.parts.iter_mut().zip(lengths) {
            self.memory.commit(part.end..part.start + length)?;
            part.end = part.start + length;
        }
        Ok(())
    }

    /// How many bytes of a part may be in use when entities below `entities` exist.
    pub fn used(&self, part: Part, entities: u32) -> usize {
        part_lengths(self.kind, self.size, entities, self.raw.count.get())[part as usize]
    }

    fn extent(&self, part: Part) -> (*mut u8, usize) {
        let part = &self.parts[part as usize];
        (self.memory.at(part.start), part.len())
    }

    /// All the memory committed for a part, used or not.
    #[inline]
    pub fn part<T: Pod>(&self, part: Part) -> &[T] {
        let (start, length) = self.extent(part);
        // SAFETY: the extent lies in `memory` and is page-aligned, and any bytes are a valid `T`.
        unsafe { slice::from_raw_parts(start.cast(), length / size_of::<T>()) }
    }

    #[inline]
    pub fn part_mut<T: Pod>(&mut self, part: Part) -> &mut [T] {
        let (start, length) = self.extent(part);
        // SAFETY: as in `part`, and `&mut self` makes the access exclusive.
        unsafe { slice::from_raw_parts_mut(start.cast(), length / size_of::<T>()) }
    }

    /// Empties the column, in time proportional to what was used, and keeps its pages.
    pub fn clear(&mut self, entities: u32) {
        let [values, rows, _] = part_lengths(self.kind, self.size, entities, self.raw.count.get());
        self.part_mut::<u8>(Part::Values)[..values].fill(0);
        if self.raw.count.replace(0) != 0 {
            self.part_mut::<u8>(Part::Rows)[..rows].fill(0);
        }
    }

    /// Empties the column and gives its pages back to the system.
    pub fn release(&mut self) -> Result<(), Error> {
        self.raw.count.set(0);
        // SAFETY: each range is this column's own.
        let zero = |(start, length)| unsafe { map(start, length, libc::MAP_FIXED, None).map(drop) };
        PARTS.map(|part| self.extent(part)).into_iter().try_for_each(zero)
    }

    /// Makes a run of a part hold bytes of `file`, copied on write. The caller has checked that it
    /// starts on a page and fits both, and that zeros follow it up to the snapshot's alignment.
    pub fn load(
        &mut self,
        part: Part,
        run: Range<usize>,
        file: &File,
        at: u64,
    ) -> Result<(), Error> {
        let bytes = &mut self.part_mut::<u8>(part)[run];
        // SAFETY: `sysconf` has no preconditions.
        let page_size = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize;
        if page_size != SNAPSHOT_ALIGNMENT {
            return Ok(file.read_exact_at(bytes, at)?);
        }
        // SAFETY: parts start and end on pages, so the rounded range stays inside this one.
        unsafe { map(bytes.as_mut_ptr(), bytes.len(), libc::MAP_FIXED, Some((file, at))).map(drop) }
    }
}

/// The bytes that each part needs for the given numbers of entities and rows.
fn part_lengths(kind: Kind, size: u32, entities: u32, count: u32) -> [usize; 3] {
    let [size, entities, count] = [size, entities, count].map(|n| n as usize);
    match kind {
        Kind::Tag => [entities.div_ceil(8), 0, 0],
        Kind::Dense => [entities * size, 0, 0],
        Kind::Sparse => [count * size, entities * size_of::<u32>(), count * size_of::<Entity>()],
        Kind::Pool => [count * size, 0, 0],
        Kind::Index => [count * size, index::ROOTS * size_of::<u32>(), 0],
    }
}

fn padded_lengths(kind: Kind, size: u32, entities: u32, count: u32) -> [usize; 3] {
    part_lengths(kind, size, entities, count).map(|length| length.next_multiple_of(PART_ALIGNMENT))
}

/// The new capacity of a counter that has reached `count`, unless that is more than `most`.
pub(crate) fn room_for(count: u32, capacity: u32, most: u32) -> Option<u32> {
    const LEAST_SPARE: u32 = 4096;
    let wanted = if *IS_SCARCE { count.saturating_add(count / 8 + LEAST_SPARE) } else { most };
    (count <= most).then(|| if count < capacity { capacity } else { wanted.min(most) })
}
