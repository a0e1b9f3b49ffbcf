//! Division and the intrinsics on scalar integers of more than 64 bits, from the basic operations on them.

use smallvec::SmallVec;
use wavelift_ir::{IntCmp, Intrinsic, Op, Type, Value};

use crate::edit::Cursor;

/// The operation of an intrinsic that reports overflow, and whether it is signed.
pub(super) fn overflowing(intrinsic: Intrinsic) -> Option<(Op, bool)> {
    use Intrinsic::*;
    let op = match intrinsic {
        SAddWithOverflow | UAddWithOverflow => Op::Add,
        SSubWithOverflow | USubWithOverflow => Op::Sub,
        SMulWithOverflow | UMulWithOverflow => Op::Mul,
        _ => return None,
    };
    Some((op, matches!(intrinsic, SAddWithOverflow | SSubWithOverflow | SMulWithOverflow)))
}

/// All ones if `x` is negative, and else zero.
pub(super) fn sign_mask(cursor: &mut Cursor, x: Value) -> Value {
    cursor.binary_const(Op::AShr, x, (cursor.function.ty(x).bits() - 1).into())
}

/// `x`, negated if `sign` is all ones.
pub(super) fn apply_sign(cursor: &mut Cursor, x: Value, sign: Value) -> Value {
    let flipped = cursor.binary(Op::Xor, x, sign);
    cursor.binary(Op::Sub, flipped, sign)
}

/// The largest integer of type `ty`.
pub(super) fn largest(cursor: &mut Cursor, ty: Type, signed: bool) -> Value {
    let ones = cursor.function.const_signed(ty, -1);
    cursor.binary_const(Op::LShr, ones, signed.into())
}

/// The dwords of `x`, widened with zeros, lowest first.
fn dwords(cursor: &mut Cursor, x: Value) -> SmallVec<[Value; 8]> {
    let count = cursor.function.ty(x).bits().div_ceil(32);
    let padded = cursor.resize(x, Type::int(32 * count));
    let dword = |at: u32| {
        let shifted = cursor.binary_const(Op::LShr, padded, (32 * at).into());
        cursor.resize(shifted, Type::I32)
    };
    (0..count).map(dword).collect()
}

/// `ctlz` or `cttz`, as an `i32`. It is the width for zero.
pub(super) fn count_zeros(cursor: &mut Cursor, intrinsic: Intrinsic, x: Value) -> Value {
    let (bits, mut dwords) = (cursor.function.ty(x).bits(), dwords(cursor, x));
    let padding = if intrinsic == Intrinsic::Ctlz { 32 * dwords.len() as u32 - bits } else { 0 };
    if intrinsic == Intrinsic::Ctlz {
        dwords.reverse();
    }
    let (zero, zero_is_poison) = (cursor.function.const_zero(Type::I32), cursor.function.const_bool(true));
    let width = cursor.function.const_int(Type::I32, bits.into());
    dwords.into_iter().enumerate().rfold(width, |further, (at, dword)| {
        let inside = cursor.call(intrinsic, &[dword, zero_is_poison]);
        let count = cursor.binary_const(Op::Add, inside, (32 * at as u32).wrapping_sub(padding).into());
        let is_empty = cursor.compare(IntCmp::Eq, dword, zero);
        cursor.select(is_empty, further, count)
    })
}

/// `bswap` or `bitreverse`.
fn reverse(cursor: &mut Cursor, intrinsic: Intrinsic, x: Value) -> Value {
    let (ty, dwords) = (cursor.function.ty(x), dwords(cursor, x));
    let padded = Type::int(32 * dwords.len() as u32);
    let reversed = dwords.into_iter().fold(cursor.function.const_zero(padded), |above, dword| {
        let (above, dword) = (cursor.binary_const(Op::Shl, above, 32), cursor.call(intrinsic, &[dword]));
        let dword = cursor.resize(dword, padded);
        cursor.binary(Op::Or, above, dword)
    });
    let lowered = cursor.binary_const(Op::LShr, reversed, (padded.bits() - ty.bits()).into());
    cursor.resize(lowered, ty)
}

/// Long division, a bit at a time from the highest that the quotient can have.
pub(super) fn divide(cursor: &mut Cursor, op: Op, x: Value, y: Value) -> Value {
    if matches!(op, Op::SDiv | Op::SRem) {
        let signs = [sign_mask(cursor, x), sign_mask(cursor, y)];
        let (x, y) = (apply_sign(cursor, x, signs[0]), apply_sign(cursor, y, signs[1]));
        let magnitude = divide(cursor, if op == Op::SDiv { Op::UDiv } else { Op::URem }, x, y);
        let sign = if op == Op::SDiv { cursor.binary(Op::Xor, signs[0], signs[1]) } else { signs[0] };
        return apply_sign(cursor, magnitude, sign);
    }
    let ty = cursor.function.ty(x);
    let zeros = [y, x].map(|value| count_zeros(cursor, Intrinsic::Ctlz, value));
    let steps = cursor.call(Intrinsic::USubSat, &zeros);
    let shift = cursor.resize(steps, ty);
    let start = [cursor.function.const_zero(ty), x, cursor.binary(Op::Shl, y, shift), steps];
    let [quotient, remainder, ..] = cursor.repeat(start, |cursor, [quotient, left, divisor, steps]| {
        let (fits, less) =
            (cursor.compare(IntCmp::Uge, left, divisor), cursor.binary(Op::Sub, left, divisor));
        let (doubled, bit) = (cursor.binary_const(Op::Shl, quotient, 1), cursor.resize(fits, ty));
        let next = [
            cursor.binary(Op::Or, doubled, bit),
            cursor.select(fits, less, left),
            cursor.binary_const(Op::LShr, divisor, 1),
            cursor.binary_const(Op::Sub, steps, 1),
        ];
        (next, cursor.compare_const(IntCmp::Ne, steps, 0))
    });
    if op == Op::UDiv { quotient } else { remainder }
}

/// The wrapped result, and whether the exact one differs.
pub(super) fn with_overflow(cursor: &mut Cursor, op: Op, signed: bool, x: Value, y: Value) -> (Value, Value) {
    if op == Op::Mul {
        return product_with_overflow(cursor, signed, x, y);
    }
    let result = cursor.binary(op, x, y);
    let overflows = match (signed, op) {
        (false, Op::Add) => cursor.compare(IntCmp::Ult, result, x),
        (false, _) => cursor.compare(IntCmp::Ult, x, y),
        (true, _) => {
            let should_fall =
                cursor.compare_const(if op == Op::Add { IntCmp::Slt } else { IntCmp::Sgt }, y, 0);
            let fell = cursor.compare(IntCmp::Slt, result, x);
            cursor.binary(Op::Xor, should_fall, fell)
        }
    };
    (result, overflows)
}

fn product_with_overflow(cursor: &mut Cursor, signed: bool, x: Value, y: Value) -> (Value, Value) {
    let ty = cursor.function.ty(x);
    let exact_type = Type::int(2 * ty.bits());
    let widen = if signed { Op::SExt } else { Op::ZExt };
    let [x, y] = [x, y].map(|value| cursor.emit(widen, exact_type, &[value]));
    let exact = cursor.binary(Op::Mul, x, y);
    let wrapped = cursor.resize(exact, ty);
    let restored = cursor.emit(widen, exact_type, &[wrapped]);
    (wrapped, cursor.compare(IntCmp::Ne, exact, restored))
}

fn saturate(cursor: &mut Cursor, op: Op, signed: bool, x: Value, y: Value) -> Value {
    let ty = cursor.function.ty(x);
    let (wrapped, overflows) = if op == Op::Shl {
        let shifted = cursor.binary(op, x, y);
        let restored = cursor.binary(if signed { Op::AShr } else { Op::LShr }, shifted, y);
        (shifted, cursor.compare(IntCmp::Ne, x, restored))
    } else {
        with_overflow(cursor, op, signed, x, y)
    };
    // A signed result can only overflow on the side of its first operand.
    let bound = match (signed, op) {
        (false, Op::Sub) => cursor.function.const_zero(ty),
        (false, _) => largest(cursor, ty, false),
        (true, _) => {
            let (largest, sign) = (largest(cursor, ty, true), sign_mask(cursor, x));
            cursor.binary(Op::Xor, largest, sign)
        }
    };
    cursor.select(overflows, bound, wrapped)
}

fn funnel_shift(cursor: &mut Cursor, left: bool, [high, low, amount]: [Value; 3]) -> Value {
    let ty = cursor.function.ty(high);
    let bits = u64::from(ty.bits());
    let amount = if bits.is_power_of_two() {
        cursor.binary_const(Op::And, amount, bits - 1)
    } else {
        let width = cursor.function.const_int(ty, bits);
        divide(cursor, Op::URem, amount, width)
    };
    // The far side moves in two steps, because one could be by the whole width.
    let most = cursor.function.const_int(ty, bits - 1);
    let rest = cursor.binary(Op::Sub, most, amount);
    let [(near, x), (far, y)] =
        if left { [(Op::Shl, high), (Op::LShr, low)] } else { [(Op::LShr, low), (Op::Shl, high)] };
    let (x, y) = (cursor.binary(near, x, amount), cursor.binary_const(far, y, 1));
    let y = cursor.binary(far, y, rest);
    cursor.binary(Op::Or, x, y)
}

/// An intrinsic with a result of type `ty`, unless it is not one of those on integers.
pub(super) fn intrinsic(
    cursor: &mut Cursor,
    intrinsic: Intrinsic,
    ty: Type,
    args: &[Value],
) -> Option<Value> {
    use Intrinsic::*;
    let signed = matches!(intrinsic, SMin | SMax | SCmp | SAddSat | SSubSat | SShlSat);
    let less = if signed { IntCmp::Slt } else { IntCmp::Ult };
    Some(match (intrinsic, args) {
        (SMin | UMin | SMax | UMax, &[x, y]) => {
            let is_less = cursor.compare(less, x, y);
            let (if_less, otherwise) = if matches!(intrinsic, SMin | UMin) { (x, y) } else { (y, x) };
            cursor.select(is_less, if_less, otherwise)
        }
        (SCmp | UCmp, &[x, y]) => {
            let [below, above] = [(x, y), (y, x)].map(|(x, y)| {
                let holds = cursor.compare(less, x, y);
                cursor.resize(holds, ty)
            });
            cursor.binary(Op::Sub, above, below)
        }
        (SAddSat | UAddSat, &[x, y]) => saturate(cursor, Op::Add, signed, x, y),
        (SSubSat | USubSat, &[x, y]) => saturate(cursor, Op::Sub, signed, x, y),
        (SShlSat | UShlSat, &[x, y]) => saturate(cursor, Op::Shl, signed, x, y),
        (Abs, &[x, _]) => {
            let sign = sign_mask(cursor, x);
            apply_sign(cursor, x, sign)
        }
        (Ctlz | Cttz, &[x, _]) => {
            let count = count_zeros(cursor, intrinsic, x);
            cursor.resize(count, ty)
        }
        (Ctpop, &[x]) => {
            let count =
                dwords(cursor, x).into_iter().fold(cursor.function.const_zero(Type::I32), |sum, dword| {
                    let ones = cursor.call(Ctpop, &[dword]);
                    cursor.binary(Op::Add, sum, ones)
                });
            cursor.resize(count, ty)
        }
        (Bswap | BitReverse, &[x]) => reverse(cursor, intrinsic, x),
        (Fshl | Fshr, &[high, low, amount]) => funnel_shift(cursor, intrinsic == Fshl, [high, low, amount]),
        _ => return None,
    })
}
