//! A barrier hands LDS over to the other waves only for the stores that were waited for before it.

use std::ops::Range;

use crate::error::{Checked, FaultKind};
use crate::op::Op;
use crate::wave::Wave;

/// Some bytes of the LDS that were still being stored when their wave arrived at a barrier.
struct Unfinished {
    wave: u32,
    barrier: u64,
    bytes: Range<u64>,
    store: String,
}

/// The stores of one workgroup that its latest barriers did not order.
#[derive(Default)]
pub(crate) struct Handover(Vec<Unfinished>);

impl Handover {
    /// Notes that `wave` has just signalled a barrier while these `stores` are pending.
    pub fn signal<'a>(&mut self, wave: &Wave, stores: impl Iterator<Item = (&'a Op, &'a Range<u64>)>) {
        let barrier = wave.barrier_signals;
        // No wave is further behind than this.
        self.0.retain(|unfinished| unfinished.barrier + 2 >= barrier);
        self.0.extend(stores.map(|(op, bytes)| Unfinished {
            wave: wave.number,
            barrier,
            bytes: bytes.clone(),
            store: op.mention(),
        }));
    }

    /// Checks that `wave` can rely on what these bytes hold.
    pub fn check_load(&self, wave: &Wave, bytes: Range<u64>) -> Checked {
        let races = |other: &&Unfinished| {
            let overlaps = other.bytes.start < bytes.end && bytes.start < other.bytes.end;
            overlaps && other.wave != wave.number && other.barrier == wave.barrier_waits
        };
        self.0.iter().find(races).map_or(Ok(()), |other| {
            let detail = format!("wave {} did not wait for {} before the barrier", other.wave, other.store);
            Err(FaultKind::MissingWait.because(detail))
        })
    }
}
