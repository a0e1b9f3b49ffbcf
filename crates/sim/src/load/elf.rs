//! Lays an ELF file out in memory as the ROCm runtime's loader does, and refuses what it refuses.

use std::ops::Range;

use object::read::elf::{FileHeader, ProgramHeader, Rela, SectionHeader, SectionTable, Sym};
use object::{LittleEndian as Le, SymbolIndex, elf};

use super::relocatable::{self, Layout};
use crate::error::LoadError;
use crate::memory::{IMAGE_BASE, SCRATCH_BASE};

pub(super) type Header = elf::FileHeader64<Le>;

pub(super) const MAX_IMAGE_SIZE: u64 = 1 << 30;
const ELFOSABI_AMDGPU_HSA: u8 = 64;
const NT_AMDGPU_METADATA: u32 = 32;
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

/// A symbol for code, global or not.
pub(crate) struct Function {
    pub name: Vec<u8>,
    pub extent: Range<u64>,
}

/// What a relocation computes and stores.
pub(super) struct RelocationKind {
    /// Whether it is a distance from the place.
    pub relative: bool,
    /// Whether it leads to a table entry that holds the address.
    pub through_table: bool,
    /// Which bytes of the 64-bit value are stored.
    bytes: Range<usize>,
}

/// The parts of the file that a runtime uses.
pub(super) struct Elf<'a> {
    pub flags: u32,
    pub is_hsa: bool,
    pub image: Image,
    /// Sorted by name.
    pub symbols: Vec<Symbol<'a>>,
    pub functions: Vec<Function>,
    pub metadata_notes: Vec<&'a [u8]>,
    pub comment: &'a [u8],
}

pub(super) fn malformed(error: object::Error) -> LoadError {
    LoadError::new(format!("malformed ELF: {error}"))
}

pub(super) fn require(holds: bool, otherwise: &str) -> Result<(), LoadError> {
    if holds { Ok(()) } else { Err(LoadError::new(otherwise)) }
}

pub(super) fn parse(file: &[u8]) -> Result<Elf<'_>, LoadError> {
    let header = Header::parse(file).map_err(|_| LoadError::new("it is not a 64-bit ELF file"))?;
    require(header.is_little_endian() && header.e_machine(Le) == elf::EM_AMDGPU, "it is not for an AMD GPU")?;
    let is_hsa = header.e_ident.os_abi == ELFOSABI_AMDGPU_HSA;
    require(!is_hsa || (2..=4).contains(&header.e_ident.abi_version), "its version is not 4, 5 or 6")?;
    let is_linked = header.e_type(Le) == elf::ET_DYN;
    let drivers_link_it = !is_hsa && header.e_type(Le) == elf::ET_REL;
    require(is_linked || drivers_link_it, "it is not linked as a shared object")?;

    let sections = header.sections(Le, file).map_err(malformed)?;
    require(!sections.is_empty(), "it has no section headers")?;
    let Layout { mut image, addresses } = match is_linked {
        true => Layout { image: load_segments(header, file)?, addresses: Vec::new() },
        false => relocatable::link(&sections, file)?,
    };
    let mut metadata_notes = Vec::new();
    for section in sections.iter() {
        if is_linked {
            require(section.sh_type(Le) != elf::SHT_REL, "it has relocations without addends")?;
            relocate(&mut image.bytes, section, &sections, file)?;
        }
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
        is_hsa,
        image,
        symbols,
        functions: functions(&sections, file, &addresses)?,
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

/// `addresses` has the start of each section, if the values of symbols count from there.
fn functions(
    sections: &SectionTable<'_, Header>,
    file: &[u8],
    addresses: &[u64],
) -> Result<Vec<Function>, LoadError> {
    let table = sections.symbols(Le, file, elf::SHT_SYMTAB).map_err(malformed)?;
    let defined = table.iter().filter(|symbol| symbol.st_type() == elf::STT_FUNC && !symbol.is_undefined(Le));
    defined
        .map(|symbol| {
            let base = addresses.get(usize::from(symbol.st_shndx(Le))).copied().unwrap_or(0);
            let start = base.wrapping_add(symbol.st_value(Le));
            let name = table.symbol_name(Le, symbol).map_err(malformed)?.to_vec();
            Ok(Function { name, extent: start..start.saturating_add(symbol.st_size(Le)) })
        })
        .collect()
}

/// The value of a symbol that the object does not define. Drivers supply half of the scratch descriptor so.
pub(super) fn imported(name: &[u8]) -> Result<u64, LoadError> {
    const SWIZZLE: u64 = 1 << 31;
    match name {
        b"SCRATCH_RSRC_DWORD0" => Ok(SCRATCH_BASE & 0xffff_ffff),
        b"SCRATCH_RSRC_DWORD1" => Ok(SCRATCH_BASE >> 32 | SWIZZLE),
        _ => Err(LoadError::new(format!("`{}` is not defined", name.escape_ascii()))),
    }
}

pub(super) fn relocation_kind(number: u32) -> Result<RelocationKind, LoadError> {
    let (relative, through_table, bytes) = match number {
        1 | 6 => (false, false, 0..4),                   // ABS32_LO, ABS32
        2 => (false, false, 4..8),                       // ABS32_HI
        3 | R_AMDGPU_RELATIVE64 => (false, false, 0..8), // ABS64
        4 | 10 => (true, false, 0..4),                   // REL32, REL32_LO
        5 => (true, false, 0..8),                        // REL64
        8 => (true, true, 0..4),                         // GOTPCREL32_LO
        9 => (true, true, 4..8),                         // GOTPCREL32_HI
        11 => (true, false, 4..8),                       // REL32_HI
        _ => return Err(LoadError::new(format!("the runtime does not apply relocations of type {number}"))),
    };
    Ok(RelocationKind { relative, through_table, bytes })
}

impl RelocationKind {
    pub fn place<'a>(&self, image: &'a mut [u8], at: u64) -> Result<&'a mut [u8], LoadError> {
        let place = image.get_mut(at as usize..).and_then(|rest| rest.get_mut(..self.bytes.len()));
        place.ok_or_else(|| LoadError::new("a relocation lies outside the segments"))
    }

    pub fn store(&self, place: &mut [u8], value: u64) {
        place.copy_from_slice(&value.to_le_bytes()[self.bytes.clone()]);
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
            return imported(table.symbol_name(Le, symbol).map_err(malformed)?);
        }
        Ok(IMAGE_BASE.wrapping_add(symbol.st_value(Le)))
    };
    for relocation in relocations {
        let kind = relocation.r_type(Le, false);
        let field = relocation_kind(kind)?;
        if field.relative {
            return Err(LoadError::new(format!("the runtime does not apply relocations of type {kind}")));
        }
        let symbol =
            if kind == R_AMDGPU_RELATIVE64 { IMAGE_BASE } else { address_of(relocation.r_sym(Le, false))? };
        field.store(
            field.place(image, relocation.r_offset(Le))?,
            symbol.wrapping_add_signed(relocation.r_addend(Le)),
        );
    }
    Ok(())
}
