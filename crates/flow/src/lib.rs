//! Graph algorithms for wavelift: orders, dominators, loops and cycles.
//!
//! This crate is internal to wavelift, and its interface may change in any release.
//!
//! Implement [`Graph`], snapshot it into a [`Cfg`], and hand that to the analyses. Each analysis starts
//! empty (`Default`), is filled by `compute`, and keeps its memory for the next graph. Nothing recurses.

mod cfg;
mod components;
mod dominators;
mod frontiers;
mod lists;
mod loops;
mod post_dominators;

use cranelift_entity::{EntityRef, SecondaryMap};

pub use cfg::{Cfg, Graph};
pub use components::Components;
pub use dominators::DomTree;
pub use frontiers::Frontiers;
pub use lists::Lists;
pub use loops::{Loop, LoopForest};
pub use post_dominators::PostDomTree;

/// Marks an absent position in a table of `u32`.
const NONE: u32 = u32::MAX;

/// Makes `table` hold `len` copies of `value`, keeping its memory.
#[inline(never)]
pub fn refill<T: Clone>(table: &mut Vec<T>, len: usize, value: T) {
    table.clear();
    table.resize(len, value);
}

/// Makes `map` hold its default for `len` keys, so that it need not grow by one at a time.
pub fn refill_map<K: EntityRef, V: Clone>(map: &mut SecondaryMap<K, V>, len: usize) {
    map.clear();
    map.resize(len);
}

/// The numbers of the bits of `word` that are set, lowest first.
#[inline]
pub fn set_bits(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (word != 0).then(|| word.trailing_zeros() as usize)?;
        word &= word - 1;
        Some(lowest)
    })
}

/// Implements `Default` field by field; deriving it would ask the same of the node type.
macro_rules! empty_by_default {
    ($name:ident { $($field:ident),* }) => {
        impl<N> Default for $name<N> {
            fn default() -> Self {
                Self { $($field: Default::default()),* }
            }
        }
    };
}
use empty_by_default;
