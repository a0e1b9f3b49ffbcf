//! Every selection rule must be fired, by each selector, in a test that runs the result.

use wavelift_amdgpu::Amdgpu;
use wavelift_isel::Target;

use crate::support::{FIRED, SELECTORS};
use crate::{atomics, buffers, floats, flow, hardware, integers, matrix, memory, modes, sparse, wave_state};

#[test]
fn every_rule_is_fired_by_each_selector() {
    for run_all in [
        memory::run_all,
        modes::run_all,
        matrix::run_all,
        crate::lanes::run_all,
        crate::graphics::run_all,
        crate::shaders::run_all,
        crate::chains::run_all,
        crate::quality::run_all,
        crate::spills::run_all,
        crate::folding::run_all,
        crate::merging::run_all,
        crate::packed::run_all,
        integers::run_all,
        flow::run_all,
        crate::frames::run_all,
        floats::run_all,
        hardware::run_all,
        sparse::run_all,
        crate::lds::run_all,
        wave_state::run_all,
        buffers::run_all,
        crate::descriptors::run_all,
        atomics::run_all,
    ] {
        run_all();
    }
    let fired = FIRED.lock().unwrap().clone();
    let pairs =
        SELECTORS.iter().flat_map(|&selector| Amdgpu::rules().iter().map(move |rule| (selector, rule.text)));
    let missing: Vec<_> = pairs
        .filter(|pair| !fired.contains(pair))
        .map(|(selector, rule)| format!("{selector:?}: {rule}"))
        .collect();
    assert!(missing.is_empty(), "no test fires these rules:\n{}", missing.join("\n"));
}
