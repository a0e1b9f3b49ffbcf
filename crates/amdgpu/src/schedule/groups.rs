//! Which instructions move together.

use std::ops::Range;

use wavelift_mir::{Function, Inst, Opcode, Operand};

use crate::Amdgpu;
use crate::touch::{Touch, is_arithmetic, names_physical, touch};

/// A longer run of instructions is cut, which keeps the time linear.
const MOST_NODES: u32 = 2048;
/// The same for the dwords that it defines, so that a pressure cannot overflow.
const MOST_DWORDS: u32 = 1 << 14;

/// Instructions of one block that move as one.
pub(super) struct Group {
    pub indexes: Range<u32>,
    pub touch: Option<Touch>,
    /// How many dwords they define.
    dwords: u32,
}

/// How many of `groups` make one region.
pub(super) fn fitting(groups: &[Group]) -> usize {
    let mut dwords = 0;
    let fits = |group: &&Group| {
        dwords += group.dwords;
        dwords < MOST_DWORDS
    };
    groups.iter().take(MOST_NODES as usize).take_while(fits).count().max(1)
}

/// Cuts a block into groups, which keep each reader of SCC or VCC with its writer.
pub(super) fn find_groups(function: &Function, machine: &Amdgpu, insts: &[Inst], groups: &mut Vec<Group>) {
    groups.clear();
    let vcc = Operand::Phys(machine.vcc());
    let (mut flag_writer, mut vcc_writer) = (0, 0);
    for (index, &inst) in (0..).zip(insts) {
        let constraints = function.constraints(machine, inst);
        let (defs, uses) = function.defs_and_uses(inst);
        let dwords = defs.iter().map(|def| u32::from(def.size())).sum();
        let mut group = Group { indexes: index..index + 1, touch: Some(Touch::default()), dwords };
        let reads_flag = constraints.reads_flag || matches!(function[inst].opcode, Opcode::BranchFlag);
        let mut start = if reads_flag { flag_writer } else { index };
        if !is_arithmetic(function, inst) || names_physical(function.operands(inst)) {
            group.touch = touch(function, machine, inst);
            start = if uses.contains(&vcc) { start.min(vcc_writer) } else { start };
            vcc_writer = if defs.contains(&vcc) { index } else { vcc_writer };
        }
        while let Some(earlier) = groups.pop_if(|_| group.indexes.start > start) {
            group.indexes.start = earlier.indexes.start;
            group.dwords += earlier.dwords;
            group.touch = (group.touch.zip(earlier.touch))
                .map(|(a, b)| Touch { reads: a.reads | b.reads, writes: a.writes | b.writes });
        }
        groups.push(group);
        flag_writer = if constraints.writes_flag { index } else { flag_writer };
    }
}
