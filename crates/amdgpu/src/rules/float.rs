//! Floating-point arithmetic and conversions.

use super::prelude::{Rule, extract, field, inst, on, rules};

/// The vector rules that differ only in their instruction.
macro_rules! per_type {
    ($($op:ident $args:tt: $($ty:ident $inst:ident),*;)*) => {
        &rules! { $($(Vector $op.$ty $args => $inst $args;)*)* }
    };
}

/// Fuses a product with the sum or difference that is its only use.
macro_rules! fused {
    ($($ty:ident $fma:ident $(on $fast:ident)?;)*) => {
        &rules! {$(
            Vector FAdd.$ty(product<FMul>(a, b), c) $(on $fast)? => $fma(a, b, c);
            Vector FSub.$ty(product<FMul>(a, b), c) $(on $fast)? => $fma(a, b, neg(c));
            Vector FSub.$ty(c, product<FMul>(a, b)) $(on $fast)? => $fma(neg(a), b, c);
        )*}
    };
}

pub(super) static RULES: &[&[Rule]] = &[
    fused! {
        F16 V_FMA_F16;
        F32 V_FMA_F32 on fast_fma;
        F64 V_FMA_F64;
        V2F32 V_PK_FMA_F32;
    },
    per_type! {
        FAdd(a, b): F16 V_ADD_F16, F32 V_ADD_F32, F64 V_ADD_F64;
        FSub(a, b): F16 V_SUB_F16, F32 V_SUB_F32;
        FMul(a, b): F16 V_MUL_F16, F32 V_MUL_F32, F64 V_MUL_F64;
        Fma(a, b, c): F16 V_FMA_F16, F32 V_FMA_F32, F64 V_FMA_F64;
        FMin(a, b): F16 V_MIN_F16, F32 V_MIN_F32, F64 V_MIN_F64;
        FMax(a, b): F16 V_MAX_F16, F32 V_MAX_F32, F64 V_MAX_F64;
        FMinimum(a, b): F16 V_MINIMUM_F16, F32 V_MINIMUM_F32, F64 V_MINIMUM_F64;
        FMaximum(a, b): F16 V_MAXIMUM_F16, F32 V_MAXIMUM_F32, F64 V_MAXIMUM_F64;
        Floor(a): F16 V_FLOOR_F16, F32 V_FLOOR_F32, F64 V_FLOOR_F64;
        Ceil(a): F16 V_CEIL_F16, F32 V_CEIL_F32, F64 V_CEIL_F64;
        Trunc(a): F16 V_TRUNC_F16, F32 V_TRUNC_F32, F64 V_TRUNC_F64;
        RoundEven(a): F16 V_RNDNE_F16, F32 V_RNDNE_F32, F64 V_RNDNE_F64;
        RawRcp(a): F16 V_RCP_F16, F32 V_RCP_F32, F64 V_RCP_F64;
        RawRsq(a): F16 V_RSQ_F16, F32 V_RSQ_F32, F64 V_RSQ_F64;
        RawSqrt(a): F16 V_SQRT_F16, F32 V_SQRT_F32, F64 V_SQRT_F64;
        RawFract(a): F16 V_FRACT_F16, F32 V_FRACT_F32, F64 V_FRACT_F64;
        RawExp2(a): F16 V_EXP_F16, F32 V_EXP_F32;
        RawLog2(a): F16 V_LOG_F16, F32 V_LOG_F32;
        RawSin(a): F16 V_SIN_F16, F32 V_SIN_F32;
        RawCos(a): F16 V_COS_F16, F32 V_COS_F32;
        Ldexp(a, exponent): F32 V_LDEXP_F32, F64 V_LDEXP_F64;
        RawMantissa(a): F32 V_FREXP_MANT_F32, F64 V_FREXP_MANT_F64;
        RawExponent(a): F32 V_FREXP_EXP_I32_F32, F64 V_FREXP_EXP_I32_F64;
        ClampedRsq(a): F32 V_RSQ_CLAMP_F32, F64 V_RSQ_CLAMP_F64;
        Median(a, b, c): F16 V_MED3_F16, F32 V_MED3_F32;
        Mad(a, b, c): F16 V_MAD_F16, F32 V_MAD_F32;
        MulLegacy(a, b): F32 V_MUL_DX9_ZERO_F32;
        TrigPreop(a, segment): F64 V_TRIG_PREOP_F64;
        DivFmas(a, b, c, scaled): F32 V_DIV_FMAS_F32, F64 V_DIV_FMAS_F64;
        DivFixup(a, b, c): F16 V_DIV_FIXUP_F16, F32 V_DIV_FIXUP_F32, F64 V_DIV_FIXUP_F64;
        DivScale(a, b, c): F32 V_DIV_SCALE_F32, F64 V_DIV_SCALE_F64;
        FromS32(a): F32 V_CVT_F32_I32, F64 V_CVT_F64_I32;
        FromU32(a): F32 V_CVT_F32_U32, F64 V_CVT_F64_U32;
        ToS32(a): F32 V_CVT_I32_F32, F64 V_CVT_I32_F64;
        ToU32(a): F32 V_CVT_U32_F32, F64 V_CVT_U32_F64;
        FromF32(a): F16 V_CVT_F16_F32, F64 V_CVT_F64_F32;
        ToF32(a): F16 V_CVT_F32_F16, F64 V_CVT_F32_F64;
    },
    &rules! {
        Vector FSub.F64(a, b) => V_ADD_F64(a, neg(b));
        Vector FromF32.BF16(a) => V_CVT_PK_BF16_F32(a, 0);

        Vector Clamp.F32(FAdd.F32(product<FMul>(a, b), c)) on fast_fma => V_FMA_F32(a, b, c) { CLAMP: 1 };
        Vector Clamp.F32(FSub.F32(product<FMul>(a, b), c)) on fast_fma => V_FMA_F32(a, b, neg(c)) { CLAMP: 1 };
        Vector Clamp.F32(FSub.F32(c, product<FMul>(a, b))) on fast_fma => V_FMA_F32(neg(a), b, c) { CLAMP: 1 };
        Vector Clamp.F32(FAdd.F32(a, b)) => V_ADD_F32(a, b) { CLAMP: 1 };
        Vector Clamp.F32(FSub.F32(a, b)) => V_SUB_F32(a, b) { CLAMP: 1 };
        Vector Clamp.F32(FMul.F32(a, b)) => V_MUL_F32(a, b) { CLAMP: 1 };
        Vector Clamp.F32(Fma.F32(a, b, c)) => V_FMA_F32(a, b, c) { CLAMP: 1 };
        Vector Clamp.F32(a) => V_MAX_F32(a, a) { CLAMP: 1 };

        // Most signs end up as source modifiers. These are for those that do not.
        Scalar FNeg.F16(a) => S_XOR_B32(a, 0x8000);
        Vector FNeg.F16(a) => V_XOR_B32(a, 0x8000);
        Scalar FNeg.F32(a) => S_XOR_B32(a, 0x8000_0000);
        Vector FNeg.F32(a) => V_XOR_B32(a, 0x8000_0000);
        Scalar FNeg.F64(a) => [high] S_XOR_B32(hi(a), 0x8000_0000), collect(lo(a), high);
        Vector FNeg.F64(a) => [high] V_XOR_B32(hi(a), 0x8000_0000), collect(lo(a), high);
        Scalar FAbs.F16(a) => S_AND_B32(a, 0x7fff);
        Vector FAbs.F16(a) => V_AND_B32(a, 0x7fff);
        Scalar FAbs.F32(a) => S_AND_B32(a, 0x7fff_ffff);
        Vector FAbs.F32(a) => V_AND_B32(a, 0x7fff_ffff);
        Scalar FAbs.F64(a) => [high] S_AND_B32(hi(a), 0x7fff_ffff), collect(lo(a), high);
        Vector FAbs.F64(a) => [high] V_AND_B32(hi(a), 0x7fff_ffff), collect(lo(a), high);

        Scalar FAdd.F32(product<FMul>(a, b), c) => S_FMAC_F32(a, b, c);
        Scalar FAdd.F32(a, b) => S_ADD_F32(a, b);
        Scalar FSub.F32(a, b) => S_SUB_F32(a, b);
        Scalar FMul.F32(a, b) => S_MUL_F32(a, b);
        Scalar Fma.F32(a, b, c) => S_FMAC_F32(a, b, c);
        Scalar FMin.F32(a, b) => S_MIN_F32(a, b);
        Scalar FMax.F32(a, b) => S_MAX_F32(a, b);
        Scalar Floor.F32(a) => S_FLOOR_F32(a);
        Scalar Ceil.F32(a) => S_CEIL_F32(a);
        Scalar Trunc.F32(a) => S_TRUNC_F32(a);
        Scalar RoundEven.F32(a) => S_RNDNE_F32(a);
        Scalar FromS32.F32(a) => S_CVT_F32_I32(a);
        Scalar FromU32.F32(a) => S_CVT_F32_U32(a);
        Scalar ToS32.F32(a) => S_CVT_I32_F32(a);
        Scalar ToU32.F32(a) => S_CVT_U32_F32(a);
    },
];
