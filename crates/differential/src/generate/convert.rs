//! Constants, and conversions between any two types that are defined for every value.

use wavelift::{FloatCmp, Value};

use super::Body;
use super::kind::Kind;

impl Body<'_, '_> {
    /// The value with these bits in every lane.
    pub(super) fn with_bits(&mut self, kind: Kind, bits: u128) -> Value {
        let unused = 128 - kind.bits();
        let integer = self.f.const_int(kind.as_int().ty(), (bits << unused) as i128 >> unused);
        if kind.is_float() { self.f.bitcast(integer, kind.ty()) } else { integer }
    }

    pub(super) fn number(&mut self, value: u32) -> Value {
        self.with_bits(Kind::I32, value.into())
    }

    pub(super) fn constant(&mut self, kind: Kind) -> Value {
        if kind.lanes > 1 && self.dice.one_in(2) {
            let lanes: Vec<Value> = (0..kind.lanes).map(|_| self.constant(kind.with_lanes(1))).collect();
            return self.f.vector(&lanes);
        }
        let bits = kind.edgy_bits(&mut self.dice);
        self.with_bits(kind, bits)
    }

    /// `value` with one particular quiet NaN in place of any other, so that its bits may be looked at.
    pub(super) fn settled(&mut self, value: Value, kind: Kind) -> Value {
        let Some(fraction_bits) = kind.fraction_bits() else { return value };
        let is_nan = self.f.fcmp(FloatCmp::Uno, value, value);
        let nan = self.with_bits(kind, u128::MAX << (fraction_bits - 1));
        self.f.select(is_nan, nan, value)
    }

    pub(super) fn convert(&mut self, value: Value, from: Kind, to: Kind) -> Value {
        let [whole_from, whole_to] = [from, to].map(|kind| Kind::int(kind.bits() * kind.lanes));
        let may_regroup = from.lanes != to.lanes && whole_from.bits().max(whole_to.bits()) <= 128;
        if may_regroup && self.dice.one_in(2) {
            let settled = self.settled(value, from);
            let bits = self.f.bitcast(settled, whole_from.ty());
            let bits = self.convert(bits, whole_from, whole_to);
            return self.f.bitcast(bits, to.ty());
        }
        let value = self.with_lanes(value, from, to.lanes);
        let (from, is_signed) = (from.with_lanes(to.lanes), self.dice.one_in(2));
        match (from.is_float(), to.is_float()) {
            _ if from == to => value,
            (false, false) => self.resize(value, from, to, is_signed),
            (false, true) if self.dice.one_in(3) => {
                let bits = self.resize(value, from, to.as_int(), is_signed);
                self.f.bitcast(bits, to.ty())
            }
            (false, true) if is_signed => self.f.sitofp(value, to.ty()),
            (false, true) => self.f.uitofp(value, to.ty()),
            (true, true) if from.bits() < to.bits() => self.f.fpext(value, to.ty()),
            (true, true) if from.bits() > to.bits() => self.f.fptrunc(value, to.ty()),
            (true, false) if to.bits() > 1 && self.dice.one_in(2) => {
                self.truncate(value, from, to, is_signed)
            }
            (true, _) => {
                let settled = self.settled(value, from);
                let bits = self.f.bitcast(settled, from.as_int().ty());
                self.convert(bits, from.as_int(), to)
            }
        }
    }

    pub(super) fn resize(&mut self, value: Value, from: Kind, to: Kind, is_signed: bool) -> Value {
        match from.bits().cmp(&to.bits()) {
            std::cmp::Ordering::Equal => value,
            std::cmp::Ordering::Greater => self.f.trunc(value, to.ty()),
            std::cmp::Ordering::Less if is_signed => self.f.sext(value, to.ty()),
            std::cmp::Ordering::Less => self.f.zext(value, to.ty()),
        }
    }

    /// A float as an integer, or a constant where it does not fit.
    fn truncate(&mut self, value: Value, from: Kind, to: Kind, is_signed: bool) -> Value {
        let limit = 2f64.powi(to.bits() as i32 - i32::from(is_signed));
        let [low, high] =
            [if is_signed { -limit } else { -1.0 }, limit].map(|x| self.f.const_float(from.ty(), x));
        let (above, below) =
            (self.f.fcmp(FloatCmp::Ogt, value, low), self.f.fcmp(FloatCmp::Olt, value, high));
        let fits = self.f.and(above, below);
        let integer = if is_signed { self.f.fptosi(value, to.ty()) } else { self.f.fptoui(value, to.ty()) };
        let otherwise = self.constant(to);
        self.f.select(fits, integer, otherwise)
    }

    fn with_lanes(&mut self, value: Value, from: Kind, lanes: u32) -> Value {
        match (from.lanes, lanes) {
            _ if from.lanes == lanes => value,
            (1, _) => self.f.splat(value, lanes),
            (_, 1) => {
                let lane = self.dice.below(from.lanes);
                let lane = self.number(lane);
                self.f.extract_element(value, lane)
            }
            _ => {
                let mask: Vec<u32> = (0..lanes).map(|_| self.dice.below(from.lanes)).collect();
                self.f.shuffle(value, value, &mask)
            }
        }
    }
}
