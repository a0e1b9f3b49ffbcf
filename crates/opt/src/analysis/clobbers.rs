//! Finds the loads of global memory that nothing can have written since the kernel started.
//!
//! The scalar cache does not see vector stores, so only those loads may use it. They are marked with
//! [`Flags::NOCLOBBER`], and the flag is taken off every other load. Those whose memory is not written
//! afterwards either are also marked with [`Flags::INVARIANT`].

use cranelift_entity::EntityRef;
use wavelift_flow::{Lists, refill};
use wavelift_ir::{
    AddressSpace, Family, Flags, Function, Intrinsic, MemoryEffect, Module, Op, ParamFlags, Scope, Value,
};

use super::{Objects, Origins};
use crate::structure::Layout;

#[derive(Default)]
pub(crate) struct Clobbers {
    pub objects: Objects,
    /// The instructions of each block that touch memory.
    accesses: Lists<Value>,
    /// The objects that may have been written on the way to each block.
    reaching: Vec<u64>,
    /// The objects that may be written at all.
    writable: u64,
    /// The objects that the kernel writes anywhere.
    written: u64,
}

impl Clobbers {
    pub fn run(&mut self, module: &Module, function: &mut Function, layout: &Layout) {
        let touches_memory = |&inst: &Value| function.memory_effect(inst) != MemoryEffect::None;
        self.accesses.clear();
        for block in function.blocks() {
            self.accesses.push(function.insts(block).iter().copied().filter(touches_memory));
        }
        self.objects.compute(module, function, function.blocks());
        self.summarize(function);
        refill(&mut self.reaching, function.block_count(), 0);
        if !function.is_kernel() {
            self.reaching[0] = Origins::ANY;
        }
        for block in function.blocks() {
            let mut dirty = self.reaching[block.index()];
            let outermost = layout.innermost(block).map(|it| layout.range(it)).filter(|it| it.depth == 1);
            if let Some(range) = outermost.filter(|range| range.header == block) {
                let insts = range.blocks().flat_map(|block| self.accesses.get(block.index()));
                dirty = insts.fold(dirty, |dirty, &inst| dirty | self.changed_by(function, inst));
            }
            for &inst in self.accesses.get(block.index()) {
                if matches!(function.op(inst), Op::Load(_)) {
                    let clean = self.is_clean(function, inst, dirty);
                    if clean && self.objects.of(function.operand(inst, 0)) & self.written == 0 {
                        function.inst_mut(inst).flags |= Flags::INVARIANT;
                    }
                    function.inst_mut(inst).flags.set(Flags::NOCLOBBER, clean);
                }
                dirty |= self.changed_by(function, inst);
            }
            for successor in function.successors(block) {
                self.reaching[successor.index()] |= dirty;
            }
        }
    }

    fn summarize(&mut self, function: &Function) {
        let params = function.params.iter().enumerate();
        self.writable = params
            .filter(|(_, param)| !param.flags.contains(ParamFlags::READONLY))
            .fold(Objects::SHARED, |set, (index, _)| set | self.objects.of(function.param(index)));
        // With nothing known to be written yet, an instruction that only synchronises adds no parameter.
        self.written = 0;
        self.written =
            self.accesses.items().iter().fold(0, |set, &inst| set | self.changed_by(function, inst));
    }

    /// The objects in global memory that `inst` writes, or in which it makes the writes of others visible.
    fn changed_by(&self, function: &Function, inst: Value) -> u64 {
        let acquired = |scope| self.written | if scope > Scope::Workgroup { Objects::SHARED } else { 0 };
        let through = |operand| {
            let pointer = function.operand(inst, operand);
            match function.ty(pointer).address_space() {
                Some(AddressSpace::LOCAL | AddressSpace::PRIVATE | AddressSpace::REGION) => 0,
                _ => self.objects.of(pointer) & self.writable,
            }
        };
        match function.op(inst) {
            Op::Load(access) if access.is_atomic() => acquired(access.sync.scope),
            Op::Store(_) => through(1),
            Op::AtomicRmw(_, access) | Op::CmpXchg(access, _) => through(0) | acquired(access.sync.scope),
            Op::Fence(_, sync) => acquired(sync.scope),
            Op::Intrinsic(Intrinsic::Barrier | Intrinsic::WaveBarrier) => acquired(Scope::Workgroup),
            Op::Intrinsic(intrinsic)
                if matches!(intrinsic.info().family, Family::Control | Family::Graphics | Family::Modes) =>
            {
                0
            }
            Op::Assembly(number) if !function.assembly(number).clobbers_memory => 0,
            Op::Intrinsic(intrinsic) if intrinsic.info().family == Family::Lds => 0,
            Op::Load(_) => 0,
            _ if function.memory_effect(inst).writes() => self.writable,
            _ => 0,
        }
    }

    fn is_clean(&self, function: &Function, load: Value, dirty: u64) -> bool {
        let (pointer, flags) = (function.operand(load, 0), function.flags(load));
        if flags.contains(Flags::VOLATILE) || function.op(load).access().is_some_and(|it| it.is_atomic()) {
            return false;
        }
        match function.ty(pointer).address_space() {
            Some(space) if space.is_constant() => true,
            Some(AddressSpace::GLOBAL) => {
                flags.intersects(Flags::INVARIANT | Flags::NOCLOBBER) || self.objects.of(pointer) & dirty == 0
            }
            _ => false,
        }
    }
}
