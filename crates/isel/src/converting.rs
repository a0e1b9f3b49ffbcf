//! Accesses that convert between a format in memory and channels in registers.
//!
//! Their operands' sizes follow their modifiers and the processor, so the target names the instruction while
//! the operands are being made. The selectors order it as the access that it is, and leave it as it is.

use wavelift_ir::ImageOp;
use wavelift_mir::{Modifiers, Ty};

/// An operation on an image. Its instruction takes the address, the data, the image and any sampler.
#[derive(Clone, Copy)]
pub struct ImageAccess {
    /// What it does.
    pub op: ImageOp,
    /// A bit for each channel, or for each dword of an atomic's data.
    pub channels: u8,
    /// The type of an atomic's elements, if they are floats.
    pub float: Option<Ty>,
    /// Whether the channels have 16 bits.
    pub half_data: bool,
    /// Whether the coordinates do.
    pub half_coordinates: bool,
    /// Whether the gradients do, if there are any.
    pub half_gradients: Option<bool>,
    /// Whether the coordinates count texels.
    pub unnormalized: bool,
    /// The intrinsic's request for a status.
    pub status: u8,
    /// The intrinsic's cache policy.
    pub policy: u32,
}

/// A formatted access to a buffer. Its instruction takes the lane address, the data, the descriptor and the
/// scalar offset.
#[derive(Clone, Copy)]
pub struct FormatAccess {
    /// Whether it writes.
    pub stores: bool,
    /// The number of channels.
    pub channels: u8,
    /// Whether they have 16 bits.
    pub half_data: bool,
    /// Whether a status follows them.
    pub status: bool,
    /// The format, unless it is the descriptor's. As in LLVM, only the 7 bits that fit the instruction count.
    pub format: Option<u64>,
    /// The constant offset.
    pub offset: u32,
    /// Bit 0 if the lane address has an offset, and bit 1 if it has an index.
    pub form: u32,
    /// The intrinsic's cache policy.
    pub policy: u32,
}

/// The instruction for an access. The data operand of a load is absent, or with a status the result's old value.
#[derive(Clone, Copy)]
pub struct Converting {
    /// Its opcode.
    pub opcode: u16,
    /// Its modifiers, but for the facts about memory.
    pub modifiers: Modifiers,
    /// The size of its data.
    pub dwords: u8,
    /// Whether two 16-bit channels share a dword.
    pub packs_halves: bool,
}
