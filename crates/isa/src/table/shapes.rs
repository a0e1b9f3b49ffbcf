//! The operand lists that rows are made from.

pub(super) use crate::Type::*;
use crate::{
    Encoding, Features, Flags, Format, Info, Kind, MAX_OPERANDS, Opcode, OperandSpec, Role, Sampling, Type,
};

const SOURCE_ROLES: [Role; 3] = [Role::Src0, Role::Src1, Role::Src2];
const LANE_MASK_SIZES: [u8; 4] = [1, 2, 1, 2];

const fn spec(role: Role, kind: Kind, ty: Type) -> OperandSpec {
    OperandSpec { role, kind, ty, optional: false, tied_to: None, sizes: [ty.dwords(); 4] }
}

const fn untyped(role: Role, kind: Kind, dwords: u8) -> OperandSpec {
    spec(role, kind, B32).sized([dwords; 4])
}

const fn lane_mask(role: Role, kind: Kind) -> OperandSpec {
    spec(role, kind, B64).sized(LANE_MASK_SIZES)
}

impl OperandSpec {
    const fn sized(self, sizes: [u8; 4]) -> Self {
        Self { sizes, ..self }
    }

    const fn or_off(self) -> Self {
        Self { optional: true, ..self }
    }

    const fn tied(self, role: Role, def: u8) -> Self {
        Self { role, tied_to: Some(def), ..self }
    }
}

/// No operands.
pub(super) const fn nothing() -> Info {
    Info {
        name: "",
        format: Format::Sopp,
        unit: crate::Unit::Salu,
        flags: Flags::empty(),
        commuted: None,
        access_bytes: 0,
        sampling: Sampling::empty(),
        specs: [spec(Role::Implied, Kind::Imm16, B16); MAX_OPERANDS],
        operand_count: 0,
        def_count: 0,
        early_clobber: const { &Features::empty() },
        passes: [0; 3],
        old_mnemonic: None,
        encodings: &[],
    }
}

impl Info {
    const fn insert(mut self, index: u8, spec: OperandSpec) -> Self {
        let mut i = self.operand_count as usize;
        while i > index as usize {
            self.specs[i] = self.specs[i - 1];
            i -= 1;
        }
        self.specs[i] = spec;
        self.operand_count += 1;
        self
    }

    const fn def(self, spec: OperandSpec) -> Self {
        Self { def_count: self.def_count + 1, ..self.insert(self.def_count, spec) }
    }

    const fn reads(self, spec: OperandSpec) -> Self {
        self.insert(self.operand_count, spec)
    }

    const fn sources(mut self, kind: Kind, types: &[Type]) -> Self {
        let mut i = 0;
        while i < types.len() {
            self = self.reads(spec(SOURCE_ROLES[i], kind, types[i]));
            i += 1;
        }
        self
    }

    const fn accessing(self, flags: Flags, access_bytes: u8) -> Self {
        Self { access_bytes, ..self.with(flags) }
    }

    pub(super) const fn with(self, flags: Flags) -> Self {
        Self { flags: self.flags.union(flags), ..self }
    }

    /// Narrows what can stand in the place of operand `index`.
    pub(super) const fn only(mut self, index: usize, kind: Kind) -> Self {
        self.specs[index].kind = kind;
        self
    }

    /// Gives operand `index` a size that its type does not imply.
    pub(super) const fn wide(mut self, index: usize, dwords: u8) -> Self {
        self.specs[index].sizes = [dwords; 4];
        self
    }

    /// The old value of the result is the third source.
    pub(super) const fn accumulates(self) -> Self {
        self.reads(self.specs[0].tied(Role::Src2, 0))
    }

    /// Some of the old value of the result survives.
    pub(super) const fn keeps_old(self) -> Self {
        self.reads(self.specs[0].tied(Role::Implied, 0))
    }

    /// Defines a lane mask too.
    pub(super) const fn carry_out(self) -> Self {
        self.def(lane_mask(Role::CarryOut, Kind::LaneMask))
    }

    /// The third source is a lane mask.
    pub(super) const fn mask_in(self) -> Self {
        self.reads(lane_mask(Role::Src2, Kind::LaneMask))
    }

    /// Reads VCC without naming it.
    pub(super) const fn reads_vcc(self) -> Self {
        self.reads(lane_mask(Role::Implied, Kind::Vcc))
    }

    /// Has a 16-bit immediate field.
    pub(super) const fn imm16(self) -> Self {
        self.reads(spec(Role::Immediate, Kind::Imm16, B16))
    }

    /// Has a branch target.
    pub(super) const fn label(self) -> Self {
        self.reads(spec(Role::Immediate, Kind::Label, B16))
    }

    /// Has a literal of its own as operand `index`.
    pub(super) const fn literal(self, index: u8, ty: Type) -> Self {
        self.insert(index, spec(Role::Literal, Kind::Literal, ty))
    }

    /// The second source chooses a lane, active or not.
    pub(super) const fn lane_select(self) -> Self {
        self.reads(spec(Role::Src1, Kind::ScalarSource, B32)).ignores_exec()
    }

    /// The result is shared out among the lanes, so each has half as much of it in wave64.
    pub(super) const fn halved_in_wave64(mut self) -> Self {
        let [dwords, ..] = self.specs[0].sizes;
        self.specs[0].sizes = [dwords, dwords / 2, dwords, dwords / 2];
        self
    }

    /// The result must not overlap a source on targets with `features`.
    pub(super) const fn early_clobber_if(self, features: &'static Features) -> Self {
        Self { early_clobber: features, ..self.early_clobber() }
    }

    /// The result must not overlap a source.
    pub(super) const fn early_clobber(self) -> Self {
        self.with(Flags::MAY_CLOBBER_EARLY)
    }

    /// `opcode` does the same with the first two sources exchanged.
    pub(super) const fn swaps(self, opcode: Opcode) -> Self {
        Self { commuted: Some(opcode), ..self.with(Flags::COMMUTES) }
    }

    const fn ignores_exec(self) -> Self {
        Self { flags: self.flags.difference(Flags::READS_EXEC), ..self }
    }

    pub(super) const fn finish(
        self,
        opcode: Opcode,
        name: &'static str,
        old_mnemonic: Option<&'static str>,
        format: Format,
        encodings: &'static [Encoding],
    ) -> Self {
        let commutes_with_itself = self.has(Flags::COMMUTES) && self.commuted.is_none();
        let commuted = if commutes_with_itself { Some(opcode) } else { self.commuted };
        Self { name, old_mnemonic, format, unit: format.unit(), encodings, commuted, ..self }
    }
}

/// A scalar operation without a result in registers.
pub(super) const fn salu_reads(sources: &[Type]) -> Info {
    nothing().sources(Kind::ScalarSource, sources)
}

/// A scalar operation.
pub(super) const fn salu(result: Type, sources: &[Type]) -> Info {
    salu_reads(sources).def(spec(Role::Dst, Kind::Sgpr, result))
}

/// A SOPK operation that reads its register.
pub(super) const fn sopk_reads() -> Info {
    nothing().reads(spec(Role::Src0, Kind::Sgpr, B32)).imm16()
}

/// A jump to a label.
pub(super) const fn branch() -> Info {
    nothing().label().with(Flags::BRANCH.union(Flags::TERMINATOR))
}

/// A vector operation.
pub(super) const fn valu(result: Type, sources: &[Type]) -> Info {
    nothing().def(spec(Role::Dst, Kind::Vgpr, result)).sources(Kind::Source, sources).with(Flags::READS_EXEC)
}

/// A vector operation whose two operands change places.
pub(super) const fn swap(ty: Type) -> Info {
    let both = valu(ty, &[]).def(spec(Role::Src0, Kind::Vgpr, ty));
    both.keeps_old().reads(both.specs[1].tied(Role::Implied, 1))
}

/// A permutation within rows. Bits 0 and 1 of `op_sel` fetch inactive lanes and read 0 from them.
pub(super) const fn permlane(selectors: &[Kind]) -> Info {
    let mut info = valu(B32, &[B32]).only(1, Kind::Vgpr).reads(spec(Role::Src1, selectors[0], B32));
    if let [_, second] = selectors {
        info = info.reads(spec(Role::Src2, *second, B32));
    }
    info.keeps_old().with(Flags::CONVERGENT.union(Flags::OP_SEL).union(Flags::NO_EXTENSIONS))
}

/// A vector comparison.
pub(super) const fn cmp(left: Type, right: Type) -> Info {
    nothing()
        .def(lane_mask(Role::Dst, Kind::LaneMask))
        .sources(Kind::Source, &[left, right])
        .with(Flags::READS_EXEC)
}

/// A vector comparison into EXEC.
pub(super) const fn cmpx(left: Type, right: Type) -> Info {
    let mut info = cmp(left, right).with(Flags::WRITES_EXEC);
    info.specs[0] = info.specs[0].or_off();
    info
}

const fn matrix(result: OperandSpec, input: OperandSpec) -> Info {
    nothing()
        .def(result)
        .reads(input)
        .reads(OperandSpec { role: Role::Src1, ..input })
        .reads(OperandSpec { role: Role::Src2, kind: Kind::Accumulator, ..result })
        .with(Flags::READS_EXEC.union(Flags::CONVERGENT))
}

/// A WMMA. The sizes are for wave32 and wave64 on gfx11, then on gfx12.
pub(super) const fn wmma(result: Type, result_sizes: [u8; 4], input: Type, input_sizes: [u8; 4]) -> Info {
    let result = spec(Role::Dst, Kind::Vgpr, result).sized(result_sizes);
    matrix(result, spec(Role::Src0, Kind::Vgpr, input).sized(input_sizes)).early_clobber().with(Flags::WMMA)
}

/// An MFMA, with its passes before gfx942, on gfx942 and on gfx950.
pub(super) const fn mfma(result: Type, result_dwords: u8, input_dwords: u8, passes: [u8; 3]) -> Info {
    let result = spec(Role::Dst, Kind::Matrix, result).sized([result_dwords; 4]);
    let info =
        Info { passes, ..matrix(result, untyped(Role::Src0, Kind::Matrix, input_dwords)).with(Flags::MFMA) };
    if result_dwords > 4 { info.early_clobber() } else { info }
}

impl Info {
    /// Half of A is zero and left out, so B has these larger sizes. The sum is added to in place.
    pub(super) const fn sparse(mut self, b_sizes: [u8; 4]) -> Self {
        self.specs[2].sizes = b_sizes;
        self.specs[3].tied_to = Some(0);
        self.reads(untyped(Role::Index, Kind::Vgpr, 1))
    }
}

/// A sparse MFMA, whose passes follow the size of its result.
pub(super) const fn smfmac(result: Type, result_dwords: u8, a_dwords: u8) -> Info {
    let passes = if result_dwords == 4 { 4 } else { 8 };
    mfma(result, result_dwords, a_dwords, [passes; 3]).sparse([2 * a_dwords; 4]).with(Flags::XDL)
}

/// The operands that say where an access goes.
#[derive(Clone, Copy)]
pub(super) struct Addressing {
    address: Option<OperandSpec>,
    base: Option<OperandSpec>,
    offset: Option<OperandSpec>,
}

const fn address(dwords: u8) -> OperandSpec {
    untyped(Role::Address, Kind::Vgpr, dwords)
}

const fn base(dwords: u8) -> OperandSpec {
    untyped(Role::Base, Kind::Sgpr, dwords)
}

const fn scalar_offset(kind: Kind) -> Option<OperandSpec> {
    Some(untyped(Role::ScalarOffset, kind, 1).or_off())
}

pub(super) const LDS: Addressing = Addressing { address: Some(address(1)), base: None, offset: None };
/// An LDS address that comes from M0 and the offset.
pub(super) const LDS_BY_M0: Addressing = Addressing { address: None, ..LDS };
pub(super) const FLAT: Addressing = Addressing { address: Some(address(2)), ..LDS };
pub(super) const GLOBAL: Addressing = Addressing { base: Some(base(2).or_off()), ..FLAT };
pub(super) const SCRATCH: Addressing =
    Addressing { address: Some(address(1).or_off()), base: Some(base(1).or_off()), offset: None };
pub(super) const BUFFER: Addressing = Addressing {
    address: Some(address(1).or_off()),
    base: Some(base(4)),
    offset: scalar_offset(Kind::ScalarSource),
};

/// A vector memory access: its address, then `data`, then its scalar operands.
const fn access(at: Addressing, data: Option<OperandSpec>) -> Info {
    let mut info = nothing().with(Flags::READS_EXEC);
    let parts = [at.address, data, at.base, at.offset];
    let mut i = 0;
    while i < parts.len() {
        if let Some(spec) = parts[i] {
            info = info.reads(spec);
        }
        i += 1;
    }
    info
}

const fn data(role: Role, bytes: u8) -> OperandSpec {
    untyped(role, Kind::Data, bytes.div_ceil(4))
}

/// A scalar load from a base address of 2 dwords or a descriptor of 4.
pub(super) const fn scalar_load(base_dwords: u8, bytes: u8) -> Info {
    let at = Addressing { address: None, base: Some(base(base_dwords)), offset: scalar_offset(Kind::Sgpr) };
    access(at, None)
        .def(untyped(Role::Dst, Kind::Sgpr, bytes.div_ceil(4)))
        .accessing(Flags::LOAD, bytes)
        .ignores_exec()
}

/// A load of whole registers.
pub(super) const fn load(at: Addressing, bytes: u8) -> Info {
    access(at, None).def(data(Role::Dst, bytes)).accessing(Flags::LOAD, bytes)
}

/// A load to the LDS.
pub(super) const fn load_to_lds(at: Addressing, bytes: u8) -> Info {
    let effects = Flags::TO_LDS.union(Flags::READS_M0).union(Flags::SIDE_EFFECTS);
    access(at, None).accessing(Flags::LOAD.union(effects), bytes)
}

/// A load into half a register, whose old value stands where a store has its data.
pub(super) const fn load_d16(at: Addressing, bytes: u8) -> Info {
    let result = data(Role::Dst, bytes);
    access(at, Some(result.tied(Role::Implied, 0)))
        .def(result)
        .accessing(Flags::LOAD.union(Flags::D16), bytes)
}

/// A store.
pub(super) const fn store(at: Addressing, bytes: u8) -> Info {
    access(at, Some(data(Role::Data, bytes))).accessing(Flags::STORE, bytes)
}

/// An atomic that returns nothing.
pub(super) const fn atomic(at: Addressing, bytes: u8) -> Info {
    store(at, bytes).with(Flags::LOAD.union(Flags::ATOMIC))
}

/// A compare-and-swap that returns nothing, with both values in one tuple.
pub(super) const fn cmpswap(at: Addressing, bytes: u8) -> Info {
    atomic(at, bytes).wide(1, bytes / 2)
}

/// A DS operation that moves a dword between lanes and leaves memory alone.
pub(super) const fn lane_exchange(data_operand: bool) -> Info {
    let data_operand = if data_operand { Some(data(Role::Data, 4)) } else { None };
    access(LDS, data_operand).def(data(Role::Dst, 4)).with(Flags::CONVERGENT)
}

impl Info {
    /// The atomic returns the old value.
    pub(super) const fn returns(self) -> Self {
        self.def(data(Role::Dst, self.access_bytes))
    }

    /// The buffer atomic returns the old value at the start of its data tuple.
    pub(super) const fn returns_in_data(mut self) -> Self {
        let tuple = self.specs[1];
        self.specs[1] = tuple.tied(Role::Data, 0);
        self.def(OperandSpec { role: Role::Dst, ..tuple })
    }

    /// The DS access has a second data operand.
    pub(super) const fn second_data(self) -> Self {
        self.reads(data(Role::Data1, self.access_bytes))
    }

    /// The DS access has two addresses, so any result is twice as wide.
    pub(super) const fn two_addresses(self) -> Self {
        let info = self.with(Flags::TWO_ADDRESSES);
        if info.def_count > 0 { info.wide(0, info.access_bytes / 2) } else { info }
    }
}

/// A load whose result is tied to its old value only if it has a status, which a success leaves unwritten.
const fn load_with_status(at: Addressing, result: OperandSpec) -> Info {
    access(at, Some(result.tied(Role::Implied, 0).or_off())).def(result)
}

const fn formatted(channel_bytes: u8) -> Flags {
    if channel_bytes == 2 { Flags::FORMATTED.union(Flags::HALF_CHANNELS) } else { Flags::FORMATTED }
}

/// A buffer load that converts its channels to this size.
pub(super) const fn format_load(channels: u8, channel_bytes: u8) -> Info {
    let bytes = channels * channel_bytes;
    load_with_status(BUFFER, data(Role::Dst, bytes))
        .accessing(Flags::LOAD.union(formatted(channel_bytes)), bytes)
}

/// A buffer store that converts its channels from this size.
pub(super) const fn format_store(channels: u8, channel_bytes: u8) -> Info {
    store(BUFFER, channels * channel_bytes).with(formatted(channel_bytes))
}

// The parts of an image operation, as its name abbreviates them. They are numbers so that `|` is constant.
pub(super) const O: u16 = Sampling::OFFSET.bits();
pub(super) const B: u16 = Sampling::BIAS.bits();
pub(super) const C: u16 = Sampling::COMPARE.bits();
pub(super) const D: u16 = Sampling::GRADIENTS.bits();
pub(super) const CD: u16 = D | Sampling::COARSE.bits();
pub(super) const L: u16 = Sampling::LEVEL.bits();
pub(super) const LZ: u16 = Sampling::LEVEL_ZERO.bits();
pub(super) const CL: u16 = Sampling::CLAMP.bits();
pub(super) const G16: u16 = Sampling::HALF_GRADIENTS.bits();
pub(super) const GATHER: u16 = Sampling::GATHER.bits();

const IMAGE: Addressing = Addressing { base: Some(base(8)), ..LDS };

impl Info {
    const fn at_coordinates(self, flags: Flags, parts: u16) -> Self {
        let sampling = Sampling::from_bits_retain(parts).union(Sampling::COORDINATES);
        Self { sampling, ..self.accessing(flags, 4) }
    }
}

/// A load of texels. The sizes of its address and data follow its modifiers.
pub(super) const fn image_load(parts: u16) -> Info {
    load_with_status(IMAGE, untyped(Role::Dst, Kind::Vgpr, 1)).at_coordinates(Flags::LOAD, parts)
}

/// A question about the size of a mip level.
pub(super) const fn image_size() -> Info {
    Info { sampling: Sampling::LEVEL, ..image_load(0) }
}

/// A store of texels.
pub(super) const fn image_store(parts: u16) -> Info {
    access(IMAGE, Some(untyped(Role::Data, Kind::Vgpr, 1))).at_coordinates(Flags::STORE, parts)
}

/// An atomic on a texel that returns nothing.
pub(super) const fn image_atomic() -> Info {
    image_store(0).with(Flags::LOAD.union(Flags::ATOMIC))
}

/// A read through a sampler.
pub(super) const fn sample(parts: u16) -> Info {
    let info = image_load(parts | Sampling::SAMPLER.bits()).reads(untyped(Role::Sampler, Kind::Sgpr, 4));
    if parts & (D | L | LZ) == 0 { info.with(Flags::DERIVATIVES) } else { info }
}

/// An export: its target, then four channels, each of which may be left out.
pub(super) const fn export() -> Info {
    const fn channel(role: Role) -> OperandSpec {
        untyped(role, Kind::Vgpr, 1).or_off()
    }
    let info = nothing().imm16().reads(channel(Role::Data)).reads(channel(Role::Data1));
    info.reads(channel(Role::Data2))
        .reads(channel(Role::Data3))
        .with(Flags::READS_EXEC.union(Flags::SIDE_EFFECTS))
}

const FROM_PARAMETERS: Flags = Flags::READS_M0.union(Flags::ATTRIBUTE).union(Flags::NO_EXTENSIONS);

/// A step of interpolation before gfx11: a barycentric coordinate and an attribute.
pub(super) const fn interpolate() -> Info {
    valu(F32, &[]).reads(spec(Role::Data, Kind::Vgpr, F32)).imm16().with(FROM_PARAMETERS)
}

/// The same for 16-bit attributes, with any addend after them.
pub(super) const fn interpolate_half(result: Type, addend: Option<Type>) -> Info {
    let info =
        valu(result, &[F32]).only(1, Kind::Vgpr).imm16().with(FROM_PARAMETERS.union(Flags::FROM_FLOAT));
    if let Some(ty) = addend { info.reads(spec(Role::Src2, Kind::Vgpr, ty)) } else { info }
}

/// A load from the LDS at M0 that is counted with the exports.
pub(super) const fn lds_direct() -> Info {
    valu(B32, &[]).with(FROM_PARAMETERS)
}

/// A step of interpolation from gfx11 on, which reads the parameters from the other lanes of the quad.
pub(super) const fn interpolate_in_registers(result: Type, parameter: Type, addend: Type) -> Info {
    let flags = Flags::FROM_FLOAT.union(Flags::NO_EXTENSIONS).union(Flags::OP_SEL);
    valu(result, &[]).sources(Kind::Vgpr, &[parameter, F32, addend]).with(flags)
}
