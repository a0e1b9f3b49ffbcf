//! Links the optimised command statically and at a fixed address, where the C library allows it.
//!
//! Loading shared libraries and relocating the instruction and rule tables takes longer than compiling a
//! typical kernel. `-C target-feature=+crt-static` would do the same, but cannot be set for one binary.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

/// The libraries that rustc asks for as shared ones, each with a linker script that gives archives instead.
const STAND_INS: [(&str, &str); 7] = [
    ("libc.so", "GROUP(-l:libc.a -l:libgcc_eh.a -l:libgcc.a)"),
    ("libm.so", "INPUT(-l:libm.a)"),
    ("libgcc_s.so", "INPUT(-l:libgcc_eh.a)"),
    // These are libraries of their own before glibc 2.34, and empty since.
    ("libpthread.so", "INPUT(-l:libpthread.a)"),
    ("libdl.so", "INPUT(-l:libdl.a)"),
    ("librt.so", "INPUT(-l:librt.a)"),
    ("libutil.so", "INPUT(-l:libutil.a)"),
];

/// Parts of the mangled names of functions that a plain compilation does not run. They are linked apart, so
/// that it has less code to map and fetch. A name that is wrong or out of date only costs time. Their
/// entry points are `#[inline(never)]`, or their code would land in a function that does run.
#[rustfmt::skip]
const SELDOM_RUN: &[&str] = &[
    // Other commands, inputs and outputs.
    "wavelift3run", "wavelift_sim", "6decode", "rmpv", "wavelift5table", "wavelift7inspect", "5print", "8assembly",
    "8describe", "mir4text", "naga", "pp_rs", "spirv", "indexmap", "petgraph", "6shader", "ir5build",
    // Messages.
    "6report", "annotate_snippets", "indicatif", "console", "unicode", "usage_argv4help", "usage_argv10diagnostic",
    "3fmt", "..fmt..", "flt2dec", "no_rule", "panicking", "backtrace", "demangle", "gimli", "addr2line", "miniz",
    // Options.
    "3dag", "6thread", "mir6verify", "regalloc5check",
    // Graphics.
    "..Shader", "8graphics", "amdgpu5modes", "mir6editor", "translate5image", "5image5check",
    // What few modules have.
    "apfloat", "dec2flt", "decimal_float", "4fold6floats", "read5lists", "10collective", "8siblings",
    "opt6expand10arithmetic6scalar", "opt6expand7atomics",
    // What only large functions need.
    "keep_only_results", "regalloc5spill", "btree", "9quicksort", "8heapsort", "small_sort", "sort4_", "sort8_",
    "median3", "5drift", "6stable5merge", "bidirectional_merge",
];

/// Jump tables, named statics and vector constants. Other constants are read too sparsely to be worth fetching.
const TABLES: &str = ".rodata._ZN* .rodata._R* .rodata..Lswitch* .rodata.cst*";

const HUGE_PAGE: usize = 2 << 20;
/// See `start_up.rs`.
const SKIP_ORIGIN: &str = "-Wl,--wrap=_dl_get_origin";
/// Otherwise the new file stays in the page cache in pieces that are too small to map as huge pages.
const MAP_OUTPUT: &str = "-Wl,--mmap-output-file";

/// Whether the linker that rustc uses takes these arguments, and makes a program that runs.
fn works_with(folder: &Path, arguments: &[String]) -> io::Result<bool> {
    fs::write(folder.join("probe.rs"), "fn main() { std::thread::spawn(|| ()).join().unwrap() }")?;
    let mut rustc = Command::new(setting("RUSTC"));
    rustc.current_dir(folder).arg("probe.rs");
    rustc.args(arguments.iter().map(|argument| format!("-Clink-arg={argument}")));
    let succeeds = |command: &mut Command| command.output().is_ok_and(|output| output.status.success());
    Ok(succeeds(&mut rustc) && succeeds(&mut Command::new(folder.join("probe"))))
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
    if setting("PROFILE") != "release" || !is_plain {
        return Ok(());
    }
    let folder = PathBuf::from(setting("OUT_DIR"));
    for (name, script) in STAND_INS {
        fs::write(folder.join(name), script)?;
    }
    let script = folder.join("layout.ld");
    fs::write(&script, layout())?;

    let mut arguments = vec![format!("-L{}", folder.display()), "-static".into(), "-no-pie".into()];
    if !works_with(&folder, &arguments)? {
        return Ok(());
    }
    let mut try_adding = |argument: String| -> io::Result<bool> {
        arguments.push(argument);
        let is_taken = works_with(&folder, &arguments)?;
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
