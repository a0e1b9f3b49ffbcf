//! Conversions that take more than one instruction. Each rounds once.

use wavelift_mir::{Op, Operand, Ty};

use super::{Builder, ZERO, apply_sign, number, power_of_two, sign_mask};

pub(super) fn to_float(b: &mut Builder, op: Op, ty: Ty, x: Operand) -> Option<Operand> {
    use Op::*;
    Some(match (op, ty) {
        (FromF32, Ty::BF16) => single_to_bfloat(b, x),
        (FromF64, Ty::F16 | Ty::BF16) => {
            let single = double_to_odd_single(b, x);
            b.op(FromF32, ty, [single])
        }
        (FromF32 | FromF64, _) => return None,
        (FromU64, _) if b.known(x, Ty::I64).bits() <= 32 => b.op(FromU32, ty, [b.dword(x, 0)]),
        (FromS64, _) if b.known(x, Ty::I64).signed_bits <= 32 => b.op(FromS32, ty, [b.dword(x, 0)]),
        // An integer that a single cannot hold exactly is too large for a half anyway.
        (_, Ty::F16) => by_way_of_single(b, op, ty, x),
        (FromU32, Ty::BF16) if b.known(x, Ty::I32).bits() <= f32::MANTISSA_DIGITS => {
            by_way_of_single(b, op, ty, x)
        }
        (FromS32, Ty::BF16) if b.known(x, Ty::I32).signed_bits <= f32::MANTISSA_DIGITS + 1 => {
            by_way_of_single(b, op, ty, x)
        }
        (_, Ty::BF16) => {
            let exact = if matches!(op, FromS64 | FromU64) { with_sticky_low_bits(b, x) } else { x };
            let double = b.op(op, Ty::F64, [exact]);
            b.op(FromF64, ty, [double])
        }
        (FromS64 | FromU64, Ty::F64) => {
            let high = b.op(if op == FromS64 { FromS32 } else { FromU32 }, ty, [b.dword(x, 1)]);
            let (high, low) = (b.op(Ldexp, ty, [high, 32.into()]), b.op(FromU32, ty, [b.dword(x, 0)]));
            b.op(FAdd, ty, [high, low])
        }
        (FromU64, Ty::F32) => wide_to_single(b, x),
        (FromS64, Ty::F32) => {
            let sign = sign_mask(b, Ty::I64, x);
            let magnitude = apply_sign(b, Ty::I64, x, sign);
            let magnitude = wide_to_single(b, magnitude);
            b.op(CopySign, ty, [magnitude, b.dword(x, 1)])
        }
        _ => return None,
    })
}

fn by_way_of_single(b: &mut Builder, op: Op, ty: Ty, x: Operand) -> Operand {
    let single = b.op(op, Ty::F32, [x]);
    b.op(Op::FromF32, ty, [single])
}

pub(super) fn from_float(b: &mut Builder, op: Op, ty: Ty, x: Operand) -> Option<Operand> {
    use Op::*;
    Some(match (op, ty) {
        (ToF32, Ty::BF16) => b.op(Shl, Ty::I32, [x, 16.into()]),
        (ToF32, _) => return None,
        (_, Ty::F16 | Ty::BF16) => {
            let single = b.op(ToF32, ty, [x]);
            b.op(op, Ty::F32, [single])
        }
        // The low dword of a negative number can need more bits than a single has.
        (ToS64, Ty::F32) => {
            let (magnitude, sign) = (b.op(FAbs, ty, [x]), sign_mask(b, Ty::I32, x));
            let (magnitude, sign) = (b.op(ToU64, ty, [magnitude]), b.pair(sign, sign));
            apply_sign(b, Ty::I64, magnitude, sign)
        }
        (ToS64 | ToU64, _) => {
            let whole = b.op(Trunc, ty, [x]);
            let high = b.op(FMul, ty, [whole, power_of_two(ty, -32)]);
            let high = b.op(Floor, ty, [high]);
            let low = b.op(Fma, ty, [high, number(ty, -4_294_967_296.0), whole]);
            let (low, high) =
                (b.op(ToU32, ty, [low]), b.op(if op == ToS64 { ToS32 } else { ToU32 }, ty, [high]));
            b.pair(low, high)
        }
        _ => return None,
    })
}

/// Converts the top 32 significant bits, with the lowest of them standing for all that follow.
fn wide_to_single(b: &mut Builder, x: Operand) -> Operand {
    let zeros = b.op(Op::FirstOneHigh, Ty::I32, [b.dword(x, 1)]);
    let shift = b.op(Op::UMin, Ty::I32, [zeros, 32.into()]);
    let normal = b.op(Op::Shl, Ty::I64, [x, shift]);
    let sticky = b.op(Op::UMin, Ty::I32, [b.dword(normal, 0), 1.into()]);
    let top = b.op(Op::Or, Ty::I32, [b.dword(normal, 1), sticky]);
    let (single, exponent) = (b.op(Op::FromU32, Ty::F32, [top]), b.op(Op::Sub, Ty::I32, [32.into(), shift]));
    b.op(Op::Ldexp, Ty::F32, [single, exponent])
}

/// A 64-bit integer that a double holds exactly, and that rounds to a few bits as `x` does.
fn with_sticky_low_bits(b: &mut Builder, x: Operand) -> Operand {
    let [low, high] = b.halves(x);
    let dropped = b.op(Op::And, Ty::I32, [low, 0xfff.into()]);
    let carry = b.op(Op::Add, Ty::I32, [dropped, 0xfff.into()]);
    let marked = b.op(Op::Or, Ty::I32, [low, carry]);
    let sticky = b.op(Op::And, Ty::I32, [marked, (!0xfff).into()]);
    // With the top dword 0 or -1 the number may be small, so that its low bits matter.
    let shifted = b.op(Op::Add, Ty::I32, [high, 1.into()]);
    let is_large = b.op(Op::IUgt, Ty::I32, [shifted, 1.into()]);
    let low = b.op(Op::Select, Ty::I32, [is_large, sticky, low]);
    b.pair(low, high)
}

/// Rounds to the neighbour whose last bit is set, after which a second rounding to fewer bits is harmless.
fn double_to_odd_single(b: &mut Builder, x: Operand) -> Operand {
    let nearest = b.op(Op::ToF32, Ty::F64, [x]);
    let back = b.op(Op::FromF32, Ty::F64, [nearest]);
    let magnitudes = [back, x].map(|value| b.op(Op::FAbs, Ty::F64, [value]));
    let (overshot, inexact) = (b.op(Op::FOgt, Ty::F64, magnitudes), b.op(Op::FOne, Ty::F64, [back, x]));
    let (step_back, odd) = (b.bool_to_int(overshot, true), b.bool_to_int(inexact, false));
    let truncated = b.op(Op::Add, Ty::I32, [nearest, step_back]);
    b.op(Op::Or, Ty::I32, [truncated, odd])
}

fn single_to_bfloat(b: &mut Builder, x: Operand) -> Operand {
    let last_bit = b.op(Op::ExtractU, Ty::I32, [x, (16 | 1 << 16).into()]);
    let tie_broken = b.op(Op::Add, Ty::I32, [x, last_bit]);
    let rounded = b.op(Op::Add, Ty::I32, [tie_broken, 0x7fff.into()]);
    let (is_nan, quiet) = (b.op(Op::FUno, Ty::F32, [x, ZERO]), b.op(Op::Or, Ty::I32, [x, 0x40_0000.into()]));
    let bits = b.op(Op::Select, Ty::I32, [is_nan, quiet, rounded]);
    b.op(Op::LShr, Ty::I32, [bits, 16.into()])
}
