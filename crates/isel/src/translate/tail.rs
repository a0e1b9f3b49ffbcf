//! Where the control flow allows a tail call.

use cranelift_entity::EntityRef;
use wavelift_flow::{Cfg, PostDomTree, refill};
use wavelift_ir::{Block, Constant, Function, Op, Value};
use wavelift_opt::Prepared;

/// Whether all that follows `call` is to return its result, or no particular value.
pub(super) fn is_in_tail_position(function: &Function, mut block: Block, call: Value) -> bool {
    if !matches!(*function.insts(block), [.., last, _] if last == call) {
        return false;
    }
    // The phis on the way that hold the result.
    let mut copies = vec![call];
    while let &[next] = function.successors(block) {
        let phis = function.phis(next);
        if next <= block || function.insts(next).len() > phis.len() + 1 {
            return false;
        }
        for &phi in phis {
            if function.incoming_from(phi, block).is_some_and(|value| copies.contains(&value)) {
                copies.push(phi);
            }
        }
        block = next;
    }
    let suits = |value: &Value| {
        copies.contains(value)
            || matches!(function.constant(*value), Some(Constant::Undef | Constant::Poison))
    };
    let last = function.terminator(block);
    last.is_some_and(|last| function.op(last) == Op::Ret && function.operands(last).iter().all(suits))
}

/// What is worked out for a function with a call that may be a tail call.
#[derive(Default)]
pub(super) struct Tails {
    cfg: Cfg<Block>,
    post_dominators: PostDomTree<Block>,
    /// For each block, the last block at which lanes that parted on the way to it meet again. Empty until needed.
    meetings: Vec<usize>,
}

impl Tails {
    pub fn clear(&mut self) {
        self.meetings.clear();
    }

    /// Whether a wave that reaches `block`, which is in no loop, has every lane with which it entered the function.
    pub fn has_every_lane(&mut self, source: Prepared, block: Block) -> bool {
        if self.meetings.is_empty() {
            self.find_meetings(source);
        }
        self.meetings[block.index()] <= block.index()
    }

    fn find_meetings(&mut self, source: Prepared) {
        let function = source.function();
        self.cfg.compute(function);
        self.post_dominators.compute(&self.cfg);
        let meeting_after = |block: Block| match function.terminator(block) {
            Some(branch) if function.op(branch) == Op::CondBr && source.is_divergent(branch) => {
                self.post_dominators.ipdom(block).map_or(usize::MAX, Block::index)
            }
            _ => 0,
        };
        refill(&mut self.meetings, function.block_count(), 0);
        // Lanes may part late in a loop and the rest leave it early in the next round.
        for range in source.loops().iter().filter(|range| range.depth == 1) {
            self.meetings[range.header.index()] = range.blocks().map(meeting_after).max().unwrap_or(0);
        }
        for block in function.blocks() {
            let meeting = self.meetings[block.index()].max(meeting_after(block));
            for successor in function.successors(block) {
                self.meetings[successor.index()] = self.meetings[successor.index()].max(meeting);
            }
        }
    }
}
