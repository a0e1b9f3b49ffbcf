//! Keeping phis true while edges move.
//!
//! Finding one block's entry in a phi means a search, so changing edges one at a time is quadratic at a
//! block with many predecessors. Here the changes are collected, and each phi is rewritten once.

use cranelift_entity::EntityRef;
use cranelift_entity::packed_option::PackedOption;
use smallvec::SmallVec;
use wavelift_ir::{Block, Function, Op, Result, Value};

use super::Cursor;

#[derive(Default)]
pub(crate) struct PhiRepair {
    /// A block whose edges changed, perhaps with a new predecessor and the one whose entries that takes.
    changes: Vec<(Block, Option<(Block, Block)>)>,
    /// The value that the phi at hand takes from each block.
    values: Vec<PackedOption<Value>>,
    seen: Vec<Block>,
    entries: Vec<(Block, Value)>,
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
        self.changes.retain(|&(target, _)| {
            function.insts(target).first().is_some_and(|&first| function.op(first) == Op::Phi)
        });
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
                self.entries.clear();
                for from in self.seen.drain(..) {
                    let value = self.values[from.index()].take();
                    if let Some(value) = value.filter(|_| function.successors(from).contains(&target)) {
                        self.entries.push((from, value));
                    }
                }
                function.set_incoming(phi, &self.entries);
            }
        }
        self.changes.clear();
    }
}

/// Changes the block of every entry of every phi, after terminators have moved between blocks.
pub(crate) fn rename_predecessors(function: &mut Function, rename: impl Fn(Block) -> Block) {
    for block in function.blocks() {
        for position in 0..function.phis(block).len() {
            function.rename_incoming(function.insts(block)[position], |from| Some(rename(from)));
        }
    }
}

/// For each block that has been split, the block that its terminator has moved to.
#[derive(Default)]
pub(crate) struct Tails(Vec<Block>);

impl Tails {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Hands each instruction of `block` that is `wanted` to `expand`, which may go on in other blocks.
    pub fn expand_block(
        &mut self,
        function: &mut Function,
        block: Block,
        wanted: impl Fn(&Function, Value) -> bool,
        mut expand: impl FnMut(&mut Cursor, Value) -> Result<()>,
    ) -> Result<()> {
        if !function.insts(block).iter().any(|&inst| wanted(function, inst)) {
            return Ok(());
        }
        let successors = SmallVec::<[Block; 4]>::from_slice(function.successors(block));
        let insts = std::mem::take(function.insts_mut(block));
        let mut cursor = Cursor::new(function, block);
        for inst in insts {
            if wanted(cursor.function, inst) {
                cursor.position = cursor.function.position_of(inst);
                expand(&mut cursor, inst).map_err(|error| cursor.function.locate(inst, error))?;
            } else {
                cursor.keep(inst);
            }
        }
        let tail = cursor.block;
        function.set_successors(tail, &successors);
        self.0.extend((self.0.len()..=block.index()).map(Block::new));
        self.0[block.index()] = tail;
        Ok(())
    }

    /// Brings phis up to date, and says whether anything was expanded.
    pub fn finish(&self, function: &mut Function) -> bool {
        if self.0.is_empty() {
            return false;
        }
        for block in function.blocks() {
            for position in 0..function.phis(block).len() {
                let phi = function.insts(block)[position];
                for index in 0..function.operands(phi).len() {
                    let from = function.incoming_block(phi, index);
                    let tail = self.0.get(from.index()).copied().unwrap_or(from);
                    // A phi made by an expansion may name the first part of a split block, and means that.
                    if tail != from && !function.successors(from).contains(&block) {
                        function.set_incoming_block(phi, index, tail);
                    }
                }
            }
        }
        true
    }
}
