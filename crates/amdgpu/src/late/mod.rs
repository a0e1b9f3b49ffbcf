//! The passes over [`Code`], after registers are assigned.
//!
//! While the code is being built, [`push_access`], [`push_fence`] and [`push_barrier`] apply the memory model.
//! The passes of [`Late`], in their order, make it safe to execute. From then on nothing may change an instruction or its size.

mod branches;
mod clauses;
mod delays;
mod flow;
mod hazards;
mod memory_model;
mod packing;
mod pairs;
mod partners;
mod registers;
mod shifts;
mod skips;
#[cfg(test)]
mod testing;
mod traits;
mod waits;

use wavelift_ir::Attributes;
use wavelift_isa::{Code, Edit, Opcode, Target};

pub use branches::BranchError;
pub use memory_model::{MemoryAccess, push_access, push_barrier, push_fence, push_scalar_load_wait};
pub(crate) use waits::goes_to_sampler;

/// How control reaches a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entry {
    /// The hardware starts a wave there, with nothing in flight: a kernel or a shader.
    Launched,
    /// Other code calls it, with the return address in `s[30:31]`.
    Called,
}

/// The late passes and the memory that they reuse.
#[derive(Default)]
pub struct Late {
    waits: waits::Waits,
    hazards: hazards::Hazards,
    branches: branches::Branches,
    edits: Vec<Edit>,
}

impl Late {
    /// Passes that have allocated nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Keeps the amounts of 64-bit shifts out of the one register where CDNA2 and later misread them.
    pub fn move_shift_amounts(&mut self, target: &Target, code: &mut Code) {
        shifts::move_amounts(target, code);
    }

    /// Removes the branches that cost more than what they skip.
    pub fn remove_skips(&mut self, code: &mut Code) {
        skips::remove(code, &mut self.edits);
    }

    /// Pairs instructions for dual issue.
    pub fn pair(&mut self, target: &Target, code: &mut Code) {
        pairs::pair(target, code);
    }

    /// Joins operations on singles into packed ones, in a function with these attributes.
    pub fn pack(&mut self, target: &Target, code: &mut Code, attributes: &Attributes) {
        if target.supports(Opcode::V_PK_FMA_F32) && attributes.allows_packed_singles() {
            packing::pack(target, code, &mut self.edits);
        }
    }

    /// Waits for each memory result before it is touched. Waits that are already there are merged with the
    /// new ones, and lose the counters on which nothing can be pending.
    pub fn insert_waits(&mut self, target: &Target, code: &mut Code, entry: Entry) {
        self.waits.insert(target, code, entry);
    }

    /// Separates the instructions that the hardware does not interlock.
    pub fn cure_hazards(&mut self, target: &Target, code: &mut Code, entry: Entry) {
        self.hazards.cure(target, code, entry);
    }

    /// Tells the hardware which loads belong together, and which arithmetic to hold back.
    pub fn add_hints(&mut self, target: &Target, code: &mut Code) {
        clauses::mark(target, code, &mut self.edits);
        delays::hint(target, code, &mut self.edits);
    }

    /// Makes every branch encodable, and cures the hazards of the instructions that this adds.
    pub fn relax_branches(
        &mut self,
        target: &Target,
        code: &mut Code,
        entry: Entry,
    ) -> Result<(), BranchError> {
        loop {
            while self.branches.lengthen(target, code)? {
                self.hazards.cure(target, code, entry);
            }
            if !self.branches.pad(target, code) {
                return Ok(());
            }
        }
    }
}
