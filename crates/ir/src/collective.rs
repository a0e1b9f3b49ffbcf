//! Reductions, scans and shuffles over a wave, written out in instructions that every processor has.
//!
//! The builder and the optimiser share this. All the branches are uniform, so the active lanes never change.

use crate::{Block, Flags, Function, IntCmp, Intrinsic, Op, Position, Type, TypeKind, Value, round_float};

/// How the values of two lanes are combined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum WaveOp {
    /// The wrapping sum of integers. Its identity is 0.
    Add,
    /// The wrapping product of integers. Its identity is 1.
    Mul,
    /// The signed minimum. Its identity is the largest integer.
    SMin,
    /// The signed maximum. Its identity is the smallest integer.
    SMax,
    /// The unsigned minimum. Its identity is all ones.
    UMin,
    /// The unsigned maximum. Its identity is 0.
    UMax,
    /// The bitwise and. Its identity is all ones.
    And,
    /// The bitwise or. Its identity is 0.
    Or,
    /// The bitwise exclusive or. Its identity is 0.
    Xor,
    /// The sum of floats. Its identity is 0.
    FAdd,
    /// The product of floats. Its identity is 1.
    FMul,
    /// The minimum of floats, which ignores NaNs. Its identity is infinity.
    FMin,
    /// The maximum of floats, which ignores NaNs. Its identity is negative infinity.
    FMax,
}

impl WaveOp {
    fn op(self) -> Op {
        match self {
            Self::Add => Op::Add,
            Self::Mul => Op::Mul,
            Self::SMin => Op::Intrinsic(Intrinsic::SMin),
            Self::SMax => Op::Intrinsic(Intrinsic::SMax),
            Self::UMin => Op::Intrinsic(Intrinsic::UMin),
            Self::UMax => Op::Intrinsic(Intrinsic::UMax),
            Self::And => Op::And,
            Self::Or => Op::Or,
            Self::Xor => Op::Xor,
            Self::FAdd => Op::FAdd,
            Self::FMul => Op::FMul,
            Self::FMin => Op::Intrinsic(Intrinsic::MinNum),
            Self::FMax => Op::Intrinsic(Intrinsic::MaxNum),
        }
    }

    pub(crate) fn is_float(self) -> bool {
        matches!(self, Self::FAdd | Self::FMul | Self::FMin | Self::FMax)
    }

    /// What changes no value at all. The identity of floats would change -0 in a sum, and NaN in an extreme.
    fn neutral(self, function: &mut Function, ty: Type) -> Value {
        let value = match self {
            Self::FAdd => -0.0,
            Self::FMin | Self::FMax => f64::NAN,
            _ => return self.identity(function, ty),
        };
        function.const_float(ty, round_float(ty, value).0)
    }

    /// The identity in a type whose elements have at most 64 bits.
    fn identity(self, function: &mut Function, ty: Type) -> Value {
        let (element, sign) = (ty.element(), 1_u64 << (ty.element_bits() - 1));
        let mut float = |value: f64| function.const_float(element, round_float(element, value).0);
        let scalar = match self {
            Self::FAdd => float(0.0),
            Self::FMul => float(1.0),
            Self::FMin => float(f64::INFINITY),
            Self::FMax => float(f64::NEG_INFINITY),
            Self::Add | Self::UMax | Self::Or | Self::Xor => function.const_int(element, 0),
            Self::Mul => function.const_int(element, 1),
            Self::SMin => function.const_int(element, sign - 1),
            Self::SMax => function.const_int(element, sign),
            Self::UMin | Self::And => function.const_signed(element, -1),
        };
        function.const_splat(ty, scalar)
    }
}

/// The active lanes whose values a lane gets the combination of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// All of them.
    All,
    /// Itself and those below it.
    Inclusive,
    /// Those below it.
    Exclusive,
}

/// Appends work across lanes to a block, and may go on in new blocks.
pub struct WaveWriter<'a> {
    /// The function.
    pub function: &'a mut Function,
    /// The block that is being appended to.
    pub block: Block,
    /// The token that controls the convergent instructions.
    pub token: Option<Value>,
    /// The place in the source that new instructions get.
    pub position: Option<Position>,
}

/// A loop that runs while any lane is pending.
struct Sweep<const N: usize> {
    header: Block,
    exit: Block,
    /// The mask of the pending lanes.
    pending: Value,
    /// The lowest of them.
    lane: Value,
    /// The values that go from one iteration to the next, and then out of the loop.
    carried: [Value; N],
    outer_token: Option<Value>,
}

impl WaveWriter<'_> {
    /// Appends an instruction, without checking it.
    pub fn emit(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        let inst = self.function.append(self.block, op, ty, Flags::empty(), operands);
        self.function.set_position(inst, self.position);
        if let Some(token) = self.token.filter(|_| self.function.is_convergent(inst)) {
            self.function.attach_token(inst, token);
        }
        inst
    }

    /// The index of each lane.
    pub(crate) fn lane_id(&mut self) -> Value {
        let (all, zero) = (self.word(u32::MAX), self.word(0));
        let low = self.call(Intrinsic::MbcntLo, Type::I32, &[all, zero]);
        self.call(Intrinsic::MbcntHi, Type::I32, &[all, low])
    }

    /// The `i64` mask of the active lanes in which `condition` holds.
    pub fn ballot(&mut self, condition: Value) -> Value {
        self.call(Intrinsic::Ballot, Type::I64, &[condition])
    }

    /// The `i64` mask of the active lanes.
    pub fn active_lanes(&mut self) -> Value {
        let yes = self.function.const_bool(true);
        self.ballot(yes)
    }

    /// Whether the integer `value` is not zero.
    pub fn is_set(&mut self, value: Value) -> Value {
        let zero = self.function.const_zero(self.function.ty(value));
        self.emit(Op::ICmp(IntCmp::Ne), Type::I1, &[value, zero])
    }

    /// Combines the lanes in any order: as a tree if all the `size` lanes of the wave are active.
    pub fn combine(&mut self, op: WaveOp, extent: Extent, value: Value, size: Value) -> Value {
        let active = self.active_lanes();
        let count = self.call(Intrinsic::Ctpop, Type::I64, &[active]);
        let count = self.emit(Op::Trunc, Type::I32, &[count]);
        let is_full = self.emit(Op::ICmp(IntCmp::Eq), Type::I1, &[count, size]);
        let arms = [(); 2].map(|()| self.function.add_block());
        self.function.set_terminator(self.block, Op::CondBr, &[is_full], &arms);

        self.block = arms[0];
        let by_tree = match extent {
            Extent::All => self.reduce_full_wave(op, value, size),
            _ => self.scan_full_wave(op, extent, value, size),
        };
        self.block = arms[1];
        let in_order = self.combine_in_order(op, extent, value);

        let (entries, join) = ([(arms[0], by_tree), (self.block, in_order)], self.function.add_block());
        for (from, _) in entries {
            self.function.set_terminator(from, Op::Br, &[], &[join]);
        }
        self.block = join;
        let result = self.emit(Op::Phi, self.function.ty(value), &[]);
        self.function.set_incoming(result, &entries);
        result
    }

    /// Combines the active lanes one by one, from the lowest.
    pub fn combine_in_order(&mut self, op: WaveOp, extent: Extent, value: Value) -> Value {
        let ty = self.function.ty(value);
        let active = self.active_lanes();
        let others = self.without_lowest(active);
        let first = self.call(Intrinsic::ReadFirstLane, ty, &[value]);
        if extent == Extent::All {
            let sweep = self.open_sweep(others, [first]);
            let (total, pending) = self.add_lane(op, &sweep, value);
            return self.close_sweep(sweep, pending, [total])[0];
        }
        let (me, is_inclusive) = (self.lane_id(), extent == Extent::Inclusive);
        let of_first_lane = if is_inclusive { value } else { op.identity(self.function, ty) };
        let sweep = self.open_sweep(others, [first, of_first_lane]);
        let [before, result] = sweep.carried;
        let (after, pending) = self.add_lane(op, &sweep, value);
        let is_my_turn = self.emit(Op::ICmp(IntCmp::Eq), Type::I1, &[me, sweep.lane]);
        let result = self.select(is_my_turn, if is_inclusive { after } else { before }, result);
        self.close_sweep(sweep, pending, [after, result])[1]
    }

    /// Gives each lane `value` of the lane `source`, with one round for each distinct source.
    pub fn shuffle_by_rounds(&mut self, value: Value, source: Value) -> Value {
        let (active, source) = (self.active_lanes(), self.emit(Op::Freeze, Type::I32, &[source]));
        let sweep = self.open_sweep(active, [value]);
        let chosen = self.read_lane(source, sweep.lane);
        let (found, is_served) =
            (self.read_lane(value, chosen), self.emit(Op::ICmp(IntCmp::Eq), Type::I1, &[source, chosen]));
        let result = self.select(is_served, found, sweep.carried[0]);
        let served = self.ballot(is_served);
        let pending = self.binary(Op::Xor, sweep.pending, served);
        self.close_sweep(sweep, pending, [result])[0]
    }

    /// `value`, with each of its dwords put through `change`.
    pub(crate) fn map_dwords(
        &mut self,
        value: Value,
        mut change: impl FnMut(&mut Self, Value) -> Value,
    ) -> Value {
        let ty = self.function.ty(value);
        let count = ty.bits().div_ceil(32);
        let dwords = if count == 1 { Type::I32 } else { Type::I32.vector(count) };
        let plain =
            if ty.kind() == TypeKind::Pointer { ty.with_element(Type::int(ty.element_bits())) } else { ty };
        let [exact, padded] =
            if ty.bits() == 32 * count { [dwords; 2] } else { [ty.bits(), 32 * count].map(Type::int) };
        let mut value = self.convert(
            value,
            [(Op::PtrToInt, plain), (Op::Bitcast, exact), (Op::ZExt, padded), (Op::Bitcast, dwords)],
        );
        if count == 1 {
            value = change(self, value);
        } else {
            for index in 0..count {
                let index = self.word(index);
                let dword = self.emit(Op::ExtractElement, Type::I32, &[value, index]);
                let dword = change(self, dword);
                value = self.emit(Op::InsertElement, dwords, &[value, dword, index]);
            }
        }
        self.convert(
            value,
            [(Op::Bitcast, padded), (Op::Trunc, exact), (Op::Bitcast, plain), (Op::IntToPtr, ty)],
        )
    }

    /// `value` after `ds_swizzle_b32` with this pattern.
    pub(crate) fn swizzle(&mut self, value: Value, pattern: u32) -> Value {
        let pattern = self.word(pattern);
        self.map_dwords(value, |w, dword| w.call(Intrinsic::DsSwizzle, Type::I32, &[dword, pattern]))
    }

    /// Swizzles work within 32 lanes, so the two halves of a wave of 64 are joined through scalars.
    fn reduce_full_wave(&mut self, op: WaveOp, mut value: Value, size: Value) -> Value {
        for step in 0..5 {
            let partner = self.swizzle(value, swizzle_masks(31, 0, 1 << step));
            value = self.binary(op.op(), value, partner);
        }
        let (zero, half) = (self.word(0), self.word(32));
        let second_half = self.binary(Op::Sub, size, half);
        let (low, high) = (self.read_lane(value, zero), self.read_lane(value, second_half));
        let (both, is_wide) = (self.binary(op.op(), low, high), self.is_set(second_half));
        self.select(is_wide, both, low)
    }

    /// Groups double in size at each step: the upper half of each takes in the total of its lower half.
    fn scan_full_wave(&mut self, op: WaveOp, extent: Extent, mut value: Value, size: Value) -> Value {
        let ty = self.function.ty(value);
        let mut exclusive = (extent == Extent::Exclusive).then(|| op.neutral(self.function, ty));
        let me = self.lane_id();
        for half in [1, 2, 4, 8, 16, 32] {
            let mut upper_bit = self.word(half);
            let below = if half < 32 {
                self.swizzle(value, swizzle_masks(31 & !half, half - 1, 0))
            } else {
                let last = self.word(31);
                upper_bit = self.binary(Op::Sub, size, upper_bit);
                self.read_lane(value, last)
            };
            let upper = self.binary(Op::And, me, upper_bit);
            let is_upper = self.is_set(upper);
            for total in exclusive.iter_mut().chain([&mut value]) {
                let joined = self.binary(op.op(), below, *total);
                *total = self.select(is_upper, joined, *total);
            }
        }
        match exclusive {
            Some(total) if op.is_float() => {
                let (has_lanes_below, identity) = (self.is_set(me), op.identity(self.function, ty));
                self.select(has_lanes_below, total, identity)
            }
            _ => exclusive.unwrap_or(value),
        }
    }

    /// The first carried value with the sweep's lane taken in, and the lanes that are left.
    fn add_lane<const N: usize>(&mut self, op: WaveOp, sweep: &Sweep<N>, value: Value) -> (Value, Value) {
        let next = self.read_lane(value, sweep.lane);
        (self.binary(op.op(), sweep.carried[0], next), self.without_lowest(sweep.pending))
    }

    fn open_sweep<const N: usize>(&mut self, pending: Value, initial: [Value; N]) -> Sweep<N> {
        let [header, body, exit] = [(); 3].map(|()| self.function.add_block());
        let before = std::mem::replace(&mut self.block, header);
        self.function.set_terminator(before, Op::Br, &[], &[header]);
        let mut phi = |initial| {
            let phi = self.emit(Op::Phi, self.function.ty(initial), &[]);
            self.function.add_incoming(phi, before, initial);
            phi
        };
        let (pending, carried, outer_token) = (phi(pending), initial.map(&mut phi), self.token);
        self.token = outer_token.map(|_| self.call(Intrinsic::ConvergenceLoop, Type::TOKEN, &[]));
        let any = self.is_set(pending);
        self.function.set_terminator(header, Op::CondBr, &[any], &[body, exit]);

        self.block = body;
        let is_never_zero = self.function.const_bool(true);
        let lane = self.call(Intrinsic::Cttz, Type::I64, &[pending, is_never_zero]);
        let lane = self.emit(Op::Trunc, Type::I32, &[lane]);
        Sweep { header, exit, pending, lane, carried, outer_token }
    }

    fn close_sweep<const N: usize>(
        &mut self,
        sweep: Sweep<N>,
        pending: Value,
        next: [Value; N],
    ) -> [Value; N] {
        for (phi, value) in sweep.carried.into_iter().zip(next).chain([(sweep.pending, pending)]) {
            self.function.add_incoming(phi, self.block, value);
        }
        self.function.set_terminator(self.block, Op::Br, &[], &[sweep.header]);
        (self.block, self.token) = (sweep.exit, sweep.outer_token);
        sweep.carried
    }

    fn without_lowest(&mut self, mask: Value) -> Value {
        let minus_one = self.function.const_signed(Type::I64, -1);
        let lower = self.binary(Op::Add, mask, minus_one);
        self.binary(Op::And, mask, lower)
    }

    /// Applies those of the casts that change the type.
    fn convert(&mut self, value: Value, casts: [(Op, Type); 4]) -> Value {
        casts.into_iter().fold(value, |value, (op, ty)| {
            if self.function.ty(value) == ty { value } else { self.emit(op, ty, &[value]) }
        })
    }

    fn read_lane(&mut self, value: Value, lane: Value) -> Value {
        self.binary(Op::Intrinsic(Intrinsic::ReadLane), value, lane)
    }

    fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.emit(Op::Select, self.function.ty(if_true), &[condition, if_true, if_false])
    }

    fn binary(&mut self, op: Op, a: Value, b: Value) -> Value {
        self.emit(op, self.function.ty(a), &[a, b])
    }

    pub(crate) fn call(&mut self, intrinsic: Intrinsic, ty: Type, arguments: &[Value]) -> Value {
        self.emit(Op::Intrinsic(intrinsic), ty, arguments)
    }

    fn word(&mut self, value: u32) -> Value {
        self.function.const_int(Type::I32, value.into())
    }
}

/// The pattern by which lane `i` of each 32 reads lane `(i & and | or) ^ xor`.
pub(crate) const fn swizzle_masks(and: u32, or: u32, xor: u32) -> u32 {
    and | or << 5 | xor << 10
}
