//! Masked loads and stores, gathers and scatters, as a branch around each lane's access.

use wavelift_ir::{Access, Align, Error, Function, Intrinsic, Op, Result, Type, Value};

use crate::edit::{Cursor, jump};

#[inline]
pub(super) fn is_masked(function: &Function, inst: Value) -> bool {
    use Intrinsic::*;
    matches!(function.op(inst), Op::Intrinsic(MaskedLoad | MaskedStore | Gather | Scatter))
}

/// Gives the result of a load.
pub(super) fn expand(cursor: &mut Cursor, inst: Value) -> Result<Option<Value>> {
    let stores = cursor.function.ty(inst) == Type::VOID;
    let order = if stores { [1, 2, 3, 0] } else { [0, 1, 2, 3] };
    let [pointer, align, mask, data] = order.map(|index| cursor.function.operand(inst, index));
    let (ty, is_scattered) = (cursor.function.ty(data), cursor.function.ty(pointer).is_vector());
    if !is_scattered && !ty.element_bits().is_multiple_of(8) {
        return Err(Error::unsupported(
            "a masked access to elements that are not whole bytes is not supported",
        ));
    }
    let align = cursor.function.as_int(align).and_then(Align::new).unwrap_or(Align::ONE);
    let mut lanes = Vec::new();
    for lane in 0..ty.lanes() {
        let (is_on, element) = (cursor.extract_lane(mask, lane), cursor.extract_lane(data, lane));
        let (before, body, after) = (cursor.block, cursor.function.add_block(), cursor.function.add_block());
        cursor.branch(is_on, body, after);
        cursor.block = body;
        let offset = if is_scattered { 0 } else { u64::from(lane * (ty.element_bits() / 8)) };
        let address =
            if is_scattered { cursor.extract_lane(pointer, lane) } else { cursor.offset(pointer, offset) };
        let access = Access::plain(align.at_offset(offset));
        let done = match stores {
            true => cursor.emit(Op::Store(access), Type::VOID, &[element, address]),
            false => cursor.emit(Op::Load(access), ty.element(), &[address]),
        };
        jump(cursor.function, body, after);
        cursor.block = after;
        if !stores {
            let phi = cursor.emit(Op::Phi, ty.element(), &[]);
            cursor.function.add_incoming(phi, before, element);
            cursor.function.add_incoming(phi, body, done);
            lanes.push(phi);
        }
    }
    Ok((!stores).then(|| cursor.build_vector(ty, &lanes)))
}
