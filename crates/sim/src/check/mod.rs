//! The rules of the hardware that the values in registers do not show.
//!
//! A rule that is marked pedantic is one that LLVM 22's code does not obey.

mod clause;
mod counters;
mod forwarding;
mod handover;
mod latched;
mod legality;
mod matrix;
mod scalar_reuse;
mod spacing;

use std::fmt::Display;
use std::ops::{Deref, Range};
use std::rc::Rc;

use wavelift_isa::Target;

use self::clause::Clause;
use self::counters::Counters;
use self::forwarding::Forwarding;
pub(crate) use self::handover::Handover;
use self::latched::Latches;
pub(crate) use self::legality::Legality;
use self::scalar_reuse::ScalarReuse;
use self::spacing::Spacing;
use crate::error::{Checked, FaultKind, Violation};
use crate::exec::Reached;
use crate::op::Op;

/// The processor, and how strictly its rules are applied.
#[derive(Clone, Copy)]
struct Chip {
    target: Target,
    pedantic: bool,
}

impl Deref for Chip {
    type Target = Target;

    fn deref(&self) -> &Target {
        &self.target
    }
}

/// Follows one wave's instructions.
pub(crate) struct Checks {
    counters: Counters,
    spacing: Spacing,
    latches: Latches,
    forwarding: Option<Forwarding>,
    scalar_reuse: Option<ScalarReuse>,
    clause: Option<Clause>,
}

impl Checks {
    pub fn new(target: Target, pedantic: bool) -> Self {
        let chip = Chip { target, pedantic };
        Self {
            counters: Counters::new(chip),
            spacing: Spacing::new(chip),
            latches: Latches::new(chip),
            forwarding: Forwarding::new(chip),
            scalar_reuse: ScalarReuse::new(chip),
            clause: Clause::new(chip),
        }
    }

    /// Checks that `op` may come next.
    pub fn before(&mut self, op: &Rc<Op>) -> Checked {
        self.counters.check(op)?;
        self.spacing.step(op)?;
        self.latches.step(op)?;
        self.forwarding.iter_mut().try_for_each(|check| check.step(op))?;
        self.scalar_reuse.iter_mut().try_for_each(|check| check.step(op))?;
        self.clause.iter_mut().try_for_each(|check| check.step(op))
    }

    /// Checks that the code that follows a shader can use any register.
    pub fn before_epilog(&self) -> Checked {
        self.counters.check_settled()
    }

    pub fn after(&mut self, op: &Rc<Op>, reached: Reached) {
        self.counters.record(op, reached);
    }

    /// The bytes of the LDS that are still being stored, each run with its instruction.
    pub fn pending_lds_stores(&self) -> impl Iterator<Item = (&Op, &Range<u64>)> {
        self.counters.pending_lds_stores()
    }
}

fn hazard(rule: &str, cure: impl Display) -> Violation {
    FaultKind::Hazard.because(format!("{rule}; it needs {cure}"))
}
