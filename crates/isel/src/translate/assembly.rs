//! Inline assembly: each operand becomes one tuple in the bank that its constraint names.

use smallvec::SmallVec;
use wavelift_ir::{Assembly, Error, Location, RegisterFile, Result, Type, Value};
use wavelift_mir::{Bank, Modifiers, Opcode, Operand, RegData, Ty};

use super::Translation;
use crate::Target;

impl<T: Target> Translation<'_, T> {
    pub(super) fn inline_assembly(&mut self, inst: Value, assembly: &Assembly) -> Result<()> {
        let result = self.function.ty(inst);
        let types = assembly.output_types(self.types, &result).unwrap_or_default();
        let inputs: SmallVec<[Operand; 4]> = assembly
            .inputs
            .iter()
            .enumerate()
            .map(|(at, location)| self.assembly_input(inst, at, location))
            .collect();
        let mut outputs = SmallVec::<[Operand; 4]>::new();
        for (output, &ty) in assembly.outputs.iter().zip(types) {
            let like = self.register_at(&output.location, ty);
            let tied =
                output.input.and_then(|at| inputs[at].as_reg()).map(|reg| self.b.function.regs[reg.vreg]);
            if tied.is_some_and(|tied| tied != like) {
                return Err(Error::unsupported(
                    "inline assembly has operands of two sizes in the same registers",
                ));
            }
            outputs.push(if tied.is_some() { Operand::Off } else { self.b.new_register(like) });
        }
        T::inline_assembly(&mut self.b, assembly, &outputs, &inputs)?;

        for ((output, &ty), own) in assembly.outputs.iter().zip(types).zip(outputs) {
            // The text writes nothing, so a tied input is still there. The copy hides what it was made from.
            let value = output.input.map_or(own, |at| inputs[at]);
            let mut like = self.register_at(&output.location, ty);
            if like.bank == Bank::Accumulator {
                like.bank = Bank::Vector;
            }
            let value = if value == own && self.b.function.bank(own) == Some(like.bank) {
                own
            } else {
                self.assemble(Opcode::Copy, like, &[value])
            };
            if like.bank == Bank::Mask { self.push(value) } else { self.push_from_tuple(ty, value) }
        }
        Ok(())
    }

    /// An `i1` in scalar registers is a lane mask.
    fn register_at(&self, location: &Location, ty: Type) -> RegData {
        let bank = match location.file() {
            Some(RegisterFile::Scalar) if ty == Type::I1 => return self.b.register_for(Ty::Bool, true),
            Some(RegisterFile::Scalar) | None => Bank::Scalar,
            Some(RegisterFile::Vector) => Bank::Vector,
            Some(RegisterFile::Accumulator) => Bank::Accumulator,
        };
        RegData { bank, size: ty.bits().div_ceil(32) as u8, divergent: bank.usually_diverges() }
    }

    fn assembly_input(&mut self, inst: Value, index: usize, location: &Location) -> Operand {
        let ty = self.function.ty(self.function.operand(inst, index));
        let like = self.register_at(location, ty);
        if *location == Location::Immediate {
            return Operand::Off;
        } else if like.bank == Bank::Mask {
            let mask = self.scalar(inst, index);
            return self.assemble(
                Opcode::Copy,
                like,
                &[if mask == Operand::Undef { 0.into() } else { mask }],
            );
        }
        let mut dwords = self.take_dwords();
        self.write_dwords(ty, self.span(inst, index), &mut dwords);
        if like.bank == Bank::Scalar {
            dwords.iter_mut().for_each(|dword| *dword = self.b.read_first(*dword));
        }
        let tuple = self.assemble(Opcode::Collect, like, &dwords);
        self.tables.dwords = dwords;
        tuple
    }

    fn assemble(&mut self, opcode: Opcode, like: RegData, pieces: &[Operand]) -> Operand {
        let result = self.b.new_register(like);
        self.b.push(opcode, Modifiers::default(), &[result], pieces);
        result
    }
}
