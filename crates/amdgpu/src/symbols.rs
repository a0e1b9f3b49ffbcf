//! The symbols of a program: its functions, and the variables and imports that they or others can reach.

use cranelift_entity::{EntityRef, SecondaryMap};
use wavelift_emit::{self as emit, Data, Definition, Pointer, Program};
use wavelift_ir::{
    self as ir, AddressSpace, Error, FuncId, GlobalId, Initializer, Linkage, Module, Result, Visibility,
};
use wavelift_isa::Operand;

use crate::abi::{Resources, add_callees};
use crate::shader::SCRATCH_SYMBOLS;
use crate::{Amdgpu, Compiled, Summary};

/// What a stack of unknown size is given where the runtime cannot be asked for one. LLVM assumes the same.
const ASSUMED_STACK: u32 = 16 << 10;

/// Adds symbols to a program, each variable and import once, when it is first needed.
struct Symbols<'a> {
    module: &'a Module,
    program: Program,
    variables: SecondaryMap<GlobalId, Option<u32>>,
    functions: SecondaryMap<FuncId, Option<u32>>,
    scratch_words: [Option<u32>; 2],
    /// Variables that have a symbol but not yet their contents.
    pending: Vec<(GlobalId, u32)>,
}

/// The number by which code names a function until it is linked. Variables come first, under their own numbers.
pub(crate) fn function_symbol(module: &Module, id: FuncId) -> u32 {
    (module.globals.len() + id.index()) as u32
}

/// The same for the symbols of the first two words of a shader's scratch descriptor, which come last.
pub(crate) fn scratch_symbol(module: &Module, word: u8) -> u32 {
    (module.globals.len() + module.functions.len()) as u32 + u32::from(word)
}

/// Fills the empty `program` with the compiled `functions` of `module` and all that they need.
pub fn link(
    (module, summary): (&Module, &Summary),
    machine: &Amdgpu,
    mut functions: Vec<Compiled>,
    program: Program,
) -> Result<Program> {
    add_callees(module, summary, machine, &mut functions);
    let (variables, scratch_words, pending) = Default::default();
    let mut symbols =
        Symbols { module, program, variables, functions: SecondaryMap::new(), scratch_words, pending };
    functions.iter().for_each(|function| _ = symbols.function_index(function.id));
    functions.into_iter().for_each(|function| symbols.define(function));
    symbols.finish()
}

fn linkage(linkage: Linkage, visibility: Visibility) -> emit::Linkage {
    let is_strong = matches!(linkage, Linkage::External | Linkage::AvailableExternally);
    match (is_strong, visibility) {
        _ if linkage.is_local() => emit::Linkage::Local,
        (true, Visibility::Hidden) => emit::Linkage::Hidden,
        (true, _) => emit::Linkage::Global,
        (false, Visibility::Hidden) => emit::Linkage::WeakHidden,
        (false, _) => emit::Linkage::Weak,
    }
}

fn is_in_device_memory(global: &ir::Global) -> bool {
    matches!(global.space, AddressSpace::FLAT | AddressSpace::GLOBAL | AddressSpace::CONSTANT)
}

/// Adds a symbol that has no definition yet, and gives its index.
fn import(program: &mut Program, name: &str, linkage: emit::Linkage) -> u32 {
    program.symbols.push(emit::Symbol { name: name.to_owned(), linkage, definition: Definition::Import });
    program.symbols.len() as u32 - 1
}

impl Symbols<'_> {
    fn define(&mut self, Compiled { id, mut definition, resources, .. }: Compiled) {
        let Resources { registers, scratch_bytes, dynamic_stack, .. } = resources;
        let code = match &mut definition {
            Definition::Kernel(code, kernel) => {
                (kernel.registers, kernel.scratch_bytes, kernel.dynamic_stack) =
                    (registers, scratch_bytes, dynamic_stack);
                if dynamic_stack && self.program.version == emit::CodeObjectVersion::V4 {
                    (kernel.scratch_bytes, kernel.dynamic_stack) =
                        (scratch_bytes.saturating_add(ASSUMED_STACK), false);
                }
                code
            }
            Definition::Shader(code, shader) => {
                (shader.scratch_bytes, shader.dynamic_stack) = (scratch_bytes, dynamic_stack);
                shader.registers = shader.registers.union(registers);
                code
            }
            Definition::Function(code) => code,
            Definition::Import | Definition::Data(_) | Definition::Alias(..) => return,
        };
        let align = self.module.functions[id].attributes.align;
        code.align = align.map_or(0, |align| align.bytes().min(1 << 31) as u32);
        let variables = self.module.globals.len();
        let is_symbol = |operand: &Operand| matches!(operand, Operand::Symbol { .. });
        debug_assert!(
            code.has_symbols || !code.insts().iter().flat_map(|inst| &inst.operands).any(is_symbol)
        );
        if code.has_symbols {
            for operand in code.insts_mut().iter_mut().flat_map(|inst| &mut inst.operands) {
                if let Operand::Symbol { index, .. } = operand {
                    *index = match (*index as usize).checked_sub(variables) {
                        Some(function) if function >= self.module.functions.len() => {
                            let word = function - self.module.functions.len();
                            let add =
                                || import(&mut self.program, SCRATCH_SYMBOLS[word], emit::Linkage::Global);
                            *self.scratch_words[word].get_or_insert_with(add)
                        }
                        Some(function) => self.function_index(FuncId::new(function)),
                        None => self.index_of(GlobalId::new(*index as usize)),
                    };
                }
            }
        }
        let index = self.function_index(id);
        self.program.symbols[index as usize].definition = definition;
    }

    fn function_index(&mut self, id: FuncId) -> u32 {
        let function = &self.module.functions[id];
        let linkage = linkage(function.linkage, function.visibility);
        *self.functions[id].get_or_insert_with(|| import(&mut self.program, &function.name, linkage))
    }

    fn index_of(&mut self, id: GlobalId) -> u32 {
        *self.variables[id].get_or_insert_with(|| {
            let global = &self.module.globals[id];
            let index = import(&mut self.program, &global.name, linkage(global.linkage, global.visibility));
            self.pending.extend(global.is_defined_here().then_some((id, index)));
            index
        })
    }

    /// Adds the variables that the host can name, and gives every variable its contents.
    fn finish(mut self) -> Result<Program> {
        for (id, global) in &self.module.globals {
            let is_exported = !global.linkage.is_discardable() && global.linkage != Linkage::Appending;
            if is_exported && is_in_device_memory(global) && global.is_defined_here() {
                self.index_of(id);
            }
        }
        for &symbol in &self.module.kept {
            if let ir::Symbol::Global(id) = symbol
                && is_in_device_memory(&self.module.globals[id])
                && self.module.globals[id].is_defined_here()
            {
                self.index_of(id);
            }
        }
        for alias in &self.module.aliases {
            let target = match alias.target {
                ir::Symbol::Global(id) => self.index_of(id),
                ir::Symbol::Function(id) => self.function_index(id),
            };
            let index = import(&mut self.program, &alias.name, linkage(alias.linkage, alias.visibility));
            self.program.symbols[index as usize].definition = Definition::Alias(target, alias.offset as u64);
        }
        while let Some((id, index)) = self.pending.pop() {
            let global = &self.module.globals[id];
            let data = self
                .data(global)
                .map_err(|error| error.context(format_args!("`{}`", global.name)).at(global.position))?;
            self.program.symbols[index as usize].definition = Definition::Data(data);
        }
        Ok(self.program)
    }

    fn data(&mut self, global: &ir::Global) -> Result<Data> {
        let align = u32::try_from(global.align.bytes())
            .map_err(|_| Error::unsupported("the alignment is too large"))?;
        let writable = !global.constant || global.externally_initialized;
        let mut data = Data { writable, align, size: global.size, ..Data::default() };
        match &global.initializer {
            Initializer::External | Initializer::Undefined | Initializer::Zero => {}
            Initializer::Data { bytes, relocations } => {
                data.bytes.clone_from(bytes);
                for relocation in relocations {
                    let symbol = match relocation.symbol {
                        ir::Symbol::Global(id) if is_in_device_memory(&self.module.globals[id]) => {
                            self.index_of(id)
                        }
                        ir::Symbol::Function(id) => self.function_index(id),
                        other => {
                            let name = self.module.symbol_name(other);
                            return Err(Error::unsupported(format!(
                                "an initial value cannot hold the address of `{name}`"
                            )));
                        }
                    };
                    data.pointers.push(Pointer {
                        offset: relocation.offset,
                        symbol,
                        addend: relocation.addend,
                    });
                }
            }
        }
        Ok(data)
    }
}
