//! Gives each loop a preheader and one latch of its own.

use smallvec::SmallVec;
use wavelift_ir::{Block, Flags, Function, Op};

use crate::edit::{Body, jump, retarget};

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
    let (mut moved, mut kept) = (SmallVec::<[_; 16]>::new(), SmallVec::<[_; 16]>::new());
    for position in 0..function.phis(target).len() {
        let phi = function.insts(target)[position];
        moved.clear();
        kept.clear();
        for entry in function.incoming(phi) {
            if sources.binary_search(&entry.0).is_ok() { &mut moved } else { &mut kept }.push(entry);
        }
        let mut merged = moved[0].1;
        if moved.iter().any(|&(_, value)| value != merged) {
            merged = function.append(funnel, Op::Phi, function.ty(phi), Flags::empty(), &[]);
            function.set_incoming(merged, &moved);
        }
        kept.push((funnel, merged));
        function.set_incoming(phi, &kept);
    }
    jump(function, funnel, target);
    for &source in sources {
        retarget(function, source, target, funnel);
    }
}
