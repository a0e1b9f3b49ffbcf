//! The `global` selector: selects in place, from uses back to definitions, and folds across blocks.

use cranelift_entity::EntityRef;
use wavelift_ir::Result;
use wavelift_mir::{Function, Operand, Stage};

use crate::rule::{Applier, Bindings, Plan};
use crate::usage::{for_each_register, has_effects};
use crate::{Facts, RuleIndex, Selector, Target};

impl Selector {
    /// Replaces every generic operation by machine instructions.
    ///
    /// An operation is selected only if it still has a reader when its turn comes, so those that all of their
    /// users have folded disappear.
    #[inline(never)]
    pub fn select_global<T: Target>(
        &mut self,
        function: &mut Function,
        target: &T,
        rules: &RuleIndex<T>,
        facts: &Facts,
    ) -> Result<()> {
        let Self { usage, readers, steps, selected, log, .. } = self;
        readers.clear();
        readers.extend(usage.read_counts());
        let readers = &mut readers[..];
        let mut bound = Bindings::new();
        for block in function.blocks.keys().rev() {
            let mut insts = std::mem::take(&mut function.blocks[block].insts);
            let (reach, log) = (usage.reach(block, true), log.as_mut());
            let mut applier =
                Applier { function, target, rules, usage, facts, reach, earlier: steps, log, in_place: true };
            selected.clear();
            selected.reserve(insts.len() + insts.len() / 8);
            for &inst in insts.iter().rev() {
                let (defs, uses) = applier.function.defs_and_uses(inst);
                let is_read = |def: &Operand| def.as_reg().is_none_or(|reg| readers[reg.vreg.index()] > 0);
                if !defs.first().is_none_or(is_read)
                    && !defs[1..].iter().any(is_read)
                    && !has_effects(applier.function, inst)
                {
                    // What a back edge brings is selected already, so the reads of a phi stand.
                    if !applier.function[inst].is_phi() {
                        adjust_readers(readers, uses, -1);
                    }
                    continue;
                }
                let plan = applier.plan(inst, (defs, uses), &mut bound)?;
                // These two leave the same registers read.
                if let Plan::Rename(renaming) = plan {
                    selected.push(applier.rename(inst, renaming));
                    continue;
                } else if let Plan::Keep = plan {
                    selected.push(applier.keep(inst));
                    continue;
                }
                adjust_readers(readers, uses, -1);
                let mut next = Some(applier.carry_out(inst, plan, &mut bound)?);
                while let Some(step) = next {
                    adjust_readers(readers, applier.function.uses(step), 1);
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

/// The registers that steps make for each other are past the end of `readers`.
#[inline]
fn adjust_readers(readers: &mut [u32], operands: &[Operand], change: i32) {
    for_each_register(operands, |vreg| {
        if let Some(count) = readers.get_mut(vreg.index()) {
            *count = count.wrapping_add_signed(change);
        }
    });
}
