//! One atomic for the wave, where its lanes share an address.

use std::fmt::Write;

use crate::support::{
    GENERATIONS, Setup, bytes_of_u32s, bytes_of_u64s, parse, random_numbers, setups, u32s, u64s,
};

const BOTH_SIZES: &[&str] = &["gfx900", "gfx1100", "gfx1100/64"];
const ITEMS: usize = 64;
const SYNC: &str = "syncscope(\"agent\") monotonic, !amdgpu.no.fine.grained.memory !{}";
/// The work-items that reach the atomics: all, a scattered odd number, some of the upper half, one and none.
const MASKS: [u64; 5] = [u64::MAX, 0x8421_f00d_0bad_c0d8, 0x0ff0_0000_0000_0000, 1 << 63, 0];

/// The operands are extended by their sign, which keeps their order as unsigned numbers too.
type Update = fn(i64, i64) -> i64;

const OPERATIONS: [(&str, Update); 9] = [
    ("add", i64::wrapping_add),
    ("sub", i64::wrapping_sub),
    ("and", |old, x| old & x),
    ("or", |old, x| old | x),
    ("xor", |old, x| old ^ x),
    ("min", i64::min),
    ("max", i64::max),
    ("umin", |old, x| (old as u64).min(x as u64) as i64),
    ("umax", |old, x| (old as u64).max(x as u64) as i64),
];

#[derive(Clone, Copy, Debug)]
struct Shape {
    bits: u32,
    in_lds: bool,
    is_used: bool,
    is_uniform: bool,
}

/// Applies each operation to its own cell, in the work-items of `%mask`.
fn kernel(Shape { bits, in_lds, is_used, is_uniform }: Shape) -> String {
    let (space, home) = if in_lds { (3, "@lds") } else { (1, "%cells") };
    let count = OPERATIONS.len();
    let copy = |name, from, to| match in_lds {
        true => format!(
            "%{name} = load <{count} x i64>, {from}, align 8\nstore <{count} x i64> %{name}, {to}, align 8
             fence syncscope(\"workgroup\") release\ncall void @llvm.amdgcn.s.barrier()
             fence syncscope(\"workgroup\") acquire"
        ),
        false => String::new(),
    };
    let (global, lds) = ("ptr addrspace(1) %cells", "ptr addrspace(3) @lds");
    let mut atomics = String::new();
    for (n, (op, _)) in OPERATIONS.iter().enumerate() {
        _ = writeln!(
            atomics,
            "%p{n} = getelementptr i64, ptr addrspace({space}) {home}, i32 {n}
             %old{n} = atomicrmw {op} ptr addrspace({space}) %p{n}, i{bits} %x {SYNC}"
        );
        if is_used {
            _ = writeln!(
                atomics,
                "%q{n} = getelementptr [{ITEMS} x i64], ptr addrspace(1) %olds, i32 {n}, i32 %id
                 store i{bits} %old{n}, ptr addrspace(1) %q{n}"
            );
        }
    }
    format!(
        "@lds = addrspace(3) global [{count} x i64] poison, align 8
         define amdgpu_kernel void @k(ptr addrspace(1) %cells, ptr addrspace(1) %olds, ptr addrspace(1) %xs,
                                      i64 %mask) {{
           %id = call i32 @llvm.amdgcn.workitem.id.x()
           %at = getelementptr i64, ptr addrspace(1) %xs, i32 {index}
           %x = load i{bits}, ptr addrspace(1) %at
           {copy_in}
           %wide = zext i32 %id to i64
           %shifted = lshr i64 %mask, %wide
           %is_on = trunc i64 %shifted to i1
           br i1 %is_on, label %on, label %end
         on:
           {atomics}
           br label %end
         end:
           fence syncscope(\"workgroup\") release
           call void @llvm.amdgcn.s.barrier()
           fence syncscope(\"workgroup\") acquire
           {copy_out}
           ret void
         }}",
        index = if is_uniform { "0" } else { "%id" },
        copy_in = copy("first", global, lds),
        copy_out = copy("last", lds, global),
    )
}

/// Only the rewrite counts lanes in these kernels.
fn is_combined(assembly: &str) -> bool {
    assembly.contains("v_mbcnt_lo")
}

fn check(setup: Setup, shape: Shape) {
    let compiled = setup.compile(&parse(&kernel(shape)));
    let is_expected = shape.is_uniform || !shape.is_used && !shape.in_lds;
    assert_eq!(is_combined(&compiled.assembly()), is_expected, "{setup} {shape:?}");
    let signed = |value: u64| (value << (64 - shape.bits)) as i64 >> (64 - shape.bits);
    for (seed, mask) in (0..).zip(MASKS) {
        let mut random = random_numbers(seed);
        let first: Vec<u64> = random.by_ref().take(OPERATIONS.len()).collect();
        let xs: Vec<u64> = random.take(ITEMS).collect();
        let (mut cells, mut olds) = (bytes_of_u64s(first.clone()), vec![0; 8 * ITEMS * OPERATIONS.len()]);
        let buffers = &mut [&mut cells, &mut olds, &mut bytes_of_u64s(xs.clone())];
        compiled.run((1, ITEMS as u32), buffers, &[&mask.to_le_bytes()]);
        let (cells, olds) = (u64s(&cells), u64s(&olds));
        for (n, (op, update)) in OPERATIONS.iter().enumerate() {
            // Either of two waves may come first.
            let matches_from = |start: usize| {
                let (mut cell, mut agrees) = (signed(first[n]), true);
                for item in (start..ITEMS).chain(0..start).filter(|item| mask >> item & 1 == 1) {
                    agrees &= !shape.is_used || signed(olds[n * ITEMS + item]) == cell;
                    cell = signed(update(cell, signed(xs[if shape.is_uniform { 0 } else { item }])) as u64);
                }
                agrees && signed(cells[n]) == cell
            };
            assert!(matches_from(0) || matches_from(32), "{setup} {shape:?} {op} {mask:#x}");
        }
    }
}

fn shapes(is_uniform: bool) -> impl Iterator<Item = Shape> {
    (0..8).map(move |n| Shape { bits: 32 << (n & 1), in_lds: n & 2 != 0, is_used: n & 4 != 0, is_uniform })
}

#[test]
fn uniform_operands_act_as_if_the_lanes_went_in_order() {
    setups(GENERATIONS).for_each(|setup| shapes(true).for_each(|shape| check(setup, shape)));
}

#[test]
fn divergent_operands_are_reduced_for_global_memory_if_nothing_is_read() {
    setups(GENERATIONS).for_each(|setup| shapes(false).for_each(|shape| check(setup, shape)));
}

/// A kernel whose work-item `%id` goes round a loop `%id % 4 + 1` times, with `%i` from 0.
fn uneven_loop(inside: &str, after: &str) -> String {
    format!(
        "define amdgpu_kernel void @k(ptr addrspace(1) %cells, ptr addrspace(1) %out) {{
         entry:
           %id = call i32 @llvm.amdgcn.workitem.id.x()
           %last = urem i32 %id, 4
           %mine = getelementptr i32, ptr addrspace(1) %out, i32 %id
           br label %loop
         loop:
           %i = phi i32 [0, %entry], [%next, %loop]
           %p = getelementptr i32, ptr addrspace(1) %cells, i32 %i
           %next = add i32 %i, 1
           {inside}
           %again = icmp ult i32 %i, %last
           br i1 %again, label %loop, label %end
         end:
           {after}
           store i32 %old, ptr addrspace(1) %mine
           ret void
         }}"
    )
}

/// The four cells, and what each of 32 work-items read last.
fn run_uneven_loop(setup: Setup, inside: &str, after: &str) -> (Vec<u32>, Vec<u32>) {
    let (mut cells, mut out) = (bytes_of_u32s([0; 4]), bytes_of_u32s([0; 32]));
    setup.compile(&parse(&uneven_loop(inside, after))).run((1, 32), &mut [&mut cells, &mut out], &[]);
    (u32s(&cells), u32s(&out))
}

#[test]
fn each_iteration_counts_the_lanes_that_are_left() {
    let atomic = format!("%old = atomicrmw add ptr addrspace(1) %p, i32 1 {SYNC}");
    for setup in setups(BOTH_SIZES) {
        let ranks = (0..32).map(|id| id / 4 * (4 - id % 4)).collect();
        assert_eq!(run_uneven_loop(setup, &atomic, ""), (vec![32, 24, 16, 8], ranks), "{setup}");
    }
}

#[test]
fn what_leaves_a_divergent_loop_is_not_uniform() {
    for setup in setups(BOTH_SIZES) {
        let by_address = format!("%old = atomicrmw add ptr addrspace(1) %p, i32 1 {SYNC}");
        assert_eq!(run_uneven_loop(setup, "", &by_address).0, [8; 4], "{setup}");
        let by_operand = format!("%old = atomicrmw add ptr addrspace(1) %cells, i32 %next {SYNC}");
        assert_eq!(run_uneven_loop(setup, "", &by_operand).0, [80, 0, 0, 0], "{setup}");
    }
}

fn assembly_of(convention: &str, body: &str) -> String {
    let text =
        format!("define {convention} void @k(ptr addrspace(1) inreg %p, i32 %x) {{\n{body}\nret void\n}}");
    Setup::new("gfx1100").compile(&parse(&text)).assembly()
}

#[test]
fn only_the_first_lane_does_the_atomic() {
    for convention in ["amdgpu_kernel", "amdgpu_cs", "amdgpu_gfx"] {
        let assembly = assembly_of(convention, &format!("atomicrmw add ptr addrspace(1) %p, i32 1 {SYNC}"));
        let (before, after) = assembly.split_once("global_atomic_add").unwrap();
        let (_, guard) = before.split_once("v_mbcnt_lo").expect(&assembly);
        assert!(guard.contains("exec") || guard.contains("v_cmpx"), "{assembly}");
        assert!(before.contains("s_bcnt1") && !after.contains("global_atomic"), "{assembly}");
    }
}

#[test]
fn some_atomics_are_left_alone() {
    let add = format!("%old = atomicrmw add ptr addrspace(1) %p, i32 1 {SYNC}");
    let guarded = format!(
        "%id = call i32 @llvm.amdgcn.workitem.id.x()\n%is_first = icmp eq i32 %id, 0
         br i1 %is_first, label %first, label %end\nfirst:\n{add}\nbr label %end\nend:"
    );
    let strict = format!(
        "{add}\n%all = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %old)\nstore i32 %all, ptr addrspace(1) %p"
    );
    let scattered =
        format!("%q = getelementptr i32, ptr addrspace(1) %p, i32 %x\n{}", add.replace("%p", "%q"));
    for (convention, body) in [
        ("amdgpu_ps", &add),
        ("amdgpu_kernel", &add.replace("atomicrmw", "atomicrmw volatile")),
        ("amdgpu_kernel", &add.replace("add ptr", "xchg ptr")),
        ("amdgpu_kernel", &guarded),
        ("amdgpu_cs", &strict),
        ("amdgpu_cs", &scattered),
    ] {
        assert!(!is_combined(&assembly_of(convention, body)), "{convention}: {body}");
    }
}
