//! What the walk must know of the code that it has not reached yet: where values start, and which registers
//! instructions take for themselves.
//!
//! Points are numbered as in [`SlotIndexes`](wavelift_mir::SlotIndexes).

use cranelift_entity::EntityRef;
use wavelift_mir::{Bank, Block, File, Function, Inst, Opcode, Operand, Phys, Point};
use wavelift_mir::{RegSet, Segment};

use super::fixed::FixedPoints;

#[derive(Clone, Copy)]
pub(super) struct Value {
    /// The first point of its life.
    pub start: Point,
    /// The registers that it is copied from.
    pub wish: Option<Phys>,
    /// A point at which it must not be evicted.
    pub needed: Point,
    pub is_spilled: bool,
    /// Whether it has once been refused registers back to its definition. Past a call or a loop it would be again.
    pub is_stranded: bool,
}

impl Value {
    const UNDEFINED: Self =
        Value { start: Point::MAX, wish: None, needed: Point::MAX, is_spilled: false, is_stranded: false };
}

#[derive(Default)]
pub(super) struct Survey {
    /// By virtual register.
    pub values: Vec<Value>,
    /// In layout order.
    pub phis: Vec<(Block, Inst)>,
    /// Where each block starts, and then where the last one ends.
    starts: Vec<Point>,
    /// Only copies and contracts have their physical uses here. A value that is in the way of any other makes the walk
    /// give up.
    pub fixed: FixedPoints,
}

impl Survey {
    /// Fails if there are whole-wave values.
    pub fn take(&mut self, function: &Function) -> Option<()> {
        if function.regs.values().any(|reg| reg.bank == Bank::WholeWave) {
            return None;
        }
        self.values.clear();
        self.values.resize(function.regs.len(), Value::UNDEFINED);
        self.phis.clear();
        self.starts.clear();
        self.starts.reserve(function.blocks.len() + 1);
        self.fixed.clear();
        let mut point = 0;
        for (block, data) in function.blocks.iter() {
            self.starts.push(point);
            for &inst in &data.insts {
                let data = &function[inst];
                if data.is_phi() {
                    self.phis.push((block, inst));
                } else {
                    point += 2;
                }
                let is_copy_of_fixed = || function.uses(inst).iter().any(|&from| fixed(from).is_some());
                let mut has_fixed =
                    function.has_contract(inst) || matches!(data.opcode, Opcode::Copy) && is_copy_of_fixed();
                for &def in function.defs(inst) {
                    match def {
                        Operand::Reg(reg) => self.values[reg.vreg.index()].start = point + 1,
                        other => has_fixed |= fixed(other).is_some(),
                    }
                }
                if has_fixed {
                    self.note_fixed(function, inst, point);
                }
            }
            point += 2;
        }
        self.starts.push(point);
        Some(())
    }

    #[inline(never)]
    fn note_fixed(&mut self, function: &Function, inst: Inst, read: Point) {
        let (data, (defs, uses)) = (&function[inst], function.defs_and_uses(inst));
        let clobbers = function.contract(data.modifiers).filter(|_| !data.opcode.is_exit());
        let clobbers = clobbers.map_or(RegSet::EMPTY, |contract| *contract.clobbers);
        for (point, operands, mut registers) in [(read, uses, RegSet::EMPTY), (read + 1, defs, clobbers)] {
            operands.iter().filter_map(|&operand| fixed(operand)).for_each(|reg| registers.insert(reg));
            if registers != RegSet::EMPTY {
                self.fixed.push(point, registers);
            }
        }
        for (to, &from) in defs.iter().zip(uses).filter(|_| data.opcode == Opcode::Copy) {
            if let Operand::Reg(reg) = to {
                self.values[reg.vreg.index()].wish = fixed(from);
            }
        }
    }

    pub fn extent(&self, block: Block) -> Segment {
        Segment { start: self.starts[block.index()], end: self.starts[block.index() + 1] }
    }
}

/// The registers of a physical operand, if values could be given them too.
#[inline(always)]
fn fixed(operand: Operand) -> Option<Phys> {
    match operand {
        Operand::Phys(reg) if reg.file != File::Special => Some(reg),
        _ => None,
    }
}
