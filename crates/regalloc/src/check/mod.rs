//! Proves that assigned code computes what its original did. It shares no analysis with the allocator.
//!
//! The assigned code is run on symbols: each register, frame dword and holder lane has the set of the
//! original's values that it equals on every path. Each use must find its value where it looks.
//!
//! There is a state for each graph. A vector instruction changes only the lanes that run it, so vector
//! registers and the frame follow the lanes' edges; scalars and holder lanes follow the wave's.

mod rules;
mod state;
mod values;

use cranelift_entity::SecondaryMap;
use wavelift_mir::{Block, Function, Graph, Inst, Machine, Opcode, Operand};

use crate::{Error, Options, Usage};
use rules::Rules;
use state::{Contents, Place, State};
use values::{Values, graph_of};

const GRAPHS: [Graph; 2] = [Graph::Lane, Graph::Wave];

type Outcome<T = ()> = Result<T, &'static str>;

/// Checks that `assigned` is a right allocation of `original`, of which it started as a clone.
pub fn check(
    original: &Function,
    assigned: &Function,
    machine: &dyn Machine,
    options: &Options,
    usage: &Usage,
) -> Result<(), Error> {
    let fail = |block: Block, inst: Inst, message: &str| {
        Error::Check(format!(
            "{message}, at `{}` in {block} of {}",
            assigned.display_inst(machine, inst),
            assigned.name
        ))
    };
    let same_edges =
        |block| GRAPHS.iter().all(|&graph| original.succs(graph, block) == assigned.succs(graph, block));
    if original.blocks.len() != assigned.blocks.len() || !original.blocks.keys().all(same_edges) {
        return Err(Error::Check(format!("the control flow of {} has changed", assigned.name)));
    }
    let values = Values::new(original, machine);
    let mut checker = Checker { original, assigned, machine, values, states: [None, None] };
    let rules = Rules::new(original, assigned, machine, options, usage);
    for (block, data) in assigned.blocks.iter() {
        if checker.essential(original, block) != checker.essential(assigned, block) {
            return Err(Error::Check(format!(
                "{block} of {} has lost, gained or reordered instructions",
                assigned.name
            )));
        }
        data.insts
            .iter()
            .try_for_each(|&inst| rules.check(inst).map_err(|message| fail(block, inst, message)))?;
    }

    // States only shrink, so a use that fails on the way to the fixed point would fail there too.
    let mut entries = SecondaryMap::<Block, [Option<State>; 2]>::new();
    let mut stale = SecondaryMap::<Block, bool>::new();
    entries[assigned.entry()] = [Some(State::default()), Some(State::default())];
    stale[assigned.entry()] = true;
    while stale.values().any(|&stale| stale) {
        for (block, data) in assigned.blocks.iter() {
            if !std::mem::take(&mut stale[block]) {
                continue;
            }
            checker.enter(block, entries[block].clone());
            for &inst in &data.insts {
                checker.step(block, inst).map_err(|message| fail(block, inst, message))?;
            }
            for graph in GRAPHS {
                for &next in assigned.succs(graph, block) {
                    let Some(arriving) = checker.leave(graph, block, next) else { continue };
                    let entry = &mut entries[next][graph as usize];
                    let met = Some(entry.as_ref().map(|old| old.meet(&arriving)).unwrap_or(arriving));
                    stale[next] |= met != *entry;
                    *entry = met;
                }
            }
        }
    }
    Ok(())
}

struct Checker<'a> {
    original: &'a Function,
    assigned: &'a Function,
    machine: &'a dyn Machine,
    values: Values,
    /// By graph. A block that no lane runs has none for the lanes.
    states: [Option<State>; 2],
}

fn is_move(opcode: Opcode) -> bool {
    use Opcode::*;
    matches!(opcode, Copy | Collect | Swap | Spill | Reload | SpillToLane | ReloadFromLane)
}

impl Checker<'_> {
    /// The instructions of a block that allocation may not add, drop or move.
    fn essential(&mut self, function: &Function, block: Block) -> Vec<Inst> {
        let mut insts = function.blocks[block].insts.clone();
        insts.retain(|&inst| {
            let opcode = function[inst].opcode;
            opcode != Opcode::Phi
                && !is_move(opcode)
                && self.values.made(function, self.machine, inst, 0).is_none()
        });
        insts
    }

    fn enter(&mut self, block: Block, states: [Option<State>; 2]) {
        self.states = states;
        if let [Some(lane), Some(wave)] = &mut self.states {
            lane.inherit_undefined(wave, |value| self.values.moved(value, Graph::Wave, Graph::Lane, block));
        }
        for &(place, value) in &self.values.initial[block] {
            if let Some(state) = &mut self.states[place.graph() as usize] {
                state.set(place, Contents::from_slice(&[value]));
            }
        }
    }

    /// The state on an edge, with the phis of its graph applied.
    fn leave(&mut self, graph: Graph, block: Block, next: Block) -> Option<State> {
        let original = self.original;
        let mut pairs = Vec::new();
        for &phi in
            original.phis(next).iter().filter(|&&phi| graph_of(original, original.defs(phi)[0]) == graph)
        {
            for (_, input) in original.incoming(phi).filter(|&(pred, _)| pred == block) {
                for (dword, result) in (0..).zip(self.values.operands[phi][0].clone()) {
                    pairs.push((self.values.read(original, block, input, dword, graph), result));
                }
            }
        }
        Some(self.states[graph as usize].as_ref()?.across(&mut pairs))
    }

    fn state(&mut self, place: Place) -> Outcome<&mut State> {
        self.states[place.graph() as usize].as_mut().ok_or("vector state is touched where no lane runs")
    }

    fn step(&mut self, block: Block, inst: Inst) -> Outcome {
        let assigned = self.assigned;
        let (defs, uses) = (assigned.defs(inst), assigned.uses(inst));
        let memory = |base: Operand, at: Operand, size: u8| -> Outcome<Vec<Place>> {
            let dwords =
                at.as_imm().map(|at| at..at + u64::from(size)).ok_or("a spill's offset is not a constant")?;
            match base {
                Operand::Slot(slot) if 4 * dwords.end <= assigned.slots[slot].size.into() => {
                    Ok(dwords.map(|at| Place::Frame(slot, at)).collect())
                }
                Operand::Phys(reg) if dwords.end <= self.machine.lanes().into() => {
                    Ok(dwords.map(|at| Place::Lane(reg.index, at)).collect())
                }
                _ => Err("a spill lies outside its slot or holder"),
            }
        };
        match (assigned[inst].opcode, defs, uses) {
            (Opcode::Copy | Opcode::Swap, _, [Operand::Phys(_), ..]) => {
                self.transfer(block, &registers(defs), &registers(uses))
            }
            (Opcode::Copy, &[_], &[constant]) => {
                self.define(defs, |values, dword| Some(values.constant(constant, dword)))
            }
            (Opcode::Spill | Opcode::SpillToLane, [], &[value, base, at]) => {
                self.transfer(block, &memory(base, at, value.size())?, &registers(&[value]))
            }
            (Opcode::Reload | Opcode::ReloadFromLane, &[def], &[base, at]) => {
                self.transfer(block, &registers(defs), &memory(base, at, def.size())?)
            }
            (opcode, ..) if opcode == Opcode::Phi || is_move(opcode) => {
                Err("this has no place in assigned code")
            }
            _ if self.values.made(assigned, self.machine, inst, 0).is_some() => {
                let machine = self.machine;
                self.define(defs, |values, dword| values.made(assigned, machine, inst, dword))
            }
            _ => self.run_original(inst),
        }
    }

    fn define(
        &mut self,
        defs: &[Operand],
        value: impl Fn(&mut Values, u8) -> Option<values::Value>,
    ) -> Outcome {
        for (dword, place) in (0..).zip(registers(defs)) {
            let contents = value(&mut self.values, dword).into_iter().collect();
            self.state(place)?.set(place, contents);
        }
        Ok(())
    }

    /// Moves dwords all at once.
    fn transfer(&mut self, block: Block, to: &[Place], from: &[Place]) -> Outcome {
        if to.len() != from.len() {
            return Err("a move's two sides differ in size");
        }
        let read =
            from.iter().map(|&place| Ok(self.state(place)?.get(place))).collect::<Outcome<Vec<_>>>()?;
        for ((&to, from), contents) in to.iter().zip(from).zip(read) {
            let moved = contents
                .iter()
                .map(|&value| self.values.moved(value, from.graph(), to.graph(), block))
                .collect();
            self.state(to)?.set(to, moved);
        }
        Ok(())
    }

    fn run_original(&mut self, inst: Inst) -> Outcome {
        let expected = self.values.operands[inst].clone();
        let (results, inputs) = expected.split_at(self.assigned.defs(inst).len());
        let pair_up = |operands: &[Operand], values: &[Contents]| -> Vec<_> {
            operands
                .iter()
                .zip(values)
                .flat_map(|(&operand, values)| registers(&[operand]).into_iter().zip(values.clone()))
                .collect()
        };
        for (place, value) in
            pair_up(self.assigned.uses(inst), inputs).into_iter().chain(self.values.ambient[inst].clone())
        {
            if !self.state(place)?.holds(place, value) {
                return Err("a register does not hold the value that is read from it");
            }
        }
        for (place, value) in pair_up(self.assigned.defs(inst), results) {
            self.state(place)?.set(place, Contents::from_slice(&[value]));
        }
        Ok(())
    }
}

fn registers(operands: &[Operand]) -> Vec<Place> {
    operands.iter().flat_map(Place::of_operand).collect()
}
