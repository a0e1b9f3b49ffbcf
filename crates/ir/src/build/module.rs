//! The module under construction.

use hashbrown::{HashMap, HashSet};

use super::{FunctionBuilder, Owner, Type};
use crate::{self as ir, AddressSpace, Align, CallConv, Error, Initializer, Linkage, Result, Visibility};

/// Kernels, with the functions and variables that they use. Whatever is in a module is valid.
#[derive(Debug)]
pub struct Module {
    pub(super) ir: ir::Module,
    pub(super) owner: Owner,
    names: HashSet<String>,
    /// The unnamed constants, by their bytes and alignment.
    tables: HashMap<(Vec<u8>, u32), Global>,
    pub(super) verifier: ir::Verifier,
}

/// A finished or declared function of a [`Module`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Function {
    pub(super) owner: Owner,
    pub(super) id: ir::FuncId,
}

/// A variable of a [`Module`], whose address [`FunctionBuilder::address_of`] gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Global {
    pub(super) owner: Owner,
    pub(super) id: ir::GlobalId,
}

impl Default for Module {
    fn default() -> Self {
        Self::new()
    }
}

impl Module {
    /// An empty module.
    pub fn new() -> Self {
        Self::from_ir(ir::Module::default())
    }

    /// Wraps a module that has passed the verifier.
    #[doc(hidden)]
    pub fn from_ir(ir: ir::Module) -> Self {
        let globals = ir.globals.values().map(|global| global.name.clone());
        let aliases = ir.aliases.iter().map(|alias| alias.name.clone());
        let names = globals
            .chain(aliases)
            .chain(ir.functions.values().map(|function| function.name.clone()))
            .collect();
        Self { ir, owner: Owner::new(), names, tables: HashMap::new(), verifier: ir::Verifier::default() }
    }

    /// The module as the compiler sees it. It has passed the verifier.
    #[doc(hidden)]
    pub fn ir(&self) -> &ir::Module {
        &self.ir
    }

    /// Starts a kernel, which joins the module when it is [finished](FunctionBuilder::finish).
    pub fn kernel(&mut self, name: &str, params: impl IntoIterator<Item = Type>) -> FunctionBuilder<'_> {
        FunctionBuilder::new(self, name, CallConv::Kernel, params, Type::VOID)
    }

    /// Starts a function that kernels and later functions of this module can call.
    pub fn function(
        &mut self,
        name: &str,
        params: impl IntoIterator<Item = Type>,
        result: Type,
    ) -> FunctionBuilder<'_> {
        FunctionBuilder::new(self, name, CallConv::C, params, result)
    }

    /// The type of an array of `len` elements.
    pub fn array_type(&mut self, element: Type, len: u64) -> Result<Type> {
        let ty = self.ir.types.array(element.lower(self.owner)?, len)?;
        Ok(Type::lift(self.owner, ty))
    }

    /// The type of a struct, with each field at its natural alignment, as in C.
    pub fn struct_type(&mut self, fields: impl IntoIterator<Item = Type>) -> Result<Type> {
        self.structure(fields, false)
    }

    /// The type of a struct with no padding and an alignment of 1. Arrays of `i8` can make any other layout.
    pub fn packed_struct_type(&mut self, fields: impl IntoIterator<Item = Type>) -> Result<Type> {
        self.structure(fields, true)
    }

    fn structure(&mut self, fields: impl IntoIterator<Item = Type>, is_packed: bool) -> Result<Type> {
        let fields = fields.into_iter().map(|field| field.lower(self.owner)).collect::<Result<Vec<_>>>()?;
        Ok(Type::lift(self.owner, self.ir.types.structure(&fields, is_packed)?))
    }

    /// The distance in bytes between the elements of an array of `ty`.
    pub fn size_of(&self, ty: Type) -> Result<u64> {
        Ok(self.ir.types.size(ty.lower_sized(self.owner)?))
    }

    /// The natural alignment of `ty` in bytes.
    pub fn align_of(&self, ty: Type) -> Result<u64> {
        Ok(self.ir.types.align(ty.lower_sized(self.owner)?).bytes())
    }

    /// The distance in bytes from the start of a struct or an array to its field or element `index`.
    pub fn offset_of(&self, ty: Type, index: u32) -> Result<u64> {
        self.member(ty.lower_sized(self.owner)?, index).map(|(_, offset)| offset)
    }

    /// The type and offset of member `index` of `ty`.
    pub(super) fn member(&self, ty: ir::Type, index: u32) -> Result<(ir::Type, u64)> {
        let types = &self.ir.types;
        types
            .member(ty, index.into())
            .ok_or_else(|| Error::invalid(format!("`{}` has no member {index}", types.display(ty))))
    }

    /// Adds `len` elements of LDS, of which each workgroup has its own. They start undefined.
    pub fn lds(&mut self, name: &str, element: Type, len: u64) -> Result<Global> {
        let array = self.array_global(name, AddressSpace::LOCAL, element, len)?;
        self.add_global(array)
    }

    /// Adds a name for the LDS whose size is given at launch. All such names have the same address.
    pub fn dynamic_lds(&mut self, name: &str, element: Type) -> Result<Global> {
        let array = self.array_global(name, AddressSpace::LOCAL, element, 0)?;
        self.add_global(ir::Global {
            linkage: Linkage::External,
            initializer: Initializer::External,
            ..array
        })
    }

    /// Adds `len` elements of global memory, which start as zeros. The host can find them by `name`.
    pub fn zeroed_global(&mut self, name: &str, element: Type, len: u64) -> Result<Global> {
        let array = self.array_global(name, AddressSpace::GLOBAL, element, len)?;
        self.add_global(exported(ir::Global { initializer: Initializer::Zero, ..array }))
    }

    /// Adds global memory that starts as `bytes`, aligned to `align` bytes. The host can find it by `name`.
    pub fn global(&mut self, name: &str, bytes: &[u8], align: u32) -> Result<Global> {
        self.add_global(exported(data_global(name, AddressSpace::GLOBAL, bytes, align)?))
    }

    /// Adds constant memory that holds `bytes`, aligned to `align` bytes.
    pub fn constant(&mut self, name: &str, bytes: &[u8], align: u32) -> Result<Global> {
        self.add_global(ir::Global {
            constant: true,
            ..data_global(name, AddressSpace::CONSTANT, bytes, align)?
        })
    }

    pub(super) fn table(&mut self, bytes: &[u8], align: u32) -> Result<Global> {
        let key = (bytes.to_vec(), align);
        if let Some(&table) = self.tables.get(&key) {
            return Ok(table);
        }
        let mut names = (self.ir.globals.len()..).map(|number| format!("__const.{number}"));
        let name = names.find(|name| !self.names.contains(name)).unwrap_or_default();
        let table = self.constant(&name, bytes, align)?;
        self.tables.insert(key, table);
        Ok(table)
    }

    fn array_global(
        &mut self,
        name: &str,
        space: AddressSpace,
        element: Type,
        len: u64,
    ) -> Result<ir::Global> {
        let ty = self.ir.types.array(element.lower(self.owner)?, len)?;
        Ok(ir::Global::new(name, space, self.ir.types.size(ty), self.ir.types.align(ty)))
    }

    pub(super) fn add_global(&mut self, global: ir::Global) -> Result<Global> {
        self.take_name(&global.name)?;
        Ok(Global { owner: self.owner, id: self.ir.globals.push(global) })
    }

    pub(super) fn take_name(&mut self, name: &str) -> Result<()> {
        crate::verify::check_symbol_name(name, self.names.insert(name.to_owned()))
    }
}

fn data_global(name: &str, space: AddressSpace, bytes: &[u8], align: u32) -> Result<ir::Global> {
    let global = ir::Global::new(name, space, bytes.len() as u64, alignment(align)?);
    Ok(ir::Global {
        initializer: Initializer::Data { bytes: bytes.to_vec(), relocations: Vec::new() },
        ..global
    })
}

fn exported(global: ir::Global) -> ir::Global {
    ir::Global {
        linkage: Linkage::External,
        visibility: Visibility::Protected,
        externally_initialized: true,
        ..global
    }
}

pub(super) fn alignment(bytes: u32) -> Result<Align> {
    Align::new(bytes.into())
        .ok_or_else(|| Error::invalid(format!("the alignment {bytes} is not a power of two")))
}
