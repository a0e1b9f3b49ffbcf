//! Finds the stack slots of a function and every use of them.

use std::ops::Range;

use cranelift_entity::EntityRef;
use wavelift_flow::refill;
use wavelift_ir::{Align, Block, Flags, Function, Op, Type, Types, Value, visit_at_least_once};

use crate::edit::Body;
use crate::expand::Transfer;

/// The most bytes that one access may move into or out of several variables.
pub(super) const WIDEST_ACCESS: u64 = 256;

pub(super) struct Slot {
    pub size: u32,
    pub align: Align,
    /// Whether the slot has to stay in memory.
    pub escapes: bool,
    /// Whether it has uses other than accesses through sums of its address.
    pub is_opaque: bool,
}

impl Slot {
    fn lose(&mut self) {
        (self.escapes, self.is_opaque) = (true, true);
    }
}

/// A position in a slot.
#[derive(Clone, Copy)]
struct Place {
    slot: u32,
    /// Absent if it is not a constant.
    offset: Option<i32>,
}

/// A load or a store of a type that is not an aggregate.
pub(super) struct Access {
    pub inst: Value,
    pub block: Block,
    pub slot: usize,
    pub offset: u32,
    pub ty: Type,
    /// The variables that it covers, once they are assigned.
    pub variables: Range<u32>,
}

#[derive(Default)]
pub(super) struct Slots {
    pub slots: Vec<Slot>,
    /// In the preorder of the dominator tree.
    pub accesses: Vec<Access>,
    /// The transfers and the accesses to aggregates, each with its slot.
    pub bulk: Vec<(Value, usize)>,
    /// The plain accesses at offsets that are not constants, each with its slot.
    pub indexed: Vec<(Value, usize)>,
    /// Whether the address of a slot is stored in a slot.
    pub hold_addresses: bool,
    places: Vec<Option<Place>>,
}

impl Slots {
    pub fn scan(&mut self, body: &Body, types: &Types) {
        let function = &body.function;
        self.slots.clear();
        self.accesses.clear();
        self.bulk.clear();
        self.indexed.clear();
        self.hold_addresses = false;
        refill(&mut self.places, function.value_count(), None);
        for &block in body.flow.dominators.preorder() {
            for &inst in function.insts(block) {
                let operands = function.operands(inst);
                if let (Op::Alloca { size, align }, []) = (function.op(inst), operands) {
                    self.places[inst.index()] =
                        Some(Place { slot: self.slots.len() as u32, offset: Some(0) });
                    self.slots.push(Slot { size, align, escapes: false, is_opaque: false });
                }
                let mut uses_slot = false;
                visit_at_least_once(operands, |operand| uses_slot |= self.places[operand.index()].is_some());
                if !uses_slot {
                    continue;
                }
                for (index, operand) in operands.iter().enumerate() {
                    if let Some(place) = self.places[operand.index()]
                        && self.note_use(function, types, block, inst, index, place).is_none()
                    {
                        self.slots[place.slot as usize].lose();
                    }
                }
            }
        }
        // A phi may come before its operands.
        let phis = function.blocks().flat_map(|block| function.phis(block));
        for operand in phis.flat_map(|&phi| function.operands(phi)) {
            if let Some(place) = self.places[operand.index()] {
                self.slots[place.slot as usize].lose();
            }
        }
    }

    /// Records that operand `index` of `inst` addresses `place`, unless that use makes the slot opaque.
    fn note_use(
        &mut self,
        function: &Function,
        types: &Types,
        block: Block,
        inst: Value,
        index: usize,
        place: Place,
    ) -> Option<()> {
        let (op, slot) = (function.op(inst), place.slot as usize);
        let (ty, size) = match (op, index) {
            (Op::PtrAdd | Op::AddrSpaceCast, 0) => {
                let distance = function.operands(inst).get(1).map_or(Some(0), |&by| function.as_signed(by));
                let offset = place.offset.and_then(|offset| offset.checked_add(distance?.try_into().ok()?));
                self.places[inst.index()] = Some(Place { offset, ..place });
                self.slots[slot].escapes |= offset.is_none();
                // A cast may lead back to a private pointer, with no sum that gives the offset.
                let is_sum = op == Op::PtrAdd && function.ty(inst) == Type::PRIVATE_PTR;
                self.slots[slot].is_opaque |= !is_sum;
                return Some(());
            }
            (Op::Store(_), 0) => {
                self.hold_addresses |= self.places[function.operand(inst, 1).index()].is_some();
                return None;
            }
            (Op::Load(_) | Op::Store(_), _) => {
                let ty = function.ty(if index == 0 { inst } else { function.operand(inst, 0) });
                (ty, types.store_size(ty))
            }
            _ => (Type::VOID, function.as_int(Transfer::of(function, inst)?.length)?),
        };
        let Some(offset) = place.offset else {
            let is_plain = !function.flags(inst).contains(Flags::VOLATILE) && !op.access()?.is_atomic();
            return (is_plain && ty.is_primitive()).then(|| self.indexed.push((inst, slot)));
        };
        let offset = u32::try_from(offset).ok()?;
        let room = self.slots[slot].size.checked_sub(offset)?;
        if size > room.into() || function.flags(inst).contains(Flags::VOLATILE) {
            return None;
        }
        if ty.is_primitive() {
            self.accesses.push(Access { inst, block, slot, offset, ty, variables: 0..0 });
        } else {
            self.bulk.push((inst, slot));
        }
        (ty.is_primitive() || size <= WIDEST_ACCESS).then_some(())
    }
}
