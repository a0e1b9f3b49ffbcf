//! Each file in `cases` holds limits and a function, and the snapshot beside it what that becomes.

use std::fs;
use std::ops::Range;
use std::path::Path;

use wavelift_mir::Function;
use wavelift_regalloc::Allocator;

use crate::options;
use crate::toy::TOY;

fn allocate(input: &str) -> String {
    let setting = |name: &str| input.split_once(name)?.1.split_whitespace().next()?.parse().ok();
    let mut options = options(TOY, setting("scalars=").unwrap_or(106), setting("vectors=").unwrap_or(256));
    options.preferred_vectors = setting("preferred=");
    options.sweeps = input.contains("; sweep");
    let mut function = Function::parse(input, &TOY).unwrap();
    function.verify(&TOY).unwrap();
    match Allocator::default().allocate(&mut function, &TOY, &options) {
        Ok(usage) => {
            function.verify(&TOY).unwrap();
            format!("{}; {} scalars, {} vectors\n", function.display(&TOY), usage.scalars, usage.vectors)
        }
        Err(error) => format!("; {error}\n"),
    }
}

#[test]
fn cases_match_their_snapshots() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/regalloc/cases");
    let paths = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path());
    let inputs: Vec<_> =
        paths.filter(|path| path.extension().is_some_and(|extension| extension == "mir")).collect();
    assert!(!inputs.is_empty());
    for path in inputs {
        let output = allocate(&fs::read_to_string(&path).unwrap());
        insta::with_settings!({ snapshot_path => &folder, prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!(path.file_stem().unwrap().to_str().unwrap(), output);
        });
    }
}

/// Defines the values, and then reads them.
fn live_together(values: Range<usize>) -> String {
    let lines = |line: fn(usize) -> String| values.clone().map(line).collect::<String>();
    lines(|at| format!("%{at}:vector = op\n")) + &lines(|at| format!("op %{at}\n"))
}

fn is_swept(middle: &str) -> bool {
    let input = format!("; vectors=4\nfunction f linear\nbb0: lanes bb1\njump bb1\n{middle}bb2:\nend\n");
    allocate(&format!("; sweep\n{input}")) != allocate(&input)
}

fn once(body: &str) -> String {
    format!("bb1: lanes bb2\n{body}jump bb2\n")
}

#[test]
fn a_slice_of_a_constant_needs_only_its_own_registers() {
    let body = "%0:vector4 = copy 0\n%1:vector4 = early %0[1]\nop %1\nop %0\nend\n";
    let output = allocate(&format!("; vectors=5\nfunction f linear\nbb0:\n{body}"));
    assert!(output.ends_with("5 vectors\n"), "{output}");
}

#[test]
fn stores_in_a_loop_do_not_stop_the_sweep() {
    let in_loop =
        |count| format!("bb1: lanes bb1 bb2\n{}compare\nbranch_flag bb1, bb2\n", live_together(0..count));
    assert!(is_swept(&in_loop(20)) && is_swept(&in_loop(600)));
}

#[test]
fn many_spills_are_left_to_the_search_only_if_they_could_share_cells() {
    let in_turns = |turns: usize, count: usize| {
        once(&(0..turns).map(|turn| live_together(turn * count..(turn + 1) * count)).collect::<String>())
    };
    assert!(is_swept(&in_turns(1, 1500)) && is_swept(&in_turns(2, 750)) && !is_swept(&in_turns(15, 100)));
}
