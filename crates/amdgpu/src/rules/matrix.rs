//! The matrix cores, dot products and 8-bit floats.

use super::prelude::{Rule, extract, field, inst, on, rules};

/// The rules for MFMA, which differ only in their instruction.
macro_rules! mfma {
    ($($intrinsic:ident $inst:ident,)*) => {
        &rules! {$(
            Vector @$intrinsic(a, b, c, size, id, pattern) if broadcasts_fit =>
                $inst(a, b, c) { CBSZ: size, ABID: id, BLGP: pattern };
        )*}
    };
}

macro_rules! sparse_mfma {
    ($($intrinsic:ident $inst:ident,)*) => {
        &rules! {$(
            Vector @$intrinsic(a, b, c, places, size, id) if selectors_fit =>
                $inst(a, b, c, places) { CBSZ: size, ABID: id };
        )*}
    };
}

/// The conversions from and to one format of 8-bit float.
macro_rules! eight_bit {
    ($($widen:ident $widen_inst:ident, $widen_two:ident $widen_two_inst:ident,
       $narrow_two:ident $narrow_two_inst:ident, $narrow_at_random:ident $narrow_at_random_inst:ident;)*) => {
        &rules! {$(
            // SDWA picks the byte before gfx12. It does so for byte 0 too, as gfx942's plain form is unreliable.
            Vector @$widen(a, byte) on before_gfx12 if names_a_byte => $widen_inst(a) { SDWA: 1, SDWA_PART: byte };
            Vector @$widen(a, 0) => $widen_inst(a);
            Vector @$widen(a, 1) => $widen_inst(a) { OP_SEL: 0b10 };
            Vector @$widen(a, 2) => $widen_inst(a) { OP_SEL: 0b01 };
            Vector @$widen(a, 3) => $widen_inst(a) { OP_SEL: 0b11 };

            Vector @$widen_two(a, 0) => $widen_two_inst(a);
            // A constant source has only 16 bits.
            Vector @$widen_two(scalar(a), 1) => [high] S_LSHR_B32(a, 16), $widen_two_inst(high);
            Vector @$widen_two(a, 1) on before_gfx12 => $widen_two_inst(a) { SDWA: 1, SDWA_PART: 5 };
            Vector @$widen_two(a, 1) => $widen_two_inst(a) { OP_SEL: 1 };

            Vector @$narrow_two(a, b, old, high) => $narrow_two_inst(a, b, old) { RESULT_HALF: high };
            Vector @$narrow_at_random(a, random, old, place) if names_a_byte =>
                $narrow_at_random_inst(a, random, old) { RESULT_BYTE: place };
        )*}
    };
}

pub(super) static RULES: &[&[Rule]] = &[WMMA, MFMA, SPARSE_MFMA, DOT_PRODUCTS, EIGHT_BIT_FLOATS];

static WMMA: &[Rule] = &rules! {
    Vector @WmmaF32_16x16x16F16(a, b, c) if tiles_fit => V_WMMA_F32_16X16X16_F16(a, b, c);
    Vector @WmmaF32_16x16x16Bf16(a, b, c) if tiles_fit => V_WMMA_F32_16X16X16_BF16(a, b, c);
    Vector @WmmaF32_16x16x16Fp8Fp8(a, b, c) if tiles_fit => V_WMMA_F32_16X16X16_FP8_FP8(a, b, c);
    Vector @WmmaF32_16x16x16Fp8Bf8(a, b, c) if tiles_fit => V_WMMA_F32_16X16X16_FP8_BF8(a, b, c);
    Vector @WmmaF32_16x16x16Bf8Fp8(a, b, c) if tiles_fit => V_WMMA_F32_16X16X16_BF8_FP8(a, b, c);
    Vector @WmmaF32_16x16x16Bf8Bf8(a, b, c) if tiles_fit => V_WMMA_F32_16X16X16_BF8_BF8(a, b, c);

    // gfx11 keeps a 16-bit result in either half of a dword of its own. gfx12 packs them.
    Vector @WmmaF16_16x16x16F16(a, b, c, 0) if tiles_fit => V_WMMA_F16_16X16X16_F16(a, b, c);
    Vector @WmmaF16_16x16x16F16(a, b, c, 1) on before_gfx12 if tiles_fit =>
        V_WMMA_F16_16X16X16_F16(a, b, c) { OP_SEL: 0b100 };
    Vector @WmmaBf16_16x16x16Bf16(a, b, c, 0) if tiles_fit => V_WMMA_BF16_16X16X16_BF16(a, b, c);
    Vector @WmmaBf16_16x16x16Bf16(a, b, c, 1) on before_gfx12 if tiles_fit =>
        V_WMMA_BF16_16X16X16_BF16(a, b, c) { OP_SEL: 0b100 };

    // The sum is always added to in place.
    Vector @WmmaF16Tied(a, b, c, 0) on before_gfx12 if tiles_fit => V_WMMA_F16_16X16X16_F16(a, b, c);
    Vector @WmmaF16Tied(a, b, c, 1) on before_gfx12 if tiles_fit => V_WMMA_F16_16X16X16_F16(a, b, c) { OP_SEL: 0b100 };
    Vector @WmmaBf16Tied(a, b, c, 0) on before_gfx12 if tiles_fit => V_WMMA_BF16_16X16X16_BF16(a, b, c);
    Vector @WmmaBf16Tied(a, b, c, 1) on before_gfx12 if tiles_fit =>
        V_WMMA_BF16_16X16X16_BF16(a, b, c) { OP_SEL: 0b100 };

    Vector @WmmaI32_16x16x16Iu8(x, a, y, b, c, saturate) if tiles_fit =>
        V_WMMA_I32_16X16X16_IU8(a, b, c) { SIGNED_A: x, SIGNED_B: y, CLAMP: saturate };
    Vector @WmmaI32_16x16x16Iu4(x, a, y, b, c, saturate) if tiles_fit =>
        V_WMMA_I32_16X16X16_IU4(a, b, c) { SIGNED_A: x, SIGNED_B: y, CLAMP: saturate };
    Vector @WmmaI32_16x16x32Iu4(x, a, y, b, c, saturate) if tiles_fit =>
        V_WMMA_I32_16X16X32_IU4(a, b, c) { SIGNED_A: x, SIGNED_B: y, CLAMP: saturate };

    Vector @SwmmacF32_16x16x32F16(a, b, c, index) if tiles_fit => V_SWMMAC_F32_16X16X32_F16(a, b, c, index);
    Vector @SwmmacF32_16x16x32Bf16(a, b, c, index) if tiles_fit => V_SWMMAC_F32_16X16X32_BF16(a, b, c, index);
    Vector @SwmmacF16_16x16x32F16(a, b, c, index) if tiles_fit => V_SWMMAC_F16_16X16X32_F16(a, b, c, index);
    Vector @SwmmacBf16_16x16x32Bf16(a, b, c, index) if tiles_fit => V_SWMMAC_BF16_16X16X32_BF16(a, b, c, index);
    Vector @SwmmacF32_16x16x32Fp8Fp8(a, b, c, index) if tiles_fit => V_SWMMAC_F32_16X16X32_FP8_FP8(a, b, c, index);
    Vector @SwmmacF32_16x16x32Fp8Bf8(a, b, c, index) if tiles_fit => V_SWMMAC_F32_16X16X32_FP8_BF8(a, b, c, index);
    Vector @SwmmacF32_16x16x32Bf8Fp8(a, b, c, index) if tiles_fit => V_SWMMAC_F32_16X16X32_BF8_FP8(a, b, c, index);
    Vector @SwmmacF32_16x16x32Bf8Bf8(a, b, c, index) if tiles_fit => V_SWMMAC_F32_16X16X32_BF8_BF8(a, b, c, index);
    Vector @SwmmacI32_16x16x32Iu8(x, a, y, b, c, index, saturate) if tiles_fit =>
        V_SWMMAC_I32_16X16X32_IU8(a, b, c, index) { SIGNED_A: x, SIGNED_B: y, CLAMP: saturate };
    Vector @SwmmacI32_16x16x32Iu4(x, a, y, b, c, index, saturate) if tiles_fit =>
        V_SWMMAC_I32_16X16X32_IU4(a, b, c, index) { SIGNED_A: x, SIGNED_B: y, CLAMP: saturate };
    Vector @SwmmacI32_16x16x64Iu4(x, a, y, b, c, index, saturate) if tiles_fit =>
        V_SWMMAC_I32_16X16X64_IU4(a, b, c, index) { SIGNED_A: x, SIGNED_B: y, CLAMP: saturate };
};

static MFMA: &[Rule] = mfma! {
    MfmaF32_32x32x1F32 V_MFMA_F32_32X32X1_2B_F32,
    MfmaF32_16x16x1F32 V_MFMA_F32_16X16X1_4B_F32,
    MfmaF32_4x4x1F32 V_MFMA_F32_4X4X1_16B_F32,
    MfmaF32_32x32x2F32 V_MFMA_F32_32X32X2_F32,
    MfmaF32_16x16x4F32 V_MFMA_F32_16X16X4_F32,
    MfmaF32_32x32x4F16 V_MFMA_F32_32X32X4_2B_F16,
    MfmaF32_16x16x4F16 V_MFMA_F32_16X16X4_4B_F16,
    MfmaF32_4x4x4F16 V_MFMA_F32_4X4X4_16B_F16,
    MfmaF32_32x32x8F16 V_MFMA_F32_32X32X8_F16,
    MfmaF32_16x16x16F16 V_MFMA_F32_16X16X16_F16,
    MfmaI32_32x32x4I8 V_MFMA_I32_32X32X4_2B_I8,
    MfmaI32_16x16x4I8 V_MFMA_I32_16X16X4_4B_I8,
    MfmaI32_4x4x4I8 V_MFMA_I32_4X4X4_16B_I8,
    MfmaI32_32x32x8I8 V_MFMA_I32_32X32X8_I8,
    MfmaI32_16x16x16I8 V_MFMA_I32_16X16X16_I8,
    MfmaF32_32x32x2Bf16 V_MFMA_F32_32X32X2BF16,
    MfmaF32_16x16x2Bf16 V_MFMA_F32_16X16X2BF16,
    MfmaF32_4x4x2Bf16 V_MFMA_F32_4X4X2BF16,
    MfmaF32_32x32x4Bf16 V_MFMA_F32_32X32X4BF16,
    MfmaF32_16x16x8Bf16 V_MFMA_F32_16X16X8BF16,
    MfmaF32_32x32x4Bf16_1k V_MFMA_F32_32X32X4_2B_BF16,
    MfmaF32_16x16x4Bf16_1k V_MFMA_F32_16X16X4_4B_BF16,
    MfmaF32_4x4x4Bf16_1k V_MFMA_F32_4X4X4_16B_BF16,
    MfmaF32_32x32x8Bf16_1k V_MFMA_F32_32X32X8_BF16,
    MfmaF32_16x16x16Bf16_1k V_MFMA_F32_16X16X16_BF16,
    MfmaF64_16x16x4F64 V_MFMA_F64_16X16X4_F64,
    MfmaF64_4x4x4F64 V_MFMA_F64_4X4X4_4B_F64,
    MfmaI32_16x16x32I8 V_MFMA_I32_16X16X32_I8,
    MfmaI32_32x32x16I8 V_MFMA_I32_32X32X16_I8,
    MfmaF32_16x16x8Xf32 V_MFMA_F32_16X16X8_XF32,
    MfmaF32_32x32x4Xf32 V_MFMA_F32_32X32X4_XF32,
    MfmaF32_16x16x32Fp8Fp8 V_MFMA_F32_16X16X32_FP8_FP8,
    MfmaF32_32x32x16Fp8Fp8 V_MFMA_F32_32X32X16_FP8_FP8,
    MfmaF32_16x16x32Fp8Bf8 V_MFMA_F32_16X16X32_FP8_BF8,
    MfmaF32_32x32x16Fp8Bf8 V_MFMA_F32_32X32X16_FP8_BF8,
    MfmaF32_16x16x32Bf8Fp8 V_MFMA_F32_16X16X32_BF8_FP8,
    MfmaF32_32x32x16Bf8Fp8 V_MFMA_F32_32X32X16_BF8_FP8,
    MfmaF32_16x16x32Bf8Bf8 V_MFMA_F32_16X16X32_BF8_BF8,
    MfmaF32_32x32x16Bf8Bf8 V_MFMA_F32_32X32X16_BF8_BF8,
    MfmaF32_16x16x32F16 V_MFMA_F32_16X16X32_F16,
    MfmaF32_32x32x16F16 V_MFMA_F32_32X32X16_F16,
    MfmaF32_16x16x32Bf16 V_MFMA_F32_16X16X32_BF16,
    MfmaF32_32x32x16Bf16 V_MFMA_F32_32X32X16_BF16,
    MfmaI32_16x16x64I8 V_MFMA_I32_16X16X64_I8,
    MfmaI32_32x32x32I8 V_MFMA_I32_32X32X32_I8,
};

static SPARSE_MFMA: &[Rule] = sparse_mfma! {
    SmfmacF32_16x16x32F16 V_SMFMAC_F32_16X16X32_F16,
    SmfmacF32_32x32x16F16 V_SMFMAC_F32_32X32X16_F16,
    SmfmacF32_16x16x32Bf16 V_SMFMAC_F32_16X16X32_BF16,
    SmfmacF32_32x32x16Bf16 V_SMFMAC_F32_32X32X16_BF16,
    SmfmacI32_16x16x64I8 V_SMFMAC_I32_16X16X64_I8,
    SmfmacI32_32x32x32I8 V_SMFMAC_I32_32X32X32_I8,
    SmfmacF32_16x16x64Bf8Bf8 V_SMFMAC_F32_16X16X64_BF8_BF8,
    SmfmacF32_16x16x64Bf8Fp8 V_SMFMAC_F32_16X16X64_BF8_FP8,
    SmfmacF32_16x16x64Fp8Bf8 V_SMFMAC_F32_16X16X64_FP8_BF8,
    SmfmacF32_16x16x64Fp8Fp8 V_SMFMAC_F32_16X16X64_FP8_FP8,
    SmfmacF32_32x32x32Bf8Bf8 V_SMFMAC_F32_32X32X32_BF8_BF8,
    SmfmacF32_32x32x32Bf8Fp8 V_SMFMAC_F32_32X32X32_BF8_FP8,
    SmfmacF32_32x32x32Fp8Bf8 V_SMFMAC_F32_32X32X32_FP8_BF8,
    SmfmacF32_32x32x32Fp8Fp8 V_SMFMAC_F32_32X32X32_FP8_FP8,
    SmfmacF32_16x16x64F16 V_SMFMAC_F32_16X16X64_F16,
    SmfmacF32_32x32x32F16 V_SMFMAC_F32_32X32X32_F16,
    SmfmacF32_16x16x64Bf16 V_SMFMAC_F32_16X16X64_BF16,
    SmfmacF32_32x32x32Bf16 V_SMFMAC_F32_32X32X32_BF16,
    SmfmacI32_16x16x128I8 V_SMFMAC_I32_16X16X128_I8,
    SmfmacI32_32x32x64I8 V_SMFMAC_I32_32X32X64_I8,
    SmfmacF32_16x16x128Bf8Bf8 V_SMFMAC_F32_16X16X128_BF8_BF8,
    SmfmacF32_16x16x128Bf8Fp8 V_SMFMAC_F32_16X16X128_BF8_FP8,
    SmfmacF32_16x16x128Fp8Bf8 V_SMFMAC_F32_16X16X128_FP8_BF8,
    SmfmacF32_16x16x128Fp8Fp8 V_SMFMAC_F32_16X16X128_FP8_FP8,
    SmfmacF32_32x32x64Bf8Bf8 V_SMFMAC_F32_32X32X64_BF8_BF8,
    SmfmacF32_32x32x64Bf8Fp8 V_SMFMAC_F32_32X32X64_BF8_FP8,
    SmfmacF32_32x32x64Fp8Bf8 V_SMFMAC_F32_32X32X64_FP8_BF8,
    SmfmacF32_32x32x64Fp8Fp8 V_SMFMAC_F32_32X32X64_FP8_FP8,
};

static DOT_PRODUCTS: &[Rule] = &rules! {
    Vector @FDot2(a, b, c, saturate) => V_DOT2_F32_F16(a, b, c) { CLAMP: saturate };
    Vector @FDot2F32Bf16(a, b, c, saturate) => V_DOT2_F32_BF16(a, b, c) { CLAMP: saturate };
    Vector @FDot2F16F16(a, b, c) => V_DOT2_F16_F16(a, b, c);
    Vector @FDot2Bf16Bf16(a, b, c) => V_DOT2_BF16_BF16(a, b, c);
    Vector @Dot4F32Fp8Fp8(a, b, c) => V_DOT4_F32_FP8_FP8(a, b, c);
    Vector @Dot4F32Fp8Bf8(a, b, c) => V_DOT4_F32_FP8_BF8(a, b, c);
    Vector @Dot4F32Bf8Fp8(a, b, c) => V_DOT4_F32_BF8_FP8(a, b, c);
    Vector @Dot4F32Bf8Bf8(a, b, c) => V_DOT4_F32_BF8_BF8(a, b, c);

    Vector @SDot2(a, b, c, saturate) => V_DOT2_I32_I16(a, b, c) { CLAMP: saturate };
    Vector @UDot2(a, b, c, saturate) => V_DOT2_U32_U16(a, b, c) { CLAMP: saturate };
    Vector @UDot4(a, b, c, saturate) => V_DOT4_U32_U8(a, b, c) { CLAMP: saturate };
    Vector @UDot8(a, b, c, saturate) => V_DOT8_U32_U4(a, b, c) { CLAMP: saturate };
    Vector @SDot4(a, b, c, saturate) => V_DOT4_I32_I8(a, b, c) { CLAMP: saturate };
    Vector @SDot4(a, b, c, saturate) => V_DOT4_I32_IU8(a, b, c) { SIGNED_A: 1, SIGNED_B: 1, CLAMP: saturate };
    Vector @SDot8(a, b, c, saturate) => V_DOT8_I32_I4(a, b, c) { CLAMP: saturate };
    Vector @SDot8(a, b, c, saturate) => V_DOT8_I32_IU4(a, b, c) { SIGNED_A: 1, SIGNED_B: 1, CLAMP: saturate };
    Vector @SuDot4(x, a, y, b, c, saturate) =>
        V_DOT4_I32_IU8(a, b, c) { SIGNED_A: x, SIGNED_B: y, CLAMP: saturate };
    Vector @SuDot8(x, a, y, b, c, saturate) =>
        V_DOT8_I32_IU4(a, b, c) { SIGNED_A: x, SIGNED_B: y, CLAMP: saturate };
};

static EIGHT_BIT_FLOATS: &[Rule] = eight_bit! {
    CvtF32Fp8 V_CVT_F32_FP8, CvtPkF32Fp8 V_CVT_PK_F32_FP8,
        CvtPkFp8F32 V_CVT_PK_FP8_F32, CvtSrFp8F32 V_CVT_SR_FP8_F32;
    CvtF32Bf8 V_CVT_F32_BF8, CvtPkF32Bf8 V_CVT_PK_F32_BF8,
        CvtPkBf8F32 V_CVT_PK_BF8_F32, CvtSrBf8F32 V_CVT_SR_BF8_F32;
};

mod guard {
    use wavelift_isa::Opcode as Isa;
    use wavelift_isel::rule::{Action, Head};

    use crate::rules::Probe;

    /// Whether the last operands are constants below these limits.
    fn ends_below(probe: &Probe, limits: &[u64]) -> bool {
        let mut pairs = probe.root.uses.iter().rev().zip(limits.iter().rev());
        pairs.all(|(operand, &limit)| operand.as_imm().is_some_and(|value| value < limit))
    }

    pub fn names_a_byte(probe: &Probe) -> bool {
        ends_below(probe, &[4])
    }

    pub fn selectors_fit(probe: &Probe) -> bool {
        ends_below(probe, &[8, 16])
    }

    pub fn broadcasts_fit(probe: &Probe) -> bool {
        ends_below(probe, &[8, 16, 8])
    }

    /// Whether the vectors of a WMMA have the lengths that this generation and wave size give them.
    pub fn tiles_fit(probe: &Probe) -> bool {
        let root = probe.root;
        let action = super::WMMA.iter().find(|rule| rule.head == root.head).map(|rule| rule.steps[0].action);
        let (Head::Intrinsic(intrinsic), Some(Action::Emit(opcode))) = (root.head, action) else {
            return false;
        };
        let tiles = root.uses.iter().enumerate().filter(|&(at, _)| !intrinsic.is_immediate(at));
        let sizes = root.defs.iter().chain(tiles.map(|(_, tile)| tile)).map(|tile| tile.size());
        Isa::from_index(opcode).is_some_and(|opcode| {
            sizes.eq(opcode.info().operands().iter().map(|spec| spec.dwords(&probe.target.target)))
        })
    }
}
