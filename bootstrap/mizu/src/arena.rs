//! A machine's address space: one reservation, small enough that code reaches all of it with
//! 32-bit displacements.
//!
//! Stubs, code and constants live in a memory file that is mapped twice. The program sees them
//! executable or read-only; only the linker knows the second, writable view.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::os::fd::{AsRawFd, FromRawFd};
use std::sync::atomic::{AtomicU64, Ordering};

use memmap2::{Advice, MmapOptions, MmapRaw};

use crate::Error;

const MIB: u32 = 1 << 20;
/// The writable view is faulted in this many bytes at a time, which is cheaper than by the page.
const POPULATE_STEP: u32 = 32 << 10;

/// The parts of the arena, in order of address.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Region {
    Stubs,
    Code,
    Constants,
    Variables,
}

impl Region {
    const ALL: [Region; 4] = [Region::Stubs, Region::Code, Region::Constants, Region::Variables];

    /// The offsets that the region covers.
    pub const fn bounds(self) -> Range<u32> {
        match self {
            Region::Stubs => 0..64 * MIB,
            Region::Code => 64 * MIB..384 * MIB,
            Region::Constants => 384 * MIB..1024 * MIB,
            Region::Variables => 1024 * MIB..2047 * MIB,
        }
    }

    pub const fn name(self) -> &'static str {
        ["functions", "code", "constants", "variables"][self as usize]
    }
}

/// The arena's first this many bytes are executable.
pub(crate) const EXECUTABLE_SIZE: usize = Region::Code.bounds().end as usize;
const FILE_SIZE: usize = Region::Constants.bounds().end as usize;
const SIZE: usize = Region::Variables.bounds().end as usize;

/// Hands out zeroed memory, named by its offset. Offset 0 is never handed out.
pub(crate) struct Arena {
    view: MmapRaw,
    writable_view: MmapRaw,
    used: [u32; 4],
    /// The code below this offset has been faulted in.
    populated: u32,
}

impl Arena {
    pub fn new() -> Result<Arena, Error> {
        Self::map().map_err(|reason| Error::system("map memory for code", reason))
    }

    fn map() -> io::Result<Arena> {
        // SAFETY: the name is a C string, and a descriptor that is not negative is ours alone.
        let file = unsafe {
            match libc::memfd_create(c"mizu".as_ptr(), libc::MFD_CLOEXEC) {
                ..0 => return Err(io::Error::last_os_error()),
                descriptor => File::from_raw_fd(descriptor),
            }
        };
        file.set_len(FILE_SIZE as u64)?;
        let view = MmapRaw::from(MmapOptions::new().len(SIZE).no_reserve_swap().map_anon()?);
        for (part, protection) in [
            (0..EXECUTABLE_SIZE, libc::PROT_READ | libc::PROT_EXEC),
            (EXECUTABLE_SIZE..FILE_SIZE, libc::PROT_READ),
        ] {
            let start = view.as_mut_ptr().wrapping_add(part.start).cast();
            let (flags, offset) = (libc::MAP_SHARED | libc::MAP_FIXED, part.start as i64);
            // SAFETY: this replaces a part of our own reservation that nothing refers to yet.
            let mapped = unsafe {
                libc::mmap(start, part.len(), protection, flags, file.as_raw_fd(), offset)
            };
            if mapped == libc::MAP_FAILED {
                return Err(io::Error::last_os_error());
            }
        }
        let starts = Region::ALL.map(|region| region.bounds().start);
        let populated = Region::Code.bounds().start;
        let writable_view = MmapOptions::new().len(FILE_SIZE).map_raw(&file)?;
        Ok(Arena { view, writable_view, used: starts.map(|start| start.max(1)), populated })
    }

    /// The address at which the program sees `offset`.
    pub fn address(&self, offset: u32) -> usize {
        self.view.as_ptr() as usize + offset as usize
    }

    /// The offset of `address`, and its region.
    pub fn find(&self, address: usize) -> Option<(Region, u32)> {
        let offset = u32::try_from(address.checked_sub(self.address(0))?).ok()?;
        let region = Region::ALL.into_iter().find(|region| region.bounds().contains(&offset))?;
        Some((region, offset))
    }

    /// The offset that the next allocation with this alignment will have.
    pub fn next(&self, region: Region, alignment: u32) -> u32 {
        self.used[region as usize].next_multiple_of(alignment)
    }

    pub fn allocate(&mut self, region: Region, size: usize, alignment: u32) -> Result<u32, Error> {
        let start = self.next(region, alignment);
        if start as usize + size > region.bounds().end as usize {
            return Err(Error::OutOfSpace(region.name()));
        }
        self.used[region as usize] = start + size as u32;
        if region == Region::Code && self.populated < self.used[region as usize] {
            let (from, to) = (self.populated as usize, self.next(region, POPULATE_STEP));
            // Where the kernel lacks this advice, the pages are faulted in one by one.
            _ = self.writable_view.advise_range(Advice::PopulateWrite, from, to as usize - from);
            self.populated = to;
        }
        Ok(start)
    }

    fn writable(&mut self, offset: u32, size: usize) -> *mut u8 {
        let view = if (offset as usize) < FILE_SIZE { &self.writable_view } else { &self.view };
        assert!(offset as usize + size <= view.len());
        view.as_mut_ptr().wrapping_add(offset as usize)
    }

    /// Fills memory that the program has not been given yet.
    pub fn write(&mut self, offset: u32, bytes: &[u8]) {
        let destination = self.writable(offset, bytes.len());
        // SAFETY: the destination is mapped, writable, and no Rust reference points into it.
        unsafe { destination.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) }
    }

    /// Changes four bytes within one cache line with one store, so that code which is running
    /// sees either the old or the new.
    pub fn patch(&mut self, offset: u32, value: i32) {
        #[repr(C, packed)]
        struct Unaligned(i32);
        // SAFETY: as for `write`; the type has no alignment.
        unsafe { self.writable(offset, 4).cast::<Unaligned>().write_volatile(Unaligned(value)) }
    }

    /// Changes an aligned word, after everything written so far.
    pub fn publish(&mut self, offset: u32, value: u64) {
        assert!(offset.is_multiple_of(8));
        // SAFETY: as for `write`; the word is aligned.
        let word = unsafe { AtomicU64::from_ptr(self.writable(offset, 8).cast()) };
        word.store(value, Ordering::Release);
    }
}
