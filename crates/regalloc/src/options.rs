//! What the allocator is told, and what it reports.

use std::fmt;

use wavelift_mir::{File, Phys, RegSet, VReg};

/// The files that are allocated, in the order in which they are spilled.
pub(crate) const FILES: [File; 3] = [File::Scalar, File::Vector, File::Accumulator];

/// The most registers that a file can have.
pub(crate) const MAX_REGISTERS: u16 = 256;

/// The registers that a function may use.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// How many scalar registers there are, from number zero and without VCC.
    pub scalars: u16,
    /// How many vector registers there are.
    pub vectors: u16,
    /// How many accumulator registers there are.
    pub accumulators: u16,
    /// A vector count that is worth extra copies and rematerialisation to meet, but no spill to memory.
    pub preferred_vectors: Option<u16>,
    /// VCC, which lies beyond `scalars` and is as wide as a mask. Only masks are put there.
    pub vcc: Option<Phys>,
    /// Registers that no value may be given.
    pub reserved: Vec<Phys>,
    /// Registers that the function has to save before it uses them, and which are therefore taken last.
    pub costly: RegSet,
    /// Whether to join the spills and the reloads of neighbouring vector dwords. That takes up to six more
    /// registers, for the dwords that wait to be stored and those that are loaded early.
    pub joins_spills: bool,
    /// Whether fewer spills are worth more attempts.
    pub seeks_fewest_spills: bool,
    /// Whether to try a single walk first, which is several times quicker but takes more registers and copies.
    pub sweeps: bool,
    /// The most bytes that a frame can have. A walk that comes near this gives up.
    pub largest_frame: Option<u32>,
    /// Whether to run the independent checker on the result.
    pub check: bool,
}

impl Options {
    pub(crate) fn limit(&self, file: File) -> u16 {
        [self.scalars, self.vectors, self.accumulators, 0][file as usize].min(MAX_REGISTERS)
    }

    /// The registers that values may be given, without VCC.
    pub(crate) fn available(&self, file: File) -> impl Iterator<Item = u16> {
        (0..self.limit(file)).filter(move |&index| !self.is_reserved(file, index))
    }

    pub(crate) fn capacity(&self, file: File) -> u16 {
        self.available(file).count() as u16
    }

    pub(crate) fn is_reserved(&self, file: File, index: u16) -> bool {
        self.reserved.iter().any(|reg| reg.file == file && reg.indices().contains(&index))
    }
}

/// What a function was given.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// One more than the highest scalar register below the limit that an operand names.
    pub scalars: u16,
    /// The same for vector registers, with those that hold spilled scalars.
    pub vectors: u16,
    /// The same for accumulator registers.
    pub accumulators: u16,
    /// Whether an operand names VCC.
    pub vcc: bool,
    /// The scalar dwords that instructions store to lanes.
    pub scalar_spills: u32,
    /// The vector and accumulator dwords that instructions store to the frame.
    pub vector_spills: u32,
}

/// Why a function could not be allocated. The function is then in no particular state.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    /// With everything else spilled, one instruction still needs more of this file than the number that there is.
    OutOfRegisters(File, u16),
    /// This register is read but never written.
    Unallocatable(VReg),
    /// The checker rejected the result, which is a fault in the compiler.
    Check(String),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Error::OutOfRegisters(file, count) => {
                let file = ["scalar", "vector", "accumulator", "special"][*file as usize];
                write!(
                    f,
                    "an instruction needs more {file} registers than the {count} that its function may use"
                )
            }
            Error::Unallocatable(vreg) => write!(f, "{vreg} has no definition that can be given a register"),
            Error::Check(message) => write!(f, "wrong register allocation: {message}"),
        }
    }
}

impl std::error::Error for Error {}
