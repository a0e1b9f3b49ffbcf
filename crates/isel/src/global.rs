//! The `global` selector: selects in place, from uses back to definitions, and folds across blocks.

use cranelift_entity::EntityRef;
use wavelift_flow::refill;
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
    #[inline(never)]
    pub fn select_global<T: Target>(
        &mut self,
        function: &mut Function,
        target: &T,
        rules: &RuleIndex<T>,
        facts: &Facts,
    ) -> Result<()> {
        let Self { usage, wanted, steps, selected, log, .. } = self;
        refill(wanted, function.regs.len(), false);
        let wanted = &mut wanted[..];
        // A back edge's values are defined in blocks that are selected before the phi that reads them.
        for block in function.blocks.keys() {
            for &phi in function.phis(block) {
                want(wanted, function.uses(phi));
            }
        }
        let mut bound = Bindings::new();
        for block in function.blocks.keys().rev() {
            let mut insts = std::mem::take(&mut function.blocks[block].insts);
            let (reach, log) = (usage.reach(block, true), log.as_mut());
            let mut applier =
                Applier { function, target, rules, usage, facts, reach, earlier: steps, log, in_place: true };
            selected.clear();
            selected.reserve(insts.len() + insts.len() / 8);
            for &inst in insts.iter().rev() {
                let is_wanted = |def: &Operand| def.as_reg().is_none_or(|reg| wanted[reg.vreg.index()]);
                let defs = applier.function.defs(inst);
                if !defs.is_empty() && !defs.iter().any(is_wanted) && !has_effects(applier.function, inst) {
                    continue;
                }
                let mut next = Some(applier.cover(inst, &mut bound)?);
                while let Some(step) = next {
                    want(wanted, applier.function.uses(step));
                    selected.push(step);
                    next = applier.earlier.pop();
                }
            }
            insts.clear();
            insts.extend(selected.iter().rev());
            function.blocks[block].insts = insts;
        }
        function.stage = Stage::Selected;
        Ok(())
    }
}

/// The registers that steps make for each other are past the end of `wanted`.
#[inline]
fn want(wanted: &mut [bool], operands: &[Operand]) {
    for operand in operands {
        if let Some(is_wanted) = operand.as_reg().and_then(|reg| wanted.get_mut(reg.vreg.index())) {
            *is_wanted = true;
        }
    }
}
