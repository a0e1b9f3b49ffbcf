//! Work across the lanes of a wave that every processor can do, in either wave size.

use cranelift_entity::EntityRef;

use super::{FunctionBuilder, Value, WaveOp};
use crate::collective::swizzle_masks;
use crate::{self as ir, Error, Extent, Intrinsic, Op, Result, WaveWriter};

/// A fixed exchange within each group of 32 lanes, for [`FunctionBuilder::swizzle`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Swizzle(Option<u32>);

impl Swizzle {
    /// Lane `i` of each four reads lane `sources[i]` of those four.
    pub fn quad(sources: [u8; 4]) -> Self {
        Self(pack_lanes(&sources).map(|selects| 0x8000 | selects as u32))
    }

    /// Lane `i` of each 32 reads lane `(i & and | or) ^ xor` of those 32. Each mask is less than 32.
    pub fn masks(and: u8, or: u8, xor: u8) -> Self {
        Self((and | or | xor < 32).then(|| swizzle_masks(and.into(), or.into(), xor.into())))
    }
}

/// The sources of a power of two of lanes, side by side from the lowest bits, if each is one of those lanes.
pub(super) fn pack_lanes(sources: &[u8]) -> Option<u64> {
    sources.iter().rev().try_fold(0, |packed, &source| {
        (usize::from(source) < sources.len()).then(|| packed << sources.len().ilog2() | u64::from(source))
    })
}

pub(super) fn no_such_lane() -> Error {
    Error::invalid("the pattern names a lane outside its group")
}

/// Work across the active lanes, on every processor. A value may be an integer, a float, a pointer or a vector.
impl FunctionBuilder<'_> {
    /// The number of lanes in a wave, as an `i32`. It is a constant once the target is known.
    pub fn wave_size(&mut self) -> Value {
        self.make("wave_size", |f| f.intrinsic(Intrinsic::WavefrontSize, ir::Type::I32, &[]))
    }

    /// The index of the work-item in its wave, as an `i32`.
    pub fn lane_id(&mut self) -> Value {
        self.make("lane_id", |f| f.across_lanes(|w| w.lane_id()))
    }

    /// An `i64` with a bit set for each active lane in which `condition` holds.
    pub fn ballot(&mut self, condition: Value) -> Value {
        self.make("ballot", |f| f.intrinsic(Intrinsic::Ballot, ir::Type::I64, &[f.value(condition)?]))
    }

    /// Each lane's own bit of `mask`, an `i64` that is the same in all active lanes.
    pub fn inverse_ballot(&mut self, mask: Value) -> Value {
        self.make("inverse_ballot", |f| {
            let mask = f.value(mask)?;
            f.same_type(mask, ir::Type::I64)?;
            f.intrinsic(Intrinsic::InverseBallot, ir::Type::I1, &[mask])
        })
    }

    /// How many of the lanes below this one have their bit set in the `i64` `mask`, as an `i32`.
    pub fn lanes_below(&mut self, mask: Value) -> Value {
        self.make("lanes_below", |f| {
            let mask = f.value(mask)?;
            f.same_type(mask, ir::Type::I64)?;
            let halves = f.emit(Op::Bitcast, ir::Type::I32.vector(2), &[mask])?;
            let mut count = f.immediate(0);
            for (index, intrinsic) in [(0, Intrinsic::MbcntLo), (1, Intrinsic::MbcntHi)] {
                let index = f.immediate(index);
                let half = f.emit(Op::ExtractElement, ir::Type::I32, &[halves, index])?;
                count = f.intrinsic(intrinsic, ir::Type::I32, &[half, count])?;
            }
            Ok(count)
        })
    }

    /// What `value` is in the first active lane.
    pub fn read_first_lane(&mut self, value: Value) -> Value {
        self.like_first("read_first_lane", Op::Intrinsic(Intrinsic::ReadFirstLane), [value])
    }

    /// What `value` is in `lane`, an `i32` that is the same in all active lanes and names one of them.
    pub fn read_lane(&mut self, value: Value, lane: Value) -> Value {
        self.like_first("read_lane", Op::Intrinsic(Intrinsic::ReadLane), [value, lane])
    }

    /// `value` in `lane`, and `others` elsewhere. `value` and the `i32` `lane` are the same in all active lanes.
    pub fn write_lane(&mut self, value: Value, lane: Value, others: Value) -> Value {
        self.like_first("write_lane", Op::Intrinsic(Intrinsic::WriteLane), [value, lane, others])
    }

    /// What `value` is in `lane`, an `i32` that each lane chooses for itself and that names an active lane.
    ///
    /// On gfx6 and gfx7, and in wave64 on gfx10 and gfx11, it takes a round for each distinct `lane`.
    pub fn wave_shuffle(&mut self, value: Value, lane: Value) -> Value {
        self.like_first("wave_shuffle", Op::Intrinsic(Intrinsic::WaveShuffle), [value, lane])
    }

    /// What `value` is in the lane that `pattern` chooses. An inactive lane gives zero bits.
    pub fn swizzle(&mut self, value: Value, pattern: Swizzle) -> Value {
        self.make("swizzle", |f| {
            let (value, pattern) = (f.lane_data(value)?, pattern.0.ok_or_else(no_such_lane)?);
            f.across_lanes(|w| w.swizzle(value, pattern))
        })
    }

    /// `value` of all active lanes, combined in no stated order. Its elements have at most 64 bits.
    ///
    /// This and the scans end the current block and go on in a new one.
    pub fn wave_reduce(&mut self, op: WaveOp, value: Value) -> Value {
        self.combine_lanes("wave_reduce", op, Extent::All, value)
    }

    /// As [`wave_reduce`](Self::wave_reduce), over this lane and the active lanes below it.
    pub fn wave_inclusive_scan(&mut self, op: WaveOp, value: Value) -> Value {
        self.combine_lanes("wave_inclusive_scan", op, Extent::Inclusive, value)
    }

    /// As [`wave_reduce`](Self::wave_reduce), over the active lanes below this one. The first gets the identity.
    pub fn wave_exclusive_scan(&mut self, op: WaveOp, value: Value) -> Value {
        self.combine_lanes("wave_exclusive_scan", op, Extent::Exclusive, value)
    }

    /// Keeps memory accesses from moving across this point. Lanes run in step, so it costs no instruction.
    pub fn wave_barrier(&mut self) {
        self.record("wave_barrier", |f| f.intrinsic(Intrinsic::WaveBarrier, ir::Type::VOID, &[]));
    }

    fn combine_lanes(&mut self, name: &str, op: WaveOp, extent: Extent, value: Value) -> Value {
        self.make(name, |f| {
            let value = f.lane_data(value)?;
            if op.is_float() {
                f.require(value, ir::Type::is_float, "a float")?;
            } else {
                f.require(
                    value,
                    |ty| ty.is_int() && ty.element_bits() <= 64,
                    "an integer of at most 64 bits",
                )?;
            }
            let size = f.intrinsic(Intrinsic::WavefrontSize, ir::Type::I32, &[])?;
            f.across_lanes(|w| w.combine(op, extent, value, size))
        })
    }

    /// `value`, if it can be cut into dwords.
    pub(super) fn lane_data(&self, value: Value) -> Result<ir::Value> {
        let value = self.value(value)?;
        let fits = |ty: ir::Type| ty.is_primitive() && ty.bits() <= 1024;
        self.require(value, fits, "an integer, a float or a pointer of at most 1024 bits").map(|_| value)
    }

    /// Appends what `write` does, and goes on in the block where it ends.
    pub(super) fn across_lanes<T>(&mut self, write: impl FnOnce(&mut WaveWriter) -> T) -> Result<T> {
        let (block, old_blocks) = (self.open_block()?, self.function.block_count());
        let mut writer =
            WaveWriter { function: &mut self.function, block, token: self.token, position: None };
        let result = write(&mut writer);
        self.block = writer.block;
        self.visits.extend((old_blocks..self.function.block_count()).map(ir::Block::new));
        Ok(result)
    }
}
