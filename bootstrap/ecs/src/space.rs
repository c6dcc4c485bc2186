//! Address space for memory that grows and never moves.
//!
//! Usually all of it is mapped at once, which costs nothing. Under `ulimit -v` or strict
//! overcommit that would be refused, so the addresses are instead taken from a region in which the
//! system places nothing, and are mapped as they are needed.

use crate::*;

/// The system puts executables, libraries and stacks far below this, or far above.
static NEXT_UNUSED: AtomicUsize = AtomicUsize::new(1 << 44);
/// Whether the system refuses a reservation of the size that a few stores add up to.
pub(crate) static IS_SCARCE: LazyLock<bool> = LazyLock::new(|| Space::whole(1 << 40).is_err());

/// A range of addresses, of which the parts that have been committed are zeroed memory.
pub struct Space(*mut u8, usize);

// SAFETY: a space owns its memory, as a `Box` does.
unsafe impl Send for Space {}

impl Space {
    /// Sets aside `length` bytes, which must be whole pages.
    pub fn new(length: usize) -> Result<Space, Error> {
        let unused = || Ok(Space(NEXT_UNUSED.fetch_add(length, Relaxed) as *mut u8, length));
        if *IS_SCARCE { unused() } else { Space::whole(length) }
    }

    fn whole(length: usize) -> Result<Space, Error> {
        // SAFETY: the system chooses the addresses.
        Ok(Space(unsafe { map(ptr::null_mut(), length, 0, None) }?, length))
    }

    /// The address of the byte at `offset`.
    pub fn at(&self, offset: usize) -> *mut u8 {
        self.0.wrapping_add(offset)
    }

    /// Makes whole pages usable, none of which has been committed before.
    pub fn commit(&self, pages: Range<usize>) -> Result<(), Error> {
        if *IS_SCARCE {
            // SAFETY: the flag keeps it from replacing anything.
            unsafe { map(self.at(pages.start), pages.len(), libc::MAP_FIXED_NOREPLACE, None) }?;
        }
        Ok(())
    }
}

impl Drop for Space {
    fn drop(&mut self) {
        // SAFETY: the range is this space's own, and nothing borrows from it any more.
        unsafe { libc::munmap(self.0.cast(), self.1) };
    }
}

/// Maps a private view of a file from an offset, or zeros.
///
/// # Safety
/// With `MAP_FIXED`, the caller must own the pages, and hold no reference into them afterwards.
pub(crate) unsafe fn map(
    start: *mut u8,
    length: usize,
    placement: libc::c_int,
    file: Option<(&File, u64)>,
) -> Result<*mut u8, Error> {
    let (source, descriptor, offset) = match file {
        _ if length == 0 => return Ok(start),
        Some((file, offset)) => (0, file.as_raw_fd(), offset as libc::off_t),
        None => (libc::MAP_ANONYMOUS, -1, 0),
    };
    let flags = source | placement | libc::MAP_PRIVATE | libc::MAP_NORESERVE;
    let access = libc::PROT_READ | libc::PROT_WRITE;
    // SAFETY: the caller owns any range that is replaced.
    match unsafe { libc::mmap(start.cast(), length, access, flags, descriptor, offset) } {
        libc::MAP_FAILED if file.is_none() => Err(Error::OutOfMemory),
        libc::MAP_FAILED => Err(io::Error::last_os_error().into()),
        mapped => Ok(mapped.cast()),
    }
}
