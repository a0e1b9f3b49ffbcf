//! Loads straight to the LDS, and the counters in it. The operand after an instruction's own goes in M0.

use super::prelude::{Rule, extract, field, inst, rules};

macro_rules! transfers {
    ($($ty:ident: $global:ident $buffer:ident;)*) => {
        &rules! {$(
            Vector LoadToLds.$ty(global_without_offset(v, s), offset, policy(cache), m0) in GLOBAL =>
                $global(v, s, m0) { OFFSET: offset, CACHE: cache };
            Vector LoadToLds.$ty(rsrc, v, s, form, offset, policy(cache), m0) in BUFFER_RESOURCE =>
                $buffer(v, rsrc, s, m0) { OFFSET: offset, OFFEN_IDXEN: form, CACHE: cache };
        )*}
    };
}

pub(super) static RULES: &[&[Rule]] = &[
    transfers! {
        I8: GLOBAL_LOAD_LDS_U8 BUFFER_LOAD_LDS_U8;
        I16: GLOBAL_LOAD_LDS_U16 BUFFER_LOAD_LDS_U16;
        I32: GLOBAL_LOAD_LDS_B32 BUFFER_LOAD_LDS_B32;
        B96: GLOBAL_LOAD_LDS_B96 BUFFER_LOAD_LDS_B96;
        B128: GLOBAL_LOAD_LDS_B128 BUFFER_LOAD_LDS_B128;
    },
    &rules! {
        Vector @Append(m0) => DS_APPEND(m0);
        Vector @Consume(m0) => DS_CONSUME(m0);
    },
];
