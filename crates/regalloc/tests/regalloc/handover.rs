//! Which functions the sweep leaves to the search.

use std::ops::Range;

use crate::files::allocate;

fn define(values: Range<usize>) -> String {
    values.map(|at| format!("%{at}:vector = op\n")).collect()
}

fn read(values: Range<usize>) -> String {
    values.map(|at| format!("op %{at}\n")).collect()
}

fn live_together(values: Range<usize>) -> String {
    define(values.clone()) + &read(values)
}

/// The function of `blocks`, each with its instructions and its successors, after an empty entry.
fn function(blocks: &[(String, &[usize])]) -> String {
    let block = |(number, (body, successors)): (usize, &(String, &[usize]))| match **successors {
        [to] => format!("bb{number}: lanes bb{to}\n{body}jump bb{to}\n"),
        [a, b] => format!("bb{number}: lanes bb{a} bb{b}\n{body}compare\nbranch_flag bb{a}, bb{b}\n"),
        _ => format!("bb{number}:\n{body}end\n"),
    };
    "function f linear\nbb0: lanes bb1\njump bb1\n".to_owned()
        + &(1..).zip(blocks).map(block).collect::<String>()
}

fn is_swept_with(settings: &str, blocks: &[(String, &[usize])]) -> bool {
    let input = format!("; vectors=4 {settings}\n{}", function(blocks));
    allocate(&format!("; sweep\n{input}")) != allocate(&input)
}

fn is_swept(blocks: &[(String, &[usize])]) -> bool {
    is_swept_with("", blocks)
}

#[test]
fn many_spills_are_left_to_the_search_only_if_they_could_share_cells() {
    let in_turns = |turns: usize, count: usize| {
        is_swept(&[((0..turns).map(|turn| live_together(turn * count..(turn + 1) * count)).collect(), &[])])
    };
    assert!(in_turns(1, 1500) && in_turns(2, 750) && !in_turns(15, 100));
}

#[test]
fn lives_that_overlap_only_in_their_holes_are_not_taken_to_be_together() {
    let none = String::new;
    for leaves in [&[5][..], &[]] {
        let (early, late) = (0..1100, 1100..2200);
        assert!(!is_swept(&[
            (define(early.clone()), &[2, 4]),
            (define(late.clone()), &[3]),
            (read(late), leaves),
            (read(early), &[5]),
            (none(), &[]),
        ]));
    }
    assert!(is_swept(&[(define(0..1100), &[2, 3]), (none(), &[3]), (read(0..1100), &[])]));
}

#[test]
fn many_stores_in_a_loop_are_left_to_the_search_only_if_holes_may_cause_them() {
    let (none, all) = (String::new, || 0..60);
    assert!(is_swept(&[(live_together(all()), &[1, 2]), (none(), &[])]));
    assert!(is_swept(&[
        (define(all()), &[2, 3]),
        (none(), &[3]),
        (none(), &[4, 5]),
        (read(all()), &[5]),
        (none(), &[1, 6]),
        (none(), &[]),
    ]));
    let in_one_arm = |count| {
        is_swept(&[
            (define(0..count), &[2, 3]),
            (none(), &[4]),
            (read(0..count), &[4]),
            (none(), &[1, 5]),
            (none(), &[]),
        ])
    };
    assert!(in_one_arm(20) && !in_one_arm(60));
}

#[test]
fn spills_that_nearly_fill_the_frame_are_left_to_the_search() {
    let blocks = [(live_together(0..100) + &live_together(100..200), &[][..])];
    assert!(is_swept_with("frame=1000", &blocks) && !is_swept_with("frame=800", &blocks));
}
