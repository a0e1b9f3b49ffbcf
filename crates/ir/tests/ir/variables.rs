//! Variables hold the right values in any control flow, irreducible flow included.

use std::collections::HashMap;

use proptest::prelude::*;
use wavelift_ir::build::{IntCmp, Module, Type};
use wavelift_ir::{Block, Function, Op, Value};

const VARIABLES: usize = 4;
const BLOCKS: usize = 8;
/// How many branches are followed.
const STEPS: usize = 40;

/// A block does `v[to] = v[a] - v[b]`, or a plain copy if `a == b`, for each assignment. Then it goes to its
/// first target if `v[tested]` is negative, and else to its second.
#[derive(Clone, Debug)]
struct Node {
    assignments: Vec<[usize; 3]>,
    tested: usize,
    targets: [usize; 2],
}

const START: [i64; VARIABLES] = [3, -1000, 77, -123_456];

/// The values that the nodes test.
fn run_directly(nodes: &[Node]) -> Vec<i64> {
    let (mut v, mut node) = (START, &nodes[0]);
    let step = |_| {
        for &[to, a, b] in &node.assignments {
            v[to] = if a == b { v[a] } else { v[a].wrapping_sub(v[b]) };
        }
        let tested = v[node.tested];
        node = &nodes[node.targets[usize::from(tested >= 0)]];
        tested
    };
    (0..STEPS).map(step).collect()
}

fn build(nodes: &[Node]) -> Module {
    let mut module = Module::new();
    let mut f = module.kernel("k", []);
    let v = START.map(|start| {
        let start = f.const_i64(start);
        f.variable(start)
    });
    let blocks: Vec<_> = nodes.iter().map(|_| f.new_block()).collect();
    f.br(blocks[0]);
    for (node, &block) in nodes.iter().zip(&blocks).rev() {
        f.switch_to(block);
        for &[to, a, b] in &node.assignments {
            let (first, second) = (f.get(v[a]), f.get(v[b]));
            let value = if a == b { first } else { f.sub(first, second) };
            f.set(v[to], value);
        }
        let (tested, zero) = (f.get(v[node.tested]), f.const_i64(0));
        let negative = f.icmp(IntCmp::Slt, tested, zero);
        f.cond_br(negative, blocks[node.targets[0]], blocks[node.targets[1]]);
    }
    f.finish().unwrap();
    module
}

/// The values that the function's comparisons test.
fn run_built(function: &Function) -> Vec<i64> {
    let mut values: HashMap<Value, i64> =
        function.values().filter_map(|value| Some((value, function.as_signed(value)?))).collect();
    let (mut from, mut block, mut tested) = (Block::ENTRY, function.successors(Block::ENTRY)[0], Vec::new());
    while tested.len() < STEPS {
        let phis = function.phis(block);
        let entering: Vec<_> =
            phis.iter().map(|&phi| (phi, values[&function.incoming_from(phi, from).unwrap()])).collect();
        values.extend(entering);
        for &inst in &function.insts(block)[phis.len()..] {
            let operand = |index| values[&function.operand(inst, index)];
            match function.op(inst) {
                Op::Sub => _ = values.insert(inst, operand(0).wrapping_sub(operand(1))),
                Op::ICmp(_) => tested.push(operand(0)),
                op => assert_eq!(op, Op::CondBr),
            }
        }
        (from, block) = (block, function.successors(block)[usize::from(tested[tested.len() - 1] >= 0)]);
    }
    tested
}

fn node() -> impl Strategy<Value = Node> {
    let assignments = prop::collection::vec(prop::array::uniform3(0..VARIABLES), 0..3);
    (assignments, 0..VARIABLES, prop::array::uniform2(0..BLOCKS))
        .prop_map(|(assignments, tested, targets)| Node { assignments, tested, targets })
}

proptest! {
    #![proptest_config(crate::seeded(1000))]

    #[test]
    fn variables_hold_what_was_last_set(nodes in prop::collection::vec(node(), BLOCKS)) {
        let module = build(&nodes);
        wavelift_ir::verify(module.ir()).unwrap();
        prop_assert_eq!(run_built(module.ir().functions.values().next().unwrap()), run_directly(&nodes));
    }
}

#[test]
fn a_long_function_needs_no_deep_stack() {
    const BRANCHES: usize = 20_000;
    let mut module = Module::new();
    let mut f = module.function("f", [Type::I1], Type::I1);
    let [condition] = f.params();
    let (changed, unchanged) = (f.variable(condition), f.variable(condition));
    for _ in 0..BRANCHES {
        f.if_then(condition, |f| {
            let value = f.get(unchanged);
            f.set(changed, value);
        });
    }
    let result = f.get(changed);
    f.ret(result);
    f.finish().unwrap();
    let function = module.ir().functions.values().next().unwrap();
    assert_eq!(function.blocks().map(|block| function.phis(block).len()).sum::<usize>(), BRANCHES);
}
