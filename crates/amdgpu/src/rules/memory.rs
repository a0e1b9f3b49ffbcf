//! Loads and stores.

use super::prelude::*;

/// The rules for one size of access, given the load and the store of each family.
macro_rules! accesses {
    ($($ty:ident:
        $global_load:ident $flat_load:ident $scratch_load:ident $ds_load:ident,
        $global_store:ident $flat_store:ident $scratch_store:ident $ds_store:ident;
    )*) => {
        &rules! {$(
            Vector Load.$ty(global(v, s, offset)) in GLOBAL | CONSTANT => $global_load(v, s) { OFFSET: offset };
            Vector Store.$ty(global(v, s, offset), data) in GLOBAL => $global_store(v, data, s) { OFFSET: offset };

            Vector Load.$ty(a) in GLOBAL | CONSTANT on flat_for_global & before_gfx9 => $flat_load(a);
            Vector Store.$ty(a, data) in GLOBAL on flat_for_global & before_gfx9 => $flat_store(a, data);

            Vector Load.$ty(flat(a, offset)) in FLAT => $flat_load(a) { OFFSET: offset };
            Vector Store.$ty(flat(a, offset), data) in FLAT => $flat_store(a, data) { OFFSET: offset };

            Vector Load.$ty(lds(a, offset)) in LOCAL => $ds_load(a) { OFFSET: offset };
            Vector Store.$ty(lds(a, offset), data) in LOCAL => $ds_store(a, data) { OFFSET: offset };

            Vector Load.$ty(scratch(v, s, offset)) in PRIVATE on scratch_instructions =>
                $scratch_load(v, s) { OFFSET: offset };
            Vector Store.$ty(scratch(v, s, offset), data) in PRIVATE on scratch_instructions =>
                $scratch_store(v, data, s) { OFFSET: offset };
        )*}
    };
}

/// Buffer instructions reach scratch memory a dword at a time.
macro_rules! buffer_scratch {
    ($($ty:ident: $load:ident $store:ident;)*) => {
        &rules! {$(
            Vector Load.$ty(swizzled(optional(v, has_v), s, offset)) in PRIVATE on buffer_scratch =>
                $load(v, scratch_descriptor(), s) { OFFEN: has_v, OFFSET: offset };
            Vector Store.$ty(swizzled(optional(v, has_v), s, offset), data) in PRIVATE on buffer_scratch =>
                $store(v, data, scratch_descriptor(), s) { OFFEN: has_v, OFFSET: offset };
        )*}
    };
}

pub(super) static RULES: &[&[Rule]] = &[
    accesses! {
        I8: GLOBAL_LOAD_U8 FLAT_LOAD_U8 SCRATCH_LOAD_U8 DS_LOAD_U8,
            GLOBAL_STORE_B8 FLAT_STORE_B8 SCRATCH_STORE_B8 DS_STORE_B8;
        I16: GLOBAL_LOAD_U16 FLAT_LOAD_U16 SCRATCH_LOAD_U16 DS_LOAD_U16,
            GLOBAL_STORE_B16 FLAT_STORE_B16 SCRATCH_STORE_B16 DS_STORE_B16;
        I32: GLOBAL_LOAD_B32 FLAT_LOAD_B32 SCRATCH_LOAD_B32 DS_LOAD_B32,
            GLOBAL_STORE_B32 FLAT_STORE_B32 SCRATCH_STORE_B32 DS_STORE_B32;
        I64: GLOBAL_LOAD_B64 FLAT_LOAD_B64 SCRATCH_LOAD_B64 DS_LOAD_B64,
            GLOBAL_STORE_B64 FLAT_STORE_B64 SCRATCH_STORE_B64 DS_STORE_B64;
        B96: GLOBAL_LOAD_B96 FLAT_LOAD_B96 SCRATCH_LOAD_B96 DS_LOAD_B96,
            GLOBAL_STORE_B96 FLAT_STORE_B96 SCRATCH_STORE_B96 DS_STORE_B96;
        B128: GLOBAL_LOAD_B128 FLAT_LOAD_B128 SCRATCH_LOAD_B128 DS_LOAD_B128,
            GLOBAL_STORE_B128 FLAT_STORE_B128 SCRATCH_STORE_B128 DS_STORE_B128;
    },
    buffer_scratch! {
        I8: BUFFER_LOAD_U8 BUFFER_STORE_B8;
        I16: BUFFER_LOAD_U16 BUFFER_STORE_B16;
        I32: BUFFER_LOAD_B32 BUFFER_STORE_B32;
    },
    &rules! {
        Scalar ScalarLoad.I32(constant(base, s, offset)) => S_LOAD_B32(base, s) { OFFSET: offset };
        Scalar ScalarLoad.I64(constant(base, s, offset)) => S_LOAD_B64(base, s) { OFFSET: offset };
        Scalar ScalarLoad.B128(constant(base, s, offset)) => S_LOAD_B128(base, s) { OFFSET: offset };
        Scalar ScalarLoad.B256(constant(base, s, offset)) => S_LOAD_B256(base, s) { OFFSET: offset };
        Scalar ScalarLoad.B512(constant(base, s, offset)) => S_LOAD_B512(base, s) { OFFSET: offset };

        Scalar FrameAddress.I32(base) on buffer_scratch => S_LSHR_B32(base, log2_of_lanes());
        Scalar FrameAddress.I32(base) on scratch_instructions => copy(base);
        Scalar @StackSave() => STACK_TOP();
        Scalar @StackRestore(address) => SET_STACK_TOP(address);

        Scalar Fence.Bool() => FENCE();
    },
];
