//! Gives a function one exit.

use smallvec::SmallVec;
use wavelift_ir::{Block, Op, Type};

use crate::edit::{Body, Cursor, jump};

/// Makes every `ret` and `unreachable` a jump to one new block, unless a single `ret` is all there is.
pub(crate) fn unify_exits(body: &mut Body) {
    let function = &mut body.function;
    let ends: SmallVec<[Block; 4]> =
        function.blocks().filter(|&block| function.successors(block).is_empty()).collect();
    let returns = |&block: &Block| function.terminator(block).is_some_and(|it| function.op(it) == Op::Ret);
    if ends.len() <= 1 && ends.iter().all(returns) {
        return;
    }
    let (exit, ty) = (function.add_block(), function.result);
    let result = (ty != Type::VOID).then(|| Cursor::new(function, exit).emit(Op::Phi, ty, &[]));
    function.set_terminator(exit, Op::Ret, result.as_slice(), &[]);
    for block in ends {
        if let Some(result) = result {
            let returned = function.terminator(block).and_then(|it| function.operands(it).first().copied());
            let returned = returned.unwrap_or_else(|| function.poison(ty));
            function.add_incoming(result, block, returned);
        }
        jump(function, block, exit);
    }
    body.flow.invalidate();
}
