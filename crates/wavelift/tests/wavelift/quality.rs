//! Each optimisation must show in the code, and leave the result of unoptimised code for a plainer processor.

use std::fmt::Write;

use wavelift::inspect::{Form, Observer};
use wavelift::{Compiler, OptLevel};

use crate::support::{Compiled, Setup, bytes_of_u32s, parse, random_numbers, setups, suite};

const ITEMS: u32 = 32;

/// `body` reads `%in` and writes `%out`, both this work-item's own 64 bytes, or `%all`, the whole input.
pub fn kernel(body: &str) -> String {
    kernel_with("", body)
}

fn kernel_with(attributes: &str, body: &str) -> String {
    format!(
        "@lds = addrspace(3) global [4096 x i32] poison, align 16
         @other = addrspace(3) global [512 x i32] poison, align 16
         define amdgpu_kernel void @k(ptr addrspace(1) noalias %results, ptr addrspace(1) noalias %all) #0 {{
         entry:
           %id = call i32 @llvm.amdgcn.workitem.id.x()
           %in = getelementptr inbounds [16 x i32], ptr addrspace(1) %all, i32 %id
           %out = getelementptr inbounds [16 x i32], ptr addrspace(1) %results, i32 %id
           {body}
           ret void
         }}
         attributes #0 = {{ {attributes} \"amdgpu-flat-work-group-size\"=\"1,{ITEMS}\" }}"
    )
}

fn results(compiled: &Compiled) -> Vec<u8> {
    // Without the top bit of any exponent, no float is a NaN.
    let mut input = bytes_of_u32s(random_numbers(7).take(1 << 13).map(|bits| bits as u32 & 0xbfff_bfff));
    let mut out = vec![0; 64 * ITEMS as usize];
    compiled.run((1, ITEMS), &mut [&mut out, &mut input], &[]);
    out
}

/// The IR that is selected.
pub fn optimised(target: &'static str, body: &str) -> String {
    let mut compiler = Compiler::new(Setup::new(target).target);
    Observer::default().print(&mut compiler, &parse(&kernel(body)), Form::Ir, None).unwrap()
}

/// Checks how many instructions start with each of the names, and gives the last assembly.
#[track_caller]
pub fn check(target: &'static str, body: &str, counts: &[(&str, usize)]) -> String {
    check_with(target, "", body, counts)
}

#[track_caller]
pub fn check_with(target: &'static str, attributes: &str, body: &str, counts: &[(&str, usize)]) -> String {
    let module = parse(&kernel_with(attributes, body));
    let expected = results(&Setup { level: OptLevel::O0, ..Setup::new("gfx803") }.compile(&module));
    assert!(expected.iter().any(|&byte| byte != 0));
    let check = |setup: Setup| {
        let compiled = setup.compile(&module);
        let assembly = compiled.assembly();
        assert_eq!(results(&compiled), expected, "{setup}\n{assembly}");
        for &(name, count) in counts {
            assert_eq!(assembly.matches(&format!("\t{name}")).count(), count, "{setup}: {name}\n{assembly}");
        }
        assembly
    };
    setups(&[target]).map(check).last().unwrap()
}

fn sum_loop(trips: u32) -> String {
    format!(
        "br label %loop
         loop:
           %i = phi i32 [0, %entry], [%next, %loop]
           %sum = phi i32 [1, %entry], [%more, %loop]
           %index = add nsw i32 %id, %i
           %at = getelementptr inbounds i32, ptr addrspace(1) %all, i32 %index
           %x = load i32, ptr addrspace(1) %at
           %scaled = mul i32 %sum, 3
           %more = add i32 %scaled, %x
           %next = add i32 %i, 1
           %again = icmp ult i32 %next, {trips}
           br i1 %again, label %loop, label %done
         done:
           store i32 %more, ptr addrspace(1) %out"
    )
}

suite! {
    fn chains_of_products_accumulate_in_place_and_in_pairs() {
        let mut body = "%v = load <16 x float>, ptr addrspace(1) %in
            %s0 = shufflevector <16 x float> %v, <16 x float> poison, <4 x i32> <i32 0, i32 1, i32 2, i32 3>\n"
            .to_owned();
        for at in 0..12 {
            let lanes = |first: u32| (0..4).map(|lane| format!("i32 {}", 4 + (first + lane) % 12)).collect::<Vec<_>>().join(", ");
            writeln!(body, "%a{at} = shufflevector <16 x float> %v, <16 x float> poison, <4 x i32> <{}>
                %b{at} = shufflevector <16 x float> %v, <16 x float> poison, <4 x i32> <{}>
                %s{} = call <4 x float> @llvm.fma(<4 x float> %a{at}, <4 x float> %b{at}, <4 x float> %s{at})",
                lanes(at), lanes(at + 4), at + 1).unwrap();
        }
        body += "store <4 x float> %s12, ptr addrspace(1) %out";
        let assembly = check("gfx1100", &body, &[("v_fma_f32", 0)]);
        assert!(assembly.matches("\tv_dual_fmac").count() >= 20, "{assembly}");
    }

    fn a_small_array_with_variable_indexes_stays_in_registers() {
        let array = |len: u32, align: u32| format!(
            "%array = alloca [{len} x i32], align 4, addrspace(5)
             %v = load <{len} x i32>, ptr addrspace(1) %in, align 4
             store <{len} x i32> %v, ptr addrspace(5) %array, align 4
             %i = and i32 %id, 3
             %to = getelementptr [2 x i32], ptr addrspace(5) %array, i32 %i, i32 1
             store i32 %id, ptr addrspace(5) %to, align {align}
             %j = urem i32 %id, 7
             %from = getelementptr i32, ptr addrspace(5) %array, i32 %j
             %x = load i32, ptr addrspace(5) %from
             store i32 %x, ptr addrspace(1) %out"
        );
        check("gfx1100", &array(8, 4), &[("scratch_", 0)]);
        // One is too large, and in the other a store may straddle two elements.
        check("gfx1100", &array(32, 4), &[("scratch_load", 1)]);
        check("gfx1100", &array(8, 2), &[("scratch_load", 1)]);
    }

    fn an_indexed_store_of_few_bits_leaves_the_other_fields_whole() {
        for ty in ["i1", "i4", "i12", "<4 x i1>"] {
            let body = format!(
                "%slot = alloca [8 x i16], align 4, addrspace(5)
                 %field = getelementptr i8, ptr addrspace(5) %slot, i32 8
                 %x = load i64, ptr addrspace(1) %in
                 store i64 %x, ptr addrspace(5) %field, align 4
                 %i = and i32 %id, 3
                 %to = getelementptr i16, ptr addrspace(5) %slot, i32 %i
                 store {ty} zeroinitializer, ptr addrspace(5) %to, align 2
                 %y = load i64, ptr addrspace(5) %field, align 4
                 store i64 %y, ptr addrspace(1) %out"
            );
            check("gfx1100", &body, &[]);
        }
    }

    fn only_a_few_indexed_arrays_get_registers() {
        let mut body = "%v = load <16 x i32>, ptr addrspace(1) %in\n%i = and i32 %id, 15\n%s0 = add i32 %id, 1\n".to_owned();
        for (at, next) in (0..6).zip(1..) {
            writeln!(body, "%a{at} = alloca [16 x i32], align 4, addrspace(5)
                store <16 x i32> %v, ptr addrspace(5) %a{at}, align 4
                %p{at} = getelementptr i32, ptr addrspace(5) %a{at}, i32 %i
                %x{at} = load i32, ptr addrspace(5) %p{at}\n%s{next} = mul i32 %x{at}, %s{at}").unwrap();
        }
        check("gfx1100", &(body + "store i32 %s6, ptr addrspace(1) %out"), &[("scratch_load", 2)]);
    }

    fn quotients_and_remainders_share_their_work() {
        let all = |op: &str| {
            let mut body = String::new();
            for lane in 0..8 {
                writeln!(body, "%{op}{lane} = {op} i32 %x{lane}, %y{lane}
                    %to.{op}{lane} = getelementptr i32, ptr addrspace(1) %out, i32 {}
                    store i32 %{op}{lane}, ptr addrspace(1) %to.{op}{lane}", 2 * lane + u32::from(op == "srem")).unwrap();
            }
            body
        };
        let mut body = "%v = load <16 x i32>, ptr addrspace(1) %in\n".to_owned();
        for lane in 0..8 {
            writeln!(body, "%x{lane} = extractelement <16 x i32> %v, i32 {lane}
                %any{lane} = extractelement <16 x i32> %v, i32 {}
                %small{lane} = ashr i32 %any{lane}, 9\n%y{lane} = or i32 %small{lane}, 1", lane + 8).unwrap();
        }
        check("gfx1030", &(body + &all("sdiv") + &all("srem")), &[("v_rcp", 8), ("v_mul_hi", 16), ("v_cndmask", 0)]);
    }

    fn narrow_operands_make_a_division_short() {
        let divide = |op: &str, ty: &str, x: &str, y: &str| format!(
            "%v = load <2 x i64>, ptr addrspace(1) %in
             %a = extractelement <2 x i64> %v, i32 0\n%b = extractelement <2 x i64> %v, i32 1
             %shift = zext i32 %id to i64\n%amount = shl i64 %shift, 1\n%any = lshr i64 %b, %amount\n%odd = or i64 %any, 1
             %a16 = trunc i64 %a to i16\n%a32 = trunc i64 %a to i32\n%b8 = trunc i64 %odd to i8\n%b32 = trunc i64 %odd to i32
             %x = {x} to {ty}\n%y = {y} to {ty}\n%r = {op} {ty} %x, %y\nstore {ty} %r, ptr addrspace(1) %out"
        );
        for [unsigned, signed] in [["udiv", "sdiv"], ["urem", "srem"]] {
            check("gfx1030", &divide(unsigned, "i64", "zext i32 %a32", "bitcast i64 %odd"), &[("v_mul_hi", 2)]);
            check("gfx1030", &divide(signed, "i64", "sext i32 %a32", "sext i32 %b32"), &[("v_mul_hi", 2)]);
            check("gfx1030", &divide(signed, "i32", "sext i16 %a16", "sext i8 %b8"), &[("v_mul_hi", 0), ("v_xor", 0)]);
        }
    }

    fn a_condition_is_added_as_a_carry() {
        let count = |how: &str| format!(
            "%x = load i32, ptr addrspace(1) %in\n%c = icmp ult i32 %id, 9\n%bit = zext i1 %c to i32\n%next = add i32 %x, 1
             %r = {how}\nstore i32 %r, ptr addrspace(1) %out"
        );
        for how in ["add i32 %x, %bit", "sub i32 %x, %bit", "select i1 %c, i32 %next, i32 %x"] {
            check("gfx900", &count(how), &[("v_cndmask", 0)]);
            check("gfx1100", &count(how), &[("v_cndmask", 0)]);
        }
    }

    fn a_clamp_is_one_instruction() {
        let clamp = |[first, second]: [(&str, u32); 2]| format!(
            "%x = load i32, ptr addrspace(1) %in\n%y = ashr i32 %x, 22
             %z = call i32 @llvm.{}.i32(i32 %y, i32 {})\n%r = call i32 @llvm.{}.i32(i32 %z, i32 {})
             store i32 %r, ptr addrspace(1) %out", first.0, first.1, second.0, second.1
        );
        for (steps, name) in [([("smax", 0), ("smin", 255)], "v_maxmin_i32"), ([("smin", 255), ("smax", 0)], "v_minmax_i32")] {
            check("gfx900", &clamp(steps), &[("v_med3_i32", 1)]);
            check("gfx1100", &clamp(steps), &[(name, 1)]);
        }
        check("gfx1100", &clamp([("umax", 60), ("umin", 255)]), &[("v_maxmin_u32", 1)]);
        check("gfx1100", &clamp([("umin", 255), ("umax", 60)]), &[("v_minmax_u32", 1)]);
        // The middle of three is another number if the bounds are the wrong way round.
        check("gfx900", &clamp([("smax", 0), ("smin", -7i32 as u32)]), &[("v_med3_i32", 0)]);
    }

    fn a_sum_takes_in_a_scaled_term() {
        for amount in 1..=4 {
            let body = format!(
                "%v = load <2 x i32>, ptr addrspace(1) %all
                 %a = extractelement <2 x i32> %v, i32 0\n%b = extractelement <2 x i32> %v, i32 1
                 %scaled = shl i32 %a, {amount}\n%sum = add i32 %b, %scaled
                 %signed = sub i32 %id, 16\n%product = mul i32 %signed, -33\n%r = add i32 %product, %sum
                 store i32 %r, ptr addrspace(1) %out"
            );
            check("gfx1030", &body, &[(&format!("s_lshl{amount}_add_u32"), 1), ("v_mad_i32_i24", 1)]);
        }
    }

    fn neighbouring_rows_share_one_product() {
        let body = "%stride = load i32, ptr addrspace(1) %all\n%row = shl i32 %id, 2\n%next = or i32 %row, 1\n%last = add i32 %row, 7
            %a = mul i32 %row, %stride\n%b = mul i32 %stride, %next\n%c = mul i32 %last, %stride
            %ab = xor i32 %a, %b\n%r = xor i32 %ab, %c\nstore i32 %r, ptr addrspace(1) %out";
        check("gfx1100", body, &[("v_mul_lo", 1)]);
    }

    fn a_counter_passes_its_alignment_on() {
        let body = "%x = load <16 x i32>, ptr addrspace(1) %in
            %own = getelementptr <16 x i32>, ptr addrspace(3) @other, i32 %id
            store <16 x i32> %x, ptr addrspace(3) %own, align 16
            fence release\ncall void @llvm.amdgcn.s.barrier()\nfence acquire\nbr label %loop
            loop:\n%i = phi i32 [0, %entry], [%next, %loop]\n%sum = phi i32 [%id, %entry], [%more, %loop]
            %at = getelementptr inbounds i32, ptr addrspace(3) @other, i32 %i\n%y = load i32, ptr addrspace(3) %at
            %more = sub i32 %y, %sum\n%next = add i32 %i, 1\n%again = icmp ult i32 %next, 512
            br i1 %again, label %loop, label %done\ndone:\nstore i32 %more, ptr addrspace(1) %out";
        check("gfx1100", body, &[("ds_load_b128", 4), ("s_cbranch", 1)]);
    }

    fn arithmetic_on_each_half_is_joined() {
        let by_lanes = |ty: &str, [inner, outer]: [&str; 2]| {
            let mut body = format!("%v = load <8 x {ty}>, ptr addrspace(1) %in\n");
            for (name, lanes) in [("low", [0, 3, 4]), ("high", [1, 2, 4])] {
                for (part, lane) in ["a", "b", "c"].into_iter().zip(lanes) {
                    writeln!(body, "%{name}.{part} = extractelement <8 x {ty}> %v, i32 {lane}").unwrap();
                }
                writeln!(body, "%{name}.ab = {inner} {ty} %{name}.a, %{name}.b
                    %{name} = {outer} {ty} %{name}.ab, %{name}.c").unwrap();
            }
            body + &format!("%half = insertelement <2 x {ty}> poison, {ty} %low, i32 0
                %r = insertelement <2 x {ty}> %half, {ty} %high, i32 1
                store <2 x {ty}> %r, ptr addrspace(1) %out")
        };
        for target in ["gfx900", "gfx1100"] {
            check(target, &by_lanes("i16", ["mul", "add"]), &[("v_pk_mad_u16", 1), ("v_perm", 0)]);
            check(target, &by_lanes("half", ["fmul", "fsub"]), &[("v_pk_", 2), ("v_perm", 0)]);
        }
    }

    fn chains_on_neighbouring_singles_are_joined() {
        let chains = |factor: &str, scale: u32| {
            let mut body = format!("%v = load <16 x float>, ptr addrspace(1) %in\n%r0 = freeze <4 x float> poison
                %scale = extractelement <16 x float> %v, i32 {scale}\n");
            for (lane, next) in (0..4).zip(1..) {
                for (part, first) in [("a", 0), ("b", 4), ("c", 8)] {
                    writeln!(body, "%{part}{lane} = extractelement <16 x float> %v, i32 {}", first + lane).unwrap();
                }
                writeln!(body, "%m{lane} = fmul float {factor}, %a{lane}\n%s{lane} = fsub float %b{lane}, %m{lane}
                    %f{lane} = call float @llvm.fma.f32(float %s{lane}, float %scale, float %c{lane})
                    %r{next} = insertelement <4 x float> %r{lane}, float %f{lane}, i32 {lane}").unwrap();
            }
            body + "store <4 x float> %r4, ptr addrspace(1) %out"
        };
        check("gfx90a", &chains("%scale", 13), &[("v_pk_", 6), ("v_mov", 0)]);
        check("gfx942", &chains("-4.0", 12), &[("v_pk_", 6), ("v_mov", 0)]);
        check("gfx942", &chains("3.0", 12), &[("v_mul_f32", 4)]);
        check("gfx950", &chains("%scale", 12), &[("v_pk_", 6)]);
        assert!(!check("gfx950", &chains("%scale", 13), &[]).contains("op_sel:"));
        check_with("gfx942", r#""target-features"="-packed-fp32-ops""#, &chains("%scale", 13), &[("v_pk_", 0)]);
    }

    fn few_results_are_made_early_for_the_sake_of_a_pair() {
        let mut body = "%v = load <16 x float>, ptr addrspace(1) %in\n%s0 = uitofp i32 %id to float\n".to_owned();
        let lanes = (0..2).flat_map(|half| (0..5).flat_map(move |a| (0..a).map(move |b| [2 * a + half, 2 * b + half])));
        for ((at, next), [a, b]) in (0..).zip(1..).zip(lanes) {
            writeln!(body, "%a{at} = extractelement <16 x float> %v, i32 {a}\n%b{at} = extractelement <16 x float> %v, i32 {b}
                %m{at} = fmul float %a{at}, %b{at}\n%s{next} = fadd float %s{at}, %m{at}").unwrap();
        }
        let assembly = check("gfx942", &(body + "store float %s20, ptr addrspace(1) %out"), &[]);
        assert!((1..=4).contains(&assembly.matches("v_pk_mul").count()), "{assembly}");
    }

    fn a_test_of_both_bounds_is_one_comparison() {
        let test = |lower: &str, upper: &str, join: &str| format!(
            "%x = sub i32 %id, 9\n%a = icmp {lower}\n%b = icmp {upper}\n%c = {join}
             %r = select i1 %c, i32 %id, i32 77\nstore i32 %r, ptr addrspace(1) %out"
        );
        check("gfx1100", &test("sgt i32 %x, -1", "slt i32 %x, 11", "and i1 %a, %b"), &[("v_cmp", 1)]);
        check("gfx1100", &test("slt i32 %x, 0", "sgt i32 %x, 11", "select i1 %b, i1 true, i1 %a"), &[("v_cmp", 1)]);
        check("gfx1100", &test("sge i32 %x, 0", "slt i32 %x, -3", "and i1 %a, %b"), &[("v_cmp", 2)]);
    }

    fn guarded_loads_are_on_their_way_together() {
        let mut body = "%s0 = add i32 %id, 1\nbr label %j0\nj0:\n".to_owned();
        for (at, next) in (0..4).zip(1..) {
            writeln!(body, "%c{at} = icmp ugt i32 %id, {at}\nbr i1 %c{at}, label %l{at}, label %j{next}
                l{at}:\n%p{at} = getelementptr i32, ptr addrspace(1) %in, i32 {at}
                %x{at} = load i32, ptr addrspace(1) %p{at}\nbr label %j{next}
                j{next}:\n%y{at} = phi i32 [%x{at}, %l{at}], [0, %j{at}]\n%s{next} = sub i32 %y{at}, %s{at}").unwrap();
        }
        let assembly = check("gfx1100", &(body + "store i32 %s4, ptr addrspace(1) %out"), &[]);
        assert!(assembly.rfind("global_load") < assembly.find("vmcnt"), "{assembly}");
    }

    fn the_first_id_needs_no_mask_where_it_is_alone() {
        check("gfx1100", "store i32 %id, ptr addrspace(1) %out", &[("v_and", 0)]);
        let both = "%y = call i32 @llvm.amdgcn.workitem.id.y()\n%r = xor i32 %y, %id\nstore i32 %r, ptr addrspace(1) %out";
        check("gfx1100", both, &[("v_and", 1)]);
    }

    fn loops_with_a_known_count_are_unrolled() {
        check("gfx1100", &sum_loop(12), &[("s_cbranch", 0), ("global_load_b128", 3)]);
        check("gfx1100", &sum_loop(128), &[("s_cbranch", 1), ("global_load_b128", 4), ("v_lshlrev_b64", 0)]);
        check("gfx1100", &sum_loop(131), &[("s_cbranch", 1), ("global_load_b96", 1), ("global_load_b128", 4)]);
        // A second round must not copy the copies.
        check("gfx1100", &sum_loop(96), &[("s_cbranch", 1), ("global_load_b128", 4)]);
    }

    fn loads_start_before_the_first_is_needed_within_the_registers() {
        let chain = |loads: u32| {
            let mut body = "%s0 = add i32 %id, 1\n".to_owned();
            for at in 0..loads {
                writeln!(body, "%p{at} = getelementptr inbounds i32, ptr addrspace(1) %in, i32 {}
                    %x{at} = load i32, ptr addrspace(1) %p{at}\n%s{} = sub i32 %x{at}, %s{at}", 2 * at, at + 1).unwrap();
            }
            body + &format!("store i32 %s{loads}, ptr addrspace(1) %out")
        };
        let assembly = check("gfx1030", &chain(20), &[]);
        assert!(assembly.rfind("global_load") < assembly.find("vmcnt"), "{assembly}");
        let program = Setup::new("gfx1030").compile(&parse(&kernel(&chain(200)))).program;
        assert!((48..=64).contains(&program.kernel("k").unwrap().vgprs()));
    }

    fn halves_are_worked_on_in_pairs() {
        let body = "%v = load <8 x half>, ptr addrspace(1) %in
            %a = shufflevector <8 x half> %v, <8 x half> poison, <2 x i32> <i32 0, i32 1>
            %b = shufflevector <8 x half> %v, <8 x half> poison, <2 x i32> <i32 3, i32 2>
            %c = shufflevector <8 x half> %v, <8 x half> poison, <2 x i32> <i32 5, i32 5>
            %d = shufflevector <8 x half> %v, <8 x half> poison, <2 x i32> <i32 6, i32 6>
            %e = fsub <2 x half> %a, %b
            %f = fmul <2 x half> %e, %c
            %g = call <2 x half> @llvm.fma(<2 x half> %f, <2 x half> %d, <2 x half> <half 1.0, half 2.0>)
            %h = call <2 x half> @llvm.minnum(<2 x half> %g, <2 x half> %b)
            %i = call <2 x half> @llvm.maxnum(<2 x half> %h, <2 x half> %f)
            %j = fmul contract <2 x half> %i, %c
            %r = fadd contract <2 x half> %j, %a
            store <2 x half> %r, ptr addrspace(1) %out";
        for target in ["gfx900", "gfx1100"] {
            check(target, body, &[("v_pk_", 6), ("v_pk_fma_f16", 2), ("v_perm", 0), ("v_xor", 0)]);
        }
    }

    fn chains_of_extremes_take_three_operands() {
        for (predicate, name) in [("slt", "v_min3_i32"), ("sge", "v_max3_i32"), ("ule", "v_min3_u32"), ("ugt", "v_max3_u32")] {
            let body = format!(
                "%v = load <3 x i32>, ptr addrspace(1) %in
                 %a = extractelement <3 x i32> %v, i32 0
                 %b = extractelement <3 x i32> %v, i32 1
                 %c = extractelement <3 x i32> %v, i32 2
                 %p = icmp {predicate} i32 %a, %b
                 %m = select i1 %p, i32 %a, i32 %b
                 %q = icmp {predicate} i32 %c, %m
                 %r = select i1 %q, i32 %c, i32 %m
                 store i32 %r, ptr addrspace(1) %out"
            );
            check("gfx1100", &body, &[(name, 1), ("v_cmp", 0)]);
        }
    }

    fn a_pair_is_moved_at_once() {
        let body = "store <4 x i32> <i32 0, i32 0, i32 5, i32 0>, ptr addrspace(1) %out";
        check("gfx942", body, &[("v_mov_b64", 2), ("v_mov_b32", 0)]);
        check("gfx90a", body, &[("v_mov_b32", 4)]);
        let body = "store <4 x i32> <i32 0, i32 5, i32 -1, i32 0>, ptr addrspace(1) %out";
        check("gfx942", body, &[("v_mov_b32", 4)]);
    }

    fn the_workgroup_size_is_a_scalar_load() {
        let body = "%hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
            %at = getelementptr i8, ptr addrspace(4) %hidden, i32 14
            %height = load i16, ptr addrspace(4) %at
            store i16 %height, ptr addrspace(1) %out";
        check("gfx1100", body, &[("global_load", 0)]);
    }
}

#[test]
fn a_loop_over_wide_values_is_not_unrolled() {
    for ty in ["<1024 x i32>", "i1024"] {
        let body = format!(
            "br label %loop
             loop:
               %i = phi i32 [0, %entry], [%next, %loop]
               %at = getelementptr {ty}, ptr addrspace(1) %out, i32 %i
               %x = load {ty}, ptr addrspace(1) %at
               %square = mul {ty} %x, %x
               store {ty} %square, ptr addrspace(1) %at
               %next = add i32 %i, 1
               %more = icmp ult i32 %next, 8
               br i1 %more, label %loop, label %done
             done:"
        );
        let [plain, optimised] = [OptLevel::O0, OptLevel::O2].map(|level| {
            Setup { level, ..Setup::new("gfx1100") }
                .compile(&parse(&kernel(&body)))
                .assembly()
                .lines()
                .count()
        });
        assert!(optimised < 2 * plain, "{ty}: {optimised} lines, and {plain} unoptimised");
    }
}

#[test]
fn a_barrier_goes_only_where_the_workgroup_is_one_wave() {
    for (target, items, barriers) in
        [("gfx1100", 32, 0), ("gfx1100", 33, 1), ("gfx900", 64, 0), ("gfx900", 65, 1)]
    {
        let text = kernel("call void @llvm.amdgcn.s.barrier()").replace("1,32", &format!("1,{items}"));
        let assembly = Setup::new(target).compile(&parse(&text)).assembly();
        assert_eq!(assembly.matches("s_barrier").count(), barriers, "{target}, {items} items");
    }
}

#[test]
fn a_loop_over_an_array_too_large_for_registers_stays_a_loop() {
    let body = "%array = alloca [512 x i32], addrspace(5)
         br label %loop
         loop:
           %i = phi i32 [0, %entry], [%next, %loop]
           %at = getelementptr [4 x i32], ptr addrspace(5) %array, i32 %i
           %x = mul i32 %i, %id
           %y = xor i32 %x, 77
           %z = mul i32 %y, %y
           store i32 %z, ptr addrspace(5) %at
           %next = add i32 %i, 1
           %more = icmp ult i32 %next, 128
           br i1 %more, label %loop, label %done
         done:
           %mine = getelementptr [4 x i32], ptr addrspace(5) %array, i32 %id
           %kept = load i32, ptr addrspace(5) %mine
           store i32 %kept, ptr addrspace(1) %out";
    check("gfx1100", body, &[("s_cbranch_scc", 1)]);
}

#[test]
fn approximate_divisions_take_the_short_way() {
    let divided = |ty: &str, divisor: &str| {
        let body = format!(
            "%x = load {ty}, ptr addrspace(1) %in\n%y = {divisor}
             %r = fdiv afn contract {ty} 1.0, %y\nstore {ty} %r, ptr addrspace(1) %out"
        );
        Setup::new("gfx1100").compile(&parse(&kernel(&body))).assembly()
    };
    let single = divided("float", "call float @llvm.sqrt(float %x)");
    assert!(
        single.contains("v_rsq_f32") && !single.contains("v_sqrt") && !single.contains("v_rcp"),
        "{single}"
    );
    assert!(!divided("double", "fneg double %x").contains("v_div_scale"));
}

#[test]
fn short_integers_are_divided_as_floats() {
    let body = "%x = load i16, ptr addrspace(1) %in
         %other = getelementptr i8, ptr addrspace(1) %in, i32 4
         %byte = load i8, ptr addrspace(1) %other
         %odd = or i8 %byte, 1
         %y = sext i8 %odd to i16
         %q = sdiv i16 %x, %y
         store i16 %q, ptr addrspace(1) %out";
    check("gfx1100", body, &[("v_mul_hi", 0), ("v_rcp", 1)]);
}
