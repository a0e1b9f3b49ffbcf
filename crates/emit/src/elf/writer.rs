//! Lays an ELF file out front to back in one buffer.

use object::elf::{self, FileHeader64, Ident, ProgramHeader64, Rela64, SectionHeader64};
use object::{I64, LittleEndian as Le, U16, U32, U64, bytes_of};
use wavelift_isa::Os;

use crate::Program;
use crate::image::Image;

const FILE_HEADER_BYTES: usize = size_of::<FileHeader64<Le>>();
const SEGMENT_HEADER_BYTES: usize = size_of::<ProgramHeader64<Le>>();
pub(super) const RELOCATION_BYTES: usize = size_of::<Rela64<Le>>();

/// A section's header.
#[derive(Clone, Copy, Default)]
pub(super) struct Header {
    pub name: &'static str,
    pub kind: u32,
    pub flags: u32,
    pub align: u64,
    pub link: u16,
    pub info: u32,
    pub entry_size: usize,
    pub offset: u64,
    pub address: u64,
    pub size: u64,
}

impl Header {
    pub(super) fn new(name: &'static str, kind: u32, flags: u32, align: u64) -> Self {
        Self { name, kind, flags, align, ..Self::default() }
    }

    /// A table of relocations against the symbols of section `symbols`.
    pub(super) fn relocations(name: &'static str, flags: u32, symbols: u16) -> Self {
        Self { link: symbols, entry_size: RELOCATION_BYTES, ..Self::new(name, elf::SHT_RELA, flags, 8) }
    }
}

/// A program header.
#[derive(Clone, Copy)]
pub(super) struct Segment {
    pub kind: u32,
    pub flags: u32,
    pub align: u64,
    pub offset: u64,
    pub address: u64,
    pub file_size: u64,
    pub memory_size: u64,
}

pub(super) fn relocation(offset: u64, symbol: u32, kind: u32, addend: i64) -> Rela64<Le> {
    let r_info = Rela64::r_info(Le, false, symbol, kind);
    Rela64 { r_offset: U64::new(Le, offset), r_info, r_addend: I64::new(Le, addend) }
}

pub(super) struct Writer {
    bytes: Vec<u8>,
    headers: Vec<Header>,
    /// How far the addresses of the next sections lie beyond their offsets; `None` leaves them at zero.
    pub bias: Option<u64>,
}

impl Writer {
    /// A file with room for `segments` program headers.
    pub(super) fn new(image: &Image, segments: usize) -> Self {
        let contents: usize = image.sections.iter().map(|section| section.bytes.len()).sum();
        let mut bytes = Vec::with_capacity(contents + 4096 + 128 * image.places.len());
        bytes.resize(FILE_HEADER_BYTES + segments * SEGMENT_HEADER_BYTES, 0);
        let mut headers = Vec::with_capacity(20);
        headers.push(Header::default());
        Self { bytes, headers, bias: None }
    }

    /// The index that the next section gets.
    pub(super) fn next_index(&self) -> u16 {
        self.headers.len() as u16
    }

    pub(super) fn header(&self, index: u16) -> &Header {
        &self.headers[usize::from(index)]
    }

    /// Adds a section whose bytes `fill` appends, and returns its index.
    pub(super) fn section(&mut self, mut header: Header, fill: impl FnOnce(&mut Vec<u8>)) -> u16 {
        self.align(header.align);
        header.offset = self.bytes.len() as u64;
        header.address = self.bias.map_or(0, |bias| header.offset + bias);
        fill(&mut self.bytes);
        if header.kind != elf::SHT_NOBITS {
            header.size = self.bytes.len() as u64 - header.offset;
        }
        self.headers.push(header);
        self.next_index() - 1
    }

    /// Adds a section of `size` zeros, to be [patched](Self::patch) when addresses are known.
    pub(super) fn reserve(&mut self, header: Header, size: usize) -> u16 {
        self.section(header, |out| out.resize(out.len() + size, 0))
    }

    /// Overwrites the bytes at `offset` in a section.
    pub(super) fn patch(&mut self, section: u16, offset: u64, bytes: &[u8]) {
        let start = (self.header(section).offset + offset) as usize;
        self.bytes[start..][..bytes.len()].copy_from_slice(bytes);
    }

    /// The segment that spans the sections from `first` to `last`. From section 0, it takes in the headers.
    pub(super) fn segment(&self, kind: u32, flags: u32, align: u64, first: u16, last: u16) -> Segment {
        let (first, last) = (self.header(first), self.header(last));
        let memory_size = last.offset + last.size - first.offset;
        let file_size = if last.kind == elf::SHT_NOBITS { memory_size - last.size } else { memory_size };
        Segment { kind, flags, align, offset: first.offset, address: first.address, file_size, memory_size }
    }

    fn align(&mut self, align: u64) {
        self.bytes.resize(self.bytes.len().next_multiple_of(align as usize), 0);
    }

    /// Adds the section names and every header. Section headers go last: loaders find the file's end by them.
    pub(super) fn finish(mut self, program: &Program, kind: u16, segments: &[Segment]) -> Vec<u8> {
        const NAMES: &str = ".shstrtab";
        let mut names = Vec::with_capacity(256);
        for name in self.headers.iter().map(|header| header.name).chain([NAMES]) {
            names.extend(name.bytes().chain([0]));
        }
        self.bias = None;
        self.section(Header::new(NAMES, elf::SHT_STRTAB, 0, 1), |out| out.extend_from_slice(&names));
        self.align(8);
        let file_header = self.file_header(program, kind, segments.len() as u16);
        self.bytes[..FILE_HEADER_BYTES].copy_from_slice(bytes_of(&file_header));
        for (slot, segment) in self.bytes[FILE_HEADER_BYTES..].chunks_mut(SEGMENT_HEADER_BYTES).zip(segments)
        {
            slot.copy_from_slice(bytes_of(&segment.encode()));
        }
        let mut name = 0;
        for header in &self.headers {
            self.bytes.extend_from_slice(bytes_of(&header.encode(name)));
            name += header.name.len() as u32 + 1;
        }
        self.bytes
    }

    fn file_header(&self, program: &Program, kind: u16, segments: u16) -> FileHeader64<Le> {
        let (os_abi, abi_version) = match program.target.os() {
            Os::AmdHsa => (64, program.version as u8 - 2),
            Os::AmdPal => (65, 0),
            Os::Mesa3d => (66, 0),
            Os::None => (elf::ELFOSABI_NONE, 0),
        };
        let if_segments = |value: usize| if segments > 0 { value as u16 } else { 0 };
        FileHeader64 {
            e_ident: Ident {
                magic: elf::ELFMAG,
                class: elf::ELFCLASS64,
                data: elf::ELFDATA2LSB,
                version: elf::EV_CURRENT,
                os_abi,
                abi_version,
                padding: [0; 7],
            },
            e_type: U16::new(Le, kind),
            e_machine: U16::new(Le, elf::EM_AMDGPU),
            e_version: U32::new(Le, elf::EV_CURRENT.into()),
            e_entry: U64::new(Le, 0),
            e_phoff: U64::new(Le, if_segments(FILE_HEADER_BYTES).into()),
            e_shoff: U64::new(Le, self.bytes.len() as u64),
            e_flags: U32::new(Le, program.target.elf_flags()),
            e_ehsize: U16::new(Le, FILE_HEADER_BYTES as u16),
            e_phentsize: U16::new(Le, if_segments(SEGMENT_HEADER_BYTES)),
            e_phnum: U16::new(Le, segments),
            e_shentsize: U16::new(Le, size_of::<SectionHeader64<Le>>() as u16),
            e_shnum: U16::new(Le, self.next_index()),
            e_shstrndx: U16::new(Le, self.next_index() - 1),
        }
    }
}

impl Header {
    fn encode(&self, name: u32) -> SectionHeader64<Le> {
        SectionHeader64 {
            sh_name: U32::new(Le, name),
            sh_type: U32::new(Le, self.kind),
            sh_flags: U64::new(Le, self.flags.into()),
            sh_addr: U64::new(Le, self.address),
            sh_offset: U64::new(Le, self.offset),
            sh_size: U64::new(Le, self.size),
            sh_link: U32::new(Le, self.link.into()),
            sh_info: U32::new(Le, self.info),
            sh_addralign: U64::new(Le, self.align),
            sh_entsize: U64::new(Le, self.entry_size as u64),
        }
    }
}

impl Segment {
    fn encode(&self) -> ProgramHeader64<Le> {
        ProgramHeader64 {
            p_type: U32::new(Le, self.kind),
            p_flags: U32::new(Le, self.flags),
            p_offset: U64::new(Le, self.offset),
            p_vaddr: U64::new(Le, self.address),
            p_paddr: U64::new(Le, self.address),
            p_filesz: U64::new(Le, self.file_size),
            p_memsz: U64::new(Le, self.memory_size),
            p_align: U64::new(Le, self.align),
        }
    }
}
