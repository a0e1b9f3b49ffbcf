//! Signatures, declarations, function pointers and calls.

use super::{Function, FunctionBuilder, Global, Module, Owner, Type, Value};
use crate::{
    self as ir, AddressSpace, Align, CallConv, Constant, Error, Flags, Initializer, InlineHint, Op, Param,
    ParamFlags, Relocation, Result, Symbol,
};

/// Which registers carry a function's arguments and which it must preserve. Both agree with LLVM's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Convention {
    /// For functions that kernels call. They can ask for the ids and the sizes of the dispatch.
    #[default]
    C,
    /// `amdgpu_gfx`, for functions that shaders call. They know nothing of the dispatch.
    Graphics,
    /// `amdgpu_cs_chain`, for functions that a [chain jump](FunctionBuilder::chain) enters.
    Chain,
    /// The same, but each VGPR from `v8` on that the function does not pass to the next keeps its value. It cannot
    /// call, nor pass on more VGPRs than it takes.
    PreservingChain,
}

/// How an argument is passed, if not as plain bits in vector registers or on the stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Passing {
    /// `inreg`: in scalar registers. If lanes disagree on the value, the call is made once for each value.
    Scalar,
    /// `signext`: a narrow integer is widened with its sign.
    SignExtended,
    /// `zeroext`: a narrow integer is widened with zeros.
    ZeroExtended,
    /// `byval`: the argument is a private pointer to this type, and the callee gets a pointer to its own copy.
    Copied(Type),
}

/// The parameters, the result and the convention of a function.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature {
    params: Vec<Type>,
    result: Type,
    convention: Convention,
    passing: Vec<(usize, Passing)>,
}

impl Signature {
    /// A signature in the C convention.
    pub fn new(params: impl IntoIterator<Item = Type>, result: Type) -> Self {
        Self { params: params.into_iter().collect(), result, convention: Convention::C, passing: Vec::new() }
    }

    /// Sets the convention.
    #[must_use]
    pub fn with_convention(mut self, convention: Convention) -> Self {
        self.convention = convention;
        self
    }

    /// Adds to how parameter `index` is passed.
    #[must_use]
    pub fn with_passing(mut self, index: usize, passing: Passing) -> Self {
        self.passing.push((index, passing));
        self
    }

    fn declaration(&self, owner: Owner, name: &str) -> Result<ir::Function> {
        let params = self.params.iter().map(|ty| ty.lower_sized(owner).map(Param::new));
        let mut params = params.collect::<Result<Vec<_>>>()?;
        for &(index, passing) in &self.passing {
            let param = params.get_mut(index);
            let param = param.ok_or_else(|| Error::invalid(format!("there is no parameter {index}")))?;
            let can_widen = param.ty.is_int()
                && !param.ty.is_vector()
                && !param.flags.intersects(ParamFlags::SIGNEXT | ParamFlags::ZEROEXT);
            let (flag, suits) = match passing {
                Passing::Scalar => (ParamFlags::INREG, true),
                Passing::SignExtended => (ParamFlags::SIGNEXT, can_widen),
                Passing::ZeroExtended => (ParamFlags::ZEROEXT, can_widen),
                Passing::Copied(pointee) => {
                    param.pointee = Some(pointee.lower_sized(owner)?);
                    (ParamFlags::BYVAL, param.ty == ir::Type::PRIVATE_PTR)
                }
            };
            param.flags |= flag;
            if !suits || param.flags.contains(ParamFlags::BYVAL | ParamFlags::INREG) {
                return Err(Error::invalid(format!("parameter {index} cannot be passed in that way")));
            }
        }
        let convention = match self.convention {
            Convention::C => CallConv::C,
            Convention::Graphics => CallConv::Gfx,
            Convention::Chain => CallConv::Chain,
            Convention::PreservingChain => CallConv::ChainPreserve,
        };
        let mut function = ir::Function::new(name, convention, params, self.result.lower(owner)?);
        function.attributes.convergent = true;
        Ok(function)
    }
}

/// What a call calls: a [`Function`], which converts to this, or a pointer to one.
#[derive(Clone, Copy, Debug)]
pub struct Callee<'a>(Target<'a>);

#[derive(Clone, Copy, Debug)]
enum Target<'a> {
    Named(Function),
    Pointer(Value, &'a Signature),
}

impl<'a> Callee<'a> {
    /// The function at the flat address `pointer`, which must have this signature. If lanes disagree on the
    /// address, each function is called in turn by the lanes that chose it.
    pub fn pointer(pointer: Value, signature: &'a Signature) -> Self {
        Self(Target::Pointer(pointer, signature))
    }
}

impl From<Function> for Callee<'_> {
    fn from(function: Function) -> Self {
        Self(Target::Named(function))
    }
}

/// Whether calls of a function are replaced by its body.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Inlining {
    /// If it is small or seldom called.
    #[default]
    BySize,
    /// Unless that would never end.
    Always,
    /// Never.
    Never,
}

/// Functions that are named before they are built.
impl Module {
    /// Declares a function, so that it can be called before it is [defined](Self::define), and by itself. If it
    /// never is defined, a linker or the loader must supply it.
    pub fn declare(&mut self, name: &str, signature: &Signature) -> Result<Function> {
        let declaration = signature.declaration(self.owner, name).map_err(|error| error.in_function(name))?;
        self.verifier.function(&self.ir, &declaration)?;
        self.take_name(name)?;
        Ok(Function { owner: self.owner, id: self.ir.functions.push(declaration) })
    }

    /// Starts the body of a [declared](Self::declare) function. A chain function is exported, and any other is local.
    pub fn define(&mut self, function: Function) -> FunctionBuilder<'_> {
        let id = self.owner.claim(function.owner, function.id, "function", "module");
        let header = id.as_ref().map(|&id| self.ir.functions[id].clone()).unwrap_or_default();
        let (convention, result) = (header.call_conv, Type::lift(self.owner, header.result));
        let params: Vec<_> = header.params.iter().map(|param| Type::lift(self.owner, param.ty)).collect();
        let mut builder = FunctionBuilder::new(self, &header.name, convention, params, result);
        builder.record("define", |f| {
            f.declared = Some(id?);
            if !header.is_declaration() {
                return Err(Error::invalid("the function has a body already"));
            }
            f.function.params = header.params;
            if convention.is_chain() {
                f.set_linkage(super::Linkage::Exported);
            }
            Ok(())
        });
        builder
    }

    /// Adds constant memory that holds the addresses of `functions`, as an array of [`Type::FLAT_PTR`].
    pub fn function_table(&mut self, name: &str, functions: &[Function]) -> Result<Global> {
        let relocations = (0..).step_by(8).zip(functions).map(|(offset, function)| {
            let id = self.owner.claim(function.owner, function.id, "function", "module")?;
            Ok(Relocation { offset, symbol: Symbol::Function(id), addend: 0 })
        });
        let (bytes, relocations) = (vec![0; 8 * functions.len()], relocations.collect::<Result<_>>()?);
        let table = ir::Global::new(name, AddressSpace::CONSTANT, bytes.len() as u64, Align::from_log2(3));
        self.add_global(ir::Global {
            constant: true,
            initializer: Initializer::Data { bytes, relocations },
            ..table
        })
    }
}

/// Calls.
impl FunctionBuilder<'_> {
    /// Chooses whether calls of this function are inlined.
    pub fn set_inlining(&mut self, inlining: Inlining) {
        self.function.attributes.inline = match inlining {
            Inlining::BySize => InlineHint::None,
            Inlining::Always => InlineHint::Always,
            Inlining::Never => InlineHint::Never,
        };
    }

    /// The address of `function`, as a [`Type::FLAT_PTR`].
    pub fn function_address(&mut self, function: Function) -> Value {
        self.make("function_address", |f| {
            let id = f.module.owner.claim(function.owner, function.id, "function", "module")?;
            Ok(f.function.intern(ir::Type::FLAT_PTR, Constant::Function(id), &[]))
        })
    }

    /// Calls `callee`. If it returns nothing, no operation accepts the value that this gives.
    pub fn call<'a>(&mut self, callee: impl Into<Callee<'a>>, arguments: &[Value]) -> Value {
        self.make("call", |f| f.emit_call(callee.into(), arguments, Flags::empty()))
    }

    /// Calls `callee`, returns its result, and ends the block. The callee must not use this function's stack.
    ///
    /// Where it can, the call becomes a jump that takes no more stack. Where it cannot, the program has a
    /// [`Remark`](crate::Remark) that says why.
    pub fn tail_call<'a>(&mut self, callee: impl Into<Callee<'a>>, arguments: &[Value]) {
        self.return_call("tail_call", callee.into(), arguments, Flags::TAIL);
    }

    /// As [`Self::tail_call`], but compilation fails where that would give a remark.
    pub fn required_tail_call<'a>(&mut self, callee: impl Into<Callee<'a>>, arguments: &[Value]) {
        self.return_call("required_tail_call", callee.into(), arguments, Flags::TAIL | Flags::MUST_TAIL);
    }

    fn return_call(&mut self, operation: &str, callee: Callee, arguments: &[Value], flags: Flags) {
        self.record(operation, |f| {
            let call = f.emit_call(callee, arguments, flags)?;
            let result = (f.function.ty(call) != ir::Type::VOID).then_some(call);
            f.end_block(Op::Ret, result.as_slice(), &[])
        });
    }

    fn emit_call(&mut self, callee: Callee, arguments: &[Value], flags: Flags) -> Result<ir::Value> {
        let mut operands = self.all_values(arguments)?;
        let (op, result) = match callee.0 {
            Target::Named(function) => {
                let id = self.module.owner.claim(function.owner, function.id, "function", "module")?;
                (Op::Call(id), self.module.ir.functions[id].result)
            }
            Target::Pointer(pointer, signature) => {
                operands.insert(0, self.value(pointer)?);
                let signature = signature.declaration(self.module.owner, "")?;
                let result = signature.result;
                (Op::CallIndirect(self.module.ir.signatures.push(signature)), result)
            }
        };
        self.emit_with(op, result, flags, &operands)
    }
}
