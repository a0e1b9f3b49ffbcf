//! Where LDS variables go.
//!
//! A variable that a called function uses has one address in every entry point that can reach that function, so
//! no table is needed to find it. So has one that a chain function uses, in all that may come before it in a chain.
//! Each entry point puts its other variables after those.

use std::cmp::Reverse;

use cranelift_entity::SecondaryMap;
use hashbrown::{HashMap, HashSet};
use wavelift_ir::{
    AddressSpace, CallConv, Constant, Error, FuncId, Function, GlobalId, Initializer, Module, Result, Value,
};
use wavelift_opt::CallGraph;

use crate::Amdgpu;

/// The LDS variables that `function` has ever named, some perhaps more than once.
pub(super) fn variables(module: &Module, function: &Function) -> impl Iterator<Item = GlobalId> {
    function.constants().filter_map(|constant| match constant {
        Constant::Global(id, _) if module.globals[id].space == AddressSpace::LOCAL => Some(id),
        _ => None,
    })
}

/// The order in which variables are placed, which wastes little on alignment.
fn rank(module: &Module, id: GlobalId) -> impl Ord + use<> {
    (module.globals[id].is_dynamic_lds(), Reverse(module.globals[id].align), id)
}

/// The attribute that sets the first bytes aside, for code that names them by number.
const RESERVED: &str = "amdgpu-lds-size";

fn reserved_bytes(function: &Function, limit: u32) -> Result<u32> {
    let Some(range) = function.attributes.get(RESERVED) else { return Ok(0) };
    let least = range.split(',').next().and_then(|least| least.trim().parse().ok());
    least.filter(|&bytes| bytes <= limit).ok_or_else(|| {
        Error::invalid(format!("`{RESERVED}` must be a number up to {limit}, not \"{range}\""))
    })
}

/// The variables that called functions use.
#[derive(Default)]
pub(super) struct SharedLds {
    addresses: SecondaryMap<GlobalId, Option<u64>>,
    /// Those that each entry point reaches through calls.
    reached: SecondaryMap<FuncId, Vec<GlobalId>>,
}

impl SharedLds {
    pub fn new(module: &Module, calls: &CallGraph) -> Self {
        let mut shared = Self::default();
        let entered = module.functions.values().filter(|function| !function.call_conv.is_entry());
        if entered.flat_map(|function| variables(module, function)).next().is_none() {
            return shared;
        }
        let mut users = Vec::new();
        let own = |id: FuncId| variables(module, &module.functions[id]);
        let called = |id: FuncId| calls.run_by_calls_from(module, id).into_iter().flat_map(own);
        let chain = module.functions.keys().filter(|&id| module.functions[id].call_conv.is_chain());
        let mut chained: Vec<_> = chain.flat_map(|id| own(id).chain(called(id))).collect();
        chained.sort_unstable();
        chained.dedup();
        for (entry, function) in
            module.functions.iter().filter(|(_, function)| !function.call_conv.is_callable())
        {
            let mut reached: Vec<_> = called(entry).collect();
            if function.call_conv.is_chain() || function.call_conv == CallConv::Compute {
                reached.extend(&chained);
            }
            reached.sort_unstable();
            reached.dedup();
            users.extend(reached.iter().map(|&id| (id, entry)));
            shared.reached[entry] = reached;
        }
        users.retain(|&(id, _)| !module.globals[id].is_dynamic_lds());
        users.sort_by_key(|&(id, _)| rank(module, id));
        let mut groups: Vec<_> = users.chunk_by(|a, b| a.0 == b.0).collect();
        // A variable leaves a gap in the entry points that lack those before it, so the commonest go first.
        groups.sort_by_key(|group| Reverse(group.len()));
        let mut ends = SecondaryMap::<FuncId, u64>::new();
        for (entry, function) in &module.functions {
            // The entry point's own layout reports a wrong value.
            ends[entry] = reserved_bytes(function, u32::MAX).unwrap_or(0).into();
        }
        for group in groups {
            let (id, global) = (group[0].0, &module.globals[group[0].0]);
            let free = group.iter().map(|&(_, entry)| ends[entry]).max().unwrap_or(0);
            let start = global.align.round_up(free.min(u32::MAX.into()));
            group.iter().for_each(|&(_, entry)| ends[entry] = start.saturating_add(global.size));
            shared.addresses[id] = Some(start);
        }
        shared
    }

    /// The address of a variable of fixed size, unless no entry point reaches it through a call.
    pub fn address(&self, id: GlobalId) -> Option<u32> {
        self.addresses[id].map(|address| address as u32)
    }
}

/// The layout of one entry point.
#[derive(Default)]
pub(crate) struct Lds {
    addresses: HashMap<GlobalId, u32>,
    bytes: u32,
    is_dynamic: bool,
}

impl Lds {
    /// Lays out the variables of the entry point `id`, whose prepared code is `function`.
    pub(super) fn new(
        module: &Module,
        (id, function): (FuncId, &Function),
        shared: &SharedLds,
        machine: &Amdgpu,
    ) -> Result<Self> {
        let limit = machine.target.lds_bytes();
        let mut lds = Self { bytes: reserved_bytes(function, limit)?, ..Self::default() };
        // Most code uses each variable that it ever named, and early on.
        let named = variables(module, function).collect::<HashSet<_>>().len();
        for &inst in function.blocks().flat_map(|block| function.insts(block)) {
            if lds.addresses.len() == named {
                break;
            }
            lds.note_operands(module, function, inst);
        }
        let reached = &shared.reached[id];
        lds.addresses.extend(reached.iter().map(|&id| (id, 0)));
        let fixed = |id: GlobalId| shared.addresses[id].filter(|_| reached.binary_search(&id).is_ok());
        let mut order: Vec<_> = lds.addresses.iter_mut().map(|(&id, address)| (id, address)).collect();
        order.sort_by_key(|&(id, _)| (fixed(id).unwrap_or(u64::MAX), rank(module, id)));
        for (id, address) in order {
            let global = &module.globals[id];
            if !matches!(global.initializer, Initializer::Undefined | Initializer::External) {
                let message = format!("`{}` has an initial value, which LDS cannot have", global.name);
                return Err(Error::unsupported(message).at(global.position));
            }
            let start = fixed(id).unwrap_or(global.align.round_up(lds.bytes.into()));
            let end = start.saturating_add(global.size);
            if end > limit.into() {
                let processor = machine.target.processor().name();
                return Err(Error::unsupported(format!(
                    "`{}` takes the kernel past the {limit} bytes of LDS that {processor} has",
                    global.name
                )));
            }
            (*address, lds.bytes) = (start as u32, end as u32);
            lds.is_dynamic |= global.is_dynamic_lds();
        }
        Ok(lds)
    }

    /// Finds the variables that an instruction or a constant names.
    fn note_operands(&mut self, module: &Module, function: &Function, value: Value) {
        for &operand in function.operands(value) {
            match function.constant(operand) {
                Some(Constant::Global(id, _)) if module.globals[id].space == AddressSpace::LOCAL => {
                    self.addresses.insert(id, 0);
                }
                Some(Constant::Aggregate) => self.note_operands(module, function, operand),
                _ => {}
            }
        }
    }

    pub(super) fn address(&self, id: GlobalId) -> Option<u32> {
        self.addresses.get(&id).copied()
    }

    /// The size of the part that the launch does not add, which is also the address of the rest.
    pub fn bytes(&self) -> u32 {
        self.bytes
    }

    pub fn is_dynamic(&self) -> bool {
        self.is_dynamic
    }
}
