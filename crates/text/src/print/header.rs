//! Global variables, and what precedes a function's body.

use std::fmt::{self, Display, Write};

use wavelift_ir::{
    AddressSpace, Attributes, CallConv, Denormals, Function, Global, Handle, Initializer, InlineHint,
    Linkage, Param, ParamFlags, Relocation, Type, Types, Visibility,
};

use super::body::Body;
use super::constant::address;
use super::{Printer, commas, name, quoted};
use crate::spelling::{HANDLES, PARAM_FLAGS};

impl Printer<'_> {
    pub(super) fn global(&mut self, global: &Global) -> fmt::Result {
        write!(self.out, "{} = ", name('@', &global.name))?;
        if global.initializer == Initializer::External && global.linkage == Linkage::External {
            self.out.push_str("external ");
        }
        self.linkage(global.linkage, global.visibility)?;
        if global.space != AddressSpace::FLAT {
            write!(self.out, "addrspace({}) ", global.space.0)?;
        }
        if global.externally_initialized {
            self.out.push_str("externally_initialized ");
        }
        self.out.push_str(if global.constant { "constant " } else { "global " });
        let size = global.size;
        match &global.initializer {
            Initializer::External => write!(self.out, "[{size} x i8]")?,
            Initializer::Undefined => write!(self.out, "[{size} x i8] poison")?,
            Initializer::Zero => write!(self.out, "[{size} x i8] zeroinitializer")?,
            Initializer::Data { bytes, relocations } => self.data(bytes, relocations)?,
        }
        writeln!(self.out, ", align {}", global.align.bytes())
    }

    /// The aliases, and the list of the symbols that are kept.
    pub(super) fn aliases(&mut self) -> fmt::Result {
        let module = self.module;
        for alias in &module.aliases {
            write!(self.out, "{} = ", name('@', &alias.name))?;
            self.linkage(alias.linkage, alias.visibility)?;
            // LLVM writes no type before an expression here.
            let ty = if alias.offset == 0 {
                format!("{} ", module.symbol_type(alias.target))
            } else {
                String::new()
            };
            writeln!(self.out, "alias i8, {ty}{}", address(module, alias.target, alias.offset))?;
        }
        if module.kept.is_empty() {
            return Ok(());
        }
        let entries = module.kept.iter().map(|&symbol| {
            match (module.symbol_type(symbol), address(module, symbol, 0)) {
                (Type::FLAT_PTR, name) => format!("ptr {name}"),
                (ty, name) => format!("ptr addrspacecast ({ty} {name} to ptr)"),
            }
        });
        let (count, entries) = (module.kept.len(), commas(entries));
        writeln!(
            self.out,
            "@llvm.used = appending global [{count} x ptr] [{entries}], section \"llvm.metadata\""
        )
    }

    /// Bytes alone are an array. With addresses among them they are a packed struct.
    fn data(&mut self, bytes: &[u8], relocations: &[Relocation]) -> fmt::Result {
        let run = |bytes: &[u8]| (format!("[{} x i8]", bytes.len()), format!("c{}", quoted(bytes)));
        if relocations.is_empty() {
            let (ty, value) = run(bytes);
            return write!(self.out, "{ty} {value}");
        }
        let (mut fields, mut done) = (Vec::new(), 0);
        for &Relocation { offset, symbol, addend } in relocations {
            let offset = offset as usize;
            fields.extend((done < offset).then(|| run(&bytes[done..offset])));
            fields.push((
                self.module.symbol_type(symbol).to_string(),
                address(self.module, symbol, addend).to_string(),
            ));
            done = offset + 8;
        }
        fields.extend((done < bytes.len()).then(|| run(&bytes[done..])));
        let types = commas(fields.iter().map(|(ty, _)| ty));
        let values = commas(fields.iter().map(|(ty, value)| format!("{ty} {value}")));
        write!(self.out, "<{{ {types} }}> <{{ {values} }}>")
    }

    fn linkage(&mut self, linkage: Linkage, visibility: Visibility) -> fmt::Result {
        if linkage != Linkage::External {
            write!(self.out, "{} ", linkage.keyword())?;
        }
        if visibility != Visibility::Default && !linkage.is_local() {
            write!(self.out, "{} ", visibility.keyword())?;
        }
        Ok(())
    }

    pub(super) fn function(&mut self, function: &Function) -> fmt::Result {
        let (types, body) = (&self.module.types, Body::new(self.module, function));
        let is_declaration = function.is_declaration();
        self.out.push_str(if is_declaration { "declare " } else { "define " });
        // The optimiser may drop the body of an internal function that is no longer called.
        let linkage = if is_declaration && function.linkage != Linkage::ExternWeak {
            Linkage::External
        } else {
            function.linkage
        };
        self.linkage(linkage, function.visibility)?;
        let params = function.params.iter().enumerate().map(|(index, param)| {
            format!(
                "{} {}{}",
                types.display(param.ty),
                param_attributes(types, param),
                body.value(function.param(index))
            )
        });
        write!(
            self.out,
            "{}{} {}",
            call_conv(function.call_conv),
            result(types, function),
            name('@', &function.name)
        )?;
        write!(self.out, "({})", commas(params))?;
        self.attributes(&function.attributes)?;
        if is_declaration {
            return writeln!(self.out);
        }
        if let Some([x, y, z]) = function.attributes.required_workgroup_size {
            write!(self.out, " !reqd_work_group_size !{{i32 {x}, i32 {y}, i32 {z}}}")?;
        }
        if function.params.iter().any(|param| param.handle.is_some()) {
            // Only `pipe` is a qualifier.
            for (kind, is_pipe) in [("base_type", false), ("type_qual", true)] {
                let words = function.params.iter().map(|param| {
                    let handle = param.handle.filter(|&handle| (handle == Handle::Pipe) == is_pipe);
                    format!(
                        "!\"{}\"",
                        HANDLES.iter().find(|row| Some(row.1) == handle).map_or("", |row| row.0)
                    )
                });
                write!(self.out, " !kernel_arg_{kind} !{{{}}}", commas(words))?;
            }
        }
        writeln!(self.out, " {{")?;
        body.print(&mut self.out, &mut self.intrinsics)?;
        writeln!(self.out, "}}")
    }

    fn attributes(&mut self, attributes: &Attributes) -> fmt::Result {
        self.out.push_str(match attributes.inline {
            InlineHint::None => "",
            InlineHint::Prefer => " inlinehint",
            InlineHint::Always => " alwaysinline",
            InlineHint::Never => " noinline",
        });
        if attributes.convergent {
            self.out.push_str(" convergent");
        }
        let denormals = |mode: Denormals, default: Denormals| {
            (mode != default).then(|| format!("{},{}", mode.output.keyword(), mode.input.keyword()))
        };
        let waves =
            |(least, most): (u32, Option<u32>)| commas([Some(least), most].into_iter().flatten()).to_string();
        let known = [
            (
                "amdgpu-flat-work-group-size",
                attributes.flat_workgroup_size.map(|(least, most)| format!("{least},{most}")),
            ),
            ("uniform-work-group-size", attributes.uniform_workgroup_size.then(|| "true".to_owned())),
            ("amdgpu-waves-per-eu", attributes.waves_per_eu.map(|range| waves(range).replace(' ', ""))),
            ("amdgpu-num-vgpr", attributes.max_vgprs.map(|count| count.to_string())),
            ("amdgpu-num-sgpr", attributes.max_sgprs.map(|count| count.to_string())),
            ("amdgpu-ieee", attributes.ieee_mode.map(|on| on.to_string())),
            ("amdgpu-dx10-clamp", attributes.dx10_clamp.map(|on| on.to_string())),
            ("denormal-fp-math", denormals(attributes.denormals, Denormals::default())),
            ("denormal-fp-math-f32", denormals(attributes.denormals_f32, attributes.denormals)),
            ("target-cpu", attributes.target_cpu.clone()),
            ("target-features", attributes.target_features.clone()),
        ];
        let known = known.iter().filter_map(|(key, value)| Some((*key, value.as_ref()?)));
        for (key, value) in
            known.chain(attributes.target_specific.iter().map(|(key, value)| (key.as_str(), value)))
        {
            write!(self.out, " {}", quoted(key.as_bytes()))?;
            if !value.is_empty() {
                write!(self.out, "={}", quoted(value.as_bytes()))?;
            }
        }
        attributes.align.map_or(Ok(()), |align| write!(self.out, " align {}", align.bytes()))
    }
}

/// The calling convention and a space, or nothing for the default.
pub(super) fn call_conv(call_conv: CallConv) -> impl Display {
    fmt::from_fn(
        move |f| if call_conv == CallConv::C { Ok(()) } else { write!(f, "{} ", call_conv.keyword()) },
    )
}

/// The attributes and the type of the result of `function`.
pub(super) fn result(types: &Types, function: &Function) -> String {
    let result = Param { flags: function.result_flags, ..Param::new(function.result) };
    format!("{}{}", param_attributes(types, &result), types.display(function.result))
}

/// The attributes of `param`, each followed by a space.
pub(super) fn param_attributes(types: &Types, param: &Param) -> impl Display {
    fmt::from_fn(move |f| {
        let mut left: ParamFlags = param.flags;
        for &(word, flag) in PARAM_FLAGS {
            if left.contains(flag) {
                left.remove(flag);
                match param.pointee.filter(|_| ParamFlags::POINTEE.contains(flag)) {
                    Some(pointee) => write!(f, "{word}({}) ", types.display(pointee))?,
                    None => write!(f, "{word} ")?,
                }
            }
        }
        param.align.map_or(Ok(()), |align| write!(f, "align {} ", align.bytes()))
    })
}
