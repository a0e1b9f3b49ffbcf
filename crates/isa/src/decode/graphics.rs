//! Reads what is particular to exports, interpolation, images and formatted buffers.

use super::Reader;
use crate::encode::{EXPORT_FIELDS, IMAGE_FIELDS, status_field};
use crate::fields::Field;
use crate::{
    Control, DecodeError, Dim, ExportFlags, Features, Flags, Format, Image, Operand, OperandSpec, Scattered,
};

impl Reader<'_> {
    /// The flags whose fields are set.
    fn flags<F: FromIterator<F> + Copy>(&mut self, fields: &[(F, Field)]) -> F {
        fields.iter().filter(|&&(_, field)| self.fields.take(field) != 0).map(|&(flag, _)| flag).collect()
    }

    pub(super) fn graphics_control(&mut self) -> Control {
        let (info, target) = (self.inst.info(), &self.decoder.target);
        let unless_plain = |control, is_plain| if is_plain { Control::None } else { control };
        match info.format {
            Format::Image => {
                let shapes =
                    if target.has(Features::GFX10_PLUS) { &Dim::ALL[..] } else { &[Dim::D1, Dim::D1Array] };
                let dim = shapes[usize::from(self.byte(Field::Dim))];
                Control::Image(Image {
                    dmask: self.byte(Field::Channels),
                    dim,
                    flags: self.flags(&IMAGE_FIELDS),
                })
            }
            Format::Buffer if info.has(Flags::FORMATTED) => {
                let (format, tfe) = (self.byte(Field::DataFormat), self.byte(status_field(target)) != 0);
                unless_plain(Control::Formatted { format, tfe }, format == 0 && !tfe)
            }
            Format::Export => {
                let flags = self.flags(&EXPORT_FIELDS);
                unless_plain(Control::Export(flags), flags.is_empty())
            }
            Format::Vinterp | Format::LdsDirect => {
                let (count, skips_sources) =
                    (self.byte(Field::WaitCount), self.byte(Field::SkipsSources) != 0);
                unless_plain(Control::Waits { count, skips_sources }, count == 0 && !skips_sources)
            }
            _ => Control::None,
        }
    }

    /// A bit for each operand that an export has. What the fields of the others hold means nothing.
    pub(super) fn export_channels(&mut self) -> u8 {
        let mut enabled = self.byte(Field::Channels);
        if matches!(self.inst.modifiers.control, Control::Export(flags) if flags.contains(ExportFlags::COMPRESSED))
        {
            enabled = u8::from(enabled & 3 != 0) | u8::from(enabled & 12 != 0) << 1;
        }
        for (channel, field) in
            [Field::Data, Field::Data1, Field::Data2, Field::Data3].into_iter().enumerate()
        {
            if enabled >> channel & 1 == 0 {
                self.fields.take(field);
            }
        }
        enabled << 1 | 1
    }

    pub(super) fn image_address(&mut self, index: usize, spec: &OperandSpec) -> Result<Operand, DecodeError> {
        let target = &self.decoder.target;
        let (first, extra) = (self.byte(Field::Address), usize::from(self.byte(Field::AddressWords)));
        let count = usize::from(self.inst.operand_dwords(target, index));
        let mut words = [self.fields.take(Field::MoreAddresses), 0, 0];
        if target.has(Features::BEFORE_GFX12) {
            if extra == 0 {
                return self.vector_register(index, spec, first, false);
            } else if extra != Scattered::extra_words(count, target) {
                return Err(self.bad_field());
            }
            words[..extra]
                .copy_from_slice(self.words.get(self.len..self.len + extra).ok_or(DecodeError::Truncated)?);
            self.len += extra;
        }
        let named = target.scattered_addresses(self.format == Format::Sample).min(count);
        let numbers = || [first].into_iter().chain(words.into_iter().flat_map(u32::to_le_bytes)).take(named);
        let last = numbers().last().unwrap_or(first);
        let following = (last..=u8::MAX).skip(1).take(count - named);
        let address = Scattered::new(numbers().chain(following));
        match address.run_from(0) {
            _ if address.numbers().len() != count => Err(self.bad_field()),
            Some(run) if extra == 0 => Ok(run.into()),
            _ => Ok(Operand::Scattered(address)),
        }
    }
}
