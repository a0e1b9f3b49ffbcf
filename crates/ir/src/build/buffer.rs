//! Memory that is reached through a buffer descriptor, with the hardware's bounds check.

use smallvec::SmallVec;

use super::{AtomicOp, FunctionBuilder, Type, Value};
use crate::{self as ir, BufferOp, Error, Family, Intrinsic, Op, Result};

/// A place in a buffer. Its offsets and index are `i32` values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BufferAddress {
    descriptor: Value,
    offset: Value,
    index: Option<Value>,
    scalar_offset: Option<Value>,
    format: Option<u8>,
    cache_policy: u32,
}

impl BufferAddress {
    /// `offset` bytes into the buffer of `descriptor`, which is a [`Type::BUFFER`] or four `i32` lanes.
    pub const fn new(descriptor: Value, offset: Value) -> Self {
        Self { descriptor, offset, index: None, scalar_offset: None, format: None, cache_policy: 0 }
    }

    /// Makes the access structured: the offset is into record `index`, and the stride is the descriptor's.
    #[must_use]
    pub const fn index(self, index: Value) -> Self {
        Self { index: Some(index), ..self }
    }

    /// Adds an offset that is the same in every lane, and that the bounds check may leave out.
    #[must_use]
    pub const fn scalar_offset(self, offset: Value) -> Self {
        Self { scalar_offset: Some(offset), ..self }
    }

    /// Gives a formatted access a format in place of the descriptor's, in the processor's own numbering.
    #[must_use]
    pub const fn format(self, format: u8) -> Self {
        Self { format: Some(format), ..self }
    }

    /// Sets the processor's cache bits, as the last argument of LLVM's buffer intrinsics does.
    #[must_use]
    pub const fn cache_policy(self, bits: u32) -> Self {
        Self { cache_policy: bits, ..self }
    }
}

/// LLVM's formatted accesses take floats, whatever the format makes of their bits.
fn as_floats(ty: ir::Type) -> ir::Type {
    match ty.element() {
        ir::Type::I16 => ty.with_element(ir::Type::F16),
        ir::Type::I32 => ty.with_element(ir::Type::F32),
        _ => ty,
    }
}

/// Buffers. Out of bounds, a load gives zero and a store does nothing.
impl FunctionBuilder<'_> {
    /// The descriptor of a buffer at the 64-bit pointer `base`.
    ///
    /// `records` is an unsigned integer: the size in bytes if `stride` is 0, and else the number of records
    /// of `stride` bytes. `flags` is the descriptor's fourth word, whose layout depends on the processor.
    pub fn buffer_descriptor(&mut self, base: Value, stride: u16, records: Value, flags: u32) -> Value {
        self.make("buffer_descriptor", |f| {
            let [base, records] = f.values([base, records])?;
            f.require(base, |ty| ty.is_pointer() && ty.bits() == 64, "a 64-bit pointer")?;
            let records = f.convert(Op::ZExt, records, ir::Type::I64)?;
            let (stride, flags) = (f.function.const_int(ir::Type::I16, stride.into()), f.immediate(flags));
            f.intrinsic(Intrinsic::MakeBufferRsrc, ir::Type::BUFFER_RESOURCE, &[base, stride, records, flags])
        })
    }

    /// Loads a `ty` from `address`.
    pub fn buffer_load(&mut self, ty: Type, address: BufferAddress) -> Value {
        self.make("buffer_load", |f| f.buffer_access(BufferOp::Load, f.ty(ty)?, &[], address))
    }

    /// Stores `value` at `address`.
    pub fn buffer_store(&mut self, value: Value, address: BufferAddress) {
        self.record("buffer_store", |f| {
            f.buffer_access(BufferOp::Store, ir::Type::VOID, &[f.value(value)?], address)
        });
    }

    /// Loads up to four channels from `address`, and converts them from the buffer's format to the 32 or 16 bits
    /// of a lane of `ty`.
    pub fn buffer_load_formatted(&mut self, ty: Type, address: BufferAddress) -> Value {
        let op = if address.format.is_some() { BufferOp::LoadTyped } else { BufferOp::LoadFormatted };
        self.make("buffer_load_formatted", |f| {
            let ty = f.ty(ty)?;
            let channels = f.buffer_access(op, as_floats(ty), &[], address)?;
            f.convert(Op::Bitcast, channels, ty)
        })
    }

    /// The reverse of [`Self::buffer_load_formatted`].
    pub fn buffer_store_formatted(&mut self, value: Value, address: BufferAddress) {
        let op = if address.format.is_some() { BufferOp::StoreTyped } else { BufferOp::StoreFormatted };
        self.record("buffer_store_formatted", |f| {
            let value = f.value(value)?;
            let channels = f.convert(Op::Bitcast, value, as_floats(f.function.ty(value)))?;
            f.buffer_access(op, ir::Type::VOID, &[channels], address)
        });
    }

    /// Loads a `ty` from `offset`, a multiple of 4, in a buffer that nothing writes while the program runs. If
    /// both operands are uniform, it is read once for the wave.
    pub fn buffer_load_constant(&mut self, ty: Type, descriptor: Value, offset: Value) -> Value {
        self.make("buffer_load_constant", |f| {
            let [mut descriptor, offset] = f.values([descriptor, offset])?;
            if f.function.ty(descriptor) == ir::Type::BUFFER_RESOURCE {
                let bits = f.emit(Op::PtrToInt, ir::Type::int(128), &[descriptor])?;
                descriptor = f.emit(Op::Bitcast, ir::Type::I32.vector(4), &[bits])?;
            }
            let policy = f.immediate(0);
            f.intrinsic(Intrinsic::ScalarBufferLoad, f.ty(ty)?, &[descriptor, offset, policy])
        })
    }

    /// Changes the value at `address` in one indivisible step that orders nothing, and gives the old one.
    pub fn buffer_atomic_rmw(&mut self, op: AtomicOp, address: BufferAddress, operand: Value) -> Value {
        self.make("buffer_atomic_rmw", |f| {
            let operand = f.value(operand)?;
            f.buffer_access(BufferOp::Atomic(op.lower()), f.function.ty(operand), &[operand], address)
        })
    }

    /// Stores `new` at `address` if `expected` is there, in one indivisible step, and gives the old value.
    pub fn buffer_compare_exchange(&mut self, address: BufferAddress, expected: Value, new: Value) -> Value {
        self.make("buffer_compare_exchange", |f| {
            let data = f.values([new, expected])?;
            f.buffer_access(BufferOp::CmpSwap, f.function.ty(data[0]), &data, address)
        })
    }

    fn buffer_access(
        &mut self,
        op: BufferOp,
        ty: ir::Type,
        data: &[ir::Value],
        address: BufferAddress,
    ) -> Result<ir::Value> {
        let family = if address.index.is_some() { Family::StructBuffer(op) } else { Family::RawBuffer(op) };
        let intrinsic = (Intrinsic::ALL.iter().find(|intrinsic| intrinsic.info().family == family))
            .ok_or_else(|| Error::unsupported("buffers do not have this atomic operation"))?;
        let mut arguments = SmallVec::<[ir::Value; 8]>::from_slice(data);
        for value in [Some(address.descriptor), address.index, Some(address.offset)].into_iter().flatten() {
            arguments.push(self.value(value)?);
        }
        let zero = self.immediate(0);
        arguments.push(address.scalar_offset.map_or(Ok(zero), |offset| self.value(offset))?);
        if let Some(format) = address.format {
            if !matches!(op, BufferOp::LoadTyped | BufferOp::StoreTyped) || format > 127 {
                return Err(Error::invalid("only a formatted access takes a format, which has 7 bits"));
            }
            arguments.push(self.immediate(format.into()));
        }
        arguments.push(self.immediate(address.cache_policy));
        self.intrinsic(*intrinsic, ty, &arguments)
    }
}
