//! What a driver must know of a compiled shader.

use wavelift_emit::{self as emit, Stage};
use wavelift_isa::Target;

use crate::{Program, ShaderStage};

/// What a compiled shader or chain function needs of the hardware, the functions that it calls included.
///
/// A wave that runs through a chain needs the most that any of its functions does.
#[derive(Clone, Copy, Debug)]
pub struct Shader<'a> {
    name: &'a str,
    target: &'a Target,
    shader: &'a emit::Shader,
}

impl Program {
    /// The shaders and chain functions.
    pub fn shaders(&self) -> impl Iterator<Item = Shader<'_>> {
        self.output.shaders().map(|(name, shader)| Shader { name, target: &self.output.target, shader })
    }

    /// The shader or chain function with this name.
    pub fn shader(&self, name: &str) -> Option<Shader<'_>> {
        self.shaders().find(|shader| shader.name == name)
    }
}

impl<'a> Shader<'a> {
    /// The name of its symbol.
    pub fn name(&self) -> &'a str {
        self.name
    }

    /// What starts it, unless it is a chain function.
    pub fn stage(&self) -> Option<ShaderStage> {
        self.shader.stage.map(|stage| match stage {
            Stage::Compute => ShaderStage::Compute,
            Stage::Export => ShaderStage::Export,
            Stage::Geometry => ShaderStage::Geometry,
            Stage::Hull => ShaderStage::Hull,
            Stage::Local => ShaderStage::Local,
            Stage::Pixel => ShaderStage::Pixel,
            Stage::Vertex => ShaderStage::Vertex,
        })
    }

    /// The vector registers of each wave.
    pub fn vgprs(&self) -> u32 {
        self.shader.registers.total_vgprs(self.target)
    }

    /// The scalar registers of each wave.
    pub fn sgprs(&self) -> u32 {
        self.shader.registers.total_sgprs(self.target)
    }

    /// The bytes of LDS that its variables take.
    pub fn lds_bytes(&self) -> u32 {
        self.shader.lds_bytes
    }

    /// The bytes of scratch memory of each lane, for its stack and its spills.
    pub fn scratch_bytes(&self) -> u32 {
        self.shader.scratch_bytes
    }

    /// Whether the stack can grow beyond [`scratch_bytes`](Self::scratch_bytes), by an amount that the driver must guess.
    pub fn has_dynamic_stack(&self) -> bool {
        self.shader.dynamic_stack
    }

    /// How many vector registers were spilled to scratch memory.
    pub fn vgpr_spills(&self) -> u32 {
        self.shader.vgpr_spills
    }

    /// How many scalar registers were spilled to the lanes of vector registers.
    pub fn sgpr_spills(&self) -> u32 {
        self.shader.sgpr_spills
    }

    /// The value of its stage's `PGM_RSRC1` register, which has the register counts and the floating-point mode.
    pub fn rsrc1(&self) -> u32 {
        self.shader.rsrc1(self.target)
    }

    /// The bits of `PGM_RSRC2` that depend on the code: scratch memory and LDS. The driver adds its user SGPRs.
    pub fn rsrc2(&self) -> u32 {
        self.shader.rsrc2(self.target)
    }

    /// The inputs that the hardware must compute for a pixel shader: `SPI_PS_INPUT_ENA`.
    pub fn pixel_inputs_enabled(&self) -> u16 {
        self.shader.pixel_inputs.enabled
    }

    /// The inputs that take up a pixel shader's VGPRs: `SPI_PS_INPUT_ADDR`.
    pub fn pixel_inputs_allocated(&self) -> u16 {
        self.shader.pixel_inputs.allocated
    }
}
