//! Exports, interpolation and messages. An operand after an instruction's own is what it needs in M0.

use super::prelude::{Rule, inst, operand, rules};

pub(super) static RULES: &[Rule] = &rules! {
    Vector @Export(place(t), mask, a, b, c, d, last, live(v)) => EXP(t, a, b, c, d) { DONE: last, VALID_MASK: v };
    Vector @ExportPacked(place(t), mask, a, b, last, v) on before_gfx11 =>
        EXP(t, a, b, off(), off()) { DONE: last, VALID_MASK: v, COMPRESSED: 1 };
    Vector @ExportPacked(place(t), mask, a, b, last, v) on gfx11_plus => EXP(t, a, b, off(), off()) { DONE: last };
    Vector @ExportRow(place(t), mask, a, b, c, d, last, row) => EXP_ROW(t, a, b, c, d, row) { DONE: last };

    Vector @InterpMov(which, attribute(a), n, m0) => V_INTERP_MOV_F32(which, a, m0);
    Vector @InterpP1(i, attribute(a), n, m0) => V_INTERP_P1_F32(i, a, m0);
    Vector @InterpP2(sum, j, attribute(a), n, m0) => V_INTERP_P2_F32(j, a, sum, m0);
    // With half the banks, one instruction cannot read two parameters.
    Vector @InterpP1Half(i, half_attribute(a, whole), n, high, m0) on lds_16_banks =>
        [p0] V_INTERP_MOV_F32(2, whole, m0), V_INTERP_P1LV_F16(i, a, p0, m0);
    Vector @InterpP1Half(i, half_attribute(a, whole), n, high, m0) => V_INTERP_P1LL_F16(i, a, m0);
    Vector @InterpP2Half(sum, j, half_attribute(a, whole), n, high, m0) => V_INTERP_P2_F16(j, a, sum, m0);

    Vector @LoadAttribute(attribute(a), n, m0) => LDS_PARAM_LOAD(a, m0);
    Vector @LoadDirect(m0) => LDS_DIRECT_LOAD(m0);
    Vector @InterpQuadP10(p, i, q) => V_INTERP_P10_F32(p, i, q);
    Vector @InterpQuadP2(p, j, sum) => V_INTERP_P2_F32_INREG(p, j, sum);
    Vector @InterpQuadP10Half(p, i, q, outer(h)) => V_INTERP_P10_F16_F32(p, i, q) { OP_SEL: h };
    Vector @InterpQuadP2Half(p, j, sum, h) => V_INTERP_P2_F16_F32(p, j, sum) { OP_SEL: h };
    Vector @InterpQuadP10Truncated(p, i, q, outer(h)) => V_INTERP_P10_RTZ_F16_F32(p, i, q) { OP_SEL: h };
    Vector @InterpQuadP2Truncated(p, j, sum, h) => V_INTERP_P2_RTZ_F16_F32(p, j, sum) { OP_SEL: h };

    // The old form on the processors that lack it.
    Vector @InterpMov(quad_lane(lane), attribute(a), n, m0) => [p] LDS_PARAM_LOAD(a, m0),
        MOV_DPP(0, p) { OFFSET: lane, ROWS: 15, BANKS: 15, READS_INACTIVE: 1 };
    Vector @InterpP1(i, attribute(a), n, m0) => [p] LDS_PARAM_LOAD(a, m0), V_INTERP_P10_F32(p, i, p);
    Vector @InterpP2(sum, j, attribute(a), n, m0) => [p] LDS_PARAM_LOAD(a, m0), V_INTERP_P2_F32_INREG(p, j, sum);
    Vector @InterpP1Half(i, half_attribute(a, whole), n, outer(h), m0) =>
        [p] LDS_PARAM_LOAD(whole, m0), V_INTERP_P10_RTZ_F16_F32(p, i, p) { OP_SEL: h };
    Vector @InterpP2Half(sum, j, half_attribute(a, whole), n, h, m0) =>
        [p] LDS_PARAM_LOAD(whole, m0), V_INTERP_P2_RTZ_F16_F32(p, j, sum) { OP_SEL: h };

    Scalar @SendMessage(id, m0) => S_SENDMSG(id, m0);
    Scalar @SendMessageHalt(id, m0) => S_SENDMSGHALT(id, m0);
    Scalar @QueryMessage(id) if wide_result => S_SENDMSG_RTN_B64(id);
    Scalar @QueryMessage(id) => S_SENDMSG_RTN_B32(id);
    Scalar @TraceData(m0) => S_TTRACEDATA(m0);
};

mod field {
    pub use crate::lanes::field::*;
    pub use crate::modifiers::field::*;
}

mod on {
    use wavelift_isa::Features;

    use crate::Amdgpu;

    pub fn before_gfx11(machine: &Amdgpu) -> bool {
        machine.has(Features::BEFORE_GFX11)
    }

    pub fn gfx11_plus(machine: &Amdgpu) -> bool {
        machine.has(Features::GFX11_PLUS)
    }

    pub fn lds_16_banks(machine: &Amdgpu) -> bool {
        machine.has(Features::LDS_16_BANKS)
    }
}

mod guard {
    use crate::rules::Probe;

    pub fn wide_result(probe: &Probe) -> bool {
        probe.root.defs[0].size() == 2
    }
}

mod extract {
    use wavelift_isa::{Attribute, ExportTarget, Features};
    use wavelift_mir::Operand;

    use crate::rules::Probe;
    use crate::rules::prelude::extract::Parts;

    /// An export target that the processor has. From gfx11 on, an empty first colour stands for the null one.
    pub fn place(probe: &Probe, number: Operand) -> Parts {
        let (target, place) = (&probe.target.target, ExportTarget(number.as_imm()? as u8));
        let is_empty = probe.root.uses[1] == Operand::imm(0);
        let stand_in = (place == ExportTarget::NULL && is_empty).then_some(ExportTarget::MRT0);
        Some(place)
            .filter(|place| place.exists(target))
            .or(stand_in)
            .map(|place| [u32::from(place.0).into(); 3])
    }

    /// Whether an export must say that EXEC has the live pixels. From gfx11 on it always has.
    pub fn live(probe: &Probe, valid_mask: Operand) -> Parts {
        Some([if probe.target.has(Features::GFX11_PLUS) { Operand::imm(0) } else { valid_mask }; 3])
    }

    /// A channel, packed with the number of its attribute, which is the last operand before M0.
    pub fn attribute(probe: &Probe, channel: Operand) -> Parts {
        let [.., index, _] = probe.root.uses[..] else { return None };
        Some([packed(index, channel, false)?; 3])
    }

    /// The same when the choice of a half comes in between: with that choice, and without.
    pub fn half_attribute(probe: &Probe, channel: Operand) -> Parts {
        let [.., index, high, _] = probe.root.uses[..] else { return None };
        Some([packed(index, channel, high.as_imm()? != 0)?, packed(index, channel, false)?, Operand::Off])
    }

    fn packed(index: Operand, channel: Operand, high: bool) -> Option<Operand> {
        let attribute = Attribute { index: index.as_imm()? as u8, channel: channel.as_imm()? as u8, high };
        Some(u32::from(attribute.pack()).into())
    }

    /// P10, P20 or P0, as the DPP pattern by which a quad reads the lane that has it.
    pub fn quad_lane(_: &Probe, parameter: Operand) -> Parts {
        Some([Operand::imm((parameter.as_imm()? + 1) % 3 * 0b0101_0101); 3])
    }

    /// The choice of a half, as the `op_sel` bits of the first and the third source.
    pub fn outer(_: &Probe, high: Operand) -> Parts {
        Some([Operand::imm(high.as_imm()? * 0b101); 3])
    }
}
