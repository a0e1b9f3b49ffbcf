//! Decides which registers a prologue saves, and where it keeps them.

use wavelift_mir::{File, Function, Phys, RegSet};
use wavelift_regalloc::Options;

use super::layout::Footprint;
use super::{Convention, FRAME_POINTER, Needs, RETURN_ADDRESS, Start, sgprs};
use crate::Amdgpu;

/// The VGPRs below this are a chain function's to overwrite, in all lanes.
const CHAIN_TEMPORARIES: u16 = 8;

/// Where a saved SGPR is kept.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Home {
    /// In an SGPR that nothing else uses.
    Scalar(Phys),
    /// In a lane of a VGPR that nothing else uses.
    Lane(Phys, u32),
}

/// The registers that a function puts back before it leaves. In memory they lie in the order of the fields.
#[derive(Clone, Debug, Default)]
pub(crate) struct Saves {
    /// The VGPRs that are saved with all their lanes.
    pub whole: RegSet,
    /// The VGPRs and AGPRs that are saved in the active lanes.
    pub active: RegSet,
    /// The SGPRs that are kept in other registers.
    pub scalars: Vec<(Phys, Home)>,
    /// The SGPRs for which no register is free. They go to memory as the lanes of a borrowed VGPR, whose own
    /// contents wait in one more dword meanwhile.
    pub homeless: Vec<Phys>,
    /// The dwords that the homeless take.
    rows: u32,
}

impl Saves {
    pub(super) fn plan(
        function: &Function,
        machine: &Amdgpu,
        convention: &Convention,
        options: &Options,
        needs: &Needs,
        mut footprint: Footprint,
    ) -> Self {
        let mut saves = Saves::default();
        // A function that never hands control on has nobody to put anything back for.
        let Some(handed_on) = needs.handed_on.filter(|_| convention.start != Start::Launched) else {
            return saves;
        };
        let mut preserved = convention.preserved - handed_on;
        if convention.start == Start::Called {
            preserved = preserved | RegSet::from_iter([RETURN_ADDRESS, FRAME_POINTER]);
            preserved = preserved | needs.base_pointer().into_iter().collect();
        }
        let changed = footprint.written & preserved;
        let vectors = changed - RegSet::of(File::Scalar, 0..u16::MAX);
        saves.whole = match convention.start {
            // With every lane switched on there are no inactive ones to look after.
            Start::Chained if function.inits_whole_wave => vectors,
            Start::Chained => footprint.whole - RegSet::of(File::Vector, 0..CHAIN_TEMPORARIES),
            _ => footprint.whole,
        };
        saves.active = vectors - saves.whole;

        let (lanes, unsafe_for_scalars) = (machine.target.lanes(), needs.clobbered | convention.preserved);
        let mut next_lane = None;
        for scalar in changed.indices(File::Scalar).map(|index| sgprs(index, 1)) {
            if let Some(home) = footprint.take((File::Scalar, 1), options.scalars, &unsafe_for_scalars) {
                saves.scalars.push((scalar, Home::Scalar(home)));
                continue;
            }
            next_lane = next_lane.filter(|&(_, lane)| lane < lanes).or_else(|| {
                let holder = footprint.take((File::Vector, 1), options.vectors, &needs.clobbered)?;
                saves.whole.insert(holder);
                Some((holder, 0))
            });
            match &mut next_lane {
                Some((holder, lane)) => {
                    saves.scalars.push((scalar, Home::Lane(*holder, *lane)));
                    *lane += 1;
                }
                None => saves.homeless.push(scalar),
            }
        }
        if !saves.homeless.is_empty() {
            saves.rows = 1 + (saves.homeless.len() as u32).div_ceil(lanes);
        }
        saves
    }

    /// The bytes of each lane's stack that the saves take.
    pub fn bytes(&self) -> u32 {
        let dwords = |set: &RegSet| set.runs(u8::MAX).map(|run| u32::from(run.size)).sum::<u32>();
        4 * (dwords(&self.whole) + dwords(&self.active) + self.rows)
    }
}
