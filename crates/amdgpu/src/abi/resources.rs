//! The registers and the stack that an entry point needs, with all that it calls.

use cranelift_entity::SecondaryMap;
use wavelift_emit::RegisterUse;
use wavelift_ir::{FuncId, Module};

use super::limits::all_registers;
use super::{Compiled, Summary};
use crate::Amdgpu;

/// What some code needs.
#[derive(Clone, Copy, Default)]
pub(crate) struct Resources {
    pub registers: RegisterUse,
    /// The bytes of stack for each lane. With `dynamic_stack`, that is only the part that is known.
    pub scratch_bytes: u32,
    pub dynamic_stack: bool,
    /// Whether it may run code that it does not name, or that the module does not have.
    pub calls_unknown: bool,
}

impl Resources {
    /// What is needed to run either.
    fn or(self, other: Self) -> Self {
        Self {
            registers: self.registers.union(other.registers),
            scratch_bytes: self.scratch_bytes.max(other.scratch_bytes),
            dynamic_stack: self.dynamic_stack || other.dynamic_stack,
            calls_unknown: self.calls_unknown || other.calls_unknown,
        }
    }

    /// What is needed to run `callee` from this code.
    fn calling(self, callee: Self) -> Self {
        Self { scratch_bytes: self.scratch_bytes.saturating_add(callee.scratch_bytes), ..self.or(callee) }
    }
}

/// Adds to the resources of each function those of its callees.
pub(crate) fn add_callees(module: &Module, summary: &Summary, machine: &Amdgpu, functions: &mut [Compiled]) {
    if functions.iter().all(|function| function.callees.is_empty()) {
        return;
    }
    let mut places = SecondaryMap::<FuncId, Option<usize>>::new();
    functions.iter().enumerate().for_each(|(at, function)| places[function.id] = Some(at));
    let mut is_finished = vec![false; functions.len()];
    for members in summary.calls.components() {
        let members = || members.iter().filter_map(|&id| places[id]);
        // One turn of a cycle may pass through all of its functions.
        let own = members().fold(Resources::default(), |sum, at| sum.calling(functions[at].resources));
        let callees = members().flat_map(|at| &functions[at].callees).map(|&callee| {
            match callee.and_then(|id| places[id]) {
                Some(at) if is_finished[at] => functions[at].resources,
                Some(_) => Resources { dynamic_stack: true, ..Resources::default() },
                None => {
                    let registers = all_registers(machine, summary.interface(callee).promised_waves);
                    Resources { registers, scratch_bytes: 0, dynamic_stack: true, calls_unknown: true }
                }
            }
        });
        let total = own.calling(callees.fold(Resources::default(), Resources::or));
        for at in members() {
            (functions[at].resources, is_finished[at]) = (total, true);
        }
    }

    let is_target = |function: &&Compiled| {
        summary.calls.is_address_taken(function.id) && !module.functions[function.id].call_conv.is_entry()
    };
    let targets =
        functions.iter().filter(is_target).fold(Resources::default(), |any, it| any.or(it.resources));
    for function in functions.iter_mut().filter(|function| function.resources.calls_unknown) {
        function.resources = function.resources.calling(targets);
    }
}
