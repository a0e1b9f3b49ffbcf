//! Rounding to whole numbers, where there is no instruction for it.

use wavelift_isel::low_bits;
use wavelift_mir::{Op, Operand, Ty};

use super::{Builder, ZERO, number, power_of_two, select};

pub(super) fn expand(b: &mut Builder, op: Op, ty: Ty, x: Operand) -> Operand {
    match op {
        Op::Trunc => truncate_double(b, x),
        Op::RoundEven => {
            // Adding a number with no bits left for a fraction does the rounding.
            let (limit, magnitude) = (power_of_two(ty, 52), b.op(Op::FAbs, ty, [x]));
            let raised = b.op(Op::FAdd, ty, [magnitude, limit]);
            let rounded = b.op(Op::FSub, ty, [raised, limit]);
            let (rounded, is_whole) =
                (b.op(Op::CopySign, ty, [rounded, x]), b.op(Op::FOge, ty, [magnitude, limit]));
            select(b, ty, is_whole, x, rounded)
        }
        _ => {
            let whole = b.op(Op::Trunc, ty, [x]);
            let goes_outward = if op == Op::Round {
                let fraction = b.op(Op::FSub, ty, [x, whole]);
                let fraction = b.op(Op::FAbs, ty, [fraction]);
                b.op(Op::FOge, ty, [fraction, number(ty, 0.5)])
            } else {
                b.op(if op == Op::Floor { Op::FOlt } else { Op::FOgt }, ty, [x, whole])
            };
            let step = select(b, ty, goes_outward, number(ty, 1.0), ZERO);
            let step = b.op(Op::CopySign, ty, [step, x]);
            b.op(Op::FAdd, ty, [whole, step])
        }
    }
}

/// Clears the bits of the fraction.
fn truncate_double(b: &mut Builder, x: Operand) -> Operand {
    let biased = b.op(Op::ExtractU, Ty::I32, [b.dword(x, 1), (20 | 11 << 16).into()]);
    let exponent = b.op(Op::Sub, Ty::I32, [biased, 1023.into()]);
    let shift = b.op(Op::SMin, Ty::I32, [exponent, 52.into()]);
    let mask = b.op(Op::AShr, Ty::I64, [Operand::imm(!low_bits(52)), shift]);
    let is_below_one = b.op(Op::ISlt, Ty::I32, [exponent, ZERO]);
    let mask = b.op(Op::Select, Ty::I64, [is_below_one, Operand::imm(1 << 63), mask]);
    b.op(Op::And, Ty::I64, [x, mask])
}
