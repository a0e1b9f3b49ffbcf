//! Does one atomic for the whole wave where all its lanes update the same address.
//!
//! Memory serves such lanes one after another. Here the first active lane applies what they all would, and each
//! works out what it would have read had they gone in order.

use cranelift_entity::{EntityRef, EntitySet};
use wavelift_flow::refill;
use wavelift_ir::{
    AddressSpace, Block, CallConv, Extent, Family, Flags, Function, IntCmp, Intrinsic, Op, RmwOp, Type,
    Value, WaveOp, WaveWriter,
};

use crate::analysis::Uniformity;
use crate::edit::{Body, Cursor, jump};
use crate::expand::updated;
use crate::structure::Layout;

/// How many operations deep a guard is searched for the number of a lane.
const GUARD_DEPTH: u32 = 4;

/// How an atomic is done once.
#[derive(Clone, Copy)]
struct Plan {
    update: RmwOp,
    combination: WaveOp,
    has_uniform_operand: bool,
    is_used: bool,
}

#[derive(Default)]
pub(crate) struct WaveAtomics {
    used: EntitySet<Value>,
    /// For each block, whether a guard seems to let only one lane in.
    is_guarded: Vec<bool>,
    plans: Vec<Option<Plan>>,
}

impl WaveAtomics {
    /// Only a function with an atomic of the right kind pays for `layout` and `uniformity`, which are left stale.
    pub fn run(&mut self, body: &mut Body, layout: &mut Layout, uniformity: &mut Uniformity, lanes: u32) {
        let function = &body.function;
        if !function.unusual_values().any(|value| candidate(function, value).is_some())
            || !is_suitable(function)
        {
            return;
        }
        layout.run(body);
        uniformity.analyze(&body.function, layout);
        self.find_guards(body, uniformity, lanes);
        self.plan(&body.function, layout, uniformity);

        let Body { function, tails, replacements, flow, .. } = body;
        let plan_of = |inst: Value| self.plans.get(inst.index()).copied().flatten();
        tails.clear();
        for block in function.blocks() {
            let is_planned = |_: &Function, inst| plan_of(inst).is_some();
            // The rewrite refuses nothing.
            _ = tails.expand_block(function, block, is_planned, |cursor, inst| {
                if let Some(result) = plan_of(inst).and_then(|plan| rewrite(cursor, inst, plan, lanes)) {
                    replacements.set(inst, result);
                }
                Ok(())
            });
        }
        if tails.finish(function) {
            replacements.update_all(function);
            flow.invalidate();
        }
    }

    fn find_guards(&mut self, body: &mut Body, uniformity: &Uniformity, lanes: u32) {
        let Body { function, flow, .. } = body;
        flow.need_dominators(function);
        refill(&mut self.is_guarded, function.block_count(), false);
        let guards = Guards { function, uniformity, lanes };
        for block in function.blocks().skip(1) {
            self.is_guarded[block.index()] =
                flow.dominators.idom(block).is_some_and(|above| self.is_guarded[above.index()])
                    || matches!(*flow.cfg.predecessors(block), [from] if guards.admits_one_lane(from, block));
        }
    }

    fn plan(&mut self, function: &Function, layout: &Layout, uniformity: &Uniformity) {
        self.used.clear();
        for &inst in function.blocks().flat_map(|block| function.insts(block)) {
            for &operand in function.operands(inst) {
                self.used.insert(operand);
            }
        }
        refill(&mut self.plans, function.value_count(), None);
        for block in function.blocks().filter(|block| !self.is_guarded[block.index()]) {
            for &inst in function.insts(block) {
                let Some((update, combination)) = candidate(function, inst) else { continue };
                let [has_uniform_address, has_uniform_operand] = [0, 1]
                    .map(|index| uniformity.is_uniform_in(layout, function.operand(inst, index), block));
                let is_used = self.used.contains(inst);
                // A reduction costs more than the conflicts in LDS do, and a scan more still.
                let is_worth_reducing = !is_used && space(function, inst) == Some(AddressSpace::GLOBAL);
                if has_uniform_address && (has_uniform_operand || is_worth_reducing) {
                    self.plans[inst.index()] =
                        Some(Plan { update, combination, has_uniform_operand, is_used });
                }
            }
        }
    }
}

fn space(function: &Function, atomic: Value) -> Option<AddressSpace> {
    function.ty(function.operand(atomic, 0)).address_space()
}

/// If `inst` is an atomic that one lane could do for many, its operation and how their operands combine.
#[inline]
fn candidate(function: &Function, inst: Value) -> Option<(RmwOp, WaveOp)> {
    let Op::AtomicRmw(update, _) = function.op(inst) else { return None };
    let combination = match update {
        RmwOp::Add | RmwOp::Sub => WaveOp::Add,
        RmwOp::And => WaveOp::And,
        RmwOp::Or => WaveOp::Or,
        RmwOp::Xor => WaveOp::Xor,
        RmwOp::SMin => WaveOp::SMin,
        RmwOp::SMax => WaveOp::SMax,
        RmwOp::UMin => WaveOp::UMin,
        RmwOp::UMax => WaveOp::UMax,
        _ => return None,
    };
    let is_plain = [Type::I32, Type::I64].contains(&function.ty(inst))
        && !function.flags(inst).contains(Flags::VOLATILE)
        && matches!(space(function, inst), Some(AddressSpace::GLOBAL | AddressSpace::LOCAL));
    is_plain.then_some((update, combination))
}

/// Whether several lanes may run, and a ballot counts just those that do an atomic. It would also count helper
/// lanes, and those that a strict mode switches on. A pixel shader makes its calls without helpers.
fn is_suitable(function: &Function) -> bool {
    let changes_lanes = |&inst: &Value| match function.op(inst) {
        Op::Intrinsic(Intrinsic::InitWholeWave) => true,
        Op::Intrinsic(intrinsic) => match intrinsic.info().family {
            Family::Modes => true,
            // It may be part of a pixel shader, where some of these imply a strict mode.
            Family::Graphics => !function.call_conv.is_entry(),
            _ => false,
        },
        _ => false,
    };
    !matches!(function.call_conv, CallConv::Pixel | CallConv::GfxWholeWave)
        && function.attributes.max_workgroup_size() > 1
        && !function.blocks().flat_map(|block| function.insts(block)).any(changes_lanes)
}

/// Recognises tests like `id == 0`. A wrong guess costs only speed.
struct Guards<'a> {
    function: &'a Function,
    uniformity: &'a Uniformity,
    lanes: u32,
}

impl Guards<'_> {
    fn admits_one_lane(&self, from: Block, to: Block) -> bool {
        let (&[if_true, _], Some(branch)) = (self.function.successors(from), self.function.terminator(from))
        else {
            return false;
        };
        self.picks_one_lane(self.function.operand(branch, 0), to == if_true, GUARD_DEPTH)
    }

    /// Whether `condition` has this `outcome` in at most one lane.
    fn picks_one_lane(&self, condition: Value, outcome: bool, depth: u32) -> bool {
        match (self.function.op(condition), outcome, self.function.operands(condition)) {
            (Op::ICmp(IntCmp::Eq), true, &[a, b]) | (Op::ICmp(IntCmp::Ne), false, &[a, b]) => {
                self.only_one_numbers_lanes(a, b, depth)
            }
            (Op::And, true, both) | (Op::Or, false, both) if depth > 0 => {
                both.iter().any(|&part| self.picks_one_lane(part, outcome, depth - 1))
            }
            _ => false,
        }
    }

    fn only_one_numbers_lanes(&self, a: Value, b: Value, depth: u32) -> bool {
        let (varying, fixed) = if self.uniformity.is_divergent(a) { (a, b) } else { (b, a) };
        !self.uniformity.is_divergent(fixed) && self.numbers_lanes(varying, depth)
    }

    /// Whether `value` differs in every lane.
    fn numbers_lanes(&self, value: Value, depth: u32) -> bool {
        let lane_bits = u64::from(self.lanes - 1);
        match (self.function.op(value), self.function.operands(value)) {
            (Op::Intrinsic(Intrinsic::WorkitemIdX | Intrinsic::MbcntLo | Intrinsic::MbcntHi), _) => true,
            _ if depth == 0 => false,
            (Op::ZExt | Op::SExt, &[narrow]) => self.numbers_lanes(narrow, depth - 1),
            (Op::Add, &[a, b]) => self.only_one_numbers_lanes(a, b, depth - 1),
            (Op::And, &[a, mask]) => {
                self.function.as_int(mask).is_some_and(|mask| mask & lane_bits == lane_bits)
                    && self.numbers_lanes(a, depth - 1)
            }
            _ => false,
        }
    }
}

/// Emits the code for `atomic`, and returns what each lane reads, if that is used.
fn rewrite(cursor: &mut Cursor, atomic: Value, plan: Plan, lanes: u32) -> Option<Value> {
    let record = *cursor.function.inst(atomic);
    let [address, operand] = [0, 1].map(|index| cursor.function.operand(atomic, index));
    let reduced = (!plan.has_uniform_operand).then(|| reduce(cursor, plan.combination, operand, lanes));
    let yes = cursor.function.const_bool(true);
    let active = cursor.emit(Op::Intrinsic(Intrinsic::Ballot), Type::int(lanes), &[yes]);
    let rank = count_below(cursor, active);
    let is_first = cursor.compare_const(IntCmp::Eq, rank, 0);
    let [once, after] = [(); 2].map(|()| cursor.function.add_block());
    let accumulates = matches!(plan.combination, WaveOp::Add | WaveOp::Xor);
    let total = match reduced {
        Some(total) => total,
        None if accumulates => {
            let count = cursor.call(Intrinsic::Ctpop, &[active]);
            let count = cursor.resize(count, Type::I32);
            repeated(cursor, plan.combination, operand, count)
        }
        None => operand,
    };
    cursor.branch(is_first, once, after);

    let before = std::mem::replace(&mut cursor.block, once);
    let old = cursor.emit_with(record.op, record.ty, record.flags, &[address, total]);
    jump(cursor.function, once, after);
    cursor.block = after;
    if !plan.is_used {
        return None;
    }
    let (in_first_lane, nothing) = (cursor.emit(Op::Phi, record.ty, &[]), cursor.function.poison(record.ty));
    cursor.function.set_incoming(in_first_lane, &[(before, nothing), (once, old)]);
    let old = cursor.call(Intrinsic::ReadFirstLane, &[in_first_lane]);
    Some(if accumulates {
        let earlier = repeated(cursor, plan.combination, operand, rank);
        updated(cursor, plan.update, old, earlier)
    } else {
        let new = updated(cursor, plan.update, old, operand);
        cursor.select(is_first, old, new)
    })
}

fn reduce(cursor: &mut Cursor, combination: WaveOp, value: Value, lanes: u32) -> Value {
    let size = cursor.function.const_int(Type::I32, lanes.into());
    let mut writer =
        WaveWriter { function: cursor.function, block: cursor.block, token: None, position: cursor.position };
    let total = writer.combine(combination, Extent::All, value, size);
    cursor.block = writer.block;
    total
}

/// The number of lanes of `mask` below each lane.
fn count_below(cursor: &mut Cursor, mask: Value) -> Value {
    let (low, zero) = (cursor.resize(mask, Type::I32), cursor.function.const_zero(Type::I32));
    let in_low_half = cursor.call(Intrinsic::MbcntLo, &[low, zero]);
    if low == mask {
        return in_low_half;
    }
    let high = cursor.binary_const(Op::LShr, mask, 32);
    let high = cursor.resize(high, Type::I32);
    cursor.call(Intrinsic::MbcntHi, &[high, in_low_half])
}

/// The sum, or the exclusive or, of `count` copies of `value`.
fn repeated(cursor: &mut Cursor, combination: WaveOp, value: Value, mut count: Value) -> Value {
    if combination == WaveOp::Xor {
        count = cursor.binary_const(Op::And, count, 1);
    }
    let count = cursor.resize(count, cursor.function.ty(value));
    if cursor.function.as_int(value) == Some(1) { count } else { cursor.binary(Op::Mul, value, count) }
}
