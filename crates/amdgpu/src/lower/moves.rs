//! Copies and swaps between physical registers. None of them touches SCC.

use wavelift_isa::{Opcode as Isa, Operand, Reg, Type};

use super::Writer;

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
            self.push(
                if to.is_scalar() { Isa::S_MOV_B32 } else { Isa::V_MOV_B32 },
                &[to.part(at, 1).into(), dword],
            );
        }
    }

    pub(super) fn swap(&mut self, a: Reg, b: Reg) {
        if a.is_scalar() {
            let spare = self.spare.resized(a.dwords());
            for (to, from) in [(spare, a), (a, b), (b, spare)] {
                self.copy(to, from.into());
            }
            return;
        }
        for at in 0..a.dwords() {
            let [a, b] = [a, b].map(|reg| Operand::from(reg.part(at, 1)));
            if self.target.supports(Isa::V_SWAP_B32) {
                self.push(Isa::V_SWAP_B32, &[a, b, a, b]);
            } else {
                for to in [a, b, a] {
                    self.push(Isa::V_XOR_B32, &[to, a, b]);
                }
            }
        }
    }
}
