//! Removes what cutting values into registers leaves behind: constants, needless extensions, empty halves.

use wavelift_ir::Flags;
use wavelift_mir::{Op, Opcode, Operand, Ty};
use wavelift_opt::{compare_integers, sign_extend};

use super::{Builder, low_bits};
use crate::Target;
use crate::traits::Traits;

const ZERO: Operand = Operand::imm(0);

/// The result of an operation that need not look at its undefined operand.
pub(super) fn ignore_undefined(op: Op, args: &[Operand]) -> Option<Operand> {
    match (op, args) {
        (Op::Pack, &[low, Operand::Undef]) => Some(low),
        (Op::Select, &[_, value, Operand::Undef] | &[_, Operand::Undef, value]) => Some(value),
        _ => None,
    }
}

/// Defines the undefined operands, and puts a constant on the right if it can go there.
#[inline(never)]
pub(super) fn tidied<const N: usize>(op: Op, args: [Operand; N]) -> [Operand; N] {
    let mut args = args.map(|arg| if matches!(arg, Operand::Undef) { ZERO } else { arg });
    if let [first @ Operand::Imm(_), second, ..] = &mut args[..]
        && Traits::of(op).commutes
    {
        std::mem::swap(first, second);
    }
    args
}

impl<T: Target> Builder<'_, T> {
    /// A cheaper way to the result. A constant operand of a commutative operation is on the right.
    #[inline(always)]
    pub(super) fn simplify(&mut self, op: Op, ty: Ty, flags: Flags, args: &[Operand]) -> Option<Operand> {
        match (op, ty, args) {
            (Op::Select, _, &[condition, a, b]) => self.simplify_select(ty, condition, a, b),
            (_, Ty::Bool, &[a, b]) => self.simplify_logic(op, a, b),
            (_, Ty::I32 | Ty::I64, [Operand::Imm(a), Operand::Imm(b)]) => {
                self.fold_constants(op, ty, a.bits(), b.bits())
            }
            (_, Ty::I32 | Ty::I64, [a, b]) => {
                if let Operand::Imm(constant) = b
                    && let Some(simpler) = self.simplify_with_constant(op, ty, flags, *a, constant.bits())
                {
                    return Some(simpler);
                }
                if ty == Ty::I64 { self.narrow(op, a, b) } else { self.simplify_dwords(op, *a, *b) }
            }
            (Op::FunnelRight, _, &[high, low, amount]) if high == ZERO || amount == ZERO => {
                Some(self.op(Op::LShr, ty, [low, amount]))
            }
            (Op::FNeg | Op::FAbs, _, &[Operand::Imm(value)]) => {
                let sign = 1 << (ty.bits() - 1);
                Some(Operand::imm(if op == Op::FNeg { value.bits() ^ sign } else { value.bits() & !sign }))
            }
            (Op::FNeg, _, &[value]) => self.args_of(value, Op::FNeg, ty).map(|[inner]| inner),
            (Op::FAdd, Ty::F32, &[a, b]) => {
                self.difference(flags, a, b).or_else(|| self.difference(flags, b, a))
            }
            (Op::ReadFirst, _, &[value @ Operand::Imm(_)]) => Some(value),
            _ => None,
        }
    }

    #[inline(never)]
    fn fold_constants(&self, op: Op, ty: Ty, a: u64, b: u64) -> Option<Operand> {
        if let Some(predicate) = op.int_predicate() {
            return Some(self.boolean(compare_integers(predicate, ty.bits(), a, b)));
        }
        fold(op, ty.bits(), a, b).map(|bits| Operand::imm(bits & low_bits(op.result(ty).bits())))
    }

    /// A negated operand needs the long encoding, which a sum that fuses has anyway.
    #[inline(always)]
    fn difference(&mut self, flags: Flags, kept: Operand, negated: Operand) -> Option<Operand> {
        let [taken] = self.args_of(negated, Op::FNeg, Ty::F32)?;
        let may_fuse =
            flags.contains(Flags::CONTRACT) && self.args_of::<2>(kept, Op::FMul, Ty::F32).is_some();
        (!may_fuse).then(|| self.op_with(Op::FSub, Ty::F32, flags, &[kept, taken]))
    }

    fn simplify_select(&mut self, ty: Ty, condition: Operand, a: Operand, b: Operand) -> Option<Operand> {
        if a == b || condition.as_imm().is_some() {
            return Some(if condition == ZERO { b } else { a });
        }
        let [inner, _] =
            self.args_of(condition, Op::Xor, Ty::Bool).filter(|[_, other]| other.as_imm().is_some())?;
        Some(self.op(Op::Select, ty, [inner, b, a]))
    }

    #[inline(never)]
    fn simplify_logic(&mut self, op: Op, a: Operand, b: Operand) -> Option<Operand> {
        let constant = b.as_imm()? != 0;
        match (op, constant) {
            (Op::And, true) | (Op::Or | Op::Xor, false) => Some(a),
            (Op::And, false) | (Op::Or, true) => Some(b),
            _ if a.as_imm().is_some() => Some(self.boolean(a == ZERO)),
            _ => match self.definition(a)? {
                (Op::Xor, Ty::Bool, _, &[inner, Operand::Imm(_)]) => Some(inner),
                (op, ty, flags, &[x, y]) => Some(self.op_with(op.inverse()?, ty, flags, &[x, y])),
                _ => None,
            },
        }
    }

    #[inline(never)]
    fn simplify_with_constant(
        &mut self,
        op: Op,
        ty: Ty,
        flags: Flags,
        a: Operand,
        constant: u64,
    ) -> Option<Operand> {
        let width = if ty == Ty::I64 { 64 } else { 32 };
        let known = || self.scratch.facts.known_in(&a, width);
        let wrap = |bits: u64| Operand::imm(bits & low_bits(width));
        let amount = constant as u32 & (width - 1);
        Some(match op {
            Op::Add | Op::Sub | Op::Or | Op::Xor if constant == 0 => a,
            Op::Shl | Op::LShr | Op::AShr if amount == 0 => a,
            Op::Mul | Op::MulHiU | Op::MulHiS | Op::MulWideU | Op::MulWideS if constant == 0 => ZERO,
            Op::Sub => self.op(Op::Add, ty, [a, wrap(constant.wrapping_neg())]),
            Op::Add => match self.operation(a, op, ty)? {
                (inner_flags, &[base, Operand::Imm(inner)]) => self.op_with(
                    op,
                    ty,
                    flags & inner_flags,
                    &[base, wrap(constant.wrapping_add(inner.bits()))],
                ),
                _ => return None,
            },
            Op::Mul if constant.is_power_of_two() => self.op(Op::Shl, ty, [a, constant.ilog2().into()]),
            Op::Mul if constant == low_bits(width) => self.op(Op::Sub, ty, [ZERO, a]),
            Op::MulWideU if constant == 1 => self.widen(a, false),
            Op::And if known().maybe & constant == 0 => ZERO,
            Op::And if known().maybe & !constant == 0 => a,
            Op::And => match self.definition(a).filter(|found| found.1 == ty)? {
                (Op::And, _, _, &[inner, Operand::Imm(mask)]) => {
                    self.op(op, ty, [inner, wrap(mask.bits() & constant)])
                }
                (Op::LShr, _, _, &[inner, Operand::Imm(offset)])
                    if ty == Ty::I32 && (constant + 1).is_power_of_two() =>
                {
                    let field = (offset.bits() as u32 % 32) | (constant.count_ones() << 16);
                    self.op(Op::ExtractU, ty, [inner, field.into()])
                }
                _ => return None,
            },
            Op::Or if known().maybe & !constant == 0 => wrap(constant),
            Op::LShr if known().maybe >> amount == 0 => ZERO,
            Op::AShr if known().bits() < width => self.op(Op::LShr, ty, [a, amount.into()]),
            Op::AShr if known().signed_bits == 1 => a,
            Op::ExtractS if amount == 0 && known().signed_bits <= constant as u32 >> 16 => a,
            Op::ExtractS if amount == 0 => {
                let [inner, offset] = self.args_of(a, Op::LShr, ty)?;
                let offset = offset.as_imm().filter(|&offset| offset + (constant >> 16) <= 32)?;
                self.op(op, ty, [inner, Operand::imm(constant | offset)])
            }
            Op::IEq | Op::INe if constant & !known().maybe != 0 => self.boolean(op == Op::INe),
            Op::IEq | Op::INe if constant == 0 => match self.args_of(a, Op::Select, ty)? {
                [condition, Operand::Imm(_), ZERO] if op == Op::INe => condition,
                [condition, Operand::Imm(_), ZERO] => self.not(condition),
                _ => return None,
            },
            Op::Pack if constant == 0 => self.normalize(a, 16, false),
            _ => return None,
        })
    }

    #[inline(always)]
    fn simplify_dwords(&mut self, op: Op, a: Operand, b: Operand) -> Option<Operand> {
        match op {
            Op::Shl | Op::LShr | Op::AShr if a == ZERO => Some(ZERO),
            Op::And | Op::Or if a == b => Some(a),
            Op::Add | Op::Or | Op::Xor => self.funnel(a, b).or_else(|| self.funnel(b, a)),
            Op::Pack if self.args_of(b, Op::LShr, Ty::I32) == Some([a, 16.into()]) => Some(a),
            Op::Pack if a == ZERO => Some(self.op(Op::Shl, Ty::I32, [b, 16.into()])),
            Op::Pack => self.join_halves(a, b),
            Op::Mul => self.next_row(a, b).or_else(|| self.next_row(b, a)),
            Op::MulHiU if self.known(a, Ty::I32).bits() + self.known(b, Ty::I32).bits() <= 32 => Some(ZERO),
            Op::MulWideU if self.known(a, Ty::I32).bits() + self.known(b, Ty::I32).bits() <= 32 => {
                let product = self.op(Op::Mul, Ty::I32, [a, b]);
                Some(self.widen(product, false))
            }
            _ => None,
        }
    }

    /// `(x + k) * stride` from an earlier `x * stride`, which leaves the multiplying to the scalar unit.
    #[inline(never)]
    fn next_row(&mut self, row: Operand, stride: Operand) -> Option<Operand> {
        let (op, Ty::I32, _, &[x, k @ Operand::Imm(rows)]) = self.definition(row)? else { return None };
        let adds = op == Op::Add || op == Op::Or && self.known(x, Ty::I32).maybe & rows.bits() == 0;
        if !adds || !self.is_divergent(x) || self.is_divergent(stride) {
            return None;
        }
        let multiply = Opcode::Generic(Op::Mul, Ty::I32);
        let earlier = |args: [Operand; 2]| self.earlier(multiply.hash_with(&args), multiply, &args);
        let start = self.function.defs(earlier([x, stride]).or_else(|| earlier([stride, x]))?)[0];
        let distance = self.op(Op::Mul, Ty::I32, [stride, k]);
        Some(self.op(Op::Add, Ty::I32, [start, distance]))
    }

    /// The one shift that brings together the results of two opposite ones. The scalar unit has none.
    #[inline(always)]
    fn funnel(&mut self, left: Operand, right: Operand) -> Option<Operand> {
        let [high, Operand::Imm(up)] = self.args_of(left, Op::Shl, Ty::I32)? else { return None };
        let [low, Operand::Imm(down)] = self.args_of(right, Op::LShr, Ty::I32)? else { return None };
        let fills_dword = up.bits() % 32 + down.bits() % 32 == 32;
        (fills_dword && self.is_divergent(high) && self.is_divergent(low))
            .then(|| self.op(Op::FunnelRight, Ty::I32, [high, low, Operand::imm(down.bits() % 32)]))
    }

    /// Does a 64-bit operation in 32 bits where one half is all that matters.
    #[inline(never)]
    fn narrow(&mut self, op: Op, &a: &Operand, &b: &Operand) -> Option<Operand> {
        let known = self.known(a, Ty::I64);
        if matches!(op, Op::Shl | Op::LShr | Op::AShr) {
            let amount = b.as_imm()? as u32 % 64;
            let (dword, by) = match (op, amount) {
                (_, 32..) => (u8::from(op != Op::Shl), (amount - 32).into()),
                (Op::Shl, _) if known.bits() + amount <= 32 => (0, b),
                (Op::LShr, _) if known.bits() <= 32 => (0, b),
                _ => return None,
            };
            let (result, is_high) =
                (self.op(op, Ty::I32, [self.dword(a, dword), by]), op == Op::Shl && amount >= 32);
            return Some(if is_high { self.pair(ZERO, result) } else { self.widen(result, op == Op::AShr) });
        }
        let other = self.known(b, Ty::I64);
        let (bits, signed_bits) = (known.bits().max(other.bits()), known.signed_bits.max(other.signed_bits));
        let on_lows = |this: &mut Self| this.op(op, Ty::I32, [this.dword(a, 0), this.dword(b, 0)]);
        match op.int_predicate() {
            Some(predicate) if signed_bits <= 32 || bits <= 32 && !predicate.is_signed() => {
                Some(on_lows(self))
            }
            None if op == Op::Add && bits < 32 => {
                let sum = on_lows(self);
                Some(self.widen(sum, false))
            }
            _ => None,
        }
    }
}

/// The result on constants, before it is cut to its width.
fn fold(op: Op, width: u32, a: u64, b: u64) -> Option<u64> {
    let (signed_a, signed_b, amount) = (sign_extend(a, width), sign_extend(b, width), b as u32 % width);
    Some(match op {
        Op::Add => a.wrapping_add(b),
        Op::Sub => a.wrapping_sub(b),
        Op::Mul | Op::MulWideU => a.wrapping_mul(b),
        Op::MulWideS => signed_a.wrapping_mul(signed_b) as u64,
        Op::MulHiU => ((u128::from(a) * u128::from(b)) >> width) as u64,
        Op::And => a & b,
        Op::Or => a | b,
        Op::Xor => a ^ b,
        Op::Shl => a << amount,
        Op::LShr => a >> amount,
        Op::AShr => (signed_a >> amount) as u64,
        Op::UMin => a.min(b),
        Op::UMax => a.max(b),
        Op::ExtractU => a >> amount & low_bits(b as u32 >> 16),
        Op::ExtractS => sign_extend(a >> amount, b as u32 >> 16) as u64,
        Op::Pack => a & 0xffff | b << 16,
        _ => return None,
    })
}
