//! Operations that only choose among parts: vectors, aggregates and selects.

use smallvec::SmallVec;
use wavelift_ir::{Result, Type, Value};
use wavelift_mir::{Op, Operand, Ty};

use super::Translation;
use super::cast::resize;
use super::parts::{Span, part_type};
use crate::Target;

/// How many parts a lane of a vector is spread over.
fn pieces(ty: Type) -> u32 {
    if ty.element_bits() > 64 { ty.element_bits().div_ceil(32) } else { 1 }
}

fn lanes_and_pieces(ty: Type) -> impl Iterator<Item = (u32, u32)> {
    (0..ty.lanes()).flat_map(move |lane| (0..pieces(ty)).map(move |piece| (lane, piece)))
}

impl<T: Target> Translation<'_, T> {
    pub(super) fn select(&mut self, inst: Value) -> Result<()> {
        let ty = self.function.ty(inst);
        if self.function.ty(self.function.operand(inst, 0)).is_vector() {
            for (lane, piece) in lanes_and_pieces(ty) {
                let condition = self.lane(self.function.operand(inst, 0), lane);
                let [set, clear] =
                    [1, 2].map(|at| self.piece_of_lane(self.function.operand(inst, at), lane, piece));
                let element = self.b.op(Op::Select, part_type(ty), [condition, set, clear]);
                self.push_lane(ty, lane, element);
            }
            return Ok(());
        }
        let mut types = SmallVec::new();
        self.part_types(ty, &mut types);
        let (condition, set, clear) = (self.scalar(inst, 0), self.span(inst, 1), self.span(inst, 2));
        for (at, ty) in (0..).zip(types) {
            let part = self.b.op(Op::Select, ty, [condition, self.part(set, at), self.part(clear, at)]);
            self.push(part);
        }
        Ok(())
    }

    /// Whether operand `index` of `inst`, an integer of any width, is `lane`.
    fn is_lane(&mut self, inst: Value, index: usize, lane: u32) -> Operand {
        let bits = self.function.ty(self.function.operand(inst, index)).element_bits();
        let part = self.scalar(inst, index);
        let index = if bits > 64 { part } else { resize(&mut self.b, part, bits, 32, false) };
        self.b.op(Op::IEq, Ty::I32, [index, lane.into()])
    }

    fn constant_lane(&self, inst: Value, index: usize) -> Option<u64> {
        self.function.as_int(self.function.operand(inst, index))
    }

    /// Part `piece` of one lane of `vector`.
    fn piece_of_lane(&mut self, vector: Value, lane: u32, piece: u32) -> Operand {
        match pieces(self.function.ty(vector)) {
            1 => self.lane(vector, lane),
            count => self.part(self.span_of(vector), lane * count + piece),
        }
    }

    pub(super) fn extract_element(&mut self, inst: Value) -> Result<()> {
        let vector = self.function.operand(inst, 0);
        let ty = self.function.ty(vector);
        for piece in 0..pieces(ty) {
            let element = match self.constant_lane(inst, 1) {
                Some(lane) if lane < ty.lanes().into() => self.piece_of_lane(vector, lane as u32, piece),
                Some(_) => self.undefined,
                None => (0..ty.lanes()).fold(Operand::Undef, |others, lane| {
                    let (chosen, element) =
                        (self.is_lane(inst, 1, lane), self.piece_of_lane(vector, lane, piece));
                    self.b.op(Op::Select, part_type(ty), [chosen, element, others])
                }),
            };
            self.push(element);
        }
        Ok(())
    }

    pub(super) fn insert_element(&mut self, inst: Value) -> Result<()> {
        let (vector, new, ty) = (self.function.operand(inst, 0), self.span(inst, 1), self.function.ty(inst));
        let Some(lane) = self.constant_lane(inst, 2) else {
            for (lane, piece) in lanes_and_pieces(ty) {
                let (chosen, old) = (self.is_lane(inst, 2, lane), self.piece_of_lane(vector, lane, piece));
                let element = self.b.op(Op::Select, part_type(ty), [chosen, self.part(new, piece), old]);
                self.push_lane(ty, lane, element);
            }
            return Ok(());
        };
        let start = self.tables.parts.len();
        self.push_copy_of(self.span_of(vector));
        match u32::try_from(lane).ok().filter(|&lane| lane < ty.lanes()) {
            Some(lane) if ty.element_bits() == 16 => {
                let mut halves = [self.part(new, 0); 2];
                halves[(lane as usize + 1) % 2] =
                    if lane ^ 1 < ty.lanes() { self.lane(vector, lane ^ 1) } else { Operand::Undef };
                self.tables.parts[start + lane as usize / 2] = self.b.op(Op::Pack, Ty::I32, halves);
            }
            Some(lane) => self.tables.parts.copy_within(new.range(), start + (lane * new.len) as usize),
            None => {}
        }
        Ok(())
    }

    pub(super) fn shuffle(&mut self, inst: Value) -> Result<()> {
        let (sources, ty) = (self.function.operands(inst), self.function.ty(inst));
        let lanes = self.function.ty(sources[0]).lanes();
        let spans = [self.span_of(sources[0]), self.span_of(sources[1])];
        let locate = |pick: u32| if pick < lanes { (spans[0], pick) } else { (spans[1], pick - lanes) };
        let picks = self.function.shuffle_mask(inst).map(|pick| pick.map(locate));
        if ty.element_bits() == 16 {
            self.shuffle_halves(picks);
            return Ok(());
        }
        let count = pieces(ty);
        for pick in picks {
            for piece in 0..count {
                self.push(pick.map_or(self.undefined, |(span, lane)| self.part(span, lane * count + piece)));
            }
        }
        Ok(())
    }

    /// Appends the 16-bit lanes that `picks` name, each by the parts of its vector and its number.
    fn shuffle_halves(&mut self, mut picks: impl Iterator<Item = Option<(Span, u32)>>) {
        let half = |this: &mut Self, pick: Option<(Span, u32)>| {
            pick.map_or(this.undefined, |(span, lane)| {
                this.b.half(this.part(span, lane / 2), lane as usize % 2)
            })
        };
        while let Some(first) = picks.next() {
            let mut part = half(self, first);
            if let Some(second) = picks.next() {
                let high = half(self, second);
                // Most pairs are taken as they lie.
                if self.b.args_of(high, Op::LShr, Ty::I32) != Some([part, 16.into()]) {
                    part = self.b.op(Op::Pack, Ty::I32, [part, high]);
                }
            }
            self.push(part);
        }
    }

    /// Where the parts of a member lie among those of its aggregate.
    fn member_span(&self, aggregate: Type, index: u32) -> Result<Span> {
        let mut span = Span { start: 0, len: 0 };
        for (member, _) in (0..=index).filter_map(|at| self.types.member(aggregate, at.into())) {
            span = Span { start: span.start + span.len, len: self.part_count(member)? };
        }
        Ok(span)
    }

    pub(super) fn extract_member(&mut self, inst: Value, index: u32) -> Result<()> {
        let member = self.member_span(self.function.ty(self.function.operand(inst, 0)), index)?;
        self.push_copy_of(Span { start: self.span(inst, 0).start + member.start, ..member });
        Ok(())
    }

    pub(super) fn insert_member(&mut self, inst: Value, index: u32) -> Result<()> {
        let at = self.tables.parts.len() + self.member_span(self.function.ty(inst), index)?.start as usize;
        self.push_copy_of(self.span(inst, 0));
        let member = self.span(inst, 1);
        self.tables.parts.copy_within(member.range(), at);
        Ok(())
    }
}
