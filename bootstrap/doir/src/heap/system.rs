//! The allocator of the Rust code: the system's, but running out is an error and not an abort.

use std::alloc::{GlobalAlloc, Layout, System};

use crate::status;

#[global_allocator]
static ALLOCATOR: Checked = Checked;

struct Checked;

fn checked(memory: *mut u8) -> *mut u8 {
    const MESSAGE: &str = "error: the system allows no more memory; `ulimit -v` may be too low\n";
    if memory.is_null() {
        // SAFETY: the message is readable. Anything more orderly could need memory.
        unsafe {
            libc::write(libc::STDERR_FILENO, MESSAGE.as_ptr().cast(), MESSAGE.len());
            libc::_exit(status::INPUT)
        }
    }
    memory
}

// SAFETY: each method only passes its caller's promises on to the system's.
unsafe impl GlobalAlloc for Checked {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        checked(unsafe { System.alloc(layout) })
    }

    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as above.
        checked(unsafe { System.realloc(memory, layout, size) })
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(memory, layout) }
    }
}
