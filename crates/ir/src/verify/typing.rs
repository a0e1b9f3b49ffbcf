//! The rules that each instruction obeys by itself.

use crate::{
    Access, Aggregate, Class, Error, Family, FuncId, Function, Module, Op, Ordering, Properties, Result,
    RmwOp, Shape, SignatureId, Type, Types, Value,
};

/// Checks the operands and the result of the instruction `value`. The error does not say where it is.
#[inline(never)]
pub fn check_instruction(module: &Module, function: &Function, value: Value) -> Result<()> {
    let mut operands = function.operands(value);
    if let Some(token) = function.token(value) {
        if !function.is_convergent(value) || !function.op(token).is_instruction() {
            return Err(Error::invalid(
                "a token must come from a convergence intrinsic, and control a convergent call",
            ));
        }
        operands = function.arguments(value);
    }
    let checker = Checker { module, function, value, result: function.ty(value), operands };
    checker.check()
}

/// Whether [`check_instruction`] looks at nothing but `op`, the type of the result and those of the operands.
#[inline(always)]
pub(super) fn is_judged_by_types(op: Op) -> bool {
    if let Op::Intrinsic(intrinsic) = op {
        let info = intrinsic.info();
        return info.family == Family::Other
            && !matches!(intrinsic, crate::Intrinsic::Chain | crate::Intrinsic::InitWholeWave)
            && !intrinsic.has(Properties::CONVERGENT)
            && !info.params.iter().any(|shape| matches!(shape, Shape::Immediate(_)));
    }
    use Op::*;
    !matches!(op, ShuffleVector | Hold | Image(_) | Assembly(_) | Call(_) | CallIndirect(_) | Switch | Ret)
}

#[cold]
pub(super) fn wrong_count(expected: usize, found: usize) -> Error {
    let plural = if expected == 1 { "" } else { "s" };
    Error::invalid(format!("expected {expected} operand{plural}, found {found}"))
}

struct Checker<'a> {
    module: &'a Module,
    function: &'a Function,
    value: Value,
    result: Type,
    operands: &'a [Value],
}

impl Checker<'_> {
    #[inline(always)]
    fn check(&self) -> Result<()> {
        use Op::*;
        let op = self.function.op(self.value);
        let result = match op {
            Param(_) | Const(_) => return Err(Error::invalid("it is not an instruction")),
            Add | Sub | Mul | UDiv | SDiv | URem | SRem | Shl | LShr | AShr | And | Or | Xor => {
                self.pair(Class::Int)?
            }
            FAdd | FSub | FMul | FDiv | FRem => self.pair(Class::Float)?,
            FNeg => self.of_class(self.types::<1>()?[0], Class::Float)?,
            Trunc | ZExt | SExt | FpTrunc | FpExt | FpToUi | FpToSi | UiToFp | SiToFp | PtrToInt
            | IntToPtr | Bitcast | AddrSpaceCast => self.cast(op)?,
            ICmp(_) => {
                let ty = self.pair(Class::Primitive)?;
                self.require(!ty.is_float(), ty, "an integer or a pointer")?.with_element(Type::I1)
            }
            FCmp(_) => self.pair(Class::Float)?.with_element(Type::I1),
            Select => self.select()?,
            Freeze | Hold => self.sized(self.types::<1>()?[0])?,
            Phi => {
                self.operands
                    .iter()
                    .try_for_each(|&operand| self.same(self.function.ty(operand), self.result))?;
                self.sized(self.result)?
            }
            ExtractElement | InsertElement => self.lane(op)?,
            ShuffleVector => self.shuffle()?,
            ExtractValue(index) => self.member(self.types::<1>()?[0], index)?,
            InsertValue(index) => {
                let [aggregate, member] = self.types()?;
                self.same(member, self.member(aggregate, index)?)?;
                aggregate
            }
            PtrAdd => {
                let [pointer, offset] = self.types()?;
                self.same(offset, self.require(pointer.is_pointer(), pointer, "a pointer")?.index_type())?;
                pointer
            }
            Alloca { .. } => {
                if !self.operands.is_empty() {
                    self.same(self.types::<1>()?[0], Type::I32)?;
                }
                Type::PRIVATE_PTR
            }
            Load(access) => {
                self.load_or_store(self.types::<1>()?[0], self.result, access, Ordering::Release)?
            }
            Store(access) => {
                let [data, pointer] = self.types()?;
                self.load_or_store(pointer, data, access, Ordering::Acquire)?;
                Type::VOID
            }
            AtomicRmw(rmw, access) => self.atomic_rmw(rmw, access)?,
            CmpXchg(access, failure) => self.cmpxchg(access, failure)?,
            Fence(ordering, _) => {
                self.types::<0>()?;
                allow_ordering(ordering, ordering.acquires() || ordering.releases())?;
                Type::VOID
            }
            MemCpy(..) | MemMove(..) | MemSet(_) => self.bulk_memory(op)?,
            Image(image) => return image.check(self.table(), self.function, self.value),
            Intrinsic(intrinsic) => {
                intrinsic.overloads(self.table(), self.function, self.value)?;
                return match intrinsic.info().family {
                    Family::Graphics => super::graphics::check(self.function, self.value, intrinsic),
                    _ => super::chain::check_convention(self.function, intrinsic),
                };
            }
            Assembly(number) => {
                return self.function.assembly(number).check(self.table(), self.function, self.value);
            }
            Call(callee) => self.call(callee)?,
            CallIndirect(signature) => self.indirect_call(signature)?,
            Br | Unreachable => self.exactly(&[])?,
            CondBr => self.exactly(&[Type::I1])?,
            Switch => self.switch()?,
            Ret => self.ret()?,
        };
        self.same(self.result, result)
    }

    fn table(&self) -> &Types {
        &self.module.types
    }

    /// The types of the operands, of which there must be `N`.
    #[inline]
    fn types<const N: usize>(&self) -> Result<[Type; N]> {
        match <[Value; N]>::try_from(self.operands) {
            Ok(operands) => Ok(operands.map(|operand| self.function.ty(operand))),
            Err(_) => Err(wrong_count(N, self.operands.len())),
        }
    }

    #[cold]
    fn mismatch(&self, found: Type, expected: &str) -> Error {
        Error::invalid(format!("expected {expected}, found `{}`", self.table().display(found)))
    }

    #[inline]
    fn require(&self, holds: bool, ty: Type, expected: &str) -> Result<Type> {
        if holds { Ok(ty) } else { Err(self.mismatch(ty, expected)) }
    }

    #[inline]
    fn same(&self, found: Type, expected: Type) -> Result<()> {
        if found == expected {
            return Ok(());
        }
        Err(self.mismatch(found, &format!("`{}`", self.table().display(expected))))
    }

    #[inline]
    fn of_class(&self, ty: Type, class: Class) -> Result<Type> {
        self.require(class.contains(ty), ty, class.describe())
    }

    fn sized(&self, ty: Type) -> Result<Type> {
        self.require(ty.is_sized(), ty, "a value")
    }

    fn scalar_int(&self, ty: Type) -> Result<Type> {
        self.require(ty.is_int() && !ty.is_vector(), ty, "a scalar integer")
    }

    /// Two operands of one type.
    #[inline(always)]
    fn pair(&self, class: Class) -> Result<Type> {
        let [a, b] = self.types()?;
        self.same(b, self.of_class(a, class)?)?;
        Ok(a)
    }

    /// Operands of these types, and no result.
    fn exactly(&self, expected: &[Type]) -> Result<Type> {
        self.arguments(expected.iter().copied())?;
        Ok(Type::VOID)
    }

    fn arguments(&self, expected: impl ExactSizeIterator<Item = Type>) -> Result<()> {
        if expected.len() != self.operands.len() {
            return Err(wrong_count(expected.len(), self.operands.len()));
        }
        expected.zip(self.operands).try_for_each(|(ty, &operand)| self.same(self.function.ty(operand), ty))
    }

    fn cast(&self, op: Op) -> Result<Type> {
        let ([from], to) = (self.types()?, self.result);
        let (narrows, widens) =
            (to.element_bits() < from.element_bits(), to.element_bits() > from.element_bits());
        let (ints, floats) = (from.is_int() && to.is_int(), from.is_float() && to.is_float());
        let elements_suit = match op {
            Op::Trunc => ints && narrows,
            Op::ZExt | Op::SExt => ints && widens,
            Op::FpTrunc => floats && narrows,
            Op::FpExt => floats && widens,
            Op::FpToUi | Op::FpToSi => from.is_float() && to.is_int(),
            Op::UiToFp | Op::SiToFp => from.is_int() && to.is_float(),
            Op::PtrToInt => from.is_pointer() && to.is_int(),
            Op::IntToPtr => from.is_int() && to.is_pointer(),
            Op::AddrSpaceCast => from.is_pointer() && to.is_pointer() && from.element() != to.element(),
            _ => from.is_primitive() && from.address_space() == to.address_space(),
        };
        let shapes_suit = match op {
            Op::Bitcast => from.bits() == to.bits(),
            _ => from.with_element(Type::I1) == to.with_element(Type::I1),
        };
        if elements_suit && shapes_suit {
            return Ok(to);
        }
        let (from, to) = (self.table().display(from), self.table().display(to));
        Err(Error::invalid(format!("cannot convert `{from}` to `{to}`")))
    }

    fn select(&self) -> Result<Type> {
        let [condition, a, b] = self.types()?;
        self.same(b, self.sized(a)?)?;
        self.require(condition == Type::I1 || condition == a.with_element(Type::I1), condition, "`i1`")?;
        Ok(a)
    }

    fn vector(&self, ty: Type) -> Result<Type> {
        self.require(ty.is_vector(), ty, "a vector")
    }

    fn lane(&self, op: Op) -> Result<Type> {
        if op == Op::ExtractElement {
            let [vector, index] = self.types()?;
            self.scalar_int(index)?;
            return Ok(self.vector(vector)?.element());
        }
        let [vector, element, index] = self.types()?;
        self.scalar_int(index)?;
        self.same(element, self.vector(vector)?.element())?;
        Ok(vector)
    }

    fn shuffle(&self) -> Result<Type> {
        let [a, b, mask] = self.types()?;
        self.same(b, self.vector(a)?)?;
        self.require(mask.is_vector() && mask.element() == Type::I32, mask, "a mask of `i32` lanes")?;
        let function = self.function;
        let in_range = |&lane: &Value| {
            function.is_undefined(lane)
                || function.as_int(lane).is_some_and(|lane| lane < u64::from(2 * a.lanes()))
        };
        if !function.is_constant(self.operands[2])
            || !function.operands(self.operands[2]).iter().all(in_range)
        {
            return Err(Error::invalid(format!("the mask must hold constants below {}", 2 * a.lanes())));
        }
        Ok(a.vector(mask.lanes()))
    }

    fn member(&self, aggregate: Type, index: u32) -> Result<Type> {
        match self.table().member(aggregate, index.into()) {
            Some((ty, _)) => Ok(ty),
            None => Err(self.mismatch(aggregate, &format!("a struct or array with a member {index}"))),
        }
    }

    fn atomic_data(&self, ty: Type) -> Result<Type> {
        let suits = ty.bits() >= 8 && ty.bits().is_power_of_two();
        self.require(suits, ty, "a type whose size is a power of two of bytes")
    }

    fn load_or_store(&self, pointer: Type, data: Type, access: Access, barred: Ordering) -> Result<Type> {
        self.of_class(pointer, Class::Pointer)?;
        let Some(ordering) = access.ordering else { return self.sized(data) };
        allow_ordering(ordering, ordering != barred && ordering != Ordering::AcqRel)?;
        self.atomic_data(data)
    }

    fn read_modify_write(&self, pointer: Type, data: Type, access: Access) -> Result<Type> {
        self.of_class(pointer, Class::Pointer)?;
        let ordering = access.ordering.unwrap_or(Ordering::Unordered);
        allow_ordering(ordering, ordering != Ordering::Unordered)?;
        self.atomic_data(data)
    }

    fn atomic_rmw(&self, rmw: RmwOp, access: Access) -> Result<Type> {
        let [pointer, data] = self.types()?;
        match rmw {
            RmwOp::Xchg => self.require(!data.is_vector(), data, "a scalar")?,
            _ if rmw.is_float() => self.of_class(data, Class::Float)?,
            _ => self.scalar_int(data)?,
        };
        self.read_modify_write(pointer, data, access)
    }

    fn cmpxchg(&self, access: Access, failure: Ordering) -> Result<Type> {
        let [pointer, expected, new] = self.types()?;
        self.same(new, expected)?;
        self.require(!new.is_vector() && !new.is_float(), new, "a scalar integer or pointer")?;
        self.read_modify_write(pointer, new, access)?;
        allow_ordering(failure, matches!(failure, Ordering::Relaxed | Ordering::Acquire | Ordering::SeqCst))?;
        let suits = matches!(self.table().aggregate(self.result),
            Some(Aggregate::Struct { fields, .. }) if **fields == [new, Type::I1]);
        self.require(suits, self.result, "a struct of the old value and `i1`")
    }

    fn bulk_memory(&self, op: Op) -> Result<Type> {
        let [destination, source, length] = self.types()?;
        self.of_class(destination, Class::Pointer)?;
        self.scalar_int(length)?;
        match op {
            Op::MemSet(_) => self.same(source, Type::I8)?,
            _ => _ = self.of_class(source, Class::Pointer)?,
        }
        Ok(Type::VOID)
    }

    fn call(&self, callee: FuncId) -> Result<Type> {
        let callee =
            self.module.functions.get(callee).ok_or_else(|| Error::invalid("there is no such function"))?;
        if callee.call_conv.is_chain() {
            return Err(Error::invalid(format!(
                "`{}` is a chain function, which only a chain jump enters",
                callee.name
            )));
        }
        if callee.call_conv.is_entry() {
            return Err(Error::invalid(format!(
                "`{}` is an entry point, which cannot be called",
                callee.name
            )));
        }
        self.arguments(callee.params.iter().map(|param| param.ty))
            .and_then(|()| self.same(self.result, callee.result))
            .map_err(|error| error.context(format_args!("the signature of `{}` differs", callee.name)))?;
        Ok(callee.result)
    }

    fn indirect_call(&self, signature: SignatureId) -> Result<Type> {
        let signature = self.module.signatures.get(signature);
        let signature = signature.ok_or_else(|| Error::invalid("there is no such signature"))?;
        if signature.call_conv.is_entry() || signature.call_conv.is_chain() {
            return Err(Error::invalid(format!("`{}` cannot be called", signature.call_conv.keyword())));
        }
        super::symbols::check_header(signature)?;
        let expected =
            |index: usize| index.checked_sub(1).map_or(Type::FLAT_PTR, |at| signature.params[at].ty);
        self.arguments((0..signature.params.len() + 1).map(expected))?;
        Ok(signature.result)
    }

    fn switch(&self) -> Result<Type> {
        let (&value, cases) = self.operands.split_first().ok_or_else(|| wrong_count(1, 0))?;
        let ty = self.scalar_int(self.function.ty(value))?;
        for &case in cases {
            self.same(self.function.ty(case), ty)?;
            if !matches!(
                self.function.constant(case),
                Some(crate::Constant::Int(_) | crate::Constant::WideInt)
            ) {
                return Err(Error::invalid("each case must be an integer constant"));
            }
        }
        let mut sorted = smallvec::SmallVec::<[Value; 16]>::from_slice(cases);
        sorted.sort_unstable();
        if sorted.windows(2).any(|pair| pair[0] == pair[1]) {
            return Err(Error::invalid("two cases have the same value"));
        }
        Ok(Type::VOID)
    }

    fn ret(&self) -> Result<Type> {
        let returned = if self.operands.is_empty() { Type::VOID } else { self.sized(self.types::<1>()?[0])? };
        self.same(returned, self.function.result)?;
        Ok(Type::VOID)
    }
}

fn allow_ordering(ordering: Ordering, allowed: bool) -> Result<()> {
    if allowed {
        Ok(())
    } else {
        Err(Error::invalid(format!("its ordering cannot be `{}`", ordering.keyword())))
    }
}
