//! The function under construction, and how its methods record misuse.

use cranelift_entity::EntityRef;
use smallvec::SmallVec;
use wavelift_flow::Cfg;

use super::control::OpenLoop;
use super::source::Source;
use super::variables::Variables;
use super::{Function, Module, Owner, Type};
use crate::{self as ir, CallConv, Error, Flags, Intrinsic, Linkage, Op, Param, Result, check_instruction};

/// A parameter, a constant or the result of an operation, in one function.
///
/// It may be used wherever it has been computed on every path. For anything else there is
/// [`Variable`](super::Variable).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Value {
    owner: Owner,
    id: ir::Value,
}

/// Builds one function, by appending operations to the current block.
///
/// Operations mean what their namesakes in LLVM IR mean, and work on vectors lane by lane. No method
/// fails or panics. The first misuse is recorded instead, later calls do nothing, and
/// [`finish`](Self::finish) returns an error that names the function and the operation.
#[derive(Debug)]
#[must_use = "a function joins its module only when `finish` is called"]
pub struct FunctionBuilder<'m> {
    pub(super) module: &'m mut Module,
    pub(super) function: ir::Function,
    /// The declaration that the function is to replace.
    pub(super) declared: Option<ir::FuncId>,
    pub(super) owner: Owner,
    pub(super) block: ir::Block,
    /// The blocks in the order in which they were switched to, perhaps more than once.
    pub(super) visits: Vec<ir::Block>,
    /// The stack slots, which go at the start of the entry block.
    pub(super) slots: Vec<ir::Value>,
    pub(super) variables: Variables,
    pub(super) fast_math: Flags,
    /// The token that controls new convergent operations.
    pub(super) token: Option<ir::Value>,
    /// The loops whose bodies are being built, from the outside in.
    pub(super) loops: Vec<OpenLoop>,
    pub(super) source: Source,
    error: Option<Error>,
}

impl<'m> FunctionBuilder<'m> {
    pub(super) fn new(
        module: &'m mut Module,
        name: &str,
        call_conv: CallConv,
        params: impl IntoIterator<Item = Type>,
        result: Type,
    ) -> Self {
        let owner = module.owner;
        let params =
            params.into_iter().map(|ty| ty.lower_sized(owner).map(Param::new)).collect::<Result<Vec<_>>>();
        let (params, result, error) = match params.and_then(|params| Ok((params, result.lower(owner)?))) {
            Ok((params, result)) => (params, result, None),
            Err(error) => (Vec::new(), ir::Type::VOID, Some(error.context("its signature"))),
        };
        let mut function = ir::Function::new(name, call_conv, params, result);
        if function.is_kernel() {
            function.visibility = ir::Visibility::Protected;
        } else {
            function.linkage = Linkage::Internal;
        }
        function.attributes.convergent = true;
        let block = function.add_block();
        Self {
            module,
            function,
            declared: None,
            owner: Owner::new(),
            block,
            visits: vec![block],
            slots: Vec::new(),
            variables: Variables::default(),
            fast_math: Flags::empty(),
            token: None,
            loops: Vec::new(),
            source: Source::default(),
            error,
        }
    }

    /// Parameter `index`, counted from 0.
    pub fn param(&mut self, index: usize) -> Value {
        self.make("param", |f| f.param_mut(index).map(drop).map(|()| f.function.param(index)))
    }

    /// All the parameters, of which there must be `N`.
    pub fn params<const N: usize>(&mut self) -> [Value; N] {
        self.record("params", |f| match f.function.params.len() {
            count if count == N => Ok(()),
            count => Err(Error::invalid(format!("there are {count} parameters, not {N}"))),
        });
        std::array::from_fn(|index| self.param(index))
    }

    /// The type of `value`. It is [`Type::VOID`] once a misuse has been recorded.
    pub fn type_of(&mut self, value: Value) -> Type {
        let ty = self.record("type_of", |f| f.value(value).map(|value| f.function.ty(value)));
        ty.map_or(Type::VOID, |ty| Type::lift(self.module.owner, ty))
    }

    /// Checks the function and adds it to the module, or returns the first misuse and adds nothing.
    ///
    /// If the function returns nothing, the current block need not be ended: it returns.
    pub fn finish(mut self) -> Result<Function> {
        self.place_new_values();
        self.complete().map_err(|error| error.in_function(&self.function.name).at(self.function.position))?;
        let functions = &mut self.module.ir.functions;
        let id = self.declared.unwrap_or_else(|| functions.push(ir::Function::default()));
        functions[id] = self.function;
        Ok(Function { owner: self.module.owner, id })
    }

    fn complete(&mut self) -> Result<()> {
        if let Some(error) = self.error.take() {
            return Err(error);
        }
        self.function.insts_mut(ir::Block::ENTRY).splice(..0, self.slots.drain(..));
        let mut cfg = Cfg::default();
        cfg.compute(&self.function);
        self.end_open_blocks(&cfg)?;
        self.variables.connect(&mut self.function, &cfg)?;

        // Blocks that no path reaches go, and the others take the order in which they were written.
        let mut placed = vec![false; self.function.block_count()];
        self.visits
            .retain(|&block| cfg.is_reachable(block) && !std::mem::replace(&mut placed[block.index()], true));
        self.function.reorder_blocks(&self.visits);

        self.module.verifier.function(&self.module.ir, &self.function)?;
        crate::verify::check_placement(&self.function)?;
        self.module.verifier.convergence(&self.module.ir, &self.function)?;
        self.variables.remove_reads(&mut self.function);
        if self.declared.is_some() { Ok(()) } else { self.module.take_name(&self.function.name) }
    }

    fn end_open_blocks(&mut self, cfg: &Cfg<ir::Block>) -> Result<()> {
        for &block in cfg.rpo() {
            if self.function.terminator(block).is_some() {
                continue;
            }
            if block != self.block || self.function.result != ir::Type::VOID {
                let problem = format!("block {} does not end in a branch or a return", block.index());
                let last =
                    self.function.insts(block).last().and_then(|&last| self.function.position_of(last));
                return Err(Error::invalid(problem).context("`finish`").at(last));
            }
            self.function.set_terminator(block, Op::Ret, &[], &[]);
        }
        Ok(())
    }

    /// Runs the body of the public method `operation`, unless a misuse came before, and records its error.
    #[inline]
    pub(super) fn record<T>(
        &mut self,
        operation: &str,
        body: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Option<T> {
        if self.error.is_some() {
            return None;
        }
        body(self).map_err(|error| self.fail(operation, error)).ok()
    }

    #[cold]
    fn fail(&mut self, operation: &str, error: Error) {
        self.error = Some(error.context(format_args!("`{operation}`")).at(self.source.position));
    }

    /// As [`Self::record`], for a method that gives a value. After an error it gives one that is never read.
    #[inline]
    pub(super) fn make(
        &mut self,
        operation: &str,
        body: impl FnOnce(&mut Self) -> Result<ir::Value>,
    ) -> Value {
        let id = self.record(operation, body);
        self.handle(id.unwrap_or(ir::Value::new(0)))
    }

    pub(super) fn handle(&self, id: ir::Value) -> Value {
        Value { owner: self.owner, id }
    }

    #[inline]
    pub(super) fn value(&self, value: Value) -> Result<ir::Value> {
        let id = self.owner.claim(value.owner, value.id, "value", "function")?;
        if self.function.ty(id).is_sized() {
            Ok(id)
        } else {
            Err(Error::invalid("the call returns no value"))
        }
    }

    #[inline]
    pub(super) fn values<const N: usize>(&self, values: [Value; N]) -> Result<[ir::Value; N]> {
        values.iter().try_for_each(|&value| self.value(value).map(drop))?;
        Ok(values.map(|value| value.id))
    }

    pub(super) fn all_values(&self, values: &[Value]) -> Result<SmallVec<[ir::Value; 8]>> {
        values.iter().map(|&value| self.value(value)).collect()
    }

    #[inline]
    pub(super) fn ty(&self, ty: Type) -> Result<ir::Type> {
        ty.lower_sized(self.module.owner)
    }

    /// The type of `value`, which must pass `test`. `expected` says what does.
    pub(super) fn require(
        &self,
        value: ir::Value,
        test: fn(ir::Type) -> bool,
        expected: &str,
    ) -> Result<ir::Type> {
        let ty = self.function.ty(value);
        if test(ty) {
            return Ok(ty);
        }
        Err(Error::invalid(format!("expected {expected}, found `{}`", self.module.ir.types.display(ty))))
    }

    pub(super) fn same_type(&self, value: ir::Value, expected: ir::Type) -> Result<()> {
        if self.function.ty(value) == expected {
            return Ok(());
        }
        self.require(value, |_| false, &format!("`{}`", self.module.ir.types.display(expected))).map(drop)
    }

    pub(super) fn param_mut(&mut self, index: usize) -> Result<&mut Param> {
        self.function
            .params
            .get_mut(index)
            .ok_or_else(|| Error::invalid(format!("there is no parameter {index}")))
    }

    /// The current block, which must not have ended.
    #[inline]
    pub(super) fn open_block(&self) -> Result<ir::Block> {
        match self.function.terminator(self.block) {
            None => Ok(self.block),
            Some(_) => Err(Error::invalid(format!("block {} has already ended", self.block.index()))),
        }
    }

    /// Appends an instruction with `flags`, and checks it.
    pub(super) fn emit_with(
        &mut self,
        op: Op,
        ty: ir::Type,
        flags: Flags,
        operands: &[ir::Value],
    ) -> Result<ir::Value> {
        let value = self.function.append(self.open_block()?, op, ty, flags, operands);
        if let Some(token) = self.token.filter(|_| self.function.is_convergent(value)) {
            self.function.attach_token(value, token);
        }
        check_instruction(&self.module.ir, &self.function, value)?;
        self.check_is_writable(op, operands).map(|()| value)
    }

    /// Appends an instruction, with the fast-math flags if it computes with floats, and checks it.
    pub(super) fn emit(&mut self, op: Op, ty: ir::Type, operands: &[ir::Value]) -> Result<ir::Value> {
        let is_math = match op {
            Op::FCmp(_) | Op::FNeg | Op::FpTrunc | Op::FpExt => true,
            Op::Intrinsic(intrinsic) => ty.is_float() && intrinsic.has(ir::Properties::SPECULATABLE),
            _ => op.is_float_binary(),
        };
        self.emit_with(op, ty, if is_math { self.fast_math } else { Flags::empty() }, operands)
    }

    pub(super) fn intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        ty: ir::Type,
        arguments: &[ir::Value],
    ) -> Result<ir::Value> {
        self.emit(Op::Intrinsic(intrinsic), ty, arguments)
    }

    /// Appends an operation whose result is a struct of two members, and takes them apart.
    pub(super) fn emit_pair(
        &mut self,
        op: Op,
        types: [ir::Type; 2],
        flags: Flags,
        operands: &[ir::Value],
    ) -> Result<[ir::Value; 2]> {
        let ty = self.module.ir.types.structure(&types, false)?;
        let pair = self.emit_with(op, ty, flags, operands)?;
        Ok([
            self.emit(Op::ExtractValue(0), types[0], &[pair])?,
            self.emit(Op::ExtractValue(1), types[1], &[pair])?,
        ])
    }

    /// As [`Self::make`], for a method that gives two values.
    pub(super) fn make_pair(
        &mut self,
        operation: &str,
        body: impl FnOnce(&mut Self) -> Result<[ir::Value; 2]>,
    ) -> (Value, Value) {
        let ids = self.record(operation, body);
        ids.unwrap_or([ir::Value::new(0); 2]).map(|id| self.handle(id)).into()
    }

    pub(super) fn immediate(&mut self, value: u32) -> ir::Value {
        self.function.const_int(ir::Type::I32, value.into())
    }
}
