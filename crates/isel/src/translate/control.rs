//! Branches and phis.

use cranelift_entity::EntityRef;
use smallvec::SmallVec;
use wavelift_ir::{self as ir, Result, Value};
use wavelift_mir::{Block, Graph, Inst, Modifiers, Op, Opcode, Operand, Ty};

use super::Translation;
use crate::{Known, Target, low_bits};

/// How many low bits are zero in a 32-bit counter with constant steps. Addresses get their alignment from it.
fn counter_zeros(function: &ir::Function, phi: Value) -> Option<u32> {
    let zeros = |&value: &Value| match (function.op(value), function.operands(value)) {
        (ir::Op::Add, &[base, step]) if base == phi => function.as_int(step).map(u64::trailing_zeros),
        (ir::Op::Shl, &[_, amount]) => function.as_int(amount).map(|amount| amount as u32 % 32),
        _ => function.as_int(value).map(u64::trailing_zeros),
    };
    let sources = (function.ty(phi) == ir::Type::I32).then(|| function.operands(phi))?;
    sources.iter().try_fold(31, |fewest, source| Some(zeros(source)?.min(fewest)))
}

impl<T: Target> Translation<'_, T> {
    /// The targets are still the numbers of IR blocks.
    pub(super) fn terminator(&mut self, block: ir::Block, inst: Value) {
        let target = |to: ir::Block| Operand::Block(Block::new(to.index()));
        let none = Modifiers::default();
        let successors = self.function.successors(block);
        successors.iter().for_each(|&to| self.tables.is_reached[to] = true);
        match *successors {
            [mut set, mut clear] => {
                let mut condition = self.scalar(inst, 0);
                if let Some([inner, Operand::Imm(_)]) = self.b.args_of(condition, Op::Xor, Ty::Bool) {
                    (condition, set, clear) = (inner, clear, set);
                } else if condition == Operand::Undef {
                    condition = self.b.boolean(false);
                }
                if self.source.is_divergent(inst) {
                    self.b.push(Opcode::Branch, none, &[], &[condition, target(set), target(clear)])
                } else {
                    self.b.push(Opcode::Generic(Op::ToFlag, Ty::Bool), none, &[], &[condition]);
                    self.b.push(Opcode::BranchFlag, none, &[], &[target(set), target(clear)])
                }
            }
            _ => self.b.push(Opcode::Jump, none, &[], &[target(successors[0])]),
        };
    }

    /// The operands come later, once every block has been translated.
    pub(super) fn phi(&mut self, phi: Value) {
        let mut types = SmallVec::new();
        self.part_types(self.function.ty(phi), &mut types);
        self.tables.phis.push((phi, Inst::new(self.b.function.inst_count())));
        for ty in types {
            let result = self.b.new_register(self.b.register_for(ty, self.source.is_divergent(phi)));
            self.b.push(Opcode::Phi, Modifiers::default(), &[result], &[]);
            if let Some(zeros @ 1..) = counter_zeros(self.function, phi) {
                self.b.assume(result, Known { maybe: !low_bits(zeros), ..Known::default() });
            }
            self.push(result);
        }
    }

    fn extent(&self, block: ir::Block) -> (Block, Block) {
        self.tables.blocks[block].unwrap_or((self.b.block(), self.b.block()))
    }

    /// Gives the branches their targets and the phis their operands.
    pub(super) fn connect_blocks(&mut self) -> Result<()> {
        for block in self.function.blocks() {
            let Some((_, last)) = self.tables.blocks[block] else { continue };
            let Some(&branch) = self.b.function.blocks[last].insts.last() else { continue };
            for at in 0..self.b.function.uses(branch).len() {
                if let Operand::Block(to) = self.b.function.uses(branch)[at] {
                    let (first, _) = self.extent(ir::Block::new(to.index()));
                    self.b.function.uses_mut(branch)[at] = first.into();
                    self.b.function.add_edge(Graph::Lane, last, first);
                    self.b.function.add_edge(Graph::Wave, last, first);
                }
            }
        }
        let mut sources = SmallVec::<[_; 8]>::new();
        for at in 0..self.tables.phis.len() {
            let (phi, first) = self.tables.phis[at];
            sources.clear();
            for (pred, value) in self.function.incoming(phi) {
                let goes_on = !self.tables.ends_in_tail_call[pred];
                let Some((_, pred)) = self.tables.blocks[pred].filter(|_| goes_on) else { continue };
                if self.function.is_constant(value) && !self.tables.is_ready[value.index()] {
                    let branch = self.b.reopen(pred);
                    self.prepare_operand(value).map_err(|error| self.function.locate(phi, error))?;
                    self.b.function.blocks[pred].insts.extend(branch);
                }
                sources.push((pred, self.span_of(value)));
            }
            let mut uses = self.take_dwords();
            for part in 0..self.span_of(phi).len {
                uses.clear();
                uses.extend(sources.iter().flat_map(|&(pred, span)| [self.part(span, part), pred.into()]));
                self.b.function.set_uses(Inst::new(first.index() + part as usize), &uses);
            }
            self.tables.dwords = uses;
        }
        Ok(())
    }
}
