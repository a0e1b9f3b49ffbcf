//! Accesses to memory merge and change their order only where no result can tell.

use std::fmt::Write;

use crate::quality::check;
use crate::support::{bytes_of_u32s, parse, random_numbers, setups, suite};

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

    fn loads_pass_the_stores_that_they_cannot_overlap() {
        // Element `at` is loaded from `%from`, and then stored to `%to`, `shift` elements further on.
        let one_by_one = |from: &str, to: &str, space: u32, shift: u32| {
            let step = |at: u32| format!(
                "%p{at} = getelementptr inbounds i32, ptr addrspace({space}) {from}, i32 {at}
                 %q{at} = getelementptr inbounds i32, ptr addrspace({space}) {to}, i32 {}
                 %x{at} = load i32, ptr addrspace({space}) %p{at}
                 %y{at} = add i32 %x{at}, %id
                 store i32 %y{at}, ptr addrspace({space}) %q{at}\n", at + shift);
            (0..4).map(step).collect::<String>()
        };
        let merged = [("global_load_b128", 1), ("global_store_b128", 1)];
        check("gfx1100", &one_by_one("%out", "%out", 1, 0), &merged);
        check("gfx1100", &one_by_one("%out", "%out", 1, 4), &merged);
        let other_object = format!("{}store i32 0, ptr addrspace(1) %in", one_by_one("%in", "%out", 1, 0));
        check("gfx1100", &other_object, &merged);
        for shift in 1..4 {
            let unknown = format!("%bit = and i32 %id, 1\n%near = getelementptr i32, ptr addrspace(1) %out, i32 %bit
                {}", one_by_one("%out", "%near", 1, shift));
            check("gfx1100", &unknown, &[("global_load_b32", 4)]);
            for target in ["gfx900", "gfx1100"] {
                check(target, &one_by_one("%out", "%out", 1, shift), &[]);
            }
        }
        let strided = (0..4).map(|at| format!("%p{at} = getelementptr [2 x i32], ptr addrspace(1) %out, i32 {at}
            %x{at} = load i32, ptr addrspace(1) %p{at}\n%y{at} = add i32 %x{at}, %id\nstore i32 %y{at}, ptr addrspace(1) %p{at}\n"));
        let assembly = check("gfx1100", &strided.collect::<String>(), &[]);
        assert!(assembly.rfind("global_load") < assembly.find("global_store"), "{assembly}");
    }

    fn a_load_stays_behind_a_store_that_merges_downwards() {
        let body = "%p1 = getelementptr i32, ptr addrspace(1) %out, i32 1
            %p2 = getelementptr i32, ptr addrspace(1) %out, i32 2
            %p3 = getelementptr i32, ptr addrspace(1) %out, i32 3
            %big = mul i32 %id, 77777
            store i32 %big, ptr addrspace(1) %p2
            %first = load i32, ptr addrspace(1) %out
            store i32 %id, ptr addrspace(1) %p3
            %pair = load <2 x i32>, ptr addrspace(1) %p1, align 4
            %second = extractelement <2 x i32> %pair, i32 1
            %r = xor i32 %first, %second
            store i32 %r, ptr addrspace(1) %out";
        check("gfx1100", body, &[]);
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
fn a_load_of_any_width_that_inactive_lanes_need_in_any_way_stays_apart() {
    let quads = "%lent = call i32 @llvm.amdgcn.wqm.i32(i32 %own)";
    let choice = "%read = call i32 @llvm.amdgcn.readlane.i32(i32 %own, i32 3)
        %is_ten = icmp eq i32 %read, 10
        %chosen = select i1 %is_ten, i32 100, i32 %other
        %lent = call i32 @llvm.amdgcn.strict.wqm.i32(i32 %chosen)";
    let cases = [(quads, [15, 17, 19]), (choice, [108, 109, 110])];
    for ((lend, expected), bytes) in cases.into_iter().flat_map(|case| [(case, 2), (case, 4)]) {
        let (ty, widen) = if bytes == 2 { ("i16", "zext") } else { ("i32", "bitcast") };
        let module = parse(&format!(
            "define i32 @f(ptr addrspace(1) inreg %in, i32 inreg %other) noinline convergent {{
               %lane = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
               %at = getelementptr inbounds {ty}, ptr addrspace(1) %in, i32 %lane
               %after = getelementptr inbounds {ty}, ptr addrspace(1) %at, i32 1
               %first = load {ty}, ptr addrspace(1) %at
               %second = load {ty}, ptr addrspace(1) %after
               %own = {widen} {ty} %first to i32
               %next = {widen} {ty} %second to i32
               {lend}
               %sum = add i32 %lent, %next
               ret i32 %sum
             }}
             define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %other) {{
               %id = call i32 @llvm.amdgcn.workitem.id.x()
               %has_next = icmp ult i32 %id, 3
               br i1 %has_next, label %body, label %end
             body:
               %sum = call i32 @f(ptr addrspace(1) inreg %in, i32 inreg %other)
               %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
               store i32 %sum, ptr addrspace(1) %to
               br label %end
             end:
               ret void
             }}"
        ));
        for setup in setups(&["gfx1100"]) {
            let mut input =
                (7..11u32).flat_map(|value| value.to_le_bytes().into_iter().take(bytes)).collect();
            let mut out = vec![0; 12];
            setup.compile(&module).run((1, 4), &mut [&mut out, &mut input], &[&[0; 4]]);
            assert_eq!(out, bytes_of_u32s(expected), "{setup} {ty}");
        }
    }
}

/// Loads and stores of every width, through pointers that may overlap and pointers that cannot.
fn random_accesses(seed: u64) -> String {
    let mut numbers = random_numbers(seed);
    let mut below = |end: usize| numbers.next().unwrap() as usize % end;
    let mut body = "%slot = alloca [16 x i32], align 16, addrspace(5)
        %next = alloca [16 x i32], align 16, addrspace(5)
        %tile = getelementptr [16 x i32], ptr addrspace(3) @lds, i32 %id
        %more = getelementptr [16 x i32], ptr addrspace(3) @other, i32 %id
        %bit = and i32 %id, 1
        %start = load <16 x i32>, ptr addrspace(1) %in
        %sum0 = add i32 %id, 1\n"
        .to_owned();
    let objects = [("in", 1), ("out", 1), ("tile", 3), ("more", 3), ("slot", 5), ("next", 5)];
    for (name, space) in objects {
        writeln!(
            body,
            "store <16 x i32> %start, ptr addrspace({space}) %{name}, align 16
             %{name}.near = getelementptr i32, ptr addrspace({space}) %{name}, i32 %bit
             %{name}.flat = addrspacecast ptr addrspace({space}) %{name}.near to ptr
             store volatile i32 %id, ptr addrspace({space}) %{name}.near"
        )
        .unwrap();
    }
    let (first, steps) = (below(3) * 2, 40);
    for at in 0..steps {
        let (name, space) = objects[if below(8) == 0 { below(6) } else { first + below(4) / 3 }];
        let (suffix, space) = match below(16) {
            0 => (".flat", 0),
            1..4 => (".near", space),
            _ => ("", space),
        };
        let bytes = [1, 2, 4, 4, 4, 4, 4, 8][below(8)];
        let (ty, offset) = (format!("i{}", 8 * bytes), below(32 / bytes) * bytes);
        let place = format!("ptr addrspace({space}) %p{at}, align {}", bytes.min(4));
        let resize = |is_to_dword| match bytes.cmp(&4) {
            std::cmp::Ordering::Equal => "bitcast",
            order if order.is_lt() == is_to_dword => "zext",
            _ => "trunc",
        };
        writeln!(
            body,
            "%p{at} = getelementptr inbounds i8, ptr addrspace({space}) %{name}{suffix}, i32 {offset}"
        )
        .unwrap();
        let (next, stored) = (at + 1, below(at + 1));
        body += &if below(2) == 0 {
            format!(
                "%v{at} = load {ty}, {place}\n%w{at} = {} {ty} %v{at} to i32
                 %m{at} = mul i32 %sum{at}, 31\n%sum{next} = add i32 %m{at}, %w{at}\n",
                resize(true)
            )
        } else {
            format!(
                "%v{at} = {} i32 %sum{stored} to {ty}\nstore {ty} %v{at}, {place}\n%sum{next} = xor i32 %sum{at}, {next}\n",
                resize(false)
            )
        };
    }
    body += &format!("%all0 = insertelement <16 x i32> %start, i32 %sum{steps}, i32 15\n");
    for (at, (name, space)) in objects.into_iter().enumerate() {
        writeln!(
            body,
            "%end{at} = load <16 x i32>, ptr addrspace({space}) %{name}, align 16
             %twice{at} = add <16 x i32> %all{at}, %all{at}\n%all{} = sub <16 x i32> %twice{at}, %end{at}",
            at + 1
        )
        .unwrap();
    }
    body + "store <16 x i32> %all6, ptr addrspace(1) %out"
}

#[test]
fn random_accesses_keep_their_effects() {
    let count = std::env::var("PROPTEST_CASES").map_or(120, |count| count.parse().unwrap());
    for (seed, target) in (0..count).zip(["gfx1100", "gfx900", "gfx942", "gfx700"].into_iter().cycle()) {
        check(target, &random_accesses(seed), &[]);
    }
}
