//! Encodes most instructions by filling the holes of a template.
//!
//! Code has few shapes of instruction, and many of each. A shape is an operation with its form, its modifiers but
//! for the offset, and the operands that it leaves out. Its template is made by asking the checks what may stand
//! in each place. It declines all that it is not sure of, and the general encoder then gives the words or the error.

mod encoder;
mod hole;
mod registers;

use std::ops::RangeInclusive;

pub use encoder::Encoder;
use hole::{Extras, Hole};
use registers::Registers;

use crate::check::Subject;
use crate::encode::assemble;
use crate::fields::{Field, Layout, Place};
use crate::inst::indices;
use crate::{Control, Features, Flags, Format, Inst, MAX_OPERANDS, Operand, Reg, Role, Target, Unit, layout};

/// Room for any instruction that has a template, and for its literal.
type Words = [u32; 4];

/// In place of a template's index.
const NONE: u16 = u16::MAX;

struct Template {
    /// With zeros in the holes.
    words: Words,
    /// What [`Modifiers::switches`](crate::Modifiers::switches) must be.
    switches: u64,
    holes: [Hole; MAX_OPERANDS],
    offset: Place,
    /// The lowest and the highest.
    offsets: [i32; 2],
    /// A bit for each operand that is `Off`.
    absent: u8,
    len: u8,
    /// The most scalar registers and literals that may be read.
    bus_limit: u8,
    /// Whether a definition limits which registers the uses may be.
    relates_operands: bool,
    /// The index of another for the same operation and form.
    next: u16,
}

/// Whether what `subject` allows, or how it is encoded, depends on several of its operands and modifiers together.
fn is_intricate(&Subject { target, inst, info, format, .. }: &Subject) -> bool {
    let shares_offset_field =
        || target.has(Features::BEFORE_GFX10) && !inst.operand(Role::ScalarOffset).is_off();
    info.flags.intersects(Flags::READS_M0 | Flags::ATTRIBUTE | Flags::MFMA | Flags::WMMA)
        || info.unit() == Unit::Export
        || !matches!(inst.modifiers.control, Control::None | Control::Offsets(_))
        || inst.modifiers.op_sel != 0 && format != Format::Vop3p
        || format == Format::Smem && shares_offset_field()
}

/// The field of the offset, and the values that stand there as they are.
fn offset_field(
    &Subject { target, info, format, .. }: &Subject,
    layout: &Layout,
) -> (Place, RangeInclusive<i32>) {
    let counts_dwords = format == Format::Smem && target.has(Features::BEFORE_GFX8);
    match (layout.place(Field::Offset), info.memory_kind()) {
        (Some(place), _) if info.has(Flags::TWO_ADDRESSES) => (place, 0..=0),
        (Some(place), Some(kind)) if info.access_bytes > 0 && !counts_dwords => {
            (place, target.encodable_offsets(kind))
        }
        _ => (Place::NOWHERE, 0..=0),
    }
}

/// A bit for each operand that is `Off`.
fn absent_operands(inst: &Inst) -> u8 {
    inst.operands.iter().rev().fold(0, |absent, operand| absent << 1 | u8::from(operand.is_off()))
}

/// Whether the ties and the early clobber of `inst` are respected.
#[inline(never)]
fn relations_hold(target: &Target, inst: &Inst) -> bool {
    let (info, reg) = (inst.info(), |index: usize| inst.operands[index].reg());
    let is_tied = |index: usize| info.specs[index].tied_to.is_none_or(|def| reg(def.into()) == reg(index));
    (1..MAX_OPERANDS).all(is_tied) && !(info.is_early_clobber(target) && inst.use_under_result().is_some())
}

impl Template {
    /// The template for the shape of `inst`.
    #[inline]
    fn of(target: &Target, inst: &Inst) -> Option<Self> {
        let subject = Subject::new(target, inst).ok().filter(|it| it.has_form() && !is_intricate(it))?;
        let Subject { info, encoding, format, .. } = subject;
        let layout = layout::of_operation(info, format, target.generation());
        let (offset, offsets) = offset_field(&subject, layout);
        offsets.contains(&inst.modifiers.offset).then_some(())?;

        let mut holes = [Hole::ABSENT; MAX_OPERANDS];
        let (mut relates_operands, mut is_complete) = (info.is_early_clobber(target), true);
        for (index, spec) in info.operands().iter().enumerate() {
            match inst.operands[index] {
                Operand::Off => is_complete = false,
                operand if operand.reg().is_some_and(Reg::is_agpr) => return None,
                _ => holes[index] = Hole::of(&subject, layout, index)?,
            }
            relates_operands |= spec.tied_to.is_some();
        }

        let mut words = Words::default();
        let is_arithmetic = info.unit() == Unit::Salu || format.is_short_valu() || format == Format::Vop3;
        if is_arithmetic && is_complete && inst.modifiers.is_none() {
            // Nothing but the holes is left to check or to encode.
            words[0] = layout.fixed[0];
            layout
                .place(Field::Op)?
                .put(layout::opcode_number(encoding, format, target.generation()), &mut words);
        } else {
            words[..3].copy_from_slice(&assemble(target, inst).ok()?.words[..3]);
            holes.iter().map(|hole| hole.place).chain([offset]).for_each(|place| place.clear(&mut words));
        }
        let bus_limit =
            if info.unit() == Unit::Valu { target.constant_bus_limit(inst.opcode) as u8 } else { u8::MAX };
        let (switches, len) = (inst.modifiers.switches(), layout.fixed.len() as u8);
        let (offsets, absent) = (offsets.into_inner().into(), absent_operands(inst));
        Some(Self {
            words,
            switches,
            holes,
            offset,
            offsets,
            absent,
            len,
            bus_limit,
            relates_operands,
            next: NONE,
        })
    }

    /// Writes the words of `inst`, which has the operation, the form and the switches.
    #[inline(never)]
    fn fill(&self, target: &Target, registers: &Registers, inst: &Inst, words: &mut Words) -> Option<Extras> {
        *words = self.words;
        if inst.modifiers.offset != 0 || !matches!(inst.modifiers.control, Control::None) {
            self.offset.put(self.offset_of(inst)?, words);
        }
        // Registers go first, with no branch on what the other operands are.
        let (mut on_bus, mut others, mut absent) = (0, 0, 0);
        for (index, (hole, operand)) in self.holes.iter().zip(&inst.operands).enumerate() {
            if let Operand::Reg(reg) = *operand {
                let first = registers.first_of(reg).filter(|first| hole.admits(reg, first))?;
                on_bus += u8::from(hole.takes_bus(first));
                hole.place.put(first.code.into(), words);
            } else {
                others |= 1 << index;
                absent |= u8::from(operand.is_off()) << index;
            }
        }
        (absent == self.absent).then_some(())?;
        let mut extras = Extras::default();
        for index in indices(others & !absent) {
            let (hole, literal) = (&self.holes[index], &mut words[usize::from(self.len)]);
            hole.place.put(hole.constant_code(target, &inst.operands[index], literal, &mut extras)?, words);
        }
        // A register that is read twice is counted twice, which only sends a few more the long way.
        let fits = on_bus + u8::from(extras.has_literal) <= self.bus_limit;
        (fits && (!self.relates_operands || relations_hold(target, inst))).then_some(extras)
    }

    /// What the offset field of `inst` holds.
    #[inline]
    fn offset_of(&self, inst: &Inst) -> Option<u32> {
        match (inst.modifiers.control, inst.modifiers.offset) {
            (Control::None, offset) if (self.offsets[0]..=self.offsets[1]).contains(&offset) => {
                Some(offset as u32)
            }
            (Control::Offsets(both), 0) if inst.info().has(Flags::TWO_ADDRESSES) => {
                Some(u16::from_le_bytes(both).into())
            }
            _ => None,
        }
    }
}
