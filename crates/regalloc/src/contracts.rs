//! Meets the demands of calls, exits and inline assembly: copies for their pins, and where they clobber.

use smallvec::SmallVec;
use wavelift_mir::{File, Function, Inst, Opcode, Operand, Phys, RegSet, Segment, SlotIndexes};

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

/// The most scalars that one copy takes to vector registers, since it needs all of them in registers at once.
const MOST_SCALARS: usize = 8;

/// The destinations and the sources of a parallel copy.
type Moves = [SmallVec<[Operand; 16]>; 2];

/// Gives each pinned operand its registers, with parallel copies before the instruction and one after it.
pub(crate) fn copy_to_pins(function: &mut Function, spare: &mut Vec<Inst>) {
    if !function.has_contracts() {
        return;
    }
    for block in function.blocks.keys() {
        let mut insts = std::mem::replace(spare, std::mem::take(&mut function.blocks[block].insts));
        insts.clear();
        for &inst in spare.iter() {
            let Some([before, after]) = pin(function, inst) else {
                insts.push(inst);
                continue;
            };
            copy_in_turns(function, &before, &mut insts);
            insts.push(inst);
            copy(function, [&after[0], &after[1]], &mut insts);
        }
        function.blocks[block].insts = insts;
    }
}

/// Puts its pins in the place of an instruction's operands, and gives the moves that it then needs before and after.
fn pin(function: &mut Function, inst: Inst) -> Option<[Moves; 2]> {
    let pins: SmallVec<[_; 32]> = function.contract(function[inst].modifiers)?.pins.into();
    let def_count = function.defs(inst).len();
    let [mut before, mut after] = <[Moves; 2]>::default();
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
    Some([before, after])
}

fn copy(function: &mut Function, [to, from]: [&[Operand]; 2], out: &mut Vec<Inst>) {
    out.extend((!to.is_empty()).then(|| function.add_inst(Opcode::Copy, to, from)));
}

/// Where many scalars go to vector pins, they go a few at a time: after the vectors, which may be in those
/// registers, and before the scalar pins are taken.
fn copy_in_turns(function: &mut Function, [to, from]: &Moves, out: &mut Vec<Inst>) {
    let turn_of = |pin: Operand, value: Operand| match pin {
        Operand::Phys(Phys { file: File::Scalar | File::Special, .. }) => 2,
        _ => usize::from(function.bank(value).is_some_and(|bank| bank.file() == File::Scalar)),
    };
    let moves = || to.iter().zip(from).map(|(&pin, &value)| (turn_of(pin, value), pin, value));
    if moves().filter(|&(turn, ..)| turn == 1).count() <= MOST_SCALARS {
        return copy(function, [to, from], out);
    }
    let mut turns = <[Moves; 3]>::default();
    for (turn, pin, value) in moves() {
        turns[turn][0].push(pin);
        turns[turn][1].push(value);
    }
    for ([to, from], most) in turns.iter().zip([usize::MAX, MOST_SCALARS, usize::MAX]) {
        to.chunks(most).zip(from.chunks(most)).for_each(|(to, from)| copy(function, [to, from], out));
    }
}
