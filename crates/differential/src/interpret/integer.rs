//! Operations on one integer.

use wavelift_ir::{Flags, IntCmp, Intrinsic, Op};

use super::element::{ones, signed};

/// The exact results of `+`, `-` or `*` on the operands as unsigned and as signed numbers, where they fit.
struct Exact {
    wrapped: u128,
    fits_unsigned: bool,
    fits_signed: bool,
}

fn exact(op: Op, bits: u32, a: u128, b: u128) -> Exact {
    let (x, y) = (signed(a, bits), signed(b, bits));
    let (wrapped, as_unsigned, as_signed) = match op {
        Op::Add => (a.wrapping_add(b), a.checked_add(b), x.checked_add(y)),
        Op::Sub => (a.wrapping_sub(b), a.checked_sub(b), x.checked_sub(y)),
        _ => (a.wrapping_mul(b), a.checked_mul(b), x.checked_mul(y)),
    };
    let wrapped = wrapped & ones(bits);
    Exact {
        wrapped,
        fits_unsigned: as_unsigned == Some(wrapped),
        fits_signed: as_signed == Some(signed(wrapped, bits)),
    }
}

/// Whether the operation has undefined behaviour, and not merely a result that is poison.
pub(super) fn traps(op: Op, bits: u32, a: Option<u128>, b: Option<u128>) -> bool {
    let overflows = b == Some(ones(bits)) && a.is_none_or(|a| a == 1 << (bits - 1));
    match op {
        Op::UDiv | Op::URem => b.is_none_or(|b| b == 0),
        Op::SDiv | Op::SRem => b.is_none_or(|b| b == 0) || overflows,
        _ => false,
    }
}

/// The result of a binary operation that does not trap, unless it is poison.
pub(super) fn binary(op: Op, flags: Flags, bits: u32, a: u128, b: u128) -> Option<u128> {
    let (x, y) = (signed(a, bits), signed(b, bits));
    let amount = (b < bits.into()).then_some(b as u32);
    let (result, unsigned_holds, signed_holds) = match op {
        Op::Add | Op::Sub | Op::Mul => {
            let exact = exact(op, bits, a, b);
            (exact.wrapped, exact.fits_unsigned, exact.fits_signed)
        }
        Op::Shl => {
            let result = a << amount? & ones(bits);
            (result, result >> b == a, signed(result, bits) >> b == x)
        }
        Op::UDiv => (a / b, true, true),
        Op::URem => (a % b, true, true),
        Op::SDiv => ((x / y) as u128, true, true),
        Op::SRem => ((x % y) as u128, true, true),
        Op::LShr => (a >> amount?, true, true),
        Op::AShr => ((x >> amount?) as u128, true, true),
        Op::And => (a & b, true, true),
        Op::Or => (a | b, true, true),
        _ => (a ^ b, true, true),
    };
    let is_exact = || match op {
        Op::UDiv => a.is_multiple_of(b),
        Op::SDiv => x % y == 0,
        _ => a & ones(b as u32) == 0,
    };
    let is_broken = flags.contains(Flags::NUW) && !unsigned_holds
        || flags.contains(Flags::NSW) && !signed_holds
        || flags.contains(Flags::EXACT) && !is_exact()
        || flags.contains(Flags::DISJOINT) && a & b != 0;
    (!is_broken).then_some(result & ones(bits))
}

pub(super) fn compare(predicate: IntCmp, bits: u32, a: u128, b: u128) -> bool {
    let (x, y) = (signed(a, bits), signed(b, bits));
    match predicate {
        IntCmp::Eq => a == b,
        IntCmp::Ne => a != b,
        IntCmp::Ult => a < b,
        IntCmp::Ule => a <= b,
        IntCmp::Ugt => a > b,
        IntCmp::Uge => a >= b,
        IntCmp::Slt => x < y,
        IntCmp::Sle => x <= y,
        IntCmp::Sgt => x > y,
        IntCmp::Sge => x >= y,
    }
}

/// The wrapped result and whether it overflowed, if `intrinsic` gives such a pair.
pub(super) fn overflowing(intrinsic: Intrinsic, bits: u32, a: u128, b: u128) -> Option<(u128, bool)> {
    let (op, is_signed) = match intrinsic {
        Intrinsic::SAddWithOverflow => (Op::Add, true),
        Intrinsic::UAddWithOverflow => (Op::Add, false),
        Intrinsic::SSubWithOverflow => (Op::Sub, true),
        Intrinsic::USubWithOverflow => (Op::Sub, false),
        Intrinsic::SMulWithOverflow => (Op::Mul, true),
        Intrinsic::UMulWithOverflow => (Op::Mul, false),
        _ => return None,
    };
    let exact = exact(op, bits, a, b);
    Some((exact.wrapped, !if is_signed { exact.fits_signed } else { exact.fits_unsigned }))
}

/// The result of an integer intrinsic, or `Some(None)` for poison. It may have stray bits above its width.
pub(super) fn intrinsic(intrinsic: Intrinsic, bits: u32, [a, b, c]: [u128; 3]) -> Option<Option<u128>> {
    let (x, y) = (signed(a, bits), signed(b, bits));
    let largest = ones(bits - 1) as i128;
    let clamped = |value: i128| value.clamp(!largest, largest) as u128;
    let amount = (c % u128::from(bits)) as u32;
    let shifted = |high: u32, low: u32| a.checked_shl(high).unwrap_or(0) | b.checked_shr(low).unwrap_or(0);
    Some(Some(match intrinsic {
        Intrinsic::Abs if b == 1 && x == !largest => return Some(None),
        Intrinsic::Ctlz | Intrinsic::Cttz if b == 1 && a == 0 => return Some(None),
        Intrinsic::SMin => x.min(y) as u128,
        Intrinsic::SMax => x.max(y) as u128,
        Intrinsic::UMin => a.min(b),
        Intrinsic::UMax => a.max(b),
        Intrinsic::SAddSat => clamped(x.saturating_add(y)),
        Intrinsic::SSubSat => clamped(x.saturating_sub(y)),
        Intrinsic::UAddSat => a.saturating_add(b).min(ones(bits)),
        Intrinsic::USubSat => a.saturating_sub(b),
        Intrinsic::SCmp => x.cmp(&y) as i128 as u128,
        Intrinsic::UCmp => a.cmp(&b) as i128 as u128,
        Intrinsic::Abs => x.unsigned_abs(),
        Intrinsic::Ctlz => (a.leading_zeros() + bits - 128).into(),
        Intrinsic::Cttz => a.trailing_zeros().min(bits).into(),
        Intrinsic::Ctpop => a.count_ones().into(),
        Intrinsic::Bswap => a.swap_bytes() >> (128 - bits),
        Intrinsic::BitReverse => a.reverse_bits() >> (128 - bits),
        Intrinsic::Fshl => shifted(amount, bits - amount),
        Intrinsic::Fshr => shifted(bits - amount, amount),
        _ => return None,
    }))
}
