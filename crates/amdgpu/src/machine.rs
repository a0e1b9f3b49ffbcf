//! The processor, as the machine-independent crates see it.

use wavelift_ir::{AddressSpace, Flags as IrFlags};
use wavelift_isa::{self as isa, Features, Flags, Kind, Opcode as Isa, Target, Type};
use wavelift_isel::rule::{Row, Table};
use wavelift_isel::{Builder, Converting, FormatAccess, ImageAccess};
use wavelift_mir::{Bank, Constraints, File, Function, Inst, Machine, Op, Opcode, Operand, Phys, Ty};

use crate::pseudo::Pseudo;
use crate::{check, constraints, converting, expand, modifiers, rules};

/// An AMDGPU processor with its modes.
#[derive(Clone, Copy)]
pub struct Amdgpu {
    pub(crate) target: Target,
}

/// The scalar instructions that work on a whole lane mask.
#[derive(Clone, Copy)]
pub(crate) struct MaskOps {
    pub mov: Isa,
    pub and: Isa,
    pub and_not: Isa,
    pub or: Isa,
    pub not: Isa,
    pub select: Isa,
    pub bit_field: Isa,
    pub whole_quads: Isa,
    pub add_and_save: Isa,
    pub keep_and_save: Isa,
    pub drop_and_save: Isa,
}

const MASK_OPS: [MaskOps; 2] = [
    MaskOps {
        mov: Isa::S_MOV_B32,
        and: Isa::S_AND_B32,
        and_not: Isa::S_AND_NOT1_B32,
        or: Isa::S_OR_B32,
        not: Isa::S_NOT_B32,
        select: Isa::S_CSELECT_B32,
        bit_field: Isa::S_BFM_B32,
        whole_quads: Isa::S_WQM_B32,
        add_and_save: Isa::S_OR_SAVEEXEC_B32,
        keep_and_save: Isa::S_AND_SAVEEXEC_B32,
        drop_and_save: Isa::S_AND_NOT0_SAVEEXEC_B32,
    },
    MaskOps {
        mov: Isa::S_MOV_B64,
        and: Isa::S_AND_B64,
        and_not: Isa::S_AND_NOT1_B64,
        or: Isa::S_OR_B64,
        not: Isa::S_NOT_B64,
        select: Isa::S_CSELECT_B64,
        bit_field: Isa::S_BFM_B64,
        whole_quads: Isa::S_WQM_B64,
        add_and_save: Isa::S_OR_SAVEEXEC_B64,
        keep_and_save: Isa::S_AND_SAVEEXEC_B64,
        drop_and_save: Isa::S_AND_NOT0_SAVEEXEC_B64,
    },
];

const NAMED_REGISTERS: [(&str, Phys); 8] = [
    ("vcc", phys(isa::Reg::VCC)),
    ("vcc_lo", phys(isa::Reg::VCC_LO)),
    ("exec", phys(isa::Reg::EXEC)),
    ("exec_lo", phys(isa::Reg::EXEC_LO)),
    ("shared_base", phys(isa::Reg::SHARED_BASE)),
    ("private_base", phys(isa::Reg::PRIVATE_BASE)),
    ("ttmp7", phys(isa::Reg::ttmp(7, 1))),
    ("ttmp9", phys(isa::Reg::ttmp(9, 1))),
];

pub(crate) const fn target_opcode(opcode: Isa) -> Opcode {
    Opcode::Target(opcode as u16)
}

/// A hardware register as machine IR names it.
pub(crate) const fn phys(reg: isa::Reg) -> Phys {
    let (file, first) = match reg.index() {
        isa::Reg::FIRST_AGPR.. => (File::Accumulator, isa::Reg::FIRST_AGPR),
        isa::Reg::FIRST_VGPR.. => (File::Vector, isa::Reg::FIRST_VGPR),
        isa::Reg::FIRST_TTMP.. => (File::Special, 0),
        _ => (File::Scalar, 0),
    };
    Phys { file, index: reg.index() - first, size: reg.dwords() }
}

/// The reverse of [`phys`].
pub(crate) fn hardware(reg: Phys) -> isa::Reg {
    let first = [0, isa::Reg::FIRST_VGPR, isa::Reg::FIRST_AGPR, 0][reg.file as usize];
    isa::Reg::new(first + reg.index, reg.size)
}

impl Amdgpu {
    /// Describes `target`.
    pub fn new(target: Target) -> Self {
        Self { target }
    }

    /// The processor and its modes.
    pub fn target(&self) -> &Target {
        &self.target
    }

    pub(crate) fn has(&self, features: Features) -> bool {
        self.target.has(features)
    }

    /// Whether global memory can be accessed at any address. HSA has the driver allow that.
    pub(crate) fn has_unaligned_access(&self) -> bool {
        self.target.os() == isa::Os::AmdHsa && self.has(Features::GFX9_PLUS)
    }

    pub(crate) fn exec(&self) -> Operand {
        phys(isa::Reg::exec(&self.target)).into()
    }

    pub(crate) fn vcc(&self) -> Phys {
        phys(isa::Reg::vcc(&self.target))
    }

    pub(crate) fn mask_size(&self) -> u8 {
        self.target.mask_dwords()
    }

    pub(crate) fn mask_ops(&self) -> MaskOps {
        MASK_OPS[usize::from(self.target.is_wave64())]
    }
}

impl Machine for Amdgpu {
    fn lanes(&self) -> u32 {
        self.target.lanes()
    }

    fn alignment(&self, file: File, size: u8) -> u8 {
        match file {
            File::Scalar => self.target.sgpr_alignment(size) as u8,
            File::Vector | File::Accumulator => self.target.vgpr_alignment(size) as u8,
            File::Special => 1,
        }
    }

    #[inline]
    fn constraints(&self, opcode: u16) -> &'static Constraints {
        constraints::of(&self.target, opcode)
    }

    fn opcode_name(&self, opcode: u16) -> &'static str {
        let pseudo = || Pseudo::ALL.get(usize::from(opcode) - Isa::COUNT).map_or("?", |&(_, name)| name);
        Isa::from_index(opcode).map_or_else(pseudo, Isa::name)
    }

    fn opcode_named(&self, name: &str) -> Option<u16> {
        let pseudo = || Pseudo::ALL.iter().find(|row| row.1 == name).map(|&(pseudo, _)| pseudo as u16);
        Isa::from_name(name).map(|opcode| opcode as u16).or_else(pseudo)
    }

    fn named_registers(&self) -> &'static [(&'static str, Phys)] {
        &NAMED_REGISTERS
    }

    fn check(&self, function: &Function, inst: Inst) -> Result<(), String> {
        check::check(self, function, inst)
    }
}

impl wavelift_isel::Target for Amdgpu {
    const NEGATE_SHIFT: u32 = modifiers::NEG_SHIFT;
    const MAGNITUDE_SHIFT: u32 = modifiers::ABS_SHIFT;
    const STACK_ALIGN: u32 = crate::frame::STACK_ALIGN;

    #[inline]
    fn rules() -> &'static Table<[Row<Self>]> {
        &rules::ALL
    }

    fn generation(&self) -> u8 {
        self.target.generation().bit()
    }

    fn name(&self) -> &'static str {
        self.target.processor().name()
    }

    fn supports(&self, opcode: u16) -> bool {
        Isa::from_index(opcode).is_none_or(|opcode| self.target.supports(opcode))
    }

    #[inline]
    fn result(&self, opcode: u16, index: usize) -> Option<(Bank, u8)> {
        let Some(real) = Isa::from_index(opcode) else {
            return match Pseudo::from_index(opcode).filter(|_| index == 0)? {
                Pseudo::STACK_TOP => Some((Bank::Scalar, 1)),
                mark if mark.marks_value() => Some((Bank::Vector, 1)),
                other => other.exchanged_dwords().map(|size| (Bank::Vector, size)),
            };
        };
        let spec = real.info().defs().get(index)?;
        let bank = match spec.kind {
            Kind::LaneMask | Kind::Vcc => Bank::Mask,
            Kind::Sgpr => Bank::Scalar,
            Kind::Agpr => Bank::Accumulator,
            _ => Bank::Vector,
        };
        Some((bank, spec.dwords(&self.target)))
    }

    fn modifiable_source(&self, opcode: u16, index: usize) -> Option<Ty> {
        let info = Isa::from_index(opcode)?.info();
        // `v_div_scale` has a mask where `abs` would be encoded, and a dot product `neg_hi`.
        let takes_both = info.has(Flags::SOURCE_MODIFIERS) && info.defs().len() == 1 && !info.has(Flags::DOT);
        match info.uses().get(index).filter(|spec| takes_both && spec.kind == Kind::Source)?.ty {
            Type::F16 => Some(Ty::F16),
            Type::F32 => Some(Ty::F32),
            Type::F64 => Some(Ty::F64),
            _ => None,
        }
    }

    fn access_bytes(&self, space: AddressSpace, align: u64, bytes: u32) -> u32 {
        let natural = align.min(16) as u32;
        let allows_any_address = self.has_unaligned_access();
        let widest = match space {
            AddressSpace::GLOBAL | AddressSpace::CONSTANT if allows_any_address => 16,
            AddressSpace::PRIVATE if allows_any_address && !self.has(Features::BUFFER_SCRATCH) => 16,
            _ if align < 4 => natural,
            AddressSpace::PRIVATE if self.has(Features::BUFFER_SCRATCH) => 4,
            // Such an access may reach scratch, whose dwords are interleaved between the lanes.
            AddressSpace::FLAT if self.has(Features::BEFORE_GFX9) => 4,
            AddressSpace::LOCAL if self.has(Features::BEFORE_GFX7) => natural.min(8),
            AddressSpace::LOCAL => natural,
            AddressSpace::FLAT if self.has(Features::LDS_MISALIGNED_BUG) => natural,
            _ => 16,
        };
        match bytes.min(widest) {
            12..16 if self.has(Features::GFX7_PLUS) => 12,
            bytes => 1 << bytes.ilog2(),
        }
    }

    fn global_offset_span(&self) -> Option<i64> {
        let span = i64::from(*self.target.offset_range(isa::MemoryKind::Global).end()) + 1;
        self.has(Features::GFX9_PLUS).then_some(span)
    }

    fn largest_buffer_offset(&self) -> u32 {
        *self.target.offset_range(isa::MemoryKind::Buffer).end() as u32
    }

    fn packs_halves(&self) -> bool {
        self.has(Features::GFX8_PLUS)
    }

    fn image(&self, access: &ImageAccess) -> Result<Converting, &'static str> {
        converting::image(&self.target, access)
    }

    fn formatted(&self, access: &FormatAccess) -> Result<Converting, &'static str> {
        converting::formatted(&self.target, access)
    }

    fn without_result(&self, opcode: u16) -> Option<u16> {
        converting::without_result(Isa::from_index(opcode)?).map(|silent| silent as u16)
    }

    fn inline_assembly(
        b: &mut Builder<Self>,
        assembly: &wavelift_ir::Assembly,
        outputs: &[Operand],
        inputs: &[Operand],
    ) -> wavelift_ir::Result<()> {
        crate::assembly::build(b, assembly, outputs, inputs)
    }

    fn expand(b: &mut Builder<Self>, op: Op, ty: Ty, flags: IrFlags, args: &[Operand]) -> Option<Operand> {
        expand::expand(b, op, ty, flags, args)
    }
}
