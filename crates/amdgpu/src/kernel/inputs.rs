//! The values that a wave finds in its registers when it starts.

use wavelift_emit::{InitialSgprs, Input};
use wavelift_isa::{Features, Reg};
use wavelift_isel::Known;
use wavelift_mir::{Bank, Function, Op, Operand, RegData, Ty};

use super::{Builder, KernelAbi};
use crate::machine::phys;

const WORKGROUP_IDS: [Input; 3] = [Input::WorkgroupIdX, Input::WorkgroupIdY, Input::WorkgroupIdZ];

/// The bits of each work-item id where the three share a register.
const PACKED_ID_BITS: u32 = 10;

/// Where an entry value is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Source {
    /// In SGPRs whose numbers depend on which other inputs the kernel asks for.
    Sgprs(Input),
    Fixed(Reg),
}

impl KernelAbi<'_> {
    pub(super) fn entry_value(&mut self, b: &mut Builder, source: Source) -> Operand {
        if let Some(&(_, value, _)) = self.entry_values.iter().find(|entry| entry.0 == source) {
            return value;
        }
        let (size, divergent) = match source {
            Source::Sgprs(input) => (if WORKGROUP_IDS.contains(&input) { 1 } else { 2 }, false),
            Source::Fixed(reg) => (reg.dwords(), reg.is_vgpr()),
        };
        let (value, copy) = b.entry_value(RegData {
            bank: if divergent { Bank::Vector } else { Bank::Scalar },
            size,
            divergent,
        });
        self.entry_values.push((source, value, copy));
        value
    }

    pub(super) fn workitem_id(&mut self, b: &mut Builder, axis: usize) -> Operand {
        let attributes = &self.source.attributes;
        let size =
            attributes.required_workgroup_size.map_or(attributes.max_workgroup_size(), |size| size[axis]);
        let bits = size.clamp(1, 1 << PACKED_ID_BITS).next_power_of_two().ilog2();
        let id = if self.machine.has(Features::PACKED_WORK_ITEM_IDS) {
            // The fields of the other axes may be filled in even if the kernel does not ask for them.
            let packed = self.entry_value(b, Source::Fixed(Reg::vgpr(0, 1)));
            let field = b.op(Op::LShr, Ty::I32, [packed, (PACKED_ID_BITS * axis as u32).into()]);
            b.op(Op::And, Ty::I32, [field, ((1 << bits) - 1).into()])
        } else {
            self.entry_value(b, Source::Fixed(Reg::vgpr(axis as u16, 1)))
        };
        b.assume(id, Known::below(bits))
    }

    pub(super) fn workgroup_id(&mut self, b: &mut Builder, axis: usize) -> Operand {
        if !self.machine.has(Features::ARCHITECTED_SGPRS) {
            return self.entry_value(b, Source::Sgprs(WORKGROUP_IDS[axis]));
        }
        self.inputs.insert(WORKGROUP_IDS[axis]);
        let register = self.entry_value(b, Source::Fixed(Reg::ttmp(if axis == 0 { 9 } else { 7 }, 1)));
        match axis {
            0 => register,
            1 => b.normalize(register, 16, false),
            _ => b.op(Op::LShr, Ty::I32, [register, 16.into()]),
        }
    }

    /// Asks for the inputs that the selected code still reads, and tells their copies where they will be.
    pub fn place_inputs(&mut self, function: &mut Function) {
        let entry = &function.blocks[function.entry()].insts;
        let first = &entry[..entry.len().min(self.entry_values.len())];
        self.entry_values.retain(|(_, _, copy)| first.contains(copy));
        for &(source, ..) in &self.entry_values {
            if let Source::Sgprs(input) = source {
                self.inputs.insert(input);
            }
        }
        // Spills are found only later, when it is too late to move the other inputs.
        if self.machine.has(Features::BUFFER_SCRATCH) {
            self.inputs.insert(Input::PrivateSegmentBuffer);
        }
        let layout = InitialSgprs::new(&self.machine.target, self.inputs);
        for &(source, _, copy) in &self.entry_values {
            let register = match source {
                Source::Sgprs(input) => layout.get(input),
                Source::Fixed(register) => Some(register),
            };
            function.uses_mut(copy)[0] = register.map_or(Operand::Undef, |register| phys(register).into());
        }
    }
}
