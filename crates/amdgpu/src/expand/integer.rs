//! Integer operations, most of them 64-bit ones done in halves.

use wavelift_isel::low_bits;
use wavelift_mir::{Op, Operand, Ty};

use super::{Builder, ZERO, sign_mask};

pub(super) fn expand(b: &mut Builder, op: Op, ty: Ty, args: &[Operand]) -> Option<Operand> {
    use Op::*;
    Some(match (op, ty, args) {
        (Select, Ty::Bool, &[condition, x, y]) => select_bool(b, condition, x, y),
        (Select, Ty::I64, &[condition, x, y]) => {
            by_halves(b, x, y, |b, x, y| b.op(op, Ty::I32, [condition, x, y]))
        }
        (And | Or | Xor, Ty::I64, &[x, y]) => by_halves(b, x, y, |b, x, y| b.op(op, Ty::I32, [x, y])),
        (Mul, Ty::I64, &[x, y]) => multiply(b, x, y),
        (MulHiU, Ty::I64, &[x, y]) => multiply_high(b, x, y),
        (MulHiS, Ty::I64, &[x, y]) => {
            [(x, y), (y, x)].iter().fold(multiply_high(b, x, y), |high, &(x, y)| {
                let sign = sign_mask(b, ty, x);
                let excess = b.op(And, ty, [sign, y]);
                b.op(Sub, ty, [high, excess])
            })
        }
        (MulWideU | MulWideS, _, &[x, y]) => {
            let (low, high) =
                (b.op(Mul, ty, [x, y]), b.op(if op == MulWideU { MulHiU } else { MulHiS }, ty, [x, y]));
            b.pair(low, high)
        }
        (SMin | SMax | UMin | UMax, _, &[x, y]) => {
            let takes_first = b.op([ISlt, ISgt, IUlt, IUgt][op as usize - SMin as usize], ty, [x, y]);
            b.op(Select, ty, [takes_first, x, y])
        }
        (UAddSat | USubSat | SAddSat | SSubSat, _, &[x, y]) => saturate(b, op, ty, x, y),
        (CountOnes, Ty::I64, &[x]) => {
            let counts = b.halves(x).map(|half| b.op(op, Ty::I32, [half]));
            b.op(Add, Ty::I32, counts)
        }
        (FirstOneHigh | FirstOneLow, Ty::I64, &[x]) => {
            let [low, high] = b.halves(x).map(|half| b.op(op, Ty::I32, [half]));
            let (near, far) = if op == FirstOneHigh { (high, low) } else { (low, high) };
            // This adds 32 to a count, and leaves the all-ones of an empty half alone.
            let far = b.op(Or, Ty::I32, [far, 32.into()]);
            b.op(UMin, Ty::I32, [near, far])
        }
        (BitReverse | ByteSwap, Ty::I64, &[x]) => {
            let [low, high] = b.halves(x).map(|half| b.op(op, Ty::I32, [half]));
            b.pair(high, low)
        }
        (ByteSwap, Ty::I32, &[x]) => {
            let [even, odd] = [24, 8].map(|amount: u32| b.op(FunnelRight, ty, [x, x, amount.into()]));
            b.op(Insert, ty, [0x00ff_00ff.into(), even, odd])
        }
        (Pack, _, &[low, high]) => {
            let (low, high) = (b.normalize(low, 16, false), b.op(Shl, ty, [high, 16.into()]));
            b.op(Or, ty, [low, high])
        }
        _ => return None,
    })
}

fn by_halves(
    b: &mut Builder,
    x: Operand,
    y: Operand,
    op: impl Fn(&mut Builder, Operand, Operand) -> Operand,
) -> Operand {
    let [low, high] = [0, 1].map(|half| op(b, b.dword(x, half), b.dword(y, half)));
    b.pair(low, high)
}

fn select_bool(b: &mut Builder, condition: Operand, set: Operand, clear: Operand) -> Operand {
    if set == b.boolean(true) {
        return b.op(Op::Or, Ty::Bool, [condition, clear]);
    }
    let opposite = b.not(condition);
    if clear == b.boolean(true) {
        return b.op(Op::Or, Ty::Bool, [opposite, set]);
    }
    let sides = [b.op(Op::And, Ty::Bool, [condition, set]), b.op(Op::And, Ty::Bool, [opposite, clear])];
    b.op(Op::Or, Ty::Bool, sides)
}

fn multiply(b: &mut Builder, x: Operand, y: Operand) -> Operand {
    let ([x_low, x_high], [y_low, y_high]) = (b.halves(x), b.halves(y));
    let is_narrow = |value| b.known(value, Ty::I64).signed_bits <= 32;
    if is_narrow(x) && is_narrow(y) && (x_high, y_high) != (ZERO, ZERO) {
        return b.op(Op::MulWideS, Ty::I32, [x_low, y_low]);
    }
    let product = b.op(Op::MulWideU, Ty::I32, [x_low, y_low]);
    let [low, high] = b.halves(product);
    let high = [[x_low, y_high], [x_high, y_low]].into_iter().fold(high, |sum, factors| {
        let cross = b.op(Op::Mul, Ty::I32, factors);
        b.op(Op::Add, Ty::I32, [sum, cross])
    });
    b.pair(low, high)
}

/// Long multiplication. A product of two dwords has room for two more to be added.
fn multiply_high(b: &mut Builder, x: Operand, y: Operand) -> Operand {
    let ([x_low, x_high], [y_low, y_high]) = (b.halves(x), b.halves(y));
    let add = |b: &mut Builder, sum, dword| {
        let addend = b.widen(dword, false);
        b.op(Op::Add, Ty::I64, [sum, addend])
    };
    let multiply_add = |b: &mut Builder, factors: [Operand; 2], dword| {
        let product = b.op(Op::MulWideU, Ty::I32, factors);
        add(b, product, dword)
    };
    let carry = b.op(Op::MulHiU, Ty::I32, [x_low, y_low]);
    let first = multiply_add(b, [x_high, y_low], carry);
    let second = multiply_add(b, [x_low, y_high], b.dword(first, 0));
    let top = multiply_add(b, [x_high, y_high], b.dword(first, 1));
    add(b, top, b.dword(second, 1))
}

fn saturate(b: &mut Builder, op: Op, ty: Ty, x: Operand, y: Operand) -> Operand {
    let ones = Operand::imm(low_bits(ty.bits()));
    let adds = matches!(op, Op::UAddSat | Op::SAddSat);
    let wrapped = b.op(if adds { Op::Add } else { Op::Sub }, ty, [x, y]);
    let (overflows, bound) = match op {
        Op::UAddSat => (b.op(Op::IUlt, ty, [wrapped, x]), ones),
        Op::USubSat => (b.op(Op::IUlt, ty, [x, y]), ZERO),
        _ => {
            let should_fall = b.op(if adds { Op::ISlt } else { Op::ISgt }, ty, [y, ZERO]);
            let (fell, sign) = (b.op(Op::ISlt, ty, [wrapped, x]), sign_mask(b, ty, wrapped));
            (
                b.op(Op::Xor, Ty::Bool, [should_fall, fell]),
                b.op(Op::Xor, ty, [sign, Operand::imm(1 << (ty.bits() - 1))]),
            )
        }
    };
    b.op(Op::Select, ty, [overflows, bound, wrapped])
}
