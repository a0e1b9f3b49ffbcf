//! Decides which unit carries out each operation, and so which bank holds its result.
//!
//! Work goes to the scalar unit when that unit can do it and all of its operands are there already. Loop phis
//! start out scalar and move to the vector bank if a value that reaches them does.

use wavelift_mir::{Bank, Function, Graph, Inst, Opcode, Operand, RegData};

use crate::rule::{Head, Unit};
use crate::traits::Traits;
use crate::usage::Usage;
use crate::{RuleIndex, Target};

/// Each sweep settles one more link of a chain of loop phis. After this many, the rest give up being scalar,
/// which keeps the time linear.
const HOPEFUL_SWEEPS: u32 = 8;

pub(crate) fn assign<T: Target>(function: &mut Function, rules: &RuleIndex<T>, usage: &mut Usage) {
    for sweep in 0.. {
        for &inst in usage.undecided.iter().rev() {
            let unit = &mut usage.units[inst];
            // Nothing moves back.
            if sweep == 0 || *unit != Unit::Vector {
                *unit = choose_unit(function, rules, inst);
                if *unit == Unit::Vector {
                    move_to_vector_bank(function, inst);
                }
            }
        }
        if !revisit_loop_phis(function, sweep >= HOPEFUL_SWEEPS) {
            break;
        }
    }
    function.copy_into_banks_of_phis(|copy| usage.add_reads(&[copy], 1));
}

/// Whether there is anything to decide for an instruction with this first result. If not, an operation is for the
/// vector unit.
#[inline]
pub(crate) fn leaves_choice(opcode: Opcode, result: Option<RegData>) -> bool {
    let is_scalar = result.is_some_and(|data| data.bank == Bank::Scalar);
    match opcode {
        Opcode::Generic(op, ty) => {
            is_scalar | result.is_none_or(|data| !data.divergent) | Traits::of(op).is_scalar_only(ty)
        }
        _ => is_scalar || matches!(opcode, Opcode::Intrinsic(_)),
    }
}

/// Whether the scalar unit cannot read `operand` as a value of the whole wave.
fn is_per_lane(function: &Function, operand: Operand) -> bool {
    operand.as_reg().is_some_and(|reg| {
        let data = function.regs[reg.vreg];
        data.divergent | (data.bank.graph() == Graph::Lane)
    })
}

fn choose_unit<T: Target>(function: &Function, rules: &RuleIndex<T>, inst: Inst) -> Unit {
    let all_scalar = || !function.operands(inst).iter().any(|&operand| is_per_lane(function, operand));
    let head = match function[inst].opcode {
        Opcode::Generic(op, ty) if Traits::of(op).is_scalar_only(ty) => return Unit::Scalar,
        Opcode::Generic(op, ty) => Head::Op(op, ty),
        Opcode::Intrinsic(intrinsic)
            if rules.rules_of(Head::Intrinsic(intrinsic), Unit::Vector).next().is_none() =>
        {
            return Unit::Scalar;
        }
        Opcode::Intrinsic(intrinsic) => Head::Intrinsic(intrinsic),
        Opcode::Target(_) | Opcode::Call => return Unit::Scalar,
        _ => return if all_scalar() { Unit::Scalar } else { Unit::Vector },
    };
    let unit = [Unit::Scalar, Unit::Flag].into_iter().find(|&unit| rules.has(head, unit));
    unit.filter(|_| all_scalar()).unwrap_or(Unit::Vector)
}

/// Says whether a result moved.
fn move_to_vector_bank(function: &mut Function, inst: Inst) -> bool {
    let Some(reg) = function.defs(inst).first().and_then(|def| def.as_reg()) else { return false };
    let bank = &mut function.regs[reg.vreg].bank;
    let moves = *bank == Bank::Scalar;
    if moves {
        *bank = Bank::Vector;
    }
    moves
}

/// Says whether a phi moved to the vector bank.
fn revisit_loop_phis(function: &mut Function, give_up: bool) -> bool {
    let mut moved = false;
    for block in function.blocks.keys() {
        if function.preds(Graph::Lane, block).iter().all(|&pred| pred < block) {
            continue;
        }
        for at in 0..function.phis(block).len() {
            let phi = function.blocks[block].insts[at];
            if give_up || function.uses(phi).iter().any(|&operand| is_per_lane(function, operand)) {
                moved |= move_to_vector_bank(function, phi);
            }
        }
    }
    moved
}
