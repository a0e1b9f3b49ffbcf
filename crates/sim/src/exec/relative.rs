//! Registers that are chosen at run time, through M0.

use wavelift_isa::{Inst, Opcode, Operand, Reg, Role, Unit};

use crate::error::{Checked, FaultKind};
use crate::wave::Wave;

/// The field of M0 that is added to the number of the destination and of each source, as offset and width.
type Displacements = [Option<(u32, u32)>; 4];

fn displacements(inst: &Inst, wave: &Wave) -> Option<Displacements> {
    use Opcode::*;
    const WHOLE: Option<(u32, u32)> = Some((0, 32));
    Some(match inst.opcode {
        S_MOVRELS_B32 | S_MOVRELS_B64 | V_MOVRELS_B32 => [None, WHOLE, None, None],
        S_MOVRELD_B32 | S_MOVRELD_B64 | V_MOVRELD_B32 => [WHOLE, None, None, None],
        V_MOVRELSD_B32 => [WHOLE, WHOLE, None, None],
        S_MOVRELSD_2_B32 | V_MOVRELSD_2_B32 | V_SWAPREL_B32 => [Some((16, 10)), Some((0, 10)), None, None],
        _ if wave.indexing && inst.info().unit() == Unit::Valu => {
            [15, 12, 13, 14].map(|enable| (wave.read(Reg::M0, 0).bits >> enable & 1 == 1).then_some((0, 8)))
        }
        _ => return None,
    })
}

/// The instruction with the registers that it really uses, if M0 has a say in them.
pub(crate) fn resolve(inst: &Inst, wave: &Wave) -> Checked<Option<Inst>> {
    let Some(displacements) = displacements(inst, wave) else { return Ok(None) };
    let mut resolved = *inst;
    for (index, spec) in inst.info().operands().iter().enumerate() {
        let role = spec.tied_to.map_or(spec.role, |def| inst.info().operands()[usize::from(def)].role);
        let slot = [Role::Dst, Role::Src0, Role::Src1, Role::Src2].iter().position(|&known| known == role);
        let movable =
            |reg: &Reg| if inst.info().unit() == Unit::Valu { reg.is_vgpr() } else { reg.is_sgpr() };
        let (Some(reg), Some((offset, width))) =
            (inst.operands[index].reg().filter(movable), slot.and_then(|slot| displacements[slot]))
        else {
            continue;
        };
        let by = wave.read(Reg::M0, 0).field(offset, width).defined();
        let by = by.ok_or_else(|| FaultKind::Undefined.because("the register index in m0"))?;
        let number = u32::from(reg.number()).wrapping_add(by as u32);
        let limit = if reg.is_vgpr() { 256 } else { u32::from(Reg::VCC.index()) };
        if number > limit - u32::from(reg.dwords()) {
            return Err(FaultKind::RegisterCount.because(format!("{reg} plus {by} is no register")));
        }
        resolved.operands[index] =
            Operand::Reg(Reg::new(reg.index() - reg.number() + number as u16, reg.dwords()));
    }
    Ok(Some(resolved))
}
