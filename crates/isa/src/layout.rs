//! The bit layout of every format on every generation.

use crate::availability::Numbered;
use crate::fields::{Field, Layout, Place, Slot};
use crate::{Features, Flags, Format, Generation, Info, Role, Target};

/// Defines layouts: their fixed words, then `Field lowest..=highest` for each slot, with `from N` where the
/// slot holds the field's value from bit N up.
macro_rules! layouts {
    ($(
        $vis:vis $name:ident = $fixed:expr,
        $($field:ident $low:literal $(..= $high:literal)? $(from $from:literal)?),*;
    )*) => {$(
        $vis const $name: &Layout = {
            const SLOTS: &[Slot] = &[$(Slot {
                field: Field::$field,
                from: 0 $(+ $from)?,
                at: $low,
                mask: (2 << (0 $(+ $high - $low)?)) - 1,
            }),*];
            &Layout {
                fixed: &$fixed,
                slots: SLOTS,
                places: Place::of_fields(SLOTS),
                packer: |fields, words| SLOTS.iter().for_each(|slot| slot.pack(fields, words)),
            }
        };
    )*};
}

layouts! {
    SOP1 = [0xbe80_0000], Src0 0..=7, Op 8..=15, Dst 16..=22;
    SOP2 = [0x8000_0000], Src0 0..=7, Src1 8..=15, Dst 16..=22, Op 23..=29;
    SOPK = [0xb000_0000], Immediate 0..=15, Dst 16..=22, Op 23..=27;
    SOPC = [0xbf00_0000], Src0 0..=7, Src1 8..=15, Op 16..=22;
    SOPP = [0xbf80_0000], Immediate 0..=15, Op 16..=22;

    SMRD = [0xc000_0000], Offset 0..=7, HasImmediate 8, Base 9..=14 from 1, Dst 15..=21, Op 22..=26;
    SMEM_GFX8 = [0xc000_0000, 0],
        Base 0..=5 from 1, Dst 6..=12, Glc 16, HasImmediate 17, Op 18..=25, Offset 32..=51;
    SMEM_GFX9 = [0xc000_0000, 0],
        Base 0..=5 from 1, Dst 6..=12, HasScalarOffset 14, Glc 16, HasImmediate 17, Op 18..=25,
        Offset 32..=52, ScalarOffset 57..=63;
    SMEM_GFX10 = [0xf400_0000, 0],
        Base 0..=5 from 1, Dst 6..=12, Dlc 14, Glc 16, Op 18..=25, Offset 32..=52, ScalarOffset 57..=63;
    SMEM_GFX11 = [0xf400_0000, 0],
        Base 0..=5 from 1, Dst 6..=12, Dlc 13, Glc 14, Op 18..=25, Offset 32..=52, ScalarOffset 57..=63;
    SMEM_GFX12 = [0xf400_0000, 0],
        Base 0..=5 from 1, Dst 6..=12, Op 13..=18, CacheScope 21..=22, Hint 23..=24,
        Offset 32..=55, ScalarOffset 57..=63;

    VOP1 = [0x7e00_0000], Src0 0..=8, Op 9..=16, Dst 17..=24;
    VOP2 = [0], Src0 0..=8, Src1 9..=16, Dst 17..=24, Op 25..=30;
    VOPC = [0x7c00_0000], Src0 0..=8, Src1 9..=16, Op 17..=24;
    VOP3_GFX6 = [0xd000_0000, 0],
        Dst 0..=7, Abs 8..=10, Clamp 11, Op 17..=25,
        Src0 32..=40, Src1 41..=49, Src2 50..=58, Omod 59..=60, Neg 61..=63;
    VOP3B_GFX6 = [0xd000_0000, 0],
        Dst 0..=7, CarryOut 8..=14, Op 17..=25,
        Src0 32..=40, Src1 41..=49, Src2 50..=58, Omod 59..=60, Neg 61..=63;
    VOP3_GFX8 = [0xd000_0000, 0],
        Dst 0..=7, Abs 8..=10, OpSel 11..=14, Clamp 15, Op 16..=25,
        Src0 32..=40, Src1 41..=49, Src2 50..=58, Omod 59..=60, Neg 61..=63;
    VOP3B_GFX8 = [0xd000_0000, 0],
        Dst 0..=7, CarryOut 8..=14, Clamp 15, Op 16..=25,
        Src0 32..=40, Src1 41..=49, Src2 50..=58, Omod 59..=60, Neg 61..=63;
    VOP3P_GFX9 = [0xd380_0000, 0],
        Dst 0..=7, NegHi 8..=10, OpSel 11..=13, OpSelHi 14 from 2, Clamp 15, Op 16..=22,
        Src0 32..=40, Src1 41..=49, Src2 50..=58, OpSelHi 59..=60, Neg 61..=63;
    MFMA = [0xd380_0000, 0],
        Dst 0..=7, Cbsz 8..=10, Abid 11..=14, AccData 15, Op 16..=22,
        Src0 32..=40, Src1 41..=49, Src2 50..=58, AccSources 59..=60, Blgp 61..=63;

    // Bit 8 of a source is set here for a scalar, the reverse of its meaning in the other formats.
    SDWA = [0],
        ExtendedSrc0 0..=7, DstSelect 8..=12, Clamp 13, Omod 14..=15,
        Src0Select 16..=19, Neg 20, Abs 21, ExtendedSrc0 23 from 8,
        Src1Select 24..=27, Neg 28 from 1, Abs 29 from 1, Src1 31 from 8;
    SDWA_COMPARE = [0],
        ExtendedSrc0 0..=7, Dst 8..=14, HasSdst 15,
        Src0Select 16..=19, Neg 20, Abs 21, ExtendedSrc0 23 from 8,
        Src1Select 24..=27, Neg 28 from 1, Abs 29 from 1, Src1 31 from 8;
    pub(crate) DPP16 = [0],
        ExtendedSrc0 0..=7, Lanes 8..=16, FetchInactive 18, BoundCtrl 19,
        Neg 20, Abs 21, Neg 22 from 1, Abs 23 from 1, BankMask 24..=27, RowMask 28..=31;
    pub(crate) DPP8 = [0], ExtendedSrc0 0..=7, Lanes 8..=31;

    DS_GFX6 = [0xd800_0000, 0],
        Offset 0..=15, Gds 17, Op 18..=25, Address 32..=39, Data 40..=47, Data1 48..=55, Dst 56..=63;
    DS_GFX8 = [0xd800_0000, 0],
        Offset 0..=15, Gds 16, Op 17..=24, AccData 25,
        Address 32..=39, Data 40..=47, Data1 48..=55, Dst 56..=63;

    FLAT_GFX7 = [0xdc00_0000, 0], Glc 16, Slc 17, Op 18..=24, Address 32..=39, Data 40..=47, Dst 56..=63;
    FLAT_GFX9 = [0xdc00_0000, 0],
        Offset 0..=12, HasAddress 13, Segment 14..=15, Glc 16, Slc 17, Op 18..=24, Dlc 25,
        Address 32..=39, Data 40..=47, Base 48..=54, AccData 55, Dst 56..=63;
    FLAT_GFX10 = [0xdc00_0000, 0],
        Offset 0..=11, Dlc 12, Lds 13, Segment 14..=15, Glc 16, Slc 17, Op 18..=24,
        Address 32..=39, Data 40..=47, Base 48..=54, Dst 56..=63;
    FLAT_GFX11 = [0xdc00_0000, 0],
        Offset 0..=12, Dlc 13, Glc 14, Slc 15, Segment 16..=17, Op 18..=24,
        Address 32..=39, Data 40..=47, Base 48..=54, HasAddress 55, Dst 56..=63;
    FLAT_GFX12 = [0xec00_0000, 0, 0],
        Base 0..=6, Op 14..=21, Segment 24..=25,
        Dst 32..=39, HasAddress 49, CacheScope 50..=51, Hint 52..=54, Data 55..=62,
        Address 64..=71, Offset 72..=95;

    BUFFER_GFX6 = [0xe000_0000, 0],
        Offset 0..=11, Offen 12, Idxen 13, Glc 14, Addr64 15, Lds 16, Op 18..=24,
        Address 32..=39, Data 40..=47, Base 48..=52 from 2, Slc 54, Tfe 55, ScalarOffset 56..=63;
    BUFFER_GFX8 = [0xe000_0000, 0],
        Offset 0..=11, Offen 12, Idxen 13, Glc 14, Dlc 15, Lds 16, Slc 17, Op 18..=24,
        Address 32..=39, Data 40..=47, Base 48..=52 from 2, AccData 55, ScalarOffset 56..=63;
    BUFFER_GFX10 = [0xe000_0000, 0],
        Offset 0..=11, Offen 12, Idxen 13, Glc 14, Dlc 15, Lds 16, Op 18..=25,
        Address 32..=39, Data 40..=47, Base 48..=52 from 2, Slc 54, Tfe 55, ScalarOffset 56..=63;
    BUFFER_GFX11 = [0xe000_0000, 0],
        Offset 0..=11, Slc 12, Dlc 13, Glc 14, Op 18..=25,
        Address 32..=39, Data 40..=47, Base 48..=52 from 2, Tfe 53, Offen 54, Idxen 55, ScalarOffset 56..=63;
    BUFFER_GFX12 = [0xc400_0000, 0x0080_0000, 0],
        ScalarOffset 0..=6, Op 14..=21, Tfe 22,
        Data 32..=39, Base 41..=47, CacheScope 50..=51, Hint 52..=54, Offen 62, Idxen 63,
        Address 64..=71, Offset 72..=95;

    TYPED_GFX6 = [0xe800_0000, 0],
        Offset 0..=11, Offen 12, Idxen 13, Glc 14, Addr64 15, Op 16..=18, DataFormat 19..=25,
        Address 32..=39, Data 40..=47, Base 48..=52 from 2, Slc 54, ScalarOffset 56..=63;
    TYPED_GFX8 = [0xe800_0000, 0],
        Offset 0..=11, Offen 12, Idxen 13, Glc 14, Op 15..=18, DataFormat 19..=25,
        Address 32..=39, Data 40..=47, Base 48..=52 from 2, Dlc 53, Slc 54, AccData 55, ScalarOffset 56..=63;
    TYPED_GFX10 = [0xe800_0000, 0],
        Offset 0..=11, Offen 12, Idxen 13, Glc 14, Dlc 15, Op 16..=18, DataFormat 19..=25,
        Address 32..=39, Data 40..=47, Base 48..=52 from 2, Op 53 from 3, Slc 54, ScalarOffset 56..=63;
    TYPED_GFX11 = [0xe800_0000, 0],
        Offset 0..=11, Slc 12, Dlc 13, Glc 14, Op 15..=18, DataFormat 19..=25,
        Address 32..=39, Data 40..=47, Base 48..=52 from 2, Offen 54, Idxen 55, ScalarOffset 56..=63;
    TYPED_GFX12 = [0xc400_0000, 0, 0],
        ScalarOffset 0..=6, Op 14..=21,
        Data 32..=39, Base 41..=47, CacheScope 50..=51, Hint 52..=54, DataFormat 55..=61, Offen 62, Idxen 63,
        Address 64..=71, Offset 72..=95;

    IMAGE_GFX6 = [0xf000_0000, 0],
        Channels 8..=11, Unorm 12, Glc 13, Dim 14, Tfe 16, Lwe 17, Op 18..=24, Slc 25,
        Address 32..=39, Data 40..=47, Base 48..=52 from 2, Sampler 53..=57 from 2, D16 63;
    IMAGE_GFX9 = [0xf000_0000, 0],
        Channels 8..=11, Unorm 12, Glc 13, Dim 14, A16 15, Tfe 16, Lwe 17, Op 18..=24, Slc 25,
        Address 32..=39, Data 40..=47, Base 48..=52 from 2, Sampler 53..=57 from 2, D16 63;
    IMAGE_GFX10 = [0xf000_0000, 0],
        Op 0 from 7, AddressWords 1..=2, Dim 3..=5, Dlc 7, Channels 8..=11, Unorm 12, Glc 13, Tfe 16, Lwe 17,
        Op 18..=24, Slc 25,
        Address 32..=39, Data 40..=47, Base 48..=52 from 2, Sampler 53..=57 from 2, A16 62, D16 63;
    IMAGE_GFX11 = [0xf000_0000, 0],
        AddressWords 0, Dim 2..=4, Unorm 7, Channels 8..=11, Slc 12, Dlc 13, Glc 14, A16 16, D16 17, Op 18..=25,
        Address 32..=39, Data 40..=47, Base 48..=52 from 2, Tfe 53, Lwe 54, Sampler 58..=62 from 2;
    IMAGE_GFX12 = [0xd000_0000, 0, 0],
        Dim 0..=2, D16 5, A16 6, Op 14..=21, Channels 22..=25,
        Data 32..=39, Base 41..=47, CacheScope 50..=51, Hint 52..=54, Tfe 55, MoreAddresses 56..=63 from 24,
        Address 64..=71, MoreAddresses 72..=95;
    SAMPLE = [0xe400_0000, 0, 0],
        Dim 0..=2, Tfe 3, D16 5, A16 6, Unorm 13, Op 14..=21, Channels 22..=25,
        Data 32..=39, Lwe 40, Base 41..=47, CacheScope 50..=51, Hint 52..=54, Sampler 55..=61,
        Address 64..=71, MoreAddresses 72..=95;

    VINTRP_GFX6 = [0xc800_0000], Data 0..=7, Immediate 8..=15, Op 16..=17, Dst 18..=25;
    // The attribute stands where VOP3 has its first source.
    INTERP16_GFX8 = [0xd000_0000, 0],
        Dst 0..=7, Abs 9, Abs 10 from 2, Clamp 15, Op 16..=25,
        Immediate 32..=37 from 2, Immediate 38..=39, Immediate 40 from 8,
        Src0 41..=49, Src2 50..=58, Omod 59..=60, Neg 62, Neg 63 from 2;
    VINTERP = [0xcd00_0000, 0],
        Dst 0..=7, WaitCount 8..=10, OpSel 11..=14, Clamp 15, Op 16..=22,
        Src0 32..=40, Src1 41..=49, Src2 50..=58, Neg 61..=63;
    LDS_DIRECT_GFX11 = [0xce00_0000], Dst 0..=7, Immediate 8..=15, WaitCount 16..=19, Op 20..=21;
    LDS_DIRECT_GFX12 = [0xce00_0000], Dst 0..=7, Immediate 8..=15, WaitCount 16..=19, Op 20..=21, SkipsSources 23;
    EXPORT_GFX6 = [0xf800_0000, 0],
        Channels 0..=3, Immediate 4..=9, Compressed 10, Done 11, ValidMask 12,
        Data 32..=39, Data1 40..=47, Data2 48..=55, Data3 56..=63;
    EXPORT_GFX11 = [0xf800_0000, 0],
        Channels 0..=3, Immediate 4..=9, Done 11, Op 13, Data 32..=39, Data1 40..=47, Data2 48..=55, Data3 56..=63;
}

const VOP3_GFX10: &Layout = &Layout { fixed: &[0xd400_0000, 0], ..*VOP3_GFX8 };
const VOP3B_GFX10: &Layout = &Layout { fixed: &[0xd400_0000, 0], ..*VOP3B_GFX8 };
const VOP3P_GFX10: &Layout = &Layout { fixed: &[0xcc00_0000, 0], ..*VOP3P_GFX9 };
const VINTRP_GFX8: &Layout = &Layout { fixed: &[0xd400_0000], ..*VINTRP_GFX6 };
const INTERP16_GFX10: &Layout = &Layout { fixed: &[0xd400_0000, 0], ..*INTERP16_GFX8 };
const EXPORT_GFX8: &Layout = &Layout { fixed: &[0xc400_0000, 0], ..*EXPORT_GFX6 };

/// The source code that announces a literal.
pub(crate) const LITERAL_CODE: u32 = 255;
/// The code of the first source that announces SDWA.
pub(crate) const SDWA_CODE: u32 = 249;
/// The code of the first source that announces DPP16.
pub(crate) const DPP16_CODE: u32 = 250;
/// The code of the first source that announces DPP8; the next code also fetches inactive lanes.
pub(crate) const DPP8_CODE: u32 = 233;
/// The bit of a source code that marks a vector register.
pub(crate) const VECTOR_BIT: u32 = 256;
/// The bit of a short form's VGPR number that, from gfx11 on, picks the high half of a 16-bit operand.
pub(crate) const HIGH_HALF_BIT: u32 = 128;

/// The formats of the flat family, by the value of their segment field.
pub(crate) const SEGMENTS: [Format; 3] = [Format::Flat, Format::Scratch, Format::Global];

/// The usual layout of a format, which is enough to find an instruction's opcode and length.
#[inline]
pub(crate) fn of_format(format: Format, generation: Generation) -> &'static Layout {
    let by_generation = |layouts: &[&'static Layout; 7]| layouts[generation as usize - 6];
    match format {
        Format::Sop1 => SOP1,
        Format::Sop2 => SOP2,
        Format::Sopk => SOPK,
        Format::Sopc => SOPC,
        Format::Sopp => SOPP,
        Format::Smem => {
            by_generation(&[SMRD, SMRD, SMEM_GFX8, SMEM_GFX9, SMEM_GFX10, SMEM_GFX11, SMEM_GFX12])
        }
        Format::Vop1 => VOP1,
        Format::Vop2 => VOP2,
        Format::Vopc => VOPC,
        Format::Vop3 if generation < Generation::Gfx8 => VOP3_GFX6,
        Format::Vop3 if generation < Generation::Gfx10 => VOP3_GFX8,
        Format::Vop3 => VOP3_GFX10,
        Format::Vop3p if generation < Generation::Gfx10 => VOP3P_GFX9,
        Format::Vop3p => VOP3P_GFX10,
        Format::Ds if matches!(generation, Generation::Gfx8 | Generation::Gfx9) => DS_GFX8,
        Format::Ds => DS_GFX6,
        Format::Flat | Format::Global | Format::Scratch => {
            by_generation(&[FLAT_GFX7, FLAT_GFX7, FLAT_GFX7, FLAT_GFX9, FLAT_GFX10, FLAT_GFX11, FLAT_GFX12])
        }
        Format::Buffer => by_generation(&[
            BUFFER_GFX6,
            BUFFER_GFX6,
            BUFFER_GFX8,
            BUFFER_GFX8,
            BUFFER_GFX10,
            BUFFER_GFX11,
            BUFFER_GFX12,
        ]),
        Format::TypedBuffer => by_generation(&[
            TYPED_GFX6,
            TYPED_GFX6,
            TYPED_GFX8,
            TYPED_GFX8,
            TYPED_GFX10,
            TYPED_GFX11,
            TYPED_GFX12,
        ]),
        Format::Image => by_generation(&[
            IMAGE_GFX6,
            IMAGE_GFX6,
            IMAGE_GFX6,
            IMAGE_GFX9,
            IMAGE_GFX10,
            IMAGE_GFX11,
            IMAGE_GFX12,
        ]),
        Format::Sample => SAMPLE,
        Format::Vintrp if matches!(generation, Generation::Gfx8 | Generation::Gfx9) => VINTRP_GFX8,
        Format::Vintrp => VINTRP_GFX6,
        Format::Vinterp => VINTERP,
        Format::LdsDirect if generation < Generation::Gfx12 => LDS_DIRECT_GFX11,
        Format::LdsDirect => LDS_DIRECT_GFX12,
        Format::Export => by_generation(&[
            EXPORT_GFX6,
            EXPORT_GFX6,
            EXPORT_GFX8,
            EXPORT_GFX8,
            EXPORT_GFX6,
            EXPORT_GFX11,
            EXPORT_GFX11,
        ]),
    }
}

/// The layout of an operation in a format.
#[inline]
pub(crate) fn of_operation(info: &Info, format: Format, generation: Generation) -> &'static Layout {
    match format {
        Format::Vop3 if info.specs[1].role == Role::CarryOut => match generation {
            Generation::Gfx6 | Generation::Gfx7 => VOP3B_GFX6,
            Generation::Gfx8 | Generation::Gfx9 => VOP3B_GFX8,
            _ => VOP3B_GFX10,
        },
        Format::Vop3 if info.has(Flags::ATTRIBUTE) && generation < Generation::Gfx10 => INTERP16_GFX8,
        Format::Vop3 if info.has(Flags::ATTRIBUTE) => INTERP16_GFX10,
        Format::Vop3p if info.has(Flags::MFMA) => MFMA,
        Format::Buffer if info.has(Flags::TYPED) => TYPED_GFX12,
        _ => of_format(format, generation),
    }
}

/// Whether the SDWA word has a place for a comparison's result.
pub(crate) fn sdwa_has_sdst(format: Format, target: &Target) -> bool {
    format == Format::Vopc && target.has(Features::GFX9_PLUS)
}

/// The layout of the SDWA word.
pub(crate) fn sdwa(format: Format, target: &Target) -> &'static Layout {
    if sdwa_has_sdst(format, target) { SDWA_COMPARE } else { SDWA }
}

/// The opcode field of an operation in `format`, which is that of `encoding` or its long form.
#[inline]
pub(crate) fn opcode_number(encoding: Numbered, format: Format, generation: Generation) -> u32 {
    let base = match encoding.format {
        _ if format == encoding.format => 0,
        Format::Vop1 if matches!(generation, Generation::Gfx8 | Generation::Gfx9) => 0x140,
        Format::Vop1 => 0x180,
        Format::Vop2 => 0x100,
        _ => 0,
    };
    base + u32::from(encoding.number)
}

/// The bits of an offset field; a negative offset is cut to these.
pub(crate) fn offset_mask(layout: &Layout) -> u32 {
    layout.slots.iter().find(|slot| slot.field == Field::Offset).map_or(0, |slot| slot.mask)
}
