//! Splits the transfers and aggregate accesses of promotable slots into plain loads and stores.

use wavelift_ir::{Access, Align, Op, Type, Types, Value};

use super::slots::Slots;
use crate::edit::{Body, Cursor};
use crate::expand::Transfer;

/// Says whether there was anything to split.
pub(super) fn split(body: &mut Body, types: &Types, slots: &Slots) -> bool {
    let mut bulk: Vec<Value> =
        slots.bulk.iter().filter(|&&(_, slot)| !slots.slots[slot].escapes).map(|&(inst, _)| inst).collect();
    if bulk.is_empty() {
        return false;
    }
    bulk.sort_unstable();
    let Body { function, replacements, .. } = body;
    for block in function.blocks() {
        let insts = std::mem::take(function.insts_mut(block));
        let mut cursor = Cursor::new(function, block);
        for inst in insts {
            cursor.position = cursor.function.position_of(inst);
            match (cursor.function.op(inst), cursor.function.operands(inst)) {
                _ if bulk.binary_search(&inst).is_err() => cursor.keep(inst),
                (Op::Load(access), &[address]) => {
                    let ty = cursor.function.ty(inst);
                    replacements.set(inst, load(&mut cursor, types, ty, address, access.align));
                }
                (Op::Store(access), &[value, address]) => {
                    store(&mut cursor, types, value, address, access.align)
                }
                _ => unroll(&mut cursor, inst),
            }
        }
    }
    replacements.update_all(function);
    true
}

/// Pieces of 8 bytes keep the pointers in a struct whole.
fn unroll(cursor: &mut Cursor, inst: Value) {
    if let Some(transfer) = Transfer::of(cursor.function, inst)
        && let Some(length) = cursor.function.as_int(transfer.length)
    {
        transfer.unroll(cursor, 0..length, transfer.align.bytes().min(8));
    }
}

/// The index, type and offset of each member that takes up room.
fn members(types: &Types, ty: Type) -> impl Iterator<Item = (u32, Type, u64)> {
    let all =
        (0..).map_while(move |index| types.member(ty, u64::from(index)).map(|(ty, at)| (index, ty, at)));
    all.take(if types.size(ty) == 0 { 0 } else { usize::MAX })
}

/// Recurses to the depth of `ty`, which is limited.
fn load(cursor: &mut Cursor, types: &Types, ty: Type, address: Value, align: Align) -> Value {
    if !ty.is_aggregate() {
        return cursor.emit(Op::Load(Access::plain(align)), ty, &[address]);
    }
    members(types, ty).fold(cursor.function.poison(ty), |whole, (index, member, offset)| {
        let address = cursor.offset(address, offset);
        let member = load(cursor, types, member, address, align.at_offset(offset));
        cursor.emit(Op::InsertValue(index), ty, &[whole, member])
    })
}

fn store(cursor: &mut Cursor, types: &Types, value: Value, address: Value, align: Align) {
    let ty = cursor.function.ty(value);
    if !ty.is_aggregate() {
        cursor.emit(Op::Store(Access::plain(align)), Type::VOID, &[value, address]);
    }
    for (index, member, offset) in members(types, ty) {
        let (member, address) =
            (cursor.emit(Op::ExtractValue(index), member, &[value]), cursor.offset(address, offset));
        store(cursor, types, member, address, align.at_offset(offset));
    }
}
