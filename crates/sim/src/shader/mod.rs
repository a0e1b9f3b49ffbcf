//! The launch of a single shader wave, from given registers and memory.

mod outcome;
mod run;
mod sent;

pub use self::outcome::ShaderOutcome;
pub use self::sent::{Export, Message};
use crate::entry::scratch_descriptor;
use crate::error::LaunchError;
use crate::exec::Attributes;
use crate::float::Mode;
use crate::launch::Launch;
use crate::load::CodeObject;

/// The launch of one shader wave in the making, from [`CodeObject::launch_shader`].
///
/// It plays the driver: the wave starts with exactly the registers and the memory that it is given, and
/// everything else is undefined. It may call functions and jump to chain functions of the same code object.
///
/// ```no_run
/// # let code = wavelift_sim::CodeObject::load(&[])?;
/// let mut data = [0; 128];
/// let outcome = code
///     .launch_shader("main")
///     .exec(0x0000_ffff)
///     .sgprs(0, [0x1000, 0])
///     .vgpr(0, 0..32)
///     .memory(0x1000, &mut data)
///     .run()?;
/// println!("v0 of lane 3 ends as {:?}", outcome.vgpr(0, 3));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
#[must_use = "a launch does nothing until it is run"]
pub struct ShaderLaunch<'a> {
    code: &'a CodeObject,
    function: &'a str,
    lanes: u32,
    exec: Option<u64>,
    sgprs: Vec<(u32, u32)>,
    vgprs: Vec<(u32, Vec<Option<u32>>)>,
    memory: Vec<(u64, &'a mut [u8])>,
    attributes: Attributes,
    scratch_bytes: u32,
    /// The SGPRs and VGPRs that the wave is given, if not all.
    allocation: Option<(u32, u32)>,
    mode: u32,
    workgroup: [u32; 3],
    stop_at: Option<u64>,
    budget: u64,
}

impl CodeObject {
    /// Begins the launch of one wave at the start of the named shader or chain function, with every lane on.
    pub fn launch_shader<'a>(&'a self, function: &'a str) -> ShaderLaunch<'a> {
        ShaderLaunch {
            code: self,
            function,
            lanes: self.target.lanes(),
            exec: None,
            sgprs: Vec::new(),
            vgprs: Vec::new(),
            memory: Vec::new(),
            attributes: Attributes::new(),
            scratch_bytes: 0,
            allocation: None,
            mode: Mode::EXACT.0 | Mode::DX10_CLAMP,
            workgroup: [0; 3],
            stop_at: None,
            budget: Launch::DEFAULT_BUDGET,
        }
    }
}

impl<'a> ShaderLaunch<'a> {
    /// Sets the wave size, 32 or 64, if the code was not compiled for the processor's own.
    pub fn wave_size(self, lanes: u32) -> Self {
        Self { lanes, ..self }
    }

    /// Sets which lanes are on at the start. Bits beyond the wave size are ignored.
    pub fn exec(self, mask: u64) -> Self {
        Self { exec: Some(mask), ..self }
    }

    /// Puts `values` in the SGPRs from number `first` on.
    pub fn sgprs(mut self, first: u32, values: impl IntoIterator<Item = u32>) -> Self {
        self.sgprs.extend((0..).map(|nth: u32| first.saturating_add(nth)).zip(values));
        self
    }

    /// Puts one value for each lane in a VGPR. A lane that gets `None`, or nothing, stays undefined.
    pub fn vgpr(mut self, number: u32, lanes: impl IntoIterator<Item = impl Into<Option<u32>>>) -> Self {
        self.vgprs.push((number, lanes.into_iter().take(64).map(Into::into).collect()));
        self
    }

    /// Makes `bytes` the global memory at `address`, where the wave reads and writes them in place.
    ///
    /// They must overlap neither other memory nor the code object, which lies around [`CodeObject::address`].
    pub fn memory(mut self, address: u64, bytes: &'a mut [u8]) -> Self {
        self.memory.push((address, bytes));
        self
    }

    /// Sets what a pixel shader interpolates for one channel of an attribute, when it passes `primitives` as its
    /// primitive mask. All the wave's pixels lie in one triangle.
    ///
    /// `parameters` are the bits of the first vertex's value, and of the second's and the third's less the first's.
    pub fn attribute(mut self, primitives: u32, index: u32, channel: u32, parameters: [u32; 3]) -> Self {
        self.attributes.insert((primitives, index, channel), parameters);
        self
    }

    /// Gives each lane this many bytes of scratch memory. Without any, an access to it faults.
    pub fn scratch(self, bytes: u32) -> Self {
        Self { scratch_bytes: bytes, ..self }
    }

    /// The buffer descriptor of the wave's scratch memory, for processors that reach it through one.
    ///
    /// Pass it as the code expects it, with a wave offset of zero. The symbols `SCRATCH_RSRC_DWORD0` and
    /// `SCRATCH_RSRC_DWORD1` already have its first two words as their values.
    pub fn scratch_descriptor(&self) -> [u32; 4] {
        let descriptor = scratch_descriptor(&self.target().unwrap_or(self.code.target));
        [0, 1, 2, 3].map(|word| (descriptor >> (32 * word)) as u32)
    }

    /// Gives the wave only this many registers, as a driver would. VCC and the like count among the SGPRs.
    pub fn allocate(self, sgprs: u32, vgprs: u32) -> Self {
        Self { allocation: Some((sgprs, vgprs)), ..self }
    }

    /// Sets the MODE register. By default it rounds to nearest, keeps denormals and has only DX10 clamp on.
    pub fn mode(self, mode: u32) -> Self {
        Self { mode, ..self }
    }

    /// Sets the workgroup's position, which gfx12 passes outside the SGPRs.
    pub fn workgroup(self, id: [u32; 3]) -> Self {
        Self { workgroup: id, ..self }
    }

    /// Ends the run when the wave jumps to `address`, which need not hold code.
    pub fn stop_at(self, address: u64) -> Self {
        Self { stop_at: Some(address), ..self }
    }

    /// Sets how many instructions the wave may execute before it counts as hung.
    pub fn budget(self, instructions: u64) -> Self {
        Self { budget: instructions, ..self }
    }

    /// Runs the wave until it ends, runs into the epilog that would follow its shader, or is
    /// [stopped](Self::stop_at).
    ///
    /// # Errors
    ///
    /// If there is no such function, the registers or the memory do not suit the processor, or the wave faults.
    pub fn run(self) -> Result<ShaderOutcome, LaunchError> {
        run::run(self)
    }
}
