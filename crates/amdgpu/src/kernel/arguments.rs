//! The argument segment.

use wavelift_emit::{self as emit, Argument, ArgumentKind, Hidden};
use wavelift_ir::{self as ir, AddressSpace, Align, Attributes, Error, Handle, Module, ParamFlags, Result};
use wavelift_isa::Features;
use wavelift_mir::{Operand, Ty};

use super::Kernel;
use crate::Amdgpu;
use crate::abi::{Builder, load_constant};

/// The most bytes of explicit arguments.
const MAX_BYTES: u64 = 1 << 20;

/// The dwords of the widest scalar load. The segment is read in aligned rows of this many.
const ROW_DWORDS: u32 = 16;

/// The hidden arguments that cost the runtime something, each with the attribute that declines it.
const OPTIONAL: [(Hidden, &str); 6] = [
    (Hidden::HostcallBuffer, "amdgpu-no-hostcall-ptr"),
    (Hidden::MultigridSync, "amdgpu-no-multigrid-sync-arg"),
    (Hidden::Heap, "amdgpu-no-heap-ptr"),
    (Hidden::DefaultQueue, "amdgpu-no-default-queue"),
    (Hidden::CompletionAction, "amdgpu-no-completion-action"),
    (Hidden::QueuePtr, "amdgpu-no-queue-ptr"),
];

pub(super) struct Arguments {
    explicit: Vec<Argument>,
    bytes: u32,
    align: u32,
    uses_hidden: bool,
    is_v4: bool,
    prints: bool,
    /// The dwords of the explicit arguments that have been loaded, as far as they have.
    loaded: Vec<Operand>,
}

impl Arguments {
    pub fn new(module: &Module, source: &ir::Function) -> Result<Self> {
        let mut explicit = Vec::with_capacity(source.params.len());
        let (mut bytes, mut widest) = (0, Align::from_log2(2));
        for param in &source.params {
            let by_reference = param.pointee.filter(|_| param.flags.contains(ParamFlags::BYREF));
            if param.flags.intersects(ParamFlags::BYVAL | ParamFlags::SRET) {
                return Err(Error::invalid("a kernel cannot have a `byval` or `sret` parameter"));
            }
            if by_reference.is_some() && param.ty.bits() != 64 {
                return Err(Error::unsupported(
                    "a `byref` parameter of a kernel must point to constant memory",
                ));
            }
            let ty = by_reference.unwrap_or(param.ty);
            let align = param.align.filter(|_| by_reference.is_some()).unwrap_or(module.types.align(ty));
            let (offset, size) = (align.round_up(bytes), module.types.size(ty));
            (bytes, widest) = (offset + size, widest.max(align));
            if bytes.max(align.bytes()) > MAX_BYTES {
                return Err(Error::unsupported(format!(
                    "the kernel's arguments take more than {MAX_BYTES} bytes"
                )));
            }
            let kind = match ty.address_space().filter(|_| !ty.is_vector() && by_reference.is_none()) {
                _ if let Some(handle) = param.handle => ArgumentKind::Handle(match handle {
                    Handle::Image => "image",
                    Handle::Sampler => "sampler",
                    Handle::Queue => "queue",
                    Handle::Pipe => "pipe",
                }),
                Some(AddressSpace::FLAT) => ArgumentKind::Buffer(emit::AddressSpace::Generic),
                Some(AddressSpace::GLOBAL) => ArgumentKind::Buffer(emit::AddressSpace::Global),
                Some(AddressSpace::CONSTANT) => ArgumentKind::Buffer(emit::AddressSpace::Constant),
                Some(AddressSpace::REGION) => ArgumentKind::Buffer(emit::AddressSpace::Region),
                Some(AddressSpace::PRIVATE) => ArgumentKind::Buffer(emit::AddressSpace::Private),
                Some(AddressSpace::LOCAL) => ArgumentKind::DynamicLds {
                    align: param.align.map_or(1, |align| align.bytes().min(1 << 16) as u32),
                },
                _ => ArgumentKind::Value,
            };
            explicit.push(Argument {
                name: param.name.clone(),
                offset: offset as u32,
                size: size as u32,
                kind,
            });
        }
        let (bytes, align) = (bytes.next_multiple_of(4) as u32, widest.bytes() as u32);
        let (is_v4, prints) = (module.code_object_version == Some(4), !module.printf_formats.is_empty());
        Ok(Self { explicit, bytes, align, uses_hidden: false, is_v4, prints, loaded: Vec::new() })
    }

    /// The offset of the hidden arguments, which the kernel is given from now on.
    pub fn hidden_base(&mut self) -> u32 {
        self.uses_hidden = true;
        self.bytes.next_multiple_of(Hidden::BLOCK_ALIGN)
    }

    /// The size and the alignment of the segment, and everything in it.
    pub fn finish(
        mut self,
        attributes: &Attributes,
        machine: &Amdgpu,
        dynamic_lds: bool,
    ) -> (u32, u32, Vec<Argument>) {
        if !self.uses_hidden {
            return (self.bytes, self.align, self.explicit);
        }
        let base = self.hidden_base();
        let dynamic_lds = dynamic_lds
            || self.explicit.iter().any(|argument| matches!(argument.kind, ArgumentKind::DynamicLds { .. }));
        let is_wanted = |&&hidden: &&Hidden| match hidden {
            Hidden::PrintfBuffer => self.prints,
            Hidden::HostcallBuffer if self.prints && self.is_v4 => false,
            Hidden::DynamicLdsSize => dynamic_lds,
            Hidden::PrivateBase | Hidden::SharedBase => machine.has(Features::BEFORE_GFX9),
            _ => OPTIONAL
                .iter()
                .all(|&(optional, declines)| optional != hidden || attributes.get(declines).is_none()),
        };
        let place = |&hidden: &Hidden| {
            let offset = if self.is_v4 { hidden.v4_offset()? } else { hidden.offset() };
            Some(Argument { offset: base + offset, ..Argument::hidden(hidden, base) })
        };
        self.explicit.extend(Hidden::ALL.iter().filter(is_wanted).filter_map(place));
        self.explicit.sort_by_key(|argument| argument.offset);
        let block = if self.is_v4 { Hidden::V4_BLOCK_BYTES } else { Hidden::BLOCK_BYTES };
        (base + block, self.align.max(Hidden::BLOCK_ALIGN), self.explicit)
    }
}

impl Kernel {
    /// Parameters come in order. The segment is loaded in the widest pieces, and unused ones are dropped later.
    pub(super) fn read_argument(
        &mut self,
        b: &mut Builder,
        param: &ir::Param,
        index: usize,
        dwords: &mut Vec<Operand>,
    ) {
        let Argument { offset, size, .. } = self.arguments.explicit[index];
        if param.flags.contains(ParamFlags::BYREF) {
            let address = self.kernarg_address(b, offset);
            return dwords.extend(b.halves(address));
        }
        let skipped = offset / 4 / ROW_DWORDS * ROW_DWORDS;
        let loaded = self.arguments.loaded.len().max(skipped as usize);
        self.arguments.loaded.resize(loaded, Operand::Undef);
        while let start = 4 * self.arguments.loaded.len() as u32
            && start < offset + size
        {
            let bytes = (4 * ROW_DWORDS).min(1 << (self.arguments.bytes - start).ilog2());
            let address = self.kernarg_address(b, start);
            let row = load_constant(b, address, Ty::of_bytes(bytes).unwrap_or(Ty::I32));
            self.arguments.loaded.extend((0..row.size()).map(|at| row.slice(at, 1)));
        }
        for done in (0..size).step_by(4) {
            dwords.push(b.extract_bits(
                &self.arguments.loaded,
                8 * (offset + done),
                8 * (size - done).min(4),
            ));
        }
    }
}
