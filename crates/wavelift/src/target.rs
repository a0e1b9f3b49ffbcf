//! The processor to compile for.

use std::fmt;
use std::str::FromStr;

use wavelift_ir::{self as ir, Error, Result};
use wavelift_isa::{self as isa, Os};

/// The number of work-items that run in lockstep.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum WaveSize {
    /// 32, which needs RDNA.
    Wave32,
    /// 64.
    Wave64,
}

/// A processor and the modes that it runs in.
///
/// It is parsed from a processor's name or a target id. The runtime, the wave size and the CU mode are taken from
/// the module unless they are set here. The other modes never are, since code with their defaults runs either way.
///
/// ```
/// use wavelift::{Target, WaveSize};
///
/// let target = "gfx1100".parse::<Target>()?.with_wave_size(WaveSize::Wave64)?;
/// assert_eq!(target.processor(), "gfx1100");
/// assert!("gfx90a:xnack-".parse::<Target>()?.with_wave_size(WaveSize::Wave32).is_err());
/// # Ok::<(), wavelift::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    id: isa::Target,
    os: Option<Os>,
    wave_size: Option<isa::WaveSize>,
    cu_mode: Option<bool>,
    flat_for_global: Option<bool>,
}

fn invalid(error: isa::TargetError) -> Error {
    Error::invalid(error.to_string())
}

fn setting(on: bool) -> isa::Setting {
    if on { isa::Setting::On } else { isa::Setting::Off }
}

fn os_of(triple: &str) -> Result<Os> {
    Os::from_triple(triple).ok_or_else(|| Error::invalid(format!("`{triple}` is not a triple for AMD GPUs")))
}

impl FromStr for Target {
    type Err = Error;

    fn from_str(id: &str) -> Result<Self> {
        id.parse().map(Self::new).map_err(invalid)
    }
}

/// The target id.
impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.id.fmt(f)
    }
}

impl Target {
    fn new(id: isa::Target) -> Self {
        Self { id, os: None, wave_size: None, cu_mode: None, flat_for_global: None }
    }

    /// Every processor, from the oldest generation to the newest, with no mode set.
    pub fn all() -> impl Iterator<Item = Self> {
        isa::Processor::ALL.iter().map(|&processor| Self::new(isa::Target::new(processor)))
    }

    /// The processor's `gfx` name.
    pub fn processor(&self) -> &'static str {
        self.id.processor().name()
    }

    /// The other names that LLVM has for the processor, such as `tahiti`.
    pub fn aliases(&self) -> &'static [&'static str] {
        self.id.processor().aliases()
    }

    /// Makes the code need XNACK, the replay of accesses after a page fault, to be on or off. By default it runs
    /// either way, at a small cost. The processor must have the feature.
    pub fn with_xnack(self, on: bool) -> Result<Self> {
        Ok(Self { id: self.id.with_xnack(setting(on)).map_err(invalid)?, ..self })
    }

    /// Makes the code need SRAM ECC to be on or off. By default it runs either way. The processor must have the
    /// feature.
    pub fn with_sramecc(self, on: bool) -> Result<Self> {
        Ok(Self { id: self.id.with_sramecc(setting(on)).map_err(invalid)?, ..self })
    }

    /// Sets the wave size, which the processor must have.
    pub fn with_wave_size(self, wave_size: WaveSize) -> Result<Self> {
        let wave_size =
            if wave_size == WaveSize::Wave32 { isa::WaveSize::Wave32 } else { isa::WaveSize::Wave64 };
        self.id.with_wave_size(wave_size).map_err(invalid)?;
        Ok(Self { wave_size: Some(wave_size), ..self })
    }

    /// Sets the runtime by an LLVM triple. Kernels need `amdgcn-amd-amdhsa`, which is the default.
    pub fn with_triple(self, triple: &str) -> Result<Self> {
        Ok(Self { os: Some(os_of(triple)?), ..self })
    }

    /// Keeps each workgroup on one compute unit of an RDNA workgroup processor. The default is not to.
    #[must_use]
    pub fn with_cu_mode(self, cu_mode: bool) -> Self {
        Self { cu_mode: Some(cu_mode), ..self }
    }

    /// Chooses between flat and buffer instructions for global memory. Only gfx7 has the choice.
    #[must_use]
    pub fn with_flat_for_global(self, flat: bool) -> Self {
        Self { flat_for_global: Some(flat), ..self }
    }

    /// The target with every mode settled for `module`.
    pub(crate) fn resolve(&self, module: &ir::Module) -> Result<isa::Target> {
        let module_os = module.triple.as_deref().filter(|_| self.os.is_none()).map(os_of).transpose()?;
        let mut target = self.id.with_os(self.os.or(module_os).unwrap_or(Os::AmdHsa));
        if let Some(wave_size) =
            self.wave_size.map_or_else(|| wave_size(module), |chosen| Ok(Some(chosen)))?
        {
            target = target.with_wave_size(wave_size).map_err(invalid)?;
        }
        if let Some(cu_mode) =
            self.cu_mode.map_or_else(|| feature(module, "cumode"), |chosen| Ok(Some(chosen)))?
        {
            target = target.with_cu_mode(cu_mode);
        }
        // Its callers would expect other cache operations at workgroup scope.
        if target.has(isa::Features::CDNA2_PLUS) && feature(module, "tgsplit")? == Some(true) {
            return Err(Error::unsupported("the target feature `tgsplit` is not supported"));
        }
        Ok(self.flat_for_global.map_or(target, |flat| target.with_flat_for_global(flat)))
    }
}

/// The wave size that the module asks for.
fn wave_size(module: &ir::Module) -> Result<Option<isa::WaveSize>> {
    match (feature(module, "wavefrontsize32")?, feature(module, "wavefrontsize64")?) {
        (Some(true), Some(true)) => {
            Err(Error::unsupported("the kernels of one module ask for both wave sizes"))
        }
        (Some(true), _) => Ok(Some(isa::WaveSize::Wave32)),
        (_, Some(true)) => Ok(Some(isa::WaveSize::Wave64)),
        _ => Ok(None),
    }
}

/// Whether the module's entry points, or its functions if it has none, turn a feature on or off. They must agree.
fn feature(module: &ir::Module, name: &str) -> Result<Option<bool>> {
    let kernels = module.functions.values().filter(|function| !function.is_declaration());
    let has_entry = kernels.clone().any(|function| !function.call_conv.is_callable());
    let kernels = kernels.filter(|function| function.call_conv.is_callable() != has_entry);
    let mut settings = kernels.filter_map(|kernel| kernel.attributes.feature(name));
    let first = settings.next();
    if settings.any(|setting| Some(setting) != first) {
        return Err(Error::unsupported(format!("the kernels of one module disagree on `{name}`")));
    }
    Ok(first)
}
