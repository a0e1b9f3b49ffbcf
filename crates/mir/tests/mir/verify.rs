use wavelift_mir::{Block, Graph};

use crate::parse;
use crate::toy::TOY;

/// A divergent diamond, with the ends of its first arm, its gate and its second arm left open.
fn diamond([first, gate, second]: [&str; 3]) -> String {
    format!(
        "bb0: lanes bb1 bb3 | %0:mask = op | keep %0, bb1, bb2
         bb1: lanes bb4 | {first} | jump bb2
         bb2: | {gate} | activate %0, bb3, bb3
         bb3: lanes bb4 | {second} | jump bb4
         bb4: | end"
    )
}

fn problem(stage: &str, blocks: &str) -> Option<String> {
    parse(stage, &blocks.replace('|', "\n")).verify(&TOY).err().map(|error| error.to_string())
}

#[track_caller]
fn assert_refused(stage: &str, blocks: &str, expected: &str) {
    let problem = problem(stage, blocks).unwrap_or_default();
    assert!(problem.contains(expected), "{blocks}: {problem}");
}

#[test]
fn faults_within_a_block_are_named() {
    let cases = [
        ("linear", "end", "a terminator is not last"),
        ("linear", "op | %0:scalar = phi", "a phi is not first"),
        ("linear", "%0:scalar = Add.I32 1, 2", "does not belong to this stage"),
        ("linear", "%0:scalar = op %0", "does not dominate"),
        ("linear", "%0:vector = op | %1:scalar = copy %0", "a vector is copied to a scalar"),
        ("linear", "%0:vector2 = op | %1:vector = copy %0", "differ in size"),
        ("linear", "%0:vector2 = collect 1", "do not fill the tuple"),
        ("linear", "%0:scalar4 = op | op %0[1:2]", "misaligned"),
        ("linear", "op bb0", "a block is used as a value"),
        ("linear", "invalid", "the machine objects, at `invalid` in bb0 of f"),
        ("linear", "compare | op | select", "apart from its writer"),
        ("linear", "%0:vector = op lanes(all)", "not a whole-wave one"),
        ("linear", "%0:wholewave = op | %1:wholewave, %2:vector = copy 1, %0", "both into and out of"),
        ("linear", "%0:vector = op | call 0, %0 pins(off, s4) clobbers()", "a vector is copied to a scalar"),
        ("assigned", "call 0, v1 pins(off, v0) clobbers()", "not where it is pinned"),
        ("assigned", "%0:scalar = op", "a virtual register is left"),
        ("assigned", "v[0:1] = copy v[2:3]", "not a single move"),
        ("assigned", "s0 = copy s0", "not a single move"),
        ("assigned", "v0 = tied v1", "a tied use"),
        ("assigned", "v0, s0 = swap s0, v0", "do not fit the opcode"),
        ("assigned", "spill v[0:1], slot0, 1", "do not fit the opcode"),
        ("assigned", "spill_to_lane s0, v0, 32", "do not fit the opcode"),
    ];
    for (stage, body, expected) in cases {
        assert_refused(stage, &format!("slot0: size 8 align 4 | bb0: | {body} | end"), expected);
    }
    assert_eq!(
        problem("linear", "bb0: | compare | %0:scalar = copy 1 | %1:scalar = make 2 | select | end"),
        None
    );
}

#[test]
fn faults_in_control_flow_are_named() {
    let cases = [
        ("bb0: | op", "no terminator"),
        ("bb0: | jump bb0", "leads to the entry"),
        ("bb0: | end | bb1: | end", "the wave cannot get here"),
        ("bb0: | branch 1, bb1, bb2 | bb1: | jump bb2 | bb2: | jump bb1", "second entry"),
        ("bb0: | jump bb1 | bb1: | %0:vector = phi 1, bb0, 2, bb1 | end", "each predecessor once"),
        ("bb0: | jump bb1 | bb1: | s0 = op | jump bb2 | bb2: | op s0 | end", "lives across blocks"),
    ];
    for (blocks, expected) in cases {
        assert_refused("selected", blocks, expected);
    }
    let mut function = parse("selected", "bb0:\njump bb1\nbb1:\nend");
    function.add_edge(Graph::Wave, Block::from_u32(1), Block::from_u32(1));
    assert!(function.verify(&TOY).unwrap_err().to_string().contains("not the terminator's"));
}

#[test]
fn dominance_is_judged_on_the_graph_of_the_value() {
    assert_eq!(problem("linear", &diamond(["", "%1:scalar = op", "op %1"])), None);
    assert_refused("linear", &diamond(["", "%1:vector = op", ""]), "where no lane runs");
    assert_refused("linear", &diamond(["%1:scalar = op", "", "op %1"]), "on the Wave graph");
    // Here the wave always runs the first arm, but the lanes of the second never do.
    let always = |arms| diamond(arms).replace("keep %0, bb1, bb2", "keep %0, bb1, bb1");
    assert_eq!(problem("linear", &always(["%1:scalar = op", "", "op %1"])), None);
    assert_refused("linear", &always(["%1:vector = op", "", "op %1"]), "on the Lane graph");
}
