//! How an instruction touches memory: alignment, ordering and scope.

use crate::keyword::keyword_enum;

/// An alignment in bytes: a power of two up to 2^32.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Align(u8);

impl Align {
    /// No alignment.
    pub const ONE: Self = Self(0);
    /// The largest alignment.
    pub const MAX: Self = Self(32);

    /// The alignment of `bytes`, if that is one.
    pub const fn new(bytes: u64) -> Option<Self> {
        if bytes.is_power_of_two() && bytes <= Self::MAX.bytes() {
            Some(Self(bytes.ilog2() as u8))
        } else {
            None
        }
    }

    /// The alignment of 2^`log2` bytes.
    pub const fn from_log2(log2: u8) -> Self {
        Self(log2)
    }

    /// The number of low address bits that are zero.
    pub const fn log2(self) -> u8 {
        self.0
    }

    /// The alignment in bytes.
    pub const fn bytes(self) -> u64 {
        1 << self.0
    }

    /// The first multiple of the alignment that is not below `size`.
    pub const fn round_up(self, size: u64) -> u64 {
        (size + self.bytes() - 1) & !(self.bytes() - 1)
    }

    /// The alignment that is left `offset` bytes after an address with this one.
    pub fn at_offset(self, offset: u64) -> Self {
        Self(self.0.min(offset.trailing_zeros() as u8))
    }
}

keyword_enum! {
    /// How an atomic operation orders the memory accesses around it, as in C++.
    Ordering {
        /// Indivisible, and no more. For loads and stores only.
        Unordered = "unordered",
        /// All work-items agree on the order of the accesses to this address.
        Relaxed = "monotonic",
        /// Later accesses stay after it.
        Acquire = "acquire",
        /// Earlier accesses stay before it.
        Release = "release",
        /// Both acquires and releases.
        AcqRel = "acq_rel",
        /// Acquires and releases, in one order on which all work-items agree.
        SeqCst = "seq_cst",
    }
}

impl Ordering {
    /// Whether later accesses must stay after the operation.
    pub const fn acquires(self) -> bool {
        matches!(self, Self::Acquire | Self::AcqRel | Self::SeqCst)
    }

    /// Whether earlier accesses must stay before the operation.
    pub const fn releases(self) -> bool {
        matches!(self, Self::Release | Self::AcqRel | Self::SeqCst)
    }
}

keyword_enum! {
    /// The work-items with which an atomic operation synchronises, from fewest to most.
    #[derive(PartialOrd, Ord)]
    Scope {
        /// The work-item itself.
        WorkItem = "singlethread",
        /// Its wave.
        Wave = "wavefront",
        /// Its workgroup.
        Workgroup = "workgroup",
        /// Its device.
        Agent = "agent",
        /// Every device and the host.
        System = "system",
    }
}

/// LLVM's `syncscope`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SyncScope {
    /// Who takes part.
    pub scope: Scope,
    /// Whether only the address space of the access itself is ordered (`one-as`).
    pub one_address_space: bool,
}

impl SyncScope {
    /// The default: everyone, in every address space.
    pub const SYSTEM: Self = Self::new(Scope::System);

    /// `scope`, in every address space.
    pub const fn new(scope: Scope) -> Self {
        Self { scope, one_address_space: false }
    }
}

/// The alignment and atomicity of a memory access.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    /// The alignment of the address.
    pub align: Align,
    /// The ordering, if the access is atomic.
    pub ordering: Option<Ordering>,
    /// The scope, which matters only if the access is atomic.
    pub sync: SyncScope,
}

impl Access {
    /// An access that is not atomic.
    pub const fn plain(align: Align) -> Self {
        Self { align, ordering: None, sync: SyncScope::SYSTEM }
    }

    /// An atomic access.
    pub const fn atomic(align: Align, ordering: Ordering, sync: SyncScope) -> Self {
        Self { align, ordering: Some(ordering), sync }
    }

    /// Whether the access is atomic.
    pub const fn is_atomic(self) -> bool {
        self.ordering.is_some()
    }
}

keyword_enum! {
    /// What an atomic read-modify-write stores, given the `old` value and its operand `x`.
    RmwOp {
        /// `x`.
        Xchg = "xchg",
        /// `old + x`.
        Add = "add",
        /// `old - x`.
        Sub = "sub",
        /// `old & x`.
        And = "and",
        /// `!(old & x)`.
        Nand = "nand",
        /// `old | x`.
        Or = "or",
        /// `old ^ x`.
        Xor = "xor",
        /// The signed maximum.
        SMax = "max",
        /// The signed minimum.
        SMin = "min",
        /// The unsigned maximum.
        UMax = "umax",
        /// The unsigned minimum.
        UMin = "umin",
        /// `old + x` on floats.
        FAdd = "fadd",
        /// `old - x` on floats.
        FSub = "fsub",
        /// The larger float, ignoring a NaN.
        FMax = "fmax",
        /// The smaller float, ignoring a NaN.
        FMin = "fmin",
        /// The larger float, or NaN if either is.
        FMaximum = "fmaximum",
        /// The smaller float, or NaN if either is.
        FMinimum = "fminimum",
        /// `if old >= x { 0 } else { old + 1 }`, unsigned.
        UIncWrap = "uinc_wrap",
        /// `if old == 0 || old > x { x } else { old - 1 }`, unsigned.
        UDecWrap = "udec_wrap",
        /// `if old >= x { old - x } else { old }`, unsigned.
        USubCond = "usub_cond",
        /// `if old >= x { old - x } else { 0 }`, unsigned.
        USubSat = "usub_sat",
    }
}

impl RmwOp {
    /// Whether the operation works on floats.
    pub const fn is_float(self) -> bool {
        matches!(self, Self::FAdd | Self::FSub | Self::FMax | Self::FMin | Self::FMaximum | Self::FMinimum)
    }
}

/// What an instruction may do to memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MemoryEffect {
    /// Nothing.
    None,
    /// It may read.
    Read,
    /// It may write.
    Write,
    /// It may read and write, or it orders other accesses.
    ReadWrite,
}

impl MemoryEffect {
    /// Whether memory may be read.
    pub const fn reads(self) -> bool {
        matches!(self, Self::Read | Self::ReadWrite)
    }

    /// Whether memory may be written.
    pub const fn writes(self) -> bool {
        matches!(self, Self::Write | Self::ReadWrite)
    }
}
