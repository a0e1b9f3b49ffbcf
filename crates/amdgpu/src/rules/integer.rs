//! Integer arithmetic.

use super::prelude::{Rule, extract, field, inst, rules};

pub(super) static RULES: &[Rule] = &rules! {
    Scalar Add.I32(Shl.I32(a, 1), b) => S_LSHL1_ADD_U32(a, b);
    Scalar Add.I32(Shl.I32(a, 2), b) => S_LSHL2_ADD_U32(a, b);
    Scalar Add.I32(Shl.I32(a, 3), b) => S_LSHL3_ADD_U32(a, b);
    Scalar Add.I32(Shl.I32(a, 4), b) => S_LSHL4_ADD_U32(a, b);
    Scalar Add.I32(a, b) => S_ADD_I32(a, b);
    Vector Add.I32(Select.I32(c, 1, 0), a) => V_ADD_CO_CI_U32(0, a, c);
    Vector Add.I32(Select.I32(c, 0xffff_ffff, 0), a) => V_SUB_CO_CI_U32(a, 0, c);
    Vector Add.I32(Mul.I32(u24(a), u24(b)), c) => V_MAD_U32_U24(a, b, c);
    Vector Add.I32(Mul.I32(i24(a), i24(b)), c) => V_MAD_I32_I24(a, b, c);
    Vector Add.I32(Shl.I32(a, b), c) => V_LSHL_ADD_U32(a, b, c);
    Vector Add.I32(Add.I32(a, b), c) => V_ADD3_U32(a, b, c);
    Vector Add.I32(Xor.I32(a, b), c) => V_XAD_U32(a, b, c);
    Vector Add.I32(a, b) => V_ADD_NC_U32(a, b);
    Vector Add.I32(a, b) => V_ADD_CO_U32(a, b);
    Scalar Sub.I32(a, b) => S_SUB_I32(a, b);
    Vector Sub.I32(a, Select.I32(c, 1, 0)) => V_SUB_CO_CI_U32(a, 0, c);
    Vector Sub.I32(a, b) => V_SUB_NC_U32(a, b);
    Vector Sub.I32(a, b) => V_SUB_CO_U32(a, b);

    Scalar Add.I64(a, b) => S_ADD_NC_U64(a, b);
    Scalar Add.I64(a, b) => [low] S_ADD_U32(lo(a), lo(b)), [high] S_ADDC_U32(hi(a), hi(b)), collect(low, high);
    Vector Add.I64(MulWideU.I32(a, b), c) => V_MAD_U64_U32(a, b, c);
    Vector Add.I64(MulWideS.I32(a, b), c) => V_MAD_I64_I32(a, b, c);
    Vector Add.I64(Shl.I64(a, at_most_4(b)), c) => V_LSHL_ADD_U64(a, b, c);
    Vector Add.I64(a, b) => V_LSHL_ADD_U64(a, 0, b);
    Vector Add.I64(a, b) =>
        [low, carry] V_ADD_CO_U32(lo(a), lo(b)), [high] V_ADD_CO_CI_U32(hi(a), hi(b), carry), collect(low, high);
    Scalar Sub.I64(a, b) => S_SUB_NC_U64(a, b);
    Scalar Sub.I64(a, b) => [low] S_SUB_U32(lo(a), lo(b)), [high] S_SUBB_U32(hi(a), hi(b)), collect(low, high);
    Vector Sub.I64(a, b) =>
        [low, carry] V_SUB_CO_U32(lo(a), lo(b)), [high] V_SUB_CO_CI_U32(hi(a), hi(b), carry), collect(low, high);

    Vector UAddSat.I32(a, b) => V_ADD_NC_U32(a, b) { CLAMP: 1 };
    Vector USubSat.I32(a, b) => V_SUB_NC_U32(a, b) { CLAMP: 1 };
    Vector SAddSat.I32(a, b) => V_ADD_NC_I32(a, b) { CLAMP: 1 };
    Vector SSubSat.I32(a, b) => V_SUB_NC_I32(a, b) { CLAMP: 1 };

    Scalar Mul.I32(a, b) => S_MUL_I32(a, b);
    Vector Mul.I32(u24(a), u24(b)) => V_MUL_U32_U24(a, b);
    Vector Mul.I32(i24(a), i24(b)) => V_MUL_I32_I24(a, b);
    Vector Mul.I32(a, power_plus_one<Constant>(k)) => V_LSHL_ADD_U32(a, k, a);
    Vector Mul.I32(a, b) => V_MUL_LO_U32(a, b);
    Scalar MulHiU.I32(a, b) => S_MUL_HI_U32(a, b);
    Vector MulHiU.I32(a, b) => V_MUL_HI_U32(a, b);
    Scalar MulHiS.I32(a, b) => S_MUL_HI_I32(a, b);
    Vector MulHiS.I32(a, b) => V_MUL_HI_I32(a, b);
    Scalar MulWideU.I32(a, b) => [low] S_MUL_I32(a, b), [high] S_MUL_HI_U32(a, b), collect(low, high);
    Vector MulWideU.I32(a, b) => V_MAD_U64_U32(a, b, 0);
    Scalar MulWideS.I32(a, b) => [low] S_MUL_I32(a, b), [high] S_MUL_HI_I32(a, b), collect(low, high);
    Vector MulWideS.I32(a, b) => V_MAD_I64_I32(a, b, 0);

    Scalar SMin.I32(a, b) => S_MIN_I32(a, b);
    Vector SMin.I32(SMin.I32(a, b), c) => V_MIN3_I32(a, b, c);
    Vector SMin.I32(SMax.I32(a, b), c) => V_MAXMIN_I32(a, b, c);
    Vector SMin.I32(SMax.I32(a, 0), u24(c)) => V_MED3_I32(a, 0, c);
    Vector SMin.I32(a, b) => V_MIN_I32(a, b);
    Scalar SMax.I32(a, b) => S_MAX_I32(a, b);
    Vector SMax.I32(SMin.I32(a, b), c) => V_MINMAX_I32(a, b, c);
    Vector SMax.I32(SMin.I32(a, u24(b)), 0) => V_MED3_I32(a, 0, b);
    Vector SMax.I32(SMax.I32(a, b), c) => V_MAX3_I32(a, b, c);
    Vector SMax.I32(a, b) => V_MAX_I32(a, b);
    Scalar UMin.I32(a, b) => S_MIN_U32(a, b);
    Vector UMin.I32(UMin.I32(a, b), c) => V_MIN3_U32(a, b, c);
    Vector UMin.I32(UMax.I32(a, b), c) => V_MAXMIN_U32(a, b, c);
    Vector UMin.I32(a, b) => V_MIN_U32(a, b);
    Scalar UMax.I32(a, b) => S_MAX_U32(a, b);
    Vector UMax.I32(UMax.I32(a, b), c) => V_MAX3_U32(a, b, c);
    Vector UMax.I32(UMin.I32(a, b), c) => V_MINMAX_U32(a, b, c);
    Vector UMax.I32(a, b) => V_MAX_U32(a, b);

    Scalar And.I32(a, Xor.I32(b, 0xffff_ffff)) => S_AND_NOT1_B32(a, b);
    Scalar And.I32(a, b) => S_AND_B32(a, b);
    Vector And.I32(a, Xor.I32(b, 0xffff_ffff)) => V_BFI_B32(b, 0, a);
    Vector And.I32(a, b) => V_AND_B32(a, b);
    Scalar Or.I32(a, b) => S_OR_B32(a, b);
    Vector Or.I32(Shl.I32(a, b), c) => V_LSHL_OR_B32(a, b, c);
    Vector Or.I32(And.I32(a, b), c) => V_AND_OR_B32(a, b, c);
    Vector Or.I32(Or.I32(a, b), c) => V_OR3_B32(a, b, c);
    Vector Or.I32(a, b) => V_OR_B32(a, b);
    Scalar Xor.I32(a, b) => S_XOR_B32(a, b);
    Vector Xor.I32(Xor.I32(a, b), c) => V_XOR3_B32(a, b, c);
    Vector Xor.I32(a, b) => V_XOR_B32(a, b);

    Scalar Shl.I32(a, b) => S_LSHL_B32(a, b);
    Vector Shl.I32(Add.I32(a, b), c) => V_ADD_LSHL_U32(a, b, c);
    Vector Shl.I32(a, b) => V_LSHLREV_B32(b, a);
    Scalar LShr.I32(a, b) => S_LSHR_B32(a, b);
    Vector LShr.I32(a, b) => V_LSHRREV_B32(b, a);
    Scalar AShr.I32(a, b) => S_ASHR_I32(a, b);
    Vector AShr.I32(a, b) => V_ASHRREV_I32(b, a);
    Scalar Shl.I64(a, b) => S_LSHL_B64(a, b);
    Vector Shl.I64(a, b) => V_LSHLREV_B64(b, a);
    Vector Shl.I64(a, b) => V_LSHL_B64(a, b);
    Scalar LShr.I64(a, b) => S_LSHR_B64(a, b);
    Vector LShr.I64(a, b) => V_LSHRREV_B64(b, a);
    Vector LShr.I64(a, b) => V_LSHR_B64(a, b);
    Scalar AShr.I64(a, b) => S_ASHR_I64(a, b);
    Vector AShr.I64(a, b) => V_ASHRREV_I64(b, a);
    Vector AShr.I64(a, b) => V_ASHR_I64(a, b);
    Scalar FunnelRight.I32(high, low, n) =>
        [pair] collect(low, high), [amount] S_AND_B32(n, 31), [shifted] S_LSHR_B64(pair, amount), copy(lo(shifted));
    Vector FunnelRight.I32(high, low, n) => V_ALIGNBIT_B32(high, low, n);

    Scalar ExtractU.I32(a, field) => S_BFE_U32(a, field);
    Vector ExtractU.I32(a, field) => V_BFE_U32(a, low_half(field), high_half(field));
    Scalar ExtractS.I32(a, field) => S_BFE_I32(a, field);
    Vector ExtractS.I32(a, field) => V_BFE_I32(a, low_half(field), high_half(field));
    Vector Insert.I32(mask, a, b) => V_BFI_B32(mask, a, b);
    Scalar Pack.I32(low, high) => S_PACK_LL_B32_B16(low, high);
    Vector Pack.I32(LShr.I32(low, 16), LShr.I32(high, 16)) => V_PERM_B32(high, low, 0x0706_0302);
    Vector Pack.I32(LShr.I32(low, 16), high) => V_PERM_B32(high, low, 0x0504_0302);
    Vector Pack.I32(low, LShr.I32(high, 16)) => V_PERM_B32(high, low, 0x0706_0100);
    Vector Pack.I32(low, high) => V_PERM_B32(high, low, 0x0504_0100);

    Scalar CountOnes.I32(a) => S_BCNT1_I32_B32(a);
    Vector CountOnes.I32(a) => V_BCNT_U32_B32(a, 0);
    Scalar FirstOneHigh.I32(a) => S_CLZ_I32_U32(a);
    Vector FirstOneHigh.I32(a) => V_CLZ_I32_U32(a);
    Scalar FirstOneLow.I32(a) => S_CTZ_I32_B32(a);
    Vector FirstOneLow.I32(a) => V_CTZ_I32_B32(a);
    Scalar BitReverse.I32(a) => S_BREV_B32(a);
    Vector BitReverse.I32(a) => V_BFREV_B32(a);
    Vector ByteSwap.I32(a) => V_PERM_B32(0, a, 0x0001_0203);
};
