//! Division and square root, from the hardware's approximations.
//!
//! Those approximations are good to about one unit in the last place of a single, and treat denormal singles
//! as zero. Division and square root are refined to the correctly rounded result unless flags allow less.

use wavelift_ir::Flags;
use wavelift_isa::Features;
use wavelift_mir::{Op, Operand, Ty};

use super::{Builder, ZERO, class, fma, number, power_of_two, residual, scale_if, select, signed};

pub(super) fn divide(b: &mut Builder, ty: Ty, flags: Flags, x: Operand, y: Operand) -> Operand {
    match ty {
        Ty::F32 if flags.contains(Flags::AFN) => {
            let reciprocal = b.op(Op::RawRcp, ty, [y]);
            if x == number(ty, 1.0) { reciprocal } else { b.op_with(Op::FMul, ty, flags, &[x, reciprocal]) }
        }
        Ty::F64 if flags.contains(Flags::AFN) => {
            let reciprocal = refine_reciprocal(b, ty, y);
            corrected_quotient(b, ty, x, y, reciprocal)
        }
        Ty::F32 if flags.contains(Flags::ULP_2_5) && b.target.has(Features::GFX7_PLUS) => {
            let [top, bottom] = [x, y].map(|value| b.op(Op::Mantissa, ty, [value]));
            let exponents = [x, y].map(|value| b.op(Op::Exponent, ty, [value]));
            let reciprocal = b.op(Op::RawRcp, ty, [bottom]);
            let (quotient, exponent) =
                (b.op(Op::FMul, ty, [top, reciprocal]), b.op(Op::Sub, Ty::I32, exponents));
            b.op(Op::Ldexp, ty, [quotient, exponent])
        }
        // The refinement passes through denormal values, which a double does not need here.
        Ty::F32 if !b.keeps_denormals() => {
            let [x, y] = [x, y].map(|value| b.op(Op::FromF32, Ty::F64, [value]));
            let quotient = divide_exactly(b, Ty::F64, x, y);
            b.op(Op::ToF32, Ty::F64, [quotient])
        }
        _ => divide_exactly(b, ty, x, y),
    }
}

/// One correction in singles is enough, and nothing there overflows or is denormal. A quotient of halves is either
/// on a tie, which this hits exactly, or further from it than rounding to a single moves it.
pub(super) fn divide_halves(b: &mut Builder, x: Operand, y: Operand) -> Operand {
    let ([x, y], ty) = ([x, y].map(|value| b.op(Op::ToF32, Ty::F16, [value])), Ty::F32);
    let reciprocal = b.op(Op::RawRcp, ty, [y]);
    let quotient = corrected_quotient(b, ty, x, y, reciprocal);
    b.op(Op::FromF32, Ty::F16, [quotient])
}

/// `x` times the reciprocal of `y`, after one step of correction.
fn corrected_quotient(b: &mut Builder, ty: Ty, x: Operand, y: Operand, reciprocal: Operand) -> Operand {
    let quotient = b.op(Op::FMul, ty, [x, reciprocal]);
    let error = residual(b, ty, y, quotient, x);
    let quotient = fma(b, ty, error, reciprocal, quotient);
    // The correction makes a NaN of every zero and infinity.
    b.op(Op::DivFixup, ty, [quotient, y, x])
}

/// The hardware's reciprocal after a step of Newton's method for each dword.
fn refine_reciprocal(b: &mut Builder, ty: Ty, y: Operand) -> Operand {
    let first = b.op(Op::RawRcp, ty, [y]);
    (0..ty.dwords()).fold(first, |reciprocal, _| {
        let error = residual(b, ty, y, reciprocal, number(ty, 1.0));
        fma(b, ty, error, reciprocal, reciprocal)
    })
}

fn divide_exactly(b: &mut Builder, ty: Ty, x: Operand, y: Operand) -> Operand {
    let (bottom, _) = b.op_with_mask(Op::DivScale, ty, &[y, y, x]);
    let (top, mut needs_scaling) = b.op_with_mask(Op::DivScale, ty, &[x, y, x]);
    if ty == Ty::F64 && b.target.has(Features::BEFORE_GFX7) {
        // gfx6's own answer is unreliable. The quotient is scaled when exactly one operand was.
        let kept = [(top, x), (bottom, y)]
            .map(|(new, old)| b.op(Op::IEq, Ty::I32, [b.dword(new, 1), b.dword(old, 1)]));
        needs_scaling = b.op(Op::Xor, Ty::Bool, kept);
    }
    let mut reciprocal = refine_reciprocal(b, ty, bottom);
    if ty == Ty::F64 {
        reciprocal = past_the_tie(b, reciprocal, y);
    }
    let mut quotient = b.op(Op::FMul, ty, [top, reciprocal]);
    let mut error = residual(b, ty, bottom, quotient, top);
    if ty == Ty::F32 {
        quotient = fma(b, ty, error, reciprocal, quotient);
        error = residual(b, ty, bottom, quotient, top);
    }
    let quotient = b.op(Op::DivFmas, ty, [error, reciprocal, quotient, needs_scaling]);
    b.op(Op::DivFixup, ty, [quotient, y, x])
}

/// If the fraction of `divisor` is all ones, its reciprocal lies just above a tie. Newton's method comes from
/// below and stops at the power of two, unless the first guess was right already.
fn past_the_tie(b: &mut Builder, reciprocal: Operand, divisor: Operand) -> Operand {
    let ([low, high], [fraction_low, fraction_high]) = (b.halves(reciprocal), b.halves(divisor));
    let filled = b.op(Op::Or, Ty::I32, [fraction_high, 0xfff0_0000.into()]);
    let both = b.op(Op::And, Ty::I32, [filled, fraction_low]);
    let is_all_ones = b.op(Op::IEq, Ty::I32, [both, u32::MAX.into()]);
    let low = b.op(Op::Select, Ty::I32, [is_all_ones, 1.into(), low]);
    b.pair(low, high)
}

pub(super) fn square_root(b: &mut Builder, ty: Ty, flags: Flags, x: Operand) -> Operand {
    if ty == Ty::F32 && flags.contains(Flags::AFN) {
        return b.op(Op::RawSqrt, ty, [x]);
    }
    // Small operands are scaled up until no residual can be denormal.
    let (threshold, scale) = if ty == Ty::F32 { (-64, 96) } else { (-767, 256) };
    let is_small = b.op(Op::FOlt, ty, [x, power_of_two(ty, threshold)]);
    let scaled = scale_if(b, ty, is_small, x, scale);
    if ty == Ty::F32 && flags.contains(Flags::ULP_1) {
        let root = b.op(Op::RawSqrt, ty, [scaled]);
        return scale_if(b, ty, is_small, root, -scale / 2);
    }
    let root = if ty == Ty::F32 { best_neighbour(b, scaled) } else { refine_double_root(b, scaled) };
    let root = scale_if(b, ty, is_small, root, -scale / 2);
    let is_own_root = b.op(Op::Class, ty, [scaled, (class::ZERO | class::POSITIVE_INFINITY).into()]);
    select(b, ty, is_own_root, scaled, root)
}

/// The approximate root is one of three candidates, and the sign of `x - root * neighbour` says which.
fn best_neighbour(b: &mut Builder, x: Operand) -> Operand {
    let root = b.op(Op::RawSqrt, Ty::F32, [x]);
    [(-1, Op::FOle), (1, Op::FOgt)].into_iter().fold(root, |best, (step, is_better)| {
        let neighbour = b.op(Op::Add, Ty::I32, [root, signed(step)]);
        let error = residual(b, Ty::F32, neighbour, root, x);
        let is_better = b.op(is_better, Ty::F32, [error, ZERO]);
        b.op(Op::Select, Ty::I32, [is_better, neighbour, best])
    })
}

/// One Goldschmidt step on the root and half its reciprocal, then two Newton steps on the root.
fn refine_double_root(b: &mut Builder, x: Operand) -> Operand {
    let (ty, half) = (Ty::F64, number(Ty::F64, 0.5));
    let reciprocal = b.op(Op::RawRsq, ty, [x]);
    let [root, slope] = [x, half].map(|factor| b.op(Op::FMul, ty, [reciprocal, factor]));
    let error = residual(b, ty, slope, root, half);
    let [root, slope] = [root, slope].map(|value| fma(b, ty, value, error, value));
    (0..2).fold(root, |root, _| {
        let error = residual(b, ty, root, root, x);
        fma(b, ty, error, slope, root)
    })
}
