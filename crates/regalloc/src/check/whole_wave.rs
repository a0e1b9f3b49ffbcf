//! What is written in every lane, and so also in those that wait for their turn.

use cranelift_entity::{EntityRef, SecondaryMap};
use hashbrown::HashSet;
use wavelift_mir::{Bank, Block, Function, Graph, Inst, Lanes, Opcode, Operand};

use super::state::{Place, Row};

/// The whole-wave writes of assigned code.
#[derive(Default)]
pub(super) struct WholeWrites {
    by_block: SecondaryMap<Block, Vec<Row>>,
    anywhere: HashSet<Row>,
}

impl WholeWrites {
    pub fn new(original: &Function, assigned: &Function) -> Self {
        let mut writes = Self::default();
        for (block, data) in assigned.blocks.iter() {
            for &inst in &data.insts {
                let places = match (assigned[inst].opcode, assigned.uses(inst)) {
                    (Opcode::SpillToLane, [_, holder, _]) => Place::of_operand(holder).collect(),
                    (Opcode::Spill, &[value, Operand::Slot(slot), Operand::Imm(at)])
                        if assigned[inst].lanes == Lanes::All =>
                    {
                        (0..value.size().into()).map(|dword| Place::Frame(slot, at.bits() + dword)).collect()
                    }
                    _ => (assigned.defs(inst).iter().enumerate())
                        .filter(|&(index, _)| is_whole(original, assigned, inst, index))
                        .flat_map(|(_, def)| Place::of_operand(def))
                        .collect::<Vec<_>>(),
                };
                writes.by_block[block].extend(places.into_iter().filter_map(Place::row));
            }
            writes.anywhere.extend(&writes.by_block[block]);
        }
        writes
    }

    /// Whether anything ever writes a row as a whole.
    pub fn reach(&self, row: Row) -> bool {
        self.anywhere.contains(&row)
    }

    /// The rows that may be written while a lane is on its way from one block to the next.
    pub fn on_edge(&self, function: &Function, from: Block, to: Block) -> Vec<Row> {
        if self.anywhere.is_empty() {
            return Vec::new();
        }
        let blocks = |range: std::ops::Range<usize>| range.map(Block::new);
        let passed: Vec<Block> = if to <= from {
            let has_no_lanes = |&block: &Block| function.preds(Graph::Lane, block).is_empty();
            let after = blocks(from.index() + 1..function.blocks.len()).take_while(has_no_lanes);
            after.chain(blocks(1..to.index()).rev().take_while(has_no_lanes)).collect()
        } else {
            // The wave may take any back edge on the way, and so repeat a loop that the lane has left.
            let targets =
                blocks(from.index()..to.index()).flat_map(|block| function.succs(Graph::Wave, block));
            let first = targets.map(|target| target.index()).fold(from.index() + 1, usize::min);
            blocks(first..to.index()).collect()
        };
        passed.into_iter().flat_map(|block| self.by_block[block].iter().copied()).collect()
    }
}

/// Whether the operand with this index among the definitions and uses of assigned code is a whole-wave value.
pub(super) fn is_whole(original: &Function, assigned: &Function, inst: Inst, index: usize) -> bool {
    if inst.index() >= original.inst_count() {
        return assigned[inst].lanes == Lanes::All;
    }
    let is_pinned =
        original.contract(original[inst].modifiers).and_then(|contract| contract.pin(index)).is_some();
    let operand = original.operands(inst).get(index);
    !is_pinned && operand.is_some_and(|&operand| original.bank(operand) == Some(Bank::WholeWave))
}
