//! Encodes most instructions by patching the words of an earlier one.
//!
//! Code has few shapes of instruction, and many of each. A template is made from one that the general encoder has
//! checked, by asking the checks what else may stand in each place. It declines all that it is not sure of.

use crate::check::Subject;
use crate::codes::literal_word;
use crate::encode::{Assembled, assemble};
use crate::fields::{Field, Layout};
use crate::layout::{self, LITERAL_CODE, VECTOR_BIT};
use crate::{
    Control, Dual, Features, Fixup, Flags, Form, Format, Inst, InstError, Kind, MAX_OPERANDS, Modifiers,
    Opcode, Operand, Reg, Role, Target, Type, Unit,
};

/// The most templates for one operation.
const MOST_TEMPLATES: usize = 6;
/// In place of a template's index. The first of its kind gets no template, since it may be the only one.
const UNSEEN: u16 = u16::MAX;
const NONE: u16 = u16::MAX - 1;
/// A constant that no type has inline.
const SOME_LITERAL: u64 = 0x1234_5678;

/// Gives the words of [`encode`](crate::encode()) for many instructions, several times sooner.
pub struct Encoder<'a> {
    target: &'a Target,
    /// For each operation, its latest template.
    latest: [u16; Opcode::COUNT],
    templates: Vec<Template>,
}

impl<'a> Encoder<'a> {
    /// An encoder that has seen no instruction yet.
    pub fn new(target: &'a Target) -> Self {
        Self { target, latest: [UNSEEN; Opcode::COUNT], templates: Vec::new() }
    }

    /// As [`encode`](crate::encode()).
    #[inline]
    pub fn encode(&mut self, inst: &Inst, out: &mut Vec<u32>) -> Result<Option<Fixup>, InstError> {
        Ok(self.assemble(inst)?.append_to(out))
    }

    /// As [`Dual::encode`], for its halves.
    pub fn encode_pair(
        &mut self,
        x: &Inst,
        y: &Inst,
        out: &mut Vec<u32>,
    ) -> Result<Option<Fixup>, InstError> {
        Ok(Dual::assemble(self.target, [x, y], |half| self.assemble(half))?.append_to(out))
    }

    #[inline(always)]
    fn assemble(&mut self, inst: &Inst) -> Result<Assembled, InstError> {
        let (mut next, mut tried) = (self.latest[inst.opcode as usize], 0);
        while let Some(template) = self.templates.get(usize::from(next)) {
            if let Some(words) = template.fill(self.target, inst) {
                return Ok(words);
            }
            (next, tried) = (template.earlier, tried + 1);
        }
        self.assemble_and_learn(inst, tried)
    }

    #[inline(never)]
    fn assemble_and_learn(&mut self, inst: &Inst, tried: usize) -> Result<Assembled, InstError> {
        let (words, latest) = (assemble(self.target, inst)?, &mut self.latest[inst.opcode as usize]);
        if *latest == UNSEEN {
            *latest = NONE;
        } else if tried < MOST_TEMPLATES
            && let Some(template) = Template::of(self.target, inst, &words)
        {
            let earlier = std::mem::replace(latest, self.templates.len() as u16);
            self.templates.push(Template { earlier, ..template });
        }
        Ok(words)
    }
}

/// The registers of one file that an operand may be.
#[derive(Clone, Copy, Default)]
struct Range {
    /// The index after the last. Zero admits none.
    end: u16,
    /// The bits of the index that alignment keeps clear.
    misaligned: u16,
    /// The bits of the index that make the code.
    code_bits: u16,
}

#[derive(Clone, Copy)]
struct Open {
    /// The bit of the instruction at which bit 0 of the code would be.
    at: u8,
    dwords: u8,
    /// Whether a scalar takes the constant bus.
    is_on_bus: bool,
    /// SGPRs, and VGPRs.
    files: [Range; 2],
    takes_vcc_and_exec: bool,
    takes_inline: bool,
    takes_literal: bool,
    ty: Type,
}

/// What may stand in an operand's place.
#[derive(Clone, Copy)]
enum Hole {
    Open(Open),
    /// Only what stood there.
    Fixed(Operand),
    /// The same as this definition.
    Tied(u8),
    /// Any 16 bits, which start at bit 0.
    Field,
    Label,
    Literal(Type),
}

#[derive(Clone, Copy)]
struct Offset {
    at: u8,
    mask: u32,
    limits: [i32; 2],
}

struct Template {
    form: Form,
    /// Without an offset, if that may vary.
    modifiers: Modifiers,
    offset: Offset,
    holes: [Hole; MAX_OPERANDS],
    hole_count: usize,
    /// How many more scalars may be read than the fixed ones.
    bus_room: u32,
    /// The words with zeros in the holes.
    bits: u128,
    len: usize,
    earlier: u16,
}

/// Where bit 0 of a field would be and the bits that it has, if it is in one piece.
fn place_of(layout: &Layout, field: Field) -> Option<(u8, u32)> {
    let mut slots = layout.slots.iter().filter(|slot| slot.field == field);
    let slot = slots.next().filter(|_| slots.next().is_none())?;
    Some((slot.at.checked_sub(slot.from)?, slot.mask << slot.from))
}

impl Template {
    /// The template of a valid instruction with these words.
    fn of(target: &Target, inst: &Inst, words: &Assembled) -> Option<Self> {
        let (subject, info) = (Subject::new(target, inst).ok()?, inst.info());
        // What these allow depends on the numbers of the registers, or on several operands together.
        let is_intricate =
            info.flags.intersects(Flags::READS_M0 | Flags::ATTRIBUTE | Flags::MFMA | Flags::WMMA)
                || info.is_early_clobber(target)
                || info.unit() == Unit::Export
                || inst.modifiers.control != Control::None
                || inst.modifiers.op_sel != 0
                || inst.operands.iter().any(|operand| operand.reg().is_some_and(Reg::is_agpr));
        if is_intricate {
            return None;
        }
        let layout = layout::of_operation(info, subject.format, target.generation());
        let mut holes = [Hole::Fixed(Operand::Off); MAX_OPERANDS];
        let mut bus_room =
            if info.unit() == Unit::Valu { target.constant_bus_limit(inst.opcode) } else { u32::MAX };
        for (index, hole) in holes[..info.operands().len()].iter_mut().enumerate() {
            *hole = Hole::of(&subject, layout, index)?;
            if matches!(hole, Hole::Fixed(Operand::Reg(reg)) if reg.is_scalar() && index >= info.defs().len())
            {
                bus_room = bus_room.checked_sub(1)?;
            }
        }
        let offset = Offset::of(&subject, layout);
        let mut template = Template {
            form: inst.form,
            modifiers: Modifiers { offset: 0, ..inst.modifiers },
            offset: offset.unwrap_or(Offset { at: 0, mask: 0, limits: [inst.modifiers.offset; 2] }),
            holes,
            hole_count: info.operands().len(),
            bus_room,
            bits: 0,
            len: words.len,
            earlier: NONE,
        };
        let filled = template.fill(target, inst).filter(|filled| filled.literal == words.literal)?;
        template.bits = (0..3).map(|at| u128::from(words.words[at] ^ filled.words[at]) << (32 * at)).sum();
        Some(template)
    }

    #[inline(always)]
    fn fill(&self, target: &Target, inst: &Inst) -> Option<Assembled> {
        let (offset, Offset { at, mask, limits }) = (inst.modifiers.offset, self.offset);
        if inst.form != self.form || !inst.modifiers.equals_but_for_offset(&self.modifiers) {
            return None;
        }
        let mut bits = self.bits;
        if offset != 0 || limits[0] != 0 {
            (limits[0]..=limits[1]).contains(&offset).then_some(())?;
            bits |= u128::from(offset as u32 & mask) << at;
        }
        let (mut words, mut on_bus) = (Assembled::new([0; 3], self.len, Operand::Off), 0);
        let mut literal = |ty: Type, value: u64| {
            let word = Operand::Imm(literal_word(ty, value)?.into());
            std::mem::replace(&mut words.literal, word).is_off().then_some(LITERAL_CODE)
        };
        for (hole, operand) in self.holes[..self.hole_count].iter().zip(&inst.operands) {
            let (code, at) = match (hole, operand) {
                (Hole::Open(open), &Operand::Reg(reg)) => {
                    on_bus += u32::from(open.is_on_bus & reg.is_scalar());
                    (open.code(reg)?, open.at)
                }
                (Hole::Open(open), &Operand::Imm(value)) if open.takes_inline => {
                    let inline = open.ty.inline_code(target, value).map(u32::from);
                    (inline.or_else(|| literal(open.ty, value).filter(|_| open.takes_literal))?, open.at)
                }
                (Hole::Fixed(fixed), _) if fixed == operand => continue,
                (&Hole::Tied(def), _) if inst.operands[usize::from(def)] == *operand => continue,
                (Hole::Field, &Operand::Imm(value)) => (u32::from(value as u16), 0),
                (&Hole::Literal(ty), &Operand::Imm(value)) => (literal(ty, value).map(|_| 0)?, 0),
                (Hole::Label, Operand::Label(_)) => {
                    words.label = *operand;
                    continue;
                }
                _ => return None,
            };
            bits |= u128::from(code) << at;
        }
        // A register that is read twice is counted twice, which only sends a few more the long way.
        let fits = on_bus + u32::from(!words.literal.is_off()) <= self.bus_room
            && inst.operands[self.hole_count..].iter().all(|operand| operand.is_off());
        words.words[..3].copy_from_slice(&[bits as u32, (bits >> 32) as u32, (bits >> 64) as u32]);
        fits.then_some(words)
    }
}

impl Offset {
    /// The field of the offset, if it holds just that.
    fn of(&Subject { target, inst, info, format, .. }: &Subject, layout: &Layout) -> Option<Self> {
        let is_shared = format == Format::Smem
            && (target.has(Features::BEFORE_GFX8) || !inst.operand(Role::ScalarOffset).is_off());
        let is_plain = info.access_bytes > 0 && !info.has(Flags::TWO_ADDRESSES) && !is_shared;
        let (range, (at, mask)) =
            (target.encodable_offsets(info.memory_kind()?), place_of(layout, Field::Offset)?);
        is_plain.then_some(Offset { at, mask, limits: [*range.start(), *range.end()] })
    }
}

impl Hole {
    fn of(subject: &Subject, layout: &Layout, index: usize) -> Option<Self> {
        let (spec, operand) = (subject.inst.spec(index), subject.inst.operands[index]);
        let open = || Open::of(subject, layout, index);
        Some(match (spec.kind, operand) {
            (_, Operand::Off) => Hole::Fixed(operand),
            _ if let Some(def) = spec.tied_to => Hole::Tied(def),
            (Kind::Label, Operand::Label(_)) => Hole::Label,
            (Kind::Literal, Operand::Imm(_)) => Hole::Literal(spec.ty),
            (Kind::Imm16, _) if spec.role == Role::Immediate && subject.info.unit() == Unit::Salu => {
                Hole::Field
            }
            (_, Operand::Reg(reg)) => {
                open().filter(|open| open.code(reg).is_some()).map_or(Hole::Fixed(operand), Hole::Open)
            }
            _ => Hole::Open(open()?),
        })
    }
}

impl Open {
    fn of(subject: &Subject, layout: &Layout, index: usize) -> Option<Self> {
        let (&Subject { target, inst, info, format, .. }, spec) = (subject, subject.inst.spec(index));
        let is_short = format.is_short_valu();
        if spec.role == Role::ScalarOffset
            || spec.kind == Kind::Vcc
            || spec.kind == Kind::LaneMask && is_short
        {
            return None;
        }
        let (at, mask) = place_of(layout, Field::of(spec.role, info, target)?)?;
        let dwords = inst.operand_dwords(target, index);
        let takes = |first: Reg| subject.accepts(&spec, first.resized(dwords));
        let takes_constant = |bits| subject.check_constant(0, &spec, Operand::Imm(bits)).is_ok();
        let is_source =
            matches!(spec.kind, Kind::Source | Kind::ScalarSource) && mask & LITERAL_CODE == LITERAL_CODE;
        let is_halved = is_short && spec.ty.is_16_bit();
        let scalars = Range {
            end: target.addressable_sgprs() as u16,
            misaligned: target.sgpr_alignment(dwords) - 1,
            code_bits: u16::MAX,
        };
        let vectors = Range {
            end: Reg::FIRST_VGPR + if is_halved { 128 } else { 256 },
            misaligned: target.vgpr_alignment(dwords) - 1,
            code_bits: (mask & (VECTOR_BIT | 0xff)) as u16,
        };
        Some(Open {
            at,
            dwords,
            is_on_bus: index >= info.defs().len(),
            files: [(scalars, Reg::sgpr(0, 1)), (vectors, Reg::vgpr(0, 1))]
                .map(|(range, first)| if takes(first) { range } else { Range::default() }),
            takes_vcc_and_exec: dwords <= 2 && takes(Reg::VCC) && takes(Reg::EXEC),
            takes_inline: is_source && takes_constant(0),
            takes_literal: is_source && takes_constant(SOME_LITERAL),
            ty: spec.ty,
        })
    }

    #[inline(always)]
    fn code(&self, reg: Reg) -> Option<u32> {
        let (index, file) = (reg.index(), &self.files[usize::from(!reg.is_scalar())]);
        let is_numbered = (index + u16::from(self.dwords) <= file.end) & (index & file.misaligned == 0);
        let is_mask = || self.takes_vcc_and_exec && matches!(reg.resized(1), Reg::VCC_LO | Reg::EXEC_LO);
        match reg.dwords() == self.dwords {
            true if is_numbered => Some((index & file.code_bits).into()),
            true if is_mask() => Some(index.into()),
            _ => None,
        }
    }
}
