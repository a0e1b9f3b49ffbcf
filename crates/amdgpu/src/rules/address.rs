//! Addressing modes: how an address splits into what each kind of memory instruction adds up.

use wavelift_ir::Flags;
use wavelift_isa::{Features, MemoryKind};
use wavelift_isel::Target;
use wavelift_isel::rule::{Head, Node};
use wavelift_mir::{Op, Operand, Ty};

use super::Probe;
use super::terms::extract::Parts;
use crate::policy::{Direction, cache_bits};

const ZERO: Operand = Operand::imm(0);

/// An address as a base and a constant.
#[derive(Clone, Copy)]
struct Split {
    base: Operand,
    offset: i64,
    /// Whether the base by itself is known to be an address too, and no higher.
    base_is_sound: bool,
}

impl Split {
    #[inline(always)]
    fn of(probe: &Probe, address: Operand, ty: Ty) -> Self {
        let signed = |bits: u64| if ty == Ty::I32 { (bits as i32).into() } else { bits as i64 };
        match probe.node_of(address, Op::Add, ty) {
            Some(Node { flags, args: &[base, Operand::Imm(offset)], .. }) => {
                let is_small = || ty == Ty::I32 && probe.known(base, ty).bits() < 32;
                let offset = signed(offset.bits());
                Split {
                    base,
                    offset,
                    base_is_sound: offset >= 0 && (flags.contains(Flags::NUW) || is_small()),
                }
            }
            _ => match address.as_imm().filter(|_| ty == Ty::I32) {
                Some(bits) => Split { base: ZERO, offset: signed(bits), base_is_sound: signed(bits) >= 0 },
                None => Split { base: address, offset: 0, base_is_sound: true },
            },
        }
    }
}

/// Whether `address` is a sum that stays in the object of its base.
fn is_in_bounds(probe: &Probe, address: Operand) -> bool {
    probe.node(address).is_some_and(|node| node.flags.contains(Flags::INBOUNDS))
}

/// The base and the offset field, which is zero unless the constant fits it and `allowed` agrees.
fn fold(
    probe: &Probe,
    address: Operand,
    ty: Ty,
    kind: MemoryKind,
    allowed: impl Fn(Split) -> bool,
) -> [Operand; 2] {
    let split = Split::of(probe, address, ty);
    match i32::try_from(split.offset) {
        Ok(offset) if probe.target.target.offset_range(kind).contains(&offset) && allowed(split) => {
            [split.base, (offset as u32).into()]
        }
        _ => [address, ZERO],
    }
}

/// A scalar 64-bit base and an unsigned 32-bit offset that add up to `address`.
fn scalar_plus_dword(probe: &Probe, address: Operand) -> Option<[Operand; 2]> {
    let [a, b] = probe.args_of(address, Op::Add, Ty::I64)?;
    let is_split = |&(base, offset): &(Operand, Operand)| {
        probe.is_scalar(base) && probe.known(offset, Ty::I64).bits() <= 32
    };
    [(a, b), (b, a)].into_iter().find(is_split).map(|(base, offset)| [base, probe.dword(offset, 0)])
}

/// `vector address, scalar base, offset` of a global instruction.
pub fn global(probe: &Probe, address: Operand) -> Parts {
    let [rest, offset] = fold(probe, address, Ty::I64, MemoryKind::Global, |_| true);
    global_without_offset(probe, rest).map(|[vector, scalar, _]| [vector, scalar, offset])
}

/// `vector address, scalar base` of a global instruction whose offset is already taken.
pub fn global_without_offset(probe: &Probe, rest: Operand) -> Parts {
    let is_scalar = probe.is_scalar(rest);
    // Adding two scalars once is cheaper than copying one of them to a VGPR, unless it is a constant anyway.
    let split = scalar_plus_dword(probe, rest).filter(|[_, dword]| !is_scalar || dword.as_imm().is_some());
    Some(match split {
        Some([base, dword]) => [dword, base, ZERO],
        None if is_scalar => [ZERO, rest, ZERO],
        None => [rest, Operand::Off, ZERO],
    })
}

/// `address, offset` of a flat instruction, which picks the memory by the address alone.
pub fn flat(probe: &Probe, address: Operand) -> Parts {
    let is_in_same_memory = |split: Split| split.base_is_sound && is_in_bounds(probe, address);
    let [base, offset] = fold(probe, address, Ty::I64, MemoryKind::Flat, is_in_same_memory);
    Some([base, offset, Operand::Off])
}

/// `address, offset` of a DS instruction. gfx6 checks the address against the bounds before it adds.
pub fn lds(probe: &Probe, address: Operand) -> Parts {
    let wraps = probe.target.has(Features::GFX7_PLUS);
    let [base, offset] = fold(probe, address, Ty::I32, MemoryKind::Lds, |split| wraps || split.base_is_sound);
    Some([base, offset, Operand::Off])
}

/// `vector address, scalar address, offset` of a scratch instruction. At most one address is present.
pub fn scratch(probe: &Probe, address: Operand) -> Parts {
    Some(match fold(probe, address, Ty::I32, MemoryKind::Scratch, |split| split.base_is_sound) {
        [ZERO, offset] => [Operand::Off, Operand::Off, offset],
        [base, offset] if probe.is_scalar(base) => {
            [Operand::Off, stack_register(probe, base).unwrap_or(base), offset]
        }
        [base, offset] => [base, Operand::Off, offset],
    })
}

/// `vector address, stack register, offset` of a buffer instruction on scratch memory. At most one is present.
pub fn swizzled(probe: &Probe, address: Operand) -> Parts {
    Some(match fold(probe, address, Ty::I32, MemoryKind::Buffer, |split| split.base_is_sound) {
        [ZERO, offset] => [Operand::Off, Operand::Off, offset],
        [base, offset] => stack_register(probe, base)
            .map_or([base, Operand::Off, offset], |stack| [Operand::Off, stack, offset]),
    })
}

/// The stack register that points at `address`.
fn stack_register(probe: &Probe, address: Operand) -> Option<Operand> {
    probe.args_of(address, Op::FrameAddress, Ty::I32).map(|[register]| register)
}

/// `scalar base, vector address, constant` of a buffer instruction on global memory. The address is absent if
/// all of it is scalar.
pub fn unbounded(probe: &Probe, address: Operand) -> Parts {
    let split = Split::of(probe, address, Ty::I64);
    // The base shares its high dword with other fields, so it must be an address by itself.
    let [rest, constant] = match i32::try_from(split.offset) {
        Ok(far @ 0..) if split.base_is_sound => [split.base, (far as u32).into()],
        _ => fold(probe, address, Ty::I64, MemoryKind::Buffer, |_| true),
    };
    Some(match probe.args_of(rest, Op::Add, Ty::I64) {
        _ if probe.is_scalar(rest) => [rest, Operand::Off, constant],
        Some([base, index]) if probe.is_scalar(base) && is_in_bounds(probe, rest) => [base, index, constant],
        _ => [ZERO, rest, constant],
    })
}

/// `operand, whether there is one`.
pub fn optional(_: &Probe, operand: Operand) -> Parts {
    Some([operand, u32::from(operand != Operand::Off).into(), Operand::Off])
}

/// `scalar offset, offset` of a buffer instruction, which add up to a constant.
pub fn distance(probe: &Probe, constant: Operand) -> Parts {
    let (constant, field) = (constant.as_imm()? as u32, probe.target.largest_buffer_offset());
    let far = if constant > field { (constant & !field).into() } else { Operand::Off };
    Some([far, (constant & field).into(), Operand::Off])
}

/// The cache bits that the last argument of a buffer intrinsic asks for, less those that the access lacks.
pub fn policy(probe: &Probe, argument: Operand) -> Parts {
    let direction = match probe.root.head {
        Head::Op(Op::Load | Op::LoadToLds, _) => Direction::Load,
        Head::Op(Op::ScalarLoad, _) => Direction::ScalarLoad,
        Head::Op(Op::Store, _) => Direction::Store,
        _ => Direction::Atomic,
    };
    let bits = cache_bits(&probe.target.target, argument.as_imm()? as u32, direction)?;
    Some([bits.into(), Operand::Off, Operand::Off])
}

/// `scalar offset, offset` of a scalar load from a buffer.
pub fn constant_offset(probe: &Probe, whole: Operand) -> Parts {
    let has_room = |split: Split| split.base == ZERO || probe.target.target.has_scalar_offset_pairs();
    let is_usable = |split: Split| split.base_is_sound && split.offset % 4 == 0 && has_room(split);
    let [base, offset] = fold(probe, whole, Ty::I32, MemoryKind::ScalarBuffer, is_usable);
    Some([if base == ZERO { Operand::Off } else { base }, offset, Operand::Off])
}

/// `base, scalar offset, offset` of a scalar load. Each part is rounded down to dwords by itself.
pub fn constant(probe: &Probe, address: Operand) -> Parts {
    let is_dwords = |split: Split| split.offset >= 0 && split.offset % 4 == 0;
    let [rest, offset] = fold(probe, address, Ty::I64, MemoryKind::Scalar, is_dwords);
    let has_room = offset == ZERO || probe.target.target.has_scalar_offset_pairs();
    let is_usable =
        |&[_, dword]: &[Operand; 2]| has_room && probe.known(dword, Ty::I32).trailing_zeros() >= 2;
    Some(match scalar_plus_dword(probe, rest).filter(is_usable) {
        Some([base, dword]) => [base, dword, offset],
        None => [rest, Operand::Off, offset],
    })
}
