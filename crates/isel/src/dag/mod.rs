//! The `dag` selector: works on one block at a time, as a graph.
//!
//! 1. Each instruction becomes a node of the [`graph`], unless a [`combine`] makes it needless or it can
//!    [`share`] an equal node.
//! 2. The rules cover the graph from its roots, and a node that all of its readers have folded is dropped.
//! 3. The machine instructions form a second graph, from which [`schedule`] makes a list, unless a later pass
//!    will order them.
//!
//! The counts of readers in [`Usage`] are kept exact throughout, and take in those in other blocks.

mod combine;
mod draw;
mod graph;
mod schedule;
mod share;

use cranelift_entity::SecondaryMap;
use wavelift_ir::{Error, Result};
use wavelift_mir::{Function, Inst, Operand, Stage, VReg};

use self::combine::Combined;
use self::graph::{Graph, Order};
use self::schedule::Scheduler;
use self::share::{Lookup, Twins, can_stand_in};
use crate::rule::{Applier, Bindings, Head, Probe, Reach, Root};
use crate::usage::{Usage, has_effects};
use crate::{Facts, RuleIndex, Selector, Target};

/// The selector's memory, kept from one block and one function to the next.
#[derive(Default)]
pub(crate) struct Scratch {
    graph: Graph,
    twins: Twins,
    scheduler: Scheduler,
    /// What stands in for the result of each node that was shared or combined away.
    stand_ins: SecondaryMap<VReg, Option<Operand>>,
    steps: Vec<Inst>,
    /// The instructions that cover the block, last first.
    cover: Vec<(Inst, Order)>,
}

struct BlockSelection<'a, T: 'static> {
    function: &'a mut Function,
    target: &'a T,
    rules: &'a RuleIndex<T>,
    facts: &'a Facts,
    usage: &'a mut Usage,
    reach: Reach,
    scratch: &'a mut Scratch,
    log: Option<&'a mut Vec<&'static str>>,
    drawing: Option<&'a mut String>,
}

impl Selector {
    /// Replaces every generic operation by machine instructions, and orders those within each block.
    ///
    /// The order aims to need no more than `registers`: scalar ones, then vector ones. Without them it is that of
    /// the source. `drawing` receives each block's graph before and after it is covered, in the language of
    /// Graphviz.
    #[inline(never)]
    pub fn select_dag<T: Target>(
        &mut self,
        function: &mut Function,
        target: &T,
        rules: &RuleIndex<T>,
        facts: &Facts,
        registers: Option<[u16; 2]>,
        mut drawing: Option<&mut String>,
    ) -> Result<()> {
        if let Some(out) = &mut drawing {
            draw::begin(out, function);
        }
        self.dag.stand_ins.clear();
        self.dag.graph.begin_function(function);
        for block in function.blocks.keys() {
            let reach = self.usage.reach(block, false);
            let (usage, scratch) = (&mut self.usage, &mut self.dag);
            let (log, drawing) = (self.log.as_mut(), drawing.as_deref_mut());
            BlockSelection { function, target, rules, facts, usage, reach, scratch, log, drawing }
                .run(registers)?;
        }
        // The values on back edges get their stand-ins only after the phis that read them were seen.
        for block in function.blocks.keys() {
            for at in 0..function.phis(block).len() {
                self.dag.use_stand_ins(function, function.blocks[block].insts[at]);
            }
        }
        if let Some(out) = drawing {
            out.push_str("}\n");
        }
        function.stage = Stage::Selected;
        Ok(())
    }
}

impl Scratch {
    fn use_stand_ins(&self, function: &mut Function, inst: Inst) {
        if self.stand_ins.is_empty() {
            return;
        }
        for operand in function.uses_mut(inst) {
            if let Operand::Reg(reg) = *operand
                && let Some(stand_in) = self.stand_ins[reg.vreg]
            {
                *operand = stand_in.slice(reg.offset, reg.size);
            }
        }
    }
}

impl<T: Target> BlockSelection<'_, T> {
    fn run(&mut self, registers: Option<[u16; 2]>) -> Result<()> {
        let mut insts = std::mem::take(&mut self.function.blocks[self.reach.block].insts);
        self.scratch.graph.clear();
        self.scratch.twins.reset(insts.len());
        insts.iter().for_each(|&inst| self.add_generic(inst));
        self.draw("combined")?;

        self.cover()?;
        if registers.is_some() || self.drawing.is_some() {
            self.scratch.graph.clear();
            for &(inst, order) in self.scratch.cover.iter().rev() {
                self.scratch.graph.add(self.function, self.target, inst, order);
            }
            self.draw("covered")?;
        }

        let Scratch { scheduler, graph, cover, .. } = self.scratch;
        insts.clear();
        match registers {
            Some(registers) => {
                scheduler.aim_for(registers);
                scheduler.run(self.function, self.usage, graph, &mut insts);
            }
            None => insts.extend(cover.iter().rev().map(|&(inst, _)| inst)),
        }
        self.function.blocks[self.reach.block].insts = insts;
        Ok(())
    }

    fn draw(&mut self, stage: &str) -> Result<()> {
        let Some(out) = &mut self.drawing else { return Ok(()) };
        draw::cluster(out, self.function, self.target, &self.scratch.graph, (self.reach.block, stage))
            .map_err(|_| Error::internal("an instruction could not be printed"))
    }

    fn add_generic(&mut self, inst: Inst) {
        self.scratch.use_stand_ins(self.function, inst);
        let order = Order::of(self.function, inst);
        if let Some(value) = self.combine(inst, order) {
            return self.replace(inst, value);
        }
        let Scratch { graph, twins, .. } = self.scratch;
        let found = twins.find(self.function, graph, inst, order);
        let mut add = || match self.drawing {
            Some(_) => graph.add(self.function, self.target, inst, order),
            None => graph.add_chained(inst, order),
        };
        match found {
            Lookup::Found(twin) => {
                let value = self.function.defs(graph.nodes[twin].inst)[0];
                self.replace(inst, value);
            }
            Lookup::Vacant(slot, key) => *slot = Some((key, add())),
            Lookup::Unique => drop(add()),
        }
    }

    /// Rewrites `inst` in place, or gives a value that makes it needless.
    fn combine(&mut self, inst: Inst, order: Order) -> Option<Operand> {
        if !combine::is_candidate(self.function[inst].opcode, order) {
            return None;
        }
        let (root, unit) = (&Root::of(self.function, inst)?, self.usage.units[inst]);
        let Self { target, facts, reach, .. } = *self;
        let probe = Probe { target, root, function: self.function, usage: self.usage, facts, reach };
        match (combine::combine(&probe, &self.scratch.graph, unit)?, root.head) {
            (Combined::Value(value), _) if can_stand_in(self.function, value, root.defs[0]) => Some(value),
            (Combined::Op(op, args), Head::Op(_, ty)) if self.rules.has(Head::Op(op, ty), unit) => {
                self.usage.replace(self.function, inst, (op, ty), &args);
                None
            }
            _ => None,
        }
    }

    /// Hands the readers of `inst` over to `value`.
    fn replace(&mut self, inst: Inst, value: Operand) {
        for reg in self.function.defs(inst).iter().filter_map(|def| def.as_reg()) {
            self.scratch.stand_ins[reg.vreg] = Some(value);
            self.usage.add_reads(&[value], self.usage.site(reg.vreg).uses);
        }
        self.usage.remove_reads(self.function.uses(inst));
    }

    /// Readers come before what they read, so by its turn it is known whether a node is still needed.
    fn cover(&mut self) -> Result<()> {
        let Self { target, rules, facts, reach, .. } = *self;
        let Scratch { graph, steps, cover, .. } = self.scratch;
        cover.clear();
        let mut bound = Bindings::new();
        for node in graph.nodes.values().rev() {
            let (function, inst) = (&mut *self.function, node.inst);
            let is_read = |def: &Operand| def.as_reg().is_none_or(|reg| self.usage.site(reg.vreg).uses > 0);
            // The operands of a phi may have stand-ins that it has yet to learn of, so its reads stay counted.
            if function.defs(inst).iter().any(is_read)
                || has_effects(function, inst)
                || function[inst].is_phi()
            {
                let (usage, earlier, log) = (&*self.usage, &mut *steps, self.log.as_deref_mut());
                let last =
                    Applier { function, target, rules, usage, facts, reach, earlier, log, in_place: false }
                        .cover(inst, &mut bound)?;
                steps.push(last);
            }
            while let Some(step) = steps.pop() {
                self.usage.add_reads(function.uses(step), 1);
                cover.push((step, node.order));
            }
            self.usage.remove_reads(function.uses(inst));
        }
        Ok(())
    }
}
