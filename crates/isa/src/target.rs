//! A processor together with the settings that code is compiled for.

use std::fmt;
use std::str::FromStr;

use crate::{Features, Generation, Processor};

/// The number of lanes in a wave.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum WaveSize {
    /// 32 lanes, from gfx10 on.
    Wave32 = 32,
    /// 64 lanes.
    Wave64 = 64,
}

/// The state of XNACK or SRAMECC that code is made for. The values are those of an ELF header's flags.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Setting {
    /// The processor lacks the feature.
    Unsupported = 0,
    /// The code runs either way.
    Any = 1,
    /// The code needs the feature off.
    Off = 2,
    /// The code needs the feature on.
    On = 3,
}

/// The runtime that loads the code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Os {
    /// ROCm.
    AmdHsa,
    /// AMD's graphics drivers.
    AmdPal,
    /// Mesa.
    Mesa3d,
    /// No particular runtime.
    None,
}

impl Os {
    /// The triple that names this runtime.
    pub const fn triple(self) -> &'static str {
        match self {
            Self::AmdHsa => "amdgcn-amd-amdhsa",
            Self::AmdPal => "amdgcn-amd-amdpal",
            Self::Mesa3d => "amdgcn-mesa-mesa3d",
            Self::None => "amdgcn--",
        }
    }

    /// The runtime of an `amdgcn` triple, or `None` for any other triple. A version after its name is ignored.
    pub fn from_triple(triple: &str) -> Option<Self> {
        let mut parts = triple.split('-');
        let known = |part: &str| match part.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') {
            "amdhsa" => Some(Self::AmdHsa),
            "amdpal" => Some(Self::AmdPal),
            "mesa3d" => Some(Self::Mesa3d),
            _ => None,
        };
        (parts.next() == Some("amdgcn")).then(|| parts.find_map(known).unwrap_or(Self::None))
    }
}

/// Why a target could not be made.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TargetError {
    /// No processor has this name.
    UnknownProcessor(String),
    /// A target id has a part other than one each of `xnack+`, `xnack-`, `sramecc+` and `sramecc-`.
    BadSetting(String),
    /// The processor lacks the named setting.
    Unsupported(Processor, &'static str),
}

impl fmt::Display for TargetError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UnknownProcessor(name) => write!(f, "unknown processor `{name}`"),
            Self::BadSetting(part) => {
                write!(
                    f,
                    "bad target setting `{part}`: expected `xnack` or `sramecc`, once each, with `+` or `-`"
                )
            }
            Self::Unsupported(processor, what) => write!(f, "{processor} does not support {what}"),
        }
    }
}

impl std::error::Error for TargetError {}

/// A processor and the settings that code is compiled for. It parses from, and prints as, a target id such
/// as `gfx90a:xnack-`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    features: Features,
    processor: Processor,
    generation: Generation,
    wave_size: WaveSize,
    xnack: Setting,
    sramecc: Setting,
    cu_mode: bool,
    flat_for_global: Option<bool>,
    os: Os,
}

impl Target {
    /// The processor under amdhsa with its own wave size, and XNACK and SRAMECC at "any".
    pub fn new(processor: Processor) -> Self {
        let rdna = processor.has(Features::GFX10_PLUS);
        let setting = |support| if processor.has(support) { Setting::Any } else { Setting::Unsupported };
        Self {
            features: Features::empty(),
            processor,
            generation: processor.generation(),
            wave_size: if rdna { WaveSize::Wave32 } else { WaveSize::Wave64 },
            xnack: setting(Features::SUPPORTS_XNACK),
            sramecc: setting(Features::SUPPORTS_SRAMECC),
            cu_mode: !rdna,
            flat_for_global: None,
            os: Os::AmdHsa,
        }
        .with_derived_features()
    }

    fn with_derived_features(mut self) -> Self {
        let may_be_on = |setting| matches!(setting, Setting::Any | Setting::On);
        let flat_for_global = match self.generation {
            Generation::Gfx6 => false,
            Generation::Gfx7 => self.flat_for_global.unwrap_or(self.os == Os::AmdHsa),
            _ => true,
        };
        let mut features = self.processor.features();
        features |= if self.wave_size == WaveSize::Wave32 { Features::WAVE32 } else { Features::WAVE64 };
        features |= if flat_for_global { Features::FLAT_FOR_GLOBAL } else { Features::BUFFER_FOR_GLOBAL };
        features.set(Features::XNACK_REPLAY, may_be_on(self.xnack));
        features.set(Features::D16_LOADS_CLOBBER, may_be_on(self.sramecc));
        features.set(
            Features::D16_LOADS_PRESERVE,
            self.generation >= Generation::Gfx9 && !may_be_on(self.sramecc),
        );
        features.set(Features::WGP_MODE, !self.cu_mode);
        self.features = features;
        self
    }

    /// Sets the wave size. Wave32 needs gfx10.
    pub fn with_wave_size(self, wave_size: WaveSize) -> Result<Self, TargetError> {
        if wave_size == WaveSize::Wave32 && self.generation < Generation::Gfx10 {
            return Err(TargetError::Unsupported(self.processor, "wave32"));
        }
        Ok(Self { wave_size, ..self }.with_derived_features())
    }

    /// Sets XNACK. On and off need a processor that has it.
    pub fn with_xnack(self, setting: Setting) -> Result<Self, TargetError> {
        let xnack = self.resolve(setting, Features::SUPPORTS_XNACK, "xnack")?;
        Ok(Self { xnack, ..self }.with_derived_features())
    }

    /// Sets SRAMECC. On and off need a processor that has it.
    pub fn with_sramecc(self, setting: Setting) -> Result<Self, TargetError> {
        let sramecc = self.resolve(setting, Features::SUPPORTS_SRAMECC, "sramecc")?;
        Ok(Self { sramecc, ..self }.with_derived_features())
    }

    fn resolve(
        &self,
        setting: Setting,
        support: Features,
        name: &'static str,
    ) -> Result<Setting, TargetError> {
        match (setting, self.has(support)) {
            (Setting::On | Setting::Off, true) => Ok(setting),
            (Setting::On | Setting::Off, false) => Err(TargetError::Unsupported(self.processor, name)),
            (_, true) => Ok(Setting::Any),
            (_, false) => Ok(Setting::Unsupported),
        }
    }

    /// Keeps each workgroup on one compute unit, as it always is before gfx10.
    pub fn with_cu_mode(self, cu_mode: bool) -> Self {
        Self { cu_mode: cu_mode || self.generation < Generation::Gfx10, ..self }.with_derived_features()
    }

    /// Chooses between flat and buffer instructions for global memory. Only gfx7 has the choice: gfx6 has
    /// no flat instructions and later generations have no 64-bit buffer addresses.
    pub fn with_flat_for_global(self, flat: bool) -> Self {
        Self { flat_for_global: Some(flat), ..self }.with_derived_features()
    }

    /// Sets the runtime.
    pub fn with_os(self, os: Os) -> Self {
        Self { os, ..self }.with_derived_features()
    }

    /// The processor.
    pub const fn processor(&self) -> Processor {
        self.processor
    }

    /// The processor's generation.
    pub const fn generation(&self) -> Generation {
        self.generation
    }

    /// The features of the processor and of the settings.
    pub const fn features(&self) -> Features {
        self.features
    }

    /// Whether the target has all of `features`.
    #[inline]
    pub const fn has(&self, features: Features) -> bool {
        self.features.contains(features)
    }

    /// The wave size.
    pub const fn wave_size(&self) -> WaveSize {
        self.wave_size
    }

    /// The number of lanes in a wave.
    pub const fn lanes(&self) -> u32 {
        self.wave_size as u32
    }

    /// Whether waves have 64 lanes.
    pub const fn is_wave64(&self) -> bool {
        matches!(self.wave_size, WaveSize::Wave64)
    }

    /// The number of SGPRs that hold a lane mask.
    pub const fn mask_dwords(&self) -> u8 {
        self.wave_size as u8 / 32
    }

    /// The XNACK setting.
    pub const fn xnack(&self) -> Setting {
        self.xnack
    }

    /// The SRAMECC setting.
    pub const fn sramecc(&self) -> Setting {
        self.sramecc
    }

    /// Whether each workgroup stays on one compute unit.
    pub const fn cu_mode(&self) -> bool {
        self.cu_mode
    }

    /// Whether global memory is reached with flat or global instructions.
    pub const fn flat_for_global(&self) -> bool {
        self.has(Features::FLAT_FOR_GLOBAL)
    }

    /// The runtime.
    pub const fn os(&self) -> Os {
        self.os
    }

    /// The flags of the ELF header. Outside amdhsa they cannot tell a setting of "on" from "any".
    pub const fn elf_flags(&self) -> u32 {
        let settings = match self.os {
            Os::AmdHsa => self.xnack as u32 | (self.sramecc as u32) << 2,
            _ => {
                self.has(Features::XNACK_REPLAY) as u32 | (self.has(Features::D16_LOADS_CLOBBER) as u32) << 1
            }
        };
        self.processor.elf_mach() as u32 | settings << 8
    }

    /// The target that the flags of an ELF header for `os` name, with the processor's own wave size.
    pub fn from_elf_flags(flags: u32, os: Os) -> Option<Self> {
        use Setting::*;
        let target = Self::new(Processor::from_elf_mach(flags as u8)?);
        let setting = |nth: u32, default: Setting| match os {
            Os::AmdHsa => [Unsupported, Any, Off, On][(flags >> (8 + 2 * nth) & 3) as usize],
            _ if default == Any && flags >> (8 + nth) & 1 == 0 => Off,
            _ => default,
        };
        target
            .with_os(os)
            .with_xnack(setting(0, target.xnack))
            .ok()?
            .with_sramecc(setting(1, target.sramecc))
            .ok()
    }
}

impl FromStr for Target {
    type Err = TargetError;

    fn from_str(id: &str) -> Result<Self, TargetError> {
        let mut parts = id.split(':');
        let name = parts.next().unwrap_or(id);
        let processor =
            Processor::from_name(name).ok_or_else(|| TargetError::UnknownProcessor(name.into()))?;
        parts.try_fold(Self::new(processor), |target, part| {
            let setting = if part.ends_with('+') { Setting::On } else { Setting::Off };
            let unset = |current| !matches!(current, Setting::On | Setting::Off);
            match part.strip_suffix(['+', '-']) {
                Some("xnack") if unset(target.xnack) => target.with_xnack(setting),
                Some("sramecc") if unset(target.sramecc) => target.with_sramecc(setting),
                _ => Err(TargetError::BadSetting(part.into())),
            }
        })
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.processor.name())?;
        [("sramecc", self.sramecc), ("xnack", self.xnack)].into_iter().try_for_each(|(name, setting)| {
            match setting {
                Setting::On => write!(f, ":{name}+"),
                Setting::Off => write!(f, ":{name}-"),
                Setting::Any | Setting::Unsupported => Ok(()),
            }
        })
    }
}
