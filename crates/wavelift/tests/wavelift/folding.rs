//! Operations that become a modifier of their neighbour, or one instruction with it.

use wavelift::Target;

use crate::quality::{check, check_with};
use crate::support::{random_numbers, suite};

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
    fn adding_a_negation_is_a_short_subtraction() {
        for sum in ["%a, %n", "%n, %a"] {
            let body = of_three("float", &format!("%n = fneg float %b\n%r = fadd float {sum}"));
            check("gfx900", &body, &[("v_sub_f32_e32", 1), ("v_add_f32", 0)]);
        }
    }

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
        check("gfx1100", &converted(half, "fpext half"), &alone("v_cvt_f32_f16_e64"));
        check("gfx900", &converted(&part("i16", 8), "uitofp i16"), &[("v_bfe", 1)]);
    }

    fn a_multiply_add_widens_its_own_halves() {
        let with_halves = |body: &str| {
            let halves = "%bits = bitcast float %a to i32
                %finite = and i32 %bits, u0xbfffbfff
                %h = bitcast i32 %finite to <2 x half>
                %l16 = extractelement <2 x half> %h, i32 0
                %h16 = extractelement <2 x half> %h, i32 1
                %low = fpext half %l16 to float
                %high = fpext half %h16 to float
                %minus = fneg float %c";
            of_three("float", &format!("{halves}\n{body}"))
        };
        let fma = |args: [&str; 3]| format!("%r = call float @llvm.fma.f32(float {})", args.join(", float "));
        // These products are exact, so fusing them changes nothing.
        let sum = |factors| format!("%t = uitofp i1 true to float\n%w = call float @llvm.copysign.f32(float %t, float %b)
            %p = fmul contract float {factors}\n%r = fadd contract float %c, %p");
        let bodies = [
            fma(["%low", "%high", "%c"]),
            fma(["%b", "%high", "%minus"]),
            fma(["%high", "%minus", "%low"]),
            sum("%high, %high"),
            sum("%w, %low"),
            sum("%low, %w"),
            sum("%low, %high").replace("%c, %p", "%p, %minus"),
        ];
        for target in ["gfx906", "gfx1030", "gfx1100", "gfx1200"] {
            for body in &bodies {
                check(target, &with_halves(body), &[("v_fma_mix_f32", 1), ("v_cvt_f32_f16", 0), ("v_xor", 0)]);
            }
            check(target, &with_halves(&fma(["%low", "%b", "0.5"])), &[("v_fma_mix", 0)]);
        }
        let negated = "%n = fneg float %a\n%h = bitcast float %n to <2 x half>\n%e = extractelement <2 x half> %h, i32 0
            %x = fpext half %e to float\n%f = call float @llvm.fma.f32(float %x, float %b, float %c)
            %nan = fcmp uno float %f, 0.0\n%r = select i1 %nan, float 1.0, float %f";
        check("gfx1100", &of_three("float", negated), &[]);
    }

    fn bytes_that_stay_in_their_order_are_not_taken_apart() {
        let body = "%v = load <16 x i8>, ptr addrspace(1) %in\nstore <16 x i8> %v, ptr addrspace(1) %out";
        check("gfx1100", body, &[("v_perm", 0), ("v_lshr", 0), ("v_lshl_or", 0)]);
        let exchanged = "%w = bitcast i32 %a to <4 x i8>
            %s = shufflevector <4 x i8> %w, <4 x i8> poison, <4 x i32> <i32 0, i32 1, i32 3, i32 3>
            %r = bitcast <4 x i8> %s to i32";
        check("gfx1100", &of_three("i32", exchanged), &[]);
    }

    fn every_processor_gets_only_the_forms_that_it_has() {
        let body = format!(
            "{}
             %finite = and i32 %m, u0xbfffbfff
             %h = bitcast i32 %finite to <2 x half>
             %h16 = extractelement <2 x half> %h, i32 1
             %high = fpext half %h16 to float
             %top = lshr i32 %b, 16
             %word = uitofp i32 %top to float
             %low = trunc i32 %c to i8
             %byte = sitofp i8 %low to float
             %sum = call float @llvm.fma.f32(float %high, float %word, float %byte)
             %more = fsub float %sum, %high
             %twice = fmul nsz float %more, 2.0
             %bits = bitcast float %twice to i32
             %n = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %c, i32 177, i32 15, i32 15, i1 true)
             %r = xor i32 %n, %bits",
            shifted("0", "i32 15, i32 15, i1 true")
        );
        for name in Target::all().map(|it| it.processor()).filter(|name| !name.starts_with("gfx6") && !name.starts_with("gfx7")) {
            check_with(name, SHADER_MODES, &of_three("i32", &body), &[]);
        }
    }

    fn an_index_into_a_table_is_cut_out_and_scaled_at_once() {
        let body = of_three("i32", "%s = lshr i32 %a, 8\n%p = and i32 %s, 255\n%r = shl i32 %p, 2");
        let assembly = check_with("gfx1030", "", &body, &[("v_lshlrev_b32_sdwa", 1), ("v_bfe", 0)]);
        let shift = assembly.lines().find(|line| line.contains("_sdwa")).unwrap();
        assert!(shift.contains(", s"), "the amount must be in a register: {shift}");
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
            for reader in ["sub i32 %m, %b", "add i32 %b, %m", "xor i32 %a, %m", "call i32 @llvm.smax.i32(i32 %m, i32 %b)"] {
                for moved in [shifted("0", total), shifted("%c", filling)] {
                    let assembly = check(target, &of_three("i32", &format!("{moved}\n%r = {reader}")), &[("v_mov_b32_dpp", 0)]);
                    assert!(assembly.contains("row_shr:1"), "{assembly}");
                }
            }
        }
        let reversed = format!("{}\n%r = sub i32 %b, %m", shifted("0", total));
        check("gfx1100", &of_three("i32", &reversed), &[("v_mov_b32_dpp", 1)]);
        let readers = "%x = add i32 %m, %b\n%r = mul i32 %x, %m";
        check("gfx1100", &of_three("i32", &format!("{}\n{readers}", shifted("0", total))), &[("v_mov_b32_dpp", 1)]);
        for moved in [shifted("%c", total), shifted("0", "i32 14, i32 15, i1 true")] {
            check("gfx1100", &of_three("i32", &format!("{moved}\n%r = xor i32 %m, %b")), &[("v_mov_b32_dpp", 1)]);
        }
    }
}

/// Steps on four singles, lane by lane, whose sources are in any order and have any signs.
fn random_steps(seed: u64) -> String {
    let mut numbers = random_numbers(seed);
    let mut below = |end: u64| numbers.next().unwrap() % end;
    let mut body = "%v = load <4 x float>, ptr addrspace(1) %in
        %u = load <4 x float>, ptr addrspace(1) %all
        %r0 = fneg <4 x float> %v\n"
        .to_owned();
    for step in 0..6 {
        let (kind, sources) =
            (below(4), [below(4), below(2)].map(|choice| ["%v", "%u", "%v", ""][choice as usize]));
        let mut result = "poison".to_owned();
        for lane in 0..4 {
            let (name, old) = (format!("%s{step}.{lane}"), format!("%r{step}"));
            let mut args = [sources[0], sources[1], &old].map(str::to_owned);
            for (at, arg) in args.iter_mut().enumerate() {
                let from = if at == 2 { lane } else { lane ^ below(2) };
                let element = format!("{name}.{at}");
                if arg.is_empty() {
                    *arg = ["0.5", "0.5", "3.0"][below(3) as usize].to_owned();
                    continue;
                }
                body += &format!("{element} = extractelement <4 x float> {arg}, i32 {from}\n");
                body += &format!("{element}.n = fneg float {element}\n");
                *arg = if below(4) == 0 { element + ".n" } else { element };
            }
            let [a, b, c] = args;
            let [first, second] = if below(2) == 0 { [&a, &c] } else { [&c, &a] };
            body += &match kind {
                0 => format!("{name} = call float @llvm.fma.f32(float {a}, float {b}, float {c})\n"),
                1 => format!("{name} = fmul float {first}, {second}\n"),
                _ => format!("{name} = {} float {first}, {second}\n", ["fadd", "fsub"][below(2) as usize]),
            };
            let next = if lane == 3 { format!("%r{}", step + 1) } else { format!("{name}.r") };
            body += &format!("{next} = insertelement <4 x float> {result}, float {name}, i32 {lane}\n");
            result = next;
        }
    }
    body + "store <4 x float> %r6, ptr addrspace(1) %out"
}

#[test]
fn operations_on_neighbouring_singles_are_packed() {
    let assemblies =
        (0..60).map(|seed| check(["gfx90a", "gfx942"][seed as usize % 2], &random_steps(seed), &[]));
    let all: String = assemblies.collect();
    for form in ["v_pk_fma_f32", "v_pk_mul_f32", "v_pk_add_f32", "op_sel:", "neg_lo", "neg_hi", " 0.5 op_sel"]
    {
        assert!(all.matches(form).count() >= 3, "{form}");
    }
}

#[test]
fn packing_keeps_to_what_the_processor_and_the_function_allow() {
    let vectors = "%v = load <4 x float>, ptr addrspace(1) %in\n%r = fmul <4 x float> %v, %v
        store <4 x float> %r, ptr addrspace(1) %out";
    let forbidden = r#""target-features"="+packed-fp32-ops,-packed-fp32-ops""#;
    check_with("gfx942", forbidden, vectors, &[("v_pk_", 0)]);
    check("gfx950", vectors, &[("v_pk_", 2)]);
    for body in (0..12).map(random_steps) {
        check_with("gfx942", forbidden, &body, &[("v_pk_", 0)]);
        assert!(!check("gfx950", &body, &[]).contains("op_sel:"));
    }
}
