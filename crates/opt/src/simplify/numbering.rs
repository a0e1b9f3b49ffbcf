//! The table that finds an earlier instruction with the same operation and operands.

use std::hash::{BuildHasher, Hash, Hasher};

use hashbrown::hash_table::Entry;
use hashbrown::{DefaultHashBuilder, HashTable};
use wavelift_ir::{Function, Value};

#[derive(Default)]
pub(super) struct Numbering {
    table: HashTable<(u64, Value)>,
    hasher: DefaultHashBuilder,
}

/// The operands of `inst`: the first two in a fixed order if they commute, and the rest.
fn key(function: &Function, inst: Value) -> (Option<[Value; 2]>, &[Value]) {
    match function.operands(inst) {
        [a, b, rest @ ..] if a > b && function.op(inst).is_commutative() => (Some([*b, *a]), rest),
        [a, b, rest @ ..] => (Some([*a, *b]), rest),
        few => (None, few),
    }
}

impl Numbering {
    pub fn reset(&mut self, instructions: usize) {
        self.table.clear();
        self.table.reserve(instructions, |entry| entry.0);
    }

    /// Finds an available instruction that is the same as `inst`, or else remembers `inst`.
    ///
    /// In a walk of the dominator tree, one that is not available is seldom so again, and so it loses its place.
    pub fn find_or_add(
        &mut self,
        function: &Function,
        inst: Value,
        is_available: impl Fn(Value) -> bool,
    ) -> Option<Value> {
        let (record, operands) = (function.inst(inst), key(function, inst));
        let mut hasher = self.hasher.build_hasher();
        let [a, b] = operands.0.map_or([0; 2], |pair| pair.map(|operand| u64::from(operand.as_u32())));
        (a << 32 | b, record.ty, record.op).hash(&mut hasher);
        operands.1.iter().for_each(|operand| operand.hash(&mut hasher));
        let hash = hasher.finish();
        let is_same = |&(other_hash, other): &(u64, Value)| {
            other_hash == hash
                && function.op(other) == record.op
                && function.ty(other) == record.ty
                && key(function, other) == operands
        };
        match self.table.entry(hash, is_same, |entry| entry.0) {
            Entry::Occupied(entry) if is_available(entry.get().1) => Some(entry.get().1),
            entry => {
                entry.insert((hash, inst));
                None
            }
        }
    }
}
