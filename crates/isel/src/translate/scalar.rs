//! A short cut for the commonest instructions: one operation on scalars that fill their registers.

use cranelift_entity::EntityRef;
use wavelift_ir::{self as ir, Flags, Intrinsic, Type, Value};
use wavelift_mir::{Op, Operand, Ty};

use super::Translation;
use super::integer::{address_flags, integer_op, whole_binary};
use super::parts::part_type;
use crate::Target;

impl<T: Target> Translation<'_, T> {
    /// The one part of `value`, if it is such an instruction. If not, nothing has been made.
    #[inline(always)]
    pub(super) fn scalar_arithmetic(&mut self, value: Value) -> Option<Operand> {
        let &ir::Inst { op, ty, flags, .. } = self.function.inst(value);
        let operands = self.function.operands(value);
        match op {
            _ if op.is_int_binary() => {
                let (ty, args) = (whole_integer(ty)?, self.ready_parts(operands)?);
                Some(whole_binary(&mut self.b, (integer_op(op), ty), flags, args))
            }
            ir::Op::PtrAdd => {
                let (ty, args) = (whole_pointer(ty)?, self.ready_parts::<2>(operands)?);
                let flags = address_flags(&self.b, flags, args[1], (ty, ty.bits()));
                Some(self.b.op_with(Op::Add, ty, flags, &args))
            }
            ir::Op::Select => {
                let ty = whole_integer(ty).or_else(|| whole_float(ty).map(|_| part_type(ty)))?;
                Some(self.b.op(Op::Select, ty, self.ready_parts::<3>(operands)?))
            }
            ir::Op::ICmp(predicate) => {
                let ty = whole_integer(self.function.ty(*operands.first()?))?;
                Some(self.b.op(Op::int_compare(predicate), ty, self.ready_parts::<2>(operands)?))
            }
            ir::Op::ZExt | ir::Op::SExt if self.is_cast(value, Type::I32, Type::I64) => {
                let [narrow] = self.ready_parts(operands)?;
                Some(self.b.widen(narrow, op == ir::Op::SExt))
            }
            ir::Op::Trunc if self.is_cast(value, Type::I64, Type::I32) => {
                self.ready_parts(operands).map(|[wide]| self.b.dword(wide, 0))
            }
            ir::Op::FAdd => self.scalar_float::<2>(Op::FAdd, ty, flags, operands),
            ir::Op::FSub => self.scalar_float::<2>(Op::FSub, ty, flags, operands),
            ir::Op::FMul => self.scalar_float::<2>(Op::FMul, ty, flags, operands),
            ir::Op::Intrinsic(Intrinsic::Fma) => self.scalar_float::<3>(Op::Fma, ty, flags, operands),
            ir::Op::Intrinsic(Intrinsic::FMulAdd) => self.scalar_float::<3>(Op::FMulAdd, ty, flags, operands),
            _ => None,
        }
    }

    #[inline(always)]
    fn is_cast(&self, cast: Value, from: Type, to: Type) -> bool {
        self.function.ty(cast) == to && self.function.ty(self.function.operand(cast, 0)) == from
    }

    #[inline(always)]
    fn scalar_float<const N: usize>(
        &mut self,
        op: Op,
        ty: Type,
        flags: Flags,
        operands: &[Value],
    ) -> Option<Operand> {
        // After a packed product, a sum may have to take its factors apart.
        let ty = whole_float(ty).filter(|_| self.first_packed_product.is_none())?;
        let args = self.ready_parts::<N>(operands)?;
        Some(self.b.op_with(op, ty, self.float_flags(op, ty, flags), &args))
    }

    /// The parts of `N` scalars, unless one is a constant that has yet to be worked out.
    #[inline(always)]
    fn ready_parts<const N: usize>(&self, scalars: &[Value]) -> Option<[Operand; N]> {
        let mut parts = [Operand::Off; N];
        for (part, &value) in parts.iter_mut().zip(scalars.as_array::<N>()?) {
            self.tables.is_ready[value.index()].then_some(())?;
            *part = self.tables.parts[self.span_of(value).start as usize];
        }
        Some(parts)
    }
}

#[inline(always)]
fn whole_integer(ty: Type) -> Option<Ty> {
    ((ty == Type::I32) | (ty == Type::I64)).then_some(if ty == Type::I32 { Ty::I32 } else { Ty::I64 })
}

#[inline(always)]
fn whole_float(ty: Type) -> Option<Ty> {
    ((ty == Type::F32) | (ty == Type::F64)).then_some(if ty == Type::F32 { Ty::F32 } else { Ty::F64 })
}

#[inline(always)]
fn whole_pointer(ty: Type) -> Option<Ty> {
    match ty {
        Type::GLOBAL_PTR | Type::CONSTANT_PTR | Type::FLAT_PTR => Some(Ty::I64),
        Type::LOCAL_PTR | Type::PRIVATE_PTR => Some(Ty::I32),
        _ => None,
    }
}
