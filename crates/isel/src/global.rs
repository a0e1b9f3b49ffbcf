//! The `global` selector: selects in place, from uses back to definitions, and folds across blocks.

use wavelift_ir::Result;
use wavelift_mir::{Function, Operand, Stage};

use crate::rule::{Applier, Bindings};
use crate::usage::has_effects;
use crate::{Facts, RuleIndex, Selector, Target};

impl Selector {
    /// Replaces every generic operation by machine instructions.
    ///
    /// An operation is selected only once a selected instruction reads it, so those that all of their users
    /// have folded disappear.
    pub fn select_global<T: Target>(
        &mut self,
        function: &mut Function,
        target: &T,
        rules: &RuleIndex<T>,
        facts: &Facts,
    ) -> Result<()> {
        self.wanted.clear();
        self.wanted.resize(function.regs.len() + function.regs.len() / 4);
        // A back edge's values are defined in blocks that are selected before the phi that reads them.
        for block in function.blocks.keys() {
            for &phi in function.phis(block) {
                self.want(function.uses(phi));
            }
        }
        let mut bound = Bindings::new();
        for block in function.blocks.keys().rev() {
            let reach = self.usage.reach(function, block, true);
            let mut insts = std::mem::take(&mut function.blocks[block].insts);
            self.selected.clear();
            for &inst in insts.iter().rev() {
                let is_wanted = |def: &Operand| def.as_reg().is_none_or(|reg| self.wanted[reg.vreg]);
                if !function.defs(inst).iter().any(is_wanted) && !has_effects(function, inst) {
                    continue;
                }
                let (usage, out, log) = (&self.usage, &mut self.steps, self.log.as_mut());
                Applier { function, target, rules, usage, facts, reach, out, log, in_place: true }
                    .cover(inst, &mut bound)?;
                while let Some(step) = self.steps.pop() {
                    self.want(function.uses(step));
                    self.selected.push(step);
                }
            }
            insts.clear();
            insts.extend(self.selected.iter().rev());
            function.blocks[block].insts = insts;
        }
        function.stage = Stage::Selected;
        Ok(())
    }

    fn want(&mut self, operands: &[Operand]) {
        for reg in operands.iter().filter_map(|operand| operand.as_reg()) {
            self.wanted[reg.vreg] = true;
        }
    }
}
