//! Convergence tokens.

use super::{FunctionBuilder, Owner};
use crate::{self as ir, Flags, Intrinsic, Op, Result};

/// Stands for the lanes that made it together. It takes no register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Token {
    owner: Owner,
    id: ir::Value,
}

/// Convergence control, as in LLVM. Lanes that share a token, and reach an operation that it controls, run that
/// operation together. In a function with any token, every call and every operation across lanes needs one.
impl FunctionBuilder<'_> {
    /// The lanes that entered the function together. It comes first in the first block.
    pub fn entry_token(&mut self) -> Token {
        self.make_token("entry_token", Intrinsic::ConvergenceEntry, None)
    }

    /// Whichever lanes are here together.
    pub fn anchor_token(&mut self) -> Token {
        self.make_token("anchor_token", Intrinsic::ConvergenceAnchor, None)
    }

    /// Those lanes of `outer` that are in the same iteration. It comes first in the first block of a loop, and is
    /// the only way to use `outer` inside that loop. That is the start of the condition of a
    /// [`while_loop`](Self::while_loop), and of the body of [`repeat`](Self::repeat) or [`for_range`](Self::for_range).
    pub fn loop_token(&mut self, outer: Token) -> Token {
        self.make_token("loop_token", Intrinsic::ConvergenceLoop, Some(outer))
    }

    /// Makes `token` control the calls and the operations across lanes that are built from now on.
    pub fn set_token(&mut self, token: Token) {
        self.token = self.record("set_token", |f| f.token_id(token));
    }

    fn token_id(&self, token: Token) -> Result<ir::Value> {
        self.owner.claim(token.owner, token.id, "token", "function")
    }

    fn make_token(&mut self, name: &str, intrinsic: Intrinsic, outer: Option<Token>) -> Token {
        let id = self.record(name, |f| {
            let (block, outer) = (f.open_block()?, outer.map(|outer| f.token_id(outer)).transpose()?);
            let token = f.function.create(
                Op::Intrinsic(intrinsic),
                ir::Type::TOKEN,
                Flags::empty(),
                outer.as_slice(),
            );
            match f.own_header().filter(|&header| outer.is_some() && header != block) {
                Some(header) => {
                    let phis = f.function.phis(header).len();
                    f.function.insts_mut(header).insert(phis, token);
                }
                None => f.function.insts_mut(block).push(token),
            }
            Ok(token)
        });
        Token { owner: self.owner, id: id.unwrap_or(ir::Value::from_u32(0)) }
    }
}
