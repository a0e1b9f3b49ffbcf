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
        ("--emit asm --code-object-version 5", ".amdhsa_code_object_version 5"),
        ("--emit asm --flush-denormals f32", ".amdhsa_float_denorm_mode_32 0"),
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
fn the_line_of_an_error_is_shown_with_any_kind_of_line_end() {
    for end in ["\n", "\r\n", "\r", "\r\r\n"] {
        let folder = folder_with(&KERNEL.replace("%twice, i32*", "%m, i32*").replace('\n', end));
        let report =
            String::from_utf8(wavelift(folder.path(), "compile k.ll --mcpu gfx1100").stderr).unwrap();
        assert!(report.contains("store i32 %m, i32* %out") && !report.contains("add"), "{end:?}: {report}");
    }
}

#[test]
#[cfg(unix)]
fn an_old_output_is_replaced_through_its_link_and_keeps_its_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = folder_with(KERNEL);
    let [old, link] = ["old.hsaco", "link.hsaco"].map(|name| folder.path().join(name));
    symlink(&old, &link).unwrap();
    for name in ["old.hsaco", "link.hsaco"] {
        fs::write(&old, "old").unwrap();
        fs::set_permissions(&old, fs::Permissions::from_mode(0o640)).unwrap();
        assert!(wavelift(folder.path(), &format!("compile k.ll --mcpu gfx1100 -o {name}")).status.success());
        assert!(fs::read(&old).unwrap().starts_with(b"\x7fELF") && link.is_symlink());
        assert_eq!(old.metadata().unwrap().permissions().mode() & 0o777, 0o640);
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 3, "a draft is left");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_file_that_the_caller_holds_open_is_not_replaced() {
    use std::io::Write;

    let folder = folder_with(KERNEL);
    let path = folder.path().join("log");
    for name in ["/dev/stdout", "/dev/fd/1"] {
        fs::write(&path, "").unwrap();
        let mut log = fs::File::options().append(true).open(&path).unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_wavelift"));
        command.current_dir(&folder).args("compile k.ll --mcpu gfx1100 --emit asm -o".split(' ')).arg(name);
        assert!(command.stdout(log.try_clone().unwrap()).status().unwrap().success());
        log.write_all(b"later").unwrap();
        let text = fs::read_to_string(&path).unwrap();
        assert!(text.contains("s_endpgm") && text.ends_with("later"), "{name}: {text}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_standard_error_that_cannot_be_written_leaves_the_status_alone() {
    let folder = folder_with(KERNEL);
    for (arguments, status) in [("missing.ll", 1), ("k.ll --stats", 0), ("k.ll --time-passes", 0)] {
        let mut command = Command::new(env!("CARGO_BIN_EXE_wavelift"));
        command.current_dir(&folder).args(["compile", "--mcpu", "gfx1100"]).args(arguments.split(' '));
        command.stderr(fs::File::options().write(true).open("/dev/full").unwrap());
        assert_eq!(command.status().unwrap().code(), Some(status), "{arguments}");
    }
}

#[test]
fn the_help_says_what_each_subcommand_does() {
    let help = |arguments: String| String::from_utf8(wavelift(Path::new("."), &arguments).stdout).unwrap();
    for (name, purpose, flag) in [("compile", "Compile LLVM IR", "--mcpu"), ("run", "Run a kernel", "--grid")]
    {
        assert!(help("--help".to_owned()).contains(purpose));
        let own = help(format!("{name} --help"));
        assert!(own.starts_with(purpose) && own.contains(flag), "{own}");
    }
}

#[test]
fn a_wrong_call_exits_with_2() {
    let folder = folder_with(KERNEL);
    for flags in [
        "--mcpu gfx9999",
        "--mcpu gfx900 --wave 32",
        "--mcpu gfx1100 --mattr=+xnack",
        "--mcpu gfx1100 --entry main",
        "--mcpu gfx1100 --unknown",
        "--mcpu gfx1100 --mcpu gfx900",
        "--mcpu gfx1100 --verify=maybe",
        "--mcpu gfx1100 --code-object-version 7",
        "--mcpu gfx1100 k.ll",
        "--mcpu gfx1100 -o ",
        "--mcpu gfx1100 other.ll -o out.hsaco",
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

#[test]
fn one_bad_file_does_not_stop_the_others() {
    let folder = folder_with(KERNEL);
    fs::write(folder.path().join("bad.ll"), "nonsense").unwrap();
    fs::create_dir(folder.path().join("out")).unwrap();
    let output = wavelift(folder.path(), "compile bad.ll missing.ll k.ll --mcpu gfx900 --emit asm -o out");
    let report = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(1));
    assert!(
        report.starts_with("error") && report.contains("bad.ll:1:1") && report.contains("missing.ll"),
        "{report}"
    );
    let written: Vec<_> =
        fs::read_dir(folder.path().join("out")).unwrap().map(|it| it.unwrap().file_name()).collect();
    assert_eq!(written, ["k.s"]);
}

/// The words of each line.
fn rows(text: &[u8]) -> Vec<Vec<&str>> {
    str::from_utf8(text).unwrap().lines().map(|line| line.split_whitespace().collect()).collect()
}

#[test]
fn statistics_and_processors_are_tables() {
    let folder = folder_with(KERNEL);
    let stats = wavelift(folder.path(), "compile k.ll --mcpu gfx1100 --stats").stderr;
    assert_eq!(rows(&stats)[1][3..], ["0", "0", "0", "0", "16"]);
    assert_eq!(rows(&stats)[4..6], [["k", "out", "buffer", "0", "8"], ["k", "n", "value", "8", "4"]]);
    let processors = wavelift(folder.path(), "processors").stdout;
    assert!(rows(&processors).contains(&vec!["gfx600", "64", "tahiti"]));
    assert!(rows(&processors).contains(&vec!["gfx1010", "32,", "64", "xnack"]));
}

#[test]
fn the_graph_marks_only_divergent_branches() {
    let folder = folder_with(
        "define amdgpu_kernel void @k(ptr addrspace(1) %out, i1 %all) {
          br i1 %all, label %some, label %end
        some:
          store volatile i8 0, ptr addrspace(1) %out
          %id = call i32 @llvm.amdgcn.workitem.id.x()
          %odd = trunc i32 %id to i1
          br i1 %odd, label %store, label %end
        store:
          store volatile i8 1, ptr addrspace(1) %out
          br label %end
        end:
          ret void
        }",
    );
    let graph =
        String::from_utf8(wavelift(folder.path(), "compile k.ll --mcpu gfx1100 --emit cfg").stdout).unwrap();
    let red_edges = graph.lines().filter(|line| line.contains(" -> ") && line.contains("color=red"));
    assert_eq!(
        red_edges.map(|line| &line[2..12]).collect::<Vec<_>>(),
        ["bb1 -> bb2", "bb1 -> bb3"],
        "{graph}"
    );
    assert!(graph.contains("* br i1") && graph.contains("  br i1 %all"), "{graph}");
}

#[cfg(feature = "shaders")]
#[test]
fn shaders_compile_and_run() {
    let wgsl = "@group(0) @binding(0) var<storage, read_write> data: array<u32>; override n: u32;
        @compute @workgroup_size(1) fn main() { data[0] *= n; }";
    let glsl = "#version 450\nlayout(binding = 0) buffer B { uint data[]; }; void main() { data[0] *= 7u; }";
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("out.bin"), 2u32.to_le_bytes()).unwrap();
    for (name, source, flags) in [("k.wgsl", wgsl, " --override n=3"), ("k.COMP", glsl, "")] {
        fs::write(folder.path().join(name), source).unwrap();
        let output = wavelift(folder.path(), &format!("compile {name} --mcpu gfx1100{flags}"));
        assert!(output.status.success(), "{output:?}");
        wavelift(
            folder.path(),
            "run k.hsaco --kernel main --grid 1,1,1 --block 1,1,1 --arg buf:out.bin --arg u32:4",
        );
    }
    assert_eq!(fs::read(folder.path().join("out.bin")).unwrap(), 42u32.to_le_bytes());

    for (name, source, expected) in [
        ("k.wgsl", wgsl.replace("= n", "= m"), "k.wgsl:2:60"),
        ("k.wgsl", wgsl.replace("read_write", "read"), "k.wgsl:2:49"),
        ("k.comp", glsl.replace("7u", "x"), "k.comp:2:73"),
        ("k.spv", "none".into(), "k.spv: "),
    ] {
        fs::write(folder.path().join(name), source).unwrap();
        let output = wavelift(folder.path(), &format!("compile {name} --mcpu gfx1100"));
        assert_eq!(output.status.code(), Some(1));
        assert!(String::from_utf8_lossy(&output.stderr).contains(expected), "{output:?}");
    }
}
