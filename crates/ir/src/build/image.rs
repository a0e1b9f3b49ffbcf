//! Images: texels that are reached through a descriptor, and filtered through a sampler.

use smallvec::SmallVec;

use super::{AtomicOp, FunctionBuilder, Type, Value};
use crate::{self as ir, Error, Flags, ImageDim, ImageExtras, ImageKind, ImageOp, ImageParam, Op, Result};

/// A place in an image.
///
/// The coordinates and the level have one type: `i32` or `i16` to name a texel, and `f32` or `f16` to sample.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ImageAddress<'a> {
    descriptor: Value,
    dim: ImageDim,
    coordinates: &'a [Value],
    level: Option<Value>,
    channels: Option<u8>,
    cache_policy: u32,
}

impl<'a> ImageAddress<'a> {
    /// The place at `coordinates` in the image of `descriptor`, which is eight `i32` lanes.
    pub const fn new(descriptor: Value, dim: ImageDim, coordinates: &'a [Value]) -> Self {
        Self { descriptor, dim, coordinates, level: None, channels: None, cache_policy: 0 }
    }

    /// Chooses the mip level. Without this a sample finds it from derivatives, and the rest use level 0.
    #[must_use]
    pub const fn level(self, level: Value) -> Self {
        Self { level: Some(level), ..self }
    }

    /// Chooses the channels that the lanes of the data stand for, with red as bit 0. Without this they are the
    /// first ones. A gather reads one channel.
    #[must_use]
    pub const fn channels(self, mask: u8) -> Self {
        Self { channels: Some(mask), ..self }
    }

    /// Sets the processor's cache bits, as the last argument of LLVM's image intrinsics does.
    #[must_use]
    pub const fn cache_policy(self, bits: u32) -> Self {
        Self { cache_policy: bits, ..self }
    }
}

/// A sampler, and how it is applied.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Sampler<'a> {
    descriptor: Value,
    offset: Option<Value>,
    bias: Option<Value>,
    compare: Option<Value>,
    gradients: Option<[&'a [Value]; 2]>,
    min_level: Option<Value>,
    unnormalized: bool,
}

impl<'a> Sampler<'a> {
    /// The sampler of `descriptor`, which is four `i32` lanes.
    pub const fn new(descriptor: Value) -> Self {
        Self {
            descriptor,
            offset: None,
            bias: None,
            compare: None,
            gradients: None,
            min_level: None,
            unnormalized: false,
        }
    }

    /// Moves the place by whole texels. `offsets` is an `i32` with six signed bits for each axis, a byte apart.
    #[must_use]
    pub const fn offset(self, offsets: Value) -> Self {
        Self { offset: Some(offsets), ..self }
    }

    /// Adds `bias`, of the coordinates' type, to the mip level that derivatives give.
    #[must_use]
    pub const fn bias(self, bias: Value) -> Self {
        Self { bias: Some(bias), ..self }
    }

    /// Compares the `f32` `depth` with each texel by the descriptor's function, and filters the outcomes.
    #[must_use]
    pub const fn compare(self, depth: Value) -> Self {
        Self { compare: Some(depth), ..self }
    }

    /// Gives the derivatives of the coordinates but the layer and the face, in place of those across the quad.
    #[must_use]
    pub const fn gradients(self, along_x: &'a [Value], along_y: &'a [Value]) -> Self {
        Self { gradients: Some([along_x, along_y]), ..self }
    }

    /// Keeps the mip level that derivatives give from falling below `level`, of the coordinates' type.
    #[must_use]
    pub const fn min_level(self, level: Value) -> Self {
        Self { min_level: Some(level), ..self }
    }

    /// Makes the coordinates count texels, instead of running from 0 to 1.
    #[must_use]
    pub const fn unnormalized(self) -> Self {
        Self { unnormalized: true, ..self }
    }
}

/// All that makes up an operation but its result.
#[derive(Clone, Copy)]
struct Request<'a> {
    kind: ImageKind,
    address: ImageAddress<'a>,
    sampler: Option<Sampler<'a>>,
    data: &'a [ir::Value],
    status: bool,
}

impl<'a> Request<'a> {
    const fn new(kind: ImageKind, address: ImageAddress<'a>, sampler: Option<Sampler<'a>>) -> Self {
        Self { kind, address, sampler, data: &[], status: false }
    }
}

/// Images. Data is a scalar or a vector of up to four channels, of 32 bits or from gfx8 on of 16. A descriptor
/// that differs between lanes costs a loop.
impl FunctionBuilder<'_> {
    /// Loads channels of a texel as a `ty`. Out of bounds they are zero.
    pub fn image_load(&mut self, ty: Type, address: ImageAddress) -> Value {
        self.make("image_load", |f| f.read_image(ty, Request::new(ImageKind::Load, address, None)))
    }

    /// As [`Self::image_load`], with an `i32` that is zero if the texel was resident.
    pub fn image_load_sparse(&mut self, ty: Type, address: ImageAddress) -> (Value, Value) {
        self.make_pair("image_load_sparse", |f| {
            f.read_sparse_image(ty, Request::new(ImageKind::Load, address, None))
        })
    }

    /// Stores `value` in a texel. Out of bounds it does nothing.
    pub fn image_store(&mut self, value: Value, address: ImageAddress) {
        self.record("image_store", |f| {
            let mut data = f.value(value)?;
            let ty = f.function.ty(data);
            // LLVM's intrinsic takes floats, whatever the image's format is.
            if ty.is_int() {
                let float = if ty.element_bits() == 16 { ir::Type::F16 } else { ir::Type::F32 };
                data = f.emit(Op::Bitcast, ty.with_element(float), &[data])?;
            }
            let request = Request { data: &[data], ..Request::new(ImageKind::Store, address, None) };
            let (op, arguments) = f.image_arguments(request, ty.lanes())?;
            f.emit(op, ir::Type::VOID, &arguments)
        });
    }

    /// Filters the texels around a point into a `ty`.
    ///
    /// Without a level or gradients it takes derivatives across the quad, so it belongs in a pixel shader, where
    /// the control flow is the same for the whole quad.
    pub fn image_sample(&mut self, ty: Type, address: ImageAddress, sampler: Sampler) -> Value {
        self.make("image_sample", |f| {
            f.read_image(ty, Request::new(ImageKind::Sample, address, Some(sampler)))
        })
    }

    /// As [`Self::image_sample`], with an `i32` that is zero if all the texels were resident.
    pub fn image_sample_sparse(
        &mut self,
        ty: Type,
        address: ImageAddress,
        sampler: Sampler,
    ) -> (Value, Value) {
        self.make_pair("image_sample_sparse", |f| {
            f.read_sparse_image(ty, Request::new(ImageKind::Sample, address, Some(sampler)))
        })
    }

    /// One channel of the four texels around a point, as a `ty` of four lanes: those at `(0, 1)`, `(1, 1)`,
    /// `(1, 0)` and `(0, 0)` from the first.
    pub fn image_gather(&mut self, ty: Type, address: ImageAddress, sampler: Sampler) -> Value {
        self.make("image_gather", |f| {
            f.read_image(ty, Request::new(ImageKind::Gather, address, Some(sampler)))
        })
    }

    /// The mip level that a sample would use, and the same before it is clamped, as two `f32` lanes.
    pub fn image_level(&mut self, address: ImageAddress, sampler: Sampler) -> Value {
        let request = Request::new(ImageKind::Level, address, Some(sampler));
        self.make("image_level", |f| f.read_image(Type::F32.vector(2), request))
    }

    /// The width, the height and the depth or layers of mip level `level`, and the number of levels, as four
    /// `i32` lanes.
    pub fn image_size(&mut self, descriptor: Value, dim: ImageDim, level: Value) -> Value {
        self.make("image_size", |f| {
            let level = [level];
            let request = Request::new(ImageKind::Size, ImageAddress::new(descriptor, dim, &level), None);
            let sizes = f.read_image(Type::F32.vector(4), request)?;
            f.emit(Op::Bitcast, ir::Type::I32.vector(4), &[sizes])
        })
    }

    /// Changes a texel in one indivisible step that orders nothing, and gives its old value.
    pub fn image_atomic_rmw(&mut self, op: AtomicOp, address: ImageAddress, operand: Value) -> Value {
        self.make("image_atomic_rmw", |f| {
            f.image_atomic(ImageKind::Atomic(op.lower()), address, &[f.value(operand)?])
        })
    }

    /// Stores `new` in a texel if `expected` is there, in one indivisible step, and gives the old value.
    pub fn image_compare_exchange(&mut self, address: ImageAddress, expected: Value, new: Value) -> Value {
        self.make("image_compare_exchange", |f| {
            f.image_atomic(ImageKind::CmpSwap, address, &f.values([new, expected])?)
        })
    }

    fn image_atomic(
        &mut self,
        kind: ImageKind,
        address: ImageAddress,
        data: &[ir::Value],
    ) -> Result<ir::Value> {
        let (op, arguments) =
            self.image_arguments(Request { data, ..Request::new(kind, address, None) }, 1)?;
        self.emit(op, self.function.ty(data[0]), &arguments)
    }

    fn read_image(&mut self, ty: Type, request: Request) -> Result<ir::Value> {
        let ty = self.ty(ty)?;
        let (op, arguments) = self.image_arguments(request, ty.lanes())?;
        self.emit(op, ty, &arguments)
    }

    fn read_sparse_image(&mut self, ty: Type, request: Request) -> Result<[ir::Value; 2]> {
        let ty = self.ty(ty)?;
        let (op, arguments) = self.image_arguments(Request { status: true, ..request }, ty.lanes())?;
        self.emit_pair(op, [ty, ir::Type::I32], Flags::empty(), &arguments)
    }

    /// The operation and its operands, for data of this many lanes.
    fn image_arguments(&mut self, request: Request, lanes: u32) -> Result<(Op, SmallVec<[ir::Value; 16]>)> {
        let Request { kind, address, .. } = request;
        let sampler = request.sampler.unwrap_or(Sampler::new(address.descriptor));
        let is_first_level =
            address.level.is_some_and(|level| self.value(level).is_ok_and(|it| self.function.is_zero(it)));
        let level = address.level.filter(|_| !is_first_level);
        let given = [
            (ImageExtras::OFFSET, sampler.offset.is_some()),
            (ImageExtras::BIAS, sampler.bias.is_some()),
            (ImageExtras::COMPARE, sampler.compare.is_some()),
            (ImageExtras::GRADIENTS, sampler.gradients.is_some()),
            (ImageExtras::CLAMP, sampler.min_level.is_some()),
            (ImageExtras::LEVEL, level.is_some()),
            (ImageExtras::LEVEL_ZERO, is_first_level && request.sampler.is_some()),
        ];
        let op = ImageOp {
            kind,
            dim: address.dim,
            extras: given.into_iter().filter(|it| it.1).map(|it| it.0).collect(),
        };
        let gradients = sampler.gradients.unwrap_or_default();
        if !op.exists() {
            return Err(Error::invalid(format!("there is no `{}`", op.name(ir::Type::VOID))));
        } else if kind != ImageKind::Size && address.coordinates.len() != op.coordinates() {
            return Err(Error::invalid(format!("the image has {} coordinates", op.coordinates())));
        } else if sampler.gradients.is_some() && gradients.iter().any(|along| along.len() != op.axes()) {
            return Err(Error::invalid(format!("a gradient must have {} values", op.axes())));
        }
        let first_channels = if kind == ImageKind::Gather { 1 } else { (1 << lanes.min(5)) - 1 };
        let channels = address.channels.map_or(first_channels, u32::from);
        if kind != ImageKind::Gather && !op.is_atomic() && channels.count_ones() != lanes {
            return Err(Error::invalid(format!(
                "the channels {channels:#b} do not suit data of {lanes} lanes"
            )));
        }
        let mut values = [sampler.offset, sampler.bias, sampler.compare]
            .into_iter()
            .flatten()
            .chain(gradients.into_iter().chain([address.coordinates]).flatten().copied())
            .chain(level.or(sampler.min_level))
            .chain([address.descriptor]);
        let mut arguments = SmallVec::from_slice(request.data);
        for param in op.params().skip(request.data.len()) {
            arguments.push(match param {
                ImageParam::Channels => self.immediate(channels),
                ImageParam::Unnormalized => {
                    self.function.const_int(ir::Type::I1, sampler.unnormalized.into())
                }
                ImageParam::Status => self.immediate(request.status.into()),
                ImageParam::Policy => self.immediate(address.cache_policy),
                _ => self.value(values.next().unwrap_or(sampler.descriptor))?,
            });
        }
        Ok((Op::Image(op), arguments))
    }
}
