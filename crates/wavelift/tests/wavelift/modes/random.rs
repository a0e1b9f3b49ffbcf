//! Random programs, compiled and run, against their model.

use std::cell::Cell;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::program::{Program, SEED, SLOTS, programs};
use crate::support::{Setup, bytes_of_u32s, parse, setups_at_both_levels, u32s};
use crate::waves::halves;

const OUT: u64 = 0x10_0000;

/// Each program is compiled for only one of the setups, so that many programs are tried in little time.
fn check_programs(
    targets: &[&'static str],
    check: impl Fn(Setup, &Program, u64) -> Result<(), TestCaseError>,
) {
    let cases = std::env::var("PROPTEST_CASES").map_or(20, |cases| cases.parse().unwrap());
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 200,
        ..Config::default()
    };
    let setups: Vec<_> = setups_at_both_levels(targets).collect();
    let masks = prop_oneof![any::<u64>(), any::<[u64; 3]>().prop_map(|[a, b, c]| a & b & c), Just(0)];
    let outcome = TestRunner::new(config)
        .run(&(programs(), 0..setups.len(), masks), |(program, setup, mask)| {
            check(setups[setup], &program, mask | 1 << 9)
        });
    outcome.unwrap();
}

/// Gives the bytes of scratch memory that the shader takes.
fn check_pixel_shader(
    setup: Setup,
    program: &Program,
    covered: u64,
    attributes: &str,
) -> Result<u32, TestCaseError> {
    let module = parse(&format!(
        "define amdgpu_ps void @main(ptr addrspace(1) inreg %out, i32 inreg %seed, i32 %lane) {attributes} {{
          {}
          call void @llvm.amdgcn.exp.i32(i32 0, i32 1, i32 %result, i32 poison, i32 poison, i32 poison, i1 true, i1 true)
          ret void
        }}",
        program.text()
    ));
    let compiled = setup.with_triple("amdgcn--").compile(&module);
    let (shaders, expected) = (compiled.shaders(), program.interpret(setup.lanes(), covered));
    let mut out = bytes_of_u32s(vec![0; SLOTS * expected.len()]);
    let launch =
        shaders.launch("main").exec(covered).sgprs(0, halves(OUT)).sgprs(2, [SEED, 0]).vgpr(0, 0..64);
    let end = shaders.run(launch.memory(OUT, &mut out));
    prop_assert_eq!(
        u32s(&out),
        expected.iter().flat_map(|lane| lane.memory).collect::<Vec<_>>(),
        "{}",
        setup
    );
    let [export] = end.exports() else {
        return Err(TestCaseError::fail(format!("{setup}: {:?}", end.exports())));
    };
    for (index, lane) in (0..).zip(&expected) {
        let exported = (export.lanes() >> index & 1 == 1).then(|| export.value(0, index));
        prop_assert_eq!(exported, lane.is_live.then(|| Some(lane.result())), "{}: lane {}", setup, index);
    }
    Ok(compiled.program.shader("main").unwrap().scratch_bytes())
}

#[test]
fn pixel_shaders_compute_what_each_lane_would() {
    check_programs(&["gfx900", "gfx1030", "gfx1200/64"], |setup, program, covered| {
        check_pixel_shader(setup, program, covered, "").map(drop)
    });
}

#[test]
fn spills_keep_helper_lanes_and_inactive_lanes() {
    let most_scratch = Cell::new(0);
    check_programs(&["gfx1030/64", "gfx1200"], |setup, program, covered| {
        let scratch =
            check_pixel_shader(setup, program, covered, r#""amdgpu-num-vgpr"="8" "amdgpu-num-sgpr"="32""#)?;
        most_scratch.set(most_scratch.get().max(scratch));
        Ok(())
    });
    assert!(most_scratch.get() > 64, "hardly anything was spilled");
}

#[test]
fn kernels_compute_what_each_lane_would() {
    check_programs(&["gfx600", "gfx942", "gfx1100"], |setup, program, _| {
        let module = parse(&format!(
            "define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %seed) {{
              %low = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
              %lane = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %low)
              {}
              store i32 %result, ptr addrspace(1) %slots
              ret void
            }}",
            program.text()
        ));
        let items = setup.lanes() - 3;
        let mut expected = program.interpret(setup.lanes(), (1 << items) - 1);
        expected.iter_mut().filter(|lane| lane.is_live).for_each(|lane| lane.memory[0] = lane.result());
        let mut out = bytes_of_u32s(vec![0; SLOTS * expected.len()]);
        setup.compile(&module).run((1, items), &mut [&mut out], &[&SEED.to_le_bytes()]);
        prop_assert_eq!(
            u32s(&out),
            expected.iter().flat_map(|lane| lane.memory).collect::<Vec<_>>(),
            "{}",
            setup
        );
        Ok(())
    });
}
