//! Everything about an instruction besides its opcode and operands.

use std::ops::BitOr;

use crate::{ExportFlags, Image};

/// The optional parts of an instruction. The default is the plain operation for every opcode.
///
/// In the masks, bit `i` belongs to the `i`th source, counting from the first use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
// In this order, the eight bytes after the offset are compared as one word.
#[repr(C)]
pub struct Modifiers {
    /// The immediate offset of a memory access in bytes, or the pattern of `ds_swizzle_b32`.
    pub offset: i32,
    /// The cache policy of a memory access.
    pub cache: Cache,
    /// The modifiers that are on or off.
    pub flags: ModifierFlags,
    /// The sources to negate, after `abs`; for a packed operation, in the low result (`neg_lo`). The `iu8`
    /// and `iu4` operations read it as "signed".
    pub neg: u8,
    /// The sources to take the magnitude of.
    pub abs: u8,
    /// The sources of a packed operation to negate in the high result.
    pub neg_hi: u8,
    /// The sources to read the high half of, and [`Self::OP_SEL_DST`] to write the high half of the result;
    /// this is also how `v0.h` is held. For a packed operation, the sources whose high half feeds the low
    /// result.
    pub op_sel: u8,
    /// The bits in which `op_sel_hi` differs from its default: for a packed operation the sources whose
    /// low half feeds the high result, and for a mixed-precision one the sources that are f16.
    /// [`Inst::op_sel_hi`](crate::Inst::op_sel_hi) gives the hardware's value.
    pub op_sel_hi_flipped: u8,
    /// The factor applied to a float result.
    pub omod: OutputModifier,
    /// The modifiers that exclude each other.
    pub control: Control,
}

impl Modifiers {
    /// The bit of `op_sel` that belongs to the result.
    pub const OP_SEL_DST: u8 = 8;

    /// No modifiers, for use in constants.
    pub const NONE: Self = Self {
        offset: 0,
        cache: Cache::NONE,
        flags: ModifierFlags::empty(),
        neg: 0,
        abs: 0,
        neg_hi: 0,
        op_sel: 0,
        op_sel_hi_flipped: 0,
        omod: OutputModifier::None,
        control: Control::None,
    };

    /// Whether these are [`Self::NONE`].
    #[inline]
    pub fn is_none(&self) -> bool {
        self.offset == 0 && self.switches() == 0 && matches!(self.control, Control::None)
    }

    /// All but the offset and the control, as one word.
    #[inline]
    pub(crate) fn switches(&self) -> u64 {
        let Self { cache, flags, neg, abs, neg_hi, op_sel, op_sel_hi_flipped, omod, offset: _, control: _ } =
            *self;
        u64::from_le_bytes([cache.0, flags.bits(), neg, abs, neg_hi, op_sel, op_sel_hi_flipped, omod as u8])
    }

    /// Whether all of `flags` are on.
    pub const fn has(&self, flags: ModifierFlags) -> bool {
        self.flags.contains(flags)
    }

    /// These modifiers with `flags` on too.
    pub const fn with(self, flags: ModifierFlags) -> Self {
        Self { flags: self.flags.union(flags), ..self }
    }

    /// Exchanges the modifiers of the first two sources.
    pub fn swap_sources(&mut self) {
        for mask in
            [&mut self.neg, &mut self.abs, &mut self.neg_hi, &mut self.op_sel, &mut self.op_sel_hi_flipped]
        {
            *mask = *mask & !3 | (*mask & 1) << 1 | *mask >> 1 & 1;
        }
        if let Control::Sdwa { sources, .. } = &mut self.control {
            sources.swap(0, 1);
        }
    }
}

bitflags::bitflags! {
    /// The modifiers that are on or off.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct ModifierFlags: u8 {
        /// A float result is clamped to 0..1, an integer result saturates.
        const CLAMP = 1 << 0;
        /// A buffer access adds a byte offset from its address operand.
        const OFFEN = 1 << 1;
        /// A buffer access takes an index from its address operand, before any offset.
        const IDXEN = 1 << 2;
        /// A buffer access adds a 64-bit address from its address operand (gfx6 and gfx7).
        const ADDR64 = 1 << 3;
        /// A DS access goes to the global data share.
        const GDS = 1 << 4;
        /// DPP16 reads 0 from an invalid lane instead of leaving the result unwritten.
        const BOUND_CTRL = 1 << 5;
        /// DPP reads inactive lanes too (from gfx10 on).
        const FETCH_INACTIVE = 1 << 6;
        /// A flat access is known to reach global memory, so no LDS counter need be waited on. Not encoded.
        const GLOBAL_ONLY = 1 << 7;
    }
}

/// The factor applied to a float result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum OutputModifier {
    /// 1.
    #[default]
    None,
    /// 2.
    Mul2,
    /// 4.
    Mul4,
    /// 0.5.
    Div2,
}

impl OutputModifier {
    /// Every factor, in the order of the hardware's numbers.
    pub const ALL: [Self; 4] = [Self::None, Self::Mul2, Self::Mul4, Self::Div2];
}

/// The cache policy of a memory access: single bits before gfx12, a hint and a scope on it. Parts combine
/// with `|`.
///
/// The bit that makes an atomic return its old value belongs to the `_RTN` opcodes and is never set here.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Cache(u8);

/// How far a gfx12 access is coherent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Scope {
    /// The compute unit.
    Cu,
    /// The shader engine.
    Se,
    /// The device.
    Device,
    /// The system.
    System,
}

impl Cache {
    /// The default policy.
    pub const NONE: Self = Self(0);
    /// `glc`.
    pub const GLC: Self = Self(1);
    /// `slc`.
    pub const SLC: Self = Self(2);
    /// `dlc`, on gfx10 and gfx11.
    pub const DLC: Self = Self(4);
    /// `sc0`, the name of `glc` on gfx942 and gfx950.
    pub const SC0: Self = Self::GLC;
    /// `nt`, the name of `slc` on gfx942 and gfx950.
    pub const NT: Self = Self::SLC;
    /// `sc1`, which gfx942 and gfx950 have instead of `dlc`.
    pub const SC1: Self = Self::DLC;
    /// gfx12's non-temporal hint for loads and stores.
    pub const TH_NT: Self = Self::from_hint(1);
    /// gfx12's non-temporal hint for atomics.
    pub const TH_ATOMIC_NT: Self = Self::from_hint(2);

    /// gfx12's temporal hint (`th`), 0 to 7.
    pub const fn from_hint(hint: u8) -> Self {
        Self((hint & 7) << 3)
    }

    /// gfx12's `scope`.
    pub const fn from_scope(scope: Scope) -> Self {
        Self((scope as u8) << 6)
    }

    /// The temporal hint.
    pub const fn hint(self) -> u8 {
        self.0 >> 3 & 7
    }

    /// The scope.
    pub const fn scope(self) -> Scope {
        [Scope::Cu, Scope::Se, Scope::Device, Scope::System][self.0 as usize >> 6]
    }

    /// Whether every bit of `other` is set.
    pub const fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    /// The bits of both.
    pub const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// This policy with the bits of `other` cleared.
    pub const fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl BitOr for Cache {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.union(other)
    }
}

/// The modifiers that exclude each other. The first three choose the SDWA and DPP encodings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Control {
    /// None of them.
    #[default]
    None,
    /// Sub-dword addressing (gfx8 to gfx10), in the short form only.
    Sdwa {
        /// Where the result goes.
        dst: Select,
        /// What is read of the first two sources.
        sources: [Select; 2],
    },
    /// The first source comes from another lane. Before gfx11, in the short form only.
    Dpp16 {
        /// Which lane.
        lanes: Dpp,
        /// The rows of 16 lanes that are written.
        row_mask: u8,
        /// The banks of 4 lanes in each row that are written.
        bank_mask: u8,
    },
    /// The first source comes from another lane of its group of 8: a little-endian number with three bits
    /// for each lane.
    Dpp8([u8; 3]),
    /// The two offsets of a two-address DS access, in elements or, for `stride64`, in 64s of them.
    Offsets([u8; 2]),
    /// The broadcasts of an MFMA. For f64 on gfx942 and gfx950 `blgp` negates sources; for `f8f6f4`, `cbsz`
    /// and `blgp` give the formats of A and B.
    Matrix {
        /// Log2 of the number of blocks that share one block of A.
        cbsz: u8,
        /// The block of A that they share.
        abid: u8,
        /// The lane group pattern of B.
        blgp: u8,
    },
    /// The truth table of `v_bitop3_*`.
    TruthTable(u8),
    /// The modifiers that every image instruction has.
    Image(Image),
    /// The modifiers of a formatted buffer access.
    Formatted {
        /// The format of a typed access, in the processor's own numbering.
        format: u8,
        /// Whether a dword after the result is written if the memory is not resident.
        tfe: bool,
    },
    /// The modifiers of an export.
    Export(ExportFlags),
    /// What an interpolation or a parameter load from gfx11 on need not wait for. Without it they wait for all.
    Waits {
        /// The parameter loads (`wait_exp`) or the VALU results (`wait_vdst`) that may be outstanding.
        count: u8,
        /// On gfx12, whether a parameter load goes ahead while memory accesses still read their sources.
        skips_sources: bool,
    },
}

/// A byte, word or all of a register in SDWA, and what becomes of the other bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Select(u8);

/// What an SDWA [`Select`] does with the bits outside its part.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fill {
    /// They are zero.
    Zero,
    /// Those above copy the sign, those below are zero.
    Sign,
    /// A result leaves them as they were.
    Preserve,
}

impl Select {
    /// The whole register.
    pub const DWORD: Self = Self(6);

    /// Byte 0 to 3, zero-filled.
    pub const fn byte(number: u8) -> Self {
        Self(number & 3)
    }

    /// Word 0 or 1, zero-filled.
    pub const fn word(number: u8) -> Self {
        Self(4 + (number & 1))
    }

    /// The bits of the SDWA word: the part, and above it the fill.
    pub(crate) const fn code(self) -> u8 {
        self.0
    }

    pub(crate) fn from_code(code: u8) -> Option<Self> {
        (code & 7 <= Self::DWORD.0 && code >> 3 <= Fill::Preserve as u8).then_some(Self(code))
    }

    /// The same part with another fill.
    pub const fn with_fill(self, fill: Fill) -> Self {
        Self(self.part() | (fill as u8) << 3)
    }

    /// The hardware's number for the part: bytes 0 to 3, words 4 and 5, and 6 for the dword.
    pub const fn part(self) -> u8 {
        self.0 & 7
    }

    /// The part's lowest bit and its width.
    pub const fn bits(self) -> (u32, u32) {
        match self.part() as u32 {
            byte @ 0..4 => (byte * 8, 8),
            word @ 4..6 => ((word - 4) * 16, 16),
            _ => (0, 32),
        }
    }

    /// The fill.
    pub const fn fill(self) -> Fill {
        match self.0 >> 3 {
            0 => Fill::Zero,
            1 => Fill::Sign,
            _ => Fill::Preserve,
        }
    }
}

/// The lane that DPP16 reads from. A row is 16 lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dpp {
    /// A lane of the same quad: two bits for each of its lanes.
    QuadPerm(u8),
    /// The lane 1 to 15 above, within the row.
    RowShl(u8),
    /// The lane 1 to 15 below, within the row.
    RowShr(u8),
    /// The lane 1 to 15 below, wrapping within the row.
    RowRor(u8),
    /// The next lane of the wave (before gfx10).
    WaveShl,
    /// The next lane of the wave, wrapping (before gfx10).
    WaveRol,
    /// The previous lane of the wave (before gfx10).
    WaveShr,
    /// The previous lane of the wave, wrapping (before gfx10).
    WaveRor,
    /// The row reversed.
    RowMirror,
    /// Each half row reversed.
    RowHalfMirror,
    /// The last lane of the previous row (before gfx10).
    RowBcast15,
    /// Lane 31, for rows 2 and 3 (before gfx10).
    RowBcast31,
    /// One lane of the row (from gfx10 on; `row_newbcast` on gfx90a, gfx942 and gfx950).
    RowShare(u8),
    /// The lane whose number in the row differs in these bits (from gfx10 on).
    RowXmask(u8),
}

const _: () = assert!(size_of::<Modifiers>() == 16);
