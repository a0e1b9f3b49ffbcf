//! Tests of the allocator and of its checker, on the machine IR's toy machine.

mod checker;
mod files;
mod handover;
mod properties;
#[path = "../../../mir/tests/mir/random.rs"]
mod random;
#[path = "../../../mir/tests/mir/toy.rs"]
mod toy;

use wavelift_mir::{File, Phys};
use wavelift_regalloc::Options;

use toy::{Toy, VCC};

fn options(machine: Toy, scalars: u16, vectors: u16) -> Options {
    let vcc = Some(Phys { file: File::Scalar, index: VCC, size: (machine.lanes / 32) as u8 });
    Options {
        scalars,
        vectors,
        accumulators: vectors,
        vcc,
        seeks_fewest_spills: true,
        joins_spills: vectors.is_multiple_of(2),
        check: true,
        ..Options::default()
    }
}
