//! Kernels under the HSA ABI: their arguments, the inputs that the hardware provides, and their memory.

mod arguments;
mod inputs;
mod lds;
mod limits;
mod prologue;

use smallvec::SmallVec;
use wavelift_emit::{Denormals, FloatMode, Hidden, Input, Inputs, Kernel, RegisterUse};
use wavelift_ir::{
    self as ir, AddressSpace, DenormalMode, Error, GlobalId, Intrinsic, Module, Op as IrOp, Result,
};
use wavelift_isa::{Code, Features, Opcode as Isa, Reg};
use wavelift_isel::{Abi, Known};
use wavelift_mir::{Function, Inst, Modifiers, Op, Opcode, Operand, Ty};
use wavelift_regalloc::Usage;

use self::arguments::Arguments;
use self::inputs::Source;
use self::lds::Lds;
use crate::Amdgpu;
use crate::machine::{phys, target_opcode};
use crate::pseudo::Pseudo;

type Builder<'a> = wavelift_isel::Builder<'a, Amdgpu>;

/// The null pointer of the 32-bit address spaces, in which zero is an ordinary address.
const SEGMENT_NULL: Operand = Operand::imm(u32::MAX as u64);

/// What one kernel asks of the hardware and the runtime. It is filled in as the kernel is compiled.
pub struct KernelAbi<'a> {
    module: &'a Module,
    source: &'a ir::Function,
    machine: &'a Amdgpu,
    arguments: Arguments,
    lds: Lds,
    /// The registers that the code reads at its start, each with the copy that reads it.
    entry_values: SmallVec<[(Source, Operand, Inst); 8]>,
    inputs: Inputs,
    last_workitem_axis: u8,
}

impl<'a> KernelAbi<'a> {
    /// Lays out the arguments and the LDS of the prepared kernel `source`.
    pub fn new(module: &'a Module, source: &'a ir::Function, machine: &'a Amdgpu) -> Result<Self> {
        let mut lds = Lds::default();
        let mut last_workitem_axis = 0;
        let has_lds = module.globals.values().any(|global| global.space == AddressSpace::LOCAL);
        for &inst in source.blocks().flat_map(|block| source.insts(block)) {
            match source.op(inst) {
                IrOp::Intrinsic(Intrinsic::WorkitemIdY) => last_workitem_axis = last_workitem_axis.max(1),
                IrOp::Intrinsic(Intrinsic::WorkitemIdZ) => last_workitem_axis = 2,
                _ if has_lds => lds.note_operands(module, source, inst),
                _ => {}
            }
        }
        lds.lay_out(module, machine)?;
        let arguments = Arguments::new(module, source)?;
        let (entry_values, inputs) = Default::default();
        Ok(Self { module, source, machine, arguments, lds, entry_values, inputs, last_workitem_axis })
    }

    /// The description of the finished kernel.
    pub fn describe(self, function: &Function, code: &Code, usage: Usage) -> Kernel {
        let attributes = &self.source.attributes;
        let denormals = |mode: ir::Denormals| {
            let keeps = |mode| matches!(mode, DenormalMode::Ieee | DenormalMode::Dynamic);
            match (keeps(mode.input), keeps(mode.output)) {
                (true, true) => Denormals::Keep,
                (true, false) => Denormals::FlushResults,
                (false, true) => Denormals::FlushOperands,
                (false, false) => Denormals::Flush,
            }
        };
        let (kernarg_bytes, kernarg_align, arguments) =
            self.arguments.finish(attributes, self.machine, self.lds.is_dynamic());
        Kernel {
            inputs: self.inputs,
            last_workitem_axis: self.last_workitem_axis,
            registers: RegisterUse::of(code),
            lds_bytes: self.lds.bytes(),
            scratch_bytes: function.frame_size().next_multiple_of(4),
            dynamic_stack: false,
            float_mode: FloatMode {
                denormals_32: denormals(attributes.denormals_f32),
                denormals_16_64: denormals(attributes.denormals),
                ieee: attributes.ieee_mode.unwrap_or(true),
                dx10_clamp: attributes.dx10_clamp.unwrap_or(true),
            },
            sgpr_spills: usage.scalar_spills,
            vgpr_spills: usage.vector_spills,
            max_workgroup_size: attributes.max_workgroup_size(),
            required_workgroup_size: attributes.required_workgroup_size,
            kernarg_bytes,
            kernarg_align,
            arguments,
        }
    }

    /// The address of a byte of the argument segment.
    fn kernarg_address(&mut self, b: &mut Builder, offset: u32) -> Operand {
        let segment = self.entry_value(b, Source::Sgprs(Input::KernargSegmentPtr));
        b.op(Op::Add, Ty::I64, [segment, offset.into()])
    }

    /// The high dword of the flat addresses that reach `space`.
    fn aperture(&mut self, b: &mut Builder, space: AddressSpace) -> Operand {
        let (register, hidden) = match space {
            AddressSpace::LOCAL => (Reg::SHARED_BASE, Hidden::SharedBase),
            _ => (Reg::PRIVATE_BASE, Hidden::PrivateBase),
        };
        if self.machine.has(Features::GFX9_PLUS) {
            // The register gives the aperture only when it is read whole.
            let base = b.new_tuple(2, false);
            b.push(target_opcode(Isa::S_MOV_B64), Modifiers::default(), &[base], &[phys(register).into()]);
            return base.slice(1, 1);
        }
        let offset = self.arguments.hidden_base() + hidden.offset();
        self.load_kernarg(b, offset, Ty::I32)
    }
}

impl Abi<Amdgpu> for KernelAbi<'_> {
    fn parameter(&mut self, b: &mut Builder, index: usize, dwords: &mut Vec<Operand>) -> Result<()> {
        self.read_argument(b, index, dwords);
        Ok(())
    }

    fn global_address(&mut self, b: &mut Builder, id: GlobalId, offset: i64) -> Result<Operand> {
        let global = &self.module.globals[id];
        match global.space {
            AddressSpace::LOCAL => Ok(self.lds.address(id).wrapping_add(offset as u32).into()),
            AddressSpace::FLAT | AddressSpace::GLOBAL | AddressSpace::CONSTANT => {
                let address = b.new_tuple(2, false);
                let symbol = Operand::Global(id.as_u32(), 0);
                b.push(
                    Opcode::Target(Pseudo::GLOBAL_ADDRESS as u16),
                    Modifiers::default(),
                    &[address],
                    &[symbol],
                );
                Ok(b.op(Op::Add, Ty::I64, [address, Operand::imm(offset as u64)]))
            }
            space => Err(Error::unsupported(format!(
                "`{}` is in address space {}, which is not supported",
                global.name, space.0
            ))),
        }
    }

    /// A kernel's frame starts at private address zero.
    fn stack_object(&mut self, b: &mut Builder, size: u32, align: ir::Align) -> Result<Operand> {
        let slot = b.function.add_slot(size.max(1), u32::try_from(align.bytes()).unwrap_or(1 << 31));
        limits::check_frame(self.machine, b.function)?;
        Ok(b.function.slots[slot].offset.into())
    }

    fn cast_pointer(
        &mut self,
        b: &mut Builder,
        pointer: Operand,
        from: AddressSpace,
        to: AddressSpace,
    ) -> Result<Operand> {
        use AddressSpace as Space;
        let is_wide = |space| matches!(space, Space::FLAT | Space::GLOBAL | Space::CONSTANT);
        match (from, to) {
            _ if is_wide(from) && is_wide(to) => Ok(pointer),
            (Space::FLAT, Space::LOCAL | Space::PRIVATE) => {
                let is_null = b.op(Op::IEq, Ty::I64, [pointer, 0.into()]);
                Ok(b.op(Op::Select, Ty::I32, [is_null, SEGMENT_NULL, b.dword(pointer, 0)]))
            }
            (Space::LOCAL | Space::PRIVATE, Space::FLAT) if self.machine.has(Features::GFX7_PLUS) => {
                if from == Space::PRIVATE && self.machine.has(Features::BUFFER_SCRATCH) {
                    self.inputs.insert(Input::FlatScratchInit);
                }
                let aperture = self.aperture(b, from);
                let (flat, is_null) =
                    (b.pair(pointer, aperture), b.op(Op::IEq, Ty::I32, [pointer, SEGMENT_NULL]));
                Ok(b.op(Op::Select, Ty::I64, [is_null, 0.into(), flat]))
            }
            _ => {
                let processor = self.machine.target.processor().name();
                Err(Error::unsupported(format!(
                    "`addrspacecast` from address space {} to {} is not supported for {processor}",
                    from.0, to.0
                )))
            }
        }
    }

    fn query(&mut self, b: &mut Builder, intrinsic: Intrinsic, args: &[Operand]) -> Option<Operand> {
        use Intrinsic::*;
        Some(match intrinsic {
            WorkitemIdX | WorkitemIdY | WorkitemIdZ => {
                self.workitem_id(b, intrinsic as usize - WorkitemIdX as usize)
            }
            WorkgroupIdX | WorkgroupIdY | WorkgroupIdZ => {
                self.workgroup_id(b, intrinsic as usize - WorkgroupIdX as usize)
            }
            DispatchPtr | KernargSegmentPtr => {
                let input =
                    if intrinsic == DispatchPtr { Input::DispatchPtr } else { Input::KernargSegmentPtr };
                let pointer = self.entry_value(b, Source::Sgprs(input));
                b.assume(pointer, Known { maybe: !3, ..Known::default() })
            }
            ImplicitArgPtr => {
                let offset = self.arguments.hidden_base();
                self.kernarg_address(b, offset)
            }
            IsShared | IsPrivate if self.machine.has(Features::GFX7_PLUS) => {
                let space = if intrinsic == IsShared { AddressSpace::LOCAL } else { AddressSpace::PRIVATE };
                let aperture = self.aperture(b, space);
                b.op(Op::IEq, Ty::I32, [b.dword(args[0], 1), aperture])
            }
            _ => return None,
        })
    }
}
