//! How machine IR packs an instruction's modifiers into one word.

use wavelift_isa::{self as isa, Cache, Control, Flags, ModifierFlags, Opcode as Isa};
use wavelift_isel::rule::Field;
use wavelift_mir::Modifiers;

pub(crate) const NEG_SHIFT: u32 = 0;
pub(crate) const ABS_SHIFT: u32 = 3;
/// The bits of [`ModifierFlags`], in their own order.
const FLAGS_SHIFT: u32 = 6;
const OP_SEL_SHIFT: u32 = 10;
const CACHE_SHIFT: u32 = 14;
const CBSZ_SHIFT: u32 = 22;
const ABID_SHIFT: u32 = 25;
const BLGP_SHIFT: u32 = 29;

const fn flag(flag: ModifierFlags) -> Field {
    Field::Bits(FLAGS_SHIFT + flag.bits().ilog2())
}

/// The fields that rules can set.
pub(crate) mod field {
    use super::{Field, ModifierFlags, flag};

    pub const OFFSET: Field = Field::Offset;
    pub const CLAMP: Field = flag(ModifierFlags::CLAMP);
    pub const OFFEN: Field = flag(ModifierFlags::OFFEN);
}

pub(crate) fn unpack(opcode: Isa, modifiers: Modifiers) -> isa::Modifiers {
    let bits = |shift: u32, width: u32| (modifiers.bits >> shift & ((1 << width) - 1)) as u8;
    let matrix =
        Control::Matrix { cbsz: bits(CBSZ_SHIFT, 3), abid: bits(ABID_SHIFT, 4), blgp: bits(BLGP_SHIFT, 3) };
    isa::Modifiers {
        offset: modifiers.offset,
        neg: bits(NEG_SHIFT, 3),
        abs: bits(ABS_SHIFT, 3),
        flags: ModifierFlags::from_bits_retain(bits(FLAGS_SHIFT, 4)),
        op_sel: bits(OP_SEL_SHIFT, 4),
        cache: Cache::from_hint(bits(CACHE_SHIFT, 3)),
        control: if modifiers.bits >> CBSZ_SHIFT != 0 && opcode.info().has(Flags::MFMA) {
            matrix
        } else {
            Control::None
        },
        ..isa::Modifiers::NONE
    }
}
