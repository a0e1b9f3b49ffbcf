//! What selection needs from a target.

use wavelift_ir::{self as ir, AddressSpace, Flags, Intrinsic, Result};
use wavelift_mir::{Bank, Machine, Op, Operand, Ty};

use crate::{Builder, Rule};

/// A processor: its instructions and how to do without those it lacks.
pub trait Target: Machine + Sized + 'static {
    /// Where [`Modifiers::bits`](wavelift_mir::Modifiers::bits) has the bit that negates the first source.
    const NEGATE_SHIFT: u32;
    /// Where it has the bit that takes the magnitude of the first source.
    const MAGNITUDE_SHIFT: u32;

    /// The rules of every processor, [`sorted`](crate::rule::sorted). Of those that match, the first wins.
    fn rules() -> &'static [&'static Rule<Self>];

    /// The processor's name, for errors.
    fn name(&self) -> &'static str;

    /// Whether the processor has this machine instruction.
    fn supports(&self, opcode: u16) -> bool;

    /// The bank and size of each result of a machine instruction.
    fn results(&self, opcode: u16) -> impl Iterator<Item = (Bank, u8)>;

    /// The float type of a source of a machine instruction, if that source can be negated at no cost.
    fn modifiable_source(&self, opcode: u16, index: usize) -> Option<Ty>;

    /// The most bytes, out of `bytes`, that one access with this alignment can move.
    fn access_bytes(&self, space: AddressSpace, align: u64, bytes: u32) -> u32;

    /// The largest constant offset in a buffer instruction, which is one less than a power of two.
    fn largest_buffer_offset(&self) -> u32;

    /// Builds an operation that no rule accepts out of others, or gives `None` if it cannot be done.
    fn expand(b: &mut Builder<Self>, op: Op, ty: Ty, flags: Flags, args: &[Operand]) -> Option<Operand>;
}

/// The conventions by which one function reaches its arguments, its memory and the hardware's inputs.
pub trait Abi<T: Target> {
    /// Appends the dwords that hold a parameter, as they would lie in memory.
    fn parameter(&mut self, b: &mut Builder<T>, index: usize, dwords: &mut Vec<Operand>) -> Result<()>;

    /// The address of a global variable in its own address space, plus an offset.
    fn global_address(&mut self, b: &mut Builder<T>, global: ir::GlobalId, offset: i64) -> Result<Operand>;

    /// The private address of a new stack object.
    fn stack_object(&mut self, b: &mut Builder<T>, size: u32, align: ir::Align) -> Result<Operand>;

    /// A pointer into one address space as a pointer into another.
    fn cast_pointer(
        &mut self,
        b: &mut Builder<T>,
        pointer: Operand,
        from: AddressSpace,
        to: AddressSpace,
    ) -> Result<Operand>;

    /// The result of an intrinsic that asks about the dispatch, or `None` if this is not one.
    fn query(&mut self, b: &mut Builder<T>, intrinsic: Intrinsic, args: &[Operand]) -> Option<Operand>;
}
