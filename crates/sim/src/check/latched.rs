//! Hazards that last, however far the wave goes, until a particular cure.

use std::rc::Rc;

use wavelift_isa::{Depctr, Features, Flags, Format, Opcode, Role, Unit, Waitcnt};

use super::{Chip, hazard};
use crate::error::Checked;
use crate::op::Op;
use crate::regset::RegSet;

/// A hazard that one instruction arms for some registers and another then trips.
struct Rule {
    name: &'static str,
    cure: &'static str,
    chips: Features,
    arms: fn(&Op) -> RegSet,
    trips: fn(&Op, Chip) -> RegSet,
    cures: fn(&Op, Chip) -> bool,
}

const RULES: &[Rule] = &[
    Rule {
        name: "a scalar instruction overwrites a register that vector memory is still reading",
        cure: "a VALU instruction or a wait on vm_vsrc",
        chips: Features::VMEM_TO_SCALAR_WRITE_HAZARD,
        arms: |op| op.reads.when(op.is_vector_memory()),
        trips: |op, chip| {
            let writes = if chip.pedantic { op.writes } else { op.named_writes };
            writes.when(matches!(op.unit(), Unit::Salu | Unit::Smem))
        },
        cures: |op, chip| {
            let drained = Some(Waitcnt { vm: 0, exp: 0, lgkm: 0 });
            op.is_valu() || op.drains(Depctr::VmVsrc) || counts(op, chip) == drained
        },
    },
    Rule {
        name: "a VALU overwrites an SGPR that a scalar load is still reading",
        cure: "s_mov_b32 null, 0 or lgkmcnt(0)",
        chips: Features::SMEM_TO_VECTOR_WRITE_HAZARD,
        arms: |op| op.reads.when(op.unit() == Unit::Smem),
        trips: |op, _| op.writes.when(op.is_valu()),
        cures: |op, chip| match op.opcode() {
            Opcode::S_WAITCNT => counts(op, chip).is_some_and(|counts| counts.lgkm == 0),
            Opcode::S_WAITCNT_LGKMCNT => op.immediate() == 0,
            _ => op.is_salu() && op.info().format != Format::Sopp && !op.is(Flags::WAIT),
        },
    },
    Rule {
        name: "a VALU overwrites EXEC that another unit is still reading",
        cure: "a wait on sa_sdst",
        chips: Features::VCMPX_EXEC_WAR_HAZARD,
        arms: |op| (op.reads & RegSet::EXEC).when(!op.is_valu()),
        trips: |op, _| op.writes.when(op.is_valu()),
        cures: |op, _| op.drains(Depctr::SaSdst) || op.is_valu() && op.writes.meets(&RegSet::SCALARS),
    },
    Rule {
        name: "v_permlane follows v_cmpx",
        cure: "another VALU instruction",
        chips: Features::VCMPX_PERMLANE_HAZARD,
        arms: |op| RegSet::ALL.when(op.is_valu() && op.is(Flags::WRITES_EXEC)),
        trips: |op, _| RegSet::ALL.when(op.is(Flags::CONVERGENT) && op.info().name.starts_with("V_PERMLANE")),
        cures: |op, _| op.is_valu() && op.opcode() != Opcode::V_NOP,
    },
    Rule {
        name: "a parameter load overwrites a VGPR that vector memory is still using",
        cure: "a VALU instruction or a wait on vm_vsrc",
        chips: Features::generations(11, 11),
        arms: |op| ((op.reads | op.writes) & RegSet::VGPRS).when(op.is_vector_memory()),
        trips: |op, _| op.writes.when(op.unit() == Unit::Export),
        cures: |op, chip| {
            let drained = Some(Waitcnt { vm: 0, exp: 0, lgkm: 0 });
            op.is_valu()
                || op.info().format == Format::Export
                || op.drains(Depctr::VmVsrc)
                || counts(op, chip) == drained
        },
    },
    Rule {
        name: "a WMMA multiplies the result of the one before",
        cure: "v_nop",
        chips: Features::GFX11_PLUS,
        arms: |op| op.writes.when(op.is(Flags::WMMA)),
        trips: |op, _| {
            if op.is(Flags::WMMA) {
                op.operand(Role::Src0) | op.operand(Role::Src1) | op.operand(Role::Index)
            } else {
                RegSet::EMPTY
            }
        },
        cures: |op, _| op.is_valu(),
    },
];

fn counts(op: &Op, chip: Chip) -> Option<Waitcnt> {
    (op.opcode() == Opcode::S_WAITCNT).then(|| Waitcnt::unpack(&chip, op.immediate()))
}

/// The armed hazards of one wave.
pub(super) struct Latches {
    chip: Chip,
    armed: Vec<(&'static Rule, RegSet)>,
    /// The latest access to LDS or vector memory, and whether a branch has come since.
    last_access: Option<(Rc<Op>, bool)>,
}

impl Latches {
    pub fn new(chip: Chip) -> Self {
        let armed =
            RULES.iter().filter(|rule| chip.has(rule.chips)).map(|rule| (rule, RegSet::EMPTY)).collect();
        Self { chip, armed, last_access: None }
    }

    pub fn step(&mut self, op: &Rc<Op>) -> Checked {
        let forgets = op.leaves_function() && !self.chip.pedantic;
        for (rule, armed) in &mut self.armed {
            if !armed.is_empty() {
                if armed.meets(&(rule.trips)(op, self.chip)) {
                    return Err(hazard(rule.name, rule.cure));
                }
                *armed = armed.when(!forgets && !(rule.cures)(op, self.chip));
            }
            *armed |= (rule.arms)(op);
        }
        if self.chip.has(Features::LDS_BRANCH_VMEM_HAZARD) {
            self.follow_accesses(op, forgets)?;
        }
        Ok(())
    }

    fn follow_accesses(&mut self, op: &Rc<Op>, forgets: bool) -> Checked {
        if op.is_vector_memory() && op.info().format != Format::Flat {
            if let Some((last, true)) = self.last_access.replace((op.clone(), false))
                && last.unit() != op.unit()
            {
                let cure = format!("s_waitcnt_vscnt null, 0 after {}", last.mention());
                return Err(hazard("LDS and vector memory are used on either side of a branch", cure));
            }
        } else if forgets || op.opcode() == Opcode::S_WAITCNT_VSCNT && op.immediate() == 0 {
            self.last_access = None;
        } else if let Some((_, branched)) = &mut self.last_access {
            *branched |= op.is(Flags::BRANCH);
        }
        Ok(())
    }
}
