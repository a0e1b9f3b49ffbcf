//! The result of a compilation.

use wavelift_emit::{self as emit, Definition, Problem};
use wavelift_ir::{Error, ErrorKind, Remark, Result};

use crate::Kernel;

/// The compiled functions and the variables of a module.
#[derive(Clone, Debug)]
pub struct Program {
    pub(crate) output: emit::Program,
    pub(crate) remarks: Vec<Remark>,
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
        self.output.code_object().map_err(from_emit)
    }

    /// The relocatable ELF file, for a linker.
    pub fn relocatable_object(&self) -> Result<Vec<u8>> {
        self.output.relocatable_object().map_err(from_emit)
    }

    /// The assembly in LLVM's syntax, which assembles to the contents of the relocatable file.
    #[inline(never)]
    pub fn assembly(&self) -> Result<String> {
        self.output.assembly().map_err(from_emit)
    }

    /// Where the code is right but slower or larger than its author may expect, in the order of the module.
    pub fn remarks(&self) -> &[Remark] {
        &self.remarks
    }

    /// The kernels, in the order of the module.
    pub fn kernels(&self) -> impl Iterator<Item = Kernel<'_>> {
        self.output.symbols.iter().filter_map(|symbol| match &symbol.definition {
            Definition::Kernel(_, kernel) => {
                Some(Kernel { name: &symbol.name, target: &self.output.target, kernel })
            }
            _ => None,
        })
    }

    /// The kernel with this name.
    pub fn kernel(&self, name: &str) -> Option<Kernel<'_>> {
        self.kernels().find(|kernel| kernel.name == name)
    }
}
