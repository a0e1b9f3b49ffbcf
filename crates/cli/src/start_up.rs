//! How the statically linked command starts. The usual way takes longer than compiling a typical kernel.

#![expect(unsafe_code, reason = "the linker and the C library have no safe interface")]

use std::ffi::{c_char, c_int};
use std::mem::MaybeUninit;

unsafe extern "C" {
    /// The linker puts these at the start of the program and at the end of its code.
    static __executable_start: u8;
    static etext: u8;
    /// `build.rs` puts these around the code and the tables that a plain compilation uses.
    static usual_code_start: u8;
    static usual_code_end: u8;
    static usual_tables_start: u8;
    static usual_tables_end: u8;
}

const CACHE_LINE: usize = 64;

#[used]
#[unsafe(link_section = ".preinit_array")]
static BEFORE_MAIN: extern "C" fn() = ask_for_huge_pages;

/// The advice decides how the code is read from the disk, so it is given before any Rust code has touched that.
#[unsafe(link_section = ".text.startup")]
extern "C" fn ask_for_huge_pages() {
    let (start, end) = (&raw const __executable_start, &raw const etext);
    // SAFETY: this advice changes no contents, and fails harmlessly where the system cannot follow it.
    unsafe { libc::madvise(start.cast_mut().cast(), end.addr() - start.addr(), libc::MADV_HUGEPAGE) };
}

/// Tells the C library that the program's folder is not known. It would look in `/proc`, for the sake of
/// libraries that are never loaded.
#[unsafe(no_mangle)]
#[unsafe(link_section = ".text.startup")]
extern "C" fn __wrap__dl_get_origin() -> *const c_char {
    std::ptr::without_provenance(usize::MAX)
}

/// Brings the compiler into the cache. Memory delivers it many times faster in order than line by line, as running
/// would ask for it. Call this after the heap is made, since clearing a huge page empties the nearer caches.
pub fn fetch_compiler() {
    fetch(&raw const usual_tables_start, &raw const usual_tables_end);
    fetch(&raw const usual_code_start, &raw const usual_code_end);
}

/// These are real loads, since prefetch instructions gain nothing here.
fn fetch(start: *const u8, end: *const u8) {
    for address in (start.addr()..end.addr()).step_by(CACHE_LINE) {
        // SAFETY: the part is mapped for reading and never written, and what is read is not looked at.
        unsafe { std::ptr::with_exposed_provenance::<MaybeUninit<u8>>(address).read_volatile() };
    }
}

/// Stands in for Rust's own entry, which reads `/proc` to be able to name an overflow of the stack.
#[cfg(not(test))]
#[unsafe(no_mangle)]
extern "C" fn main() -> c_int {
    // SAFETY: no other thread runs yet. A closed pipe becomes an error, as in any Rust program.
    unsafe { libc::signal(libc::SIGPIPE, libc::SIG_IGN) };
    std::process::exit(crate::execute().into())
}
