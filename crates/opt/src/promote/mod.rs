//! Turns stack slots into values.
//!
//! A slot qualifies if it is only read and written, at constant offsets. Its bytes are divided into
//! variables so that each access covers whole ones, and the variables are put into SSA form. A small slot may
//! also have variable offsets.

mod bulk;
mod indexed;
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
    /// Whether the latest run changed nothing, and met no offset that is not a constant.
    has_only_constant_offsets: bool,
}

fn has_slots(function: &Function, most_bytes: u32) -> bool {
    let is_slot = |value| matches!(function.op(value), Op::Alloca { size, .. } if size <= most_bytes);
    let mut insts = function.blocks().flat_map(|block| function.insts(block));
    function.unusual_values().any(is_slot) && insts.any(|&inst| is_slot(inst))
}

impl Promoter {
    /// Promotes the small slots whose offsets will not become constants, after a [run](Self::run) on the same
    /// function. Says whether anything changed.
    pub fn run_on_indexed(&mut self, body: &mut Body, types: &Types, dead_code: &mut DeadCode) -> bool {
        if self.has_only_constant_offsets || !has_slots(&body.function, indexed::MOST_BYTES) {
            return false;
        }
        body.flow.need_dominators(&body.function);
        self.slots.scan(body, types);
        let changed = indexed::spell_out(body, types, &self.slots);
        if changed {
            dead_code.run(&mut body.function);
            self.run(body, types, dead_code);
        }
        changed
    }

    /// Says whether anything changed.
    pub fn run(&mut self, body: &mut Body, types: &Types, dead_code: &mut DeadCode) -> bool {
        self.has_only_constant_offsets = false;
        if !has_slots(&body.function, u32::MAX) {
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
                self.has_only_constant_offsets = round == 0 && self.slots.indexed.is_empty();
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
