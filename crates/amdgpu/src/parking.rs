//! Keeps spilled VGPRs in AGPRs that nothing else wants, as far as they go.

use wavelift_mir::{File, Function, Inst, Opcode, Operand, Phys, Slot};
use wavelift_regalloc::Usage;

/// The register and the first dword of an instruction that spills VGPRs to `slot` or reloads them from it.
fn access(function: &Function, inst: Inst, slot: Slot) -> Option<(Phys, u16)> {
    match (function[inst].opcode, function.operands(inst)) {
        (Opcode::Spill | Opcode::Reload, &[Operand::Phys(reg), Operand::Slot(its), Operand::Imm(dword)])
            if its == slot && reg.file == File::Vector =>
        {
            Some((reg, dword.bits().try_into().unwrap_or(u16::MAX)))
        }
        _ => None,
    }
}

/// Moves the first dwords of an allocated function's spills from the frame to AGPRs, of which it may use `limit`.
pub fn park_spills(function: &mut Function, limit: u16, usage: &mut Usage) {
    let mut count = limit.saturating_sub(usage.accumulators);
    // The spills of VGPRs have the last slot, unless AGPRs were spilled too, and then few are to spare.
    let Some(slot) = function.slots.keys().next_back().filter(|_| usage.vector_spills > 0 && count > 0)
    else {
        return;
    };
    let insts = function.blocks.values().flat_map(|block| &block.insts);
    let mut accesses: Vec<_> =
        insts.filter_map(|&inst| Some((inst, access(function, inst, slot)?))).collect();
    if accesses.is_empty() {
        return;
    }
    count = count.min((function.slots[slot].size / 4).try_into().unwrap_or(u16::MAX));
    // No access may be cut in two.
    accesses.sort_by_key(|&(_, (_, first))| std::cmp::Reverse(first));
    for &(_, (reg, first)) in &accesses {
        count = if first < count && first + u16::from(reg.size) > count { first } else { count };
    }
    for (inst, (reg, first)) in accesses {
        if first >= count {
            let dword = function.operands(inst)[2].as_imm().unwrap_or_default();
            function.operands_mut(inst)[2] = Operand::imm(dword - u64::from(count));
            continue;
        }
        let parked = Phys { file: File::Accumulator, index: usage.accumulators + first, size: reg.size };
        let is_spill = function[inst].opcode == Opcode::Spill;
        let [to, from] = if is_spill { [parked, reg] } else { [reg, parked] };
        usage.vector_spills -= if is_spill { reg.size.into() } else { 0 };
        function.replace(inst, Opcode::Copy, &[to.into()], &[from.into()]);
    }
    usage.accumulators += count;
    function.slots[slot].size -= 4 * u32::from(count);
}
