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
/// that it has less code to map and fetch. A name that is wrong or out of date only costs time. Their
/// entry points are `#[inline(never)]`, or their code would land in a function that does run.
#[rustfmt::skip]
const SELDOM_RUN: &[&str] = &[
    "5print", "8assembly", "8describe", "6decode", "6report", "wavelift5table", "3fmt", "..fmt..", "flt2dec", "demangle",
    "9quicksort", "8heapsort", "small_sort", "sort4_", "sort8_", "bidirectional_merge", "median3", "5drift", "6stable5merge",
    "miniz", "console", "rmpv", "btree", "indexmap", "petgraph", "unicode", "backtrace", "panicking", "6thread",
    "decimal_float", "keep_only_results", "regalloc5spill", "8siblings", "4fold6floats", "8graphics", "10collective", "spirv", "dec2flt",
    "5image5check", "read5lists", "no_rule", "..Shader", "opt6expand10arithmetic6scalar", "opt6expand7atomics",
    "naga", "pp_rs", "wavelift_sim", "wavelift3run", "wavelift7inspect", "6shader",
    "annotate_snippets", "indicatif", "usage_argv4help", "usage_argv10diagnostic", "gimli", "addr2line", "apfloat",
    "3dag", "amdgpu5modes", "translate5image", "ir5build", "mir4text", "mir6verify", "mir6editor", "regalloc5check",
];

/// Jump tables, named statics and vector constants. Other constants are read too sparsely to be worth fetching.
const TABLES: &str = ".rodata._ZN* .rodata._R* .rodata..Lswitch* .rodata.cst*";

const HUGE_PAGE: usize = 2 << 20;
/// See `start_up.rs`.
const SKIP_ORIGIN: &str = "-Wl,--wrap=_dl_get_origin";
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

/// The sections of one `kind` that belong to functions and tables which are seldom run.
fn seldom_run(kind: &str) -> String {
    SELDOM_RUN.iter().map(|name| format!("{kind}.*{name}*")).collect::<Vec<_>>().join(" ")
}

/// Marks the code and the tables that `start_up` fetches. Puts the code that runs before `start_up` last, since its
/// pages come from the disk in small pieces. The constants and the code are filled up to whole huge pages, each of
/// which can then be mapped at once.
fn layout() -> String {
    let (seldom_read, seldom_run) = (seldom_run(".rodata"), seldom_run(".text"));
    let start_up = "*.a:*(.text .text.* __libc_freeres_fn) */crt*.o(.text .text.*) *(.text.startup .iplt)";
    let fill = format!(". = ALIGN({HUGE_PAGE});");
    format!(
        "SECTIONS {{ .rodata.tables : {{
             *({seldom_read}) usual_tables_start = .; *.rcgu.o({TABLES}) usual_tables_end = .; {fill}
         }} }} INSERT AFTER .eh_frame;
         SECTIONS {{ .text.seldom : {{
             usual_code_start = ADDR(.text); usual_code_end = .; *({seldom_run} .text.unlikely.*) {start_up} {fill}
         }} }} INSERT AFTER .text;"
    )
}

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(own_start_up)");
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
    let align_code = format!("-Wl,-z,max-page-size={HUGE_PAGE},-z,separate-code");
    if try_adding(format!("-T{}", script.display()))? && try_adding(align_code)? {
        println!("cargo::rustc-cfg=own_start_up");
        try_adding(MAP_OUTPUT.into())?;
        arguments.push(SKIP_ORIGIN.into());
    }
    arguments.iter().for_each(|argument| println!("cargo::rustc-link-arg-bins={argument}"));
    Ok(())
}
