//! The metadata of shaders under amdpal: one pipeline, with the values of its registers.

use std::collections::BTreeMap;

use wavelift_isa::Target;

use super::Document;
use crate::{Program, Shader, Stage};

/// PAL counts scratch memory in multiples of this.
const SCRATCH_GRANULE: u32 = 16;

/// A pipeline has one shader for each stage. Of several, this describes the last.
pub(super) fn describe<D: Document>(program: &Program, out: &mut D) {
    let target = &program.target;
    let of_stage = |stage| program.shaders().filter(|(_, shader)| shader.stage == Some(stage)).last();
    let stages: Vec<_> = Stage::ALL.into_iter().filter_map(|stage| Some((stage, of_stage(stage)?))).collect();
    let functions: BTreeMap<_, _> = program.shaders().filter(|(_, shader)| shader.stage.is_none()).collect();
    let mut registers = BTreeMap::new();
    let compute = compute_wave(program, of_stage(Stage::Compute).map(|(_, shader)| shader));
    let graphics =
        stages.iter().filter(|(stage, _)| *stage != Stage::Compute).map(|(_, (_, shader))| *shader);
    for (number, value) in graphics.chain(&compute).flat_map(|shader| shader.pal_settings(target)) {
        *registers.entry(number).or_insert(0) |= value;
    }
    let pipeline = |out: &mut D| {
        if !stages.is_empty() {
            out.key(".hardware_stages").map(|out| {
                for &(stage, (name, shader)) in &stages {
                    out.named_key(&[".", stage.name()])
                        .map(|out| describe_stage(target, stage, name, shader, out));
                }
            });
        }
        out.key(".registers").map(|out| {
            registers.iter().for_each(|(&number, &value)| out.numbered_key(number).number(value));
        });
        if !functions.is_empty() {
            out.key(".shader_functions").map(|out| {
                for (name, function) in &functions {
                    out.named_key(&[name]).map(|out| describe_function(target, function, out));
                }
            });
        }
    };
    out.map(|out| out.key("amdpal.pipelines").list([()].into_iter(), |out, ()| out.map(pipeline)));
}

/// What a compute wave needs to run `entry` and then any chain function.
fn compute_wave(program: &Program, entry: Option<&Shader>) -> Option<Shader> {
    let chain = program.shaders().map(|(_, shader)| shader).filter(|shader| shader.stage.is_none());
    entry.into_iter().chain(chain).cloned().reduce(|wave, next| Shader {
        registers: wave.registers.union(next.registers),
        lds_bytes: wave.lds_bytes.max(next.lds_bytes),
        scratch_bytes: wave.scratch_bytes.max(next.scratch_bytes),
        dynamic_stack: wave.dynamic_stack || next.dynamic_stack,
        ..wave
    })
}

fn describe_stage(target: &Target, stage: Stage, name: &str, shader: &Shader, out: &mut impl Document) {
    out.key(".entry_point").string(&["_amdgpu_", stage.name(), "_main"]);
    out.key(".entry_point_symbol").string(&[name]);
    out.key(".scratch_memory_size").number(shader.scratch_bytes.next_multiple_of(SCRATCH_GRANULE));
    out.key(".sgpr_count").number(shader.registers.total_sgprs(target));
    out.key(".vgpr_count").number(shader.registers.total_vgprs(target));
}

fn describe_function(target: &Target, function: &Shader, out: &mut impl Document) {
    out.key(".backend_stack_size").number(function.scratch_bytes);
    out.key(".lds_size").number(function.lds_bytes);
    out.key(".sgpr_count").number(function.registers.total_sgprs(target));
    out.key(".stack_frame_size_in_bytes").number(function.scratch_bytes);
    out.key(".vgpr_count").number(function.registers.total_vgprs(target));
}
