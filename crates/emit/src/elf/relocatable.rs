//! The relocatable object.

use object::{bytes_of, elf};

use super::Locations;
use super::symbols::{self, Symbols};
use super::writer::{self, Header, Writer};
use crate::image::{Image, Section};

pub(super) fn write(image: &Image) -> Vec<u8> {
    let mut writer = Writer::new(image, 0);
    let mut locations = Locations::default();
    for section in [Section::Text, Section::Rodata, Section::Data, Section::Bss] {
        writer.contents(image, section, &mut locations);
    }
    writer.note(image.program);
    writer.comment();

    let entries = symbols::entries(image, false);
    let table = Symbols(&entries).write(&mut writer, &locations);
    let indices = Symbols(&entries).indices(image.places.len());
    for (section, name) in
        [(Section::Text, ".rela.text"), (Section::Rodata, ".rela.rodata"), (Section::Data, ".rela.data")]
    {
        let relocations = &image.section(section).relocations;
        if relocations.is_empty() {
            continue;
        }
        let info = locations[section as usize].0.into();
        writer.section(Header { info, ..Header::relocations(name, elf::SHF_INFO_LINK, table) }, |out| {
            for at in relocations {
                let entry =
                    writer::relocation(at.offset, indices[at.symbol as usize], at.kind.elf_type(), at.addend);
                out.extend_from_slice(bytes_of(&entry));
            }
        });
    }
    writer.finish(image.program, elf::ET_REL, &[])
}
