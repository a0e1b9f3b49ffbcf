//! Plans the path of the helper lanes, and of lanes that are killed.
//!
//! Helpers run for as long as something that needs them can be reached. Until then they skip each run of
//! instructions that must be exact. A run takes in whatever lies between its instructions, unless the helpers
//! need the result: for a derivative, a branch or an address.

use std::ops::Range;

use cranelift_entity::SecondaryMap;
use wavelift_ir::{AddressSpace, CallConv, Error, Result};
use wavelift_isa::{Flags, Format};
use wavelift_mir::{
    Block, Editor, Function, Graph, Inst, Lanes, LiveIntervals, LoopRanges, Opcode, Operand, Place, Reg, VReg,
};

use super::horizon::Horizon;
use super::{Shader, pseudo};
use crate::operands::real_opcode;
use crate::pseudo::Pseudo;

/// What happens at a cut between two instructions.
#[derive(Clone)]
pub(super) enum Step {
    /// The helpers branch to the next cut.
    Skip,
    /// They come back. These of the plan's `results` were defined meanwhile and are still needed.
    Rejoin(Range<usize>),
    /// They leave for good.
    Leave,
    /// A kill or a demotion, just before the cut, in a wave that has no helpers.
    Kill,
    /// The same where there may be some. The live mask is updated, and the wave ends if that is empty.
    Retire,
    /// After `Retire`, the lanes stop. With `whole_quads`, only quads that have no live lane do.
    Stop { whole_quads: bool },
    /// An initial EXEC, just before the cut, outside the entry block.
    Initialize,
}

/// A register that helpers do not define.
#[derive(Clone, Copy)]
pub(super) struct Skipped {
    pub reg: Reg,
    /// Whether they go on to depend on it.
    pub is_wanted: bool,
}

#[derive(Default)]
pub(super) struct Plan {
    pub has_helpers: bool,
    /// In layout order, each with its step.
    pub cuts: Vec<Place>,
    pub steps: Vec<Step>,
    pub results: Vec<Skipped>,
}

/// What an instruction has to do with helper lanes.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    /// It needs them.
    Quads,
    /// It needs them if anything else does.
    SoftQuads,
    /// They must not run it.
    Exact,
    /// It is a kill or a demotion.
    Retires,
    /// They must not skip it, since that would change what it does for the others.
    Fixed,
    /// They may skip it, but if they run it their operands must be right.
    Reads,
    /// It does not matter.
    Pure,
}

/// Where the helper lanes may be. Of the states on the edges into a block, the greatest holds.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Helpers {
    #[default]
    Gone,
    /// None is active, but some may wait.
    Elsewhere,
    Here,
}

#[derive(Clone, Copy, Default)]
struct BlockPlan {
    /// The position after the last instruction that needs helpers, or else after the phis.
    needed_until: usize,
    /// Whether anything that needs helpers can be reached from its start, and from its end.
    needs: [bool; 2],
    /// Whether no lane waits while it runs.
    has_whole_wave: bool,
    /// Whether something exact comes after `needed_until`, before the next block that has the whole wave.
    exact_ahead: bool,
    /// At its start and at its end.
    helpers: [Helpers; 2],
}

#[derive(Default)]
pub(super) struct Planner {
    plan: Plan,
    roles: SecondaryMap<Inst, Option<Role>>,
    blocks: SecondaryMap<Block, BlockPlan>,
    /// The values that must be right in helper lanes.
    wanted: SecondaryMap<VReg, bool>,
    flag_is_wanted: bool,
}

impl Planner {
    pub fn plan(&mut self, editor: &mut Editor, shader: Shader, loops: &LoopRanges) -> Result<&Plan> {
        let (function, intervals) = editor.intervals();
        self.assign_roles(function, shader)?;
        self.blocks.clear();
        self.wanted.clear();
        self.flag_is_wanted = false;
        if self.plan.has_helpers {
            self.find_needs(function, loops);
            self.follow_helpers(function);
        }
        self.plan.cuts.clear();
        self.plan.steps.clear();
        self.plan.results.clear();
        for block in function.blocks.keys().rev() {
            self.plan_block(function, intervals, shader, block);
        }
        self.plan.cuts.reverse();
        self.plan.steps.reverse();
        Ok(&self.plan)
    }

    fn assign_roles(&mut self, function: &Function, shader: Shader) -> Result<()> {
        let convention = shader.source.call_conv;
        let may_end =
            convention.is_entry() || matches!(convention, CallConv::Chain | CallConv::ChainPreserve);
        self.plan.has_helpers = false;
        for &inst in function.blocks.values().flat_map(|block| &block.insts) {
            let role = role(function, shader, inst);
            if role == Role::Retires && !may_end {
                return Err(Error::unsupported("a function that is called cannot kill or demote lanes"));
            }
            self.plan.has_helpers |= role == Role::Quads && shader.may_have_helpers();
            self.roles[inst] = Some(role);
        }
        Ok(())
    }

    fn find_needs(&mut self, function: &Function, loops: &LoopRanges) {
        let mut horizon = Horizon::default();
        for block in function.blocks.keys() {
            self.blocks[block].has_whole_wave = !horizon.is_beyond(block) && loops.innermost(block).is_none();
            horizon.pass(function, block);
        }
        for (block, data) in function.blocks.iter().rev() {
            let has =
                |roles: &[Role], inst: &Inst| self.roles[*inst].is_some_and(|role| roles.contains(&role));
            let last = data.insts.iter().rposition(|inst| has(&[Role::Quads, Role::SoftQuads], inst));
            let needed_until = last.map_or(function.phis(block).len(), |last| last + 1);
            let mut later = function.succs(Graph::Lane, block).iter().map(|&next| self.blocks[next]);
            let at_end = later.clone().any(|next| next.needs[0]);
            let exact_ahead = data.insts[needed_until..].iter().any(|inst| has(&[Role::Exact], inst))
                || later.any(|next| next.exact_ahead && !next.has_whole_wave);
            let needs = [at_end || last.is_some(), at_end];
            self.blocks[block] = BlockPlan { needed_until, needs, exact_ahead, ..self.blocks[block] };
        }
        // What a header can reach, so can the rest of its loop, which comes round to it again.
        let mut until = None;
        for block in function.blocks.keys() {
            if let Some(range) = loops.innermost(block).filter(|range| range.header == block) {
                until = until.max(self.blocks[block].needs[0].then_some(range.latch));
                // These are defined in blocks that are planned before this one.
                function.phis(block).iter().for_each(|&phi| self.want(function.uses(phi)));
            }
            if Some(block) <= until {
                self.blocks[block].needs = [true; 2];
            }
        }
    }

    fn follow_helpers(&mut self, function: &Function) {
        for block in function.blocks.keys() {
            let preds = function.preds(Graph::Lane, block).iter();
            let at_start = preds.map(|&pred| self.blocks[pred].helpers[1]).max().unwrap_or(Helpers::Here);
            let BlockPlan { needs, has_whole_wave, exact_ahead, .. } = self.blocks[block];
            let at_start =
                if has_whole_wave && at_start == Helpers::Elsewhere { Helpers::Gone } else { at_start };
            let at_end = match at_start {
                Helpers::Here if !needs[1] && has_whole_wave => Helpers::Gone,
                Helpers::Here if !needs[1] && exact_ahead => Helpers::Elsewhere,
                unchanged => unchanged,
            };
            self.blocks[block].helpers = [at_start, at_end];
        }
    }

    /// Goes backwards, so that what is wanted of an instruction is known by its turn.
    fn plan_block(&mut self, function: &Function, intervals: &LiveIntervals, shader: Shader, block: Block) {
        let (insts, plan) = (&function.blocks[block].insts, self.blocks[block]);
        let [at_start, at_end] = plan.helpers;
        let helpers_until = match at_start {
            Helpers::Here if at_end == Helpers::Here => insts.len(),
            Helpers::Here => plan.needed_until,
            _ => 0,
        };
        for position in (helpers_until..insts.len()).rev() {
            self.cut_after_mark(function, (block, position), at_end);
        }
        // It does not matter which lanes end the program.
        if at_start != at_end
            && insts.get(helpers_until).is_some_and(|&next| function[next].opcode != Opcode::End)
        {
            self.cut((block, helpers_until), Step::Leave);
        }

        let mut end = helpers_until;
        while let Some(position) = end.checked_sub(1) {
            if self.roles[insts[position]] == Some(Role::Exact) {
                end = self.skip_run(function, intervals, (block, position));
            } else {
                self.cut_after_mark(function, (block, position), Helpers::Here);
                self.run_in_helpers(function, shader, insts[position]);
                end = position;
            }
        }
    }

    /// Plans the run whose last exact instruction is at `last`, and gives the position of its first.
    fn skip_run(&mut self, function: &Function, intervals: &LiveIntervals, (block, last): Place) -> usize {
        let (insts, mut first) = (&function.blocks[block].insts, last);
        for (position, &inst) in insts[..last].iter().enumerate().rev() {
            match self.roles[inst] {
                Some(Role::Exact) => first = position,
                Some(Role::Reads | Role::Pure) if !self.is_wanted(function, inst) => {}
                _ => break,
            }
        }
        let (start, after) = (self.plan.results.len(), intervals.indexes().of(insts[last + 1]));
        for reg in
            insts[first..=last].iter().flat_map(|&inst| function.defs(inst)).filter_map(|def| def.as_reg())
        {
            let mut parts = intervals.part(reg).into_iter().flat_map(|part| part..part + u32::from(reg.size));
            if parts.any(|part| intervals.segments(part).last().is_some_and(|segment| segment.end >= after)) {
                self.plan.results.push(Skipped { reg, is_wanted: self.wanted[reg.vreg] });
            }
        }
        self.cut((block, last + 1), Step::Rejoin(start..self.plan.results.len()));
        self.cut((block, first), Step::Skip);
        first
    }

    /// Ends the block after an instruction that is a mark which switches lanes.
    fn cut_after_mark(&mut self, function: &Function, (block, position): Place, helpers: Helpers) {
        let after = (block, position + 1);
        match pseudo(function, function.blocks[block].insts[position]) {
            Some(Pseudo::INIT_EXEC) => self.cut(after, Step::Initialize),
            Some(Pseudo::KILL | Pseudo::DEMOTE) if helpers == Helpers::Gone => self.cut(after, Step::Kill),
            Some(mark @ (Pseudo::KILL | Pseudo::DEMOTE)) => {
                self.cut(
                    after,
                    Step::Stop { whole_quads: mark == Pseudo::DEMOTE && helpers == Helpers::Here },
                );
                self.cut(after, Step::Retire);
            }
            _ => {}
        }
    }

    fn cut(&mut self, place: Place, step: Step) {
        self.plan.cuts.push(place);
        self.plan.steps.push(step);
    }

    fn run_in_helpers(&mut self, function: &Function, shader: Shader, inst: Inst) {
        let constraints = function.constraints(shader.machine, inst);
        let feeds_flag = constraints.writes_flag && std::mem::take(&mut self.flag_is_wanted);
        if self.roles[inst] != Some(Role::Pure) || feeds_flag || self.is_wanted(function, inst) {
            self.want(function.uses(inst));
            self.flag_is_wanted |= constraints.reads_flag || function[inst].opcode == Opcode::BranchFlag;
        }
    }

    fn is_wanted(&self, function: &Function, inst: Inst) -> bool {
        function.defs(inst).iter().any(|def| def.as_reg().is_some_and(|reg| self.wanted[reg.vreg]))
    }

    fn want(&mut self, operands: &[Operand]) {
        for reg in operands.iter().filter_map(|operand| operand.as_reg()) {
            self.wanted[reg.vreg] = true;
        }
    }
}

fn role(function: &Function, shader: Shader, inst: Inst) -> Role {
    let (data, info) = (function[inst], real_opcode(function, inst).map(|opcode| opcode.info()));
    let has = |flag| info.is_some_and(|info| info.has(flag));
    let is_private =
        || function.memory(data.modifiers).is_some_and(|memory| memory.space == AddressSpace::PRIVATE);
    let constraints = function.constraints(shader.machine, inst);
    match pseudo(function, inst) {
        Some(Pseudo::WQM) => Role::Quads,
        Some(Pseudo::SOFT_WQM | Pseudo::SET_INACTIVE) => Role::SoftQuads,
        Some(Pseudo::KILL | Pseudo::DEMOTE) => Role::Retires,
        Some(Pseudo::FENCE | Pseudo::GLOBAL_ADDRESS) => Role::Pure,
        _ if shader.takes_derivatives(function, inst) => Role::Quads,
        _ if data.opcode == Opcode::Return && shader.returns_whole_quads() => Role::Quads,
        _ if data.opcode == Opcode::Call || has(Flags::STORE) && !is_private() => Role::Exact,
        _ if info.is_some_and(|info| info.format == Format::Export) => Role::Exact,
        _ if data.opcode.is_terminator() || data.lanes != Lanes::Active => Role::Fixed,
        _ if constraints.side_effects || constraints.convergent => Role::Fixed,
        _ if function.uses(inst).contains(&shader.machine.exec()) => Role::Fixed,
        _ if function.defs(inst).iter().any(|def| matches!(def, Operand::Phys(_))) => Role::Fixed,
        _ if has(Flags::LOAD) => Role::Reads,
        _ => Role::Pure,
    }
}
