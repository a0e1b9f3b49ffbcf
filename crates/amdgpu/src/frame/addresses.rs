//! The private addresses of the parts of a frame, for translation.

use wavelift_ir::{Align, Intrinsic, Result};
use wavelift_isel::Known;
use wavelift_mir::{Modifiers, Op, Opcode, Operand, Phys, Slot, Ty};

use super::layout::check_size;
use super::{ARGUMENT_BASE, SLOT_BASE, STACK_ALIGN, Start};
use crate::Amdgpu;

type Builder<'a> = wavelift_isel::Builder<'a, Amdgpu>;

/// No processor has more scratch memory for a lane than these bits can address.
const ADDRESS_BITS: u32 = 22;

/// The address of a new object in the frame.
pub fn object(b: &mut Builder, start: Start, size: u32, align: Align) -> Result<Operand> {
    let slot = new_slot(b, size, align)?;
    Ok(slot_address(b, start, slot))
}

/// The address of an object that lasts only for one call. It is one of `free` if any is large enough, and joins
/// `taken`.
pub fn temporary(
    b: &mut Builder,
    start: Start,
    (size, align): (u32, Align),
    [free, taken]: [&mut Vec<Slot>; 2],
) -> Result<Operand> {
    let suits = |slot: &Slot| {
        let data = b.function.slots[*slot];
        data.size >= size && u64::from(data.align) >= align.bytes()
    };
    let slot =
        free.iter().position(suits).map_or_else(|| new_slot(b, size, align), |at| Ok(free.remove(at)))?;
    taken.push(slot);
    Ok(slot_address(b, start, slot))
}

fn new_slot(b: &mut Builder, size: u32, align: Align) -> Result<Slot> {
    let slot = b.function.add_slot(size.max(1), u32::try_from(align.bytes()).unwrap_or(1 << 31));
    check_size(b.target, b.function.frame_size()).map(|()| slot)
}

fn slot_address(b: &mut Builder, start: Start, slot: Slot) -> Operand {
    let offset = b.function.slots[slot].offset;
    if start == Start::Called { relative_to(b, SLOT_BASE, offset) } else { offset.into() }
}

/// Keeps the first bytes of a called function's frame for stack arguments. It must come before any object.
pub fn reserve_arguments(b: &mut Builder, bytes: u32) {
    if bytes > 0 {
        b.function.add_slot(bytes, 4);
    }
}

/// The address of a byte of a called function's stack arguments, or of those of its tail calls.
pub fn incoming(b: &mut Builder, offset: u32) -> Operand {
    relative_to(b, ARGUMENT_BASE, offset)
}

/// The address at which the next call's stack arguments start. Their bytes count towards the callee's frame.
pub fn outgoing(b: &mut Builder) -> Operand {
    let top = b.new_tuple(1, false);
    b.push(Opcode::Intrinsic(Intrinsic::StackSave), Modifiers::default(), &[top], &[]);
    as_stack_address(b, top)
}

fn relative_to(b: &mut Builder, base: Phys, offset: u32) -> Operand {
    let base = b.op(Op::FrameAddress, Ty::I32, [base.into()]);
    let base = as_stack_address(b, base);
    b.op(Op::Add, Ty::I32, [base, offset.into()])
}

fn as_stack_address(b: &mut Builder, address: Operand) -> Operand {
    let small = Known::below(ADDRESS_BITS);
    b.assume(address, Known { maybe: small.maybe & !u64::from(STACK_ALIGN - 1), ..small })
}
