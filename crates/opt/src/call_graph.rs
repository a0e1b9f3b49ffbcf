//! Which functions of a module call which, which calls are inlined, and which functions need code.
//!
//! All of it is decided before any function is compiled, so that each can be compiled by itself.

use cranelift_entity::{EntityRef, SecondaryMap};
use wavelift_flow::{Cfg, Components, Graph, Lists};
use wavelift_ir::{
    AddressSpace, Constant, Flags, FuncId, Function, Initializer, InlineHint, Linkage, Module, Op, Param,
    Symbol, Value,
};

/// A function of at most this many instructions costs little more than a call, and is always inlined.
const TINY: u64 = 64;
/// One of more than this many, or twice as many with `inlinehint`, is inlined only if that moves its one copy.
const LARGE: u64 = 600;
/// The same for one that may be handed a stack slot, which a call would keep out of registers.
const LARGE_WITH_SLOTS: u64 = 2000;
/// The most instructions that the copies of one function may add to a module.
const MOST_ADDED: u64 = 20_000;

#[derive(Clone, Copy, Default)]
struct Node {
    /// Whether it can run, in a copy or by itself.
    is_reached: bool,
    is_address_taken: bool,
    /// Whether it needs a symbol of its own.
    is_kept: bool,
    /// Whether it lies on a cycle of direct calls.
    is_recursive: bool,
    is_inlined: bool,
    calls_indirectly: bool,
    has_dynamic_alloca: bool,
    call_sites: u32,
    /// Its instructions, with those that are inlined into it.
    size: u64,
}

/// The calls of a module.
#[derive(Default)]
pub struct CallGraph {
    nodes: SecondaryMap<FuncId, Node>,
    /// The callee and the flags of each direct call in each function.
    calls: Lists<(FuncId, Flags)>,
    /// The functions whose addresses each function takes.
    addresses: Lists<FuncId>,
    components: Lists<FuncId>,
}

impl Graph for CallGraph {
    type Node = FuncId;

    fn node_count(&self) -> usize {
        self.calls.len()
    }

    fn entry(&self) -> FuncId {
        FuncId::new(0)
    }

    fn successors(&self, caller: FuncId) -> impl Iterator<Item = FuncId> {
        self.callees(caller)
    }
}

/// Whether a call can be replaced by the body of `callee`.
fn has_inlinable_body(callee: &Function) -> bool {
    !callee.is_declaration() && callee.call_conv.is_callable()
}

impl CallGraph {
    /// Analyses `module`.
    pub fn new(module: &Module) -> Self {
        let mut graph = Self::default();
        module.functions.iter().for_each(|(id, function)| graph.scan(id, function));
        graph.find_reached(module);
        let reached: Vec<_> = module.functions.keys().filter(|&id| graph.nodes[id].is_reached).collect();
        if graph.nodes.values().any(|node| node.call_sites > 0) {
            graph.choose_inlined(module, reached);
            graph.keep_called(module);
        } else {
            reached.into_iter().for_each(|id| graph.components.push([id]));
        }
        graph
    }

    /// The functions that `caller` calls by name, once for each call, whether or not it is inlined.
    pub fn callees(&self, caller: FuncId) -> impl Iterator<Item = FuncId> + Clone {
        self.calls.get(caller.index()).iter().map(|&(callee, _)| callee)
    }

    /// The functions that can run, in sets that call each other by name, each after the sets that it calls.
    pub fn components(&self) -> impl DoubleEndedIterator<Item = &[FuncId]> {
        self.components.iter()
    }

    /// The functions whose code, or a copy of it, may run during a call that `entry` makes.
    pub fn run_by_calls_from(&self, module: &Module, entry: FuncId) -> Vec<FuncId> {
        let mut seen = SecondaryMap::<FuncId, [bool; 2]>::new();
        let (mut pending, mut found) = (vec![(entry, false)], Vec::new());
        let (mut has_pointer_call, mut has_outside_call) = (false, false);
        while let Some((id, is_called)) = pending.pop() {
            if std::mem::replace(&mut seen[id][usize::from(is_called)], true) {
                continue;
            }
            found.extend(is_called.then_some(id));
            let calls = self.calls.get(id.index()).iter();
            pending.extend(
                calls.map(|&(callee, flags)| (callee, is_called || !self.inlines(module, callee, flags))),
            );
            // Another module's code may call back by name, or through a pointer that it was given.
            let is_outside = module.functions[id].is_declaration() && !has_outside_call;
            if is_outside || self.nodes[id].calls_indirectly && !has_pointer_call {
                (has_pointer_call, has_outside_call) = (true, has_outside_call || is_outside);
                let targets = module.functions.iter().filter(|&(other, function)| {
                    let is_exported = !function.linkage.is_local() && self.is_compiled(module, other);
                    function.call_conv.is_callable()
                        && (self.is_address_taken(other) || is_outside && is_exported)
                });
                pending.extend(targets.map(|(other, _)| (other, true)));
            }
        }
        found
    }

    /// Whether `caller` itself calls through a pointer.
    pub fn calls_indirectly(&self, caller: FuncId) -> bool {
        self.nodes[caller].calls_indirectly
    }

    /// Whether `function` lies on a cycle of calls by name.
    pub fn is_recursive(&self, function: FuncId) -> bool {
        self.nodes[function].is_recursive
    }

    /// Whether anything in the module can make a pointer to `function`.
    pub fn is_address_taken(&self, function: FuncId) -> bool {
        self.nodes[function].is_address_taken
    }

    /// Whether `function` has code of its own: it is an entry point, or exported, or it is still referred to
    /// after inlining.
    pub fn is_compiled(&self, module: &Module, function: FuncId) -> bool {
        let source = &module.functions[function];
        self.nodes[function].is_kept
            && !source.is_declaration()
            && source.linkage != Linkage::AvailableExternally
    }

    /// The instructions of `function`, with those that are inlined into it.
    pub(crate) fn size(&self, function: FuncId) -> u64 {
        self.nodes[function].size
    }

    /// Whether a call of `callee` with these flags is inlined.
    pub(crate) fn inlines(&self, module: &Module, callee: FuncId, flags: Flags) -> bool {
        let node = self.nodes[callee];
        let is_forced = flags.contains(Flags::ALWAYS_INLINE)
            && !node.is_recursive
            && has_inlinable_body(&module.functions[callee]);
        is_forced || node.is_inlined && !flags.contains(Flags::NO_INLINE)
    }

    fn scan(&mut self, id: FuncId, function: &Function) {
        let node = &mut self.nodes[id];
        let matters = |&value: &Value| match function.op(value) {
            Op::Alloca { .. } => !function.operands(value).is_empty(),
            op => matches!(op, Op::Call(_) | Op::CallIndirect(_)),
        };
        // Most functions never had such a value, and need no walk to see whether it is still in a block.
        let blocks = function.unusual_values().any(|value| matters(&value)).then(|| function.blocks());
        let insts = blocks.into_iter().flatten().flat_map(|block| function.insts(block)).copied();
        self.calls.push(insts.filter(matters).filter_map(|inst| {
            match function.op(inst) {
                Op::Call(callee) => return Some((callee, function.flags(inst))),
                Op::CallIndirect(_) => node.calls_indirectly = true,
                Op::Alloca { .. } => node.has_dynamic_alloca = true,
                _ => {}
            }
            None
        }));
        self.addresses.push(function.constants().filter_map(|constant| match constant {
            Constant::Function(id) => Some(id),
            _ => None,
        }));
    }

    fn find_reached(&mut self, module: &Module) {
        let mut pending = Vec::new();
        for (id, function) in &module.functions {
            if function.call_conv.is_entry() || !function.linkage.is_discardable() {
                self.nodes[id].is_kept = true;
                pending.push(id);
            }
        }
        for symbol in module.pinned_symbols() {
            if let Symbol::Function(id) = symbol {
                self.nodes[id].take_address();
                pending.push(id);
            }
        }
        for global in module.globals.values() {
            let Initializer::Data { relocations, .. } = &global.initializer else { continue };
            for relocation in relocations {
                if let Symbol::Function(id) = relocation.symbol {
                    self.nodes[id].take_address();
                    pending.push(id);
                }
            }
        }
        while let Some(id) = pending.pop() {
            if std::mem::replace(&mut self.nodes[id].is_reached, true) {
                continue;
            }
            for &(callee, _) in self.calls.get(id.index()) {
                self.nodes[callee].call_sites += 1;
                pending.push(callee);
            }
            for &other in self.addresses.get(id.index()) {
                self.nodes[other].take_address();
                pending.push(other);
            }
        }
    }

    /// Goes from callees to callers, so that a function's size includes what is inlined into it.
    fn choose_inlined(&mut self, module: &Module, reached: Vec<FuncId>) {
        let (mut cfg, mut components) = (Cfg::default(), Components::default());
        cfg.compute(self);
        components.compute(&cfg, &reached);
        components.iter().for_each(|members| self.components.push(members.iter().copied()));
        components.cycles(&cfg).flatten().for_each(|&id| self.nodes[id].is_recursive = true);

        for &id in components.iter().flatten() {
            let function = &module.functions[id];
            let copied =
                self.calls.get(id.index()).iter().filter(|call| self.inlines(module, call.0, call.1));
            let own = function.instruction_count() as u64;
            self.nodes[id].size =
                copied.fold(own, |size, &(callee, _)| size.saturating_add(self.size(callee)));
            self.nodes[id].is_inlined = self.nodes[id].is_worth_inlining(function);
        }

        // Only `alwaysinline` gets a recursive function this far, and a cycle of those would never end.
        let is_doubtful = |&id: &FuncId| self.nodes[id].is_recursive && self.nodes[id].is_inlined;
        let doubtful: Vec<_> = reached.into_iter().filter(is_doubtful).collect();
        components.compute(&cfg, &doubtful);
        components.cycles(&cfg).flatten().for_each(|&id| self.nodes[id].is_inlined = false);
    }

    fn keep_called(&mut self, module: &Module) {
        for (caller, calls) in module.functions.keys().zip(self.calls.iter()) {
            for &(callee, flags) in calls {
                if self.nodes[caller].is_reached && !self.inlines(module, callee, flags) {
                    self.nodes[callee].is_kept = true;
                }
            }
        }
    }
}

impl Node {
    fn take_address(&mut self) {
        (self.is_address_taken, self.is_kept) = (true, true);
    }

    fn is_worth_inlining(self, function: &Function) -> bool {
        let size = self.size;
        let added_copies = u64::from(self.call_sites).saturating_sub((!self.is_kept).into());
        let may_take_slot = |param: &Param| {
            matches!(param.ty.address_space(), Some(AddressSpace::PRIVATE | AddressSpace::FLAT))
        };
        let usual = if function.params.iter().any(may_take_slot) { LARGE_WITH_SLOTS } else { LARGE };
        let large = match function.attributes.inline {
            _ if !has_inlinable_body(function) => return false,
            InlineHint::Never => return false,
            InlineHint::Always => return true,
            InlineHint::Prefer => 2 * usual,
            InlineHint::None => usual,
        };
        // Only a return frees a dynamic `alloca`.
        let must_be_called =
            self.is_recursive || self.has_dynamic_alloca || function.linkage.is_replaceable();
        !must_be_called
            && (size <= TINY
                || added_copies == 0
                || size <= large && size.saturating_mul(added_copies) <= MOST_ADDED)
    }
}
