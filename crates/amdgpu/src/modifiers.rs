//! How machine IR packs an instruction's modifiers into one word.

use wavelift_isa::{
    self as isa, Cache, Control, Dim, ExportFlags, Fill, Flags, Format, Image, ImageFlags, ModifierFlags,
    Opcode as Isa, OutputModifier, Scope, Select, Unit,
};
use wavelift_isel::FormatAccess;
use wavelift_isel::rule::Field;
use wavelift_mir::Modifiers;

pub(crate) const NEG_SHIFT: u32 = 0;
pub(crate) const ABS_SHIFT: u32 = 3;
/// The bits of [`ModifierFlags`], in their own order.
const FLAGS_SHIFT: u32 = 6;
pub(crate) const OP_SEL_SHIFT: u32 = 10;
const CACHE_SHIFT: u32 = 14;
/// Arithmetic has no cache policy, and keeps its output modifier there.
const OMOD_SHIFT: u32 = CACHE_SHIFT;
const CBSZ_SHIFT: u32 = 22;
const ABID_SHIFT: u32 = 25;
const BLGP_SHIFT: u32 = 29;
/// Other instructions than MFMA use its bits for SDWA: whether it is on, and the part of the first source.
const SDWA_SHIFT: u32 = CBSZ_SHIFT;
const SDWA_PART_SHIFT: u32 = SDWA_SHIFT + 1;
/// Whether that part is widened with its sign, and whether it is of the second source instead.
const SDWA_SIGNED_SHIFT: u32 = SDWA_PART_SHIFT + 3;
const SDWA_SECOND_SHIFT: u32 = SDWA_SIGNED_SHIFT + 1;
/// A formatted buffer access uses them for its format, and for whether it has a status.
const FORMAT_SHIFT: u32 = CBSZ_SHIFT;
const STATUS_SHIFT: u32 = FORMAT_SHIFT + 7;

/// Packed arithmetic uses them for the sources whose low half feeds the high result, and mixed precision for
/// those that are halves.
const LOW_TO_HIGH_SHIFT: u32 = CBSZ_SHIFT;

/// The value of [`field::HALVES_A`] and its kin: whether the high half feeds each result, and whether negated.
pub(crate) fn pack_halves([low, high]: [bool; 2], negated: bool) -> u32 {
    u32::from(negated) << NEG_SHIFT | u32::from(low) << OP_SEL_SHIFT | u32::from(!high) << LOW_TO_HIGH_SHIFT
}

/// The same for a source of a mixed-precision instruction that is a half.
pub(crate) fn pack_widened(is_high: bool) -> u32 {
    u32::from(is_high) << OP_SEL_SHIFT | 1 << LOW_TO_HIGH_SHIFT
}

const fn flag(flag: ModifierFlags) -> Field {
    Field::Bits(FLAGS_SHIFT + flag.bits().ilog2())
}

const fn export(flag: ExportFlags) -> Field {
    Field::Bits(CBSZ_SHIFT + flag.bits().ilog2())
}

/// The fields that rules can set.
pub(crate) mod field {
    use super::*;

    pub const SIGNED_A: Field = Field::Bits(NEG_SHIFT);
    pub const SIGNED_B: Field = Field::Bits(NEG_SHIFT + 1);
    pub const OP_SEL: Field = Field::Bits(OP_SEL_SHIFT);
    pub const RESULT_BYTE: Field = Field::Bits(OP_SEL_SHIFT + 2);
    pub const RESULT_HALF: Field = Field::Bits(OP_SEL_SHIFT + 3);
    pub const CBSZ: Field = Field::Bits(CBSZ_SHIFT);
    pub const ABID: Field = Field::Bits(ABID_SHIFT);
    pub const BLGP: Field = Field::Bits(BLGP_SHIFT);
    pub const SDWA: Field = Field::Bits(SDWA_SHIFT);
    /// Bytes are 0 to 3, and words 4 and 5.
    pub const SDWA_PART: Field = Field::Bits(SDWA_PART_SHIFT);
    pub const SDWA_SIGNED: Field = Field::Bits(SDWA_SIGNED_SHIFT);
    pub const SDWA_SECOND: Field = Field::Bits(SDWA_SECOND_SHIFT);
    pub const OMOD: Field = Field::Bits(OMOD_SHIFT);
    pub const HALVES_A: Field = Field::Bits(0);
    pub const HALVES_B: Field = Field::Bits(1);
    pub const HALVES_C: Field = Field::Bits(2);
    pub const OFFSET: Field = Field::Offset;
    pub const TRUTH_TABLE: Field = Field::Bits(CBSZ_SHIFT);
    pub const CLAMP: Field = flag(ModifierFlags::CLAMP);
    pub const OFFEN: Field = flag(ModifierFlags::OFFEN);
    pub const OFFEN_IDXEN: Field = OFFEN;
    pub const ADDR64: Field = flag(ModifierFlags::ADDR64);
    pub const DONE: Field = export(ExportFlags::DONE);
    pub const COMPRESSED: Field = export(ExportFlags::COMPRESSED);
    pub const VALID_MASK: Field = export(ExportFlags::VALID_MASK);
    pub const CACHE: Field = Field::Bits(CACHE_SHIFT);
}

/// Where each part of the cache policy starts in [`field::CACHE`].
pub(crate) mod cache {
    pub const GLC: u32 = 0;
    pub const SLC: u32 = 1;
    pub const DLC: u32 = 2;
    pub const HINT: u32 = 3;
    pub const SCOPE: u32 = 6;
}

fn unpack_cache(bits: u8) -> Cache {
    let scope = [Scope::Cu, Scope::Se, Scope::Device, Scope::System][usize::from(bits >> cache::SCOPE)];
    let single = |at: u32, bit: Cache| if bits >> at & 1 != 0 { bit } else { Cache::NONE };
    let singles =
        single(cache::GLC, Cache::GLC) | single(cache::SLC, Cache::SLC) | single(cache::DLC, Cache::DLC);
    singles | Cache::from_hint(bits >> cache::HINT) | Cache::from_scope(scope)
}

/// An image instruction has no offset, so that is where its own modifiers go.
pub(crate) fn pack_image(image: Image, cache: u32) -> Modifiers {
    let offset = i32::from_le_bytes([image.dmask, image.dim as u8, image.flags.bits(), 0]);
    Modifiers { offset, bits: cache << CACHE_SHIFT, ..Modifiers::default() }
}

pub(crate) fn pack_formatted(access: &FormatAccess, cache: u32) -> Modifiers {
    let bits = access.form << (FLAGS_SHIFT + ModifierFlags::OFFEN.bits().ilog2())
        | cache << CACHE_SHIFT
        | (access.format.unwrap_or(0) as u32 & 0x7f) << FORMAT_SHIFT
        | u32::from(access.status) << STATUS_SHIFT;
    Modifiers { offset: access.offset as i32, bits, ..Modifiers::default() }
}

#[inline]
pub(crate) fn is_sdwa(opcode: Isa, modifiers: Modifiers) -> bool {
    modifiers.bits >> SDWA_SHIFT != 0 && matches!(unpack(opcode, modifiers).control, Control::Sdwa { .. })
}

pub(crate) fn unpack(opcode: Isa, modifiers: Modifiers) -> isa::Modifiers {
    let bits = |shift: u32, width: u32| (modifiers.bits >> shift & ((1 << width) - 1)) as u8;
    if opcode.info().format == Format::Image {
        let [dmask, dim, flags, _] = modifiers.offset.to_le_bytes();
        let image = Image {
            dmask,
            dim: Dim::ALL[usize::from(dim & 7)],
            flags: ImageFlags::from_bits_truncate(flags),
        };
        let cache = unpack_cache(bits(CACHE_SHIFT, 8));
        return isa::Modifiers { cache, control: Control::Image(image), ..isa::Modifiers::NONE };
    }
    let is_packed =
        opcode.info().flags & (Flags::PACKED | Flags::DOT | Flags::WMMA | Flags::MFMA) == Flags::PACKED;
    let selects_halves = is_packed || opcode.info().has(Flags::MIX);
    let has_two_offsets = opcode.info().has(Flags::TWO_ADDRESSES);
    let control = if has_two_offsets {
        Control::Offsets((modifiers.offset as u16).to_le_bytes())
    } else if modifiers.bits >> CBSZ_SHIFT == 0 || selects_halves {
        Control::None
    } else if opcode.info().has(Flags::TRUTH_TABLE) {
        Control::TruthTable(bits(CBSZ_SHIFT, 8))
    } else if opcode.info().has(Flags::FORMATTED) {
        Control::Formatted { format: bits(FORMAT_SHIFT, 7), tfe: bits(STATUS_SHIFT, 1) != 0 }
    } else if opcode.info().has(Flags::MFMA) {
        Control::Matrix { cbsz: bits(CBSZ_SHIFT, 3), abid: bits(ABID_SHIFT, 4), blgp: bits(BLGP_SHIFT, 3) }
    } else if opcode.info().format == Format::Export {
        Control::Export(ExportFlags::from_bits_retain(bits(CBSZ_SHIFT, 3)))
    } else {
        let part = bits(SDWA_PART_SHIFT, 3);
        let source = if part < 4 { Select::byte(part) } else { Select::word(part) };
        let mut sources = [Select::DWORD; 2];
        sources[usize::from(bits(SDWA_SECOND_SHIFT, 1))] =
            source.with_fill([Fill::Zero, Fill::Sign][usize::from(bits(SDWA_SIGNED_SHIFT, 1))]);
        Control::Sdwa { dst: Select::DWORD, sources }
    };
    let (cache, omod) = match opcode.info().unit() {
        Unit::Valu => (Cache::NONE, OutputModifier::ALL[usize::from(bits(OMOD_SHIFT, 2))]),
        _ => (unpack_cache(bits(CACHE_SHIFT, 8)), OutputModifier::None),
    };
    isa::Modifiers {
        offset: if has_two_offsets { 0 } else { modifiers.offset },
        neg: bits(NEG_SHIFT, 3),
        neg_hi: if is_packed { bits(NEG_SHIFT, 3) } else { 0 },
        op_sel_hi_flipped: if selects_halves { bits(LOW_TO_HIGH_SHIFT, 3) } else { 0 },
        abs: bits(ABS_SHIFT, 3),
        flags: ModifierFlags::from_bits_retain(bits(FLAGS_SHIFT, 4)),
        op_sel: bits(OP_SEL_SHIFT, 4),
        cache,
        omod,
        control,
    }
}
