//! The symbols of an ELF file: the program's own, and one for each kernel descriptor.

use object::elf::{self, Sym64};
use object::{LittleEndian as Le, U16, U32, U64, bytes_of};

use super::Locations;
use super::writer::{Header, Writer};
use crate::image::{Image, Place, Section};
use crate::{Linkage, descriptor};

pub(super) const SYMBOL_BYTES: usize = size_of::<Sym64<Le>>();

/// One symbol.
#[derive(Clone, Copy)]
pub(super) struct Entry<'a> {
    name: [&'a str; 2],
    linkage: Linkage,
    pub place: Option<Place>,
    /// Its index in the program; `None` for a descriptor or a section.
    symbol: Option<usize>,
}

impl Entry<'_> {
    /// The nameless symbol that stands for the start of `section`.
    pub(super) fn section(section: Section) -> Self {
        let place = Some(Place { section, offset: 0, size: 0 });
        Self { name: [""; 2], linkage: Linkage::Local, place, symbol: None }
    }

    pub(super) fn name(&self) -> impl Iterator<Item = u8> {
        self.name[0].bytes().chain(self.name[1].bytes())
    }

    /// The entry, with the offset of its name in the table that [`Symbols::names`] writes.
    fn encode(&self, name: u32, locations: &Locations) -> Sym64<Le> {
        let binding = match self.linkage {
            Linkage::Local => elf::STB_LOCAL,
            Linkage::Hidden | Linkage::Global => elf::STB_GLOBAL,
            Linkage::Weak | Linkage::WeakHidden => elf::STB_WEAK,
        };
        let visibility = match self.linkage {
            Linkage::Hidden | Linkage::WeakHidden => elf::STV_HIDDEN,
            Linkage::Global | Linkage::Weak if self.place.is_some() => elf::STV_PROTECTED,
            _ => elf::STV_DEFAULT,
        };
        let (kind, section, value, size) =
            self.place.map_or((elf::STT_NOTYPE, elf::SHN_UNDEF, 0, 0), |place| {
                let (section, address) = locations[place.section as usize];
                let kind = match place.section {
                    _ if self.name[0].is_empty() => elf::STT_SECTION,
                    Section::Text => elf::STT_FUNC,
                    _ => elf::STT_OBJECT,
                };
                (kind, section, address + place.offset, place.size)
            });
        Sym64 {
            st_name: U32::new(Le, name),
            st_info: binding << 4 | kind,
            st_other: visibility,
            st_shndx: U16::new(Le, section),
            st_value: U64::new(Le, value),
            st_size: U64::new(Le, size),
        }
    }
}

/// A symbol table without its null entry, local symbols first.
#[derive(Clone, Copy)]
pub(super) struct Symbols<'a>(pub &'a [Entry<'a>]);

/// Every symbol of `image`, in no useful order. Linking makes the hidden ones local.
pub(super) fn entries<'a>(image: &Image<'a>, linked: bool) -> Vec<Entry<'a>> {
    let symbols = &image.program.symbols;
    let own = symbols.iter().enumerate().map(|(index, symbol)| {
        let linkage = match symbol.effective_linkage() {
            Linkage::Hidden | Linkage::WeakHidden if linked => Linkage::Local,
            linkage => linkage,
        };
        Entry { name: [&symbol.name, ""], linkage, place: image.places[index], symbol: Some(index) }
    });
    let descriptors = image.program.kernels().enumerate().map(|(nth, (index, name, _))| Entry {
        name: [name, descriptor::SUFFIX],
        linkage: symbols[index].effective_linkage(),
        place: Some(Image::descriptor(nth)),
        symbol: None,
    });
    let mut entries: Vec<_> = own.chain(descriptors).collect();
    entries.sort_by_key(|entry| (entry.linkage != Linkage::Local, entry.place.is_some()));
    entries
}

impl Symbols<'_> {
    pub(super) fn local_count(self) -> usize {
        self.0.partition_point(|entry| entry.linkage == Linkage::Local)
    }

    /// The index in this table of each of the program's `count` symbols, or 0.
    pub(super) fn indices(self, count: usize) -> Vec<u32> {
        let mut indices = vec![0; count];
        for (entry, index) in self.0.iter().zip(1..) {
            if let Some(symbol) = entry.symbol {
                indices[symbol] = index;
            }
        }
        indices
    }

    /// Adds the table, still blank, and after it the names. Returns the table's index.
    pub(super) fn reserve(self, writer: &mut Writer, dynamic: bool) -> u16 {
        let (name, names, kind, flags) = if dynamic {
            (".dynsym", ".dynstr", elf::SHT_DYNSYM, elf::SHF_ALLOC)
        } else {
            (".symtab", ".strtab", elf::SHT_SYMTAB, 0)
        };
        let header = Header {
            link: writer.next_index() + 1,
            info: self.local_count() as u32 + 1,
            entry_size: SYMBOL_BYTES,
            ..Header::new(name, kind, flags, 8)
        };
        let table = writer.reserve(header, (self.0.len() + 1) * SYMBOL_BYTES);
        writer.section(Header::new(names, elf::SHT_STRTAB, flags, 1), |out| self.names(out));
        table
    }

    fn names(self, out: &mut Vec<u8>) {
        out.push(0);
        self.0.iter().for_each(|entry| out.extend(entry.name().chain([0])));
    }

    /// Fills in the reserved `table`.
    pub(super) fn fill(self, writer: &mut Writer, table: u16, locations: &Locations) {
        let mut name = 1;
        for (entry, index) in self.0.iter().zip(1..) {
            writer.patch(table, index * SYMBOL_BYTES as u64, bytes_of(&entry.encode(name, locations)));
            name += (entry.name[0].len() + entry.name[1].len() + 1) as u32;
        }
    }

    /// Adds `.symtab` and `.strtab`, and returns the index of the first.
    pub(super) fn write(self, writer: &mut Writer, locations: &Locations) -> u16 {
        let table = self.reserve(writer, false);
        self.fill(writer, table, locations);
        table
    }
}
