//! The end of a wave whose lanes have all been killed.

use wavelift_isa::{Control, ExportFlags, Features, Inst, Modifiers, Opcode as Isa, Operand};

use super::{Writer, physical};

impl Writer<'_> {
    /// The last export of a pixel shader, to `target`, for no pixel.
    pub(super) fn empty_export(&mut self, target: u64) {
        self.push(self.machine.mask_ops().mov, &[physical(self.machine.exec()), Operand::Imm(0)]);
        let mut flags = ExportFlags::DONE;
        flags.set(ExportFlags::VALID_MASK, self.target.has(Features::BEFORE_GFX11));
        let export = Inst::new(
            Isa::EXP,
            &[Operand::Imm(target), Operand::Off, Operand::Off, Operand::Off, Operand::Off],
        );
        let modifiers = Modifiers { control: Control::Export(flags), ..Modifiers::NONE };
        self.with_state(export.with_modifiers(modifiers), None);
    }
}
