//! Which accesses may touch the same memory.

use cranelift_entity::EntityRef;
use wavelift_flow::{Loop, refill};
use wavelift_ir::{AddressSpace, Flags, Function, MemoryEffect, Module, Op, Value};

use super::{Flow, Objects, Origins};

const GLOBAL: u8 = 1;
const LOCAL: u8 = 2;
const PRIVATE: u8 = 4;
const ANYWHERE: u8 = GLOBAL | LOCAL | PRIVATE;

/// A set of objects in a set of memories.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Footprint {
    objects: u64,
    memories: u8,
}

impl Footprint {
    pub const EVERYTHING: Self = Self { objects: Origins::ANY, memories: ANYWHERE };

    pub fn overlaps(self, other: Self) -> bool {
        self.objects & other.objects != 0 && self.memories & other.memories != 0
    }

    fn add(&mut self, other: Self) {
        self.objects |= other.objects;
        self.memories |= other.memories;
    }
}

#[derive(Default)]
pub(crate) struct Aliases {
    objects: Objects,
    in_loops: Vec<Footprint>,
    anywhere: Footprint,
}

impl Aliases {
    /// Needs the loops of `flow`.
    pub fn compute(&mut self, module: &Module, function: &Function, flow: &Flow) {
        self.objects.compute(module, function, flow.cfg.rpo().iter().copied());
        refill(&mut self.in_loops, flow.loops.loops().len(), Footprint::default());
        self.anywhere = Footprint::default();
        for block in function.blocks() {
            let inner = flow.loops.innermost(block);
            let mut written = inner.map_or(self.anywhere, |inner| self.written_in(inner));
            let mut writers =
                function.insts(block).iter().filter(|&&inst| function.memory_effect(inst).writes());
            while written != Footprint::EVERYTHING
                && let Some(&inst) = writers.next()
            {
                written.add(self.written_by(function, inst));
            }
            self.anywhere.add(written);
            if let Some(inner) = inner {
                self.in_loops[inner.index()] = written;
            }
        }
        for inner in flow.loops.loops().rev() {
            if let Some(outer) = flow.loops.parent(inner) {
                let written = self.in_loops[inner.index()];
                self.in_loops[outer.index()].add(written);
            }
        }
    }

    fn addressed_by(&self, function: &Function, mut pointer: Value) -> Footprint {
        let memories = match function.ty(pointer).address_space() {
            Some(AddressSpace::GLOBAL) => GLOBAL,
            Some(AddressSpace::LOCAL) => LOCAL,
            Some(AddressSpace::PRIVATE) => PRIVATE,
            Some(space) if space.is_constant() => 0,
            _ => ANYWHERE,
        };
        // An address that is newer than the analysis is at most two additions away from an older one.
        for _ in 0..2 {
            if function.op(pointer) == Op::PtrAdd {
                pointer = function.operand(pointer, 0);
            }
        }
        Footprint { objects: self.objects.of(pointer), memories }
    }

    /// The memory that `load` reads, as far as that can change.
    pub fn read_by(&self, function: &Function, load: Value) -> Footprint {
        if function.flags(load).contains(Flags::INVARIANT) {
            return Footprint::default();
        }
        self.addressed_by(function, function.operand(load, 0))
    }

    /// The memory that may be different after `inst`, which writes or orders accesses.
    pub fn written_by(&self, function: &Function, inst: Value) -> Footprint {
        match (function.op(inst), function.memory_effect(inst)) {
            (Op::Store(_), MemoryEffect::Write) => self.addressed_by(function, function.operand(inst, 1)),
            _ => Footprint::EVERYTHING,
        }
    }

    pub fn written_in(&self, inner: Loop) -> Footprint {
        self.in_loops[inner.index()]
    }

    pub fn written_anywhere(&self) -> Footprint {
        self.anywhere
    }
}
