//! Lays an ELF file out in memory as the ROCm runtime's loader does, and refuses what it refuses.

use std::ops::Range;

use object::read::elf::{FileHeader, ProgramHeader, Rela, SectionHeader, SectionTable, Sym};
use object::{LittleEndian as Le, SymbolIndex, elf};

use crate::error::LoadError;
use crate::memory::IMAGE_BASE;

type Header = elf::FileHeader64<Le>;

const MAX_IMAGE_SIZE: u64 = 1 << 30;
const ELFOSABI_AMDGPU_HSA: u8 = 64;
const NT_AMDGPU_METADATA: u32 = 32;
const R_AMDGPU_ABS32_LO: u32 = 1;
const R_AMDGPU_ABS32_HI: u32 = 2;
const R_AMDGPU_ABS64: u32 = 3;
const R_AMDGPU_ABS32: u32 = 6;
const R_AMDGPU_RELATIVE64: u32 = 13;

/// The loaded segments, relocated.
pub(crate) struct Image {
    pub bytes: Vec<u8>,
    /// The executable segments.
    pub code: Vec<Range<u64>>,
    /// Where the first writable segment begins.
    pub writable_from: u64,
}

/// A symbol that the runtime can look up.
pub(super) struct Symbol<'a> {
    pub name: &'a [u8],
    pub address: u64,
    pub size: u64,
    pub is_object: bool,
}

/// The parts of the file that a runtime uses.
pub(super) struct Elf<'a> {
    pub flags: u32,
    pub image: Image,
    /// Sorted by name.
    pub symbols: Vec<Symbol<'a>>,
    pub metadata_notes: Vec<&'a [u8]>,
    pub comment: &'a [u8],
}

fn malformed(error: object::Error) -> LoadError {
    LoadError::new(format!("malformed ELF: {error}"))
}

pub(super) fn require(holds: bool, otherwise: &str) -> Result<(), LoadError> {
    if holds { Ok(()) } else { Err(LoadError::new(otherwise)) }
}

pub(super) fn parse(file: &[u8]) -> Result<Elf<'_>, LoadError> {
    let header = Header::parse(file).map_err(|_| LoadError::new("it is not a 64-bit ELF file"))?;
    require(header.is_little_endian() && header.e_machine(Le) == elf::EM_AMDGPU, "it is not for an AMD GPU")?;
    require(header.e_ident.os_abi == ELFOSABI_AMDGPU_HSA, "it is not for the HSA runtime")?;
    require((2..=4).contains(&header.e_ident.abi_version), "its version is not 4, 5 or 6")?;
    require(header.e_type(Le) == elf::ET_DYN, "it is not linked as a shared object")?;

    let sections = header.sections(Le, file).map_err(malformed)?;
    require(!sections.is_empty(), "it has no section headers")?;
    let mut image = load_segments(header, file)?;
    let mut metadata_notes = Vec::new();
    for section in sections.iter() {
        require(section.sh_type(Le) != elf::SHT_REL, "it has relocations without addends")?;
        relocate(&mut image.bytes, section, &sections, file)?;
        for note in section.notes(Le, file).map_err(malformed)?.into_iter().flatten() {
            let note = note.map_err(malformed)?;
            if note.name() == b"AMDGPU" && note.n_type(Le) == NT_AMDGPU_METADATA {
                metadata_notes.push(note.desc());
            }
        }
    }
    let comment =
        sections.section_by_name(Le, b".comment").and_then(|(_, section)| section.data(Le, file).ok());
    let symbols = global_symbols(&sections, file)?;
    Ok(Elf {
        flags: header.e_flags(Le),
        image,
        symbols,
        metadata_notes,
        comment: comment.unwrap_or_default(),
    })
}

fn load_segments(header: &Header, file: &[u8]) -> Result<Image, LoadError> {
    let mut image = Image { bytes: Vec::new(), code: Vec::new(), writable_from: u64::MAX };
    let segments = header.program_headers(Le, file).map_err(malformed)?;
    for segment in segments.iter().filter(|segment| segment.p_type(Le) == elf::PT_LOAD) {
        let start = segment.p_vaddr(Le);
        let end = start.saturating_add(segment.p_memsz(Le));
        let data = segment.data(Le, file).map_err(|()| LoadError::new("a segment lies outside the file"))?;
        require(!image.bytes.is_empty() || start == 0, "its first segment does not start at address 0")?;
        require(start >= image.bytes.len() as u64, "its segments overlap or do not ascend")?;
        require(end <= MAX_IMAGE_SIZE, "its segments need more than 1 GiB")?;
        require(data.len() as u64 <= end - start, "a segment is larger in the file than in memory")?;
        image.bytes.resize(end as usize, 0);
        image.bytes[start as usize..][..data.len()].copy_from_slice(data);
        if segment.p_flags(Le) & elf::PF_X != 0 {
            image.code.push(start..end);
        }
        if segment.p_flags(Le) & elf::PF_W != 0 {
            image.writable_from = image.writable_from.min(start);
        }
    }
    require(!image.bytes.is_empty(), "it has no loadable segment")?;
    Ok(image)
}

fn global_symbols<'a>(
    sections: &SectionTable<'a, Header>,
    file: &'a [u8],
) -> Result<Vec<Symbol<'a>>, LoadError> {
    let table = sections.symbols(Le, file, elf::SHT_SYMTAB).map_err(malformed)?;
    require(!table.is_empty(), "it has no .symtab")?;
    let mut symbols = Vec::new();
    for symbol in table.iter().filter(|symbol| !symbol.is_local() && !symbol.is_undefined(Le)) {
        symbols.push(Symbol {
            name: table.symbol_name(Le, symbol).map_err(malformed)?,
            address: symbol.st_value(Le),
            size: symbol.st_size(Le),
            is_object: symbol.st_type() == elf::STT_OBJECT,
        });
    }
    symbols.sort_by_key(|symbol| symbol.name);
    match symbols.windows(2).find(|pair| pair[0].name == pair[1].name) {
        Some(pair) => Err(LoadError::new(format!("`{}` is defined twice", pair[0].name.escape_ascii()))),
        None => Ok(symbols),
    }
}

/// Applies `section` if it holds dynamic relocations.
fn relocate(
    image: &mut [u8],
    section: &elf::SectionHeader64<Le>,
    sections: &SectionTable<'_, Header>,
    file: &[u8],
) -> Result<(), LoadError> {
    let Some((relocations, table)) = section.rela(Le, file).map_err(malformed)? else { return Ok(()) };
    require(section.sh_info(Le) == 0, "it has relocations that a linker should have resolved")?;
    let address_of = |index: u32| {
        let table = sections.symbol_table_by_index(Le, file, table).map_err(malformed)?;
        let symbol = table.symbol(SymbolIndex(index as usize)).map_err(malformed)?;
        if symbol.is_undefined(Le) {
            let name = table.symbol_name(Le, symbol).map_err(malformed)?;
            return Err(LoadError::new(format!("`{}` is not defined", name.escape_ascii())));
        }
        Ok(symbol.st_value(Le))
    };
    for relocation in relocations {
        let kind = relocation.r_type(Le, false);
        let (shift, size) = match kind {
            R_AMDGPU_ABS32_LO | R_AMDGPU_ABS32 => (0, 4),
            R_AMDGPU_ABS32_HI => (32, 4),
            R_AMDGPU_ABS64 | R_AMDGPU_RELATIVE64 => (0, 8),
            _ => {
                return Err(LoadError::new(format!("the runtime does not apply relocations of type {kind}")));
            }
        };
        let symbol = if kind == R_AMDGPU_RELATIVE64 { 0 } else { address_of(relocation.r_sym(Le, false))? };
        let value = IMAGE_BASE.wrapping_add(symbol).wrapping_add_signed(relocation.r_addend(Le)) >> shift;
        let place = image.get_mut(relocation.r_offset(Le) as usize..).and_then(|rest| rest.get_mut(..size));
        let place = place.ok_or_else(|| LoadError::new("a relocation lies outside the segments"))?;
        place.copy_from_slice(&value.to_le_bytes()[..size]);
    }
    Ok(())
}
