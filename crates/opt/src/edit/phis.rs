//! Keeping phis true while edges move.
//!
//! Finding one block's entry in a phi means a search, so changing edges one at a time is quadratic at a
//! block with many predecessors. Here the changes are collected, and each phi is rewritten once.

use cranelift_entity::EntityRef;
use cranelift_entity::packed_option::PackedOption;
use wavelift_ir::{Block, Function, Value};

#[derive(Default)]
pub(crate) struct PhiRepair {
    /// A block whose edges changed, perhaps with a new predecessor and the one whose entries that takes.
    changes: Vec<(Block, Option<(Block, Block)>)>,
    /// The value that the phi at hand takes from each block.
    values: Vec<PackedOption<Value>>,
    seen: Vec<Block>,
}

impl PhiRepair {
    /// Notes that `target` may have lost an edge.
    pub fn lost_edge(&mut self, target: Block) {
        self.changes.push((target, None));
    }

    /// Notes that an edge from `new` brings to `target` the values that the edge from `old` does, or did.
    pub fn copied_edge(&mut self, target: Block, new: Block, old: Block) {
        self.changes.push((target, Some((new, old))));
    }

    /// Gives each phi of the noted blocks one entry for each predecessor.
    pub fn apply(&mut self, function: &mut Function) {
        self.changes.retain(|&(target, _)| function.op(function.insts(target)[0]) == wavelift_ir::Op::Phi);
        self.changes.sort_by_key(|&(target, _)| target);
        self.values.resize(function.block_count(), None.into());
        for changes in self.changes.chunk_by(|a, b| a.0 == b.0) {
            let target = changes[0].0;
            for position in 0..function.phis(target).len() {
                let phi = function.insts(target)[position];
                for (from, value) in function.incoming(phi) {
                    self.values[from.index()] = value.into();
                    self.seen.push(from);
                }
                for (new, old) in changes.iter().filter_map(|change| change.1) {
                    self.values[new.index()] = self.values[old.index()];
                    self.seen.push(new);
                }
                function.retain_incoming(phi, |_, _| false);
                for from in self.seen.drain(..) {
                    let value = self.values[from.index()].take();
                    if let Some(value) = value.filter(|_| function.successors(from).contains(&target)) {
                        function.add_incoming(phi, from, value);
                    }
                }
            }
        }
        self.changes.clear();
    }
}

/// Changes the block of every entry of every phi, after terminators have moved between blocks.
pub(crate) fn rename_predecessors(function: &mut Function, rename: impl Fn(Block) -> Block) {
    for block in function.blocks() {
        for position in 0..function.phis(block).len() {
            let phi = function.insts(block)[position];
            for index in 0..function.operands(phi).len() {
                function.set_incoming_block(phi, index, rename(function.incoming_block(phi, index)));
            }
        }
    }
}
