//! What the loader and the runtime see of a module, besides its kernels and variables.

use super::{Function, FunctionBuilder, Global, Module};
use crate::verify::check_alias;
use crate::{Alias, Error, Linkage, Result, Symbol, Visibility};

/// Further names.
impl Module {
    /// Exports `function` under `name` too.
    pub fn alias_function(&mut self, name: &str, function: Function) -> Result<()> {
        let id = self.owner.claim(function.owner, function.id, "function", "module")?;
        self.alias(name, Symbol::Function(id), 0)
    }

    /// Exports the place `offset` bytes into `global` under `name`.
    pub fn alias_global(&mut self, name: &str, global: Global, offset: u64) -> Result<()> {
        let id = self.owner.claim(global.owner, global.id, "variable", "module")?;
        self.alias(name, Symbol::Global(id), offset as i64)
    }

    fn alias(&mut self, name: &str, target: Symbol, offset: i64) -> Result<()> {
        let (linkage, visibility) = (Linkage::External, Visibility::Protected);
        let alias = Alias { name: name.to_owned(), linkage, visibility, target, offset };
        check_alias(&self.ir, &alias)?;
        self.take_name(name).map(|()| self.ir.aliases.push(alias))
    }
}

/// Kernels that the runtime launches by itself, on one work-item. They take no parameters.
impl FunctionBuilder<'_> {
    /// Has the kernel launched once the code object is loaded.
    pub fn set_runs_on_load(&mut self) {
        self.launch_by_runtime("set_runs_on_load", "device-init");
    }

    /// Has the kernel launched before the code object is unloaded.
    pub fn set_runs_on_unload(&mut self) {
        self.launch_by_runtime("set_runs_on_unload", "device-fini");
    }

    fn launch_by_runtime(&mut self, name: &str, attribute: &str) {
        self.record(name, |f| {
            if !f.function.is_kernel() || !f.function.params.is_empty() {
                return Err(Error::invalid("the runtime launches only kernels without parameters"));
            }
            let attributes = &mut f.function.attributes.target_specific;
            attributes.retain(|(key, _)| !key.starts_with("device-"));
            attributes.push((attribute.to_owned(), String::new()));
            Ok(())
        });
    }
}
