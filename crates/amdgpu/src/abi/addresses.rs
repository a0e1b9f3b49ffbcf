//! The addresses of variables and functions, and casts between address spaces.

use wavelift_emit::Hidden;
use wavelift_ir::{
    Access, AddressSpace, Align, Error, Flags, FuncId, GlobalId, Intrinsic, Remark, RemarkKind, Result,
};
use wavelift_isa::{Features, Opcode as Isa, Reg};
use wavelift_mir::{Memory, Modifiers, Op, Opcode, Operand, Ty};

use super::implicit::Implicit;
use super::{Builder, Context, FunctionAbi};
use crate::machine::{phys, target_opcode};
use crate::pseudo::Pseudo;
use crate::symbols::function_symbol;

/// The null pointer of the LDS and of scratch memory.
const SEGMENT_NULL: Operand = Operand::imm(AddressSpace::LOCAL.null());

fn access(b: &mut Builder, space: AddressSpace, align: Align, flags: Flags) -> Modifiers {
    let memory = Memory::new(space, Access::plain(align), flags);
    Modifiers { access: b.function.add_memory(memory), ..Modifiers::default() }
}

/// Loads dwords that never change from a uniform address.
pub(crate) fn load_constant(b: &mut Builder, address: Operand, ty: Ty) -> Operand {
    let modifiers = access(b, AddressSpace::CONSTANT, Align::from_log2(2), Flags::INVARIANT);
    let result = b.new_tuple(ty.dwords(), false);
    b.push(Opcode::Generic(Op::ScalarLoad, ty), modifiers, &[result], &[address]);
    result
}

/// Loads 1, 2 or 4 bytes from the stack.
pub(super) fn load_private(b: &mut Builder, address: Operand, bytes: u32, align: Align) -> Operand {
    let (modifiers, result) = (access(b, AddressSpace::PRIVATE, align, Flags::empty()), b.new_tuple(1, true));
    b.push(
        Opcode::Generic(Op::Load, Ty::of_bytes(bytes).unwrap_or(Ty::I32)),
        modifiers,
        &[result],
        &[address],
    );
    result
}

/// Stores 1, 2 or 4 bytes on the stack, at an address that is a multiple of their number.
pub(super) fn store_private(b: &mut Builder, address: Operand, value: Operand, bytes: u32) {
    if value != Operand::Undef {
        let modifiers =
            access(b, AddressSpace::PRIVATE, Align::from_log2(bytes.ilog2() as u8), Flags::empty());
        b.push(
            Opcode::Generic(Op::Store, Ty::of_bytes(bytes).unwrap_or(Ty::I32)),
            modifiers,
            &[],
            &[address, value],
        );
    }
}

/// The address of a symbol: relative to the code if the module defines it, and else from the global offset table.
fn symbol_address(b: &mut Builder, symbol: u32, is_defined: bool) -> Operand {
    let pseudo = if is_defined { Pseudo::GLOBAL_ADDRESS } else { Pseudo::GOT_ADDRESS };
    let address = b.new_tuple(2, false);
    b.push(Opcode::Target(pseudo as u16), Modifiers::default(), &[address], &[Operand::Global(symbol, 0)]);
    if is_defined { address } else { load_constant(b, address, Ty::I64) }
}

impl Context<'_> {
    pub(crate) fn function_address(&self, b: &mut Builder, id: FuncId) -> Operand {
        symbol_address(b, function_symbol(self.module, id), self.is_compiled(id))
    }
}

impl FunctionAbi<'_> {
    pub(super) fn variable_address(&mut self, b: &mut Builder, id: GlobalId, offset: i64) -> Result<Operand> {
        let global = &self.cx.module.globals[id];
        match global.space {
            AddressSpace::LOCAL => {
                let address = self.lds_address(b, id)?;
                Ok(b.op(Op::Add, Ty::I32, [address, (offset as u32).into()]))
            }
            AddressSpace::FLAT | AddressSpace::GLOBAL | AddressSpace::CONSTANT => {
                let address = symbol_address(b, id.as_u32(), global.is_defined_here());
                Ok(b.op(Op::Add, Ty::I64, [address, Operand::imm(offset as u64)]))
            }
            space => Err(Error::unsupported(format!(
                "`{}` is in address space {}, which is not supported",
                global.name, space.0
            ))),
        }
    }

    fn lds_address(&mut self, b: &mut Builder, id: GlobalId) -> Result<Operand> {
        let global = &self.cx.module.globals[id];
        if let Some(address) = self.cx.lds.address(id).or(self.cx.summary.lds.address(id)) {
            return Ok(address.into());
        }
        if global.is_dynamic_lds() {
            return self.input(b, Implicit::DynamicLds);
        }
        // A caller in another module would not have made room for the variable.
        self.trap(b);
        let message =
            format!("no entry point of the module makes room for `{}`, so its use traps", global.name);
        let remark = Remark::new(RemarkKind::UnallocatedLds, self.cx.source, None, message);
        if !self.cx.remarks.contains(&remark) {
            self.cx.remarks.push(remark);
        }
        Ok(Operand::imm(0))
    }

    /// Before gfx9 the trap handler must be told the queue.
    pub(super) fn trap(&mut self, b: &mut Builder) {
        let needs_queue = self.cx.machine.has(Features::BEFORE_GFX9);
        let queue = needs_queue.then(|| self.role.input(&mut self.cx, b, Implicit::QueuePtr)).flatten();
        b.push(
            Opcode::Intrinsic(Intrinsic::Trap),
            Modifiers::default(),
            &[],
            &[queue.unwrap_or(Operand::Off)],
        );
    }

    /// The high dword of the flat addresses that reach `space`.
    pub(super) fn aperture(&mut self, b: &mut Builder, space: AddressSpace) -> Result<Operand> {
        let (register, hidden, in_queue) = match space {
            AddressSpace::LOCAL => (Reg::SHARED_BASE, Hidden::SharedBase, 0x40),
            _ => (Reg::PRIVATE_BASE, Hidden::PrivateBase, 0x44),
        };
        if self.cx.machine.has(Features::GFX9_PLUS) {
            // The register gives the aperture only when it is read whole.
            let base = b.new_tuple(2, false);
            b.push(target_opcode(Isa::S_MOV_B64), Modifiers::default(), &[base], &[phys(register).into()]);
            return Ok(base.slice(1, 1));
        }
        let holder = Implicit::with_apertures(self.cx.module);
        let offset = if holder == Implicit::QueuePtr { in_queue } else { hidden.offset() };
        let base = self.input(b, holder)?;
        let address = b.op(Op::Add, Ty::I64, [base, offset.into()]);
        Ok(load_constant(b, address, Ty::I32))
    }

    pub(super) fn cast(
        &mut self,
        b: &mut Builder,
        pointer: Operand,
        from: AddressSpace,
        to: AddressSpace,
    ) -> Result<Operand> {
        use AddressSpace as Space;
        let is_wide = |space| matches!(space, Space::FLAT | Space::GLOBAL | Space::CONSTANT);
        match (from, to) {
            _ if is_wide(from) && is_wide(to) => Ok(pointer),
            (Space::FLAT, Space::LOCAL | Space::PRIVATE) => {
                let is_null = b.op(Op::IEq, Ty::I64, [pointer, 0.into()]);
                Ok(b.op(Op::Select, Ty::I32, [is_null, SEGMENT_NULL, b.dword(pointer, 0)]))
            }
            (Space::LOCAL | Space::PRIVATE, Space::FLAT) => {
                if from == Space::PRIVATE {
                    self.role.input(&mut self.cx, b, Implicit::FlatScratch);
                }
                let aperture = self.aperture(b, from)?;
                let (flat, is_null) =
                    (b.pair(pointer, aperture), b.op(Op::IEq, Ty::I32, [pointer, SEGMENT_NULL]));
                Ok(b.op(Op::Select, Ty::I64, [is_null, 0.into(), flat]))
            }
            _ => {
                let processor = self.cx.machine.target.processor().name();
                Err(Error::unsupported(format!(
                    "`addrspacecast` from address space {} to {} is not supported for {processor}",
                    from.0, to.0
                )))
            }
        }
    }
}
