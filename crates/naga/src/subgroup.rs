//! Subgroup operations. A subgroup is a wave.

use naga::{
    BallotFindBitOrder, CollectiveOperation, Direction, Expression, GatherMode, Handle, Scalar, Statement,
    SubgroupOperation,
};
use wavelift::{FunctionBuilder as F, Result, Swizzle, Token, Type, Value, WaveOp};

use crate::body::Body;
use crate::operators::Binary;
use crate::shape::Numbers;

pub fn is_operation(statement: &Statement) -> bool {
    use Statement as S;
    matches!(
        statement,
        S::SubgroupBallot { .. } | S::SubgroupGather { .. } | S::SubgroupCollectiveOperation { .. }
    )
}

impl<'m> Body<'_, 'm> {
    /// Makes the lanes of `token` run the following operations together.
    ///
    /// Without a token for each turn of a loop, what comes just before a `break` would wait for the lanes that leave
    /// in later turns.
    pub fn converge(&mut self, token: Option<Token>) {
        self.token = token;
        token.into_iter().for_each(|token| self.f.set_token(token));
    }

    pub fn ballot(&mut self, predicate: Option<Handle<Expression>>) -> Result<Value> {
        let always = self.f.const_bool(true);
        let mask = self.f.ballot(predicate.map_or(Ok(always), |predicate| self.value(predicate))?);
        let halves = Type::I32.vector(2);
        let (low, high) = (self.f.bitcast(mask, halves), self.f.zero(halves));
        Ok(self.f.shuffle(low, high, &[0, 1, 2, 3]))
    }

    /// The first or last lane that has its bit in `ballot`. Bits beyond the wave do not count.
    pub fn find_lane(&mut self, order: BallotFindBitOrder, ballot: Value) -> Value {
        let low = self.f.shuffle(ballot, ballot, &[0, 1]);
        let (bits, lanes, width) = (self.f.bitcast(low, Type::I64), self.f.wave_size(), self.f.const_i32(64));
        let spare = self.f.sub(width, lanes);
        let (ones, spare) = (self.f.const_i64(-1), self.f.zext(spare, Type::I64));
        let in_wave = self.f.lshr(ones, spare);
        let bits = self.f.and(bits, in_wave);
        let lane = match order {
            BallotFindBitOrder::Lsb => self.f.trailing_zeros(bits),
            BallotFindBitOrder::Msb => self.first_leading_bit(Numbers::one(Scalar::U64), bits),
        };
        self.f.trunc(lane, Type::I32)
    }

    pub fn gather(&mut self, mode: GatherMode, value: Value) -> Result<Value> {
        let (operand, source): (_, Binary<'m>) = match mode {
            GatherMode::BroadcastFirst => return Ok(self.f.read_first_lane(value)),
            GatherMode::Broadcast(lane) => {
                let lane = self.within_wave(self.value(lane)?);
                return Ok(self.f.read_lane(value, lane));
            }
            GatherMode::QuadSwap(direction) => {
                let flip = match direction {
                    Direction::X => 1,
                    Direction::Y => 2,
                    Direction::Diagonal => 3,
                };
                return Ok(self.f.swizzle(value, Swizzle::quad([0, 1, 2, 3].map(|lane| lane ^ flip))));
            }
            GatherMode::Shuffle(lane) => (lane, |_, _, lane| lane),
            GatherMode::ShuffleDown(delta) => (delta, F::add),
            GatherMode::ShuffleUp(delta) => (delta, F::sub),
            GatherMode::ShuffleXor(mask) => (mask, F::xor),
            GatherMode::QuadBroadcast(lane) => (lane, lane_of_quad),
        };
        let (operand, own) = (self.value(operand)?, self.f.lane_id());
        let lane = source(&mut self.f, own, operand);
        let lane = self.within_wave(lane);
        Ok(self.f.wave_shuffle(value, lane))
    }

    /// WGSL lets a lane ask for one that does not exist, and gives it any value.
    fn within_wave(&mut self, lane: Value) -> Value {
        let lanes = self.f.wave_size();
        self.f.urem(lane, lanes)
    }

    pub fn collect(
        &mut self,
        operation: SubgroupOperation,
        extent: CollectiveOperation,
        argument: Handle<Expression>,
    ) -> Result<Value> {
        use WaveOp as W;
        let (numbers, value) = (self.numbers(argument)?, self.value(argument)?);
        let op = match operation {
            SubgroupOperation::Add => numbers.choose(W::FAdd, W::Add, W::Add),
            SubgroupOperation::Mul => numbers.choose(W::FMul, W::Mul, W::Mul),
            SubgroupOperation::Min => numbers.choose(W::FMin, W::SMin, W::UMin),
            SubgroupOperation::Max => numbers.choose(W::FMax, W::SMax, W::UMax),
            SubgroupOperation::All | SubgroupOperation::And => W::And,
            SubgroupOperation::Any | SubgroupOperation::Or => W::Or,
            SubgroupOperation::Xor => W::Xor,
        };
        Ok(match extent {
            CollectiveOperation::Reduce => self.f.wave_reduce(op, value),
            CollectiveOperation::InclusiveScan => self.f.wave_inclusive_scan(op, value),
            CollectiveOperation::ExclusiveScan => self.f.wave_exclusive_scan(op, value),
        })
    }
}

fn lane_of_quad(f: &mut F, own: Value, lane: Value) -> Value {
    let mask = f.const_i32(!3);
    let first = f.and(own, mask);
    f.add(first, lane)
}
