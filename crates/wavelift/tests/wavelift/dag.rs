//! The `dag` selector's graphs, combines and order.

use wavelift::inspect::{Form, Observer};
use wavelift::{Compiler, Module, OptLevel, Selector};

use crate::support::{Setup, bytes_of_u32s, parse, random_numbers, u32s};

const LANES: u32 = 64;

/// At `-O0`, so that nothing is simplified before selection.
fn setup() -> Setup {
    Setup { selector: Selector::Dag, level: OptLevel::O0, ..Setup::new("gfx900") }
}

/// A kernel whose `body` makes `%r` from `%x` and `%y`. They are at `%px` and `%py`, and it goes to `%pr`.
fn kernel(body: &str) -> Module {
    parse(&format!(
        "define amdgpu_kernel void @k(ptr addrspace(1) %xs, ptr addrspace(1) %ys, ptr addrspace(1) %rs, i32 %n) {{
           %id = call i32 @llvm.amdgcn.workitem.id.x()
           %px = getelementptr i32, ptr addrspace(1) %xs, i32 %id
           %py = getelementptr i32, ptr addrspace(1) %ys, i32 %id
           %pr = getelementptr i32, ptr addrspace(1) %rs, i32 %id
           %x = load i32, ptr addrspace(1) %px
           %y = load i32, ptr addrspace(1) %py
           {}
           store i32 %r, ptr addrspace(1) %pr
           ret void
         }}
         declare i32 @llvm.amdgcn.workitem.id.x()",
        body.replace(';', "\n")
    ))
}

/// Runs `body` with `%n` at 5, compares it with `expected`, and gives the assembly.
#[track_caller]
fn check(body: &str, expected: impl Fn(u32, u32) -> u32) -> String {
    let compiled = setup().compile(&kernel(body));
    let [xs, ys] =
        [1, 2].map(|seed| Vec::from_iter(random_numbers(seed).take(LANES as usize).map(|n| n as u32)));
    let mut results = vec![0; 4 * LANES as usize];
    let [mut x_bytes, mut y_bytes] = [xs.clone(), ys.clone()].map(bytes_of_u32s);
    compiled.run((1, LANES), &mut [&mut x_bytes, &mut y_bytes, &mut results], &[&5u32.to_le_bytes()]);
    assert_eq!(u32s(&results), Vec::from_iter(xs.iter().zip(&ys).map(|(&x, &y)| expected(x, y))), "{body}");
    compiled.assembly()
}

/// The edges of one kind in the covered graphs, each as the instructions at its ends.
fn edges(body: &str, kind: &str) -> Vec<(String, String)> {
    let mut compiler = Compiler::new(setup().target).with_opt_level(OptLevel::O0);
    let drawing = Observer::default().print(&mut compiler, &kernel(body), Form::Dag, None).unwrap();
    assert!(drawing.starts_with("digraph \"k\" {") && drawing.ends_with("}\n"), "{drawing}");
    let mnemonic = |node: &str| {
        let (_, label) = drawing.split_once(&format!("    {node} [label=\"")).unwrap();
        let text = label.split('"').next().unwrap();
        text.rsplit(" = ").next().unwrap().split(' ').next().unwrap().to_lowercase()
    };
    let wanted =
        drawing.lines().filter(|line| line.contains("covered") && line.contains(&format!("class={kind}")));
    let words = wanted.map(|line| Vec::from_iter(line.split_whitespace()));
    words.map(|words| (mnemonic(words[0]), mnemonic(words[2]))).collect()
}

fn count(edges: &[(String, String)], from: &str, to: &str) -> usize {
    edges.iter().filter(|edge| edge.0.starts_with(from) && edge.1.starts_with(to)).count()
}

#[test]
fn values_flow_along_edges() {
    let values = edges("%r = xor i32 %x, %y", "value");
    assert_eq!((count(&values, "global_load", "v_xor"), count(&values, "v_xor", "global_store")), (2, 1));
}

#[test]
fn chains_order_loads_against_stores_but_not_each_other() {
    let body = "store i32 %x, ptr addrspace(1) %py; %z = load i32, ptr addrspace(1) %px; %r = xor i32 %z, %y";
    let chains = edges(body, "chain");
    assert_eq!(count(&chains, "global_load", "global_load"), 0);
    assert_eq!(count(&chains, "global_load", "global_store"), 3);
    assert_eq!(count(&chains, "global_store", "global_load"), 1);
    assert_eq!(count(&chains, "global_store", "end"), 1);
}

#[test]
fn glue_binds_the_condition_flag_to_its_reader() {
    let body = "%c = icmp ult i32 %n, 9; %s = select i1 %c, i32 %n, i32 77; %r = add i32 %x, %s;
                br i1 %c, label %then, label %done; then:; store i32 0, ptr addrspace(1) %py; br label %done; done:";
    let glue = edges(body, "glue");
    assert_eq!((count(&glue, "s_cmp", "s_cselect"), count(&glue, "s_cmp", "branch_flag")), (1, 1));
    check(body, |x, _| x.wrapping_add(5));
}

#[test]
fn equal_nodes_are_shared_whichever_way_round_their_operands_are() {
    let body = "%a = mul i32 %x, %y; %b = mul i32 %y, %x; %r = add i32 %a, %b";
    let assembly = check(body, |x, y| x.wrapping_mul(y).wrapping_mul(2));
    assert_eq!(assembly.matches("v_mul_lo").count(), 1);
}

#[test]
fn loads_are_shared_only_between_the_same_writes() {
    let loads = |body, expected: fn(u32, u32) -> u32| check(body, expected).matches("global_load").count();
    assert_eq!(
        loads("%z = load i32, ptr addrspace(1) %px; %r = add i32 %x, %z", |x, _| x.wrapping_mul(2)),
        1
    );
    let volatile = "%z = load volatile i32, ptr addrspace(1) %px; %r = add i32 %x, %z";
    assert_eq!(loads(volatile, |x, _| x.wrapping_mul(2)), 2);
    let overwritten =
        "store i8 0, ptr addrspace(1) %px; %z = load i32, ptr addrspace(1) %px; %r = sub i32 %x, %z";
    assert_eq!(loads(overwritten, |x, _| x & 0xff), 2);
    let stored = "store i32 %y, ptr addrspace(1) %px; %r = load i32, ptr addrspace(1) %px";
    assert_eq!(loads(stored, |_, y| y), 1);
}

#[test]
fn a_shared_value_reaches_the_phi_of_its_loop() {
    let body = "br label %head; head:; br label %loop; loop:;
                %i = phi i32 [0, %head], [%next, %loop]; %sum = phi i32 [%x, %head], [%r, %loop];
                %twin = mul i32 %sum, %y; store i32 %twin, ptr addrspace(1) %py; %r = mul i32 %y, %sum;
                %next = add i32 %i, 1; %more = icmp ult i32 %next, %n; br i1 %more, label %loop, label %done; done:";
    assert_eq!(check(body, |x, y| x.wrapping_mul(y.wrapping_pow(5))).matches("v_mul_lo").count(), 1);
}

#[test]
fn combines_leave_one_instruction() {
    type Row = (&'static str, fn(u32, u32) -> u32, &'static str);
    let rows: &[Row] = &[
        ("%a = sub i32 0, %y; %r = add i32 %a, %x", u32::wrapping_sub, "v_sub"),
        ("%a = sub i32 0, %y; %r = sub i32 %x, %a", u32::wrapping_add, "v_add"),
        ("%a = add i32 %x, %y; %b = sub i32 %a, %x; %r = xor i32 %b, %x", |x, y| x ^ y, "v_xor"),
        ("%a = sub i32 %x, %y; %b = add i32 %y, %a; %r = xor i32 %b, %y", |x, y| x ^ y, "v_xor"),
        ("%a = shl i32 %x, 3; %r = shl i32 %a, 4", |x, _| x << 7, "v_lshlrev"),
        ("%a = ashr i32 %x, 3; %r = ashr i32 %a, 4", |x, _| (x as i32 >> 7) as u32, "v_ashrrev"),
        ("%a = shl i32 %x, 3; %r = lshr i32 %a, 9", |x, _| x << 3 >> 9, "v_bfe_u32"),
        ("%a = shl i32 %x, 9; %r = ashr i32 %a, 9", |x, _| ((x as i32) << 9 >> 9) as u32, "v_bfe_i32"),
        (
            "%a = and i32 %x, 240; %b = and i32 %y, -241; %r = or i32 %b, %a",
            |x, y| x & 240 | y & !240,
            "v_bfi",
        ),
        (
            "%a = shl i32 %x, 5; %b = lshr i32 %y, 27; %r = or i32 %a, %b",
            |x, y| x << 5 | y >> 27,
            "v_alignbit",
        ),
        ("%c = icmp ult i32 %x, %y; %r = select i1 %c, i32 %x, i32 %y", u32::min, "v_min_u32"),
        ("%c = icmp uge i32 %x, %y; %r = select i1 %c, i32 %x, i32 %y", u32::max, "v_max_u32"),
        (
            "%c = icmp sle i32 %x, %y; %r = select i1 %c, i32 %y, i32 %x",
            |x, y| (x as i32).max(y as i32) as u32,
            "v_max_i32",
        ),
        (
            "%c = icmp sgt i32 %x, %y; %r = select i1 %c, i32 %y, i32 %x",
            |x, y| (x as i32).min(y as i32) as u32,
            "v_min_i32",
        ),
    ];
    for &(body, expected, instruction) in rows {
        check(body, expected);
        let values = edges(body, "value");
        assert_eq!(
            count(&values, instruction, "global_store"),
            1 + usize::from(instruction == "v_lshlrev"),
            "{body}"
        );
        assert!(
            count(&values, "global_load", instruction) > 0 && count(&values, "v_", instruction) == 0,
            "{body}"
        );
    }
}

#[test]
fn near_misses_are_not_combined() {
    check("%a = shl i32 %x, 20; %r = shl i32 %a, 20", |_, _| 0);
    check("%a = shl i32 %x, 9; %r = lshr i32 %a, 3", |x, _| x << 9 >> 3);
    check("%a = and i32 %x, 240; %b = and i32 %y, -240; %r = or i32 %a, %b", |x, y| x & 240 | y & !239);
    check("%a = shl i32 %x, 5; %b = lshr i32 %y, 26; %r = or i32 %a, %b", |x, y| x << 5 | y >> 26);
}

#[test]
fn loads_rise_together_until_registers_run_short() {
    let load = |at: u32| {
        format!(
            "%p{at} = getelementptr i8, ptr addrspace(1) %px, i32 {}; %v{at} = load i32, ptr addrspace(1) %p{at};",
            8 * at
        )
    };
    let sum = |at: u32| format!("%s{} = mul i32 %s{at}, %v{at};", at + 1);
    let compile = |steps: String, count: u32| {
        setup().compile(&kernel(&format!("%s0 = xor i32 %x, %y; {steps} %r = xor i32 %s{count}, 1")))
    };

    let assembly = compile((0..8).map(|at| load(at) + &sum(at)).collect(), 8).assembly();
    assert!(assembly.rfind("global_load") < assembly.find("v_mul_lo"), "{assembly}");

    let all_loads_first = compile((0..200).map(load).chain((0..200).map(sum)).collect(), 200).program;
    let assembly = all_loads_first.assembly().unwrap();
    let batches = assembly.split("v_mul_lo").filter(|between| between.contains("global_load")).count();
    assert!(batches <= 10, "the loads are in {batches} batches");
    let kernel = all_loads_first.kernel("k").unwrap();
    assert!(kernel.vgprs() <= 64 && kernel.vgpr_spills() == 0, "{} VGPRs", kernel.vgprs());
}

#[test]
fn an_offset_from_another_block_is_folded_into_its_access() {
    let body = "%before = getelementptr i8, ptr addrspace(1) %px, i32 -8;
                %uniform = icmp eq i32 %n, 5; br i1 %uniform, label %then, label %join;
                then: %far = getelementptr i8, ptr addrspace(1) %before, i32 8;
                %again = load volatile i32, ptr addrspace(1) %far; br label %join;
                join: %r = phi i32 [ %again, %then ], [ %y, %0 ]";
    check(body, |x, _| x);
    let body = body.replace("ptr addrspace(1) %far", "ptr addrspace(1) %before");
    let assembly = setup().compile(&kernel(&body)).assembly();
    assert!(assembly.contains("offset:-8"), "{assembly}");
}
