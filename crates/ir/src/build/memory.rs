//! Addresses, loads and stores, and atomics.

use super::module::alignment;
use super::{FunctionBuilder, Global, Type, Value};
use crate::{self as ir, Access, Align, Constant, Error, Flags, Op, Result, RmwOp, SyncScope};

/// Declares a public enum that may grow, beside the internal one with the same variants.
macro_rules! mirror {
    ($(#[$doc:meta])* $name:ident => $internal:ty { $($(#[$variant_doc:meta])* $variant:ident,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$variant_doc])* $variant,)*
        }

        impl $name {
            pub(super) const fn lower(self) -> $internal {
                match self {
                    $(Self::$variant => <$internal>::$variant,)*
                }
            }
        }
    };
}

mirror! {
    /// How an atomic operation orders the memory accesses around it, as in Rust and C++.
    Ordering => ir::Ordering {
        /// It orders nothing but the accesses to its own address.
        Relaxed,
        /// Later accesses stay after it.
        Acquire,
        /// Earlier accesses stay before it.
        Release,
        /// Both of the above.
        AcqRel,
        /// Both, and all work-items agree on one order of such operations.
        SeqCst,
    }
}

mirror! {
    /// The work-items with which an atomic operation synchronises. A narrower scope is faster.
    Scope => ir::Scope {
        /// Only the work-item itself.
        WorkItem,
        /// Those of its wave.
        Wave,
        /// Those of its workgroup.
        Workgroup,
        /// All on its device.
        Agent,
        /// All on every device, and the host.
        System,
    }
}

mirror! {
    /// What an atomic operation stores, given the `old` value in memory and its operand `x`.
    AtomicOp => RmwOp {
        /// `x`.
        Xchg,
        /// The integer `old + x`.
        Add,
        /// The integer `old - x`.
        Sub,
        /// The bits set in both.
        And,
        /// The bits not set in both.
        Nand,
        /// The bits set in either.
        Or,
        /// The bits set in just one.
        Xor,
        /// The greater, as signed integers.
        SMax,
        /// The lesser, as signed integers.
        SMin,
        /// The greater, as unsigned integers.
        UMax,
        /// The lesser, as unsigned integers.
        UMin,
        /// The float `old + x`.
        FAdd,
        /// The float `old - x`.
        FSub,
        /// As [`FunctionBuilder::fmax`].
        FMax,
        /// As [`FunctionBuilder::fmin`].
        FMin,
        /// As [`FunctionBuilder::fmaximum`].
        FMaximum,
        /// As [`FunctionBuilder::fminimum`].
        FMinimum,
        /// One more than `old`, or 0 if the unsigned `old` has reached `x`.
        UIncWrap,
        /// One less than `old`, or `x` if the unsigned `old` is 0 or above `x`.
        UDecWrap,
        /// The unsigned `old - x`, or `old` if that would wrap.
        USubCond,
        /// The unsigned `old - x`, or 0 if that would wrap.
        USubSat,
    }
}

/// How an operation is atomic.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Atomicity {
    ordering: ir::Ordering,
    sync: SyncScope,
    flags: Flags,
}

impl Atomicity {
    /// With `ordering`, among the work-items of `scope`.
    pub const fn new(ordering: Ordering, scope: Scope) -> Self {
        Self { ordering: ordering.lower(), sync: SyncScope::new(scope.lower()), flags: Flags::empty() }
    }

    /// Orders only the address space that the operation itself accesses.
    #[must_use]
    pub const fn one_address_space(mut self) -> Self {
        self.sync.one_address_space = true;
        self
    }

    /// The operation happens exactly as written, and in order with volatile accesses.
    #[must_use]
    pub const fn volatile(mut self) -> Self {
        self.flags = self.flags.union(Flags::VOLATILE);
        self
    }

    /// Promises that the memory is the device's own, and is not fine-grained. More operations can then use
    /// one instruction in place of a loop.
    #[must_use]
    pub const fn device_memory(mut self) -> Self {
        self.flags = self.flags.union(Flags::NO_FINE_GRAINED_MEMORY).union(Flags::NO_REMOTE_MEMORY);
        self
    }

    /// Promises that a flat address is not in private memory, which saves a test.
    #[must_use]
    pub const fn not_private(mut self) -> Self {
        self.flags = self.flags.union(Flags::NOT_PRIVATE);
        self
    }

    /// Lets a float operation flush denormals whatever the function's mode is, as some instructions do.
    #[must_use]
    pub const fn may_flush_denormals(mut self) -> Self {
        self.flags = self.flags.union(Flags::IGNORE_DENORMAL_MODE);
        self
    }
}

/// How a load or a store differs from a plain one at its type's natural alignment.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct MemoryOptions {
    align: Option<u32>,
    atomicity: Option<Atomicity>,
    flags: Flags,
}

impl MemoryOptions {
    /// A plain access.
    pub const fn new() -> Self {
        Self { align: None, atomicity: None, flags: Flags::empty() }
    }

    /// The address is a multiple of `bytes`, which may be more or less than the type's alignment.
    #[must_use]
    pub const fn align(self, bytes: u32) -> Self {
        Self { align: Some(bytes), ..self }
    }

    /// The access is atomic.
    #[must_use]
    pub const fn atomic(self, atomicity: Atomicity) -> Self {
        let flags = self.flags.union(atomicity.flags.intersection(Flags::VOLATILE));
        Self { atomicity: Some(atomicity), flags, ..self }
    }

    /// The access happens exactly as written, and in order with other volatile ones.
    #[must_use]
    pub const fn volatile(self) -> Self {
        Self { flags: self.flags.union(Flags::VOLATILE), ..self }
    }

    /// The data will not be used again soon, so caches need not keep it.
    #[must_use]
    pub const fn nontemporal(self) -> Self {
        Self { flags: self.flags.union(Flags::NONTEMPORAL), ..self }
    }

    /// Promises that the loaded memory does not change while the kernel runs.
    #[must_use]
    pub const fn invariant(self) -> Self {
        Self { flags: self.flags.union(Flags::INVARIANT), ..self }
    }
}

/// Addresses. One that is computed is poison if it lies outside the object that it started in, though it
/// may lie just past the end.
impl FunctionBuilder<'_> {
    /// The address of `global`, in its own address space.
    pub fn address_of(&mut self, global: Global) -> Value {
        self.make("address_of", |f| f.global_address(global))
    }

    /// The address of constant memory that holds `bytes`, aligned to `align` bytes. Equal tables are shared.
    pub fn const_data(&mut self, bytes: &[u8], align: u32) -> Value {
        self.make("const_data", |f| f.module.table(bytes, align).and_then(|table| f.global_address(table)))
    }

    fn global_address(&mut self, global: Global) -> Result<ir::Value> {
        let id = self.module.owner.claim(global.owner, global.id, "global", "module")?;
        let ty = self.module.ir.symbol_type(ir::Symbol::Global(id));
        Ok(self.function.intern(ty, Constant::Global(id, 0), &[]))
    }

    /// The private address of `len` new, undefined elements that last until the function returns.
    pub fn stack_slot(&mut self, element: Type, len: u32) -> Value {
        self.make("stack_slot", |f| f.add_slot(element, len, Align::ONE))
    }

    /// As [`stack_slot`](Self::stack_slot), at an address that is also a multiple of `align`.
    pub fn aligned_stack_slot(&mut self, element: Type, len: u32, align: u32) -> Value {
        self.make("aligned_stack_slot", |f| f.add_slot(element, len, alignment(align)?))
    }

    /// Refuses an operation that writes constant memory.
    pub(super) fn check_is_writable(&self, op: Op, operands: &[ir::Value]) -> Result<()> {
        let address = match op {
            Op::Store(_) => 1,
            Op::AtomicRmw(..) | Op::CmpXchg(..) | Op::MemCpy(..) | Op::MemMove(..) | Op::MemSet(_) => 0,
            _ => return Ok(()),
        };
        match self.function.ty(operands[address]).address_space() {
            Some(space) if space.is_constant() => Err(Error::invalid("constant memory cannot be written")),
            _ => Ok(()),
        }
    }

    fn add_slot(&mut self, element: Type, len: u32, align: Align) -> Result<ir::Value> {
        let (element, types) = (self.ty(element)?, &self.module.ir.types);
        let size = u32::try_from(types.size(element).saturating_mul(len.into()))
            .map_err(|_| Error::unsupported("a stack slot must be smaller than 4 GiB"))?;
        let op = Op::Alloca { size, align: types.align(element).max(align) };
        let slot = self.function.create(op, ir::Type::PRIVATE_PTR, Flags::empty(), &[]);
        self.slots.push(slot);
        Ok(slot)
    }

    /// The address of element `index` in an array of `element` at `base`. The index is a signed integer.
    pub fn element(&mut self, element: Type, base: Value, index: Value) -> Value {
        self.make("element", |f| {
            let stride = f.module.ir.types.size(f.ty(element)?);
            f.offset_by(f.value(base)?, f.value(index)?, stride)
        })
    }

    /// The address of field `index` of the struct of type `ty` at `base`.
    pub fn field(&mut self, ty: Type, base: Value, index: u32) -> Value {
        self.make("field", |f| {
            let (_, offset) = f.module.member(f.ty(ty)?, index)?;
            let offset = f.function.const_int(ir::Type::I64, offset);
            f.offset_by(f.value(base)?, offset, 1)
        })
    }

    /// The address `bytes` after `base`. The offset is an unsigned integer. One of 32 bits from a pointer that
    /// all lanes share suits the hardware best.
    pub fn offset(&mut self, base: Value, bytes: Value) -> Value {
        self.make("offset", |f| {
            let [base, bytes] = f.values([base, bytes])?;
            let ty = f.require(base, ir::Type::is_pointer, "a pointer")?;
            f.require(bytes, |bytes| bytes.is_int() && !bytes.is_vector(), "a scalar integer")?;
            let index_type = ty.element().index_type();
            let bytes = match f.function.as_int(bytes) {
                Some(constant) => f.function.const_int(index_type, constant),
                None => f.function.append_resize(f.open_block()?, bytes, index_type, Op::ZExt),
            };
            f.offset_by(base, bytes, 1)
        })
    }

    /// The address `bytes` after `base`, which unlike the others may lie outside its object and come back later.
    /// The offset is a signed integer.
    pub fn wrapping_offset(&mut self, base: Value, bytes: Value) -> Value {
        self.make("wrapping_offset", |f| {
            let address = f.offset_by(f.value(base)?, f.value(bytes)?, 1)?;
            f.function.inst_mut(address).flags = Flags::empty();
            Ok(address)
        })
    }

    fn offset_by(&mut self, base: ir::Value, index: ir::Value, stride: u64) -> Result<ir::Value> {
        let ty = self.require(base, |ty| ty.is_pointer() && !ty.is_vector(), "a pointer")?;
        self.require(index, |ty| ty.is_int() && !ty.is_vector(), "a scalar integer")?;
        let Some(index) = self.function.as_signed(index) else {
            return Ok(self.function.append_index(self.open_block()?, base, index, stride, Flags::INBOUNDS));
        };
        let offset = self.function.const_int(ty.index_type(), stride.wrapping_mul(index as u64));
        self.emit_with(Op::PtrAdd, ty, Flags::INBOUNDS, &[base, offset])
    }
}

/// Memory.
impl FunctionBuilder<'_> {
    /// Loads a `ty` from `address`, which has the type's natural alignment.
    pub fn load(&mut self, ty: Type, address: Value) -> Value {
        self.load_with(ty, address, MemoryOptions::new())
    }

    /// Loads a `ty` from `address`.
    pub fn load_with(&mut self, ty: Type, address: Value, options: MemoryOptions) -> Value {
        self.make("load", |f| {
            let ty = f.ty(ty)?;
            f.emit_with(Op::Load(f.access(ty, options)?), ty, options.flags, &[f.value(address)?])
        })
    }

    /// Stores `value` at `address`, which has the natural alignment of the value's type.
    pub fn store(&mut self, value: Value, address: Value) {
        self.store_with(value, address, MemoryOptions::new());
    }

    /// Stores `value` at `address`.
    pub fn store_with(&mut self, value: Value, address: Value, options: MemoryOptions) {
        self.record("store", |f| {
            if options.flags.contains(Flags::INVARIANT) {
                return Err(Error::invalid("only a load can be invariant"));
            }
            let operands = f.values([value, address])?;
            let access = f.access(f.function.ty(operands[0]), options)?;
            f.emit_with(Op::Store(access), ir::Type::VOID, options.flags, &operands)
        });
    }

    /// Copies `len` bytes between two ranges that do not overlap. `options` may make it volatile, and give an
    /// alignment for the start of both.
    pub fn memcpy(&mut self, to: Value, from: Value, len: Value, options: MemoryOptions) {
        self.bulk("memcpy", |align| Op::MemCpy(align, align), [to, from, len], options);
    }

    /// As [`memcpy`](Self::memcpy), for ranges that may overlap.
    pub fn memmove(&mut self, to: Value, from: Value, len: Value, options: MemoryOptions) {
        self.bulk("memmove", |align| Op::MemMove(align, align), [to, from, len], options);
    }

    /// Fills `len` bytes with the `i8` `byte`. The options are those of [`memcpy`](Self::memcpy).
    pub fn memset(&mut self, to: Value, byte: Value, len: Value, options: MemoryOptions) {
        self.bulk("memset", Op::MemSet, [to, byte, len], options);
    }

    /// Changes the value at `address` in one indivisible step, and gives the old one.
    pub fn atomic_rmw(
        &mut self,
        op: AtomicOp,
        address: Value,
        operand: Value,
        atomicity: Atomicity,
    ) -> Value {
        self.make("atomic_rmw", |f| {
            let operands = f.values([address, operand])?;
            let ty = f.function.ty(operands[1]);
            let access = f.access(ty, MemoryOptions::new().atomic(atomicity))?;
            f.emit_with(Op::AtomicRmw(op.lower(), access), ty, atomicity.flags, &operands)
        })
    }

    /// Stores `new` at `address` if `expected` is there, in one indivisible step. Gives the old value, and
    /// whether it was replaced. When it is not, the operation does not release.
    pub fn compare_exchange(
        &mut self,
        address: Value,
        expected: Value,
        new: Value,
        atomicity: Atomicity,
    ) -> (Value, Value) {
        self.make_pair("compare_exchange", |f| {
            let operands = f.values([address, expected, new])?;
            let ty = f.function.ty(operands[1]);
            let failure = match atomicity.ordering {
                ir::Ordering::Release => ir::Ordering::Relaxed,
                ir::Ordering::AcqRel => ir::Ordering::Acquire,
                same => same,
            };
            let op = Op::CmpXchg(f.access(ty, MemoryOptions::new().atomic(atomicity))?, failure);
            f.emit_pair(op, [ty, ir::Type::I1], atomicity.flags, &operands)
        })
    }

    /// Orders the memory accesses before and after it. `ordering` cannot be relaxed.
    pub fn fence(&mut self, ordering: Ordering, scope: Scope) {
        self.fence_with(Atomicity::new(ordering, scope));
    }

    /// As [`fence`](Self::fence), which can be limited to [one address space](Atomicity::one_address_space).
    pub fn fence_with(&mut self, atomicity: Atomicity) {
        self.record("fence", |f| {
            if !atomicity.flags.is_empty() {
                return Err(Error::invalid("it takes only an ordering and a scope"));
            }
            f.emit(Op::Fence(atomicity.ordering, atomicity.sync), ir::Type::VOID, &[])
        });
    }

    fn bulk(&mut self, name: &str, op: fn(Align) -> Op, operands: [Value; 3], options: MemoryOptions) {
        self.record(name, |f| {
            if options.atomicity.is_some() || !Flags::VOLATILE.contains(options.flags) {
                return Err(Error::invalid("it can only be aligned and volatile"));
            }
            let op = op(options.align.map_or(Ok(Align::ONE), alignment)?);
            f.emit_with(op, ir::Type::VOID, options.flags, &f.values(operands)?)
        });
    }

    fn access(&self, ty: ir::Type, options: MemoryOptions) -> Result<Access> {
        let align = options.align.map_or(Ok(self.module.ir.types.align(ty)), alignment)?;
        Ok(options
            .atomicity
            .map_or(Access::plain(align), |atomic| Access::atomic(align, atomic.ordering, atomic.sync)))
    }
}
