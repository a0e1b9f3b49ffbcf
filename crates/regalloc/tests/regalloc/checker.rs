//! The checker must refuse assignments that have been spoilt on purpose.

use wavelift_mir::Function;
use wavelift_regalloc::{Usage, check};

use crate::options;
use crate::toy::TOY;

/// Checks a function whose lines read `before => after`, where either side may be missing. `|` ends a line.
fn verdict(lines: &str) -> Result<(), String> {
    let lines: Vec<_> = lines.split(['|', '\n']).map(str::trim).filter(|line| !line.is_empty()).collect();
    let sides = |line: &&'_ str| line.split_once("=>").map_or([*line; 2], Into::into).map(str::to_owned);
    let parse = |side: usize| {
        let text: Vec<_> = lines.iter().map(|line| sides(line)[side].clone()).collect();
        Function::parse(&format!("function f linear\nslot0: size 8 align 4\n{}", text.join("\n")), &TOY)
            .unwrap()
    };
    let (original, wanted) = (parse(0), parse(1));
    original.verify(&TOY).unwrap();

    // The assigned function must keep the original's instruction numbers.
    let mut assigned = original.clone();
    for (block, data) in assigned.blocks.iter_mut() {
        data.insts.clear();
        data.spends_mask = wanted.blocks[block].spends_mask;
    }
    let mut old_insts = original.blocks.values().flat_map(|block| block.insts.clone());
    let mut new_insts =
        wanted.blocks.iter().flat_map(|(block, data)| data.insts.iter().map(move |&inst| (block, inst)));
    for [before, after] in lines.iter().filter(|line| !line.starts_with("bb")).map(sides) {
        let old = if before.is_empty() { None } else { old_insts.next() };
        let Some((block, new)) = (if after.is_empty() { None } else { new_insts.next() }) else { continue };
        let inst =
            old.unwrap_or_else(|| assigned.add_inst(wanted[new].opcode, wanted.defs(new), wanted.uses(new)));
        assigned.operands_mut(inst).copy_from_slice(wanted.operands(new));
        assigned[inst].lanes = wanted[new].lanes;
        assigned.blocks[block].insts.push(inst);
    }
    let usage = Usage { scalars: 8, vectors: 7, ..Usage::default() };
    check(&original, &assigned, &TOY, &options(TOY, 8, 8), &usage).map_err(|error| error.to_string())
}

/// `lines` must pass with `right` in place of `#`, and fail with `wrong`.
#[track_caller]
fn assert_tells_apart(lines: &str, [right, wrong]: [&str; 2], message: &str) {
    assert_eq!(verdict(&lines.replace('#', right)), Ok(()));
    let error = verdict(&lines.replace('#', wrong)).unwrap_err();
    assert!(error.contains(message), "{error}");
}

const WRONG_VALUE: &str = "does not hold the value";

#[test]
fn faults_in_straight_code_are_caught() {
    let held = "bb0: | %0:vector = op => v0 = op | # | op %0 => op v0 | end";
    let cases = [
        (["%1:vector = op => v1 = op", "%1:vector = op => v0 = op"], WRONG_VALUE),
        (
            ["%1:vector = early %0 => v1 = early v0", "%1:vector = early %0 => v0 = early v0"],
            "clobbers early",
        ),
        (
            ["=> v1 = copy v0 | %1:vector = tied %0 => v1 = tied v1", "%1:vector = tied %0 => v1 = tied v0"],
            "tied use",
        ),
        (
            [
                "=> v1 = copy 5 | %1:vector = tied 5 => v1 = tied v1",
                "=> v1 = copy 6 | %1:vector = tied 5 => v1 = tied v1",
            ],
            WRONG_VALUE,
        ),
        (["%1:scalar2 = op => s[2:3] = op", "%1:scalar2 = op => s[1:2] = op"], "misaligned"),
        (["%1:vector = op => v6 = op", "%1:vector = op => v7 = op"], "reported usage"),
        (["%1:scalar = op => s7 = op", "%1:scalar = op => s8 = op"], "not available"),
        (["%1:scalar = op => s1 = op", "%1:scalar = op => v1 = op"], "changed its kind"),
        (["op 1", "op 1 =>"], "lost, gained or reordered"),
        (
            [
                "=> spill v0, slot0, 1 | => v0 = reload slot0, 1",
                "=> spill v0, slot0, 1 | => v0 = reload slot0, 0",
            ],
            WRONG_VALUE,
        ),
        (
            [
                "%1:vector = make 1 => | => v1 = make 1 | op %1 => op v1",
                "%1:vector = make 1 => | => v1 = make 2 | op %1 => op v1",
            ],
            WRONG_VALUE,
        ),
        (["m0 = copy 1 => | => m0 = copy 1", "m0 = copy 1 =>"], WRONG_VALUE),
    ];
    for (choices, message) in cases {
        assert_tells_apart(held, choices, message);
    }
}

#[test]
fn one_arm_may_reuse_the_vectors_of_the_other_but_not_its_scalars() {
    let diamond = "
        bb0: lanes bb1 bb3 | %0:vector, %1:scalar = op => v0, s0 = op | keep 1, bb1, bb2
        bb1: lanes bb4 | # | jump bb2
        bb2: | activate 1, bb3, bb3
        bb3: lanes bb4 | op %0, %1 => op v0, s0 | jump bb4
        bb4: | end";
    let reuse = "%2:vector = op => v0 = op";
    assert_tells_apart(diamond, [reuse, "%2:scalar = op => s0 = op"], WRONG_VALUE);
    // Writing a lane ignores EXEC, so it would reach the lanes that wait for the second arm.
    assert_tells_apart(diamond, ["=> spill_to_lane s0, v1, 0", "=> spill_to_lane s0, v0, 0"], WRONG_VALUE);
    let whole = |reg| format!("%2:wholewave = op lanes(all) => {reg} = op lanes(all)");
    assert_tells_apart(diamond, [&whole("v1"), &whole("v0")], WRONG_VALUE);
    // A vector that is moved in one arm has moved only for that arm's lanes.
    let moved = diamond.replace("op v0, s0", "op v1, s0");
    assert!(verdict(&moved.replace('#', "=> v1 = copy v0")).unwrap_err().contains(WRONG_VALUE));
}

#[test]
fn a_mask_that_is_read_again_is_not_spent() {
    let guard = "
        bb0: # lanes bb1 bb2 | %0:mask = op => s0 = op | keep %0, bb1, bb2 => keep s0, bb1, bb2
        bb1: lanes bb2 | op %0 => op s0 | jump bb2
        bb2: | end";
    assert_tells_apart(guard, ["", "spends_mask"], WRONG_VALUE);
    let unread = guard.replace("op %0 => op s0", "op").replace('#', "spends_mask");
    assert_eq!(verdict(&unread), Ok(()));
}

#[test]
fn a_call_destroys_what_it_clobbers_and_wants_its_arguments_in_place() {
    let call = |argument: &str| {
        let contract = "pins(off, v1) clobbers(s[0:3], v[0:3])";
        format!("call 0, 7 {contract} => call 0, {argument} {contract}")
    };
    let survivor =
        format!("bb0: | %0:vector = op => v# = op | => v1 = copy 7 | {} | op %0 => op v# | end", call("v1"));
    assert_tells_apart(&survivor, ["4", "3"], WRONG_VALUE);
    assert_tells_apart(&format!("bb0: | => v1 = copy # | {} | end", call("v1")), ["7", "8"], WRONG_VALUE);
    assert_tells_apart(&format!("bb0: | => v# = copy 7 | {} | end", call("v#")), ["1", "2"], "pinned");
    let assembly = "bb0: | %0:vector = op pins() clobbers(v0) => v# = op pins() clobbers(v0) | end";
    assert_tells_apart(assembly, ["1", "0"], "clobbers");
}

#[test]
fn whole_wave_values_and_holders_must_move_with_all_their_lanes() {
    let value = "bb0: | %0:wholewave = op lanes(all) => v0 = op lanes(all) | # | op %0 => op v1 | end";
    assert_tells_apart(value, ["=> v1 = copy v0 lanes(all)", "=> v1 = copy v0"], WRONG_VALUE);
    let holder = "bb0: | %0:scalar = op => s0 = op | => spill_to_lane s0, v0, 3 | => spill v0, slot0, 0 #
        => v1 = reload slot0, 0 lanes(all) | => s1 = reload_from_lane v1, 3 | op %0 => op s1 | end";
    assert_tells_apart(holder, ["lanes(all)", ""], WRONG_VALUE);
    let overwritten =
        "bb0: | %0:scalar = op => s0 = op | => spill_to_lane s0, v0, 3 | %1:vector = op => v# = op
        => s1 = reload_from_lane v0, 3 | op %0 => op s1 | end";
    assert_tells_apart(overwritten, ["1", "0"], WRONG_VALUE);
}

#[test]
fn a_whole_wave_write_in_a_loop_reaches_the_lanes_that_have_left() {
    let lines = "
        bb0: lanes bb1 | jump bb1
        bb1: lanes bb1 bb2 | %0:wholewave = op lanes(all) => v# = op lanes(all)
            %1:vector = op => v0 = op | keep 1, bb1, bb2
        bb2: | op %1 => op v0 | end";
    assert_tells_apart(lines, ["1", "0"], WRONG_VALUE);
}

#[test]
fn a_phi_must_be_fed_on_the_back_edge() {
    let lines = "
        bb0: lanes bb1 | => s0 = copy 0 | jump bb1
        bb1: lanes bb1 bb2 | %0:scalar = phi 0, bb0, %1, bb1 =>
            %1:scalar = op %0 => s1 = op s0 | # | keep 1, bb1, bb2
        bb2: | end";
    assert_tells_apart(lines, ["=> s0 = copy s1", ""], WRONG_VALUE);
}

#[test]
fn a_scalar_must_be_broadcast_before_its_loop_ends() {
    let lines = "
        bb0: lanes bb1 | jump bb1
        bb1: lanes bb1 bb2 | %0:scalar = op => s0 = op | %1:vector = copy %0 =>
            => v0 = copy s0 | keep 1, bb1, bb2
        bb2: | # | op %1 => op v0 | end";
    assert_tells_apart(lines, ["", "=> v0 = copy s0"], WRONG_VALUE);
}
