//! Evaluates instructions whose operands are constants.
//!
//! An operation with no defined result, such as a division by zero, is left for the hardware.

mod floats;
mod integers;

use smallvec::SmallVec;
use wavelift_ir::{Constant, Function, Op, Properties, Type, Types, Value};

pub(crate) use floats::{is_exactly, reciprocal};
pub(crate) use integers::mask;
pub use integers::{compare_integers, sign_extend};

/// The bits of a scalar integer or float constant.
fn bits_of(function: &Function, value: Value) -> Option<u64> {
    match function.constant(value)? {
        Constant::Int(bits) | Constant::Float(bits) => Some(bits),
        _ => None,
    }
}

/// The scalar integer or float constant with these `bits`.
pub(crate) fn from_bits(function: &mut Function, ty: Type, bits: u64) -> Option<Value> {
    match ty {
        _ if ty.is_float() => Some(function.const_float(ty, bits & mask(ty.bits()))),
        _ if ty.is_int() && ty.bits() <= 64 => Some(function.const_int(ty, bits)),
        _ => None,
    }
}

/// Lane `lane` of a constant vector. A scalar stands for every lane.
fn lane_bits(function: &mut Function, types: &Types, value: Value, lane: u32) -> Option<u64> {
    let scalar =
        if function.ty(value).is_vector() { function.const_element(types, value, lane)? } else { value };
    bits_of(function, scalar)
}

/// The constant that `inst` gives, if its operands are constants.
pub(crate) fn fold(function: &mut Function, types: &Types, inst: Value) -> Option<Value> {
    let (op, ty, operands) = (function.op(inst), function.ty(inst), function.operands(inst));
    if operands.is_empty() || !operands.iter().all(|&operand| function.is_constant(operand)) {
        return None;
    }
    let operands = SmallVec::<[Value; 3]>::from_slice(operands);
    let is_lanewise = match op {
        Op::Bitcast => return bitcast(function, types, operands[0], ty),
        Op::Intrinsic(intrinsic) => intrinsic.has(Properties::ELEMENTWISE),
        Op::ICmp(_) | Op::FCmp(_) | Op::FNeg => true,
        _ => op.is_int_binary() || op.is_float_binary() || op.is_cast(),
    };
    if !is_lanewise || operands.len() > 3 {
        return None;
    }
    let (from, to) = (function.ty(operands[0]).element(), ty.element());
    let mut lanes = SmallVec::<[Value; 4]>::new();
    for lane in 0..ty.lanes() {
        let mut inputs = [0; 3];
        for (input, &operand) in inputs.iter_mut().zip(&operands) {
            *input = lane_bits(function, types, operand, lane)?;
        }
        let bits = if from.is_float() || to.is_float() {
            floats::evaluate(&function.attributes, op, from, to, inputs)?
        } else {
            integers::evaluate(op, from.bits(), inputs)?
        };
        lanes.push(from_bits(function, to, bits)?);
    }
    Some(if ty.is_vector() { function.const_aggregate(ty, &lanes) } else { lanes[0] })
}

fn bitcast(function: &mut Function, types: &Types, value: Value, ty: Type) -> Option<Value> {
    let from = function.ty(value);
    if function.is_zero(value) {
        return Some(function.const_zero(ty));
    }
    if from.bits() > u128::BITS {
        return None;
    }
    let mut bits = 0;
    for lane in 0..from.lanes() {
        bits |= u128::from(lane_bits(function, types, value, lane)?) << (lane * from.element_bits());
    }
    let lane = |lane| from_bits(function, ty.element(), (bits >> (lane * ty.element_bits())) as u64);
    let lanes: SmallVec<[Value; 4]> = (0..ty.lanes()).map(lane).collect::<Option<_>>()?;
    Some(if ty.is_vector() { function.const_aggregate(ty, &lanes) } else { lanes[0] })
}
