//! `wavelift compile`, as a user calls it.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

const KERNEL: &str = "define amdgpu_kernel void @k(i32* %out, i32 %n) {
  %twice = add i32 %n, %n
  store i32 %twice, i32* %out
  ret void
}
";

fn wavelift(folder: &Path, arguments: &str) -> Output {
    Command::new(env!("CARGO_BIN_EXE_wavelift"))
        .current_dir(folder)
        .args(arguments.split(' '))
        .output()
        .unwrap()
}

fn folder_with(source: &str) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("k.ll"), source).unwrap();
    folder
}

#[test]
fn what_compile_writes_run_runs() {
    let folder = folder_with(KERNEL);
    fs::write(folder.path().join("out.bin"), [0; 4]).unwrap();
    assert!(wavelift(folder.path(), "compile k.ll --mcpu gfx1200 --wave 64 -O0 --verify").status.success());
    let run = wavelift(
        folder.path(),
        "run k.hsaco --kernel k --grid 1,1,1 --block 1,1,1 --arg buf:out.bin --arg i32:21",
    );
    assert!(run.status.success(), "{run:?}");
    assert_eq!(fs::read(folder.path().join("out.bin")).unwrap(), 42u32.to_le_bytes());
}

#[test]
fn each_stage_can_be_printed() {
    let folder = folder_with(KERNEL);
    for (flags, expected) in [
        ("--emit asm", "global_store_b32"),
        ("--emit asm --mattr=+cumode,-flat-for-global", ".amdhsa_workgroup_processor_mode 0"),
        ("--emit mir --stop-after translate", "Store.I32"),
        ("--emit mir --stop-after isel", "GLOBAL_STORE_B32"),
        ("--emit ll", "addrspace(1)"),
    ] {
        let output = wavelift(folder.path(), &format!("compile k.ll --mcpu gfx1100 {flags}"));
        assert!(String::from_utf8_lossy(&output.stdout).contains(expected), "{flags}: {output:?}");
    }
}

#[test]
fn bad_input_is_reported_with_its_place_and_leaves_the_output_alone() {
    let folder = folder_with(&KERNEL.replace("%n, %n", "%n, %m"));
    fs::write(folder.path().join("old.hsaco"), "old").unwrap();
    let output = wavelift(folder.path(), "compile k.ll --mcpu gfx1100 -o old.hsaco");
    let report = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(1));
    assert!(report.contains("k.ll:2:24") && report.contains("%m"), "{report}");
    assert_eq!(fs::read(folder.path().join("old.hsaco")).unwrap(), b"old");
}

#[test]
fn a_wrong_call_exits_with_2() {
    let folder = folder_with(KERNEL);
    for flags in [
        "--mcpu gfx9999",
        "--mcpu gfx900 --wave 32",
        "--mcpu gfx1100 --stop-after isel",
        "--mcpu gfx1100 --emit mir --stop-after x",
    ] {
        assert_eq!(
            wavelift(folder.path(), &format!("compile k.ll {flags}")).status.code(),
            Some(2),
            "{flags}"
        );
    }
}
