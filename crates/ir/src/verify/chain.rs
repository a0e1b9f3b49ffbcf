//! Where chain jumps and `init.whole.wave` may stand.

use crate::{Block, CallConv, Error, Function, Intrinsic, Op, ParamFlags, Result, Type, Value};

/// Checks the header of a function, if it is a chain function.
pub(super) fn check_header(function: &Function) -> Result<()> {
    if !function.call_conv.is_chain() {
        Ok(())
    } else if function.result != Type::VOID {
        Err(Error::invalid("a chain function cannot return a value"))
    } else if function.params.iter().any(|param| param.flags.intersects(ParamFlags::POINTEE)) {
        Err(Error::invalid("a chain function has no `byval`, `byref` or `sret` parameter"))
    } else {
        Ok(())
    }
}

/// Checks that an intrinsic suits the convention of the function that it is in.
pub(super) fn check_convention(function: &Function, intrinsic: Intrinsic) -> Result<()> {
    let convention = function.call_conv;
    match intrinsic {
        Intrinsic::Chain if !convention.is_chain() && convention != CallConv::Compute => {
            Err(Error::invalid("only a compute shader or a chain function can jump to a chain function"))
        }
        Intrinsic::InitWholeWave if !convention.is_chain() && !convention.is_shader() => {
            Err(Error::invalid("only a shader or a chain function can switch all of its lanes on"))
        }
        _ => Ok(()),
    }
}

/// Checks the rules that hold for a function as it was written. Passes need not keep them.
pub(crate) fn check_placement(function: &Function) -> Result<()> {
    if !function.call_conv.is_chain() && !function.call_conv.is_shader() {
        return Ok(());
    }
    for block in function.blocks() {
        for pair in function.insts(block).windows(2) {
            let problem = match function.op(pair[0]) {
                Op::Intrinsic(Intrinsic::InitWholeWave) if block != Block::ENTRY => {
                    "it must be in the entry block"
                }
                Op::Intrinsic(Intrinsic::Chain) if function.op(pair[1]) != Op::Unreachable => {
                    "`unreachable` must follow it"
                }
                _ => continue,
            };
            return Err(misplaced(function, pair[0], problem));
        }
    }
    Ok(())
}

fn misplaced(function: &Function, value: Value, problem: &str) -> Error {
    super::fault(function, value, problem).at(function.position).in_function(&function.name)
}
