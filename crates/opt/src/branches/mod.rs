//! Simplifies the control-flow graph: folds branches, merges blocks, skips empty ones, and shrinks conditionals.

mod conditional;
mod repeats;
mod selects;

use cranelift_entity::EntityRef;
use smallvec::SmallVec;
use wavelift_flow::{Cfg, refill};
use wavelift_ir::{Block, Op};

use self::repeats::join_repeats;
use self::selects::make_selects;
use crate::edit::{Body, rename_predecessors, retarget};
use crate::inactive_lanes;
use crate::initial_exec::sets_exec;

/// Each round removes one level of nested conditionals.
const ROUNDS: usize = 4;
/// A join with more predecessors keeps its branches, since its phis are slow to search.
const WIDEST_JOIN: usize = 16;

#[derive(Default)]
pub(crate) struct Branches {
    /// The block that each block has become part of.
    owners: Vec<Block>,
}

impl Branches {
    /// Says whether it folded or joined branches, which may let instructions be simplified further.
    pub fn simplify(&mut self, body: &mut Body) -> bool {
        let mut folded = false;
        self.merge_blocks(body);
        let may_change_phis = !inactive_lanes::are_used(&body.function);
        for _ in 0..ROUNDS {
            if may_change_phis {
                step(body, skip_empty_block);
            }
            let decided = fold_branches(body);
            let selected = may_change_phis && step(body, make_selects);
            let joined = may_change_phis && !selected && join_repeats(body);
            if !(decided || selected || joined) {
                break;
            }
            folded |= decided || joined;
            self.merge_blocks(body);
        }
        folded
    }

    /// Removes the phis of each block with one predecessor, and appends it to that if it has no other way out.
    pub fn merge_blocks(&mut self, body: &mut Body) {
        let Body { function, flow, replacements, .. } = body;
        flow.need_cfg(function);
        refill(&mut self.owners, function.block_count(), Block::ENTRY);
        let (mut merged, mut replaced) = (false, false);
        for &block in flow.cfg.rpo() {
            self.owners[block.index()] = block;
            let &[from] = flow.cfg.predecessors(block) else { continue };
            let phi_count = function.phis(block).len();
            if phi_count > 0 {
                function.phis(block).iter().for_each(|&phi| replacements.set(phi, function.operand(phi, 0)));
                function.insts_mut(block).drain(..phi_count);
                replaced = true;
            }
            if flow.cfg.successors(from).len() == 1 && !sets_exec(function, function.insts(block)[0]) {
                let (owner, insts) = (self.owners[from.index()], std::mem::take(function.insts_mut(block)));
                function.insts_mut(owner).pop();
                function.insts_mut(owner).extend_from_slice(&insts);
                function
                    .set_successors(owner, &SmallVec::<[Block; 2]>::from_slice(function.successors(block)));
                self.owners[block.index()] = owner;
                merged = true;
            }
        }
        if replaced {
            replacements.update_all(function);
        }
        if merged {
            rename_predecessors(function, |block| self.owners[block.index()]);
            let kept: Vec<Block> =
                function.blocks().filter(|&block| self.owners[block.index()] == block).collect();
            function.reorder_blocks(&kept);
            flow.invalidate();
        }
    }
}

/// Folds the branches that can go only one way, and says whether there were any.
pub(crate) fn fold_branches(body: &mut Body) -> bool {
    let folded = body.function.blocks().filter(|&block| body.fold_decided_branch(block)).count() > 0;
    if folded {
        body.finish_edges();
    }
    folded
}

/// Applies `change` to each block in postorder. It sees the graph as it was at the start.
fn step(body: &mut Body, change: impl Fn(&mut Body, Block) -> bool) -> bool {
    body.flow.need_cfg(&body.function);
    let mut changed = false;
    for position in (0..body.flow.cfg.rpo().len()).rev() {
        changed |= change(body, body.flow.cfg.rpo()[position]);
    }
    if changed {
        body.finish_edges();
    }
    changed
}

fn is_header(cfg: &Cfg<Block>, block: Block) -> bool {
    cfg.predecessors(block).iter().any(|&from| cfg.rpo_index(from) >= cfg.rpo_index(block))
}

/// Sends the edges to a block that only jumps straight to its target.
///
/// Headers, preheaders and latches that gather edges stay: they decide which lanes iterate together.
fn skip_empty_block(body: &mut Body, block: Block) -> bool {
    let Body { function, flow, repair, .. } = body;
    let (&[_], &[target], cfg) = (function.insts(block), function.successors(block), &flow.cfg) else {
        return false;
    };
    let sources = cfg.predecessors(block);
    let is_latch = cfg.rpo_index(target) <= cfg.rpo_index(block);
    let is_small_header = || cfg.predecessors(target).len() <= WIDEST_JOIN && is_header(cfg, target);
    if is_header(cfg, block) || if is_latch { sources.len() > 1 } else { is_small_header() } {
        return false;
    }
    let has_phis = function.op(function.insts(target)[0]) == Op::Phi;
    let mut changed = false;
    for &source in sources {
        if !(has_phis && function.successors(source).contains(&target)) {
            retarget(function, source, block, target);
            repair.copied_edge(target, source, block);
            changed = true;
        }
    }
    changed
}
