//! The relocatable object.

use object::elf::{self, Rel64};
use object::{LittleEndian as Le, U64, bytes_of};
use wavelift_isa::{Os, SymbolKind};

use super::Locations;
use super::symbols::{self, Entry, Symbols};
use super::writer::{self, Header, Writer};
use crate::Linkage;
use crate::image::{Image, Relocation, RelocationKind, Section};

/// The sections that can have relocations, and the names of their tables with and without addends.
const TABLES: [(Section, &str, &str); 3] = [
    (Section::Text, ".rela.text", ".rel.text"),
    (Section::Rodata, ".rela.rodata", ".rel.rodata"),
    (Section::Data, ".rela.data", ".rel.data"),
];

pub(super) fn write(image: &Image) -> Vec<u8> {
    let mut writer = Writer::new(image, 0);
    let mut locations = Locations::default();
    for section in [Section::Text, Section::Rodata, Section::Data, Section::Bss] {
        writer.contents(image, section, &mut locations);
    }
    writer.note(image.program);
    writer.config(image.program);
    writer.comment();

    let present = Section::ALL.into_iter().filter(|&section| locations[section as usize].0 != 0);
    let mut entries: Vec<_> = present.clone().map(Entry::section).collect();
    entries.extend(symbols::entries(image, false));
    let table = Symbols(&entries).write(&mut writer, &locations);
    let mut referents =
        Referents { image, symbols: Symbols(&entries).indices(image.places.len()), sections: [0; 4] };
    present.zip(1..).for_each(|(section, index)| referents.sections[section as usize] = index);

    for (section, with_addends, without) in TABLES {
        let (relocations, index) = (&image.section(section).relocations, locations[section as usize].0);
        if relocations.is_empty() {
            continue;
        }
        let header =
            Header { info: index.into(), ..Header::relocations(with_addends, elf::SHF_INFO_LINK, table) };
        let resolved = relocations.iter().map(|at| (at, referents.of(at)));
        if image.program.target.os() == Os::AmdHsa {
            writer.section(header, |out| {
                for (at, (symbol, addend)) in resolved {
                    out.extend_from_slice(bytes_of(&writer::relocation(
                        at.offset,
                        symbol,
                        at.kind.elf_type(),
                        addend,
                    )));
                }
            });
            continue;
        }
        // The other runtimes expect each addend in the place that is relocated.
        for (at, (_, addend)) in resolved.clone() {
            let width = if matches!(at.kind, RelocationKind::Literal(_)) { 4 } else { 8 };
            writer.patch(index, at.offset, &addend.to_le_bytes()[..width]);
        }
        let header =
            Header { name: without, kind: elf::SHT_REL, entry_size: size_of::<Rel64<Le>>(), ..header };
        writer.section(header, |out| {
            for (at, (symbol, _)) in resolved {
                let r_info = Rel64::r_info(Le, symbol, at.kind.elf_type());
                out.extend_from_slice(bytes_of(&Rel64 { r_offset: U64::new(Le, at.offset), r_info }));
            }
        });
    }
    writer.finish(image.program, elf::ET_REL, &[])
}

/// The indices in `.symtab` of what relocations refer to.
struct Referents<'a> {
    image: &'a Image<'a>,
    symbols: Vec<u32>,
    /// By [`Section`].
    sections: [u32; 4],
}

impl Referents<'_> {
    /// The symbol and addend of a relocation. As assemblers do, it reaches a local symbol through its section.
    fn of(&self, at: &Relocation) -> (u32, i64) {
        let symbol = at.symbol as usize;
        let uses_slot =
            matches!(at.kind, RelocationKind::Literal(SymbolKind::GotPcRel32Lo | SymbolKind::GotPcRel32Hi));
        let is_local = self.image.program.symbols[symbol].effective_linkage() == Linkage::Local;
        match self.image.places[symbol].filter(|_| is_local && !uses_slot) {
            Some(place) => {
                (self.sections[place.section as usize], at.addend.wrapping_add(place.offset as i64))
            }
            None => (self.symbols[symbol], at.addend),
        }
    }
}
