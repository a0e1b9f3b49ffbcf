//! The table of features by processor in `docs/support.md` is what the compiler does.

use std::path::Path;

use wavelift::{Compiler, ErrorKind};

use crate::support::parse;

const PROCESSORS: &[&str] =
    &["600", "700", "803", "900", "906", "908", "90a", "942", "950", "1010", "1030", "1100", "1150", "1200"];

/// Each feature, the type of `%x`, and a call or an instruction that uses the feature on it.
#[rustfmt::skip]
const FEATURES: &[(&str, &str, &str)] = &[
    ("Flat pointers", "ptr", "load ptr, ptr %x"),
    ("`half`", "half", "fmul half %x, %x"),
    ("`bfloat`", "bfloat", "fmul bfloat %x, %x"),
    ("`double`", "double", "fdiv double 1.0, %x"),
    ("Float atomics", "float", "atomicrmw fadd ptr addrspace(1) %at, float %x monotonic"),
    ("Calls", "i32", "call i32 @elsewhere(i32 %x)"),
    ("Whole-wave mode", "i32", "call i32 @llvm.amdgcn.strict.wwm(i32 %x)"),
    ("Wave reductions", "i32", "call i32 @llvm.amdgcn.wave.reduce.umax(i32 %x, i32 0)"),
    ("`ds.swizzle`", "i32", "call i32 @llvm.amdgcn.ds.swizzle(i32 %x, i32 1055)"),
    ("`ds.bpermute`", "i32", "call i32 @llvm.amdgcn.ds.bpermute(i32 %x, i32 %x)"),
    ("DPP", "i32", "call i32 @llvm.amdgcn.update.dpp(i32 0, i32 %x, i32 273, i32 15, i32 15, i1 false)"),
    ("DPP8", "i32", "call i32 @llvm.amdgcn.mov.dpp8(i32 %x, i32 1)"),
    ("`permlane16`", "i32", "call i32 @llvm.amdgcn.permlane16(i32 %x, i32 %x, i32 1, i32 2, i1 false, i1 false)"),
    ("`udot4`", "i32", "call i32 @llvm.amdgcn.udot4(i32 %x, i32 %x, i32 %x, i1 false)"),
    ("8-bit floats", "float", "call float @llvm.amdgcn.cvt.f32.fp8(i32 %id, i32 0)"),
    ("MFMA", "<4 x float>",
        "call <4 x float> @llvm.amdgcn.mfma.f32.16x16x4f32(float 1.0, float 2.0, <4 x float> %x, i32 0, i32 0, i32 0)"),
    ("WMMA, 16 halves a lane", "<8 x float>",
        "call <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16(<16 x half> splat (half 1.0), <16 x half> splat (half 2.0), <8 x float> %x)"),
    ("WMMA, 8 halves a lane", "<8 x float>",
        "call <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16(<8 x half> splat (half 1.0), <8 x half> splat (half 2.0), <8 x float> %x)"),
    ("Image sampling", "float",
        "call float @llvm.amdgcn.image.sample.lz.1d.f32.f32(i32 1, float %x, <8 x i32> splat (i32 1), <4 x i32> splat (i32 1), i1 false, i32 0, i32 0)"),
];

fn row(&(name, ty, operation): &(&str, &str, &str)) -> String {
    let module = parse(&format!(
        "declare i32 @elsewhere(i32)
         define amdgpu_kernel void @k(ptr addrspace(1) %all) {{
           %id = call i32 @llvm.amdgcn.workitem.id.x()
           %at = getelementptr {ty}, ptr addrspace(1) %all, i32 %id
           %x = load {ty}, ptr addrspace(1) %at
           %y = {operation}
           store {ty} %y, ptr addrspace(1) %at
           ret void
         }}"
    ));
    let cell = |processor: &&str| {
        let outcome = Compiler::new(format!("gfx{processor}").parse().unwrap()).compile(&module);
        match outcome.and_then(|program| program.relocatable_object()) {
            Ok(_) => " ✓ |",
            Err(error) if error.kind() == ErrorKind::Unsupported => " |",
            Err(error) => panic!("{name} on gfx{processor}: {error}"),
        }
    };
    format!("| {name} |{}\n", PROCESSORS.iter().map(cell).collect::<String>())
}

#[test]
fn the_table_of_features_by_processor_is_true() {
    let header = format!("| gfx | {} |\n|{}\n", PROCESSORS.join(" | "), "---|".repeat(PROCESSORS.len() + 1));
    let table = header + &FEATURES.iter().map(row).collect::<String>() + "\n";
    let page =
        std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/support.md")).unwrap();
    assert!(page.replace("\r\n", "\n").contains(&table), "docs/support.md must have this table:\n{table}");
}
