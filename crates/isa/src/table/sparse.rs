//! Matrix products in which two of every four elements of A are zero.

use super::shapes::*;

rows! {
    sparse:
    V_SMFMAC_F32_16X16X32_F16 = smfmac(F32, 4, 2), Vop3p { 9: 0x62 if CDNA3_PLUS };
    V_SMFMAC_F32_32X32X16_F16 = smfmac(F32, 16, 2), Vop3p { 9: 0x64 if CDNA3_PLUS };
    V_SMFMAC_F32_16X16X32_BF16 = smfmac(F32, 4, 2), Vop3p { 9: 0x66 if CDNA3_PLUS };
    V_SMFMAC_F32_32X32X16_BF16 = smfmac(F32, 16, 2), Vop3p { 9: 0x68 if CDNA3_PLUS };
    V_SMFMAC_I32_16X16X64_I8 = smfmac(B32, 4, 2), Vop3p { 9: 0x6a if CDNA3_PLUS };
    V_SMFMAC_I32_32X32X32_I8 = smfmac(B32, 16, 2), Vop3p { 9: 0x6c if CDNA3_PLUS };
    V_SMFMAC_F32_16X16X64_BF8_BF8 = smfmac(F32, 4, 2), Vop3p { 9: 0x78 if CDNA3_PLUS };
    V_SMFMAC_F32_16X16X64_BF8_FP8 = smfmac(F32, 4, 2), Vop3p { 9: 0x79 if CDNA3_PLUS };
    V_SMFMAC_F32_16X16X64_FP8_BF8 = smfmac(F32, 4, 2), Vop3p { 9: 0x7a if CDNA3_PLUS };
    V_SMFMAC_F32_16X16X64_FP8_FP8 = smfmac(F32, 4, 2), Vop3p { 9: 0x7b if CDNA3_PLUS };
    V_SMFMAC_F32_32X32X32_BF8_BF8 = smfmac(F32, 16, 2), Vop3p { 9: 0x7c if CDNA3_PLUS };
    V_SMFMAC_F32_32X32X32_BF8_FP8 = smfmac(F32, 16, 2), Vop3p { 9: 0x7d if CDNA3_PLUS };
    V_SMFMAC_F32_32X32X32_FP8_BF8 = smfmac(F32, 16, 2), Vop3p { 9: 0x7e if CDNA3_PLUS };
    V_SMFMAC_F32_32X32X32_FP8_FP8 = smfmac(F32, 16, 2), Vop3p { 9: 0x7f if CDNA3_PLUS };
    V_SMFMAC_F32_16X16X64_F16 = smfmac(F32, 4, 4), Vop3p { 9: 0x5a if CDNA4_PLUS };
    V_SMFMAC_F32_32X32X32_F16 = smfmac(F32, 16, 4), Vop3p { 9: 0x5b if CDNA4_PLUS };
    V_SMFMAC_F32_16X16X64_BF16 = smfmac(F32, 4, 4), Vop3p { 9: 0x39 if CDNA4_PLUS };
    V_SMFMAC_F32_32X32X32_BF16 = smfmac(F32, 16, 4), Vop3p { 9: 0x46 if CDNA4_PLUS };
    V_SMFMAC_I32_16X16X128_I8 = smfmac(B32, 4, 4), Vop3p { 9: 0x3a if CDNA4_PLUS };
    V_SMFMAC_I32_32X32X64_I8 = smfmac(B32, 16, 4), Vop3p { 9: 0x47 if CDNA4_PLUS };
    V_SMFMAC_F32_16X16X128_BF8_BF8 = smfmac(F32, 4, 4), Vop3p { 9: 0x3b if CDNA4_PLUS };
    V_SMFMAC_F32_16X16X128_BF8_FP8 = smfmac(F32, 4, 4), Vop3p { 9: 0x3c if CDNA4_PLUS };
    V_SMFMAC_F32_16X16X128_FP8_BF8 = smfmac(F32, 4, 4), Vop3p { 9: 0x3d if CDNA4_PLUS };
    V_SMFMAC_F32_16X16X128_FP8_FP8 = smfmac(F32, 4, 4), Vop3p { 9: 0x43 if CDNA4_PLUS };
    V_SMFMAC_F32_32X32X64_BF8_BF8 = smfmac(F32, 16, 4), Vop3p { 9: 0x4b if CDNA4_PLUS };
    V_SMFMAC_F32_32X32X64_BF8_FP8 = smfmac(F32, 16, 4), Vop3p { 9: 0x4e if CDNA4_PLUS };
    V_SMFMAC_F32_32X32X64_FP8_BF8 = smfmac(F32, 16, 4), Vop3p { 9: 0x4f if CDNA4_PLUS };
    V_SMFMAC_F32_32X32X64_FP8_FP8 = smfmac(F32, 16, 4), Vop3p { 9: 0x53 if CDNA4_PLUS };
    V_SWMMAC_F32_16X16X32_F16 = wmma(F32, [8, 4, 8, 4], V2F16, [4, 2, 4, 2]).sparse([8, 4, 8, 4]),
        Vop3p { 12: 0x50 };
    V_SWMMAC_F32_16X16X32_BF16 = wmma(F32, [8, 4, 8, 4], V2Bf16, [4, 2, 4, 2]).sparse([8, 4, 8, 4]),
        Vop3p { 12: 0x51 };
    V_SWMMAC_F16_16X16X32_F16 = wmma(V2F16, [4, 2, 4, 2], V2F16, [4, 2, 4, 2]).sparse([8, 4, 8, 4]),
        Vop3p { 12: 0x52 };
    V_SWMMAC_BF16_16X16X32_BF16 = wmma(V2Bf16, [4, 2, 4, 2], V2Bf16, [4, 2, 4, 2]).sparse([8, 4, 8, 4]),
        Vop3p { 12: 0x53 };
    V_SWMMAC_I32_16X16X32_IU8 = wmma(B32, [8, 4, 8, 4], B32, [2, 1, 2, 1]).sparse([4, 2, 4, 2]),
        SIGNED_BY_NEG | CLAMP, Vop3p { 12: 0x54 };
    V_SWMMAC_I32_16X16X32_IU4 = wmma(B32, [8, 4, 8, 4], B32, [1, 1, 1, 1]).sparse([2, 1, 2, 1]),
        SIGNED_BY_NEG | CLAMP, Vop3p { 12: 0x55 };
    V_SWMMAC_I32_16X16X64_IU4 = wmma(B32, [8, 4, 8, 4], B32, [2, 1, 2, 1]).sparse([4, 2, 4, 2]),
        SIGNED_BY_NEG | CLAMP, Vop3p { 12: 0x56 };
    V_SWMMAC_F32_16X16X32_FP8_FP8 = wmma(F32, [8, 4, 8, 4], B32, [2, 1, 2, 1]).sparse([4, 2, 4, 2]),
        Vop3p { 12: 0x57 };
    V_SWMMAC_F32_16X16X32_FP8_BF8 = wmma(F32, [8, 4, 8, 4], B32, [2, 1, 2, 1]).sparse([4, 2, 4, 2]),
        Vop3p { 12: 0x58 };
    V_SWMMAC_F32_16X16X32_BF8_FP8 = wmma(F32, [8, 4, 8, 4], B32, [2, 1, 2, 1]).sparse([4, 2, 4, 2]),
        Vop3p { 12: 0x59 };
    V_SWMMAC_F32_16X16X32_BF8_BF8 = wmma(F32, [8, 4, 8, 4], B32, [2, 1, 2, 1]).sparse([4, 2, 4, 2]),
        Vop3p { 12: 0x5a };
}
