//! Kernels under the HSA ABI: their arguments and the inputs that the hardware provides.

mod arguments;
mod inputs;
mod prologue;

use smallvec::SmallVec;
use wavelift_emit::{self as emit, Definition, Input, Inputs};
use wavelift_ir::Result;
use wavelift_isa::{Code, Features, Reg};
use wavelift_isel::Known;
use wavelift_mir::{Function, Inst, Modifiers, Op, Opcode, Operand, Ty};
use wavelift_regalloc::Usage;

use self::arguments::Arguments;
use crate::abi::{Builder, Context, Image, Implicit, Role};
use crate::frame::Frame;
use crate::late::Entry;

/// What one kernel asks of the hardware and the runtime.
pub(crate) struct Kernel {
    arguments: Arguments,
    /// The inputs that the code reads, each with the copy that reads it. Their registers depend on each other.
    entry_values: SmallVec<[(Input, Operand, Inst); 8]>,
    inputs: Inputs,
    last_workitem_axis: u8,
    /// Whether it needs no work-item id but the first, once that has been asked.
    has_one_axis: Option<bool>,
}

impl Kernel {
    pub fn new(cx: &Context) -> Result<Self> {
        let (entry_values, inputs) = Default::default();
        Ok(Self {
            arguments: Arguments::new(cx.module, cx.source)?,
            entry_values,
            inputs,
            last_workitem_axis: 0,
            has_one_axis: None,
        })
    }

    /// The address of a byte of the argument segment.
    fn kernarg_address(&mut self, b: &mut Builder, offset: u32) -> Operand {
        let segment = self.entry_value(b, Input::KernargSegmentPtr);
        b.assume(segment, Known { maybe: !3, ..Known::default() });
        b.op(Op::Add, Ty::I64, [segment, offset.into()])
    }
}

impl Role for Kernel {
    fn entry(&self) -> Entry {
        Entry::Launched
    }

    fn parameter(
        &mut self,
        cx: &mut Context,
        b: &mut Builder,
        index: usize,
        dwords: &mut Vec<Operand>,
    ) -> Result<Image> {
        self.read_argument(b, &cx.source.params[index], index, dwords);
        Ok(Image::Memory)
    }

    fn ret(&mut self, _: &mut Context, b: &mut Builder, _: &[Operand]) -> Result<()> {
        b.push(Opcode::End, Modifiers::default(), &[], &[]);
        Ok(())
    }

    fn input(&mut self, cx: &mut Context, b: &mut Builder, input: Implicit) -> Option<Operand> {
        use Implicit::*;
        Some(match input {
            DispatchPtr => self.entry_value(b, Input::DispatchPtr),
            QueuePtr => self.entry_value(b, Input::QueuePtr),
            DispatchId => self.entry_value(b, Input::DispatchId),
            HiddenArguments => {
                let offset = self.arguments.hidden_base();
                self.kernarg_address(b, offset)
            }
            WorkgroupIdX | WorkgroupIdY | WorkgroupIdZ => self.workgroup_id(cx, b, input.workgroup_axis()?),
            WorkitemIdX | WorkitemIdY | WorkitemIdZ => self.workitem_id(cx, b, input.workitem_axis()?),
            DynamicLds => cx.lds.bytes().into(),
            FlatScratch => {
                if cx.machine.has(Features::BUFFER_SCRATCH) && cx.machine.has(Features::GFX7_PLUS) {
                    self.inputs.insert(Input::FlatScratchInit);
                }
                return None;
            }
        })
    }

    fn packed_workitem_ids(
        &mut self,
        cx: &mut Context,
        b: &mut Builder,
        last_axis: usize,
    ) -> Option<Operand> {
        self.last_workitem_axis = self.last_workitem_axis.max(last_axis as u8);
        cx.machine.has(Features::PACKED_WORK_ITEM_IDS).then(|| cx.live_in(b, Reg::vgpr(0, 1)))
    }

    fn kernel_arguments(&mut self, _: &mut Context, b: &mut Builder) -> Operand {
        self.entry_value(b, Input::KernargSegmentPtr)
    }

    fn place_inputs(&mut self, cx: &Context, function: &mut Function) {
        self.lay_out_inputs(cx.machine, function);
    }

    fn prologue(&mut self, cx: &Context, frame: &Frame, code: &mut Code) -> Result<()> {
        self.set_up(cx.machine, frame, code)
    }

    fn describe(self: Box<Self>, cx: &Context, code: Code, usage: Usage) -> Definition {
        let attributes = &cx.source.attributes;
        let (kernarg_bytes, kernarg_align, arguments) =
            self.arguments.finish(attributes, cx.machine, cx.lds.is_dynamic());
        let kernel = emit::Kernel {
            inputs: self.inputs,
            last_workitem_axis: self.last_workitem_axis,
            lds_bytes: cx.lds.bytes(),
            float_mode: cx.float_mode(),
            sgpr_spills: usage.scalar_spills,
            vgpr_spills: usage.vector_spills,
            max_workgroup_size: attributes.max_workgroup_size(),
            required_workgroup_size: attributes.required_workgroup_size,
            needs_whole_workgroups: attributes.uniform_workgroup_size,
            phase: [("device-init", emit::Phase::Load), ("device-fini", emit::Phase::Unload)]
                .into_iter()
                .find_map(|(attribute, phase)| attributes.get(attribute).map(|_| phase)),
            kernarg_bytes,
            kernarg_align,
            arguments,
            ..emit::Kernel::default()
        };
        Definition::Kernel(code, kernel)
    }
}
