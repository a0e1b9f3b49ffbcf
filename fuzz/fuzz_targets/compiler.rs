//! Whatever the reader accepts is compiled or refused, and no check of the compiler's own fails.

#![no_main]

use wavelift::{Compiler, ErrorKind, OptLevel, Selector};

const PROCESSORS: [&str; 7] = ["gfx600", "gfx803", "gfx900", "gfx942", "gfx1030", "gfx1100", "gfx1200"];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(module) = wavelift::parse(bytes) else { return };
    if module.ir().globals.values().any(|global| global.size > 1 << 16) {
        return;
    }
    // The length chooses the options, so that an input stays plain text.
    let choice = bytes.len();
    let mut compiler = Compiler::new(PROCESSORS[choice % 7].parse().expect("a known processor"))
        .with_selector([Selector::Global, Selector::Dag][choice % 2])
        .with_opt_level([OptLevel::O0, OptLevel::O2, OptLevel::O2][choice % 3])
        .with_verification(true);
    if let Err(error) = compiler.compile(&module).and_then(|program| program.relocatable_object()) {
        assert_ne!(error.kind(), ErrorKind::Internal, "{error}");
    }
});
