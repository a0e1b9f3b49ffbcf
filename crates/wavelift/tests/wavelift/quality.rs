//! Each optimisation must show in the code, and leave the result of unoptimised code for a plainer processor.

use std::fmt::Write;

use wavelift::OptLevel;

use crate::support::{Compiled, Setup, bytes_of_u32s, parse, random_numbers, setups, suite};

const ITEMS: u32 = 32;

/// `body` reads `%in` and writes `%out`, both this work-item's own 64 bytes, or `%all`, the whole input.
fn kernel(body: &str) -> String {
    kernel_with("", body)
}

fn kernel_with(attributes: &str, body: &str) -> String {
    format!(
        "@lds = addrspace(3) global [4096 x i32] poison, align 16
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

/// Copies elements of type `ty` from `%from` to `%to`, in the order given.
fn copies(ty: &str, (from, from_space): (&str, u32), (to, to_space): (&str, u32), indexes: &[u32]) -> String {
    let (mut loads, mut stores) = (String::new(), String::new());
    for at in indexes {
        let address = |name: &str, space: u32| {
            format!("getelementptr inbounds {ty}, ptr addrspace({space}) %{name}, i32 {at}")
        };
        let name = format!("%{from}.{to}.{at}");
        writeln!(
            loads,
            "{name}.p = {}\n{name} = load {ty}, ptr addrspace({from_space}) {name}.p",
            address(from, from_space)
        )
        .unwrap();
        writeln!(
            stores,
            "{name}.q = {}\nstore {ty} {name}, ptr addrspace({to_space}) {name}.q",
            address(to, to_space)
        )
        .unwrap();
    }
    loads + &stores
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
    fn neighbouring_accesses_become_one() {
        let widest = [("global_load", 1), ("global_load_b128", 1), ("global_store", 1), ("global_store_b128", 1)];
        check("gfx1100", &copies("i32", ("in", 1), ("out", 1), &[2, 0, 3, 1]), &widest);
        check("gfx1100", &copies("half", ("in", 1), ("out", 1), &[7, 6, 5, 4, 0, 1, 2, 3]), &widest);
        let bytes = copies("i8", ("in", 1), ("out", 1), &[1, 2, 3, 4, 5]);
        check("gfx900", &bytes, &[("global_load_dword ", 1), ("global_load_ubyte", 1), ("global_store", 2)]);
        check("gfx1100", &copies("i32", ("all", 1), ("out", 1), &[0, 1, 2, 3, 4, 5, 6, 7]), &[("s_load_b256", 1)]);
    }

    fn accesses_do_not_merge_across_one_that_may_overlap() {
        let body = "%bit = and i32 %id, 1
            %maybe = getelementptr i32, ptr addrspace(1) %out, i32 %bit
            %second = getelementptr i32, ptr addrspace(1) %out, i32 1
            store i32 5, ptr addrspace(1) %out
            store i32 %id, ptr addrspace(1) %maybe
            store i32 6, ptr addrspace(1) %second";
        check("gfx1100", body, &[("global_store_b32", 3)]);
    }

    fn accesses_to_lds_pair_up() {
        let through_lds = |indexes: &[u32]| {
            let mut body = "%own = getelementptr inbounds i32, ptr addrspace(3) @lds, i32 %id\n".to_owned();
            for (at, index) in indexes.iter().enumerate() {
                writeln!(body, "%p{at} = getelementptr inbounds i32, ptr addrspace(3) %own, i32 {index}
                    %v{at} = add i32 %id, {index}\nstore i32 %v{at}, ptr addrspace(3) %p{at}").unwrap();
            }
            body += "call void @llvm.amdgcn.s.barrier()\n";
            for at in 0..indexes.len() {
                writeln!(body, "%w{at} = load i32, ptr addrspace(3) %p{at}
                    %q{at} = getelementptr i32, ptr addrspace(1) %out, i32 {at}\nstore i32 %w{at}, ptr addrspace(1) %q{at}").unwrap();
            }
            body
        };
        let counts = [("ds_", 6), ("ds_load_2addr_b32", 2), ("ds_store_2addr_stride64_b32", 1), ("s_barrier", 0)];
        check("gfx1100", &through_lds(&[0, 33, 640, 1024, 2001, 2040]), &counts);
    }

    fn far_offsets_share_a_scalar_base() {
        let mut body = "%far = getelementptr inbounds i32, ptr addrspace(1) %in, i32 5000\n".to_owned();
        body += &copies("i32", ("far", 1), ("out", 1), &[0, 2, 4, 6]);
        check("gfx1100", &body, &[("v_add_co", 0), ("s_addc_u32", 1), ("global_load_b32", 4)]);
    }

    fn loops_with_a_known_count_are_unrolled() {
        check("gfx1100", &sum_loop(12), &[("s_cbranch", 0), ("global_load_b128", 3)]);
        check("gfx1100", &sum_loop(128), &[("s_cbranch", 1), ("global_load_b128", 8), ("v_lshlrev_b64", 0)]);
        check("gfx1100", &sum_loop(131), &[("s_cbranch", 1), ("global_load_b96", 1), ("global_load_b128", 8)]);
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

    fn an_index_stays_narrow_when_its_constant_becomes_an_offset() {
        let mut body = "%word = load i32, ptr addrspace(1) %in
            %row = and i32 %word, 255
            %column = srem i32 %word, 8
            %middle = getelementptr inbounds i32, ptr addrspace(1) %all, i32 64
            %s0 = add i32 %id, 1\n"
            .to_owned();
        for at in 0..4 {
            writeln!(body, "%c{at} = add nsw i32 %column, {}\n%i{at} = add nsw i32 %c{at}, %row
                %w{at} = sext i32 %i{at} to i64\n%p{at} = getelementptr inbounds i32, ptr addrspace(1) %middle, i64 %w{at}
                %x{at} = load i32, ptr addrspace(1) %p{at}\n%s{} = sub i32 %x{at}, %s{at}", 2 * at, at + 1).unwrap();
        }
        body += "store i32 %s4, ptr addrspace(1) %out";
        check("gfx1100", &body, &[("v_add_co_ci", 1), ("v_lshlrev_b64", 1)]);
    }

    fn a_fill_makes_its_data_once() {
        let body = "call void @llvm.memset.p1.i32(ptr addrspace(1) align 16 %out, i8 7, i32 64, i1 false)";
        check("gfx1030", body, &[("global_store_dwordx4", 4), ("v_mov_b32", 4)]);
        let stores = (0..16).map(|at| {
            format!("%p{at} = getelementptr inbounds i32, ptr addrspace(1) %out, i32 {at}\nstore i32 7, ptr addrspace(1) %p{at}\n")
        });
        check("gfx1030", &stores.collect::<String>(), &[("global_store_dwordx4", 4), ("v_mov_b32", 4)]);
    }

    fn a_pair_is_moved_at_once() {
        let body = "store <4 x i32> <i32 0, i32 0, i32 5, i32 0>, ptr addrspace(1) %out";
        check("gfx942", body, &[("v_mov_b64", 2), ("v_mov_b32", 0)]);
        check("gfx90a", body, &[("v_mov_b32", 4)]);
        let body = "store <4 x i32> <i32 0, i32 5, i32 -1, i32 0>, ptr addrspace(1) %out";
        check("gfx942", body, &[("v_mov_b32", 4)]);
    }

    fn spills_go_to_spare_agprs_and_then_to_memory() {
        let crowd = |tuples: u32| {
            let mut body = String::new();
            for at in 0..tuples {
                writeln!(body, "%p{at} = getelementptr inbounds <4 x i32>, ptr addrspace(1) %in, i32 {at}
                    %x{at} = load volatile <4 x i32>, ptr addrspace(1) %p{at}").unwrap();
            }
            for at in 0..tuples {
                writeln!(body, "%q{at} = getelementptr inbounds <4 x i32>, ptr addrspace(1) %out, i32 {}
                    %o{at} = load volatile <4 x i32>, ptr addrspace(1) %q{at}\n%y{at} = add <4 x i32> %o{at}, %x{at}
                    store volatile <4 x i32> %y{at}, ptr addrspace(1) %q{at}", at % 4).unwrap();
            }
            body
        };
        for target in ["gfx90a", "gfx942"] {
            let parked = check(target, &crowd(100), &[("scratch_", 0), ("buffer_", 0)]);
            assert!(parked.contains("v_accvgpr_read"), "{parked}");
            let program = Setup::new(target).compile(&parse(&kernel(&crowd(150)))).program;
            // Of 600 dwords, about 512 are in registers.
            assert!((88..=128).contains(&program.kernel("k").unwrap().vgpr_spills()));
            check(target, &crowd(150), &[]);
        }
        let program = Setup::new("gfx1100").compile(&parse(&kernel(&crowd(150)))).program;
        assert!((344..=384).contains(&program.kernel("k").unwrap().vgpr_spills()));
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
fn a_load_for_the_whole_wave_does_not_take_its_neighbour_along() {
    let module = parse(
        "define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
           %id = call i32 @llvm.amdgcn.workitem.id.x()
           %has_next = icmp ult i32 %id, 31
           br i1 %has_next, label %body, label %end
         body:
           %lane = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
           %at = getelementptr inbounds i32, ptr addrspace(1) %in, i32 %lane
           %after = getelementptr inbounds i32, ptr addrspace(1) %at, i32 1
           %own = load i32, ptr addrspace(1) %at
           %next = load i32, ptr addrspace(1) %after
           %read = call i32 @llvm.amdgcn.readlane.i32(i32 %own, i32 31)
           %last = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %read)
           %sum = add i32 %last, %next
           %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
           store i32 %sum, ptr addrspace(1) %to
           br label %end
         end:
           ret void
         }",
    );
    for setup in setups(&["gfx1030"]) {
        let (mut out, mut input) = (vec![0; 124], bytes_of_u32s(0..32));
        setup.compile(&module).run((1, 32), &mut [&mut out, &mut input], &[]);
        assert_eq!(out, bytes_of_u32s(32..63), "{setup}");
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
