//! Integer arithmetic of up to 64 bits. Inputs are widened with zeros; the caller cuts results to size.

use wavelift_ir::{IntCmp, Intrinsic, Op};

/// The low `width` bits, for a width from 1 to 64.
pub(crate) fn mask(width: u32) -> u64 {
    u64::MAX >> (64 - width)
}

/// The low `width` bits of `value`, as a signed number.
pub fn sign_extend(value: u64, width: u32) -> i64 {
    (value << (64 - width)) as i64 >> (64 - width)
}

pub(super) fn evaluate(op: Op, width: u32, [a, b, c]: [u64; 3]) -> Option<u64> {
    let (signed_a, signed_b) = (sign_extend(a, width), sign_extend(b, width));
    let shift = (b < width.into()).then_some(b);
    Some(match op {
        Op::Add => a.wrapping_add(b),
        Op::Sub => a.wrapping_sub(b),
        Op::Mul => a.wrapping_mul(b),
        Op::UDiv => a.checked_div(b)?,
        Op::URem => a.checked_rem(b)?,
        Op::SDiv => signed_a.checked_div(signed_b)? as u64,
        Op::SRem => signed_a.checked_rem(signed_b)? as u64,
        Op::Shl => a << shift?,
        Op::LShr => a >> shift?,
        Op::AShr => (signed_a >> shift?) as u64,
        Op::And => a & b,
        Op::Or => a | b,
        Op::Xor => a ^ b,
        Op::Trunc | Op::ZExt => a,
        Op::SExt => signed_a as u64,
        Op::ICmp(predicate) => compare_integers(predicate, width, a, b).into(),
        Op::Intrinsic(intrinsic) => {
            let (funnel, turn) = (u128::from(a) << width | u128::from(b), (c % u64::from(width)) as u32);
            let largest = (mask(width) >> 1) as i64;
            match intrinsic {
                Intrinsic::SMin => signed_a.min(signed_b) as u64,
                Intrinsic::SMax => signed_a.max(signed_b) as u64,
                Intrinsic::UMin => a.min(b),
                Intrinsic::UMax => a.max(b),
                Intrinsic::SAddSat => signed_a.saturating_add(signed_b).clamp(!largest, largest) as u64,
                Intrinsic::SSubSat => signed_a.saturating_sub(signed_b).clamp(!largest, largest) as u64,
                Intrinsic::UAddSat => a.saturating_add(b).min(mask(width)),
                Intrinsic::USubSat => a.saturating_sub(b),
                Intrinsic::Abs => signed_a.unsigned_abs(),
                Intrinsic::Ctlz => (a.leading_zeros() - (64 - width)).into(),
                Intrinsic::Cttz => a.trailing_zeros().min(width).into(),
                Intrinsic::Ctpop => a.count_ones().into(),
                Intrinsic::Bswap => a.swap_bytes() >> (64 - width),
                Intrinsic::BitReverse => a.reverse_bits() >> (64 - width),
                Intrinsic::Fshl => (funnel >> (width - turn)) as u64,
                Intrinsic::Fshr => (funnel >> turn) as u64,
                _ => return None,
            }
        }
        _ => return None,
    })
}

/// Whether the comparison holds for two integers of `width` bits.
pub fn compare_integers(predicate: IntCmp, width: u32, a: u64, b: u64) -> bool {
    let order =
        if predicate.is_signed() { sign_extend(a, width).cmp(&sign_extend(b, width)) } else { a.cmp(&b) };
    match predicate {
        IntCmp::Eq => order.is_eq(),
        IntCmp::Ne => order.is_ne(),
        IntCmp::Ult | IntCmp::Slt => order.is_lt(),
        IntCmp::Ule | IntCmp::Sle => order.is_le(),
        IntCmp::Ugt | IntCmp::Sgt => order.is_gt(),
        IntCmp::Uge | IntCmp::Sge => order.is_ge(),
    }
}
