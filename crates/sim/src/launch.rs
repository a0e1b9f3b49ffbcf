//! The description of one kernel launch.

use crate::dispatch;
use crate::error::LaunchError;
use crate::load::CodeObject;

/// One explicit kernel argument.
#[derive(Debug)]
pub(crate) enum Argument<'a> {
    Buffer(&'a mut [u8]),
    Value(Vec<u8>),
}

/// A kernel launch in the making, from [`CodeObject::launch`].
///
/// Give the arguments in the kernel's order with [`buffer`](Self::buffer) and [`value`](Self::value).
/// The hidden ones are filled in.
#[derive(Debug)]
#[must_use = "a launch does nothing until it is run"]
pub struct Launch<'a> {
    pub(crate) code: &'a CodeObject,
    pub(crate) kernel: &'a str,
    pub(crate) grid: [u32; 3],
    pub(crate) block: [u32; 3],
    pub(crate) dynamic_lds: u32,
    pub(crate) arguments: Vec<Argument<'a>>,
    pub(crate) budget: u64,
    pub(crate) pedantic: bool,
}

impl CodeObject {
    /// Begins a launch of the named kernel, with one workgroup of one work-item and no arguments.
    pub fn launch<'a>(&'a self, kernel: &'a str) -> Launch<'a> {
        Launch {
            code: self,
            kernel,
            grid: [1; 3],
            block: [1; 3],
            dynamic_lds: 0,
            arguments: Vec::new(),
            budget: Launch::DEFAULT_BUDGET,
            pedantic: false,
        }
    }
}

impl<'a> Launch<'a> {
    /// The [`budget`](Self::budget) of a launch that sets none.
    pub const DEFAULT_BUDGET: u64 = 100_000_000;

    /// Sets the number of workgroups along each axis.
    pub fn grid(self, grid: [u32; 3]) -> Self {
        Self { grid, ..self }
    }

    /// Sets the number of work-items in a workgroup along each axis.
    pub fn block(self, block: [u32; 3]) -> Self {
        Self { block, ..self }
    }

    /// Gives each workgroup this many bytes of LDS beyond those that the kernel declares.
    pub fn dynamic_lds(self, bytes: u32) -> Self {
        Self { dynamic_lds: bytes, ..self }
    }

    /// Passes a pointer to `bytes`, which the kernel reads and writes in place.
    pub fn buffer(mut self, bytes: &'a mut [u8]) -> Self {
        self.arguments.push(Argument::Buffer(bytes));
        self
    }

    /// Passes a scalar, vector or structure as little-endian bytes, such as `1.5f32.to_le_bytes()`.
    ///
    /// For a pointer to LDS, pass its 32-bit offset within the [dynamic LDS](Self::dynamic_lds).
    pub fn value(mut self, bytes: impl AsRef<[u8]>) -> Self {
        self.arguments.push(Argument::Value(bytes.as_ref().to_vec()));
        self
    }

    /// Sets how many wave instructions the whole launch may execute before it counts as hung.
    pub fn budget(self, instructions: u64) -> Self {
        Self { budget: instructions, ..self }
    }

    /// Also enforces the hardware rules that LLVM 22's code does not obey.
    ///
    /// Code objects that wavelift made by itself, with no linker, are always held to them.
    pub fn pedantic(self, pedantic: bool) -> Self {
        Self { pedantic, ..self }
    }

    /// Runs every workgroup to its end.
    ///
    /// # Errors
    ///
    /// If the launch does not suit the kernel, or the kernel faults. After a fault the buffers hold what
    /// was written up to then.
    pub fn run(self) -> Result<Stats, LaunchError> {
        dispatch::run(self)
    }
}

/// Counts from a finished launch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stats {
    pub(crate) instructions: u64,
    pub(crate) waves: u64,
}

impl Stats {
    /// The instructions executed, each counted once per wave.
    pub fn instructions(&self) -> u64 {
        self.instructions
    }

    /// The waves launched.
    pub fn waves(&self) -> u64 {
        self.waves
    }
}
