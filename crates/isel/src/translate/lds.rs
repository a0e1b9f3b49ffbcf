//! Loads straight to the LDS, and the counters in it.

use smallvec::{SmallVec, smallvec};
use wavelift_ir::{AddressSpace, Flags, Intrinsic, Result, Type, Value};
use wavelift_mir::{Memory, Modifiers, Op, Opcode, Operand, Ty};

use super::Translation;
use super::buffer::{defined, described_memory};
use crate::Target;

const ZERO: Operand = Operand::imm(0);
/// The largest offset that every such load has room for. It moves both the source and the destination.
const LARGEST_OFFSET: u32 = 2047;

impl<T: Target> Translation<'_, T> {
    pub(super) fn lds_intrinsic(&mut self, inst: Value, intrinsic: Intrinsic) -> Result<()> {
        if !matches!(intrinsic, Intrinsic::Append | Intrinsic::Consume) {
            return self.load_to_lds(inst, intrinsic);
        }
        if self.function.ty(self.function.operand(inst, 0)) != Type::LOCAL_PTR {
            return Err(self.unsupported(inst).context("outside the LDS"));
        }
        let (address, count) =
            (self.b.op(Op::ReadFirst, Ty::I32, [self.scalar(inst, 0)]), self.b.new_tuple(1, true));
        self.b.push(Opcode::Intrinsic(intrinsic), Modifiers::default(), &[count], &[address]);
        self.push(count);
        Ok(())
    }

    fn load_to_lds(&mut self, inst: Value, intrinsic: Intrinsic) -> Result<()> {
        let last = self.function.arguments(inst).len() - 1;
        let [bytes, offset, policy] =
            [2, last - 1, last].map(|at| self.scalar(inst, at).as_imm().unwrap_or(0) as u32);
        let space = self.function.ty(self.function.operand(inst, 0)).address_space();
        let has_descriptor =
            matches!(intrinsic, Intrinsic::RawBufferLoadToLds | Intrinsic::StructBufferLoadToLds);
        let is_global = !has_descriptor && space == Some(AddressSpace::GLOBAL);
        let memory = described_memory(policy, false);
        let ty = Ty::of_bytes(bytes.min(64)).filter(|&ty| self.b.has_rules(Op::LoadToLds, ty));
        let is_supported = (has_descriptor || is_global || space == Some(AddressSpace::BUFFER_FAT))
            && !memory.flags.contains(Flags::VOLATILE);
        let ty = ty.filter(|_| is_supported).ok_or_else(|| self.unsupported(inst))?;

        let (field, rest) = if offset <= LARGEST_OFFSET { (offset, 0) } else { (0, offset) };
        let destination = self.b.op(Op::ReadFirst, Ty::I32, [self.scalar(inst, 1)]);
        let destination = self.b.op(Op::Add, Ty::I32, [destination, rest.into()]);
        let emit = |this: &mut Self, memory, mut uses: SmallVec<[Operand; 7]>| {
            uses.extend([field.into(), policy.into(), destination]);
            let modifiers = Modifiers { access: this.b.function.add_memory(memory), ..Modifiers::default() };
            this.b.push(Opcode::Generic(Op::LoadToLds, ty), modifiers, &[], &uses);
        };
        if is_global {
            let address =
                self.b.op(Op::Add, Ty::I64, [self.scalar(inst, 0), Operand::imm(rest as i32 as u64)]);
            emit(self, Memory { space: AddressSpace::GLOBAL, ..memory }, smallvec![address]);
            return Ok(());
        }

        // A fat pointer is an offset and then a descriptor.
        let source = self.span(inst, 0);
        let [a, b, c, d] = [4, 3, 2, 1].map(|back| defined(self.part(source, source.len - back)));
        let [variable, scalar_offset] = match has_descriptor {
            true => [last - 3, last - 2].map(|at| defined(self.scalar(inst, at))),
            false => [defined(self.part(source, 0)), ZERO],
        };
        let variable = self.b.op(Op::Add, Ty::I32, [variable, rest.into()]);
        let (address, form): (_, u32) = match (intrinsic, variable) {
            (Intrinsic::StructBufferLoadToLds, _) => {
                (self.b.pair(defined(self.scalar(inst, 3)), variable), 3)
            }
            (_, ZERO) => (Operand::Off, 0),
            _ => (variable, 1),
        };
        let (mut scalars, start) = ([a, b, c, d, scalar_offset], self.tables.parts.len());
        let waterfall = self.open_waterfall(inst, &mut scalars);
        let descriptor = self.b.tuple(&scalars[..4]);
        emit(self, memory, smallvec![descriptor, address, scalars[4], form.into()]);
        if let Some(waterfall) = waterfall {
            self.close_waterfall(waterfall, start);
        }
        Ok(())
    }
}
