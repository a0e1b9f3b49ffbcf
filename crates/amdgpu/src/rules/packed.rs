//! Arithmetic on both halves of a dword, or of a pair of them, at once.

use super::prelude::{Rule, extract, field, inst, rules};

macro_rules! binary {
    ($($op:ident $inst:ident;)*) => {
        &rules! {$(
            Vector $op.V2F16(halves(a, x), halves(b, y)) => $inst(a, b) { HALVES_A: x, HALVES_B: y };
        )*}
    };
}

macro_rules! integer {
    ($($op:ident $inst:ident $(with $modifier:ident)?;)*) => {
        &rules! {$(
            Vector $op.V2I16(shorts(a, x), shorts(b, y)) =>
                $inst(a, b) { HALVES_A: x, HALVES_B: y $(, $modifier: 1)? };
        )*}
    };
}

macro_rules! shifts {
    ($($op:ident $inst:ident;)*) => {
        &rules! {$(
            Vector $op.V2I16(shorts(a, x), shorts(b, y)) => $inst(b, a) { HALVES_A: y, HALVES_B: x };
        )*}
    };
}

pub(super) static RULES: &[&[Rule]] = &[
    &rules! {
        Vector FAdd.V2F16(product<FMul>(halves(a, x), halves(b, y)), halves(c, z)) =>
            V_PK_FMA_F16(a, b, c) { HALVES_A: x, HALVES_B: y, HALVES_C: z };
        Vector Fma.V2F16(halves(a, x), halves(b, y), halves(c, z)) =>
            V_PK_FMA_F16(a, b, c) { HALVES_A: x, HALVES_B: y, HALVES_C: z };
        Vector Add.V2I16(Mul.V2I16(shorts(a, x), shorts(b, y)), shorts(c, z)) =>
            V_PK_MAD_U16(a, b, c) { HALVES_A: x, HALVES_B: y, HALVES_C: z };

        Vector FAdd.V2F32(a, b) => V_PK_ADD_F32(a, b);
        Vector FSub.V2F32(a, b) => V_PK_ADD_F32(a, neg(b));
        Vector FMul.V2F32(a, b) => V_PK_MUL_F32(a, b);
        Vector Fma.V2F32(a, b, c) => V_PK_FMA_F32(a, b, c);
    },
    binary! {
        FAdd V_PK_ADD_F16;
        FMul V_PK_MUL_F16;
        FMin V_PK_MIN_F16;
        FMax V_PK_MAX_F16;
    },
    integer! {
        Add V_PK_ADD_U16;
        Sub V_PK_SUB_U16;
        Mul V_PK_MUL_LO_U16;
        SMin V_PK_MIN_I16;
        SMax V_PK_MAX_I16;
        UMin V_PK_MIN_U16;
        UMax V_PK_MAX_U16;
        SAddSat V_PK_ADD_I16 with CLAMP;
        UAddSat V_PK_ADD_U16 with CLAMP;
        SSubSat V_PK_SUB_I16 with CLAMP;
        USubSat V_PK_SUB_U16 with CLAMP;
    },
    shifts! {
        Shl V_PK_LSHLREV_B16;
        LShr V_PK_LSHRREV_B16;
        AShr V_PK_ASHRREV_I16;
    },
];
