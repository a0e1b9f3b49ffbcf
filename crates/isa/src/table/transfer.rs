//! Loads that go straight to the LDS.

use super::shapes::*;

rows! {
    transfer:
    GLOBAL_LOAD_LDS_U8 / "global_load_ubyte" = load_to_lds(GLOBAL, 1),
        Global { 9: 0x10 if NOT_CDNA3_PLUS, 9: 0x26 as "global_load_lds_ubyte" if CDNA3_PLUS, 10: 0x08 };
    GLOBAL_LOAD_LDS_U16 / "global_load_ushort" = load_to_lds(GLOBAL, 2),
        Global { 9: 0x12 if NOT_CDNA3_PLUS, 9: 0x28 as "global_load_lds_ushort" if CDNA3_PLUS, 10: 0x0a };
    GLOBAL_LOAD_LDS_B32 / "global_load_dword" = load_to_lds(GLOBAL, 4),
        Global { 9: 0x14 if NOT_CDNA3_PLUS, 9: 0x2a as "global_load_lds_dword" if CDNA3_PLUS, 10: 0x0c };
    GLOBAL_LOAD_LDS_B96 / "global_load_lds_dwordx3" = load_to_lds(GLOBAL, 12), Global { 9: 0x7e if CDNA4_PLUS };
    GLOBAL_LOAD_LDS_B128 / "global_load_lds_dwordx4" = load_to_lds(GLOBAL, 16), Global { 9: 0x7d if CDNA4_PLUS };
    BUFFER_LOAD_LDS_U8 / "buffer_load_ubyte" = load_to_lds(BUFFER, 1),
        Buffer { 6..=7: 0x08, 8..=9: 0x10, 10: 0x08 };
    BUFFER_LOAD_LDS_U16 / "buffer_load_ushort" = load_to_lds(BUFFER, 2),
        Buffer { 6..=7: 0x0a, 8..=9: 0x12, 10: 0x0a };
    BUFFER_LOAD_LDS_B32 / "buffer_load_dword" = load_to_lds(BUFFER, 4),
        Buffer { 6..=7: 0x0c, 8..=9: 0x14, 10: 0x0c };
    BUFFER_LOAD_LDS_B96 / "buffer_load_dwordx3" = load_to_lds(BUFFER, 12), Buffer { 9: 0x16 if CDNA4_PLUS };
    BUFFER_LOAD_LDS_B128 / "buffer_load_dwordx4" = load_to_lds(BUFFER, 16), Buffer { 9: 0x17 if CDNA4_PLUS };
}
