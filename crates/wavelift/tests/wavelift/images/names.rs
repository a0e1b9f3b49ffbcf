//! The intrinsics that the emulator cannot run, and those that are refused.

use wavelift::ErrorKind;

use crate::support::*;

fn calling(result: &str, name: &str, arguments: &str) -> String {
    format!(
        "define amdgpu_kernel void @k(<8 x i32> %t, <4 x i32> %s, ptr addrspace(1) %out, float %f, half %h, i32 %i) {{
          %r = call {result} @llvm.amdgcn.image.{name}({arguments})
          store {result} %r, ptr addrspace(1) %out
          ret void
        }}"
    )
}

#[test]
fn each_kind_of_name_reaches_its_instruction_and_prints_back() {
    let (sampled, direct) = ("<8 x i32> %t, <4 x i32> %s, i1 0, i32 0, i32 0", "<8 x i32> %t, i32 0, i32 0");
    let (place, point) = ("i32 %i, i32 %i, i32 %i", "float %f, float %f, float %f");
    for (target, result, name, arguments, instruction) in [
        (
            "gfx1030",
            "float",
            "sample.c.cd.cl.1d",
            format!("i32 1, float %f, {point}, float %f, {sampled}"),
            "image_sample_c_cd_cl ",
        ),
        (
            "gfx900",
            "<4 x float>",
            "gather4.c.lz.cube",
            format!("i32 8, float %f, {point}, {sampled}"),
            "dmask:0x8 da",
        ),
        ("gfx1030", "float", "msaa.load.x.2dmsaa", format!("i32 1, {place}, {direct}"), "image_msaa_load v"),
        (
            "gfx1200",
            "<4 x i32>",
            "msaa.load.2darraymsaa",
            format!("i32 2, {place}, i32 3, {direct}"),
            "2D_MSAA_ARRAY",
        ),
        ("gfx1030", "float", "atomic.fmin.1d", format!("float %f, i32 %i, {direct}"), "image_atomic_fmin "),
        (
            "gfx1200",
            "float",
            "atomic.add.flt.1d",
            format!("float %f, i32 %i, {direct}"),
            "image_atomic_add_flt ",
        ),
        (
            "gfx1200",
            "<2 x half>",
            "atomic.pk.add.f16.1d",
            format!("<2 x half> undef, i32 %i, {direct}"),
            "_pk_add_f16 ",
        ),
        ("gfx90a", "i32", "atomic.inc.1d", format!("i32 %i, i32 %i, {direct}"), "image_atomic_inc "),
    ] {
        let module = parse(&calling(result, name, &arguments));
        assert!(wavelift::print(&module).contains(&format!("@llvm.amdgcn.image.{name}.")), "{name}");
        for setup in setups(&[target]) {
            let assembly = setup.compile(&module).assembly();
            assert!(assembly.contains(instruction), "{setup}: {assembly}");
        }
    }
}

#[test]
fn what_is_wrong_or_lacking_is_named() {
    let sampled = "<8 x i32> %t, <4 x i32> %s, i1 0, i32 0, i32 0";
    for (target, name, arguments, kind, words) in [
        ("gfx942", "sample.1d", "i32 1, float %f", ErrorKind::Unsupported, "no such instruction"),
        (
            "gfx1100",
            "sample.cd.1d",
            "i32 1, float %f, float %f, float %f",
            ErrorKind::Unsupported,
            "sample.cd.1d",
        ),
        ("gfx803", "sample.1d", "i32 1, half %h", ErrorKind::Unsupported, "came with gfx9"),
        ("gfx900", "sample.d.1d", "i32 1, half %h, half %h, float %f", ErrorKind::Unsupported, "as wide as"),
        ("gfx900", "sample.l.cl.1d", "i32 1, float %f, float %f", ErrorKind::Unsupported, "sample.l.cl.1d"),
        ("gfx900", "sample.2d", "i32 1, float %f, half %h", ErrorKind::Invalid, "argument 3"),
        ("gfx900", "sample.1d", "i32 %i, float %f", ErrorKind::Invalid, "a constant below 16"),
        ("gfx900", "gather4.2d", "i32 3, float %f, float %f", ErrorKind::Invalid, "argument 1"),
    ] {
        let module = wavelift::parse(calling("float", name, &format!("{arguments}, {sampled}")));
        let error = module.and_then(|module| Setup::new(target).try_compile(&module)).map(drop).unwrap_err();
        assert!(error.kind() == kind && error.to_string().contains(words), "{name}: {error}");
    }
}
