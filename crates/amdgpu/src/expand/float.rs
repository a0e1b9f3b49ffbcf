//! Float operations that are a few others, or are done in a wider type.

use smallvec::SmallVec;
use wavelift_ir::Flags;
use wavelift_isa::Features;
use wavelift_isel::low_bits;
use wavelift_mir::{Op, Operand, Ty};

use super::{Builder, ZERO, class, double, elementary, number, rounding, select, transcendental};

const HALF_ONE: u32 = 0x3c00;

pub(super) fn expand(b: &mut Builder, op: Op, ty: Ty, flags: Flags, args: &[Operand]) -> Option<Operand> {
    use Op::*;
    let is_narrow = ty.bits() == 16;
    Some(match (op, args) {
        (FNeg | FAbs, _) if ty == Ty::BF16 => b.op_with(op, Ty::F16, flags, args),
        (CopySign, &[magnitude, sign]) => copy_sign(b, ty, magnitude, sign),
        (FMulAdd, &[x, y, z]) => {
            if b.is_legal(Fma, ty) && (ty != Ty::F32 || b.target.has(Features::FAST_FMA_F32)) {
                return Some(b.op_with(Fma, ty, flags, args));
            }
            let product = b.op(FMul, ty, [x, y]);
            b.op(FAdd, ty, [product, z])
        }
        (Class, &[x, classes]) if ty == Ty::F16 => {
            let single = single_of_same_class(b, x);
            b.op(Class, Ty::F32, [single, classes])
        }
        (Sqrt, _) if is_narrow && b.is_legal(RawSqrt, ty) => b.op_with(RawSqrt, ty, flags, args),
        (Exp2, _) if is_narrow && b.is_legal(RawExp2, ty) => b.op_with(RawExp2, ty, flags, args),
        (Log2, _) if is_narrow && b.is_legal(RawLog2, ty) => b.op_with(RawLog2, ty, flags, args),
        (Canonicalize, &[x]) if ty == Ty::F16 && b.is_legal(FMul, ty) => b.op(FMul, ty, [x, HALF_ONE.into()]),
        (FMinimumNum | FMaximumNum, &[x, y]) if b.is_legal(FMin, ty) => {
            // Before gfx12 the instruction does not ignore a signalling NaN.
            let must_quiet = b.target.has(Features::BEFORE_GFX12) && !flags.contains(Flags::NNAN);
            let args = [x, y].map(|value| if must_quiet { b.op(Canonicalize, ty, [value]) } else { value });
            b.op(if op == FMinimumNum { FMin } else { FMax }, ty, args)
        }
        (Mad | DivFmas | TrigPreop, _) => return None,
        (FDiv, &[x, y]) if is_narrow && flags.contains(Flags::AFN) && b.is_legal(RawRcp, ty) => {
            const ONE: Operand = Operand::imm(0x3c00);
            let reciprocal = b.op(RawRcp, ty, [y]);
            if x == ONE { reciprocal } else { b.op_with(FMul, ty, flags, &[x, reciprocal]) }
        }
        (FDiv, &[x, y]) if ty == Ty::F16 && !flags.contains(Flags::AFN) => elementary::divide_halves(b, x, y),
        _ if is_narrow => in_wider_type(b, op, ty, flags, args),
        (Canonicalize, &[x]) => b.op(FMul, ty, [x, number(ty, 1.0)]),
        (FMinimum | FMaximum, &[x, y]) => {
            let extreme = b.op(if op == FMinimum { FMin } else { FMax }, ty, [x, y]);
            let has_nan = b.op(FUno, ty, [x, y]);
            let nan = Operand::imm(if ty == Ty::F64 { 0x7ff8 << 48 } else { 0x7fc0 << 16 });
            select(b, ty, has_nan, nan, extreme)
        }
        (Trunc | Floor | Ceil | Round | RoundEven, &[x]) => rounding::expand(b, op, ty, x),
        (FDiv, &[x, y]) => elementary::divide(b, ty, flags, x, y),
        (Sqrt, &[x]) => elementary::square_root(b, ty, flags, x),
        (Exp2 | Exp | Exp10, &[x]) if ty == Ty::F32 => transcendental::exponential(b, op, flags, x),
        (Log2 | Log | Log10, &[x]) if ty == Ty::F32 => transcendental::logarithm(b, op, flags, x),
        (Sin | Cos, &[x]) if ty == Ty::F32 => transcendental::sine_or_cosine(b, op, flags, x),
        (Pow, &[x, y]) if ty == Ty::F32 => transcendental::power(b, x, y),
        (Exp2 | Exp | Exp10, &[x]) => double::exponential(b, op, x),
        (Log2 | Log | Log10, &[x]) => double::logarithm(b, op, x),
        (Mantissa | Exponent, &[x]) => part_of_float(b, op, ty, x),
        (ClampedRsq, &[x]) => {
            let largest = if ty == Ty::F64 { f64::MAX } else { f32::MAX.into() };
            let reciprocal = b.op(RawRsq, ty, [x]);
            let capped = b.op(FMin, ty, [reciprocal, number(ty, largest)]);
            b.op(FMax, ty, [capped, number(ty, -largest)])
        }
        _ => return None,
    })
}

/// The mantissa or the exponent. gfx6 gets those of infinities and NaNs wrong.
fn part_of_float(b: &mut Builder, op: Op, ty: Ty, x: Operand) -> Operand {
    let (raw, if_special) = if op == Op::Mantissa { (Op::RawMantissa, x) } else { (Op::RawExponent, ZERO) };
    let part = b.op(raw, ty, [x]);
    if b.target.has(Features::GFX7_PLUS) {
        return part;
    }
    let is_special = b.op(Op::Class, ty, [x, (class::NAN | class::INFINITE).into()]);
    select(b, op.result(ty), is_special, if_special, part)
}

fn copy_sign(b: &mut Builder, ty: Ty, magnitude: Operand, sign: Operand) -> Operand {
    let top = ty.dwords() - 1;
    let mask = Operand::imm(low_bits(ty.bits().min(32) - 1));
    let merged = b.op(Op::Insert, Ty::I32, [mask, b.dword(magnitude, top), b.dword(sign, top)]);
    if top == 0 { merged } else { b.pair(b.dword(magnitude, 0), merged) }
}

/// A single has more than twice the bits of the narrow types, so rounding twice does no harm to any of the
/// basic operations but a fused multiply-add. That of halves is done in a double; that of bfloats, as in LLVM,
/// rounds twice.
fn in_wider_type(b: &mut Builder, op: Op, ty: Ty, flags: Flags, args: &[Operand]) -> Operand {
    let needs_double = (op, ty) == (Op::Fma, Ty::F16);
    let floats = if matches!(op, Op::Ldexp | Op::Class) { 1 } else { args.len() };
    let mut wide: SmallVec<[Operand; 3]> = SmallVec::from_slice(args);
    for arg in &mut wide[..floats] {
        *arg = b.op(Op::ToF32, ty, [*arg]);
        if needs_double {
            *arg = b.op(Op::FromF32, Ty::F64, [*arg]);
        }
    }
    let (wider, narrow) = if needs_double { (Ty::F64, Op::FromF64) } else { (Ty::F32, Op::FromF32) };
    let result = b.op_with(op, wider, flags - Flags::CONTRACT, &wide);
    if op.result(ty) == ty { b.op(narrow, ty, [result]) } else { result }
}

/// Converting a half would make a denormal normal and a signalling NaN quiet.
fn single_of_same_class(b: &mut Builder, half: Operand) -> Operand {
    let top = b.op(Op::Shl, Ty::I32, [half, 16.into()]);
    let spread = b.op(Op::AShr, Ty::I32, [top, 3.into()]);
    let finite = b.op(Op::And, Ty::I32, [spread, 0x8fff_ffff.into()]);
    let exponent = b.op(Op::And, Ty::I32, [half, 0x7c00.into()]);
    let is_special = b.op(Op::IEq, Ty::I32, [exponent, 0x7c00.into()]);
    let special = b.op(Op::Or, Ty::I32, [finite, 0x7000_0000.into()]);
    b.op(Op::Select, Ty::I32, [is_special, special, finite])
}
