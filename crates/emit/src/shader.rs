//! What a graphics driver must know to start a shader, and the hardware registers that say it.

use wavelift_isa::{Features, Target};

use crate::{FloatMode, RegisterUse};

/// The part of the hardware that starts a shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// `amdgpu_cs`.
    Compute,
    /// `amdgpu_es`.
    Export,
    /// `amdgpu_gs`.
    Geometry,
    /// `amdgpu_hs`.
    Hull,
    /// `amdgpu_ls`.
    Local,
    /// `amdgpu_ps`.
    Pixel,
    /// `amdgpu_vs`.
    Vertex,
}

/// The needs of a shader or a chain function, its callees included.
#[derive(Clone, Debug, Default)]
pub struct Shader {
    /// What starts it. A chain function has no stage: it takes over a compute shader's wave.
    pub stage: Option<Stage>,
    /// The registers that the code names or finds its inputs in.
    pub registers: RegisterUse,
    /// Bytes of LDS.
    pub lds_bytes: u32,
    /// Bytes of scratch memory for each lane.
    pub scratch_bytes: u32,
    /// Whether the stack can grow beyond `scratch_bytes`.
    pub dynamic_stack: bool,
    /// The floating-point mode that the code expects.
    pub float_mode: FloatMode,
    /// How many SGPRs were spilled.
    pub sgpr_spills: u32,
    /// How many VGPRs were spilled.
    pub vgpr_spills: u32,
    /// The user SGPRs that the compiler adds. The driver counts its own.
    pub user_sgprs: u32,
    /// The inputs of a pixel shader.
    pub pixel_inputs: PixelInputs,
}

/// Two sets of the sixteen inputs that the hardware offers a pixel shader.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PixelInputs {
    /// Those that the hardware computes.
    pub enabled: u16,
    /// Those that take up VGPRs.
    pub allocated: u16,
}

/// The byte addresses of hardware registers. Each stage's RSRC2 follows its RSRC1.
const COMPUTE_DISPATCH_INITIATOR: u32 = 0xb800;
const COMPUTE_TMPRING_SIZE: u32 = 0xb860;
const SPI_PS_INPUT_ENA: u32 = 0x286cc;
const SPI_PS_INPUT_ADDR: u32 = 0x286d0;
const SPI_PS_IN_CONTROL: u32 = 0x286d8;
const SPI_TMPRING_SIZE: u32 = 0x286e8;
const VGT_SHADER_STAGES_EN: u32 = 0x28b54;
/// The numbers under which `.AMDGPU.config` lists spills, as if they were registers.
const SPILLED_SGPRS: u32 = 4;
const SPILLED_VGPRS: u32 = 8;

/// Where the stages differ.
struct StageRow {
    name: &'static str,
    rsrc1: u32,
    /// The bits of RSRC1 for ordered memory and for WGP mode, from gfx10 on.
    ordered: u32,
    wgp: u32,
    /// The register and the bits that choose wave32.
    wave32: Option<(u32, u32)>,
}

impl Stage {
    /// Every stage, in the order of their names.
    pub(crate) const ALL: [Self; 7] =
        [Self::Compute, Self::Export, Self::Geometry, Self::Hull, Self::Local, Self::Pixel, Self::Vertex];

    #[rustfmt::skip]
    const fn row(self) -> StageRow {
        let (name, rsrc1, ordered, wgp, wave32) = match self {
            // Its second bit promises forward progress.
            Self::Compute  => ("cs", 0xb848, 3 << 30, 1 << 29, Some((COMPUTE_DISPATCH_INITIATOR, 1 << 15))),
            Self::Export   => ("es", 0xb328, 0,       0,       None),
            Self::Geometry => ("gs", 0xb228, 1 << 25, 1 << 27, Some((VGT_SHADER_STAGES_EN, 1 << 22))),
            Self::Hull     => ("hs", 0xb428, 1 << 24, 1 << 26, Some((VGT_SHADER_STAGES_EN, 1 << 21))),
            Self::Local    => ("ls", 0xb528, 0,       0,       None),
            Self::Pixel    => ("ps", 0xb028, 1 << 25, 0,       Some((SPI_PS_IN_CONTROL, 1 << 15))),
            Self::Vertex   => ("vs", 0xb128, 1 << 27, 0,       Some((VGT_SHADER_STAGES_EN, 1 << 23))),
        };
        StageRow { name, rsrc1, ordered, wgp, wave32 }
    }

    /// The two letters by which drivers know it.
    pub(crate) const fn name(self) -> &'static str {
        self.row().name
    }
}

impl Shader {
    fn hardware_stage(&self) -> Stage {
        self.stage.unwrap_or(Stage::Compute)
    }

    /// The first resource register: how many registers a wave gets, and its modes.
    pub fn rsrc1(&self, target: &Target) -> u32 {
        let blocks = |count: u32, granule: u32| count.max(1).div_ceil(granule) - 1;
        let (mode, row) = (self.float_mode, self.hardware_stage().row());
        let fields = [
            (Features::empty(), blocks(self.registers.total_vgprs(target), target.vgpr_encoding_granule())),
            (
                Features::BEFORE_GFX10,
                blocks(self.registers.total_sgprs(target), target.sgpr_encoding_granule()) << 6,
            ),
            (Features::empty(), (mode.denormals_32 as u32) << 16 | (mode.denormals_16_64 as u32) << 18),
            (Features::BEFORE_GFX12, u32::from(mode.dx10_clamp) << 21 | u32::from(mode.ieee) << 23),
            (Features::GFX10_PLUS, row.ordered),
            (Features::GFX10_PLUS | Features::WGP_MODE, row.wgp),
        ];
        fields.into_iter().filter(|&(requires, _)| target.has(requires)).map(|(_, bits)| bits).sum()
    }

    /// The compiler's part of the second resource register: scratch memory, LDS and the inputs that it adds.
    pub fn rsrc2(&self, target: &Target) -> u32 {
        let scratch = u32::from(self.scratch_bytes > 0 || self.dynamic_stack);
        let lds_granule = match target.lds_bytes() {
            ..=0x8000 => 256,
            0x8001..=0x1_0000 => 512,
            _ => 1280,
        };
        let lds_blocks = self.lds_bytes.div_ceil(lds_granule);
        match self.hardware_stage() {
            Stage::Compute => {
                let workgroup_ids = if target.has(Features::ARCHITECTED_SGPRS) { 7 } else { 0 };
                scratch | self.user_sgprs << 1 | workgroup_ids << 7 | lds_blocks << 15
            }
            Stage::Pixel if target.has(Features::GFX11_PLUS) => scratch | lds_blocks.div_ceil(2) << 8,
            Stage::Pixel => scratch | lds_blocks << 8,
            _ => scratch,
        }
    }

    /// The address and the value of each register that every driver is told.
    fn settings(&self, target: &Target) -> impl Iterator<Item = (u32, u32)> {
        let rsrc1 = self.hardware_stage().row().rsrc1;
        let PixelInputs { enabled, allocated } = self.pixel_inputs;
        let inputs = [(SPI_PS_INPUT_ENA, enabled.into()), (SPI_PS_INPUT_ADDR, allocated.into())];
        let inputs = (self.stage == Some(Stage::Pixel)).then_some(inputs).into_iter().flatten();
        [(rsrc1, self.rsrc1(target)), (rsrc1 + 4, self.rsrc2(target))].into_iter().chain(inputs)
    }

    /// The settings in PAL's metadata, where a register's number counts dwords.
    pub(crate) fn pal_settings(&self, target: &Target) -> impl Iterator<Item = (u32, u32)> {
        let wave32 = self.hardware_stage().row().wave32.filter(|_| !target.is_wave64());
        self.settings(target).chain(wave32).map(|(address, value)| (address / 4, value))
    }

    /// The shader's words in `.AMDGPU.config`: addresses and values in turn.
    pub(crate) fn config(&self, target: &Target) -> impl Iterator<Item = u32> {
        let ring =
            if self.hardware_stage() == Stage::Compute { COMPUTE_TMPRING_SIZE } else { SPI_TMPRING_SIZE };
        let unit = if target.has(Features::GFX11_PLUS) { 256 } else { 1024 };
        let wave_size = (self.scratch_bytes * target.lanes()).div_ceil(unit);
        let rest =
            [(ring, wave_size << 12), (SPILLED_SGPRS, self.sgpr_spills), (SPILLED_VGPRS, self.vgpr_spills)];
        self.settings(target).chain(rest).flat_map(<[u32; 2]>::from)
    }
}
