//! Facts about a function.

mod clobbers;
mod flow;
mod joins;
mod origins;
mod uniformity;

pub(crate) use clobbers::Clobbers;
pub(crate) use flow::Flow;
pub(crate) use origins::{Objects, Origins};
pub(crate) use uniformity::Uniformity;
