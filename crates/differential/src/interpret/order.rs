//! The order in which work-items that have parted meet again.
//!
//! It is found here afresh, so that it shares no mistake with the compiler's.

use cranelift_entity::EntityRef;
use wavelift_ir::{Block, Function};

/// A rank for each block. Edges lead to higher ranks unless they start a cycle again, and a cycle's blocks
/// have consecutive ranks.
///
/// If the work-items at the lowest rank always go next, they meet as early as they can: after each branch,
/// at the end of each iteration of a loop with one latch, and after each loop.
pub(super) fn ranks(function: &Function) -> Vec<usize> {
    let mut order = Vec::new();
    place(function, Block::ENTRY, &vec![true; function.block_count()], &mut order);
    let mut ranks = vec![0; function.block_count()];
    order.iter().enumerate().for_each(|(rank, block)| ranks[block.index()] = rank);
    ranks
}

/// Appends the blocks of a region to `order`, as if no edge led back to its `head`.
fn place(function: &Function, head: Block, region: &[bool], order: &mut Vec<Block>) {
    let mut inner = region.to_vec();
    inner[head.index()] = false;
    let mut finished = Vec::new();
    search(head, &|block| function.successors(block).to_vec(), &mut inner.clone(), &mut finished);
    let predecessors = |block: Block| {
        finished.iter().copied().filter(|&from| function.successors(from).contains(&block)).collect()
    };
    order.push(head);
    // Kosaraju's algorithm, which finds the strongly connected components in topological order.
    for &first in finished.iter().rev() {
        if std::mem::take(&mut inner[first.index()]) {
            let mut component = Vec::new();
            search(first, &predecessors, &mut inner, &mut component);
            let mut is_member = vec![false; region.len()];
            component.iter().for_each(|block| is_member[block.index()] = true);
            place(function, first, &is_member, order);
        }
    }
}

/// Lists in postorder the blocks that `from` reaches through those that are `open`, and closes them.
fn search(from: Block, next: &dyn Fn(Block) -> Vec<Block>, open: &mut [bool], finished: &mut Vec<Block>) {
    for block in next(from) {
        if std::mem::take(&mut open[block.index()]) {
            search(block, next, open, finished);
        }
    }
    finished.push(from);
}
