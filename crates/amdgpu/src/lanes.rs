//! The exchanges between lanes that are pseudo instructions until registers are assigned.
//!
//! Each reads VGPRs only, and its result is tied to its first operand. A DPP move has that operand for the lanes
//! that it does not write, and a swap keeps its two registers as one tuple, so that one tie serves both. A move
//! that writes every lane leaves the operand out.

use wavelift_isa::{self as isa, Control, Dpp, ModifierFlags, Opcode as Isa, Target};
use wavelift_mir::{Constraints, Modifiers, Operand};

use crate::machine::hardware;
use crate::modifiers::unpack;
use crate::pseudo::Pseudo;

const ROWS_SHIFT: u32 = 0;
const BANKS_SHIFT: u32 = 4;
const ZERO_FILL_SHIFT: u32 = 8;
const INACTIVE_SHIFT: u32 = 9;

/// The modifiers of `MOV_DPP`. Its pattern is in the offset.
pub(crate) mod field {
    use wavelift_isel::rule::Field;

    pub const ROWS: Field = Field::Bits(super::ROWS_SHIFT);
    pub const BANKS: Field = Field::Bits(super::BANKS_SHIFT);
    pub const ZERO_FILL: Field = Field::Bits(super::ZERO_FILL_SHIFT);
    pub const READS_INACTIVE: Field = Field::Bits(super::INACTIVE_SHIFT);
}

/// The bits of a `MOV_DPP` that writes every lane, with zero where there is no source.
pub(crate) const TOTAL_MOVE: u32 = 0xf << ROWS_SHIFT | 0xf << BANKS_SHIFT | 1 << ZERO_FILL_SHIFT;
/// In the offset of an arithmetic instruction, this says that the rest is the pattern of such a move.
pub(crate) const FOLDED_MOVE: i32 = 1 << 16;

/// The modifiers of an arithmetic instruction with this offset, if a move was folded into it.
pub(crate) fn folded_move(target: &Target, offset: i32) -> Option<isa::Modifiers> {
    let lanes = Dpp::from_code(target, (offset ^ FOLDED_MOVE) as u32)?;
    let control = Control::Dpp16 { lanes, row_mask: 0xf, bank_mask: 0xf };
    Some(isa::Modifiers { control, flags: ModifierFlags::BOUND_CTRL, ..isa::Modifiers::NONE })
}

impl Pseudo {
    /// The size of its operands and its result, if it is an exchange.
    pub(crate) fn exchanged_dwords(self) -> Option<u8> {
        match self {
            Self::MOV_DPP | Self::MOV_DPP8 => Some(1),
            Self::SWAP_ROWS | Self::SWAP_HALVES => Some(2),
            _ => None,
        }
    }

    pub(crate) fn is_exchange(self) -> bool {
        self.exchanged_dwords().is_some()
    }
}

pub(crate) const CONSTRAINTS: Constraints =
    Constraints { tied: Some(0), convergent: true, ..Constraints::NONE };

/// The instruction that an exchange stands for, once its operands are physical.
pub(crate) fn lower(
    target: &Target,
    pseudo: Pseudo,
    operands: &[Operand],
    modifiers: Modifiers,
) -> Option<isa::Inst> {
    let (Operand::Phys(result), Operand::Phys(source)) = (*operands.first()?, *operands.last()?) else {
        return None;
    };
    let (result, source) = (hardware(result), hardware(source));
    let mov = |control, flags| {
        let modifiers = isa::Modifiers { control, flags, ..isa::Modifiers::NONE };
        isa::Inst::new(Isa::V_MOV_B32, &[result.into(), source.into()]).with_modifiers(modifiers)
    };
    let swap = |opcode| {
        let registers = [0, 1, 0, 1].map(|at| result.part(at, 1).into());
        isa::Inst::new(opcode, &registers).with_modifiers(unpack(opcode, modifiers))
    };
    let mut inst = match pseudo {
        Pseudo::MOV_DPP => {
            let lanes = Dpp::from_code(target, modifiers.offset as u32)?;
            let [row_mask, bank_mask] =
                [ROWS_SHIFT, BANKS_SHIFT].map(|shift| (modifiers.bits >> shift & 0xf) as u8);
            let mut flags = ModifierFlags::empty();
            flags.set(ModifierFlags::BOUND_CTRL, modifiers.bits >> ZERO_FILL_SHIFT & 1 != 0);
            flags.set(ModifierFlags::FETCH_INACTIVE, modifiers.bits >> INACTIVE_SHIFT & 1 != 0);
            mov(Control::Dpp16 { lanes, row_mask, bank_mask }, flags)
        }
        Pseudo::MOV_DPP8 => {
            let [selects @ .., _] = modifiers.offset.to_le_bytes();
            mov(Control::Dpp8(selects), ModifierFlags::empty())
        }
        Pseudo::SWAP_ROWS => swap(Isa::V_PERMLANE16_SWAP_B32),
        Pseudo::SWAP_HALVES => swap(Isa::V_PERMLANE32_SWAP_B32),
        _ => return None,
    };
    isa::shrink(target, &mut inst);
    Some(inst)
}
