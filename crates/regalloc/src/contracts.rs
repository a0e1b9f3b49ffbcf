//! Meets the demands of calls, exits and inline assembly: copies for their pins, and where they clobber.

use smallvec::SmallVec;
use wavelift_mir::{Function, Inst, Opcode, Operand, RegSet, Segment, SlotIndexes};

/// Registers that no value may have over a stretch.
#[derive(Clone, Copy)]
pub(crate) struct Clobber {
    pub segment: Segment,
    pub registers: RegSet,
    /// The registers that the same instruction takes for its own operands.
    pub pinned: RegSet,
}

/// Lists the clobbers of a function in layout order.
pub(crate) fn find_clobbers(function: &Function, indexes: &SlotIndexes, clobbers: &mut Vec<Clobber>) {
    clobbers.clear();
    if !function.has_contracts() {
        return;
    }
    for &inst in function.blocks.values().flat_map(|block| &block.insts) {
        let data = &function[inst];
        if let Some(contract) = function.contract(data.modifiers).filter(|_| !data.opcode.is_exit()) {
            // A call has read its target by the time that the callee runs.
            let read = indexes.of(inst);
            let segment = Segment { start: read + u32::from(data.opcode == Opcode::Call), end: read + 2 };
            clobbers.push(Clobber { segment, registers: *contract.clobbers, pinned: contract.pinned() });
        }
    }
}

/// Gives each pinned operand its registers, with one parallel copy before the instruction and one after it.
pub(crate) fn copy_to_pins(function: &mut Function, spare: &mut Vec<Inst>) {
    if !function.has_contracts() {
        return;
    }
    for block in function.blocks.keys() {
        std::mem::swap(spare, &mut function.blocks[block].insts);
        function.blocks[block].insts.clear();
        for &inst in spare.iter() {
            let (before, after) = pin(function, inst);
            function.blocks[block].insts.extend(before.into_iter().chain([inst]).chain(after));
        }
    }
}

fn pin(function: &mut Function, inst: Inst) -> (Option<Inst>, Option<Inst>) {
    let Some(contract) = function.contract(function[inst].modifiers) else { return (None, None) };
    let pins: SmallVec<[_; 32]> = contract.pins.into();
    let def_count = function.defs(inst).len();
    let [mut before, mut after] = <[[SmallVec<[Operand; 16]>; 2]; 2]>::default();
    for (index, (operand, pin)) in function.operands_mut(inst).iter_mut().zip(pins).enumerate() {
        let Some(pin) = pin.map(Operand::Phys) else { continue };
        let value = std::mem::replace(operand, pin);
        if index >= def_count {
            before[0].push(pin);
            before[1].push(value);
        } else if value != Operand::Off {
            after[0].push(value);
            after[1].push(pin);
        }
    }
    let mut copy =
        |[to, from]: &[SmallVec<_>; 2]| (!to.is_empty()).then(|| function.add_inst(Opcode::Copy, to, from));
    (copy(&before), copy(&after))
}
