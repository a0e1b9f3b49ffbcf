//! Calls and returns, and values as they lie in the registers of a calling convention.

use smallvec::SmallVec;
use wavelift_ir::{
    self as ir, Access, AddressSpace, Error, Flags, ParamFlags, RemarkKind, Result, Type, TypeKind, Value,
};
use wavelift_mir::{Memory, Op, Operand, Ty};

use super::Translation;
use super::memory::Place;
use super::parts::{Span, float_type, part_type};
use super::pointers::passing_order;
use super::tail::is_in_tail_position;
use crate::{Call, CallTarget, Target};

/// The operands of a call as dwords.
struct Outgoing {
    /// The halves of the address of a callee that has no name, and then the arguments.
    dwords: Vec<Operand>,
    /// Which of those the callee takes to be uniform.
    uniform: SmallVec<[usize; 8]>,
    named: Option<ir::FuncId>,
    /// Why the call needs a waterfall loop.
    divergence: Option<String>,
}

impl Outgoing {
    fn first_argument(&self) -> usize {
        if self.named.is_some() { 0 } else { 2 }
    }

    fn call<'a>(&'a self, callee: &'a ir::Function) -> Call<'a> {
        let pointer = || CallTarget::Pointer([self.dwords[0], self.dwords[1]]);
        let target = self.named.map_or_else(pointer, CallTarget::Named);
        Call { callee, target, arguments: &self.dwords[self.first_argument()..] }
    }

    /// Puts the address for the result before the arguments.
    fn set_result_address(&mut self, address: Operand) {
        let first = self.first_argument();
        self.dwords[first] = address;
    }
}

impl<T: Target> Translation<'_, T> {
    pub(super) fn call(&mut self, block: ir::Block, inst: Value) -> Result<()> {
        let callee = self.module.callee(self.function.op(inst));
        let callee = callee.ok_or_else(|| Error::internal("a call has no callee"))?;
        let (mut outgoing, in_memory) = self.outgoing(inst, callee)?;
        if self.function.flags(inst).contains(Flags::TAIL)
            && self.try_tail_call(block, inst, callee, &mut outgoing, in_memory)?
        {
            self.tables.dwords = outgoing.dwords;
            return Ok(());
        }

        let ty = callee.result;
        let address = if in_memory {
            let size = u32::try_from(self.types.size(ty)).unwrap_or(u32::MAX);
            let address = self.abi.stack_object(&mut self.b, size, self.types.align(ty))?;
            outgoing.set_result_address(address);
            Some(address)
        } else {
            None
        };
        let mut uniform: SmallVec<[_; 8]> = outgoing.uniform.iter().map(|&at| outgoing.dwords[at]).collect();
        let waterfall = self.b.open_waterfall(&mut uniform);
        outgoing.uniform.iter().zip(uniform).for_each(|(&at, dword)| outgoing.dwords[at] = dword);
        let mut result = Vec::new();
        self.abi.call(&mut self.b, &outgoing.call(callee), &mut result)?;
        if let Some((waterfall, reason)) = waterfall.zip(outgoing.divergence) {
            self.b.close_waterfall(waterfall, &mut result);
            let message = format!("the call is made once for each distinct value, because {reason}");
            self.remark(RemarkKind::Waterfall, inst, message);
        }
        self.tables.dwords = outgoing.dwords;
        match address {
            Some(address) => self.load(inst, self.result_place(address, ty)),
            None => self.push_from_register_image(ty, &result),
        }
    }

    /// Also says whether the result comes back in memory, in which case there is a dword for its address.
    fn outgoing(&mut self, inst: Value, callee: &ir::Function) -> Result<(Outgoing, bool)> {
        let named = if let ir::Op::Call(id) = self.function.op(inst) { Some(id) } else { None };
        let mut outgoing =
            Outgoing { dwords: self.take_dwords(), uniform: SmallVec::new(), named, divergence: None };
        if named.is_none() {
            let pointer = self.scalar(inst, 0);
            outgoing.dwords.extend(self.b.halves(pointer));
            outgoing.uniform.extend([0, 1]);
            if outgoing.dwords.iter().any(|&half| self.b.is_divergent(half)) {
                outgoing.divergence = Some("the callee is divergent".to_owned());
            }
        }
        let in_memory = self.abi.returns_in_memory(&outgoing.call(callee));
        outgoing.dwords.extend(in_memory.then_some(Operand::Undef));
        let arguments = &self.function.operands(inst)[usize::from(named.is_none())..];
        for (number, (param, &argument)) in (1..).zip(callee.params.iter().zip(arguments)) {
            let start = outgoing.dwords.len();
            self.write_register_image(argument, param.flags, &mut outgoing.dwords)?;
            if param.flags.contains(ParamFlags::INREG) {
                outgoing.uniform.extend(start..outgoing.dwords.len());
                if outgoing.dwords[start..].iter().any(|&dword| self.b.is_divergent(dword)) {
                    outgoing
                        .divergence
                        .get_or_insert_with(|| format!("`inreg` argument {number} is divergent"));
                }
            }
        }
        Ok((outgoing, in_memory))
    }

    /// Notes the lanes that enter the function, if a tail call may have to ask whether they are all still there.
    pub(super) fn note_entering_lanes(&mut self) {
        let function = self.function;
        let may_leave = |block| matches!(*function.insts(block), [.., call, _] if function.flags(call).contains(Flags::TAIL));
        let is_needed = function.call_conv.is_callable() && function.blocks().skip(1).any(may_leave);
        self.tables.entering_lanes = is_needed.then(|| self.active_lanes().0);
    }

    fn active_lanes(&mut self) -> (Operand, Ty) {
        let ty = if self.b.target.lanes() == 32 { Ty::I32 } else { Ty::I64 };
        (self.b.op(Op::Ballot, ty, [self.b.boolean(true)]), ty)
    }

    /// Says whether the call has ended the block. If not, an ordinary call must follow.
    fn try_tail_call(
        &mut self,
        block: ir::Block,
        inst: Value,
        callee: &ir::Function,
        outgoing: &mut Outgoing,
        in_memory: bool,
    ) -> Result<bool> {
        let is_required = self.function.flags(inst).contains(Flags::MUST_TAIL);
        let is_last = is_in_tail_position(self.function, block, inst);
        // Optimisers mark nearly every call `tail`, wherever it stands.
        if !is_required && (!is_last || self.function.call_conv.is_entry()) {
            return Ok(false);
        }
        let own_address = self.abi.result_address();
        if let Some(address) = own_address.filter(|_| in_memory) {
            outgoing.set_result_address(address);
        }
        let call = outgoing.call(callee);
        let has_every_lane = is_last && self.tables.tails.has_every_lane(self.source, block);
        let obstacle = match &outgoing.divergence {
            _ if !is_last => Some("the function does not return its result at once"),
            Some(reason) => Some(reason.as_str()),
            _ if in_memory != own_address.is_some() || in_memory && callee.result != self.function.result => {
                Some("the two functions do not return their results in the same memory")
            }
            // Asking at run time pays only where the calls could otherwise pile up.
            _ if !has_every_lane && !is_required && !self.abi.may_recur(&call) => {
                Some("only some of the function's lanes may reach it")
            }
            _ => self.abi.tail_call_obstacle(&call)?,
        };
        match (obstacle, self.tables.entering_lanes.filter(|_| !has_every_lane)) {
            (Some(reason), _) if is_required => {
                return Err(Error::unsupported(format!(
                    "the `musttail` call cannot be a tail call: {reason}"
                )));
            }
            (Some(reason), _) => {
                self.remark(
                    RemarkKind::TailCallDeclined,
                    inst,
                    format!("the call is not a tail call: {reason}"),
                );
            }
            // Lanes that stay behind need this function to return. Each such call leaves at least one, so the
            // stack never holds more of them than the wave has lanes.
            (None, Some(entering)) => {
                let (active, ty) = self.active_lanes();
                let has_all = self.b.op(Op::IEq, ty, [active, entering]);
                self.b.leave_if(has_all, |b| self.abi.tail_call(b, &call))?;
            }
            (None, None) => {
                self.abi.tail_call(&mut self.b, &call)?;
                self.tables.ends_in_tail_call[block] = true;
            }
        }
        Ok(self.tables.ends_in_tail_call[block])
    }

    pub(super) fn ret(&mut self, inst: Value) -> Result<()> {
        let mut dwords = Vec::new();
        match (self.function.operands(inst), self.abi.result_address()) {
            ([_], Some(address)) => self.store(inst, self.result_place(address, self.function.result))?,
            (&[result], None) => {
                self.write_register_image(result, self.function.result_flags, &mut dwords)?
            }
            _ => {}
        }
        self.abi.ret(&mut self.b, &dwords)
    }

    fn result_place(&self, pointer: Operand, ty: Type) -> Place {
        let access = Access::plain(self.types.align(ty));
        let memory = Memory::new(AddressSpace::PRIVATE, access, Flags::empty());
        Place { pointer, buffer: None, memory }
    }

    /// Appends `value` to `dwords` as [`Image::Registers`](crate::Image::Registers), widened as `flags` ask.
    pub(super) fn write_register_image(
        &mut self,
        value: Value,
        flags: ParamFlags,
        dwords: &mut Vec<Operand>,
    ) -> Result<()> {
        let mut span = Span { len: 0, ..self.span_of(value) };
        let signed = flags.contains(ParamFlags::SIGNEXT);
        let widens = signed || flags.contains(ParamFlags::ZEROEXT);
        self.for_each_leaf(self.function.ty(value), 0, &mut |this, ty, _| {
            span = Span { start: span.start + span.len, len: this.part_count(ty)? };
            let first = dwords.len();
            if ty.element_bits() == 16 && !this.b.target.packs_halves() {
                for lane in 0..ty.lanes() {
                    let half = this.b.half(this.part(span, lane / 2), lane as usize % 2);
                    dwords.push(if ty.is_float() {
                        this.b.op(Op::ToF32, float_type(ty), [half])
                    } else {
                        half
                    });
                }
            } else if let Some(places) = passing_order(ty) {
                dwords.resize(first + span.len as usize, Operand::Undef);
                places.zip(0..).for_each(|(place, at)| dwords[first + place] = this.part(span, at));
            } else {
                for at in 0..span.len {
                    match (part_type(ty), this.part(span, at)) {
                        (Ty::Bool, part) => dwords.push(this.b.bool_to_int(part, signed)),
                        (Ty::I64, part) => dwords.extend(this.b.halves(part)),
                        (_, part) => dwords.push(part),
                    }
                }
            }
            let is_narrow = ty.is_int() && !ty.is_vector() && ty.bits() > 1 && ty.bits() % 32 != 0;
            if let Some(last) = dwords.last_mut().filter(|_| widens && is_narrow) {
                *last = this.b.normalize(*last, ty.bits() % 32, signed);
            } else if flags.contains(ParamFlags::INREG) {
                // A waterfall loop compares whole dwords, and must not tell equal values apart.
                for (index, dword) in (0..).zip(&mut dwords[first..]) {
                    if this.b.is_divergent(*dword) {
                        let bits = bits_in_dword(ty, index, this.b.target.packs_halves());
                        *dword = this.b.normalize(*dword, bits, false);
                    }
                }
            }
            Ok(())
        })
    }

    /// Appends the value that `dwords` hold as [`Image::Registers`](crate::Image::Registers).
    pub(super) fn push_from_register_image(&mut self, ty: Type, dwords: &[Operand]) -> Result<()> {
        let mut dwords = dwords.iter().copied();
        let mut next = || dwords.next().unwrap_or(Operand::Undef);
        self.for_each_leaf(ty, 0, &mut |this, ty, _| {
            if ty.element_bits() == 16 && !this.b.target.packs_halves() {
                for lane in 0..ty.lanes() {
                    let half = match ty.kind() {
                        TypeKind::F16 => this.b.op(Op::FromF32, Ty::F16, [next()]),
                        TypeKind::BF16 => this.b.half(next(), 1),
                        _ => next(),
                    };
                    this.push_lane(ty, lane, half);
                }
                return Ok(());
            }
            if let Some(places) = passing_order(ty) {
                let passed: Vec<Operand> = (0..this.part_count(ty)?).map(|_| next()).collect();
                places.for_each(|place| this.push(passed[place]));
                return Ok(());
            }
            for _ in 0..this.part_count(ty)? {
                let part = match part_type(ty) {
                    Ty::Bool => this.b.int_to_bool(next()),
                    Ty::I64 => this.b.pair(next(), next()),
                    _ => next(),
                };
                this.push(part);
            }
            Ok(())
        })
    }
}

/// How many bits have a meaning in one dword of the register image of a scalar or a vector.
fn bits_in_dword(ty: Type, index: u32, packs_halves: bool) -> u32 {
    match ty.element_bits() {
        1 => 32,
        16 if packs_halves => (16 * (ty.lanes() - 2 * index)).min(32),
        16 if ty.is_float() => 32,
        bits => (bits - 32 * (index % bits.div_ceil(32))).min(32),
    }
}
