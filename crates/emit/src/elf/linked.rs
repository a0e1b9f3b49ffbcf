//! The linked code object: three segments from address 0, with only absolute addresses left to the loader.

use object::elf::{self, Rela64};
use object::{LittleEndian as Le, bytes_of_slice};
use wavelift_isa::SymbolKind::*;

use super::symbols::{self, SYMBOL_BYTES, Symbols};
use super::writer::{self, Header, RELOCATION_BYTES, Writer};
use super::{Locations, R_AMDGPU_ABS64, R_AMDGPU_RELATIVE64, hash};
use crate::image::{Image, Relocation, RelocationKind, Section};
use crate::{Error, Problem};

const PAGE_BYTES: u64 = 0x1000;
const DYNAMIC_ENTRY_BYTES: usize = 16;

pub(super) fn write(image: &Image) -> Result<Vec<u8>, Error> {
    let mut entries = symbols::entries(image, true);
    let locals = Symbols(&entries).local_count();
    hash::sort(&mut entries[locals..]);
    let exported = Symbols(&entries[locals..]);
    let mut linker = Linker::new(image, exported);

    let has_text = image.section(Section::Text).size > 0;
    let segment_count = 3 + usize::from(has_text) + usize::from(image.program.has_metadata());
    let mut writer = Writer::new(image, segment_count);
    let mut segments = Vec::with_capacity(segment_count);
    // Each segment's addresses lie a page further from its offsets, so that no two share a page.
    let page = image.sections.iter().map(|section| section.align).fold(PAGE_BYTES, u64::max);
    let mut load = |writer: &mut Writer, flags, first| {
        segments.push(writer.segment(elf::PT_LOAD, elf::PF_R | flags, page, first, writer.next_index() - 1));
        writer.bias = writer.bias.map(|bias| bias + page);
    };

    writer.bias = Some(0);
    let note = writer.note(image.program);
    let tables = Tables::reserve(&mut writer, exported, linker.loader_relocation_count());
    writer.contents(image, Section::Rodata, &mut linker.locations);
    load(&mut writer, 0, 0);

    if has_text {
        writer.contents(image, Section::Text, &mut linker.locations);
        load(&mut writer, elf::PF_X, linker.locations[Section::Text as usize].0);
    }

    let dynamic = tables.write_dynamic(&mut writer);
    if !linker.slots.is_empty() {
        let header = Header::new(".got", elf::SHT_PROGBITS, elf::SHF_ALLOC | elf::SHF_WRITE, 8);
        let got = writer.reserve(header, 8 * linker.slots.len());
        linker.got = writer.header(got).address;
    }
    writer.contents(image, Section::Data, &mut linker.locations);
    writer.contents(image, Section::Bss, &mut linker.locations);
    load(&mut writer, elf::PF_W, dynamic);
    segments.push(writer.segment(elf::PT_DYNAMIC, elf::PF_R | elf::PF_W, 8, dynamic, dynamic));
    segments.extend(note.map(|note| writer.segment(elf::PT_NOTE, elf::PF_R, 4, note, note)));

    let left = linker.relocate(&mut writer)?;
    if let Some(relocations) = tables.relocations {
        writer.patch(relocations, 0, bytes_of_slice(&left));
    }
    exported.fill(&mut writer, tables.symbols, &linker.locations);
    writer.bias = None;
    writer.config(image.program);
    writer.comment();
    Symbols(&entries).write(&mut writer, &linker.locations);
    Ok(writer.finish(image.program, elf::ET_DYN, &segments))
}

/// The indices of the sections that `.dynamic` points to.
struct Tables {
    symbols: u16,
    gnu_hash: u16,
    hash: u16,
    relocations: Option<u16>,
}

impl Tables {
    fn reserve(writer: &mut Writer, exported: Symbols, relocations: usize) -> Self {
        let symbols = exported.reserve(writer, true);
        let header =
            |name, kind, align| Header { link: symbols, ..Header::new(name, kind, elf::SHF_ALLOC, align) };
        let gnu_hash =
            writer.section(header(".gnu.hash", elf::SHT_GNU_HASH, 8), |out| hash::gnu(exported.0, out));
        let hash_header = Header { entry_size: 4, ..header(".hash", elf::SHT_HASH, 4) };
        let hash = writer.section(hash_header, |out| hash::system_v(exported.0, out));
        let relocations = (relocations > 0).then(|| {
            writer.reserve(
                Header::relocations(".rela.dyn", elf::SHF_ALLOC, symbols),
                relocations * RELOCATION_BYTES,
            )
        });
        Self { symbols, gnu_hash, hash, relocations }
    }

    fn write_dynamic(&self, writer: &mut Writer) -> u16 {
        let names = writer.header(self.symbols).link;
        let relocations = self.relocations.map(|index| writer.header(index)).map(|table| {
            [
                (elf::DT_RELA, table.address),
                (elf::DT_RELASZ, table.size),
                (elf::DT_RELAENT, RELOCATION_BYTES as u64),
            ]
        });
        let always = [
            (elf::DT_SYMTAB, writer.header(self.symbols).address),
            (elf::DT_SYMENT, SYMBOL_BYTES as u64),
            (elf::DT_STRTAB, writer.header(names).address),
            (elf::DT_STRSZ, writer.header(names).size),
            (elf::DT_GNU_HASH, writer.header(self.gnu_hash).address),
            (elf::DT_HASH, writer.header(self.hash).address),
            (elf::DT_NULL, 0),
        ];
        let header = Header::new(".dynamic", elf::SHT_DYNAMIC, elf::SHF_ALLOC | elf::SHF_WRITE, 8);
        writer.section(Header { link: names, entry_size: DYNAMIC_ENTRY_BYTES, ..header }, |out| {
            for (tag, value) in relocations.into_iter().flatten().chain(always) {
                out.extend([u64::from(tag), value].into_iter().flat_map(u64::to_le_bytes));
            }
        })
    }
}

/// Resolves relocations, or passes them on to the loader.
struct Linker<'a> {
    image: &'a Image<'a>,
    locations: Locations,
    /// The index in `.dynsym` of each symbol, or 0.
    dynamic_indices: Vec<u32>,
    /// The symbols that have a slot in the global offset table, ascending.
    slots: Vec<u32>,
    got: u64,
}

impl<'a> Linker<'a> {
    fn new(image: &'a Image, exported: Symbols) -> Self {
        let uses_slot =
            |at: &&Relocation| matches!(at.kind, RelocationKind::Literal(GotPcRel32Lo | GotPcRel32Hi));
        let in_text = image.section(Section::Text).relocations.iter();
        let mut slots: Vec<u32> = in_text.filter(uses_slot).map(|at| at.symbol).collect();
        slots.sort_unstable();
        slots.dedup();
        let dynamic_indices = exported.indices(image.places.len());
        Self { image, locations: Locations::default(), dynamic_indices, slots, got: 0 }
    }

    fn loader_relocation_count(&self) -> usize {
        let is_absolute = |at: &&Relocation| {
            matches!(at.kind, RelocationKind::Address | RelocationKind::Literal(Abs32Lo | Abs32Hi))
        };
        let all = self.image.sections.iter().flat_map(|section| &section.relocations);
        self.slots.len() + all.filter(is_absolute).count()
    }

    fn address(&self, symbol: u32) -> Option<u64> {
        self.image.places[symbol as usize]
            .map(|place| self.locations[place.section as usize].1 + place.offset)
    }

    /// The relocation by which the loader stores a symbol's address at `site`.
    fn pointer(&self, site: u64, symbol: u32, addend: i64) -> Rela64<Le> {
        match self.address(symbol) {
            Some(address) => {
                writer::relocation(site, 0, R_AMDGPU_RELATIVE64, addend.wrapping_add(address as i64))
            }
            None => writer::relocation(site, self.dynamic_indices[symbol as usize], R_AMDGPU_ABS64, addend),
        }
    }

    /// Patches in every distance, and returns the relocations that are left for the loader.
    fn relocate(&self, writer: &mut Writer) -> Result<Vec<Rela64<Le>>, Error> {
        let slots = self.slots.iter().zip((self.got..).step_by(8));
        let mut left: Vec<_> = slots.map(|(&symbol, site)| self.pointer(site, symbol, 0)).collect();
        for section in Section::ALL {
            let (index, base) = self.locations[section as usize];
            for at in &self.image.section(section).relocations {
                let fault =
                    |what| Problem::Malformed(what).of(&self.image.program.symbols[at.symbol as usize].name);
                let site = base + at.offset;
                let (destination, bytes) = match at.kind {
                    RelocationKind::Address => {
                        left.push(self.pointer(site, at.symbol, at.addend));
                        continue;
                    }
                    RelocationKind::Literal(Abs32Lo | Abs32Hi) => {
                        let symbol = match self.dynamic_indices[at.symbol as usize] {
                            0 => return Err(fault("an absolute reference, but is not exported")),
                            symbol => symbol,
                        };
                        left.push(writer::relocation(site, symbol, at.kind.elf_type(), at.addend));
                        continue;
                    }
                    RelocationKind::Distance => (self.address(at.symbol), 0..8),
                    RelocationKind::Literal(Rel32Lo) => (self.address(at.symbol), 0..4),
                    RelocationKind::Literal(Rel32Hi) => (self.address(at.symbol), 4..8),
                    RelocationKind::Literal(GotPcRel32Lo) => (self.slot(at.symbol), 0..4),
                    RelocationKind::Literal(GotPcRel32Hi) => (self.slot(at.symbol), 4..8),
                };
                let destination =
                    destination.ok_or_else(|| fault("a relative reference, but no definition"))?;
                let distance = destination.wrapping_add_signed(at.addend).wrapping_sub(site);
                writer.patch(index, at.offset, &distance.to_le_bytes()[bytes]);
            }
        }
        Ok(left)
    }

    fn slot(&self, symbol: u32) -> Option<u64> {
        self.slots.binary_search(&symbol).ok().map(|slot| self.got + 8 * slot as u64)
    }
}
