//! Instructions that touch memory.

use wavelift_ir::{Access, AddressSpace, Align, Flags, Op, Ordering, Result, RmwOp, SyncScope, Type, Value};

use super::Reader;
use crate::spelling::sync_scope;

impl Reader<'_> {
    pub(super) fn load(&mut self) -> Result<Value> {
        let atomic = self.cursor.eat_word("atomic");
        let flags = self.volatile();
        let ty = self.sized_type()?;
        let pointer = self.next_typed_value()?;
        let access = self.access(ty, atomic)?;
        Ok(self.emit(Op::Load(access), ty, flags, &[pointer]))
    }

    pub(super) fn store(&mut self) -> Result<Value> {
        let atomic = self.cursor.eat_word("atomic");
        let flags = self.volatile();
        let operands = [self.typed_value()?, self.next_typed_value()?];
        let access = self.access(self.function.ty(operands[0]), atomic)?;
        Ok(self.emit(Op::Store(access), Type::VOID, flags, &operands))
    }

    pub(super) fn atomic_rmw(&mut self) -> Result<Value> {
        let flags = self.volatile();
        let rmw = self.cursor.keyword("an atomic operation, such as `add`", RmwOp::from_keyword)?;
        let operands = [self.typed_value()?, self.next_typed_value()?];
        let ty = self.function.ty(operands[1]);
        let access = self.access(ty, true)?;
        Ok(self.emit(Op::AtomicRmw(rmw, access), ty, flags, &operands))
    }

    pub(super) fn cmpxchg(&mut self) -> Result<Value> {
        let start = self.cursor;
        let flags = self.flags_among(Flags::WEAK | Flags::VOLATILE)?;
        let operands = [self.typed_value()?, self.next_typed_value()?, self.next_typed_value()?];
        let ty = self.function.ty(operands[1]);
        let (sync, success, failure) = (self.sync_scope()?, self.ordering()?, self.ordering()?);
        let access = Access::atomic(self.access_alignment(ty, true)?, success, sync);
        let result =
            self.module.types.structure(&[ty, Type::I1], false).map_err(|error| start.locate(error))?;
        Ok(self.emit(Op::CmpXchg(access, failure), result, flags, &operands))
    }

    pub(super) fn fence(&mut self) -> Result<Value> {
        let (sync, ordering) = (self.sync_scope()?, self.ordering()?);
        Ok(self.emit(Op::Fence(ordering, sync), Type::VOID, Flags::empty(), &[]))
    }

    /// A slot in address space 0 is a private one, seen through a flat pointer.
    pub(super) fn alloca(&mut self) -> Result<Value> {
        let start = self.cursor;
        let ty = self.sized_type()?;
        let (mut size, mut align) = (self.module.types.size(ty), self.module.types.align(ty));
        let (mut space, mut count) = (AddressSpace::FLAT, None);
        while self.eat_operand_comma() {
            let place = self.cursor;
            if self.cursor.eat_word("align") {
                align = self.alignment()?;
            } else if let Some(stated) = self.address_space()? {
                space = stated;
            } else {
                let value = self.typed_value()?;
                match self.function.as_int(value) {
                    Some(constant) => size = size.saturating_mul(constant),
                    None if self.function.ty(value).is_int() => {
                        count = Some(self.function.append_resize(self.block, value, Type::I32, Op::ZExt));
                    }
                    None => return Err(place.expected("an integer count")),
                }
            }
        }
        let size = u32::try_from(size).map_err(|_| start.unsupported("a stack slot of 4 GiB or more"))?;
        let slot = self.emit(Op::Alloca { size, align }, Type::PRIVATE_PTR, Flags::empty(), count.as_slice());
        match space {
            AddressSpace::PRIVATE => Ok(slot),
            AddressSpace::FLAT => Ok(self.emit(Op::AddrSpaceCast, Type::FLAT_PTR, Flags::empty(), &[slot])),
            AddressSpace(other) => {
                Err(start.invalid(format_args!("a stack slot cannot be in address space {other}")))
            }
        }
    }

    #[inline]
    fn volatile(&mut self) -> Flags {
        if self.cursor.eat_word("volatile") { Flags::VOLATILE } else { Flags::empty() }
    }

    fn sync_scope(&mut self) -> Result<SyncScope> {
        if !self.cursor.eat_word("syncscope") {
            return Ok(SyncScope::SYSTEM);
        }
        self.cursor.expect(b'(')?;
        let start = self.cursor;
        let name = self.cursor.string()?;
        self.cursor.expect(b')')?;
        sync_scope(&name).ok_or_else(|| start.unsupported(format_args!("the scope \"{name}\"")))
    }

    fn ordering(&mut self) -> Result<Ordering> {
        self.cursor.keyword("a memory ordering, such as `monotonic`", Ordering::from_keyword)
    }

    /// Reads what follows the operands of an access to a value of type `ty`.
    #[inline(never)]
    fn access(&mut self, ty: Type, atomic: bool) -> Result<Access> {
        if !atomic {
            return self.access_alignment(ty, false).map(Access::plain);
        }
        let (sync, ordering) = (self.sync_scope()?, self.ordering()?);
        Ok(Access::atomic(self.access_alignment(ty, true)?, ordering, sync))
    }

    /// With no `align`, an atomic access is aligned to its size, and another as its type is.
    #[inline]
    fn access_alignment(&mut self, ty: Type, atomic: bool) -> Result<Align> {
        if self.eat_operand_comma() {
            self.cursor.expect_word("align")?;
            return self.alignment();
        }
        let types = &self.module.types;
        Ok(Align::new(types.store_size(ty)).filter(|_| atomic).unwrap_or(types.align(ty)))
    }
}
