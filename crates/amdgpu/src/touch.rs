//! What a selected instruction may be moved across.

use std::ops::Range;

use wavelift_ir::{AddressSpace, Flags as IrFlags};
use wavelift_isa::{Flags, Format, Info, Opcode as Isa, Role, Unit};
use wavelift_mir::{File, Function, Inst, Opcode, Operand};

use crate::Amdgpu;
use crate::operands::real_opcode;
use crate::pseudo::Pseudo;

/// How an instruction touches the three kinds of memory, with a bit for each.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Touch {
    pub reads: u8,
    pub writes: u8,
}

const GLOBAL: u8 = 1;
const LDS: u8 = 2;
const SCRATCH: u8 = 4;
const EVERYWHERE: u8 = GLOBAL | LDS | SCRATCH;

/// Nothing crosses an instruction that has one of these.
const BARRIERS: Flags =
    Flags::SIDE_EFFECTS.union(Flags::CACHE_CONTROL).union(Flags::WRITES_EXEC).union(Flags::WAIT);

impl Touch {
    /// It keeps its order with every access to memory that can change.
    pub const EVERYTHING: Self = Self { reads: 0, writes: EVERYWHERE };

    pub fn union(self, other: Self) -> Self {
        Self { reads: self.reads | other.reads, writes: self.writes | other.writes }
    }

    /// Whether the two must keep their order.
    pub fn conflicts_with(self, other: Self) -> bool {
        self.writes & (other.reads | other.writes) | self.reads & other.writes != 0
    }
}

/// Whether two accesses that are neither atomic nor volatile cannot overlap, though they touch one kind of memory.
pub(crate) fn are_apart(function: &Function, a: Inst, b: Inst) -> bool {
    let bytes = |inst| bytes_past_address(function, inst);
    address_different_objects(function, a, b)
        || bytes(a).zip(bytes(b)).is_some_and(|(a, b)| a.end <= b.start || b.end <= a.start)
            && share_address(function, a, b)
}

pub(crate) fn address_different_objects(function: &Function, a: Inst, b: Inst) -> bool {
    let objects = |inst: Inst| function.memory(function[inst].modifiers).map(|memory| memory.objects);
    objects(a).zip(objects(b)).is_some_and(|(a, b)| a & b == 0)
}

/// The offsets of the bytes that an access touches, if they are in one piece.
pub(crate) fn bytes_past_address(function: &Function, inst: Inst) -> Option<Range<i32>> {
    let (info, start) = (real_opcode(function, inst)?.info(), function[inst].modifiers.offset);
    (info.access_bytes > 0 && !info.has(Flags::TWO_ADDRESSES))
        .then(|| start..start + i32::from(info.access_bytes))
}

/// Whether two accesses count their offsets from the same place.
pub(crate) fn share_address(function: &Function, a: Inst, b: Inst) -> bool {
    let describe = |inst: Inst| {
        let (modifiers, info) = (function[inst].modifiers, real_opcode(function, inst)?.info());
        // A descriptor may map different offsets to the same bytes.
        let space =
            Some(function.memory(modifiers)?.space).filter(|&it| it != AddressSpace::BUFFER_RESOURCE)?;
        Some((space, modifiers.bits, info.format, address(function, inst, info)))
    };
    describe(a).is_some_and(|first| Some(first) == describe(b))
}

/// The operands that make up the address of an access.
fn address(function: &Function, inst: Inst, info: &Info) -> [Operand; 3] {
    let mut parts = [Operand::Off; 3];
    for (spec, &operand) in info.uses().iter().zip(function.uses(inst)) {
        match spec.role {
            Role::Address => parts[0] = operand,
            Role::Base => parts[1] = operand,
            Role::ScalarOffset => parts[2] = operand,
            _ => {}
        }
    }
    parts
}

/// Whether any operand is a physical register.
#[inline]
pub(crate) fn names_physical(operands: &[Operand]) -> bool {
    operands.iter().any(|operand| matches!(operand, Operand::Phys(_)))
}

/// Whether `inst` is arithmetic that anything may cross, unless it names physical registers.
#[inline]
pub(crate) fn is_arithmetic(function: &Function, inst: Inst) -> bool {
    let is_quiet = |real: Isa| {
        matches!(real.info().unit(), Unit::Salu | Unit::Valu) && !real.info().flags.intersects(BARRIERS)
    };
    let is_move = matches!(function[inst].opcode, Opcode::Copy | Opcode::Collect);
    function[inst].modifiers.access == 0 && real_opcode(function, inst).map_or(is_move, is_quiet)
}

/// Whether `inst` reads the other lanes of its quad by itself. Helper lanes leave after the last that does.
pub(crate) fn takes_derivatives(function: &Function, inst: Inst) -> bool {
    real_opcode(function, inst).is_some_and(|opcode| opcode.info().has(Flags::DERIVATIVES))
}

/// Whether what `inst` gives a live lane depends on whether helper lanes are on, though it does not ask for them.
pub(crate) fn sees_helpers(function: &Function, machine: &Amdgpu, inst: Inst) -> bool {
    let needs_only_its_quad =
        |it: Isa| it.info().has(Flags::DERIVATIVES) || it.info().format == Format::Vinterp;
    function.is_convergent(machine, inst) && !real_opcode(function, inst).is_some_and(needs_only_its_quad)
}

/// How `inst` touches memory, or `None` if nothing may cross it.
pub(crate) fn touch(function: &Function, machine: &Amdgpu, inst: Inst) -> Option<Touch> {
    let is_fixed = |operand: &Operand| matches!(*operand, Operand::Phys(reg) if reg != machine.vcc());
    let is_allocated =
        |operand: &Operand| matches!(*operand, Operand::Phys(reg) if reg.file != File::Special);
    let (opcode, modifiers) = (function[inst].opcode, function[inst].modifiers);
    let (defs, uses) = function.defs_and_uses(inst);
    if defs.iter().any(is_fixed)
        || uses.iter().any(|operand| is_fixed(operand) && is_allocated(operand))
        || function.contract(modifiers).is_some()
    {
        return None;
    }
    let Some(real) = real_opcode(function, inst) else {
        return match opcode {
            Opcode::Copy | Opcode::Collect | Opcode::Hold => Some(Touch::default()),
            Opcode::Target(pseudo) => match Pseudo::from_index(pseudo)? {
                Pseudo::FENCE | Pseudo::BARRIER | Pseudo::WAVE_BARRIER => Some(Touch::EVERYTHING),
                Pseudo::GLOBAL_ADDRESS | Pseudo::GOT_ADDRESS | Pseudo::MOV_DPP | Pseudo::MOV_DPP8 => {
                    Some(Touch::default())
                }
                _ => None,
            },
            _ => None,
        };
    };
    let info = real.info();
    if info.flags.intersects(BARRIERS) {
        return None;
    }
    // Unlike the attributes beside it, what this reads can be stored by the shader.
    if real == Isa::LDS_DIRECT_LOAD {
        return Some(Touch { reads: LDS, writes: 0 });
    }
    if !info.flags.intersects(Flags::LOAD | Flags::STORE) {
        return Some(Touch::default());
    }
    // Those that M0 points into LDS touch more than their own memory.
    if info.flags.intersects(Flags::READS_M0 | Flags::TO_LDS) {
        return Some(Touch::EVERYTHING);
    }
    let is_plain = |memory: &&wavelift_mir::Memory| {
        !memory.access.is_atomic() && !memory.flags.contains(IrFlags::VOLATILE)
    };
    let Some(memory) = function.memory(modifiers).filter(is_plain) else { return Some(Touch::EVERYTHING) };
    let kinds = match memory.space {
        _ if memory.flags.contains(IrFlags::INVARIANT) && !info.has(Flags::STORE) => 0,
        AddressSpace::FLAT => EVERYWHERE,
        AddressSpace::LOCAL => LDS,
        AddressSpace::PRIVATE => SCRATCH,
        _ => GLOBAL,
    };
    Some(if info.has(Flags::STORE) {
        Touch { reads: 0, writes: kinds }
    } else {
        Touch { reads: kinds, writes: 0 }
    })
}
