//! Variable arguments, as LLVM passes them: in a buffer on the caller's stack, whose flat address is one last argument.

use wavelift_ir::{Access, Align, Flags, Op, Result, Type, Value};

use super::Reader;
use super::call::Arguments;
use super::cursor::Cursor;

/// The alignment of each argument in the buffer, whatever its type.
const SLOT: Align = Align::from_log2(2);

/// The intrinsics that work on a `va_list`, which is a pointer into the buffer.
#[derive(Clone, Copy)]
pub(super) enum ListOp {
    Start,
    Copy,
}

impl<'a> Reader<'a> {
    /// Reads the parameter types of a call, if it states them. Gives the number before a `...`, if there is one.
    pub(super) fn fixed_parameters(&mut self) -> Result<Option<usize>> {
        let (mut count, mut is_variadic) = (0, false);
        if self.cursor.eat(b'(') {
            self.list(b')', |reader| {
                is_variadic |= reader.cursor.eat_word("...");
                count += usize::from(!is_variadic);
                if is_variadic { Ok(()) } else { reader.ty().map(drop) }
            })?;
        }
        Ok(is_variadic.then_some(count))
    }

    /// Moves the arguments after the first `fixed` to the function's buffer, and passes that in their place.
    pub(super) fn gather_arguments(
        &mut self,
        place: Cursor<'a>,
        arguments: &mut Arguments<'a>,
        fixed: usize,
    ) -> Result<()> {
        let token = arguments.values.last().filter(|&&last| self.function.ty(last) == Type::TOKEN);
        let rest = fixed..arguments.values.len() - usize::from(token.is_some());
        if rest.start > rest.end {
            return Err(place.invalid("this call has too few arguments"));
        }
        let (buffer, room) = self.argument_buffer.unwrap_or_else(|| {
            let empty = Op::Alloca { size: 0, align: SLOT };
            (*self.prologue.push_mut(self.function.create(empty, Type::PRIVATE_PTR, Flags::empty(), &[])), 0)
        });
        let mut size = 0;
        for index in rest.clone() {
            let value = arguments.values[index];
            let copied = arguments.attributed.iter().find(|row| row.0 == index).and_then(|row| row.1.pointee);
            let bytes = self.module.types.size(copied.unwrap_or(self.function.ty(value)));
            let offset = self.function.const_int(Type::I32, size.into());
            let slot = self.emit(Op::PtrAdd, Type::PRIVATE_PTR, Flags::INBOUNDS, &[buffer, offset]);
            if copied.is_some() {
                let length = self.function.const_int(Type::I64, bytes);
                self.emit(Op::MemCpy(SLOT, Align::ONE), Type::VOID, Flags::empty(), &[slot, value, length]);
            } else {
                self.emit(Op::Store(Access::plain(SLOT)), Type::VOID, Flags::empty(), &[value, slot]);
            }
            size = u32::try_from(SLOT.round_up(bytes) + u64::from(size))
                .map_err(|_| place.unsupported("a list of arguments of 4 GiB or more"))?;
        }
        self.argument_buffer = Some((buffer, room.max(size)));
        self.function.inst_mut(buffer).op = Op::Alloca { size: room.max(size), align: SLOT };
        let address = self.emit(Op::AddrSpaceCast, Type::FLAT_PTR, Flags::empty(), &[buffer]);
        arguments.values.drain(rest);
        arguments.values.insert(fixed, address);
        arguments.attributed.retain(|row| row.0 < fixed);
        Ok(())
    }

    /// Gives `None` if the arguments do not suit it, or if a function without variable arguments starts a list.
    pub(super) fn list_op(&mut self, op: ListOp, arguments: &[Value]) -> Option<Value> {
        let access = Access::plain(self.module.types.align(Type::FLAT_PTR));
        let (list, position) = match (op, arguments) {
            (ListOp::Start, &[list]) => (list, self.variable_arguments?),
            (ListOp::Copy, &[list, from]) => {
                (list, self.emit(Op::Load(access), Type::FLAT_PTR, Flags::empty(), &[from]))
            }
            _ => return None,
        };
        Some(self.emit(Op::Store(access), Type::VOID, Flags::empty(), &[position, list]))
    }
}
