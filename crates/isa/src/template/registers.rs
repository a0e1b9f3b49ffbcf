//! A target's usual registers, tabulated so that one look checks and encodes any of them.

use crate::check::Classes;
use crate::codes::scalar_code;
use crate::{Reg, Target};

#[derive(Clone, Copy, Default)]
#[repr(align(8))]
pub(super) struct Register {
    /// Empty for one that is left to the general encoder.
    pub class: Classes,
    /// Its code as a source. A narrower field drops the bit that marks a VGPR.
    pub code: u16,
    /// The size of the longest run that may start here.
    pub longest: u16,
}

/// By index, up to the last VGPR.
pub(super) struct Registers([Register; Reg::FIRST_AGPR as usize]);

impl Registers {
    pub(super) fn of(target: &Target) -> Self {
        let mut all = [Register::default(); Reg::FIRST_AGPR as usize];
        let sgprs = target.addressable_sgprs() as u16;
        for code in 0..sgprs {
            let longest = [sgprs - code, 1, 2, 1][usize::from(code % 4)];
            all[usize::from(code)] = Register { class: Classes::SGPR, code, longest };
        }
        for reg in [Reg::VCC, Reg::VCC_HI, Reg::M0, Reg::NULL.resized(2), Reg::EXEC, Reg::EXEC_HI] {
            if let Some(code) = scalar_code(target, reg) {
                all[usize::from(reg.index())] =
                    Register { class: Classes::of(reg), code: code as u16, longest: reg.dwords().into() };
            }
        }
        let misaligned = target.vgpr_alignment(2) - 1;
        for code in Reg::FIRST_VGPR..Reg::FIRST_AGPR {
            let longest = if code & misaligned == 0 { Reg::FIRST_AGPR - code } else { 1 };
            all[usize::from(code)] = Register { class: Classes::of(Reg::new(code, 1)), code, longest };
        }
        Self(all)
    }

    #[inline(always)]
    pub(super) fn first_of(&self, reg: Reg) -> Option<&Register> {
        self.0.get(usize::from(reg.index()))
    }
}
