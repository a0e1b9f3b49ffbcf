//! Unrolls innermost loops whose trip count is a constant: wholly if they are small, and else in part.
//!
//! The copies are the earlier iterations and the original is the last, so code after the loop needs no change.
//! Every lane runs every iteration, so convergent operations keep their lanes.

use cranelift_entity::EntityRef;
use cranelift_entity::packed_option::PackedOption;
use hashbrown::HashMap;
use smallvec::SmallVec;
use wavelift_flow::{Loop, refill};
use wavelift_ir::{AddressSpace, Block, Flags, Function, Op, Type, Value};

use super::neighbors;
use super::trips::trip_count;
use crate::analysis::Flow;
use crate::edit::{Body, jump, retarget};
use crate::structure::canonicalize_loops;

/// The most instructions that a loop may grow to if it disappears.
const WHOLE: u64 = 300;
/// The same if it indexes LDS, whose accesses then pair up, or the stack, which may then go to registers.
const WHOLE_WITH_LDS: u64 = 500;
const WHOLE_WITH_STACK: u64 = 2700;
/// A loop with more trips gets no allowance for those: its array is too large for registers.
const MOST_TRIPS_OVER_ARRAY: u64 = 128;
/// Nor does a loop over a larger slot than this.
const MOST_SLOT_BYTES: u32 = 1024;
/// The factor for a trip count that has no good one. The iterations left over go ahead of the loop.
const INEXACT_FACTOR: u64 = 8;
/// The most instructions that a loop may grow to if it stays.
const PARTIAL: u64 = 150;
/// The most copies of the body in a loop that stays, over all rounds. A later round unrolls such a loop whole
/// only if that makes at most twice as many, or frees a stack slot.
const MOST_FACTOR: u64 = 16;
/// The counter's addition, its comparison and the branch, which the copies lose.
const OVERHEAD: u64 = 3;
/// No loop is unrolled in a function that has grown this large, which bounds the growth from nests.
const LARGEST_FUNCTION: usize = 200_000;

/// A loop to unroll.
struct Plan {
    preheader: Block,
    header: Block,
    latch: Block,
    /// In reverse postorder.
    blocks: SmallVec<[Block; 4]>,
    factor: u64,
    /// The copies that earlier rounds have left in the loop, or one.
    copies: u64,
    /// The iterations that go ahead of the loop.
    peeled: u64,
    is_whole: bool,
}

#[derive(Default)]
pub(crate) struct Unroller {
    plans: Vec<Plan>,
    /// The blocks of each innermost loop.
    members: Vec<SmallVec<[Block; 4]>>,
    /// What stands for each value and block in the iteration that is being copied.
    values: Vec<PackedOption<Value>>,
    blocks: Vec<Block>,
    /// The copies in each loop that was unrolled in part, by its back branch.
    copies: HashMap<Value, u64>,
}

/// The cost of one iteration, and the most that all of them may cost; or `None` if it cannot be copied.
fn measure(function: &Function, blocks: &[Block]) -> Option<(u64, u64)> {
    let (mut cost, mut limit) = (0, WHOLE);
    for &inst in blocks.iter().flat_map(|&block| function.insts(block)) {
        let (op, ty) = (function.op(inst), function.ty(inst));
        // Arithmetic on wide integers grows with the square of their width, at worst.
        let width =
            |ty: Type| u64::from(ty.lanes()) * u64::from(ty.element_bits().div_ceil(64).max(1)).pow(2);
        let pieces = |ty: Type| if ty.is_aggregate() { 10 } else { ty.bits().div_ceil(128).into() };
        cost += match op {
            Op::Call(_) | Op::CallIndirect(_) | Op::Alloca { .. } => return None,
            _ if ty == Type::TOKEN => return None,
            Op::Phi | Op::Br | Op::Bitcast | Op::Trunc | Op::ExtractElement | Op::InsertElement => 0,
            Op::PtrAdd | Op::SExt | Op::ZExt | Op::FNeg | Op::Freeze => 0,
            Op::UDiv | Op::SDiv | Op::URem | Op::SRem | Op::FDiv | Op::FRem => 10 * width(ty),
            Op::MemCpy(..) | Op::MemMove(..) | Op::MemSet(_) | Op::AtomicRmw(..) | Op::CmpXchg(..) => 10,
            Op::CondBr => 3,
            Op::Load(_) => pieces(ty),
            Op::Store(_) => pieces(function.ty(function.operand(inst, 0))),
            _ => width(ty),
        };
        if op == Op::PtrAdd && !function.is_constant(function.operand(inst, 1)) {
            limit = limit.max(match ty.address_space() {
                Some(AddressSpace::PRIVATE) if !is_in_large_slot(function, inst) => WHOLE_WITH_STACK,
                Some(AddressSpace::LOCAL) => WHOLE_WITH_LDS,
                _ => WHOLE,
            });
        }
    }
    Some((cost.saturating_sub(OVERHEAD).max(1), limit))
}

fn is_in_large_slot(function: &Function, pointer: Value) -> bool {
    let base = |&pointer: &Value| (function.op(pointer) == Op::PtrAdd).then(|| function.operand(pointer, 0));
    let mut bases = std::iter::successors(Some(pointer), base).take(4);
    bases.any(|base| matches!(function.op(base), Op::Alloca { size, .. } if size > MOST_SLOT_BYTES))
}

fn plan(
    function: &Function,
    flow: &Flow,
    each: Loop,
    blocks: &[Block],
    copies: &HashMap<Value, u64>,
) -> Option<Plan> {
    let (header, (preheader, latch)) = (flow.loops.header(each), neighbors(flow, each));
    let exits = |&block: &Block| function.successors(block).iter().any(|&to| !flow.loops.contains(each, to));
    if blocks.is_empty() || blocks.iter().any(|block| exits(block) != (*block == latch)) {
        return None;
    }
    let trips = trip_count(function, [preheader, header, latch])?;
    let (cost, limit) = measure(function, blocks)?;
    let copies = copies.get(&function.terminator(latch)?).copied().unwrap_or(1);
    let is_whole = trips.saturating_mul(cost) <= if trips <= MOST_TRIPS_OVER_ARRAY { limit } else { WHOLE }
        && (copies == 1 || limit == WHOLE_WITH_STACK || trips * copies <= 2 * MOST_FACTOR);
    let most = (PARTIAL / cost).min(MOST_FACTOR / copies);
    let exact = (2..=most).rfind(|&factor| trips.is_multiple_of(factor));
    let factor =
        if is_whole { trips } else { exact.or((most >= INEXACT_FACTOR).then_some(INEXACT_FACTOR))? };
    let (blocks, peeled) = (blocks.into(), trips % factor);
    Some(Plan { preheader, header, latch, blocks, factor, copies, peeled, is_whole })
}

impl Unroller {
    /// Starts on another function.
    pub fn reset(&mut self) {
        self.copies.clear();
    }

    /// Says whether it unrolled any loop.
    pub fn run(&mut self, body: &mut Body) -> bool {
        body.flow.need_loops(&body.function);
        let (function, flow) = (&body.function, &body.flow);
        let has_constant_start = |each: Loop| {
            let mut phis = function.phis(flow.loops.header(each)).iter();
            phis.any(|&phi| function.operands(phi).iter().any(|&value| function.as_int(value).is_some()))
        };
        if !flow.loops.is_reducible() || !flow.loops.loops().any(has_constant_start) {
            return false;
        }
        canonicalize_loops(body);
        body.flow.need_loops(&body.function);
        self.find_plans(&body.function, &body.flow);
        let (mut size, mut changed) = (body.function.instruction_count(), false);
        while let Some(plan) = self.plans.pop() {
            let own: usize = plan.blocks.iter().map(|&block| body.function.insts(block).len()).sum();
            if size + own * plan.factor as usize <= LARGEST_FUNCTION {
                size += own * plan.factor as usize;
                let branch = body.function.terminator(plan.latch).filter(|_| !plan.is_whole);
                self.copies.extend(branch.map(|branch| (branch, plan.copies * plan.factor)));
                self.unroll(&mut body.function, &plan);
                changed = true;
            }
        }
        if changed {
            body.flow.invalidate();
        }
        changed
    }

    fn find_plans(&mut self, function: &Function, flow: &Flow) {
        refill(&mut self.members, flow.loops.loops().len(), SmallVec::new());
        for &block in flow.cfg.rpo() {
            if let Some(inner) = flow.loops.innermost(block) {
                self.members[inner.index()].push(block);
            }
        }
        for outer in flow.loops.loops().filter_map(|each| flow.loops.parent(each)) {
            self.members[outer.index()].clear();
        }
        self.plans.extend(
            flow.loops
                .loops()
                .filter_map(|each| plan(function, flow, each, &self.members[each.index()], &self.copies)),
        );
        refill(&mut self.values, function.value_count(), None.into());
        refill(&mut self.blocks, function.block_count(), Block::ENTRY);
    }

    fn copy_of(&self, value: Value) -> Value {
        self.values.get(value.index()).and_then(|copy| copy.expand()).unwrap_or(value)
    }

    fn unroll(&mut self, function: &mut Function, plan: &Plan) {
        let &Plan { preheader, header, latch, .. } = plan;
        let phis: SmallVec<[Value; 16]> = function.phis(header).into();
        let from = |function: &Function, block: Block| -> SmallVec<[Value; 16]> {
            phis.iter().filter_map(|&phi| function.incoming_from(phi, block)).collect()
        };
        let (mut carried, next) = (from(function, preheader), from(function, latch));

        let mut last = function.add_block();
        retarget(function, preheader, header, last);
        let mut repeat = |function: &mut Function, count: u64, mut last: Block, carried: &mut [Value]| {
            for _ in 0..count {
                phis.iter().zip(&*carried).for_each(|(phi, &value)| self.values[phi.index()] = value.into());
                self.copy_iteration(function, plan);
                jump(function, last, self.blocks[header.index()]);
                last = self.blocks[latch.index()];
                carried.iter_mut().zip(&next).for_each(|(value, &next)| *value = self.copy_of(next));
            }
            last
        };
        if plan.is_whole {
            let exit = function.successors(latch).iter().copied().find(|&to| to != header);
            exit.into_iter().for_each(|exit| jump(function, latch, exit));
        } else {
            // A loop that stays gets a new header, ahead of the copies.
            let preheader = repeat(function, plan.peeled, last, &mut carried);
            last = function.add_block();
            jump(function, preheader, last);
            retarget(function, latch, header, last);
            for (value, &next) in carried.iter_mut().zip(&next) {
                let phi = function.append(last, Op::Phi, function.ty(next), Flags::empty(), &[]);
                function.set_incoming(phi, &[(preheader, *value), (latch, next)]);
                *value = phi;
            }
        }
        last = repeat(function, plan.factor - 1, last, &mut carried);
        jump(function, last, header);
        phis.iter().zip(carried).for_each(|(&phi, value)| function.set_incoming(phi, &[(last, value)]));
        // Another loop may read this one's values, and must get the last of them.
        for inst in plan.blocks.iter().flat_map(|&block| function.insts(block)) {
            self.values[inst.index()] = None.into();
        }
    }

    /// Copies the loop's blocks without the header's phis and the latch's branch.
    fn copy_iteration(&mut self, function: &mut Function, plan: &Plan) {
        plan.blocks.iter().for_each(|block| self.blocks[block.index()] = function.add_block());
        for &block in &plan.blocks {
            let (copy, is_latch) = (self.blocks[block.index()], block == plan.latch);
            let first = if block == plan.header { function.phis(block).len() } else { 0 };
            for position in first..function.insts(block).len() - usize::from(is_latch) {
                let inst = function.insts(block)[position];
                let record = *function.inst(inst);
                let operands: SmallVec<[Value; 4]> =
                    function.operands(inst).iter().map(|&it| self.copy_of(it)).collect();
                let is_phi = record.op == Op::Phi;
                let made = function.append(
                    copy,
                    record.op,
                    record.ty,
                    record.flags,
                    if is_phi { &[] } else { &operands },
                );
                for (at, &value) in operands.iter().enumerate().filter(|_| is_phi) {
                    function.add_incoming(
                        made,
                        self.blocks[function.incoming_block(inst, at).index()],
                        value,
                    );
                }
                function.set_position(made, function.position_of(inst));
                self.values[inst.index()] = made.into();
            }
            if !is_latch {
                let targets: SmallVec<[Block; 2]> =
                    function.successors(block).iter().map(|to| self.blocks[to.index()]).collect();
                function.set_successors(copy, &targets);
            }
        }
    }
}
