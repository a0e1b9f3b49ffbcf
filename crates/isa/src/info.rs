//! What the table says about an operation.

use crate::{Features, MAX_OPERANDS, MemoryKind, Opcode, Sampling, Target, Type};

/// A family of encodings. Its bit layout varies with the generation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Format {
    /// Scalar, one source.
    Sop1,
    /// Scalar, two sources.
    Sop2,
    /// Scalar, a register and 16 immediate bits.
    Sopk,
    /// Scalar comparison.
    Sopc,
    /// Program control, 16 immediate bits.
    Sopp,
    /// Scalar memory (SMRD before gfx8).
    Smem,
    /// Vector, one source; also has a long form.
    Vop1,
    /// Vector, two sources; also has a long form.
    Vop2,
    /// Vector comparison; also has a long form.
    Vopc,
    /// Vector, long form only.
    Vop3,
    /// Packed and matrix operations.
    Vop3p,
    /// LDS and GDS.
    Ds,
    /// Memory through a generic address.
    Flat,
    /// Global memory.
    Global,
    /// Private memory.
    Scratch,
    /// Memory through a buffer descriptor (MUBUF, or VBUFFER on gfx12).
    Buffer,
    /// MTBUF, which before gfx12 encodes the buffer operations that have a format of their own.
    TypedBuffer,
    /// Memory through an image descriptor (MIMG, or VIMAGE on gfx12).
    Image,
    /// VSAMPLE, which on gfx12 encodes the image operations that go to the sampler.
    Sample,
    /// Interpolation before gfx11.
    Vintrp,
    /// Interpolation from gfx11 on.
    Vinterp,
    /// Loads of parameters from gfx11 on (LDSDIR, or VDSDIR on gfx12).
    LdsDirect,
    /// Exports.
    Export,
}

impl Format {
    pub(crate) const fn unit(self) -> Unit {
        match self {
            Format::Sop1 | Format::Sop2 | Format::Sopk | Format::Sopc | Format::Sopp => Unit::Salu,
            Format::Smem => Unit::Smem,
            Format::Vop1 | Format::Vop2 | Format::Vopc | Format::Vop3 | Format::Vop3p => Unit::Valu,
            Format::Ds => Unit::Ds,
            Format::Flat | Format::Global | Format::Scratch | Format::Buffer => Unit::Vmem,
            Format::TypedBuffer | Format::Image | Format::Sample => Unit::Vmem,
            Format::Vintrp | Format::Vinterp => Unit::Valu,
            Format::LdsDirect | Format::Export => Unit::Export,
        }
    }
}

/// The part of the hardware that carries out an operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unit {
    /// The scalar ALU, program control included.
    Salu,
    /// Scalar memory.
    Smem,
    /// The vector ALU, matrix cores included.
    Valu,
    /// LDS and GDS.
    Ds,
    /// Flat, global, scratch, buffer and image memory.
    Vmem,
    /// Exports, and the loads of parameters that are counted with them.
    Export,
}

bitflags::bitflags! {
    /// Facts about an operation.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u64 {
        /// Reads memory. Atomics do.
        const LOAD = 1 << 0;
        /// Writes memory. Atomics do.
        const STORE = 1 << 1;
        /// Reads and writes memory in one step. It returns the old value if it has a definition.
        const ATOMIC = 1 << 2;
        /// A load that sign-extends its byte or word.
        const SIGN_EXTENDS = 1 << 3;
        /// A load into one half of its register.
        const D16 = 1 << 4;
        /// The half that is loaded, stored or computed is the high one.
        const HIGH_HALF = 1 << 5;
        /// A DS access to two addresses, with [`Control::Offsets`](crate::Control::Offsets).
        const TWO_ADDRESSES = 1 << 6;
        /// The two offsets count 64 elements each.
        const STRIDE64 = 1 << 7;
        /// Invalidates or writes back a cache.
        const CACHE_CONTROL = 1 << 8;
        /// Jumps to a label.
        const BRANCH = 1 << 9;
        /// Ends a block.
        const TERMINATOR = 1 << 10;
        /// Never goes on to the next instruction.
        const NO_FALLTHROUGH = 1 << 11;
        /// Calls a function.
        const CALL = 1 << 12;
        /// Waits on counters.
        const WAIT = 1 << 13;
        /// Does something that its operands and the other flags do not show.
        const SIDE_EFFECTS = 1 << 14;
        /// Depends on which other lanes or waves execute it.
        const CONVERGENT = 1 << 15;
        /// Reads SCC.
        const READS_SCC = 1 << 16;
        /// Writes SCC.
        const WRITES_SCC = 1 << 17;
        /// Reads EXEC, as nearly all vector operations do.
        const READS_EXEC = 1 << 18;
        /// Writes EXEC besides its definitions.
        const WRITES_EXEC = 1 << 19;
        /// Reads M0 on every generation; see [`Info::reads_m0`].
        const READS_M0 = 1 << 20;
        /// The first two sources can change places; see [`Info::commuted`].
        const COMMUTES = 1 << 21;
        /// Float sources take `neg` and `abs`, or `neg` and `neg_hi` if packed.
        const SOURCE_MODIFIERS = 1 << 22;
        /// Takes `clamp`; for an integer result, from gfx8 on.
        const CLAMP = 1 << 23;
        /// Takes an output modifier.
        const OMOD = 1 << 24;
        /// Takes `op_sel` from gfx9 on. From gfx11 on every 16-bit operand does.
        const OP_SEL = 1 << 25;
        /// Works on both halves of its operands.
        const PACKED = 1 << 26;
        /// Each source is an f32 or, by `op_sel_hi`, an f16.
        const MIX = 1 << 27;
        /// Runs on the transcendental unit.
        const TRANSCENDENTAL = 1 << 28;
        /// A dot product.
        const DOT = 1 << 29;
        /// An RDNA matrix operation.
        const WMMA = 1 << 30;
        /// A CDNA matrix operation.
        const MFMA = 1 << 31;
        /// An MFMA that is XDL on gfx942 and gfx950; see [`Target::is_xdl`].
        const XDL = 1 << 32;
        /// An MFMA whose `cbsz` and `blgp` choose the formats, and so the sizes, of A and B.
        const MIXED_FORMATS = 1 << 33;
        /// `neg` marks the integer sources that are signed.
        const SIGNED_BY_NEG = 1 << 34;
        /// Has no SDWA or DPP form although its operands would allow one.
        const NO_EXTENSIONS = 1 << 35;
        /// Takes a [`Control::TruthTable`](crate::Control::TruthTable).
        const TRUTH_TABLE = 1 << 36;
        /// A DS compare-and-store, whose two data fields change places before gfx11.
        const COMPARES = 1 << 37;
        /// Where it is VOP1 or VOP2, that is its only encoding.
        const NO_LONG_FORM = 1 << 38;
        /// On gfx12, `op_sel` picks a byte: of the source by bits 1 (low) and 0, or of the result, also on
        /// gfx942 and gfx950, by bits 2 (low) and 3.
        const BYTE_SELECT = 1 << 39;
        /// Has no DPP form although its operands would allow one.
        const NO_DPP = 1 << 40;
        /// Takes derivatives across the quad, so its address must be computed in the helper lanes too.
        const DERIVATIVES = 1 << 41;
        /// Its immediate operand, if it has one, is an [`Attribute`](crate::Attribute).
        const ATTRIBUTE = 1 << 42;
        /// A buffer access that converts between a format in memory and channels in registers.
        const FORMATTED = 1 << 43;
        /// The format is the instruction's, not the descriptor's.
        const TYPED = 1 << 44;
        /// The channels have 16 bits in registers.
        const HALF_CHANNELS = 1 << 45;
        /// An image operation that reads no texel.
        const QUERY = 1 << 46;
        /// An image operation that only multisampled images have.
        const MULTISAMPLE = 1 << 47;
        /// An image atomic whose data is the new value and then the one to compare with.
        const SWAPS_IF_EQUAL = 1 << 48;
        /// Its definitions [are early clobbers](Info::is_early_clobber) on some target.
        const MAY_CLOBBER_EARLY = 1 << 49;
        /// A load whose data go to the LDS at M0 plus the offset, and not to registers.
        const TO_LDS = 1 << 56;

        /// The modifiers of an operation from floats to a float.
        const FLOAT = Self::FROM_FLOAT.bits() | Self::OMOD.bits();
        /// The modifiers of an operation from floats to something else.
        const FROM_FLOAT = Self::SOURCE_MODIFIERS.bits() | Self::CLAMP.bits();
        /// The modifiers of an operation from integers to a float.
        const TO_FLOAT = Self::CLAMP.bits() | Self::OMOD.bits();
    }
}

/// What can stand in an operand's place, in the long form.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// VGPRs.
    Vgpr,
    /// AGPRs.
    Agpr,
    /// Memory data: VGPRs, or with `CDNA2_PLUS` AGPRs for all the data of the instruction.
    Data,
    /// A matrix operand: VGPRs or AGPRs. On gfx908 the result and the accumulator are AGPRs.
    Matrix,
    /// A matrix operand in the same file as the result, or an inline constant.
    Accumulator,
    /// Scalar registers.
    Sgpr,
    /// Scalar registers or a constant.
    ScalarSource,
    /// Scalar registers, VGPRs or a constant.
    Source,
    /// Scalar registers with a bit for each lane.
    LaneMask,
    /// A lane mask that must be VCC.
    Vcc,
    /// A 16-bit field of the instruction.
    Imm16,
    /// A constant that is always a literal.
    Literal,
    /// A branch target.
    Label,
}

/// What an operand is for, which also says where it is encoded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// The result.
    Dst,
    /// The lane mask that is a second result.
    CarryOut,
    /// The first source.
    Src0,
    /// The second source.
    Src1,
    /// The third source, which may be a lane mask.
    Src2,
    /// Which elements of a sparse matrix are present. It is encoded as a third source.
    Index,
    /// The vector address of a memory access.
    Address,
    /// The data of a store or atomic. For `cmpswap`, the new value and then the one to compare with.
    Data,
    /// The second data of a DS access. For `cmpstore`, on every generation, the value to compare with.
    Data1,
    /// The third channel of an export.
    Data2,
    /// The fourth.
    Data3,
    /// The scalar base address or the descriptor.
    Base,
    /// The descriptor of a sampler.
    Sampler,
    /// The scalar offset. `Off` means 0.
    ScalarOffset,
    /// An immediate field or a branch target.
    Immediate,
    /// A constant that always has the literal dword.
    Literal,
    /// An operand that is not encoded: it is VCC, or tied to a definition.
    Implied,
}

impl Role {
    /// Whether it is encoded in a source field, which tells VGPRs from scalars by a ninth bit.
    pub(crate) const fn is_source(self) -> bool {
        matches!(self, Self::Src0 | Self::Src1 | Self::Src2 | Self::Index)
    }
}

/// One operand of an operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OperandSpec {
    /// What it is for.
    pub role: Role,
    /// What can stand there.
    pub kind: Kind,
    /// How it is read or written.
    pub ty: Type,
    /// Whether it can be `Off`. The mask that `v_cmpx_*` defines is `Off` exactly from gfx10 on.
    pub optional: bool,
    /// For a use, the definition that must be the same registers.
    pub tied_to: Option<u8>,
    /// Its size in wave32 and wave64 before gfx12, then the same on gfx12.
    pub(crate) sizes: [u8; 4],
}

impl OperandSpec {
    /// The number of registers. A global address has 1 instead of 2 beside a scalar base, and a buffer
    /// address as many as its modifiers ask for: see [`Inst::operand_dwords`](crate::Inst::operand_dwords).
    #[inline]
    pub const fn dwords(&self, target: &Target) -> u8 {
        self.sizes[target.is_wave64() as usize + 2 * target.has(Features::GFX12_PLUS) as usize]
    }
}

/// How some processors encode an operation.
#[derive(Clone, Copy, Debug)]
pub struct Encoding {
    /// What a processor must have for this to apply.
    pub requires: Features,
    /// The shortest format.
    pub format: Format,
    /// The opcode field in that format.
    pub number: u16,
    /// The mnemonic, where it is not the operation's name.
    pub(crate) mnemonic: Option<&'static str>,
}

/// The description of an operation.
#[derive(Clone, Copy, Debug)]
// What every pass asks for comes first, and fills one cache line.
#[repr(C, align(64))]
pub struct Info {
    /// Facts about it.
    pub flags: Flags,
    /// The usual format. It can vary: [`Opcode::encoding`] gives it for a target.
    pub format: Format,
    pub(crate) unit: Unit,
    pub(crate) operand_count: u8,
    pub(crate) def_count: u8,
    /// The operation that does the same with the first two sources exchanged: itself if it commutes.
    pub commuted: Option<Opcode>,
    pub(crate) specs: [OperandSpec; MAX_OPERANDS],
    /// How each group of processors encodes it.
    pub encodings: &'static [Encoding],
    /// The bytes that each lane reads or writes in memory, at each address. Where a format decides that, it is
    /// the bytes in registers, and for an image those of one channel.
    pub access_bytes: u8,
    /// The passes of an MFMA before gfx942, on gfx942 and on gfx950.
    pub(crate) passes: [u8; 3],
    /// What an image operation takes.
    pub sampling: Sampling,
    /// What a target must have for [`Flags::MAY_CLOBBER_EARLY`] to come true.
    pub(crate) early_clobber: &'static Features,
    /// The name of the [`Opcode`] variant.
    pub name: &'static str,
    /// The mnemonic before gfx11, where it is not the operation's name.
    pub(crate) old_mnemonic: Option<&'static str>,
}

impl Info {
    /// Whether all of `flags` hold.
    #[inline]
    pub const fn has(&self, flags: Flags) -> bool {
        self.flags.contains(flags)
    }

    /// The unit that carries it out.
    #[inline]
    pub const fn unit(&self) -> Unit {
        self.unit
    }

    /// The definitions, then the uses.
    #[inline]
    pub const fn operands(&self) -> &[OperandSpec] {
        self.specs.split_at(self.operand_count as usize).0
    }

    /// The operands that are written.
    #[inline]
    pub const fn defs(&self) -> &[OperandSpec] {
        self.specs.split_at(self.def_count as usize).0
    }

    /// The operands that are read.
    #[inline]
    pub const fn uses(&self) -> &[OperandSpec] {
        self.operands().split_at(self.def_count as usize).1
    }

    /// The index of the operand that plays `role`.
    #[inline]
    pub fn position(&self, role: Role) -> Option<usize> {
        self.operands().iter().position(|spec| spec.role == role)
    }

    /// Whether the result must not overlap the sources. The accumulator of a matrix operation may still be
    /// the very same registers.
    #[inline]
    pub fn is_early_clobber(&self, target: &Target) -> bool {
        self.has(Flags::MAY_CLOBBER_EARLY) && target.has(*self.early_clobber)
    }

    /// Whether this is an atomic that returns the old value.
    pub const fn is_returning_atomic(&self) -> bool {
        self.has(Flags::ATOMIC) && self.def_count > 0
    }

    /// Whether it reads M0, which before gfx9 bounds every access that can reach LDS.
    pub fn reads_m0(&self, target: &Target) -> bool {
        let reaches_lds = matches!(self.format, Format::Ds | Format::Flat) && self.access_bytes > 0;
        self.has(Flags::READS_M0) || reaches_lds && target.has(Features::BEFORE_GFX9)
    }

    /// The channels of a formatted buffer access.
    pub const fn channels(&self) -> u8 {
        self.access_bytes / if self.has(Flags::HALF_CHANNELS) { 2 } else { 4 }
    }

    /// The kind of memory instruction, if it is one that takes an offset.
    pub fn memory_kind(&self) -> Option<MemoryKind> {
        let has_descriptor = || self.position(Role::Base).is_some_and(|i| self.specs[i].sizes[0] == 4);
        match self.format {
            Format::Smem if has_descriptor() => Some(MemoryKind::ScalarBuffer),
            Format::Smem => Some(MemoryKind::Scalar),
            Format::Ds => Some(MemoryKind::Lds),
            Format::Flat => Some(MemoryKind::Flat),
            Format::Global => Some(MemoryKind::Global),
            Format::Scratch => Some(MemoryKind::Scratch),
            Format::Buffer => Some(MemoryKind::Buffer),
            _ => None,
        }
    }
}

// One cache line holds what the passes ask, and another what only the encoder does.
const _: () =
    assert!(std::mem::offset_of!(Info, encodings) == 64 && size_of::<Info>() == 128 || usize::BITS < 64);
