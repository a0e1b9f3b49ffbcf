//! Proves that assigned code computes what its original did. It shares no analysis with the allocator.
//!
//! The assigned code is run on symbols: each register, frame dword and holder lane has the set of the
//! original's values that it equals on every path. Each use must find its value where it looks.
//!
//! There is a state for each graph. A vector instruction changes only the lanes that run it, so vector
//! registers and the frame follow the lanes' edges; scalars, whole-wave values and holder lanes follow the
//! wave's. Writing a register in one of these ways destroys what it held in the other, and a whole-wave write
//! does so for the lanes that wait on an edge too.

mod rules;
mod state;
mod step;
mod values;
mod whole_wave;

use cranelift_entity::SecondaryMap;
use wavelift_mir::{Block, Function, Graph, Inst, Machine, Opcode};

use crate::{Error, Options, Usage};
use rules::Rules;
use state::{Contents, State};
use values::{Crossing, Values, graph_of};
use whole_wave::WholeWrites;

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
    let whole_writes = WholeWrites::new(original, assigned);
    let mut checker = Checker { original, assigned, machine, values, whole_writes, states: [None, None] };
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
            if let Some(&keep) = data.insts.last().filter(|_| data.spends_mask) {
                checker.spend_mask(keep).map_err(|message| fail(block, keep, message))?;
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
    whole_writes: WholeWrites,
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
        for &Crossing { value, from, copy, to } in &self.values.crossings[block] {
            if self.states[from as usize].as_ref().is_some_and(|state| state.is_undefined(value))
                && let Some(state) = &mut self.states[to as usize]
            {
                state.make_undefined(copy);
            }
        }
        for &(place, value) in &self.values.initial[block] {
            if let Some(state) = &mut self.states[place.graph() as usize] {
                state.set(place, Contents::from_slice(&[value]));
            }
        }
    }

    /// The state on an edge, with the phis of its graph applied.
    fn leave(&self, graph: Graph, block: Block, next: Block) -> Option<State> {
        let original = self.original;
        let mut pairs = Vec::new();
        for &phi in
            original.phis(next).iter().filter(|&&phi| graph_of(original, original.defs(phi)[0]) == graph)
        {
            let [results, inputs @ ..] = &self.values.operands[phi][..] else { continue };
            for (_, input) in original.incoming(phi).zip(inputs).filter(|&((pred, _), _)| pred == block) {
                pairs.extend(input.iter().copied().zip(results.iter().copied()));
            }
        }
        let mut arriving = self.states[graph as usize].as_ref()?.across(&mut pairs);
        if graph == Graph::Lane {
            for row in self.whole_writes.on_edge(original, block, next) {
                arriving.set(row.place(), Contents::new());
            }
        }
        Some(arriving)
    }
}
