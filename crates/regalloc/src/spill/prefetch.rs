//! Moves reloads up from their readers, so that several are on their way at once.

use wavelift_mir::{Bank, File, Function, Inst, Machine, Opcode, Operand};

use crate::Options;

/// How many instructions a reload may pass.
pub(super) const REACH: usize = 48;

/// The registers that are kept back for reloads that go early.
pub(super) fn room(options: &Options, file: File) -> u16 {
    if file == File::Vector { options.capacity(file) / 32 } else { 0 }
}

/// The first dword that a spill or a reload touches, and the one after its last.
pub(super) fn cells(function: &Function, inst: Inst) -> Option<[u64; 2]> {
    let &[value, _, Operand::Imm(first)] = function.operands(inst) else { return None };
    Some([first.bits(), first.bits() + u64::from(value.size())])
}

pub(super) fn are_apart(a: [u64; 2], b: [u64; 2]) -> bool {
    a[1] <= b[0] || b[1] <= a[0]
}

/// Whether `reload` reads the same, in the same lanes, before `inst` as after it.
fn may_pass(function: &Function, machine: &dyn Machine, reload: Inst, inst: Inst) -> bool {
    match function[inst].opcode {
        Opcode::Spill => {
            cells(function, reload).zip(cells(function, inst)).is_some_and(|(a, b)| are_apart(a, b))
        }
        _ => is_transparent(function, machine, inst),
    }
}

/// Whether `inst` leaves the cells, the active lanes and the values in registers as they are.
pub(super) fn is_transparent(function: &Function, machine: &dyn Machine, inst: Inst) -> bool {
    let is_virtual = |def: &Operand| !matches!(def, Operand::Phys(_));
    match function[inst].opcode {
        Opcode::Copy | Opcode::Collect | Opcode::SpillToLane | Opcode::ReloadFromLane | Opcode::Target(_) => {
            let constraints = function.constraints(machine, inst);
            !(constraints.side_effects || constraints.convergent)
                && function.contract(function[inst].modifiers).is_none()
                && function.defs(inst).iter().all(is_virtual)
        }
        _ => false,
    }
}

/// Adds at most `room` registers to the pressure at any point.
pub(super) fn run(function: &mut Function, machine: &dyn Machine, room: u16) {
    // For each instruction, the dwords of the reloads that have passed it.
    let mut passed: Vec<u16> = Vec::new();
    for block in function.blocks.keys().filter(|_| room > 0) {
        let mut insts = std::mem::take(&mut function.blocks[block].insts);
        passed.clear();
        // Reloads keep their order, and so arrive in it.
        let mut floor = 0;
        for at in 0..insts.len() {
            let inst = insts[at];
            passed.push(0);
            let (Opcode::Reload, &[value]) = (function[inst].opcode, function.defs(inst)) else { continue };
            let (size, mut to) = (u16::from(value.size()), at);
            while to > floor.max(at.saturating_sub(REACH))
                && function.bank(value) == Some(Bank::Vector)
                && passed[to - 1] + size <= room
                && may_pass(function, machine, inst, insts[to - 1])
            {
                to -= 1;
                passed[to] += size;
            }
            insts[to..=at].rotate_right(1);
            passed[to..].rotate_right(1);
            floor = to + 1;
        }
        function.blocks[block].insts = insts;
    }
}
