//! One entry point with the functions that it calls, and how those pass values.
//!
//! A function takes the place for a composite result, then its arguments, then the global variables that it
//! uses. Composites go by address. Every function is inlined, so none of this costs anything.

use naga::proc::any_statement;
use naga::valid::{FunctionInfo, ModuleInfo};
use naga::{AddressSpace, GlobalVariable, Handle, MemoryDecorations, Span, Statement};
use wavelift::{Error, Function, Global, Inlining, Module, Position, Result, Type, Value};

use crate::body::Body;
use crate::lines::Lines;
use crate::memory::{Item, Place, pointer_type};
use crate::shape::{Shape, Shapes};
use crate::{EntryPoint, Options, malformed, subgroup};

pub struct Unit<'a> {
    /// It has no other entry point.
    pub module: &'a naga::Module,
    pub info: &'a ModuleInfo,
    pub options: &'a Options<'a>,
    /// The source, if it is known and is GLSL.
    pub glsl_source: Option<&'a str>,
    lines: Option<&'a Lines>,
    functions: Vec<Option<Function>>,
    /// The LDS of each workgroup variable.
    pub lds: Vec<Option<Global>>,
    has_volatile_buffer: bool,
    /// Whether it matters which lanes run a statement together.
    pub uses_subgroups: bool,
}

/// How a place is passed to a function.
#[derive(Clone, Copy)]
struct Passing<'a> {
    shape: Shape<'a>,
    space: AddressSpace,
    align: u32,
    is_volatile: bool,
    has_inside: bool,
    has_open_len: bool,
}

impl<'a> Passing<'a> {
    fn on_stack(shape: Shape<'a>) -> Self {
        let space = AddressSpace::Function;
        Self { shape, space, align: 1, is_volatile: false, has_inside: false, has_open_len: false }
    }

    fn declare(self, params: &mut Vec<Type>) {
        params.push(pointer_type(self.space));
        params.extend(self.has_inside.then_some(Type::I1));
        params.extend(self.has_open_len.then_some(Type::I32));
    }

    fn send(self, body: &mut Body, place: Place, arguments: &mut Vec<Value>) {
        arguments.push(place.address);
        arguments.extend(self.has_inside.then(|| place.inside.unwrap_or_else(|| body.f.const_bool(true))));
        arguments.extend(place.open_len.filter(|_| self.has_open_len));
    }

    fn receive(self, next: &mut impl FnMut() -> Value) -> Place<'a> {
        let address = next();
        Place {
            inside: self.has_inside.then(&mut *next),
            open_len: self.has_open_len.then(next),
            is_volatile: self.is_volatile,
            ..Place::new(self.shape, self.space, address, self.align)
        }
    }
}

/// How an argument or a result is passed.
#[derive(Clone, Copy)]
enum Param<'a> {
    Value(Type),
    Composite(Passing<'a>),
    Pointer(Passing<'a>),
}

struct Signature<'a> {
    result: Option<Param<'a>>,
    params: Vec<Param<'a>>,
    globals: Vec<(Handle<GlobalVariable>, Passing<'a>)>,
}

/// Whether each access to `global` must reach memory that other workgroups see.
pub fn is_volatile(global: &GlobalVariable) -> bool {
    global.memory_decorations.intersects(MemoryDecorations::COHERENT | MemoryDecorations::VOLATILE)
}

impl<'a> Unit<'a> {
    pub fn new(
        module: &'a naga::Module,
        info: &'a ModuleInfo,
        options: &'a Options<'a>,
        lines: Option<&'a Lines>,
    ) -> Self {
        let functions = module.functions.iter().map(|(_, function)| function);
        let mut functions = functions.chain([&module.entry_points[0].function]);
        Self {
            uses_subgroups: functions.any(|it| any_statement(&it.body, &mut subgroup::is_operation)),
            module,
            info,
            options,
            glsl_source: options.source.filter(|source| crate::misread::is_glsl(source)),
            lines,
            functions: vec![None; module.functions.len()],
            lds: vec![None; module.global_variables.len()],
            has_volatile_buffer: module.global_variables.iter().any(|(_, global)| is_volatile(global)),
        }
    }

    pub fn build(mut self, output: &mut Module) -> Result<EntryPoint> {
        let entry = &self.module.entry_points[0];
        for (handle, global) in self.globals_of(self.info.get_entry_point(0)) {
            let shape = self.shape_of_global(handle).map_err(|error| error.in_function(&entry.name))?;
            if global.space == AddressSpace::WorkGroup {
                let (name, cells) = (self.symbol(&global.name, 'v', handle.index()), shape.cells());
                self.lds[handle.index()] = Some(output.lds(&name, cells.ty, cells.count.into())?);
            }
        }
        // In a valid module, a function comes after all that it calls.
        let mut is_called = vec![false; self.functions.len()];
        mark_callees(&entry.function, &mut is_called);
        for (handle, function) in self.module.functions.iter().rev() {
            if is_called[handle.index()] {
                mark_callees(function, &mut is_called);
            }
        }
        for (handle, function) in self.module.functions.iter().filter(|(handle, _)| is_called[handle.index()])
        {
            let position = self.position(self.module.functions.get_span(handle));
            let name = function.name.as_deref().unwrap_or(&entry.name);
            let built =
                self.function(handle, output).map_err(|error| error.in_function(name).at(position))?;
            self.functions[handle.index()] = Some(built);
        }
        self.kernel(entry, output).map_err(|error| error.in_function(&entry.name))
    }

    pub fn position(&self, span: Span) -> Option<Position> {
        self.lines?.position(span)
    }

    /// The global variables that a function or its callees use.
    pub fn globals_of(
        &self,
        info: &'a FunctionInfo,
    ) -> impl Iterator<Item = (Handle<GlobalVariable>, &'a GlobalVariable)> + use<'a> {
        self.module.global_variables.iter().filter(|&(handle, _)| !info[handle].is_empty())
    }

    pub fn shape_of_global(&self, handle: Handle<GlobalVariable>) -> Result<Shape<'a>> {
        let (global, span) =
            (&self.module.global_variables[handle], self.module.global_variables.get_span(handle));
        Shapes(self.module).of(global.ty).map_err(|error| {
            let named = |name| Error::new(error.kind(), format!("`{name}`: {}", error.message()));
            global.name.as_ref().map_or_else(|| error.clone(), named).at(self.position(span))
        })
    }

    /// A name that no other entry point, function or variable has.
    fn symbol(&self, name: &Option<String>, kind: char, index: usize) -> String {
        format!("{}.{}.{kind}{index}", self.module.entry_points[0].name, name.as_deref().unwrap_or_default())
    }

    fn param(&self, ty: Handle<naga::Type>) -> Result<Param<'a>> {
        let shapes = Shapes(self.module);
        if let Some((shape, space)) = shapes.pointee(ty)? {
            let is_storage = matches!(space, AddressSpace::Storage { .. });
            return Ok(Param::Pointer(Passing {
                space,
                is_volatile: is_storage && self.has_volatile_buffer,
                has_inside: is_storage,
                has_open_len: shapes.open_end(shape)?.is_some(),
                ..Passing::on_stack(shape)
            }));
        }
        let shape = shapes.of(ty)?;
        Ok(shape.numbers().map_or(Param::Composite(Passing::on_stack(shape)), |it| Param::Value(it.ty())))
    }

    fn signature(&self, handle: Handle<naga::Function>) -> Result<Signature<'a>> {
        let function = &self.module.functions[handle];
        let globals = self.globals_of(&self.info[handle]).map(|(handle, global)| {
            let shape = self.shape_of_global(handle)?;
            let passing = Passing {
                space: global.space,
                align: shape.align_in(global.space),
                is_volatile: is_volatile(global),
                has_open_len: Shapes(self.module).open_end(shape)?.is_some(),
                ..Passing::on_stack(shape)
            };
            Ok((handle, passing))
        });
        Ok(Signature {
            result: function.result.as_ref().map(|result| self.param(result.ty)).transpose()?,
            params: function
                .arguments
                .iter()
                .map(|argument| self.param(argument.ty))
                .collect::<Result<_>>()?,
            globals: globals.collect::<Result<_>>()?,
        })
    }

    fn function(&self, handle: Handle<naga::Function>, output: &mut Module) -> Result<Function> {
        let (function, signature) = (&self.module.functions[handle], self.signature(handle)?);
        let (mut types, mut result) = (Vec::new(), Type::VOID);
        match signature.result {
            Some(Param::Value(ty)) => result = ty,
            Some(Param::Composite(passing)) => passing.declare(&mut types),
            Some(Param::Pointer(_)) => return Err(malformed("a function returns a pointer")),
            None => {}
        }
        for &param in &signature.params {
            match param {
                Param::Value(ty) => types.push(ty),
                Param::Composite(passing) | Param::Pointer(passing) => passing.declare(&mut types),
            }
        }
        signature.globals.iter().for_each(|(_, passing)| passing.declare(&mut types));

        let mut f = output.function(&self.symbol(&function.name, 'f', handle.index()), types, result);
        f.set_inlining(Inlining::Always);
        let mut body = Body::new(self, function, &self.info[handle], f);
        body.locate(self.module.functions.get_span(handle));
        let mut count = 0;
        let mut next = || {
            count += 1;
            body.f.param(count - 1)
        };
        if let Some(Param::Composite(passing)) = signature.result {
            body.result = Some(passing.receive(&mut next));
        }
        for &param in &signature.params {
            body.arguments.push(match param {
                Param::Value(_) => Item::Value(next()),
                Param::Composite(passing) => Item::Held(passing.receive(&mut next)),
                Param::Pointer(passing) => Item::Pointer(passing.receive(&mut next)),
            });
        }
        for (global, passing) in signature.globals {
            body.globals[global.index()] = Some(passing.receive(&mut next));
        }
        body.finish()
    }
}

fn mark_callees(function: &naga::Function, is_called: &mut [bool]) {
    any_statement(&function.body, &mut |statement| {
        if let Statement::Call { function, .. } = statement {
            is_called[function.index()] = true;
        }
        false
    });
}

impl<'a> Body<'a, '_> {
    /// Calls a function, and gives its result if it has one.
    pub fn call(
        &mut self,
        callee: Handle<naga::Function>,
        given: &[Handle<naga::Expression>],
    ) -> Result<Option<Item<'a>>> {
        let (signature, mut arguments, mut held) = (self.unit.signature(callee)?, Vec::new(), None);
        if let Some(Param::Composite(passing)) = signature.result {
            let slot = self.slot(passing.shape)?;
            passing.send(self, slot, &mut arguments);
            held = Some(Item::Held(slot));
        }
        for (&param, &argument) in signature.params.iter().zip(given) {
            let (passing, place) = match param {
                Param::Value(_) => {
                    arguments.push(self.value(argument)?);
                    continue;
                }
                Param::Composite(passing) => (passing, self.on_stack(&self.item(argument)?, passing.shape)?),
                Param::Pointer(passing) => (passing, self.place(argument)?),
            };
            passing.send(self, place, &mut arguments);
        }
        for (global, passing) in signature.globals {
            let place =
                self.globals[global.index()].ok_or_else(|| malformed("a use of a global is unknown"))?;
            passing.send(self, place, &mut arguments);
        }
        let callee = self.unit.functions[callee.index()].ok_or_else(|| malformed("a call is recursive"))?;
        let value = self.f.call(callee, &arguments);
        Ok(signature.result.map(|_| held.unwrap_or(Item::Value(value))))
    }
}
