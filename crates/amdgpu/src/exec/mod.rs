//! Makes EXEC explicit: turns divergent branches into mask arithmetic and gives the wave its own graph.
//!
//! Any reducible graph is linearised as it stands, with no code copied and no flow blocks on the lanes'
//! graph, so vector values and their phis are left alone. No block with a body runs with every lane off.

mod carry;
mod linearize;
mod live;
mod repair;
mod route;
mod waiting;

use cranelift_entity::{EntityRef, SecondaryMap};
use wavelift_flow::{DomTree, refill_map};
use wavelift_mir::{Bank, Block, Function, Graph, LoopRanges, Opcode, Operand, RegData, Stage};

use self::carry::{Cargo, Carrier, Tail, Update};
use self::linearize::{Linearizer, Place};
use self::repair::Repairer;
use self::route::{Arrival, Router};
use crate::machine::Amdgpu;

/// The pass and its reusable memory.
#[derive(Default)]
pub struct ExecLowering {
    dominators: DomTree<Block>,
    source_dominators: DomTree<Block>,
    loops: LoopRanges,
    router: Router,
    linearizer: Linearizer,
    carrier: Carrier,
    repairer: Repairer,
    updates: Vec<(Block, Update)>,
    saved_lanes: SecondaryMap<Block, Option<Operand>>,
}

impl ExecLowering {
    /// Takes a function from [`Stage::Selected`] to [`Stage::Linear`].
    pub fn run(&mut self, function: &mut Function, machine: &Amdgpu) {
        function.stage = Stage::Linear;
        let diverges = |inst| {
            matches!(function[inst].opcode, Opcode::Branch | Opcode::Hold | Opcode::Keep | Opcode::Activate)
        };
        if !function.blocks.values().flat_map(|block| &block.insts).any(|&inst| diverges(inst)) {
            return;
        }
        let sources = (0..function.blocks.len()).map(Block::new);
        self.analyze(function);
        self.router.plan(function, &self.dominators, &self.loops);
        self.linearizer.run(function, &self.router);
        std::mem::swap(&mut self.dominators, &mut self.source_dominators);
        self.analyze(function);
        // Source phis go first, while they are the only ones.
        for source in sources.clone() {
            self.rename_predecessors(function, self.linearizer.places[source].body);
        }
        refill_map(&mut self.saved_lanes, function.blocks.len());
        self.linearizer.arrivals.sort_by_key(|&(target, (from, _))| (target, from));
        for source in sources.clone() {
            self.open_gate(function, machine, source);
        }
        if self.may_strand(function, sources) {
            self.repairer.run(function, machine, &self.dominators, &self.loops, &mut self.carrier);
        }
        if let Some(exit) = self.router.early_exit {
            live::rename(
                function,
                machine,
                &self.loops,
                &mut self.carrier,
                self.linearizer.places[exit].body,
            );
        }
    }

    fn analyze(&mut self, function: &Function) {
        self.dominators.compute_in_order(function.blocks.len(), |block| function.preds(Graph::Wave, block));
        self.loops.compute(function);
    }

    /// Whether a value may fail to reach a use on the wave's graph, or has to be held for some lanes.
    fn may_strand(&self, function: &Function, mut sources: impl Iterator<Item = Block>) -> bool {
        let body = |source: Block| self.linearizer.places[source].body;
        let holds =
            |block: Block| function.blocks[block].insts.iter().any(|&it| function[it].opcode == Opcode::Hold);
        sources.any(|source| {
            let dominator = self.source_dominators.idom(source);
            dominator.is_some_and(|it| !self.dominators.dominates(body(it), body(source)))
                || holds(body(source))
        })
    }

    fn rename_predecessors(&self, function: &mut Function, block: Block) {
        for at in 0..function.phis(block).len() {
            for operand in function.uses_mut(function.blocks[block].insts[at]) {
                if let Operand::Block(pred) = operand {
                    *pred = self.linearizer.places[*pred].body;
                }
            }
        }
    }

    /// Gives a block's gate the mask to switch on, and brings the values of its scalar phis through it.
    fn open_gate(&mut self, function: &mut Function, machine: &Amdgpu, source: Block) {
        let place = self.linearizer.places[source];
        let lanes = match self.router.routes[source].arrival {
            Arrival::Direct => return,
            Arrival::Rejoin(fork) => {
                let fork = self.linearizer.places[fork].body;
                *self.saved_lanes[fork]
                    .get_or_insert_with(|| Tail::new(function, machine, fork).active_lanes())
            }
            Arrival::Gather => {
                let arrivals = &self.linearizer.arrivals;
                let ours = arrivals[arrivals.partition_point(|&(target, _)| target < source)..].iter();
                self.updates.clear();
                self.updates.extend(ours.take_while(|&&(target, _)| target == source).map(|&(_, edge)| edge));
                let like = RegData { bank: Bank::Mask, size: machine.mask_size(), divergent: true };
                self.carry_to(function, machine, place.gate, like, Operand::imm(0))
            }
        };
        if let Some(&activate) = function.blocks[place.gate].insts.last() {
            function.uses_mut(activate)[0] = lanes;
        }
        self.replace_wave_phis(function, machine, place);
    }

    /// Behind a gate, the predecessors that a scalar or mask phi names are no longer the wave's.
    fn replace_wave_phis(&mut self, function: &mut Function, machine: &Amdgpu, place: Place) {
        let count = function.phis(place.body).len();
        for at in 0..count {
            let phi = function.blocks[place.body].insts[at];
            let Some(result) = function.defs(phi)[0].as_reg() else { continue };
            let like = function.regs[result.vreg];
            if like.bank.graph() == Graph::Lane {
                continue;
            }
            let update =
                if like.divergent && like.bank == Bank::Mask { Update::Blend } else { Update::Replace };
            self.updates.clear();
            self.updates.extend(function.incoming(phi).map(|(pred, value)| (pred, update(value))));
            self.updates.sort_by_key(|&(pred, _)| pred);
            let value = self.carry_to(function, machine, place.gate, like, Operand::Undef);
            function[phi].opcode = Opcode::Copy;
            function.set_uses(phi, &[value]);
        }
        let mut insts = std::mem::take(&mut function.blocks[place.body].insts);
        insts[..count].sort_by_key(|&inst| function[inst].opcode != Opcode::Phi);
        function.blocks[place.body].insts = insts;
    }

    fn carry_to(
        &mut self,
        function: &mut Function,
        machine: &Amdgpu,
        until: Block,
        like: RegData,
        initial: Operand,
    ) -> Operand {
        let cargo = Cargo { like, initial, updates: &self.updates, until };
        self.carrier.carry(function, machine, &self.loops, &cargo);
        self.carrier.value_after(until)
    }
}
