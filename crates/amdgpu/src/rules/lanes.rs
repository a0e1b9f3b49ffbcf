//! Exchanges between lanes, one dword at a time, and operations on the bits of a lane mask.

use super::prelude::{Rule, inst, on, operand, rules};

pub(super) static RULES: &[Rule] = &rules! {
    Scalar @InverseBallot(mask) on wave32 => S_MOV_B32(mask);
    Scalar @InverseBallot(mask) on wave64 => S_MOV_B64(mask);
    Scalar @MaskWqm(mask) if one_dword => S_WQM_B32(mask);
    Scalar @MaskWqm(mask) => S_WQM_B64(mask);
    Scalar @MaskQuads(mask) if one_dword => S_QUADMASK_B32(mask);
    Scalar @MaskQuads(mask) => S_QUADMASK_B64(mask);
    Scalar @MaskReplicate(mask) => S_BITREPLICATE_B64_B32(mask);

    Vector @UpdateDpp(old, a, dpp(pattern), 15, 15, 1) on gfx8_plus =>
        MOV_DPP(off(), a) { OFFSET: pattern, ROWS: 15, BANKS: 15, ZERO_FILL: 1 };
    Vector @UpdateDpp(0, a, dpp(pattern), 15, 15, zero) on gfx8_plus =>
        MOV_DPP(off(), a) { OFFSET: pattern, ROWS: 15, BANKS: 15, ZERO_FILL: 1 };
    Vector @UpdateDpp(old, a, dpp(pattern), nibble(rows), nibble(banks), zero) on gfx8_plus =>
        MOV_DPP(old, a) { OFFSET: pattern, ROWS: rows, BANKS: banks, ZERO_FILL: zero };
    Vector @MovDpp(a, dpp(pattern), nibble(rows), nibble(banks), zero) on gfx8_plus =>
        MOV_DPP(a, a) { OFFSET: pattern, ROWS: rows, BANKS: banks, ZERO_FILL: zero };
    Vector @MovDpp8(a, selects) on gfx10_plus => MOV_DPP8(a, a) { OFFSET: selects };

    Vector @Permlane16(old, a, low, high, inactive, zero) =>
        V_PERMLANE16_B32(a, low, high, old) { FETCH_INACTIVE: inactive, BOUND_CTRL: zero };
    Vector @PermlaneX16(old, a, low, high, inactive, zero) =>
        V_PERMLANEX16_B32(a, low, high, old) { FETCH_INACTIVE: inactive, BOUND_CTRL: zero };
    Vector @Permlane16Var(old, a, lane, inactive, zero) =>
        V_PERMLANE16_VAR_B32(a, lane, old) { FETCH_INACTIVE: inactive, BOUND_CTRL: zero };
    Vector @PermlaneX16Var(old, a, lane, inactive, zero) =>
        V_PERMLANEX16_VAR_B32(a, lane, old) { FETCH_INACTIVE: inactive, BOUND_CTRL: zero };
    Vector @Permlane64(a) => V_PERMLANE64_B32(a);
    Vector @Permlane16Swap(pair, inactive, zero) on cdna4_plus =>
        SWAP_ROWS(pair) { FETCH_INACTIVE: inactive, BOUND_CTRL: zero };
    Vector @Permlane32Swap(pair, inactive, zero) on cdna4_plus =>
        SWAP_HALVES(pair) { FETCH_INACTIVE: inactive, BOUND_CTRL: zero };

    Vector @DsSwizzle(a, within_quad(pattern)) on gfx8_plus =>
        MOV_DPP(off(), a) { OFFSET: pattern, ROWS: 15, BANKS: 15, ZERO_FILL: 1 };
    Vector @DsSwizzle(a, low_word(pattern)) => DS_SWIZZLE_B32(a) { OFFSET: pattern };
    Vector @DsPermute(target, a) => DS_PERMUTE_B32(target, a);
    Vector @DsBpermute(source, a) => DS_BPERMUTE_B32(source, a);
    Vector @DsBpermuteFi(source, a) => DS_BPERMUTE_FI_B32(source, a);
};

mod field {
    use wavelift_isel::rule::Field;

    pub(super) use crate::lanes::field::*;
    pub(super) use crate::modifiers::field::{OFFSET, OP_SEL as FETCH_INACTIVE};

    pub(super) const BOUND_CTRL: Field = Field::Bits(crate::modifiers::OP_SEL_SHIFT + 1);
}

mod guard {
    use crate::rules::Probe;

    pub(super) fn one_dword(probe: &Probe) -> bool {
        probe.root.defs[0].size() == 1
    }
}

mod extract {
    use wavelift_isa::Dpp;
    use wavelift_mir::Operand;

    use crate::rules::Probe;
    use crate::rules::terms::extract::Parts;

    /// The number of a DPP pattern that the processor has.
    pub(super) fn dpp(probe: &Probe, value: Operand) -> Parts {
        Dpp::from_code(&probe.target.target, value.as_imm()? as u32).map(|_| [value; 3])
    }

    /// The DPP pattern for a swizzle in which each lane reads one of its own quad.
    pub(super) fn within_quad(_: &Probe, value: Operand) -> Parts {
        let pattern = value.as_imm()? & 0xffff;
        let [and, or, xor] = [0, 5, 10].map(|at| pattern >> at & 31);
        let selects = match pattern {
            0x8000..0x8100 => pattern & 0xff,
            ..0x8000 if and >= 28 && or | xor < 4 => {
                (0..4).map(|lane| ((lane & and | or) ^ xor) << (2 * lane)).sum()
            }
            _ => return None,
        };
        Some([Operand::imm(selects); 3])
    }

    /// The low four bits of a constant.
    pub(super) fn nibble(_: &Probe, value: Operand) -> Parts {
        Some([Operand::imm(value.as_imm()? & 0xf); 3])
    }

    /// The low 16 bits of a constant.
    pub(super) fn low_word(_: &Probe, value: Operand) -> Parts {
        Some([Operand::imm(value.as_imm()? & 0xffff); 3])
    }
}
