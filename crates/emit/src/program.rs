//! The description of a program that every output is made from.

use wavelift_isa::{Code, Os, Target};

use crate::{Kernel, Shader};

/// Finished functions and data for one target.
#[derive(Clone, Debug)]
pub struct Program {
    /// The processor and its modes.
    pub target: Target,
    /// The version of the code object format.
    pub version: CodeObjectVersion,
    /// Everything that is defined or imported. Operands and [`Pointer`]s hold indices into this list.
    pub symbols: Vec<Symbol>,
    /// The formats by which the runtime prints what kernels put in its `printf` buffer.
    pub printf_formats: Vec<String>,
}

/// A version of the AMDHSA code object format.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum CodeObjectVersion {
    /// Version 4, with fewer hidden arguments and no dynamic stack.
    V4 = 4,
    /// Version 5.
    V5 = 5,
    /// Version 6.
    #[default]
    V6 = 6,
}

/// A named function or variable.
#[derive(Clone, Debug)]
pub struct Symbol {
    /// Any text without a NUL, different from every other symbol's.
    pub name: String,
    /// Who else can see it. A kernel is always exported.
    pub linkage: Linkage,
    /// What it stands for.
    pub definition: Definition,
}

/// Who can see a symbol. An exported definition is protected: no other code object replaces it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Linkage {
    /// This object only.
    Local,
    /// The objects that this one is linked with, but not the loader.
    Hidden,
    /// The same, and a linker may prefer another definition.
    WeakHidden,
    /// Everyone.
    Global,
    /// Everyone, and a linker may prefer another definition.
    Weak,
}

/// What a symbol stands for.
#[derive(Clone, Debug)]
pub enum Definition {
    /// Something that the linker or loader supplies.
    Import,
    /// Code that other code calls.
    Function(Code),
    /// Code that the runtime launches.
    Kernel(Code, Kernel),
    /// Code that a graphics driver launches, or a chain function.
    Shader(Code, Shader),
    /// A variable or constant.
    Data(Data),
    /// Another name for the function or data with this index, or for the place this many bytes into it.
    Alias(u32, u64),
}

/// The initial contents of a variable or constant.
#[derive(Clone, Debug, Default)]
pub struct Data {
    /// Whether the program may store to it.
    pub writable: bool,
    /// The alignment in bytes, a power of two.
    pub align: u32,
    /// The size in bytes.
    pub size: u64,
    /// The leading bytes. The rest are zero.
    pub bytes: Vec<u8>,
    /// The addresses that it holds, by ascending offset. They replace the bytes under them.
    pub pointers: Vec<Pointer>,
}

/// A 64-bit address inside [`Data`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pointer {
    /// Bytes from the start of the data.
    pub offset: u64,
    /// The index of the symbol that it points to.
    pub symbol: u32,
    /// Bytes to add to that symbol's address.
    pub addend: i64,
}

impl Program {
    /// A program with no symbols, in the default format version.
    pub fn new(target: Target) -> Self {
        Self {
            target,
            version: CodeObjectVersion::default(),
            symbols: Vec::new(),
            printf_formats: Vec::new(),
        }
    }

    /// The triple, the processor and its settings, as assemblers and runtimes spell them.
    pub(crate) fn target_id(&self) -> String {
        format!("{}--{}", self.target.os().triple(), self.target)
    }

    /// Each kernel with its index in `symbols` and its name.
    pub(crate) fn kernels(&self) -> impl Iterator<Item = (usize, &str, &Kernel)> + Clone {
        self.symbols.iter().enumerate().filter_map(|(index, symbol)| match &symbol.definition {
            Definition::Kernel(_, kernel) => Some((index, symbol.name.as_str(), kernel)),
            _ => None,
        })
    }

    /// Each shader and chain function, with its name.
    pub fn shaders(&self) -> impl Iterator<Item = (&str, &Shader)> {
        self.symbols.iter().filter_map(|symbol| match &symbol.definition {
            Definition::Shader(_, shader) => Some((symbol.name.as_str(), shader)),
            _ => None,
        })
    }

    /// Whether the runtime reads a note with metadata.
    pub(crate) fn has_metadata(&self) -> bool {
        self.target.os() == Os::AmdHsa || self.target.os() == Os::AmdPal && self.shaders().next().is_some()
    }

    /// The words of `.AMDGPU.config`, which takes the metadata's place for other drivers.
    pub(crate) fn config(&self) -> Vec<u32> {
        let shaders = self.shaders().filter(|_| matches!(self.target.os(), Os::Mesa3d | Os::None));
        shaders.flat_map(|(_, shader)| shader.config(&self.target)).collect()
    }
}

impl Symbol {
    /// The linkage in the output, where kernels and imports need the loader to see them.
    pub(crate) fn effective_linkage(&self) -> Linkage {
        match (&self.definition, self.linkage) {
            (Definition::Kernel(..) | Definition::Import, Linkage::Local | Linkage::Hidden) => {
                Linkage::Global
            }
            (Definition::Kernel(..) | Definition::Import, Linkage::WeakHidden) => Linkage::Weak,
            (_, linkage) => linkage,
        }
    }

    /// The code and its alignment in bytes, if this is a function of any kind.
    pub(crate) fn code(&self) -> Option<(&Code, u32)> {
        match &self.definition {
            Definition::Function(code) | Definition::Shader(code, Shader { stage: None, .. }) => {
                Some((code, code.align.max(4)))
            }
            Definition::Kernel(code, _) | Definition::Shader(code, _) => Some((code, code.align.max(256))),
            Definition::Import | Definition::Data(_) | Definition::Alias(..) => None,
        }
    }
}
