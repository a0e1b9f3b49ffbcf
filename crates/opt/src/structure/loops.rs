//! Gives each loop a preheader and one latch of its own.

use smallvec::SmallVec;
use wavelift_ir::{Block, Function, Op};

use crate::edit::{Body, Cursor, jump, retarget};

pub(crate) fn canonicalize_loops(body: &mut Body) {
    let Body { function, flow, .. } = body;
    flow.need_loops(function);
    let block_count = function.block_count();
    for each in flow.loops.loops() {
        let header = flow.loops.header(each);
        let (latches, entries): (SmallVec<[Block; 4]>, SmallVec<[Block; 4]>) =
            flow.cfg.predecessors(header).iter().copied().partition(|&from| flow.loops.contains(each, from));
        if !matches!(*entries, [only] if function.successors(only).len() == 1) {
            funnel(function, &entries, header);
        }
        if !matches!(*latches, [only] if flow.loops.innermost(only) == Some(each)) {
            funnel(function, &latches, header);
        }
    }
    if function.block_count() > block_count {
        flow.invalidate();
    }
}

/// Sends the edges from `sources`, which are sorted, to `target` through one new block.
fn funnel(function: &mut Function, sources: &[Block], target: Block) {
    let funnel = function.add_block();
    let is_source = |block: Block| sources.binary_search(&block).is_ok();
    for position in 0..function.phis(target).len() {
        let phi = function.insts(target)[position];
        let moved: SmallVec<[_; 8]> = function.incoming(phi).filter(|&(from, _)| is_source(from)).collect();
        let mut merged = moved[0].1;
        if moved.iter().any(|&(_, value)| value != merged) {
            let ty = function.ty(phi);
            merged = Cursor::new(function, funnel).emit(Op::Phi, ty, &[]);
            moved.iter().for_each(|&(from, value)| function.add_incoming(merged, from, value));
        }
        function.retain_incoming(phi, |from, _| !is_source(from));
        function.add_incoming(phi, funnel, merged);
    }
    jump(function, funnel, target);
    for &source in sources {
        retarget(function, source, target, funnel);
    }
}
