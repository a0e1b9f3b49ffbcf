//! Arithmetic on both halves of a dword at once.

use super::prelude::{Rule, extract, field, inst, rules};

macro_rules! binary {
    ($($op:ident $inst:ident;)*) => {
        &rules! {$(
            Vector $op.V2F16(halves(a, x), halves(b, y)) => $inst(a, b) { HALVES_A: x, HALVES_B: y };
        )*}
    };
}

pub(super) static RULES: &[&[Rule]] = &[
    &rules! {
        Vector FAdd.V2F16(product(halves(a, x), halves(b, y)), halves(c, z)) =>
            V_PK_FMA_F16(a, b, c) { HALVES_A: x, HALVES_B: y, HALVES_C: z };
        Vector Fma.V2F16(halves(a, x), halves(b, y), halves(c, z)) =>
            V_PK_FMA_F16(a, b, c) { HALVES_A: x, HALVES_B: y, HALVES_C: z };
    },
    binary! {
        FAdd V_PK_ADD_F16;
        FMul V_PK_MUL_F16;
        FMin V_PK_MIN_F16;
        FMax V_PK_MAX_F16;
    },
];
