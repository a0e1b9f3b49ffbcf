//! Arithmetic intrinsics that each name an instruction.

use super::prelude::{Rule, field, inst, rules};

/// The rules whose instruction takes the intrinsic's operands as they are.
macro_rules! direct {
    ($($args:tt: $($intrinsic:ident $inst:ident),*;)*) => {
        &rules! { $($(Vector @$intrinsic $args => $inst $args;)*)* }
    };
}

pub(super) static RULES: &[&[Rule]] = &[
    direct! {
        (a): LogClamp V_LOG_CLAMP_F32, RcpLegacy V_RCP_LEGACY_F32, RsqLegacy V_RSQ_LEGACY_F32;
        (a): CvtOffF32I4 V_CVT_OFF_F32_I4, Sffbh V_CLS_I32, Prng V_PRNG_B32;
        (a, b): CvtPkRtz V_CVT_PK_RTZ_F16_F32, CvtPkI16 V_CVT_PK_I16_I32, CvtPkU16 V_CVT_PK_U16_U32;
        (a, b): CvtPkNormI16 V_CVT_PK_NORM_I16_F32, CvtPkNormU16 V_CVT_PK_NORM_U16_F32;
        (a, b): MulHiI24 V_MUL_HI_I32_I24, MulHiU24 V_MUL_HI_U32_U24;
        (a, b, c): FmaLegacy V_FMA_DX9_ZERO_F32, CvtPkU8F32 V_CVT_PK_U8_F32;
        (a, b, c): CubeId V_CUBEID_F32, CubeSc V_CUBESC_F32, CubeTc V_CUBETC_F32, CubeMa V_CUBEMA_F32;
        (a, b, c): AshrPkI8 V_ASHR_PK_I8_I32, AshrPkU8 V_ASHR_PK_U8_I32;
        (a, b, c): Sbfe V_BFE_I32, Ubfe V_BFE_U32, Perm V_PERM_B32, AlignByte V_ALIGNBYTE_B32, Lerp V_LERP_U8;
        (a, b, c): SadU8 V_SAD_U8, SadHiU8 V_SAD_HI_U8, SadU16 V_SAD_U16, MsadU8 V_MSAD_U8;
        (a, b, c): QsadPkU16U8 V_QSAD_PK_U16_U8, MqsadPkU16U8 V_MQSAD_PK_U16_U8, MqsadU32U8 V_MQSAD_U32_U8;
    },
    &rules! {
        Scalar @Sffbh(a) => S_CLS_I32(a);
        Vector @BitOp3(a, b, c, table) if gives_dword => V_BITOP3_B32(a, b, c) { TRUTH_TABLE: table };
        Vector @MulI24(a, b) if gives_dword => V_MUL_I32_I24(a, b);
        Vector @MulU24(a, b) if gives_dword => V_MUL_U32_U24(a, b);
        Vector @MulI24(a, b) if gives_pair =>
            [low] V_MUL_I32_I24(a, b), [high] V_MUL_HI_I32_I24(a, b), collect(low, high);
        Vector @MulU24(a, b) if gives_pair =>
            [low] V_MUL_U32_U24(a, b), [high] V_MUL_HI_U32_U24(a, b), collect(low, high);
    },
];

mod guard {
    use crate::rules::Probe;

    pub fn gives_dword(probe: &Probe) -> bool {
        probe.root.defs[0].size() == 1
    }

    pub fn gives_pair(probe: &Probe) -> bool {
        probe.root.defs[0].size() == 2
    }
}
