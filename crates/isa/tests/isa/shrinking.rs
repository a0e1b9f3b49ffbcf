//! The choice of the shortest encoding.

use wavelift_isa::Opcode::*;
use wavelift_isa::Operand::Imm;
use wavelift_isa::*;

use crate::{s, samples, target, v};

#[track_caller]
fn shrinks(name: &str, opcode: Opcode, operands: &[Operand], expected: &str) {
    let (target, mut inst) = (target(name), Inst::new(opcode, operands));
    shrink(&target, &mut inst);
    assert_eq!(inst.to_text(&target), expected);
    assert_eq!(check(&target, &inst), Ok(()));
}

#[test]
fn vector_instructions() {
    let vcc = Reg::VCC_LO.into();
    shrinks("gfx900", V_ADD_F32, &[v(0), v(1), Imm(100)], "v_add_f32_e32 v0, 0x64, v1");
    shrinks("gfx1100", V_SUB_F32, &[v(0), v(1), s(2)], "v_subrev_f32_e32 v0, s2, v1");
    shrinks("gfx1100", V_CMP_LT_I32, &[vcc, v(1), Imm(5)], "v_cmp_gt_i32_e32 vcc_lo, 5, v1");
    shrinks("gfx1100", V_CMP_NGE_F32, &[vcc, v(1), s(2)], "v_cmp_nle_f32_e32 vcc_lo, s2, v1");
    shrinks("gfx1100", V_CMP_LT_I32, &[s(0), v(1), v(2)], "v_cmp_lt_i32_e64 s0, v1, v2");
    shrinks("gfx1100", V_CNDMASK_B32, &[v(0), v(1), Imm(0), vcc], "v_cndmask_b32_e64 v0, v1, 0, vcc_lo");
    shrinks("gfx600", V_LSHLREV_B32, &[v(0), v(1), s(2)], "v_lshl_b32_e32 v0, s2, v1");
    shrinks("gfx900", V_LSHLREV_B32, &[v(0), v(1), s(2)], "v_lshlrev_b32_e64 v0, v1, s2");
    shrinks("gfx1100", V_ADD_F16, &[v(0), v(1), v(128)], "v_add_f16_e64 v0.l, v1.l, v128.l");
    shrinks("gfx1100", V_MOV_B32, &[v(0), Imm(0x8000_0000)], "v_bfrev_b32_e32 v0, 1");
    shrinks("gfx1100", V_MOV_B32, &[v(0), Imm(0xffff_ffc0)], "v_not_b32_e32 v0, 63");
}

#[test]
fn multiply_adds() {
    shrinks("gfx1100", V_FMA_F32, &[v(0), v(1), s(2), v(0)], "v_fmac_f32_e32 v0, s2, v1");
    shrinks("gfx1100", V_FMA_F32, &[v(0), v(1), Imm(100), v(0)], "v_fmac_f32_e32 v0, 0x64, v1");
    shrinks("gfx1100", V_FMA_F32, &[v(0), v(1), v(2), Imm(100)], "v_fmaak_f32 v0, v1, v2, 0x64");
    shrinks("gfx1100", V_FMA_F32, &[v(0), Imm(100), v(2), v(3)], "v_fmamk_f32 v0, v2, 0x64, v3");
    shrinks("gfx900", V_FMA_F32, &[v(0), v(1), v(2), v(0)], "v_fma_f32 v0, v1, v2, v0");
    shrinks("gfx900", V_MAD_F32, &[v(0), v(1), v(2), v(0)], "v_mac_f32_e32 v0, v1, v2");
}

#[test]
fn scalar_instructions() {
    shrinks("gfx1100", S_MOV_B32, &[s(0), Imm(0xffff_8000)], "s_movk_i32 s0, 0x8000");
    shrinks("gfx1100", S_MOV_B32, &[s(0), Imm(0x8000)], "s_mov_b32 s0, 0x8000");
    shrinks("gfx1100", S_MOV_B32, &[s(0), Imm(0x7fff_ffff)], "s_brev_b32 s0, -2");
    shrinks("gfx1100", S_ADD_I32, &[s(0), Imm(100), s(0)], "s_addk_i32 s0, 0x64");
    shrinks("gfx1100", S_ADD_U32, &[s(0), s(0), Imm(100)], "s_add_u32 s0, s0, 0x64");
    shrinks("gfx1100", S_MUL_I32, &[s(0), s(1), Imm(100)], "s_mul_i32 s0, s1, 0x64");
    shrinks("gfx1100", S_CMP_LT_U32, &[Imm(0x8000), s(1)], "s_cmpk_gt_u32 s1, 0x8000");
    shrinks("gfx1100", S_CMP_LT_I32, &[s(1), Imm(0x8000)], "s_cmp_lt_i32 s1, 0x8000");
    shrinks("gfx1100", S_CMP_EQ_U32, &[s(1), Imm(0xffff_ff00)], "s_cmpk_eq_i32 s1, 0xff00");
    shrinks("gfx1200", S_CMP_EQ_U32, &[s(1), Imm(100)], "s_cmp_eq_u32 s1, 0x64");
}

#[test]
fn a_valid_instruction_stays_valid_and_never_grows() {
    for target in ["gfx600", "gfx803", "gfx942", "gfx1030", "gfx1100", "gfx1200-w64"].map(target) {
        let supported = Opcode::ALL.iter().filter(|&&opcode| target.supports(opcode));
        for inst in supported.flat_map(|&opcode| samples::valid(&target, opcode)) {
            let mut shrunk = inst;
            shrink(&target, &mut shrunk);
            assert_eq!(check(&target, &shrunk), Ok(()), "{target}: {}", inst.to_text(&target));
            assert!(shrunk.size(&target) <= inst.size(&target), "{target}: {}", inst.to_text(&target));
        }
    }
}

#[test]
fn commuting_twice_gives_the_same_operation() {
    for &opcode in Opcode::ALL {
        let Some(other) = opcode.info().commuted else { continue };
        assert_eq!(other.info().commuted, Some(opcode));
        assert_eq!(opcode.info().uses()[0].ty, other.info().uses()[1].ty, "{opcode}");
    }
}
