//! What is said about functions, parameters and symbols.

use bitflags::bitflags;

use crate::keyword::keyword_enum;
use crate::{Align, Type};

keyword_enum! {
    /// How a function is entered.
    CallConv {
        C = "ccc",
        Fast = "fastcc",
        Cold = "coldcc",
        Kernel = "amdgpu_kernel",
        Gfx = "amdgpu_gfx",
        GfxWholeWave = "amdgpu_gfx_whole_wave",
        Compute = "amdgpu_cs",
        Pixel = "amdgpu_ps",
        Vertex = "amdgpu_vs",
        Geometry = "amdgpu_gs",
        Hull = "amdgpu_hs",
        Export = "amdgpu_es",
        Local = "amdgpu_ls",
        Chain = "amdgpu_cs_chain",
        ChainPreserve = "amdgpu_cs_chain_preserve",
    }
}

impl CallConv {
    /// Whether the function is a graphics or compute shader.
    pub const fn is_shader(self) -> bool {
        use CallConv::*;
        matches!(self, Compute | Pixel | Vertex | Geometry | Hull | Export | Local)
    }

    /// Whether it is a shader of any stage but compute.
    pub const fn is_graphics(self) -> bool {
        self.is_shader() && !matches!(self, Self::Compute)
    }

    /// Whether a chain jump enters the function.
    pub const fn is_chain(self) -> bool {
        matches!(self, Self::Chain | Self::ChainPreserve)
    }

    /// Whether the hardware starts the function: a kernel or a shader.
    pub const fn is_entry(self) -> bool {
        matches!(self, Self::Kernel) || self.is_shader()
    }

    /// Whether an ordinary call enters the function.
    pub const fn is_callable(self) -> bool {
        matches!(self, Self::C | Self::Fast | Self::Cold | Self::Gfx)
    }
}

keyword_enum! {
    /// How a symbol combines with those of other modules.
    Linkage {
        External = "external",
        Internal = "internal",
        Private = "private",
        Weak = "weak",
        WeakOdr = "weak_odr",
        LinkOnce = "linkonce",
        LinkOnceOdr = "linkonce_odr",
        Common = "common",
        ExternWeak = "extern_weak",
        AvailableExternally = "available_externally",
        Appending = "appending",
    }
}

impl Linkage {
    /// Whether other modules cannot name the symbol.
    pub const fn is_local(self) -> bool {
        matches!(self, Self::Internal | Self::Private)
    }

    /// Whether a linker may choose a definition that does something else.
    pub const fn is_replaceable(self) -> bool {
        matches!(self, Self::Weak | Self::LinkOnce)
    }

    /// Whether the definition may be dropped when this module does not use it.
    pub const fn is_discardable(self) -> bool {
        self.is_local() || matches!(self, Self::LinkOnce | Self::LinkOnceOdr | Self::AvailableExternally)
    }
}

keyword_enum! {
    /// The ELF visibility of a symbol.
    Visibility {
        Default = "default",
        Hidden = "hidden",
        Protected = "protected",
    }
}

bitflags! {
    /// Attributes of a parameter or a result.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct ParamFlags: u16 {
        /// Memory written during the call is reached through this pointer alone, or not through it at all.
        const NOALIAS = 1 << 0;
        /// The function does not write through the pointer.
        const READONLY = 1 << 1;
        /// The function does not read through the pointer.
        const WRITEONLY = 1 << 2;
        /// The value is passed in scalar registers.
        const INREG = 1 << 3;
        /// The pointer addresses a copy of the pointee that belongs to the callee.
        const BYVAL = 1 << 4;
        /// The pointer addresses the pointee where it was passed, such as among a kernel's arguments.
        const BYREF = 1 << 5;
        /// The pointer addresses the place for the function's result.
        const SRET = 1 << 6;
        /// The value is widened with its sign.
        const SIGNEXT = 1 << 7;
        /// The value is widened with zeros.
        const ZEROEXT = 1 << 8;

        /// The attributes that come with a [`Param::pointee`].
        const POINTEE = Self::BYVAL.bits() | Self::BYREF.bits() | Self::SRET.bits();
        /// The attributes that change how a value is passed.
        const PASSING = Self::INREG.bits() | Self::BYVAL.bits() | Self::SIGNEXT.bits() | Self::ZEROEXT.bits();
    }
}

/// What an OpenCL runtime passes for a parameter that is neither a buffer nor a plain value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Handle {
    /// The descriptor of an image.
    Image,
    /// That of a sampler.
    Sampler,
    /// A queue on the device.
    Queue,
    /// A pipe.
    Pipe,
}

/// A parameter of a function.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Param {
    /// The type.
    pub ty: Type,
    /// The name, which may be empty.
    pub name: String,
    /// The attributes that take no argument.
    pub flags: ParamFlags,
    /// The alignment of what a pointer addresses.
    pub align: Option<Align>,
    /// What a `byval`, `byref` or `sret` pointer addresses.
    pub pointee: Option<Type>,
    /// What a kernel's parameter stands for in OpenCL.
    pub handle: Option<Handle>,
}

impl Param {
    /// A parameter with no name and no attributes.
    pub const fn new(ty: Type) -> Self {
        Self { ty, name: String::new(), flags: ParamFlags::empty(), align: None, pointee: None, handle: None }
    }
}

/// Whether a function asks to be inlined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum InlineHint {
    /// It does not say.
    #[default]
    None,
    /// `inlinehint`.
    Prefer,
    /// `alwaysinline`.
    Always,
    /// `noinline`.
    Never,
}

keyword_enum! {
    /// What happens to denormal floats.
    #[derive(Default)]
    DenormalMode {
        /// They are kept.
        #[default]
        Ieee = "ieee",
        /// They may become a zero of the same sign.
        PreserveSign = "preserve-sign",
        /// They may become positive zero.
        PositiveZero = "positive-zero",
        /// The caller's mode holds.
        Dynamic = "dynamic",
    }
}

/// The treatment of denormal results and operands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Denormals {
    /// The mode for results.
    pub output: DenormalMode,
    /// The mode for operands.
    pub input: DenormalMode,
}

impl Denormals {
    /// Both operands and results are flushed.
    pub const FLUSH: Self = Self { output: DenormalMode::PreserveSign, input: DenormalMode::PreserveSign };

    /// [`Self::FLUSH`], or the mode that keeps them.
    pub fn flushed_if(flush: bool) -> Self {
        if flush { Self::FLUSH } else { Self::default() }
    }
}

/// The attributes of a function. `None` means that the function does not say.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Attributes {
    /// Whether it asks to be inlined.
    pub inline: InlineHint,
    /// `convergent`.
    pub convergent: bool,
    /// The alignment of its code.
    pub align: Option<Align>,
    /// The least and the most work-items in a workgroup (`amdgpu-flat-work-group-size`).
    pub flat_workgroup_size: Option<(u32, u32)>,
    /// The one workgroup size with which it is launched (`!reqd_work_group_size`).
    pub required_workgroup_size: Option<[u32; 3]>,
    /// Whether the grid is a whole number of workgroups (`uniform-work-group-size`).
    pub uniform_workgroup_size: bool,
    /// The least and the most waves on one SIMD (`amdgpu-waves-per-eu`).
    pub waves_per_eu: Option<(u32, Option<u32>)>,
    /// The most VGPRs to use (`amdgpu-num-vgpr`).
    pub max_vgprs: Option<u32>,
    /// The most SGPRs to use (`amdgpu-num-sgpr`).
    pub max_sgprs: Option<u32>,
    /// The denormal mode of `f32`.
    pub denormals_f32: Denormals,
    /// The denormal mode of `f16` and `f64`.
    pub denormals: Denormals,
    /// The IEEE bit of the mode register (`amdgpu-ieee`).
    pub ieee_mode: Option<bool>,
    /// The DX10 clamp bit of the mode register (`amdgpu-dx10-clamp`).
    pub dx10_clamp: Option<bool>,
    /// `target-cpu`.
    pub target_cpu: Option<String>,
    /// `target-features`.
    pub target_features: Option<String>,
    /// The other `amdgpu-*` string attributes as name and value, such as the `amdgpu-no-*` family.
    pub target_specific: Vec<(String, String)>,
}

impl Attributes {
    /// The attribute that gives the high half of the addresses in [`CONSTANT_32`](crate::AddressSpace::CONSTANT_32).
    pub const CONSTANT_HIGH_BITS: &str = "amdgpu-32bit-address-high-bits";

    /// The value of [`Self::CONSTANT_HIGH_BITS`], which is 0 if it is absent, unless it is malformed.
    pub fn constant_high_bits(&self) -> Option<u32> {
        let text = self.get(Self::CONSTANT_HIGH_BITS).unwrap_or("0");
        text.strip_prefix("0x").map_or_else(|| text.parse(), |hex| u32::from_str_radix(hex, 16)).ok()
    }

    /// The value of the attribute `name` among [`Self::target_specific`].
    pub fn get(&self, name: &str) -> Option<&str> {
        self.target_specific.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    /// Whether `target-features` turns `feature` on or off. Its last word on that counts.
    pub fn feature(&self, feature: &str) -> Option<bool> {
        let mut words =
            self.target_features.as_deref()?.rsplit(',').filter_map(|word| word.split_at_checked(1));
        words.find(|&(sign, name)| name == feature && matches!(sign, "+" | "-")).map(|(sign, _)| sign == "+")
    }

    /// Whether one instruction may work on two singles, where the processor can.
    pub fn allows_packed_singles(&self) -> bool {
        self.feature("packed-fp32-ops") != Some(false)
    }

    /// Sets the least waves on one SIMD, and raises the most if that is less.
    pub fn set_min_waves(&mut self, waves: u32) {
        let (least, most) = (waves.max(1), self.waves_per_eu.and_then(|(_, most)| most));
        self.waves_per_eu = Some((least, most.map(|most| most.max(least))));
    }

    /// The most work-items that a workgroup may have.
    pub fn max_workgroup_size(&self) -> u32 {
        match (self.required_workgroup_size, self.flat_workgroup_size) {
            (Some([x, y, z]), _) => x.saturating_mul(y).saturating_mul(z),
            (None, Some((_, most))) => most,
            (None, None) => Self::WORKGROUP_LIMIT,
        }
    }

    /// The attribute with the inputs for which a pixel shader has VGPRs whether or not it uses them.
    pub const PIXEL_INPUTS: &str = "InitialPSInputAddr";

    /// The most work-items that the hardware puts in a workgroup.
    pub const WORKGROUP_LIMIT: u32 = 1024;
}
