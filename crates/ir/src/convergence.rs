//! Convergence tokens. One that controls an instruction is its last operand, after the arguments.

use smallvec::SmallVec;

use crate::{Function, Type, Value};

impl Function {
    /// The token that controls `inst`.
    #[inline]
    pub fn token(&self, inst: Value) -> Option<Value> {
        self.operands(inst).last().copied().filter(|&last| self.ty(last) == Type::TOKEN)
    }

    /// The operands of `inst` without its token.
    #[inline]
    pub fn arguments(&self, inst: Value) -> &[Value] {
        let operands = self.operands(inst);
        &operands[..operands.len() - usize::from(self.token(inst).is_some())]
    }

    /// Makes `token` control the convergent instruction `inst`.
    pub fn attach_token(&mut self, inst: Value, token: Value) {
        let operands: SmallVec<[Value; 8]> = self.arguments(inst).iter().copied().chain([token]).collect();
        self.replace(inst, self.op(inst), self.flags(inst), &operands);
    }

    /// Whether the function makes a token, or once did.
    pub fn has_tokens(&self) -> bool {
        self.unusual_values().any(|value| self.ty(value) == Type::TOKEN)
    }
}
