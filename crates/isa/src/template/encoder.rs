//! Keeps the templates that a program's instructions have needed so far.

use super::hole::Extras;
use super::registers::Registers;
use super::{NONE, Template, Words, absent_operands};
use crate::encode::{Assembled, assemble};
use crate::{Dual, Fixup, Form, Inst, InstError, Opcode, Operand, Target, encode};

/// The most templates for one form of an operation.
const MOST_TEMPLATES: usize = 8;
const _: () = assert!(2 * Opcode::COUNT * MOST_TEMPLATES < NONE as usize);

/// Gives the words of [`encode`](crate::encode()) for many instructions, several times sooner.
pub struct Encoder<'a> {
    target: &'a Target,
    registers: Registers,
    /// The first template of each operation's short and long form.
    first: [[u16; 2]; Opcode::COUNT],
    templates: Vec<Template>,
}

impl<'a> Encoder<'a> {
    /// An encoder that has seen no instruction yet.
    #[inline]
    pub fn new(target: &'a Target) -> Self {
        let (registers, templates) = (Registers::of(target), Vec::with_capacity(64));
        Self { target, registers, first: [[NONE; 2]; Opcode::COUNT], templates }
    }

    /// As [`encode`](crate::encode()).
    #[inline(always)]
    pub fn encode(&mut self, inst: &Inst, out: &mut Vec<u32>) -> Result<Option<Fixup>, InstError> {
        let start = out.len();
        // Adding a fixed length and cutting it back is quicker than adding a varying one.
        out.extend_from_slice(&Words::default());
        let Some((len, extras)) = out.last_chunk_mut().and_then(|words| self.fill(inst, words)) else {
            out.truncate(start);
            return encode(self.target, inst, out);
        };
        out.truncate(start + len + usize::from(extras.has_literal));
        if !extras.is_pending {
            return Ok(None);
        }
        let pending =
            inst.operands.iter().find(|it| matches!(it, Operand::Label(_) | Operand::Symbol { .. }));
        Ok(pending.map(|&operand| Fixup { word: out.len() - 1, operand }))
    }

    /// As [`Dual::encode`], for its halves.
    #[inline(never)]
    pub fn encode_pair(
        &mut self,
        x: &Inst,
        y: &Inst,
        out: &mut Vec<u32>,
    ) -> Result<Option<Fixup>, InstError> {
        let target = self.target;
        let half = |half: &Inst| {
            let mut words = Words::default();
            match self.fill(half, &mut words) {
                Some((len, Extras { has_literal, is_pending: false })) => {
                    Ok((words[0], if has_literal { Operand::Imm(words[len].into()) } else { Operand::Off }))
                }
                _ => assemble(target, half).map(Assembled::into_half),
            }
        };
        Ok(Dual::assemble(target, [x, y], half)?.append_to(out))
    }

    /// Writes the words of `inst` and says how many come before any literal, unless it needs the general encoder.
    #[inline(always)]
    fn fill(&mut self, inst: &Inst, words: &mut Words) -> Option<(usize, Extras)> {
        let mut next = self.first[inst.opcode as usize][usize::from(inst.form == Form::Long)];
        loop {
            next = match self.templates.get(usize::from(next)) {
                Some(template)
                    if template.switches == inst.modifiers.switches()
                        && let Some(extras) = template.fill(self.target, &self.registers, inst, words) =>
                {
                    return Some((template.len.into(), extras));
                }
                Some(template) => template.next,
                None => self.learn(inst)?,
            };
        }
    }

    /// Makes a template for the shape of `inst` if there is none, and gives its index.
    #[inline(never)]
    fn learn(&mut self, inst: &Inst) -> Option<u16> {
        let first = &mut self.first[inst.opcode as usize][usize::from(inst.form == Form::Long)];
        let (mut next, mut last, mut count) = (*first, NONE, 0);
        while let Some(template) = self.templates.get(usize::from(next)) {
            (last, next, count) = (next, template.next, count + 1);
            let shape = (inst.modifiers.switches(), absent_operands(inst));
            if count == MOST_TEMPLATES || (template.switches, template.absent) == shape {
                return None;
            }
        }
        let index = self.templates.len() as u16;
        self.templates.push(Template::of(self.target, inst)?);
        *self.templates.get_mut(usize::from(last)).map_or(first, |last| &mut last.next) = index;
        Some(index)
    }
}
