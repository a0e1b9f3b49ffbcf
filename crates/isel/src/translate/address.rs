//! Puts an address in the shape that instructions can add up by themselves.

use wavelift_ir::{AddressSpace, Flags};
use wavelift_mir::{Op, Operand, Ty};

use crate::{Builder, Target};

/// `address` as a base and a constant.
pub(super) fn split<T: Target>(b: &Builder<T>, address: Operand) -> (Operand, i64) {
    match b.args_of(address, Op::Add, Ty::I64) {
        Some([base, Operand::Imm(constant)]) => (base, constant.bits() as i64),
        _ => (address, 0),
    }
}

/// The uniform term and the divergent one of a sum.
fn by_divergence<T: Target>(b: &Builder<T>, sum: Operand) -> Option<[Operand; 2]> {
    let [x, y] = b.args_of(sum, Op::Add, Ty::I64)?;
    [[x, y], [y, x]]
        .into_iter()
        .find(|&[uniform, divergent]| !b.is_divergent(uniform) && b.is_divergent(divergent))
}

/// `address` as `(scalar base + 32-bit offset) + small constant`, as far as its terms allow.
///
/// The part of a constant that is too large for an instruction goes into the base, which neighbours then share.
pub(super) fn regroup<T: Target>(b: &mut Builder<T>, address: Operand, space: AddressSpace) -> Operand {
    let Some(span) = b
        .target
        .global_offset_span()
        .filter(|_| matches!(space, AddressSpace::GLOBAL | AddressSpace::CONSTANT))
    else {
        return address;
    };
    let (base, constant) = split(b, address);
    if !b.is_divergent(base) {
        return address;
    }
    let far = if (-span..span).contains(&constant) { 0 } else { constant & !(span - 1) };
    let is_narrow = |b: &Builder<T>, &[_, lane]: &[Operand; 2]| b.known(lane, Ty::I64).bits() <= 32;
    let outer = by_divergence(b, base);
    let nested = outer
        .and_then(|[step, rest]| Some((step, by_divergence(b, rest).filter(|terms| is_narrow(b, terms))?)));
    let terms = match nested {
        Some((step, [uniform, lane])) => Some([b.op(Op::Add, Ty::I64, [uniform, step]), lane]),
        None if far == 0 => return address,
        None => outer.filter(|terms| is_narrow(b, terms)),
    };
    let [near, far] = [constant - far, far].map(|part| Operand::imm(part as u64));
    let base = match terms {
        Some([uniform, lane]) => {
            let uniform = b.op(Op::Add, Ty::I64, [uniform, far]);
            b.op(Op::Add, Ty::I64, [uniform, lane])
        }
        None => b.op(Op::Add, Ty::I64, [base, far]),
    };
    if near == Operand::imm(0) { base } else { b.verbatim(Op::Add, Ty::I64, Flags::empty(), &[base, near]) }
}
