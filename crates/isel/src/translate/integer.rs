//! Integer arithmetic of any width up to 64, done in one or two dwords.

use wavelift_ir::{self as ir, Flags, IntCmp, Intrinsic, Result, Type, Value};
use wavelift_mir::{Op, Operand, Ty};

use super::Translation;
use super::cast::resize;
use super::packed::is_pairs_of_shorts;
use crate::{Builder, Target, low_bits};

/// An integer type and the registers that it is worked on in. A `Bool` is first made an integer.
#[derive(Clone, Copy)]
pub(super) struct Int {
    bits: u32,
    ty: Ty,
}

impl Int {
    pub fn of(ty: Type) -> Self {
        Int { bits: ty.element_bits(), ty: if ty.element_bits() > 32 { Ty::I64 } else { Ty::I32 } }
    }

    /// The bits of the registers that the type does not use.
    fn spare(self) -> u32 {
        self.ty.bits() - self.bits
    }

    /// A part as an integer, with anything in its spare bits.
    pub fn loose<T: Target>(self, b: &mut Builder<T>, part: Operand) -> Operand {
        if self.bits == 1 { b.bool_to_int(part, false) } else { part }
    }

    /// A part as an integer, with zeros or its sign in its spare bits.
    pub fn exact<T: Target>(self, b: &mut Builder<T>, part: Operand, signed: bool) -> Operand {
        if self.bits == 1 { b.bool_to_int(part, signed) } else { b.normalize(part, self.bits, signed) }
    }

    /// A part moved to the top of its registers, where overflow is that of the registers.
    fn top<T: Target>(self, b: &mut Builder<T>, part: Operand) -> Operand {
        let value = self.loose(b, part);
        b.op(Op::Shl, self.ty, [value, self.spare().into()])
    }

    /// The part that holds an integer.
    pub fn part<T: Target>(self, b: &mut Builder<T>, value: Operand) -> Operand {
        if self.bits == 1 { b.int_to_bool(value) } else { value }
    }

    /// The part that holds a count, which is an `I32`.
    fn count<T: Target>(self, b: &mut Builder<T>, count: Operand) -> Operand {
        if self.ty == Ty::I64 { b.widen(count, false) } else { self.part(b, count) }
    }

    fn binary<T: Target>(self, b: &mut Builder<T>, op: Op, flags: Flags, x: Operand, y: Operand) -> Operand {
        use Op::*;
        let signed = matches!(op, SDiv | SRem | AShr | SMin | SMax);
        let args = match op {
            _ if self.bits.is_multiple_of(32) => return whole_binary(b, (op, self.ty), flags, [x, y]),
            Add | Sub | Xor if self.bits == 1 => return b.op(Xor, Ty::Bool, [x, y]),
            Mul | And if self.bits == 1 => return b.op(And, Ty::Bool, [x, y]),
            Or if self.bits == 1 => return b.op(Or, Ty::Bool, [x, y]),
            Add | Sub | Mul | And | Or | Xor => [x, y],
            Shl => [self.loose(b, x), self.amount(b, y)],
            LShr | AShr => [self.exact(b, x, signed), self.amount(b, y)],
            _ => [self.exact(b, x, signed), self.exact(b, y, signed)],
        };
        let result = b.op(op, self.ty, args);
        self.part(b, result)
    }

    /// A shift reads five or six bits of its amount, so only the narrowest types need theirs cleared.
    fn amount<T: Target>(self, b: &mut Builder<T>, part: Operand) -> Operand {
        if self.bits < 5 { self.exact(b, part, false) } else { b.dword(part, 0) }
    }

    fn leading_zeros<T: Target>(self, b: &mut Builder<T>, x: Operand, zero_is_poison: bool) -> Operand {
        let value = self.exact(b, x, false);
        let mut zeros = b.op(Op::FirstOneHigh, self.ty, [value]);
        if !zero_is_poison {
            zeros = b.op(Op::UMin, Ty::I32, [zeros, self.ty.bits().into()]);
        }
        let zeros = b.op(Op::Sub, Ty::I32, [zeros, self.spare().into()]);
        self.count(b, zeros)
    }

    fn trailing_zeros<T: Target>(self, b: &mut Builder<T>, x: Operand, zero_is_poison: bool) -> Operand {
        let value = self.loose(b, x);
        let mut zeros = b.op(Op::FirstOneLow, self.ty, [value]);
        if !zero_is_poison {
            zeros = b.op(Op::UMin, Ty::I32, [zeros, self.bits.into()]);
        }
        self.count(b, zeros)
    }

    fn funnel_shift<T: Target>(self, b: &mut Builder<T>, left: bool, args: &[Operand]) -> Operand {
        let (ty, width) = (self.ty, Operand::from(self.bits));
        let (high, low) = (self.loose(b, args[0]), self.exact(b, args[1], false));
        let amount = self.exact(b, args[2], false);
        let amount = if self.bits == 32 && amount.as_imm().is_none() {
            amount
        } else {
            b.op(Op::URem, ty, [amount, width])
        };
        let amount = b.dword(amount, 0);
        let funnel =
            |b: &mut Builder<T>, high, low, amount| b.op(Op::FunnelRight, Ty::I32, [high, low, amount]);
        let rightward =
            amount.as_imm().map(|amount| if left { self.bits - amount as u32 } else { amount as u32 });
        let result = match (self.bits, rightward) {
            (_, Some(shift)) if shift == self.bits => high,
            (32, Some(shift)) => funnel(b, high, low, shift.into()),
            (32, None) if !left => funnel(b, high, low, amount),
            (32, None) => {
                let (top, rest) = (b.op(Op::LShr, ty, [high, 1.into()]), funnel(b, high, low, 1.into()));
                let remainder = b.op(Op::Xor, ty, [amount, u32::MAX.into()]);
                funnel(b, top, rest, remainder)
            }
            (64, Some(shift)) => {
                let dwords = [b.halves(low), b.halves(high)].concat();
                let [low, high] = [shift, shift + 32].map(|offset| b.extract_bits(&dwords, offset, 32));
                b.pair(low, high)
            }
            _ => {
                // The other side moves in two steps, because one could be by the whole width.
                let rest = b.op(Op::Sub, Ty::I32, [(self.bits - 1).into(), amount]);
                let ((near, x), (far, y)) = if left {
                    ((Op::Shl, high), (Op::LShr, low))
                } else {
                    ((Op::LShr, low), (Op::Shl, high))
                };
                let (x, y) = (b.op(near, ty, [x, amount]), b.op(far, ty, [y, 1.into()]));
                let y = b.op(far, ty, [y, rest]);
                b.op(Op::Or, ty, [x, y])
            }
        };
        self.part(b, result)
    }

    /// An operation that moves the interesting bits to the top, and then brings them down again.
    fn via_top<T: Target>(self, b: &mut Builder<T>, op: Op, args: &[Operand]) -> Operand {
        let result = match *args {
            [x, y] => {
                let tops = [self.top(b, x), self.top(b, y)];
                b.op(op, self.ty, tops)
            }
            _ => {
                let value = self.loose(b, args[0]);
                b.op(op, self.ty, [value])
            }
        };
        let result = b.op(Op::LShr, self.ty, [result, self.spare().into()]);
        self.part(b, result)
    }

    fn overflows<T: Target>(self, b: &mut Builder<T>, op: Op, signed: bool, args: &[Operand]) -> Operand {
        let (ty, zero) = (self.ty, Operand::imm(0));
        let x = self.top(b, args[0]);
        let y = if op == Op::Mul { self.exact(b, args[1], signed) } else { self.top(b, args[1]) };
        let result = b.op(op, ty, [x, y]);
        match (op, signed) {
            (Op::Mul, _) => {
                let high = b.op(if signed { Op::MulHiS } else { Op::MulHiU }, ty, [x, y]);
                let expected =
                    if signed { b.op(Op::AShr, ty, [result, (ty.bits() - 1).into()]) } else { zero };
                b.op(Op::INe, ty, [high, expected])
            }
            (Op::Add, false) => b.op(Op::IUlt, ty, [result, x]),
            (_, false) => b.op(Op::IUlt, ty, [x, y]),
            (_, true) => {
                let should_fall = b.op(if op == Op::Add { Op::ISlt } else { Op::ISgt }, ty, [y, zero]);
                let fell = b.op(Op::ISlt, ty, [result, x]);
                b.op(Op::Xor, Ty::Bool, [should_fall, fell])
            }
        }
    }

    /// One lane of an intrinsic that takes integers to one of the same type.
    fn intrinsic<T: Target>(self, b: &mut Builder<T>, intrinsic: Intrinsic, args: &[Operand]) -> Operand {
        match binary_op(intrinsic) {
            Some(op @ (Op::SMin | Op::SMax | Op::UMin | Op::UMax)) => {
                return self.binary(b, op, Flags::empty(), args[0], args[1]);
            }
            Some(saturating) => return self.via_top(b, saturating, args),
            None => {}
        }
        match intrinsic {
            Intrinsic::Bswap => self.via_top(b, Op::ByteSwap, args),
            Intrinsic::BitReverse => self.via_top(b, Op::BitReverse, args),
            Intrinsic::Ctlz => self.leading_zeros(b, args[0], args[1] != Operand::imm(0)),
            Intrinsic::Cttz => self.trailing_zeros(b, args[0], args[1] != Operand::imm(0)),
            Intrinsic::Fshl | Intrinsic::Fshr => self.funnel_shift(b, intrinsic == Intrinsic::Fshl, args),
            Intrinsic::Ctpop => {
                let value = self.exact(b, args[0], false);
                let ones = b.op(Op::CountOnes, self.ty, [value]);
                self.count(b, ones)
            }
            Intrinsic::Abs => {
                let value = self.exact(b, args[0], true);
                let negated = b.op(Op::Sub, self.ty, [0.into(), value]);
                let magnitude = b.op(Op::SMax, self.ty, [value, negated]);
                self.part(b, magnitude)
            }
            _ => {
                b.refused = true;
                Operand::Undef
            }
        }
    }
}

/// The generic operation that has the same two operands and result as an integer intrinsic.
fn binary_op(intrinsic: Intrinsic) -> Option<Op> {
    Some(match intrinsic {
        Intrinsic::SMin => Op::SMin,
        Intrinsic::SMax => Op::SMax,
        Intrinsic::UMin => Op::UMin,
        Intrinsic::UMax => Op::UMax,
        Intrinsic::SAddSat => Op::SAddSat,
        Intrinsic::UAddSat => Op::UAddSat,
        Intrinsic::SSubSat => Op::SSubSat,
        Intrinsic::USubSat => Op::USubSat,
        _ => return None,
    })
}

/// A binary operation on integers that fill their registers.
#[inline(always)]
pub(super) fn whole_binary<T: Target>(
    b: &mut Builder<T>,
    (op, ty): (Op, Ty),
    flags: Flags,
    [x, y]: [Operand; 2],
) -> Operand {
    let y = if matches!(op, Op::Shl | Op::LShr | Op::AShr) { b.dword(y, 0) } else { y };
    let kept = if op == Op::Add { Flags::NUW } else { Flags::empty() };
    b.op_with(op, ty, flags & kept, &[x, y])
}

/// The generic operation for a binary one on integers.
#[inline(always)]
pub(super) fn integer_op(op: ir::Op) -> Op {
    debug_assert!(op.is_int_binary());
    match op {
        ir::Op::Add => Op::Add,
        ir::Op::Sub => Op::Sub,
        ir::Op::Mul => Op::Mul,
        ir::Op::UDiv => Op::UDiv,
        ir::Op::SDiv => Op::SDiv,
        ir::Op::URem => Op::URem,
        ir::Op::SRem => Op::SRem,
        ir::Op::Shl => Op::Shl,
        ir::Op::LShr => Op::LShr,
        ir::Op::AShr => Op::AShr,
        ir::Op::And => Op::And,
        ir::Op::Or => Op::Or,
        _ => Op::Xor,
    }
}

/// The flags of the sum for a `ptradd` with these `flags`, whose `offset` has so many `bits` and is a `ty`.
#[inline(always)]
pub(super) fn address_flags<T: Target>(
    b: &Builder<T>,
    flags: Flags,
    offset: Operand,
    (ty, bits): (Ty, u32),
) -> Flags {
    let flags = flags & (Flags::INBOUNDS | Flags::NUW);
    // Going forward within an object cannot wrap.
    let is_forward = || b.known(offset, ty).maybe <= low_bits(bits - 1);
    if flags == Flags::INBOUNDS && is_forward() { flags | Flags::NUW } else { flags }
}

impl<T: Target> Translation<'_, T> {
    pub(super) fn integer_binary(&mut self, inst: Value) -> Result<()> {
        let (ty, flags) = (self.function.ty(inst), self.function.flags(inst));
        let op = integer_op(self.function.op(inst));
        let lane = |b: &mut Builder<T>, args: &[Operand]| Int::of(ty).binary(b, op, flags, args[0], args[1]);
        if is_pairs_of_shorts(ty) {
            self.packed_shorts(inst, op, lane);
            return Ok(());
        }
        self.map_lanes(inst, ty, lane)
    }

    pub(super) fn integer_compare(&mut self, inst: Value, predicate: IntCmp) -> Result<()> {
        let int = Int::of(self.function.ty(self.function.operand(inst, 0)));
        self.map_lanes(inst, self.function.ty(inst), |b, args| match predicate {
            IntCmp::Eq | IntCmp::Ne if int.bits == 1 => {
                let differ = b.op(Op::Xor, Ty::Bool, [args[0], args[1]]);
                if predicate == IntCmp::Ne { differ } else { b.not(differ) }
            }
            _ => {
                let args = [args[0], args[1]].map(|arg| int.exact(b, arg, predicate.is_signed()));
                b.op(Op::int_compare(predicate), int.ty, args)
            }
        })
    }

    pub(super) fn three_way_compare(&mut self, inst: Value, signed: bool) -> Result<()> {
        let (int, ty) = (Int::of(self.function.ty(self.function.operand(inst, 0))), self.function.ty(inst));
        self.map_lanes(inst, ty, |b, args| {
            let [x, y] = [args[0], args[1]].map(|arg| int.exact(b, arg, signed));
            let [less, greater] =
                [[x, y], [y, x]].map(|args| b.op(if signed { Op::ISlt } else { Op::IUlt }, int.ty, args));
            let unless_less = b.bool_to_int(greater, false);
            let order = b.op(Op::Select, Ty::I32, [less, u32::MAX.into(), unless_less]);
            resize(b, order, 32, ty.element_bits(), true)
        })
    }

    pub(super) fn pointer_add(&mut self, inst: Value) -> Result<()> {
        let (ty, flags) = (self.function.ty(inst), self.function.flags(inst));
        let int = Int::of(ty);
        self.map_lanes(inst, ty, |b, args| {
            b.op_with(Op::Add, int.ty, address_flags(b, flags, args[1], (int.ty, int.bits)), args)
        })
    }

    pub(super) fn mask_pointer(&mut self, inst: Value) -> Result<()> {
        let ty = self.function.ty(inst);
        if ty.element_bits() > 64 {
            self.mask_wide_pointer(inst);
            return Ok(());
        }
        self.map_lanes(inst, ty, |b, args| b.op(Op::And, Int::of(ty).ty, [args[0], args[1]]))
    }

    pub(super) fn integer_intrinsic(&mut self, inst: Value, intrinsic: Intrinsic) -> Result<()> {
        let ty = self.function.ty(inst);
        let lane = |b: &mut Builder<T>, args: &[Operand]| Int::of(ty).intrinsic(b, intrinsic, args);
        if is_pairs_of_shorts(ty)
            && let Some(op) = binary_op(intrinsic)
        {
            self.packed_shorts(inst, op, lane);
            return Ok(());
        }
        self.map_lanes(inst, ty, lane)
    }

    pub(super) fn with_overflow(&mut self, inst: Value, op: Op, signed: bool) -> Result<()> {
        let ty = self.function.ty(self.function.operand(inst, 0));
        let int = Int::of(ty);
        self.map_lanes(inst, ty, |b, args| int.binary(b, op, Flags::empty(), args[0], args[1]))?;
        self.map_lanes(inst, ty.with_element(Type::I1), |b, args| int.overflows(b, op, signed, args))
    }
}
