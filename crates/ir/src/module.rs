//! A module: functions and global variables.

use cranelift_entity::{PrimaryMap, entity_impl};

use crate::{AddressSpace, Align, Function, Linkage, Op, Position, Type, Types, Visibility};

/// A function of a [`Module`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FuncId(u32);
entity_impl!(FuncId, "fn");

/// The signature of an indirect call in a [`Module`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SignatureId(u32);
entity_impl!(SignatureId, "sig");

/// A global variable of a [`Module`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GlobalId(u32);
entity_impl!(GlobalId, "global");

/// Something that has an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    /// A global variable.
    Global(GlobalId),
    /// A function.
    Function(FuncId),
}

/// A unit of compilation.
#[derive(Clone, Debug, Default)]
pub struct Module {
    /// The target triple, if the module names one.
    pub triple: Option<String>,
    /// The code object version (4, 5 or 6), if the module names one.
    pub code_object_version: Option<u32>,
    /// The structs and arrays.
    pub types: Types,
    /// The global variables.
    pub globals: PrimaryMap<GlobalId, Global>,
    /// The functions, both defined and declared. Intrinsics are not among them.
    pub functions: PrimaryMap<FuncId, Function>,
    /// What indirect calls take their callees to be, as declarations without a name.
    pub signatures: PrimaryMap<SignatureId, Function>,
    /// Further exported names. Code and data always name what these stand for.
    pub aliases: Vec<Alias>,
    /// The symbols that stay in the output even if nothing refers to them.
    pub kept: Vec<Symbol>,
    /// The formats by which the runtime prints what kernels put in its `printf` buffer.
    pub printf_formats: Vec<String>,
}

impl Module {
    /// The name of `symbol`.
    pub fn symbol_name(&self, symbol: Symbol) -> &str {
        match symbol {
            Symbol::Global(id) => &self.globals[id].name,
            Symbol::Function(id) => &self.functions[id].name,
        }
    }

    /// The type of the address of `symbol`.
    pub fn symbol_type(&self, symbol: Symbol) -> Type {
        match symbol {
            Symbol::Global(id) => Type::pointer(self.globals[id].space),
            Symbol::Function(_) => Type::FLAT_PTR,
        }
    }

    /// The function that `op` calls, or the declaration that stands for the callee of an indirect call.
    pub fn callee(&self, op: Op) -> Option<&Function> {
        match op {
            Op::Call(id) => self.functions.get(id),
            Op::CallIndirect(id) => self.signatures.get(id),
            _ => None,
        }
    }

    /// The symbols that must be in the output, whatever their linkage.
    pub fn pinned_symbols(&self) -> impl Iterator<Item = Symbol> {
        self.kept.iter().copied().chain(self.aliases.iter().map(|alias| alias.target))
    }

    /// The function called `name`.
    pub fn find_function(&self, name: &str) -> Option<FuncId> {
        self.functions.iter().find(|(_, function)| function.name == name).map(|(id, _)| id)
    }

    /// The number of instructions in all functions.
    pub fn instruction_count(&self) -> usize {
        self.functions.values().map(Function::instruction_count).sum()
    }
}

/// Another name for a definition in device memory, or for a place inside one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Alias {
    /// The name of its symbol.
    pub name: String,
    /// How it combines with symbols of other modules.
    pub linkage: Linkage,
    /// The visibility of its symbol.
    pub visibility: Visibility,
    /// The definition.
    pub target: Symbol,
    /// The bytes from the start of that.
    pub offset: i64,
}

/// A global variable.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Global {
    /// The name of its symbol.
    pub name: String,
    /// How it combines with symbols of other modules.
    pub linkage: Linkage,
    /// The visibility of its symbol.
    pub visibility: Visibility,
    /// Where it lives.
    pub space: AddressSpace,
    /// Its size in bytes. An external LDS variable of size 0 is the LDS that a launch adds.
    pub size: u64,
    /// Its alignment.
    pub align: Align,
    /// Whether the program never writes it.
    pub constant: bool,
    /// Whether the host may change it before a launch, so that the initializer cannot be relied on.
    pub externally_initialized: bool,
    /// What it holds at first.
    pub initializer: Initializer,
    /// Where it is in the source.
    pub position: Option<Position>,
}

impl Global {
    /// Whether this module gives it its memory. It may know the contents of one that another module defines.
    pub fn is_defined_here(&self) -> bool {
        self.initializer != Initializer::External && self.linkage != Linkage::AvailableExternally
    }

    /// Whether it stands for the LDS that a launch adds after the other variables.
    pub fn is_dynamic_lds(&self) -> bool {
        self.space == AddressSpace::LOCAL && self.size == 0
    }

    /// A writable internal variable whose contents are undefined.
    pub fn new(name: impl Into<String>, space: AddressSpace, size: u64, align: Align) -> Self {
        Self {
            name: name.into(),
            linkage: Linkage::Internal,
            visibility: Visibility::Default,
            space,
            size,
            align,
            constant: false,
            externally_initialized: false,
            initializer: Initializer::Undefined,
            position: None,
        }
    }
}

/// The first contents of a [`Global`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Initializer {
    /// The variable is defined elsewhere.
    External,
    /// Anything.
    Undefined,
    /// Zeros.
    Zero,
    /// Given data.
    Data {
        /// As many bytes as the variable's size, with zeros under each relocation.
        bytes: Vec<u8>,
        /// The addresses among the bytes, in order of offset.
        relocations: Vec<Relocation>,
    },
}

/// A 64-bit address inside an [`Initializer`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Relocation {
    /// Where it is in the variable.
    pub offset: u64,
    /// What it addresses.
    pub symbol: Symbol,
    /// The number of bytes added to the symbol's address.
    pub addend: i64,
}
