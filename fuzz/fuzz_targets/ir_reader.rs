//! Any bytes give an error or a module, and a module prints as text that can be read again.

#![no_main]

use wavelift::ErrorKind;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| match wavelift::parse(bytes) {
    // Printing a large variable takes as long as its size says, and finds nothing.
    Ok(module) if module.ir().globals.values().all(|global| global.size < 1 << 16) => {
        let text = wavelift::print(&module);
        wavelift::parse(&text).unwrap_or_else(|error| panic!("{error}\n{text}"));
    }
    Ok(_) => {}
    Err(error) => assert_ne!(error.kind(), ErrorKind::Internal, "{error}"),
});
