//! The metadata from which runtimes learn a kernel's arguments and needs, described once for two formats.

mod message_pack;
mod pal;
mod yaml;

use wavelift_isa::{Features, Os};

use crate::{AddressSpace, Argument, ArgumentKind, CodeObjectVersion, Kernel, Phase, Program, descriptor};

pub(crate) use message_pack::MessagePack;
pub(crate) use yaml::Yaml;

/// A format for a tree of maps, lists and scalars.
pub(crate) trait Document: Sized {
    /// Writes a map whose entries `fill` writes, each as a [`key`](Self::key) and then a value.
    fn map(&mut self, fill: impl FnOnce(&mut Self));
    /// Writes a list, with one value that `write` makes of each item.
    fn list<T>(&mut self, items: impl Iterator<Item = T> + Clone, write: impl FnMut(&mut Self, T));
    /// Starts an entry of the innermost map.
    fn key(&mut self, key: &'static str) -> &mut Self;
    /// Starts an entry whose key is the text that `parts` make together, which may be any.
    fn named_key(&mut self, parts: &[&str]) -> &mut Self;
    /// Starts an entry whose key is an integer.
    fn numbered_key(&mut self, key: u32) -> &mut Self;
    /// Writes the string that `parts` make together.
    fn string(&mut self, parts: &[&str]);
    /// Writes an integer.
    fn number(&mut self, value: u32);
    /// Writes a truth value.
    fn boolean(&mut self, value: bool);
}

/// Writes the metadata of `program`. Keys come sorted, as LLVM writes them.
pub(crate) fn describe<D: Document>(program: &Program, out: &mut D) {
    let target = &program.target;
    if target.os() == Os::AmdPal {
        return pal::describe(program, out);
    }
    out.map(|out| {
        out.key("amdhsa.kernels").list(program.kernels(), |out, (_, name, kernel)| {
            out.map(|out| describe_kernel(program, name, kernel, out))
        });
        if !program.printf_formats.is_empty() {
            out.key("amdhsa.printf").list(program.printf_formats.iter(), |out, format| out.string(&[format]));
        }
        out.key("amdhsa.target").string(&[&program.target_id()]);
        let minor = if program.version == CodeObjectVersion::V4 { 1 } else { 2 };
        out.key("amdhsa.version").list([1, minor].into_iter(), D::number);
    });
}

fn describe_kernel<D: Document>(program: &Program, name: &str, kernel: &Kernel, out: &mut D) {
    let (target, is_v4) = (&program.target, program.version == CodeObjectVersion::V4);
    if target.has(Features::CDNA1_PLUS) {
        out.key(".agpr_count").number(kernel.registers.agprs);
    }
    out.key(".args")
        .list(kernel.arguments.iter(), |out, argument| out.map(|out| describe_argument(argument, out)));
    out.key(".group_segment_fixed_size").number(kernel.lds_bytes);
    out.key(".kernarg_segment_align").number(kernel.kernarg_align.max(4));
    out.key(".kernarg_segment_size").number(kernel.kernarg_bytes);
    if let Some(phase) = kernel.phase {
        out.key(".kind").string(&[if phase == Phase::Load { "init" } else { "fini" }]);
    }
    out.key(".max_flat_workgroup_size").number(kernel.max_workgroup_size);
    out.key(".name").string(&[name]);
    out.key(".private_segment_fixed_size").number(kernel.scratch_bytes);
    if let Some(size) = kernel.required_workgroup_size {
        out.key(".reqd_workgroup_size").list(size.into_iter(), D::number);
    }
    out.key(".sgpr_count").number(kernel.total_sgprs(target));
    out.key(".sgpr_spill_count").number(kernel.sgpr_spills);
    out.key(".symbol").string(&[name, descriptor::SUFFIX]);
    if !is_v4 {
        if kernel.needs_whole_workgroups {
            out.key(".uniform_work_group_size").number(1);
        }
        out.key(".uses_dynamic_stack").boolean(kernel.dynamic_stack);
    }
    out.key(".vgpr_count").number(kernel.total_vgprs(target));
    out.key(".vgpr_spill_count").number(kernel.vgpr_spills);
    out.key(".wavefront_size").number(target.lanes());
    if target.has(Features::GFX10_PLUS) && !is_v4 {
        out.key(".workgroup_processor_mode").number((!target.cu_mode()).into());
    }
}

fn describe_argument(argument: &Argument, out: &mut impl Document) {
    let (space, kind) = match argument.kind {
        ArgumentKind::Value => (None, "by_value"),
        ArgumentKind::Buffer(space) => (Some(space_name(space)), "global_buffer"),
        ArgumentKind::DynamicLds { .. } => (Some("local"), "dynamic_shared_pointer"),
        ArgumentKind::Handle(kind) => (None, kind),
        ArgumentKind::Hidden(hidden) => (None, hidden.value_kind()),
    };
    if let Some(space) = space {
        out.key(".address_space").string(&[space]);
    }
    if !argument.name.is_empty() {
        out.key(".name").string(&[&argument.name]);
    }
    out.key(".offset").number(argument.offset);
    if let ArgumentKind::DynamicLds { align } = argument.kind {
        out.key(".pointee_align").number(align);
    }
    out.key(".size").number(argument.size);
    out.key(".value_kind").string(&[kind]);
}

const fn space_name(space: AddressSpace) -> &'static str {
    match space {
        AddressSpace::Generic => "generic",
        AddressSpace::Global => "global",
        AddressSpace::Constant => "constant",
        AddressSpace::Region => "region",
        AddressSpace::Private => "private",
    }
}
