//! Removes the instructions that no effect depends on, cycles of phis among them.

use cranelift_entity::EntityRef;
use wavelift_flow::refill;
use wavelift_ir::{Block, Function, Value, visit_at_least_once};

#[derive(Default)]
pub(crate) struct DeadCode {
    is_wanted: Vec<bool>,
    /// The instructions that nothing read when their turn came, with their blocks.
    passed: Vec<(Block, Value)>,
    is_dead: Vec<bool>,
    worklist: Vec<Value>,
}

impl DeadCode {
    pub fn run(&mut self, function: &mut Function) {
        self.sweep(function);
        if self.passed.is_empty() {
            return;
        }
        let Self { is_wanted, passed, is_dead, worklist } = self;
        refill(is_dead, function.value_count(), false);
        for &(_, inst) in passed.iter() {
            if is_wanted[inst.index()] { worklist.push(inst) } else { is_dead[inst.index()] = true }
        }
        while let Some(inst) = worklist.pop() {
            let operands = function.operands(inst).iter();
            worklist.extend(operands.filter(|operand| std::mem::take(&mut is_dead[operand.index()])));
        }
        passed.retain(|(_, inst)| is_dead[inst.index()]);
        passed.dedup_by_key(|&mut (block, _)| block);
        for (block, _) in passed.drain(..) {
            function.insts_mut(block).retain(|inst| !is_dead[inst.index()]);
        }
    }

    /// Going backwards meets most readers first.
    fn sweep(&mut self, function: &Function) {
        refill(&mut self.is_wanted, function.value_count(), false);
        let is_wanted = &mut self.is_wanted[..];
        for block in function.blocks().rev() {
            for &inst in function.insts(block).iter().rev() {
                if is_wanted[inst.index()] || function.has_side_effects(inst) {
                    visit_at_least_once(function.operands(inst), |operand| is_wanted[operand.index()] = true);
                } else {
                    self.passed.push((block, inst));
                }
            }
        }
    }
}
