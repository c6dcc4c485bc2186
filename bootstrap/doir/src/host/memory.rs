//! Host calls for memory: the heap, runs of bytes, and what an address belongs to.

use std::ptr;

use mizu::{LocationKind, Symbol};

use super::{Allocation, Region};
use crate::fault;
use crate::heap::{Error, Slot};
use crate::session::{self, heap};

pub fn allocate(size: usize, alignment: usize) -> *mut u8 {
    let allocated = heap().allocate(size, alignment);
    allocated.unwrap_or_else(|error| fault::heap(error))
}

pub unsafe fn reallocate(old: *mut u8, old_size: usize, size: usize, alignment: usize) -> *mut u8 {
    let found = heap().find(old);
    if let Some(slot) = found {
        let resized = starting_at(slot, old).and_then(|slot| heap().resize(slot, size));
        if resized.unwrap_or_else(|error| fault::heap(error)) {
            return old;
        }
    }
    let new = allocate(size, alignment);
    if !old.is_null() {
        // SAFETY: the caller vouches for `old_size` bytes, and `new` has `size`.
        unsafe { move_memory(new, old, old_size.min(size)) };
    }
    release(old);
    new
}

pub fn release(memory: *mut u8) {
    let mut heap = heap();
    let released = heap.find(memory).map(|slot| heap.release(starting_at(slot, memory)?));
    drop(heap);
    match released {
        Some(Ok(())) => {}
        Some(Err(error)) => fault::heap(error),
        None if memory.is_null() || is_frozen(memory) => {}
        None => fault::heap(Error::NotAllocated),
    }
}

fn starting_at(slot: Slot, address: *mut u8) -> Result<Slot, Error> {
    if slot.start == address { Ok(slot) } else { Err(Error::NotAllocated) }
}

fn is_frozen(memory: *mut u8) -> bool {
    session::machine().locate(memory as usize).is_some()
}

pub unsafe fn move_memory(to: *mut u8, from: *mut u8, size: usize) {
    // SAFETY: the caller vouches for both ranges.
    unsafe { ptr::copy(from, to, size) }
}

pub unsafe fn fill_memory(to: *mut u8, byte: u8, size: usize) {
    // SAFETY: the caller vouches for the range.
    unsafe { to.write_bytes(byte, size) }
}

pub unsafe fn compare_memory(a: *mut u8, b: *mut u8, size: usize) -> i32 {
    // SAFETY: the caller vouches for both ranges.
    if size == 0 { 0 } else { unsafe { libc::memcmp(a.cast(), b.cast(), size) }.signum() }
}

pub fn locate(address: *mut u8, out: &mut Allocation) {
    let only = |region| Allocation { region, symbol: Symbol(0), start: address, size: 0 };
    let found = heap().find(address);
    *out = if let Some(Slot { start, size, .. }) = found {
        match size {
            Some(size) if address <= start.wrapping_add(size) => {
                Allocation { start, size, ..only(Region::Heap) }
            }
            Some(_) => only(Region::Foreign),
            None => Allocation { start, ..only(Region::Freed) },
        }
    } else if let Some(location) = session::machine().locate(address as usize) {
        let region = match location.kind {
            LocationKind::Function => Region::Function,
            LocationKind::Constant | LocationKind::Variable => Region::Data,
            LocationKind::Foreign => Region::Foreign,
        };
        let start = location.start as *mut u8;
        Allocation { region, symbol: location.symbol, start, size: location.size }
    } else if mizu::is_stack_address(address as usize) {
        only(Region::Stack)
    } else {
        only(Region::Foreign)
    };
}

pub fn peak_memory() -> usize {
    const BYTES_PER_UNIT: usize = 1024;
    // SAFETY: zeros are a valid `rusage`, and `getrusage` only fills it in.
    let usage = unsafe {
        let mut usage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_SELF, &mut usage);
        usage
    };
    usage.ru_maxrss as usize * BYTES_PER_UNIT
}
