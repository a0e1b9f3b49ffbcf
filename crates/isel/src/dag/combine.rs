//! Combines: a node and its operands' nodes, rewritten as fewer generic operations.

use smallvec::SmallVec;
use wavelift_ir::{Flags, IntCmp};
use wavelift_mir::{Inst, Op, Opcode, Operand, Ty};

use super::graph::{Graph, Order};
use crate::rule::{Head, Probe, Unit};

const ZERO: Operand = Operand::imm(0);

/// What a node can be replaced by.
pub(super) enum Combined {
    /// A value that exists already.
    Value(Operand),
    /// Another operation on the same type.
    Op(Op, SmallVec<[Operand; 3]>),
}

fn operation<const N: usize>(op: Op, args: [Operand; N]) -> Option<Combined> {
    Some(Combined::Op(op, SmallVec::from_slice(&args)))
}

/// Whether any combine starts from this kind of node.
pub(super) fn is_candidate(opcode: Opcode, order: Order) -> bool {
    use Op::*;
    match opcode {
        Opcode::Generic(Load, _) => order == Order::Read,
        Opcode::Generic(Add | Sub | Or | Shl | LShr | AShr | Select, Ty::I32) => true,
        _ => false,
    }
}

/// A better form of the probe's root, which is about to join `graph`.
pub(super) fn combine<T>(probe: &Probe<T>, graph: &Graph, unit: Unit) -> Option<Combined> {
    let Head::Op(op, ty) = probe.root.head else { return None };
    match (op, probe.root.uses) {
        (Op::Load, &[address]) if !probe.facts.uses_inactive_lanes => {
            stored_value(probe, graph.nodes[graph.last_write()?].inst, ty, address)
        }
        (Op::Add, &[a, b]) => add(probe, a, b).or_else(|| add(probe, b, a)),
        (Op::Sub, &[a, b]) => subtract(probe, a, b),
        (Op::Or, &[a, b]) if unit == Unit::Vector => merge(probe, a, b).or_else(|| merge(probe, b, a)),
        (Op::Shl | Op::LShr | Op::AShr, &[value, amount]) => shift(probe, op, value, amount.as_imm()?),
        (Op::Select, &[condition, a, b]) => extremum(probe, condition, a, b),
        _ => None,
    }
}

/// A load straight after a plain store to the same place gives what was stored.
fn stored_value<T>(probe: &Probe<T>, write: Inst, ty: Ty, address: Operand) -> Option<Combined> {
    let function = probe.function;
    let &[place, value] = function.uses(write) else { return None };
    let (store, load) = (function.memory(function[write].modifiers)?, probe.memory()?);
    let is_same = function[write].opcode == Opcode::Generic(Op::Store, ty)
        && (place, store.space) == (address, load.space);
    let is_plain = !store.access.is_atomic() && !store.flags.contains(Flags::VOLATILE);
    (is_same && is_plain && ty.bits() >= 32).then_some(Combined::Value(value))
}

/// `a + (0 - x)` and `a + (x - a)`.
fn add<T>(probe: &Probe<T>, a: Operand, b: Operand) -> Option<Combined> {
    match probe.args_of(b, Op::Sub, Ty::I32)? {
        [ZERO, x] => operation(Op::Sub, [a, x]),
        [x, y] => (y == a).then_some(Combined::Value(x)),
    }
}

/// `a - (0 - x)` and `(x + b) - b`.
fn subtract<T>(probe: &Probe<T>, a: Operand, b: Operand) -> Option<Combined> {
    if let Some([ZERO, x]) = probe.args_of(b, Op::Sub, Ty::I32) {
        return operation(Op::Add, [x, a]);
    }
    let [x, y] = probe.args_of(a, Op::Add, Ty::I32)?;
    [(x, y), (y, x)].into_iter().find(|&(_, term)| term == b).map(|(rest, _)| Combined::Value(rest))
}

/// The operand and the constant of an operation that only the root reads.
fn with_constant<T>(probe: &Probe<T>, value: Operand, op: Op) -> Option<(Operand, u32)> {
    let [inner, constant] = probe.args_of(value, op, Ty::I32).filter(|_| probe.is_foldable(value))?;
    Some((inner, constant.as_imm()? as u32))
}

/// Two constant shifts are one shift, or a bit field.
fn shift<T>(probe: &Probe<T>, op: Op, value: Operand, amount: u64) -> Option<Combined> {
    let amount = amount as u32 % 32;
    if let Some((inner, first)) = with_constant(probe, value, op) {
        let total = first % 32 + amount;
        return operation(op, [inner, total.into()]).filter(|_| total < 32);
    }
    let (inner, left) =
        with_constant(probe, value, Op::Shl).filter(|&(_, left)| (1..=amount).contains(&left))?;
    let field = (amount - left) | ((32 - amount) << 16);
    operation(if op == Op::AShr { Op::ExtractS } else { Op::ExtractU }, [inner, field.into()])
}

/// Two values that fill a dword between them, by opposite masks.
fn merge<T>(probe: &Probe<T>, a: Operand, b: Operand) -> Option<Combined> {
    let (x, mask) = with_constant(probe, a, Op::And)?;
    let (y, _) = with_constant(probe, b, Op::And).filter(|&(_, other)| other == !mask)?;
    operation(Op::Insert, [mask.into(), x, y])
}

/// A choice between the two values that its condition compares.
fn extremum<T>(probe: &Probe<T>, condition: Operand, a: Operand, b: Operand) -> Option<Combined> {
    let node = probe.node(condition).filter(|node| node.ty == Ty::I32)?;
    let (if_in_order, if_swapped) = match node.op.int_predicate()? {
        IntCmp::Slt | IntCmp::Sle => (Op::SMin, Op::SMax),
        IntCmp::Sgt | IntCmp::Sge => (Op::SMax, Op::SMin),
        IntCmp::Ult | IntCmp::Ule => (Op::UMin, Op::UMax),
        IntCmp::Ugt | IntCmp::Uge => (Op::UMax, Op::UMin),
        IntCmp::Eq | IntCmp::Ne => return None,
    };
    let (op, _) =
        [(if_in_order, [a, b]), (if_swapped, [b, a])].into_iter().find(|(_, args)| args == node.args)?;
    operation(op, [node.args[0], node.args[1]])
}
