//! Writes the spill code that a walk has called for: a store after each definition, and reloads for the visits.

use cranelift_entity::EntityRef;
use wavelift_flow::refill;
use wavelift_mir::{Block, File, Function, Inst, Machine, Opcode, Operand, Phys, Point, Reg, Slot, VReg};

use super::evict::Visit;
use crate::assignment::{Assignment, Home};
use crate::spill::access_size;

/// A visit that has begun.
#[derive(Clone, Copy)]
struct Stay {
    visit: Visit,
    /// The register that stands for it.
    stand_in: VReg,
    /// The dwords that `block` has reloaded.
    loaded: u64,
    block: Block,
    /// The stay of the same value that began before it.
    earlier: Option<u32>,
}

#[derive(Clone, Copy)]
struct Spilled {
    cell: u32,
    latest_stay: Option<u32>,
}

#[derive(Default)]
pub(super) struct Spills {
    /// By virtual register.
    values: Vec<Option<Spilled>>,
    /// How many dwords are spilled, by file.
    pub cells: [u32; 3],
    /// The vector registers whose lanes are the cells of scalars.
    pub holders: Vec<Phys>,
    stays: Vec<Stay>,
    insts: Vec<Inst>,
    out: Vec<Inst>,
}

impl Spills {
    /// Gives memory to each value that pays visits. No cell is used twice.
    pub fn lay_out(&mut self, function: &Function, visits: &[Visit]) {
        refill(&mut self.values, function.regs.len(), None);
        self.cells = [0; 3];
        for visit in visits.iter().rev() {
            let (size, next) =
                (function.regs[visit.slice.vreg].size, &mut self.cells[visit.registers.file as usize]);
            self.values[visit.slice.vreg.index()].get_or_insert_with(|| Spilled {
                cell: std::mem::replace(next, *next + u32::from(size)),
                latest_stay: None,
            });
        }
    }

    /// `visits` are in the order of the walk.
    pub fn write(
        &mut self,
        function: &mut Function,
        machine: &dyn Machine,
        visits: &[Visit],
        places: &mut Assignment,
    ) {
        let frame = self.cells[File::Vector as usize];
        let slot = (frame > 0).then(|| function.add_slot(4 * frame, 4));
        let mut into_webs = std::mem::take(&mut places.into_webs);
        let (mut copies, mut visits) = (into_webs.iter_mut().peekable(), visits.iter().rev().peekable());
        let mut insts = std::mem::take(&mut self.insts);
        self.stays.clear();
        let (block, mut point): (_, Point) = (function.entry(), 0);
        let mut writer = Writer { spills: self, function, machine, places, slot, block };
        for block in writer.function.blocks.keys() {
            let phis = writer.function.phis(block).len();
            std::mem::swap(&mut insts, &mut writer.function.blocks[block].insts);
            writer.block = block;
            writer.spills.out.extend(&insts[..phis]);
            insts[..phis].iter().for_each(|&phi| writer.store_results(phi));
            for (position, &inst) in insts.iter().enumerate().skip(phis) {
                point += 2;
                while let Some(&visit) = visits.next_if(|visit| visit.point <= point) {
                    writer.begin(visit);
                }
                for index in 0..writer.function.uses(inst).len() {
                    if let Some(stand_in) = writer.fetch(writer.function.uses(inst)[index]) {
                        writer.function.uses_mut(inst)[index] = stand_in;
                    }
                }
                while let Some(copy) =
                    copies.next_if(|copy| position + 1 == insts.len() && copy.block == block)
                {
                    copy.value = writer.fetch(copy.value).unwrap_or(copy.value);
                }
                writer.spills.out.push(inst);
                writer.store_results(inst);
            }
            point += 2;
            std::mem::swap(&mut writer.spills.out, &mut writer.function.blocks[block].insts);
            writer.spills.out.clear();
        }
        (self.insts, places.into_webs) = (insts, into_webs);
    }
}

#[derive(Clone, Copy)]
enum Way {
    Store,
    Reload,
}

struct Writer<'a> {
    spills: &'a mut Spills,
    function: &'a mut Function,
    machine: &'a dyn Machine,
    places: &'a mut Assignment,
    slot: Option<Slot>,
    block: Block,
}

impl Writer<'_> {
    fn begin(&mut self, visit: Visit) {
        let Visit { slice, registers, .. } = visit;
        let Some(value) = &mut self.spills.values[slice.vreg.index()] else { return };
        let earlier = value.latest_stay.replace(self.spills.stays.len() as u32);
        let stand_in = self.function.add_reg(self.function.regs[slice.vreg].bank, slice.size).vreg;
        self.places.homes.push(Some(Home { file: registers.file, first: registers.index, unread: 0 }));
        self.spills.stays.push(Stay { visit, stand_in, loaded: 0, block: self.block, earlier });
    }

    /// What stands for an operand that a visit serves, after any reloads.
    #[inline]
    fn fetch(&mut self, operand: Operand) -> Option<Operand> {
        let reg = operand.as_reg()?;
        let Spilled { cell, latest_stay } = self.spills.values[reg.vreg.index()]?;
        let stays = &mut self.spills.stays;
        let mut latest_first = std::iter::successors(latest_stay, |&stay| stays[stay as usize].earlier);
        let (stay, registers) =
            latest_first.find_map(|stay| Some((stay, stays[stay as usize].visit.place(reg)?)))?;
        let stay = &mut stays[stay as usize];
        let (stand_in, offset) = (stay.stand_in, reg.offset - stay.visit.slice.offset);
        let wanted = u64::MAX >> (64 - reg.size) << offset;
        let loaded = if stay.block == self.block { stay.loaded } else { 0 };
        (stay.loaded, stay.block) = (loaded | wanted, self.block);
        if wanted & !loaded != 0 {
            self.transfer(Way::Reload, registers, cell + u32::from(reg.offset));
        }
        Some(Reg { vreg: stand_in, offset, size: reg.size }.into())
    }

    #[inline]
    fn store_results(&mut self, inst: Inst) {
        for index in 0..self.function.defs(inst).len() {
            if let Operand::Reg(reg) = self.function.defs(inst)[index]
                && let Some(Spilled { cell, .. }) = self.spills.values[reg.vreg.index()]
                && let Ok(registers) = self.places.place(reg)
            {
                self.transfer(Way::Store, registers, cell);
            }
        }
    }

    /// Moves registers to or from the cells from `first` on.
    fn transfer(&mut self, way: Way, registers: Phys, first: u32) {
        let (for_frame, for_lanes, results) = match way {
            Way::Store => (Opcode::Spill, Opcode::SpillToLane, 0),
            Way::Reload => (Opcode::Reload, Opcode::ReloadFromLane, 1),
        };
        let mut done = 0;
        while done < registers.size {
            let (index, cell) = (registers.index + u16::from(done), first + u32::from(done));
            let size = access_size(self.machine, registers.file, index as u8, registers.size - done);
            let (opcode, base, offset) = match self.slot.filter(|_| registers.file != File::Scalar) {
                Some(slot) => (for_frame, Operand::Slot(slot), cell),
                None => {
                    let lanes = self.machine.lanes();
                    (for_lanes, self.spills.holders[(cell / lanes) as usize].into(), cell % lanes)
                }
            };
            let operands = [Phys { index, size, ..registers }.into(), base, offset.into()];
            let (defs, uses) = operands.split_at(results);
            self.spills.out.push(self.function.add_inst(opcode, defs, uses));
            done += size;
        }
    }
}
