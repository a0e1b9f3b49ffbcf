//! Rebuilds a function's blocks and branches along the planned routes.

use cranelift_entity::{EntityRef, SecondaryMap};
use wavelift_mir::{Block, Function, Graph, Opcode, Operand};

use super::carry::Update;
use super::route::{Arrival, Route, Router};

/// Where a block of the source graph ends up in the new layout.
#[derive(Clone, Copy)]
pub(super) struct Place {
    /// What the wave branches to: the block that switches its lanes on, or else the body.
    pub gate: Block,
    pub body: Block,
}

pub(super) struct Linearizer {
    pub places: SecondaryMap<Block, Place>,
    /// For each edge into a gathering block: that block, and how the edge adds its lanes.
    pub arrivals: Vec<(Block, (Block, Update))>,
}

impl Default for Linearizer {
    fn default() -> Self {
        let entry = Block::new(0);
        Self { places: SecondaryMap::with_default(Place { gate: entry, body: entry }), arrivals: Vec::new() }
    }
}

impl Linearizer {
    /// Leaves the masks of the `Activate`s undefined, and the phis as they were.
    pub fn run(&mut self, function: &mut Function, router: &Router) {
        let (count, routes) = (function.blocks.len(), &router.routes);
        self.make_room(function, routes);
        self.arrivals.clear();
        for source in (0..count).map(Block::new) {
            let (route, Place { gate, body }) = (routes[source], self.places[source]);
            if gate != body {
                let skip = route.waiting.filter(|_| route.arrival == Arrival::Gather);
                let none = skip.map_or(body, |waiting| self.places[waiting].gate);
                terminate(function, gate, Opcode::Activate, &[Operand::Undef, body.into(), none.into()]);
            }
            self.redirect(function, router, source);
        }
    }

    /// Spreads the blocks out, with a gate before each that needs one, and room for edge blocks after it.
    fn make_room(&mut self, function: &mut Function, routes: &SecondaryMap<Block, Route>) {
        let (count, mut next) = (function.blocks.len(), 0);
        self.places.resize(count);
        for (source, data) in function.blocks.iter() {
            let gate = Block::new(next);
            let body = Block::new(next + usize::from(routes[source].arrival != Arrival::Direct));
            self.places[source] = Place { gate, body };
            next = body.index() + 1;
            if data.insts.last().is_some_and(|&last| function[last].opcode == Opcode::BranchFlag) {
                let succs = function.succs(Graph::Lane, source);
                next += succs.iter().filter(|&&to| routes[to].arrival == Arrival::Gather).count();
            }
        }
        while function.blocks.len() < next {
            function.add_block();
        }
        for source in (0..count).rev().map(Block::new) {
            let mut data = std::mem::take(&mut function.blocks[source]);
            data.clear_edges();
            function.blocks[self.places[source].body] = data;
        }
    }

    /// Replaces the terminator of a source block by one that follows its route.
    fn redirect(&mut self, function: &mut Function, router: &Router, source: Block) {
        let (routes, is_exit) = (&router.routes, |target: Block| Some(target) == router.early_exit);
        let (route, body) = (routes[source], self.places[source].body);
        let mut insts = std::mem::take(&mut function.blocks[body].insts);
        let last = insts.pop_if(|last| !function[*last].opcode.is_exit());
        function.blocks[body].insts = insts;
        let Some(last) = last else { return };
        let mut uses = [Operand::Off; 3];
        uses[..function.uses(last).len()].copy_from_slice(function.uses(last));
        for target in uses.iter().filter_map(|operand| operand.as_block()).filter(|&target| !is_exit(target))
        {
            function.add_edge(Graph::Lane, body, self.places[target].body);
        }
        let places = &self.places;
        let toward = |target: Block| Operand::from(places[route.toward(target)].gate);
        let gathers = |target: Block| routes[target].arrival == Arrival::Gather;
        let mut arrive = |target: Block, from: Block, update: Update| {
            self.arrivals.extend(gathers(target).then_some((target, (from, update))));
        };

        match (function[last].opcode, uses) {
            (Opcode::Jump, [Operand::Block(target), ..]) => {
                arrive(target, body, Update::AddAll);
                terminate(function, body, Opcode::Jump, &[toward(target)]);
            }
            (Opcode::BranchFlag, [Operand::Block(set), Operand::Block(clear), _]) => {
                let mut edge = body;
                let targets = [set, clear].map(|target| {
                    if is_exit(target) {
                        return places[target].body.into();
                    }
                    if !gathers(target) {
                        return toward(target);
                    }
                    edge = Block::new(edge.index() + 1);
                    arrive(target, edge, Update::AddAll);
                    terminate(function, edge, Opcode::Jump, &[toward(target)]);
                    edge.into()
                });
                terminate(function, body, Opcode::BranchFlag, &targets);
            }
            (Opcode::Branch, [mask, Operand::Block(set), Operand::Block(clear)]) => {
                arrive(set, body, Update::AddWhere(mask, true));
                arrive(clear, body, Update::AddWhere(mask, false));
                let (near, far) = (set.min(clear), set.max(clear));
                if routes[near].arrival == Arrival::Direct {
                    let narrow = if near == set { Opcode::Keep } else { Opcode::Drop };
                    terminate(function, body, narrow, &[mask, toward(near), toward(far)]);
                } else {
                    terminate(function, body, Opcode::Jump, &[toward(near)]);
                }
            }
            (
                opcode @ (Opcode::Keep | Opcode::Activate),
                [mask, Operand::Block(next), Operand::Block(if_none)],
            ) => {
                let if_none = places[route.waiting.unwrap_or(if_none)].gate;
                terminate(function, body, opcode, &[mask, toward(next), if_none.into()]);
            }
            _ => function.blocks[body].insts.push(last),
        }
    }
}

#[inline(never)]
fn terminate(function: &mut Function, block: Block, opcode: Opcode, uses: &[Operand]) {
    let inst = function.add_inst(opcode, &[], uses);
    function.blocks[block].insts.push(inst);
    for target in uses.iter().filter_map(|operand| operand.as_block()) {
        function.add_edge(Graph::Wave, block, target);
    }
}
