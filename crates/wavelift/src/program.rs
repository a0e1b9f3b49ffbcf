//! The result of a compilation.

use wavelift_emit::{self as emit, Definition, Problem};
use wavelift_ir::{Error, ErrorKind, Result};
use wavelift_isa::Target;

/// The compiled kernels and the variables of a module.
#[derive(Clone, Debug)]
pub struct Program(pub(crate) emit::Program);

/// What a compiled kernel needs of the hardware.
#[derive(Clone, Copy, Debug)]
pub struct Kernel<'a> {
    name: &'a str,
    target: &'a Target,
    kernel: &'a emit::Kernel,
}

fn from_emit(error: emit::Error) -> Error {
    let kind = match error.problem {
        _ if error.is_internal() => ErrorKind::Internal,
        Problem::BadName | Problem::DuplicateName => ErrorKind::Invalid,
        _ => ErrorKind::Unsupported,
    };
    Error::new(kind, error.to_string())
}

impl Program {
    /// The linked ELF file that a runtime loads, often named `.hsaco`.
    ///
    /// Like the other outputs, it fails if a name or a size does not fit the format.
    pub fn code_object(&self) -> Result<Vec<u8>> {
        self.0.code_object().map_err(from_emit)
    }

    /// The relocatable ELF file, for a linker.
    pub fn relocatable_object(&self) -> Result<Vec<u8>> {
        self.0.relocatable_object().map_err(from_emit)
    }

    /// The assembly in LLVM's syntax, which assembles to the contents of the relocatable file.
    pub fn assembly(&self) -> Result<String> {
        self.0.assembly().map_err(from_emit)
    }

    /// The kernels, in the order of the module.
    pub fn kernels(&self) -> impl Iterator<Item = Kernel<'_>> {
        self.0.symbols.iter().filter_map(|symbol| match &symbol.definition {
            Definition::Kernel(_, kernel) => {
                Some(Kernel { name: &symbol.name, target: &self.0.target, kernel })
            }
            _ => None,
        })
    }

    /// The kernel with this name.
    pub fn kernel(&self, name: &str) -> Option<Kernel<'_>> {
        self.kernels().find(|kernel| kernel.name == name)
    }
}

impl<'a> Kernel<'a> {
    /// The name by which it is launched.
    pub fn name(&self) -> &'a str {
        self.name
    }

    /// The vector registers of each wave, those of the matrix cores included.
    pub fn vgprs(&self) -> u32 {
        self.kernel.total_vgprs(self.target)
    }

    /// The scalar registers of each wave.
    pub fn sgprs(&self) -> u32 {
        self.kernel.total_sgprs(self.target)
    }

    /// The bytes of LDS of each workgroup, without what a launch adds.
    pub fn lds_bytes(&self) -> u32 {
        self.kernel.lds_bytes
    }

    /// The bytes of scratch memory of each work-item, for its stack and its spills.
    pub fn scratch_bytes(&self) -> u32 {
        self.kernel.scratch_bytes
    }

    /// How many vector registers were spilled to scratch memory.
    pub fn vgpr_spills(&self) -> u32 {
        self.kernel.vgpr_spills
    }

    /// How many scalar registers were spilled to the lanes of vector registers.
    pub fn sgpr_spills(&self) -> u32 {
        self.kernel.sgpr_spills
    }

    /// How many of its waves fit on one SIMD, going by their registers.
    pub fn occupancy(&self) -> u32 {
        self.target.waves_with_vgprs(self.vgprs()).min(self.target.waves_with_sgprs(self.sgprs()))
    }
}
