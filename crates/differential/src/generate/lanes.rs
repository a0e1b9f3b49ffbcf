//! Operations across the lanes of a wave.

use wavelift::{Type, Value};

use super::Body;
use super::kind::Kind;

impl Body<'_, '_> {
    pub(super) fn across_lanes(&mut self, kind: Kind) -> Value {
        self.converges = true;
        let wants_uniform = std::mem::take(&mut self.wants_uniform);
        let (value, from) = match self.dice.below(3) {
            0 => {
                let condition = self.value(Kind::BOOL);
                (self.f.ballot(condition), Kind::int(64))
            }
            1 => {
                let value = self.value(kind);
                (self.f.read_first_lane(value), kind)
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
