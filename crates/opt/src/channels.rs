//! Asks an image for only the channels that are used, which saves bandwidth and registers.

use cranelift_entity::EntityRef;
use wavelift_flow::refill;
use wavelift_ir::{Function, ImageKind, Op, Type, Value};

#[derive(Default)]
pub(crate) struct Channels {
    /// For each value, a bit for each of its first lanes that may be read.
    used: Vec<u8>,
    extractions: Vec<Value>,
}

/// Whether the lanes of `value` are the channels that its first operand chooses.
fn reads_channels(function: &Function, value: Value) -> bool {
    use ImageKind::{Level, Load, LoadSample, Sample, Size};
    matches!(function.op(value), Op::Image(image) if matches!(image.kind, Load | LoadSample | Sample | Level | Size))
}

/// The lane of an image's result that `inst` takes out, if it does that to one of the first four.
fn extracted_lane(function: &Function, inst: Value) -> Option<u64> {
    let (Op::ExtractElement, &[vector, index]) = (function.op(inst), function.operands(inst)) else {
        return None;
    };
    function.as_int(index).filter(|&lane| lane < 4 && reads_channels(function, vector))
}

impl Channels {
    pub fn run(&mut self, function: &mut Function) {
        if !function.unusual_values().any(|value| reads_channels(function, value)) {
            return;
        }
        refill(&mut self.used, function.value_count(), 0);
        self.extractions.clear();
        for &inst in function.blocks().flat_map(|block| function.insts(block)) {
            let lane = extracted_lane(function, inst);
            self.extractions.extend(lane.map(|_| inst));
            for operand in function.operands(inst) {
                self.used[operand.index()] |= lane.map_or(u8::MAX, |lane| 1 << lane);
            }
        }
        for &inst in &self.extractions {
            let (read, lane) = (function.operand(inst, 0), extracted_lane(function, inst).unwrap_or(0));
            let used = self.used[read.index()];
            if used != u8::MAX {
                let before = u64::from(used) & ((1 << lane) - 1);
                function.operands_mut(inst)[1] = function.const_int(Type::I32, before.count_ones().into());
            }
        }
        for &inst in &self.extractions {
            let read = function.operand(inst, 0);
            let used = std::mem::replace(&mut self.used[read.index()], u8::MAX);
            if let Some(mask) = function.as_int(function.operand(read, 0)).filter(|_| used != u8::MAX) {
                let channels = (0..4).map(|channel| mask & 1 << channel).filter(|&bit| bit != 0);
                let kept =
                    (0..).zip(channels).filter(|(lane, _)| used >> lane & 1 != 0).map(|(_, bit)| bit).sum();
                function.operands_mut(read)[0] = function.const_int(Type::I32, kept);
            }
        }
    }
}
