//! Rules that make a neighbouring operation into a modifier. They come before the plain rules.

use super::prelude::{Rule, field, inst, on, rules};

pub(super) static RULES: &[Rule] = &rules! {
    Vector FMul.F32(FAdd.F32(a, b), factor<Constant>(k)) => V_ADD_F32(a, b) { OMOD: k };
    Vector FMul.F32(FSub.F32(a, b), factor<Constant>(k)) => V_SUB_F32(a, b) { OMOD: k };
    Vector FMul.F32(FMul.F32(a, b), factor<Constant>(k)) => V_MUL_F32(a, b) { OMOD: k };
    Vector FMul.F32(Fma.F32(a, b, c), factor<Constant>(k)) => V_FMA_F32(a, b, c) { OMOD: k };

    Vector Fma.F32(widened<ToF32>(a, x), mixed(b, y), mixed(c, z)) =>
        V_FMA_MIX_F32(a, b, c) { HALVES_A: x, HALVES_B: y, HALVES_C: z };
    Vector FAdd.F32(product<FMul>(widened(a, x), mixed(b, y)), mixed(c, z)) =>
        V_FMA_MIX_F32(a, b, c) { HALVES_A: x, HALVES_B: y, HALVES_C: z };
    Vector FAdd.F32(product<FMul>(mixed(b, y), widened(a, x)), mixed(c, z)) =>
        V_FMA_MIX_F32(a, b, c) { HALVES_A: x, HALVES_B: y, HALVES_C: z };

    Vector FromU32.F32(part(a, 0)) => V_CVT_F32_UBYTE0(a);
    Vector FromU32.F32(part(a, 1)) => V_CVT_F32_UBYTE1(a);
    Vector FromU32.F32(part(a, 2)) => V_CVT_F32_UBYTE2(a);
    Vector FromU32.F32(part(a, 3)) => V_CVT_F32_UBYTE3(a);
    Vector FromU32.F32(part(a, p)) on sdwa => V_CVT_F32_U32(a) { SDWA: 1, SDWA_PART: p };
    Vector FromS32.F32(signed_part(a, p)) on sdwa => V_CVT_F32_I32(a) { SDWA: 1, SDWA_PART: p, SDWA_SIGNED: 1 };
    Vector ToF32.F16(part(a, 5)) on sdwa => V_CVT_F32_F16(a) { SDWA: 1, SDWA_PART: 5 };
    Vector ToF32.F16(part(a, 5)) on either_half => V_CVT_F32_F16(a) { OP_SEL: 1 };
    Vector Shl.I32(part(a, p), below_32(k)) on sdwa => V_LSHLREV_B32(k, a) { SDWA: 1, SDWA_PART: p, SDWA_SECOND: 1 };
};

mod extract {
    use wavelift_isel::MAY_SCALE_RESULT;
    use wavelift_mir::{Op, Operand, Ty};

    use crate::modifiers::pack_widened;
    use crate::rules::Probe;
    use crate::rules::terms::extract::Parts;
    pub(super) use crate::rules::terms::extract::product;

    /// The register that a single was widened from one half of, and the modifiers that read it there.
    pub fn widened(probe: &Probe, value: Operand) -> Parts {
        let [half] = probe.args_of(value, Op::ToF32, Ty::F16)?;
        let (whole, is_high) = match probe.args_of(half, Op::LShr, Ty::I32) {
            Some([whole, amount]) if amount == 16.into() => (whole, true),
            _ => (half, false),
        };
        // The sign of a single would be taken for that of the half.
        let has_sign =
            [Op::FNeg, Op::FAbs].iter().any(|&op| probe.args_of::<1>(whole, op, Ty::F32).is_some());
        (whole.as_reg().is_some() && !has_sign).then(|| [whole, pack_widened(is_high).into(), Operand::Off])
    }

    /// The same, or else the single itself. Tools disagree on the type of a constant there.
    pub fn mixed(probe: &Probe, value: Operand) -> Parts {
        widened(probe, value).or(value.as_reg().map(|_| [value, Operand::imm(0), Operand::Off]))
    }

    /// The output modifier that multiplies by a constant, if the product may be one.
    pub fn factor(probe: &Probe, value: Operand) -> Parts {
        let code = (1..).zip([2f32, 4., 0.5]).find(|(_, factor)| value == factor.to_bits().into())?.0;
        probe.flags().contains(MAY_SCALE_RESULT).then(|| [Operand::imm(code); 3])
    }

    pub fn below_32(_: &Probe, value: Operand) -> Parts {
        (value.as_imm()? < 32).then_some([value; 3])
    }

    /// The VGPR that a value is a byte or a word of, and the number of that part as SDWA counts them.
    pub fn part(probe: &Probe, value: Operand) -> Parts {
        bit_field(probe, value, |op, constant| match op {
            Op::ExtractU => Some((constant & 0xffff, constant >> 16)),
            Op::LShr => Some((constant, 32u64.checked_sub(constant)?)),
            Op::And if matches!(constant, 0xff | 0xffff) => Some((0, constant.count_ones().into())),
            _ => None,
        })
    }

    /// The same for a part that is widened with its sign.
    pub fn signed_part(probe: &Probe, value: Operand) -> Parts {
        bit_field(probe, value, |op, constant| match op {
            Op::ExtractS => Some((constant & 0xffff, constant >> 16)),
            Op::AShr => Some((constant, 32u64.checked_sub(constant)?)),
            _ => None,
        })
    }

    /// `extent` gives the first bit and the width that an operation with a constant takes.
    fn bit_field(probe: &Probe, value: Operand, extent: impl Fn(Op, u64) -> Option<(u64, u64)>) -> Parts {
        let node = probe.node(value)?;
        let (Ty::I32, &[whole, constant]) = (node.ty, node.args) else { return None };
        let part = match extent(node.op, constant.as_imm()?)? {
            (first @ (0 | 8 | 16 | 24), 8) => first / 8,
            (first @ (0 | 16), 16) => 4 + first / 16,
            _ => return None,
        };
        (probe.is_foldable(value) && !probe.is_scalar(whole))
            .then(|| [whole, Operand::imm(part), Operand::Off])
    }
}
