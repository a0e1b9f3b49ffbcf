//! The table that finds an earlier instruction with the same operation and operands.

use std::hash::BuildHasher;

use hashbrown::DefaultHashBuilder;
use wavelift_flow::refill;
use wavelift_ir::{Function, Op, Value};

const END: u32 = u32::MAX;

struct Entry {
    hash: u32,
    /// The next entry in the same bucket.
    next: u32,
    inst: Value,
}

#[derive(Default)]
pub(super) struct Numbering {
    /// The first entry of each bucket. Rules add no more than a few instructions for each, so it never grows.
    buckets: Vec<u32>,
    entries: Vec<Entry>,
    hasher: DefaultHashBuilder,
}

/// A number that differs between operations of which there can be many on the same operands.
#[inline(always)]
fn variety(op: Op) -> u32 {
    match op {
        Op::ExtractValue(index) | Op::InsertValue(index) => index,
        _ => 0,
    }
}

fn are_same(function: &Function, first: Value, second: Value) -> bool {
    let (op, operands) = (function.op(first), (function.operands(first), function.operands(second)));
    let are_swapped = || match operands {
        ([a, b, rest @ ..], [c, d, others @ ..]) => (a, b, rest) == (d, c, others) && op.is_commutative(),
        _ => false,
    };
    op == function.op(second)
        && function.ty(first) == function.ty(second)
        && (operands.0.iter().eq(operands.1) || are_swapped())
}

impl Numbering {
    pub fn reset(&mut self, instructions: usize) {
        refill(&mut self.buckets, (2 * instructions).next_power_of_two(), END);
        self.entries.clear();
        self.entries.reserve(instructions);
    }

    /// The order of the first two operands does not count, since they may commute.
    #[inline(always)]
    fn hash(&self, function: &Function, inst: Value) -> u32 {
        let (record, operands) = (function.inst(inst), function.operands(inst));
        let at = |index: usize| operands.get(index).map_or(0, |operand| operand.as_u32());
        let (a, b) = (at(0), at(1.min(operands.len().wrapping_sub(1))));
        let last = if operands.len() > 2 { at(operands.len() - 1) } else { variety(record.op) };
        let first = self.hasher.hash_one((a.min(b), a.max(b), last, record.ty));
        let middle = operands.get(2..operands.len().saturating_sub(1)).unwrap_or_default();
        middle.iter().fold(first, |hash, operand| self.hasher.hash_one((hash, operand))) as u32
    }

    /// Finds an available instruction that is the same as `inst`, or else remembers `inst`.
    ///
    /// In a walk of the dominator tree, one that is not available is seldom so again, and so it loses its place.
    #[inline(always)]
    pub fn find_or_add(
        &mut self,
        function: &Function,
        inst: Value,
        is_available: impl Fn(Value) -> bool,
    ) -> Option<Value> {
        let hash = self.hash(function, inst);
        let bucket = hash as usize & (self.buckets.len() - 1);
        let first = &mut self.buckets[bucket];
        let mut next = *first;
        while let Some(entry) = self.entries.get_mut(next as usize) {
            if entry.hash == hash && are_same(function, entry.inst, inst) {
                if is_available(entry.inst) {
                    return Some(entry.inst);
                }
                entry.inst = inst;
                return None;
            }
            next = entry.next;
        }
        let next = std::mem::replace(first, self.entries.len() as u32);
        self.entries.push(Entry { hash, next, inst });
        None
    }
}
