//! How a shader comes by the descriptor of its scratch memory, on the processors that need one.
//!
//! Every driver has its own way. The offset of the wave's share arrives in an SGPR.

use wavelift_emit::Stage;
use wavelift_ir::Result;
use wavelift_isa::{
    Code, Features, Generation, HwReg, Inst, Opcode as Isa, Operand, Os, Reg, SymbolKind, Target,
};

use super::{FRAME_SGPRS, chain};
use crate::abi::Context;
use crate::symbols::scratch_symbol;

/// The symbols whose values a driver without conventions makes the first two words of the descriptor.
pub(crate) const SCRATCH_SYMBOLS: [&str; 2] = ["SCRATCH_RSRC_DWORD0", "SCRATCH_RSRC_DWORD1"];
/// The attribute with the high half of the address of PAL's table, if that is not the code's own.
const TABLE_HIGH: &str = "amdgpu-git-ptr-high";
/// Where that table has a compute shader's descriptor. The others' comes first.
const COMPUTE_ENTRY: i32 = 16;
/// The bit of the descriptor's last word by which 64 lanes are interleaved, and not 32.
const WAVE64_BIT: u64 = 21;

/// From gfx9 on, the hardware's own inputs of a geometry or hull shader come before the user data.
const MERGED_WAVE_OFFSET: Reg = Reg::sgpr(5, 1);
const MERGED_USER_DATA: Reg = Reg::sgpr(8, 1);

/// Registers in which no convention passes anything, and which all of them preserve.
const PRESERVED_BY_CALLS: Reg = Reg::sgpr(64, 4);

/// The ways in which a function hands control to other code.
#[derive(Clone, Copy, Default)]
pub(super) struct Exits {
    pub jumps: bool,
    pub calls: bool,
}

pub(super) struct Scratch {
    stage: Option<Stage>,
    pub descriptor: Reg,
    wave_offset: Reg,
    user_data: Reg,
    /// Whether flat addresses must reach scratch memory.
    pub is_flat: bool,
    /// The SGPRs that hold an input, if scratch memory is on.
    pub read_sgprs: u16,
    /// Those that the wave is given.
    pub given_sgprs: u16,
}

impl Scratch {
    /// Places the descriptor clear of the given numbers of SGPRs with parameters and with results.
    pub fn new(
        cx: &Context,
        stage: Option<Stage>,
        (parameters, results): (u16, u16),
        Exits { jumps, calls }: Exits,
    ) -> Self {
        let is_merged =
            matches!(stage, Some(Stage::Geometry | Stage::Hull)) && cx.machine.has(Features::GFX9_PLUS);
        let (wave_offset, user_data) = if is_merged {
            (MERGED_WAVE_OFFSET, MERGED_USER_DATA)
        } else {
            (Reg::sgpr(parameters, 1), Reg::sgpr(0, 1))
        };
        let read_sgprs = match stage.is_some() && cx.machine.has(Features::BUFFER_SCRATCH) {
            true => parameters.max(wave_offset.number() + 1).max(user_data.number() + 1),
            false => parameters,
        };
        let first = read_sgprs.max(results).next_multiple_of(4);
        let descriptor = if jumps || stage.is_none() {
            chain::DESCRIPTOR
        } else if calls {
            PRESERVED_BY_CALLS
        } else if first + 4 > FRAME_SGPRS.start {
            Reg::sgpr(first.max(FRAME_SGPRS.end), 4)
        } else {
            Reg::sgpr(first, 4)
        };
        Self {
            stage,
            descriptor,
            wave_offset,
            user_data,
            is_flat: false,
            read_sgprs,
            given_sgprs: parameters,
        }
    }

    /// Appends what makes scratch memory reachable, if it `is_used` here or may be later.
    pub fn set_up(&mut self, cx: &Context, is_used: bool, code: &mut Code) -> Result<()> {
        if !cx.machine.has(Features::BUFFER_SCRATCH) || !is_used {
            return Ok(());
        }
        let [low, high] = [0, 1].map(|at| Operand::from(self.descriptor.part(at, 1)));
        if self.stage.is_some() {
            self.given_sgprs = self.read_sgprs;
            match cx.machine.target.os() {
                Os::AmdPal => self.load_from_table(cx, code)?,
                _ => self.assemble(cx, code),
            }
            code.push(Inst::new(Isa::S_ADD_U32, &[low, low, self.wave_offset.into()]));
            code.push(Inst::new(Isa::S_ADDC_U32, &[high, high, Operand::Imm(0)]));
        }
        if self.is_flat && cx.machine.has(Features::GFX9_PLUS) {
            // The base has 48 bits.
            let is_rdna = cx.machine.has(Features::GFX10_PLUS);
            let top = Operand::from(if is_rdna { Reg::VCC_LO } else { Reg::FLAT_SCRATCH_HI });
            let set = |id, value| {
                Inst::new(Isa::S_SETREG_B32, &[value, Operand::Imm(HwReg::whole(id).pack().into())])
            };
            code.push(Inst::new(Isa::S_AND_B32, &[top, high, Operand::Imm(0xffff)]));
            if is_rdna {
                code.push(set(HwReg::FLAT_SCRATCH_LO, low));
                code.push(set(HwReg::FLAT_SCRATCH_HI, top));
            } else {
                code.push(Inst::new(Isa::S_MOV_B32, &[Reg::FLAT_SCRATCH_LO.into(), low]));
            }
        }
        Ok(())
    }

    /// PAL keeps the descriptor in its global table, the low half of whose address is the first user SGPR.
    fn load_from_table(&self, cx: &Context, code: &mut Code) -> Result<()> {
        let (table, word) = (self.descriptor.part(0, 2), |at| Operand::from(self.descriptor.part(at, 1)));
        code.push(match cx.number_attribute(TABLE_HIGH)?.filter(|&high| high != u32::MAX) {
            Some(high) => Inst::new(Isa::S_MOV_B32, &[word(1), Operand::Imm(high.into())]),
            None => Inst::new(Isa::S_GETPC_B64, &[table.into()]),
        });
        code.push(Inst::new(Isa::S_MOV_B32, &[word(0), self.user_data.into()]));
        // A load that may be replayed must not overwrite its address.
        let address = if cx.machine.has(Features::XNACK_REPLAY) { Reg::VCC } else { table };
        if address != table {
            code.push(Inst::new(Isa::S_MOV_B64, &[address.into(), table.into()]));
        }
        let mut load = Inst::new(Isa::S_LOAD_B128, &[self.descriptor.into(), address.into(), Operand::Off]);
        load.modifiers.offset = if self.stage == Some(Stage::Compute) { COMPUTE_ENTRY } else { 0 };
        code.push(load);
        if !cx.machine.target.is_wave64() {
            code.push(Inst::new(Isa::S_BITSET0_B32, &[word(3), Operand::Imm(WAVE64_BIT), word(3)]));
        }
        Ok(())
    }

    /// The other drivers supply only the base, Mesa through the pair of SGPRs that it puts first.
    fn assemble(&self, cx: &Context, code: &mut Code) {
        let (target, base, pair) =
            (&cx.machine.target, self.descriptor.part(0, 2).into(), Reg::sgpr(0, 2).into());
        let word = |at, value| Inst::new(Isa::S_MOV_B32, &[self.descriptor.part(at, 1).into(), value]);
        match (target.os(), self.stage) {
            (Os::Mesa3d, Some(Stage::Compute)) => code.push(Inst::new(Isa::S_MOV_B64, &[base, pair])),
            (Os::Mesa3d, _) => code.push(Inst::new(Isa::S_LOAD_B64, &[base, pair, Operand::Off])),
            _ => (0..2).for_each(|at| {
                let index = scratch_symbol(cx.module, at);
                code.has_symbols = true;
                code.push(word(at, Operand::Symbol { index, kind: SymbolKind::Abs32Lo, addend: 0 }));
            }),
        }
        code.push(word(2, Operand::Imm(u32::MAX.into())));
        code.push(word(3, Operand::Imm(last_word(target))));
    }
}

/// The word of a descriptor that gives each lane its own dword in turn.
fn last_word(target: &Target) -> u64 {
    const ADD_LANE: u64 = 1 << 23;
    const INTERLEAVE_32: u64 = 2 << WAVE64_BIT;
    const DWORD_ELEMENTS: u64 = 1 << 19;
    let format = match target.generation() {
        Generation::Gfx6 | Generation::Gfx7 => DWORD_ELEMENTS | 0xf000,
        Generation::Gfx8 => DWORD_ELEMENTS,
        Generation::Gfx9 => 0,
        // 32-bit floats, the resource level, and bounds in bytes.
        _ => 22 << 12 | 1 << 24 | 3 << 28,
    };
    ADD_LANE | INTERLEAVE_32 | u64::from(target.is_wave64()) << WAVE64_BIT | format
}
