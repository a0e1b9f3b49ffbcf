//! Scalar loads, the scalar cache and the clocks.

use super::shapes::*;

rows! {
    scalar_memory:
    S_LOAD_B32 / "s_load_dword" = scalar_load(2, 4), Smem { 6..=12: 0x00 };
    S_LOAD_B64 / "s_load_dwordx2" = scalar_load(2, 8), Smem { 6..=12: 0x01 };
    S_LOAD_B128 / "s_load_dwordx4" = scalar_load(2, 16), Smem { 6..=12: 0x02 };
    S_LOAD_B256 / "s_load_dwordx8" = scalar_load(2, 32), Smem { 6..=12: 0x03 };
    S_LOAD_B512 / "s_load_dwordx16" = scalar_load(2, 64), Smem { 6..=12: 0x04 };
    S_BUFFER_LOAD_B32 / "s_buffer_load_dword" = scalar_load(4, 4), Smem { 6..=11: 0x08, 12: 0x10 };
    S_BUFFER_LOAD_B64 / "s_buffer_load_dwordx2" = scalar_load(4, 8), Smem { 6..=11: 0x09, 12: 0x11 };
    S_BUFFER_LOAD_B128 / "s_buffer_load_dwordx4" = scalar_load(4, 16), Smem { 6..=11: 0x0a, 12: 0x12 };
    S_BUFFER_LOAD_B256 / "s_buffer_load_dwordx8" = scalar_load(4, 32), Smem { 6..=11: 0x0b, 12: 0x13 };
    S_BUFFER_LOAD_B512 / "s_buffer_load_dwordx16" = scalar_load(4, 64), Smem { 6..=11: 0x0c, 12: 0x14 };
    S_GL1_INV = nothing(), CACHE_CONTROL | SIDE_EFFECTS, Smem { 10: 0x1f, 11: 0x20 };
    S_DCACHE_INV = nothing(), CACHE_CONTROL | SIDE_EFFECTS, Smem { 6..=7: 0x1f, 8..=10: 0x20, 11..=12: 0x21 };
    S_LOAD_B96 = scalar_load(2, 12), Smem { 12: 0x05 };
    S_LOAD_I8 = scalar_load(2, 1), SIGN_EXTENDS, Smem { 12: 0x08 };
    S_LOAD_U8 = scalar_load(2, 1), Smem { 12: 0x09 };
    S_LOAD_I16 = scalar_load(2, 2), SIGN_EXTENDS, Smem { 12: 0x0a };
    S_LOAD_U16 = scalar_load(2, 2), Smem { 12: 0x0b };
    S_BUFFER_LOAD_B96 = scalar_load(4, 12), Smem { 12: 0x15 };
    S_BUFFER_LOAD_I8 = scalar_load(4, 1), SIGN_EXTENDS, Smem { 12: 0x18 };
    S_BUFFER_LOAD_U8 = scalar_load(4, 1), Smem { 12: 0x19 };
    S_BUFFER_LOAD_I16 = scalar_load(4, 2), SIGN_EXTENDS, Smem { 12: 0x1a };
    S_BUFFER_LOAD_U16 = scalar_load(4, 2), Smem { 12: 0x1b };
    S_MEMTIME = salu(B64, &[]), SIDE_EFFECTS, Smem { 6..=7: 0x1e, 8..=10: 0x24 };
    S_MEMREALTIME = salu(B64, &[]), SIDE_EFFECTS, Smem { 8..=10: 0x25 };
    S_DCACHE_WB = nothing(), CACHE_CONTROL | SIDE_EFFECTS, Smem { 8..=9: 0x21, 10: 0x21 if BEFORE_GFX10_3 };
    S_DCACHE_INV_VOL = nothing(), CACHE_CONTROL | SIDE_EFFECTS, Smem { 7: 0x1d, 8..=9: 0x22 };
    S_DCACHE_WB_VOL = nothing(), CACHE_CONTROL | SIDE_EFFECTS, Smem { 8..=9: 0x23 };
}
