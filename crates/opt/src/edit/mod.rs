//! The tools with which passes change a function.

mod cursor;
mod phis;
mod replacements;

use wavelift_ir::{Block, Function, Op};

pub(crate) use cursor::Cursor;
pub(crate) use phis::{PhiRepair, Tails, rename_predecessors};
pub(crate) use replacements::Replacements;

use crate::analysis::Flow;

/// The function being prepared, with what its passes share.
///
/// Between passes every block is reachable. Once switches are lowered, no block has more than two
/// successors, and no two edges join the same pair of blocks.
#[derive(Default)]
pub(crate) struct Body {
    pub function: Function,
    pub flow: Flow,
    pub repair: PhiRepair,
    pub tails: Tails,
    pub replacements: Replacements,
}

impl Body {
    /// Ends a series of changes to the edges: brings phis up to date and drops unreachable blocks.
    pub fn finish_edges(&mut self) {
        self.repair.apply(&mut self.function);
        self.flow.invalidate();
        self.flow.need_cfg(&self.function);
        let cfg = &self.flow.cfg;
        if cfg.rpo().len() < self.function.block_count() {
            let kept: Vec<Block> = self.function.blocks().filter(|&block| cfg.is_reachable(block)).collect();
            self.function.reorder_blocks(&kept);
            self.flow.invalidate();
        }
    }

    /// Folds the branch of `block` if it can go only one way, and says whether it did.
    pub fn fold_decided_branch(&mut self, block: Block) -> bool {
        let Some([taken, dropped]) = decided_branch(&self.function, block) else { return false };
        self.repair.lost_edge(dropped);
        jump(&mut self.function, block, taken);
        true
    }
}

/// If `block` ends in a conditional branch that can go only one way, the target that it takes and the other.
pub(crate) fn decided_branch(function: &Function, block: Block) -> Option<[Block; 2]> {
    let &[first, second] = function.successors(block) else { return None };
    let condition = function.operand(function.terminator(block)?, 0);
    let ways = if function.as_int(condition) == Some(1) { [first, second] } else { [second, first] };
    (first == second || function.is_constant(condition)).then_some(ways)
}

/// Ends `block` with a jump to `target`.
pub(crate) fn jump(function: &mut Function, block: Block, target: Block) {
    function.set_terminator(block, Op::Br, &[], &[target]);
}

/// Makes the edges from `block` to `old` lead to `new`. Phis are left to the caller.
pub(crate) fn retarget(function: &mut Function, block: Block, old: Block, new: Block) {
    for target in function.successors_mut(block).iter_mut().filter(|target| **target == old) {
        *target = new;
    }
}
