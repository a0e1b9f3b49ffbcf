//! The two kinds of ELF file, and the parts that they share.

mod hash;
mod linked;
mod relocatable;
mod symbols;
mod writer;

use object::elf;
use wavelift_isa::SymbolKind;

use crate::image::{Image, RelocationKind, Section};
use crate::metadata::{self, MessagePack};
use crate::{Error, Program};
use writer::{Header, Writer};

/// The text of `.comment`.
pub(crate) const PRODUCER: &str = concat!("wavelift ", env!("CARGO_PKG_VERSION"));

const R_AMDGPU_ABS32_LO: u32 = 1;
const R_AMDGPU_ABS32_HI: u32 = 2;
const R_AMDGPU_ABS64: u32 = 3;
const R_AMDGPU_REL64: u32 = 5;
const R_AMDGPU_GOTPCREL32_LO: u32 = 8;
const R_AMDGPU_GOTPCREL32_HI: u32 = 9;
const R_AMDGPU_REL32_LO: u32 = 10;
const R_AMDGPU_REL32_HI: u32 = 11;
const R_AMDGPU_RELATIVE64: u32 = 13;
const NT_AMDGPU_METADATA: u32 = 32;

impl Program {
    /// The linked code object, which a runtime can load.
    pub fn code_object(&self) -> Result<Vec<u8>, Error> {
        linked::write(&Image::new(self)?)
    }

    /// The relocatable object, for a linker.
    pub fn relocatable_object(&self) -> Result<Vec<u8>, Error> {
        Ok(relocatable::write(&Image::new(self)?))
    }
}

impl RelocationKind {
    const fn elf_type(self) -> u32 {
        match self {
            Self::Literal(SymbolKind::Abs32Lo) => R_AMDGPU_ABS32_LO,
            Self::Literal(SymbolKind::Abs32Hi) => R_AMDGPU_ABS32_HI,
            Self::Literal(SymbolKind::Rel32Lo) => R_AMDGPU_REL32_LO,
            Self::Literal(SymbolKind::Rel32Hi) => R_AMDGPU_REL32_HI,
            Self::Literal(SymbolKind::GotPcRel32Lo) => R_AMDGPU_GOTPCREL32_LO,
            Self::Literal(SymbolKind::GotPcRel32Hi) => R_AMDGPU_GOTPCREL32_HI,
            Self::Address => R_AMDGPU_ABS64,
            Self::Distance => R_AMDGPU_REL64,
        }
    }
}

/// The section index and address of each of a program's sections, by [`Section`].
type Locations = [(u16, u64); 4];

impl Writer {
    /// Adds one of the program's sections and notes where it went, unless nothing needs it.
    fn contents(&mut self, image: &Image, section: Section, locations: &mut Locations) {
        let contents = image.section(section);
        if contents.align == 0 {
            return;
        }
        let (name, kind, flags) = match section {
            Section::Rodata => (".rodata", elf::SHT_PROGBITS, 0),
            Section::Text => (".text", elf::SHT_PROGBITS, elf::SHF_EXECINSTR),
            Section::Data => (".data", elf::SHT_PROGBITS, elf::SHF_WRITE),
            Section::Bss => (".bss", elf::SHT_NOBITS, elf::SHF_WRITE),
        };
        let header =
            Header { size: contents.size, ..Header::new(name, kind, elf::SHF_ALLOC | flags, contents.align) };
        let index = self.section(header, |out| out.extend_from_slice(&contents.bytes));
        locations[section as usize] = (index, self.header(index).address);
    }

    /// Adds the note that holds the metadata, if the runtime reads one.
    fn note(&mut self, program: &Program) -> Option<u16> {
        program.has_metadata().then(|| {
            self.section(Header::new(".note", elf::SHT_NOTE, elf::SHF_ALLOC, 4), |out| {
                const OWNER: &[u8; 8] = b"AMDGPU\0\0";
                let size_field = out.len() + 4;
                out.extend(
                    [OWNER.len() as u32 - 1, 0, NT_AMDGPU_METADATA].into_iter().flat_map(u32::to_le_bytes),
                );
                out.extend_from_slice(OWNER);
                let start = out.len();
                metadata::describe(program, &mut MessagePack::new(out));
                let size = (out.len() - start) as u32;
                out[size_field..][..4].copy_from_slice(&size.to_le_bytes());
                out.resize(out.len().next_multiple_of(4), 0);
            })
        })
    }

    /// Adds the register settings of the shaders, if the driver reads them from a section.
    fn config(&mut self, program: &Program) {
        let words = program.config();
        if !words.is_empty() {
            let header = Header::new(".AMDGPU.config", elf::SHT_PROGBITS, 0, 1);
            self.section(header, |out| out.extend(words.into_iter().flat_map(u32::to_le_bytes)));
        }
    }

    fn comment(&mut self) {
        let header = Header::new(".comment", elf::SHT_PROGBITS, elf::SHF_MERGE | elf::SHF_STRINGS, 1);
        self.section(Header { entry_size: 1, ..header }, |out| out.extend(PRODUCER.bytes().chain([0])));
    }
}
