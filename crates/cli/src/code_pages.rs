//! Asks for the command's own code on huge pages.
//!
//! Mapping its small pages, and unmapping them at the end, takes longer than compiling a typical kernel. The advice
//! decides how pages are read from the disk, so it is given before any Rust code has touched them.

#![expect(unsafe_code, reason = "neither the linker nor `madvise` has a safe interface")]

unsafe extern "C" {
    /// The linker puts these at the start of the program and at the end of its code.
    static __executable_start: u8;
    static etext: u8;
}

#[used]
#[unsafe(link_section = ".preinit_array")]
static BEFORE_MAIN: extern "C" fn() = advise;

#[unsafe(link_section = ".text.startup")]
extern "C" fn advise() {
    let (start, end) = (&raw const __executable_start, &raw const etext);
    // SAFETY: this advice changes no contents, and fails harmlessly where the system cannot follow it.
    unsafe { libc::madvise(start.cast_mut().cast(), end.addr() - start.addr(), libc::MADV_HUGEPAGE) };
}
