//! Loop-invariant code motion.

use wavelift_mir::{Block, Function, Graph, Inst, Opcode};

use super::pressure::dwords;
use super::{CodeMotion, vregs};

impl CodeMotion {
    /// Moves the instructions that give the same result in every iteration out of their loops.
    pub fn hoist(&mut self, function: &mut Function) {
        for block in function.blocks.keys() {
            let Some(range) = self.loops.innermost(block).filter(|_| self.is_on) else { continue };
            let (mut insts, mut kept) = (std::mem::take(&mut function.blocks[block].insts), 0);
            for at in 0..insts.len() {
                let inst = insts[at];
                let is_invariant = self.is_worth_keeping(function, inst)
                    && self.homes(function, inst).all(|home| home < range.header);
                if is_invariant && let Some(preheader) = self.place_outside(function, block, inst) {
                    let insts = &mut function.blocks[preheader].insts;
                    insts.insert(insts.len() - 1, inst);
                } else {
                    (insts[kept], kept) = (inst, kept + 1);
                }
            }
            insts.truncate(kept);
            function.blocks[block].insts = insts;
        }
    }

    fn homes(&self, function: &Function, inst: Inst) -> impl Iterator<Item = Block> {
        vregs(function.uses(inst)).map(|vreg| self.pressure.lives[vreg].home)
    }

    /// The preheader of the largest loop that `inst` can leave, with registers reserved for its results.
    #[inline(never)]
    fn place_outside(&mut self, function: &Function, block: Block, inst: Inst) -> Option<Block> {
        let latest = self.homes(function, inst).max();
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
        let end = self.pressure.end_of(latch);
        for vreg in vregs(function.defs(inst)) {
            let life = &mut self.pressure.lives[vreg];
            (life.home, life.end) = (preheader, life.end.max(end));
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
