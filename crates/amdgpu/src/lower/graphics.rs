//! The state that exports, interpolation and messages need around them: M0, the rounding mode and the priority.
//!
//! Each is put back after its instruction, and a next instruction of the same kind takes that away again.

use wavelift_isa::{self as isa, Features, Flags, Format, HwReg, Inst, Opcode as Isa, Operand, Reg};

use super::Writer;

/// How far back an earlier write of the same value to M0 is looked for.
const M0_REACH: usize = 64;
/// Where MODE has the rounding of `f16` and `f64`, and the value that rounds toward zero.
const HALF_ROUNDING: HwReg = HwReg { id: HwReg::MODE, offset: 2, width: 2 };
const TOWARD_ZERO: u64 = 3;
/// The priority that a shader that exports must otherwise have on gfx11.5.
pub(crate) const EXPORTING_PRIORITY: u64 = 2;

fn write_m0(value: Operand) -> Inst {
    Inst::new(Isa::S_MOV_B32, &[Reg::M0.into(), value])
}

fn round_halves(rounding: u64) -> Inst {
    Inst::new(Isa::S_SETREG_IMM32_B32, &[Operand::Imm(rounding), Operand::Imm(HALF_ROUNDING.pack().into())])
}

/// On gfx11.5 a wave must let other waves' exports go ahead once it has made its own.
fn yield_to_exports() -> [Inst; 5] {
    let with = |opcode, value| Inst::new(opcode, &[Operand::Imm(value)]);
    let wait = Inst::new(Isa::S_WAITCNT_EXPCNT, &[Reg::NULL.into(), Operand::Imm(0)]);
    [
        with(Isa::S_SETPRIO, 0),
        wait,
        with(Isa::S_NOP, 0),
        with(Isa::S_NOP, 0),
        with(Isa::S_SETPRIO, EXPORTING_PRIORITY),
    ]
}

impl Writer<'_> {
    /// Appends an export, or an instruction that needs a value in M0.
    pub(super) fn with_state(&mut self, mut inst: Inst, m0: Option<Operand>) {
        let bounds_lds = m0.is_some() && self.reads_lds_bound;
        let truncates =
            matches!(inst.opcode, Isa::V_INTERP_P1LL_F16 | Isa::V_INTERP_P1LV_F16 | Isa::V_INTERP_P2_F16);
        let yields =
            inst.info().format == Format::Export && self.target.has(Features::EXPORT_PRIORITY_HAZARD);
        let lds_bound = write_m0(Operand::Imm(u32::MAX.into()));
        if bounds_lds {
            self.code.retract(&[lds_bound]);
        }
        if yields {
            self.code.retract(&yield_to_exports());
        }
        if truncates && !self.code.retract(&[round_halves(0)]) {
            self.code.push(round_halves(TOWARD_ZERO));
        }
        if let Some(value) = m0.filter(|&value| !self.m0_holds(value)) {
            self.code.push(write_m0(value));
        }
        isa::shrink(self.target, &mut inst);
        self.code.push(inst);
        let yielding = yields.then(yield_to_exports).into_iter().flatten();
        let after = truncates
            .then(|| round_halves(0))
            .into_iter()
            .chain(yielding)
            .chain(bounds_lds.then_some(lds_bound));
        after.for_each(|inst| self.code.push(inst));
    }

    fn m0_holds(&self, value: Operand) -> bool {
        let disturbs = |inst: &&Inst| {
            let mut written = inst.defs().iter().filter_map(|def| def.reg());
            written.any(|reg| reg == Reg::M0 || value.reg().is_some_and(|source| source.overlaps(reg)))
                || inst.info().has(Flags::CALL)
                || matches!(
                    inst.opcode,
                    Isa::S_SET_GPR_IDX_ON | Isa::S_SET_GPR_IDX_IDX | Isa::S_SET_GPR_IDX_MODE
                )
        };
        self.code.last_block().iter().rev().take(M0_REACH).find(disturbs) == Some(&write_m0(value))
    }
}
