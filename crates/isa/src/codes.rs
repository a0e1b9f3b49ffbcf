//! The hardware's numbers for scalar registers, constants and DPP patterns.

use crate::{Dpp, Features, Generation, Reg, Target, Type};

/// The code of a scalar register, if the target has all of it.
#[inline]
pub(crate) fn scalar_code(target: &Target, reg: Reg) -> Option<u32> {
    let index = u32::from(reg.index());
    if reg.is_sgpr() {
        return (index + u32::from(reg.dwords()) <= target.addressable_sgprs()).then_some(index);
    }
    let generation = target.generation();
    if reg.is_ttmp() {
        let code = if generation < Generation::Gfx9 { index + 4 } else { index };
        return (code + u32::from(reg.dwords()) <= Reg::M0.index().into()).then_some(code);
    }
    let gfx8_or_gfx9 = matches!(generation, Generation::Gfx8 | Generation::Gfx9);
    let code = match reg.resized(1) {
        Reg::VCC_LO | Reg::EXEC_LO if reg.dwords() <= 2 => return Some(index),
        Reg::VCC_HI | Reg::EXEC_HI | Reg::SCC => index,
        Reg::M0 | Reg::NULL if generation >= Generation::Gfx11 => index ^ 1,
        Reg::M0 => index,
        Reg::NULL if generation == Generation::Gfx10 => index,
        Reg::FLAT_SCRATCH_LO | Reg::FLAT_SCRATCH_HI if generation == Generation::Gfx7 => 104 + index % 2,
        Reg::FLAT_SCRATCH_LO | Reg::FLAT_SCRATCH_HI if gfx8_or_gfx9 => 102 + index % 2,
        Reg::XNACK_MASK_LO | Reg::XNACK_MASK_HI if gfx8_or_gfx9 && target.has(Features::SUPPORTS_XNACK) => {
            104 + index % 2
        }
        Reg::VCCZ | Reg::EXECZ if generation < Generation::Gfx11 => index,
        _ if generation >= Generation::Gfx9
            && (Reg::SHARED_BASE..=Reg::PRIVATE_LIMIT).contains(&reg.resized(2)) =>
        {
            index
        }
        _ => return None,
    };
    reg.name().map(|_| code)
}

/// The code of NULL, which stands for an absent scalar operand from gfx10 on.
pub(crate) fn null_code(target: &Target) -> Option<u32> {
    scalar_code(target, Reg::NULL)
}

/// The code in the scalar base of a global or scratch access that, before gfx10, means "none", and on
/// gfx10.3 "no vector address either".
pub(crate) const NO_BASE_CODE: u32 = 127;

/// The literal dword that stands for a constant.
#[inline]
pub(crate) fn literal_word(ty: Type, bits: u64) -> Option<u32> {
    let word = if ty == Type::F64 { bits >> 32 } else { ty.truncate(bits) } as u32;
    (literal_value(ty, word) == ty.truncate(bits)).then_some(word)
}

/// The constant that a literal dword stands for.
#[inline]
pub(crate) fn literal_value(ty: Type, word: u32) -> u64 {
    match ty {
        Type::F64 => u64::from(word) << 32,
        Type::I64 => i64::from(word as i32) as u64,
        _ => ty.truncate(word.into()),
    }
}

impl Dpp {
    /// The value of the `dpp_ctrl` field, if the target has the pattern.
    pub(crate) fn code(self, target: &Target) -> Option<u32> {
        let rdna = target.has(Features::GFX10_PLUS);
        let (base, amount) = match self {
            Self::QuadPerm(lanes) => (0, lanes),
            Self::RowShl(lanes @ 1..16) => (0x100, lanes),
            Self::RowShr(lanes @ 1..16) => (0x110, lanes),
            Self::RowRor(lanes @ 1..16) => (0x120, lanes),
            Self::WaveShl if !rdna => (0x130, 0),
            Self::WaveRol if !rdna => (0x134, 0),
            Self::WaveShr if !rdna => (0x138, 0),
            Self::WaveRor if !rdna => (0x13c, 0),
            Self::RowMirror => (0x140, 0),
            Self::RowHalfMirror => (0x141, 0),
            Self::RowBcast15 if !rdna => (0x142, 0),
            Self::RowBcast31 if !rdna => (0x143, 0),
            Self::RowShare(lane @ 0..16) if rdna || target.has(Features::CDNA2_PLUS) => (0x150, lane),
            Self::RowXmask(mask @ 0..16) if rdna => (0x160, mask),
            _ => return None,
        };
        Some(base + u32::from(amount))
    }

    /// The pattern with this value of the `dpp_ctrl` field.
    pub fn from_code(target: &Target, code: u32) -> Option<Self> {
        use Dpp::*;
        let amount = code as u8 & 15;
        let with_amount = [RowShl, RowShr, RowRor, RowShare, RowXmask].map(|pattern| pattern(amount));
        let others = [WaveShl, WaveRol, WaveShr, WaveRor, RowMirror, RowHalfMirror, RowBcast15, RowBcast31];
        let mut candidates = [QuadPerm(code as u8)].into_iter().chain(with_amount).chain(others);
        candidates.find(|pattern| pattern.code(target) == Some(code))
    }
}
