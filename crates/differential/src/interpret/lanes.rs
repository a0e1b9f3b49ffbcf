//! Intrinsics whose result depends on the work-item or on the others of its wave.

use smallvec::smallvec;
use wavelift_ir::{Intrinsic, Type};

use super::Stop;
use super::element::{Element, Elements, ones};

/// The work-items of one wave that execute an instruction together.
pub(super) struct Wave<'a> {
    pub size: usize,
    /// Their numbers in the workgroup, in rising order.
    pub active: &'a [usize],
    /// An operand of the instruction, by work-item and index.
    pub operand: &'a dyn Fn(usize, usize) -> &'a [Element],
}

/// The lane that `lane` reads under a pattern of `ds_swizzle_b32`: one for a quad, or three masks.
fn swizzled(lane: u32, pattern: u32) -> u32 {
    if pattern & 0x8000 != 0 {
        return lane & !3 | pattern >> (2 * (lane % 4)) & 3;
    }
    let [and, or, xor] = [0, 5, 10].map(|shift| pattern >> shift & 31);
    lane & 32 | (lane & and | or) ^ xor
}

impl Wave<'_> {
    fn number(&self, item: usize, index: usize) -> Result<u128, Stop> {
        (self.operand)(item, index)[0].bits().ok_or(Stop::Undefined("lanes exchange an undefined value"))
    }

    /// An operand in another lane, which is poison if that lane is not active.
    fn in_lane(&self, lane: u128, index: usize) -> Elements {
        match self.active.iter().find(|&item| (item % self.size) as u128 == lane) {
            Some(&item) => (self.operand)(item, index).into(),
            None => smallvec![Element::Poison; (self.operand)(self.active[0], index).len()],
        }
    }

    /// The result of `intrinsic` in one of the work-items.
    pub fn evaluate(&self, intrinsic: Intrinsic, ty: Type, item: usize) -> Result<Elements, Stop> {
        let (lane, first) = ((item % self.size) as u32, self.active[0]);
        let lanes_below = |skipped: u32| {
            let below = self.number(item, 0)? & ones(lane.saturating_sub(skipped));
            Ok(u128::from(below.count_ones()) + self.number(item, 1)?)
        };
        let bits = match intrinsic {
            Intrinsic::Barrier | Intrinsic::WaveBarrier => return Ok(Elements::new()),
            Intrinsic::ReadFirstLane => return Ok((self.operand)(first, 0).into()),
            Intrinsic::ReadLane => return Ok(self.in_lane(self.number(first, 1)?, 0)),
            Intrinsic::WaveShuffle => return Ok(self.in_lane(self.number(item, 1)?, 0)),
            Intrinsic::WriteLane => {
                let is_written = self.number(first, 1)? == lane.into();
                return Ok(if is_written { (self.operand)(first, 0) } else { (self.operand)(item, 2) }.into());
            }
            Intrinsic::DsSwizzle => {
                return Ok(self.in_lane(swizzled(lane, self.number(item, 1)? as u32).into(), 0));
            }
            Intrinsic::InverseBallot => self.number(first, 0)? >> lane,
            Intrinsic::WavefrontSize => self.size as u128,
            Intrinsic::WorkitemIdX => item as u128,
            Intrinsic::MbcntLo => lanes_below(0)?,
            Intrinsic::MbcntHi => lanes_below(32)?,
            Intrinsic::Ballot => (self.active.iter())
                .map(|&item| Ok(self.number(item, 0)? << (item % self.size)))
                .sum::<Result<_, _>>()?,
            _ => return Err(Stop::NotModelled(intrinsic.name())),
        };
        Ok(smallvec![Element::Bits(bits & ones(ty.bits()))])
    }
}
