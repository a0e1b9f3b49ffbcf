//! What a function must know about the others in its module. Nothing here depends on their code.

use cranelift_entity::SecondaryMap;
use wavelift_ir::{self as ir, AddressSpace, FuncId, Intrinsic, Linkage, Module, Op};
use wavelift_isa::Features;
use wavelift_opt::CallGraph;

use super::implicit::{Implicit, Implicits};
use super::lds::{self, SharedLds};
use super::limits::least_waves;
use crate::Amdgpu;

/// How a function is called, beyond its signature.
#[derive(Clone, Copy, Default)]
pub(super) struct Interface {
    /// The implicit inputs whose registers no argument may take.
    pub reserved: Implicits,
    /// Those that it, or a function that it calls by name, is seen to read.
    pub used: Implicits,
    /// Those that it may read, and that callers therefore pass.
    pub wanted: Implicits,
    /// The waves on a SIMD that its callers may assume it to leave room for.
    pub promised_waves: u32,
    /// The waves that it does leave room for, which also suits every caller in the module.
    pub waves: u32,
}

/// The facts about a whole module, from which each of its functions is compiled by itself.
pub struct Summary {
    pub(crate) calls: CallGraph,
    pub(super) lds: SharedLds,
    interfaces: SecondaryMap<FuncId, Interface>,
    /// The interface of a function that is called through a pointer.
    unknown: Interface,
}

impl Summary {
    /// Analyses `module`.
    pub fn new(module: &Module, machine: &Amdgpu) -> Self {
        let calls = CallGraph::new(module);
        let waves = least_waves(machine, &ir::Attributes::default());
        let all = Implicits::ALL;
        let unknown =
            Interface { reserved: all, wanted: all, promised_waves: waves, waves, ..Interface::default() };
        let lds = SharedLds::new(module, &calls);
        let mut summary = Self { calls, lds, interfaces: SecondaryMap::new(), unknown };
        summary.find_inputs(module, machine);
        summary.find_waves(module, machine);
        summary
    }

    /// The calls of the module.
    pub fn calls(&self) -> &CallGraph {
        &self.calls
    }

    pub(super) fn interface(&self, function: Option<FuncId>) -> Interface {
        function.map_or(self.unknown, |id| self.interfaces[id])
    }

    /// Goes from callees to callers. The functions of a cycle need the same inputs.
    fn find_inputs(&mut self, module: &Module, machine: &Amdgpu) {
        let callable = |id: &&FuncId| module.functions[**id].call_conv.is_callable();
        let has_dynamic_lds = module.globals.values().any(ir::Global::is_dynamic_lds);
        for members in self.calls.components() {
            let (mut used, mut wanted) = (Implicits::default(), Implicits::default());
            for &id in members.iter().filter(callable) {
                let function = &module.functions[id];
                used = used | inputs_read_by(module, function, machine);
                for callee in self.calls.callees(id).map(|callee| self.interfaces[callee]) {
                    (used, wanted) = (used | callee.used, wanted | callee.wanted);
                }
                let is_opaque = function.is_declaration()
                    || function.linkage.is_replaceable()
                    || function.linkage == Linkage::AvailableExternally;
                if is_opaque || self.calls.calls_indirectly(id) {
                    wanted = Implicits::ALL;
                }
            }
            for &id in members.iter().filter(callable) {
                let function = &module.functions[id];
                let mut allowed = Implicits::allowed_by(&function.attributes) | used;
                // LLVM gives this attribute before it looks at LDS, so it promises nothing.
                if has_dynamic_lds && !function.is_declaration() && wanted.contains(Implicit::DynamicLds) {
                    allowed = allowed.with(Implicit::DynamicLds);
                }
                // A call through a pointer cannot know the attributes.
                let is_pointed_to = self.calls.is_address_taken(id) && !function.is_declaration();
                let reserved = if is_pointed_to { Implicits::ALL } else { allowed };
                let wanted = (used | wanted) & allowed;
                self.interfaces[id] = Interface { reserved, used, wanted, ..Interface::default() };
            }
        }
    }

    /// Goes from callers to callees.
    fn find_waves(&mut self, module: &Module, machine: &Amdgpu) {
        for members in self.calls.components().rev() {
            let mut waves = 1;
            for &id in members {
                let function = &module.functions[id];
                let has_unknown_callers = !function.call_conv.is_callable()
                    || !function.linkage.is_local()
                    || self.calls.is_address_taken(id);
                // The hardware does not put a graphics shader's waves in workgroups unless it is told to.
                let is_alone =
                    function.call_conv.is_graphics() && function.attributes.flat_workgroup_size.is_none();
                let own = match is_alone {
                    true => function
                        .attributes
                        .waves_per_eu
                        .map_or(1, |(least, _)| least.min(machine.target.max_waves())),
                    false => least_waves(machine, &function.attributes),
                };
                let asked = function.attributes.waves_per_eu.map_or(1, |(least, _)| least.min(own));
                // A call through a pointer cannot know the attributes.
                let is_pointed_to = function.call_conv.is_callable()
                    && self.calls.is_address_taken(id)
                    && !function.is_declaration();
                self.interfaces[id].promised_waves =
                    if is_pointed_to { self.unknown.promised_waves } else { own };
                waves =
                    waves.max(self.interfaces[id].waves).max(if has_unknown_callers { own } else { asked });
            }
            for id in members.iter().flat_map(|&id| self.calls.callees(id).chain([id])) {
                self.interfaces[id].waves = self.interfaces[id].waves.max(waves);
            }
        }
    }
}

/// The inputs that the body of `function` needs.
fn inputs_read_by(module: &Module, function: &ir::Function, machine: &Amdgpu) -> Implicits {
    let mut inputs = Implicits::default();
    if lds::variables(module, function).any(|id| module.globals[id].is_dynamic_lds()) {
        inputs = inputs.with(Implicit::DynamicLds);
    }
    let mut needs_aperture = false;
    for &inst in function.blocks().flat_map(|block| function.insts(block)) {
        let space = |index: usize| function.ty(function.operand(inst, index)).address_space();
        let mut made_flat = [None; 2];
        match function.op(inst) {
            Op::Intrinsic(Intrinsic::IsShared | Intrinsic::IsPrivate) => needs_aperture = true,
            Op::Intrinsic(Intrinsic::Trap) if machine.has(Features::BEFORE_GFX9) => {
                inputs = inputs.with(Implicit::QueuePtr);
            }
            Op::Intrinsic(intrinsic) => inputs = Implicit::of(intrinsic).map_or(inputs, |it| inputs.with(it)),
            Op::AddrSpaceCast => made_flat[0] = space(0),
            // These are expanded to code that compares or classifies flat addresses.
            Op::MemMove(..) if [0, 1].map(space).contains(&Some(AddressSpace::FLAT)) => {
                made_flat = [0, 1].map(space)
            }
            Op::AtomicRmw(..) | Op::CmpXchg(..) => needs_aperture |= space(0) == Some(AddressSpace::FLAT),
            _ => {}
        }
        needs_aperture |= made_flat.contains(&Some(AddressSpace::LOCAL));
        if made_flat.contains(&Some(AddressSpace::PRIVATE)) {
            (inputs, needs_aperture) = (inputs.with(Implicit::FlatScratch), true);
        }
    }
    if needs_aperture && machine.has(Features::BEFORE_GFX9) {
        inputs.with(Implicit::with_apertures(module))
    } else {
        inputs
    }
}
