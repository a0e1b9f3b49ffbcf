//! What each family of processors does to its caches to make an access coherent.

use wavelift_isa::{Cache, Features, Opcode, Os, Scope, Target};

/// One entry each for workgroup, agent and system scope.
pub(super) type ByScope<T> = [T; 3];
/// Instructions that act on whole caches, with their cache bits.
pub(super) type CacheOps = &'static [(Opcode, Cache)];

/// The cache handling of a family. On RDNA, the workgroup entries are for WGP mode.
pub(super) struct Policy {
    pub atomic_load: ByScope<Cache>,
    pub atomic_store: ByScope<Cache>,
    pub read_modify_write: ByScope<Cache>,
    /// For a load, then a store.
    pub volatile: [Cache; 2],
    /// For a load, then a store.
    pub nontemporal: [Cache; 2],
    /// What an acquire ends with.
    pub invalidate: ByScope<CacheOps>,
    /// What a release starts with.
    pub write_back: ByScope<CacheOps>,
}

const NONE: Cache = Cache::NONE;
const GLC: Cache = Cache::GLC;
const GLC_DLC: Cache = GLC.union(Cache::DLC);
const GLC_SLC: Cache = GLC.union(Cache::SLC);

const GFX6: Policy = Policy {
    atomic_load: [NONE, GLC, GLC],
    atomic_store: [NONE; 3],
    read_modify_write: [NONE; 3],
    volatile: [GLC, NONE],
    nontemporal: [GLC_SLC; 2],
    invalidate: [&[], &[(Opcode::BUFFER_WBINVL1, NONE)], &[(Opcode::BUFFER_WBINVL1, NONE)]],
    write_back: [&[]; 3],
};

const VOLATILE_L1: (Opcode, Cache) = (Opcode::BUFFER_WBINVL1_VOL, NONE);
const GFX7: Policy = Policy { invalidate: [&[], &[VOLATILE_L1], &[VOLATILE_L1]], ..GFX6 };

const CDNA2: Policy = Policy {
    invalidate: [&[], &[VOLATILE_L1], &[(Opcode::BUFFER_INVL2, NONE), VOLATILE_L1]],
    write_back: [&[], &[], &[(Opcode::BUFFER_WBL2, NONE)]],
    ..GFX6
};

const SC1: Cache = Cache::SC1;
const SC0_SC1: Cache = Cache::SC0.union(SC1);
const CDNA3: Policy = Policy {
    atomic_load: [Cache::SC0, SC1, SC0_SC1],
    atomic_store: [Cache::SC0, SC1, SC0_SC1],
    read_modify_write: [NONE, NONE, SC1],
    volatile: [SC0_SC1; 2],
    nontemporal: [Cache::NT; 2],
    invalidate: [&[], &[(Opcode::BUFFER_INV, SC1)], &[(Opcode::BUFFER_INV, SC0_SC1)]],
    write_back: [&[], &[(Opcode::BUFFER_WBL2, SC1)], &[(Opcode::BUFFER_WBL2, SC0_SC1)]],
};

const GL0: (Opcode, Cache) = (Opcode::BUFFER_GL0_INV, NONE);
const GL1: (Opcode, Cache) = (Opcode::BUFFER_GL1_INV, NONE);
const GFX10: Policy = Policy {
    atomic_load: [GLC, GLC_DLC, GLC_DLC],
    volatile: [GLC_DLC, NONE],
    nontemporal: [Cache::SLC, GLC_SLC],
    invalidate: [&[GL0], &[GL1, GL0], &[GL1, GL0]],
    ..GFX6
};

const GFX11: Policy = Policy {
    atomic_load: [GLC; 3],
    volatile: [GLC_DLC, Cache::DLC],
    nontemporal: [Cache::SLC.union(Cache::DLC), GLC_SLC.union(Cache::DLC)],
    ..GFX10
};

const ENGINE: Cache = Cache::from_scope(Scope::Se);
const DEVICE: Cache = Cache::from_scope(Scope::Device);
const SYSTEM: Cache = Cache::from_scope(Scope::System);
const GFX12: Policy = Policy {
    atomic_load: [ENGINE, DEVICE, SYSTEM],
    atomic_store: [ENGINE, DEVICE, SYSTEM],
    read_modify_write: [ENGINE, DEVICE, SYSTEM],
    volatile: [SYSTEM; 2],
    nontemporal: [Cache::TH_NT; 2],
    invalidate: [
        &[(Opcode::GLOBAL_INV, ENGINE)],
        &[(Opcode::GLOBAL_INV, DEVICE)],
        &[(Opcode::GLOBAL_INV, SYSTEM)],
    ],
    write_back: [&[], &[], &[(Opcode::GLOBAL_WB, SYSTEM)]],
};

/// The first row whose features a target has is its policy.
const POLICIES: [(Features, &Policy); 5] = [
    (Features::GFX12_PLUS, &GFX12),
    (Features::GFX11_PLUS, &GFX11),
    (Features::GFX10_PLUS, &GFX10),
    (Features::CDNA3_PLUS, &CDNA3),
    (Features::CDNA2_PLUS, &CDNA2),
];

impl Policy {
    pub(super) fn of(target: &Target) -> &'static Self {
        // Graphics drivers do not mark memory as volatile, so there the whole of L1 must go.
        let marks_volatile =
            target.has(Features::GFX7_PLUS) && !matches!(target.os(), Os::AmdPal | Os::Mesa3d);
        let oldest = if marks_volatile { &GFX7 } else { &GFX6 };
        POLICIES.iter().find(|(features, _)| target.has(*features)).map_or(oldest, |&(_, policy)| policy)
    }
}
