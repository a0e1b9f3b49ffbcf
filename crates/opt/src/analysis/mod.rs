//! Facts about a function.

mod alias;
mod clobbers;
mod flow;
mod joins;
mod origins;
mod uniformity;

use cranelift_entity::EntityRef;
use wavelift_flow::refill;
use wavelift_ir::{Block, Function};

pub(crate) use alias::{Aliases, Footprint};
pub(crate) use clobbers::Clobbers;
pub(crate) use flow::Flow;
pub(crate) use origins::{Objects, Origins};
pub(crate) use uniformity::Uniformity;

/// Fills `homes` with the block of each instruction. Other values get the entry.
pub(crate) fn homes(function: &Function, homes: &mut Vec<Block>) {
    refill(homes, function.value_count(), Block::ENTRY);
    for block in function.blocks().skip(1) {
        for inst in function.insts(block) {
            homes[inst.index()] = block;
        }
    }
}
