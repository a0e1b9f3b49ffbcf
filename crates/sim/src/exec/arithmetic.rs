//! Runs a planned ALU instruction over the lanes of a wave.

use wavelift_isa::Reg;

use super::lanes::{Fetch, dpp_fetch};
use super::plan::{ExecUpdate, Flag, MAX_PARTS, Part, Plan};
use crate::error::{Checked, FaultKind};
use crate::value::{Value, evaluate, set_bits};
use crate::wave::{MAX_LANES, Wave};

/// What an instruction has computed and not yet written.
pub(super) struct Results {
    values: [[Value; MAX_LANES]; MAX_PARTS],
    flags: Value,
    lanes: u64,
}

impl Default for Results {
    fn default() -> Self {
        Self { values: [[Value::ZERO; MAX_LANES]; MAX_PARTS], flags: Value::ZERO, lanes: 0 }
    }
}

impl Plan {
    /// Reads every source. Nothing is written before [`Self::commit`].
    pub(super) fn compute(&self, wave: &Wave, results: &mut Results) -> Checked {
        if self.arithmetic.needs_directed_f64(wave.mode) {
            return Err(
                FaultKind::Unsupported.because("f64 arithmetic is modelled only when it rounds to nearest")
            );
        }
        let exec = if self.scalar { 1 } else { wave.exec() };
        let flags_in = match self.flag_in {
            Flag::None => Value::ZERO,
            Flag::Scc => wave.scc,
            Flag::Mask(reg) => wave.mask(reg),
        };
        (results.lanes, results.flags) = (exec, Value::ZERO);
        for (part, values) in self.parts.iter().zip(&mut results.values) {
            let shared = part.sources.map(|source| (!source.is_vector()).then(|| source.read(wave, 0)));
            for lane in set_bits(exec) {
                let read = |index: usize, lane| {
                    shared[index].unwrap_or_else(|| part.sources[index].read(wave, lane))
                };
                let first = match dpp_fetch(&self.modifiers, lane, exec, wave.lanes) {
                    Fetch::Lane(from) => read(0, from),
                    Fetch::Zero => part.sources[0].modified(Value::ZERO),
                    Fetch::Skip => {
                        results.lanes &= !(1 << lane);
                        continue;
                    }
                };
                let inputs = [first, read(1, lane), read(2, lane), flags_in.field(lane as u32, 1)];
                let flag;
                (values[lane], flag) = self.lane_result(inputs, lane, wave);
                results.flags = results.flags.with_field(lane as u32, 1, flag);
            }
        }
        if self.flag_undefined {
            results.flags.undefined = exec;
        }
        Ok(())
    }

    #[inline]
    fn lane_result(&self, inputs: [Value; 4], lane: usize, wave: &Wave) -> (Value, Value) {
        let arithmetic = &self.arithmetic;
        let (value, mut flag) =
            evaluate(inputs, arithmetic.result.width(), |bits| arithmetic.apply(bits, lane, wave.mode));
        // A float test can single out a value, such as infinity, that no trial happens on.
        if inputs[0].undefined != 0 && arithmetic.sources[0].format().is_some() {
            flag.undefined = 1;
        }
        (value, flag)
    }

    pub(super) fn commit(&self, wave: &mut Wave, results: &Results) {
        for (Part { destination, .. }, values) in self.parts.iter().zip(&results.values) {
            let Some(destination) = destination else { continue };
            if self.exec == ExecUpdate::Saving {
                destination.write(wave, 0, wave.read(Reg::EXEC, 0));
            } else {
                set_bits(results.lanes).for_each(|lane| destination.write(wave, lane, values[lane]));
            }
        }
        match self.flag_out {
            Flag::None => {}
            Flag::Scc => wave.scc = results.flags,
            Flag::Mask(reg) => wave.set_mask(reg, results.flags),
        }
        match self.exec {
            ExecUpdate::None => {}
            ExecUpdate::FromFlags => wave.set_mask(Reg::EXEC, results.flags),
            ExecUpdate::FromResult | ExecUpdate::Saving => {
                let dwords = self.arithmetic.result.width() / 32;
                wave.write(Reg::EXEC.resized(dwords as u8), 0, results.values[0][0]);
            }
        }
    }
}
