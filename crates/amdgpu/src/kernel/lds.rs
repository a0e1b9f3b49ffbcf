//! Where a kernel's LDS variables go. Each kernel has a layout of its own, of the variables that it uses.

use std::cmp::Reverse;

use hashbrown::HashMap;
use wavelift_ir::{
    AddressSpace, Constant, Error, Function, Global, GlobalId, Initializer, Module, Result, Value,
};

use crate::Amdgpu;

#[derive(Default)]
pub(super) struct Lds {
    addresses: HashMap<GlobalId, u32>,
    bytes: u32,
    is_dynamic: bool,
}

/// A variable of no size stands for the memory that the launch adds after the others.
fn is_dynamic(global: &Global) -> bool {
    global.size == 0
}

impl Lds {
    /// Finds the variables that an instruction or a constant names.
    pub fn note_operands(&mut self, module: &Module, function: &Function, value: Value) {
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

    pub fn lay_out(&mut self, module: &Module, machine: &Amdgpu) -> Result<()> {
        let mut order: Vec<_> =
            self.addresses.iter_mut().map(|(&id, address)| (id, &module.globals[id], address)).collect();
        order.sort_by_key(|&(id, global, _)| (is_dynamic(global), Reverse(global.align), id));
        let limit = machine.target.lds_bytes();
        for (_, global, address) in order {
            if !matches!(global.initializer, Initializer::Undefined | Initializer::External) {
                let message = format!("`{}` has an initial value, which LDS cannot have", global.name);
                return Err(Error::unsupported(message).at(global.position));
            }
            let start = global.align.round_up(self.bytes.into());
            let end = start.saturating_add(global.size);
            if end > limit.into() {
                let processor = machine.target.processor().name();
                return Err(Error::unsupported(format!(
                    "`{}` takes the kernel past the {limit} bytes of LDS that {processor} has",
                    global.name
                )));
            }
            (*address, self.bytes) = (start as u32, end as u32);
            self.is_dynamic |= is_dynamic(global);
        }
        Ok(())
    }

    pub fn address(&self, id: GlobalId) -> u32 {
        self.addresses[&id]
    }

    /// The size of the part that the launch does not add.
    pub fn bytes(&self) -> u32 {
        self.bytes
    }

    pub fn is_dynamic(&self) -> bool {
        self.is_dynamic
    }
}
