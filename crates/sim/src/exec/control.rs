//! Branches, calls, barriers, messages and the hardware registers.

use wavelift_isa::{Flags, HwReg, Inst, Kind, Opcode, Operand, Reg, Role};

use super::{Machine, register};
use crate::error::{Checked, FaultKind};
use crate::float::Mode;
use crate::memory::{IMAGE_BASE, PRIVATE_APERTURE, SHARED_APERTURE};
use crate::shader::Message;
use crate::value::{Value, sign_extend};
use crate::wave::Wave;

/// Carries out one of these operations. The program counter has already moved on.
pub(crate) type Control = fn(&Machine<'_>, &mut Wave, &Inst) -> Checked;

/// The message that gives a wave's VGPRs back before it ends.
pub(crate) const DEALLOCATE_VGPRS: u64 = 3;
const GET_REAL_TIME: u64 = 0x83;
const DEBUG_TRAP: u64 = 3;
/// The id of the barrier that all the waves of a workgroup share.
const WORKGROUP_BARRIER: i64 = -1;

pub(super) fn find(opcode: Opcode) -> Option<Control> {
    use Opcode::*;
    Some(match opcode {
        S_BRANCH => |_, wave, inst| branch(wave, inst, Value::known(1), true),
        S_CBRANCH_SCC0 => |_, wave, inst| branch(wave, inst, wave.scc, false),
        S_CBRANCH_SCC1 => |_, wave, inst| branch(wave, inst, wave.scc, true),
        S_CBRANCH_VCCZ => |_, wave, inst| branch(wave, inst, wave.mask(Reg::VCC), false),
        S_CBRANCH_VCCNZ => |_, wave, inst| branch(wave, inst, wave.mask(Reg::VCC), true),
        S_CBRANCH_EXECZ => |_, wave, inst| branch(wave, inst, wave.mask(Reg::EXEC), false),
        S_CBRANCH_EXECNZ => |_, wave, inst| branch(wave, inst, wave.mask(Reg::EXEC), true),
        S_GETPC_B64 => |_, wave, inst| give(wave, inst, IMAGE_BASE + wave.pc),
        S_SETPC_B64 => |_, wave, inst| jump(wave, inst),
        S_SWAPPC_B64 | S_CALL_B64 => |_, wave, inst| call(wave, inst),
        S_ENDPGM => |_, wave, _| {
            wave.ended = true;
            Ok(())
        },
        S_TRAP | S_SETHALT | S_SENDMSGHALT => |_, wave, inst| trap(wave, inst),
        S_CODE_END => {
            |_, _, _| Err(FaultKind::IllegalInstruction.because("the wave ran past the end of the code"))
        }
        S_BARRIER => |_, wave, inst| barrier(wave, inst, 1, 1),
        S_BARRIER_SIGNAL => |_, wave, inst| barrier(wave, inst, 1, 0),
        S_BARRIER_WAIT => |_, wave, inst| barrier(wave, inst, 0, 1),
        S_BARRIER_SIGNAL_ISFIRST => |machine, wave, inst| {
            wave.scc = Value::known((wave.barrier_signals >= machine.most_barrier_signals).into());
            barrier(wave, inst, 1, 0)
        },
        S_SENDMSG => |_, wave, inst| {
            let payload = wave.read(Reg::M0, 0).defined().map(|bits| bits as u32);
            wave.messages.push(Message { id: immediate(inst) as u32, payload });
            if immediate(inst) == DEALLOCATE_VGPRS { Ok(()) } else { require_lanes(wave) }
        },
        S_SENDMSG_RTN_B32 | S_SENDMSG_RTN_B64 => |machine, wave, inst| {
            give(wave, inst, if immediate(inst) == GET_REAL_TIME { machine.clock } else { 0 })
        },
        S_MEMTIME | S_MEMREALTIME => |machine, wave, inst| give(wave, inst, machine.clock),
        S_GETREG_B32 => get_register,
        S_SETREG_B32 | S_SETREG_IMM32_B32 => |_, wave, inst| {
            let value = inst.info().position(Role::Src0).or(inst.info().position(Role::Literal));
            let value = value.map_or(Operand::Off, |index| inst.operands[index]);
            set_register(wave, HwReg::unpack(immediate(inst) as u16), wave.operand(value, 0))
        },
        S_ROUND_MODE => |_, wave, inst| set_mode_field(wave, inst, 0),
        S_DENORM_MODE => |_, wave, inst| set_mode_field(wave, inst, 4),
        S_SET_GPR_IDX_ON | S_SET_GPR_IDX_OFF | S_SET_GPR_IDX_IDX | S_SET_GPR_IDX_MODE => |_, wave, inst| {
            set_indexing(wave, inst);
            Ok(())
        },
        S_WAIT_EVENT => |_, wave, _| require_lanes(wave),
        // What these do to timing, the checks of waits and hazards see to.
        S_NOP | S_SLEEP | S_SLEEP_VAR | S_WAKEUP | S_SETPRIO | S_CLAUSE | S_DELAY_ALU | S_VERSION => {
            |_, _, _| Ok(())
        }
        S_INCPERFLEVEL | S_DECPERFLEVEL | S_TTRACEDATA_IMM => |_, _, _| Ok(()),
        S_SET_INST_PREFETCH_DISTANCE | S_ICACHE_INV | S_TTRACEDATA | V_NOP | V_PIPEFLUSH | V_CLREXCP => {
            |_, _, _| Ok(())
        }
        _ if opcode.info().flags.intersects(Flags::WAIT | Flags::CACHE_CONTROL) => |_, _, _| Ok(()),
        _ => return None,
    })
}

/// The 16-bit field of an instruction, or 0.
pub(crate) fn immediate(inst: &Inst) -> u64 {
    let index = inst.info().operands().iter().position(|spec| matches!(spec.kind, Kind::Imm16 | Kind::Label));
    index.and_then(|index| inst.operands[index].imm()).unwrap_or(0) & 0xffff
}

fn require_lanes(wave: &Wave) -> Checked {
    match wave.exec() {
        0 => Err(FaultKind::EmptyExec.because("this takes effect although EXEC is zero")),
        _ => Ok(()),
    }
}

fn give(wave: &mut Wave, inst: &Inst, value: u64) -> Checked {
    wave.write(register(inst, Role::Dst), 0, Value::known(value));
    Ok(())
}

fn branch(wave: &mut Wave, inst: &Inst, condition: Value, taken_if_set: bool) -> Checked {
    let is_set =
        condition.any().defined().ok_or_else(|| FaultKind::Undefined.because("the branch condition"))?;
    if (is_set == 1) == taken_if_set {
        wave.pc = wave.pc.wrapping_add_signed(4 * sign_extend(immediate(inst), 16));
    }
    Ok(())
}

fn jump(wave: &mut Wave, inst: &Inst) -> Checked {
    wave.pc = wave.observe(inst.operand(Role::Src0), 0, "the jump target")?.wrapping_sub(IMAGE_BASE);
    Ok(())
}

fn call(wave: &mut Wave, inst: &Inst) -> Checked {
    require_lanes(wave)?;
    let return_address = IMAGE_BASE + wave.pc;
    if inst.opcode == Opcode::S_CALL_B64 {
        branch(wave, inst, Value::known(1), true)
    } else {
        jump(wave, inst)
    }?;
    give(wave, inst, return_address)
}

fn trap(wave: &Wave, inst: &Inst) -> Checked {
    require_lanes(wave)?;
    match (inst.opcode, immediate(inst)) {
        (Opcode::S_TRAP, DEBUG_TRAP) | (Opcode::S_SETHALT, 0) => Ok(()),
        _ => Err(FaultKind::Trap.because("the kernel stopped itself")),
    }
}

fn barrier(wave: &mut Wave, inst: &Inst, signals: u64, waits: u64) -> Checked {
    require_lanes(wave)?;
    if let Some(&id) = inst.uses().first()
        && sign_extend(wave.observe(id, 0, "the barrier's id")?, 16) != WORKGROUP_BARRIER
    {
        return Err(FaultKind::Unsupported.because("only the workgroup's barrier is modelled"));
    }
    wave.barrier_signals += signals;
    wave.barrier_waits += waits;
    Ok(())
}

fn flat_scratch_half(id: u8) -> Option<Reg> {
    match id {
        HwReg::FLAT_SCRATCH_LO => Some(Reg::FLAT_SCRATCH_LO),
        HwReg::FLAT_SCRATCH_HI => Some(Reg::FLAT_SCRATCH_HI),
        _ => None,
    }
}

fn get_register(machine: &Machine<'_>, wave: &mut Wave, inst: &Inst) -> Checked {
    const SHADER_CYCLES: u8 = 29;
    let field = HwReg::unpack(immediate(inst) as u16);
    let whole = match field.id {
        HwReg::MODE => Value::known(wave.mode.0.into()),
        HwReg::SH_MEM_BASES => Value::known((SHARED_APERTURE | PRIVATE_APERTURE >> 16).into()),
        SHADER_CYCLES => Value::known(machine.clock & 0xffff_ffff),
        // The ids of the hardware and its status bits are all zero.
        id => flat_scratch_half(id).map_or(Value::ZERO, |reg| wave.read(reg, 0)),
    };
    wave.write(register(inst, Role::Dst), 0, whole.field(field.offset.into(), field.width.into()));
    Ok(())
}

fn set_register(wave: &mut Wave, field: HwReg, value: Value) -> Checked {
    let updated = |old: Value| old.with_field(field.offset.into(), field.width.into(), value);
    if let Some(reg) = flat_scratch_half(field.id) {
        wave.write(reg, 0, updated(wave.read(reg, 0)));
    } else if field.id == HwReg::MODE {
        require_lanes(wave)?;
        let mode = updated(Value::known(wave.mode.0.into())).field(0, 32).defined();
        wave.mode = Mode(mode.ok_or_else(|| FaultKind::Undefined.because("the new MODE"))? as u32);
    }
    Ok(())
}

fn set_mode_field(wave: &mut Wave, inst: &Inst, offset: u8) -> Checked {
    set_register(wave, HwReg { id: HwReg::MODE, offset, width: 4 }, Value::known(immediate(inst)))
}

/// M0 holds the index in its low byte, and in bits 12 to 15 which operands it applies to.
fn set_indexing(wave: &mut Wave, inst: &Inst) {
    use Opcode::*;
    let mut m0 = wave.read(Reg::M0, 0);
    if matches!(inst.opcode, S_SET_GPR_IDX_ON | S_SET_GPR_IDX_IDX) {
        m0 = m0.with_field(0, 8, wave.operand(inst.operand(Role::Src0), 0));
    }
    if matches!(inst.opcode, S_SET_GPR_IDX_ON | S_SET_GPR_IDX_MODE) {
        m0 = m0.with_field(12, 4, Value::known(immediate(inst)));
    }
    wave.write(Reg::M0, 0, m0);
    wave.indexing = inst.opcode == S_SET_GPR_IDX_ON || wave.indexing && inst.opcode != S_SET_GPR_IDX_OFF;
}
