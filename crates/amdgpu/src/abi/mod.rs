//! The conventions of functions.
//!
//! A [`Summary`] of the module comes first. Each function is then compiled by itself through a [`FunctionAbi`],
//! which joins what all functions share (a [`Context`]) to what depends on how the function is entered (a
//! [`Role`]). Last, each entry point is given the resources of its callees.

mod addresses;
mod assign;
mod callee;
mod caller;
mod context;
mod implicit;
mod lds;
mod limits;
mod resources;
mod summary;

use wavelift_emit::{Definition, RegisterUse};
use wavelift_ir::{
    self as ir, AddressSpace, CallConv, Error, FuncId, GlobalId, Intrinsic, Module, Remark, Result,
};
use wavelift_isa::Code;
pub(crate) use wavelift_isel::Image;
use wavelift_isel::{Abi, Call, ChainJump, Known};
use wavelift_mir::{Function, Op, Operand, Ty};
use wavelift_regalloc::Usage;

pub(crate) use self::addresses::load_constant;
use self::addresses::{load_private, store_private};
use self::callee::Callee;
pub(crate) use self::caller::scalar;
pub(crate) use self::context::Context;
pub(crate) use self::implicit::Implicit;
pub(crate) use self::resources::{Resources, add_callees};
pub use self::summary::Summary;
use crate::Amdgpu;
use crate::frame::{self, Convention, Frame};
use crate::kernel::Kernel;
use crate::late::Entry;
use crate::shader::{self, Shader};

pub(crate) type Builder<'a> = wavelift_isel::Builder<'a, Amdgpu>;

/// What depends on how a function is entered and left.
pub(crate) trait Role {
    /// How control reaches it.
    fn entry(&self) -> Entry;

    /// What its frame has to keep to.
    fn convention(&self, _: &Context) -> Convention {
        Convention::launched()
    }

    /// Called before any parameter is asked for.
    fn enter(&mut self, _: &mut Context, _: &mut Builder) -> Result<()> {
        Ok(())
    }

    /// As [`Abi::parameter`].
    fn parameter(
        &mut self,
        cx: &mut Context,
        b: &mut Builder,
        index: usize,
        dwords: &mut Vec<Operand>,
    ) -> Result<Image>;

    /// As [`Abi::result_address`].
    fn result_address(&self) -> Option<Operand> {
        None
    }

    /// As [`Abi::ret`].
    fn ret(&mut self, cx: &mut Context, b: &mut Builder, result: &[Operand]) -> Result<()>;

    /// Sees to it that the function has `input`, and gives its value; or `None` if it cannot be had or is no value.
    fn input(&mut self, cx: &mut Context, b: &mut Builder, input: Implicit) -> Option<Operand>;

    /// The result of an intrinsic that only this kind of function has.
    fn query(&mut self, _: &mut Context, _: &mut Builder, _: Intrinsic) -> Option<Operand> {
        None
    }

    /// The work-item ids up to `last_axis`, if one register already holds them as a callee wants them.
    fn packed_workitem_ids(
        &mut self,
        _: &mut Context,
        _: &mut Builder,
        _last_axis: usize,
    ) -> Option<Operand> {
        None
    }

    /// The address of the kernel's arguments. As in LLVM, it is null anywhere but in a kernel.
    fn kernel_arguments(&mut self, _: &mut Context, _: &mut Builder) -> Operand {
        Operand::imm(0)
    }

    /// Itself, if it returns to a caller.
    fn as_callee(&self) -> Option<&Callee> {
        None
    }

    /// Called after selection, when it is known which inputs the code still reads.
    fn place_inputs(&mut self, _: &Context, _: &mut Function) {}

    /// Appends what runs before the frame is set up.
    fn prologue(&mut self, _: &Context, _: &Frame, _: &mut Code) -> Result<()> {
        Ok(())
    }

    /// The finished function. The [`Resources`] of an entry point are filled in later.
    fn describe(self: Box<Self>, cx: &Context, code: Code, usage: Usage) -> Definition;
}

fn role_of(cx: &Context) -> Result<Box<dyn Role>> {
    Ok(match cx.source.call_conv {
        CallConv::Kernel => Box::new(Kernel::new(cx)?),
        convention if convention.is_shader() || convention.is_chain() => Box::new(Shader::new(cx)?),
        convention if convention.is_callable() => Box::new(Callee::new(cx)?),
        convention => {
            return Err(Error::unsupported(format!(
                "an `{}` function is not supported",
                convention.keyword()
            )));
        }
    })
}

/// The conventions of one function, and what it asks of the hardware and the runtime. That is filled in as the
/// function is compiled.
pub struct FunctionAbi<'a> {
    cx: Context<'a>,
    role: Box<dyn Role>,
    /// What the function itself needs, as far as that is known yet.
    resources: Resources,
}

/// A finished function, whose symbol operands still number the symbols of the module.
pub struct Compiled {
    pub(crate) id: FuncId,
    pub(crate) definition: Definition,
    pub(crate) resources: Resources,
    callees: Vec<Option<FuncId>>,
    /// What there is to say about its code.
    pub remarks: Vec<Remark>,
}

impl<'a> FunctionAbi<'a> {
    /// Starts on the function `id` of a module, whose prepared code is `source`.
    pub fn new(
        module: (&'a Module, &'a Summary),
        function: (FuncId, &'a ir::Function),
        machine: &'a Amdgpu,
    ) -> Result<Self> {
        let cx = Context::new(module, function, machine)?;
        Ok(Self { role: role_of(&cx)?, cx, resources: Resources::default() })
    }

    /// How control reaches the function.
    pub fn entry(&self) -> Entry {
        self.role.entry()
    }

    /// Tells the copies at the start of the selected `function` where its inputs are.
    pub fn place_inputs(&mut self, function: &mut Function) {
        self.role.place_inputs(&self.cx, function);
        self.cx.place_live_ins(function);
    }

    /// Lays out the frame of the allocated `function`, and appends to `code` what runs before it is set up.
    pub fn start_code(&mut self, function: &Function, usage: &Usage, code: &mut Code) -> Result<Frame> {
        let (convention, options) = (self.role.convention(&self.cx), self.register_options(function));
        let convention = Convention { vgprs: self.granted_vgprs().max(options.vectors), ..convention };
        let frame = Frame::new(function, self.cx.machine, &convention, &options, usage)?;
        (self.resources.scratch_bytes, self.resources.dynamic_stack) = (frame.bytes(), frame.is_dynamic());
        self.role.prologue(&self.cx, &frame, code)?;
        Ok(frame)
    }

    /// Puts the finished code with its description.
    pub fn finish(self, code: Code, usage: Usage) -> Compiled {
        let resources = Resources { registers: RegisterUse::of(&code), ..self.resources };
        let definition = self.role.describe(&self.cx, code, usage);
        let Context { id, callees, remarks, .. } = self.cx;
        Compiled { id, definition, resources, callees, remarks }
    }

    fn input(&mut self, b: &mut Builder, input: Implicit) -> Result<Operand> {
        self.role.input(&mut self.cx, b, input).ok_or_else(|| self.cx.lacks(input))
    }
}

impl Abi<Amdgpu> for FunctionAbi<'_> {
    fn enter(&mut self, b: &mut Builder) -> Result<()> {
        self.role.enter(&mut self.cx, b)
    }

    fn parameter(&mut self, b: &mut Builder, index: usize, dwords: &mut Vec<Operand>) -> Result<Image> {
        self.role.parameter(&mut self.cx, b, index, dwords)
    }

    fn result_address(&self) -> Option<Operand> {
        self.role.result_address()
    }

    fn ret(&mut self, b: &mut Builder, result: &[Operand]) -> Result<()> {
        self.role.ret(&mut self.cx, b, result)
    }

    fn returns_in_memory(&self, call: &Call) -> bool {
        let interface = self.cx.summary.interface(caller::named(call));
        assign::result_vgprs((&self.cx.module.types, self.cx.machine), call.callee, interface).is_none()
    }

    fn call(&mut self, b: &mut Builder, call: &Call, result: &mut Vec<Operand>) -> Result<()> {
        self.make_call(b, call, result)
    }

    fn may_recur(&self, call: &Call) -> bool {
        caller::named(call).is_none_or(|id| self.cx.summary.calls.is_recursive(id))
    }

    fn tail_call_obstacle(&self, call: &Call) -> Result<Option<&'static str>> {
        let assignment = self.cx.assign(call.callee, caller::named(call))?;
        Ok(self
            .role
            .as_callee()
            .map_or(Some("this function has no caller"), |own| self.obstacle(own, call, &assignment)))
    }

    fn tail_call(&mut self, b: &mut Builder, call: &Call) -> Result<()> {
        self.make_tail_call(b, call)
    }

    fn chain_jump(&mut self, b: &mut Builder, jump: &ChainJump) -> Result<()> {
        shader::jump(&mut self.cx, b, jump)
    }

    fn global_address(&mut self, b: &mut Builder, id: GlobalId, offset: i64) -> Result<Operand> {
        self.variable_address(b, id, offset)
    }

    fn function_address(&mut self, b: &mut Builder, id: FuncId) -> Operand {
        self.cx.function_address(b, id)
    }

    fn stack_object(&mut self, b: &mut Builder, size: u32, align: ir::Align) -> Result<Operand> {
        frame::object(b, self.role.convention(&self.cx).start, size, align)
    }

    fn cast_pointer(
        &mut self,
        b: &mut Builder,
        pointer: Operand,
        from: AddressSpace,
        to: AddressSpace,
    ) -> Result<Operand> {
        self.cast(b, pointer, from, to)
    }

    fn query(&mut self, b: &mut Builder, intrinsic: Intrinsic, args: &[Operand]) -> Result<Option<Operand>> {
        use Intrinsic::*;
        Ok(Some(match intrinsic {
            DispatchPtr | QueuePtr | KernargSegmentPtr => {
                let pointer = match Implicit::of(intrinsic) {
                    Some(input) => self.input(b, input)?,
                    None => self.role.kernel_arguments(&mut self.cx, b),
                };
                b.assume(pointer, Known { maybe: !3, ..Known::default() })
            }
            WaveId => return Ok(self.cx.wave_id(b)),
            Trap => {
                self.trap(b);
                Operand::Off
            }
            IsShared | IsPrivate => {
                let space = if intrinsic == IsShared { AddressSpace::LOCAL } else { AddressSpace::PRIVATE };
                let aperture = self.aperture(b, space)?;
                b.op(Op::IEq, Ty::I32, [b.dword(args[0], 1), aperture])
            }
            InitWholeWave | ImplicitBufferPtr => return Ok(self.role.query(&mut self.cx, b, intrinsic)),
            _ => return Implicit::of(intrinsic).map(|input| self.input(b, input)).transpose(),
        }))
    }
}
