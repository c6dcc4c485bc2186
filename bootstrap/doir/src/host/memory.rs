//! Host calls for memory: the heap, runs of bytes, and what an address belongs to.

use super::*;

host_calls!(
    /// Gives `size` zeroed bytes. Traps when there is no memory left.
    fn allocate(size: usize, alignment: usize) -> *mut u8 {
        let allocated = heap().allocate(size, alignment);
        allocated.unwrap_or_else(|error| fault::heap(error))
    }

    /// Resizes or moves an allocation, and zeroes its growth. Null or frozen memory is copied.
    unsafe fn reallocate(old: *mut u8, old_size: usize, size: usize, alignment: usize) -> *mut u8 {
        let resized = heap().resize(old, size);
        if resized.unwrap_or_else(|error| fault::heap(error)) {
            return old;
        }
        let new = allocate(size, alignment);
        if !old.is_null() {
            // SAFETY: the caller vouches for `old_size` bytes, and `new` has `size`.
            unsafe { move_memory(new, old, old_size.min(size)) };
        }
        release(old);
        new
    }

    /// Frees an allocation. Null and frozen memory are ignored; anything else traps.
    fn release(memory: *mut u8) {
        let released = heap().release(memory);
        let is_frozen = || session::machine().locate(memory as usize).is_some();
        match released {
            Err(heap::Error::NotAllocated) if memory.is_null() || is_frozen() => {}
            released => released.unwrap_or_else(|error| fault::heap(error)),
        }
    }

    unsafe fn move_memory(to: *mut u8, from: *mut u8, size: usize) {
        // SAFETY: the caller vouches for both ranges.
        unsafe { ptr::copy(from, to, size) }
    }

    unsafe fn fill_memory(to: *mut u8, byte: u8, size: usize) {
        // SAFETY: the caller vouches for the range.
        unsafe { to.write_bytes(byte, size) }
    }

    /// Orders two runs of bytes: -1, 0 or 1.
    unsafe fn compare_memory(a: *mut u8, b: *mut u8, size: usize) -> i32 {
        // SAFETY: the caller vouches for both ranges.
        if size == 0 { 0 } else { unsafe { libc::memcmp(a.cast(), b.cast(), size) }.signum() }
    }

    /// Says what an address belongs to. One past the end of an allocation still belongs to it.
    fn locate(address: *mut u8, out: &mut Allocation) {
        *out = Allocation { region: Region::Foreign, symbol: Symbol(0), start: address, size: 0 };
        if let Some(Slot { start, size, .. }) = heap().find(address) {
            match size {
                Some(size) if address > start.wrapping_add(size) => {}
                Some(size) => (out.region, out.start, out.size) = (Region::Heap, start, size),
                None => (out.region, out.start) = (Region::Freed, start),
            }
        } else if let Some(found) = session::machine().locate(address as usize) {
            (out.symbol, out.start, out.size) = (found.symbol, found.start as *mut u8, found.size);
            out.region = match found.kind {
                LocationKind::Function => Region::Function,
                LocationKind::Constant | LocationKind::Variable => Region::Data,
                _ => Region::Foreign,
            };
        } else if mizu::is_stack_address(address as usize) {
            out.region = Region::Stack;
        }
    }
);
