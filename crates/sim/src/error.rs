//! What can go wrong in loading a code object or running a kernel.

use std::fmt;

/// Why a code object cannot be loaded.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LoadError(String);

impl LoadError {
    pub(crate) fn new(reason: impl Into<String>) -> Self {
        Self(reason.into())
    }

    pub(crate) fn in_kernel(self, name: &str) -> Self {
        Self(format!("kernel `{name}`: {}", self.0))
    }
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "cannot load the code object: {}", self.0)
    }
}

impl std::error::Error for LoadError {}

/// Why a launch did not run to its end.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LaunchError {
    /// The code object has no kernel of this name.
    UnknownKernel(String),
    /// The code object has no shader or other function of this name.
    UnknownFunction(String),
    /// The grid, the block or the LDS size does not suit the kernel or the processor.
    Shape(String),
    /// The arguments are not those that the kernel's metadata lists, or a shader's registers or memory
    /// cannot be as given.
    Arguments(String),
    /// The kernel did something that a GPU would not do reliably.
    Fault(Fault),
}

impl fmt::Display for LaunchError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UnknownKernel(name) => write!(f, "the code object has no kernel named `{name}`"),
            Self::UnknownFunction(name) => write!(f, "the code object has no function named `{name}`"),
            Self::Shape(reason) | Self::Arguments(reason) => f.write_str(reason),
            Self::Fault(fault) => fault.fmt(f),
        }
    }
}

impl std::error::Error for LaunchError {}

/// The rule that a faulting kernel broke.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FaultKind {
    /// An undefined value decided an address, a branch or EXEC, or was stored to global memory.
    Undefined,
    /// A register, or LDS that another wave stored to, was used before the wait for that memory operation.
    MissingWait,
    /// Two instructions that the hardware does not interlock came without their cure in between.
    Hazard,
    /// A register lies beyond what the kernel descriptor or the metadata asks for.
    RegisterCount,
    /// An access lies outside every buffer, the LDS or the scratch memory, or writes to constant memory.
    OutOfBounds,
    /// An address is misaligned, or formed in a way that this processor gets wrong.
    BadAddress,
    /// An instruction that takes effect whatever EXEC holds ran with no lane active.
    EmptyExec,
    /// The instruction budget ran out, or the waves wait for each other for ever.
    Hang,
    /// The kernel executed a trap.
    Trap,
    /// The bytes are no instruction of this processor, or its operands break a rule.
    IllegalInstruction,
    /// The emulator does not model the instruction.
    Unsupported,
}

impl fmt::Display for FaultKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Undefined => "undefined value",
            Self::MissingWait => "missing wait",
            Self::Hazard => "uncured hazard",
            Self::RegisterCount => "register not allocated",
            Self::OutOfBounds => "access out of bounds",
            Self::BadAddress => "bad address",
            Self::EmptyExec => "no active lane",
            Self::Hang => "hang",
            Self::Trap => "trap",
            Self::IllegalInstruction => "illegal instruction",
            Self::Unsupported => "unsupported instruction",
        })
    }
}

/// What a kernel did wrong, and where.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    violation: Violation,
    instruction: String,
    offset: u64,
    workgroup: [u32; 3],
    wave: u32,
}

impl Fault {
    /// The rule that was broken.
    pub fn kind(&self) -> FaultKind {
        self.violation.0.kind
    }

    /// The faulting instruction, in assembly syntax. Empty if there is none to decode.
    pub fn instruction(&self) -> &str {
        &self.instruction
    }

    /// The instruction's address in the code object, as a disassembler shows it.
    pub fn address(&self) -> u64 {
        self.offset
    }

    /// The workgroup's position in the grid.
    pub fn workgroup(&self) -> [u32; 3] {
        self.workgroup
    }

    /// The wave's number within its workgroup.
    pub fn wave(&self) -> u32 {
        self.wave
    }

    /// The lane within the wave, unless the fault is the whole wave's.
    pub fn lane(&self) -> Option<u32> {
        self.violation.0.lane
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}, at {:#x}", self.kind(), self.violation.0.detail, self.offset)?;
        if !self.instruction.is_empty() {
            write!(f, " `{}`", self.instruction)?;
        }
        let [x, y, z] = self.workgroup;
        write!(f, " in workgroup {x},{y},{z}, wave {}", self.wave)?;
        self.lane().map_or(Ok(()), |lane| write!(f, ", lane {lane}"))
    }
}

impl std::error::Error for Fault {}

/// A fault that does not know its place yet. Boxed, so that results stay small on the hot path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Violation(Box<Cause>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Cause {
    kind: FaultKind,
    detail: String,
    lane: Option<u32>,
}

/// The result of a step that can fault.
pub(crate) type Checked<T = ()> = Result<T, Violation>;

impl FaultKind {
    #[cold]
    pub(crate) fn because(self, detail: impl Into<String>) -> Violation {
        Violation(Box::new(Cause { kind: self, detail: detail.into(), lane: None }))
    }
}

impl Violation {
    pub fn in_lane(mut self, lane: usize) -> Self {
        self.0.lane = Some(lane as u32);
        self
    }

    pub fn at(self, instruction: String, offset: u64, workgroup: [u32; 3], wave: u32) -> Fault {
        Fault { violation: self, instruction, offset, workgroup, wave }
    }
}
