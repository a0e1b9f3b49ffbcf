//! Turns words into instructions.

mod graphics;

use crate::codes::{NO_BASE_CODE, literal_value, null_code, scalar_code};
use crate::encode::{CACHE_FIELDS, FLAG_FIELDS, lds_field, return_field};
use crate::fields::{Field, Fields, Layout};
use crate::layout::{
    self, DPP8_CODE, DPP16_CODE, HIGH_HALF_BIT, LITERAL_CODE, SDWA_CODE, SEGMENTS, VECTOR_BIT,
};
use crate::{
    Cache, Control, DecodeError, Dpp, Dual, Features, Flags, Form, Format, Generation, Inst, Kind, Modifiers,
    Opcode, Operand, OperandSpec, OutputModifier, Reg, Role, Scope, Select, Target, Unit, dual,
};

/// What some words turned out to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decoded {
    /// An ordinary instruction.
    Single(Inst),
    /// A dual-issue pair.
    Dual(Dual),
}

const OPCODE_NUMBERS: usize = 1024;
const FORMATS: usize = Format::Export as usize + 1;

/// Reads the code of one target.
///
/// An instruction comes back as [`encode`](crate::encode()) takes it, with tied and implied operands filled
/// in, `Off` for a scalar offset of 0 or NULL, and a branch target as an `Imm`. Whether its operands obey
/// the hardware's rules is for [`check`](crate::check()) to say.
pub struct Decoder {
    target: Target,
    /// By format and number, the operation; then its twin that returns the old value, or that loads to the LDS.
    opcodes: Vec<[Option<Opcode>; 2]>,
    /// By code, the first register of a scalar operand.
    scalars: [Option<Reg>; 256],
}

impl Decoder {
    /// Builds the tables for `target`.
    pub fn new(target: &Target) -> Self {
        let mut opcodes = vec![[None; 2]; FORMATS * OPCODE_NUMBERS];
        for (opcode, encoding) in Opcode::ALL.iter().filter_map(|&op| Some((op, op.numbered(target)?))) {
            let info = opcode.info();
            let returns = info.unit() == Unit::Vmem && info.is_returning_atomic();
            let twin = usize::from(returns || lds_field(target, info).is_some());
            opcodes[slot(encoding.format, encoding.number.into())][twin] = Some(opcode);
            if info.has_two_forms(target, encoding) {
                let number = layout::opcode_number(encoding, Format::Vop3, target.generation());
                opcodes[slot(Format::Vop3, number)][0] = Some(opcode);
            }
        }
        let mut scalars = [None; 256];
        for reg in (0..Reg::FIRST_VGPR).map(|index| Reg::new(index, 1)) {
            if let Some(code) = scalar_code(target, reg) {
                scalars[code as usize] = Some(reg);
            }
        }
        Self { target: *target, opcodes, scalars }
    }

    /// Reads the instruction at the start of `words`, and says how many words it takes.
    pub fn decode(&self, words: &[u32]) -> Result<(Decoded, usize), DecodeError> {
        let &first = words.first().ok_or(DecodeError::Truncated)?;
        if first >> 26 == dual::PREFIX && self.target.has(Features::GFX11_PLUS) {
            return dual::decode(self, words).map(|(pair, len)| (Decoded::Dual(pair), len));
        }
        self.decode_single(words).map(|(inst, len)| (Decoded::Single(inst), len))
    }

    pub(crate) fn target(&self) -> &Target {
        &self.target
    }

    pub(crate) fn decode_single(&self, words: &[u32]) -> Result<(Inst, usize), DecodeError> {
        let (target, generation) = (&self.target, self.target.generation());
        let &first = words.first().ok_or(DecodeError::Truncated)?;
        let unknown = DecodeError::UnknownOpcode(first);
        let format = format_of(first, generation).ok_or(unknown)?;
        let number =
            layout::of_format(format, generation).opcode_number(words).ok_or(DecodeError::Truncated)?;
        let [plain, returning] = self.opcodes[slot(format, number)];
        let mut opcode = plain.or(returning).ok_or(unknown)?;

        let layout = layout::of_operation(opcode.info(), format, generation);
        let mut reader = Reader {
            decoder: self,
            words,
            len: 0,
            fields: Fields::new(),
            inst: Inst::new(opcode, &[]),
            format,
            layout,
        };
        reader.unpack(layout)?;
        reader.fields.take(Field::Op);
        if opcode.info().has(Flags::ATOMIC) && format != Format::Ds {
            let returns = reader.fields[return_field(target)] & 1;
            reader.fields[return_field(target)] &= !1;
            opcode = [plain, returning][returns as usize].ok_or(DecodeError::BadField(opcode))?;
            reader.inst.opcode = opcode;
        } else if let Some(twin) = returning
            && lds_field(target, twin.info()).is_some_and(|field| reader.fields.take(field) != 0)
        {
            (opcode, reader.inst.opcode) = (twin, twin);
        }
        if opcode
            .encoding(target)
            .is_some_and(|e| e.format == format && opcode.info().has_two_forms(target, e.numbered()))
        {
            reader.inst.form = Form::Short;
        }
        reader.run()
    }
}

fn slot(format: Format, number: u32) -> usize {
    format as usize * OPCODE_NUMBERS + number as usize
}

fn format_of(word: u32, generation: Generation) -> Option<Format> {
    use Generation::*;
    let segment = |at: u32| SEGMENTS.get((word >> at & 3) as usize).copied();
    Some(match (word >> 26, word >> 23, generation) {
        (_, 0x17d, _) => Format::Sop1,
        (_, 0x17e, _) => Format::Sopc,
        (_, 0x17f, _) => Format::Sopp,
        (0x2c..=0x2f, ..) => Format::Sopk,
        (0x20..=0x2b, ..) => Format::Sop2,
        (_, 0xfc..=0xff, _) => Format::Vop1,
        (_, 0xf8..=0xfb, _) => Format::Vopc,
        (0..=0x1f, ..) => Format::Vop2,
        (0x30 | 0x31, _, Gfx6 | Gfx7) | (0x30, _, Gfx8 | Gfx9) | (0x3d, _, Gfx10 | Gfx11 | Gfx12) => {
            Format::Smem
        }
        (_, 0x19a | 0x19b, Gfx11 | Gfx12) => Format::Vinterp,
        (_, 0x19c | 0x19d, Gfx11 | Gfx12) => Format::LdsDirect,
        (_, 0x1a7, Gfx9) | (0x33, _, Gfx10 | Gfx11 | Gfx12) => Format::Vop3p,
        (0x34, _, Gfx6 | Gfx7 | Gfx8 | Gfx9) | (0x35, _, Gfx10 | Gfx11 | Gfx12) => Format::Vop3,
        (0x36, ..) => Format::Ds,
        (0x37, _, Gfx7 | Gfx8) => Format::Flat,
        (0x37, _, Gfx9 | Gfx10) => segment(14)?,
        (0x37, _, Gfx11) => segment(16)?,
        (0x3b, _, Gfx12) => segment(24)?,
        (0x31, _, Gfx12) | (0x38, _, Gfx6 | Gfx7 | Gfx8 | Gfx9 | Gfx10 | Gfx11) => Format::Buffer,
        (0x34, _, Gfx12) | (0x3c, _, Gfx6 | Gfx7 | Gfx8 | Gfx9 | Gfx10 | Gfx11) => Format::Image,
        (0x39, _, Gfx12) => Format::Sample,
        (0x3a, ..) => Format::TypedBuffer,
        (0x32, _, Gfx6 | Gfx7 | Gfx10) | (0x35, _, Gfx8 | Gfx9) => Format::Vintrp,
        (0x31, _, Gfx8 | Gfx9) | (0x3e, _, Gfx6 | Gfx7 | Gfx10 | Gfx11 | Gfx12) => Format::Export,
        _ => return None,
    })
}

/// The state of reading one instruction.
struct Reader<'a> {
    decoder: &'a Decoder,
    words: &'a [u32],
    /// The words read so far, without the literal.
    len: usize,
    fields: Fields,
    inst: Inst,
    format: Format,
    layout: &'static Layout,
}

impl Reader<'_> {
    fn bad_field(&self) -> DecodeError {
        DecodeError::BadField(self.inst.opcode)
    }

    fn unpack(&mut self, layout: &Layout) -> Result<(), DecodeError> {
        let words = self.words.get(self.len..self.len + layout.fixed.len()).ok_or(DecodeError::Truncated)?;
        self.len += words.len();
        if layout.unpack(words, &mut self.fields) { Ok(()) } else { Err(self.bad_field()) }
    }

    fn literal(&self) -> Result<u32, DecodeError> {
        self.words.get(self.len).copied().ok_or(DecodeError::Truncated)
    }

    fn byte(&mut self, field: Field) -> u8 {
        self.fields.take(field) as u8
    }

    fn run(mut self) -> Result<(Inst, usize), DecodeError> {
        let info = self.inst.info();
        self.inst.modifiers.control = self.control()?;
        let mut has_literal = false;
        let absent = match self.format {
            Format::Smem if info.access_bytes > 0 => self.scalar_offset(&mut has_literal)?,
            Format::Flat | Format::Global | Format::Scratch => self.flat_addressing()?,
            _ => [None; 2],
        };
        let channels = if self.format == Format::Export { self.export_channels() } else { u8::MAX };
        self.modifiers();
        let acc_data = self.fields.take(Field::AccData) != 0;
        // A global address is read last, because its size depends on the scalar base.
        let operands = || info.operands().iter().enumerate();
        let is_address = |(_, spec): &(usize, &OperandSpec)| spec.role == Role::Address;
        for (index, spec) in operands().filter(|o| !is_address(o)).chain(operands().filter(is_address)) {
            self.inst.operands[index] = match spec.tied_to {
                Some(_) if spec.optional && !self.inst.has_status() => Operand::Off,
                None if channels >> index & 1 == 0 => Operand::Off,
                None if spec.role == Role::Address && info.format == Format::Image => {
                    self.image_address(index, spec)?
                }
                Some(def) => self.tied(index, def.into()),
                None if absent.contains(&Some(spec.role)) => Operand::Off,
                None => self.operand(index, &self.inst.spec(index), acc_data, &mut has_literal)?,
            };
        }
        match self.fields.leftover() {
            None => Ok((self.inst, self.len + usize::from(has_literal))),
            Some(_) => Err(self.bad_field()),
        }
    }

    fn control(&mut self) -> Result<Control, DecodeError> {
        let (info, target, format) = (self.inst.info(), &self.decoder.target, self.format);
        let extension = match self.fields[Field::Src0] {
            _ if info.unit() != Unit::Valu => None,
            SDWA_CODE if format.is_short_valu() => Some(layout::sdwa(format, target)),
            DPP16_CODE => Some(layout::DPP16),
            code if code == DPP8_CODE || code == DPP8_CODE + 1 => Some(layout::DPP8),
            _ => None,
        };
        let Some(extension) = extension else { return Ok(self.control_in_place()) };
        self.unpack(extension)?;
        let source = self.fields.take(Field::ExtendedSrc0) ^ VECTOR_BIT;
        let control = match std::mem::replace(&mut self.fields[Field::Src0], source) {
            SDWA_CODE => self.sdwa(),
            DPP16_CODE => {
                Dpp::from_code(target, self.fields.take(Field::Lanes)).map(|lanes| Control::Dpp16 {
                    lanes,
                    row_mask: self.byte(Field::RowMask),
                    bank_mask: self.byte(Field::BankMask),
                })
            }
            code => {
                self.fields[Field::FetchInactive] = code - DPP8_CODE;
                let [low, middle, high, _] = self.fields.take(Field::Lanes).to_le_bytes();
                Some(Control::Dpp8([low, middle, high]))
            }
        };
        control.ok_or(self.bad_field())
    }

    fn sdwa(&mut self) -> Option<Control> {
        let has_dst = self.format != Format::Vopc;
        let has_second = self.format != Format::Vop1;
        let mut select = |field, present: bool| {
            Select::from_code(self.byte(field)).map(|s| if present { s } else { Select::DWORD })
        };
        let dst = select(Field::DstSelect, has_dst)?;
        Some(Control::Sdwa {
            dst,
            sources: [select(Field::Src0Select, true)?, select(Field::Src1Select, has_second)?],
        })
    }

    /// The control of an instruction without an extension word.
    fn control_in_place(&mut self) -> Control {
        let info = self.inst.info();
        if info.has(Flags::TWO_ADDRESSES) {
            Control::Offsets((self.fields.take(Field::Offset) as u16).to_le_bytes())
        } else if info.has(Flags::MFMA) {
            Control::Matrix {
                cbsz: self.byte(Field::Cbsz),
                abid: self.byte(Field::Abid),
                blgp: self.byte(Field::Blgp),
            }
        } else if info.has(Flags::TRUTH_TABLE) {
            Control::TruthTable(
                self.byte(Field::Neg) | self.byte(Field::Abs) << 3 | self.byte(Field::Omod) << 6,
            )
        } else {
            self.graphics_control()
        }
    }

    /// Brings a scalar load's offsets to bytes and a register, and gives the roles that are absent.
    fn scalar_offset(&mut self, has_literal: &mut bool) -> Result<[Option<Role>; 2], DecodeError> {
        let target = &self.decoder.target;
        let has_register = if let Some(null) = null_code(target) {
            self.fields[Field::ScalarOffset] != null
        } else if self.fields.take(Field::HasImmediate) != 0 {
            self.fields.take(Field::HasScalarOffset) != 0
        } else if target.generation() == Generation::Gfx7 && self.fields[Field::Offset] == LITERAL_CODE {
            self.fields[Field::Offset] = self.literal()?;
            *has_literal = true;
            false
        } else {
            self.fields[Field::ScalarOffset] = self.fields.take(Field::Offset);
            true
        };
        if target.has(Features::BEFORE_GFX8) {
            let bytes = self.fields[Field::Offset].checked_mul(4).filter(|&bytes| bytes <= i32::MAX as u32);
            self.fields[Field::Offset] = bytes.ok_or(self.bad_field())?;
        }
        if !has_register {
            self.fields.take(Field::ScalarOffset);
        }
        Ok([(!has_register).then_some(Role::ScalarOffset), None])
    }

    /// The roles that are absent from a flat, global or scratch access.
    fn flat_addressing(&mut self) -> Result<[Option<Role>; 2], DecodeError> {
        let target = &self.decoder.target;
        self.fields.take(Field::Segment);
        let base = self.fields[Field::Base];
        let no_base = Some(base) == null_code(target) || base == NO_BASE_CODE;
        if no_base {
            self.fields.take(Field::Base);
        }
        let has_address = match self.format {
            Format::Scratch if target.has(Features::ARCHITECTED_SCRATCH) => {
                self.fields.take(Field::HasAddress) != 0
            }
            Format::Scratch => base == null_code(target).unwrap_or(NO_BASE_CODE),
            _ => true,
        };
        Ok([no_base.then_some(Role::Base), (!has_address).then_some(Role::Address)])
    }

    fn modifiers(&mut self) {
        let (info, target) = (self.inst.info(), &self.decoder.target);
        let mut modifiers =
            Modifiers { offset: self.fields.take(Field::Offset) as i32, ..self.inst.modifiers };
        if info.memory_kind().is_some_and(|kind| *target.encodable_offsets(kind).start() < 0) {
            let spare = layout::offset_mask(self.layout).leading_zeros();
            modifiers.offset = modifiers.offset << spare >> spare;
        }
        for (flag, field) in FLAG_FIELDS {
            modifiers.flags.set(flag, self.fields.take(field) != 0);
        }
        let scope =
            [Scope::Cu, Scope::Se, Scope::Device, Scope::System][usize::from(self.byte(Field::CacheScope))];
        modifiers.cache = Cache::from_hint(self.byte(Field::Hint)) | Cache::from_scope(scope);
        for (bit, field) in CACHE_FIELDS {
            if self.fields.take(field) != 0 {
                modifiers.cache = modifiers.cache | bit;
            }
        }
        if self.inst.opcode == Opcode::BUFFER_WBL2 && target.has(Features::NOT_CDNA3_PLUS) {
            // LLVM sets the scope bits of gfx942 here too, where they mean nothing.
            modifiers.cache = Cache::NONE;
        }
        modifiers.neg = self.byte(Field::Neg);
        modifiers.abs = self.byte(if info.has(Flags::MIX) { Field::NegHi } else { Field::Abs });
        modifiers.neg_hi = self.byte(Field::NegHi);
        modifiers.op_sel = self.byte(Field::OpSel);
        modifiers.omod = OutputModifier::ALL[usize::from(self.byte(Field::Omod))];
        if self.format == Format::Vop3p && !info.has(Flags::MFMA) {
            let sources = info.uses().iter().filter(|spec| spec.tied_to.is_none()).count();
            modifiers.op_sel_hi_flipped =
                (self.byte(Field::OpSelHi) ^ self.inst.op_sel_hi()) & ((1 << sources) - 1);
        }
        self.inst.modifiers = modifiers;
    }

    /// A tied operand, which is the same half of the same register as its definition.
    fn tied(&mut self, index: usize, def: usize) -> Operand {
        if self.inst.info().specs[index].ty.is_16_bit()
            && self.inst.modifiers.op_sel & self.inst.op_sel_bit(def) != 0
        {
            self.inst.modifiers.op_sel |= self.inst.op_sel_bit(index);
        }
        self.inst.operands[def]
    }

    fn operand(
        &mut self,
        index: usize,
        spec: &OperandSpec,
        acc_data: bool,
        has_literal: &mut bool,
    ) -> Result<Operand, DecodeError> {
        let (info, target) = (self.inst.info(), &self.decoder.target);
        let short = self.format.is_short_valu();
        let dwords = self.inst.operand_dwords(target, index);
        let mut code =
            Field::of(spec.role, info, target).map_or(LITERAL_CODE, |field| self.fields.take(field));
        if short && spec.role == Role::Src1 && spec.kind == Kind::Source {
            code ^= VECTOR_BIT;
        }
        let is_source = spec.role.is_source();
        let is_vector = if is_source {
            code & VECTOR_BIT != 0
        } else {
            matches!(spec.kind, Kind::Vgpr | Kind::Agpr | Kind::Data | Kind::Matrix)
        };
        match spec.kind {
            Kind::Imm16 | Kind::Label => return Ok(Operand::Imm(code.into())),
            Kind::LaneMask if spec.optional && target.has(Features::GFX10_PLUS) => return Ok(Operand::Off),
            Kind::LaneMask if short && self.fields.take(Field::HasSdst) == 0 => {
                return Ok(Reg::vcc(target).into());
            }
            Kind::Vcc => return Ok(Reg::vcc(target).into()),
            _ if dwords == 0 => return Ok(Operand::Off),
            _ if is_vector => return self.vector_register(index, spec, code as u8, acc_data),
            _ => {}
        }
        let operand = if code == LITERAL_CODE && spec.role != Role::ScalarOffset && !self.inst.is_extended() {
            *has_literal = true;
            Operand::Imm(literal_value(spec.ty, self.literal()?))
        } else if let Some(&Some(reg)) = self.decoder.scalars.get(code as usize) {
            let reg = reg.resized(dwords);
            scalar_code(target, reg).map(|_| reg.into()).ok_or(self.bad_field())?
        } else {
            Operand::Imm(spec.ty.inline_value(target, code).ok_or(self.bad_field())?)
        };
        let is_nothing = operand == Operand::Imm(0) || operand.reg().is_some_and(Reg::is_null);
        Ok(if spec.role == Role::ScalarOffset && is_nothing { Operand::Off } else { operand })
    }

    fn vector_register(
        &mut self,
        index: usize,
        spec: &OperandSpec,
        number: u8,
        acc_data: bool,
    ) -> Result<Operand, DecodeError> {
        let target = &self.decoder.target;
        let dwords = self.inst.operand_dwords(target, index);
        let is_agpr = match (spec.kind, spec.role) {
            (Kind::Agpr, _) => true,
            (Kind::Matrix, Role::Src0 | Role::Src1) => {
                let bit = u32::from(self.inst.op_sel_bit(index));
                let is_agpr = self.fields[Field::AccSources] & bit != 0;
                self.fields[Field::AccSources] &= !bit;
                is_agpr
            }
            (Kind::Matrix | Kind::Accumulator, _) if self.inst.info().has(Flags::MFMA) => {
                acc_data || target.has(Features::NOT_CDNA2_PLUS)
            }
            (kind, _) => kind == Kind::Data && acc_data,
        };
        let mut number = u16::from(number);
        let halved = self.format.is_short_valu() && spec.ty.is_16_bit() && target.has(Features::GFX11_PLUS);
        if halved && u32::from(number) & HIGH_HALF_BIT != 0 {
            number -= HIGH_HALF_BIT as u16;
            self.inst.modifiers.op_sel |= self.inst.op_sel_bit(index);
        }
        if number + u16::from(dwords) > 256 {
            return Err(self.bad_field());
        }
        Ok(if is_agpr { Reg::agpr(number, dwords) } else { Reg::vgpr(number, dwords) }.into())
    }
}
