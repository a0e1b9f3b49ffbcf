//! The stack of a function that is called.

use wavelift_mir::{File, Operand, Phys, RegSet};

use super::Builder;

pub(super) const TAIL_TARGET: Phys = Phys { file: File::Scalar, index: 40, size: 2 };

pub(super) fn call_clobbers(preserved: &RegSet) -> RegSet {
    RegSet::ALL - *preserved
}

pub(super) fn reserve_arguments(b: &mut Builder, bytes: u32) {
    if bytes > 0 {
        b.function.add_slot(bytes, 4);
    }
}

pub(super) fn incoming(_: &mut Builder, offset: u32) -> Operand {
    offset.into()
}

pub(super) fn outgoing(_: &mut Builder, offset: u32, _: u32) -> Operand {
    offset.into()
}
