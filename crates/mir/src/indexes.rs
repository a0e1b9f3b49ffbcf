//! Slot indexes: a number for each point in a function's layout.

use cranelift_entity::EntityRef;

use crate::{Block, Function, Inst, Opcode};

/// A point in the layout. An instruction reads at an even point and writes at the next one.
pub type Point = u32;

/// The point of each instruction and block. A block starts with two points of its own, which its phis share.
#[derive(Clone, Debug, Default)]
pub struct SlotIndexes {
    insts: Vec<Point>,
    /// Where each block starts, and then where the last one ends.
    starts: Vec<Point>,
}

impl SlotIndexes {
    /// Numbers a function with `step` points from one instruction to the next.
    pub(crate) fn compute(&mut self, function: &Function, step: u32) {
        self.insts.resize(function.inst_count(), 0);
        self.starts.clear();
        let mut point = 0;
        for block in function.blocks.values() {
            self.starts.push(point);
            for &inst in &block.insts {
                point += if function[inst].is_phi() { 0 } else { step };
                self.insts[inst.index()] = point;
            }
            point += step;
        }
        self.starts.push(point);
    }

    /// Numbers the instruction that is new at `position`, if there is room between its neighbours.
    pub(crate) fn insert(&mut self, function: &Function, block: Block, position: usize) -> bool {
        let insts = &function.blocks[block].insts;
        self.insts.resize(function.inst_count(), 0);
        let before = position.checked_sub(1).map_or(self.start(block), |earlier| self.of(insts[earlier]));
        let after = insts.get(position + 1).map_or(self.end(block), |&later| self.of(later));
        // Instructions tend to be added in order, so most of the gap is left for those to come.
        let is_phi = function[insts[position]].opcode == Opcode::Phi;
        let step = if is_phi { 0 } else { 2 * ((after - before) / 4).min(4) };
        self.insts[insts[position].index()] = before + step;
        is_phi || step > 0
    }

    /// Whether every instruction has a point of its own within its block, in the order of the layout.
    pub(crate) fn fits(&self, function: &Function) -> bool {
        let is_ordered = |block| {
            let (phis, others) = function.blocks[block].insts.split_at(function.phis(block).len());
            let points = others.iter().map(|&inst| self.of(inst)).chain([self.end(block)]);
            phis.iter().all(|&phi| self.of(phi) == self.start(block))
                && std::iter::once(self.start(block)).chain(points).is_sorted_by(|a, b| a + 2 <= *b)
        };
        (self.insts.len(), self.starts.len()) == (function.inst_count(), function.blocks.len() + 1)
            && function.blocks.keys().all(is_ordered)
    }

    /// Where an instruction reads its operands.
    #[inline]
    pub fn of(&self, inst: Inst) -> Point {
        self.insts[inst.index()]
    }

    /// A block's first point.
    #[inline]
    pub fn start(&self, block: Block) -> Point {
        self.starts[block.index()]
    }

    /// The point after a block's last.
    #[inline]
    pub fn end(&self, block: Block) -> Point {
        self.starts[block.index() + 1]
    }

    /// The block that a point lies in.
    pub fn block_at(&self, point: Point) -> Block {
        Block::new(self.starts.partition_point(|&start| start <= point) - 1)
    }

    /// Where a block's terminator reads. Its successors' phis take their values just before this.
    pub fn exit(&self, function: &Function, block: Block) -> Point {
        function.blocks[block].insts.last().map_or(self.start(block), |&last| self.of(last))
    }

    /// The point after the function's last.
    pub fn limit(&self) -> Point {
        self.starts.last().copied().unwrap_or(0)
    }
}
