//! Finds the loads of global memory that nothing can have written since the kernel started.
//!
//! The scalar cache does not see vector stores, so only those loads may use it. They are marked with
//! [`Flags::NOCLOBBER`], and the flag is taken off every other load. Those whose memory is not written
//! afterwards either are also marked with [`Flags::INVARIANT`].

use cranelift_entity::EntityRef;
use wavelift_flow::{Lists, refill};
use wavelift_ir::{AddressSpace, Family, Flags, Function, Intrinsic, Module, Op, ParamFlags, Scope, Value};

use super::{Objects, Origins};
use crate::structure::Layout;

/// Seldom is more than one value in so many an access.
const USUAL_SPACING: usize = 4;

/// What an instruction does to global memory.
#[derive(Clone, Copy, Default)]
struct Change {
    /// The objects that it writes, or in which it makes the writes of other workgroups visible.
    objects: u64,
    /// Whether it also makes visible whatever the kernel writes anywhere.
    acquires: bool,
}

#[derive(Default)]
pub(crate) struct Clobbers {
    pub objects: Objects,
    /// The instructions of each block that load or that change something.
    accesses: Lists<(Value, Change)>,
    /// The objects that may have been written on the way to each block.
    reaching: Vec<u64>,
}

impl Clobbers {
    pub fn run(&mut self, module: &Module, function: &mut Function, layout: &Layout) {
        self.objects.compute(module, function, function.blocks());
        let params = function.params.iter().enumerate();
        let writable = params
            .filter(|(_, param)| !param.flags.contains(ParamFlags::READONLY))
            .fold(Objects::SHARED, |set, (index, _)| set | self.objects.of(function.param(index)));
        self.accesses.clear();
        self.accesses.reserve(function.block_count(), function.value_count() / USUAL_SPACING);
        for block in function.blocks() {
            let insts =
                function.insts(block).iter().copied().filter(|&inst| function.op(inst).may_touch_memory());
            self.accesses.push(
                insts.filter_map(|inst| Some((inst, change(function, &self.objects, writable, inst)?))),
            );
        }
        let written = self.accesses.items().iter().fold(0, |set, (_, change)| set | change.objects);
        let changed = |change: Change| change.objects | if change.acquires { written } else { 0 };

        refill(&mut self.reaching, function.block_count(), 0);
        if !function.is_kernel() {
            self.reaching[0] = Origins::ANY;
        }
        for block in function.blocks() {
            let mut dirty = self.reaching[block.index()];
            let outermost = layout.innermost(block).map(|it| layout.range(it)).filter(|it| it.depth == 1);
            if let Some(range) = outermost.filter(|range| range.header == block) {
                let insts = range.blocks().flat_map(|block| self.accesses.get(block.index()));
                dirty = insts.fold(dirty, |dirty, &(_, change)| dirty | changed(change));
            }
            for &(inst, change) in self.accesses.get(block.index()) {
                if matches!(function.op(inst), Op::Load(_)) {
                    let clean = self.is_clean(function, inst, dirty);
                    if clean && self.objects.of(function.operand(inst, 0)) & written == 0 {
                        function.inst_mut(inst).flags |= Flags::INVARIANT;
                    }
                    function.inst_mut(inst).flags.set(Flags::NOCLOBBER, clean);
                }
                dirty |= changed(change);
            }
            for successor in function.successors(block) {
                self.reaching[successor.index()] |= dirty;
            }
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

/// What `inst` does to the `writable` objects. A load always has an answer, and others may have none if it is nothing.
#[inline(always)]
fn change(function: &Function, objects: &Objects, writable: u64, inst: Value) -> Option<Change> {
    let write = |objects| Change { objects, acquires: false };
    let acquire = |objects, scope| Change {
        objects: objects | if scope > Scope::Workgroup { Objects::SHARED } else { 0 },
        acquires: true,
    };
    let through = |operand| {
        let pointer = function.operand(inst, operand);
        match function.ty(pointer).address_space() {
            Some(AddressSpace::LOCAL | AddressSpace::PRIVATE | AddressSpace::REGION) => 0,
            _ => objects.of(pointer) & writable,
        }
    };
    Some(match function.op(inst) {
        Op::Load(access) if access.is_atomic() => acquire(0, access.sync.scope),
        Op::Load(_) => write(0),
        Op::Store(_) => write(through(1)),
        Op::AtomicRmw(_, access) | Op::CmpXchg(access, _) => acquire(through(0), access.sync.scope),
        Op::Fence(_, sync) => acquire(0, sync.scope),
        Op::Intrinsic(Intrinsic::Barrier | Intrinsic::WaveBarrier) => acquire(0, Scope::Workgroup),
        Op::Intrinsic(intrinsic) => match intrinsic.info().family {
            Family::Control | Family::Graphics | Family::Modes | Family::Lds => return None,
            _ => function.memory_effect(inst).writes().then(|| write(writable))?,
        },
        Op::Assembly(number) if !function.assembly(number).clobbers_memory => return None,
        _ => function.memory_effect(inst).writes().then(|| write(writable))?,
    })
}
