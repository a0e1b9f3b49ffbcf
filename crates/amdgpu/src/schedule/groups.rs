//! Which instructions move together.

use std::ops::Range;

use wavelift_isa::{Flags, Kind, Opcode as Isa};
use wavelift_mir::{Function, Inst, Opcode, Operand};

use crate::Amdgpu;

const SCC: u8 = 1;
const VCC: u8 = 2;

/// Which of the two each instruction reads.
static READS: [u8; Isa::COUNT] = {
    let (mut table, mut index) = ([0; Isa::COUNT], 0);
    while index < Isa::COUNT {
        let info = Isa::ALL[index].info();
        let (mut uses, mut reads_vcc) = (info.uses(), false);
        while let [spec, rest @ ..] = uses {
            (uses, reads_vcc) = (rest, reads_vcc || matches!(spec.kind, Kind::Vcc));
        }
        table[index] = SCC * info.has(Flags::READS_SCC) as u8 + VCC * reads_vcc as u8;
        index += 1;
    }
    table
};

#[inline]
fn reads(function: &Function, inst: Inst) -> u8 {
    match function[inst].opcode {
        Opcode::Target(opcode) => READS.get(usize::from(opcode)).copied().unwrap_or(0),
        opcode => SCC * u8::from(matches!(opcode, Opcode::BranchFlag)),
    }
}

/// Lists, last first, the runs of `insts` that go from a writer of SCC or VCC to its readers.
pub(super) fn find_groups(
    function: &Function,
    machine: &Amdgpu,
    mut insts: &[Inst],
    groups: &mut Vec<Range<usize>>,
) {
    let vcc = Operand::Phys(machine.vcc());
    while let Some(last) = insts.iter().rposition(|&inst| reads(function, inst) != 0) {
        let (mut first, mut wanted) = (last, reads(function, insts[last]));
        while wanted != 0 && first > 0 {
            first -= 1;
            let inst = insts[first];
            let written = SCC * u8::from(function.constraints(machine, inst).writes_flag)
                + VCC * u8::from(function.defs(inst).contains(&vcc));
            wanted = wanted & !written | reads(function, inst);
        }
        groups.push(first..last + 1);
        insts = &insts[..first];
    }
}
