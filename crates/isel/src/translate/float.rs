//! Floating-point arithmetic.

use wavelift_ir::{self as ir, DenormalMode, Flags, FloatCmp, Result, Type, Value};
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
        let mut flags = self.function.flags(inst);
        if (op, ty) == (Op::FMul, Ty::F32) && flags.contains(Flags::NSZ) && self.honours_output_factors() {
            flags |= MAY_SCALE_RESULT;
        }
        self.map_lanes(inst, self.function.ty(inst), |b, args| b.op_with(op, ty, flags, args))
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
