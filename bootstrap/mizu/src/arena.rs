//! A machine's address space: one reservation, small enough that code reaches all of it with
//! 32-bit displacements.
//!
//! Stubs, code and constants live in shared memory that is mapped twice. The program sees them
//! executable or read-only; only the linker knows the second, writable view.

use crate::*;

/// The writable view is faulted in this many bytes at a time, which is cheaper than by the page.
const POPULATE_STEP: usize = 32 << 10;

/// The parts of the arena, in order of address.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Region {
    Stubs,
    Code,
    Constants,
    Variables,
}

const BOUNDS: [usize; 5] = [0, 64 << 20, 384 << 20, 1024 << 20, 2047 << 20];
const NAMES: [&str; 4] = ["functions", "code", "constants", "variables"];

impl Region {
    /// The offsets that the region covers.
    pub fn bounds(self) -> Range<usize> {
        scaled(BOUNDS[self as usize])..scaled(BOUNDS[self as usize + 1])
    }
}

/// The size of a reservation, halved until an arena takes at most a quarter of the address space
/// that the system has left. That makes a difference only under a limit, such as `ulimit -v`.
pub(crate) fn scaled(size: usize) -> usize {
    const FOUR_ARENAS: usize = 12 << 30;
    const MOST_HALVINGS: usize = 5;
    static HALVINGS: LazyLock<usize> = LazyLock::new(|| {
        let probe = |size| MmapOptions::new().len(size).no_reserve_swap().map_anon();
        (0..MOST_HALVINGS).take_while(|halvings| probe(FOUR_ARENAS >> halvings).is_err()).count()
    });
    size >> *HALVINGS
}

/// The arena's first this many bytes are executable.
pub(crate) fn executable_size() -> usize {
    Region::Code.bounds().end
}

/// Hands out zeroed memory, named by the address at which the program sees it.
#[derive(Default)]
pub(crate) struct Arena {
    /// The program's view, and then the writable one.
    memory: Option<MmapRaw>,
    base: usize,
    /// The size of the program's view.
    size: usize,
    used: [usize; 4],
}

impl Arena {
    /// Reserves the memory, which must be done first.
    pub fn map(&mut self) -> io::Result<()> {
        let Range { start: shared, end: size } = Region::Variables.bounds();
        let memory = MmapOptions::new().len(size + shared).no_reserve_swap().map_anon()?;
        let memory = self.memory.insert(memory.into());
        let [view, writable] = [0, size].map(|at| memory.as_mut_ptr().wrapping_add(at).cast());
        // SAFETY: these change parts of our own reservation that nothing refers to yet.
        let failed = unsafe {
            !share(view, writable, shared)
                || libc::mprotect(view, shared, PROT_READ) != 0
                || cfg!(jit) && libc::mprotect(view, executable_size(), PROT_READ | PROT_EXEC) != 0
        };
        (self.base, self.size) = (view as usize, size);
        self.used = std::array::from_fn(|region| self.address(scaled(BOUNDS[region])));
        if failed { Err(io::Error::last_os_error()) } else { Ok(()) }
    }

    pub fn address(&self, offset: usize) -> usize {
        self.base + offset
    }

    #[cfg(jit)]
    pub fn holds(&self, address: usize) -> bool {
        address.wrapping_sub(self.base) < self.size
    }

    /// The address that the next allocation with this alignment will have.
    pub fn next(&self, region: Region, alignment: u32) -> usize {
        self.used[region as usize].next_multiple_of(alignment as usize)
    }

    pub fn allocate(&mut self, region: Region, size: usize, align: u32) -> Result<usize, Error> {
        let start = self.next(region, align);
        if start + size > self.address(region.bounds().end) {
            return Err(Error::OutOfSpace(NAMES[region as usize]));
        }
        let before = std::mem::replace(&mut self.used[region as usize], start + size);
        let [from, to] = [before, start + size].map(|end| end.next_multiple_of(POPULATE_STEP));
        if region == Region::Code
            && from < to
            && let Some(memory) = &self.memory
        {
            // Where the kernel lacks this advice, the pages are faulted in one by one.
            let offset = self.size + from - self.address(0);
            _ = memory.advise_range(Advice::PopulateWrite, offset, to - from);
        }
        Ok(start)
    }

    fn writable(&self, address: usize, size: usize) -> *mut u8 {
        let offset = address.wrapping_sub(self.address(0));
        assert!(offset <= self.size - size);
        (address + if offset < Region::Constants.bounds().end { self.size } else { 0 }) as *mut u8
    }

    /// Fills memory that the program has not been given yet.
    pub fn write(&mut self, address: usize, bytes: &[u8]) {
        // SAFETY: the destination is mapped, writable, and no Rust reference points into it.
        unsafe { self.writable(address, bytes.len()).copy_from(bytes.as_ptr(), bytes.len()) }
    }

    /// Changes four bytes within one cache line with one store, so that code which is running
    /// sees either the old or the new.
    #[cfg(jit)]
    pub fn patch(&mut self, address: usize, value: i32) {
        #[repr(C, packed)]
        struct Unaligned(i32);
        // SAFETY: as for `write`; the type has no alignment.
        unsafe { self.writable(address, 4).cast::<Unaligned>().write_volatile(Unaligned(value)) }
    }

    /// Changes an aligned word, after everything written so far.
    pub fn publish(&mut self, address: usize, value: u64) {
        assert!(address.is_multiple_of(8));
        // SAFETY: as for `write`; the word is aligned.
        let word = unsafe { AtomicU64::from_ptr(self.writable(address, 8).cast()) };
        word.store(value, Ordering::Release);
    }
}

/// Maps the same new memory over what is at both addresses, and says whether it could.
/// Nothing may refer to either range.
unsafe fn share(first: *mut c_void, second: *mut c_void, size: usize) -> bool {
    let (access, flags) = (PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE | MAP_FIXED);
    // SAFETY: the caller gives up both ranges. Moving zero bytes of a shared mapping duplicates it.
    unsafe {
        let map = |at, more, file| libc::mmap(at, size, access, flags | more, file, 0) == at;
        // `perf` names code only in anonymous memory, but emulators can share only a file.
        if cfg!(jit) {
            return map(second, MAP_ANONYMOUS, -1)
                && libc::mremap(second, 0, size, MREMAP_MAYMOVE | MREMAP_FIXED, first) == first;
        }
        let file = libc::memfd_create(c"mizu".as_ptr(), libc::MFD_CLOEXEC);
        let is_sized = libc::ftruncate(file, size as _) == 0;
        let is_shared = is_sized && map(first, 0, file) && map(second, 0, file);
        libc::close(file);
        is_shared
    }
}
