//! How the statically linked command starts. The usual way takes longer than compiling a typical kernel.

#![expect(unsafe_code, reason = "the linker and the C library have no safe interface")]

use std::ffi::{c_char, c_int};

unsafe extern "C" {
    /// The linker puts these at the start of the program and at the end of its code.
    static __executable_start: u8;
    static etext: u8;
    /// `build.rs` puts these around the code that a plain compilation runs.
    static usual_code_start: u8;
    static usual_code_end: u8;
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

/// Brings the compiler's code into the cache. Memory delivers it in order many times faster than line by line, as
/// it would be asked for by running. These are real loads, since prefetch instructions were found to have no effect.
fn fetch_usual_code() {
    let (start, end) = (&raw const usual_code_start, &raw const usual_code_end);
    for address in (start.addr()..end.addr()).step_by(CACHE_LINE) {
        // SAFETY: this is the program's own code, which is mapped for reading and belongs to no Rust object.
        unsafe { std::ptr::with_exposed_provenance::<u8>(address).read_volatile() };
    }
}

/// Stands in for Rust's own entry, which reads `/proc` to be able to name an overflow of the stack.
#[cfg(not(test))]
#[unsafe(no_mangle)]
extern "C" fn main() -> c_int {
    // SAFETY: no other thread runs yet. A closed pipe becomes an error, as in any Rust program.
    unsafe { libc::signal(libc::SIGPIPE, libc::SIG_IGN) };
    fetch_usual_code();
    std::process::exit(crate::execute().into())
}
