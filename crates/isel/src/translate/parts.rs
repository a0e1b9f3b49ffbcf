//! How values are cut into parts that fit registers.
//!
//! | Element type | Parts |
//! |---|---|
//! | `i1` | A `Bool` |
//! | 16 bits | A dword for each two lanes |
//! | Others up to 32 bits | A dword |
//! | Up to 64 bits | A pair of dwords |
//! | Wider | A dword for each 32 bits |
//!
//! A struct or an array has the parts of its members in order.

use cranelift_entity::EntityRef;
use smallvec::SmallVec;
use wavelift_ir::{Aggregate, Constant, Error, Result, Type, TypeKind, Value};
use wavelift_mir::{Modifiers, Op, Opcode, Operand, Ty};

use super::Translation;
use crate::{Builder, Target};

/// The most parts that one value may have.
const MAX_PARTS: u64 = 1 << 14;

type LaneFunction<'a, T> = dyn FnMut(&mut Builder<T>, &[Operand]) -> Operand + 'a;

/// The parts of one value, as a range of all parts.
#[derive(Clone, Copy, Default)]
pub(super) struct Span {
    pub start: u32,
    pub len: u32,
}

impl Span {
    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }
}

/// The type of the parts of a scalar or a vector.
pub(super) fn part_type(ty: Type) -> Ty {
    match ty.element_bits() {
        1 => Ty::Bool,
        33..=64 => Ty::I64,
        _ => Ty::I32,
    }
}

/// The type in which arithmetic is done on the lanes of a float type.
pub(super) fn float_type(ty: Type) -> Ty {
    match ty.kind() {
        TypeKind::F16 => Ty::F16,
        TypeKind::BF16 => Ty::BF16,
        TypeKind::F64 => Ty::F64,
        _ => Ty::F32,
    }
}

fn primitive_part_count(ty: Type) -> u32 {
    match ty.element_bits() {
        0 => 0,
        16 => ty.lanes().div_ceil(2),
        bits @ 65.. => ty.lanes() * bits.div_ceil(32),
        _ => ty.lanes(),
    }
}

impl<T: Target> Translation<'_, T> {
    /// The number of parts of a value of type `ty`, which must not be absurd.
    #[inline]
    pub(super) fn part_count(&self, ty: Type) -> Result<u32> {
        match primitive_part_count(ty) {
            count if !ty.is_aggregate() && u64::from(count) <= MAX_PARTS => Ok(count),
            _ => self.count_parts_of_members(ty),
        }
    }

    #[inline(never)]
    fn count_parts_of_members(&self, ty: Type) -> Result<u32> {
        let count = match self.types.aggregate(ty) {
            None => primitive_part_count(ty).into(),
            Some(&Aggregate::Array { element, len }) => match self.part_count(element)? {
                0 if len <= MAX_PARTS => 0,
                each => len.saturating_mul(each.max(1).into()),
            },
            Some(Aggregate::Struct { fields, .. }) => fields
                .iter()
                .try_fold(0, |sum, &field| Ok::<_, Error>(sum + u64::from(self.part_count(field)?)))?,
        };
        if count > MAX_PARTS {
            let ty = self.types.display(ty);
            return Err(Error::unsupported(format!(
                "a value of type `{ty}` is too large to keep in registers"
            )));
        }
        Ok(count as u32)
    }

    /// Calls `visit` with the type and the byte offset of each scalar or vector inside `ty`, in order.
    #[inline(always)]
    pub(super) fn for_each_leaf(
        &mut self,
        ty: Type,
        offset: u64,
        visit: &mut impl FnMut(&mut Self, Type, u64) -> Result<()>,
    ) -> Result<()> {
        if ty.is_aggregate() { self.for_each_member(ty, offset, visit) } else { visit(self, ty, offset) }
    }

    #[inline(never)]
    fn for_each_member(
        &mut self,
        ty: Type,
        offset: u64,
        visit: &mut impl FnMut(&mut Self, Type, u64) -> Result<()>,
    ) -> Result<()> {
        let types = self.types;
        let mut members = (0..).map_while(|index| types.member(ty, index));
        members.try_for_each(|(member, at)| self.for_each_leaf(member, offset + at, visit))
    }

    /// The type of each part of a value of type `ty`.
    pub(super) fn part_types(&self, ty: Type, out: &mut SmallVec<[Ty; 16]>) {
        if !ty.is_aggregate() {
            return (0..primitive_part_count(ty)).for_each(|_| out.push(part_type(ty)));
        }
        for (member, _) in (0..).map_while(|index| self.types.member(ty, index)) {
            self.part_types(member, out);
        }
    }

    /// Makes the parts from `start` on those of `value`.
    pub(super) fn define(&mut self, value: Value, start: usize) {
        let len = (self.tables.parts.len() - start) as u32;
        self.tables.spans[value.index()] = Span { start: start as u32, len };
        self.tables.is_ready[value.index()] = true;
    }

    /// The parts of an operand of `inst`.
    pub(super) fn span(&self, inst: Value, index: usize) -> Span {
        self.span_of(self.function.operand(inst, index))
    }

    pub(super) fn span_of(&self, value: Value) -> Span {
        self.tables.spans[value.index()]
    }

    pub(super) fn part(&self, span: Span, index: u32) -> Operand {
        self.tables.parts[span.range()][index as usize]
    }

    /// The first part of an operand of `inst`, which is all of a scalar.
    pub(super) fn scalar(&self, inst: Value, index: usize) -> Operand {
        self.part(self.span(inst, index), 0)
    }

    pub(super) fn push(&mut self, part: Operand) {
        self.tables.parts.push(part);
    }

    pub(super) fn push_copy_of(&mut self, span: Span) {
        self.tables.parts.extend_from_within(span.range());
    }

    /// One lane of a scalar or a vector whose elements have at most 64 bits. A scalar has every lane.
    pub(super) fn lane(&mut self, value: Value, lane: u32) -> Operand {
        let (ty, span) = (self.function.ty(value), self.span_of(value));
        match ty.element_bits() {
            _ if !ty.is_vector() => self.part(span, 0),
            16 => self.b.half(self.part(span, lane / 2), lane as usize % 2),
            _ => self.part(span, lane),
        }
    }

    /// Appends the next lane of a result of type `ty`.
    pub(super) fn push_lane(&mut self, ty: Type, lane: u32, element: Operand) {
        match self.tables.parts.last_mut() {
            Some(low) if ty.element_bits() == 16 && lane % 2 == 1 => {
                *low = self.b.op(Op::Pack, Ty::I32, [*low, element])
            }
            _ => self.push(element),
        }
    }

    /// Refuses an instruction that would have to look into elements of more than 64 bits.
    pub(super) fn require_narrow_elements(&self, inst: Value) -> Result<()> {
        let mut values = self.function.operands(inst).iter().copied().chain([inst]);
        if values.all(|value| self.function.ty(value).element_bits() <= 64) {
            Ok(())
        } else {
            Err(self.unsupported(inst))
        }
    }

    /// Appends a value of type `ty`, each lane of which is `compute` of that lane of the operands of `inst`.
    #[inline(always)]
    pub(super) fn map_lanes(
        &mut self,
        inst: Value,
        ty: Type,
        mut compute: impl FnMut(&mut Builder<T>, &[Operand]) -> Operand,
    ) -> Result<()> {
        let (operands, mut args) = (self.function.operands(inst), [Operand::Undef; 4]);
        let args = &mut args[..operands.len()];
        if ty.is_vector() || ty.element_bits() > 64 || !self.gather_lone_parts(operands, args) {
            return self.map_each_lane(inst, ty, &mut compute);
        }
        let result = compute(&mut self.b, args);
        self.push(result);
        Ok(())
    }

    /// Says whether each of `values` has one part, and if so puts those in `parts`.
    #[inline(always)]
    fn gather_lone_parts(&self, values: &[Value], parts: &mut [Operand]) -> bool {
        for (part, &value) in parts.iter_mut().zip(values) {
            let Span { start, len: 1 } = self.span_of(value) else { return false };
            *part = self.tables.parts[start as usize];
        }
        true
    }

    #[inline(never)]
    fn map_each_lane(&mut self, inst: Value, ty: Type, compute: &mut LaneFunction<T>) -> Result<()> {
        let (operands, mut args) = (self.function.operands(inst), [Operand::Undef; 4]);
        self.require_narrow_elements(inst)?;
        for lane in 0..ty.lanes() {
            for (arg, &operand) in args.iter_mut().zip(operands) {
                *arg = self.lane(operand, lane);
            }
            let element = compute(&mut self.b, &args[..operands.len()]);
            self.push_lane(ty, lane, element);
        }
        Ok(())
    }

    /// Gives a constant its parts. Addresses are worked out anew where they are used; numbers only once.
    #[inline(always)]
    pub(super) fn prepare_operand(&mut self, value: Value) -> Result<()> {
        if self.tables.is_ready[value.index()] { Ok(()) } else { self.prepare_constant(value) }
    }

    #[inline(never)]
    fn prepare_constant(&mut self, value: Value) -> Result<()> {
        let Some(constant) = self.function.constant(value) else { return Ok(()) };
        let (ty, elements) = (self.function.ty(value), self.function.operands(value));
        elements.iter().try_for_each(|&element| self.prepare_operand(element))?;
        let (start, count) = (self.tables.parts.len(), self.part_count(ty)? as usize);
        match constant {
            Constant::Int(bits) if ty == Type::I1 => self.push(self.b.boolean(bits != 0)),
            Constant::Int(bits) | Constant::Float(bits) => self.push(Operand::imm(bits)),
            Constant::Null | Constant::Zero => self.tables.parts.resize(start + count, Operand::imm(0)),
            Constant::Undef | Constant::Poison => self.tables.parts.resize(start + count, self.undefined),
            Constant::Global(global, offset) => {
                let address = self.abi.global_address(&mut self.b, global, offset)?;
                self.push(address);
            }
            Constant::Function(function) => {
                let address = self.abi.function_address(&mut self.b, function);
                self.push(address);
            }
            Constant::WideInt => {
                for &word in elements {
                    let halves = self.b.halves(self.part(self.span_of(word), 0));
                    self.tables.parts.extend(halves);
                }
                self.tables.parts.truncate(start + count);
            }
            Constant::Aggregate => {
                for (lane, &element) in (0..).zip(elements) {
                    match self.span_of(element) {
                        span if ty.element_bits() == 16 => self.push_lane(ty, lane, self.part(span, 0)),
                        span => self.push_copy_of(span),
                    }
                }
            }
        }
        self.define(value, start);
        self.tables.is_ready[value.index()] =
            self.tables.parts[start..].iter().all(|part| part.as_reg().is_none());
        Ok(())
    }

    /// Replaces the parts from `start` on by copies that each lane keeps when it leaves the loop. Divergent
    /// vector registers do that by themselves, and divergent masks are held only if `masks` is set.
    #[inline(always)]
    pub(super) fn hold(&mut self, start: usize, masks: bool) {
        if masks || !matches!(self.tables.parts[start..], [only] if self.b.is_divergent(only)) {
            self.hold_each(start, masks);
        }
    }

    #[inline(never)]
    fn hold_each(&mut self, start: usize, masks: bool) {
        for at in start..self.tables.parts.len() {
            let part = self.tables.parts[at];
            let Some(reg) = part.as_reg() else { continue };
            let is_mask = self.b.function.regs[reg.vreg].bank == wavelift_mir::Bank::Mask;
            if if is_mask { masks } else { !self.b.is_divergent(part) } {
                let ty =
                    if is_mask { Ty::Bool } else { Ty::of_bytes(4 * u32::from(reg.size)).unwrap_or(Ty::I32) };
                let held = self.b.new_register(self.b.register_for(ty, true));
                self.b.push(Opcode::Hold, Modifiers::default(), &[held], &[part]);
                self.tables.parts[at] = self.b.assume(held, self.b.known(part, ty));
            }
        }
    }

    /// Appends the bits of a scalar or a vector to the empty `dwords`. The last may have anything above them.
    pub(super) fn write_dwords(&mut self, ty: Type, span: Span, dwords: &mut Vec<Operand>) {
        if ty.element_bits() == 32 {
            return dwords.extend(self.tables.parts[span.range()].iter().take(ty.lanes() as usize).copied());
        }
        let mut offset = 0;
        for (at, bits) in (0..span.len).zip(part_widths(ty)) {
            let part = self.part(span, at);
            let pieces = match part_type(ty) {
                Ty::Bool => [(self.b.bool_to_int(part, false), 1), (part, 0)],
                Ty::I64 => [(self.b.dword(part, 0), 32), (self.b.dword(part, 1), bits - 32)],
                _ => [(part, bits), (part, 0)],
            };
            for (piece, bits) in pieces.into_iter().filter(|&(_, bits)| bits > 0) {
                self.b.append_bits(dwords, offset, piece, bits);
                offset += bits;
            }
        }
    }

    /// Appends the scalar or vector whose bits start at bit `offset` of `dwords`.
    pub(super) fn push_from_dwords(&mut self, ty: Type, dwords: &[Operand], mut offset: u32) {
        let part_type = part_type(ty);
        for bits in part_widths(ty) {
            let low = self.b.extract_bits(dwords, offset, bits.min(32));
            let part = match part_type {
                Ty::Bool => self.b.int_to_bool(low),
                Ty::I64 => {
                    let high = self.b.extract_bits(dwords, offset + 32, bits - 32);
                    self.b.pair(low, high)
                }
                _ => low,
            };
            self.push(part);
            offset += bits;
        }
    }

    /// Appends the value of any type that `dwords` hold in its layout in memory.
    pub(super) fn push_from_memory_image(&mut self, ty: Type, dwords: &[Operand]) -> Result<()> {
        self.for_each_leaf(ty, 0, &mut |this, leaf, offset| {
            this.push_from_dwords(leaf, dwords, offset as u32 * 8);
            Ok(())
        })
    }
}

/// How many bits of a scalar or a vector each of its parts holds.
#[inline(always)]
fn part_widths(ty: Type) -> impl Iterator<Item = u32> {
    let (element, total) = (ty.element_bits(), ty.bits());
    (0..primitive_part_count(ty)).map(move |at| match element {
        16 => (total - 32 * at).min(32),
        65.. => (element - 32 * (at % element.div_ceil(32))).min(32),
        _ => element,
    })
}
