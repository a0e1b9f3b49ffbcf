//! What reads an image through a sampler.

use super::shapes::*;

rows! {
    sample:
    IMAGE_SAMPLE = sample(0), Image { 6..=10: 0x20 if NOT_CDNA3_PLUS, 11: 0x1b, 12: 0x1b in Sample };
    IMAGE_SAMPLE_CL = sample(CL), Image { 6..=10: 0x21 if NOT_CDNA2_PLUS, 11: 0x40, 12: 0x40 in Sample };
    IMAGE_SAMPLE_D = sample(D), Image { 6..=10: 0x22 if NOT_CDNA2_PLUS, 11: 0x1c, 12: 0x1c in Sample };
    IMAGE_SAMPLE_D_CL = sample(D | CL),
        Image { 6..=10: 0x23 if NOT_CDNA2_PLUS, 11: 0x41, 12: 0x41 in Sample };
    IMAGE_SAMPLE_L = sample(L), Image { 6..=10: 0x24 if NOT_CDNA2_PLUS, 11: 0x1d, 12: 0x1d in Sample };
    IMAGE_SAMPLE_B = sample(B), Image { 6..=10: 0x25 if NOT_CDNA2_PLUS, 11: 0x1e, 12: 0x1e in Sample };
    IMAGE_SAMPLE_B_CL = sample(B | CL),
        Image { 6..=10: 0x26 if NOT_CDNA2_PLUS, 11: 0x42, 12: 0x42 in Sample };
    IMAGE_SAMPLE_LZ = sample(LZ), Image { 6..=10: 0x27 if NOT_CDNA2_PLUS, 11: 0x1f, 12: 0x1f in Sample };
    IMAGE_SAMPLE_C = sample(C), Image { 6..=10: 0x28 if NOT_CDNA2_PLUS, 11: 0x20, 12: 0x20 in Sample };
    IMAGE_SAMPLE_C_CL = sample(C | CL),
        Image { 6..=10: 0x29 if NOT_CDNA2_PLUS, 11: 0x43, 12: 0x43 in Sample };
    IMAGE_SAMPLE_C_D = sample(C | D), Image { 6..=10: 0x2a if NOT_CDNA2_PLUS, 11: 0x21, 12: 0x21 in Sample };
    IMAGE_SAMPLE_C_D_CL = sample(C | D | CL),
        Image { 6..=10: 0x2b if NOT_CDNA2_PLUS, 11: 0x44, 12: 0x44 in Sample };
    IMAGE_SAMPLE_C_L = sample(C | L), Image { 6..=10: 0x2c if NOT_CDNA2_PLUS, 11: 0x22, 12: 0x22 in Sample };
    IMAGE_SAMPLE_C_B = sample(C | B), Image { 6..=10: 0x2d if NOT_CDNA2_PLUS, 11: 0x23, 12: 0x23 in Sample };
    IMAGE_SAMPLE_C_B_CL = sample(C | B | CL),
        Image { 6..=10: 0x2e if NOT_CDNA2_PLUS, 11: 0x45, 12: 0x45 in Sample };
    IMAGE_SAMPLE_C_LZ = sample(C | LZ),
        Image { 6..=10: 0x2f if NOT_CDNA2_PLUS, 11: 0x24, 12: 0x24 in Sample };
    IMAGE_SAMPLE_O = sample(O), Image { 6..=10: 0x30 if NOT_CDNA2_PLUS, 11: 0x25, 12: 0x25 in Sample };
    IMAGE_SAMPLE_CL_O = sample(CL | O),
        Image { 6..=10: 0x31 if NOT_CDNA2_PLUS, 11: 0x46, 12: 0x46 in Sample };
    IMAGE_SAMPLE_D_O = sample(D | O), Image { 6..=10: 0x32 if NOT_CDNA2_PLUS, 11: 0x26, 12: 0x26 in Sample };
    IMAGE_SAMPLE_D_CL_O = sample(D | CL | O),
        Image { 6..=10: 0x33 if NOT_CDNA2_PLUS, 11: 0x47, 12: 0x47 in Sample };
    IMAGE_SAMPLE_L_O = sample(L | O), Image { 6..=10: 0x34 if NOT_CDNA2_PLUS, 11: 0x27, 12: 0x27 in Sample };
    IMAGE_SAMPLE_B_O = sample(B | O), Image { 6..=10: 0x35 if NOT_CDNA2_PLUS, 11: 0x28, 12: 0x28 in Sample };
    IMAGE_SAMPLE_B_CL_O = sample(B | CL | O),
        Image { 6..=10: 0x36 if NOT_CDNA2_PLUS, 11: 0x48, 12: 0x48 in Sample };
    IMAGE_SAMPLE_LZ_O = sample(LZ | O),
        Image { 6..=10: 0x37 if NOT_CDNA2_PLUS, 11: 0x29, 12: 0x29 in Sample };
    IMAGE_SAMPLE_C_O = sample(C | O), Image { 6..=10: 0x38 if NOT_CDNA2_PLUS, 11: 0x2a, 12: 0x2a in Sample };
    IMAGE_SAMPLE_C_CL_O = sample(C | CL | O),
        Image { 6..=10: 0x39 if NOT_CDNA2_PLUS, 11: 0x49, 12: 0x49 in Sample };
    IMAGE_SAMPLE_C_D_O = sample(C | D | O),
        Image { 6..=10: 0x3a if NOT_CDNA2_PLUS, 11: 0x2b, 12: 0x2b in Sample };
    IMAGE_SAMPLE_C_D_CL_O = sample(C | D | CL | O),
        Image { 6..=10: 0x3b if NOT_CDNA2_PLUS, 11: 0x4a, 12: 0x4a in Sample };
    IMAGE_SAMPLE_C_L_O = sample(C | L | O),
        Image { 6..=10: 0x3c if NOT_CDNA2_PLUS, 11: 0x2c, 12: 0x2c in Sample };
    IMAGE_SAMPLE_C_B_O = sample(C | B | O),
        Image { 6..=10: 0x3d if NOT_CDNA2_PLUS, 11: 0x2d, 12: 0x2d in Sample };
    IMAGE_SAMPLE_C_B_CL_O = sample(C | B | CL | O),
        Image { 6..=10: 0x3e if NOT_CDNA2_PLUS, 11: 0x4b, 12: 0x4b in Sample };
    IMAGE_SAMPLE_C_LZ_O = sample(C | LZ | O),
        Image { 6..=10: 0x3f if NOT_CDNA2_PLUS, 11: 0x2e, 12: 0x2e in Sample };
    IMAGE_SAMPLE_CD = sample(CD), Image { 6..=10: 0x68 if NOT_CDNA2_PLUS };
    IMAGE_SAMPLE_CD_CL = sample(CD | CL), Image { 6..=10: 0x69 if NOT_CDNA2_PLUS };
    IMAGE_SAMPLE_C_CD = sample(C | CD), Image { 6..=10: 0x6a if NOT_CDNA2_PLUS };
    IMAGE_SAMPLE_C_CD_CL = sample(C | CD | CL), Image { 6..=10: 0x6b if NOT_CDNA2_PLUS };
    IMAGE_SAMPLE_CD_O = sample(CD | O), Image { 6..=10: 0x6c if NOT_CDNA2_PLUS };
    IMAGE_SAMPLE_CD_CL_O = sample(CD | CL | O), Image { 6..=10: 0x6d if NOT_CDNA2_PLUS };
    IMAGE_SAMPLE_C_CD_O = sample(C | CD | O), Image { 6..=10: 0x6e if NOT_CDNA2_PLUS };
    IMAGE_SAMPLE_C_CD_CL_O = sample(C | CD | CL | O), Image { 6..=10: 0x6f if NOT_CDNA2_PLUS };
    IMAGE_SAMPLE_D_G16 = sample(D | G16), Image { 10: 0xa2, 11: 0x39, 12: 0x39 in Sample };
    IMAGE_SAMPLE_D_CL_G16 = sample(D | CL | G16), Image { 10: 0xa3, 11: 0x5f, 12: 0x5f in Sample };
    IMAGE_SAMPLE_C_D_G16 = sample(C | D | G16), Image { 10: 0xaa, 11: 0x3a, 12: 0x3a in Sample };
    IMAGE_SAMPLE_C_D_CL_G16 = sample(C | D | CL | G16), Image { 10: 0xab, 11: 0x54, 12: 0x54 in Sample };
    IMAGE_SAMPLE_D_O_G16 = sample(D | O | G16), Image { 10: 0xb2, 11: 0x3b, 12: 0x3b in Sample };
    IMAGE_SAMPLE_D_CL_O_G16 = sample(D | CL | O | G16), Image { 10: 0xb3, 11: 0x55, 12: 0x55 in Sample };
    IMAGE_SAMPLE_C_D_O_G16 = sample(C | D | O | G16), Image { 10: 0xba, 11: 0x3c, 12: 0x3c in Sample };
    IMAGE_SAMPLE_C_D_CL_O_G16 = sample(C | D | CL | O | G16),
        Image { 10: 0xbb, 11: 0x56, 12: 0x56 in Sample };
    IMAGE_SAMPLE_CD_G16 = sample(CD | G16), Image { 10: 0xe8 };
    IMAGE_SAMPLE_CD_CL_G16 = sample(CD | CL | G16), Image { 10: 0xe9 };
    IMAGE_SAMPLE_C_CD_G16 = sample(C | CD | G16), Image { 10: 0xea };
    IMAGE_SAMPLE_C_CD_CL_G16 = sample(C | CD | CL | G16), Image { 10: 0xeb };
    IMAGE_SAMPLE_CD_O_G16 = sample(CD | O | G16), Image { 10: 0xec };
    IMAGE_SAMPLE_CD_CL_O_G16 = sample(CD | CL | O | G16), Image { 10: 0xed };
    IMAGE_SAMPLE_C_CD_O_G16 = sample(C | CD | O | G16), Image { 10: 0xee };
    IMAGE_SAMPLE_C_CD_CL_O_G16 = sample(C | CD | CL | O | G16), Image { 10: 0xef };
    IMAGE_GATHER4 = sample(GATHER), Image { 6..=10: 0x40 if NOT_CDNA2_PLUS, 11: 0x2f, 12: 0x2f in Sample };
    IMAGE_GATHER4_CL = sample(GATHER | CL),
        Image { 6..=10: 0x41 if NOT_CDNA2_PLUS, 11: 0x60, 12: 0x60 in Sample };
    IMAGE_GATHER4_L = sample(GATHER | L),
        Image { 6..=10: 0x44 if NOT_CDNA2_PLUS, 11: 0x30, 12: 0x30 in Sample };
    IMAGE_GATHER4_B = sample(GATHER | B),
        Image { 6..=10: 0x45 if NOT_CDNA2_PLUS, 11: 0x31, 12: 0x31 in Sample };
    IMAGE_GATHER4_B_CL = sample(GATHER | B | CL),
        Image { 6..=10: 0x46 if NOT_CDNA2_PLUS, 11: 0x61, 12: 0x61 in Sample };
    IMAGE_GATHER4_LZ = sample(GATHER | LZ),
        Image { 6..=10: 0x47 if NOT_CDNA2_PLUS, 11: 0x32, 12: 0x32 in Sample };
    IMAGE_GATHER4_C = sample(GATHER | C),
        Image { 6..=10: 0x48 if NOT_CDNA2_PLUS, 11: 0x33, 12: 0x33 in Sample };
    IMAGE_GATHER4_C_CL = sample(GATHER | C | CL),
        Image { 6..=10: 0x49 if NOT_CDNA2_PLUS, 11: 0x62, 12: 0x62 in Sample };
    IMAGE_GATHER4_C_L = sample(GATHER | C | L),
        Image { 6..=10: 0x4c if NOT_CDNA2_PLUS, 11: 0x63, 12: 0x63 in Sample };
    IMAGE_GATHER4_C_B = sample(GATHER | C | B),
        Image { 6..=10: 0x4d if NOT_CDNA2_PLUS, 11: 0x64, 12: 0x64 in Sample };
    IMAGE_GATHER4_C_B_CL = sample(GATHER | C | B | CL),
        Image { 6..=10: 0x4e if NOT_CDNA2_PLUS, 11: 0x65, 12: 0x65 in Sample };
    IMAGE_GATHER4_C_LZ = sample(GATHER | C | LZ),
        Image { 6..=10: 0x4f if NOT_CDNA2_PLUS, 11: 0x34, 12: 0x34 in Sample };
    IMAGE_GATHER4_O = sample(GATHER | O),
        Image { 6..=10: 0x50 if NOT_CDNA2_PLUS, 11: 0x35, 12: 0x35 in Sample };
    IMAGE_GATHER4_CL_O = sample(GATHER | CL | O), Image { 6..=10: 0x51 if NOT_CDNA2_PLUS };
    IMAGE_GATHER4_L_O = sample(GATHER | L | O), Image { 6..=10: 0x54 if NOT_CDNA2_PLUS };
    IMAGE_GATHER4_B_O = sample(GATHER | B | O), Image { 6..=10: 0x55 if NOT_CDNA2_PLUS };
    IMAGE_GATHER4_B_CL_O = sample(GATHER | B | CL | O), Image { 6..=10: 0x56 if NOT_CDNA2_PLUS };
    IMAGE_GATHER4_LZ_O = sample(GATHER | LZ | O),
        Image { 6..=10: 0x57 if NOT_CDNA2_PLUS, 11: 0x36, 12: 0x36 in Sample };
    IMAGE_GATHER4_C_O = sample(GATHER | C | O), Image { 6..=10: 0x58 if NOT_CDNA2_PLUS };
    IMAGE_GATHER4_C_CL_O = sample(GATHER | C | CL | O), Image { 6..=10: 0x59 if NOT_CDNA2_PLUS };
    IMAGE_GATHER4_C_L_O = sample(GATHER | C | L | O), Image { 6..=10: 0x5c if NOT_CDNA2_PLUS };
    IMAGE_GATHER4_C_B_O = sample(GATHER | C | B | O), Image { 6..=10: 0x5d if NOT_CDNA2_PLUS };
    IMAGE_GATHER4_C_B_CL_O = sample(GATHER | C | B | CL | O), Image { 6..=10: 0x5e if NOT_CDNA2_PLUS };
    IMAGE_GATHER4_C_LZ_O = sample(GATHER | C | LZ | O),
        Image { 6..=10: 0x5f if NOT_CDNA2_PLUS, 11: 0x37, 12: 0x37 in Sample };
    IMAGE_GET_LOD = sample(0), QUERY, Image { 6..=10: 0x60 if NOT_CDNA2_PLUS, 11: 0x38, 12: 0x38 in Sample };
}
