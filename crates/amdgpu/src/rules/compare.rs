//! Comparisons. The scalar unit answers in the condition flag, and the vector unit in a lane mask.

use super::prelude::{Rule, inst, rules};

macro_rules! comparisons {
    ($($op:ident: $($unit:ident $ty:ident $inst:ident),*;)*) => {
        &rules! { $($($unit $op.$ty(a, b) => $inst(a, b);)*)* }
    };
}

pub(super) static RULES: &[&[Rule]] = &[
    comparisons! {
        IEq: Flag I32 S_CMP_EQ_U32, Vector I32 V_CMP_EQ_U32, Vector I64 V_CMP_EQ_U64, Flag I64 S_CMP_EQ_U64;
        INe: Flag I32 S_CMP_LG_U32, Vector I32 V_CMP_NE_U32, Vector I64 V_CMP_NE_U64, Flag I64 S_CMP_LG_U64;
        IUlt: Flag I32 S_CMP_LT_U32, Vector I32 V_CMP_LT_U32, Vector I64 V_CMP_LT_U64;
        IUle: Flag I32 S_CMP_LE_U32, Vector I32 V_CMP_LE_U32, Vector I64 V_CMP_LE_U64;
        IUgt: Flag I32 S_CMP_GT_U32, Vector I32 V_CMP_GT_U32, Vector I64 V_CMP_GT_U64;
        IUge: Flag I32 S_CMP_GE_U32, Vector I32 V_CMP_GE_U32, Vector I64 V_CMP_GE_U64;
        ISlt: Flag I32 S_CMP_LT_I32, Vector I32 V_CMP_LT_I32, Vector I64 V_CMP_LT_I64;
        ISle: Flag I32 S_CMP_LE_I32, Vector I32 V_CMP_LE_I32, Vector I64 V_CMP_LE_I64;
        ISgt: Flag I32 S_CMP_GT_I32, Vector I32 V_CMP_GT_I32, Vector I64 V_CMP_GT_I64;
        ISge: Flag I32 S_CMP_GE_I32, Vector I32 V_CMP_GE_I32, Vector I64 V_CMP_GE_I64;
    },
    comparisons! {
        FOeq: Vector F16 V_CMP_EQ_F16, Vector F32 V_CMP_EQ_F32, Vector F64 V_CMP_EQ_F64, Flag F32 S_CMP_EQ_F32;
        FOgt: Vector F16 V_CMP_GT_F16, Vector F32 V_CMP_GT_F32, Vector F64 V_CMP_GT_F64, Flag F32 S_CMP_GT_F32;
        FOge: Vector F16 V_CMP_GE_F16, Vector F32 V_CMP_GE_F32, Vector F64 V_CMP_GE_F64, Flag F32 S_CMP_GE_F32;
        FOlt: Vector F16 V_CMP_LT_F16, Vector F32 V_CMP_LT_F32, Vector F64 V_CMP_LT_F64, Flag F32 S_CMP_LT_F32;
        FOle: Vector F16 V_CMP_LE_F16, Vector F32 V_CMP_LE_F32, Vector F64 V_CMP_LE_F64, Flag F32 S_CMP_LE_F32;
        FOne: Vector F16 V_CMP_LG_F16, Vector F32 V_CMP_LG_F32, Vector F64 V_CMP_LG_F64, Flag F32 S_CMP_LG_F32;
        FOrd: Vector F16 V_CMP_O_F16, Vector F32 V_CMP_O_F32, Vector F64 V_CMP_O_F64, Flag F32 S_CMP_O_F32;
        FUno: Vector F16 V_CMP_U_F16, Vector F32 V_CMP_U_F32, Vector F64 V_CMP_U_F64, Flag F32 S_CMP_U_F32;
        FUeq: Vector F16 V_CMP_NLG_F16, Vector F32 V_CMP_NLG_F32, Vector F64 V_CMP_NLG_F64, Flag F32 S_CMP_NLG_F32;
        FUgt: Vector F16 V_CMP_NLE_F16, Vector F32 V_CMP_NLE_F32, Vector F64 V_CMP_NLE_F64, Flag F32 S_CMP_NLE_F32;
        FUge: Vector F16 V_CMP_NLT_F16, Vector F32 V_CMP_NLT_F32, Vector F64 V_CMP_NLT_F64, Flag F32 S_CMP_NLT_F32;
        FUlt: Vector F16 V_CMP_NGE_F16, Vector F32 V_CMP_NGE_F32, Vector F64 V_CMP_NGE_F64, Flag F32 S_CMP_NGE_F32;
        FUle: Vector F16 V_CMP_NGT_F16, Vector F32 V_CMP_NGT_F32, Vector F64 V_CMP_NGT_F64, Flag F32 S_CMP_NGT_F32;
        FUne: Vector F16 V_CMP_NEQ_F16, Vector F32 V_CMP_NEQ_F32, Vector F64 V_CMP_NEQ_F64, Flag F32 S_CMP_NEQ_F32;
        Class: Vector F16 V_CMP_CLASS_F16, Vector F32 V_CMP_CLASS_F32, Vector F64 V_CMP_CLASS_F64;
    },
];
