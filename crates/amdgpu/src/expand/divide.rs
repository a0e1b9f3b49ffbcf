//! Integer division: by a multiplication where the divisor is known, and else from a float reciprocal.

use wavelift_isel::{Known, low_bits};
use wavelift_mir::{Op, Operand, Ty};

use super::{Builder, ZERO, apply_sign, number, power_of_two, sign_mask};

/// The widest operands for which one product of singles gives the quotient.
const FLOAT_BITS: u32 = 18;

pub(super) fn expand(b: &mut Builder, op: Op, ty: Ty, x: Operand, y: Operand) -> Operand {
    let (x_known, y_known) = (b.known(x, ty), b.known(y, ty));
    let bits = x_known.bits().max(y_known.bits());
    let signed_bits = x_known.signed_bits.max(y_known.signed_bits);
    let remainder = matches!(op, Op::URem | Op::SRem);
    let is_signed = matches!(op, Op::SDiv | Op::SRem) && bits == ty.bits();
    let unsigned_op = if remainder { Op::URem } else { Op::UDiv };
    if ty == Ty::I64 && bits <= 32 {
        let narrow = b.op(unsigned_op, Ty::I32, [b.dword(x, 0), b.dword(y, 0)]);
        return b.widen(narrow, false);
    }
    let result = match y.as_imm() {
        Some(0) => return ZERO,
        Some(divisor) if remainder && !is_signed && divisor.is_power_of_two() => {
            return b.op(Op::And, ty, [x, Operand::imm(divisor - 1)]);
        }
        Some(divisor) => {
            let quotient =
                if is_signed { by_signed(b, ty, x, divisor) } else { by_unsigned(b, ty, x, divisor) };
            if remainder { what_is_left(b, ty, x, y, quotient) } else { quotient }
        }
        None if bits <= FLOAT_BITS || is_signed && ty == Ty::I32 && signed_bits <= FLOAT_BITS => {
            let quotient = by_float(b, x, y, is_signed);
            if remainder { what_is_left(b, ty, x, y, quotient) } else { quotient }
        }
        None if is_signed => {
            let magnitudes = [x, y].map(|value| magnitude(b, ty, value));
            let magnitude = b.op(unsigned_op, ty, magnitudes);
            let signed = if remainder { x } else { b.op(Op::Xor, ty, [x, y]) };
            let sign = sign_mask(b, ty, signed);
            apply_sign(b, ty, magnitude, sign)
        }
        // A divisor that is wider than the dividend does not go into it.
        None if ty == Ty::I64 && x_known.bits() <= 32 => {
            let (x, [low, high]) = (b.dword(x, 0), b.halves(y));
            let (narrow, is_wider) =
                (b.op(unsigned_op, Ty::I32, [x, low]), b.op(Op::INe, Ty::I32, [high, ZERO]));
            let result = b.op(Op::Select, Ty::I32, [is_wider, if remainder { x } else { ZERO }, narrow]);
            b.widen(result, false)
        }
        None => by_variable(b, ty, x, y, remainder),
    };
    if is_signed || result == x {
        return result;
    }
    // Only a constant divisor is sure not to be zero, which would break these bounds.
    match y.as_imm() {
        Some(_) if remainder => b.assume(result, Known::below(y_known.bits().min(x_known.bits()))),
        _ => result,
    }
}

fn magnitude(b: &mut Builder, ty: Ty, value: Operand) -> Operand {
    let known = b.known(value, ty);
    if known.bits() < ty.bits() {
        return value;
    }
    if known.signed_bits > 32 {
        let sign = sign_mask(b, ty, value);
        return apply_sign(b, ty, value, sign);
    }
    let low = b.dword(value, 0);
    let negated = b.op(Op::Sub, Ty::I32, [ZERO, low]);
    let larger = b.op(Op::SMax, Ty::I32, [low, negated]);
    let larger = b.assume(larger, Known::below(known.signed_bits));
    if ty == Ty::I64 { b.widen(larger, false) } else { larger }
}

fn what_is_left(b: &mut Builder, ty: Ty, x: Operand, y: Operand, quotient: Operand) -> Operand {
    let product = b.op(Op::Mul, ty, [quotient, y]);
    b.op(Op::Sub, ty, [x, product])
}

/// The least shift, with its multiplier, for which `x * multiplier >> (width + shift)` is `x / divisor` for
/// all `x` up to two to the power of `bits`, with a multiplier that fits the width. The divisor is no power
/// of two.
fn magic(divisor: u64, width: u32, bits: u32) -> Option<(u64, u32)> {
    (0..=divisor.ilog2()).find_map(|shift| {
        let scale = 1u128 << (width + shift);
        let multiplier = scale.div_ceil(divisor.into());
        let excess = multiplier * u128::from(divisor) - scale;
        (excess <= scale >> bits).then_some((multiplier as u64, shift))
    })
}

fn by_unsigned(b: &mut Builder, ty: Ty, x: Operand, divisor: u64) -> Operand {
    let (width, log) = (ty.bits(), divisor.ilog2());
    if divisor.is_power_of_two() {
        return b.op(Op::LShr, ty, [x, log.into()]);
    }
    if let Some((multiplier, shift)) = magic(divisor, width, b.known(x, ty).bits()) {
        let high = b.op(Op::MulHiU, ty, [x, Operand::imm(multiplier)]);
        return b.op(Op::LShr, ty, [high, shift.into()]);
    }
    // The multiplier needs one bit more than the width. That bit stands for `x`, added without overflow.
    let low_part = (((2u128 << log) - u128::from(divisor)) << width) / u128::from(divisor) + 1;
    let high = b.op(Op::MulHiU, ty, [x, Operand::imm(low_part as u64)]);
    let gap = b.op(Op::Sub, ty, [x, high]);
    let half_gap = b.op(Op::LShr, ty, [gap, 1.into()]);
    let half_sum = b.op(Op::Add, ty, [half_gap, high]);
    b.op(Op::LShr, ty, [half_sum, log.into()])
}

fn by_signed(b: &mut Builder, ty: Ty, x: Operand, divisor: u64) -> Operand {
    let width = ty.bits();
    let is_negative = divisor >> (width - 1) != 0;
    let magnitude = if is_negative { divisor.wrapping_neg() & low_bits(width) } else { divisor };
    let quotient = match magic(magnitude, width, width - 1).filter(|_| !magnitude.is_power_of_two()) {
        Some((multiplier, shift)) => {
            let mut high = b.op(Op::MulHiS, ty, [x, Operand::imm(multiplier)]);
            if multiplier >> (width - 1) != 0 {
                high = b.op(Op::Add, ty, [high, x]);
            }
            let floor = b.op(Op::AShr, ty, [high, shift.into()]);
            let round_up = b.op(Op::LShr, ty, [x, (width - 1).into()]);
            b.op(Op::Add, ty, [floor, round_up])
        }
        None => {
            let sign = sign_mask(b, ty, x);
            let bias = b.op(Op::And, ty, [sign, Operand::imm(magnitude - 1)]);
            let biased = b.op(Op::Add, ty, [x, bias]);
            b.op(Op::AShr, ty, [biased, magnitude.ilog2().into()])
        }
    };
    if is_negative { b.op(Op::Sub, ty, [ZERO, quotient]) } else { quotient }
}

/// `(|x| + 0.5) / y` is further from a whole number, by several times, than the roundings can move it.
fn by_float(b: &mut Builder, x: Operand, y: Operand, is_signed: bool) -> Operand {
    let [from, to] = if is_signed { [Op::FromS32, Op::ToS32] } else { [Op::FromU32, Op::ToU32] };
    let [dividend, divisor] = [x, y].map(|value| b.op(from, Ty::F32, [value]));
    let half = number(Ty::F32, 0.5);
    let outward = if is_signed { b.op(Op::CopySign, Ty::F32, [half, dividend]) } else { half };
    let centred = b.op(Op::FAdd, Ty::F32, [dividend, outward]);
    let reciprocal = b.op(Op::RawRcp, Ty::F32, [divisor]);
    let quotient = b.op(Op::FMul, Ty::F32, [centred, reciprocal]);
    b.op(to, Ty::F32, [quotient])
}

/// A value a little under two to the power of the width, divided by `y`.
fn estimate_reciprocal(b: &mut Builder, ty: Ty, y: Operand) -> Operand {
    let to_integer = |b: &mut Builder, float| {
        let integer = b.op(Op::ToU32, Ty::F32, [float]);
        if b.is_divergent(y) { integer } else { b.op(Op::ReadFirst, Ty::I32, [integer]) }
    };
    let mut divisor = b.op(Op::FromU32, Ty::F32, [b.dword(y, 0)]);
    if ty == Ty::I64 {
        let high = b.op(Op::FromU32, Ty::F32, [b.dword(y, 1)]);
        divisor = b.op(Op::Fma, Ty::F32, [high, power_of_two(Ty::F32, 32), divisor]);
    }
    // The scales fall short of the power by enough to outweigh every rounding, so the estimate is never high.
    let scale: u32 = if ty == Ty::I64 { 0x5f7f_fffc } else { 0x4f7f_fffe };
    let reciprocal = b.op(Op::RawRcp, Ty::F32, [divisor]);
    let scaled = b.op(Op::FMul, Ty::F32, [reciprocal, scale.into()]);
    if ty == Ty::I32 {
        return to_integer(b, scaled);
    }
    let high = b.op(Op::FMul, Ty::F32, [scaled, power_of_two(Ty::F32, -32)]);
    let high = b.op(Op::Trunc, Ty::F32, [high]);
    let low = b.op(Op::Fma, Ty::F32, [high, number(Ty::F32, -4_294_967_296.0), scaled]);
    let (low, high) = (to_integer(b, low), to_integer(b, high));
    b.pair(low, high)
}

/// Newton's method brings the reciprocal close enough that the quotient is at most two too small.
fn by_variable(b: &mut Builder, ty: Ty, x: Operand, y: Operand, remainder: bool) -> Operand {
    let mut reciprocal = estimate_reciprocal(b, ty, y);
    let negated = b.op(Op::Sub, ty, [ZERO, y]);
    for _ in 0..ty.dwords() {
        let error = b.op(Op::Mul, ty, [negated, reciprocal]);
        let step = b.op(Op::MulHiU, ty, [reciprocal, error]);
        reciprocal = b.op(Op::Add, ty, [reciprocal, step]);
    }
    let estimate = b.op(Op::MulHiU, ty, [x, reciprocal]);
    let left = what_is_left(b, ty, x, y, estimate);
    let less = take_off_once(b, ty, left, y);
    if remainder {
        return take_off_once(b, ty, less, y);
    }
    let [first, second] = [left, less].map(|rest| {
        let fits_again = b.op(Op::IUge, ty, [rest, y]);
        b.op(Op::Select, Ty::I32, [fits_again, 1.into(), ZERO])
    });
    if ty == Ty::I32 {
        let closer = b.op(Op::Add, ty, [estimate, first]);
        return b.op(Op::Add, ty, [closer, second]);
    }
    let both = b.op(Op::Add, Ty::I32, [first, second]);
    let both = b.widen(both, false);
    b.op(Op::Add, ty, [estimate, both])
}

/// `left - y`, or `left` if that is less than `y`.
fn take_off_once(b: &mut Builder, ty: Ty, left: Operand, y: Operand) -> Operand {
    let less = b.op(Op::Sub, ty, [left, y]);
    if ty == Ty::I32 {
        // A difference that wraps round is larger than what it was taken from.
        return b.op(Op::UMin, ty, [left, less]);
    }
    let fits = b.op(Op::IUge, ty, [left, y]);
    b.op(Op::Select, ty, [fits, less, left])
}
