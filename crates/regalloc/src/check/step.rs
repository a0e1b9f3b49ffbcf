//! What one instruction of the assigned code does to the symbolic state.

use wavelift_mir::{Block, Inst, Lanes, Opcode, Operand};

use super::state::{Contents, Place, Row, State};
use super::values::{Value, Values};
use super::whole_wave::is_whole;
use super::{Checker, Outcome, is_move};

/// What is in a place, and if that is a whole row, the scalars in its lanes.
#[derive(Default)]
struct Load {
    contents: Contents,
    lanes: Vec<Contents>,
}

impl Checker<'_> {
    pub(super) fn step(&mut self, block: Block, inst: Inst) -> Outcome {
        let assigned = self.assigned;
        let (defs, uses) = (assigned.defs(inst), assigned.uses(inst));
        let whole = assigned[inst].lanes == Lanes::All;
        let memory = |base: Operand, at: Operand, size: u8| -> Outcome<Vec<Place>> {
            let dwords =
                at.as_imm().map(|at| at..at + u64::from(size)).ok_or("a spill's offset is not a constant")?;
            match base {
                Operand::Slot(slot) if 4 * dwords.end <= assigned.slots[slot].size.into() => {
                    Ok(dwords.map(|at| Place::Frame(slot, at).widened(whole)).collect())
                }
                Operand::Phys(reg) if dwords.end <= self.machine.lanes().into() => {
                    Ok(dwords.map(|at| Place::Lane(Row::Register(reg.index), at)).collect())
                }
                _ => Err("a spill lies outside its slot or holder"),
            }
        };
        match (assigned[inst].opcode, defs, uses) {
            (Opcode::Copy | Opcode::Swap, _, [Operand::Phys(_), ..]) => {
                self.transfer(block, &registers(defs, whole), &registers(uses, whole))
            }
            (Opcode::Copy, &[_], &[constant]) => {
                self.define(inst, |values, dword| Some(values.constant(constant, dword)))
            }
            (Opcode::Spill | Opcode::SpillToLane, [], &[value, base, at]) => {
                self.transfer(block, &memory(base, at, value.size())?, &registers(&[value], whole))
            }
            (Opcode::Reload | Opcode::ReloadFromLane, &[def], &[base, at]) => {
                self.transfer(block, &registers(defs, whole), &memory(base, at, def.size())?)
            }
            (opcode, ..) if opcode == Opcode::Phi || is_move(opcode) => {
                Err("this has no place in assigned code")
            }
            _ if self.values.made(assigned, self.machine, inst, 0).is_some() => {
                let machine = self.machine;
                self.define(inst, |values, dword| values.made(assigned, machine, inst, dword))
            }
            _ => self.run_original(inst),
        }
    }

    /// Forgets a mask that the allocator calls spent, since its registers may then never be written at all.
    pub(super) fn spend_mask(&mut self, keep: Inst) -> Outcome {
        if self.assigned[keep].opcode != Opcode::Keep {
            return Err("only a `keep` can spend its mask");
        }
        self.places(keep, 0).into_iter().try_for_each(|place| self.write(place, Load::default()))
    }

    fn state(&mut self, place: Place) -> Outcome<&mut State> {
        self.states[place.graph() as usize].as_mut().ok_or("vector state is touched where no lane runs")
    }

    /// The places of the operand with this index among an instruction's definitions and uses.
    fn places(&self, inst: Inst, index: usize) -> Vec<Place> {
        let whole = is_whole(self.original, self.assigned, inst, index);
        registers(&self.assigned.operands(inst)[index..=index], whole)
    }

    /// Writes a place, and forgets the other views of its row.
    fn write(&mut self, place: Place, Load { contents, mut lanes }: Load) -> Outcome {
        if let Some(row) = place.row().filter(|&row| self.whole_writes.reach(row)) {
            let mut views = vec![(row.place(), Contents::new()), (Place::Whole(row), Contents::new())];
            let had_lanes = self.state(Place::Whole(row))?.has_lanes(row);
            if !matches!(place, Place::Lane(..)) && (had_lanes || !lanes.is_empty()) {
                lanes.resize(self.machine.lanes() as usize, Contents::new());
                views.extend((0..).map(|lane| Place::Lane(row, lane)).zip(lanes));
            }
            for (view, contents) in views {
                if let Some(state) = &mut self.states[view.graph() as usize] {
                    state.set(view, contents);
                }
            }
        }
        self.state(place)?.set(place, contents);
        Ok(())
    }

    /// What a move from one place would put in another. The active lanes of a row can be read from a
    /// whole-wave value, and all its lanes from an ordinary one, which leaves rubbish in the others.
    fn read(&mut self, block: Block, from: Place, to: Place) -> Outcome<Load> {
        self.state(from)?;
        let row = from.row().filter(|_| !matches!(from, Place::Lane(..)));
        let mut load = Load::default();
        for view in row.map_or(vec![from], |row| vec![row.place(), Place::Whole(row)]) {
            let Some(state) = &self.states[view.graph() as usize] else { continue };
            let found = state.get(view).into_iter();
            load.contents
                .extend(found.map(|value| self.values.moved(value, view.graph(), to.graph(), block)));
        }
        if let (Place::Whole(row), Place::Whole(_)) = (from, to)
            && self.state(from)?.has_lanes(row)
        {
            let lanes = 0..u64::from(self.machine.lanes());
            let state = self.state(from)?;
            load.lanes.extend(lanes.map(|lane| state.get(Place::Lane(row, lane))));
        }
        Ok(load)
    }

    fn define(&mut self, inst: Inst, value: impl Fn(&mut Values, u8) -> Option<Value>) -> Outcome {
        for (dword, place) in (0..).zip(self.places(inst, 0)) {
            let contents = value(&mut self.values, dword).into_iter().collect();
            self.write(place, Load { contents, ..Load::default() })?;
        }
        Ok(())
    }

    /// Moves dwords all at once.
    fn transfer(&mut self, block: Block, to: &[Place], from: &[Place]) -> Outcome {
        if to.len() != from.len() {
            return Err("a move's two sides differ in size");
        }
        let loads: Outcome<Vec<_>> =
            from.iter().zip(to).map(|(&from, &to)| self.read(block, from, to)).collect();
        to.iter().zip(loads?).try_for_each(|(&to, load)| self.write(to, load))
    }

    fn run_original(&mut self, inst: Inst) -> Outcome {
        let (original, def_count) = (self.original, self.assigned.defs(inst).len());
        let tie = original.tie(inst, original.constraints(self.machine, inst));
        let (mut results, mut inputs) = (Vec::new(), self.values.ambient[inst].clone());
        for (index, values) in self.values.operands[inst].iter().enumerate() {
            let is_tied = tie.is_some_and(|tie| def_count + tie.index == index);
            let places = self.places(inst, if is_tied { 0 } else { index });
            let list = if index < def_count { &mut results } else { &mut inputs };
            list.extend(places.into_iter().zip(values.iter().copied()));
        }
        for (place, value) in inputs {
            if !self.state(place)?.holds(place, value) {
                return Err("a register does not hold the value that is read from it");
            }
        }
        if let Some(contract) = original.contract(original[inst].modifiers) {
            self.states.iter_mut().flatten().for_each(|state| state.clobber(contract.clobbers));
        }
        results.into_iter().try_for_each(|(place, value)| {
            self.write(place, Load { contents: Contents::from_slice(&[value]), ..Load::default() })
        })
    }
}

fn registers(operands: &[Operand], whole: bool) -> Vec<Place> {
    operands.iter().flat_map(Place::of_operand).map(|place| place.widened(whole)).collect()
}
