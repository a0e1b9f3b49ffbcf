//! Each file in `cases` holds limits and a function, and the snapshot beside it what that becomes.

use std::fs;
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

#[test]
fn many_stores_in_a_loop_are_left_to_the_search() {
    let is_swept = |count: usize, end: &str| {
        let lines = |line: fn(usize) -> String| (0..count).map(line).collect::<String>();
        let body = lines(|at| format!("%{at}:vector = op\n")) + &lines(|at| format!("op %{at}\n"));
        let input = format!(
            "; vectors=4\nfunction f linear\nbb0: lanes bb1\njump bb1\n{}bb2:\nend\n",
            end.replace("BODY", &body)
        );
        allocate(&format!("; sweep\n{input}")) != allocate(&input)
    };
    let (once, in_loop) =
        ("bb1: lanes bb2\nBODYjump bb2\n", "bb1: lanes bb1 bb2\nBODYcompare\nbranch_flag bb1, bb2\n");
    assert!(is_swept(20, in_loop) && is_swept(60, once) && !is_swept(60, in_loop));
}
