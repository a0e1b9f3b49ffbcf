//! Turns the accesses at variable offsets in a small slot into choices among accesses at constant ones.

use wavelift_ir::{Access, Align, Function, IntCmp, Op, Type, Types, Value};

use super::slots::{Slot, Slots};
use super::variables::is_convertible;
use crate::edit::{Body, Cursor};

/// The largest slot that is worth its registers.
pub(super) const MOST_BYTES: u32 = 64;
/// The most bytes of all such slots in a function. They may well be live together.
const MOST_BYTES_IN_ALL: u32 = 256;
/// The most dwords that one access may choose among, and that all accesses to a slot may.
const MOST_CHOICES: u32 = 16;
const MOST_CHOICES_IN_ALL: u32 = 96;

/// Where an access may be.
#[derive(Clone, Copy)]
struct Places {
    ty: Type,
    step: Align,
    count: u32,
}

impl Places {
    /// Gives `None` if its places could overlap, if it fits none, or if its type would not carry all the bits of
    /// the places that a store leaves alone.
    fn of(function: &Function, types: &Types, inst: Value, slot: &Slot) -> Option<Self> {
        let (ty, access) = match function.op(inst) {
            Op::Store(access) => (function.ty(function.operand(inst, 0)), access),
            op => (function.ty(inst), op.access()?),
        };
        let (size, step) = (types.store_size(ty), access.align.min(slot.align));
        let count = u64::from(slot.size).checked_sub(size)? / step.bytes() + 1;
        let is_lossless = u64::from(ty.bits()) == 8 * size || matches!(function.op(inst), Op::Load(_));
        (is_lossless && is_convertible(types, ty) && size <= step.bytes()).then_some(Places {
            ty,
            step,
            count: count as u32,
        })
    }

    fn choices(self) -> Option<u32> {
        self.count.checked_mul(self.ty.bits().div_ceil(32)).filter(|&choices| choices <= MOST_CHOICES)
    }
}

/// Says whether it changed anything. The old addresses stay behind as dead code.
pub(super) fn spell_out(body: &mut Body, types: &Types, slots: &Slots) -> bool {
    let Body { function, replacements, .. } = body;
    let is_fit = |slot: &Slot| !slot.is_opaque && slot.size <= MOST_BYTES;
    let mut budgets: Vec<_> =
        slots.slots.iter().map(|slot| is_fit(slot).then_some(MOST_CHOICES_IN_ALL)).collect();
    for access in slots.accesses.iter().filter(|access| !is_convertible(types, access.ty)) {
        budgets[access.slot] = None;
    }
    let mut accesses = Vec::new();
    for &(inst, slot) in &slots.indexed {
        let places = Places::of(function, types, inst, &slots.slots[slot]);
        budgets[slot] = budgets[slot].and_then(|left| left.checked_sub(places?.choices()?));
        accesses.extend(places.map(|places| (inst, slot, places)));
    }
    let mut room = MOST_BYTES_IN_ALL;
    for (slot, budget) in slots.slots.iter().zip(&mut budgets) {
        if budget.is_some_and(|left| left < MOST_CHOICES_IN_ALL) {
            match room.checked_sub(slot.size) {
                Some(left) => room = left,
                None => *budget = None,
            }
        }
    }
    accesses.retain(|&(_, slot, _)| budgets[slot].is_some());
    if accesses.is_empty() {
        return false;
    }
    accesses.sort_unstable_by_key(|&(inst, ..)| inst);
    for block in function.blocks() {
        let insts = std::mem::take(function.insts_mut(block));
        let mut cursor = Cursor::new(function, block);
        for inst in insts {
            let Ok(found) = accesses.binary_search_by_key(&inst, |&(inst, ..)| inst) else {
                cursor.keep(inst);
                continue;
            };
            cursor.position = cursor.function.position_of(inst);
            if let Some(loaded) = choose(&mut cursor, inst, accesses[found].2) {
                replacements.set(inst, loaded);
            }
        }
    }
    replacements.update_all(function);
    true
}

/// Does what the access `inst` does, and gives the result if it is a load.
///
/// A store writes back what the other places held. That relies on no fold making a whole value undefined
/// because some of its bytes are.
fn choose(cursor: &mut Cursor, inst: Value, Places { ty, step, count }: Places) -> Option<Value> {
    let (&address, stored) = cursor.function.operands(inst).split_last()?;
    let (stored, access) = (stored.first().copied(), Access::plain(step));
    let (mut slot, mut offset) = (address, cursor.function.const_int(Type::I32, 0));
    while let (Op::PtrAdd, &[base, term]) = (cursor.function.op(slot), cursor.function.operands(slot)) {
        (slot, offset) = (base, cursor.binary(Op::Add, term, offset));
    }
    let mut loaded = None;
    for place in (0..count).map(|index| u64::from(index) * step.bytes()) {
        let (address, is_here) =
            (cursor.offset(slot, place), cursor.compare_const(IntCmp::Eq, offset, place));
        let old = cursor.emit(Op::Load(access), ty, &[address]);
        match stored {
            Some(new) => {
                let value = cursor.select(is_here, new, old);
                cursor.emit(Op::Store(access), Type::VOID, &[value, address]);
            }
            None => loaded = Some(loaded.map_or(old, |earlier| cursor.select(is_here, old, earlier))),
        }
    }
    loaded
}
