//! Which arithmetic is expanded, and how vectors of it are done a lane at a time.

use smallvec::SmallVec;
use wavelift_ir::{Error, Flags, Function, Intrinsic, Op, Properties, Result, Type, Value};

use super::{floats, wide};
use crate::edit::Cursor;

/// The widest integers that have arithmetic. Multiplication takes the square of the width in instructions.
pub const MAX_INTEGER_BITS: u32 = 1024;

/// Whether `ty` is an integer of over 64 bits, or a vector of those or of such pointers.
pub(super) fn has_wide_lanes(ty: Type) -> bool {
    ty.element_bits() > 64 && (ty.is_int() || ty.is_vector())
}

#[inline]
pub(super) fn is_lacking(function: &Function, inst: Value) -> bool {
    use Intrinsic::*;
    let (op, ty) = (function.op(inst), function.ty(inst));
    let is_wide = || {
        let first = function.operands(inst).first().map_or(Type::VOID, |&operand| function.ty(operand));
        [ty, first].into_iter().any(has_wide_lanes)
    };
    match op {
        Op::FRem | Op::Intrinsic(Powi | SShlSat | UShlSat) => true,
        Op::Intrinsic(FpToSiSat | FpToUiSat) => ty.element_bits() > 32,
        Op::Intrinsic(intrinsic) => {
            (intrinsic.has(Properties::ELEMENTWISE) || wide::overflowing(intrinsic).is_some()) && is_wide()
        }
        Op::UDiv | Op::SDiv | Op::URem | Op::SRem => is_wide(),
        Op::FpToUi | Op::FpToSi | Op::UiToFp | Op::SiToFp => is_wide(),
        Op::Trunc | Op::ZExt | Op::SExt | Op::PtrToInt | Op::IntToPtr | Op::ICmp(_) => {
            ty.is_vector() && is_wide()
        }
        _ => ty.is_vector() && op.is_int_binary() && is_wide(),
    }
}

/// Refuses `inst` under its own name, and not that of some step, if its integers are too wide for arithmetic.
pub(super) fn check_width(function: &Function, inst: Value) -> Result<()> {
    let op = function.op(inst);
    let is_doubled = matches!(op, Op::Intrinsic(Intrinsic::SMulWithOverflow | Intrinsic::UMulWithOverflow));
    let limit = if is_doubled { MAX_INTEGER_BITS / 2 } else { MAX_INTEGER_BITS };
    let types = [inst, function.operand(inst, 0)].map(|value| function.ty(value));
    match types.into_iter().find(|&ty| has_wide_lanes(ty) && ty.element_bits() > limit) {
        Some(ty) => {
            let problem = format!("`{}` on `{ty}` is not supported: the limit is {limit} bits", op.name());
            Err(function.locate(inst, Error::unsupported(problem)))
        }
        None => Ok(()),
    }
}

/// Appends what computes `inst`, and gives its result.
pub(super) fn expand(cursor: &mut Cursor, inst: Value) -> Value {
    let (op, ty, flags) = (cursor.function.op(inst), cursor.function.ty(inst), cursor.function.flags(inst));
    let operands = SmallVec::<[Value; 3]>::from_slice(cursor.function.operands(inst));
    let first = cursor.function.ty(operands[0]);
    let overflowing = if let Op::Intrinsic(intrinsic) = op { wide::overflowing(intrinsic) } else { None };
    let (mut results, mut overflows) = (SmallVec::<[Value; 4]>::new(), SmallVec::<[Value; 4]>::new());
    for lane in 0..first.lanes() {
        let of_lane = |&operand: &Value| match cursor.function.ty(operand).is_vector() {
            true => cursor.extract_lane(operand, lane),
            false => operand,
        };
        let args: SmallVec<[Value; 3]> = operands.iter().map(of_lane).collect();
        if let Some((op, signed)) = overflowing {
            let (result, overflow) = wide::with_overflow(cursor, op, signed, args[0], args[1]);
            results.push(result);
            overflows.push(overflow);
        } else {
            results.push(scalar(cursor, op, ty.element(), flags, &args));
        }
    }
    let join = |cursor: &mut Cursor, ty: Type, lanes: &[Value]| {
        if ty.is_vector() { cursor.build_vector(ty, lanes) } else { lanes[0] }
    };
    if overflowing.is_none() {
        return join(cursor, ty, &results);
    }
    let members = [join(cursor, first, &results), join(cursor, first.with_element(Type::I1), &overflows)];
    (0..).zip(members).fold(cursor.function.poison(ty), |pair, (index, member)| {
        cursor.emit(Op::InsertValue(index), ty, &[pair, member])
    })
}

pub(super) fn scalar(cursor: &mut Cursor, op: Op, ty: Type, flags: Flags, args: &[Value]) -> Value {
    use Intrinsic::*;
    let expanded = match (op, args) {
        (Op::FRem, &[x, y]) => Some(floats::remainder(cursor, flags, x, y)),
        (Op::Intrinsic(Powi), &[x, exponent]) => Some(floats::integer_power(cursor, x, exponent)),
        (Op::Intrinsic(intrinsic @ (FpToSiSat | FpToUiSat)), &[x]) => {
            Some(floats::to_saturated(cursor, x, ty, intrinsic == FpToSiSat))
        }
        (Op::FpToUi | Op::FpToSi, &[x]) => Some(floats::to_wide(cursor, x, ty, op == Op::FpToSi)),
        (Op::UiToFp | Op::SiToFp, &[x]) => Some(floats::from_wide(cursor, x, ty, op == Op::SiToFp)),
        (Op::UDiv | Op::SDiv | Op::URem | Op::SRem, &[x, y]) => Some(wide::divide(cursor, op, x, y)),
        (Op::Intrinsic(intrinsic), _) => wide::intrinsic(cursor, intrinsic, ty, args),
        _ => None,
    };
    expanded.unwrap_or_else(|| cursor.emit_with(op, ty, flags, args))
}
