//! Loop optimisations, on loops that have a preheader and one latch.

mod hoist;
mod rotate;
mod trips;
mod unroll;

use wavelift_flow::Loop;
use wavelift_ir::Block;

pub(crate) use hoist::Hoister;
pub(crate) use rotate::Rotator;
pub(crate) use unroll::Unroller;

use crate::analysis::Flow;

/// The preheader and the latch of a loop.
fn neighbors(flow: &Flow, of: Loop) -> (Block, Block) {
    let sources = flow.cfg.predecessors(flow.loops.header(of));
    let latch = usize::from(flow.loops.contains(of, sources[1]));
    (sources[1 - latch], sources[latch])
}
