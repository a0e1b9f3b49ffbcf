//! What translation needs to know of a function's conventions.

use wavelift_ir::{self as ir, AddressSpace, Intrinsic, Result, Type, Types};
use wavelift_mir::Operand;

use crate::{Builder, Target};

/// How a value lies in a list of dwords.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Image {
    /// As in memory, padding included.
    Memory,
    /// One dword for each register that [`for_each_register`] lists.
    Registers,
}

/// A call whose arguments are ready.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    /// The callee, or the declaration that stands for it.
    pub callee: &'a ir::Function,
    /// Where the call goes.
    pub target: CallTarget,
    /// The address for a result that is [returned in memory](Abi::returns_in_memory), and then the arguments
    /// as [`Image::Registers`]. Those that are `inreg` are uniform.
    pub arguments: &'a [Operand],
}

/// A jump to a chain function. Its arguments are [`Image::Registers`]. All but `vgprs` are promised to be uniform.
#[derive(Clone, Copy)]
pub struct ChainJump<'a> {
    /// Where it goes.
    pub target: CallTarget,
    /// The lanes with which the callee starts, as an integer of the wave's size.
    pub lanes: Operand,
    /// The scalar arguments.
    pub sgprs: &'a [Operand],
    /// The vector arguments.
    pub vgprs: &'a [Operand],
}

/// Where a call goes.
#[derive(Clone, Copy)]
pub enum CallTarget {
    /// To this function.
    Named(ir::FuncId),
    /// To the uniform address with these halves.
    Pointer([Operand; 2]),
}

/// The conventions by which one function reaches its arguments, its memory, its callees and the hardware's inputs.
pub trait Abi<T: Target> {
    /// Called before anything else, at the start of the function.
    fn enter(&mut self, b: &mut Builder<T>) -> Result<()>;

    /// Appends the dwords that hold a parameter. Parameters are asked for in order.
    fn parameter(&mut self, b: &mut Builder<T>, index: usize, dwords: &mut Vec<Operand>) -> Result<Image>;

    /// The private address at which the function's result is to be stored, if it is not returned in registers.
    fn result_address(&self) -> Option<Operand>;

    /// Ends the block with the function's return. `result` is in [`Image::Registers`], or else empty.
    fn ret(&mut self, b: &mut Builder<T>, result: &[Operand]) -> Result<()>;

    /// Whether the result of `call` does not fit registers. Its arguments do not matter.
    fn returns_in_memory(&self, call: &Call) -> bool;

    /// Makes a call, and appends the dwords of a result that comes back in registers.
    fn call(&mut self, b: &mut Builder<T>, call: &Call, result: &mut Vec<Operand>) -> Result<()>;

    /// Whether the callee may be called again before it returns.
    fn may_recur(&self, call: &Call) -> bool;

    /// Why the callee cannot return straight to this function's caller, if it cannot. This function returns either
    /// nothing or the result of the call.
    fn tail_call_obstacle(&self, call: &Call) -> Result<Option<&'static str>>;

    /// Ends the block with a tail call that has no obstacle. Every lane that entered the function is active.
    fn tail_call(&mut self, b: &mut Builder<T>, call: &Call) -> Result<()>;

    /// Ends the block with a jump to a chain function.
    fn chain_jump(&mut self, b: &mut Builder<T>, jump: &ChainJump) -> Result<()>;

    /// The address of a global variable in its own address space, plus an offset.
    fn global_address(&mut self, b: &mut Builder<T>, global: ir::GlobalId, offset: i64) -> Result<Operand>;

    /// The address of a function.
    fn function_address(&mut self, b: &mut Builder<T>, function: ir::FuncId) -> Operand;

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
    fn query(
        &mut self,
        b: &mut Builder<T>,
        intrinsic: Intrinsic,
        args: &[Operand],
    ) -> Result<Option<Operand>>;
}

/// Calls `visit` for each register that a value of type `ty` is passed in, with the scalar or vector that it
/// is a part of and the number of its bits that count.
///
/// Each element of each member starts a register, except as [`Target::packs_halves`] says. The type must not be
/// too large to keep in registers.
pub fn for_each_register(types: &Types, target: &impl Target, ty: Type, visit: &mut impl FnMut(Type, u32)) {
    if ty.is_aggregate() {
        let members = (0..).map_while(|index| types.member(ty, index));
        if types.size(ty) > 0 {
            members.for_each(|(member, _)| for_each_register(types, target, member, visit));
        }
        return;
    }
    let (count, bits) = match ty.element_bits() {
        16 if target.packs_halves() => (1, ty.bits()),
        16 if ty.is_float() => (ty.lanes(), 32),
        bits => (ty.lanes(), bits),
    };
    for _ in 0..count {
        (0..bits).step_by(32).for_each(|done| visit(ty, (bits - done).min(32)));
    }
}
