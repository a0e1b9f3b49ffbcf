//! Accesses to memory. No two work-items race: each writes only to places of its own, except by atomics whose
//! order does not matter.

use wavelift::{AtomicOp, Atomicity, FunctionBuilder, MemoryOptions, Ordering, Scope, Type, Value};

use super::kind::Kind;
use super::{Body, INPUT_BYTES, OWN_BYTES};

/// Atomics that give the same sum in any order.
pub(super) const COMMUTING: [AtomicOp; 8] = {
    use AtomicOp::*;
    [Add, Sub, And, Or, Xor, SMax, SMin, UMax]
};
const ORDERED: [AtomicOp; 7] = {
    use AtomicOp::*;
    [Xchg, Nand, UMin, UIncWrap, UDecWrap, USubCond, USubSat]
};

/// The memory that a function can reach.
#[derive(Clone, Copy)]
pub(super) struct Places {
    /// Global memory that nothing writes.
    pub input: Value,
    /// [`OWN_BYTES`] for this work-item in global memory, in LDS and on the stack.
    pub own: [Value; 3],
    /// Eight bytes for each of the [`COMMUTING`] atomics, which all work-items share.
    pub counters: Value,
}

impl Body<'_, '_> {
    /// A place for `bytes` within the `size` bytes at `base`, and its alignment.
    fn within(&mut self, base: Value, size: u32, bytes: u32, align: u32) -> Value {
        let index = self.index((size - bytes) / align + 1);
        self.f.element(Type::I8.vector(align), base, index)
    }

    fn own_place(&mut self, bytes: u32, align: u32) -> Value {
        let mut base = self.dice.pick(&self.places.own);
        if self.has_flat && self.dice.one_in(4) {
            let other = self.dice.pick(&self.places.own);
            let [a, b] = [base, other].map(|pointer| self.f.addrspacecast(pointer, Type::FLAT_PTR));
            let condition = self.value(Kind::BOOL);
            base = self.f.select(condition, a, b);
        }
        self.within(base, OWN_BYTES, bytes, align)
    }

    fn options(&mut self, kind: Kind) -> (u32, MemoryOptions) {
        let natural = kind.bytes().next_power_of_two().min(16);
        let align = self.dice.weigh(&[(6, natural), (2, 4), (1, 2), (1, 1)]);
        let options = MemoryOptions::new().align(align);
        (align, if self.dice.one_in(12) { options.volatile() } else { options })
    }

    /// The number of accesses in a run, such as a front end makes for a struct, and their distance.
    fn run_of(&mut self, kind: Kind, align: u32) -> (u32, u32) {
        let stride = (kind.bytes() * self.dice.pick(&[1, 1, 1, 2])).next_multiple_of(align).min(OWN_BYTES);
        (self.dice.pick(&[1, 1, 2, 4, 5]).min(OWN_BYTES / stride), stride)
    }

    /// The addresses of a run, from any of them on.
    fn neighbours(&mut self, base: Value, count: u32, stride: u32) -> Vec<Value> {
        let first = self.dice.below(count);
        let address = |at: u32| {
            let offset = self.number((first + at) % count * stride);
            self.f.element(Type::I8, base, offset)
        };
        (0..count).map(address).collect()
    }

    pub(super) fn loaded(&mut self, kind: Kind) -> Value {
        let stored = kind.in_memory();
        if stored.bytes() > OWN_BYTES {
            return self.constant(kind);
        }
        let (align, options) = self.options(stored);
        let (count, stride) = self.run_of(stored, align);
        let base = if self.wants_uniform || self.dice.one_in(3) {
            self.within(self.places.input, INPUT_BYTES, count * stride, align)
        } else {
            self.own_place(count * stride, align)
        };
        let mut sum = None;
        for address in self.neighbours(base, count, stride) {
            let value = self.f.load_with(stored.ty(), address, options);
            let combine = if stored.is_float() { FunctionBuilder::fsub } else { FunctionBuilder::sub };
            sum = Some(sum.map_or(value, |sum| combine(&mut self.f, value, sum)));
        }
        self.convert(sum.expect("a run is not empty"), stored, kind)
    }

    /// An element of a small array on the stack, one of whose elements has been replaced.
    pub(super) fn looked_up(&mut self, kind: Kind) -> Value {
        let len = 2 + self.dice.below(4);
        let array = self.f.stack_slot(kind.ty(), len);
        for at in 0..=len {
            let value = self.value(kind);
            let value = self.settled(value, kind);
            let index = if at < len { self.number(at) } else { self.index(len) };
            let address = self.f.element(kind.ty(), array, index);
            self.f.store(value, address);
        }
        let index = self.index(len);
        let address = self.f.element(kind.ty(), array, index);
        self.f.load(kind.ty(), address)
    }

    pub(super) fn store(&mut self) {
        let kind = Kind::any(&mut self.dice).in_memory();
        let (align, options) = self.options(kind);
        let (count, stride) = self.run_of(kind, align);
        let base = self.own_place(count * stride, align);
        for address in self.neighbours(base, count, stride) {
            let value = self.value(kind);
            let value = self.settled(value, kind);
            self.f.store_with(value, address, options);
        }
    }

    pub(super) fn transfer(&mut self) {
        let (most, align) = (1 + self.dice.below(40), self.dice.pick(&[1, 2, 4, 4, 16]));
        let (to, len) = (self.own_place(most, align), self.index(most + 1));
        type Fill = fn(&mut FunctionBuilder<'_>, Value, Value, Value, MemoryOptions);
        let (from, copy): (_, Fill) = match self.dice.below(3) {
            0 => (self.value(Kind::int(8)), |f, to, byte, len, how| f.memset(to, byte, len, how)),
            1 => (self.own_place(most, align), |f, to, from, len, how| f.memmove(to, from, len, how)),
            _ => (self.within(self.places.input, INPUT_BYTES, most, align), |f, to, from, len, how| {
                f.memcpy(to, from, len, how);
            }),
        };
        copy(&mut self.f, to, from, len, MemoryOptions::new().align(align));
    }

    pub(super) fn atomic(&mut self) {
        let ordering =
            self.dice.pick(&[Ordering::Relaxed, Ordering::Acquire, Ordering::AcqRel, Ordering::SeqCst]);
        let atomicity =
            Atomicity::new(ordering, self.dice.pick(&[Scope::Workgroup, Scope::Agent, Scope::System]));
        let atomicity = if self.dice.one_in(3) { atomicity } else { atomicity.device_memory() };
        if self.dice.one_in(3) {
            let at = self.dice.below(COMMUTING.len() as u32);
            let index = self.number(at);
            let address = self.f.element(Type::I64, self.places.counters, index);
            self.wants_uniform = self.dice.one_in(2);
            let value = self.value(Kind::int(if at % 3 == 2 { 64 } else { 32 }));
            self.f.atomic_rmw(COMMUTING[at as usize], address, value, atomicity.device_memory());
            return;
        }
        let kind = Kind::int(self.dice.pick(&[8, 16, 32, 32, 32, 64, 64]));
        let (address, value) = (self.own_place(kind.bytes(), kind.bytes()), self.value(kind));
        let old = if self.dice.one_in(4) {
            let (there, other) = (self.f.load(kind.ty(), address), self.value(kind));
            let is_right = self.value(Kind::BOOL);
            let expected = self.f.select(is_right, there, other);
            self.f.compare_exchange(address, expected, value, atomicity).0
        } else {
            let op = self.dice.pick(&[&COMMUTING[..], &ORDERED[..]].concat());
            self.f.atomic_rmw(op, address, value, atomicity)
        };
        self.keep(old, kind);
    }
}
