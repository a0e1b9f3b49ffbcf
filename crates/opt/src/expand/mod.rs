//! Rewrites the operations that the processor lacks, where that takes loops or wide integers.

mod arithmetic;
mod atomics;
mod floats;
mod masked;
mod transfers;
mod wide;

use wavelift_ir::{Function, Result};

pub use arithmetic::MAX_INTEGER_BITS;
pub(crate) use atomics::updated;
pub(crate) use transfers::Transfer;

use crate::Target;
use crate::edit::Body;

/// Says whether anything was expanded.
pub(crate) fn expand(body: &mut Body, target: &dyn Target) -> Result<bool> {
    let Body { function, tails, replacements, .. } = body;
    let planner = &atomics::Planner::new(target);
    let is_lacking = |function: &Function, inst| {
        Transfer::of(function, inst).is_some()
            || arithmetic::is_lacking(function, inst)
            || masked::is_masked(function, inst)
            || atomics::is_lacking(function, planner, inst)
    };
    let is_wide = |value| arithmetic::has_wide_lanes(function.ty(value));
    if !function.unusual_values().any(|value| is_wide(value) || is_lacking(function, value)) {
        return Ok(false);
    }
    tails.clear();
    for block in function.blocks() {
        tails.expand_block(function, block, is_lacking, |cursor, inst| {
            if let Some(transfer) = Transfer::of(cursor.function, inst) {
                transfer.expand(cursor);
            } else if arithmetic::is_lacking(cursor.function, inst) {
                arithmetic::check_width(cursor.function, inst)?;
                replacements.set(inst, arithmetic::expand(cursor, inst));
            } else if masked::is_masked(cursor.function, inst) {
                masked::expand(cursor, inst)?.into_iter().for_each(|result| replacements.set(inst, result));
            } else if let Some(result) = atomics::expand(cursor, planner, inst)? {
                replacements.set(inst, result);
            }
            Ok(())
        })?;
    }
    let expanded = tails.finish(function);
    if expanded {
        replacements.update_all(function);
        body.flow.invalidate();
    }
    Ok(expanded)
}
