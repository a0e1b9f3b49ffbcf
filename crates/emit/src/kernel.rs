//! What the runtime must know to launch a kernel.

use crate::{Inputs, RegisterUse};

/// The launch requirements of a kernel, its callees included.
#[derive(Clone, Debug, Default)]
pub struct Kernel {
    /// The values that arrive in SGPRs.
    pub inputs: Inputs,
    /// The last axis whose work-item id the code reads: 0 for x alone, up to 2.
    pub last_workitem_axis: u8,
    /// The registers that the code names.
    pub registers: RegisterUse,
    /// Bytes of LDS for each workgroup, without what the launch adds.
    pub lds_bytes: u32,
    /// Bytes of scratch memory for each lane.
    pub scratch_bytes: u32,
    /// Whether the stack can grow beyond `scratch_bytes`.
    pub dynamic_stack: bool,
    /// The initial floating-point mode.
    pub float_mode: FloatMode,
    /// How many SGPRs were spilled.
    pub sgpr_spills: u32,
    /// How many VGPRs were spilled.
    pub vgpr_spills: u32,
    /// The most work-items that a workgroup may have.
    pub max_workgroup_size: u32,
    /// The only workgroup size that the code is right for.
    pub required_workgroup_size: Option<[u32; 3]>,
    /// Whether the code is right only if the grid is made of whole workgroups.
    pub needs_whole_workgroups: bool,
    /// When it is launched, if not at the request of the host.
    pub phase: Option<Phase>,
    /// The size of the argument segment, hidden arguments included.
    pub kernarg_bytes: u32,
    /// The alignment of the argument segment in bytes.
    pub kernarg_align: u32,
    /// The explicit arguments and then the hidden ones, by ascending offset.
    pub arguments: Vec<Argument>,
}

/// When the runtime launches a kernel by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// After it loads the code object.
    Load,
    /// Before it unloads it.
    Unload,
}

/// The fields of the MODE register that a kernel chooses. Rounding starts as to nearest even.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FloatMode {
    /// The treatment of `f32` denormals.
    pub denormals_32: Denormals,
    /// The treatment of `f16` and `f64` denormals.
    pub denormals_16_64: Denormals,
    /// Whether signalling NaNs are quieted as IEEE 754 asks. gfx12 has no such bit.
    pub ieee: bool,
    /// Whether clamping turns NaN into zero. gfx12 has no such bit.
    pub dx10_clamp: bool,
}

impl Default for FloatMode {
    fn default() -> Self {
        Self { denormals_32: Denormals::Keep, denormals_16_64: Denormals::Keep, ieee: true, dx10_clamp: true }
    }
}

/// Which denormal values become zero, numbered as in the MODE register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Denormals {
    /// Operands and results.
    Flush = 0,
    /// Results only.
    FlushResults = 1,
    /// Operands only.
    FlushOperands = 2,
    /// None.
    Keep = 3,
}

/// One field of the argument segment.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Argument {
    /// The name in the source, or empty.
    pub name: String,
    /// Bytes from the start of the segment.
    pub offset: u32,
    /// The size in bytes.
    pub size: u32,
    /// What the runtime puts there.
    pub kind: ArgumentKind,
}

impl Argument {
    /// The entry for `hidden`, when the block of hidden arguments starts at offset `base`.
    pub fn hidden(hidden: Hidden, base: u32) -> Self {
        let (_, offset, size) = hidden.row();
        Self { name: String::new(), offset: base + offset, size, kind: ArgumentKind::Hidden(hidden) }
    }
}

/// What the runtime puts in an argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArgumentKind {
    /// The caller's bytes.
    Value,
    /// The address of a buffer.
    Buffer(AddressSpace),
    /// The address of LDS that the launch allocates.
    DynamicLds {
        /// The alignment of that allocation in bytes.
        align: u32,
    },
    /// An object of OpenCL, by its name in the metadata.
    Handle(&'static str),
    /// A value that the runtime supplies by itself.
    Hidden(Hidden),
}

/// The address space of a buffer argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AddressSpace {
    /// Flat addresses.
    Generic,
    /// Global memory.
    Global,
    /// Global memory that does not change during the launch.
    Constant,
    /// GDS.
    Region,
    /// Scratch memory.
    Private,
}

macro_rules! hidden_arguments {
    ($($variant:ident $name:literal $offset:literal $size:literal,)*) => {
        /// An argument that the runtime fills in, at a fixed place after the explicit ones.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Hidden {
            $(#[doc = concat!("`hidden_", $name, "`.")] $variant,)*
        }

        impl Hidden {
            /// Every hidden argument, by ascending offset.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            const fn row(self) -> (&'static str, u32, u32) {
                match self {
                    $(Self::$variant => (concat!("hidden_", $name), $offset, $size),)*
                }
            }
        }
    };
}

hidden_arguments! {
    BlockCountX "block_count_x" 0 4,
    BlockCountY "block_count_y" 4 4,
    BlockCountZ "block_count_z" 8 4,
    GroupSizeX "group_size_x" 12 2,
    GroupSizeY "group_size_y" 14 2,
    GroupSizeZ "group_size_z" 16 2,
    RemainderX "remainder_x" 18 2,
    RemainderY "remainder_y" 20 2,
    RemainderZ "remainder_z" 22 2,
    GlobalOffsetX "global_offset_x" 40 8,
    GlobalOffsetY "global_offset_y" 48 8,
    GlobalOffsetZ "global_offset_z" 56 8,
    GridDims "grid_dims" 64 2,
    PrintfBuffer "printf_buffer" 72 8,
    HostcallBuffer "hostcall_buffer" 80 8,
    MultigridSync "multigrid_sync_arg" 88 8,
    Heap "heap_v1" 96 8,
    DefaultQueue "default_queue" 104 8,
    CompletionAction "completion_action" 112 8,
    DynamicLdsSize "dynamic_lds_size" 120 4,
    PrivateBase "private_base" 192 4,
    SharedBase "shared_base" 196 4,
    QueuePtr "queue_ptr" 200 8,
}

impl Hidden {
    /// The size of the block of hidden arguments.
    pub const BLOCK_BYTES: u32 = 256;
    /// The alignment of that block.
    pub const BLOCK_ALIGN: u32 = 8;
    /// The size of the block in version 4.
    pub const V4_BLOCK_BYTES: u32 = 56;

    /// Bytes from the start of the block in version 4, if that has it. The two buffers share a place.
    pub const fn v4_offset(self) -> Option<u32> {
        Some(match self {
            Self::GlobalOffsetX => 0,
            Self::GlobalOffsetY => 8,
            Self::GlobalOffsetZ => 16,
            Self::PrintfBuffer | Self::HostcallBuffer => 24,
            Self::DefaultQueue => 32,
            Self::CompletionAction => 40,
            Self::MultigridSync => 48,
            _ => return None,
        })
    }

    /// Bytes from the start of the block.
    pub const fn offset(self) -> u32 {
        self.row().1
    }

    /// Its name in the metadata.
    pub const fn value_kind(self) -> &'static str {
        self.row().0
    }
}
