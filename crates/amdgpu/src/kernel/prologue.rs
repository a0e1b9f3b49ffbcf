//! What a kernel does before its own code: it sets up scratch memory.

use wavelift_emit::{InitialSgprs, Input};
use wavelift_ir::Result;
use wavelift_isa::{Code, Features, HwReg, Inst, Opcode as Isa, Operand, Reg};

use super::Kernel;
use crate::Amdgpu;
use crate::frame::Frame;

impl Kernel {
    /// Appends what a kernel with this frame needs to `code`.
    pub(super) fn set_up(&mut self, machine: &Amdgpu, frame: &Frame, code: &mut Code) -> Result<()> {
        let target = &machine.target;
        let mut push = |opcode, operands: &[Operand]| code.push(Inst::new(opcode, operands));
        if !frame.uses_scratch() {
            return Ok(());
        }
        self.inputs.insert(Input::PrivateSegmentWaveOffset);
        let layout = InitialSgprs::new(target, self.inputs);
        let Some(wave_offset) = layout.get(Input::PrivateSegmentWaveOffset) else { return Ok(()) };
        let halves = |pair: Reg| [0, 1].map(|at| Operand::from(pair.part(at, 1)));
        let mut add_wave_offset = |[low, high]: [Operand; 2], [from_low, from_high]: [Operand; 2]| {
            push(Isa::S_ADD_U32, &[low, from_low, wave_offset.into()]);
            push(Isa::S_ADDC_U32, &[high, from_high, Operand::Imm(0)]);
        };
        if let Some(descriptor) = layout.get(Input::PrivateSegmentBuffer) {
            add_wave_offset(halves(descriptor), halves(descriptor));
        }
        let Some([low, high]) = layout.get(Input::FlatScratchInit).map(halves) else { return Ok(()) };
        if target.has(Features::GFX10_PLUS) {
            add_wave_offset([low, high], [low, high]);
            push(Isa::S_SETREG_B32, &[low, Operand::Imm(HwReg::whole(HwReg::FLAT_SCRATCH_LO).pack().into())]);
            push(
                Isa::S_SETREG_B32,
                &[high, Operand::Imm(HwReg::whole(HwReg::FLAT_SCRATCH_HI).pack().into())],
            );
        } else if target.has(Features::GFX9_PLUS) {
            add_wave_offset(halves(Reg::FLAT_SCRATCH), [low, high]);
        } else {
            // Here the pair is an offset in units of 256 bytes and a size, in the opposite order.
            push(Isa::S_MOV_B32, &[Reg::FLAT_SCRATCH_LO.into(), high]);
            push(Isa::S_ADD_U32, &[low, low, wave_offset.into()]);
            push(Isa::S_LSHR_B32, &[Reg::FLAT_SCRATCH_HI.into(), low, Operand::Imm(8)]);
        }
        Ok(())
    }
}
