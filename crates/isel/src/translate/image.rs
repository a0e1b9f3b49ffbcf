//! Operations on images.

use smallvec::SmallVec;
use wavelift_ir::{Error, ImageKind, ImageOp, ImageParam, Result, Type, Value};
use wavelift_mir::{Bank, File, Modifiers, Op, Opcode, Operand, RegData, Ty};

use super::Translation;
use super::buffer::{defined, described_memory};
use super::parts::float_type;
use crate::{ImageAccess, Target};

type Dwords = SmallVec<[Operand; 12]>;

/// An image operation with its operands.
#[derive(Clone, Copy)]
struct Call<'a> {
    op: ImageOp,
    operands: &'a [Value],
}

impl<'a> Call<'a> {
    /// The operands that are for `param`.
    fn all(self, param: ImageParam) -> &'a [Value] {
        let start = self.op.params().take_while(|&other| other != param).count();
        &self.operands[start..][..self.op.params().filter(|&other| other == param).count()]
    }
}

impl<T: Target> Translation<'_, T> {
    pub(super) fn image(&mut self, inst: Value, op: ImageOp) -> Result<()> {
        let (call, start) = (Call { op, operands: self.function.operands(inst) }, self.tables.parts.len());
        let ty = self.function.ty(call.all(ImageParam::Data).first().copied().unwrap_or(inst));
        let (name, processor) = (|| op.name(ty), self.b.target.name());
        let refuse =
            |why| Error::unsupported(format!("`{}` is not supported for {processor}: {why}", name()));
        let (channel_type, has_status) = self.types.channels_and_status(ty).unwrap_or((ty, false));
        let access = self.image_access(call, channel_type).map_err(refuse)?;
        let machine = self.b.target.image(&access).map_err(refuse)?;
        let channels = match op.kind {
            ImageKind::Gather | ImageKind::LoadSamples => 4,
            _ => access.channels.count_ones(),
        };
        let data = match call.all(ImageParam::Data) {
            [] => None,
            _ if op.is_atomic() => {
                let count = call.all(ImageParam::Data).len();
                let values: SmallVec<[_; 2]> = (0..count).map(|at| self.operand_tuple(inst, at)).collect();
                let size = machine.dwords / count as u8;
                let dwords: Dwords = values
                    .iter()
                    .flat_map(|&it| (0..size).map(move |at| (it, at)))
                    .map(|(it, at)| self.b.dword(it, at))
                    .collect();
                Some(self.b.tuple(&dwords))
            }
            values => Some(self.channel_tuple(values[0], channels, machine)),
        };

        let descriptors = call.all(ImageParam::Image).iter().chain(call.all(ImageParam::Sampler));
        let parts = descriptors.flat_map(|&descriptor| &self.tables.parts[self.span_of(descriptor).range()]);
        let mut scalars: Dwords = parts.copied().map(defined).collect();
        let is_looped = scalars.iter().any(|&dword| self.b.is_divergent(dword));
        let address = self.image_address(call, &access, is_looped);
        let waterfall = self.open_waterfall(inst, &mut scalars);
        let mut uses = SmallVec::<[Operand; 4]>::new();
        uses.push(address);
        uses.push(data.unwrap_or(if has_status { Operand::imm(0) } else { Operand::Off }));
        uses.extend(scalars.chunks(8).map(|dwords| self.b.tuple(dwords)));
        let result = self.converting(inst, machine, described_memory(access.policy, op.is_atomic()), &uses);
        match result {
            Some(old) if op.is_atomic() => self.push_from_tuple(ty, old),
            Some(tuple) => self.push_channels(channel_type, tuple, channels, machine, has_status),
            None => {}
        }
        if let Some(waterfall) = waterfall {
            self.close_waterfall(waterfall, start);
        }
        Ok(())
    }

    /// What the target is asked for, where the channels are of type `ty`.
    fn image_access(&self, call: Call, ty: Type) -> Result<ImageAccess, &'static str> {
        let op = call.op;
        let constant =
            |param| call.all(param).first().and_then(|&value| self.function.as_int(value)).unwrap_or(0);
        let is_half = |param| call.all(param).first().map(|&value| self.function.ty(value).bits() == 16);
        let half_coordinates = is_half(ImageParam::Coordinate) == Some(true);
        if is_half(ImageParam::Bias).is_some_and(|half| half != half_coordinates) {
            return Err("the bias must be as wide as the coordinates");
        }
        let channels = match (op.is_atomic(), ty.bits()) {
            (true, bits @ (32 | 64)) => (1 << (bits as usize / 32 * call.all(ImageParam::Data).len())) - 1,
            (true, _) => return Err("an atomic must have 32 or 64 bits"),
            _ if !matches!(ty.element_bits(), 16 | 32) => return Err("a channel must have 16 or 32 bits"),
            // A read of no channels still fills a register, so it is made a read of one.
            _ => constant(ImageParam::Channels).max(u64::from(op.kind != ImageKind::Store)) as u8,
        };
        Ok(ImageAccess {
            op,
            channels,
            float: ty.is_float().then(|| float_type(ty)),
            half_data: !op.is_atomic() && ty.element_bits() == 16,
            half_coordinates,
            half_gradients: is_half(ImageParam::Gradient),
            unnormalized: !op.has_sampler() || constant(ImageParam::Unnormalized) != 0,
            status: constant(ImageParam::Status) as u8,
            policy: constant(ImageParam::Policy) as u32,
        })
    }

    /// The address in one tuple. Halves go in pairs: the gradients along x, those along y, and the coordinates.
    fn image_address(&mut self, call: Call, access: &ImageAccess, is_looped: bool) -> Operand {
        use ImageParam::*;
        let (along_x, along_y) = call.all(Gradient).split_at(call.all(Gradient).len() / 2);
        let half_gradients = access.half_gradients == Some(true);
        let groups = [Offset, Bias, Compare].map(|param| (call.all(param), false)).into_iter().chain([
            (along_x, half_gradients),
            (along_y, half_gradients),
            (call.all(Coordinate), access.half_coordinates),
        ]);
        let mut dwords = Dwords::new();
        for values in groups.flat_map(|(values, halves)| values.chunks(1 + usize::from(halves))) {
            let [low, high] = [0, values.len() - 1].map(|at| defined(self.lane(values[at], 0)));
            dwords.push(if values.len() == 2 { self.b.op(Op::Pack, Ty::I32, [low, high]) } else { low });
        }
        let size = dwords.len() as u8;
        // A processor that aligns its tuples wants an address of one dword aligned too.
        let is_padded = size == 1 && self.b.target.alignment(File::Vector, 2) > 1;
        if !is_padded && !is_looped {
            return self.b.tuple(&dwords);
        }
        // Derivatives need the address in all lanes of the quad, so it must reach its VGPRs before the loop.
        dwords.extend(is_padded.then_some(Operand::Undef));
        let tuple =
            self.b.new_register(RegData { bank: Bank::Vector, size: dwords.len() as u8, divergent: true });
        self.b.push(
            if dwords.len() == 1 { Opcode::Copy } else { Opcode::Collect },
            Modifiers::default(),
            &[tuple],
            &dwords,
        );
        tuple.slice(0, size)
    }
}
