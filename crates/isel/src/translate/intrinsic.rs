//! Intrinsics. One that is neither a generic operation nor a query of the ABI goes straight to the rules.

use smallvec::SmallVec;
use wavelift_ir::{Family, Flags, Intrinsic, Properties, Result, Type, Value};
use wavelift_mir::{Modifiers, Op, Opcode, Operand, Ty};

use super::Translation;
use crate::Target;
use crate::rule::Head;

/// The most dwords in one operand of a machine instruction.
const WIDEST_TUPLE: u32 = 32;

/// The generic operation that has the same operands and result as a float intrinsic.
fn float_op(intrinsic: Intrinsic) -> Option<Op> {
    use Intrinsic::*;
    Some(match intrinsic {
        FAbs => Op::FAbs,
        Floor => Op::Floor,
        Ceil => Op::Ceil,
        Trunc => Op::Trunc,
        Rint | NearbyInt | RoundEven => Op::RoundEven,
        Round => Op::Round,
        Sqrt => Op::Sqrt,
        Exp2 => Op::Exp2,
        Log2 => Op::Log2,
        Exp => Op::Exp,
        Log => Op::Log,
        Exp10 => Op::Exp10,
        Log10 => Op::Log10,
        Sin => Op::Sin,
        Cos => Op::Cos,
        Pow => Op::Pow,
        Canonicalize => Op::Canonicalize,
        CopySign => Op::CopySign,
        MinNum => Op::FMin,
        MaxNum => Op::FMax,
        Minimum => Op::FMinimum,
        Maximum => Op::FMaximum,
        MinimumNum => Op::FMinimumNum,
        MaximumNum => Op::FMaximumNum,
        Fma => Op::Fma,
        FMulAdd => Op::FMulAdd,
        IsFpClass | AmdgcnClass => Op::Class,
        AmdgcnRcp => Op::RawRcp,
        AmdgcnRsq => Op::RawRsq,
        AmdgcnSqrt => Op::RawSqrt,
        AmdgcnExp2 => Op::RawExp2,
        AmdgcnLog => Op::RawLog2,
        AmdgcnFract => Op::RawFract,
        AmdgcnSin => Op::RawSin,
        AmdgcnCos => Op::RawCos,
        RsqClamp => Op::ClampedRsq,
        DivFmas => Op::DivFmas,
        DivFixup => Op::DivFixup,
        TrigPreop => Op::TrigPreop,
        FrexpMant => Op::Mantissa,
        FMed3 => Op::Median,
        FMadFtz => Op::Mad,
        FMulLegacy => Op::MulLegacy,
        _ => return None,
    })
}

impl<T: Target> Translation<'_, T> {
    pub(super) fn intrinsic(&mut self, inst: Value, intrinsic: Intrinsic) -> Result<()> {
        use Intrinsic::*;
        if let Some(kind) = super::tokens::token_kind(intrinsic) {
            return self.define_token(inst, kind);
        }
        if let Some(op) = float_op(intrinsic) {
            return self.float_op(inst, op);
        }
        if let Some(op) = intrinsic.buffer_op() {
            return self.buffer_access(inst, intrinsic, op);
        }
        match intrinsic {
            ScalarBufferLoad => self.scalar_buffer_load(inst),
            MakeBufferRsrc => self.make_descriptor(inst),
            SAddWithOverflow | UAddWithOverflow => {
                self.with_overflow(inst, Op::Add, intrinsic == SAddWithOverflow)
            }
            SSubWithOverflow | USubWithOverflow => {
                self.with_overflow(inst, Op::Sub, intrinsic == SSubWithOverflow)
            }
            SMulWithOverflow | UMulWithOverflow => {
                self.with_overflow(inst, Op::Mul, intrinsic == SMulWithOverflow)
            }
            StackSave => self.stack_save(inst),
            StackRestore => self.stack_restore(inst),
            SCmp | UCmp => self.three_way_compare(inst, intrinsic == SCmp),
            ArithmeticFence => {
                self.arithmetic_fence(inst);
                Ok(())
            }
            Ldexp => self.ldexp(inst),
            Frexp => self.frexp(inst),
            _ if intrinsic.info().family == Family::Lanes => self.lane_intrinsic(inst, intrinsic),
            _ if intrinsic.info().family == Family::Lds => self.lds_intrinsic(inst, intrinsic),
            FrexpExp => self.exponent(inst, self.function.ty(inst)),
            FpToSiSat | FpToUiSat => self.saturating_cast(inst, intrinsic == FpToSiSat),
            FDivFast => {
                self.map_lanes(inst, Type::F32, |b, args| b.op_with(Op::FDiv, Ty::F32, Flags::ULP_2_5, args))
            }
            DivScale => self.scale_for_division(inst),
            PtrMask => self.mask_pointer(inst),
            _ if intrinsic.info().family == Family::Modes => self.wave_mode(inst, intrinsic),
            _ if intrinsic.has(Properties::ELEMENTWISE) && self.function.ty(inst).is_int() => {
                self.integer_intrinsic(inst, intrinsic)
            }
            _ => self.target_intrinsic(inst, intrinsic),
        }
    }

    /// No rule looks through a copy, and allocation removes it.
    fn arithmetic_fence(&mut self, inst: Value) {
        for at in self.span(inst, 0).range() {
            let mut part = self.tables.parts[at];
            if part.as_reg().is_some() {
                let copy = self.b.new_tuple(part.size(), self.b.is_divergent(part));
                self.b.push(Opcode::Copy, Modifiers::default(), &[copy], &[part]);
                part = copy;
            }
            self.push(part);
        }
    }

    fn target_intrinsic(&mut self, inst: Value, intrinsic: Intrinsic) -> Result<()> {
        let (ty, operands) = (self.function.ty(inst), self.function.operands(inst));
        let fits = |value: Value| self.function.ty(value).bits() <= 32 * WIDEST_TUPLE;
        if ty.is_aggregate() || !fits(inst) || !operands.iter().all(|&operand| fits(operand)) {
            return Err(self.unsupported(inst));
        }
        let mut args: SmallVec<[Operand; 6]> =
            (0..operands.len()).map(|at| self.operand_tuple(inst, at)).collect();
        if intrinsic.info().family == Family::Control {
            args.iter_mut().for_each(|arg| *arg = self.b.op(Op::ReadFirst, Ty::I32, [*arg]));
        } else if intrinsic.info().family == Family::Graphics {
            self.shape_graphics_arguments(intrinsic, &mut args);
        }
        if let Some(answer) = self.abi.query(&mut self.b, intrinsic, &args)? {
            self.push(answer);
        } else if !self.b.rules.has_any(Head::Intrinsic(intrinsic)) {
            return Err(self.unsupported(inst));
        } else if ty == Type::VOID {
            self.b.push(Opcode::Intrinsic(intrinsic), Modifiers::default(), &[], &args);
        } else {
            let result = self.b.new_tuple(ty.bits().div_ceil(32) as u8, self.source.is_divergent(inst));
            self.b.push(Opcode::Intrinsic(intrinsic), Modifiers::default(), &[result], &args);
            self.push_from_tuple(ty, result);
        }
        Ok(())
    }
}
