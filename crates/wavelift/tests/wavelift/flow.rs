//! Control flow: random graphs, irreducible ones too, against an interpreter of their description.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use wavelift::{Axis, FunctionBuilder, IntCmp, Module, Type, Value};

use crate::support::{Setup, bytes_of_u32s, parse, setups, setups_at_both_levels, suite, u32s};

/// A partial wave at both wave sizes.
const ITEMS: u32 = 80;
const FUEL: u32 = 9;
const SEED: u32 = 0x1234_5677;

/// Numbers 0 and 1 start out uniform and 2 and 3 divergent; so do flags 0 and 1.
#[derive(Clone, Debug)]
struct Node {
    /// `numbers[to] = numbers[from] * 3 + numbers[to] + flags[flag]`, as `(to, from, flag)`.
    update: (usize, usize, usize),
    /// `flags[flag] = bit of numbers[from]`, as `(flag, from, bit)`.
    test: Option<(usize, usize, u32)>,
    /// The branch tests this flag, or for 2 and up a bit of that number less two.
    condition: usize,
    /// Any number past the last node is the exit. A branch backwards uses fuel, or leaves if there is none.
    targets: [usize; 2],
}

fn graphs() -> impl Strategy<Value = Vec<Node>> {
    (2..12usize).prop_flat_map(|count| {
        let update = prop_oneof![(0..2usize, 0..2usize, Just(0usize)), (2..4usize, 0..4usize, 0..2usize)];
        let test = proptest::option::of(prop_oneof![
            (Just(0usize), 0..2usize, 0..5u32),
            (Just(1usize), 0..4usize, 0..5u32)
        ]);
        let node = (update, test, 0..6usize, [0..=count, 0..=count]);
        prop::collection::vec(
            node.prop_map(|(update, test, condition, targets)| Node { update, test, condition, targets }),
            count,
        )
    })
}

fn interpret(nodes: &[Node], item: u32) -> u32 {
    let (mut numbers, mut flags) = ([SEED, SEED >> 3, item, item * 37], [SEED & 1 != 0, item & 1 != 0]);
    let (mut at, mut fuel) = (0, FUEL);
    while let Some(&Node { update: (to, from, flag), test, condition, targets }) = nodes.get(at) {
        numbers[to] =
            numbers[from].wrapping_mul(3).wrapping_add(numbers[to]).wrapping_add(flags[flag].into());
        if let Some((flag, from, bit)) = test {
            flags[flag] = numbers[from] >> bit & 1 != 0;
        }
        let taken = if condition < 2 { flags[condition] } else { numbers[condition - 2] >> 2 & 1 != 0 };
        let next = targets[usize::from(!taken)];
        if next <= at {
            let Some(left) = fuel.checked_sub(1) else { break };
            fuel = left;
        }
        at = next;
    }
    numbers
        .into_iter()
        .chain(flags.map(u32::from))
        .fold(0u32, |hash, value| hash.wrapping_mul(31).wrapping_add(value))
}

fn bit_of(f: &mut FunctionBuilder, value: Value, bit: u32) -> Value {
    let (mask, zero) = (f.const_i32(1 << bit), f.const_i32(0));
    let masked = f.and(value, mask);
    f.icmp(IntCmp::Ne, masked, zero)
}

fn multiply_add(f: &mut FunctionBuilder, value: Value, factor: i32, addend: Value) -> Value {
    let factor = f.const_i32(factor);
    let product = f.mul(value, factor);
    f.add(product, addend)
}

fn build(nodes: &[Node]) -> Module {
    let mut module = Module::new();
    let mut f = module.kernel("k", [Type::GLOBAL_PTR, Type::I32]);
    let ([out, seed], item) = (f.params(), f.local_id(Axis::X));
    let [zero, one, three, fuel] = [0, 1, 3, FUEL as i32].map(|value| f.const_i32(value));
    let numbers = [seed, f.lshr(seed, three), item, multiply_add(&mut f, item, 37, zero)]
        .map(|value| f.variable(value));
    let flags = [bit_of(&mut f, seed, 0), bit_of(&mut f, item, 0)].map(|value| f.variable(value));
    let fuel = f.variable(fuel);
    let blocks: Vec<_> = (0..=nodes.len()).map(|_| f.new_block()).collect();
    let exit = blocks[nodes.len()];
    f.br(blocks[0]);
    for (at, &Node { update: (to, from, flag), test, condition, targets }) in nodes.iter().enumerate() {
        f.switch_to(blocks[at]);
        let [old, source, flag] = [numbers[to], numbers[from], flags[flag]].map(|variable| f.get(variable));
        let (sum, flag) = (multiply_add(&mut f, source, 3, old), f.zext(flag, Type::I32));
        let sum = f.add(sum, flag);
        f.set(numbers[to], sum);
        if let Some((flag, from, bit)) = test {
            let source = f.get(numbers[from]);
            let value = bit_of(&mut f, source, bit);
            f.set(flags[flag], value);
        }
        let tested = f.get(if condition < 2 { flags[condition] } else { numbers[condition - 2] });
        let taken = if condition < 2 { tested } else { bit_of(&mut f, tested, 2) };
        let ways = targets.map(|target| if target <= at { f.new_block() } else { blocks[target] });
        f.cond_br(taken, ways[0], ways[1]);
        for (way, target) in ways.into_iter().zip(targets).filter(|&(_, target)| target <= at) {
            f.switch_to(way);
            let left = f.get(fuel);
            let (is_empty, left) = (f.icmp(IntCmp::Eq, left, zero), f.sub(left, one));
            f.set(fuel, left);
            f.cond_br(is_empty, exit, blocks[target]);
        }
    }
    f.switch_to(exit);
    let mut hash = zero;
    for (at, variable) in numbers.into_iter().chain(flags).enumerate() {
        let value = f.get(variable);
        let value = if at < numbers.len() { value } else { f.zext(value, Type::I32) };
        hash = multiply_add(&mut f, hash, 31, value);
    }
    let at = f.element(Type::I32, out, item);
    f.store(hash, at);
    f.finish().unwrap();
    module
}

/// Runs a kernel that takes a buffer with a dword for each work-item, and a number.
fn results(setup: Setup, module: &Module, number: u32) -> Vec<u32> {
    let mut out = bytes_of_u32s(0..ITEMS);
    setup.compile(module).run((1, ITEMS), &mut [&mut out], &[&number.to_le_bytes()]);
    u32s(&out)
}

/// A kernel whose `body` goes from `%entry` to `%exit`, and makes `%result` of `%item` and `%n`.
fn kernel(body: &str) -> Module {
    parse(&format!(
        "define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) {{
        entry:
          %item = call i32 @llvm.amdgcn.workitem.id.x()
          %at = getelementptr i32, ptr addrspace(1) %out, i32 %item
          {body}
          store i32 %result, ptr addrspace(1) %at
          ret void
        }}"
    ))
}

suite! {
    fn random_graphs_compute_what_each_lane_would() {
        let cases = std::env::var("PROPTEST_CASES").map_or(150, |cases| cases.parse().unwrap());
        let config = Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, max_shrink_iters: 200, ..Config::default() };
        let outcome = TestRunner::new(config).run(&graphs(), |nodes| {
            let (module, expected) = (build(&nodes), (0..ITEMS).map(|item| interpret(&nodes, item)).collect::<Vec<_>>());
            for setup in setups_at_both_levels(&["gfx1100/64", "gfx1200"]) {
                prop_assert_eq!(&results(setup, &module, SEED), &expected, "{}", setup);
            }
            Ok(())
        });
        outcome.unwrap();
    }

    fn a_uniform_part_of_a_divergent_value_is_kept_when_lanes_leave_a_loop() {
        let module = kernel(
            "br label %loop
            loop:
              %i = phi i32 [ 0, %entry ], [ %next, %loop ]
              %half = insertelement <2 x i32> poison, i32 %i, i32 0
              %both = insertelement <2 x i32> %half, i32 %item, i32 1
              %next = add i32 %i, %n
              %again = icmp ult i32 %i, %item
              br i1 %again, label %loop, label %exit
            exit:
              %wide = bitcast <2 x i32> %both to i64
              %result = trunc i64 %wide to i32",
        );
        for setup in setups_at_both_levels(&["gfx1100"]) {
            assert_eq!(results(setup, &module, 3), (0..ITEMS).map(|item| item.next_multiple_of(3)).collect::<Vec<_>>(), "{setup}");
        }
    }

    fn an_undefined_value_does_not_spoil_the_one_that_it_changes_places_with() {
        let module = kernel(
            "br label %loop
            loop:
              %a = phi i32 [ %item, %entry ], [ %b, %loop ]
              %b = phi i32 [ undef, %entry ], [ %a, %loop ]
              %i = phi i32 [ 0, %entry ], [ %next, %loop ]
              %next = add i32 %i, 1
              %again = icmp ult i32 %i, %n
              br i1 %again, label %loop, label %exit
            exit:
              %result = add i32 %a, 1",
        );
        for setup in setups(&["gfx803", "gfx1100"]) {
            let setup = Setup { level: wavelift::OptLevel::O0, ..setup };
            assert_eq!(results(setup, &module, 4), (1..=ITEMS).collect::<Vec<_>>(), "{setup}");
        }
    }

    fn a_frozen_undefined_value_can_be_stored() {
        let module = kernel(
            "%some = icmp ult i32 %item, %n
              br i1 %some, label %read, label %exit
            read:
              %old = load i32, ptr addrspace(1) %at
              br label %exit
            exit:
              %maybe = phi i32 [ undef, %entry ], [ %old, %read ]
              %result = freeze i32 %maybe",
        );
        for setup in setups_at_both_levels(&["gfx1100"]) {
            assert_eq!(results(setup, &module, 3)[..3], [0, 1, 2], "{setup}");
        }
    }

    fn uniform_branches_leave_exec_alone_and_an_endless_loop_compiles() {
        let module = kernel(
            "%stuck = icmp eq i32 %n, 0
              br i1 %stuck, label %forever, label %exit
            forever:
              br label %forever
            exit:
              %result = add i32 %n, 1",
        );
        for setup in setups_at_both_levels(&["gfx1100"]) {
            assert_eq!(results(setup, &module, 6), [7; ITEMS as usize], "{setup}");
            assert!(!setup.compile(&module).assembly().contains("exec"), "{setup}");
        }
    }

    fn a_branch_past_the_reach_of_its_field_goes_through_the_program_counter() {
        let steps: String = (0..12_000).map(|at| format!("%v{} = mul i32 %v{at}, {}\n", at + 1, 2 * at + 0x100_0001)).collect();
        let module = kernel(&format!(
            "%v0 = add i32 %item, %n
              %skip = icmp uge i32 %item, 9
              br i1 %skip, label %exit, label %long
            long:
              {steps}
              br label %exit
            exit:
              %result = phi i32 [ %v0, %entry ], [ %v12000, %long ]"
        ));
        let product = (0..12_000).fold(1u32, |product, at| product.wrapping_mul(2 * at + 0x100_0001));
        let expected: Vec<_> = (0..ITEMS).map(|item| (item + 2).wrapping_mul(if item < 9 { product } else { 1 })).collect();
        let setup = Setup { level: wavelift::OptLevel::O0, ..Setup::new("gfx1200") };
        assert!(setup.compile(&module).assembly().contains("s_setpc_b64"));
        assert_eq!(results(setup, &module, 2), expected);
    }

    fn operations_across_lanes_see_only_the_active_ones() {
        let module = kernel(
            "%inside = icmp uge i32 %item, %n
              br i1 %inside, label %some, label %exit
            some:
              %odd = trunc i32 %item to i1
              %mask = call i64 @llvm.amdgcn.ballot.i64(i1 %odd)
              %low = trunc i64 %mask to i32
              %shifted = lshr i64 %mask, 32
              %high = trunc i64 %shifted to i32
              %partial = call i32 @llvm.amdgcn.mbcnt.lo(i32 %low, i32 0)
              %before = call i32 @llvm.amdgcn.mbcnt.hi(i32 %high, i32 %partial)
              call void @llvm.amdgcn.wave.barrier()
              %first = call i32 @llvm.amdgcn.readfirstlane(i32 %item)
              %lane = add i32 %n, 5
              %ninth = call i32 @llvm.amdgcn.readlane(i32 %item, i32 %lane)
              %both = mul i32 %first, %ninth
              %sum = add i32 %before, %both
              br label %exit
            exit:
              %result = phi i32 [ 0, %entry ], [ %sum, %some ]",
        );
        for (name, lanes) in [("gfx900", 64), ("gfx1100", 32)] {
            let expected = |item: u32| {
                let (start, first) = (item / lanes * lanes, (item / lanes * lanes).max(4));
                if item < 4 { 0 } else { (item - first) / 2 + first * (start + 9) }
            };
            for setup in setups(&[name]) {
                assert_eq!(results(setup, &module, 4), (0..ITEMS).map(expected).collect::<Vec<_>>(), "{setup}");
            }
        }
    }
}
