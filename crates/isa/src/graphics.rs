//! The immediate operands and the modifiers of exports and interpolation.

use std::fmt;

use crate::{Features, Target};

bitflags::bitflags! {
    /// The modifiers of an export.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct ExportFlags: u8 {
        /// It is the last of its kind.
        const DONE = 1 << 0;
        /// The first two sources hold two 16-bit channels each, and the others are `Off` (before gfx11).
        const COMPRESSED = 1 << 1;
        /// EXEC says which pixels are alive (before gfx11, which always takes it so).
        const VALID_MASK = 1 << 2;
    }
}

/// Where an export goes: the first operand of `EXP`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ExportTarget(pub u8);

impl ExportTarget {
    /// The first of eight colour targets.
    pub const MRT0: Self = Self(0);
    /// Depth, stencil and the sample mask.
    pub const MRTZ: Self = Self(8);
    /// Nowhere (before gfx11).
    pub const NULL: Self = Self(9);
    /// The first of four positions, or from gfx10 on of five.
    pub const POS0: Self = Self(12);
    /// A primitive's connectivity (from gfx10 on).
    pub const PRIM: Self = Self(20);
    /// The first of two sources of dual-source blending (from gfx11 on).
    pub const DUAL_SOURCE0: Self = Self(21);
    /// The first of 32 parameters (before gfx11).
    pub const PARAM0: Self = Self(32);

    /// Whether the processor has this target.
    pub const fn exists(self, target: &Target) -> bool {
        match self.0 {
            0..=8 | 12..=15 => true,
            9 | 32..=63 => target.has(Features::BEFORE_GFX11),
            16 | 20 => target.has(Features::GFX10_PLUS),
            21 | 22 => target.has(Features::GFX11_PLUS),
            _ => false,
        }
    }
}

impl fmt::Display for ExportTarget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            number @ 0..=7 => write!(f, "mrt{number}"),
            8 => f.write_str("mrtz"),
            9 => f.write_str("null"),
            number @ 12..=16 => write!(f, "pos{}", number - Self::POS0.0),
            20 => f.write_str("prim"),
            number @ (21 | 22) => write!(f, "dual_src_blend{}", number - Self::DUAL_SOURCE0.0),
            number @ 32..=63 => write!(f, "param{}", number - Self::PARAM0.0),
            number => write!(f, "invalid_target_{number}"),
        }
    }
}

/// The part of a primitive's parameters that an interpolation reads: its immediate operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Attribute {
    /// The attribute, up to [`Self::LAST`].
    pub index: u8,
    /// Its channel, 0 to 3.
    pub channel: u8,
    /// Whether a 16-bit interpolation reads the high half.
    pub high: bool,
}

impl Attribute {
    /// The highest attribute.
    pub const LAST: u8 = 32;

    /// The operand's bits.
    pub const fn pack(self) -> u16 {
        (self.high as u16) << 8 | (self.index as u16) << 2 | self.channel as u16
    }

    /// The reverse of [`pack`](Self::pack).
    pub const fn unpack(bits: u16) -> Self {
        Self { index: bits as u8 >> 2, channel: bits as u8 & 3, high: bits >> 8 != 0 }
    }
}
