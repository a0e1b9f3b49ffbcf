//! Loads a code object.

mod descriptor;
mod elf;
mod metadata;
mod relocatable;

use std::fmt;
use std::ops::Range;

use wavelift_isa::{Os, Target};

pub(crate) use self::descriptor::{Descriptor, UserInput};
pub(crate) use self::elf::Image;
use self::elf::{Elf, Function, require};
pub(crate) use self::metadata::{Metadata, Parameter};
use crate::error::LoadError;
use crate::memory::IMAGE_BASE;

/// More than any runtime passes to a kernel.
const MAX_KERNARG_SIZE: u32 = 1 << 24;

/// A linked code object, loaded and ready to [launch](Self::launch) any number of times.
pub struct CodeObject {
    pub(crate) image: Image,
    pub(crate) kernels: Vec<Kernel>,
    pub(crate) functions: Vec<Function>,
    /// The processor, with its own wave size.
    pub(crate) target: Target,
    pub(crate) made_by_wavelift: bool,
}

/// One entry point.
pub(crate) struct Kernel {
    pub metadata: Metadata,
    pub descriptor: Descriptor,
    /// The addresses in the image of the descriptor and of the first instruction.
    pub descriptor_address: u64,
    pub entry: u64,
}

impl CodeObject {
    /// Loads the contents of an `.hsaco` file, or of an object with shaders for another runtime, linked or not.
    ///
    /// # Errors
    ///
    /// If the ROCm runtime would refuse the file, or a kernel's descriptor contradicts itself or the
    /// metadata.
    pub fn load(bytes: &[u8]) -> Result<Self, LoadError> {
        let elf = elf::parse(bytes)?;
        let target = Target::from_elf_flags(elf.flags, if elf.is_hsa { Os::AmdHsa } else { Os::None })
            .ok_or_else(|| LoadError::new(format!("its flags {:#x} name no known processor", elf.flags)))?;
        let mut kernels = Vec::new();
        for note in &elf.metadata_notes {
            for metadata in metadata::parse(note)? {
                require(elf.is_hsa, "it has kernels, but is not for the HSA runtime")?;
                let name = metadata.name.clone();
                kernels.push(Kernel::new(&elf, target, metadata).map_err(|error| error.in_kernel(&name))?);
            }
        }
        // A linker adds its own name, and may have added the code of a compiler that leaves none.
        let mut makers = elf.comment.split(|&byte| byte == 0).filter(|line| !line.is_empty()).peekable();
        let made_by_wavelift = makers.peek().is_some() && makers.all(|line| line.starts_with(b"wavelift"));
        Ok(Self { image: elf.image, kernels, functions: elf.functions, target, made_by_wavelift })
    }

    /// The address that a wave must jump to, to reach the named function.
    pub fn address(&self, function: &str) -> Option<u64> {
        self.function(function).map(|extent| IMAGE_BASE.wrapping_add(extent.start))
    }

    /// Where a function lies in the image.
    pub(crate) fn function(&self, name: &str) -> Option<Range<u64>> {
        self.functions.iter().find(|function| function.name == name.as_bytes()).map(|it| it.extent.clone())
    }

    /// The names of the kernels.
    pub fn kernels(&self) -> impl Iterator<Item = &str> {
        self.kernels.iter().map(|kernel| kernel.metadata.name.as_str())
    }
}

impl fmt::Debug for CodeObject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CodeObject")
            .field("kernels", &self.kernels().collect::<Vec<_>>())
            .finish_non_exhaustive()
    }
}

impl Kernel {
    fn new(elf: &Elf<'_>, target: Target, metadata: Metadata) -> Result<Self, LoadError> {
        let index = elf.symbols.binary_search_by_key(&metadata.symbol.as_bytes(), |symbol| symbol.name);
        let symbol =
            &elf.symbols[index.map_err(|_| LoadError::new("its descriptor has no global symbol"))?];
        require(metadata.symbol.ends_with(".kd"), "its descriptor's name does not end in `.kd`")?;
        require(
            symbol.is_object && symbol.size == Descriptor::SIZE as u64 && symbol.address.is_multiple_of(64),
            "its descriptor is not an object of 64 bytes, aligned to 64",
        )?;
        let bytes = elf.image.bytes.get(symbol.address as usize..).and_then(|rest| rest.first_chunk());
        let descriptor =
            Descriptor::parse(bytes.ok_or_else(|| LoadError::new("its descriptor is not loaded"))?, target)?;

        let entry = symbol.address.wrapping_add_signed(descriptor.entry_offset);
        require(
            elf.image.code.iter().any(|code| code.contains(&entry)),
            "its entry is not in executable memory",
        )?;
        require(entry.is_multiple_of(256), "its entry is not aligned to 256")?;

        let agreements = [
            ("wave size", descriptor.target.lanes() == metadata.wave_size),
            ("LDS size", descriptor.group_size == metadata.group_size),
            ("scratch size", descriptor.private_size == metadata.private_size),
            ("size of the arguments", [0, metadata.kernarg_size].contains(&descriptor.kernarg_size)),
        ];
        if let Some((what, _)) = agreements.iter().find(|(_, agree)| !agree) {
            return Err(LoadError::new(format!("the descriptor and the metadata disagree on the {what}")));
        }
        require(metadata.kernarg_size <= MAX_KERNARG_SIZE, "its arguments take more than 16 MiB")?;
        let fits =
            |parameter: &Parameter| parameter.offset.saturating_add(parameter.size) <= metadata.kernarg_size;
        require(metadata.parameters.iter().all(fits), "an argument lies outside the argument segment")?;
        Ok(Self { metadata, descriptor, descriptor_address: symbol.address, entry })
    }
}
