//! Brings control flow into the shape that [`Prepared`](crate::Prepared) promises.

mod exits;
mod layout;
mod loops;
mod reducible;
mod switches;

pub(crate) use exits::unify_exits;
pub(crate) use layout::Layout;
pub use layout::LoopRange;
pub(crate) use loops::canonicalize_loops;
pub(crate) use reducible::make_reducible;
pub(crate) use switches::lower_switches;
