//! Joins conditionals that follow one another and test the same value, as guarded loads and stores do.
//!
//! Only arithmetic may stand between two. What of it needs the first one's phis is late: it goes after both, and
//! an arm of the second gets its own copy of what it reads. The rest goes before both.

use smallvec::SmallVec;
use wavelift_ir::{Block, Function, Op, Value};

use super::conditional::{Conditional, code_of};
use super::selects::speculation_cost;
use crate::edit::{Body, jump};

/// The most phis and instructions between two conditionals. Joining makes these values live longer.
const MOST_BETWEEN: usize = 24;
/// The most instructions in the arms of both. Longer ones gain little by a branch fewer, and need more registers.
const MOST_IN_ARMS: usize = 160;

type Values = SmallVec<[Value; MOST_BETWEEN]>;

/// Says whether it joined any.
pub(super) fn join_repeats(body: &mut Body) -> bool {
    body.flow.need_cfg(&body.function);
    let (function, cfg, mut changed) = (&mut body.function, &body.flow.cfg, false);
    let is_closed = |conditional: &Conditional| cfg.predecessors(conditional.join).len() == 2;
    // The joined conditional starts where the second did, and may go on to meet a third.
    let mut joined: Option<Conditional> = None;
    for &head in cfg.rpo() {
        let first = joined.filter(|it| it.head == head).or_else(|| Conditional::at(function, cfg, head));
        if let Some(first) = first.filter(is_closed)
            && let Some(second) = Conditional::at(function, cfg, first.join).filter(is_closed)
            && let Some(late) = plan(function, first, second)
        {
            joined = Some(join(function, first, second, &late));
            changed = true;
        }
    }
    if changed {
        body.finish_edges();
    }
    changed
}

/// The phis and the late instructions between two conditionals, if they can be joined.
fn plan(function: &Function, first: Conditional, second: Conditional) -> Option<Values> {
    let between = code_of(function, second.head);
    if function.operand(first.branch, 0) != function.operand(second.branch, 0) || between.len() > MOST_BETWEEN
    {
        return None;
    }
    // With code on both ways, some lanes come to run their second arm before the others run their first.
    let is_one_way = (0..2).any(|way| first.arm(way).or(second.arm(way)).is_none());
    let may_move = |&inst: &Value| match function.op(inst) {
        Op::Phi => false,
        Op::Store(_) => is_one_way,
        _ => !function.has_side_effects(inst) && !function.is_convergent(inst),
    };
    let arms = first.arms().chain(second.arms()).map(|arm| code_of(function, arm));
    if arms.clone().map(<[_]>::len).sum::<usize>() > MOST_IN_ARMS || !arms.flatten().all(may_move) {
        return None;
    }
    let mut late = Values::from_slice(function.phis(second.head));
    let phi_count = late.len();
    for &inst in &between[phi_count..] {
        speculation_cost(function, inst)?;
        if function.operands(inst).iter().any(|operand| late.contains(operand)) {
            // All readers of a `freeze` must see one value, and a copy may choose another.
            if function.op(inst) == Op::Freeze {
                return None;
            }
            late.push(inst);
        }
    }
    // A way without an arm has no place for a copy.
    let needs_copy = |&phi: &Value| {
        function.incoming_from(phi, second.head).is_some_and(|value| late[phi_count..].contains(&value))
    };
    (!function.phis(second.join).iter().any(needs_copy)).then_some(late)
}

fn join(function: &mut Function, first: Conditional, second: Conditional, late: &[Value]) -> Conditional {
    let Conditional { head, join, .. } = second;
    let (own_phis, late_phis) = (function.phis(join).len(), function.phis(head).len());
    let mut ends = second.ends;
    for (way, end) in ends.iter_mut().enumerate() {
        let arm = first.arm(way).or(second.arm(way));
        *end = arm.unwrap_or(head);
        let code = second.arm(way).map_or(Vec::new(), |arm| code_of(function, arm).to_vec());
        if let Some(own) = second.arm(way) {
            function.insts_mut(own).drain(..code.len());
        }
        let stand_ins = late.iter().enumerate().map(|(index, &value)| {
            (index < late_phis).then(|| function.incoming_from(value, first.ends[way])).flatten()
        });
        let mut copier = Copier { stand_ins: stand_ins.collect(), function, late, arm: *end };
        code.into_iter().for_each(|inst| copier.adopt(inst));
        for index in 0..own_phis {
            copier.adopt_incoming(copier.function.insts(join)[index], second.ends[way]);
        }
        arm.into_iter().for_each(|arm| jump(function, arm, join));
        function.successors_mut(head)[way] = arm.unwrap_or(join);
    }
    let rename = |old: [Block; 2]| move |from: Block| Some(ends[usize::from(from == old[1])]);
    for index in 0..own_phis {
        function.rename_incoming(function.insts(join)[index], rename(second.ends));
    }
    late[..late_phis].iter().for_each(|&phi| function.rename_incoming(phi, rename(first.ends)));
    function.insts_mut(head).retain(|inst| !late.contains(inst));
    function.insts_mut(join).splice(own_phis..own_phis, late.iter().copied());
    jump(function, first.head, head);
    Conditional { ends, ..second }
}

/// Gives the code of one way what the late values are on that way.
struct Copier<'a> {
    function: &'a mut Function,
    late: &'a [Value],
    /// For each late value: what a phi gets on this way, or the copy of an instruction once there is one.
    stand_ins: SmallVec<[Option<Value>; MOST_BETWEEN]>,
    arm: Block,
}

impl Copier<'_> {
    /// Puts `inst` at the end of the arm.
    fn adopt(&mut self, inst: Value) {
        for index in 0..self.function.operands(inst).len() {
            let operand = self.stand_in(self.function.operand(inst, index));
            self.function.set_operand(inst, index, operand);
        }
        let insts = self.function.insts_mut(self.arm);
        insts.insert(insts.len() - 1, inst);
    }

    fn adopt_incoming(&mut self, phi: Value, from: Block) {
        let index = usize::from(self.function.incoming_block(phi, 1) == from);
        let operand = self.stand_in(self.function.operand(phi, index));
        self.function.set_operand(phi, index, operand);
    }

    fn stand_in(&mut self, value: Value) -> Value {
        let Some(index) = self.late.iter().position(|&late| late == value) else { return value };
        self.stand_ins[index].unwrap_or_else(|| {
            let (record, operands) =
                (*self.function.inst(value), Values::from_slice(self.function.operands(value)));
            let copy = self.function.create(record.op, record.ty, record.flags, &operands);
            self.function.set_position(copy, self.function.position_of(value));
            self.adopt(copy);
            *self.stand_ins[index].insert(copy)
        })
    }
}
