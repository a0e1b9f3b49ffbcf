//! Physical registers, in one numbering for every generation.

use std::fmt;
use std::ops::Range;

use crate::Target;

/// One register or a run of them.
///
/// | Index | Registers |
/// |---|---|
/// | 0..106 | SGPRs |
/// | 106..132 | VCC, ttmp0 to ttmp15, M0, NULL, EXEC, FLAT_SCRATCH, XNACK_MASK |
/// | 235..254 | read-only sources: apertures, VCCZ, EXECZ, SCC |
/// | 256..512 | VGPRs |
/// | 512..768 | AGPRs |
///
/// NULL and the read-only sources have one index whatever their size.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Reg {
    index: u16,
    dwords: u8,
}

macro_rules! named_registers {
    ($($constant:ident = $index:literal, $dwords:literal, $name:literal;)*) => {
        impl Reg {
            $(#[doc = concat!("`", $name, "`.")] pub const $constant: Self = Self::new($index, $dwords);)*
        }

        const NAMES: &[(Reg, &str)] = &[$((Reg::$constant, $name)),*];
    };
}

named_registers! {
    VCC = 106, 2, "vcc";
    VCC_LO = 106, 1, "vcc_lo";
    VCC_HI = 107, 1, "vcc_hi";
    M0 = 124, 1, "m0";
    NULL = 125, 1, "null";
    EXEC = 126, 2, "exec";
    EXEC_LO = 126, 1, "exec_lo";
    EXEC_HI = 127, 1, "exec_hi";
    FLAT_SCRATCH = 128, 2, "flat_scratch";
    FLAT_SCRATCH_LO = 128, 1, "flat_scratch_lo";
    FLAT_SCRATCH_HI = 129, 1, "flat_scratch_hi";
    XNACK_MASK = 130, 2, "xnack_mask";
    XNACK_MASK_LO = 130, 1, "xnack_mask_lo";
    XNACK_MASK_HI = 131, 1, "xnack_mask_hi";
    SHARED_BASE = 235, 2, "src_shared_base";
    SHARED_LIMIT = 236, 2, "src_shared_limit";
    PRIVATE_BASE = 237, 2, "src_private_base";
    PRIVATE_LIMIT = 238, 2, "src_private_limit";
    VCCZ = 251, 1, "src_vccz";
    EXECZ = 252, 1, "src_execz";
    SCC = 253, 1, "src_scc";
}

impl Reg {
    /// The index of ttmp0.
    pub const FIRST_TTMP: u16 = 108;
    /// The index of v0.
    pub const FIRST_VGPR: u16 = 256;
    /// The index of a0.
    pub const FIRST_AGPR: u16 = 512;
    /// One more than the highest index.
    pub const COUNT: usize = 768;

    /// The `dwords` registers from `index` on, in the flat numbering.
    pub const fn new(index: u16, dwords: u8) -> Self {
        Self { index, dwords }
    }

    /// `dwords` SGPRs from s`number` on.
    pub const fn sgpr(number: u16, dwords: u8) -> Self {
        Self::new(number, dwords)
    }

    /// `dwords` VGPRs from v`number` on.
    pub const fn vgpr(number: u16, dwords: u8) -> Self {
        Self::new(Self::FIRST_VGPR + number, dwords)
    }

    /// `dwords` AGPRs from a`number` on.
    pub const fn agpr(number: u16, dwords: u8) -> Self {
        Self::new(Self::FIRST_AGPR + number, dwords)
    }

    /// `dwords` trap temporaries from ttmp`number` on.
    pub const fn ttmp(number: u16, dwords: u8) -> Self {
        Self::new(Self::FIRST_TTMP + number, dwords)
    }

    /// As much of VCC as holds a lane mask.
    pub const fn vcc(target: &Target) -> Self {
        Self::VCC.resized(target.mask_dwords())
    }

    /// As much of EXEC as holds a lane mask.
    pub const fn exec(target: &Target) -> Self {
        Self::EXEC.resized(target.mask_dwords())
    }

    /// The first register's place in the flat numbering.
    pub const fn index(self) -> u16 {
        self.index
    }

    /// The number of registers.
    pub const fn dwords(self) -> u8 {
        self.dwords
    }

    /// The first register's number within its file: 3 for s3, v3 and a3.
    pub const fn number(self) -> u16 {
        self.index % 256
    }

    /// The run of `dwords` registers that starts where this one does.
    pub const fn resized(self, dwords: u8) -> Self {
        Self::new(self.index, dwords)
    }

    /// `dwords` registers of this run, from its `first` on.
    pub const fn part(self, first: u8, dwords: u8) -> Self {
        Self::new(self.index + first as u16, dwords)
    }

    /// The indexes that the run occupies.
    pub const fn indexes(self) -> Range<usize> {
        let len = if self.is_null() || self.is_read_only() { 1 } else { self.dwords as usize };
        self.index as usize..self.index as usize + len
    }

    /// Whether two runs share a register. NULL shares nothing.
    pub const fn overlaps(self, other: Self) -> bool {
        let (a, b) = (self.indexes(), other.indexes());
        a.start < b.end && b.start < a.end && !self.is_null()
    }

    /// Whether this is one of the numbered SGPRs.
    pub const fn is_sgpr(self) -> bool {
        self.index < Self::VCC.index
    }

    /// Whether this is a trap temporary.
    pub const fn is_ttmp(self) -> bool {
        self.index >= Self::FIRST_TTMP && self.index < Self::M0.index
    }

    /// Whether this is NULL, of any size.
    pub const fn is_null(self) -> bool {
        self.index == Self::NULL.index
    }

    /// Whether this is an aperture or a status bit.
    pub const fn is_read_only(self) -> bool {
        self.index >= Self::SHARED_BASE.index && self.is_scalar()
    }

    /// Whether the wave has one value of this, rather than one for each lane.
    pub const fn is_scalar(self) -> bool {
        self.index < Self::FIRST_VGPR
    }

    /// Whether this is a VGPR.
    pub const fn is_vgpr(self) -> bool {
        self.index >= Self::FIRST_VGPR && self.index < Self::FIRST_AGPR
    }

    /// Whether this is an AGPR.
    pub const fn is_agpr(self) -> bool {
        self.index >= Self::FIRST_AGPR
    }

    /// The name of a register that has one instead of a number.
    pub(crate) fn name(self) -> Option<&'static str> {
        let any_size = self.is_null() || self.is_read_only();
        NAMES
            .iter()
            .find(|(reg, _)| *reg == self || any_size && reg.index == self.index)
            .map(|&(_, name)| name)
    }
}

impl fmt::Display for Reg {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (file, first) = match *self {
            reg if reg.is_vgpr() => ("v", reg.number()),
            reg if reg.is_agpr() => ("a", reg.index - Self::FIRST_AGPR),
            reg if reg.is_sgpr() => ("s", reg.index),
            reg if reg.is_ttmp() => ("ttmp", reg.index - Self::FIRST_TTMP),
            reg => match reg.name() {
                Some(name) => return f.write_str(name),
                None => ("reserved", reg.index),
            },
        };
        match self.dwords {
            0 | 1 => write!(f, "{file}{first}"),
            dwords => write!(f, "{file}[{first}:{}]", u32::from(first) + u32::from(dwords) - 1),
        }
    }
}

impl fmt::Debug for Reg {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
