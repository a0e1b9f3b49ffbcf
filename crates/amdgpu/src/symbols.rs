//! The symbols of a program: its kernels, and the variables that they or others can reach.

use cranelift_entity::{EntityRef, SecondaryMap};
use wavelift_emit::{self as emit, Data, Definition, Kernel, Pointer, Program};
use wavelift_ir::{
    self as ir, AddressSpace, Error, GlobalId, Initializer, Linkage, Module, Result, Visibility,
};
use wavelift_isa::{Code, Operand};

/// Adds symbols to a program, each variable once, when it is first needed.
pub struct Symbols<'a> {
    module: &'a Module,
    program: Program,
    indices: SecondaryMap<GlobalId, Option<u32>>,
    /// Variables that have a symbol but not yet their contents.
    pending: Vec<(GlobalId, u32)>,
}

fn linkage(linkage: Linkage, visibility: Visibility) -> emit::Linkage {
    match linkage {
        _ if linkage.is_local() => emit::Linkage::Local,
        _ if visibility == Visibility::Hidden => emit::Linkage::Hidden,
        Linkage::External => emit::Linkage::Global,
        _ => emit::Linkage::Weak,
    }
}

fn is_in_device_memory(global: &ir::Global) -> bool {
    matches!(global.space, AddressSpace::FLAT | AddressSpace::GLOBAL | AddressSpace::CONSTANT)
}

impl<'a> Symbols<'a> {
    /// Starts on an empty program.
    pub fn new(module: &'a Module, program: Program) -> Self {
        Self { module, program, indices: SecondaryMap::new(), pending: Vec::new() }
    }

    /// Adds a finished kernel, whose symbol operands still hold the indices of globals.
    pub fn add_kernel(&mut self, source: &ir::Function, mut code: Code, kernel: Kernel) {
        if !self.module.globals.is_empty() {
            for operand in code.insts_mut().iter_mut().flat_map(|inst| &mut inst.operands) {
                if let Operand::Symbol { index, .. } = operand {
                    *index = self.index_of(GlobalId::new(*index as usize));
                }
            }
        }
        let (name, linkage) = (source.name.clone(), linkage(source.linkage, source.visibility));
        self.program.symbols.push(emit::Symbol {
            name,
            linkage,
            definition: Definition::Kernel(code, kernel),
        });
    }

    fn index_of(&mut self, id: GlobalId) -> u32 {
        *self.indices[id].get_or_insert_with(|| {
            let (global, index) = (&self.module.globals[id], self.program.symbols.len() as u32);
            let linkage = linkage(global.linkage, global.visibility);
            self.program.symbols.push(emit::Symbol {
                name: global.name.clone(),
                linkage,
                definition: Definition::Import,
            });
            self.pending.push((id, index));
            index
        })
    }

    /// Adds the variables that the host can name, and gives every variable its contents.
    pub fn finish(mut self) -> Result<Program> {
        for (id, global) in &self.module.globals {
            let is_exported = !global.linkage.is_discardable() && global.linkage != Linkage::Appending;
            if is_exported && is_in_device_memory(global) && global.initializer != Initializer::External {
                self.index_of(id);
            }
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
            Initializer::External => {
                return Err(Error::unsupported("a variable that another module defines is not supported"));
            }
            Initializer::Undefined | Initializer::Zero => {}
            Initializer::Data { bytes, relocations } => {
                data.bytes.clone_from(bytes);
                for relocation in relocations {
                    let symbol = match relocation.symbol {
                        ir::Symbol::Global(id) if is_in_device_memory(&self.module.globals[id]) => {
                            self.index_of(id)
                        }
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
