//! Image loads, stores and atomics.

use super::shapes::*;

rows! {
    image:
    IMAGE_LOAD = image_load(0), Image { 6..=12: 0x00 if NOT_CDNA3_PLUS };
    IMAGE_LOAD_MIP = image_load(L), Image { 6..=12: 0x01 if NOT_CDNA3_PLUS };
    IMAGE_STORE = image_store(0), Image { 6..=10: 0x08 if NOT_CDNA3_PLUS, 11..=12: 0x06 };
    IMAGE_STORE_MIP = image_store(L), Image { 6..=10: 0x09 if NOT_CDNA3_PLUS, 11..=12: 0x07 };
    IMAGE_GET_RESINFO = image_size(), QUERY, Image { 6..=10: 0x0e if NOT_CDNA3_PLUS, 11..=12: 0x17 };
    // It reads the channels of one sample, where its successor reads one channel of four samples.
    IMAGE_MSAA_LOAD_X = image_load(0), MULTISAMPLE, Image { 10: 0x80 as "image_msaa_load" if MSAA_LOAD };
    IMAGE_MSAA_LOAD = image_load(GATHER), MULTISAMPLE, Image { 11: 0x18, 12: 0x18 in Sample };
    IMAGE_ATOMIC_SWAP = image_atomic(),
        Image { 6..=7: 0x0f, 8..=9: 0x10 if NOT_CDNA3_PLUS, 10: 0x0f, 11..=12: 0x0a };
    IMAGE_ATOMIC_SWAP_RTN = image_atomic().returns_in_data(),
        Image { 6..=7: 0x0f, 8..=9: 0x10 if NOT_CDNA3_PLUS, 10: 0x0f, 11..=12: 0x0a };
    IMAGE_ATOMIC_CMPSWAP = image_atomic(), SWAPS_IF_EQUAL,
        Image { 6..=7: 0x10, 8..=9: 0x11 if NOT_CDNA3_PLUS, 10: 0x10, 11..=12: 0x0b };
    IMAGE_ATOMIC_CMPSWAP_RTN = image_atomic().returns_in_data(), SWAPS_IF_EQUAL,
        Image { 6..=7: 0x10, 8..=9: 0x11 if NOT_CDNA3_PLUS, 10: 0x10, 11..=12: 0x0b };
    IMAGE_ATOMIC_ADD = image_atomic(),
        Image { 6..=7: 0x11, 8..=9: 0x12 if NOT_CDNA3_PLUS, 10: 0x11, 11: 0x0c, 12: 0x0c as "image_atomic_add_uint" };
    IMAGE_ATOMIC_ADD_RTN = image_atomic().returns_in_data(),
        Image { 6..=7: 0x11, 8..=9: 0x12 if NOT_CDNA3_PLUS, 10: 0x11, 11: 0x0c, 12: 0x0c as "image_atomic_add_uint" };
    IMAGE_ATOMIC_SUB = image_atomic(),
        Image { 6..=7: 0x12, 8..=9: 0x13 if NOT_CDNA3_PLUS, 10: 0x12, 11: 0x0d, 12: 0x0d as "image_atomic_sub_uint" };
    IMAGE_ATOMIC_SUB_RTN = image_atomic().returns_in_data(),
        Image { 6..=7: 0x12, 8..=9: 0x13 if NOT_CDNA3_PLUS, 10: 0x12, 11: 0x0d, 12: 0x0d as "image_atomic_sub_uint" };
    IMAGE_ATOMIC_SMIN = image_atomic(),
        Image { 6..=10: 0x14 if NOT_CDNA3_PLUS, 11: 0x0e, 12: 0x0e as "image_atomic_min_int" };
    IMAGE_ATOMIC_SMIN_RTN = image_atomic().returns_in_data(),
        Image { 6..=10: 0x14 if NOT_CDNA3_PLUS, 11: 0x0e, 12: 0x0e as "image_atomic_min_int" };
    IMAGE_ATOMIC_UMIN = image_atomic(),
        Image { 6..=10: 0x15 if NOT_CDNA3_PLUS, 11: 0x0f, 12: 0x0f as "image_atomic_min_uint" };
    IMAGE_ATOMIC_UMIN_RTN = image_atomic().returns_in_data(),
        Image { 6..=10: 0x15 if NOT_CDNA3_PLUS, 11: 0x0f, 12: 0x0f as "image_atomic_min_uint" };
    IMAGE_ATOMIC_SMAX = image_atomic(),
        Image { 6..=10: 0x16 if NOT_CDNA3_PLUS, 11: 0x10, 12: 0x10 as "image_atomic_max_int" };
    IMAGE_ATOMIC_SMAX_RTN = image_atomic().returns_in_data(),
        Image { 6..=10: 0x16 if NOT_CDNA3_PLUS, 11: 0x10, 12: 0x10 as "image_atomic_max_int" };
    IMAGE_ATOMIC_UMAX = image_atomic(),
        Image { 6..=10: 0x17 if NOT_CDNA3_PLUS, 11: 0x11, 12: 0x11 as "image_atomic_max_uint" };
    IMAGE_ATOMIC_UMAX_RTN = image_atomic().returns_in_data(),
        Image { 6..=10: 0x17 if NOT_CDNA3_PLUS, 11: 0x11, 12: 0x11 as "image_atomic_max_uint" };
    IMAGE_ATOMIC_AND = image_atomic(), Image { 6..=10: 0x18 if NOT_CDNA3_PLUS, 11..=12: 0x12 };
    IMAGE_ATOMIC_AND_RTN = image_atomic().returns_in_data(),
        Image { 6..=10: 0x18 if NOT_CDNA3_PLUS, 11..=12: 0x12 };
    IMAGE_ATOMIC_OR = image_atomic(), Image { 6..=10: 0x19 if NOT_CDNA3_PLUS, 11..=12: 0x13 };
    IMAGE_ATOMIC_OR_RTN = image_atomic().returns_in_data(),
        Image { 6..=10: 0x19 if NOT_CDNA3_PLUS, 11..=12: 0x13 };
    IMAGE_ATOMIC_XOR = image_atomic(), Image { 6..=10: 0x1a if NOT_CDNA3_PLUS, 11..=12: 0x14 };
    IMAGE_ATOMIC_XOR_RTN = image_atomic().returns_in_data(),
        Image { 6..=10: 0x1a if NOT_CDNA3_PLUS, 11..=12: 0x14 };
    IMAGE_ATOMIC_INC = image_atomic(),
        Image { 6..=10: 0x1b if NOT_CDNA3_PLUS, 11: 0x15, 12: 0x15 as "image_atomic_inc_uint" };
    IMAGE_ATOMIC_INC_RTN = image_atomic().returns_in_data(),
        Image { 6..=10: 0x1b if NOT_CDNA3_PLUS, 11: 0x15, 12: 0x15 as "image_atomic_inc_uint" };
    IMAGE_ATOMIC_DEC = image_atomic(),
        Image { 6..=10: 0x1c if NOT_CDNA3_PLUS, 11: 0x16, 12: 0x16 as "image_atomic_dec_uint" };
    IMAGE_ATOMIC_DEC_RTN = image_atomic().returns_in_data(),
        Image { 6..=10: 0x1c if NOT_CDNA3_PLUS, 11: 0x16, 12: 0x16 as "image_atomic_dec_uint" };
    IMAGE_ATOMIC_FMIN = image_atomic(), Image { 6..=7: 0x1e, 10: 0x1e, 12: 0x84 as "image_atomic_min_flt" };
    IMAGE_ATOMIC_FMIN_RTN = image_atomic().returns_in_data(),
        Image { 6..=7: 0x1e, 10: 0x1e, 12: 0x84 as "image_atomic_min_flt" };
    IMAGE_ATOMIC_FMAX = image_atomic(), Image { 6..=7: 0x1f, 10: 0x1f, 12: 0x85 as "image_atomic_max_flt" };
    IMAGE_ATOMIC_FMAX_RTN = image_atomic().returns_in_data(),
        Image { 6..=7: 0x1f, 10: 0x1f, 12: 0x85 as "image_atomic_max_flt" };
    IMAGE_ATOMIC_ADD_FLT = image_atomic(), Image { 12: 0x83 };
    IMAGE_ATOMIC_ADD_FLT_RTN = image_atomic().returns_in_data(), Image { 12: 0x83 };
    IMAGE_ATOMIC_PK_ADD_F16 = image_atomic(), Image { 12: 0x86 };
    IMAGE_ATOMIC_PK_ADD_F16_RTN = image_atomic().returns_in_data(), Image { 12: 0x86 };
    IMAGE_ATOMIC_PK_ADD_BF16 = image_atomic(), Image { 12: 0x87 };
    IMAGE_ATOMIC_PK_ADD_BF16_RTN = image_atomic().returns_in_data(), Image { 12: 0x87 };
}
