//! Tests of the instruction table and of everything that reads it.

mod assembler;
mod decoding;
mod encodings;
mod fixups;
mod immediates;
mod rejections;
mod samples;
mod shrinking;
mod targets;

use wavelift_isa::{Operand, Reg, Target, WaveSize};

fn v(number: u16) -> Operand {
    Reg::vgpr(number, 1).into()
}

fn s(number: u16) -> Operand {
    Reg::sgpr(number, 1).into()
}

fn vs(number: u16, dwords: u8) -> Operand {
    Reg::vgpr(number, dwords).into()
}

fn ss(number: u16, dwords: u8) -> Operand {
    Reg::sgpr(number, dwords).into()
}

/// Parses a target id, which may end in `-w64`.
fn target(name: &str) -> Target {
    match name.strip_suffix("-w64") {
        Some(id) => target(id).with_wave_size(WaveSize::Wave64).unwrap(),
        None => name.parse().unwrap(),
    }
}
