//! Registers and operands.

use cranelift_entity::entity_impl;

use crate::{Block, Graph, Slot};

/// A virtual register: a tuple of one or more dwords with a single definition.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct VReg(u32);
entity_impl!(VReg, "%");

/// The kind of register that holds a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Bank {
    /// One value for the whole wave.
    Scalar,
    /// One bit for each lane, meaningful for the lanes that executed its definition.
    Mask,
    /// One value for each lane. Writes leave inactive lanes alone.
    Vector,
    /// Like `Vector`, in the matrix cores' own register file.
    Accumulator,
    /// A vector register that is written and read in inactive lanes too.
    WholeWave,
}

impl Bank {
    /// The register file that this bank is allocated from.
    pub fn file(self) -> File {
        match self {
            Bank::Scalar | Bank::Mask => File::Scalar,
            Bank::Vector | Bank::WholeWave => File::Vector,
            Bank::Accumulator => File::Accumulator,
        }
    }

    /// Whether a register of this bank is taken to be divergent unless something says otherwise.
    pub fn usually_diverges(self) -> bool {
        self.file() != File::Scalar
    }

    /// The graph along which this bank's values live, and whose edges its phis name.
    pub fn graph(self) -> Graph {
        match self {
            Bank::Vector | Bank::Accumulator => Graph::Lane,
            Bank::Scalar | Bank::Mask | Bank::WholeWave => Graph::Wave,
        }
    }
}

/// What is known about a virtual register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RegData {
    /// Where it lives.
    pub bank: Bank,
    /// Its size in dwords.
    pub size: u8,
    /// Whether active lanes may see different values.
    pub divergent: bool,
}

/// Consecutive dwords of a virtual register. Reading part of a tuple needs no instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Reg {
    /// The tuple.
    pub vreg: VReg,
    /// The first dword.
    pub offset: u8,
    /// The number of dwords.
    pub size: u8,
}

/// A set of physical registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum File {
    /// SGPRs and VCC, by their hardware numbers.
    Scalar,
    /// VGPRs.
    Vector,
    /// AGPRs.
    Accumulator,
    /// Registers that are never allocated, such as EXEC and M0, numbered by the machine.
    Special,
}

/// Consecutive physical registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Phys {
    /// Their file.
    pub file: File,
    /// The first of them.
    pub index: u16,
    /// How many.
    pub size: u8,
}

impl Phys {
    /// Whether these are two registers that one scalar instruction can move.
    pub fn is_scalar_pair(self) -> bool {
        matches!(self.file, File::Scalar | File::Special) && self.size == 2 && self.index.is_multiple_of(2)
    }

    /// The numbers of its registers.
    pub fn indices(self) -> std::ops::Range<u16> {
        self.index..self.index + u16::from(self.size)
    }
}

/// A constant's bits, zero-extended. Held in halves so that an operand needs only 4-byte alignment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Imm([u32; 2]);

impl Imm {
    /// The constant with these bits.
    pub const fn new(bits: u64) -> Self {
        Imm([bits as u32, (bits >> 32) as u32])
    }

    /// The constant's bits.
    pub const fn bits(self) -> u64 {
        self.0[0] as u64 | (self.0[1] as u64) << 32
    }
}

/// Something that an instruction reads or writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    /// An optional operand that is left out, or a result that nothing needs.
    Off,
    /// Any value will do.
    Undef,
    /// All or part of a virtual register. A definition covers all of it.
    Reg(Reg),
    /// Physical registers. Before assignment they live only within a block, or from the function's entry.
    Phys(Phys),
    /// A constant, as wide as the place where it stands.
    Imm(Imm),
    /// A branch target, or the predecessor that a phi's value comes from.
    Block(Block),
    /// A frame slot, by its address in private memory.
    Slot(Slot),
    /// The address of a global, by its index in the module, plus a byte offset.
    Global(u32, i32),
}

impl Operand {
    /// A constant.
    pub const fn imm(bits: u64) -> Self {
        Operand::Imm(Imm::new(bits))
    }

    /// The bits of a constant.
    pub fn as_imm(self) -> Option<u64> {
        match self {
            Operand::Imm(imm) => Some(imm.bits()),
            _ => None,
        }
    }

    /// The virtual register, if this is one.
    pub fn as_reg(self) -> Option<Reg> {
        match self {
            Operand::Reg(reg) => Some(reg),
            _ => None,
        }
    }

    /// The block, if this is one.
    pub fn as_block(self) -> Option<Block> {
        match self {
            Operand::Block(block) => Some(block),
            _ => None,
        }
    }

    /// The dwords that this operand takes in a tuple: a register's size, and otherwise one.
    pub fn size(self) -> u8 {
        match self {
            Operand::Reg(Reg { size, .. }) | Operand::Phys(Phys { size, .. }) => size,
            _ => 1,
        }
    }

    /// `size` dwords of a register or constant, starting at dword `offset`.
    pub fn slice(self, offset: u8, size: u8) -> Self {
        match self {
            Operand::Reg(reg) => Operand::Reg(Reg { offset: reg.offset + offset, size, ..reg }),
            Operand::Phys(reg) => Operand::Phys(Phys { index: reg.index + u16::from(offset), size, ..reg }),
            Operand::Imm(imm) => {
                let rest = imm.bits().checked_shr(32 * u32::from(offset)).unwrap_or(0);
                Operand::imm(if size == 1 { rest & u64::from(u32::MAX) } else { rest })
            }
            other => other,
        }
    }
}

impl From<Reg> for Operand {
    fn from(reg: Reg) -> Self {
        Operand::Reg(reg)
    }
}

impl From<Phys> for Operand {
    fn from(reg: Phys) -> Self {
        Operand::Phys(reg)
    }
}

impl From<Block> for Operand {
    fn from(block: Block) -> Self {
        Operand::Block(block)
    }
}

impl From<u32> for Operand {
    fn from(bits: u32) -> Self {
        Operand::imm(bits.into())
    }
}
