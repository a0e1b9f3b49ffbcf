//! Links the optimised command statically and at a fixed address, where the C library allows it.
//!
//! Loading shared libraries and relocating the instruction and rule tables takes longer than compiling a
//! typical kernel. `-C target-feature=+crt-static` would do the same, but cannot be set for one binary.

use std::path::Path;
use std::process::Command;
use std::{env, fs, io};

/// The libraries that rustc asks for as shared ones, each with a linker script that gives archives instead.
const STAND_INS: [(&str, &str); 3] = [
    ("libc.so", "GROUP(-l:libc.a -l:libgcc_eh.a -l:libgcc.a)"),
    ("libm.so", "INPUT(-l:libm.a)"),
    ("libgcc_s.so", "INPUT(-l:libgcc_eh.a)"),
];

fn has_archive(name: &str) -> bool {
    let found = Command::new("cc").arg(format!("-print-file-name={name}")).output();
    found.is_ok_and(|found| Path::new(String::from_utf8_lossy(&found.stdout).trim()).is_absolute())
}

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    let setting = |name: &str| env::var(name).unwrap_or_default();
    // Whoever chooses a linker or flags of their own also chooses how to link.
    let is_plain = setting("TARGET") == setting("HOST")
        && setting("TARGET") == "x86_64-unknown-linux-gnu"
        && setting("RUSTC_LINKER").is_empty()
        && setting("CARGO_ENCODED_RUSTFLAGS").is_empty();
    if setting("PROFILE") == "release"
        && is_plain
        && ["libc.a", "libm.a", "libgcc_eh.a"].into_iter().all(has_archive)
    {
        let folder = setting("OUT_DIR");
        for (name, script) in STAND_INS {
            fs::write(Path::new(&folder).join(name), script)?;
        }
        for argument in [&format!("-L{folder}"), "-static", "-no-pie"] {
            println!("cargo::rustc-link-arg-bins={argument}");
        }
    }
    Ok(())
}
