//! Rewrites the intrinsics across lanes that are no instruction: wave reductions, comparisons that give a mask,
//! the wave's size, and a shuffle where the hardware cannot reach every lane.

use wavelift_ir::{
    Error, Extent, Flags, FloatCmp, Function, IntCmp, Intrinsic, Op, Result, Type, Value, WaveOp, WaveWriter,
};

use crate::Target;
use crate::edit::{Body, Cursor};

/// The predicates of `llvm.amdgcn.icmp`, which are numbered from [`FIRST_INT_PREDICATE`].
const INT_PREDICATES: [IntCmp; 10] = {
    use IntCmp::*;
    [Eq, Ne, Ugt, Uge, Ult, Ule, Sgt, Sge, Slt, Sle]
};
const FIRST_INT_PREDICATE: u64 = 32;

/// The strategies that a reduction can ask for, besides the default.
const ITERATIVE: u64 = 1;
const TREE: u64 = 2;

/// How a reduction combines lanes, and whether it then subtracts the result from zero.
fn reduction(intrinsic: Intrinsic) -> Option<(WaveOp, Option<Op>)> {
    use Intrinsic::*;
    Some(match intrinsic {
        WaveReduceAdd => (WaveOp::Add, None),
        WaveReduceSub => (WaveOp::Add, Some(Op::Sub)),
        WaveReduceSMin => (WaveOp::SMin, None),
        WaveReduceSMax => (WaveOp::SMax, None),
        WaveReduceUMin => (WaveOp::UMin, None),
        WaveReduceUMax => (WaveOp::UMax, None),
        WaveReduceAnd => (WaveOp::And, None),
        WaveReduceOr => (WaveOp::Or, None),
        WaveReduceXor => (WaveOp::Xor, None),
        WaveReduceFAdd => (WaveOp::FAdd, None),
        WaveReduceFSub => (WaveOp::FAdd, Some(Op::FSub)),
        WaveReduceFMin => (WaveOp::FMin, None),
        WaveReduceFMax => (WaveOp::FMax, None),
        _ => return None,
    })
}

pub(crate) fn expand_lanes(body: &mut Body, target: &dyn Target) -> Result<()> {
    let is_wanted = |function: &Function, inst| match function.op(inst) {
        Op::Intrinsic(Intrinsic::WavefrontSize | Intrinsic::ICmpMask | Intrinsic::FCmpMask) => true,
        Op::Intrinsic(Intrinsic::WaveShuffle) => !target.permutes_whole_wave(),
        Op::Intrinsic(intrinsic) => reduction(intrinsic).is_some(),
        _ => false,
    };
    let Body { function, tails, replacements, flow, .. } = body;
    if !function.unusual_values().any(|value| is_wanted(function, value)) {
        return Ok(());
    }
    tails.clear();
    for block in function.blocks() {
        tails.expand_block(function, block, is_wanted, |cursor, inst| {
            expand(cursor, inst, target.lanes()).map(|result| replacements.set(inst, result))
        })?;
    }
    if tails.finish(function) {
        replacements.update_all(function);
        flow.invalidate();
    }
    Ok(())
}

fn expand(cursor: &mut Cursor, inst: Value, lanes: u32) -> Result<Value> {
    let (op, ty, token) = (cursor.function.op(inst), cursor.function.ty(inst), cursor.function.token(inst));
    let size = cursor.function.const_int(Type::I32, lanes.into());
    let mut writer =
        WaveWriter { function: cursor.function, block: cursor.block, token, position: cursor.position };
    let result = match (op, writer.function.arguments(inst)) {
        (Op::Intrinsic(Intrinsic::WaveShuffle), &[value, lane]) => writer.shuffle_by_rounds(value, lane),
        (Op::Intrinsic(intrinsic), &[value, strategy]) => {
            reduce(&mut writer, inst, intrinsic, [value, strategy, size])?
        }
        (_, &[a, b, predicate]) => match comparison(writer.function, a, predicate) {
            Some(compare) => {
                let holds = writer.emit(compare, Type::I1, &[a, b]);
                let mask = writer.ballot(holds);
                return Ok(cursor.resize(mask, ty));
            }
            None => writer.function.poison(ty),
        },
        _ => size,
    };
    cursor.block = writer.block;
    Ok(result)
}

/// The comparison of values like `operand` that has LLVM's number `predicate`.
fn comparison(function: &Function, operand: Value, predicate: Value) -> Option<Op> {
    let number = function.as_int(predicate)?;
    if function.ty(operand).is_float() {
        FloatCmp::ALL.get(number as usize).copied().map(Op::FCmp)
    } else {
        INT_PREDICATES.get(number.checked_sub(FIRST_INT_PREDICATE)? as usize).copied().map(Op::ICmp)
    }
}

fn reduce(
    writer: &mut WaveWriter,
    inst: Value,
    intrinsic: Intrinsic,
    [value, strategy, size]: [Value; 3],
) -> Result<Value> {
    let ty = writer.function.ty(inst);
    let Some((op, subtract)) = reduction(intrinsic).filter(|_| ty.bits() <= 1024) else {
        return Err(Error::unsupported(format!("`{}` on `{ty}` is not supported", intrinsic.name())));
    };
    // A sum of floats depends on its order, which is kept unless the program lets it go.
    let keeps_order = op == WaveOp::FAdd && !writer.function.flags(inst).contains(Flags::REASSOC);
    let total = match writer.function.as_int(strategy) {
        Some(strategy) if strategy == TREE || strategy != ITERATIVE && !keeps_order => {
            writer.combine(op, Extent::All, value, size)
        }
        _ => writer.combine_in_order(op, Extent::All, value),
    };
    let zero = writer.function.const_zero(ty);
    Ok(subtract.map_or(total, |subtract| writer.emit(subtract, ty, &[zero, total])))
}
