//! Control flow that the source does not have. Waterfall loops
//! run an operation once for each distinct value of operands that must be uniform.

use wavelift_ir::Result;
use wavelift_mir::{Block, Graph, Modifiers, Op, Opcode, Operand, Ty};

use super::Builder;
use crate::Target;

/// A loop that is being built. Each round serves the lanes that agree with the first one that is left.
pub struct Waterfall {
    header: Block,
    /// Whether a lane is served in this round.
    agrees: Operand,
    first_register: usize,
}

impl<T: Target> Builder<'_, T> {
    /// If any of `dwords` is divergent, goes on inside a loop and replaces them by their values in one round.
    pub fn open_waterfall(&mut self, dwords: &mut [Operand]) -> Option<Waterfall> {
        if !dwords.iter().any(|&dword| self.is_divergent(dword)) {
            return None;
        }
        let (preheader, first_register) = (self.block(), self.function.regs.len());
        let header = self.start_block();
        self.end_block(preheader, Opcode::Jump, &[header.into()]);
        let mut agrees = self.boolean(true);
        for dword in dwords {
            if self.is_divergent(*dword) {
                let first = self.op(Op::ReadFirst, Ty::I32, [*dword]);
                let is_equal = self.op(Op::IEq, Ty::I32, [*dword, first]);
                (agrees, *dword) = (self.op(Op::And, Ty::Bool, [agrees, is_equal]), first);
            }
        }
        self.start_block();
        Some(Waterfall { header, agrees, first_register })
    }

    /// Ends the loop, and replaces `results`, which are not masks, by what each lane got in its own round.
    pub fn close_waterfall(&mut self, waterfall: Waterfall, results: &mut [Operand]) {
        let Waterfall { header, agrees, first_register } = waterfall;
        let (body, latch) = (self.block(), self.start_block());
        for result in results.iter_mut().filter(|result| result.as_reg().is_some()) {
            let sources = [Operand::Undef, header.into(), *result, body.into()];
            *result = self.new_tuple(result.size(), true);
            self.push(Opcode::Phi, Modifiers::default(), &[*result], &sources);
        }
        let exit = self.start_block();
        self.end_block(header, Opcode::Branch, &[agrees, body.into(), latch.into()]);
        self.end_block(body, Opcode::Jump, &[latch.into()]);
        self.end_block(latch, Opcode::Branch, &[agrees, exit.into(), header.into()]);
        self.leave_loop(first_register);
    }

    /// Has `leave` build a block that ends the function, to run if the uniform `condition` holds, and goes on after it.
    pub fn leave_if(
        &mut self,
        condition: Operand,
        leave: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        self.push(Opcode::Generic(Op::ToFlag, Ty::Bool), Modifiers::default(), &[], &[condition]);
        let (fork, exit) = (self.block(), self.start_block());
        leave(self)?;
        let rest = self.start_block();
        self.end_block(fork, Opcode::BranchFlag, &[exit.into(), rest.into()]);
        Ok(())
    }

    /// Gives `block` its terminator and its edges.
    pub(crate) fn end_block(&mut self, block: Block, opcode: Opcode, uses: &[Operand]) {
        let function = &mut *self.function;
        let terminator = function.add_inst(opcode, &[], uses);
        function.blocks[block].insts.push(terminator);
        for target in uses.iter().filter_map(|operand| operand.as_block()) {
            function.add_edge(Graph::Lane, block, target);
            function.add_edge(Graph::Wave, block, target);
        }
    }
}
