//! The rules that are particular to exports, interpolation and images.

use super::modifiers::allow;
use super::{Subject, require};
use crate::{
    Attribute, Control, ExportFlags, ExportTarget, Features, Flags, Format, Image, ImageFlags, Operand,
    Problem, Role, Sampling, Scattered,
};

impl Subject<'_> {
    /// Checks an immediate operand of an export or an interpolation.
    pub(super) fn is_valid_field(&self, role: Role, bits: u64) -> bool {
        match (self.format, role) {
            (Format::Export, _) => u8::try_from(bits).is_ok_and(|n| ExportTarget(n).exists(self.target)),
            _ if !self.info.has(Flags::ATTRIBUTE) => true,
            (_, Role::Immediate) => bits < 512 && Attribute::unpack(bits as u16).index <= Attribute::LAST,
            _ => bits < 3,
        }
    }

    pub(super) fn check_export(&self, flags: ExportFlags) -> Result<(), Problem> {
        allow(self.format == Format::Export, "done")?;
        let has_two_sources = self.inst.operands[3..] == [Operand::Off; 2];
        allow(has_two_sources || !flags.contains(ExportFlags::COMPRESSED), "compr")
    }

    pub(super) fn check_scattered(&self, index: usize, address: Scattered) -> Result<(), Problem> {
        let (at, target, count) = (index as u8, self.target, address.numbers().len());
        let is_address = self.info.format == Format::Image && self.info.specs[index].role == Role::Address;
        require(is_address && target.has(Features::GFX10_PLUS) && count > 1, Problem::WrongKind(at))?;
        require(count == self.inst.operand_dwords(target, index).into(), Problem::WrongSize(at))?;
        let last = target.scattered_addresses(self.format == Format::Sample) - 1;
        let is_reachable = count <= last || address.run_from(last).is_some();
        require(is_reachable && (count <= 5 || target.has(Features::GFX10_3_PLUS)), Problem::OutOfRange(at))
    }

    pub(super) fn check_image(&self, image: Image) -> Result<(), Problem> {
        let (info, target) = (self.info, self.target);
        let has = |flag| image.flags.contains(flag);
        let is_atomic = info.has(Flags::ATOMIC);
        let dmask_fits = match image.dmask {
            dmask if is_atomic && info.has(Flags::SWAPS_IF_EQUAL) => dmask == 3 || dmask == 15,
            dmask if is_atomic => dmask == 1 || dmask == 3,
            dmask if info.sampling.contains(Sampling::GATHER) => dmask.count_ones() == 1,
            _ => true,
        };
        allow(info.format == Format::Image && dmask_fits, "dmask")?;
        allow(image.dim.is_multisampled() || !info.has(Flags::MULTISAMPLE), "dim")?;
        let is_filtered = info.sampling.contains(Sampling::SAMPLER)
            || info.sampling.contains(Sampling::LEVEL | Sampling::COORDINATES);
        allow(!image.dim.is_multisampled() || !is_filtered, "dim")?;
        // LLVM's assembler has no such form.
        let gathers_halves =
            has(ImageFlags::D16) && info.sampling.contains(Sampling::SAMPLER | Sampling::GATHER);
        allow(!gathers_halves || !has(ImageFlags::TFE) || target.has(Features::UNPACKED_D16), "tfe")?;
        allow(!has(ImageFlags::A16) || target.has(Features::GFX9_PLUS), "a16")?;
        let converts = !is_atomic && !info.has(Flags::QUERY);
        allow(!has(ImageFlags::D16) || converts && target.has(Features::GFX8_PLUS), "d16")?;
        allow(!image.has_status() || !info.has(Flags::STORE), "tfe")?;
        allow(!has(ImageFlags::TFE) || target.has(Features::NOT_CDNA2_PLUS), "tfe")
    }

    pub(super) fn check_formatted(&self, format: u8, tfe: bool) -> Result<(), Problem> {
        let info = self.info;
        allow(info.has(Flags::FORMATTED) && (format == 0 || info.has(Flags::TYPED)), "format")?;
        let can_fail = info.has(Flags::LOAD) && !info.has(Flags::TYPED);
        allow(!tfe || can_fail && self.target.has(Features::NOT_CDNA2_PLUS), "tfe")
    }

    /// An image instruction has no plain form.
    pub(super) fn lacks_image_control(&self) -> bool {
        self.info.format == Format::Image && !matches!(self.inst.modifiers.control, Control::Image(_))
    }
}
