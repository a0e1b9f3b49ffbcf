//! The verifier. A function that passes has these properties.
//!
//! Blocks:
//! - Each has its phis first and exactly one terminator, last. No instruction appears twice.
//! - The wave's edges are those that the terminators name, and the lanes' are the same until EXEC is
//!   explicit.
//! - The entry has no predecessor. The wave can reach every block, and a lane every block with lane edges.
//! - The target of a backward edge dominates every block up to its source, so loops are contiguous.
//!
//! Instructions:
//! - Each opcode belongs to the function's stage and has operands of the right number, kinds and sizes.
//! - Operands name registers, blocks and slots that exist. After selection, tuples are aligned as the machine demands.
//! - No copy takes a vector value to a scalar register. After assignment, each copy is a single move.
//! - Pinned operands can be copied to or from their registers, and after assignment are there.
//! - The machine accepts its own instructions, and after assignment tied operands share their registers.
//! - Nothing that might disturb the condition flag stands between its writer and a reader.
//!
//! Values:
//! - A virtual register has one definition, which is whole and dominates its uses on its bank's graph.
//! - A phi has one value for each predecessor on that graph.
//! - Only blocks that lanes run touch vector values.
//! - Before assignment, a physical register is read in the block that wrote it, or as the entry left it.
//!
//! [`LiveIntervals::verify`] adds that intervals agree with a fresh computation.

mod shapes;

use std::fmt;

use cranelift_entity::{EntityRef, EntitySet, SecondaryMap};
use wavelift_flow::{Cfg, DomTree};

use crate::{
    Block, File, Function, Graph, Inst, Lanes, LiveIntervals, Machine, Opcode, Operand, Place, Reg, Stage,
    VReg,
};

/// A broken invariant, which is a fault in the compiler.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VerifyError(String);

impl fmt::Display for VerifyError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for VerifyError {}

type Verdict = Result<(), String>;

fn require(holds: bool, problem: &str) -> Verdict {
    if holds { Ok(()) } else { Err(problem.into()) }
}

fn same_blocks(a: impl Iterator<Item = Block>, b: &[Block]) -> bool {
    let (mut a, mut b) = (Vec::from_iter(a), b.to_vec());
    a.sort_unstable();
    b.sort_unstable();
    a == b
}

impl Function {
    /// Checks everything that the function's stage promises.
    pub fn verify(&self, machine: &dyn Machine) -> Result<(), VerifyError> {
        if self.blocks.is_empty() {
            return Err(VerifyError(format!("{} has no blocks", self.name)));
        }
        let mut verifier = Verifier {
            function: self,
            machine,
            graphs: Default::default(),
            seen: EntitySet::new(),
            definitions: SecondaryMap::new(),
            writers: Vec::new(),
        };
        for (graph, (cfg, dominators)) in [Graph::Lane, Graph::Wave].into_iter().zip(&mut verifier.graphs) {
            cfg.compute(&self.graph(graph));
            dominators.compute(cfg);
        }
        verifier.each_inst(Verifier::check_alone)?;
        for block in self.blocks.keys() {
            let in_block = |problem| VerifyError(format!("{problem}, in {block} of {}", self.name));
            verifier.check_block(block).map_err(in_block)?;
        }
        verifier.each_inst(Verifier::check_in_place)
    }
}

impl LiveIntervals {
    /// Checks that the indexes rise through the layout, and the intervals against a fresh computation.
    pub fn verify(&self, function: &Function, machine: &dyn Machine) -> Result<(), VerifyError> {
        let stale = |what: &dyn fmt::Display| {
            Err(VerifyError(format!("{what} is out of date, in {}", function.name)))
        };
        if !self.indexes().fits(function) {
            return stale(&"the numbering");
        }
        let mut fresh = self.clone();
        fresh.find(function, machine);
        for (vreg, data) in function.regs.iter() {
            let parts = (0..data.size).map(|offset| Reg { vreg, offset, size: 1 });
            if parts.into_iter().any(|reg| {
                self.part(reg).map(|part| self.segments(part))
                    != fresh.part(reg).map(|part| fresh.segments(part))
            }) {
                return stale(&format_args!("the interval of {vreg}"));
            }
        }
        if self.fixed() == fresh.fixed() { Ok(()) } else { stale(&"a physical register's interval") }
    }
}

struct Verifier<'a> {
    function: &'a Function,
    machine: &'a dyn Machine,
    graphs: [(Cfg<Block>, DomTree<Block>); 2],
    seen: EntitySet<Inst>,
    definitions: SecondaryMap<VReg, Option<Place>>,
    /// For each allocatable register, the places that write it, in layout order.
    writers: Vec<Vec<Place>>,
}

impl Verifier<'_> {
    fn each_inst(&mut self, check: fn(&mut Self, Inst, Place) -> Verdict) -> Result<(), VerifyError> {
        let function = self.function;
        for (block, data) in function.blocks.iter() {
            for (position, &inst) in data.insts.iter().enumerate() {
                check(self, inst, (block, position)).map_err(|problem| {
                    let inst = function.display_inst(self.machine, inst);
                    VerifyError(format!("{problem}, at `{inst}` in {block} of {}", function.name))
                })?;
            }
        }
        Ok(())
    }

    fn reaches(&self, graph: Graph, block: Block) -> bool {
        self.graphs[graph as usize].0.is_reachable(block)
    }

    fn dominates(&self, graph: Graph, dominator: Block, block: Block) -> bool {
        self.graphs[graph as usize].1.dominates(dominator, block)
    }

    /// Checks what needs no other instruction, and notes the definitions.
    fn check_alone(&mut self, inst: Inst, place: Place) -> Verdict {
        require(!self.seen.contains(inst), "an instruction appears twice")?;
        self.seen.insert(inst);
        shapes::check(self.function, self.machine, inst)?;
        for &def in self.function.defs(inst) {
            if let Operand::Reg(reg) = def {
                require(self.definitions[reg.vreg].replace(place).is_none(), "a register is defined twice")?;
            }
            for register in self.registers_before_assignment(def) {
                self.writers.resize_with(self.writers.len().max(register + 1), Vec::new);
                self.writers[register].push(place);
            }
        }
        Ok(())
    }

    /// Indices into `writers`.
    fn registers_before_assignment(&self, operand: Operand) -> Vec<usize> {
        match operand {
            Operand::Phys(reg) if reg.file != File::Special && self.function.stage < Stage::Assigned => {
                reg.indices().map(|index| 3 * usize::from(index) + reg.file as usize).collect()
            }
            _ => Vec::new(),
        }
    }

    fn check_block(&self, block: Block) -> Verdict {
        let function = self.function;
        let Some((&last, body)) = function.blocks[block].insts.split_last() else {
            return Err("there is no terminator".into());
        };
        require(function[last].opcode.is_terminator(), "there is no terminator")?;
        require(body.iter().all(|&inst| !function[inst].opcode.is_terminator()), "a terminator is not last")?;
        let after_phis = &body[function.phis(block).len()..];
        require(after_phis.iter().all(|&inst| function[inst].opcode != Opcode::Phi), "a phi is not first")?;

        let mut targets: Vec<_> =
            function.uses(last).iter().filter_map(|operand| operand.as_block()).collect();
        targets.dedup();
        let [lane, wave] = [Graph::Lane, Graph::Wave].map(|graph| function.succs(graph, block));
        require(same_blocks(targets.into_iter(), wave), "the wave's edges are not the terminator's")?;
        require(
            function.stage >= Stage::Linear || same_blocks(lane.iter().copied(), wave),
            "the graphs differ too early",
        )?;
        require(self.reaches(Graph::Wave, block), "the wave cannot get here")?;
        require(lane.is_empty() || self.reaches(Graph::Lane, block), "no lane can get here")?;
        for graph in [Graph::Lane, Graph::Wave] {
            let (preds, succs) = (function.preds(graph, block), function.succs(graph, block));
            require(!succs.contains(&function.entry()), "an edge leads to the entry")?;
            let agree = succs.iter().all(|&next| function.preds(graph, next).contains(&block))
                && preds.iter().all(|&pred| function.succs(graph, pred).contains(&block));
            require(agree, "predecessors and successors disagree")?;
            let body = (block.index()..=preds.iter().max().map_or(0, |latch| latch.index())).map(Block::new);
            let inside = |other| !self.reaches(graph, other) || self.dominates(graph, block, other);
            require(body.into_iter().all(inside), "a loop is not contiguous, or has a second entry")?;
        }
        Ok(())
    }

    fn check_in_place(&mut self, inst: Inst, place @ (block, position): Place) -> Verdict {
        let function = self.function;
        let is_vector = |operand: &Operand| match *operand {
            Operand::Phys(reg) => matches!(reg.file, File::Vector | File::Accumulator),
            other => function.bank(other).is_some_and(|bank| bank.graph() == Graph::Lane),
        };
        let opcode = function[inst].opcode;
        let whole_wave = function[inst].lanes == Lanes::All
            || matches!(opcode, Opcode::SpillToLane | Opcode::ReloadFromLane);
        let needs_lanes = !whole_wave && function.operands(inst).iter().any(is_vector);
        require(!needs_lanes || self.reaches(Graph::Lane, block), "a vector is touched where no lane runs")?;

        if opcode == Opcode::Phi {
            let graph = function.bank(function.defs(inst)[0]).map_or(Graph::Wave, |bank| bank.graph());
            let named = function.incoming(inst).map(|(pred, _)| pred);
            require(
                same_blocks(named, function.preds(graph, block)),
                "a phi does not name each predecessor once",
            )?;
            return function
                .incoming(inst)
                .try_for_each(|(pred, value)| self.check_use(value, (pred, usize::MAX)));
        }
        function.uses(inst).iter().try_for_each(|&operand| self.check_use(operand, place))?;
        let reads_flag = opcode == Opcode::BranchFlag || function.constraints(self.machine, inst).reads_flag;
        if reads_flag && function.stage >= Stage::Selected {
            let mut earlier = function.blocks[block].insts[..position].iter().rev();
            let writer = earlier.find(|&&inst| !self.may_stand_before_reader(inst));
            let writes = writer.is_some_and(|&inst| function.constraints(self.machine, inst).writes_flag);
            require(writes, "the condition flag is read apart from its writer")?;
        }
        Ok(())
    }

    fn may_stand_before_reader(&self, inst: Inst) -> bool {
        let constraints = self.function.constraints(self.machine, inst);
        match self.function[inst].opcode {
            Opcode::Target(_) => {
                !constraints.writes_flag && (constraints.reads_flag || constraints.rematerializable)
            }
            opcode => opcode != Opcode::Call,
        }
    }

    fn check_use(&self, operand: Operand, place: Place) -> Verdict {
        for register in self.registers_before_assignment(operand) {
            let writers = self.writers.get(register).map_or(&[][..], Vec::as_slice);
            let latest = writers[..writers.partition_point(|&writer| writer < place)].last();
            require(
                latest.is_none_or(|writer| writer.0 == place.0),
                "a physical register lives across blocks",
            )?;
        }
        let Operand::Reg(Reg { vreg, .. }) = operand else { return Ok(()) };
        let definition = self.definitions[vreg].ok_or_else(|| format!("{vreg} is never defined"))?;
        let graph = self.function.regs[vreg].bank.graph();
        if definition < place && self.dominates(graph, definition.0, place.0) {
            return Ok(());
        }
        Err(format!("the definition of {vreg} does not dominate its use on the {graph:?} graph"))
    }
}
