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

/// Parts of the mangled names of functions that a plain compilation does not run. They are linked apart, so
/// that it has fewer pages of code to map. A name that is wrong or out of date only costs time. Their
/// entry points are `#[inline(never)]`, or their code would land in a function that does run.
#[rustfmt::skip]
const SELDOM_RUN: [&str; 26] = [
    "unlikely.", "drop_in_place", "3fmt", "5print", "8assembly",
    "naga", "pp_rs", "wavelift_sim", "wavelift3run", "wavelift7inspect", "6shader",
    "annotate_snippets", "indicatif", "clap_builder6output", "clap_builder5error", "gimli", "addr2line", "apfloat",
    "3dag", "amdgpu5modes", "translate5image", "ir5build", "mir4text", "mir6verify", "mir6editor", "regalloc5check",
];

fn ask_cc(question: &str) -> String {
    let answer = Command::new("cc").arg(question).output();
    answer.map(|answer| String::from_utf8_lossy(&answer.stdout).trim().to_owned()).unwrap_or_default()
}

fn has_archive(name: &str) -> bool {
    Path::new(&ask_cc(&format!("-print-file-name={name}"))).is_absolute()
}

/// Other linkers refuse a script that adds to their own layout.
fn takes_script() -> bool {
    let linker = ask_cc("-Wl,--version");
    linker.starts_with("GNU ld") || linker.contains("LLD")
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
        if takes_script() {
            let script = Path::new(&folder).join("seldom.ld");
            let patterns = SELDOM_RUN.map(|name| format!(".text.*{name}*")).join(" ");
            fs::write(
                &script,
                format!("SECTIONS {{ .text.seldom : {{ *({patterns}) }} }} INSERT AFTER .text;"),
            )?;
            println!("cargo::rustc-link-arg-bins=-T{}", script.display());
        }
    }
    Ok(())
}
