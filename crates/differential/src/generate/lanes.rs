//! Operations across the lanes of a wave.

use wavelift::{FunctionBuilder, Type, Value, WaveOp};

use super::Body;
use super::kind::Kind;

const WAVE_OPS: [WaveOp; 9] = {
    use WaveOp::*;
    [Add, Mul, SMin, SMax, UMin, UMax, And, Or, Xor]
};

impl Body<'_, '_> {
    pub(super) fn across_lanes(&mut self, kind: Kind) -> Value {
        self.converges = true;
        let wants_uniform = std::mem::take(&mut self.wants_uniform);
        let (value, from) = match self.dice.below(9) {
            0 | 1 => {
                let condition = self.value(Kind::BOOL);
                (self.f.ballot(condition), Kind::int(64))
            }
            2 | 3 => {
                let value = self.value(kind);
                (self.f.read_first_lane(value), kind)
            }
            4 => {
                let (value, is_last) = (self.value(kind), self.value(Kind::BOOL));
                let (own, last) = (self.f.lane_id(), self.last_active_lane());
                let first = self.f.read_first_lane(own);
                let source = self.f.select(is_last, last, self.dice.pick(&[first, own]));
                (self.f.wave_shuffle(value, source), kind)
            }
            5 => {
                let (value, others, lane) = (self.value(kind), self.value(kind), self.last_active_lane());
                let value = self.f.read_first_lane(value);
                (self.f.write_lane(value, lane, others), kind)
            }
            6 => {
                let mask = self.value(Kind::int(64));
                let mask = self.f.read_first_lane(mask);
                (self.f.inverse_ballot(mask), Kind::BOOL)
            }
            7 => {
                use FunctionBuilder as F;
                let kind = Kind::int(self.dice.pick(&[16, 32, 32, 64]));
                let value = self.value(kind);
                let combine =
                    self.dice.pick(&[F::wave_reduce, F::wave_inclusive_scan, F::wave_exclusive_scan]);
                (combine(&mut self.f, self.dice.pick(&WAVE_OPS), value), kind)
            }
            _ => {
                let (value, lane) = (self.value(kind), self.last_active_lane());
                (self.f.read_lane(value, lane), kind)
            }
        };
        self.wants_uniform = wants_uniform;
        self.convert(value, from, kind)
    }

    fn last_active_lane(&mut self) -> Value {
        let (always, top) = (self.f.const_bool(true), self.number(63));
        let active = self.f.ballot(always);
        let above = self.f.leading_zeros(active);
        let above = self.f.trunc(above, Type::I32);
        self.f.sub(top, above)
    }
}
