//! The system allocator, but with cache-line alignment made from plain `malloc`.
//!
//! glibc's aligned allocation splits off small pieces that keep the freed block from ever being reused. Over thousands
//! of gates that wasted gigabytes.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};

/// What `malloc` gives unasked.
const PLAIN_ALIGNMENT: usize = 16;

struct PlainMalloc;

#[global_allocator]
static ALLOCATOR: PlainMalloc = PlainMalloc;

/// Room for the block at any offset up to its alignment.
fn padded(layout: Layout) -> Option<Layout> {
    Layout::from_size_align(layout.size().checked_add(layout.align())?, PLAIN_ALIGNMENT).ok()
}

/// `allocate` must give null, or a block of the layout that it is given.
unsafe fn aligned(layout: Layout, allocate: impl Fn(Layout) -> *mut u8) -> *mut u8 {
    if layout.align() <= PLAIN_ALIGNMENT {
        return allocate(layout);
    }
    let start = padded(layout).map_or(std::ptr::null_mut(), allocate);
    if start.is_null() {
        return start;
    }
    let offset = layout.align() - start.addr() % layout.align();
    // SAFETY: the offset is from 16 to the padding, so the block and the word before it lie within the allocation.
    unsafe {
        let block = start.add(offset);
        block.cast::<usize>().sub(1).write(offset);
        block
    }
}

// SAFETY: each block comes from `System`, and goes back to it with the pointer and layout that it came with.
unsafe impl GlobalAlloc for PlainMalloc {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        unsafe { aligned(layout, |layout| System.alloc(layout)) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        unsafe { aligned(layout, |layout| System.alloc_zeroed(layout)) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        match padded(layout).filter(|_| layout.align() > PLAIN_ALIGNMENT) {
            Some(whole) => unsafe { System.dealloc(block.sub(block.cast::<usize>().sub(1).read()), whole) },
            None => unsafe { System.dealloc(block, layout) },
        }
    }
}
