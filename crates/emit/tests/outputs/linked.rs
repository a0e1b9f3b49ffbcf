//! The linked code object, loaded as a runtime loads it.

use object::elf::{self, FileHeader64};
use object::read::elf::{ElfFile64, FileHeader, ProgramHeader, VersionTable};
use object::{LittleEndian as Le, Object, ObjectSection, ObjectSymbol, RelocationFlags};

use crate::samples;

fn sample() -> Vec<u8> {
    samples::everything("gfx1100".parse().unwrap()).code_object().unwrap()
}

/// The memory that the segments make, from address 0.
fn load(file: &ElfFile64<Le>) -> Vec<u8> {
    let mut memory = Vec::new();
    for segment in file.elf_program_headers().iter().filter(|segment| segment.p_type(Le) == elf::PT_LOAD) {
        let address = segment.p_vaddr(Le) as usize;
        assert!(address >= memory.len().next_multiple_of(0x1000), "segments share a page");
        assert_eq!(segment.p_vaddr(Le) % segment.p_align(Le), segment.p_offset(Le) % segment.p_align(Le));
        memory.resize(address, 0);
        memory.extend(segment.data(Le, file.data()).unwrap());
        memory.resize(address + segment.p_memsz(Le) as usize, 0);
    }
    memory
}

fn address(file: &ElfFile64<Le>, name: &str) -> usize {
    file.symbol_by_name(name).unwrap().address() as usize
}

fn word(memory: &[u8], at: usize) -> u64 {
    u32::from_le_bytes(memory[at..at + 4].try_into().unwrap()).into()
}

#[test]
fn descriptors_lead_to_their_code() {
    let bytes = sample();
    let file = ElfFile64::<Le>::parse(&*bytes).unwrap();
    let memory = load(&file);
    assert_eq!(address(&file, "main.kd") as u64, file.section_by_name(".rodata").unwrap().address());
    for name in ["main", "second"] {
        let (code, descriptor) = (address(&file, name), address(&file, &format!("{name}.kd")));
        assert_eq!((code % 256, descriptor % 64), (0, 0));
        assert_eq!(descriptor + word(&memory, descriptor + 16) as usize, code);
    }
    assert_eq!(memory[address(&file, "table")..][..6], [1, 2, 3, 0, 5, 0]);
    assert_eq!(memory.len(), address(&file, "zeros") + (1 << 20));
}

#[test]
fn relative_addresses_measure_from_the_captured_pc() {
    let bytes = sample();
    let file = ElfFile64::<Le>::parse(&*bytes).unwrap();
    let memory = load(&file);
    let computed = |nth: usize| {
        let pc = address(&file, "main") + 24 * nth + 4;
        pc.wrapping_add((word(&memory, pc + 8) | word(&memory, pc + 16) << 32) as usize)
    };
    let slot = file.section_by_name(".got").unwrap().address() as usize;
    assert_eq!([0, 1, 2].map(computed), [address(&file, "table") + 2, address(&file, "helper"), slot]);

    let left: Vec<_> = file
        .dynamic_relocations()
        .unwrap()
        .map(|(at, how)| (at as usize, how.flags(), how.addend()))
        .collect();
    let (absolute, relative) = (RelocationFlags::Elf { r_type: 3 }, RelocationFlags::Elf { r_type: 13 });
    let (links, table) = (address(&file, "links"), address(&file, "table") as i64);
    assert_eq!(left, [(slot, absolute, 0), (links + 8, relative, table + 1), (links + 16, absolute, -4)]);
}

#[test]
fn both_hash_tables_find_every_exported_symbol() {
    let bytes = samples::awkward_names("gfx900".parse().unwrap()).code_object().unwrap();
    let sections = FileHeader64::<Le>::parse(&*bytes).unwrap().sections(Le, &*bytes).unwrap();
    let symbols = sections.symbols(Le, &*bytes, elf::SHT_DYNSYM).unwrap();
    let (gnu, _) = sections.gnu_hash(Le, &*bytes).unwrap().unwrap();
    let (system_v, _) = sections.hash(Le, &*bytes).unwrap().unwrap();
    let versions = VersionTable::default();
    assert!(symbols.len() > 60);
    for (index, symbol) in symbols.enumerate().skip(1) {
        let name = symbols.symbol_name(Le, symbol).unwrap();
        assert_eq!(gnu.find(Le, name, elf::gnu_hash(name), None, &symbols, &versions).unwrap().0, index);
        assert_eq!(system_v.find(Le, name, elf::hash(name), None, &symbols, &versions).unwrap().0, index);
    }
}

#[test]
fn only_exported_symbols_are_dynamic() {
    let bytes = sample();
    let file = ElfFile64::<Le>::parse(&*bytes).unwrap();
    let mut names: Vec<_> = file.dynamic_symbols().map(|symbol| symbol.name().unwrap()).collect();
    names.sort_unstable();
    assert_eq!(names, ["links", "main", "main.kd", "outside", "second", "second.kd", "zeros"]);
    assert!(file.section_by_name(".comment").unwrap().data().unwrap().starts_with(b"wavelift "));
}
