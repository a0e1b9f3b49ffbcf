//! Accesses to private memory.

use super::shapes::*;

rows! {
    scratch:
    SCRATCH_LOAD_U8 / "scratch_load_ubyte" = load(SCRATCH, 1), Scratch { 9: 0x10, 10: 0x08, 11..=12: 0x10 };
    SCRATCH_LOAD_I8 / "scratch_load_sbyte" = load(SCRATCH, 1), SIGN_EXTENDS,
        Scratch { 9: 0x11, 10: 0x09, 11..=12: 0x11 };
    SCRATCH_LOAD_U16 / "scratch_load_ushort" = load(SCRATCH, 2), Scratch { 9: 0x12, 10: 0x0a, 11..=12: 0x12 };
    SCRATCH_LOAD_I16 / "scratch_load_sshort" = load(SCRATCH, 2), SIGN_EXTENDS,
        Scratch { 9: 0x13, 10: 0x0b, 11..=12: 0x13 };
    SCRATCH_LOAD_B32 / "scratch_load_dword" = load(SCRATCH, 4), Scratch { 9: 0x14, 10: 0x0c, 11..=12: 0x14 };
    SCRATCH_LOAD_B64 / "scratch_load_dwordx2" = load(SCRATCH, 8),
        Scratch { 9: 0x15, 10: 0x0d, 11..=12: 0x15 };
    SCRATCH_LOAD_B96 / "scratch_load_dwordx3" = load(SCRATCH, 12),
        Scratch { 9: 0x16, 10: 0x0f, 11..=12: 0x16 };
    SCRATCH_LOAD_B128 / "scratch_load_dwordx4" = load(SCRATCH, 16),
        Scratch { 9: 0x17, 10: 0x0e, 11..=12: 0x17 };
    SCRATCH_STORE_B8 / "scratch_store_byte" = store(SCRATCH, 1), Scratch { 9..=12: 0x18 };
    SCRATCH_STORE_B16 / "scratch_store_short" = store(SCRATCH, 2), Scratch { 9..=10: 0x1a, 11..=12: 0x19 };
    SCRATCH_STORE_B32 / "scratch_store_dword" = store(SCRATCH, 4), Scratch { 9..=10: 0x1c, 11..=12: 0x1a };
    SCRATCH_STORE_B64 / "scratch_store_dwordx2" = store(SCRATCH, 8), Scratch { 9..=10: 0x1d, 11..=12: 0x1b };
    SCRATCH_STORE_B96 / "scratch_store_dwordx3" = store(SCRATCH, 12),
        Scratch { 9: 0x1e, 10: 0x1f, 11..=12: 0x1c };
    SCRATCH_STORE_B128 / "scratch_store_dwordx4" = store(SCRATCH, 16),
        Scratch { 9: 0x1f, 10: 0x1e, 11..=12: 0x1d };
    SCRATCH_LOAD_D16_U8 / "scratch_load_ubyte_d16" = load_d16(SCRATCH, 1),
        Scratch { 9..=10: 0x20, 11..=12: 0x1e };
    SCRATCH_LOAD_D16_I8 / "scratch_load_sbyte_d16" = load_d16(SCRATCH, 1), SIGN_EXTENDS,
        Scratch { 9..=10: 0x22, 11..=12: 0x1f };
    SCRATCH_LOAD_D16_B16 / "scratch_load_short_d16" = load_d16(SCRATCH, 2),
        Scratch { 9..=10: 0x24, 11..=12: 0x20 };
    SCRATCH_LOAD_D16_HI_U8 / "scratch_load_ubyte_d16_hi" = load_d16(SCRATCH, 1), HIGH_HALF,
        Scratch { 9..=12: 0x21 };
    SCRATCH_LOAD_D16_HI_I8 / "scratch_load_sbyte_d16_hi" = load_d16(SCRATCH, 1), SIGN_EXTENDS | HIGH_HALF,
        Scratch { 9..=10: 0x23, 11..=12: 0x22 };
    SCRATCH_LOAD_D16_HI_B16 / "scratch_load_short_d16_hi" = load_d16(SCRATCH, 2), HIGH_HALF,
        Scratch { 9..=10: 0x25, 11..=12: 0x23 };
    SCRATCH_STORE_D16_HI_B8 / "scratch_store_byte_d16_hi" = store(SCRATCH, 1), HIGH_HALF,
        Scratch { 9..=10: 0x19, 11..=12: 0x24 };
    SCRATCH_STORE_D16_HI_B16 / "scratch_store_short_d16_hi" = store(SCRATCH, 2), HIGH_HALF,
        Scratch { 9..=10: 0x1b, 11..=12: 0x25 };
}
