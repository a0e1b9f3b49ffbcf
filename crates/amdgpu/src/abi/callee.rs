//! A function that other code calls: how it receives its arguments and implicit inputs, and how it returns.

use smallvec::SmallVec;
use wavelift_emit::Definition;
use wavelift_ir::{Align, Flags, ParamFlags, Result};
use wavelift_isa::{Code, Features};
use wavelift_mir::{File, Op, Opcode, Operand, Phys, RegSet, Ty};
use wavelift_regalloc::Usage;

use super::assign::{Assignment, Location};
use super::implicit::{Implicit, WORKITEM_IDS};
use super::{Builder, Context, Image, Role, load_private};
use crate::frame::{self, Convention};
use crate::late::Entry;

pub(crate) struct Callee {
    pub(super) assignment: Assignment,
    /// What arrived in each location of the assignment.
    pub(super) received: Vec<Operand>,
}

/// The registers of a result, in order.
pub(super) fn result_pins(count: usize) -> impl Iterator<Item = Option<Phys>> {
    (0..count as u16).map(|index| Some(Phys { file: File::Vector, index, size: 1 }))
}

impl Callee {
    pub(super) fn new(cx: &Context) -> Result<Self> {
        Ok(Self { assignment: cx.assign(cx.source, Some(cx.id))?, received: Vec::new() })
    }

    fn receive(&mut self, cx: &mut Context, b: &mut Builder, location: Location) -> Operand {
        let value = match location {
            Location::Register(register) => cx.new_live_in(b, register),
            Location::Stack { offset, bytes, .. } => {
                let address = frame::incoming(b, offset);
                load_private(b, address, bytes, Align::from_log2(2))
            }
            Location::Copy { offset, .. } => frame::incoming(b, offset),
        };
        self.received.push(value);
        value
    }
}

impl Role for Callee {
    fn entry(&self) -> Entry {
        Entry::Called
    }

    fn convention(&self, cx: &Context) -> Convention {
        Convention::called(self.assignment.preserved, &cx.source.attributes)
    }

    /// A tail call may pass more on the stack than this function was given, since the stack grows away from it.
    fn enter(&mut self, cx: &mut Context, b: &mut Builder) -> Result<()> {
        let (source, mut bytes) = (cx.source, self.assignment.stack_bytes);
        for block in source.blocks() {
            if let [.., call, _] = *source.insts(block)
                && source.flags(call).contains(Flags::TAIL)
                && let Some(Ok(assignment)) = cx.assign_call(source.op(call))
            {
                bytes = bytes.max(assignment.stack_bytes);
            }
        }
        frame::reserve_arguments(b, bytes);
        if self.assignment.result_vgprs.is_none() {
            self.receive(cx, b, self.assignment.locations[0]);
        }
        Ok(())
    }

    fn parameter(
        &mut self,
        cx: &mut Context,
        b: &mut Builder,
        index: usize,
        dwords: &mut Vec<Operand>,
    ) -> Result<Image> {
        let is_uniform = cx.source.params[index].flags.contains(ParamFlags::INREG);
        for at in self.assignment.range(index) {
            let mut value = self.receive(cx, b, self.assignment.locations[at]);
            if let Location::Copy { size, align, .. } = self.assignment.locations[at] {
                value = realigned(b, value, size, align)?;
            }
            dwords.push(if is_uniform && b.is_divergent(value) {
                b.op(Op::ReadFirst, Ty::I32, [value])
            } else {
                value
            });
        }
        Ok(Image::Registers)
    }

    fn result_address(&self) -> Option<Operand> {
        self.received.first().copied().filter(|_| self.assignment.result_vgprs.is_none())
    }

    fn ret(&mut self, cx: &mut Context, b: &mut Builder, result: &[Operand]) -> Result<()> {
        let pins: SmallVec<[_; 8]> = result_pins(result.len()).collect();
        cx.push_pinned(b, Opcode::Return, (&pins, &RegSet::EMPTY), &[], result);
        Ok(())
    }

    fn input(&mut self, cx: &mut Context, b: &mut Builder, input: Implicit) -> Option<Operand> {
        if let Some(axis) = input.workgroup_axis().filter(|_| cx.machine.has(Features::ARCHITECTED_SGPRS)) {
            return Some(cx.architected_workgroup_id(b, axis));
        }
        let interface = cx.summary.interface(Some(cx.id));
        if !self.assignment.has_inputs || !interface.wanted.contains(input) {
            return None;
        }
        match input.workitem_axis() {
            Some(axis) => {
                let packed = cx.live_in(b, WORKITEM_IDS);
                Some(cx.unpack_workitem_id(b, packed, axis))
            }
            None => input.sgprs().map(|register| cx.live_in(b, register)),
        }
    }

    fn packed_workitem_ids(&mut self, cx: &mut Context, b: &mut Builder, _: usize) -> Option<Operand> {
        self.assignment.has_inputs.then(|| cx.live_in(b, WORKITEM_IDS))
    }

    fn as_callee(&self) -> Option<&Callee> {
        Some(self)
    }

    fn describe(self: Box<Self>, _: &Context, code: Code, _: Usage) -> Definition {
        Definition::Function(code)
    }
}

/// The address of a `byval` object. The caller's copy is only as aligned as the stack pointer.
fn realigned(b: &mut Builder, object: Operand, size: u32, align: Align) -> Result<Operand> {
    if align.bytes() <= frame::STACK_ALIGN.into() {
        return Ok(object);
    }
    let copy = frame::object(b, frame::Start::Called, size, align)?;
    super::caller::copy_to(b, copy, (object, size, Align::from_log2(frame::STACK_ALIGN.ilog2() as u8)));
    Ok(copy)
}
