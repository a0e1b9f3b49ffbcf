//! Rewrites the memory operations that the processor lacks in terms of those that it has.

mod atomics;
mod transfers;

use wavelift_ir::Result;

pub(crate) use transfers::Transfer;

use crate::Target;
use crate::edit::Body;

/// Says whether anything was expanded.
pub(crate) fn expand(body: &mut Body, target: &dyn Target) -> Result<bool> {
    let Body { function, tails, replacements, .. } = body;
    let planner = &atomics::Planner::new(target);
    tails.clear();
    for block in function.blocks() {
        tails.expand_block(
            function,
            block,
            |function, inst| {
                Transfer::of(function, inst).is_some() || atomics::is_lacking(function, planner, inst)
            },
            |cursor, inst| {
                if let Some(transfer) = Transfer::of(cursor.function, inst) {
                    transfer.expand(cursor);
                } else if let Some(result) = atomics::expand(cursor, planner, inst)? {
                    replacements.set(inst, result);
                }
                Ok(())
            },
        )?;
    }
    let expanded = tails.finish(function);
    if expanded {
        replacements.update_all(function);
        body.flow.invalidate();
    }
    Ok(expanded)
}
