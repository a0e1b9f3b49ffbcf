//! Integer division: by a multiplication where the divisor is known, and else from a float reciprocal.

use wavelift_isel::{Known, low_bits};
use wavelift_mir::{Op, Operand, Ty};

use super::{Builder, ZERO, apply_sign, number, power_of_two, sign_mask};

/// The widest operands for which one product of singles gives the quotient.
const FLOAT_BITS: u32 = 18;

pub(super) fn expand(b: &mut Builder, op: Op, ty: Ty, x: Operand, y: Operand) -> Operand {
    let (x_known, y_known) = (b.known(x, ty), b.known(y, ty));
    let bits = x_known.bits().max(y_known.bits());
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
        None if is_signed => {
            let signs = [x, y].map(|value| sign_mask(b, ty, value));
            let mut magnitudes = [apply_sign(b, ty, x, signs[0]), apply_sign(b, ty, y, signs[1])];
            let signed_bits = x_known.signed_bits.max(y_known.signed_bits);
            if signed_bits <= FLOAT_BITS {
                // The mask changes nothing, but shows how narrow they are.
                magnitudes =
                    magnitudes.map(|it| b.op(Op::And, ty, [it, Operand::imm(low_bits(signed_bits))]));
            }
            let magnitude = b.op(unsigned_op, ty, magnitudes);
            let sign = if remainder { signs[0] } else { b.op(Op::Xor, ty, signs) };
            apply_sign(b, ty, magnitude, sign)
        }
        None if bits <= FLOAT_BITS => {
            let quotient = by_float(b, x, y);
            if remainder { what_is_left(b, ty, x, y, quotient) } else { quotient }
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

/// `(x + 0.5) / y` is further from a whole number, by several times, than the roundings can move it.
fn by_float(b: &mut Builder, x: Operand, y: Operand) -> Operand {
    let [dividend, divisor] = [x, y].map(|value| b.op(Op::FromU32, Ty::F32, [value]));
    let centred = b.op(Op::FAdd, Ty::F32, [dividend, number(Ty::F32, 0.5)]);
    let reciprocal = b.op(Op::RawRcp, Ty::F32, [divisor]);
    let quotient = b.op(Op::FMul, Ty::F32, [centred, reciprocal]);
    b.op(Op::ToU32, Ty::F32, [quotient])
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
    let mut quotient = b.op(Op::MulHiU, ty, [x, reciprocal]);
    let mut left = what_is_left(b, ty, x, y, quotient);
    for is_last in [false, true] {
        let fits_again = b.op(Op::IUge, ty, [left, y]);
        if !remainder {
            let next = b.op(Op::Add, ty, [quotient, 1.into()]);
            quotient = b.op(Op::Select, ty, [fits_again, next, quotient]);
        }
        if remainder || !is_last {
            let less = b.op(Op::Sub, ty, [left, y]);
            left = b.op(Op::Select, ty, [fits_again, less, left]);
        }
    }
    if remainder { left } else { quotient }
}
