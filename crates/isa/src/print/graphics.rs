//! Prints what is particular to exports, interpolation and images.

use super::Printer;
use crate::{
    Attribute, Control, ExportFlags, ExportTarget, Features, Format, Image, ImageFlags, Opcode, Operand, Reg,
    Role, Scattered,
};

const DIMS: [&str; 8] = ["1D", "2D", "3D", "CUBE", "1D_ARRAY", "2D_ARRAY", "2D_MSAA", "2D_MSAA_ARRAY"];

impl Printer<'_> {
    fn immediate(&self) -> u16 {
        self.inst.operand(Role::Immediate).imm().unwrap_or(0) as u16
    }

    fn words<const N: usize>(&mut self, words: [(bool, &str); N]) {
        for (_, word) in words.into_iter().filter(|word| word.0) {
            put!(self.out, " {word}");
        }
    }

    /// Everything after an export's mnemonic.
    pub(super) fn export(&mut self) {
        let flags = match self.inst.modifiers.control {
            Control::Export(flags) => flags,
            _ => ExportFlags::empty(),
        };
        let compressed = flags.contains(ExportFlags::COMPRESSED);
        let target = ExportTarget(self.immediate() as u8);
        put!(self.out, " {target}");
        for channel in 0..4 {
            self.out.push_str(if channel == 0 { " " } else { ", " });
            let index = 1 + if compressed { channel / 2 } else { channel };
            self.operand(index, &self.inst.spec(index));
        }
        self.words([
            (flags.contains(ExportFlags::DONE), "done"),
            (compressed, "compr"),
            (flags.contains(ExportFlags::VALID_MASK), "vm"),
            (self.inst.opcode == Opcode::EXP_ROW, "row_en"),
        ]);
    }

    /// An immediate operand of an interpolation.
    pub(super) fn parameter(&mut self, role: Role, bits: u16) {
        let Attribute { index, channel, .. } = Attribute::unpack(bits);
        match role {
            Role::Immediate => put!(self.out, "attr{index}.{}", ["x", "y", "z", "w"][usize::from(channel)]),
            _ => self.out.push_str(["p10", "p20", "p0"].get(usize::from(bits)).unwrap_or(&"invalid_param")),
        }
    }

    pub(super) fn high_half_of_attribute(&mut self) {
        self.words([(Attribute::unpack(self.immediate()).high, "high")]);
    }

    pub(super) fn waits(&mut self, count: u8, skips_sources: bool) {
        match self.format {
            Format::Vinterp => put!(self.out, " wait_exp:{count}"),
            _ if self.target.has(Features::BEFORE_GFX12) => put!(self.out, " wait_vdst:{count}"),
            _ => put!(self.out, " wait_va_vdst:{count} wait_vm_vsrc:{}", u8::from(skips_sources)),
        }
    }

    /// The data or the address of an image instruction, if its spelling is not that of its registers.
    pub(super) fn image_operand(&mut self, image: Image, role: Role, operand: Operand) -> bool {
        match (role, operand) {
            // The assembler counts no register for `lwe`, or for the bugs of 16-bit data.
            (Role::Dst | Role::Data, Operand::Reg(reg)) => {
                let status = u8::from(image.flags.contains(ImageFlags::TFE));
                put!(self.out, "{}", reg.resized(image.channel_dwords(self.info, self.target) + status));
            }
            (Role::Address, Operand::Reg(reg))
                if reg.dwords() > 1 && self.target.has(Features::GFX12_PLUS) =>
            {
                self.scattered(Scattered::new((0..reg.dwords()).map(|i| reg.part(i, 1).number() as u8)));
            }
            _ => return false,
        }
        true
    }

    pub(super) fn scattered(&mut self, address: Scattered) {
        let last = self.target.scattered_addresses(self.format == Format::Sample) - 1;
        let regs: Vec<Reg> = address.regs().take(last).chain(address.run_from(last)).collect();
        for (i, reg) in regs.into_iter().enumerate() {
            put!(self.out, "{}{reg}", if i == 0 { "[" } else { ", " });
        }
        self.out.push(']');
    }

    /// The modifiers of an image instruction that come before the cache policy.
    pub(super) fn image_shape(&mut self, image: Image) {
        put!(self.out, " dmask:{:#x}", image.dmask);
        if self.target.has(Features::GFX10_PLUS) {
            put!(self.out, " dim:SQ_RSRC_IMG_{}", DIMS[image.dim as usize]);
        }
        self.words([(image.flags.contains(ImageFlags::UNORM), "unorm")]);
    }

    /// Those that come after it.
    pub(super) fn image_options(&mut self, image: Image) {
        let has = |flag| image.flags.contains(flag);
        self.words([
            (has(ImageFlags::A16), "a16"),
            (has(ImageFlags::TFE), "tfe"),
            (has(ImageFlags::LWE), "lwe"),
            (image.dim.is_layered() && self.target.has(Features::BEFORE_GFX10), "da"),
            (has(ImageFlags::D16), "d16"),
        ]);
    }
}
