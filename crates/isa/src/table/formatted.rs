//! Buffer accesses that convert their data, by the descriptor's format or by their own.

use super::shapes::*;

rows! {
    formatted:
    BUFFER_LOAD_FORMAT_X = format_load(1, 4), Buffer { 6..=12: 0x00 };
    BUFFER_LOAD_FORMAT_XY = format_load(2, 4), Buffer { 6..=12: 0x01 };
    BUFFER_LOAD_FORMAT_XYZ = format_load(3, 4), Buffer { 6..=12: 0x02 };
    BUFFER_LOAD_FORMAT_XYZW = format_load(4, 4), Buffer { 6..=12: 0x03 };
    BUFFER_STORE_FORMAT_X = format_store(1, 4), Buffer { 6..=12: 0x04 };
    BUFFER_STORE_FORMAT_XY = format_store(2, 4), Buffer { 6..=12: 0x05 };
    BUFFER_STORE_FORMAT_XYZ = format_store(3, 4), Buffer { 6..=12: 0x06 };
    BUFFER_STORE_FORMAT_XYZW = format_store(4, 4), Buffer { 6..=12: 0x07 };
    BUFFER_LOAD_D16_FORMAT_X / "buffer_load_format_d16_x" = format_load(1, 2),
        Buffer { 8..=9: 0x08, 10: 0x80, 11..=12: 0x08 };
    BUFFER_LOAD_D16_FORMAT_XY / "buffer_load_format_d16_xy" = format_load(2, 2),
        Buffer { 8..=9: 0x09, 10: 0x81, 11..=12: 0x09 };
    BUFFER_LOAD_D16_FORMAT_XYZ / "buffer_load_format_d16_xyz" = format_load(3, 2),
        Buffer { 8..=9: 0x0a, 10: 0x82, 11..=12: 0x0a };
    BUFFER_LOAD_D16_FORMAT_XYZW / "buffer_load_format_d16_xyzw" = format_load(4, 2),
        Buffer { 8..=9: 0x0b, 10: 0x83, 11..=12: 0x0b };
    BUFFER_STORE_D16_FORMAT_X / "buffer_store_format_d16_x" = format_store(1, 2),
        Buffer { 8..=9: 0x0c, 10: 0x84, 11..=12: 0x0c };
    BUFFER_STORE_D16_FORMAT_XY / "buffer_store_format_d16_xy" = format_store(2, 2),
        Buffer { 8..=9: 0x0d, 10: 0x85, 11..=12: 0x0d };
    BUFFER_STORE_D16_FORMAT_XYZ / "buffer_store_format_d16_xyz" = format_store(3, 2),
        Buffer { 8..=9: 0x0e, 10: 0x86, 11..=12: 0x0e };
    BUFFER_STORE_D16_FORMAT_XYZW / "buffer_store_format_d16_xyzw" = format_store(4, 2),
        Buffer { 8..=9: 0x0f, 10: 0x87, 11..=12: 0x0f };
    TBUFFER_LOAD_FORMAT_X = format_load(1, 4), TYPED, Buffer { 6..=11: 0x00 in TypedBuffer, 12: 0x80 };
    TBUFFER_LOAD_FORMAT_XY = format_load(2, 4), TYPED, Buffer { 6..=11: 0x01 in TypedBuffer, 12: 0x81 };
    TBUFFER_LOAD_FORMAT_XYZ = format_load(3, 4), TYPED, Buffer { 6..=11: 0x02 in TypedBuffer, 12: 0x82 };
    TBUFFER_LOAD_FORMAT_XYZW = format_load(4, 4), TYPED, Buffer { 6..=11: 0x03 in TypedBuffer, 12: 0x83 };
    TBUFFER_STORE_FORMAT_X = format_store(1, 4), TYPED, Buffer { 6..=11: 0x04 in TypedBuffer, 12: 0x84 };
    TBUFFER_STORE_FORMAT_XY = format_store(2, 4), TYPED, Buffer { 6..=11: 0x05 in TypedBuffer, 12: 0x85 };
    TBUFFER_STORE_FORMAT_XYZ = format_store(3, 4), TYPED, Buffer { 6..=11: 0x06 in TypedBuffer, 12: 0x86 };
    TBUFFER_STORE_FORMAT_XYZW = format_store(4, 4), TYPED, Buffer { 6..=11: 0x07 in TypedBuffer, 12: 0x87 };
    TBUFFER_LOAD_D16_FORMAT_X / "tbuffer_load_format_d16_x" = format_load(1, 2), TYPED,
        Buffer { 8..=11: 0x08 in TypedBuffer, 12: 0x88 };
    TBUFFER_LOAD_D16_FORMAT_XY / "tbuffer_load_format_d16_xy" = format_load(2, 2), TYPED,
        Buffer { 8..=11: 0x09 in TypedBuffer, 12: 0x89 };
    TBUFFER_LOAD_D16_FORMAT_XYZ / "tbuffer_load_format_d16_xyz" = format_load(3, 2), TYPED,
        Buffer { 8..=11: 0x0a in TypedBuffer, 12: 0x8a };
    TBUFFER_LOAD_D16_FORMAT_XYZW / "tbuffer_load_format_d16_xyzw" = format_load(4, 2), TYPED,
        Buffer { 8..=11: 0x0b in TypedBuffer, 12: 0x8b };
    TBUFFER_STORE_D16_FORMAT_X / "tbuffer_store_format_d16_x" = format_store(1, 2), TYPED,
        Buffer { 8..=11: 0x0c in TypedBuffer, 12: 0x8c };
    TBUFFER_STORE_D16_FORMAT_XY / "tbuffer_store_format_d16_xy" = format_store(2, 2), TYPED,
        Buffer { 8..=11: 0x0d in TypedBuffer, 12: 0x8d };
    TBUFFER_STORE_D16_FORMAT_XYZ / "tbuffer_store_format_d16_xyz" = format_store(3, 2), TYPED,
        Buffer { 8..=11: 0x0e in TypedBuffer, 12: 0x8e };
    TBUFFER_STORE_D16_FORMAT_XYZW / "tbuffer_store_format_d16_xyzw" = format_store(4, 2), TYPED,
        Buffer { 8..=11: 0x0f in TypedBuffer, 12: 0x8f };
}
