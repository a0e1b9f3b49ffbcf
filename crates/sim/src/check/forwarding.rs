//! gfx11's hazards in forwarding a VALU result to the VALU instructions soon after it.

use std::collections::VecDeque;
use std::rc::Rc;

use smallvec::SmallVec;
use wavelift_isa::{Depctr, Features, Flags, Modifiers, Reg, Unit};

use super::{Chip, hazard};
use crate::error::Checked;
use crate::op::Op;
use crate::regset::RegSet;

/// The most VALU instructions that either hazard spans.
const REACH: usize = 8;

/// A VALU instruction whose result may still be on its way.
struct InFlight {
    op: Rc<Op>,
    /// The [halves] that it writes.
    results: RegSet,
    /// Whether a scalar instruction wrote EXEC between it and the next VALU instruction.
    then_exec_changed: bool,
}

impl InFlight {
    fn feeds(&self, sources: &Sources) -> bool {
        sources.iter().any(|source| source.meets(&self.results))
    }
}

type Sources = SmallVec<[RegSet; 3]>;

/// The halves of VGPRs that an instruction writes, and those that each of its operands reads. AGPRs, which
/// gfx11 lacks, stand for the high halves.
fn halves(op: &Op) -> (RegSet, Sources) {
    let (mut results, mut sources) = (RegSet::EMPTY, Sources::new());
    for inst in &op.insts {
        let defs = inst.defs().len();
        for (index, (spec, operand)) in inst.info().operands().iter().zip(inst.operands).enumerate() {
            let Some(reg) = operand.reg().filter(|reg| reg.is_vgpr()) else { continue };
            let selector = if index < defs || spec.tied_to.is_some() {
                Modifiers::OP_SEL_DST
            } else {
                1 << (index - defs)
            };
            let (narrow, high) =
                (spec.ty.is_16_bit() && !op.is(Flags::MIX), inst.modifiers.op_sel & selector != 0);
            let set = RegSet::of(reg).when(!narrow || !high)
                | RegSet::of(Reg::agpr(reg.number(), reg.dwords())).when(!narrow || high);
            if index < defs { results |= set } else { sources.push(set) }
        }
    }
    (results, sources)
}

pub(super) struct Forwarding {
    chip: Chip,
    /// Newest first, so that an index counts the VALU instructions since.
    in_flight: VecDeque<InFlight>,
}

impl Forwarding {
    pub fn new(chip: Chip) -> Option<Self> {
        let hazards = Features::TRANS_USE_HAZARD | Features::PARTIAL_FORWARDING_HAZARD;
        chip.features().intersects(hazards).then(|| Self { chip, in_flight: VecDeque::new() })
    }

    pub fn step(&mut self, op: &Rc<Op>) -> Checked {
        if op.is_valu() {
            let (results, sources) = halves(op);
            if self.chip.has(Features::TRANS_USE_HAZARD) {
                self.check_transcendental(&sources)?;
            }
            if self.chip.has(Features::PARTIAL_FORWARDING_HAZARD | Features::WAVE64) {
                self.check_partial(sources)?;
            }
            self.in_flight.truncate(REACH - 1);
            self.in_flight.push_front(InFlight { op: op.clone(), results, then_exec_changed: false });
        } else if op.is_vector_memory()
            || op.unit() == Unit::Export
            || op.drains(Depctr::VaVdst)
            || op.leaves_function() && !self.chip.pedantic
        {
            self.in_flight.clear();
        } else if let Some(latest) = self.in_flight.front_mut() {
            latest.then_exec_changed |= op.writes.meets(&RegSet::EXEC);
        }
        Ok(())
    }

    fn check_transcendental(&self, sources: &Sources) -> Checked {
        let mut near = self.in_flight.iter().take(6).filter(|it| it.op.is(Flags::TRANSCENDENTAL)).take(2);
        near.find(|it| it.feeds(sources)).map_or(Ok(()), |producer| {
            let cure = format!("a wait on va_vdst after {}", producer.op.mention());
            Err(hazard("a transcendental result is read too soon", cure))
        })
    }

    fn check_partial(&self, mut sources: Sources) -> Checked {
        // The age of the newest source, and whether EXEC changed before that was written.
        let (mut newest, mut exec_changed) = (None, false);
        for (age, producer) in self.in_flight.iter().enumerate() {
            exec_changed |= newest.is_some() && producer.then_exec_changed;
            if !producer.feeds(&sources) {
                continue;
            }
            // An operand counts as one value, as old as its newest part.
            sources.retain(|source| !source.meets(&producer.results));
            let newest = *newest.get_or_insert(age);
            if exec_changed && newest <= 4 && age - newest <= 3 {
                let cure = format!("a wait on va_vdst after {}", producer.op.mention());
                return Err(hazard("results from both sides of a write to EXEC are read together", cure));
            }
        }
        Ok(())
    }
}
