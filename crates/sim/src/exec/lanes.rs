//! Operations that move data between lanes or registers without computing.

use wavelift_isa::{Control, Dpp, Features, Fill, Inst, ModifierFlags, Modifiers, Opcode, Reg, Role, Target};

use super::field::{Destination, Source};
use super::register;
use crate::value::{Value, set_bits};
use crate::wave::{MAX_LANES, Wave};

/// Carries out one of these operations.
pub(crate) type Exchange = fn(&mut Wave, &Inst, &Target);

/// Where a lane's value comes from.
pub(super) enum Fetch {
    Lane(usize),
    Zero,
    /// The lane is not written.
    Skip,
}

/// The source of a lane's first operand.
#[inline]
pub(super) fn dpp_fetch(modifiers: &Modifiers, lane: usize, exec: u64, lanes: usize) -> Fetch {
    let readable = |from: &usize| exec >> from & 1 == 1 || modifiers.has(ModifierFlags::FETCH_INACTIVE);
    match modifiers.control {
        Control::Dpp16 { row_mask, bank_mask, .. }
            if row_mask >> (lane / 16) & bank_mask >> (lane / 4 % 4) & 1 == 0 =>
        {
            Fetch::Skip
        }
        Control::Dpp16 { lanes: pattern, .. } => match dpp_source(pattern, lane, lanes).filter(readable) {
            Some(from) => Fetch::Lane(from),
            None if modifiers.has(ModifierFlags::BOUND_CTRL) => Fetch::Zero,
            None => Fetch::Skip,
        },
        Control::Dpp8([low, middle, high]) => {
            let selects = u32::from_le_bytes([low, middle, high, 0]) as usize;
            Some(lane & !7 | selects >> (3 * (lane % 8)) & 7)
                .filter(readable)
                .map_or(Fetch::Zero, Fetch::Lane)
        }
        _ => Fetch::Lane(lane),
    }
}

fn dpp_source(pattern: Dpp, lane: usize, lanes: usize) -> Option<usize> {
    let (row, column) = (lane & !15, lane % 16);
    let in_row = |column: usize| (column < 16).then(|| row + column);
    match pattern {
        Dpp::QuadPerm(selects) => Some(in_quad(selects.into(), lane)),
        Dpp::RowShl(by) => in_row(column + usize::from(by)),
        Dpp::RowShr(by) => in_row(column.wrapping_sub(by.into())),
        Dpp::RowRor(by) => in_row(column.wrapping_sub(by.into()) % 16),
        Dpp::WaveShl => Some(lane + 1).filter(|&from| from < lanes),
        Dpp::WaveRol => Some((lane + 1) % lanes),
        Dpp::WaveShr => lane.checked_sub(1),
        Dpp::WaveRor => Some((lane + lanes - 1) % lanes),
        Dpp::RowMirror => Some(lane ^ 15),
        Dpp::RowHalfMirror => Some(lane ^ 7),
        Dpp::RowBcast15 => row.checked_sub(1),
        Dpp::RowBcast31 => (lane >= 32).then_some(31),
        Dpp::RowShare(column) => in_row(column.into()),
        Dpp::RowXmask(mask) => in_row(column ^ usize::from(mask)),
    }
}

fn in_quad(selects: usize, lane: usize) -> usize {
    lane & !3 | selects >> (2 * (lane % 4)) & 3
}

pub(super) fn find(opcode: Opcode) -> Option<Exchange> {
    use Opcode::*;
    Some(match opcode {
        V_READFIRSTLANE_B32 => |wave, inst, _| read_lane(wave, inst, set_bits(wave.exec()).next()),
        V_READLANE_B32 => |wave, inst, _| read_lane(wave, inst, chosen_lane(wave, inst)),
        V_WRITELANE_B32 => |wave, inst, _| write_lane(wave, inst),
        V_SWAP_B32 | V_SWAPREL_B32 => |wave, inst, _| swap(wave, inst, 32),
        V_SWAP_B16 => |wave, inst, _| swap(wave, inst, 16),
        V_PERMLANE16_SWAP_B32 => |wave, inst, _| swap_rows(wave, inst, 16),
        V_PERMLANE32_SWAP_B32 => |wave, inst, _| swap_rows(wave, inst, 32),
        V_PERMLANE16_B32 | V_PERMLANE16_VAR_B32 => |wave, inst, _| permute_rows(wave, inst, 0),
        V_PERMLANEX16_B32 | V_PERMLANEX16_VAR_B32 => |wave, inst, _| permute_rows(wave, inst, 16),
        V_PERMLANE64_B32 => |wave, inst, _| {
            let other_half =
                |wave: &Wave, lane| if wave.lanes == 64 { Fetch::Lane(lane ^ 32) } else { Fetch::Skip };
            gather(wave, inst, Role::Src0, |wave, lane| Some(other_half(wave, lane)));
        },
        DS_SWIZZLE_B32 => |wave, inst, _| {
            let pattern = inst.modifiers.offset as usize;
            gather(wave, inst, Role::Address, |wave, lane| Some(if_active(wave, swizzled(pattern, lane))));
        },
        DS_BPERMUTE_B32 | DS_BPERMUTE_FI_B32 => |wave, inst, target| {
            gather(wave, inst, Role::Data, |wave, lane| {
                let from = addressed_lane(wave, inst, target, lane)?;
                Some(if inst.opcode == DS_BPERMUTE_FI_B32 {
                    Fetch::Lane(from)
                } else {
                    if_active(wave, from)
                })
            });
        },
        DS_PERMUTE_B32 => scatter,
        _ => return None,
    })
}

/// The lane that the second source selects, unless that is undefined.
fn chosen_lane(wave: &Wave, inst: &Inst) -> Option<usize> {
    wave.operand(inst.operand(Role::Src1), 0).field(0, wave.lanes.ilog2()).defined().map(|lane| lane as usize)
}

fn read_lane(wave: &mut Wave, inst: &Inst, lane: Option<usize>) {
    let value = lane.map_or(Value::UNDEFINED, |lane| wave.operand(inst.operand(Role::Src0), lane));
    wave.write(register(inst, Role::Dst), 0, value);
}

fn write_lane(wave: &mut Wave, inst: &Inst) {
    let destination = register(inst, Role::Dst);
    match chosen_lane(wave, inst) {
        Some(lane) => wave.write(destination, lane, wave.operand(inst.operand(Role::Src0), 0)),
        None => (0..wave.lanes).for_each(|lane| wave.write(destination, lane, Value::UNDEFINED)),
    }
}

fn swap(wave: &mut Wave, inst: &Inst, width: u32) {
    let [first, second] = [(Role::Dst, Modifiers::OP_SEL_DST), (Role::Src0, 1)].map(|(role, high)| {
        let (reg, offset) =
            (register(inst, role), if inst.modifiers.op_sel & high == 0 { 0 } else { 32 - width });
        (Source::new(reg.into(), offset, width), Destination::new(reg, offset, width, Fill::Preserve))
    });
    for lane in set_bits(wave.exec()) {
        let values = [first.0.read(wave, lane), second.0.read(wave, lane)];
        first.1.write(wave, lane, values[1]);
        second.1.write(wave, lane, values[0]);
    }
}

/// Exchanges the odd groups of `size` lanes of one register with the even groups of another.
fn swap_rows(wave: &mut Wave, inst: &Inst, size: usize) {
    let (first, second, exec) = (register(inst, Role::Dst), register(inst, Role::Src0), wave.exec());
    for low in (0..wave.lanes).filter(|lane| lane & size == 0) {
        let moves =
            [(first, low + size, wave.read(second, low)), (second, low, wave.read(first, low + size))];
        for (reg, lane, value) in moves.into_iter().filter(|&(_, lane, _)| exec >> lane & 1 == 1) {
            wave.write(reg, lane, value);
        }
    }
}

/// Each lane reads a chosen lane of its own row of 16, or with `across` of the neighbouring row.
fn permute_rows(wave: &mut Wave, inst: &Inst, across: usize) {
    let [fetch_inactive, bound_ctrl] = [1, 2].map(|bit| inst.modifiers.op_sel & bit != 0);
    gather(wave, inst, Role::Src0, |wave, lane| {
        let mut selects = wave.operand(inst.operand(Role::Src1), lane);
        if !inst.operand(Role::Src2).is_off() {
            selects = selects.with_field(32, 32, wave.operand(inst.operand(Role::Src2), lane));
            selects = selects.field(4 * (lane as u32 % 16), 4);
        }
        let from = (lane & !15 ^ across) + selects.field(0, 4).defined()? as usize;
        Some(match if_active(wave, from) {
            _ if fetch_inactive => Fetch::Lane(from),
            Fetch::Zero if !bound_ctrl => Fetch::Skip,
            fetch => fetch,
        })
    });
}

fn if_active(wave: &Wave, lane: usize) -> Fetch {
    if wave.exec() >> lane & 1 == 1 { Fetch::Lane(lane) } else { Fetch::Zero }
}

/// Gives each active lane the `source` operand of another. `choose` gives `None` if the choice is undefined.
fn gather(wave: &mut Wave, inst: &Inst, source: Role, choose: impl Fn(&Wave, usize) -> Option<Fetch>) {
    let (source, destination) = (register(inst, source), register(inst, Role::Dst));
    let mut values = [Value::ZERO; MAX_LANES];
    for lane in set_bits(wave.exec()) {
        values[lane] = match choose(wave, lane) {
            Some(Fetch::Lane(from)) => wave.read(source, from),
            Some(Fetch::Zero) => Value::ZERO,
            Some(Fetch::Skip) => wave.read(destination, lane),
            None => Value::UNDEFINED,
        };
    }
    write_active(wave, destination, &values);
}

/// Each active lane sends its data to another. The highest sender wins, and a lane with none gets zero.
fn scatter(wave: &mut Wave, inst: &Inst, target: &Target) {
    let mut values = [Value::ZERO; MAX_LANES];
    for lane in set_bits(wave.exec()) {
        match addressed_lane(wave, inst, target, lane) {
            Some(to) => values[to] = wave.operand(inst.operand(Role::Data), lane),
            None => values = [Value::UNDEFINED; MAX_LANES],
        }
    }
    write_active(wave, register(inst, Role::Dst), &values);
}

fn write_active(wave: &mut Wave, destination: Reg, values: &[Value; MAX_LANES]) {
    set_bits(wave.exec()).for_each(|lane| wave.write(destination, lane, values[lane]));
}

/// The lane that a permute's byte address names. On gfx10 and gfx11 each half of a wave keeps to itself.
fn addressed_lane(wave: &Wave, inst: &Inst, target: &Target, lane: usize) -> Option<usize> {
    let reach = if target.has(Features::generations(10, 11)) { 32 } else { wave.lanes };
    let address = wave.operand(inst.operand(Role::Address), lane).field(0, reach.ilog2() + 2).defined()?;
    Some(lane / reach * reach + (address as usize + inst.modifiers.offset as usize) / 4 % reach)
}

fn swizzled(pattern: usize, lane: usize) -> usize {
    let [low, middle, high] = [0, 5, 10].map(|at| pattern >> at & 31);
    let within_half = match pattern {
        0xe000.. => usize::from((lane as u8).reverse_bits() >> 3) >> low.count_ones() | lane & low,
        0xc000.. => lane & low | if high & 1 == 0 { lane + middle } else { lane.wrapping_sub(middle) } & !low,
        0x8000.. => in_quad(pattern, lane),
        _ => (lane & low | middle) ^ high,
    };
    lane & 32 | within_half & 31
}
