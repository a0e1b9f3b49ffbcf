//! Loop-invariant code motion.

use wavelift_mir::{Block, Function, Graph, Inst, Opcode};

use super::pressure::{END, dwords};
use super::{CodeMotion, vregs};

impl CodeMotion {
    /// Moves the instructions that give the same result in every iteration out of their loops.
    pub fn hoist(&mut self, function: &mut Function) {
        for block in function.blocks.keys() {
            if !self.is_on || self.loops.innermost(block).is_none() {
                continue;
            }
            let mut insts = std::mem::take(&mut function.blocks[block].insts);
            insts.retain(|&inst| {
                let Some(preheader) = self.place_outside(function, block, inst) else { return true };
                let insts = &mut function.blocks[preheader].insts;
                insts.insert(insts.len() - 1, inst);
                false
            });
            function.blocks[block].insts = insts;
        }
    }

    /// The preheader of the largest loop that `inst` can leave, with registers reserved for its results.
    fn place_outside(&mut self, function: &Function, block: Block, inst: Inst) -> Option<Block> {
        let homes = || vregs(function.uses(inst)).map(|vreg| self.pressure.lives[vreg].start.0);
        if homes().any(|home| home == block) || !self.is_worth_keeping(function, inst) {
            return None;
        }
        let latest = homes().max();
        let mut found = None;
        for range in self.loops.around(block).take_while(|range| latest < Some(range.header)) {
            let Some(preheader) = preheader(function, range.header) else { break };
            // An inner loop is counted again for each loop around it, which errs on the safe side.
            if !self.pressure.reserve(preheader, range.latch, dwords(function, vregs(function.defs(inst)))) {
                break;
            }
            found = Some((preheader, range.latch));
        }
        let (preheader, latch) = found?;
        for vreg in vregs(function.defs(inst)) {
            let life = &mut self.pressure.lives[vreg];
            (life.start, life.end) = ((preheader, END), life.end.max((latch, END)));
        }
        Some(preheader)
    }
}

/// The one block that enters a loop, if it ends in a jump. The condition flag is then dead at its end.
fn preheader(function: &Function, header: Block) -> Option<Block> {
    let &[a, b] = function.preds(Graph::Lane, header) else { return None };
    let last = *function.blocks[a.min(b)].insts.last()?;
    (function[last].opcode == Opcode::Jump).then_some(a.min(b))
}
