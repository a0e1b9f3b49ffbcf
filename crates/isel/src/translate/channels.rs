//! What images and formatted buffers share: how channels lie in registers.

use smallvec::SmallVec;
use wavelift_ir::{Type, Value};
use wavelift_mir::{Bank, Memory, Modifiers, Opcode, Operand, RegData};

use super::Translation;
use super::buffer::defined;
use crate::{Converting, Target};

/// How many channels of type `ty` share a dword.
fn per_dword(ty: Type, machine: Converting) -> u32 {
    1 + u32::from(ty.element_bits() == 16 && machine.packs_halves)
}

impl<T: Target> Translation<'_, T> {
    /// The data of a store of the first `channels` lanes of `value`. Those that it lacks are zero.
    pub(super) fn channel_tuple(&mut self, value: Value, channels: u32, machine: Converting) -> Operand {
        let ty = self.function.ty(value);
        let each = per_dword(ty, machine);
        let dword = |at: u32| match at * each {
            first if first >= channels.min(ty.lanes()) => Operand::imm(0),
            _ if each == 2 => defined(self.part(self.span_of(value), at)),
            lane => defined(self.lane(value, lane)),
        };
        let dwords: SmallVec<[_; 4]> = (0..machine.dwords.into()).map(dword).collect();
        self.b.tuple(&dwords)
    }

    /// Appends the instruction for `inst`, and gives its result if it has one.
    pub(super) fn converting(
        &mut self,
        inst: Value,
        machine: Converting,
        memory: Memory,
        uses: &[Operand],
    ) -> Option<Operand> {
        let like =
            RegData { bank: Bank::Vector, size: machine.dwords, divergent: self.source.is_divergent(inst) };
        let result = (self.function.ty(inst) != Type::VOID).then(|| self.b.new_register(like));
        let modifiers = Modifiers { access: self.b.function.add_memory(memory), ..machine.modifiers };
        self.b.push(Opcode::Target(machine.opcode), modifiers, result.as_slice(), uses);
        result
    }

    /// Appends a value of type `ty` whose first lanes are the `channels` in `tuple`, and then any status.
    pub(super) fn push_channels(
        &mut self,
        ty: Type,
        tuple: Operand,
        channels: u32,
        machine: Converting,
        status: bool,
    ) {
        let each = per_dword(ty, machine);
        for lane in (0..ty.lanes()).step_by(each as usize) {
            let dword = if lane < channels { tuple.slice((lane / each) as u8, 1) } else { self.undefined };
            if each == 2 { self.push(dword) } else { self.push_lane(ty, lane, dword) }
        }
        if status {
            self.push(tuple.slice(channels.div_ceil(each) as u8, 1));
        }
    }
}
