//! What selection needs from a target.

use wavelift_ir::{AddressSpace, Flags};
use wavelift_mir::{Bank, Machine, Op, Operand, Ty};

use crate::rule::{Row, Table};
use crate::{Builder, Converting, FormatAccess, ImageAccess};

/// A processor: its instructions and how to do without those it lacks.
pub trait Target: Machine + Sized + 'static {
    /// Where [`Modifiers::bits`](wavelift_mir::Modifiers::bits) has the bit that negates the first source.
    const NEGATE_SHIFT: u32;
    /// Where it has the bit that takes the magnitude of the first source.
    const MAGNITUDE_SHIFT: u32;
    /// What the stack pointer is always a multiple of, in bytes for each lane.
    const STACK_ALIGN: u32;

    /// The rules of every processor. Of those that match, the first wins.
    fn rules() -> &'static Table<[Row<Self>]>;

    /// The processor's bit in the table's [`Generations`](crate::rule::Generations).
    fn generation(&self) -> u8;

    /// The processor's name, for errors.
    fn name(&self) -> &'static str;

    /// Whether the processor has this machine instruction.
    fn supports(&self, opcode: u16) -> bool;

    /// The bank and size of a result of a machine instruction, if it has that many.
    fn result(&self, opcode: u16, index: usize) -> Option<(Bank, u8)>;

    /// How many results a machine instruction has. None has more than two.
    #[inline]
    fn result_count(&self, opcode: u16) -> usize {
        usize::from(self.result(opcode, 0).is_some()) + usize::from(self.result(opcode, 1).is_some())
    }

    /// The float type of a source of a machine instruction, if that source can be negated at no cost.
    fn modifiable_source(&self, opcode: u16, index: usize) -> Option<Ty>;

    /// The most bytes, out of `bytes`, that one access with this alignment can move.
    fn access_bytes(&self, space: AddressSpace, align: u64, bytes: u32) -> u32;

    /// The power of two below which, in magnitude, a constant fits an instruction on global memory, if those
    /// can also add a scalar base and a 32-bit offset.
    fn global_offset_span(&self) -> Option<i64>;

    /// The largest constant offset in a buffer instruction, which is one less than a power of two.
    fn largest_buffer_offset(&self) -> u32;

    /// Whether calls pass 16-bit elements two to a register. If not, they pass 16-bit floats as `f32`.
    fn packs_halves(&self) -> bool;

    /// The instruction for an operation on an image, or why there is none.
    fn image(&self, access: &ImageAccess) -> Result<Converting, &'static str>;

    /// The instruction for a formatted access to a buffer, or why there is none.
    fn formatted(&self, access: &FormatAccess) -> Result<Converting, &'static str>;

    /// The instruction that does what the atomic `opcode` from [`Self::image`] does, and returns nothing.
    fn without_result(&self, opcode: u16) -> Option<u16>;

    /// Appends inline assembly whose operands are in the banks that it asks for. An immediate input is `Off`, and
    /// so is an output that is tied to an input.
    fn inline_assembly(
        b: &mut Builder<Self>,
        assembly: &wavelift_ir::Assembly,
        outputs: &[Operand],
        inputs: &[Operand],
    ) -> wavelift_ir::Result<()>;

    /// Builds an operation that no rule accepts out of others, or gives `None` if it cannot be done.
    fn expand(b: &mut Builder<Self>, op: Op, ty: Ty, flags: Flags, args: &[Operand]) -> Option<Operand>;
}
