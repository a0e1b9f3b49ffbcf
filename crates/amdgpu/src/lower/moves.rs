//! Copies and swaps between physical registers. None of them touches SCC.

use wavelift_isa::{Features, Opcode as Isa, Operand, Reg, Type};

use super::Writer;
use crate::machine::hardware;

impl Writer<'_> {
    pub(super) fn copy(&mut self, to: Reg, from: Operand) {
        let fits_one_move = match from {
            Operand::Off => return,
            Operand::Imm(bits) => {
                Type::B64.is_inline_constant(self.target, bits) || Type::B64.fits_literal(bits)
            }
            Operand::Reg(reg) => reg.is_read_only() || reg.index() % 2 == 0,
            _ => false,
        };
        if to.is_scalar() && to.dwords() == 2 && fits_one_move {
            return self.push(Isa::S_MOV_B64, &[to.into(), from]);
        }
        for at in 0..to.dwords() {
            let dword = match from {
                Operand::Reg(reg) => reg.part(at, 1).into(),
                Operand::Imm(bits) => Operand::Imm(bits >> (32 * at) & u64::from(u32::MAX)),
                other => other,
            };
            self.copy_dword(to.part(at, 1), dword);
        }
    }

    fn copy_dword(&mut self, to: Reg, mut from: Operand) {
        let from_agpr = from.reg().is_some_and(Reg::is_agpr);
        let opcode = match () {
            () if to.is_scalar() => Isa::S_MOV_B32,
            () if to.is_vgpr() && from_agpr => Isa::V_ACCVGPR_READ_B32,
            () if to.is_vgpr() && self.widen_last_move(to, from).is_some() => return,
            () if to.is_vgpr() => Isa::V_MOV_B32,
            () if from_agpr && self.target.has(Features::CDNA2_PLUS) => Isa::V_ACCVGPR_MOV_B32,
            () => {
                if !self.reaches_agprs(from) {
                    self.copy_dword(self.spare_vgpr(0), from);
                    from = self.spare_vgpr(0).into();
                }
                Isa::V_ACCVGPR_WRITE_B32
            }
        };
        self.push(opcode, &[to.into(), from]);
    }

    /// Makes the last instruction move a pair, if it moves the low half of one that this would complete.
    fn widen_last_move(&mut self, to: Reg, from: Operand) -> Option<()> {
        let pair = |high: Reg| (high.index() % 2 == 1).then(|| Reg::new(high.index() - 1, 2));
        let to = pair(to).filter(|_| self.target.has(Features::CDNA3_PLUS))?;
        let last = *self.code.last_block().last().filter(|last| last.opcode == Isa::V_MOV_B32)?;
        let source = match (last.operands[1], from) {
            (Operand::Reg(low), Operand::Reg(high)) if high.is_vgpr() || high.is_sgpr() => {
                pair(high).filter(|pair| pair.resized(1) == low)?.into()
            }
            (Operand::Imm(low), Operand::Imm(high)) => {
                let bits = high << 32 | u64::from(low as u32);
                Type::B64.is_inline_constant(self.target, bits).then_some(Operand::Imm(bits))?
            }
            _ => return None,
        };
        (last.operands[0] == to.resized(1).into() && last.modifiers.is_none()).then(|| {
            self.code.retract(&[last]);
            self.push(Isa::V_MOV_B64, &[to.into(), source]);
        })
    }

    /// Whether `v_accvgpr_write` can read `source`.
    fn reaches_agprs(&self, source: Operand) -> bool {
        match source {
            Operand::Reg(reg) => reg.is_vgpr() || reg.is_scalar() && self.target.has(Features::CDNA2_PLUS),
            other => other.imm().is_some_and(|bits| Type::B32.is_inline_constant(self.target, bits)),
        }
    }

    pub(super) fn swap(&mut self, a: Reg, b: Reg) {
        for at in 0..a.dwords() {
            let [a, b] = [a, b].map(|reg| reg.part(at, 1));
            if a.is_scalar() {
                self.swap_through(hardware(self.frame.spares.scalar), a, b);
            } else if a.is_vgpr() && self.target.supports(Isa::V_SWAP_B32) {
                self.push(Isa::V_SWAP_B32, &[a, b, a, b].map(Operand::from));
            } else if self.frame.spares.vectors[0].size == 0 {
                // This is the last resort, since it spreads an undefined value to the other register.
                [a, b, a]
                    .into_iter()
                    .for_each(|to| self.push(Isa::V_XOR_B32, &[to, a, b].map(Operand::from)));
            } else {
                // On gfx908 the copy between two AGPRs needs the first spare itself.
                self.swap_through(self.spare_vgpr(usize::from(a.is_agpr())), a, b);
            }
        }
    }

    pub(super) fn spare_vgpr(&self, index: usize) -> Reg {
        hardware(self.frame.spares.vectors[index])
    }

    fn swap_through(&mut self, spare: Reg, a: Reg, b: Reg) {
        for (to, from) in [(spare, a), (a, b), (b, spare)] {
            self.copy(to, from.into());
        }
    }
}
