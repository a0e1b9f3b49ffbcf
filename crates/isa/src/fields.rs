//! The numbers in an instruction, apart from where a format puts them.
//!
//! The encoder fills in [`Fields`] and packs them by a [`Layout`]; the decoder does the reverse with the
//! same layout. Each side removes what it uses, so a value left over is an error, never a dropped bit.

use std::ops::{Index, IndexMut};

use crate::{Features, Flags, Format, Info, Role, Target};

macro_rules! fields {
    ($($field:ident $name:literal)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Field {
            $($field),*
        }

        const NAMES: &[&str] = &[$($name),*];
    };
}

fields! {
    Op "opcode" Dst "dst" CarryOut "sdst" Src0 "src0" Src1 "src1" Src2 "src2" Immediate "simm16"
    Address "vaddr" Data "vdata" Data1 "data1" Base "sbase" ScalarOffset "soffset" Offset "offset"
    HasImmediate "imm" HasScalarOffset "soe" HasAddress "sve" Offen "offen" Idxen "idxen" Addr64 "addr64"
    Segment "seg" Gds "gds" Lds "lds" Glc "glc" Slc "slc" Dlc "dlc or sc1" Hint "th" CacheScope "scope"
    Abs "abs" Neg "neg" NegHi "neg_hi" OpSel "op_sel" OpSelHi "op_sel_hi" Clamp "clamp" Omod "omod"
    AccData "AGPR data" AccSources "AGPR source" Cbsz "cbsz" Abid "abid" Blgp "blgp"
    ExtendedSrc0 "src0" Lanes "dpp" RowMask "row_mask" BankMask "bank_mask" BoundCtrl "bound_ctrl"
    FetchInactive "fi" DstSelect "dst_sel" Src0Select "src0_sel" Src1Select "src1_sel" HasSdst "sdst"
    Data2 "vsrc2" Data3 "vsrc3" Sampler "ssamp" Channels "dmask" Dim "dim" Unorm "unorm" A16 "a16" D16 "d16"
    Tfe "tfe" Lwe "lwe" AddressWords "nsa" MoreAddresses "vaddr1" DataFormat "format"
    Done "done" Compressed "compr" ValidMask "vm" WaitCount "wait" SkipsSources "wait_vm_vsrc"
}

impl Field {
    /// The field that holds an operand, if any does.
    #[inline]
    pub(crate) fn of(role: Role, info: &Info, target: &Target) -> Option<Self> {
        let exchanged = || info.has(Flags::COMPARES) && target.has(Features::BEFORE_GFX11);
        Some(match role {
            Role::Dst if matches!(info.format, Format::Buffer | Format::Image) => Self::Data,
            Role::Src0 if info.format == Format::Sopk => Self::Dst,
            Role::Data if exchanged() => Self::Data1,
            Role::Data1 if exchanged() => Self::Data,
            Role::Dst => Self::Dst,
            Role::CarryOut => Self::CarryOut,
            Role::Src0 => Self::Src0,
            Role::Src1 => Self::Src1,
            Role::Src2 | Role::Index => Self::Src2,
            Role::Address => Self::Address,
            Role::Data => Self::Data,
            Role::Data1 => Self::Data1,
            Role::Data2 => Self::Data2,
            Role::Data3 => Self::Data3,
            Role::Base => Self::Base,
            Role::Sampler => Self::Sampler,
            Role::ScalarOffset => Self::ScalarOffset,
            Role::Immediate => Self::Immediate,
            Role::Literal | Role::Implied => return None,
        })
    }
}

/// A value for every field; 0 for those not in use.
pub(crate) struct Fields([u32; NAMES.len()]);

impl Fields {
    pub(crate) const fn new() -> Self {
        Self([0; NAMES.len()])
    }

    /// Removes a field's value.
    #[inline]
    pub(crate) fn take(&mut self, field: Field) -> u32 {
        std::mem::take(&mut self[field])
    }

    /// The name of a field that still has a value.
    #[inline]
    pub(crate) fn leftover(&self) -> Option<&'static str> {
        // There is hardly ever one, and looking at all at once is quicker than a search.
        let has_any = self.0.iter().fold(0, |all, value| all | value) != 0;
        has_any.then(|| self.0.iter().position(|&value| value != 0)).flatten().map(|index| NAMES[index])
    }
}

impl Index<Field> for Fields {
    type Output = u32;

    fn index(&self, field: Field) -> &u32 {
        &self.0[field as usize]
    }
}

impl IndexMut<Field> for Fields {
    fn index_mut(&mut self, field: Field) -> &mut u32 {
        &mut self.0[field as usize]
    }
}

/// Where some bits of a field lie in an instruction. It never straddles two words.
#[derive(Clone, Copy)]
pub(crate) struct Slot {
    pub(crate) field: Field,
    /// The lowest bit of the field's value that goes here.
    pub(crate) from: u8,
    /// The lowest bit of the instruction that it takes.
    pub(crate) at: u8,
    pub(crate) mask: u32,
}

impl Slot {
    #[inline(always)]
    pub(crate) fn pack(self, fields: &mut Fields, words: &mut [u32; 3]) {
        let value = &mut fields[self.field];
        words[usize::from(self.at / 32)] |= (*value >> self.from & self.mask) << (self.at % 32);
        *value &= !(self.mask << self.from);
    }
}

/// Where the whole of a field lies.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    /// The bits of the field's value that are kept.
    mask: u32,
    rotation: u8,
    word: u8,
}

/// The fields up to this one have their [`Place`] worked out.
const PLACED: usize = Field::Offset as usize + 1;

impl Place {
    /// It keeps no bit.
    pub(crate) const NOWHERE: Self = Self { mask: 0, rotation: 0, word: 0 };

    /// By field, the places of those that have exactly one of `slots`.
    pub(crate) const fn of_fields(mut slots: &[Slot]) -> [Self; PLACED] {
        let (mut places, mut is_seen) = ([Self::NOWHERE; PLACED], [false; PLACED]);
        while let [Slot { field, from, at, mask }, rest @ ..] = slots {
            let (index, rotation) = (*field as usize, at.wrapping_sub(*from) % 32);
            if index < PLACED {
                let whole = Self { mask: *mask << *from, rotation, word: *at / 32 };
                places[index] = if is_seen[index] { Self::NOWHERE } else { whole };
                is_seen[index] = true;
            }
            slots = rest;
        }
        places
    }

    #[inline(always)]
    pub(crate) fn put(self, value: u32, words: &mut [u32; 4]) {
        words[usize::from(self.word % 4)] |= (value & self.mask).rotate_left(self.rotation.into());
    }

    pub(crate) fn clear(self, words: &mut [u32; 4]) {
        words[usize::from(self.word % 4)] &= !self.mask.rotate_left(self.rotation.into());
    }
}

/// The bits of one format on some generations.
pub(crate) struct Layout {
    /// The bits that are the same in every instruction, for each word.
    pub(crate) fixed: &'static [u32],
    pub(crate) slots: &'static [Slot],
    pub(crate) places: [Place; PLACED],
    /// Does [`Slot::pack`] for each slot. It is made for each layout, so that the shifts and masks are constants.
    pub(crate) packer: fn(&mut Fields, &mut [u32; 3]),
}

impl Layout {
    /// The place of the opcode, the offset or a usual operand, if it is in one piece.
    #[inline]
    pub(crate) fn place(&self, field: Field) -> Option<Place> {
        self.places.get(field as usize).copied().filter(|place| place.mask != 0)
    }

    /// Takes the bits that the layout has a place for out of `fields`, and gives the words that they make.
    #[inline]
    pub(crate) fn pack(&self, fields: &mut Fields) -> [u32; 3] {
        let mut words = std::array::from_fn(|i| self.fixed.get(i).copied().unwrap_or(0));
        (self.packer)(fields, &mut words);
        words
    }

    /// Adds the fields in `words`, which are the layout's length, and says whether the other bits are right.
    pub(crate) fn unpack(&self, words: &[u32], fields: &mut Fields) -> bool {
        let mut covered = [0; 3];
        for slot in self.slots {
            let word = usize::from(slot.at / 32);
            fields[slot.field] |= (words[word] >> (slot.at % 32) & slot.mask) << slot.from;
            covered[word] |= slot.mask << (slot.at % 32);
        }
        words.iter().zip(covered).zip(self.fixed).all(|((word, covered), fixed)| word & !covered == *fixed)
    }

    /// The opcode number in `words`, unless they end before it.
    pub(crate) fn opcode_number(&self, words: &[u32]) -> Option<u32> {
        let part = |slot: &Slot| {
            Some((words.get(usize::from(slot.at / 32))? >> (slot.at % 32) & slot.mask) << slot.from)
        };
        self.slots.iter().filter(|slot| slot.field == Field::Op).map(part).sum()
    }
}
