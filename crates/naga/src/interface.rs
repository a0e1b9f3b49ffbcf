//! The result of a translation, and what a host must know to launch it.

use naga::ResourceBinding;
use wavelift::Module;

/// A translated shader.
#[derive(Debug)]
pub struct Shader {
    pub(crate) module: Module,
    pub(crate) entry_points: Vec<EntryPoint>,
}

impl Shader {
    /// The kernels, for a [`wavelift::Compiler`].
    pub fn module(&self) -> &Module {
        &self.module
    }

    /// The kernels, without the rest.
    pub fn into_module(self) -> Module {
        self.module
    }

    /// How to launch each kernel, in the order of the source.
    pub fn entry_points(&self) -> &[EntryPoint] {
        &self.entry_points
    }
}

/// How to launch the kernel of one entry point.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EntryPoint {
    pub(crate) name: String,
    pub(crate) workgroup_size: [u32; 3],
    pub(crate) arguments: Vec<Argument>,
}

impl EntryPoint {
    /// The name of the entry point and of its kernel.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The size of a workgroup, with overrides applied.
    pub fn workgroup_size(&self) -> [u32; 3] {
        self.workgroup_size
    }

    /// The kernel's arguments, in order. [`wavelift::Kernel::arguments`] has their offsets.
    pub fn arguments(&self) -> &[Argument] {
        &self.arguments
    }
}

/// What the host passes as one argument of a kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Argument {
    /// The address of a buffer.
    #[non_exhaustive]
    Buffer {
        /// Which buffer.
        binding: ResourceBinding,
        /// Whether the shader may write it.
        writable: bool,
        /// The fewest bytes that it may have: all that comes before a runtime-sized array.
        min_bytes: u32,
    },
    /// The size of a buffer in bytes, as a `u32`.
    #[non_exhaustive]
    BufferSize {
        /// Which buffer.
        binding: ResourceBinding,
    },
    /// The immediates, laid out as in a buffer.
    #[non_exhaustive]
    Immediates {
        /// Their size.
        bytes: u32,
    },
}
