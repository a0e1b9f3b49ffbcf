//! Exports, and the interpolation of a pixel shader's attributes.

use std::collections::HashMap;

use wavelift_isa::{
    Attribute, Control, ExportFlags, Fill, Inst, ModifierFlags, Modifiers, Opcode, Reg, Role,
};

use super::control::{self, immediate};
use super::field::{Destination, Source};
use super::{Machine, register};
use crate::error::{Checked, FaultKind};
use crate::float::{Format, Rounding};
use crate::memory::Span;
use crate::shader::Export;
use crate::value::{Value, evaluate, set_bits};
use crate::wave::Wave;

/// For each value of M0, attribute and channel: the first vertex's value and the other two's differences.
pub(crate) type Attributes = HashMap<(u32, u32, u32), [u32; 3]>;

const P0: usize = 0;
const P10: usize = 1;
const P20: usize = 2;

pub(super) fn find(opcode: Opcode) -> Option<control::Control> {
    use Opcode::*;
    Some(match opcode {
        EXP | EXP_ROW => |_, wave, inst| export(wave, inst),
        V_INTERP_MOV_F32 => |machine, wave, inst| {
            let value = parameters(machine, wave, inst)?[(immediate(inst) as usize + 1) % 3];
            set_bits(wave.exec()).for_each(|lane| wave.write(register(inst, Role::Dst), lane, value));
            Ok(())
        },
        V_INTERP_P1_F32 | V_INTERP_P2_F32 | V_INTERP_P1LL_F16 | V_INTERP_P1LV_F16 | V_INTERP_P2_F16 => {
            from_lds
        }
        V_INTERP_P10_F32 | V_INTERP_P10_F16_F32 | V_INTERP_P10_RTZ_F16_F32 => from_quad::<P10>,
        V_INTERP_P2_F32_INREG | V_INTERP_P2_F16_F32 | V_INTERP_P2_RTZ_F16_F32 => from_quad::<P20>,
        LDS_PARAM_LOAD => |machine, wave, inst| {
            let [p0, p10, p20] = parameters(machine, wave, inst)?;
            fill_quads(wave, inst, [p0, p10, p20, Value::ZERO]);
            Ok(())
        },
        LDS_DIRECT_LOAD => load_direct,
        _ => return None,
    })
}

fn export(wave: &mut Wave, inst: &Inst) -> Checked {
    let flags =
        if let Control::Export(flags) = inst.modifiers.control { flags } else { ExportFlags::empty() };
    // A wave whose pixels are all dead must still say that it is done.
    if wave.exec() == 0 && !flags.contains(ExportFlags::DONE) {
        return Err(FaultKind::EmptyExec.because("an export with no lane can lock the GPU up"));
    }
    let row = (inst.opcode == Opcode::EXP_ROW).then(|| wave.observe(Reg::M0, 0, "the row")).transpose()?;
    let channels = [Role::Data, Role::Data1, Role::Data2, Role::Data3].map(|role| {
        let reg = inst.operand(role).reg()?;
        let value = |lane| wave.read(reg, lane).defined().filter(|_| wave.exec() >> lane & 1 == 1);
        Some((0..wave.lanes).map(|lane| value(lane).map(|bits| bits as u32)).collect())
    });
    let (target, row) = (immediate(inst) as u32, row.map(|row| row as u32));
    wave.exports.push(Export { target, lanes: wave.exec(), flags, row, channels });
    Ok(())
}

fn attribute(inst: &Inst) -> Attribute {
    Attribute::unpack(inst.operand(Role::Immediate).imm().unwrap_or(0) as u16)
}

fn parameters(machine: &Machine<'_>, wave: &Wave, inst: &Inst) -> Checked<[Value; 3]> {
    let primitives = wave.observe(Reg::M0, 0, "the primitive mask")? as u32;
    let Attribute { index, channel, .. } = attribute(inst);
    let given = machine.attributes.get(&(primitives, index.into(), channel.into()));
    Ok(given.map_or([Value::UNDEFINED.field(0, 32); 3], |words| words.map(|word| Value::known(word.into()))))
}

/// Writes every lane of each quad that has an active one.
fn fill_quads(wave: &mut Wave, inst: &Inst, values: [Value; 4]) {
    let exec = wave.exec();
    for lane in (0..wave.lanes).filter(|lane| exec >> (lane & !3) & 15 != 0) {
        wave.write(register(inst, Role::Dst), lane, values[lane % 4]);
    }
}

/// M0 holds an address, and above it a type: bits 16 and 17 give its size and bit 18 its sign.
fn load_direct(machine: &Machine<'_>, wave: &mut Wave, inst: &Inst) -> Checked {
    let m0 = wave.observe(Reg::M0, 0, "the LDS address")?;
    let span = Span { start: m0 & 0xffff, length: 1 << (m0 >> 16 & 3).min(2) };
    span.check(machine.lds.size(), false, "the LDS")?;
    let value = machine.lds.read(span.start, span.length);
    fill_quads(wave, inst, [if m0 >> 18 & 1 == 1 { value.sign_extended(8 * span.length) } else { value }; 4]);
    Ok(())
}

/// A float, with the format of its bits.
type Term = (Value, Format);

fn format_of(inst: &Inst, operand: usize) -> Format {
    if inst.info().operands()[operand].ty.is_16_bit() { Format::F16 } else { Format::F32 }
}

/// Use number `index` of `inst` in a lane. A 16-bit one is read from the high half if `high`.
fn source(wave: &Wave, inst: &Inst, index: usize, high: bool, lane: usize) -> Term {
    let format = format_of(inst, 1 + index);
    let mut source =
        Source::new(inst.uses()[index], if high && format == Format::F16 { 16 } else { 0 }, format.width());
    let sign_if = |mask: u8| u64::from(mask >> index & 1) * format.sign_bit();
    (source.cleared, source.flipped) = (sign_if(inst.modifiers.abs), sign_if(inst.modifiers.neg));
    (source.read(wave, lane), format)
}

/// Before gfx11 each step reads its parameters from the LDS.
fn from_lds(machine: &Machine<'_>, wave: &mut Wave, inst: &Inst) -> Checked {
    use Opcode::*;
    let (words, high) = (parameters(machine, wave, inst)?, attribute(inst).high);
    let is_half = !matches!(inst.opcode, V_INTERP_P1_F32 | V_INTERP_P2_F32);
    if is_half && wave.mode.rounding(Format::F16) != Rounding::TowardZero {
        return Err(FaultKind::Hazard.because("16-bit interpolation needs MODE to round toward zero"));
    }
    let parameter = |which: usize| match is_half {
        true => (words[which].field(if high { 16 } else { 0 }, 16), Format::F16),
        false => (words[which], Format::F32),
    };
    let slope = parameter(if matches!(inst.opcode, V_INTERP_P2_F32 | V_INTERP_P2_F16) { P20 } else { P10 });
    multiply_add(machine, wave, inst, |wave, lane| {
        let addend = if inst.uses().len() > 2 { source(wave, inst, 2, high, lane) } else { parameter(P0) };
        [slope, source(wave, inst, 0, false, lane), addend]
    });
    Ok(())
}

/// From gfx11 on the parameters lie in the first three lanes of each quad, active or not.
fn from_quad<const SLOPE: usize>(machine: &Machine<'_>, wave: &mut Wave, inst: &Inst) -> Checked {
    multiply_add(machine, wave, inst, |wave, lane| {
        let read =
            |index: usize, lane| source(wave, inst, index, inst.modifiers.op_sel >> index & 1 == 1, lane);
        [read(0, lane & !3 | SLOPE), read(1, lane), read(2, if SLOPE == P10 { lane & !3 | P0 } else { lane })]
    });
    Ok(())
}

fn multiply_add(
    machine: &Machine<'_>,
    wave: &mut Wave,
    inst: &Inst,
    terms: impl Fn(&Wave, usize) -> [Term; 3],
) {
    let (format, mode) = (format_of(inst, 0), wave.mode);
    let truncates = inst.info().name.contains("_RTZ_");
    let compute = |lane| {
        let terms = terms(wave, lane);
        let result = evaluate(terms.map(|(value, _)| value), format.width(), |bits| {
            let [a, b, c] = std::array::from_fn(|index| mode.read(terms[index].1, bits[index]));
            let sum = format.fma(a, b, c);
            let sum = if inst.modifiers.has(ModifierFlags::CLAMP) { sum.clamp(0.0, 1.0) } else { sum };
            (
                if truncates {
                    format.round(sum, Rounding::TowardZero, false)
                } else {
                    mode.write(format, sum)
                },
                false,
            )
        });
        (lane, result.0)
    };
    let results: Vec<_> = set_bits(wave.exec()).map(compute).collect();
    let offset = if inst.modifiers.op_sel & Modifiers::OP_SEL_DST == 0 { 0 } else { 32 - format.width() };
    let fill = if machine.target.zeroes_high_half(inst.opcode) { Fill::Zero } else { Fill::Preserve };
    let destination = Destination::new(register(inst, Role::Dst), offset, format.width(), fill);
    results.into_iter().for_each(|(lane, value)| destination.write(wave, lane, value));
}
