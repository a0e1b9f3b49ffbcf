//! Replacing values without lists of uses.

use cranelift_entity::EntityRef;
use cranelift_entity::packed_option::PackedOption;
use wavelift_ir::{Function, Value, visit_at_least_once};

/// The value that stands for each erased one.
///
/// An erased value has no uses once its pass ends, so the entries of earlier passes do no harm.
#[derive(Default)]
pub(crate) struct Replacements(Vec<PackedOption<Value>>);

impl Replacements {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Makes an entry for every value of `function`, so that looking one up has fewer ways to go.
    pub fn make_room(&mut self, function: &Function) {
        self.0.resize(self.0.len().max(function.value_count()), None.into());
    }

    /// Notes that `new` takes the place of `old`.
    #[inline]
    pub fn set(&mut self, old: Value, new: Value) {
        if self.0.len() <= old.index() {
            self.0.resize(2 * old.index() + 1, None.into());
        }
        self.0[old.index()] = self.get(new).into();
    }

    /// What stands for `value` now.
    #[inline]
    pub fn get(&self, mut value: Value) -> Value {
        while let Some(next) = self.0.get(value.index()).and_then(|next| next.expand()) {
            value = next;
        }
        value
    }

    /// Brings the operands of `inst` up to date.
    #[inline(always)]
    pub fn update(&self, function: &mut Function, inst: Value) {
        let (operands, mut is_stale) = (function.operands_mut(inst), false);
        visit_at_least_once(operands, |it| {
            is_stale |= self.0.get(it.index()).is_some_and(PackedOption::is_some)
        });
        if is_stale {
            operands.iter_mut().for_each(|operand| *operand = self.get(*operand));
        }
    }

    /// Brings every instruction up to date.
    pub fn update_all(&self, function: &mut Function) {
        for block in function.blocks() {
            for position in 0..function.insts(block).len() {
                self.update(function, function.insts(block)[position]);
            }
        }
    }

    /// Brings every phi up to date: all that is left to do after a walk in dominator order.
    pub fn update_phis(&self, function: &mut Function) {
        for block in function.blocks() {
            for position in 0..function.phis(block).len() {
                self.update(function, function.insts(block)[position]);
            }
        }
    }
}
