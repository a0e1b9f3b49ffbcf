//! The jump to a chain function.

use smallvec::{SmallVec, smallvec};
use wavelift_ir::{CallConv, Error, ParamFlags, Result};
use wavelift_isa::{Features, Reg};
use wavelift_isel::{CallTarget, ChainJump};
use wavelift_mir::{File, Opcode, Operand, Phys, RegSet};

use crate::abi::{Builder, Context, scalar};
use crate::frame::CHAIN_DESCRIPTOR;
use crate::symbols::function_symbol;

/// The first VGPR with an argument.
pub(super) const FIRST_VGPR: u16 = 8;
/// Where the descriptor of scratch memory is passed, on the processors that need one.
pub(super) const DESCRIPTOR: Reg = Reg::sgpr(CHAIN_DESCRIPTOR.index, CHAIN_DESCRIPTOR.size);
/// Beyond these SGPRs of arguments, the callee, EXEC and the compiler's spares would not fit.
const MOST_SGPRS: u16 = 92;

/// The first SGPR and the first VGPR that cannot hold an argument.
pub(super) fn most_registers(cx: &Context) -> (u16, u16) {
    let sgprs = if cx.machine.has(Features::BUFFER_SCRATCH) { DESCRIPTOR.number() } else { MOST_SGPRS };
    (sgprs, cx.machine.target.addressable_vgprs() as u16)
}

/// Ends the block with `jump`.
pub(crate) fn jump(cx: &mut Context, b: &mut Builder, jump: &ChainJump) -> Result<()> {
    let (sgprs, vgprs) = most_registers(cx);
    if jump.sgprs.len() > sgprs.into() || jump.vgprs.len() > (vgprs - FIRST_VGPR).into() {
        return Err(Error::unsupported(format!("the arguments do not fit below s{sgprs} and v{vgprs}")));
    }
    if cx.source.call_conv == CallConv::ChainPreserve && jump.vgprs.len() > received_vgprs(cx) {
        return Err(Error::invalid("a function that preserves its VGPRs cannot pass on more than it takes"));
    }
    let target = match jump.target {
        CallTarget::Named(id) if cx.is_compiled(id) => Operand::Global(function_symbol(cx.module, id), 0),
        CallTarget::Named(id) => cx.function_address(b, id),
        CallTarget::Pointer(halves) => {
            let halves =
                halves.map(|half| if half == Operand::Undef { Operand::imm(0) } else { scalar(b, half) });
            b.tuple(&halves)
        }
    };
    let mut uses: SmallVec<[Operand; 16]> = smallvec![target, scalar(b, jump.lanes)];
    let mut pins: SmallVec<[Option<Phys>; 16]> = smallvec![None; 2];
    for (file, first, values) in [(File::Scalar, 0, jump.sgprs), (File::Vector, FIRST_VGPR, jump.vgprs)] {
        for (index, &value) in (first..).zip(values) {
            uses.push(if file == File::Scalar { scalar(b, value) } else { value });
            pins.push(Some(Phys { file, index, size: 1 }));
        }
    }
    cx.push_pinned(b, Opcode::Chain, (&pins, &RegSet::EMPTY), &[], &uses);
    Ok(())
}

fn received_vgprs(cx: &Context) -> usize {
    let mut count = 0;
    for param in cx.source.params.iter().filter(|param| !param.flags.contains(ParamFlags::INREG)) {
        cx.for_each_register(param.ty, |_, _| count += 1);
    }
    count
}
