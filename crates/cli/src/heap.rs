//! The heap of a process that compiles and ends.
//!
//! All of such a process's memory is new, and taking it from the system in small pages costs a third as much as
//! the compilation does. So the C library's heap is moved onto huge pages, and never given back. Most blocks are
//! small tables that last to the end, so the first of those are cut from one slab, which costs nearly nothing.

#![expect(unsafe_code, reason = "neither the allocator nor the C library has a safe interface")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::Relaxed;

const HUGE_PAGE: usize = 2 << 20;
/// The heap that is put on huge pages. Only the part that is touched takes memory.
const ROOM: usize = 64 << 20;
/// More than the heap has to spare at the start, so that allocating this makes it grow.
const PROBE: usize = 256 << 10;
/// The most that the C library lets one block take from its heap.
const LARGEST_BLOCK: usize = 32 << 20;
const SLAB: usize = 512 << 10;
/// The largest block that comes from the slab, and the alignment of each.
const SMALL: usize = 1024;
const GRAIN: usize = 16;

struct Heap {
    slab: AtomicPtr<u8>,
}

thread_local! {
    /// The bytes at the start of the slab that are still free. Only the thread that made the slab has any.
    static LEFT: Cell<usize> = const { Cell::new(0) };
}

#[global_allocator]
static HEAP: Heap = Heap { slab: AtomicPtr::new(std::ptr::null_mut()) };

impl Heap {
    fn is_in_slab(&self, block: *mut u8) -> bool {
        let slab = self.slab.load(Relaxed);
        !slab.is_null() && block.addr().wrapping_sub(slab.addr()) < SLAB
    }
}

// SAFETY: each piece of the slab is given out once and never freed. All other blocks are the system's.
unsafe impl GlobalAlloc for Heap {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if layout.size() <= SMALL
            && layout.align() <= GRAIN
            && let Some(left) = LEFT.get().checked_sub(layout.size().next_multiple_of(GRAIN))
        {
            LEFT.set(left);
            return self.slab.load(Relaxed).wrapping_add(left);
        }
        // SAFETY: the caller's promise is passed on.
        unsafe { System.alloc(layout) }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        if !self.is_in_slab(block) {
            // SAFETY: the block came from the system, with this layout.
            unsafe { System.dealloc(block, layout) }
        }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller promises a valid new layout. The new block is apart from the old, and both hold what
        // is copied.
        unsafe {
            if !self.is_in_slab(block) {
                return System.realloc(block, layout, size);
            }
            let new = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
            if !new.is_null() {
                new.copy_from_nonoverlapping(block, layout.size().min(size));
            }
            new
        }
    }
}

fn set(parameter: libc::c_int, bytes: usize) {
    // SAFETY: no other thread is allocating, and the call takes any values.
    unsafe { libc::mallopt(parameter, bytes as libc::c_int) };
}

/// Call this once, before any thread starts. Whatever the system declines stays as it was.
pub fn prepare() {
    set(libc::M_MMAP_THRESHOLD, LARGEST_BLOCK);
    set(libc::M_TRIM_THRESHOLD, 2 * ROOM);
    set(libc::M_TOP_PAD, ROOM + HUGE_PAGE);
    let mut probe = Vec::<u8>::new();
    let has_grown = probe.try_reserve_exact(PROBE).is_ok();
    set(libc::M_TOP_PAD, HUGE_PAGE);
    if !has_grown {
        return;
    }
    let end = probe.as_mut_ptr().wrapping_add(PROBE);
    let boundary = end.wrapping_add(end.align_offset(HUGE_PAGE));
    // SAFETY: this advice changes no contents, and fails harmlessly where nothing is mapped.
    unsafe { libc::madvise(boundary.cast(), ROOM, libc::MADV_HUGEPAGE) };
    // The small pages before the boundary are never touched.
    _ = probe.try_reserve_exact(PROBE + boundary.addr() - end.addr());
    std::mem::forget(std::hint::black_box(probe));

    // SAFETY: the call takes any values, and the slab is used only if it succeeds.
    let slab: *mut u8 = unsafe { libc::aligned_alloc(GRAIN, SLAB) }.cast();
    if !slab.is_null() {
        HEAP.slab.store(slab, Relaxed);
        LEFT.set(SLAB);
    }
}
