//! The values that a wave finds in its registers when it starts.

use wavelift_emit::{InitialSgprs, Input};
use wavelift_ir::{self as ir, Intrinsic, Op};
use wavelift_isa::{Features, Reg};
use wavelift_isel::Known;
use wavelift_mir::{Bank, Function, Opcode, Operand, RegData};

use super::Kernel;
use crate::Amdgpu;
use crate::abi::{Builder, Context};
use crate::machine::phys;

const WORKGROUP_IDS: [Input; 3] = [Input::WorkgroupIdX, Input::WorkgroupIdY, Input::WorkgroupIdZ];

/// Whether neither `kernel` nor a callee can ask for a work-item id in y or z.
fn reads_only_first_id(kernel: &ir::Function) -> bool {
    let may_ask = |inst| {
        use Intrinsic::{WorkitemIdY, WorkitemIdZ};
        matches!(
            kernel.op(inst),
            Op::Intrinsic(WorkitemIdY | WorkitemIdZ) | Op::Call(_) | Op::CallIndirect(_)
        )
    };
    // The short list has those that were removed too.
    !kernel.unusual_values().any(may_ask)
        || !kernel.blocks().any(|block| kernel.insts(block).iter().copied().any(may_ask))
}

impl Kernel {
    pub(super) fn entry_value(&mut self, b: &mut Builder, input: Input) -> Operand {
        if let Some(&(_, value, _)) = self.entry_values.iter().find(|entry| entry.0 == input) {
            return value;
        }
        let size = if WORKGROUP_IDS.contains(&input) { 1 } else { 2 };
        let (value, copy) = b.entry_value(RegData { bank: Bank::Scalar, size, divergent: false });
        self.entry_values.push((input, value, copy));
        value
    }

    pub(super) fn workitem_id(&mut self, cx: &mut Context, b: &mut Builder, axis: usize) -> Operand {
        self.last_workitem_axis = self.last_workitem_axis.max(axis as u8);
        if cx.machine.has(Features::PACKED_WORK_ITEM_IDS) {
            let packed = cx.live_in(b, Reg::vgpr(0, 1));
            // The hardware fills only the fields that are asked for.
            return match *self.has_one_axis.get_or_insert_with(|| reads_only_first_id(cx.source)) {
                true => b.assume(packed, Known::below(cx.workitem_id_bits(0))),
                false => cx.unpack_workitem_id(b, packed, axis),
            };
        }
        let id = cx.live_in(b, Reg::vgpr(axis as u16, 1));
        b.assume(id, Known::below(cx.workitem_id_bits(axis)))
    }

    pub(super) fn workgroup_id(&mut self, cx: &mut Context, b: &mut Builder, axis: usize) -> Operand {
        if !cx.machine.has(Features::ARCHITECTED_SGPRS) {
            return self.entry_value(b, WORKGROUP_IDS[axis]);
        }
        self.inputs.insert(WORKGROUP_IDS[axis]);
        cx.architected_workgroup_id(b, axis)
    }

    /// Asks for the inputs that the selected code still reads, and tells their copies where they will be.
    pub(super) fn lay_out_inputs(&mut self, machine: &Amdgpu, function: &mut Function) {
        let entry = &function.blocks[function.entry()].insts;
        let first = &entry[..entry.iter().take_while(|&&inst| function[inst].opcode == Opcode::Copy).count()];
        self.entry_values.retain(|(_, _, copy)| first.contains(copy));
        self.entry_values.iter().for_each(|&(input, ..)| self.inputs.insert(input));
        // Spills are found only later, when it is too late to move the other inputs.
        if machine.has(Features::BUFFER_SCRATCH) {
            self.inputs.insert(Input::PrivateSegmentBuffer);
        }
        let layout = InitialSgprs::new(&machine.target, self.inputs);
        for &(input, _, copy) in &self.entry_values {
            function.uses_mut(copy)[0] =
                layout.get(input).map_or(Operand::Undef, |register| phys(register).into());
        }
    }
}
