//! Scalar integers of more than 64 bits, a dword at a time. Optimisers make them of narrower code, to keep a
//! product from overflowing.

use wavelift_ir::{self as ir, IntCmp, Result, Value};
use wavelift_mir::{Op, Operand, Ty};
use wavelift_opt::MAX_INTEGER_BITS;

use super::Translation;
use super::integer::Int;
use crate::{Builder, Target};

const ZERO: Operand = Operand::imm(0);

/// Dwords, lowest first.
type Limbs = Vec<Operand>;

impl<T: Target> Translation<'_, T> {
    /// Whether `inst` is integer arithmetic that takes or gives a wide scalar, which may be a pointer.
    pub(super) fn is_wide(&self, inst: Value) -> bool {
        use ir::Op::*;
        let op = self.function.op(inst);
        let is_wide = |value| {
            let ty = self.function.ty(value);
            (ty.is_int() || ty.is_pointer())
                && !ty.is_vector()
                && (65..=MAX_INTEGER_BITS).contains(&ty.bits())
        };
        (op.is_int_binary() || matches!(op, Trunc | ZExt | SExt | PtrToInt | IntToPtr | ICmp(_)))
            && (is_wide(inst) || is_wide(self.function.operand(inst, 0)))
    }

    pub(super) fn wide_integer(&mut self, inst: Value) -> Result<()> {
        use ir::Op::*;
        let (op, ty) = (self.function.op(inst), self.function.ty(inst));
        let signed = matches!(op, SExt | AShr) || matches!(op, ICmp(predicate) if predicate.is_signed());
        let [x, y] = [0, self.function.operands(inst).len() - 1].map(|index| self.limbs(inst, index, signed));
        let b = &mut self.b;
        let fill = if signed { b.op(Op::AShr, Ty::I32, [x[x.len() - 1], 31.into()]) } else { ZERO };
        let mut each = |op| x.iter().zip(&y).map(|(&x, &y)| b.op(op, Ty::I32, [x, y])).collect();
        let mut result: Limbs = match op {
            And => each(Op::And),
            Or => each(Op::Or),
            Xor => each(Op::Xor),
            Add => multiply_add(b, &y, 1.into(), &x, ZERO),
            Sub => {
                let inverted: Limbs =
                    y.iter().map(|&y| b.op(Op::Xor, Ty::I32, [y, u32::MAX.into()])).collect();
                multiply_add(b, &inverted, 1.into(), &x, 1.into())
            }
            Mul => (0..y.len()).fold(vec![ZERO; x.len()], |mut sum, at| {
                let upper = multiply_add(b, &x, y[at], &sum[at..], ZERO);
                sum[at..].copy_from_slice(&upper);
                sum
            }),
            Shl | LShr | AShr => shift(b, x, y[0], op == Shl, fill),
            ICmp(predicate) => {
                let holds = compare(b, predicate, &x, &y);
                self.push(holds);
                return Ok(());
            }
            Trunc | ZExt | SExt | PtrToInt | IntToPtr => x,
            _ => return Err(self.unsupported(inst)),
        };
        result.resize(ty.bits().div_ceil(32) as usize, fill);
        self.push_from_dwords(ty, &result, 0);
        Ok(())
    }

    /// An integer operand of any width, with zeros or its sign above its bits.
    fn limbs(&mut self, inst: Value, index: usize, signed: bool) -> Limbs {
        let (ty, span) = (self.function.ty(self.function.operand(inst, index)), self.span(inst, index));
        if ty.bits() == 1 {
            let part = self.part(span, 0);
            return vec![Int::of(ty).exact(&mut self.b, part, signed)];
        }
        let mut limbs = Limbs::new();
        self.write_dwords(ty, span, &mut limbs);
        if let Some(top) = limbs.last_mut() {
            *top = self.b.normalize(*top, (ty.bits() - 1) % 32 + 1, signed);
        }
        limbs
    }
}

/// `x * factor + addend + carry`, as long as `addend`.
fn multiply_add<T: Target>(
    b: &mut Builder<T>,
    x: &[Operand],
    factor: Operand,
    addend: &[Operand],
    mut carry: Operand,
) -> Limbs {
    let limb = |(&x, &addend): (&Operand, &Operand)| {
        let product = b.op(Op::MulWideU, Ty::I32, [x, factor]);
        let sum = [addend, carry].into_iter().fold(product, |sum, dword| {
            let term = b.widen(dword, false);
            b.op(Op::Add, Ty::I64, [sum, term])
        });
        carry = b.dword(sum, 1);
        b.dword(sum, 0)
    };
    x.iter().zip(addend).map(limb).collect()
}

/// Moves whole dwords for each high bit of the amount, then the rest. A constant amount leaves only the moves.
fn shift<T: Target>(
    b: &mut Builder<T>,
    mut limbs: Limbs,
    amount: Operand,
    left: bool,
    fill: Operand,
) -> Limbs {
    let len = limbs.len();
    let source = |limbs: &Limbs, at: usize, step: usize| {
        *limbs.get(if left { at.wrapping_sub(step) } else { at + step }).unwrap_or(&fill)
    };
    for step in (0..).map(|power| 1 << power).take_while(|&step| step < len) {
        let bit = b.op(Op::And, Ty::I32, [amount, (32 * step as u32).into()]);
        let moves = b.op(Op::INe, Ty::I32, [bit, ZERO]);
        limbs = (0..len)
            .map(|at| b.op(Op::Select, Ty::I32, [moves, source(&limbs, at, step), limbs[at]]))
            .collect();
    }
    let rest = b.op(Op::And, Ty::I32, [amount, 31.into()]);
    let limb = |at: usize| {
        let (own, neighbour) = (limbs[at], source(&limbs, at, 1));
        let pair = if left { b.pair(neighbour, own) } else { b.pair(own, neighbour) };
        let shifted = b.op(if left { Op::Shl } else { Op::LShr }, Ty::I64, [pair, rest]);
        b.dword(shifted, left.into())
    };
    (0..len).map(limb).collect()
}

/// The highest dword that differs decides, and only the top one has a sign.
fn compare<T: Target>(b: &mut Builder<T>, predicate: IntCmp, x: &[Operand], y: &[Operand]) -> Operand {
    let unsigned = match predicate {
        IntCmp::Slt => IntCmp::Ult,
        IntCmp::Sle => IntCmp::Ule,
        IntCmp::Sgt => IntCmp::Ugt,
        IntCmp::Sge => IntCmp::Uge,
        other => other,
    };
    let lowest = b.op(Op::int_compare(unsigned), Ty::I32, [x[0], y[0]]);
    (1..x.len()).fold(lowest, |below, at| {
        let test = Op::int_compare(if at + 1 == x.len() { predicate } else { unsigned });
        let [equal, here] = [Op::IEq, test].map(|op| b.op(op, Ty::I32, [x[at], y[at]]));
        b.op(Op::Select, Ty::Bool, [equal, below, here])
    })
}
