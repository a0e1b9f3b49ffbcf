//! Links the optimised command statically and at a fixed address, where the C library allows it.
//!
//! Loading shared libraries and relocating the instruction and rule tables takes longer than compiling a
//! typical kernel. `-C target-feature=+crt-static` would do the same, but cannot be set for one binary.

use std::path::{Path, PathBuf};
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
const SELDOM_RUN: [&str; 23] = [
    "5print", "8assembly",
    "naga", "pp_rs", "wavelift_sim", "wavelift3run", "wavelift7inspect", "6shader",
    "annotate_snippets", "indicatif", "clap_builder6output", "clap_builder5error", "gimli", "addr2line", "apfloat",
    "3dag", "amdgpu5modes", "translate5image", "ir5build", "mir4text", "mir6verify", "mir6editor", "regalloc5check",
];

/// Starts the code on a huge page, in the file and in memory.
const ALIGN_CODE: &str = "-Wl,-z,max-page-size=0x200000,-z,separate-code";
/// Otherwise the new file stays in the page cache in pieces that are too small to map as huge pages.
const MAP_OUTPUT: &str = "-Wl,--mmap-output-file";

fn has_archive(name: &str) -> bool {
    let answer = Command::new("cc").arg(format!("-print-file-name={name}")).output();
    answer.is_ok_and(|answer| answer.stdout.starts_with(b"/"))
}

/// Whether the linker that rustc uses takes these arguments.
fn links_with(folder: &Path, arguments: &[String]) -> io::Result<bool> {
    fs::write(folder.join("probe.rs"), "fn main() {}")?;
    let mut rustc = Command::new(setting("RUSTC"));
    rustc.current_dir(folder).arg("probe.rs");
    rustc.args(arguments.iter().map(|argument| format!("-Clink-arg={argument}")));
    Ok(rustc.output()?.status.success())
}

fn setting(name: &str) -> String {
    env::var(name).unwrap_or_default()
}

/// Puts the code that runs before `code_pages` last, since its pages come in small.
fn layout() -> String {
    let seldom_run = SELDOM_RUN.map(|name| format!(".text.*{name}*")).join(" ");
    let start_up = "*.a:*(.text .text.*) */crt*.o(.text .text.*) *(.text.startup)";
    format!("SECTIONS {{ .text.seldom : {{ *({seldom_run}) {start_up} }} }} INSERT AFTER .text;")
}

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(aligned_code)");
    // Whoever chooses a linker or flags of their own also chooses how to link.
    let is_plain = setting("TARGET") == setting("HOST")
        && setting("TARGET") == "x86_64-unknown-linux-gnu"
        && setting("RUSTC_LINKER").is_empty()
        && setting("CARGO_ENCODED_RUSTFLAGS").is_empty();
    if setting("PROFILE") != "release"
        || !is_plain
        || !["libc.a", "libm.a", "libgcc_eh.a"].into_iter().all(has_archive)
    {
        return Ok(());
    }
    let folder = PathBuf::from(setting("OUT_DIR"));
    for (name, script) in STAND_INS {
        fs::write(folder.join(name), script)?;
    }
    let script = folder.join("layout.ld");
    fs::write(&script, layout())?;

    let mut arguments = vec![format!("-L{}", folder.display()), "-static".into(), "-no-pie".into()];
    let mut try_adding = |argument: String| -> io::Result<bool> {
        arguments.push(argument);
        let is_taken = links_with(&folder, &arguments)?;
        arguments.pop_if(|_| !is_taken);
        Ok(is_taken)
    };
    if try_adding(format!("-T{}", script.display()))? && try_adding(ALIGN_CODE.into())? {
        println!("cargo::rustc-cfg=aligned_code");
        try_adding(MAP_OUTPUT.into())?;
    }
    arguments.iter().for_each(|argument| println!("cargo::rustc-link-arg-bins={argument}"));
    Ok(())
}
