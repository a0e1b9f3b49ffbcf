//! Whole-quad mode, whole-wave mode, kills and demotions.

mod program;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use self::program::{Program, SEED, SLOTS, programs};
use crate::support::{Setup, bytes_of_u32s, parse, setups_at_both_levels, suite, u32s};

fn for_random_programs(cases: u32, check: impl Fn(&Program) -> Result<(), TestCaseError>) {
    let cases = std::env::var("PROPTEST_CASES").map_or(cases, |cases| cases.parse().unwrap());
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 200,
        ..Config::default()
    };
    TestRunner::new(config).run(&programs(), |program| check(&program)).unwrap();
}

fn lanes(setup: Setup) -> u32 {
    if setup.name.ends_with("/64") || setup.name.len() < "gfx1000".len() { 64 } else { 32 }
}

suite! {
    fn random_kernels_compute_what_each_lane_would() {
        for_random_programs(20, |program| {
            let module = parse(&format!(
                r#"define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %seed) {{
                  %low = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
                  %lane = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %low)
                  {}
                  store i32 %result, ptr addrspace(1) %slots
                  ret void
                }}"#,
                program.text()
            ));
            for setup in setups_at_both_levels(&["gfx900", "gfx1200"]) {
                let items = lanes(setup) - 3;
                let mut expected = program.interpret(lanes(setup), (1 << items) - 1);
                expected.iter_mut().filter(|lane| lane.is_live).for_each(|lane| lane.memory[0] = lane.result());
                let mut out = bytes_of_u32s(vec![0; SLOTS * expected.len()]);
                setup.compile(&module).run((1, items), &mut [&mut out], &[&SEED.to_le_bytes()]);
                prop_assert_eq!(u32s(&out), expected.iter().flat_map(|lane| lane.memory).collect::<Vec<_>>(), "{}", setup);
            }
            Ok(())
        });
    }
}
