//! The jump to a chain function, and `dead`.

use wavelift_ir::{self as ir, Constant, Error, ParamFlags, RemarkKind, Result, Type, Value};
use wavelift_mir::Operand;

use super::Translation;
use crate::{CallTarget, ChainJump, Target};

impl<T: Target> Translation<'_, T> {
    pub(super) fn chain_jump(&mut self, block: ir::Block, inst: Value) -> Result<()> {
        let [callee, lanes, sgprs, vgprs] = [0, 1, 2, 3].map(|at| self.function.operand(inst, at));
        let (ty, wave) = (self.function.ty(lanes), self.b.target.lanes());
        if ty != Type::I64 && (ty != Type::I32 || wave > 32) {
            return Err(Error::invalid(format!("`{ty}` cannot give the lanes of a wave of {wave}")));
        }
        let (address, mask) = (self.scalar(inst, 0), self.scalar(inst, 1));
        let target = match self.function.constant(callee) {
            Some(Constant::Function(id)) if !self.module.functions[id].call_conv.is_chain() => {
                return Err(Error::invalid(format!(
                    "`{}` is not a chain function",
                    self.module.functions[id].name
                )));
            }
            Some(Constant::Function(id)) => CallTarget::Named(id),
            _ => CallTarget::Pointer(self.b.halves(address)),
        };
        let mask = match mask {
            Operand::Undef => Operand::imm(0),
            _ if ty.bits() > wave => self.b.dword(mask, 0),
            _ => mask,
        };
        let mut dwords = self.take_dwords();
        self.write_register_image(sgprs, ParamFlags::empty(), &mut dwords)?;
        let scalars = dwords.len();
        self.write_register_image(vgprs, ParamFlags::empty(), &mut dwords)?;
        let (sgprs, vgprs) = dwords.split_at(scalars);
        for (what, promised) in
            [("the callee", &[address][..]), ("EXEC", &[mask]), ("an SGPR argument", sgprs)]
        {
            if promised.iter().any(|&dword| self.b.is_divergent(dword)) {
                let message =
                    format!("{what} of the chain jump may be divergent, so the first active lane's is taken");
                self.remark(RemarkKind::AssumedUniform, inst, message);
            }
        }
        self.abi.chain_jump(&mut self.b, &ChainJump { target, lanes: mask, sgprs, vgprs })?;
        self.tables.dwords = dwords;
        self.tables.ends_in_tail_call[block] = true;
        Ok(())
    }

    pub(super) fn dead(&mut self, inst: Value) -> Result<()> {
        let end = self.tables.parts.len() + self.part_count(self.function.ty(inst))? as usize;
        self.tables.parts.resize(end, self.undefined);
        Ok(())
    }
}
