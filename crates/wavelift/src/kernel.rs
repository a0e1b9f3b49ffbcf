//! What a host must know about a compiled kernel.

use wavelift_emit as emit;
use wavelift_isa::Target;

use crate::WaveSize;

/// How to launch a compiled kernel, and what it needs of the hardware.
#[derive(Clone, Copy, Debug)]
pub struct Kernel<'a> {
    pub(crate) name: &'a str,
    pub(crate) target: &'a Target,
    pub(crate) kernel: &'a emit::Kernel,
}

/// One field of the bytes that a [`Kernel`] is launched with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Argument<'a>(&'a emit::Argument);

/// What goes in an [`Argument`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ArgumentKind {
    /// The bytes of a value.
    Value,
    /// The address of a buffer.
    Buffer,
    /// The runtime's handle of an OpenCL image, sampler, queue or pipe.
    Handle,
    /// The address of LDS that the launch allocates.
    DynamicLds,
    /// Something that ROCm fills in, such as the size of the grid. Its name says what.
    Hidden,
}

/// The launch.
impl<'a> Kernel<'a> {
    /// The name by which it is launched.
    pub fn name(&self) -> &'a str {
        self.name
    }

    /// An argument for each parameter, and then the hidden ones if the kernel reads any.
    pub fn arguments(&self) -> impl ExactSizeIterator<Item = Argument<'a>> + use<'a> {
        self.kernel.arguments.iter().map(Argument)
    }

    /// The size of all the arguments together.
    pub fn argument_bytes(&self) -> u32 {
        self.kernel.kernarg_bytes
    }

    /// The alignment in bytes that the start of the arguments needs.
    pub fn argument_align(&self) -> u32 {
        self.kernel.kernarg_align
    }

    /// The most work-items that a workgroup may have.
    pub fn max_workgroup_size(&self) -> u32 {
        self.kernel.max_workgroup_size
    }

    /// The size that a workgroup must have, if the kernel was built for only one.
    pub fn required_workgroup_size(&self) -> Option<[u32; 3]> {
        self.kernel.required_workgroup_size
    }

    /// The size of its waves.
    pub fn wave_size(&self) -> WaveSize {
        if self.target.is_wave64() { WaveSize::Wave64 } else { WaveSize::Wave32 }
    }
}

/// Resources, with those of the functions that it calls.
impl Kernel<'_> {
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

    /// Whether the stack can grow past [`scratch_bytes`](Self::scratch_bytes), so that the host must choose its
    /// size.
    pub fn has_dynamic_stack(&self) -> bool {
        self.kernel.dynamic_stack
    }

    /// How many vector registers were spilled to scratch memory.
    pub fn vgpr_spills(&self) -> u32 {
        self.kernel.vgpr_spills
    }

    /// How many scalar registers were spilled to the lanes of vector registers.
    pub fn sgpr_spills(&self) -> u32 {
        self.kernel.sgpr_spills
    }

    /// How many of its waves fit on one SIMD, going by their registers and by the LDS of the largest workgroup.
    pub fn occupancy(&self) -> u32 {
        let target = self.target;
        let by_registers = target.waves_with_vgprs(self.vgprs()).min(target.waves_with_sgprs(self.sgprs()));
        by_registers.min(target.waves_with_lds(self.lds_bytes(), self.max_workgroup_size()))
    }
}

impl<'a> Argument<'a> {
    /// The parameter's name, if it has one. A hidden argument is named as in the code object's metadata, such as
    /// `hidden_block_count_x`.
    pub fn name(&self) -> Option<&'a str> {
        match self.0.kind {
            emit::ArgumentKind::Hidden(hidden) => Some(hidden.value_kind()),
            _ => Some(self.0.name.as_str()).filter(|name| !name.is_empty()),
        }
    }

    /// Its distance in bytes from the start of the arguments.
    pub fn offset(&self) -> u32 {
        self.0.offset
    }

    /// Its size in bytes.
    pub fn size(&self) -> u32 {
        self.0.size
    }

    /// What goes there.
    pub fn kind(&self) -> ArgumentKind {
        match self.0.kind {
            emit::ArgumentKind::Value => ArgumentKind::Value,
            emit::ArgumentKind::Buffer(_) => ArgumentKind::Buffer,
            emit::ArgumentKind::Handle(_) => ArgumentKind::Handle,
            emit::ArgumentKind::DynamicLds { .. } => ArgumentKind::DynamicLds,
            emit::ArgumentKind::Hidden(_) => ArgumentKind::Hidden,
        }
    }
}
