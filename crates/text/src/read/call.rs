//! Calls, and the intrinsics that become something other than an [`Op::Intrinsic`].

use smallvec::SmallVec;
use wavelift_ir::{
    AddressSpace, Align, Attributes, Flags, ImageOp, Intrinsic, Op, Param, Result, Type, Value,
};

use super::Reader;
use super::cursor::Cursor;
use super::function_call::Passing;
use super::repeats::Regular;
use super::rewrite::Rewrite;
use super::variadic::ListOp;

/// Few modules call more.
const USUAL_INTRINSICS: usize = 28;

/// What a call to a function named `llvm.*` turns into.
#[derive(Clone, Copy)]
pub(super) enum Callee {
    Intrinsic(Intrinsic),
    Image(ImageOp),
    MemCpy,
    MemMove,
    MemSet,
    /// The lanes of a vector, joined from first to last by this operation.
    Reduce(Op),
    /// Something that the IR says in other operations.
    Rewritten(Rewrite),
    ReadRegister,
    List(ListOp),
    /// A hint that gives back its first argument.
    Identity,
    /// A hint that does nothing.
    Dropped,
}

impl Callee {
    /// The meaning of `name`. Its type suffixes are not checked, since the arguments give the types.
    fn find(name: &str) -> Option<Self> {
        if let Some(image) = ImageOp::from_name(name) {
            return Some(Self::Image(image));
        }
        let plain =
            |name: &str| name.replacen(".raw.ptr.", ".raw.", 1).replacen(".struct.ptr.", ".struct.", 1);
        let renamed = name.contains(".ptr.").then(|| plain(name));
        let mut stem = renamed.as_deref().unwrap_or(name);
        loop {
            if let Some(callee) =
                Intrinsic::from_name(stem).map(Self::Intrinsic).or_else(|| Self::special(stem))
            {
                return Some(callee);
            }
            stem = stem.rsplit_once('.').filter(|(_, suffix)| is_type_suffix(suffix))?.0;
        }
    }

    fn special(name: &str) -> Option<Self> {
        let reduce = |intrinsic| Self::Reduce(Op::Intrinsic(intrinsic));
        Some(match name.strip_prefix("llvm.")? {
            "memcpy" | "memcpy.inline" => Self::MemCpy,
            "read_register" | "read_volatile_register" => Self::ReadRegister,
            "va_start" => Self::List(ListOp::Start),
            "va_copy" => Self::List(ListOp::Copy),
            "memmove" => Self::MemMove,
            "memset" | "memset.inline" => Self::MemSet,
            "vector.reduce.add" => Self::Reduce(Op::Add),
            "vector.reduce.mul" => Self::Reduce(Op::Mul),
            "vector.reduce.and" => Self::Reduce(Op::And),
            "vector.reduce.or" => Self::Reduce(Op::Or),
            "vector.reduce.xor" => Self::Reduce(Op::Xor),
            "vector.reduce.fadd" => Self::Reduce(Op::FAdd),
            "vector.reduce.fmul" => Self::Reduce(Op::FMul),
            "vector.reduce.smin" => reduce(Intrinsic::SMin),
            "vector.reduce.smax" => reduce(Intrinsic::SMax),
            "vector.reduce.umin" => reduce(Intrinsic::UMin),
            "vector.reduce.umax" => reduce(Intrinsic::UMax),
            "vector.reduce.fmin" => reduce(Intrinsic::MinNum),
            "vector.reduce.fmax" => reduce(Intrinsic::MaxNum),
            "vector.reduce.fminimum" => reduce(Intrinsic::Minimum),
            "vector.reduce.fmaximum" => reduce(Intrinsic::Maximum),
            "expect"
            | "expect.with.probability"
            | "launder.invariant.group"
            | "strip.invariant.group"
            | "ssa.copy"
            | "annotation"
            | "ptr.annotation" => Self::Identity,
            "lifetime.start"
            | "lifetime.end"
            | "invariant.start"
            | "invariant.end"
            | "va_end"
            | "assume"
            | "donothing"
            | "sideeffect"
            | "experimental.noalias.scope.decl"
            | "prefetch"
            | "amdgcn.s.prefetch.data"
            | "amdgcn.s.buffer.prefetch.data"
            | "amdgcn.sched.group.barrier"
            | "amdgcn.iglp.opt"
            | "var.annotation"
            | "pseudoprobe"
            | "fake.use"
            | "dbg.value"
            | "dbg.declare"
            | "dbg.assign"
            | "dbg.label" => Self::Dropped,
            name => Self::Rewritten(Rewrite::find(name)?),
        })
    }
}

/// Whether `suffix` names a type, as `v4f32`, `p1` and the looser `float` do.
fn is_type_suffix(suffix: &str) -> bool {
    let numbered = |prefix| {
        suffix.strip_prefix(prefix).is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
    };
    matches!(suffix, "f16" | "bf16" | "f32" | "f64" | "half" | "bfloat" | "float" | "double" | "ptr")
        || suffix.starts_with("s_")
        || suffix.starts_with("sl_")
        || ['i', 'u', 'v', 'p', 'a'].into_iter().any(numbered)
}

#[derive(Default)]
pub(super) struct Arguments<'a> {
    pub values: SmallVec<[Value; 8]>,
    /// The arguments that have attributes, each after its index.
    pub attributed: Vec<(usize, Param)>,
    /// Where the attributes of the call start, if it may have any.
    pub attributes: Option<Cursor<'a>>,
}

impl<'a> Reader<'a> {
    /// Reads what follows `call`. Returns `None` if the call is dropped.
    pub(super) fn call(&mut self, marker: Flags) -> Result<Option<Value>> {
        let flags = self.flags_among(Flags::FAST)?;
        let start = self.cursor;
        self.cursor.eat_word("noundef");
        if let Some(ty) = self.plain_type().filter(|_| self.cursor.at_intrinsic()) {
            return self.intrinsic_call(ty, flags);
        }
        self.cursor = start;
        let call_conv = self.call_conv()?;
        let mut result = Param::new(Type::VOID);
        self.param_attributes(&mut result)?;
        let space = self.address_space()?.unwrap_or(AddressSpace::FLAT);
        let ty = self.ty()?;
        let types = self.cursor;
        self.cursor.skip_arguments()?;

        let place = self.cursor;
        if place.at_intrinsic() {
            return self.intrinsic_call(ty, flags);
        }
        if place.peek_word() == "asm" {
            return self.inline_assembly(ty).map(Some);
        }
        let fixed = self.read_at(types, Self::fixed_parameters)?;
        if fixed.is_some() && marker.contains(Flags::MUST_TAIL) {
            return Err(types.unsupported("`musttail` with a variable number of arguments"));
        }
        // The variable arguments stay in the caller's frame.
        let marker = if fixed.is_some() { Flags::empty() } else { marker };
        self.function_call(Passing { call_conv, fixed }, space, Param { ty, ..result }, flags | marker)
            .map(Some)
    }

    /// Reads the arguments and whatever follows them.
    pub(super) fn arguments(&mut self) -> Result<Arguments<'a>> {
        let mut arguments = Arguments::default();
        self.cursor.expect(b'(')?;
        self.list(b')', |reader| {
            let ty = reader.sized_type()?;
            if !reader.may_be_at_param_attribute() {
                return reader.value(ty).map(|value| arguments.values.push(value));
            }
            let mut argument = Param::new(ty);
            reader.param_attributes(&mut argument)?;
            let (index, value) = (arguments.values.len(), reader.value(argument.ty)?);
            arguments.values.push(value);
            if argument.ty != Type::TOKEN && (!argument.flags.is_empty() || argument.align.is_some()) {
                arguments.attributed.push((index, argument));
            }
            Ok(())
        })?;
        arguments.attributes = (self.cursor.peek() != b'%').then_some(self.cursor);
        self.skip_call_attributes()?;
        if self.cursor.eat(b'[') {
            let (start, bundle) = (self.cursor, self.cursor.string()?);
            if bundle != "convergencectrl" {
                return Err(start.unsupported(format_args!("the operand bundle \"{bundle}\"")));
            }
            self.cursor.expect(b'(')?;
            self.cursor.expect_word("token")?;
            arguments.values.push(self.value(Type::TOKEN)?);
            self.cursor.expect(b')')?;
            self.cursor.expect(b']')?;
        }
        Ok(arguments)
    }

    fn skip_call_attributes(&mut self) -> Result<()> {
        if self.cursor.peek() == b'%' {
            Ok(())
        } else {
            self.function_attributes(&mut Attributes::default(), false)
        }
    }

    fn intrinsic_call(&mut self, ty: Type, flags: Flags) -> Result<Option<Value>> {
        let place = self.cursor;
        let name = self.cursor.intrinsic_name()?;
        let callee = match self.intrinsics.get(name) {
            Some(&callee) => callee,
            None => {
                let callee = Callee::find(name)
                    .ok_or_else(|| place.unsupported(format_args!("the intrinsic `{name}`")))?;
                if self.intrinsics.is_empty() {
                    self.intrinsics.reserve(USUAL_INTRINSICS);
                }
                self.intrinsics.insert(name, callee);
                callee
            }
        };
        if let Callee::Dropped = callee {
            self.cursor.skip_group()?;
            self.skip_call_attributes()?;
            if self.cursor.peek() == b'[' {
                self.cursor.skip_group()?;
            }
            // The result of `llvm.invariant.start` goes only to `llvm.invariant.end`.
            return Ok(ty.is_sized().then(|| self.function.poison(ty)));
        }

        if let Callee::ReadRegister = callee {
            let value = self.read_register(ty)?;
            self.skip_call_attributes()?;
            return self.check_result(place, name, Some(value), ty);
        }
        if let Callee::Rewritten(rewrite) = callee {
            let value = self.rewritten_call(place, rewrite, ty, flags)?;
            self.skip_call_attributes()?;
            return self.check_result(place, name, value, ty);
        }

        let Arguments { mut values, attributed, .. } = self.arguments()?;
        let align = |index| attributed.iter().find(|row| row.0 == index).and_then(|row| row.1.align);
        let [first, second] = [0, 1].map(|index| align(index).unwrap_or(Align::ONE));
        let value = match callee {
            Callee::Intrinsic(Intrinsic::Chain)
                if values.get(4).is_some_and(|&it| self.function.as_int(it) != Some(0)) =>
            {
                return Err(place.unsupported("a chain jump that reallocates its VGPRs"));
            }
            // From LLVM 22 on, the alignment is an attribute of the pointer.
            Callee::Intrinsic(intrinsic)
                if values.len() == 3 && intrinsic.name().starts_with("llvm.masked.") =>
            {
                let (at, align) = if ty == Type::VOID { (2, second) } else { (1, first) };
                values.insert(at, self.function.const_int(Type::I32, align.bytes()));
                Some(self.emit(Op::Intrinsic(intrinsic), ty, flags, &values))
            }
            Callee::Intrinsic(intrinsic) => {
                self.trace.regular = (intrinsic != Intrinsic::Chain).then_some(Regular::Instruction);
                self.upgrade_arguments(intrinsic, &mut values);
                Some(self.emit(Op::Intrinsic(intrinsic), ty, flags, &values))
            }
            Callee::Image(image) => Some(self.emit(Op::Image(image), ty, Flags::empty(), &values)),
            Callee::MemCpy => self.bulk_memory(Op::MemCpy(first, second), &values),
            Callee::MemMove => self.bulk_memory(Op::MemMove(first, second), &values),
            Callee::MemSet => self.bulk_memory(Op::MemSet(first), &values),
            Callee::List(op) => self.list_op(op, &values),
            Callee::Reduce(op) => self.reduce(op, flags, &values),
            Callee::Identity | Callee::Dropped | Callee::ReadRegister | Callee::Rewritten(_) => values
                .first()
                .map(|&value| self.emit(Op::Bitcast, self.function.ty(value), Flags::empty(), &[value])),
        };
        self.check_result(place, name, value, ty)
    }

    fn check_result(
        &self,
        place: Cursor<'a>,
        name: &str,
        value: Option<Value>,
        ty: Type,
    ) -> Result<Option<Value>> {
        let value = value.ok_or_else(|| place.invalid(format_args!("the arguments do not suit `{name}`")))?;
        self.check_type(&place, self.function.ty(value), ty)?;
        Ok(Some(value))
    }

    /// Before LLVM 22, a descriptor's number of records had 32 bits.
    fn upgrade_arguments(&mut self, intrinsic: Intrinsic, arguments: &mut [Value]) {
        if let (Intrinsic::MakeBufferRsrc, [_, _, records, _]) = (intrinsic, arguments)
            && self.function.ty(*records) == Type::I32
        {
            *records = self.emit(Op::ZExt, Type::I64, Flags::empty(), &[*records]);
        }
    }

    fn bulk_memory(&mut self, op: Op, arguments: &[Value]) -> Option<Value> {
        let [destination, source, length, volatile] = *arguments else { return None };
        let flags = if self.function.as_int(volatile)? == 0 { Flags::empty() } else { Flags::VOLATILE };
        Some(self.emit(op, Type::VOID, flags, &[destination, source, length]))
    }

    fn reduce(&mut self, op: Op, flags: Flags, arguments: &[Value]) -> Option<Value> {
        let (mut total, vector) = match (op.is_float_binary(), arguments) {
            (true, &[start, vector]) => (Some(start), vector),
            (false, &[vector]) => (None, vector),
            _ => return None,
        };
        let ty = self.function.ty(vector);
        for lane in 0..ty.lanes() {
            let next = self.extract_lane(vector, lane);
            total = Some(total.map_or(next, |total| self.emit(op, ty.element(), flags, &[total, next])));
        }
        total
    }
}
