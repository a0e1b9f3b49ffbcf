//! Checks of everything but function bodies.

use hashbrown::HashSet;

use crate::{
    Alias, Attributes, Error, Function, Global, Initializer, Linkage, Module, ParamFlags, Result, Symbol,
    Type,
};

pub(super) fn check_symbols(module: &Module) -> Result<()> {
    let globals = module.globals.values().map(|global| (global.name.as_str(), global.position));
    let functions = module.functions.values().map(|function| (function.name.as_str(), function.position));
    let aliases = module.aliases.iter().map(|alias| (alias.name.as_str(), None));
    let mut names = HashSet::new();
    for (name, position) in globals.chain(functions).chain(aliases) {
        check_symbol_name(name, names.insert(name)).map_err(|error| error.at(position))?;
    }
    module.aliases.iter().try_for_each(|alias| check_alias(module, alias))?;
    match module.globals.values().find(|global| !initializer_fits(global)) {
        Some(Global { name, position, .. }) => {
            Err(Error::invalid(format!("the initializer of `{name}` does not fit it")).at(*position))
        }
        None => Ok(()),
    }
}

/// Checks a symbol's name, given whether it `is_new` in its module.
pub(crate) fn check_symbol_name(name: &str, is_new: bool) -> Result<()> {
    let problem = if name.is_empty() || name.contains('\0') {
        format!("{name:?} cannot be the name of a symbol")
    } else if name.starts_with("llvm.") {
        format!("the name `{name}` is reserved for intrinsics")
    } else if !is_new {
        format!("two symbols are named `{name}`")
    } else {
        return Ok(());
    };
    Err(Error::invalid(problem))
}

pub(crate) fn check_alias(module: &Module, alias: &Alias) -> Result<()> {
    let fits = match alias.target {
        Symbol::Function(id) => {
            let function = &module.functions[id];
            let has_code = !function.is_declaration() && function.linkage != Linkage::AvailableExternally;
            has_code && !function.is_kernel() && alias.offset == 0
        }
        Symbol::Global(id) => {
            let global = &module.globals[id];
            let is_inside = u64::try_from(alias.offset).is_ok_and(|offset| offset <= global.size);
            is_inside && global.is_defined_here() && global.space.pointer_bits() == 64
        }
    };
    if fits {
        return Ok(());
    }
    let (name, target) = (&alias.name, module.symbol_name(alias.target));
    Err(Error::unsupported(format!(
        "`{name}` cannot be an alias of `{target}`: only of a callable function or a place in device memory that the module defines"
    )))
}

fn initializer_fits(global: &Global) -> bool {
    let Initializer::Data { bytes, relocations } = &global.initializer else { return true };
    bytes.len() as u64 == global.size
        && relocations.is_sorted_by(|a, b| a.offset + 8 <= b.offset)
        && relocations.last().is_none_or(|last| last.offset + 8 <= global.size)
}

pub(super) fn check_header(function: &Function) -> Result<()> {
    if function.is_kernel() && function.result != Type::VOID {
        return Err(Error::invalid("a kernel cannot return a value"));
    }
    if function.result == Type::TOKEN {
        return Err(Error::invalid("a function cannot return a token"));
    }
    if function.result_flags.intersects(ParamFlags::POINTEE) {
        return Err(Error::invalid("a result cannot be `byval`, `byref` or `sret`"));
    }
    for (number, param) in (1..).zip(&function.params) {
        if !param.ty.is_sized() {
            return Err(Error::invalid(format!("parameter {number} cannot have type `{}`", param.ty)));
        }
        if param.pointee.is_some_and(|pointee| !pointee.is_sized() || !param.ty.is_pointer()) {
            return Err(Error::invalid(format!("parameter {number} must be a pointer to a sized type")));
        }
    }
    check_workgroup_size(&function.attributes)
}

fn check_workgroup_size(attributes: &Attributes) -> Result<()> {
    let limit = Attributes::WORKGROUP_LIMIT;
    let (least, most) = attributes.flat_workgroup_size.unwrap_or((1, limit));
    if least == 0 || least > most || most > limit {
        let count = if least == most { least.to_string() } else { format!("{least} to {most}") };
        let problem = format!("a workgroup has 1 to {limit} work-items, so it cannot have {count}");
        return Err(Error::invalid(problem));
    }
    match attributes.required_workgroup_size {
        Some([x, y, z]) if !(least..=most).contains(&attributes.max_workgroup_size()) => Err(Error::invalid(
            format!("a workgroup of {x} x {y} x {z} does not have {least} to {most} work-items"),
        )),
        _ => Ok(()),
    }
}
