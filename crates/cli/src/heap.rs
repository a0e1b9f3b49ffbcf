//! Tunes the C library's heap for a process that compiles and ends.
//!
//! All of such a process's memory is new, and taking it from the system in small pages costs a third as much as
//! the compilation does. So the heap is moved onto huge pages, and never given back.

#![expect(unsafe_code, reason = "the C library has no safe interface for this")]

use std::path::PathBuf;

/// For less input than this, clearing one huge page costs more than it saves.
const LEAST_INPUT: u64 = 24 << 10;
const HUGE_PAGE: usize = 2 << 20;
/// The heap that is put on huge pages. Only the part that is touched takes memory.
const ROOM: usize = 64 << 20;
/// More than the heap has to spare at the start, so that allocating this makes it grow.
const PROBE: usize = 256 << 10;
/// The most that the C library lets one block take from its heap.
const LARGEST_BLOCK: usize = 32 << 20;

fn set(parameter: libc::c_int, bytes: usize) {
    // SAFETY: no other thread is allocating, and the call takes any values.
    unsafe { libc::mallopt(parameter, bytes as libc::c_int) };
}

/// Prepares for compiling `inputs`, before any thread starts. Whatever the system declines stays as it was.
pub fn prepare_for(inputs: &[PathBuf]) {
    let bytes: u64 = inputs.iter().filter_map(|input| input.metadata().ok()).map(|file| file.len()).sum();
    if bytes >= LEAST_INPUT {
        use_huge_pages();
    }
}

fn use_huge_pages() {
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
}
