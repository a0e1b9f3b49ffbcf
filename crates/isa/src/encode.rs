//! Turns instructions into words.

use crate::check::Subject;
use crate::codes::{NO_BASE_CODE, literal_word, null_code, scalar_code};
use crate::fields::{Field, Fields, Layout};
use crate::layout::{
    self, DPP8_CODE, DPP16_CODE, HIGH_HALF_BIT, LITERAL_CODE, SDWA_CODE, SEGMENTS, VECTOR_BIT,
};
use crate::{
    Cache, Control, ExportFlags, Features, Flags, Format, Generation, Image, ImageFlags, Info, Inst,
    InstError, Kind, ModifierFlags, Operand, OperandSpec, Problem, Reg, Role, Scattered, Target,
};

/// A place in the code that waits for the address of a label or symbol, and holds zeros until then.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fixup {
    /// The index of the word in the output.
    pub word: usize,
    /// What belongs there. A `Label` goes in the word's low 16 bits, as a distance in dwords from the next
    /// word. A `Symbol` or a `LabelDifference` fills the word.
    pub operand: Operand,
}

/// Appends the words of `inst` to `out`, or leaves it as it was if [`check`] would fail.
pub fn encode(target: &Target, inst: &Inst, out: &mut Vec<u32>) -> Result<Option<Fixup>, InstError> {
    Ok(assemble(target, inst)?.append_to(out))
}

/// Checks that the target can carry out `inst` as written: its form, the kinds, sizes and alignment of its
/// operands, ties and early clobbers, literals, the constant bus, its offset and its other modifiers.
pub fn check(target: &Target, inst: &Inst) -> Result<(), InstError> {
    assemble(target, inst).map(drop)
}

/// The words of one instruction.
pub(crate) struct Assembled {
    /// Only an image's scattered address reaches beyond the third.
    pub(crate) words: [u32; 5],
    pub(crate) len: usize,
    /// What follows the words as a literal: an `Imm` of the dword itself, or what is not known yet.
    pub(crate) literal: Operand,
    pub(crate) label: Operand,
}

impl Assembled {
    pub(crate) fn new([first, second, third]: [u32; 3], len: usize, literal: Operand) -> Self {
        Self { words: [first, second, third, 0, 0], len, literal, label: Operand::Off }
    }

    /// The word and the literal of a short instruction, which are all that a dual one needs of it.
    pub(crate) fn into_half(self) -> (u32, Operand) {
        (self.words[0], self.literal)
    }

    #[inline]
    pub(crate) fn append_to(&self, out: &mut Vec<u32>) -> Option<Fixup> {
        // Copying a fixed length and cutting it back is quicker than copying a varying one.
        let end = out.len() + self.len;
        out.extend_from_slice(&self.words);
        out.truncate(end);
        let pending = match self.literal {
            Operand::Off => self.label,
            Operand::Imm(word) => {
                out.push(word as u32);
                Operand::Off
            }
            pending => {
                out.push(0);
                pending
            }
        };
        (!pending.is_off()).then(|| Fixup { word: out.len() - 1, operand: pending })
    }
}

pub(crate) fn assemble(target: &Target, inst: &Inst) -> Result<Assembled, InstError> {
    let result = Subject::checked(target, inst).and_then(|subject| {
        let layout = layout::of_operation(subject.info, subject.format, target.generation());
        let out = Assembled::new([0; 3], layout.fixed.len(), Operand::Off);
        Assembler { subject, layout, fields: Fields::new(), out }.run()
    });
    result.map_err(|problem| InstError { opcode: inst.opcode, problem })
}

/// The modifier flags that have a field to themselves.
pub(crate) const FLAG_FIELDS: [(ModifierFlags, Field); 7] = [
    (ModifierFlags::CLAMP, Field::Clamp),
    (ModifierFlags::OFFEN, Field::Offen),
    (ModifierFlags::IDXEN, Field::Idxen),
    (ModifierFlags::ADDR64, Field::Addr64),
    (ModifierFlags::GDS, Field::Gds),
    (ModifierFlags::BOUND_CTRL, Field::BoundCtrl),
    (ModifierFlags::FETCH_INACTIVE, Field::FetchInactive),
];

/// The cache bits that have a field to themselves.
pub(crate) const CACHE_FIELDS: [(Cache, Field); 3] =
    [(Cache::GLC, Field::Glc), (Cache::SLC, Field::Slc), (Cache::DLC, Field::Dlc)];

/// The modifiers of an image instruction that have a field to themselves.
pub(crate) const IMAGE_FIELDS: [(ImageFlags, Field); 5] = [
    (ImageFlags::UNORM, Field::Unorm),
    (ImageFlags::A16, Field::A16),
    (ImageFlags::D16, Field::D16),
    (ImageFlags::TFE, Field::Tfe),
    (ImageFlags::LWE, Field::Lwe),
];

/// The same for an export.
pub(crate) const EXPORT_FIELDS: [(ExportFlags, Field); 3] = [
    (ExportFlags::DONE, Field::Done),
    (ExportFlags::COMPRESSED, Field::Compressed),
    (ExportFlags::VALID_MASK, Field::ValidMask),
];

/// The field of a buffer load's `tfe`. gfx90a gave its bit to AGPR data.
pub(crate) fn status_field(target: &Target) -> Field {
    if target.has(Features::generations(8, 9).union(Features::NOT_CDNA2_PLUS)) {
        Field::AccData
    } else {
        Field::Tfe
    }
}

/// The field whose lowest bit makes a vector memory atomic return the old value.
pub(crate) fn return_field(target: &Target) -> Field {
    if target.has(Features::GFX12_PLUS) { Field::Hint } else { Field::Glc }
}

/// The field that sends a load's data to the LDS, unless that load has a number of its own.
pub(crate) fn lds_field(target: &Target, info: &Info) -> Option<Field> {
    match info.format {
        _ if !info.has(Flags::TO_LDS) => None,
        Format::Global if target.has(Features::CDNA3_PLUS) => None,
        // gfx942 gave the bit to scratch addresses.
        Format::Global if target.has(Features::BEFORE_GFX10) => Some(Field::HasAddress),
        _ => Some(Field::Lds),
    }
}

struct Assembler<'a> {
    subject: Subject<'a>,
    layout: &'static Layout,
    fields: Fields,
    out: Assembled,
}

impl Assembler<'_> {
    #[inline]
    fn run(&mut self) -> Result<Assembled, Problem> {
        let Subject { target, inst, info, encoding, format } = self.subject;
        self.fields[Field::Op] = layout::opcode_number(encoding, format, target.generation());
        if !inst.modifiers.is_none() {
            self.modifiers();
        }
        for (index, spec) in info.operands().iter().enumerate().filter(|(_, spec)| spec.tied_to.is_none()) {
            self.operand(index, spec)?;
        }
        match format {
            Format::Smem if info.access_bytes > 0 => self.scalar_offset(),
            Format::Flat | Format::Global | Format::Scratch => self.flat_addressing(),
            Format::Vop3p if !info.has(Flags::MFMA) => self.fields[Field::OpSelHi] = inst.op_sel_hi().into(),
            Format::Export => self.export_channels(),
            _ => {}
        }
        if info.is_returning_atomic() && format != Format::Ds {
            self.fields[return_field(target)] |= 1;
        }
        if let Some(field) = lds_field(target, info) {
            self.fields[field] = 1;
        }
        let extension = self.control()?;
        let words = self.layout.pack(&mut self.fields);
        self.out.words[..self.layout.fixed.len()].copy_from_slice(&words[..self.layout.fixed.len()]);
        if let Some(extension) = extension {
            self.out.words[self.out.len] = extension.pack(&mut self.fields)[0];
            self.out.len += 1;
        }
        self.fields.leftover().map_or(Ok(Assembled { ..self.out }), |name| Err(Problem::BadModifier(name)))
    }

    fn modifiers(&mut self) {
        let (modifiers, fields) = (&self.subject.inst.modifiers, &mut self.fields);
        fields[Field::Offset] = modifiers.offset as u32;
        if modifiers.offset < 0 && self.subject.info.memory_kind().is_some() {
            fields[Field::Offset] &= layout::offset_mask(self.layout);
        }
        for (flag, field) in FLAG_FIELDS {
            fields[field] = modifiers.has(flag).into();
        }
        for (bit, field) in CACHE_FIELDS {
            fields[field] = modifiers.cache.contains(bit).into();
        }
        fields[Field::Hint] = modifiers.cache.hint().into();
        fields[Field::CacheScope] = modifiers.cache.scope() as u32;
        fields[Field::Neg] = modifiers.neg.into();
        fields[Field::NegHi] = modifiers.neg_hi.into();
        fields[if self.subject.info.has(Flags::MIX) { Field::NegHi } else { Field::Abs }] |=
            u32::from(modifiers.abs);
        fields[Field::Omod] = modifiers.omod as u32;
        // The short forms keep these in the register numbers.
        if !self.subject.format.is_short_valu() {
            // An accumulator follows the result's bit.
            let accumulates = self
                .subject
                .info
                .uses()
                .get(2)
                .is_some_and(|spec| spec.role == Role::Src2 && spec.tied_to.is_some());
            fields[Field::OpSel] = (modifiers.op_sel & !(u8::from(accumulates) << 2)).into();
        }
    }

    fn operand(&mut self, index: usize, spec: &OperandSpec) -> Result<(), Problem> {
        let Subject { target, inst, info, format, .. } = self.subject;
        let operand = inst.operands[index];
        let code = match (operand, spec.kind) {
            (Operand::Scattered(address), _) => self.scattered(address),
            (Operand::Reg(reg), _)
                if spec.role == Role::Address
                    && info.format == Format::Image
                    && target.has(Features::GFX12_PLUS) =>
            {
                self.scattered(Scattered::new((0..reg.dwords()).map(|i| reg.part(i, 1).number() as u8)))
            }
            (Operand::Reg(reg), _) if !reg.is_scalar() => self.vector_register(index, spec, reg),
            (Operand::Reg(reg), kind) => {
                let code = scalar_code(target, reg).ok_or(Problem::OutOfRange(index as u8))?;
                if kind == Kind::LaneMask && format.is_short_valu() {
                    if reg.index() == Reg::VCC.index() {
                        return Ok(());
                    }
                    self.fields[Field::HasSdst] = 1;
                }
                code
            }
            (Operand::Off, Kind::LaneMask) if !format.is_short_valu() => Reg::EXEC.index().into(),
            (Operand::Off | Operand::Imm(_), Kind::ScalarSource) if info.format == Format::Buffer => {
                let inline = || spec.ty.inline_code(target, operand.imm().unwrap_or(0)).map(u32::from);
                let code = if target.has(Features::GFX12_PLUS) { null_code(target) } else { inline() };
                code.ok_or(Problem::BadLiteral(index as u8))?
            }
            (Operand::Off, _) => return Ok(()),
            (Operand::Label(_), _) => {
                self.out.label = operand;
                0
            }
            (Operand::Imm(bits), Kind::Imm16 | Kind::Label) => u32::from(bits as u16),
            (_, _) => self.constant(index, &inst.spec(index), operand)?,
        };
        if let Some(field) = Field::of(spec.role, info, target) {
            let inverted = field == Field::Src1 && format.is_short_valu() && spec.kind == Kind::Source;
            self.fields[field] = if inverted { code ^ VECTOR_BIT } else { code };
        }
        Ok(())
    }

    #[inline]
    fn vector_register(&mut self, index: usize, spec: &OperandSpec, reg: Reg) -> u32 {
        let Subject { target, inst, info, format, .. } = self.subject;
        let mut code = u32::from(reg.number());
        if spec.role.is_source() {
            code |= VECTOR_BIT;
        }
        if format.is_short_valu() && inst.modifiers.op_sel & inst.op_sel_bit(index) != 0 {
            code |= HIGH_HALF_BIT;
        }
        if reg.is_agpr() {
            match (spec.kind, spec.role) {
                (Kind::Matrix, Role::Src0 | Role::Src1) => {
                    self.fields[Field::AccSources] |= 1 << (index - info.defs().len())
                }
                (Kind::Matrix | Kind::Data, _) => {
                    self.fields[Field::AccData] = target.has(Features::CDNA2_PLUS).into()
                }
                _ => {}
            }
        }
        code
    }

    fn constant(&mut self, index: usize, spec: &OperandSpec, operand: Operand) -> Result<u32, Problem> {
        let literal = match operand {
            Operand::Imm(bits) => match spec.ty.inline_code(self.subject.target, bits) {
                Some(code) if spec.kind != Kind::Literal => return Ok(code.into()),
                _ => {
                    Operand::Imm(literal_word(spec.ty, bits).ok_or(Problem::BadLiteral(index as u8))?.into())
                }
            },
            _ => operand,
        };
        // A relocation patches one operand's worth, so only plain constants can share the dword.
        if !self.out.literal.is_off() && (self.out.literal != literal || literal.imm().is_none()) {
            return Err(Problem::TwoLiterals);
        }
        self.out.literal = literal;
        Ok(LITERAL_CODE)
    }

    /// Writes down every register of an image's address but the first, which it gives.
    fn scattered(&mut self, address: Scattered) -> u32 {
        let Subject { target, format, .. } = self.subject;
        let numbers = address.numbers();
        let named = numbers.iter().take(target.scattered_addresses(format == Format::Sample));
        let mut words = [0; 3];
        for (at, &number) in named.skip(1).enumerate() {
            words[at / 4] |= u32::from(number) << (8 * (at % 4));
        }
        match Scattered::extra_words(numbers.len(), target) {
            0 => self.fields[Field::MoreAddresses] = words[0],
            count => {
                self.fields[Field::AddressWords] = count as u32;
                self.out.words[self.out.len..].copy_from_slice(&words);
                self.out.len += count;
            }
        }
        numbers[0].into()
    }

    fn export_channels(&mut self) {
        let inst = self.subject.inst;
        let compressed = matches!(inst.modifiers.control, Control::Export(flags) if flags.contains(ExportFlags::COMPRESSED));
        let is_on =
            |&channel: &usize| !inst.uses()[1 + if compressed { channel / 2 } else { channel }].is_off();
        self.fields[Field::Channels] = (0..4).filter(is_on).map(|channel| 1 << channel).sum();
    }

    fn scalar_offset(&mut self) {
        let Subject { target, inst, .. } = self.subject;
        let fields = &mut self.fields;
        let has_register = !inst.operand(Role::ScalarOffset).is_off();
        if let Some(null) = null_code(target) {
            if !has_register {
                fields[Field::ScalarOffset] = null;
            }
            return;
        }
        if target.has(Features::BEFORE_GFX8) {
            fields[Field::Offset] /= 4;
        }
        if has_register && inst.modifiers.offset == 0 {
            fields[Field::Offset] = fields.take(Field::ScalarOffset);
        } else if inst.has_literal_offset(target) {
            self.out.literal =
                Operand::Imm(std::mem::replace(&mut fields[Field::Offset], LITERAL_CODE).into());
        } else {
            fields[Field::HasImmediate] = 1;
            fields[Field::HasScalarOffset] = has_register.into();
        }
    }

    fn flat_addressing(&mut self) {
        let Subject { target, inst, format, .. } = self.subject;
        self.fields[Field::Segment] =
            SEGMENTS.iter().position(|&segment| segment == format).unwrap_or(0) as u32;
        let has_address = !inst.operand(Role::Address).is_off();
        if format == Format::Scratch && target.has(Features::ARCHITECTED_SCRATCH) {
            self.fields[Field::HasAddress] = has_address.into();
        }
        if inst.operand(Role::Base).is_off() {
            self.fields[Field::Base] = match null_code(target) {
                Some(_) if !has_address && target.generation() == Generation::Gfx10 => NO_BASE_CODE,
                Some(null) => null,
                None if format == Format::Flat => 0,
                None => NO_BASE_CODE,
            };
        }
    }

    /// Fills in the fields of the control, and gives the layout of the word that it adds.
    #[inline]
    fn control(&mut self) -> Result<Option<&'static Layout>, Problem> {
        let Subject { target, inst, format, .. } = self.subject;
        let fields = &mut self.fields;
        let mut set =
            |values: &[(Field, u8)]| values.iter().for_each(|&(field, value)| fields[field] = value.into());
        let extension = match inst.modifiers.control {
            Control::None => None,
            Control::Offsets(offsets) => {
                fields[Field::Offset] = u16::from_le_bytes(offsets).into();
                None
            }
            Control::Matrix { cbsz, abid, blgp } => {
                set(&[(Field::Cbsz, cbsz), (Field::Abid, abid), (Field::Blgp, blgp)]);
                None
            }
            Control::TruthTable(table) => {
                set(&[(Field::Neg, table & 7), (Field::Abs, table >> 3 & 7), (Field::Omod, table >> 6)]);
                None
            }
            Control::Image(Image { dmask, dim, flags }) => {
                let dim = if target.has(Features::GFX10_PLUS) { dim as u8 } else { dim.is_layered().into() };
                set(&[(Field::Channels, dmask), (Field::Dim, dim)]);
                set(&IMAGE_FIELDS.map(|(flag, field)| (field, flags.contains(flag).into())));
                None
            }
            Control::Formatted { format, tfe } => {
                set(&[(Field::DataFormat, format)]);
                fields[status_field(target)] |= u32::from(tfe);
                None
            }
            Control::Export(flags) => {
                set(&EXPORT_FIELDS.map(|(flag, field)| (field, flags.contains(flag).into())));
                None
            }
            Control::Waits { count, skips_sources } => {
                set(&[(Field::WaitCount, count), (Field::SkipsSources, skips_sources.into())]);
                None
            }
            Control::Sdwa { dst, sources: [first, second] } => {
                let dst = if format == Format::Vopc { 0 } else { dst.code() };
                let second = if format == Format::Vop1 { 0 } else { second.code() };
                set(&[
                    (Field::DstSelect, dst),
                    (Field::Src0Select, first.code()),
                    (Field::Src1Select, second),
                ]);
                Some((SDWA_CODE, layout::sdwa(format, target)))
            }
            Control::Dpp16 { lanes, row_mask, bank_mask } => {
                set(&[(Field::RowMask, row_mask), (Field::BankMask, bank_mask)]);
                fields[Field::Lanes] = lanes.code(target).ok_or(Problem::BadModifier("dpp"))?;
                Some((DPP16_CODE, layout::DPP16))
            }
            Control::Dpp8([low, middle, high]) => {
                fields[Field::Lanes] = u32::from_le_bytes([low, middle, high, 0]);
                Some((DPP8_CODE + fields.take(Field::FetchInactive), layout::DPP8))
            }
        };
        Ok(extension.map(|(code, layout)| {
            fields[Field::ExtendedSrc0] = std::mem::replace(&mut fields[Field::Src0], code) ^ VECTOR_BIT;
            layout
        }))
    }
}
