//! Turns stack slots into values.
//!
//! A slot qualifies if it is only read and written, at constant offsets. Its bytes are divided into
//! variables so that each access covers whole ones, and the variables are put into SSA form.

mod bulk;
mod rename;
mod slots;
mod variables;

use wavelift_ir::{Function, Op, Types};

use self::rename::Renamer;
use self::slots::Slots;
use self::variables::Variables;
use crate::dead_code::DeadCode;
use crate::edit::Body;

/// A slot whose address is kept in another is freed one round after that.
const ROUNDS: usize = 4;

#[derive(Default)]
pub(crate) struct Promoter {
    slots: Slots,
    variables: Variables,
    renamer: Renamer,
}

fn has_slots(function: &Function) -> bool {
    let is_slot = |value| matches!(function.op(value), Op::Alloca { .. });
    let mut insts = function.blocks().flat_map(|block| function.insts(block));
    function.unusual_values().any(is_slot) && insts.any(|&inst| is_slot(inst))
}

impl Promoter {
    /// Says whether anything changed.
    pub fn run(&mut self, body: &mut Body, types: &Types, dead_code: &mut DeadCode) -> bool {
        if !has_slots(&body.function) {
            return false;
        }
        body.flow.need_dominators(&body.function);
        for round in 0..ROUNDS {
            self.slots.scan(body, types);
            if bulk::split(body, types, &self.slots) {
                self.slots.scan(body, types);
            }
            self.variables.assign(&mut self.slots, types);
            if self.slots.accesses.is_empty() {
                return round > 0;
            }
            self.renamer.run(body, &self.slots.accesses, &self.variables.types);
            dead_code.run(&mut body.function);
            if !self.slots.hold_addresses {
                break;
            }
        }
        true
    }
}
