//! Atomics as plain accesses, or as loops around a compare-and-swap of a whole word.

use std::cell::OnceCell;

use cranelift_entity::EntityRef;
use wavelift_ir::{
    Access, AddressSpace, Align, DenormalMode, Error, Flags, Function, IntCmp, Intrinsic, Op, Ordering,
    Result, RmwOp, Type, Value,
};

use super::arithmetic::{has_wide_lanes, scalar};
use crate::edit::{Cursor, jump};
use crate::{Atomic, Target};

/// How an atomic is carried out.
#[derive(Clone, Copy, PartialEq)]
enum Plan {
    AsItIs,
    /// No other work-item can see private memory.
    Plain,
    /// The hardware drops a 64-bit flat atomic whose address turns out to be private.
    TestForPrivate,
    Loop,
}

/// What the choice of a plan depends on besides the instruction.
pub(super) struct Planner<'a> {
    target: &'a dyn Target,
    /// For each value, whether it is an operand. Few functions need to know.
    is_used: OnceCell<Vec<bool>>,
}

impl<'a> Planner<'a> {
    pub fn new(target: &'a dyn Target) -> Self {
        Self { target, is_used: OnceCell::new() }
    }

    /// Blocks may be half rewritten, so every value that was ever made counts as a user.
    fn is_unused(&self, function: &Function, inst: Value) -> bool {
        let is_used = self.is_used.get_or_init(|| {
            let mut is_used = vec![false; function.value_count()];
            for operand in (0..is_used.len()).flat_map(|user| function.operands(Value::new(user))) {
                is_used[operand.index()] = true;
            }
            is_used
        });
        is_used.get(inst.index()) == Some(&false)
    }
}

fn plan(function: &Function, planner: &Planner, inst: Value) -> Plan {
    let (op, flags) = (function.op(inst), function.flags(inst));
    let Some((access, address)) = op.access().filter(|access| access.is_atomic()).zip(op.address_operand())
    else {
        return Plan::AsItIs;
    };
    let space = function.ty(function.operand(inst, address)).address_space().unwrap_or(AddressSpace::FLAT);
    if space == AddressSpace::PRIVATE {
        return Plan::Plain;
    }
    if matches!(op, Op::Load(_) | Op::Store(_)) {
        return Plan::AsItIs;
    }
    let ty = function.ty(function.operand(inst, 1));
    match op {
        _ if ty.bits() < 32 => Plan::Loop,
        _ if ty.bits() == 64 && space == AddressSpace::FLAT && !flags.contains(Flags::NOT_PRIVATE) => {
            Plan::TestForPrivate
        }
        Op::AtomicRmw(op, _) => {
            let mode = function.attributes.denormals_f32;
            let flushes = ty == Type::F32 && [mode.input, mode.output] == [DenormalMode::PreserveSign; 2];
            let flags = if flushes { flags | Flags::IGNORE_DENORMAL_MODE } else { flags };
            let is_unused = op.is_float() && planner.is_unused(function, inst);
            let atomic = Atomic { op, ty, space, scope: access.sync.scope, flags, is_unused };
            if planner.target.has_atomic(atomic) { Plan::AsItIs } else { Plan::Loop }
        }
        _ => Plan::AsItIs,
    }
}

#[inline]
pub(super) fn is_lacking(function: &Function, planner: &Planner, inst: Value) -> bool {
    function.op(inst).access().is_some_and(Access::is_atomic) && plan(function, planner, inst) != Plan::AsItIs
}

/// Emits the code for `inst`, and returns the value that replaces it, if one does.
pub(super) fn expand(cursor: &mut Cursor, planner: &Planner, inst: Value) -> Result<Option<Value>> {
    let op = cursor.function.op(inst);
    match (plan(cursor.function, planner, inst), op) {
        (Plan::Plain, Op::Load(access) | Op::Store(access)) => {
            let plain = if op == Op::Load(access) { Op::Load } else { Op::Store };
            cursor.function.inst_mut(inst).op = plain(Access::plain(access.align));
        }
        (Plan::Plain, _) => return Ok(Some(plain(cursor, inst, cursor.function.operand(inst, 0)))),
        (Plan::TestForPrivate, _) => return test_for_private(cursor, planner, inst).map(Some),
        (Plan::Loop, Op::AtomicRmw(op, access)) => return update_loop(cursor, inst, op, access).map(Some),
        (Plan::Loop, Op::CmpXchg(access, failure)) => {
            return exchange_loop(cursor, inst, access, failure).map(Some);
        }
        _ => {}
    }
    cursor.keep(inst);
    Ok(None)
}

fn test_for_private(cursor: &mut Cursor, planner: &Planner, inst: Value) -> Result<Value> {
    let function = &mut *cursor.function;
    // The uses are found before the copy is made, which has none yet and would pass for unused.
    planner.is_unused(function, inst);
    let (record, operands) = (*function.inst(inst), function.operands(inst).to_vec());
    let shared = function.create(record.op, record.ty, record.flags | Flags::NOT_PRIVATE, &operands);
    let [if_private, if_shared, after] = [(); 3].map(|()| function.add_block());
    let is_private = cursor.emit(Op::Intrinsic(Intrinsic::IsPrivate), Type::I1, &operands[..1]);
    cursor.branch(is_private, if_private, if_shared);

    cursor.block = if_private;
    let address = cursor.emit(Op::AddrSpaceCast, Type::PRIVATE_PTR, &operands[..1]);
    let private = (plain(cursor, inst, address), if_private);
    cursor.block = if_shared;
    let shared = (expand(cursor, planner, shared)?.unwrap_or(shared), cursor.block);
    cursor.block = after;
    let result = cursor.emit(Op::Phi, record.ty, &[]);
    for (value, block) in [private, shared] {
        jump(cursor.function, block, after);
        cursor.function.add_incoming(result, block, value);
    }
    Ok(result)
}

/// An `atomicrmw` or a `cmpxchg` as a load and a store.
fn plain(cursor: &mut Cursor, inst: Value, address: Value) -> Value {
    let (record, operand) = (*cursor.function.inst(inst), cursor.function.operand(inst, 1));
    let access = Access::plain(record.op.access().map_or(Align::ONE, |access| access.align));
    let flags = record.flags & Flags::VOLATILE;
    let old = cursor.emit_with(Op::Load(access), cursor.function.ty(operand), flags, &[address]);
    let (new, result) = if let Op::AtomicRmw(op, _) = record.op {
        (updated(cursor, op, old, operand), old)
    } else {
        let is_equal = cursor.compare(IntCmp::Eq, old, operand);
        (
            cursor.select(is_equal, cursor.function.operand(inst, 2), old),
            pair(cursor, record.ty, old, is_equal),
        )
    };
    cursor.emit_with(Op::Store(access), Type::VOID, flags, &[new, address]);
    result
}

fn pair(cursor: &mut Cursor, ty: Type, first: Value, second: Value) -> Value {
    let empty = cursor.function.poison(ty);
    let half = cursor.emit(Op::InsertValue(0), ty, &[empty, first]);
    cursor.emit(Op::InsertValue(1), ty, &[half, second])
}

/// What `op` stores.
pub(crate) fn updated(cursor: &mut Cursor, op: RmwOp, old: Value, x: Value) -> Value {
    let simple = match op {
        RmwOp::Xchg => return x,
        RmwOp::Add => Op::Add,
        RmwOp::Sub => Op::Sub,
        RmwOp::And => Op::And,
        RmwOp::Or => Op::Or,
        RmwOp::Xor => Op::Xor,
        RmwOp::SMax => Op::Intrinsic(Intrinsic::SMax),
        RmwOp::SMin => Op::Intrinsic(Intrinsic::SMin),
        RmwOp::UMax => Op::Intrinsic(Intrinsic::UMax),
        RmwOp::UMin => Op::Intrinsic(Intrinsic::UMin),
        RmwOp::FAdd => Op::FAdd,
        RmwOp::FSub => Op::FSub,
        RmwOp::FMax => Op::Intrinsic(Intrinsic::MaxNum),
        RmwOp::FMin => Op::Intrinsic(Intrinsic::MinNum),
        RmwOp::FMaximum => Op::Intrinsic(Intrinsic::Maximum),
        RmwOp::FMinimum => Op::Intrinsic(Intrinsic::Minimum),
        RmwOp::USubSat => Op::Intrinsic(Intrinsic::USubSat),
        RmwOp::Nand => {
            let both = cursor.binary(Op::And, old, x);
            return cursor.not(both);
        }
        RmwOp::UIncWrap => {
            let (wraps, next) = (cursor.compare(IntCmp::Uge, old, x), cursor.binary_const(Op::Add, old, 1));
            let zero = cursor.function.const_zero(cursor.function.ty(old));
            return cursor.select(wraps, zero, next);
        }
        RmwOp::UDecWrap => {
            // Zero wraps round to the largest value, so both cases that give `x` are a minimum.
            let previous = cursor.binary_const(Op::Sub, old, 1);
            return binary(cursor, Op::Intrinsic(Intrinsic::UMin), previous, x);
        }
        RmwOp::USubCond => {
            let (fits, difference) = (cursor.compare(IntCmp::Uge, old, x), cursor.binary(Op::Sub, old, x));
            return cursor.select(fits, difference, old);
        }
    };
    binary(cursor, simple, old, x)
}

/// `x op y`. What is made here is not visited again, so an intrinsic on wide integers is expanded at once.
fn binary(cursor: &mut Cursor, op: Op, x: Value, y: Value) -> Value {
    let ty = cursor.function.ty(x);
    if has_wide_lanes(ty) { scalar(cursor, op, ty, Flags::empty(), &[x, y]) } else { cursor.binary(op, x, y) }
}

/// A loop around a compare-and-swap of the word that holds a value.
struct WordLoop {
    /// The type of the value.
    field: Type,
    address: Value,
    /// For a value narrower than the word, its first bit and the mask of all other bits.
    part: Option<(Value, Value)>,
    access: Access,
    flags: Flags,
    /// What the word is thought to hold in this iteration.
    guess: Value,
}

impl WordLoop {
    /// Leaves `cursor` inside the loop.
    fn open(cursor: &mut Cursor, inst: Value, access: Access) -> Result<Self> {
        let (mut address, flags) =
            (cursor.function.operand(inst, 0), cursor.function.flags(inst) - Flags::WEAK);
        let field = cursor.function.ty(cursor.function.operand(inst, 1));
        if !matches!(field.bits(), 8 | 16 | 32 | 64) || access.align.bytes() * 8 < field.bits().into() {
            let align = access.align.bytes();
            return Err(Error::unsupported(format!(
                "no instruction does an atomic on `{field}` with `align {align}`"
            )));
        }
        let word = Type::int(field.bits().max(32));
        let part = (field.bits() < 32).then(|| {
            let mut shift = cursor.function.const_zero(word);
            if access.align.bytes() < 4 {
                let bits = cursor.emit(Op::PtrToInt, cursor.function.ty(address).index_type(), &[address]);
                let byte = cursor.binary_const(Op::And, bits, 3);
                let zero = cursor.function.const_zero(cursor.function.ty(byte));
                let back = cursor.binary(Op::Sub, zero, byte);
                address = cursor.offset_by(address, back);
                let byte = cursor.resize(byte, word);
                shift = cursor.binary_const(Op::Shl, byte, 3);
            }
            let ones = cursor.function.const_int(word, (1 << field.bits()) - 1);
            let mask = cursor.binary(Op::Shl, ones, shift);
            (shift, cursor.not(mask))
        });
        let access = Access { align: access.align.max(Align::from_log2(2)), ..access };
        let load = Op::Load(Access { ordering: Some(Ordering::Relaxed), ..access });
        let first = cursor.emit_with(load, word, flags & Flags::VOLATILE, &[address]);
        let before = cursor.start_block();
        let guess = cursor.emit(Op::Phi, word, &[]);
        cursor.function.add_incoming(guess, before, first);
        Ok(Self { field, address, part, access, flags, guess })
    }

    /// The value inside `word`.
    fn extract(&self, cursor: &mut Cursor, mut word: Value) -> Value {
        if let Some((shift, _)) = self.part {
            let low = cursor.binary(Op::LShr, word, shift);
            word = cursor.resize(low, Type::int(self.field.bits()));
        }
        cursor.reinterpret(word, self.field)
    }

    /// The guess with `value` inside it.
    fn insert(&self, cursor: &mut Cursor, value: Value) -> Value {
        let bits = cursor.reinterpret(value, Type::int(self.field.bits()));
        let Some((shift, others)) = self.part else { return bits };
        let wide = cursor.resize(bits, Type::I32);
        let (placed, kept) =
            (cursor.binary(Op::Shl, wide, shift), cursor.binary(Op::And, self.guess, others));
        cursor.binary(Op::Or, kept, placed)
    }

    /// The word that was found, which is the next guess, and whether it was replaced.
    fn swap(&self, cursor: &mut Cursor, expected: Value, new: Value, failure: Ordering) -> (Value, Value) {
        let word = cursor.function.ty(self.guess);
        let ty = if word == Type::I32 { Type::CMPXCHG_I32 } else { Type::CMPXCHG_I64 };
        let both = cursor.emit_with(
            Op::CmpXchg(self.access, failure),
            ty,
            self.flags,
            &[self.address, expected, new],
        );
        let found = cursor.emit(Op::ExtractValue(0), word, &[both]);
        cursor.function.add_incoming(self.guess, cursor.block, found);
        (found, cursor.emit(Op::ExtractValue(1), Type::I1, &[both]))
    }

    fn close(&self, cursor: &mut Cursor, is_done: Value) {
        let after = cursor.function.add_block();
        cursor.branch(is_done, after, cursor.block);
        cursor.block = after;
    }
}

fn update_loop(cursor: &mut Cursor, inst: Value, op: RmwOp, access: Access) -> Result<Value> {
    let failure = match access.ordering {
        Some(Ordering::SeqCst) => Ordering::SeqCst,
        Some(ordering) if ordering.acquires() => Ordering::Acquire,
        _ => Ordering::Relaxed,
    };
    let word = WordLoop::open(cursor, inst, access)?;
    let old = word.extract(cursor, word.guess);
    let new = updated(cursor, op, old, cursor.function.operand(inst, 1));
    let new = word.insert(cursor, new);
    let (found, replaced) = word.swap(cursor, word.guess, new, failure);
    word.close(cursor, replaced);
    Ok(word.extract(cursor, found))
}

/// A narrow `cmpxchg` tries again for as long as the guess at the rest of its word is wrong.
fn exchange_loop(cursor: &mut Cursor, inst: Value, access: Access, failure: Ordering) -> Result<Value> {
    let word = WordLoop::open(cursor, inst, access)?;
    let [expected, new] = [1, 2].map(|index| word.insert(cursor, cursor.function.operand(inst, index)));
    let (found, replaced) = word.swap(cursor, expected, new, failure);
    let old = word.extract(cursor, found);
    let guessed = word.insert(cursor, old);
    let is_done = cursor.compare(IntCmp::Eq, guessed, found);
    word.close(cursor, is_done);
    Ok(pair(cursor, cursor.function.ty(inst), old, replaced))
}
