//! Finds out whether a function computes anything in lanes that its control flow has switched off.
//!
//! Such a lane did not meet the condition of its branch, stay in its loop or make the stores before. The rules that
//! count on any of that, that change which edges a phi has, or that bring a value out of a loop must then stand back.

use wavelift_ir::{Family, Function, Intrinsic, Op, Value};

use crate::whole_wave_calls::is_marker;

/// The export targets of dual-source blending.
const BLEND_SOURCES: [u64; 2] = [21, 22];

pub(crate) fn are_used(function: &Function) -> bool {
    use Intrinsic::*;
    let is_attribute = |&value: &Value| match function.op(value) {
        Op::Intrinsic(intrinsic) => intrinsic.info().family == Family::Graphics,
        _ => false,
    };
    function.unusual_values().any(|value| match (function.op(value), function.operands(value)) {
        (Op::Intrinsic(Wqm), _) => !function.call_conv.is_entry(),
        (Op::Intrinsic(Export | ExportPacked | ExportRow), &[target, ..]) => {
            function.as_int(target).is_some_and(|target| BLEND_SOURCES.contains(&target))
        }
        (Op::Intrinsic(InterpQuadP10 | InterpQuadP10Half), &[a, _, b, ..]) => {
            ![a, b].iter().all(is_attribute)
        }
        (Op::Intrinsic(InterpQuadP2 | InterpQuadP2Half), [a, ..]) => !is_attribute(a),
        (op, _) => is_marker(op),
    })
}
