//! Shaders, and what they exchange with the fixed-function hardware.

use super::{FunctionBuilder, Module, Type, Value};
use crate::{self as ir, Attributes, CallConv, Error, Intrinsic, Linkage, ParamFlags, Result, Visibility};

/// The part of the hardware that starts a shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ShaderStage {
    /// A dispatch (`amdgpu_cs`).
    Compute,
    /// The rasteriser (`amdgpu_ps`).
    Pixel,
    /// The last stage before the rasteriser (`amdgpu_vs`).
    Vertex,
    /// The geometry stage, which also runs NGG shaders (`amdgpu_gs`).
    Geometry,
    /// Tessellation control (`amdgpu_hs`).
    Hull,
    /// The stage before a geometry shader (`amdgpu_es`).
    Export,
    /// The stage before a hull shader (`amdgpu_ls`).
    Local,
}

/// Where an export goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ExportTarget {
    /// One of eight render targets.
    Color(u32),
    /// Depth, stencil and the sample mask.
    Depth,
    /// Nowhere, for a pixel shader that has nothing else to export.
    Null,
    /// One of four positions, or from gfx10 on of five.
    Position(u32),
    /// A primitive's vertices, from gfx10 on.
    Primitive,
    /// One of the two sources of dual-source blending, from gfx11 on.
    BlendSource(u32),
    /// One of 32 parameters for the pixel shader, before gfx11.
    Parameter(u32),
}

impl ExportTarget {
    fn number(self) -> Result<u32> {
        let (first, count, index) = match self {
            Self::Color(index) => (0, 8, index),
            Self::Depth => (8, 1, 0),
            Self::Null => (9, 1, 0),
            Self::Position(index) => (12, 5, index),
            Self::Primitive => (20, 1, 0),
            Self::BlendSource(index) => (21, 2, index),
            Self::Parameter(index) => (32, 32, index),
        };
        if index < count {
            Ok(first + index)
        } else {
            Err(Error::invalid(format!("there is no target `{self:?}`")))
        }
    }
}

/// One channel of one of the attributes that a pixel shader interpolates.
#[derive(Clone, Copy, Debug)]
pub struct PixelAttribute {
    primitives: Value,
    index: u32,
    channel: u32,
}

impl PixelAttribute {
    /// Channel 0 to 3 of attribute 0 to 32. `primitives` is the `i32` primitive mask, which the hardware puts in
    /// the SGPR after a pixel shader's user data.
    pub fn new(primitives: Value, index: u32, channel: u32) -> Self {
        Self { primitives, index, channel }
    }
}

/// Shaders.
impl Module {
    /// Starts a shader, which joins the module when it is [finished](FunctionBuilder::finish).
    ///
    /// Its parameters are `sgprs` and then `vgprs`, each of which fill their registers from the first on. Unless
    /// `result` is [`Type::VOID`], the code has no end and runs on into an epilog that the driver appends. That
    /// finds the 16-bit and 32-bit floats of the result from `v0` on, and the rest from `s0` on.
    pub fn shader(
        &mut self,
        name: &str,
        stage: ShaderStage,
        sgprs: impl IntoIterator<Item = Type>,
        vgprs: impl IntoIterator<Item = Type>,
        result: Type,
    ) -> FunctionBuilder<'_> {
        use CallConv::*;
        let call_conv = [Compute, Pixel, Vertex, Geometry, Hull, Export, Local][stage as usize];
        self.with_register_params(name, call_conv, sgprs, vgprs, result)
    }

    pub(super) fn with_register_params(
        &mut self,
        name: &str,
        call_conv: CallConv,
        sgprs: impl IntoIterator<Item = Type>,
        vgprs: impl IntoIterator<Item = Type>,
        result: Type,
    ) -> FunctionBuilder<'_> {
        let sgprs: Vec<Type> = sgprs.into_iter().collect();
        let scalars = sgprs.len();
        let mut f = FunctionBuilder::new(self, name, call_conv, sgprs.into_iter().chain(vgprs), result);
        f.function.params.iter_mut().take(scalars).for_each(|param| param.flags |= ParamFlags::INREG);
        (f.function.linkage, f.function.visibility) = (Linkage::External, Visibility::Protected);
        f
    }
}

/// Exports and messages.
impl FunctionBuilder<'_> {
    /// Exports up to four channels, all `i32` or all `f32`. `done` marks the last colour or depth export of a
    /// pixel shader, or the last position export of another.
    pub fn export(&mut self, target: ExportTarget, channels: [Option<Value>; 4], done: bool) {
        self.record("export", |f| f.export_channels(Intrinsic::Export, target, &channels, done, None));
    }

    /// As [`export`](Self::export), for four 16-bit channels in two vectors of two.
    pub fn export_packed(&mut self, target: ExportTarget, pairs: [Option<Value>; 2], done: bool) {
        self.record("export_packed", |f| {
            f.export_channels(Intrinsic::ExportPacked, target, &pairs, done, None)
        });
    }

    /// As [`export`](Self::export), to the `i32` `row` of a mesh shader's output, which is the same in all lanes.
    /// It needs gfx11.
    pub fn export_row(&mut self, target: ExportTarget, channels: [Option<Value>; 4], done: bool, row: Value) {
        self.record("export_row", |f| {
            f.export_channels(Intrinsic::ExportRow, target, &channels, done, Some(row))
        });
    }

    /// Sends the message that the 16 bits of `message` name, with an `i32` that is the same in all lanes.
    pub fn send_message(&mut self, message: u16, payload: Value) {
        self.record("send_message", |f| {
            let arguments = [f.immediate(message.into()), f.value(payload)?];
            f.intrinsic(Intrinsic::SendMessage, ir::Type::VOID, &arguments)
        });
    }

    /// Sends a message, and gives its `i32` or `i64` answer. It needs gfx11.
    pub fn query_message(&mut self, message: u8, answer: Type) -> Value {
        self.make("query_message", |f| {
            let message = f.immediate(message.into());
            f.intrinsic(Intrinsic::QueryMessage, f.ty(answer)?, &[message])
        })
    }

    fn export_channels(
        &mut self,
        intrinsic: Intrinsic,
        target: ExportTarget,
        channels: &[Option<Value>],
        done: bool,
        row: Option<Value>,
    ) -> Result<ir::Value> {
        let bits = 4 / channels.len();
        let enabled = channels
            .iter()
            .rev()
            .fold(0, |mask, it| (mask << bits) | (u32::from(it.is_some()) * ((1 << bits) - 1)));
        let ty = match channels.iter().flatten().next() {
            Some(&first) => self.function.ty(self.value(first)?),
            None if bits == 1 => ir::Type::F32,
            None => ir::Type::F16.vector(2),
        };
        let mut arguments = vec![self.immediate(target.number()?), self.immediate(enabled)];
        let unused = self.function.poison(ty);
        for channel in channels {
            arguments.push(channel.map_or(Ok(unused), |value| self.value(value))?);
        }
        let tells_live_pixels = self.flag_operand(done && self.function.call_conv == CallConv::Pixel);
        arguments
            .extend([self.flag_operand(done), row.map_or(Ok(tells_live_pixels), |row| self.value(row))?]);
        self.intrinsic(intrinsic, ir::Type::VOID, &arguments)
    }

    fn flag_operand(&mut self, set: bool) -> ir::Value {
        self.function.const_int(ir::Type::I1, set.into())
    }
}

/// The inputs of a pixel shader. `at` is a pair of `f32` barycentric coordinates.
impl FunctionBuilder<'_> {
    /// Keeps VGPRs for the inputs whose bits are set, even if the shader does not use them.
    ///
    /// The VGPR parameters of a pixel shader stand for the hardware's sixteen inputs in turn, and any other that
    /// is unused takes no register.
    pub fn set_pixel_inputs(&mut self, inputs: u16) {
        let attributes = &mut self.function.attributes.target_specific;
        attributes.retain(|(name, _)| name != Attributes::PIXEL_INPUTS);
        attributes.push((Attributes::PIXEL_INPUTS.into(), inputs.to_string()));
    }

    /// The `f32` value of `attribute` at a point.
    pub fn interpolate(&mut self, attribute: PixelAttribute, at: [Value; 2]) -> Value {
        self.make("interpolate", |f| {
            let [i, j] = f.values(at)?;
            let partial = f.read_attribute(Intrinsic::InterpP1, ir::Type::F32, &[i], attribute, None)?;
            f.read_attribute(Intrinsic::InterpP2, ir::Type::F32, &[partial, j], attribute, None)
        })
    }

    /// The `f16` value at a point of the low or the `high` half of `attribute`. It needs gfx8.
    pub fn interpolate_half(&mut self, attribute: PixelAttribute, high: bool, at: [Value; 2]) -> Value {
        self.make("interpolate_half", |f| {
            let [i, j] = f.values(at)?;
            let partial =
                f.read_attribute(Intrinsic::InterpP1Half, ir::Type::F32, &[i], attribute, Some(high))?;
            f.read_attribute(Intrinsic::InterpP2Half, ir::Type::F16, &[partial, j], attribute, Some(high))
        })
    }

    /// The bits of `attribute` at the provoking vertex, as an `f32`.
    pub fn flat_attribute(&mut self, attribute: PixelAttribute) -> Value {
        const FIRST_VERTEX: u32 = 2;
        self.make("flat_attribute", |f| {
            let which = f.immediate(FIRST_VERTEX);
            f.read_attribute(Intrinsic::InterpMov, ir::Type::F32, &[which], attribute, None)
        })
    }

    /// Loads `attribute` once, for any number of [`interpolate_loaded`](Self::interpolate_loaded), which must be
    /// the only uses. It needs gfx11.
    pub fn load_attribute(&mut self, attribute: PixelAttribute) -> Value {
        self.make("load_attribute", |f| {
            f.read_attribute(Intrinsic::LoadAttribute, ir::Type::F32, &[], attribute, None)
        })
    }

    /// The `f32` value at a point of an attribute from [`load_attribute`](Self::load_attribute).
    pub fn interpolate_loaded(&mut self, loaded: Value, at: [Value; 2]) -> Value {
        self.make("interpolate_loaded", |f| {
            let [loaded, i, j] = f.values([loaded, at[0], at[1]])?;
            let partial = f.intrinsic(Intrinsic::InterpQuadP10, ir::Type::F32, &[loaded, i, loaded])?;
            f.intrinsic(Intrinsic::InterpQuadP2, ir::Type::F32, &[loaded, j, partial])
        })
    }

    fn read_attribute(
        &mut self,
        intrinsic: Intrinsic,
        ty: ir::Type,
        leading: &[ir::Value],
        PixelAttribute { primitives, index, channel }: PixelAttribute,
        high: Option<bool>,
    ) -> Result<ir::Value> {
        let mut arguments = leading.to_vec();
        arguments.extend([self.immediate(channel), self.immediate(index)]);
        arguments.extend(high.map(|high| self.flag_operand(high)));
        arguments.push(self.value(primitives)?);
        self.intrinsic(intrinsic, ty, &arguments)
    }
}
