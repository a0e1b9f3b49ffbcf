//! Exports, and the interpolation of a pixel shader's inputs.

use super::shapes::*;
use crate::Features;

rows! {
    graphics:
    EXP = export(), Export { 6..=8: 0, 9: 0 if NOT_CDNA2_PLUS, 10..=11: 0, 12: 0 as "export" };
    // The bit that takes a row from M0 serves as the opcode.
    EXP_ROW = export(), READS_M0, Export { 11: 1 as "exp", 12: 1 as "export" };

    V_INTERP_P1_F32 = interpolate().early_clobber_if(&Features::LDS_16_BANKS),
        Vintrp { 6..=10: 0 if NOT_CDNA2_PLUS };
    V_INTERP_P2_F32 = interpolate().keeps_old(), Vintrp { 6..=10: 1 if NOT_CDNA2_PLUS };
    // The first source is 0 for P10, 1 for P20 and 2 for P0.
    V_INTERP_MOV_F32 = interpolate().only(1, crate::Kind::Imm16), Vintrp { 6..=10: 2 if NOT_CDNA2_PLUS };
    V_INTERP_P1LL_F16 = interpolate_half(F32, None), OMOD, Vop3 { 8..=9: 0x274 if NOT_CDNA2_PLUS, 10: 0x342 };
    V_INTERP_P1LV_F16 = interpolate_half(F32, Some(F16)), OMOD,
        Vop3 { 8..=9: 0x275 if NOT_CDNA2_PLUS, 10: 0x343 };
    V_INTERP_P2_F16 = interpolate_half(F16, Some(F32)), Vop3 { 8: 0x276, 9: 0x277 if NOT_CDNA2_PLUS, 10: 0x35a };

    LDS_PARAM_LOAD = lds_direct().imm16(), LdsDirect { 11: 0, 12: 0 as "ds_param_load" };
    LDS_DIRECT_LOAD = lds_direct(), LdsDirect { 11: 1, 12: 1 as "ds_direct_load" };
    V_INTERP_P10_F32 = interpolate_in_registers(F32, F32, F32), Vinterp { 11..=12: 0 };
    V_INTERP_P2_F32_INREG = interpolate_in_registers(F32, F32, F32), Vinterp { 11..=12: 1 as "v_interp_p2_f32" };
    V_INTERP_P10_F16_F32 = interpolate_in_registers(F32, F16, F16), Vinterp { 11..=12: 2 };
    V_INTERP_P2_F16_F32 = interpolate_in_registers(F16, F16, F32), Vinterp { 11..=12: 3 };
    V_INTERP_P10_RTZ_F16_F32 = interpolate_in_registers(F32, F16, F16), Vinterp { 11..=12: 4 };
    V_INTERP_P2_RTZ_F16_F32 = interpolate_in_registers(F16, F16, F32), Vinterp { 11..=12: 5 };
}
