//! Operations that become a modifier of their neighbour, or one instruction with it.

use crate::quality::{check, check_with};
use crate::support::suite;

/// The modes in which the hardware applies an output modifier.
const SHADER_MODES: &str = r#""amdgpu-ieee"="false" "denormal-fp-math-f32"="preserve-sign,preserve-sign""#;

/// `body` makes `%r` from `%a`, `%b` and `%c`, which all have the type `ty`.
fn of_three(ty: &str, body: &str) -> String {
    format!(
        "%v = load <3 x {ty}>, ptr addrspace(1) %in
         %a = extractelement <3 x {ty}> %v, i32 0
         %b = extractelement <3 x {ty}> %v, i32 1
         %c = extractelement <3 x {ty}> %v, i32 2
         {body}
         store {ty} %r, ptr addrspace(1) %out"
    )
}

/// The move that gives each lane the `%a` of its neighbour on the left, and `old` to the first of a row.
fn shifted(old: &str, masks: &str) -> String {
    format!("%m = call i32 @llvm.amdgcn.update.dpp.i32(i32 {old}, i32 %a, i32 273, {masks})")
}

suite! {
    fn a_small_factor_is_an_output_modifier_where_the_modes_allow() {
        let operations = [
            "fadd float %a, %b",
            "fsub float %a, %b",
            "fmul float %a, %b",
            "call float @llvm.fma.f32(float %a, float %b, float %c)",
        ];
        for operation in operations {
            let scaled = |flags, factor| of_three("float", &format!("%x = {operation}\n%r = fmul {flags} float %x, {factor}"));
            for (factor, modifier) in [("2.0", "mul:2"), ("4.0", "mul:4"), ("0.5", "div:2")] {
                for target in ["gfx900", "gfx1100"] {
                    assert!(check_with(target, SHADER_MODES, &scaled("nsz", factor), &[]).contains(modifier));
                }
            }
            let (ieee, denormals) = SHADER_MODES.split_once(' ').unwrap();
            for (attributes, flags) in [(SHADER_MODES, ""), (ieee, "nsz"), (denormals, "nsz")] {
                assert!(!check_with("gfx1100", attributes, &scaled(flags, "4.0"), &[]).contains("mul:"));
            }
        }
    }

    fn a_conversion_reads_its_part_of_a_register() {
        let converted = |part: &str, conversion: &str| {
            of_three("i32", &format!("{part}\n%f = {conversion} %p to float\n%r = bitcast float %f to i32"))
        };
        let part = |ty: &str, first: u32| format!("%s = lshr i32 %a, {first}\n%p = trunc i32 %s to {ty}");
        let alone = |name| [(name, 1), ("v_bfe", 0), ("v_lshr", 0), ("v_ashr", 0)];
        for (first, name) in [(0, "v_cvt_f32_ubyte0"), (8, "v_cvt_f32_ubyte1"), (16, "v_cvt_f32_ubyte2"), (24, "v_cvt_f32_ubyte3")] {
            check("gfx1100", &converted(&part("i8", first), "uitofp i8"), &alone(name));
            check("gfx900", &converted(&part("i8", first), "sitofp i8"), &alone("v_cvt_f32_i32_sdwa"));
        }
        for first in [0, 16] {
            check("gfx1030", &converted(&part("i16", first), "uitofp i16"), &alone("v_cvt_f32_u32_sdwa"));
            check("gfx942", &converted(&part("i16", first), "sitofp i16"), &alone("v_cvt_f32_i32_sdwa"));
        }
        let half = "%h = bitcast i32 %a to <2 x half>\n%p = extractelement <2 x half> %h, i32 1";
        check("gfx900", &converted(half, "fpext half"), &alone("v_cvt_f32_f16_sdwa"));
        check("gfx900", &converted(&part("i16", 8), "uitofp i16"), &[("v_bfe", 1)]);
    }

    fn an_index_into_a_table_is_cut_out_and_scaled_at_once() {
        let body = of_three("i32", "%s = lshr i32 %a, 8\n%p = and i32 %s, 255\n%r = shl i32 %p, 2");
        check("gfx1030", &body, &[("v_lshlrev_b32_sdwa", 1), ("v_bfe", 0)]);
    }

    fn opposite_shifts_are_one_funnel_shift() {
        for (join, down, count) in [("or", 25, 1), ("add", 25, 1), ("xor", 25, 1), ("or", 24, 0)] {
            let body = format!("%h = shl i32 %a, 7\n%l = lshr i32 %b, {down}\n%r = {join} i32 %l, %h");
            check("gfx1100", &of_three("i32", &body), &[("v_alignbit_b32", count)]);
        }
    }

    fn a_move_between_lanes_joins_its_one_reader() {
        let (total, filling) = ("i32 15, i32 15, i1 false", "i32 15, i32 15, i1 true");
        for target in ["gfx900", "gfx1030", "gfx1100", "gfx1200"] {
            for reader in ["sub i32 %m, %b", "sub i32 %b, %m", "xor i32 %a, %m", "call i32 @llvm.smax.i32(i32 %m, i32 %b)"] {
                for moved in [shifted("0", total), shifted("%c", filling)] {
                    let assembly = check(target, &of_three("i32", &format!("{moved}\n%r = {reader}")), &[("v_mov_b32_dpp", 0)]);
                    assert!(assembly.contains("row_shr:1"), "{assembly}");
                }
            }
        }
        let readers = "%x = add i32 %m, %b\n%r = mul i32 %x, %m";
        check("gfx1100", &of_three("i32", &format!("{}\n{readers}", shifted("0", total))), &[("v_mov_b32_dpp", 1)]);
        for moved in [shifted("%c", total), shifted("0", "i32 14, i32 15, i1 true")] {
            check("gfx1100", &of_three("i32", &format!("{moved}\n%r = xor i32 %m, %b")), &[("v_mov_b32_dpp", 1)]);
        }
    }
}
