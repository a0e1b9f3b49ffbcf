//! Any bytes give an error or a code object.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| drop(wavelift_sim::CodeObject::load(bytes)));
