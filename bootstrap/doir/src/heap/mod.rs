//! The heap of all code on the VM, which can say what any address in it belongs to.
//!
//! One reserved arena is cut into chunks, and a run of chunks holds slots of one size, so a table
//! by chunk leads from an address to its slot. A slot ends with its *slack*, the bytes by which it
//! exceeds its allocation, or with zero when it is free. Since that trailer follows the
//! allocation, an address one past the end still lies in the right slot.

mod system;

use crate::*;

const ARENA_SIZE: usize = 1 << 38;
const CHUNK_SIZE: usize = 1 << 16;
/// Small runs of the compiler stay below this, and would be slowed by zeroing a huge page.
const HUGE_PAGES_FROM: usize = 4 << 20;
/// Slots of this size go back to the system when freed, and so need no zeroing when reused.
const RETURNED_SIZE: usize = 8 << 20;
/// The slack is at most a quarter of a slot, and must fit the trailer.
const LARGEST_ALLOCATION: usize = 15 << 30;
/// How many bytes of each size class wait, after compile-time code frees them, before reuse.
const QUARANTINE_SIZE: usize = 256 << 10;

type Slack = u32;
const TRAILER_SIZE: usize = size_of::<Slack>();
const GRANULE: usize = 16;
/// Each doubling of size is divided into this many classes.
const STEPS: usize = 4;
const CLASS_COUNT: usize = class_of(LARGEST_ALLOCATION + TRAILER_SIZE) + 1;

/// Why a request was refused.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("out of memory: cannot allocate {0} bytes")]
    Exhausted(usize),
    #[error("compile-time code used more than {} MiB of memory", options().comptime_memory)]
    OverLimit,
    #[error("cannot align memory to {0} bytes")]
    BadAlignment(usize),
    #[error("cannot free memory that has already been freed")]
    AlreadyFreed,
    #[error("cannot free an address that is not the start of an allocation")]
    NotAllocated,
}

/// What an address in the heap belongs to.
#[derive(Clone, Copy)]
pub struct Slot {
    pub start: *mut u8,
    /// The size that was asked for, or `None` once the slot is free.
    pub size: Option<usize>,
    class: usize,
}

#[derive(Clone, Copy)]
struct Chunk {
    class: u32,
    /// The chunk with which this one's run starts.
    first: u32,
}

/// The slots of one size, as offsets into the arena.
#[derive(Default)]
struct Class {
    untouched: std::ops::Range<usize>,
    free: Vec<usize>,
    quarantine: VecDeque<usize>,
}

pub struct Heap {
    arena: doir_ecs::Space,
    /// Where the first chunk starts. Chunks are aligned to their size.
    base: usize,
    chunks: Vec<Chunk>,
    classes: Vec<Class>,
    live_bytes: usize,
    /// The most live bytes, while compile-time code runs. It also delays the reuse of slots.
    ceiling: Option<usize>,
}

impl Heap {
    pub fn new() -> Result<Heap, doir_ecs::Error> {
        let arena = doir_ecs::Space::new(ARENA_SIZE + CHUNK_SIZE)?;
        let base = (arena.at(0) as usize).next_multiple_of(CHUNK_SIZE);
        let (huge, length) = (arena.at(HUGE_PAGES_FROM).cast(), ARENA_SIZE - HUGE_PAGES_FROM);
        // SAFETY: this is only a hint, which not every kernel takes.
        unsafe { libc::madvise(huge, length, libc::MADV_HUGEPAGE) };
        let classes = (0..CLASS_COUNT).map(|_| Class::default()).collect();
        Ok(Heap { arena, base, chunks: Vec::new(), classes, live_bytes: 0, ceiling: None })
    }

    /// Starts compile-time code, which may use `allowance` bytes more than are in use, or ends it.
    pub fn set_allowance(&mut self, allowance: Option<usize>) {
        self.ceiling = allowance.map(|allowance| self.live_bytes.saturating_add(allowance));
    }

    /// Gives `size` zeroed bytes.
    #[inline]
    pub fn allocate(&mut self, size: usize, alignment: usize) -> Result<*mut u8, Error> {
        self.charge(0, size)?;
        let class = match size + TRAILER_SIZE {
            needed if alignment <= GRANULE => class_of(needed),
            needed if alignment <= CHUNK_SIZE && alignment.is_power_of_two() => {
                class_of(needed.max(alignment).next_power_of_two())
            }
            _ => return Err(Error::BadAlignment(alignment)),
        };
        let (offset, is_zero) = self.take_slot(class).ok_or(Error::Exhausted(size))?;
        let start = (self.base + offset) as *mut u8;
        if !is_zero {
            // SAFETY: the slot is in the arena and is larger than `size`.
            unsafe { start.write_bytes(0, size) };
        }
        self.record(Slot { start, size: Some(size), class });
        Ok(start)
    }

    /// Changes the size of an allocation without moving it, if its slot allows. Growth is zeroed.
    pub fn resize(&mut self, start: *mut u8, size: usize) -> Result<bool, Error> {
        let Some(slot) = self.find(start).filter(|it| it.start == start) else { return Ok(false) };
        let old_size = slot.size.ok_or(Error::AlreadyFreed)?;
        if size > LARGEST_ALLOCATION || class_of(size + TRAILER_SIZE) != slot.class {
            return Ok(false);
        }
        self.charge(old_size, size)?;
        // SAFETY: both sizes fit the slot.
        unsafe { slot.start.add(old_size).write_bytes(0, size.saturating_sub(old_size)) };
        self.record(Slot { size: Some(size), ..slot });
        Ok(true)
    }

    #[inline]
    pub fn release(&mut self, start: *mut u8) -> Result<(), Error> {
        let slot = self.find(start).filter(|it| it.start == start).ok_or(Error::NotAllocated)?;
        self.live_bytes = self.live_bytes.saturating_sub(slot.size.ok_or(Error::AlreadyFreed)?);
        self.record(Slot { size: None, ..slot });
        let (offset, slot_size) = (slot.start as usize - self.base, slot_size(slot.class));
        if slot_size >= RETURNED_SIZE {
            // SAFETY: the slot is whole pages, and nothing may use them any more.
            unsafe { libc::madvise(slot.start.cast(), slot_size, libc::MADV_DONTNEED) };
        }
        let class = &mut self.classes[slot.class];
        if self.ceiling.is_none() {
            class.free.push(offset);
            return Ok(());
        }
        if class.quarantine.len() * slot_size >= QUARANTINE_SIZE {
            class.free.extend(class.quarantine.pop_front());
        }
        class.quarantine.push_back(offset);
        Ok(())
    }

    /// The slot that holds `address`, if the heap does.
    #[inline]
    pub fn find(&self, address: *const u8) -> Option<Slot> {
        let offset = (address as usize).wrapping_sub(self.base);
        let chunk = self.chunks.get(offset / CHUNK_SIZE)?;
        let (class, run) = (chunk.class as usize, chunk.first as usize * CHUNK_SIZE);
        let slot_size = slot_size(class);
        let first = match slot_size {
            CHUNK_SIZE.. => 0,
            _ => ((offset - run) as u32 / slot_size as u32) as usize * slot_size,
        };
        if first + slot_size > slot_size.max(CHUNK_SIZE) {
            return None;
        }
        let start = (self.base + run + first) as *mut u8;
        // SAFETY: the whole slot lies in its run, and its size keeps the trailer aligned.
        let slack = unsafe { trailer(start, class).read() } as usize;
        let size = (slack != 0).then(|| slot_size.saturating_sub(slack));
        Some(Slot { start, size, class })
    }

    #[inline]
    fn charge(&mut self, old_size: usize, size: usize) -> Result<(), Error> {
        let live_bytes = self.live_bytes.saturating_sub(old_size).saturating_add(size);
        if self.ceiling.is_some_and(|ceiling| live_bytes > ceiling) {
            return Err(Error::OverLimit);
        }
        if size > LARGEST_ALLOCATION {
            return Err(Error::Exhausted(size));
        }
        self.live_bytes = live_bytes;
        Ok(())
    }

    #[inline]
    fn record(&mut self, slot: Slot) {
        let slack = slot.size.map_or(0, |size| slot_size(slot.class) - size);
        // SAFETY: the slot lies in the arena, and its size keeps the trailer aligned.
        unsafe { trailer(slot.start, slot.class).write(slack as Slack) };
    }

    /// The offset of a free slot, and whether it is known to hold zeros.
    #[inline]
    fn take_slot(&mut self, class: usize) -> Option<(usize, bool)> {
        let slot_size = slot_size(class);
        if let Some(offset) = self.classes.get_mut(class)?.free.pop() {
            return Some((offset, slot_size >= RETURNED_SIZE));
        }
        let untouched = &mut self.classes[class].untouched;
        if untouched.len() < slot_size {
            let first = self.chunks.len();
            let end = first + slot_size.div_ceil(CHUNK_SIZE);
            if end * CHUNK_SIZE > ARENA_SIZE {
                return None;
            }
            self.arena.commit(first * CHUNK_SIZE..end * CHUNK_SIZE).ok()?;
            self.chunks.resize(end, Chunk { class: class as u32, first: first as u32 });
            *untouched = first * CHUNK_SIZE..end * CHUNK_SIZE;
        }
        untouched.start += slot_size;
        Some((untouched.start - slot_size, true))
    }
}

/// The smallest class whose slots hold `size` bytes: 16, 32, 48, 64, 80, 96, 112, 128, 160, ...
const fn class_of(size: usize) -> usize {
    let granules = (size - 1) / GRANULE;
    let doublings = (granules | STEPS).ilog2() - STEPS.ilog2();
    doublings as usize * STEPS + (granules >> doublings)
}

const fn slot_size(class: usize) -> usize {
    let doublings = (class / STEPS).saturating_sub(1);
    ((class - doublings * STEPS + 1) * GRANULE) << doublings
}

fn trailer(start: *mut u8, class: usize) -> *mut Slack {
    start.wrapping_add(slot_size(class) - TRAILER_SIZE).cast()
}
