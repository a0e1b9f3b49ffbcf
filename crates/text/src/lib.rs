//! Reads and prints LLVM IR text.
//!
//! This crate is internal to wavelift: its interface may change in any release.
//!
//! The reader takes what LLVM 22 prints, and what front ends write by hand: typed pointers, no triple,
//! intrinsics that are not declared or have loose type suffixes, and stack slots in address space 0.
//! Metadata and attributes that are only hints are skipped. Those that change the meaning are obeyed, or
//! refused by name.

mod print;
mod read;
mod spelling;

pub use print::{print, print_function};
pub use read::read;
