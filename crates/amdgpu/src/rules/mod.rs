//! The selection rules of every processor, in the notation of [`wavelift_isel::rules!`].
//!
//! A rule applies wherever its instructions exist, and the first that matches wins, so special forms come
//! before general ones and new instructions before old. An operation with no general vector rule on a
//! processor is built from others in [`expand`](crate::expand).

mod address;
mod atomics;
mod buffer;
mod compare;
mod control;
mod float;
mod graphics;
mod hardware;
mod integer;
mod lanes;
mod lds;
mod matrix;
mod memory;
mod modes;
mod modifiers;
mod packed;
mod terms;
mod wave;

use wavelift_isa::{Availability, Opcode as Isa};
use wavelift_isel::rule::{Families, Generations, Row, Table, count};

use crate::Amdgpu;

type Rule = wavelift_isel::Rule<Amdgpu>;
type Probe<'a> = wavelift_isel::rule::Probe<'a, Amdgpu>;

/// What every file of rules imports.
mod prelude {
    pub(super) use wavelift_isel::rules;

    pub(super) use super::Rule;
    pub(super) use super::terms::{extract, guard, inst, on, operand};
    pub(super) use crate::modifiers::field;
}

pub(crate) use self::terms::SCRATCH_DESCRIPTOR;

static FAMILIES: &Families<Amdgpu> = &[
    &[modifiers::RULES, integer::RULES, wave::RULES, lanes::RULES],
    float::RULES,
    packed::RULES,
    compare::RULES,
    hardware::RULES,
    &[control::RULES],
    memory::RULES,
    lds::RULES,
    // Of the atomics in global memory, those by buffer instructions must come first.
    buffer::RULES,
    buffer::ATOMICS,
    atomics::RULES,
    &[graphics::RULES],
    matrix::RULES,
    &[modes::RULES],
];

pub(crate) static ALL: Table<[Row<Amdgpu>; count(FAMILIES)]> = {
    let (mut instructions, mut index) = ([Generations { possibly: 0, surely: 0 }; Isa::COUNT], 0);
    while index < Isa::COUNT {
        let Availability { possibly, surely } = Isa::ALL[index].availability();
        instructions[index] = Generations { possibly, surely };
        index += 1;
    }
    Table::new(FAMILIES, &instructions)
};
