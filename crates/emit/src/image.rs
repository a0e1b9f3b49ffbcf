//! The contents of a program's sections and the place of each symbol, before addresses are known.

use wavelift_isa::SymbolKind;

use crate::{Data, Definition, Error, Problem, Program, descriptor, text, validate};

/// The most bytes of a section that are stored in the file.
const MAX_STORED_BYTES: u64 = 1 << 30;
/// The most bytes of `.bss`.
const MAX_ZEROED_BYTES: u64 = 1 << 40;

/// A section that holds a program's own bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Section {
    Rodata,
    Text,
    Data,
    Bss,
}

impl Section {
    pub(crate) const ALL: [Self; 4] = [Self::Rodata, Self::Text, Self::Data, Self::Bss];

    /// Where `data` belongs. A constant with pointers needs a section that the loader can write.
    pub(crate) fn of(data: &Data) -> Self {
        if !data.pointers.is_empty() {
            Self::Data
        } else if !data.writable {
            Self::Rodata
        } else if data.bytes.iter().all(|&byte| byte == 0) {
            Self::Bss
        } else {
            Self::Data
        }
    }
}

/// What a section holds.
#[derive(Default)]
pub(crate) struct Contents {
    /// Empty for `.bss`.
    pub bytes: Vec<u8>,
    pub size: u64,
    pub align: u64,
    pub relocations: Vec<Relocation>,
}

/// The extent of a definition.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub section: Section,
    pub offset: u64,
    pub size: u64,
}

/// Zeroed bytes that are to hold something of a symbol's address.
#[derive(Clone, Copy)]
pub(crate) struct Relocation {
    pub offset: u64,
    pub symbol: u32,
    pub kind: RelocationKind,
    pub addend: i64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum RelocationKind {
    /// The 32-bit literal of an instruction.
    Literal(SymbolKind),
    /// The whole address.
    Address,
    /// The whole distance from the relocation.
    Distance,
}

/// A program with its code encoded and its symbols placed.
pub(crate) struct Image<'a> {
    pub program: &'a Program,
    /// By [`Section`].
    pub sections: [Contents; 4],
    /// By symbol; `None` for an import.
    pub places: Vec<Option<Place>>,
}

impl<'a> Image<'a> {
    pub(crate) fn new(program: &'a Program) -> Result<Self, Error> {
        validate::program(program)?;
        let mut image =
            Self { program, sections: Default::default(), places: vec![None; program.symbols.len()] };
        text::encode(program, &mut image.sections[Section::Text as usize], &mut image.places)?;
        image.add_descriptors();
        for (index, symbol) in program.symbols.iter().enumerate() {
            if let Definition::Data(data) = &symbol.definition {
                image.places[index] = Some(image.add_data(data).map_err(|problem| problem.of(&symbol.name))?);
            }
        }
        for (index, symbol) in program.symbols.iter().enumerate() {
            if let Definition::Alias(target, offset) = symbol.definition {
                let whole =
                    image.places.get(target as usize).copied().flatten().filter(|it| offset <= it.size);
                let inner =
                    whole.map(|it| Place { offset: it.offset + offset, size: it.size - offset, ..it });
                Problem::require(inner.is_some(), "an alias of no definition")
                    .map_err(|it| it.of(&symbol.name))?;
                image.places[index] = inner;
            }
        }
        Ok(image)
    }

    pub(crate) fn section(&self, section: Section) -> &Contents {
        &self.sections[section as usize]
    }

    /// The size of the definition of a symbol.
    pub(crate) fn size(&self, symbol: usize) -> u64 {
        self.places[symbol].map_or(0, |place| place.size)
    }

    /// The place of the descriptor of the `nth` kernel. Descriptors come first in `.rodata`.
    pub(crate) fn descriptor(nth: usize) -> Place {
        Place {
            section: Section::Rodata,
            offset: (nth * descriptor::BYTES) as u64,
            size: descriptor::BYTES as u64,
        }
    }

    fn add_descriptors(&mut self) {
        for (symbol, _, kernel) in self.program.kernels() {
            let bytes = descriptor::encode(&self.program.target, kernel, self.size(symbol));
            let rodata = &mut self.sections[Section::Rodata as usize];
            rodata.relocations.push(Relocation {
                offset: rodata.size + descriptor::ENTRY_OFFSET,
                symbol: symbol as u32,
                kind: RelocationKind::Distance,
                addend: descriptor::ENTRY_OFFSET as i64,
            });
            rodata.bytes.extend(bytes);
            (rodata.size, rodata.align) = (rodata.bytes.len() as u64, descriptor::BYTES as u64);
        }
    }

    fn add_data(&mut self, data: &Data) -> Result<Place, Problem> {
        let section = Section::of(data);
        let contents = &mut self.sections[section as usize];
        let offset = contents.size.next_multiple_of(data.align.into());
        contents.size = offset.saturating_add(data.size);
        contents.align = contents.align.max(data.align.into());
        let limit = if section == Section::Bss { MAX_ZEROED_BYTES } else { MAX_STORED_BYTES };
        Problem::at_most("bytes in its section", contents.size, limit)?;
        if section != Section::Bss {
            contents.bytes.resize(contents.size as usize, 0);
            let own = &mut contents.bytes[offset as usize..];
            own[..data.bytes.len()].copy_from_slice(&data.bytes);
            data.pointers.iter().for_each(|pointer| own[pointer.offset as usize..][..8].fill(0));
        }
        contents.relocations.extend(data.pointers.iter().map(|pointer| Relocation {
            offset: offset + pointer.offset,
            symbol: pointer.symbol,
            kind: RelocationKind::Address,
            addend: pointer.addend,
        }));
        Ok(Place { section, offset, size: data.size })
    }
}
