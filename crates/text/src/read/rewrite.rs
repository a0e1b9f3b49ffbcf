//! Intrinsics that the IR says in other operations: older spellings, constrained arithmetic, and shorthands.

use smallvec::SmallVec;
use wavelift_ir::{
    Access, Align, Flags, FloatCmp, Intrinsic, Op, Ordering, Param, Result, RmwOp, Scope, SyncScope, Type,
    Value,
};

use super::Reader;
use super::cursor::Cursor;
use super::instruction::plain_op;
use super::lanes::Pattern;
use crate::spelling::allowed_flags;

/// What takes the place of a call.
#[derive(Clone, Copy)]
pub(super) enum Rewrite {
    /// This operation on the same arguments.
    Plain(Op),
    /// The comparison that a metadata argument names.
    Compare,
    /// This rounding, and a conversion to an integer.
    RoundToInt(Intrinsic),
    /// An `atomicrmw`.
    Atomic(RmwOp),
    /// The bits of the nearest half.
    ToHalfBits,
    /// A narrower float, rounded as a metadata argument says.
    Narrow(Direction),
    /// Lanes of one or two vectors.
    Lanes(Pattern),
    /// The half with these bits, widened.
    FromHalfBits,
    /// A struct of the sine and the cosine.
    SinCos,
    /// A struct of the fraction and the whole part.
    Modf,
    /// The size of an object, which is never known.
    ObjectSize,
    /// This integer.
    Answer(u64),
    /// Poison.
    Dead,
}

/// A way to round.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Direction {
    Nearest,
    Upward,
    Downward,
    TowardZero,
}

impl Rewrite {
    /// The meaning of `name`, which has no `llvm.` and no type suffixes.
    pub(super) fn find(name: &str) -> Option<Self> {
        if let Some(name) = name.strip_prefix("experimental.constrained.") {
            let intrinsic = || Intrinsic::from_name(&format!("llvm.{name}")).map(Op::Intrinsic);
            return match name {
                "fcmp" | "fcmps" => Some(Self::Compare),
                "lround" | "llround" | "lrint" | "llrint" => Self::find(name),
                _ => plain_op(name).filter(|&op| op != Op::PtrAdd).or_else(intrinsic).map(Self::Plain),
            };
        }
        Some(match name {
            "lround" | "llround" => Self::RoundToInt(Intrinsic::Round),
            "lrint" | "llrint" => Self::RoundToInt(Intrinsic::RoundEven),
            "convert.to.fp16" => Self::ToHalfBits,
            "convert.from.fp16" => Self::FromHalfBits,
            "fptrunc.round" => Self::Narrow(Direction::Nearest),
            "sincos" => Self::SinCos,
            "modf" => Self::Modf,
            "objectsize" => Self::ObjectSize,
            "is.constant" => Self::Answer(0),
            // To nearest, which nothing can change.
            "get.rounding" => Self::Answer(1),
            "ubsantrap" => Self::Plain(Op::Intrinsic(Intrinsic::Trap)),
            "amdgcn.addrspacecast.nonnull" => Self::Plain(Op::AddrSpaceCast),
            "amdgcn.dead" => Self::Dead,
            _ => match name.strip_prefix("amdgcn.") {
                Some(name) => Self::Atomic(atomic(name)?),
                None => Self::Lanes(Pattern::find(name.strip_prefix("experimental.").unwrap_or(name))?),
            },
        })
    }

    /// What it becomes with this metadata argument. Other operations than [`Self::Narrow`] always round to
    /// nearest, and their exceptions never trap.
    fn given(self, word: &str) -> Option<Self> {
        Some(match (self, word) {
            (_, "round.dynamic" | "round.tonearest") => self,
            (_, "fpexcept.ignore" | "fpexcept.maytrap" | "fpexcept.strict") => self,
            (Self::Narrow(_), "round.upward") => Self::Narrow(Direction::Upward),
            (Self::Narrow(_), "round.downward") => Self::Narrow(Direction::Downward),
            (Self::Narrow(_), "round.towardzero") => Self::Narrow(Direction::TowardZero),
            (Self::Compare, _) => Self::Plain(Op::FCmp(FloatCmp::from_keyword(word)?)),
            _ => return None,
        })
    }
}

/// The operation of an atomic intrinsic that `atomicrmw` has replaced.
fn atomic(name: &str) -> Option<RmwOp> {
    let operation =
        ["atomic.", "ds.", "global.atomic.", "flat.atomic."].iter().find_map(|at| name.strip_prefix(at))?;
    Some(match operation {
        "inc" => RmwOp::UIncWrap,
        "dec" => RmwOp::UDecWrap,
        "cond.sub.u32" => RmwOp::USubCond,
        "csub" => RmwOp::USubSat,
        "fadd" => RmwOp::FAdd,
        "fmin" | "fmin.num" => RmwOp::FMin,
        "fmax" | "fmax.num" => RmwOp::FMax,
        _ => return None,
    })
}

impl<'a> Reader<'a> {
    /// Reads the arguments of a call with a result of type `ty`. Gives `None` if they do not suit it.
    pub(super) fn rewritten_call(
        &mut self,
        place: Cursor<'a>,
        mut rewrite: Rewrite,
        ty: Type,
        flags: Flags,
    ) -> Result<Option<Value>> {
        let mut values = SmallVec::<[Value; 5]>::new();
        self.cursor.expect(b'(')?;
        self.list(b')', |reader| {
            if !reader.cursor.eat_word("metadata") {
                let mut argument = Param::new(reader.sized_type()?);
                reader.param_attributes(&mut argument)?;
                return reader.value(argument.ty).map(|value| values.push(value));
            }
            reader.cursor.expect(b'!')?;
            let word = reader.cursor.string()?;
            rewrite = rewrite.given(&word).ok_or_else(|| place.unsupported(format_args!("\"{word}\"")))?;
            Ok(())
        })?;
        Ok(self.rewrite(rewrite, ty, flags, &values))
    }

    fn rewrite(&mut self, rewrite: Rewrite, ty: Type, flags: Flags, arguments: &[Value]) -> Option<Value> {
        let first = arguments.first().map_or(Type::VOID, |&first| self.function.ty(first));
        let mut emit = |op, ty, operands: &[Value]| self.emit(op, ty, flags & allowed_flags(op), operands);
        Some(match (rewrite, arguments) {
            (Rewrite::Plain(op @ Op::Intrinsic(Intrinsic::Trap)), _) => emit(op, ty, &[]),
            (Rewrite::Plain(op), _) => emit(op, ty, arguments),
            // A number that does not fit gives some integer, and not poison.
            (Rewrite::RoundToInt(rounding), &[x]) => {
                let whole = emit(Op::Intrinsic(rounding), first, &[x]);
                let int = emit(Op::FpToSi, ty, &[whole]);
                emit(Op::Freeze, ty, &[int])
            }
            (Rewrite::ToHalfBits, &[x]) => {
                let half = emit(Op::FpTrunc, Type::F16, &[x]);
                emit(Op::Bitcast, ty, &[half])
            }
            (Rewrite::Narrow(direction), &[x]) if ty.is_float() => self.narrow(x, ty, direction),
            (Rewrite::Lanes(pattern), _) => self.rearrange(pattern, ty, arguments)?,
            (Rewrite::FromHalfBits, &[bits]) => {
                let half = emit(Op::Bitcast, Type::F16, &[bits]);
                emit(Op::FpExt, ty, &[half])
            }
            (Rewrite::SinCos, &[x]) if ty.is_aggregate() => {
                let members = [Intrinsic::Sin, Intrinsic::Cos].map(|it| emit(Op::Intrinsic(it), first, &[x]));
                self.pair(ty, members)
            }
            (Rewrite::Modf, &[x]) if ty.is_aggregate() && first.is_float() => {
                let whole = emit(Op::Intrinsic(Intrinsic::Trunc), first, &[x]);
                let fraction = self.fraction(x, whole);
                self.pair(ty, [fraction, whole])
            }
            (Rewrite::Atomic(op), &[pointer, data, ref options @ ..]) => {
                self.old_atomic(op, pointer, data, options)?
            }
            (Rewrite::ObjectSize, &[_, least, ..]) if ty.is_int() => {
                let size = if self.function.as_int(least)? == 0 { -1 } else { 0 };
                self.function.const_signed(ty, size)
            }
            (Rewrite::Answer(answer), _) if ty.is_int() => self.function.const_int(ty, answer),
            (Rewrite::Dead, []) if ty.is_sized() => self.function.poison(ty),
            _ => return None,
        })
    }

    pub(super) fn pair(&mut self, ty: Type, members: [Value; 2]) -> Value {
        (0..).zip(members).fold(self.function.poison(ty), |pair, (index, member)| {
            self.emit(Op::InsertValue(index), ty, Flags::empty(), &[pair, member])
        })
    }

    /// The nearest float of type `ty`, or its neighbour if that lies on the wrong side of `x`.
    fn narrow(&mut self, x: Value, ty: Type, direction: Direction) -> Value {
        let (wide, none) = (self.function.ty(x), Flags::empty());
        let (bits, truths) = (ty.with_element(Type::int(ty.element_bits())), ty.with_element(Type::I1));
        let nearest = self.emit(Op::FpTrunc, ty, none, &[x]);
        let back = self.emit(Op::FpExt, wide, none, &[nearest]);
        let sizes = [back, x].map(|value| self.emit(Op::Intrinsic(Intrinsic::FAbs), wide, none, &[value]));
        let is_outside = self.emit(Op::FCmp(FloatCmp::Ogt), truths, none, &sizes);
        let is_wrong = match direction {
            Direction::Nearest => return nearest,
            Direction::TowardZero => is_outside,
            Direction::Upward => self.emit(Op::FCmp(FloatCmp::Olt), truths, none, &[back, x]),
            Direction::Downward => self.emit(Op::FCmp(FloatCmp::Ogt), truths, none, &[back, x]),
        };
        let [inward, outward] = [-1, 1].map(|step| self.function.const_signed(bits, step));
        let step = self.emit(Op::Select, bits, none, &[is_outside, inward, outward]);
        let encoded = self.emit(Op::Bitcast, bits, none, &[nearest]);
        let moved = self.emit(Op::Add, bits, none, &[encoded, step]);
        let neighbour = self.emit(Op::Bitcast, ty, none, &[moved]);
        self.emit(Op::Select, ty, none, &[is_wrong, neighbour, nearest])
    }

    /// What `x` has beyond `whole`, with the sign of `x`. An infinity has nothing.
    fn fraction(&mut self, x: Value, whole: Value) -> Value {
        let (ty, none) = (self.function.ty(x), Flags::empty());
        let zero = self.function.const_zero(ty);
        let is_whole = self.emit(Op::FCmp(FloatCmp::Oeq), ty.with_element(Type::I1), none, &[x, whole]);
        let difference = self.emit(Op::FSub, ty, none, &[x, whole]);
        let size = self.emit(Op::Select, ty, none, &[is_whole, zero, difference]);
        self.emit(Op::Intrinsic(Intrinsic::CopySign), ty, none, &[size, x])
    }

    /// These intrinsics always gave the instruction, so they promise memory on which it works. Their options
    /// are an ordering, a scope and whether they are volatile; the strongest ordering serves for any.
    fn old_atomic(&mut self, op: RmwOp, pointer: Value, data: Value, options: &[Value]) -> Option<Value> {
        let ty = self.function.ty(data);
        let sync = SyncScope { scope: Scope::Agent, one_address_space: false };
        let access = Access::atomic(Align::new(self.module.types.store_size(ty))?, Ordering::SeqCst, sync);
        let mut flags = Flags::NO_FINE_GRAINED_MEMORY;
        flags.set(Flags::IGNORE_DENORMAL_MODE, op == RmwOp::FAdd);
        flags.set(Flags::VOLATILE, options.get(2).is_some_and(|&volatile| !self.function.is_zero(volatile)));
        // Before there was `bfloat`, its bits were passed as `i16`.
        let stored = if op.is_float() && ty.is_int() { ty.with_element(Type::BF16) } else { ty };
        if stored == ty {
            return Some(self.emit(Op::AtomicRmw(op, access), ty, flags, &[pointer, data]));
        }
        let data = self.emit(Op::Bitcast, stored, Flags::empty(), &[data]);
        let old = self.emit(Op::AtomicRmw(op, access), stored, flags, &[pointer, data]);
        Some(self.emit(Op::Bitcast, ty, Flags::empty(), &[old]))
    }
}
