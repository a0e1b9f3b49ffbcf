//! The rules for which modifiers an operation takes.

use super::{Subject, require};
use crate::{
    Cache, Control, Features, Fill, Flags, Format, Generation, Kind, ModifierFlags, OperandSpec,
    OutputModifier, Problem, Role, Select, Unit,
};

pub(super) fn allow(condition: bool, name: &'static str) -> Result<(), Problem> {
    require(condition, Problem::BadModifier(name))
}

impl Subject<'_> {
    #[inline]
    pub(super) fn check_modifiers(&self) -> Result<(), Problem> {
        if self.inst.modifiers.is_none() {
            return Ok(());
        }
        self.check_control()?;
        // A modifier of the other kind of unit has no field in the format, which the encoder reports.
        match self.info.unit() {
            Unit::Salu => allow(false, "any modifier"),
            Unit::Valu => self.check_arithmetic(),
            Unit::Export => allow(self.inst.modifiers.op_sel_hi_flipped == 0, "op_sel_hi"),
            Unit::Smem | Unit::Ds | Unit::Vmem => self.check_memory(),
        }
    }

    /// The mask of the encoded sources that satisfy `wanted`.
    fn sources(&self, wanted: impl Fn(&OperandSpec) -> bool) -> u8 {
        let is_value = |spec: &OperandSpec| {
            matches!(spec.role, Role::Src0 | Role::Src1 | Role::Src2)
                && spec.tied_to.is_none()
                && spec.kind != Kind::LaneMask
        };
        let uses = self.info.uses().iter().enumerate();
        uses.filter(|(_, spec)| is_value(spec) && wanted(spec)).map(|(i, _)| 1 << i).sum()
    }

    fn check_control(&self) -> Result<(), Problem> {
        let (info, modifiers) = (self.info, &self.inst.modifiers);
        let fetches = modifiers.has(ModifierFlags::FETCH_INACTIVE);
        allow(!fetches || self.inst.is_dpp() && self.target.has(Features::GFX10_PLUS), "fi")?;
        match modifiers.control {
            Control::None | Control::Dpp16 { .. } | Control::Dpp8(_) => Ok(()),
            Control::Offsets(_) => allow(info.has(Flags::TWO_ADDRESSES), "offset0"),
            Control::TruthTable(_) => allow(info.has(Flags::TRUTH_TABLE), "bitop3"),
            Control::Image(image) => self.check_image(image),
            Control::Formatted { format, tfe } => self.check_formatted(format, tfe),
            Control::Export(flags) => self.check_export(flags),
            Control::Waits { .. } => {
                allow(matches!(self.format, Format::Vinterp | Format::LdsDirect), "wait")
            }
            Control::Matrix { cbsz, abid, blgp } => {
                allow(info.has(Flags::MFMA), "cbsz")?;
                allow(blgp == 0 || info.position(Role::Index).is_none(), "blgp")?;
                allow(!info.has(Flags::MIXED_FORMATS) || cbsz <= 4 && blgp <= 4 && abid == 0, "cbsz")
            }
            Control::Sdwa { dst, sources } => {
                let accumulates = info.uses().iter().any(|spec| spec.tied_to.is_some());
                let whole = accumulates || !info.sdwa_selects_result();
                allow(!whole || dst == Select::DWORD, "dst_sel")?;
                let widens_fp8 = self.format == Format::Vop1 && !info.sdwa_selects_result();
                let (present, integers) = (self.sources(|_| true), self.sources(|spec| !spec.ty.is_float()));
                sources.iter().enumerate().try_for_each(|(i, select)| match select.fill() {
                    Fill::Zero => allow(present >> i & 1 != 0 || *select == Select::DWORD, "src1_sel"),
                    Fill::Sign => allow(integers >> i & 1 != 0 && !widens_fp8, "sext"),
                    Fill::Preserve => allow(false, "src0_sel"),
                })
            }
        }
    }

    fn check_arithmetic(&self) -> Result<(), Problem> {
        let (info, modifiers, target) = (self.info, &self.inst.modifiers, self.target);
        let is_select = info.specs[3].kind == Kind::LaneMask;
        let floats = if info.has(Flags::SOURCE_MODIFIERS) {
            self.sources(|spec| spec.ty.is_float() || is_select)
        } else {
            0
        };
        let signed = if info.has(Flags::SIGNED_BY_NEG) { 3 } else { 0 };
        let has_neg_hi = self.format == Format::Vop3p && !info.has(Flags::MIX);
        allow(modifiers.neg & !(floats | signed) == 0, "neg")?;
        allow(modifiers.abs & !(if has_neg_hi { 0 } else { floats }) == 0, "abs")?;
        allow(modifiers.neg_hi & !(if has_neg_hi { floats } else { 0 }) == 0, "neg_hi")?;
        allow(modifiers.op_sel & !self.op_sel_mask() == 0, "op_sel")?;
        allow(modifiers.op_sel_hi_flipped & !self.packed_sources() == 0, "op_sel_hi")?;
        if let Some(tied) = info.position(Role::Src2).filter(|&i| info.specs[i].tied_to.is_some()) {
            let is_high = |index| modifiers.op_sel & self.inst.op_sel_bit(index) != 0;
            allow(is_high(tied) == is_high(0), "op_sel")?;
        }

        let float_clamp = info.specs[0].ty.is_float();
        let clamps =
            self.is_sdwa() || info.has(Flags::CLAMP) && (float_clamp || target.has(Features::GFX8_PLUS));
        allow(clamps || !modifiers.has(ModifierFlags::CLAMP), "clamp")?;
        let scales = info.has(Flags::OMOD) && !(self.is_sdwa() && target.has(Features::BEFORE_GFX9));
        allow(scales || modifiers.omod == OutputModifier::None, "omod")
    }

    /// The sources whose halves `op_sel` and `op_sel_hi` choose between.
    fn packed_sources(&self) -> u8 {
        let fixed = self.info.has(Flags::DOT)
            && self.target.features().intersects(Features::CDNA3_PLUS | Features::GFX11_PLUS);
        if self.info.flags.intersects(Flags::PACKED | Flags::MIX) && !fixed {
            self.sources(|_| true)
        } else {
            0
        }
    }

    fn op_sel_mask(&self) -> u8 {
        let (info, generation) = (self.info, self.target.generation());
        let operands = 0..info.operands().len();
        let mask_of = |wanted: &dyn Fn(usize) -> bool| {
            operands.clone().filter(|&i| wanted(i)).fold(0, |mask, i| mask | self.inst.op_sel_bit(i))
        };
        if info.has(Flags::WMMA) {
            // The half of each register that holds the accumulator and the result.
            return if info.has(Flags::OP_SEL) && generation == Generation::Gfx11 { 4 } else { 0 };
        }
        match self.format {
            Format::Vop3p => self.packed_sources(),
            Format::Vop3 if info.has(Flags::BYTE_SELECT) && info.has(Flags::OP_SEL) => 0b1100,
            Format::Vop3 if info.has(Flags::BYTE_SELECT) && generation == Generation::Gfx12 => 0b11,
            Format::Vop3 if info.has(Flags::CONVERGENT) && info.has(Flags::OP_SEL) => 0b11,
            // Before gfx12 SDWA chooses what is read of a pair of 8-bit floats.
            Format::Vop3 if self.encoding.format == Format::Vop1 && generation == Generation::Gfx9 => 0,
            _ if generation == Generation::Gfx11 => mask_of(&|i| self.inst.names_half(self.target, i)),
            Format::Vop3 | Format::Vinterp if info.has(Flags::OP_SEL) && generation >= Generation::Gfx9 => {
                mask_of(&|i| info.specs[i].ty.is_16_bit())
            }
            _ => 0,
        }
    }

    fn check_memory(&self) -> Result<(), Problem> {
        let (info, modifiers, target) = (self.info, &self.inst.modifiers, self.target);
        allow(modifiers.op_sel_hi_flipped == 0, "op_sel_hi")?;
        let takes_offset =
            info.uses().len() + usize::from(info.access_bytes) > 0 && !info.has(Flags::TWO_ADDRESSES);
        let in_range = match info.memory_kind().filter(|_| takes_offset) {
            Some(kind) => target.encodable_offsets(kind).contains(&modifiers.offset),
            None => modifiers.offset == 0,
        };
        let in_dwords = self.format == Format::Smem && target.has(Features::BEFORE_GFX8);
        require(in_range && !(in_dwords && modifiers.offset % 4 != 0), Problem::BadOffset(modifiers.offset))?;

        let indexed = modifiers.flags.intersects(ModifierFlags::OFFEN | ModifierFlags::IDXEN);
        let addr64 = modifiers.has(ModifierFlags::ADDR64);
        require(!(indexed && addr64) && (takes_offset || !(indexed || addr64)), Problem::BadAddressing)?;
        let has_gds =
            target.has(Features::BEFORE_GFX12.union(Features::NOT_CDNA2_PLUS)) && info.access_bytes > 0;
        allow(has_gds || !modifiers.has(ModifierFlags::GDS), "gds")?;
        self.check_cache(modifiers.cache)
    }

    fn check_cache(&self, cache: Cache) -> Result<(), Problem> {
        let (info, features) = (self.info, self.target.features());
        let cdna3 = features.contains(Features::CDNA3_PLUS) && self.format != Format::Smem;
        allow(!cache.contains(Cache::DLC) || cdna3 || features.contains(Features::GFX10_PLUS), "dlc")?;
        if info.has(Flags::ATOMIC) {
            allow(!cache.contains(Cache::GLC), "glc")?;
            allow(!cache.contains(Cache::DLC) || self.target.generation() != Generation::Gfx10, "dlc")?;
            allow(matches!(cache.hint(), 0 | 2), "th")
        } else if info.access_bytes > 0 {
            // A load has no hint 7, and a scalar one has only those that fit its field.
            allow(cache.hint() != 7 || info.has(Flags::STORE), "th")
        } else {
            let scoped = match self.format {
                Format::Global => Cache::from_scope(crate::Scope::System),
                _ if cdna3 => Cache::SC0 | Cache::SC1,
                _ => Cache::NONE,
            };
            allow(scoped.contains(cache), "cache policy")
        }
    }
}
