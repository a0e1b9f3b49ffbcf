//! Buffer instructions: for global memory on the processors that reach it this way, and through a program's
//! own descriptors.
//!
//! A rule for global memory names a 64-bit base where its instruction wants a descriptor. The
//! [`OperandLegalizer`](crate::OperandLegalizer) makes one descriptor for all the accesses that share a base.

use super::prelude::*;

macro_rules! accesses {
    ($($ty:ident: $load:ident $store:ident;)*) => {
        &rules! {$(
            Vector Load.$ty(unbounded(base, optional(v, wide), distance(s, offset)))
                in GLOBAL | CONSTANT on buffer_for_global =>
                $load(v, base, s) { ADDR64: wide, OFFSET: offset };
            Vector Store.$ty(unbounded(base, optional(v, wide), distance(s, offset)), data)
                in GLOBAL on buffer_for_global =>
                $store(v, data, base, s) { ADDR64: wide, OFFSET: offset };

            Vector Load.$ty(rsrc, v, s, offset, form, policy(cache)) in BUFFER_RESOURCE =>
                $load(v, rsrc, s) { OFFSET: offset, OFFEN_IDXEN: form, CACHE: cache };
            Vector Store.$ty(rsrc, v, s, offset, form, policy(cache), data) in BUFFER_RESOURCE =>
                $store(v, data, rsrc, s) { OFFSET: offset, OFFEN_IDXEN: form, CACHE: cache };
        )*}
    };
}

macro_rules! scalar_loads {
    ($($ty:ident: $load:ident;)*) => {
        &rules! {$(
            Scalar ScalarLoad.$ty(rsrc, constant_offset(s, offset), policy(cache)) in BUFFER_RESOURCE =>
                $load(rsrc, s) { OFFSET: offset, CACHE: cache };
        )*}
    };
}

/// Atomics through a program's descriptor: the form that returns nothing, then the one that returns.
macro_rules! described_atomics {
    ($($op:ident.$ty:ident: $silent:ident $returning:ident;)*) => {
        &rules! {$(
            Vector $op.$ty(rsrc, v, s, offset, form, policy(cache), data) in BUFFER_RESOURCE if unused =>
                $silent(v, data, rsrc, s) { OFFSET: offset, OFFEN_IDXEN: form, CACHE: cache };
            Vector $op.$ty(rsrc, v, s, offset, form, policy(cache), data) in BUFFER_RESOURCE =>
                $returning(v, data, rsrc, s) { OFFSET: offset, OFFEN_IDXEN: form, CACHE: cache };
        )*}
    };
}

/// The atomics that gfx6 and gfx7 have, which serve global memory too.
macro_rules! atomics {
    ($($op:ident.$ty:ident: $silent:ident $returning:ident;)*) => {
        &[
            &rules! {$(
                Vector $op.$ty(unbounded(base, optional(v, wide), distance(s, offset)), data)
                    in GLOBAL on buffer_for_global if unused =>
                    $silent(v, data, base, s) { ADDR64: wide, OFFSET: offset };
                Vector $op.$ty(unbounded(base, optional(v, wide), distance(s, offset)), data)
                    in GLOBAL on buffer_for_global =>
                    $returning(v, data, base, s) { ADDR64: wide, OFFSET: offset };
            )*},
            described_atomics! { $($op.$ty: $silent $returning;)* },
        ]
    };
}

/// A row ends with the step that takes the old value from the low half of the data tuple `t`.
macro_rules! compare_swap {
    ($($ty:ident: $silent:ident $returning:ident, $old:ident($($dwords:tt)*);)*) => {
        &rules! {$(
            Vector CompareSwap.$ty(unbounded(base, optional(v, wide), distance(s, offset)), new, expected)
                in GLOBAL on buffer_for_global if unused =>
                [data] collect(new, expected),
                $silent(v, data, base, s) { ADDR64: wide, OFFSET: offset };
            Vector CompareSwap.$ty(unbounded(base, optional(v, wide), distance(s, offset)), new, expected)
                in GLOBAL on buffer_for_global =>
                [data] collect(new, expected),
                [t] $returning(v, data, base, s) { ADDR64: wide, OFFSET: offset },
                $old($($dwords)*);

            Vector CompareSwap.$ty(rsrc, v, s, offset, form, policy(cache), new, expected)
                in BUFFER_RESOURCE if unused =>
                [data] collect(new, expected),
                $silent(v, data, rsrc, s) { OFFSET: offset, OFFEN_IDXEN: form, CACHE: cache };
            Vector CompareSwap.$ty(rsrc, v, s, offset, form, policy(cache), new, expected) in BUFFER_RESOURCE =>
                [data] collect(new, expected),
                [t] $returning(v, data, rsrc, s) { OFFSET: offset, OFFEN_IDXEN: form, CACHE: cache },
                $old($($dwords)*);
        )*}
    };
}

pub(super) static RULES: &[&[Rule]] = &[
    accesses! {
        I8: BUFFER_LOAD_U8 BUFFER_STORE_B8;
        I16: BUFFER_LOAD_U16 BUFFER_STORE_B16;
        I32: BUFFER_LOAD_B32 BUFFER_STORE_B32;
        I64: BUFFER_LOAD_B64 BUFFER_STORE_B64;
        B96: BUFFER_LOAD_B96 BUFFER_STORE_B96;
        B128: BUFFER_LOAD_B128 BUFFER_STORE_B128;
    },
    scalar_loads! {
        I32: S_BUFFER_LOAD_B32;
        I64: S_BUFFER_LOAD_B64;
        B128: S_BUFFER_LOAD_B128;
        B256: S_BUFFER_LOAD_B256;
        B512: S_BUFFER_LOAD_B512;
    },
    compare_swap! {
        I32: BUFFER_ATOMIC_CMPSWAP_B32 BUFFER_ATOMIC_CMPSWAP_B32_RTN, copy(lo(t));
        I64: BUFFER_ATOMIC_CMPSWAP_B64 BUFFER_ATOMIC_CMPSWAP_B64_RTN, collect(lo(t), hi(t));
    },
    described_atomics! {
        AtomicFAdd.F32: BUFFER_ATOMIC_ADD_F32 BUFFER_ATOMIC_ADD_F32_RTN;
        AtomicFAdd.F64: BUFFER_ATOMIC_ADD_F64 BUFFER_ATOMIC_ADD_F64_RTN;
        AtomicFAdd.V2F16: BUFFER_ATOMIC_PK_ADD_F16 BUFFER_ATOMIC_PK_ADD_F16_RTN;
        AtomicFAdd.V2BF16: BUFFER_ATOMIC_PK_ADD_BF16 BUFFER_ATOMIC_PK_ADD_BF16_RTN;
        AtomicUSubCond.I32: BUFFER_ATOMIC_COND_SUB_U32 BUFFER_ATOMIC_COND_SUB_U32_RTN;
    },
    // Before gfx12 only the form that returns works.
    &rules! {
        Vector AtomicUSubSat.I32(rsrc, v, s, offset, form, policy(cache), data)
            in BUFFER_RESOURCE on gfx12_plus if unused =>
            BUFFER_ATOMIC_CSUB_U32(v, data, rsrc, s) { OFFSET: offset, OFFEN_IDXEN: form, CACHE: cache };
        Vector AtomicUSubSat.I32(rsrc, v, s, offset, form, policy(cache), data) in BUFFER_RESOURCE =>
            BUFFER_ATOMIC_CSUB_U32_RTN(v, data, rsrc, s) { OFFSET: offset, OFFEN_IDXEN: form, CACHE: cache };
    },
];

pub(super) static ATOMICS: &[&[Rule]] = atomics! {
    AtomicXchg.I32: BUFFER_ATOMIC_SWAP_B32 BUFFER_ATOMIC_SWAP_B32_RTN;
    AtomicAdd.I32: BUFFER_ATOMIC_ADD_U32 BUFFER_ATOMIC_ADD_U32_RTN;
    AtomicSub.I32: BUFFER_ATOMIC_SUB_U32 BUFFER_ATOMIC_SUB_U32_RTN;
    AtomicAnd.I32: BUFFER_ATOMIC_AND_B32 BUFFER_ATOMIC_AND_B32_RTN;
    AtomicOr.I32: BUFFER_ATOMIC_OR_B32 BUFFER_ATOMIC_OR_B32_RTN;
    AtomicXor.I32: BUFFER_ATOMIC_XOR_B32 BUFFER_ATOMIC_XOR_B32_RTN;
    AtomicSMin.I32: BUFFER_ATOMIC_MIN_I32 BUFFER_ATOMIC_MIN_I32_RTN;
    AtomicSMax.I32: BUFFER_ATOMIC_MAX_I32 BUFFER_ATOMIC_MAX_I32_RTN;
    AtomicUMin.I32: BUFFER_ATOMIC_MIN_U32 BUFFER_ATOMIC_MIN_U32_RTN;
    AtomicUMax.I32: BUFFER_ATOMIC_MAX_U32 BUFFER_ATOMIC_MAX_U32_RTN;
    AtomicUIncWrap.I32: BUFFER_ATOMIC_INC_U32 BUFFER_ATOMIC_INC_U32_RTN;
    AtomicUDecWrap.I32: BUFFER_ATOMIC_DEC_U32 BUFFER_ATOMIC_DEC_U32_RTN;
    AtomicXchg.I64: BUFFER_ATOMIC_SWAP_B64 BUFFER_ATOMIC_SWAP_B64_RTN;
    AtomicAdd.I64: BUFFER_ATOMIC_ADD_U64 BUFFER_ATOMIC_ADD_U64_RTN;
    AtomicSub.I64: BUFFER_ATOMIC_SUB_U64 BUFFER_ATOMIC_SUB_U64_RTN;
    AtomicAnd.I64: BUFFER_ATOMIC_AND_B64 BUFFER_ATOMIC_AND_B64_RTN;
    AtomicOr.I64: BUFFER_ATOMIC_OR_B64 BUFFER_ATOMIC_OR_B64_RTN;
    AtomicXor.I64: BUFFER_ATOMIC_XOR_B64 BUFFER_ATOMIC_XOR_B64_RTN;
    AtomicSMin.I64: BUFFER_ATOMIC_MIN_I64 BUFFER_ATOMIC_MIN_I64_RTN;
    AtomicSMax.I64: BUFFER_ATOMIC_MAX_I64 BUFFER_ATOMIC_MAX_I64_RTN;
    AtomicUMin.I64: BUFFER_ATOMIC_MIN_U64 BUFFER_ATOMIC_MIN_U64_RTN;
    AtomicUMax.I64: BUFFER_ATOMIC_MAX_U64 BUFFER_ATOMIC_MAX_U64_RTN;
    AtomicUIncWrap.I64: BUFFER_ATOMIC_INC_U64 BUFFER_ATOMIC_INC_U64_RTN;
    AtomicUDecWrap.I64: BUFFER_ATOMIC_DEC_U64 BUFFER_ATOMIC_DEC_U64_RTN;
    AtomicFMin.F32: BUFFER_ATOMIC_MIN_F32 BUFFER_ATOMIC_MIN_F32_RTN;
    AtomicFMax.F32: BUFFER_ATOMIC_MAX_F32 BUFFER_ATOMIC_MAX_F32_RTN;
    AtomicFMin.F64: BUFFER_ATOMIC_MIN_F64 BUFFER_ATOMIC_MIN_F64_RTN;
    AtomicFMax.F64: BUFFER_ATOMIC_MAX_F64 BUFFER_ATOMIC_MAX_F64_RTN;
};
