//! Atomics in global, flat and LDS memory. A row names the form that returns nothing, then the one that
//! returns the old value. [`NativeAtomics`](crate::NativeAtomics) says when they may be used.

use super::prelude::*;

macro_rules! global {
    ($($op:ident.$ty:ident: $silent:ident $returning:ident;)*) => {
        &rules! {$(
            Vector $op.$ty(global(v, s, offset), data) in GLOBAL if unused =>
                $silent(v, data, s) { OFFSET: offset };
            Vector $op.$ty(global(v, s, offset), data) in GLOBAL => $returning(v, data, s) { OFFSET: offset };
        )*}
    };
}

/// These also serve global memory where neither the global nor the buffer rules do.
macro_rules! flat {
    ($($op:ident.$ty:ident: $silent:ident $returning:ident;)*) => {
        &rules! {$(
            Vector $op.$ty(flat(a, offset), data) in FLAT | GLOBAL if unused =>
                $silent(a, data) { OFFSET: offset };
            Vector $op.$ty(flat(a, offset), data) in FLAT | GLOBAL => $returning(a, data) { OFFSET: offset };
        )*}
    };
}

macro_rules! lds {
    ($($op:ident.$ty:ident: $silent:ident $returning:ident;)*) => {
        &rules! {$(
            Vector $op.$ty(lds(a, offset), data) in LOCAL if unused => $silent(a, data) { OFFSET: offset };
            Vector $op.$ty(lds(a, offset), data) in LOCAL => $returning(a, data) { OFFSET: offset };
        )*}
    };
}

macro_rules! compare_swap {
    ($($ty:ident:
        $global:ident $global_returning:ident,
        $flat:ident $flat_returning:ident,
        $ds:ident $ds_returning:ident;
    )*) => {
        &rules! {$(
            Vector CompareSwap.$ty(global(v, s, offset), new, expected) in GLOBAL if unused =>
                [data] collect(new, expected), $global(v, data, s) { OFFSET: offset };
            Vector CompareSwap.$ty(global(v, s, offset), new, expected) in GLOBAL =>
                [data] collect(new, expected), $global_returning(v, data, s) { OFFSET: offset };

            Vector CompareSwap.$ty(flat(a, offset), new, expected) in FLAT | GLOBAL if unused =>
                [data] collect(new, expected), $flat(a, data) { OFFSET: offset };
            Vector CompareSwap.$ty(flat(a, offset), new, expected) in FLAT | GLOBAL =>
                [data] collect(new, expected), $flat_returning(a, data) { OFFSET: offset };

            Vector CompareSwap.$ty(lds(a, offset), new, expected) in LOCAL if unused =>
                $ds(a, new, expected) { OFFSET: offset };
            Vector CompareSwap.$ty(lds(a, offset), new, expected) in LOCAL =>
                $ds_returning(a, new, expected) { OFFSET: offset };
        )*}
    };
}

pub(super) static RULES: &[&[Rule]] = &[
    global! {
        AtomicXchg.I32: GLOBAL_ATOMIC_SWAP_B32 GLOBAL_ATOMIC_SWAP_B32_RTN;
        AtomicAdd.I32: GLOBAL_ATOMIC_ADD_U32 GLOBAL_ATOMIC_ADD_U32_RTN;
        AtomicSub.I32: GLOBAL_ATOMIC_SUB_U32 GLOBAL_ATOMIC_SUB_U32_RTN;
        AtomicAnd.I32: GLOBAL_ATOMIC_AND_B32 GLOBAL_ATOMIC_AND_B32_RTN;
        AtomicOr.I32: GLOBAL_ATOMIC_OR_B32 GLOBAL_ATOMIC_OR_B32_RTN;
        AtomicXor.I32: GLOBAL_ATOMIC_XOR_B32 GLOBAL_ATOMIC_XOR_B32_RTN;
        AtomicSMin.I32: GLOBAL_ATOMIC_MIN_I32 GLOBAL_ATOMIC_MIN_I32_RTN;
        AtomicSMax.I32: GLOBAL_ATOMIC_MAX_I32 GLOBAL_ATOMIC_MAX_I32_RTN;
        AtomicUMin.I32: GLOBAL_ATOMIC_MIN_U32 GLOBAL_ATOMIC_MIN_U32_RTN;
        AtomicUMax.I32: GLOBAL_ATOMIC_MAX_U32 GLOBAL_ATOMIC_MAX_U32_RTN;
        AtomicUIncWrap.I32: GLOBAL_ATOMIC_INC_U32 GLOBAL_ATOMIC_INC_U32_RTN;
        AtomicUDecWrap.I32: GLOBAL_ATOMIC_DEC_U32 GLOBAL_ATOMIC_DEC_U32_RTN;
        AtomicXchg.I64: GLOBAL_ATOMIC_SWAP_B64 GLOBAL_ATOMIC_SWAP_B64_RTN;
        AtomicAdd.I64: GLOBAL_ATOMIC_ADD_U64 GLOBAL_ATOMIC_ADD_U64_RTN;
        AtomicSub.I64: GLOBAL_ATOMIC_SUB_U64 GLOBAL_ATOMIC_SUB_U64_RTN;
        AtomicAnd.I64: GLOBAL_ATOMIC_AND_B64 GLOBAL_ATOMIC_AND_B64_RTN;
        AtomicOr.I64: GLOBAL_ATOMIC_OR_B64 GLOBAL_ATOMIC_OR_B64_RTN;
        AtomicXor.I64: GLOBAL_ATOMIC_XOR_B64 GLOBAL_ATOMIC_XOR_B64_RTN;
        AtomicSMin.I64: GLOBAL_ATOMIC_MIN_I64 GLOBAL_ATOMIC_MIN_I64_RTN;
        AtomicSMax.I64: GLOBAL_ATOMIC_MAX_I64 GLOBAL_ATOMIC_MAX_I64_RTN;
        AtomicUMin.I64: GLOBAL_ATOMIC_MIN_U64 GLOBAL_ATOMIC_MIN_U64_RTN;
        AtomicUMax.I64: GLOBAL_ATOMIC_MAX_U64 GLOBAL_ATOMIC_MAX_U64_RTN;
        AtomicUIncWrap.I64: GLOBAL_ATOMIC_INC_U64 GLOBAL_ATOMIC_INC_U64_RTN;
        AtomicUDecWrap.I64: GLOBAL_ATOMIC_DEC_U64 GLOBAL_ATOMIC_DEC_U64_RTN;
        AtomicFMin.F32: GLOBAL_ATOMIC_MIN_F32 GLOBAL_ATOMIC_MIN_F32_RTN;
        AtomicFMax.F32: GLOBAL_ATOMIC_MAX_F32 GLOBAL_ATOMIC_MAX_F32_RTN;
        AtomicFMin.F64: GLOBAL_ATOMIC_MIN_F64 GLOBAL_ATOMIC_MIN_F64_RTN;
        AtomicFMax.F64: GLOBAL_ATOMIC_MAX_F64 GLOBAL_ATOMIC_MAX_F64_RTN;
        AtomicFAdd.F32: GLOBAL_ATOMIC_ADD_F32 GLOBAL_ATOMIC_ADD_F32_RTN;
        AtomicFAdd.F64: GLOBAL_ATOMIC_ADD_F64 GLOBAL_ATOMIC_ADD_F64_RTN;
        AtomicFAdd.V2F16: GLOBAL_ATOMIC_PK_ADD_F16 GLOBAL_ATOMIC_PK_ADD_F16_RTN;
        AtomicFAdd.V2BF16: GLOBAL_ATOMIC_PK_ADD_BF16 GLOBAL_ATOMIC_PK_ADD_BF16_RTN;
        AtomicUSubCond.I32: GLOBAL_ATOMIC_COND_SUB_U32 GLOBAL_ATOMIC_COND_SUB_U32_RTN;
    },
    &rules! {
        // Before gfx12 this instruction works only if it returns.
        Vector AtomicUSubSat.I32(global(v, s, offset), data) in GLOBAL on gfx12_plus if unused =>
            GLOBAL_ATOMIC_CSUB_U32(v, data, s) { OFFSET: offset };
        Vector AtomicUSubSat.I32(global(v, s, offset), data) in GLOBAL =>
            GLOBAL_ATOMIC_CSUB_U32_RTN(v, data, s) { OFFSET: offset };

        // LDS has no exchange that returns nothing.
        Vector AtomicXchg.I32(lds(a, offset), data) in LOCAL =>
            DS_STOREXCHG_RTN_B32(a, data) { OFFSET: offset };
        Vector AtomicXchg.I64(lds(a, offset), data) in LOCAL =>
            DS_STOREXCHG_RTN_B64(a, data) { OFFSET: offset };
    },
    flat! {
        AtomicXchg.I32: FLAT_ATOMIC_SWAP_B32 FLAT_ATOMIC_SWAP_B32_RTN;
        AtomicAdd.I32: FLAT_ATOMIC_ADD_U32 FLAT_ATOMIC_ADD_U32_RTN;
        AtomicSub.I32: FLAT_ATOMIC_SUB_U32 FLAT_ATOMIC_SUB_U32_RTN;
        AtomicAnd.I32: FLAT_ATOMIC_AND_B32 FLAT_ATOMIC_AND_B32_RTN;
        AtomicOr.I32: FLAT_ATOMIC_OR_B32 FLAT_ATOMIC_OR_B32_RTN;
        AtomicXor.I32: FLAT_ATOMIC_XOR_B32 FLAT_ATOMIC_XOR_B32_RTN;
        AtomicSMin.I32: FLAT_ATOMIC_MIN_I32 FLAT_ATOMIC_MIN_I32_RTN;
        AtomicSMax.I32: FLAT_ATOMIC_MAX_I32 FLAT_ATOMIC_MAX_I32_RTN;
        AtomicUMin.I32: FLAT_ATOMIC_MIN_U32 FLAT_ATOMIC_MIN_U32_RTN;
        AtomicUMax.I32: FLAT_ATOMIC_MAX_U32 FLAT_ATOMIC_MAX_U32_RTN;
        AtomicUIncWrap.I32: FLAT_ATOMIC_INC_U32 FLAT_ATOMIC_INC_U32_RTN;
        AtomicUDecWrap.I32: FLAT_ATOMIC_DEC_U32 FLAT_ATOMIC_DEC_U32_RTN;
        AtomicXchg.I64: FLAT_ATOMIC_SWAP_B64 FLAT_ATOMIC_SWAP_B64_RTN;
        AtomicAdd.I64: FLAT_ATOMIC_ADD_U64 FLAT_ATOMIC_ADD_U64_RTN;
        AtomicSub.I64: FLAT_ATOMIC_SUB_U64 FLAT_ATOMIC_SUB_U64_RTN;
        AtomicAnd.I64: FLAT_ATOMIC_AND_B64 FLAT_ATOMIC_AND_B64_RTN;
        AtomicOr.I64: FLAT_ATOMIC_OR_B64 FLAT_ATOMIC_OR_B64_RTN;
        AtomicXor.I64: FLAT_ATOMIC_XOR_B64 FLAT_ATOMIC_XOR_B64_RTN;
        AtomicSMin.I64: FLAT_ATOMIC_MIN_I64 FLAT_ATOMIC_MIN_I64_RTN;
        AtomicSMax.I64: FLAT_ATOMIC_MAX_I64 FLAT_ATOMIC_MAX_I64_RTN;
        AtomicUMin.I64: FLAT_ATOMIC_MIN_U64 FLAT_ATOMIC_MIN_U64_RTN;
        AtomicUMax.I64: FLAT_ATOMIC_MAX_U64 FLAT_ATOMIC_MAX_U64_RTN;
        AtomicUIncWrap.I64: FLAT_ATOMIC_INC_U64 FLAT_ATOMIC_INC_U64_RTN;
        AtomicUDecWrap.I64: FLAT_ATOMIC_DEC_U64 FLAT_ATOMIC_DEC_U64_RTN;
        AtomicFMin.F32: FLAT_ATOMIC_MIN_F32 FLAT_ATOMIC_MIN_F32_RTN;
        AtomicFMax.F32: FLAT_ATOMIC_MAX_F32 FLAT_ATOMIC_MAX_F32_RTN;
        AtomicFMin.F64: FLAT_ATOMIC_MIN_F64 FLAT_ATOMIC_MIN_F64_RTN;
        AtomicFMax.F64: FLAT_ATOMIC_MAX_F64 FLAT_ATOMIC_MAX_F64_RTN;
        AtomicFAdd.F32: FLAT_ATOMIC_ADD_F32 FLAT_ATOMIC_ADD_F32_RTN;
        AtomicFAdd.F64: FLAT_ATOMIC_ADD_F64 FLAT_ATOMIC_ADD_F64_RTN;
        AtomicFAdd.V2F16: FLAT_ATOMIC_PK_ADD_F16 FLAT_ATOMIC_PK_ADD_F16_RTN;
        AtomicFAdd.V2BF16: FLAT_ATOMIC_PK_ADD_BF16 FLAT_ATOMIC_PK_ADD_BF16_RTN;
        AtomicUSubCond.I32: FLAT_ATOMIC_COND_SUB_U32 FLAT_ATOMIC_COND_SUB_U32_RTN;
        AtomicUSubSat.I32: FLAT_ATOMIC_CSUB_U32 FLAT_ATOMIC_CSUB_U32_RTN;
    },
    lds! {
        AtomicAdd.I32: DS_ADD_U32 DS_ADD_RTN_U32;
        AtomicSub.I32: DS_SUB_U32 DS_SUB_RTN_U32;
        AtomicAnd.I32: DS_AND_B32 DS_AND_RTN_B32;
        AtomicOr.I32: DS_OR_B32 DS_OR_RTN_B32;
        AtomicXor.I32: DS_XOR_B32 DS_XOR_RTN_B32;
        AtomicSMin.I32: DS_MIN_I32 DS_MIN_RTN_I32;
        AtomicSMax.I32: DS_MAX_I32 DS_MAX_RTN_I32;
        AtomicUMin.I32: DS_MIN_U32 DS_MIN_RTN_U32;
        AtomicUMax.I32: DS_MAX_U32 DS_MAX_RTN_U32;
        AtomicUIncWrap.I32: DS_INC_U32 DS_INC_RTN_U32;
        AtomicUDecWrap.I32: DS_DEC_U32 DS_DEC_RTN_U32;
        AtomicAdd.I64: DS_ADD_U64 DS_ADD_RTN_U64;
        AtomicSub.I64: DS_SUB_U64 DS_SUB_RTN_U64;
        AtomicAnd.I64: DS_AND_B64 DS_AND_RTN_B64;
        AtomicOr.I64: DS_OR_B64 DS_OR_RTN_B64;
        AtomicXor.I64: DS_XOR_B64 DS_XOR_RTN_B64;
        AtomicSMin.I64: DS_MIN_I64 DS_MIN_RTN_I64;
        AtomicSMax.I64: DS_MAX_I64 DS_MAX_RTN_I64;
        AtomicUMin.I64: DS_MIN_U64 DS_MIN_RTN_U64;
        AtomicUMax.I64: DS_MAX_U64 DS_MAX_RTN_U64;
        AtomicUIncWrap.I64: DS_INC_U64 DS_INC_RTN_U64;
        AtomicUDecWrap.I64: DS_DEC_U64 DS_DEC_RTN_U64;
        AtomicFMin.F32: DS_MIN_F32 DS_MIN_RTN_F32;
        AtomicFMax.F32: DS_MAX_F32 DS_MAX_RTN_F32;
        AtomicFMin.F64: DS_MIN_F64 DS_MIN_RTN_F64;
        AtomicFMax.F64: DS_MAX_F64 DS_MAX_RTN_F64;
        AtomicFAdd.F32: DS_ADD_F32 DS_ADD_RTN_F32;
        AtomicFAdd.F64: DS_ADD_F64 DS_ADD_RTN_F64;
        AtomicFAdd.V2F16: DS_PK_ADD_F16 DS_PK_ADD_RTN_F16;
        AtomicFAdd.V2BF16: DS_PK_ADD_BF16 DS_PK_ADD_RTN_BF16;
        AtomicUSubCond.I32: DS_COND_SUB_U32 DS_COND_SUB_RTN_U32;
        AtomicUSubSat.I32: DS_SUB_CLAMP_U32 DS_SUB_CLAMP_RTN_U32;
    },
    compare_swap! {
        I32: GLOBAL_ATOMIC_CMPSWAP_B32 GLOBAL_ATOMIC_CMPSWAP_B32_RTN,
            FLAT_ATOMIC_CMPSWAP_B32 FLAT_ATOMIC_CMPSWAP_B32_RTN,
            DS_CMPSTORE_B32 DS_CMPSTORE_RTN_B32;
        I64: GLOBAL_ATOMIC_CMPSWAP_B64 GLOBAL_ATOMIC_CMPSWAP_B64_RTN,
            FLAT_ATOMIC_CMPSWAP_B64 FLAT_ATOMIC_CMPSWAP_B64_RTN,
            DS_CMPSTORE_B64 DS_CMPSTORE_RTN_B64;
    },
];
