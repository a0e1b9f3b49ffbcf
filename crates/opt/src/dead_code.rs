//! Removes the instructions that no effect depends on, cycles of phis among them.

use cranelift_entity::EntityRef;
use wavelift_flow::refill;
use wavelift_ir::{Block, Function, Value, visit_all};

#[derive(Clone, Copy, PartialEq)]
enum State {
    Unseen,
    Wanted,
    /// Nothing read it when its turn came.
    Passed,
}

#[derive(Default)]
pub(crate) struct DeadCode {
    states: Vec<State>,
    worklist: Vec<Value>,
    /// The blocks that may have dead code.
    doubtful: Vec<Block>,
}

impl DeadCode {
    pub fn run(&mut self, function: &mut Function) {
        refill(&mut self.states, function.value_count(), State::Unseen);
        let (states, worklist) = (&mut self.states[..], &mut self.worklist);
        // Going backwards meets most readers first.
        for block in function.blocks().rev() {
            let mut has_dead = false;
            for &inst in function.insts(block).iter().rev() {
                if states[inst.index()] == State::Wanted || function.has_side_effects(inst) {
                    want(function.operands(inst), states, worklist);
                } else {
                    (states[inst.index()], has_dead) = (State::Passed, true);
                }
            }
            self.doubtful.extend(has_dead.then_some(block));
        }
        while let Some(inst) = worklist.pop() {
            want(function.operands(inst), states, worklist);
        }
        for block in self.doubtful.drain(..) {
            function.insts_mut(block).retain(|inst| states[inst.index()] != State::Passed);
        }
    }
}

#[inline(always)]
fn want(operands: &[Value], states: &mut [State], worklist: &mut Vec<Value>) {
    visit_all(operands, |operand| {
        if std::mem::replace(&mut states[operand.index()], State::Wanted) == State::Passed {
            worklist.push(operand);
        }
    });
}
