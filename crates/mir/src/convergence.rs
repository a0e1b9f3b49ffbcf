//! Convergence: which instructions depend on the lanes that run them, and the tokens that name those lanes.

use std::fmt;
use std::num::NonZeroU16;

use wavelift_ir::Properties;

use crate::{File, Function, Inst, Lanes, Machine, Opcode, Operand, Phys};

/// A convergence token. It is an implicit operand, which takes no register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Token(pub NonZeroU16);

impl fmt::Display for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "token{}", self.0)
    }
}

/// The lanes that a token stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TokenKind {
    /// Those that entered the function together.
    Entry,
    /// Whichever are there together.
    Anchor,
    /// Those of another token that are in the same iteration.
    Loop,
}

impl Function {
    /// Whether `inst` depends on which lanes run it together, so that it must keep its place in the control flow.
    /// Every pass that moves, merges or copies instructions asks this.
    pub fn is_convergent(&self, machine: &dyn Machine, inst: Inst) -> bool {
        let by_opcode = match self[inst].opcode {
            Opcode::Generic(op, _) => op.is_convergent(),
            Opcode::Intrinsic(intrinsic) => intrinsic.has(Properties::CONVERGENT),
            Opcode::Target(opcode) => machine.constraints(opcode).convergent,
            opcode => matches!(
                opcode,
                Opcode::Token(..) | Opcode::Hold | Opcode::Call | Opcode::TailCall | Opcode::Chain
            ),
        };
        // EXEC is among the special registers.
        let is_special =
            |operand: &Operand| matches!(operand, Operand::Phys(Phys { file: File::Special, .. }));
        by_opcode || self[inst].lanes != Lanes::Active || self.uses(inst).iter().any(is_special)
    }

    /// Makes `token` control each convergent instruction that was added since there were `count` instructions.
    #[inline]
    pub fn control_since(&mut self, machine: &dyn Machine, count: usize, token: Option<Token>) {
        if token.is_some() {
            for inst in (count as u32..self.inst_count() as u32).map(Inst::from_u32) {
                if self.is_convergent(machine, inst) {
                    self[inst].token = token;
                }
            }
        }
    }

    /// Removes the tokens, once no pass is left that moves code between blocks.
    pub fn drop_tokens(&mut self) {
        if std::mem::take(&mut self.token_count) == 0 {
            return;
        }
        for block in self.blocks.keys() {
            let mut insts = std::mem::take(&mut self.blocks[block].insts);
            insts.retain(|&inst| !matches!(self[inst].opcode, Opcode::Token(..)));
            insts.iter().for_each(|&inst| self[inst].token = None);
            self.blocks[block].insts = insts;
        }
    }

    /// A new token, unless there are too many.
    pub fn add_token(&mut self) -> Option<Token> {
        self.token_count = self.token_count.checked_add(1)?;
        NonZeroU16::new(self.token_count).map(Token)
    }
}
