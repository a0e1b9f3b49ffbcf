//! How functions and variables relate to other objects, and to each other.

use super::module::alignment;
use super::{AddressSpace, FunctionBuilder, Global, Module};
use crate::{self as ir, Align, Error, Initializer, Relocation, Result, Symbol, Visibility};

/// Who can see a function or a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Linkage {
    /// Only its module, so it is dropped if nothing there needs it.
    Local,
    /// The objects that its own is linked with, but not the host.
    Hidden,
    /// Other objects and the host.
    Exported,
    /// The same, and a linker may prefer another definition.
    Weak,
}

impl Linkage {
    fn lower(self) -> (ir::Linkage, Visibility) {
        match self {
            Self::Local => (ir::Linkage::Internal, Visibility::Default),
            Self::Hidden => (ir::Linkage::External, Visibility::Hidden),
            Self::Exported => (ir::Linkage::External, Visibility::Protected),
            Self::Weak => (ir::Linkage::Weak, Visibility::Protected),
        }
    }
}

/// Linkage.
impl FunctionBuilder<'_> {
    /// Chooses who can see the function. Unless that is only its module, it gets code even if all its calls are
    /// inlined. The host can always see a kernel.
    pub fn set_linkage(&mut self, linkage: Linkage) {
        (self.function.linkage, self.function.visibility) = linkage.lower();
    }
}

/// More about variables.
impl Module {
    /// Adds a variable in global or constant memory that a linker or the loader must supply.
    pub fn external_global(&mut self, name: &str, space: AddressSpace) -> Result<Global> {
        let global = ir::Global::new(name, space.lower(), 0, Align::from_log2(0));
        check_is_in_device_memory(&global)?;
        self.add_global(ir::Global {
            linkage: ir::Linkage::External,
            initializer: Initializer::External,
            ..global
        })
    }

    /// Chooses who can see a variable that this module defines in global or constant memory.
    pub fn set_global_linkage(&mut self, global: Global, linkage: Linkage) -> Result<()> {
        let global = self.global_mut(global)?;
        check_is_in_device_memory(global)?;
        if global.initializer == Initializer::External {
            return Err(Error::invalid(format!("`{}` is defined elsewhere", global.name)));
        }
        (global.linkage, global.visibility) = linkage.lower();
        Ok(())
    }

    /// Aligns a variable to at least `bytes`.
    pub fn set_global_align(&mut self, global: Global, bytes: u32) -> Result<()> {
        let global = self.global_mut(global)?;
        global.align = global.align.max(alignment(bytes)?);
        Ok(())
    }

    /// Makes the 8 bytes at `offset` of a variable that was given bytes start as the address that is `addend` bytes
    /// into `target`. That must be in global or constant memory.
    pub fn set_global_pointer(
        &mut self,
        global: Global,
        offset: u64,
        target: Global,
        addend: i64,
    ) -> Result<()> {
        check_is_in_device_memory(self.global_mut(target)?)?;
        let ir::Global { name, initializer, size, .. } = self.global_mut(global)?;
        let no_room = || Error::invalid(format!("`{name}` has no 8 free bytes at offset {offset}"));
        let (Initializer::Data { bytes, relocations }, true) =
            (initializer, offset.saturating_add(8) <= *size)
        else {
            return Err(no_room());
        };
        let place = relocations.partition_point(|other| other.offset + 8 <= offset);
        if relocations.get(place).is_some_and(|next| next.offset < offset + 8) {
            return Err(no_room());
        }
        bytes[offset as usize..][..8].fill(0);
        relocations.insert(place, Relocation { offset, symbol: Symbol::Global(target.id), addend });
        Ok(())
    }

    fn global_mut(&mut self, global: Global) -> Result<&mut ir::Global> {
        let id = self.owner.claim(global.owner, global.id, "global", "module")?;
        Ok(&mut self.ir.globals[id])
    }
}

fn check_is_in_device_memory(global: &ir::Global) -> Result<()> {
    match global.space {
        ir::AddressSpace::GLOBAL | ir::AddressSpace::CONSTANT => Ok(()),
        _ => Err(Error::invalid(format!("`{}` is not in global or constant memory", global.name))),
    }
}
