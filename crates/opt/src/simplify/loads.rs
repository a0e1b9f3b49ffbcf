//! Replaces a load with the value that an earlier load or store has shown to be there.
//!
//! The walk meets every block between a dominator and the current block on its way, except those that a back
//! edge leads from. So one log of the writes met, with all of a loop's writes entered at its header, holds
//! everything that may have happened since an earlier access.

use cranelift_entity::EntityRef;
use wavelift_flow::refill;
use wavelift_ir::{
    Block, Constant, Flags, Function, Initializer, Linkage, MemoryEffect, Module, Op, Types, Value,
};

use super::Walk;
use super::addresses::base_and_offset;
use crate::analysis::{Aliases, Flow, Footprint};
use crate::fold::{from_bits, sign_extend};

/// The most writes that a load is compared with.
const LONGEST_SEARCH: usize = 64;

/// The bytes at a constant distance from a pointer.
#[derive(Clone, Copy)]
struct Extent {
    base: Value,
    offset: i64,
    size: u64,
}

impl Extent {
    fn new(function: &Function, types: &Types, pointer: Value, value: Value) -> Self {
        let (base, offset) = base_and_offset(function, pointer);
        Self { base, offset, size: types.store_size(function.ty(value)) }
    }

    fn is_apart_from(self, other: Self) -> bool {
        // Addresses wrap, at 32 bits in some spaces.
        let distance = sign_extend(other.offset.wrapping_sub(self.offset) as u64, 32);
        self.base == other.base
            && distance.unsigned_abs() >= if distance < 0 { other.size } else { self.size }
    }
}

/// What an address held in `block`, when the log had the length `time`.
#[derive(Clone, Copy)]
struct Content {
    value: Value,
    block: Block,
    time: u32,
}

#[derive(Default)]
pub(super) struct Memory {
    aliases: Aliases,
    log: Vec<(Footprint, Option<Extent>)>,
    /// By address.
    contents: Vec<Option<Content>>,
}

impl Memory {
    pub fn reset(&mut self, module: &Module, function: &Function, flow: &Flow) {
        self.aliases.compute(module, function, flow);
        self.log.clear();
        refill(&mut self.contents, function.value_count(), None);
    }

    pub fn enter(&mut self, flow: &Flow, block: Block) {
        if !flow.loops.is_reducible() {
            self.log.push((Footprint::EVERYTHING, None));
        } else if let Some(entered) = flow.loops.headed_by(block) {
            self.log.push((self.aliases.written_in(entered), None));
        }
    }

    pub fn note_write(&mut self, function: &Function, types: &Types, block: Block, inst: Value) {
        let footprint = self.aliases.written_by(function, inst);
        match (function.op(inst), function.operands(inst)) {
            (Op::Store(_), &[value, pointer]) if function.memory_effect(inst) == MemoryEffect::Write => {
                self.log.push((footprint, Some(Extent::new(function, types, pointer, value))));
                self.remember(pointer, value, block);
            }
            _ => self.log.push((footprint, None)),
        }
    }

    fn remember(&mut self, pointer: Value, value: Value, block: Block) {
        if self.contents.len() <= pointer.index() {
            self.contents.resize(pointer.index() + 1, None);
        }
        self.contents[pointer.index()] = Some(Content { value, block, time: self.log.len() as u32 });
    }

    fn is_unchanged_since(&self, time: u32, read: Footprint, extent: Extent) -> bool {
        let writes = &self.log[time as usize..];
        let misses = |&(written, bytes): &(Footprint, Option<Extent>)| {
            !written.overlaps(read) || bytes.is_some_and(|bytes| bytes.is_apart_from(extent))
        };
        !self.aliases.written_anywhere().overlaps(read)
            || writes.len() <= LONGEST_SEARCH && writes.iter().all(misses)
    }
}

impl Walk<'_> {
    pub(super) fn load(&mut self, load: Value) -> Option<Value> {
        if self.function.op(load).access()?.is_atomic() {
            return None;
        }
        let found = self.load_constant(load).or_else(|| self.load_again(load));
        if found.is_none() {
            self.tables.memory.remember(self.function.operand(load, 0), load, self.block);
        }
        found
    }

    fn load_again(&mut self, load: Value) -> Option<Value> {
        let (memory, ty, [pointer]) = (&self.tables.memory, self.function.ty(load), self.operands(load));
        let Content { value, block, time } = (*memory.contents.get(pointer.index())?)?;
        let (read, held) = (memory.aliases.read_by(self.function, load), self.function.ty(value));
        let extent = Extent::new(self.function, &self.module.types, pointer, load);
        if !self.follows_flow
            || !self.flow.dominators.dominates(block, self.block)
            || !memory.is_unchanged_since(time, read, extent)
        {
            return None;
        }
        let can_cast = held.bits() == ty.bits() && [held, ty].iter().all(|ty| ty.is_int() || ty.is_float());
        if held == ty {
            Some(value)
        } else {
            can_cast.then(|| self.make(Op::Bitcast, ty, Flags::empty(), &[value]))
        }
    }

    /// A number read from the initializer of a constant global.
    fn load_constant(&mut self, load: Value) -> Option<Value> {
        let Constant::Global(id, offset) = self.function.constant(self.function.operand(load, 0))? else {
            return None;
        };
        let (global, ty) = (&self.module.globals[id], self.function.ty(load));
        let may_change = matches!(global.linkage, Linkage::Weak | Linkage::LinkOnce | Linkage::Common);
        if !global.constant || global.externally_initialized || may_change || ty.is_vector() || ty.bits() > 64
        {
            return None;
        }
        let start = usize::try_from(offset).ok()?;
        let bits = match &global.initializer {
            Initializer::Zero => 0,
            Initializer::Data { bytes, relocations } if relocations.is_empty() => {
                let bytes = bytes.get(start..)?.get(..ty.bits().div_ceil(8) as usize)?;
                bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte))
            }
            _ => return None,
        };
        from_bits(self.function, ty, bits)
    }
}
