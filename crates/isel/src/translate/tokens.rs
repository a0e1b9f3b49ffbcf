//! Convergence tokens. One controls every convergent instruction that is made for the operation that it is on.

use wavelift_ir::{Error, Intrinsic, Result, Value};
use wavelift_mir::{Modifiers, Opcode, TokenKind};

use super::Translation;
use crate::Target;

pub(super) fn token_kind(intrinsic: Intrinsic) -> Option<TokenKind> {
    match intrinsic {
        Intrinsic::ConvergenceEntry => Some(TokenKind::Entry),
        Intrinsic::ConvergenceAnchor => Some(TokenKind::Anchor),
        Intrinsic::ConvergenceLoop => Some(TokenKind::Loop),
        _ => None,
    }
}

impl<T: Target> Translation<'_, T> {
    pub(super) fn define_token(&mut self, inst: Value, kind: TokenKind) -> Result<()> {
        let too_many =
            || Error::unsupported(format!("a function can have at most {} convergence tokens", u16::MAX));
        let token = self.b.function.add_token().ok_or_else(too_many)?;
        self.tables.tokens[inst] = Some(token);
        self.b.push(Opcode::Token(kind, token), Modifiers::default(), &[], &[]);
        Ok(())
    }

    /// Gives the token of `inst` to what was made since there were `count` instructions.
    #[inline]
    pub(super) fn attach_token(&mut self, inst: Value, count: usize) {
        let token = self.source.token(inst).and_then(|token| self.tables.tokens[token]);
        self.b.function.control_since(self.b.target, count, token);
    }
}
