//! Lays out and links a relocatable object, as graphics drivers do with a shader.

use object::read::elf::{Rel, Rela, SectionHeader, SectionTable, Sym};
use object::{LittleEndian as Le, SectionIndex, SymbolIndex, elf};

use super::elf::{Header, Image, MAX_IMAGE_SIZE, imported, malformed, relocation_kind, require};
use crate::error::LoadError;
use crate::memory::IMAGE_BASE;
use crate::value::sign_extend;

/// The section number of LDS variables, whose value is their alignment.
const SHN_AMDGPU_LDS: u16 = 0xff00;
/// No code comes before this, so that all of it shares the high half of its address.
const FIRST_ADDRESS: usize = 4096;

/// An object whose sections have been given addresses.
pub(super) struct Layout {
    pub image: Image,
    /// By section.
    pub addresses: Vec<u64>,
}

pub(super) fn link(sections: &SectionTable<'_, Header>, file: &[u8]) -> Result<Layout, LoadError> {
    let mut layout = Layout::new(sections, file)?;
    let table = sections.symbols(Le, file, elf::SHT_SYMTAB).map_err(malformed)?;
    let mut lds_bytes = 0u64;
    let mut values = Vec::new();
    for symbol in table.iter() {
        values.push(match symbol.st_shndx(Le) {
            elf::SHN_UNDEF => imported(table.symbol_name(Le, symbol).map_err(malformed)?),
            elf::SHN_ABS => Ok(symbol.st_value(Le)),
            SHN_AMDGPU_LDS => {
                let start =
                    lds_bytes.checked_next_multiple_of(symbol.st_value(Le).max(1)).unwrap_or(u64::MAX);
                lds_bytes = start.saturating_add(symbol.st_size(Le));
                Ok(start)
            }
            section => Ok(IMAGE_BASE.wrapping_add(layout.address(section.into(), symbol.st_value(Le)))),
        });
    }
    for section in sections.iter() {
        let target = SectionIndex(section.sh_info(Le) as usize);
        if !sections.section(target).is_ok_and(is_loaded) {
            continue;
        }
        let with = section.rela(Le, file).map_err(malformed)?.map_or(&[][..], |(table, _)| table).iter();
        let with = with
            .map(|it| (it.r_offset(Le), it.r_type(Le, false), it.r_sym(Le, false), Some(it.r_addend(Le))));
        let without = section.rel(Le, file).map_err(malformed)?.map_or(&[][..], |(table, _)| table).iter();
        let without = without.map(|it| (it.r_offset(Le), it.r_type(Le), it.r_sym(Le), None));
        for (offset, kind, symbol, addend) in with.chain(without) {
            table.symbol(SymbolIndex(symbol as usize)).map_err(malformed)?;
            layout.relocate(
                layout.address(target.0, offset),
                kind,
                values[symbol as usize].clone()?,
                addend,
            )?;
        }
    }
    Ok(layout)
}

fn is_loaded(section: &elf::SectionHeader64<Le>) -> bool {
    section.sh_flags(Le) & u64::from(elf::SHF_ALLOC) != 0
}

impl Layout {
    fn new(sections: &SectionTable<'_, Header>, file: &[u8]) -> Result<Self, LoadError> {
        let mut image = Image { bytes: vec![0; FIRST_ADDRESS], code: Vec::new(), writable_from: u64::MAX };
        let mut addresses = vec![0; sections.len()];
        let mut loaded: Vec<_> = sections.iter().enumerate().filter(|(_, it)| is_loaded(it)).collect();
        let has = |section: &elf::SectionHeader64<Le>, flag: u32| section.sh_flags(Le) & u64::from(flag) != 0;
        loaded.sort_by_key(|(_, section)| has(section, elf::SHF_WRITE));
        for (index, section) in loaded {
            let start =
                (image.bytes.len() as u64).next_multiple_of(section.sh_addralign(Le).clamp(1, 1 << 16));
            let end = start.saturating_add(section.sh_size(Le));
            require(end <= MAX_IMAGE_SIZE, "its sections need more than 1 GiB")?;
            image.bytes.resize(start as usize, 0);
            image.bytes.extend(section.data(Le, file).map_err(malformed)?);
            image.bytes.resize(end as usize, 0);
            addresses[index] = start;
            if has(section, elf::SHF_EXECINSTR) {
                image.code.push(start..end);
            }
            if has(section, elf::SHF_WRITE) {
                image.writable_from = image.writable_from.min(start);
            }
        }
        Ok(Self { image, addresses })
    }

    fn address(&self, section: usize, offset: u64) -> u64 {
        self.addresses.get(section).copied().unwrap_or(0).wrapping_add(offset)
    }

    /// Applies one relocation. Without an `addend`, the place holds it.
    fn relocate(&mut self, at: u64, kind: u32, mut value: u64, addend: Option<i64>) -> Result<(), LoadError> {
        let kind = relocation_kind(kind)?;
        let bytes = &mut self.image.bytes;
        if kind.through_table {
            bytes.resize(bytes.len().next_multiple_of(8), 0);
            bytes.extend(value.to_le_bytes());
            value = IMAGE_BASE + bytes.len() as u64 - 8;
        }
        let place = kind.place(bytes, at)?;
        let stored = place.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte));
        let addend = addend.unwrap_or(sign_extend(stored, 8 * place.len() as u32));
        let origin = if kind.relative { IMAGE_BASE + at } else { 0 };
        kind.store(place, value.wrapping_add_signed(addend).wrapping_sub(origin));
        Ok(())
    }
}
