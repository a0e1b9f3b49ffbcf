//! The memory model: the cache bits, waits, invalidates and write-backs that give an access its ordering.
//!
//! The sequences are those of the "Memory Model" tables in LLVM's AMDGPU guide, so that code from either
//! compiler synchronises with the other's. The waits name every counter that could matter, and the wait pass
//! drops those that are idle.

mod caches;
#[cfg(test)]
mod tests;

use wavelift_ir::{AddressSpace, Ordering, Scope, SyncScope};
use wavelift_isa::{
    Cache, Code, Features, Flags, Format, Inst, ModifierFlags, Opcode, Operand, Target, Unit,
};

use super::waits::{Counter, Wait};
use caches::{ByScope, CacheOps, Policy};

/// The barrier of the whole workgroup on gfx12: -1.
const WORKGROUP_BARRIER: u32 = u32::MAX;

/// What the IR says about one load, store or atomic.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemoryAccess {
    /// The address space of the pointer.
    pub space: AddressSpace,
    /// The ordering, if the access is atomic.
    pub ordering: Option<Ordering>,
    /// The ordering of a compare-and-swap that fails.
    pub failure_ordering: Option<Ordering>,
    /// Who the access synchronises with, if it is atomic.
    pub sync: SyncScope,
    /// Whether it is volatile.
    pub volatile: bool,
    /// Whether its data is unlikely to be used again.
    pub nontemporal: bool,
}

impl MemoryAccess {
    /// An ordinary access to `space`.
    pub const fn plain(space: AddressSpace) -> Self {
        let sync = SyncScope::SYSTEM;
        Self { space, ordering: None, failure_ordering: None, sync, volatile: false, nontemporal: false }
    }
}

bitflags::bitflags! {
    /// The kinds of memory that are kept coherent in different ways.
    #[derive(Clone, Copy, PartialEq, Eq)]
    struct Memories: u8 {
        const GLOBAL = 1 << 0;
        const SCRATCH = 1 << 1;
        const LDS = 1 << 2;
        const GDS = 1 << 3;
    }
}

impl Memories {
    const CACHED: Self = Self::GLOBAL.union(Self::SCRATCH);

    /// What `space` reaches, and the widest scope that can see any of that.
    const fn behind(space: AddressSpace) -> (Self, Scope) {
        match space {
            AddressSpace::FLAT => (Self::CACHED.union(Self::LDS), Scope::System),
            AddressSpace::PRIVATE => (Self::SCRATCH, Scope::WorkItem),
            AddressSpace::LOCAL => (Self::LDS, Scope::Workgroup),
            AddressSpace::REGION => (Self::GDS, Scope::Agent),
            _ => (Self::GLOBAL, Scope::System),
        }
    }
}

/// Adds the memory instruction `inst` to `code`, with all that `access` asks for.
///
/// Ordinary accesses should come this way too: it notes which flat instructions cannot reach LDS.
pub fn push_access(target: &Target, code: &mut Code, mut inst: Inst, access: &MemoryAccess) {
    if inst.info().format == Format::Flat
        && access.space != AddressSpace::FLAT
        && target.has(Features::BEFORE_GFX9)
    {
        inst.modifiers.flags |= ModifierFlags::GLOBAL_ONLY;
    }
    match access.ordering {
        Some(Ordering::Unordered) => code.push(inst),
        Some(ordering) => push_atomic(target, code, inst, access, ordering),
        None if (access.volatile || access.nontemporal) && inst.info().unit() == Unit::Vmem => {
            push_hinted(target, code, inst, access);
        }
        None => push_plain(target, code, inst),
    }
}

/// Adds a fence to `code`.
pub fn push_fence(target: &Target, code: &mut Code, ordering: Ordering, sync: SyncScope) {
    let order = Order::new(target, sync, Memories::all());
    if ordering.releases() {
        push_cache_ops(code, order.cache_ops(&order.policy.write_back));
    }
    if ordering.releases() || ordering.acquires() {
        order.wait(code, order.ordered, &[Counter::Load, Counter::Store], ordering.releases());
    }
    if ordering.acquires() {
        push_cache_ops(code, order.cache_ops(&order.policy.invalidate));
    }
}

/// Adds a wait for the scalar loads in flight, which vector stores could otherwise overtake.
pub fn push_scalar_load_wait(target: &Target, code: &mut Code) {
    push_wait(target, code, [Counter::Scalar]);
}

/// Adds a barrier for the waves of a workgroup. It orders no memory: fences do.
pub fn push_barrier(target: &Target, code: &mut Code) {
    if target.has(Features::GFX12_PLUS) {
        code.push(Inst::new(Opcode::S_BARRIER_SIGNAL, &[Operand::Imm(WORKGROUP_BARRIER.into())]));
        code.push(Inst::new(Opcode::S_BARRIER_WAIT, &[Operand::Imm((WORKGROUP_BARRIER as u16).into())]));
    } else {
        code.push(Inst::new(Opcode::S_BARRIER, &[]));
    }
}

/// An access that orders nothing. On gfx12 a store at system scope must still follow all earlier accesses.
fn push_plain(target: &Target, code: &mut Code, inst: Inst) {
    if inst.modifiers.cache.scope() == wavelift_isa::Scope::System && !inst.info().has(Flags::LOAD) {
        push_wait(target, code, [Counter::Load, Counter::Scalar, Counter::Store]);
    }
    code.push(inst);
}

/// A volatile or nontemporal access to cached memory.
fn push_hinted(target: &Target, code: &mut Code, mut inst: Inst, access: &MemoryAccess) {
    if inst.info().has(Flags::ATOMIC) {
        return code.push(inst);
    }
    let (policy, stores) = (Policy::of(target), inst.info().has(Flags::STORE));
    let has_scopes = target.has(Features::GFX12_PLUS);
    // Before gfx12 the two hints share bits, and volatile wins.
    if access.nontemporal && (has_scopes || !access.volatile) {
        inst.modifiers.cache = inst.modifiers.cache | policy.nontemporal[usize::from(stores)];
    }
    if !access.volatile {
        return code.push(inst);
    }
    inst.modifiers.cache = inst.modifiers.cache | policy.volatile[usize::from(stores)];
    push_plain(target, code, inst);
    push_wait(target, code, [if stores { Counter::Store } else { Counter::Load }]);
}

fn push_atomic(target: &Target, code: &mut Code, mut inst: Inst, access: &MemoryAccess, ordering: Ordering) {
    let (reached, widest) = Memories::behind(access.space);
    let sync = SyncScope { scope: access.sync.scope.min(widest), ..access.sync };
    let either = |has: fn(Ordering) -> bool| has(ordering) || access.failure_ordering.is_some_and(has);
    let order = Order::new(target, sync, reached);
    let (loads, stores) = (inst.info().has(Flags::LOAD), inst.info().has(Flags::STORE));

    if inst.info().unit() == Unit::Vmem {
        let bits = match (loads, stores) {
            (true, true) => &order.policy.read_modify_write,
            (true, false) => &order.policy.atomic_load,
            (false, _) => &order.policy.atomic_store,
        };
        inst.modifiers.cache = inst.modifiers.cache | order.pick(bits).unwrap_or(Cache::NONE);
    }
    if either(Ordering::releases) {
        if stores {
            push_cache_ops(code, order.cache_ops(&order.policy.write_back));
        }
        order.wait(code, order.ordered, &[Counter::Load, Counter::Store], true);
    }
    code.push(inst);
    if either(Ordering::acquires) && loads {
        let counter = if inst.defs().is_empty() { Counter::Store } else { Counter::Load };
        order.wait(code, reached, &[counter], ordering.releases());
        push_cache_ops(code, order.cache_ops(&order.policy.invalidate));
    }
}

/// Synchronisation at a scope, on one target.
struct Order<'a> {
    target: &'a Target,
    policy: &'static Policy,
    sync: SyncScope,
    /// The memories whose other accesses must keep their side.
    ordered: Memories,
}

impl<'a> Order<'a> {
    fn new(target: &'a Target, sync: SyncScope, reached: Memories) -> Self {
        let ordered = if sync.one_address_space { reached } else { Memories::all() };
        Self { target, policy: Policy::of(target), sync, ordered }
    }

    /// The entry for the scope, unless everyone in it shares all the caches.
    fn pick<T: Copy>(&self, entries: &ByScope<T>) -> Option<T> {
        match self.sync.scope {
            Scope::WorkItem | Scope::Wave => None,
            Scope::Workgroup if self.target.has(Features::GFX10_PLUS) && self.target.cu_mode() => None,
            Scope::Workgroup => Some(entries[0]),
            Scope::Agent => Some(entries[1]),
            Scope::System => Some(entries[2]),
        }
    }

    fn cache_ops(&self, entries: &ByScope<CacheOps>) -> CacheOps {
        self.pick(entries).filter(|_| self.ordered.contains(Memories::GLOBAL)).unwrap_or_default()
    }

    /// Waits until the scope can see the accesses to `memories`; for cached memory, those on `counters`.
    fn wait(&self, code: &mut Code, memories: Memories, counters: &[Counter], releases: bool) {
        let (target, scope) = (self.target, self.sync.scope);
        // A compute unit keeps its own accesses in order, but an RDNA release may have to carry them further.
        let leaves_unit = target.has(Features::WGP_MODE) || target.has(Features::GFX10_PLUS) && releases;
        let cached = memories.intersects(Memories::CACHED)
            && scope >= if leaves_unit { Scope::Workgroup } else { Scope::Agent };
        // Everyone sees the accesses to a data share in one order, so they wait only for other memory's sake.
        let shared = !self.sync.one_address_space
            && (memories.contains(Memories::LDS) && scope >= Scope::Workgroup
                || memories.contains(Memories::GDS) && scope >= Scope::Agent);
        push_wait(
            target,
            code,
            counters.iter().copied().filter(|_| cached).chain(shared.then_some(Counter::Lds)),
        );
    }
}

fn push_wait(target: &Target, code: &mut Code, counters: impl IntoIterator<Item = Counter>) {
    let mut wait = Wait::NONE;
    counters.into_iter().for_each(|counter| wait.drain(target, counter));
    wait.encode(target, |inst| code.push(inst));
}

fn push_cache_ops(code: &mut Code, ops: CacheOps) {
    for &(opcode, cache) in ops {
        let mut inst = Inst::new(opcode, &[]);
        inst.modifiers.cache = cache;
        code.push(inst);
    }
}
