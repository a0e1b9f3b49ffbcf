//! Runs the EXEC lowering alone on each file of machine IR in `exec/`, and compares the result with the
//! snapshot beside it. What such code computes is tested in `flow`.

use std::fs;
use std::path::Path;

use wavelift_amdgpu::{Amdgpu, ExecLowering};
use wavelift_mir::Function;

#[test]
fn exec_lowering_matches_the_snapshots() {
    let machine = Amdgpu::new("gfx1100".parse().unwrap());
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/wavelift/exec");
    for name in ["diamond", "uniform_inside", "held_mask"] {
        let text = fs::read_to_string(folder.join(name).with_extension("mir")).unwrap();
        let mut function = Function::parse(&text, &machine).unwrap();
        function.verify(&machine).unwrap();
        ExecLowering::default().run(&mut function, &machine);
        function.verify(&machine).unwrap();
        insta::with_settings!({ snapshot_path => &folder, prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!(name, function.display(&machine).to_string());
        });
    }
}
