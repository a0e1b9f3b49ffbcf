//! Each file in `cases` holds limits and a function, and the snapshot beside it what that becomes.

use std::fs;
use std::path::Path;

use wavelift_mir::Function;
use wavelift_regalloc::Allocator;

use crate::options;
use crate::toy::TOY;

pub fn allocate(input: &str) -> String {
    let setting = |name: &str| input.split_once(name)?.1.split_whitespace().next()?.parse().ok();
    let mut options = options(TOY, setting("scalars=").unwrap_or(106), setting("vectors=").unwrap_or(256));
    options.preferred_vectors = setting("preferred=");
    options.largest_frame = setting("frame=").map(u32::from);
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
fn a_slice_of_a_constant_needs_only_its_own_registers() {
    let body = "%0:vector4 = copy 0\n%1:vector4 = early %0[1]\nop %1\nop %0\nend\n";
    let output = allocate(&format!("; vectors=5\nfunction f linear\nbb0:\n{body}"));
    assert!(output.ends_with("5 vectors\n"), "{output}");
}
