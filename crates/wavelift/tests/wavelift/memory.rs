//! Loads, stores, arguments, variables and spills.

use std::fmt::Write;

use wavelift::OptLevel;

use crate::support::{GENERATIONS, Setup, bytes_of_u32s, parse, random_numbers, setups, suite, u32s};

const ITEMS: u32 = 40;

/// Types of every size that has an instruction and some that have none, each with its size and an alignment.
const ACCESSES: [(&str, u32, u32); 12] = [
    ("i8", 1, 1),
    ("half", 2, 2),
    ("i32", 4, 4),
    ("double", 8, 8),
    ("<3 x i32>", 12, 16),
    ("<4 x float>", 16, 16),
    ("<7 x i8>", 7, 1),
    ("i48", 6, 2),
    ("<5 x i16>", 10, 4),
    ("{ i16, i8, i8, i32 }", 8, 4),
    ("<{ i8, i64, <3 x i32> }>", 21, 4),
    ("<8 x i32>", 32, 8),
];
const SLOT: u32 = 32;
const ROW: u32 = SLOT * ACCESSES.len() as u32;

/// Copies each access of a row from `%in` to `%out` through `%middle`, which `set_up` makes from `%row`.
fn copier(middle: &str, set_up: &str) -> String {
    let mut text = format!(
        "@shared = addrspace(3) global [{} x i8] poison, align 16
        define amdgpu_kernel void @k(ptr addrspace(1) %outs, ptr addrspace(1) %ins, i32 %zero) {{
          %stack = alloca [{ROW} x i8], align 16, addrspace(5)
          %item = call i32 @llvm.amdgcn.workitem.id.x()
          %row = mul i32 %item, {ROW}
          %in = getelementptr i8, ptr addrspace(1) %ins, i32 %row
          %out = getelementptr i8, ptr addrspace(1) %outs, i32 %row
          %lds = getelementptr i8, ptr addrspace(3) @shared, i32 %row
          %none = and i32 %item, %zero
          %private = getelementptr i8, ptr addrspace(5) %stack, i32 %none
          {set_up}\n",
        ITEMS * ROW
    );
    let global = "ptr addrspace(1)";
    for (pass, (from, to)) in
        [((global, "%in"), (middle, "%middle")), ((middle, "%middle"), (global, "%out"))].iter().enumerate()
    {
        for (at, (ty, _, align)) in (0..).zip(ACCESSES) {
            let (offset, name) = (at * SLOT, format!("%v{pass}.{at}"));
            writeln!(
                text,
                "{name}.from = getelementptr inbounds i8, {0} {1}, i32 {offset}
                {name}.to = getelementptr inbounds i8, {2} {3}, i32 {offset}
                {name} = load volatile {ty}, {0} {name}.from, align {align}
                store {ty} {name}, {2} {name}.to, align {align}",
                from.0, from.1, to.0, to.1
            )
            .unwrap();
        }
    }
    text + "ret void\n}"
}

fn check_copier(setups: impl Iterator<Item = Setup>, middle: &str, set_up: &str) {
    let module = parse(&copier(middle, set_up));
    let input: Vec<u8> = random_numbers(3).map(|number| number as u8).take((ITEMS * ROW) as usize).collect();
    let is_copied = |at: u32| at % SLOT < ACCESSES[(at % ROW / SLOT) as usize].1;
    let expected: Vec<u8> =
        (0..).zip(&input).map(|(at, &byte)| if is_copied(at) { byte } else { 0 }).collect();
    for setup in setups {
        let mut out = vec![0; input.len()];
        setup.compile(&module).run((1, ITEMS), &mut [&mut out, &mut input.clone()], &[&[0; 4]]);
        assert!(out == expected, "{setup} through {middle}");
    }
}

/// A kernel in which `count` values of the given index are all live at once.
fn crowded(count: u32, index: &str, attributes: &str) -> String {
    let mut text = format!(
        "define amdgpu_kernel void @k(ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %in) {attributes} {{
          %i = call i32 @llvm.amdgcn.{index}.id.x()
          %base = getelementptr i32, ptr addrspace(1) %in, i32 %i
          %s0 = add i32 0, 0\n"
    );
    for at in 0..count {
        writeln!(text, "%p{at} = getelementptr i32, ptr addrspace(1) %base, i32 {at}\n%v{at} = load i32, ptr addrspace(1) %p{at}").unwrap();
    }
    for (step, at) in (0..count).chain(0..count).enumerate() {
        writeln!(text, "%t{step} = mul i32 %s{step}, 3\n%s{} = xor i32 %t{step}, %v{at}", step + 1).unwrap();
    }
    text + &format!(
        "%at = getelementptr i32, ptr addrspace(1) %out, i32 %i\nstore i32 %s{}, ptr addrspace(1) %at\nret void\n}}",
        2 * count
    )
}

/// What a work-item of [`crowded`] makes of its values.
fn crowded_result(values: &[u32]) -> u32 {
    values.iter().chain(values).fold(0, |sum, value| sum.wrapping_mul(3) ^ value)
}

suite! {
    fn every_size_goes_through_lds_and_scratch() {
        check_copier(setups(GENERATIONS), "ptr addrspace(3)", "%middle = bitcast ptr addrspace(3) %lds to ptr addrspace(3)");
        check_copier(setups(GENERATIONS), "ptr addrspace(5)", "%middle = bitcast ptr addrspace(5) %private to ptr addrspace(5)");
    }

    fn an_offset_is_not_folded_on_a_promise_that_says_too_little() {
        let outside_the_lds = "%start = addrspacecast ptr addrspace(3) @shared to ptr
            %never = icmp eq i32 %zero, 77
            %generic = addrspacecast ptr addrspace(1) %out to ptr
            %flat = select i1 %never, ptr %generic, ptr %start
            store volatile i8 7, ptr addrspace(3) @shared
            %base = getelementptr i8, ptr %flat, i32 %before
            %at = getelementptr nuw i8, ptr %base, i64 16
            %found = load volatile i8, ptr %at";
        let frozen = "store volatile i8 7, ptr addrspace(5) %stack
            %wrapped = add nuw i32 %before, 16
            %index = freeze i32 %wrapped
            %is.first = icmp eq i32 %index, 0
            br i1 %is.first, label %first, label %end
          first:
            %at = getelementptr i8, ptr addrspace(5) %stack, i32 %index
            %found = load volatile i8, ptr addrspace(5) %at";
        for body in [outside_the_lds, frozen] {
            let module = parse(&format!(
                "@shared = addrspace(3) global [64 x i8] poison
                define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %zero) {{
                  %stack = alloca [256 x i8], addrspace(5)
                  %item = call i32 @llvm.amdgcn.workitem.id.x()
                  %before = sub i32 %item, 16
                  {body}
                  store i8 %found, ptr addrspace(1) %out
                  br label %end
                end:
                  ret void
                }}"
            ));
            for setup in setups(&GENERATIONS[1..]) {
                let mut out = vec![0];
                setup.compile(&module).run((1, 1), &mut [&mut out], &[&[0; 4]]);
                assert_eq!(out, [7], "{setup}: {body}");
            }
        }
    }

    fn a_pointer_that_was_an_integer_reaches_another_object() {
        let module = parse(
            "@a = addrspace(3) global [4 x i32] poison
            @b = addrspace(3) global [4 x i32] poison
            define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %zero) {
              store i32 1, ptr addrspace(3) @b
              %a = ptrtoint ptr addrspace(3) @a to i32
              %b = ptrtoint ptr addrspace(3) @b to i32
              %distance = sub i32 %b, %a
              %offset = add i32 %distance, %zero
              %strayed = getelementptr i8, ptr addrspace(3) @a, i32 %offset
              %address = ptrtoint ptr addrspace(3) %strayed to i32
              %pointer = inttoptr i32 %address to ptr addrspace(3)
              store i32 2, ptr addrspace(3) %pointer
              %found = load i32, ptr addrspace(3) @b
              store i32 %found, ptr addrspace(1) %out
              ret void
            }",
        );
        for setup in setups(&GENERATIONS[1..]) {
            let mut out = vec![0; 4];
            setup.compile(&module).run((1, 1), &mut [&mut out], &[&[0; 4]]);
            assert_eq!(u32s(&out), [2], "{setup}");
        }
    }

    fn flat_pointers_reach_lds_and_scratch() {
        let either = "%a = addrspacecast ptr addrspace(3) %lds to ptr
            %b = addrspacecast ptr addrspace(5) %private to ptr
            %odd = trunc i32 %item to i1
            %middle = select i1 %odd, ptr %a, ptr %b";
        check_copier(setups(&GENERATIONS[1..]), "ptr", either);
    }

    fn arguments_of_any_size_and_constant_tables_are_read_by_the_scalar_unit() {
        let module = parse(
            "@table = internal addrspace(4) constant [4 x i32] [i32 11, i32 22, i32 33, i32 44]
            define amdgpu_kernel void @k(ptr addrspace(1) %out, i8 %a, i16 %b, i1 %c, <2 x i64> %d, <16 x i32> %e, <8 x i32> %f) {
              %entry = getelementptr [4 x i32], ptr addrspace(4) @table, i32 0, i8 %a
              %v0 = load i32, ptr addrspace(4) %entry
              %v1 = sext i16 %b to i32
              %v2 = select i1 %c, i32 5, i32 6
              %wide = extractelement <2 x i64> %d, i32 1
              %v3 = trunc i64 %wide to i32
              %v4 = extractelement <16 x i32> %e, i32 15
              %v5 = extractelement <8 x i32> %f, i32 7
              %w0 = insertelement <6 x i32> poison, i32 %v0, i32 0
              %w1 = insertelement <6 x i32> %w0, i32 %v1, i32 1
              %w2 = insertelement <6 x i32> %w1, i32 %v2, i32 2
              %w3 = insertelement <6 x i32> %w2, i32 %v3, i32 3
              %w4 = insertelement <6 x i32> %w3, i32 %v4, i32 4
              %w5 = insertelement <6 x i32> %w4, i32 %v5, i32 5
              store <6 x i32> %w5, ptr addrspace(1) %out
              ret void
            }",
        );
        for setup in setups(GENERATIONS) {
            let (compiled, mut out) = (setup.compile(&module), vec![0; 24]);
            let [d, e, f] = [100..104, 200..216, 300..308].map(bytes_of_u32s);
            compiled.run((1, 1), &mut [&mut out], &[&[2], &(-7i16).to_le_bytes(), &[1], &d, &e, &f]);
            assert_eq!(u32s(&out), [33, -7i32 as u32, 5, 102, 215, 307], "{setup}");
            assert!(compiled.assembly().lines().all(|line| !line.contains("_load_") || line.contains("\ts_load")), "{setup}");
        }
    }

    fn waves_of_a_workgroup_meet_at_a_barrier() {
        let module = parse(
            r#"@shared = addrspace(3) global [256 x i32] poison
            define amdgpu_kernel void @k(ptr addrspace(1) %out) {
              %item = call i32 @llvm.amdgcn.workitem.id.x()
              %mine = getelementptr i32, ptr addrspace(3) @shared, i32 %item
              store i32 %item, ptr addrspace(3) %mine
              fence syncscope("workgroup") release
              call void @llvm.amdgcn.s.barrier()
              fence syncscope("workgroup") acquire
              %other = sub i32 255, %item
              %theirs = getelementptr i32, ptr addrspace(3) @shared, i32 %other
              %value = load i32, ptr addrspace(3) %theirs
              %at = getelementptr i32, ptr addrspace(1) %out, i32 %item
              store i32 %value, ptr addrspace(1) %at
              ret void
            }"#,
        );
        for setup in setups(GENERATIONS) {
            let mut out = vec![0; 1024];
            setup.compile(&module).run((1, 256), &mut [&mut out], &[]);
            assert_eq!(out, bytes_of_u32s((0..256).rev()), "{setup}");
        }
    }

    fn values_that_do_not_fit_are_spilled_and_come_back() {
        const COUNT: u32 = 140;
        let input: Vec<u32> = random_numbers(4).map(|number| number as u32).take(COUNT as usize + 3).collect();
        let expected: Vec<u32> = input.windows(COUNT as usize).map(crowded_result).collect();
        for (index, launch) in [("workitem", (1, 4)), ("workgroup", (4, 1))] {
            let module = parse(&crowded(COUNT, index, r#""amdgpu-num-vgpr"="24""#));
            for setup in setups(GENERATIONS) {
                let (compiled, mut out) = (setup.compile(&module), vec![0; 16]);
                compiled.run(launch, &mut [&mut out, &mut bytes_of_u32s(input.clone())], &[]);
                assert_eq!(u32s(&out), expected, "{setup}");
                let kernel = compiled.program.kernel("k").unwrap();
                let spills = if index == "workitem" { kernel.vgpr_spills() } else { kernel.sgpr_spills() };
                assert!(spills > 0 && kernel.vgprs() <= 24, "{setup}: {spills} spills, {} VGPRs", kernel.vgprs());
            }
        }
    }

    fn spills_beyond_the_reach_of_an_offset_come_back_without_optimisation() {
        const COUNT: u32 = 2200;
        let input: Vec<u32> = random_numbers(5).map(|number| number as u32).take(COUNT as usize + 3).collect();
        let expected: Vec<u32> = input.windows(COUNT as usize).map(crowded_result).collect();
        let module = parse(&crowded(COUNT, "workitem", ""));
        for &name in GENERATIONS {
            let (setup, mut out) = (Setup { level: OptLevel::O0, ..Setup::new(name) }, vec![0; 16]);
            setup.compile(&module).run((1, 4), &mut [&mut out, &mut bytes_of_u32s(input.clone())], &[]);
            assert_eq!(u32s(&out), expected, "{setup}");
        }
    }

    fn a_store_does_not_overtake_a_scalar_load_of_the_same_memory() {
        let module = parse(
            "define amdgpu_kernel void @k(ptr addrspace(1) %cell, ptr addrspace(1) %out) {
              %old = load i32, ptr addrspace(1) %cell
              store i32 5, ptr addrspace(1) %cell
              store i32 %old, ptr addrspace(1) %out
              ret void
            }",
        );
        let assembly = Setup::new("gfx1200").compile(&module).assembly();
        let (before_store, _) = assembly.split_once("global_store").unwrap();
        assert!(before_store.rsplit_once("s_load_b32").unwrap().1.contains("s_wait_kmcnt"), "{assembly}");
    }

    fn a_release_does_not_overtake_a_scalar_load() {
        let store = |ordering| format!("store atomic i32 1, ptr addrspace(3) %flag syncscope(\"workgroup\") {ordering}, align 4");
        for release in [store("release"), format!("fence syncscope(\"workgroup\") release\n{}", store("monotonic"))] {
            let module = parse(&format!(
                "define amdgpu_kernel void @k(ptr addrspace(1) %cell, ptr addrspace(3) %flag) {{
                  %old = load i32, ptr addrspace(1) %cell
                  {release}
                  store i32 %old, ptr addrspace(1) %cell
                  ret void
                }}"
            ));
            let assembly = Setup { level: wavelift::OptLevel::O0, ..Setup::new("gfx1200") }.compile(&module).assembly();
            let (before_store, _) = assembly.split_once("ds_store").unwrap();
            assert!(before_store.rsplit_once("s_load_b32").unwrap().1.contains("s_wait_kmcnt"), "{assembly}");
        }
    }

    fn waits_count_the_loads_that_may_stay_in_flight() {
        let apart = crowded(4, "workitem", "").replace("i32, ptr addrspace(1) %base", "i64, ptr addrspace(1) %base");
        let assembly = Setup::new("gfx1100").compile(&parse(&apart)).assembly();
        assert!(assembly.contains("s_waitcnt vmcnt(2)"), "{assembly}");
    }
}
