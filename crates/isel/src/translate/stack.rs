//! Stack objects: those with a place in the frame, and those that move the stack pointer.
//!
//! Lanes free their objects separately but share the stack pointer. So where objects are freed, each lane keeps
//! its own top in the frame, and the stack pointer stays above all of them.

use wavelift_ir::{self as ir, Access, AddressSpace, Align, Flags, Intrinsic, Result, Type, Value};
use wavelift_mir::{Memory, Modifiers, Op, Opcode, Operand, Ty};

use super::Translation;
use crate::{Known, Target};

const DWORD: Align = Align::from_log2(2);

impl<T: Target> Translation<'_, T> {
    /// Where nothing is freed, or nothing moves the stack pointer, that is every lane's top.
    pub(super) fn make_own_top(&mut self) -> Result<()> {
        let function = self.function;
        let insts =
            || function.blocks().flat_map(|block| function.insts(block).iter().map(move |&it| (block, it)));
        let restores = |inst| matches!(function.op(inst), ir::Op::Intrinsic(Intrinsic::StackRestore));
        if function.unusual_values().any(restores)
            && insts().any(|(_, inst)| restores(inst))
            && insts().any(|(block, inst)| self.is_dynamic_alloca(block, inst))
        {
            self.b.function.has_dynamic_stack = true;
            self.own_top = Some(self.abi.stack_object(&mut self.b, 4, DWORD)?);
            let top = self.stack_top();
            self.set_own_top(top);
        }
        Ok(())
    }

    pub(super) fn alloca(&mut self, block: ir::Block, inst: Value, size: u32, align: Align) -> Result<()> {
        let address = if self.is_dynamic_alloca(block, inst) {
            let count = if self.function.operands(inst).is_empty() { 1.into() } else { self.scalar(inst, 0) };
            self.grow_stack(count, size, align)
        } else {
            self.abi.stack_object(&mut self.b, size, align)?
        };
        self.push(address);
        Ok(())
    }

    /// In a loop, even an object of a fixed size is a new one each time round.
    fn is_dynamic_alloca(&self, block: ir::Block, inst: Value) -> bool {
        matches!(self.function.op(inst), ir::Op::Alloca { .. })
            && (!self.function.operands(inst).is_empty() || self.source.innermost_loop(block).is_some())
    }

    /// The lanes share one stack pointer, so each gets as much room as the one that asks for most.
    fn grow_stack(&mut self, count: Operand, size: u32, align: Align) -> Operand {
        self.b.function.has_dynamic_stack = true;
        let (top, align) = (self.active_top(), u32::try_from(align.bytes()).unwrap_or(1 << 31));
        let address = if align > T::STACK_ALIGN { self.round_up(top, align) } else { top };

        let mut count = [if count == Operand::Undef { 0.into() } else { count }];
        let waterfall = self.b.open_waterfall(&mut count);
        let bytes = self.b.op(Op::Mul, Ty::I32, [count[0], size.into()]);
        let bytes =
            if size.is_multiple_of(T::STACK_ALIGN) { bytes } else { self.round_up(bytes, T::STACK_ALIGN) };
        let mut end = self.b.op(Op::Add, Ty::I32, [address, bytes]);
        self.set_own_top(end);
        if waterfall.is_some() || self.own_top.is_some() {
            let so_far = self.stack_top();
            end = self.b.op(Op::UMax, Ty::I32, [end, so_far]);
        }
        self.set_stack_top(end);
        if let Some(waterfall) = waterfall {
            self.b.close_waterfall(waterfall, &mut []);
        }
        address
    }

    pub(super) fn stack_save(&mut self, inst: Value) -> Result<()> {
        if self.function.ty(inst) != Type::PRIVATE_PTR {
            return Err(self.unsupported(inst));
        }
        let top = self.active_top();
        self.push(top);
        Ok(())
    }

    pub(super) fn stack_restore(&mut self, inst: Value) -> Result<()> {
        if self.function.ty(self.function.operand(inst, 0)) != Type::PRIVATE_PTR {
            return Err(self.unsupported(inst));
        }
        self.set_own_top(self.scalar(inst, 0));
        Ok(())
    }

    fn own_top_access(&mut self) -> Modifiers {
        let access = Access::plain(DWORD);
        let memory = Memory::new(AddressSpace::PRIVATE, access, Flags::empty());
        Modifiers { access: self.b.function.add_memory(memory), ..Modifiers::default() }
    }

    fn set_own_top(&mut self, top: Operand) {
        if let Some(slot) = self.own_top.filter(|_| top != Operand::Undef) {
            let modifiers = self.own_top_access();
            self.b.push(Opcode::Generic(Op::Store, Ty::I32), modifiers, &[], &[slot, top]);
        }
    }

    /// The highest top among the active lanes. Meanwhile the stack pointer serves to find it.
    fn active_top(&mut self) -> Operand {
        let highest = self.stack_top();
        let Some(slot) = self.own_top else { return highest };
        let (modifiers, mut own) = (self.own_top_access(), [self.b.new_tuple(1, true)]);
        self.b.push(Opcode::Generic(Op::Load, Ty::I32), modifiers, &own, &[slot]);
        self.set_stack_top(own[0]);
        if let Some(waterfall) = self.b.open_waterfall(&mut own) {
            let so_far = self.stack_top();
            let top = self.b.op(Op::UMax, Ty::I32, [own[0], so_far]);
            self.set_stack_top(top);
            self.b.close_waterfall(waterfall, &mut []);
        }
        let top = self.stack_top();
        self.set_stack_top(highest);
        top
    }

    fn stack_top(&mut self) -> Operand {
        let top = self.b.new_tuple(1, false);
        self.b.push(Opcode::Intrinsic(Intrinsic::StackSave), Modifiers::default(), &[top], &[]);
        self.b.assume(top, Known::below(30))
    }

    fn set_stack_top(&mut self, address: Operand) {
        let address = self.b.op(Op::ReadFirst, Ty::I32, [address]);
        self.b.push(Opcode::Intrinsic(Intrinsic::StackRestore), Modifiers::default(), &[], &[address]);
    }

    fn round_up(&mut self, value: Operand, align: u32) -> Operand {
        let beyond = self.b.op(Op::Add, Ty::I32, [value, (align - 1).into()]);
        self.b.op(Op::And, Ty::I32, [beyond, align.wrapping_neg().into()])
    }
}
