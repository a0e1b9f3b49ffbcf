//! Removes the instructions that no effect depends on, cycles of phis among them.

use cranelift_entity::EntityRef;
use wavelift_flow::refill;
use wavelift_ir::{Function, Value};

#[derive(Default)]
pub(crate) struct DeadCode {
    live: Vec<bool>,
    worklist: Vec<Value>,
}

impl DeadCode {
    pub fn run(&mut self, function: &mut Function) {
        refill(&mut self.live, function.value_count(), false);
        for block in function.blocks() {
            for &inst in function.insts(block).iter().filter(|&&inst| function.has_side_effects(inst)) {
                self.live[inst.index()] = true;
                self.worklist.push(inst);
            }
        }
        while let Some(inst) = self.worklist.pop() {
            for &operand in function.operands(inst) {
                if !std::mem::replace(&mut self.live[operand.index()], true) {
                    self.worklist.push(operand);
                }
            }
        }
        for block in function.blocks() {
            function.insts_mut(block).retain(|inst| self.live[inst.index()]);
        }
    }
}
