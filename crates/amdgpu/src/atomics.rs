//! Which atomics the hardware does by itself.

use wavelift_isel::rule::Head;
use wavelift_isel::{RuleIndex, atomic_type};
use wavelift_mir::Op;
use wavelift_opt::Atomic;

use crate::Amdgpu;

/// A processor with its rules, as the IR passes see it.
pub struct NativeAtomics<'a>(pub &'a Amdgpu, pub &'a RuleIndex<Amdgpu>);

impl wavelift_opt::Target for NativeAtomics<'_> {
    fn has_atomic(&self, atomic: Atomic) -> bool {
        let Some(ty) = atomic_type(atomic.op, atomic.ty) else { return false };
        self.1
            .rules(Head::Op(Op::atomic(atomic.op), ty))
            .iter()
            .any(|rule| rule.spaces.contains(&atomic.space))
    }
}
