//! The types and the constants that exports, interpolation and messages take.

use crate::{Error, Function, Intrinsic, Result, Type, Value};

/// Checks what the signature of a call of the [graphics family](crate::Family::Graphics) leaves open.
pub(super) fn check(function: &Function, call: Value, intrinsic: Intrinsic) -> Result<()> {
    use Intrinsic::*;
    const CHANNEL: (&str, u64) = ("channel", 3);
    const ATTRIBUTE: (&str, u64) = ("attribute", 32);
    let limits: &[(&str, u64)] = match intrinsic {
        Export | ExportPacked | ExportRow => &[("target", 63), ("channel mask", 15)],
        InterpMov => &[("parameter", 2), CHANNEL, ATTRIBUTE],
        InterpP1 | InterpP2 | InterpP1Half | InterpP2Half | LoadAttribute => &[CHANNEL, ATTRIBUTE],
        SendMessage | SendMessageHalt => &[("message", 0xffff)],
        QueryMessage => &[("message", 0xff)],
        _ => &[],
    };
    let constants = (0..).zip(function.operands(call)).filter(|&(at, _)| intrinsic.is_immediate(at));
    for (&(what, most), (_, &constant)) in limits.iter().zip(constants) {
        if let Some(value) = function.as_int(constant).filter(|&value| value > most) {
            return Err(Error::invalid(format!("the {what} is at most {most}, not {value}")));
        }
    }
    let (ty, allowed) = match intrinsic {
        Export | ExportRow => (function.ty(function.operand(call, 2)), [Type::I32, Type::F32]),
        ExportPacked => (function.ty(function.operand(call, 2)), [Type::I16.vector(2), Type::F16.vector(2)]),
        LoadDirect => (function.ty(call), [Type::I32, Type::F32]),
        QueryMessage => (function.ty(call), [Type::I32, Type::I64]),
        _ => return Ok(()),
    };
    let [first, second] = allowed;
    if allowed.contains(&ty) {
        Ok(())
    } else {
        Err(Error::invalid(format!("it works on `{first}` or `{second}`, not `{ty}`")))
    }
}
