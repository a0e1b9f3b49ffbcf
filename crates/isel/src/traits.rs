//! What is asked of every generic operation, as a table. The answers differ from one instruction to the next, so
//! branches on them would be mispredicted.

use wavelift_mir::{Op, Ty};

use crate::rule::Source;

#[derive(Clone, Copy)]
pub(crate) struct Traits {
    pub commutes: bool,
    pub is_convergent: bool,
    pub source: Source,
    is_scalar_only: bool,
    /// The type of the first result, unless it is that of the operation.
    result: Option<Ty>,
}

static TRAITS: [Traits; Op::ALL.len()] = {
    let (mut table, mut at) = ([Traits::new(Op::Add); Op::ALL.len()], 0);
    while at < table.len() {
        table[at] = Traits::new(Op::ALL[at]);
        at += 1;
    }
    table
};

impl Traits {
    const fn new(op: Op) -> Self {
        Traits {
            commutes: op.is_commutative(),
            is_convergent: op.is_convergent(),
            source: Source::of(op),
            is_scalar_only: op.is_convergent() || matches!(op, Op::ScalarLoad | Op::FrameAddress),
            result: match op.result(Ty::B512) {
                Ty::B512 => None,
                fixed => Some(fixed),
            },
        }
    }

    #[inline]
    pub fn of(op: Op) -> &'static Self {
        &TRAITS[op as usize]
    }

    /// As [`Op::result`].
    #[inline]
    pub fn result(&self, ty: Ty) -> Ty {
        self.result.unwrap_or(ty)
    }

    /// Whether the scalar unit does the work even for operands that differ between lanes.
    #[inline]
    pub fn is_scalar_only(&self, ty: Ty) -> bool {
        self.is_scalar_only | (ty == Ty::Bool)
    }
}
