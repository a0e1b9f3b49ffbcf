//! Arithmetic on vectors, two lanes at a time.

use smallvec::SmallVec;
use wavelift_ir::{Flags, Type, TypeKind, Value};
use wavelift_mir::{Op, Operand, Reg, Ty, VReg};

use super::Translation;
use crate::{Builder, Target};

/// The sign bits of both halves.
pub const BOTH_SIGNS: u32 = 0x8000_8000;

/// Whether an integer type has two 16-bit lanes in each of its parts.
#[inline]
pub(super) fn is_pairs_of_shorts(ty: Type) -> bool {
    ty.element_bits() == 16 && ty.lanes().is_multiple_of(2)
}

/// The packed operation on singles that `lane` is one result of, with its flags and operands.
pub(super) fn packed_source<'a, T: Target>(
    b: &'a Builder<T>,
    lane: Operand,
) -> Option<(Op, Ty, Flags, &'a [Operand])> {
    let pair = Reg { offset: 0, size: 2, ..lane.as_reg()? };
    b.definition(pair.into()).filter(|&(_, ty, ..)| ty == Ty::V2F32)
}

/// The divergent registers that hold both dwords, if an instruction can read them as a pair without a copy.
fn aligned_pair<T: Target>(b: &Builder<T>, [low, high]: [Operand; 2]) -> Option<Operand> {
    let first = low.as_reg().filter(|reg| reg.offset % 2 == 0 && b.is_divergent(low))?;
    let pair = Operand::Reg(Reg { size: 2, ..first });
    (pair.slice(1, 1) == high).then_some(pair)
}

impl<T: Target> Translation<'_, T> {
    /// Does `op` on whole dwords if the target can, and says whether it did.
    pub(super) fn packed_halves(&mut self, inst: Value, op: Op) -> bool {
        let (ty, flags) = (self.function.ty(inst), self.function.flags(inst));
        let packed = match op {
            Op::FSub | Op::FNeg | Op::FAbs => Op::FAdd,
            Op::FMulAdd => Op::Fma,
            _ => op,
        };
        if ty.kind() != TypeKind::F16 || ty.lanes() % 2 != 0 || !self.b.has_rules(packed, Ty::V2F16) {
            return false;
        }
        for at in 0..ty.lanes() / 2 {
            let indexes = 0..self.function.operands(inst).len();
            let mut args: SmallVec<[Operand; 3]> =
                indexes.map(|index| self.part(self.span(inst, index), at)).collect();
            args.iter_mut().filter(|arg| **arg == Operand::Undef).for_each(|arg| *arg = Operand::imm(0));
            if op == Op::FSub {
                args[1] = self.b.op(Op::Xor, Ty::I32, [args[1], BOTH_SIGNS.into()]);
            }
            let part = match op {
                Op::FNeg => self.b.op(Op::Xor, Ty::I32, [args[0], BOTH_SIGNS.into()]),
                Op::FAbs => self.b.op(Op::And, Ty::I32, [args[0], (!BOTH_SIGNS).into()]),
                _ => self.b.verbatim(packed, Ty::V2F16, flags, &args),
            };
            self.push(part);
        }
        true
    }

    /// Does a binary `op` on whole dwords where that pays, and by `lane` on each half of the others.
    pub(super) fn packed_shorts(
        &mut self,
        inst: Value,
        op: Op,
        lane: impl Fn(&mut Builder<T>, &[Operand]) -> Operand,
    ) {
        let is_bitwise = matches!(op, Op::And | Op::Or | Op::Xor);
        let can_pack = self.b.has_rules(op, Ty::V2I16);
        for at in 0..self.function.ty(inst).lanes() / 2 {
            let args = [0, 1].map(|index| self.part(self.span(inst, index), at));
            let b = &mut self.b;
            let is_whole =
                |&arg: &Operand| arg.as_reg().is_some() && b.args_of::<2>(arg, Op::Pack, Ty::I32).is_none();
            let part = if is_bitwise && args.iter().any(is_whole) {
                b.op(op, Ty::I32, args)
            } else if can_pack && args.iter().any(|&arg| b.is_divergent(arg)) {
                // Only the vector unit has these, so uniform values are better off in halves.
                let args = args.map(|arg| if arg == Operand::Undef { Operand::imm(0) } else { arg });
                b.verbatim(op, Ty::V2I16, Flags::empty(), &args)
            } else {
                let halves = [0, 1].map(|half| {
                    let args = args.map(|arg| b.half(arg, half));
                    lane(b, &args)
                });
                b.op(Op::Pack, Ty::I32, halves)
            };
            self.push(part);
        }
    }

    /// Does `op` on the pairs of singles that are in place for it. Says whether it has made the result.
    #[inline]
    pub(super) fn packed_singles(&mut self, inst: Value, op: Op) -> bool {
        let packed = if op == Op::FMulAdd { Op::Fma } else { op };
        let can_pack = self.function.ty(inst).lanes().is_multiple_of(2)
            && self.b.has_rules(packed, Ty::V2F32)
            && self.function.attributes.allows_packed_singles();
        let applies = can_pack || self.first_packed_product.is_some();
        if applies {
            self.singles_by_pairs(inst, op, can_pack.then_some(packed));
        }
        applies
    }

    fn singles_by_pairs(&mut self, inst: Value, op: Op, packed: Option<Op>) {
        let (lanes, flags) = (self.function.ty(inst).lanes(), self.function.flags(inst));
        let spans: SmallVec<[_; 3]> =
            self.function.operands(inst).iter().map(|&operand| self.span_of(operand)).collect();
        for low in (0..lanes).step_by(2) {
            let pair = |&span| aligned_pair(&self.b, [low, low + 1].map(|lane| self.part(span, lane)));
            if let Some(packed) = packed
                && let Some(pairs) = spans.iter().map(pair).collect::<Option<SmallVec<[_; 3]>>>()
            {
                let result = self.b.verbatim(packed, Ty::V2F32, flags, &pairs);
                if op == Op::FMul && flags.contains(Flags::CONTRACT) && self.first_product_here().is_none() {
                    self.first_packed_product = result.as_reg().map(|reg| (self.b.block(), reg.vreg));
                }
                self.tables.parts.extend([0, 1].map(|at| result.slice(at, 1)));
                continue;
            }
            for lane in low..lanes.min(low + 2) {
                let mut args: SmallVec<[_; 3]> = spans.iter().map(|&span| self.part(span, lane)).collect();
                if matches!(op, Op::FAdd | Op::FSub) && flags.contains(Flags::CONTRACT) {
                    args.iter_mut().for_each(|term| *term = self.unpacked_product(*term).unwrap_or(*term));
                }
                let result = self.b.op_with(op, Ty::F32, flags, &args);
                self.push(result);
            }
        }
    }

    fn first_product_here(&self) -> Option<VReg> {
        self.first_packed_product.filter(|&(block, _)| block == self.b.block()).map(|(_, first)| first)
    }

    /// One lane of a packed product of this block, made again by itself so that a lone sum can still fuse with it.
    fn unpacked_product(&mut self, term: Operand) -> Option<Operand> {
        let first = self.first_product_here()?;
        let lane = term.as_reg().filter(|reg| reg.vreg >= first)?.offset;
        match packed_source(&self.b, term)? {
            (Op::FMul, _, flags, &[x, y]) if flags.contains(Flags::CONTRACT) => {
                Some(self.b.op_with(Op::FMul, Ty::F32, flags, &[x.slice(lane, 1), y.slice(lane, 1)]))
            }
            _ => None,
        }
    }
}
