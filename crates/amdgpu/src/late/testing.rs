//! Short ways to write code for tests, and to read what a pass did to it.

use wavelift_isa::{Code, Depctr, Inst, Opcode, Operand, Reg, Target, WaveSize};

/// An instruction from the name of its opcode and its operands.
macro_rules! inst {
    ($opcode:ident $($operand:expr),*) => {
        wavelift_isa::Inst::new(wavelift_isa::Opcode::$opcode, &[$($operand.into()),*])
    };
}
pub(super) use inst;

pub(super) const OFF: Operand = Operand::Off;
pub(super) const ZERO: Operand = Operand::Imm(0);

/// A target id, with `/64` after it for wave64 on RDNA.
pub(super) fn target(name: &str) -> Target {
    match name.strip_suffix("/64") {
        Some(id) => target(id).with_wave_size(WaveSize::Wave64).unwrap(),
        None => name.parse().unwrap(),
    }
}

pub(super) const fn v(number: u16) -> Reg {
    Reg::vgpr(number, 1)
}

pub(super) const fn v2(number: u16) -> Reg {
    Reg::vgpr(number, 2)
}

pub(super) const fn s(number: u16) -> Reg {
    Reg::sgpr(number, 1)
}

pub(super) const fn s2(number: u16) -> Reg {
    Reg::sgpr(number, 2)
}

/// A VALU instruction that reads `source` and writes `result`.
pub(super) fn mov(result: Reg, source: impl Into<Operand>) -> Inst {
    inst!(V_MOV_B32 result, source)
}

/// A load from global memory, with whichever instruction `target` has for it.
pub(super) fn load(target: &Target, result: Reg) -> Inst {
    if target.supports(Opcode::GLOBAL_LOAD_B32) {
        inst!(GLOBAL_LOAD_B32 result, v2(100), OFF)
    } else {
        inst!(BUFFER_LOAD_B32 result, OFF, Reg::sgpr(80, 4), OFF)
    }
}

pub(super) fn branch(opcode: Opcode, block: u32) -> Inst {
    Inst::new(opcode, &[Operand::Label(block)])
}

pub(super) fn code(blocks: &[&[Inst]]) -> Code {
    let mut code = Code::new();
    for block in blocks {
        code.begin_block();
        block.iter().for_each(|&inst| code.push(inst));
    }
    code
}

/// `inst` in assembly, or just the field if it waits on one dependency counter.
fn text(target: &Target, inst: &Inst) -> String {
    use Depctr::*;
    let waits_on = |field: &Depctr| *inst == inst!(S_WAITCNT_DEPCTR Operand::Imm(field.drained().into()));
    let field = [SaSdst, VaVcc, VmVsrc, VaSdst, VaVdst].into_iter().find(waits_on);
    field.map_or_else(|| inst.to_text(target), |field| format!("{field:?}"))
}

/// The code after `pass`, with `_` for each instruction that was there before and `|` between blocks.
pub(super) fn changes(target: &Target, blocks: &[&[Inst]], pass: impl FnOnce(&mut Code)) -> String {
    let mut code = code(blocks);
    pass(&mut code);
    let describe = |(block, before): (u32, &&[Inst])| {
        let words = code
            .block(block)
            .iter()
            .map(|inst| if before.contains(inst) { "_".into() } else { text(target, inst) });
        words.collect::<Vec<String>>().join(" ")
    };
    code.blocks().zip(blocks).map(describe).collect::<Vec<_>>().join(" | ")
}
