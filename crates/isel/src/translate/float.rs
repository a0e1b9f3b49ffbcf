//! Floating-point arithmetic.

use wavelift_ir::{self as ir, DenormalMode, Flags, FloatCmp, Intrinsic, Result, Type, Value};
use wavelift_mir::{Op, Operand, Ty};

use super::Translation;
use super::cast::resize;
use super::parts::float_type;
use crate::Target;

/// Marks a product that may become the output modifier of its factor's instruction. No product has this flag else.
pub const MAY_SCALE_RESULT: Flags = Flags::EXACT;

impl<T: Target> Translation<'_, T> {
    pub(super) fn float_arithmetic(&mut self, inst: Value) -> Result<()> {
        let op = match self.function.op(inst) {
            ir::Op::FAdd => Op::FAdd,
            ir::Op::FSub => Op::FSub,
            ir::Op::FMul => Op::FMul,
            ir::Op::FDiv if self.divide_by_root(inst).is_some() => return Ok(()),
            ir::Op::FDiv => Op::FDiv,
            ir::Op::FNeg => Op::FNeg,
            ir::Op::FCmp(predicate) => match Op::float_compare(predicate) {
                Some(op) => op,
                None => {
                    return self.map_lanes(inst, self.function.ty(inst), |b, _| {
                        b.boolean(predicate == FloatCmp::True)
                    });
                }
            },
            _ => return Err(self.unsupported(inst)),
        };
        self.float_op(inst, op)
    }

    /// An approximate division by a square root, as a product with the hardware's reciprocal root.
    fn divide_by_root(&mut self, inst: Value) -> Option<()> {
        let (root, flags) = (self.function.operand(inst, 1), self.function.flags(inst));
        let is_root = self.function.op(root) == ir::Op::Intrinsic(Intrinsic::Sqrt);
        (is_root && self.function.ty(inst) == Type::F32 && flags.contains(Flags::AFN | Flags::CONTRACT))
            .then_some(())?;
        // Otherwise the root is from a loop that lanes leave at different times.
        (self.source.is_divergent(root) == self.source.is_divergent(self.function.operand(root, 0)))
            .then_some(())?;
        let (dividend, x) = (self.scalar(inst, 0), self.scalar(root, 0));
        let may_flush = self.function.flags(root).contains(Flags::AFN) || self.b.flushes_denormals();
        let (b, number) = (&mut self.b, |value: f32| Operand::from(value.to_bits()));
        let reciprocal = if may_flush {
            b.op(Op::RawRsq, Ty::F32, [x])
        } else {
            let is_small = b.op(Op::FOlt, Ty::F32, [x, number(f32::MIN_POSITIVE)]);
            let [before, after] =
                [24, 12].map(|bits| b.op(Op::Select, Ty::I32, [is_small, bits.into(), 0.into()]));
            let scaled = b.op(Op::Ldexp, Ty::F32, [x, before]);
            let scaled = b.op(Op::RawRsq, Ty::F32, [scaled]);
            b.op(Op::Ldexp, Ty::F32, [scaled, after])
        };
        let is_one = dividend == number(1.0);
        let result =
            if is_one { reciprocal } else { b.op_with(Op::FMul, Ty::F32, flags, &[dividend, reciprocal]) };
        self.push(result);
        Some(())
    }

    /// An operation whose type is that of its first operand, and whose operands are used as they are.
    pub(super) fn float_op(&mut self, inst: Value, op: Op) -> Result<()> {
        let ty = float_type(self.function.ty(self.function.operand(inst, 0)));
        match (ty, op) {
            (Ty::F16, _) if self.packed_halves(inst, op) => return Ok(()),
            (Ty::F32, Op::FMin | Op::Median) => return self.extreme_or_clamp(inst, op),
            (Ty::F32, Op::FAdd | Op::FSub | Op::FMul | Op::Fma | Op::FMulAdd)
                if self.packed_singles(inst, op) =>
            {
                return Ok(());
            }
            _ => {}
        }
        let flags = self.float_flags(op, ty, self.function.flags(inst));
        self.map_lanes(inst, self.function.ty(inst), |b, args| b.op_with(op, ty, flags, args))
    }

    /// The flags of the generic operation for an instruction with these `flags`.
    #[inline(always)]
    pub(super) fn float_flags(&self, op: Op, ty: Ty, flags: Flags) -> Flags {
        let may_scale = (op, ty) == (Op::FMul, Ty::F32) && flags.contains(Flags::NSZ);
        if may_scale && self.honours_output_factors() { flags | MAY_SCALE_RESULT } else { flags }
    }

    /// The hardware ignores an output modifier in IEEE mode, and where it keeps denormal results.
    fn honours_output_factors(&self) -> bool {
        let attributes = &self.function.attributes;
        !attributes.ieee_mode.unwrap_or(!self.function.call_conv.is_shader())
            && attributes.denormals_f32.output == DenormalMode::PreserveSign
    }

    pub(super) fn ldexp(&mut self, inst: Value) -> Result<()> {
        let ty = self.function.ty(inst);
        let bits = self.function.ty(self.function.operand(inst, 1)).element_bits();
        self.map_lanes(inst, ty, |b, args| {
            let mut exponent = resize(b, args[1], bits, if bits > 32 { 64 } else { 32 }, true);
            if bits > 32 {
                exponent = b.op(Op::SMin, Ty::I64, [exponent, Operand::imm(i32::MAX as u64)]);
                exponent = b.op(Op::SMax, Ty::I64, [exponent, Operand::imm(i32::MIN as u64)]);
            }
            b.op(Op::Ldexp, float_type(ty), [args[0], b.dword(exponent, 0)])
        })
    }

    pub(super) fn frexp(&mut self, inst: Value) -> Result<()> {
        let ty = self.function.ty(self.function.operand(inst, 0));
        let (exponent_type, _) =
            self.types.member(self.function.ty(inst), 1).ok_or_else(|| self.unsupported(inst))?;
        self.map_lanes(inst, ty, |b, args| b.op(Op::Mantissa, float_type(ty), [args[0]]))?;
        self.exponent(inst, exponent_type)
    }

    /// Appends the exponent that `frexp` gives for the operand of `inst`, as a `result`.
    pub(super) fn exponent(&mut self, inst: Value, result: Type) -> Result<()> {
        if result.element_bits() > 64 {
            return Err(self.unsupported(inst));
        }
        let ty = float_type(self.function.ty(self.function.operand(inst, 0)));
        self.map_lanes(inst, result, |b, args| {
            let exponent = b.op(Op::Exponent, ty, [args[0]]);
            resize(b, exponent, 32, result.element_bits(), true)
        })
    }

    pub(super) fn scale_for_division(&mut self, inst: Value) -> Result<()> {
        let ty = float_type(self.function.ty(self.function.operand(inst, 0)));
        if !self.b.is_legal(Op::DivScale, ty) {
            return Err(self.unsupported(inst));
        }
        let [numerator, denominator] = [0, 1].map(|index| self.operand_tuple(inst, index));
        let chosen = if self.scalar(inst, 2) == Operand::imm(0) { denominator } else { numerator };
        let (scaled, needs_undoing) =
            self.b.op_with_mask(Op::DivScale, ty, &[chosen, denominator, numerator]);
        self.push(scaled);
        self.push(needs_undoing);
        Ok(())
    }
}
