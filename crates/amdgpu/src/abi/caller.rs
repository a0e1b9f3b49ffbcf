//! Calls and tail calls: arguments and implicit inputs go where the callee expects them.

use std::borrow::Cow;

use smallvec::SmallVec;
use wavelift_ir::{Align, Error, FuncId, ParamFlags, Result, Type};
use wavelift_isa::Features;
use wavelift_isel::{Call, CallTarget};
use wavelift_mir::{File, Op, Opcode, Operand, Phys, RegSet, Ty};

use super::assign::{Assignment, Location};
use super::callee::{Callee, result_pins};
use super::implicit::{Implicit, PACKED_ID_BITS, WORKITEM_IDS};
use super::{Builder, FunctionAbi, load_private, store_private};
use crate::frame;
use crate::machine::phys;
use crate::symbols::function_symbol;

/// The operands of a call instruction after its results, each with its register.
#[derive(Default)]
struct Uses {
    values: SmallVec<[Operand; 16]>,
    pins: SmallVec<[Option<Phys>; 16]>,
}

impl Uses {
    fn push(&mut self, b: &mut Builder, value: Operand, pin: Option<Phys>) {
        let needs_scalar = pin.is_some_and(|pin| pin.file == File::Scalar);
        self.values.push(if needs_scalar { scalar(b, value) } else { value });
        self.pins.push(pin);
    }
}

/// A uniform value in SGPRs. Whether it lies in VGPRs is known only later, and the reads cost nothing if not.
pub(crate) fn scalar(b: &mut Builder, value: Operand) -> Operand {
    if value.as_reg().is_none() {
        return value;
    }
    let dwords = (0..value.size()).map(|at| b.op(Op::ReadFirst, Ty::I32, [b.dword(value, at)]));
    let dwords: SmallVec<[_; 2]> = dwords.collect();
    b.tuple(&dwords)
}

pub(super) fn named(call: &Call) -> Option<FuncId> {
    if let CallTarget::Named(id) = call.target { Some(id) } else { None }
}

/// Loads what a `byval` argument addresses, and hands `put` each piece with its offset and its size.
fn copy_pieces(
    b: &mut Builder,
    (source, size, align): (Operand, u32, Align),
    mut put: impl FnMut(&mut Builder, Operand, u32, u32),
) {
    let mut done = 0;
    while done < size && source != Operand::Undef {
        let bytes = (1 << (size - done).ilog2()).min(align.bytes().min(4) as u32);
        let address = b.op_with(Op::Add, Ty::I32, wavelift_ir::Flags::NUW, &[source, done.into()]);
        let piece = load_private(b, address, bytes, align.at_offset(done.into()));
        put(b, piece, done, bytes);
        done += bytes;
    }
}

/// Copies what a `byval` argument addresses to `copy`.
pub(super) fn copy_to(b: &mut Builder, copy: Operand, object: (Operand, u32, Align)) {
    copy_pieces(b, object, |b, piece, offset, bytes| {
        let address = b.op(Op::Add, Ty::I32, [copy, offset.into()]);
        store_private(b, address, piece, bytes);
    });
}

fn for_stack(b: &mut Builder, value: Operand, is_bit: bool) -> Operand {
    if is_bit { b.op(Op::And, Ty::I32, [value, 1.into()]) } else { value }
}

impl FunctionAbi<'_> {
    pub(super) fn make_call(
        &mut self,
        b: &mut Builder,
        call: &Call,
        result: &mut Vec<Operand>,
    ) -> Result<()> {
        let assignment = self.cx.assign(call.callee, named(call))?;
        let (mut arguments, mut taken) = (Cow::Borrowed(call.arguments), Vec::new());
        for &(at, size, align) in &assignment.lent {
            let start = self.role.convention(&self.cx).start;
            let copy = frame::temporary(b, start, (size, align), [&mut self.cx.temporaries, &mut taken])?;
            copy_to(b, copy, (std::mem::replace(&mut arguments.to_mut()[at], copy), size, align));
        }
        self.cx.temporaries.append(&mut taken);
        let call = &Call { arguments: &arguments, ..*call };
        let stack = if assignment.stack_bytes > 0 { frame::outgoing(b) } else { Operand::Undef };
        let store = |b: &mut Builder, value, offset: u32, bytes| {
            let address = b.op(Op::Add, Ty::I32, [stack, offset.into()]);
            store_private(b, address, value, bytes);
        };
        for (&location, &value) in assignment.locations.iter().zip(call.arguments) {
            match location {
                Location::Register(_) => {}
                Location::Stack { offset, is_bit, .. } => {
                    let value = for_stack(b, value, is_bit);
                    store(b, value, offset, 4)
                }
                Location::Copy { offset, size, align } => {
                    copy_pieces(b, (value, size, align), |b, piece, at, bytes| {
                        store(b, piece, offset + at, bytes)
                    });
                }
            }
        }
        let uses = self.uses(b, call, &assignment, None)?;
        let count = assignment.result_vgprs.unwrap_or(0).into();
        result.extend((0..count).map(|_| b.new_tuple(1, true)));
        let pins: SmallVec<[_; 24]> = result_pins(count).chain(uses.pins).collect();
        let clobbers = frame::call_clobbers(&assignment.preserved);
        self.cx.push_pinned(b, Opcode::Call, (&pins, &clobbers), result, &uses.values);
        Ok(())
    }

    pub(super) fn make_tail_call(&mut self, b: &mut Builder, call: &Call) -> Result<()> {
        let assignment = self.cx.assign(call.callee, named(call))?;
        let own =
            self.role.as_callee().ok_or_else(|| Error::internal("a tail call has no caller to return to"))?;
        // The new stack arguments replace the old ones, from which they may be copied: all loads come first.
        let mut stores = Vec::new();
        for (at, (&location, &value)) in assignment.locations.iter().zip(call.arguments).enumerate() {
            match location {
                _ if own.assignment.locations.get(at) == Some(&location) && own.received[at] == value => {}
                Location::Register(_) => {}
                Location::Stack { offset, is_bit, .. } => {
                    stores.push((for_stack(b, value, is_bit), offset, 4))
                }
                Location::Copy { offset, size, align } => {
                    copy_pieces(b, (value, size, align), |_, piece, at, bytes| {
                        stores.push((piece, offset + at, bytes))
                    });
                }
            }
        }
        for (value, offset, bytes) in stores {
            let address = frame::incoming(b, offset);
            store_private(b, address, value, bytes);
        }
        let uses = self.uses(b, call, &assignment, Some(frame::TAIL_TARGET))?;
        self.cx.push_pinned(b, Opcode::TailCall, (&uses.pins, &RegSet::EMPTY), &[], &uses.values);
        Ok(())
    }

    /// Why the callee cannot return to this function's caller.
    pub(super) fn obstacle(&self, own: &Callee, call: &Call, theirs: &Assignment) -> Option<&'static str> {
        let (source, preserved) = (self.cx.source, own.assignment.preserved);
        let widening = source.result_flags & (ParamFlags::SIGNEXT | ParamFlags::ZEROEXT);
        let received = || own.assignment.locations.iter().zip(&own.received);
        let spoils_a_register = |argument: (&Location, &Operand)| {
            matches!(*argument.0, Location::Register(register) if preserved.overlaps(register))
                && !received().any(|other| other == argument)
        };
        if preserved - theirs.preserved != RegSet::EMPTY {
            Some("the callee may overwrite registers that this function must preserve")
        } else if theirs.locations.iter().zip(call.arguments).any(spoils_a_register) {
            Some("an `inreg` argument would change a register that this function must preserve")
        } else if !theirs.lent.is_empty() {
            Some("the copy of a `byval` argument is in this function's frame")
        } else if source.result != Type::VOID && !call.callee.result_flags.contains(widening) {
            Some("the callee does not widen its result as this function must")
        } else {
            None
        }
    }

    /// The target, the arguments that go in registers, and the implicit inputs. The call is noted as made.
    fn uses(
        &mut self,
        b: &mut Builder,
        call: &Call,
        assignment: &Assignment,
        target_pin: Option<Phys>,
    ) -> Result<Uses> {
        let mut uses = Uses::default();
        self.cx.callees.push(named(call));
        let address = match call.target {
            CallTarget::Named(id) if self.cx.is_compiled(id) => {
                Operand::Global(function_symbol(self.cx.module, id), 0)
            }
            CallTarget::Named(id) => self.cx.function_address(b, id),
            CallTarget::Pointer(halves) => {
                let halves = halves.map(|half| if half == Operand::Undef { Operand::imm(0) } else { half });
                let halves = halves.map(|half| scalar(b, half));
                b.tuple(&halves)
            }
        };
        uses.values.push(address);
        uses.pins.push(target_pin.filter(|_| address.as_reg().is_some()));
        for (&location, &value) in assignment.locations.iter().zip(call.arguments) {
            if let Location::Register(register) = location
                && value != Operand::Undef
            {
                uses.push(b, value, Some(register));
            }
        }
        self.pass_inputs(b, call, assignment, &mut uses)?;
        Ok(uses)
    }

    /// An input that this function lacks is left undefined, unless the callee is known to read it.
    fn pass_inputs(
        &mut self,
        b: &mut Builder,
        call: &Call,
        assignment: &Assignment,
        uses: &mut Uses,
    ) -> Result<()> {
        let (cx, role) = (&mut self.cx, &mut *self.role);
        let interface = cx.summary.interface(named(call));
        let lacks = |cx: &super::Context, input: Implicit| {
            let is_read = interface.used.contains(input) && assignment.has_inputs;
            let context = |error: Error| error.context(format_args!("the call of `{}`", call.callee.name));
            if is_read { Err(context(cx.lacks(input))) } else { Ok(()) }
        };
        for input in interface.wanted.iter().filter(|input| input.workitem_axis().is_none()) {
            let stays = input.workgroup_axis().is_some() && cx.machine.has(Features::ARCHITECTED_SGPRS);
            match input.sgprs().filter(|_| !stays) {
                None => _ = role.input(cx, b, input),
                Some(_) if !assignment.has_inputs => {}
                Some(register) => match role.input(cx, b, input) {
                    Some(value) => {
                        // Inputs are made by the scalar unit.
                        uses.values.push(value);
                        uses.pins.push(Some(phys(register)));
                    }
                    None => lacks(cx, input)?,
                },
            }
        }

        let axes = || (0..3).filter(|&axis| interface.wanted.contains(Implicit::WORKITEM_IDS[axis]));
        let Some(last) = axes().next_back().filter(|_| assignment.has_inputs) else { return Ok(()) };
        let mut packed = role.packed_workitem_ids(cx, b, last);
        if packed.is_none() {
            for axis in axes() {
                let Some(id) = role.input(cx, b, Implicit::WORKITEM_IDS[axis]) else {
                    lacks(cx, Implicit::WORKITEM_IDS[axis])?;
                    continue;
                };
                let field = b.op(Op::Shl, Ty::I32, [id, (PACKED_ID_BITS * axis as u32).into()]);
                packed = Some(packed.map_or(field, |lower| b.op(Op::Or, Ty::I32, [lower, field])));
            }
        }
        packed.into_iter().for_each(|packed| uses.push(b, packed, Some(phys(WORKITEM_IDS))));
        Ok(())
    }
}
