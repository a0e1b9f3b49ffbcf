//! Integer and bit operations.

use super::{Inputs, Operation, float, int};
use crate::name::Number;
use crate::value::low_mask;

pub(super) fn find(stem: &str) -> Option<Operation> {
    moves(stem).or_else(|| arithmetic(stem)).or_else(|| logic(stem)).or_else(|| fields(stem))
}

fn moves(stem: &str) -> Option<Operation> {
    Some(match stem {
        "MOV" | "MOVK" | "SEXT" | "MOVRELS" | "MOVRELD" | "MOVRELSD" | "MOVRELSD_2" => int(|x| x.a()),
        "ACCVGPR_READ" | "ACCVGPR_WRITE" | "ACCVGPR_MOV" => int(|x| x.a()),
        // These go by way of a float because that saturates.
        "CVT" | "CVT_PK" | "SAT_PK" => float(|x| x.x()),
        "ASHR_PK" => float(|x| (x.a() >> (x.b() & 31)) as f64),
        "CSELECT" | "CMOV" | "CMOVK" => int(|x| if x.flag { x.a() } else { x.b() }),
        "CNDMASK" => int(|x| if x.flag { x.b() } else { x.a() }),
        "PACK_LL" => int(|x| pack(x, 0, 0)),
        "PACK_LH" => int(|x| pack(x, 0, 16)),
        "PACK_HL" => int(|x| pack(x, 16, 0)),
        "PACK_HH" => int(|x| pack(x, 16, 16)),
        _ => return None,
    })
}

fn arithmetic(stem: &str) -> Option<Operation> {
    // Carry, borrow and signed overflow all say that the exact result does not fit.
    let carrying = |formula| int(formula).flagging(|x, exact| x.op.result.saturate(exact) != exact);
    Some(match stem {
        "ADD" | "ADD_NC" | "ADD_CO" | "ADDK" => carrying(|x| x.a() + x.b()),
        "SUB" | "SUB_NC" | "SUB_CO" => carrying(|x| x.a() - x.b()),
        "SUBREV_NC" | "SUBREV_CO" => carrying(|x| x.b() - x.a()),
        "ADDC" | "ADD_CO_CI" => carrying(|x| x.a() + x.b() + i128::from(x.flag)),
        "SUBB" | "SUB_CO_CI" => carrying(|x| x.a() - x.b() - i128::from(x.flag)),
        "SUBREV_CO_CI" => carrying(|x| x.b() - x.a() - i128::from(x.flag)),
        "LSHL1_ADD" => carrying(|x| 2 * x.a() + x.b()),
        "LSHL2_ADD" => carrying(|x| 4 * x.a() + x.b()),
        "LSHL3_ADD" => carrying(|x| 8 * x.a() + x.b()),
        "LSHL4_ADD" => carrying(|x| 16 * x.a() + x.b()),
        "ADD3" => int(|x| x.a() + x.b() + x.c()),
        "XAD" => int(|x| (x.a() ^ x.b()) + x.c()),
        "LSHL_ADD" => int(|x| (x.a() << (x.b() & if x.width() == 64 { 7 } else { 31 })) + x.c()),
        "ADD_LSHL" => int(|x| (x.a() + x.b()) << amount(x, 2)),
        "MUL" | "MUL_LO" | "MULK" => int(|x| x.a().wrapping_mul(x.b())),
        "MUL_HI" => int(|x| (x.a() * x.b()) >> 32),
        "MAD" | "MAD_LEGACY" => int(|x| x.a() * x.b() + x.c()).flagging(|_, exact| exact >> 64 & 1 == 1),
        "ABS" => int(|x| x.a().abs()),
        "ABSDIFF" => int(|x| ((x.a() - x.b()) as i32).wrapping_abs().into()),
        "MIN" => int(|x| x.a().min(x.b())).flagging(|x, _| x.a() < x.b()),
        "MAX" => int(|x| x.a().max(x.b())).flagging(|x, _| x.a() > x.b()),
        "MIN3" => int(|x| x.a().min(x.b()).min(x.c())),
        "MAX3" => int(|x| x.a().max(x.b()).max(x.c())),
        "MED3" => int(|x| x.c().clamp(x.a().min(x.b()), x.a().max(x.b()))),
        "MINMAX" => int(|x| x.a().min(x.b()).max(x.c())),
        "MAXMIN" => int(|x| x.a().max(x.b()).min(x.c())),
        "SAD" | "QSAD_PK" => int(|x| differences(x, false) + addend(x)),
        "MSAD" | "MQSAD" | "MQSAD_PK" => int(|x| differences(x, true) + addend(x)),
        "SAD_HI" => int(|x| (differences(x, false) << 16) + addend(x)),
        "LERP" => int(|x| {
            bytewise(|i| (x.bits.map(|bits| byte(bits, i))).into(), |(a, b, c)| (a + b + (c & 1)) / 2)
        }),
        "DOT2" | "DOT4" | "DOT8" | "DOT2C" | "DOT4C" | "DOT8C" => int(|x| x.dot_product() as i128 + x.c()),
        "PRNG" => int(|x| x.a() << 1 ^ if x.a() >> 31 == 1 { 197 } else { 0 }),
        _ => return None,
    })
}

fn logic(stem: &str) -> Option<Operation> {
    Some(int(match stem {
        "NOT" => |x| !x.a(),
        "AND" => |x| x.a() & x.b(),
        "OR" => |x| x.a() | x.b(),
        "XOR" => |x| x.a() ^ x.b(),
        "NAND" => |x| !(x.a() & x.b()),
        "NOR" => |x| !(x.a() | x.b()),
        "XNOR" => |x| !(x.a() ^ x.b()),
        "AND_NOT0" => |x| !x.a() & x.b(),
        "AND_NOT1" => |x| x.a() & !x.b(),
        "OR_NOT0" => |x| !x.a() | x.b(),
        "OR_NOT1" => |x| x.a() | !x.b(),
        "OR3" => |x| x.a() | x.b() | x.c(),
        "XOR3" => |x| x.a() ^ x.b() ^ x.c(),
        "AND_OR" => |x| x.a() & x.b() | x.c(),
        "BFI" => |x| x.a() & x.b() | !x.a() & x.c(),
        "BITOP3" => truth_table,
        // The name's type decides whether a right shift brings in the sign.
        "LSHL" => |x| x.a() << amount(x, 1),
        "LSHR" | "ASHR" => |x| x.a() >> amount(x, 1),
        "LSHLREV" => |x| x.b() << amount(x, 0),
        "LSHRREV" | "ASHRREV" => |x| x.b() >> amount(x, 0),
        "LSHL_OR" => |x| x.a() << amount(x, 1) | x.c(),
        "ALIGNBIT" => |x| (x.a() << 32 | x.b()) >> amount(x, 2),
        "ALIGNBYTE" => |x| (x.a() << 32 | x.b()) >> (8 * (x.c() & 3)),
        _ => return None,
    }))
}

fn fields(stem: &str) -> Option<Operation> {
    Some(int(match stem {
        "BFE" => |x| extract(x, amount(x, 1), amount(x, 2)),
        "BFE_SCALAR" => |x| extract(x, amount(x, 1), x.bits[1] as u32 >> 16 & 0x7f),
        "BFM" => |x| i128::from(low_mask(amount(x, 0))) << amount(x, 1),
        "BITSET0" => |x| x.b() & !(1 << amount(x, 0)),
        "BITSET1" => |x| x.b() | 1 << amount(x, 0),
        "BREV" | "BFREV" => |x| (x.bits[0].reverse_bits() >> (64 - x.width())).into(),
        "BCNT0" => |x| (x.width() - x.bits[0].count_ones()).into(),
        "BCNT1" => |x| x.bits[0].count_ones().into(),
        "BCNT" => |x| i128::from(x.bits[0].count_ones()) + x.b(),
        "MBCNT_LO" => |x| i128::from((x.bits[0] & low_mask(x.lane as u32)).count_ones()) + x.b(),
        "MBCNT_HI" => |x| i128::from((x.bits[0] & low_mask(x.lane as u32) >> 32).count_ones()) + x.b(),
        "CTZ" => |x| lowest_bit(x.bits[0]),
        "FF0" => |x| lowest_bit(!x.bits[0] & low_mask(x.width())),
        "CLZ" => |x| highest_bit(x, x.bits[0]),
        "CLS" => |x| highest_bit(x, (x.a() ^ x.a() >> 64) as u64),
        "WQM" => |x| quads(x).map(|quad| 15 << (4 * quad)).sum(),
        "QUADMASK" => |x| quads(x).map(|quad| 1 << quad).sum(),
        "BITREPLICATE" => |x| (0..32).map(|bit| ((x.a() >> bit & 1) * 3) << (2 * bit)).sum(),
        "PERM" => {
            |x| bytewise(|i| byte(x.bits[2], i), |selector| permuted(x.bits[0] << 32 | x.bits[1], selector))
        }
        _ => return None,
    }))
}

/// A source as a shift amount or bit position within the result.
fn amount(x: &Inputs<'_>, index: usize) -> u32 {
    x.bits[index] as u32 & (x.op.result.width() - 1)
}

fn pack(x: &Inputs<'_>, low_from: u32, high_from: u32) -> i128 {
    (x.bits[0] >> low_from & 0xffff | (x.bits[1] >> high_from) << 16).into()
}

fn extract(x: &Inputs<'_>, offset: u32, width: u32) -> i128 {
    let field = Number::Int { width: width.min(64), signed: x.op.result.is_signed() };
    if width == 0 { 0 } else { field.int((x.a() >> offset) as u64) }
}

fn lowest_bit(bits: u64) -> i128 {
    if bits == 0 { -1 } else { bits.trailing_zeros().into() }
}

/// Counted from the top.
fn highest_bit(x: &Inputs<'_>, bits: u64) -> i128 {
    bits.checked_ilog2().map_or(-1, |position| (x.width() - 1 - position).into())
}

/// The groups of four bits in which any is set.
fn quads(x: &Inputs<'_>) -> impl Iterator<Item = u32> {
    (0..16).filter(|quad| x.bits[0] >> (4 * quad) & 15 != 0)
}

fn truth_table(x: &Inputs<'_>) -> i128 {
    let term = |row: u8| {
        (0..3).fold(u64::MAX, |all, i| all & if row & 4 >> i == 0 { !x.bits[i] } else { x.bits[i] })
    };
    (0..8).filter(|row| x.op.truth_table >> row & 1 == 1).map(term).fold(0, |any, term| any | term).into()
}

fn byte(bits: u64, index: u64) -> u64 {
    bits >> (8 * index) & 0xff
}

/// Builds a dword from a function of each byte's inputs.
fn bytewise<T>(inputs: impl Fn(u64) -> T, output: impl Fn(T) -> u64) -> i128 {
    (0..4).map(|i| i128::from(output(inputs(i)) << (8 * i))).sum()
}

fn permuted(bytes: u64, selector: u64) -> u64 {
    match selector {
        0..8 => byte(bytes, selector),
        8..12 => (byte(bytes, 2 * (selector - 8) + 1) >> 7) * 0xff,
        12 => 0,
        _ => 0xff,
    }
}

/// The sum of absolute differences. `masked` leaves out the elements whose reference is zero.
fn differences(x: &Inputs<'_>, masked: bool) -> i128 {
    x.elements()
        .filter(|&(_, reference)| !masked || reference != 0.0)
        .map(|(a, b)| (a - b).abs() as i128)
        .sum()
}

/// The whole third source, which is wider than the elements that the name speaks of.
fn addend(x: &Inputs<'_>) -> i128 {
    x.bits[2].into()
}
