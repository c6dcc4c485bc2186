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
    /// The greatest `count` for which there is room.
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
    memory: MmapRaw,
    /// Where each part starts in `memory`, and where the last one ends.
    bounds: [usize; 4],
}

impl Column {
    /// Reserves an empty column for a store of at most `entities` entities.
    pub fn new(name: &str, kind: Kind, size: u32, entities: u32) -> io::Result<Column> {
        let values_per_entity = match kind {
            Kind::Tag | Kind::Dense | Kind::Sparse => 1,
            Kind::Pool | Kind::Index => (BYTES_PER_ENTITY / size.max(1)).max(1),
        };
        let (capacity, mut bounds) = (entities.saturating_mul(values_per_entity), [0; 4]);
        for (part, length) in part_lengths(kind, size, entities, capacity).into_iter().enumerate() {
            bounds[part + 1] = bounds[part] + length.next_multiple_of(PART_ALIGNMENT);
        }
        let memory = MmapRaw::from(MmapOptions::new().len(bounds[3]).no_reserve_swap().map_anon()?);
        let start = |part: Part| memory.as_mut_ptr().wrapping_add(bounds[part as usize]);
        let raw = Box::new(RawColumn {
            values: start(Part::Values),
            rows: start(Part::Rows).cast(),
            owners: start(Part::Owners).cast(),
            count: Cell::new(0),
            capacity,
        });
        Ok(Column { name: name.into(), kind, size, raw, memory, bounds })
    }

    /// How many bytes of a part may be in use when entities below `entities` exist.
    pub fn used(&self, part: Part, entities: u32) -> usize {
        part_lengths(self.kind, self.size, entities, self.raw.count.get())[part as usize]
    }

    fn extent(&self, part: Part) -> (*mut u8, usize) {
        let (start, end) = (self.bounds[part as usize], self.bounds[part as usize + 1]);
        (self.memory.as_mut_ptr().wrapping_add(start), end - start)
    }

    /// All the memory reserved for a part, used or not.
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
    pub fn release(&mut self) -> io::Result<()> {
        self.raw.count.set(0);
        // SAFETY: the range is exactly this column's own mapping.
        unsafe { map_over(self.memory.as_mut_ptr(), self.bounds[3], None) }
    }

    /// Makes a part start with `length` bytes of `file`, copied on write. The caller has checked
    /// that they fit both, and that zeros follow them up to the snapshot's alignment.
    pub fn load(&mut self, part: Part, file: &File, offset: u64, length: usize) -> io::Result<()> {
        let bytes = &mut self.part_mut::<u8>(part)[..length];
        // SAFETY: `sysconf` has no preconditions.
        let page_size = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize;
        if bytes.is_empty() || page_size != SNAPSHOT_ALIGNMENT {
            return file.read_exact_at(bytes, offset);
        }
        // SAFETY: parts start and end on pages, so the rounded range stays inside this one.
        unsafe { map_over(bytes.as_mut_ptr(), length, Some((file, offset))) }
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

/// Replaces pages with a private view of a file, or with zeros.
///
/// # Safety
/// The caller must own the pages, and hold no reference into them afterwards.
unsafe fn map_over(start: *mut u8, length: usize, file: Option<(&File, u64)>) -> io::Result<()> {
    let (source, descriptor, offset) = match file {
        Some((file, offset)) => (0, file.as_raw_fd(), offset as libc::off_t),
        None => (libc::MAP_ANONYMOUS, -1, 0),
    };
    let flags = source | libc::MAP_PRIVATE | libc::MAP_FIXED | libc::MAP_NORESERVE;
    let access = libc::PROT_READ | libc::PROT_WRITE;
    // SAFETY: the caller owns the range that `MAP_FIXED` replaces.
    match unsafe { libc::mmap(start.cast(), length, access, flags, descriptor, offset) } {
        libc::MAP_FAILED => Err(io::Error::last_os_error()),
        _ => Ok(()),
    }
}
