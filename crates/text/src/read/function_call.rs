//! Calls of functions, by name or through a pointer.

use smallvec::SmallVec;
use wavelift_ir::{
    AddressSpace, Attributes, CallConv, Constant, Error, Flags, FuncId, Function, InlineHint, Op, Param,
    ParamFlags, Result, Type, Value,
};

use super::Reader;
use super::cursor::Cursor;

/// How a call passes its arguments.
pub(super) struct Passing {
    pub call_conv: CallConv,
    /// The number before the variable ones, if it has those.
    pub fixed: Option<usize>,
}

/// What a call says about its callee, apart from the types of the arguments.
pub(super) struct CallSite<'a> {
    pub call_conv: CallConv,
    pub result: Param,
    /// The arguments that have attributes, each after its index.
    pub attributed: Vec<(usize, Param)>,
    /// Where the attributes of the call itself start, if it may have any.
    pub attributes: Option<Cursor<'a>>,
}

/// A call by name, to be compared with its callee once that has been read.
pub(super) struct NamedCall<'a> {
    caller: FuncId,
    call: Value,
    site: CallSite<'a>,
}

impl CallSite<'_> {
    fn signature(&self, types: impl Iterator<Item = Type>) -> Function {
        let mut params: Vec<_> = types.map(Param::new).collect();
        for (index, param) in &self.attributed {
            params[*index] = param.clone();
        }
        let mut signature = Function::new("", self.call_conv, params, self.result.ty);
        signature.result_flags = self.result.flags;
        signature
    }

    /// A definition has the last word on how its values are passed, and a declaration does not.
    fn suits(&self, callee: &Function, types: impl Iterator<Item = Type>) -> bool {
        let passes_alike = |(index, param): &(usize, Param)| {
            callee.params[*index].flags.contains(param.flags & ParamFlags::PASSING)
        };
        callee.result == self.result.ty
            && callee.params.iter().map(|param| param.ty).eq(types)
            && (!callee.is_declaration() || self.attributed.iter().all(passes_alike))
    }
}

/// The types of the arguments among the operands of a call.
fn argument_types(function: &Function, operands: &[Value]) -> impl Iterator<Item = Type> {
    operands.iter().map(|&operand| function.ty(operand)).filter(|&ty| ty != Type::TOKEN)
}

impl<'a> Reader<'a> {
    /// Reads a call from its callee on. Clang has a virtual function's address in the global `space`.
    pub(super) fn function_call(
        &mut self,
        passing: Passing,
        space: AddressSpace,
        result: Param,
        flags: Flags,
    ) -> Result<Value> {
        let (place, ty) = (self.cursor, result.ty);
        if place.peek() == b'@' {
            let name = self.cursor.name(b'@')?;
            let callee = self.callee(place, name)?;
            let (operands, site) = self.call_site(passing, result)?;
            let call = self.emit(Op::Call(callee), ty, flags, &operands);
            self.named_calls.extend(self.function_id.map(|caller| NamedCall { caller, call, site }));
            return Ok(call);
        }
        let address = self.value(Type::pointer(space))?;
        let callee = match space {
            AddressSpace::FLAT => address,
            AddressSpace::GLOBAL | AddressSpace::CONSTANT => {
                self.emit(Op::AddrSpaceCast, Type::FLAT_PTR, Flags::empty(), &[address])
            }
            _ => return Err(place.unsupported(format_args!("a call into address space {}", space.0))),
        };
        let (mut operands, site) = self.call_site(passing, result)?;
        let signature =
            self.module.signatures.push(site.signature(argument_types(&self.function, &operands)));
        operands.insert(0, callee);
        Ok(self.emit(Op::CallIndirect(signature), ty, flags, &operands))
    }

    fn call_site(
        &mut self,
        Passing { call_conv, fixed }: Passing,
        result: Param,
    ) -> Result<(SmallVec<[Value; 8]>, CallSite<'a>)> {
        let (place, mut arguments) = (self.cursor, self.arguments()?);
        fixed.map_or(Ok(()), |fixed| self.gather_arguments(place, &mut arguments, fixed))?;
        let (attributed, attributes) = (arguments.attributed, arguments.attributes);
        Ok((arguments.values, CallSite { call_conv, result, attributed, attributes }))
    }

    /// Gives each call by name its own attributes. One that disagrees with its callee goes through a pointer.
    pub(super) fn resolve_calls(&mut self) -> Result<()> {
        for NamedCall { caller, call, site } in std::mem::take(&mut self.named_calls) {
            let mut attributes = Attributes::default();
            if let Some(list) = site.attributes {
                self.read_at(list, |reader| reader.function_attributes(&mut attributes, true))?;
            }
            let function = &self.module.functions[caller];
            let (Op::Call(callee), operands) = (function.op(call), function.operands(call)) else { continue };
            let types = || argument_types(function, operands);
            let named = &self.module.functions[callee];
            if function.token(call).is_some() && !attributes.convergent && !named.attributes.convergent {
                return Err(
                    function.locate(call, Error::invalid("only a `convergent` call can have a token"))
                );
            }
            // llc turns these calls into stores to the runtime's buffer, so nothing would ever define it.
            if named.is_declaration() && named.name == "printf" && types().next() == Some(Type::CONSTANT_PTR)
            {
                return Err(function.locate(call, Error::unsupported("OpenCL's `printf` is not supported")));
            }
            if site.suits(named, types()) || named.call_conv.is_entry() {
                self.module.functions[caller].inst_mut(call).flags |= match attributes.inline {
                    InlineHint::Always => Flags::ALWAYS_INLINE,
                    InlineHint::Never => Flags::NO_INLINE,
                    InlineHint::None | InlineHint::Prefer => Flags::empty(),
                };
                continue;
            }
            let signature = self.module.signatures.push(site.signature(types()));
            let mut operands = operands.to_vec();
            let function = &mut self.module.functions[caller];
            operands.insert(0, function.intern(Type::FLAT_PTR, Constant::Function(callee), &[]));
            function.replace(call, Op::CallIndirect(signature), function.flags(call), &operands);
        }
        Ok(())
    }
}
