//! Matrix products, against the published register layouts.

use half::f16;
use wavelift_isa::Opcode::*;
use wavelift_isa::{Opcode, Reg, Role};

use crate::support::*;

fn a(block: u32, row: u32, k: u32) -> i32 {
    (3 * row + 5 * k + block) as i32 % 7 - 3
}

fn b(block: u32, column: u32, k: u32) -> i32 {
    (column * column + 3 * k + 2 * block) as i32 % 11 - 5
}

/// One operation, and where a lane's item lies in the matrices.
struct Layout {
    name: &'static str,
    opcode: Opcode,
    depth: u32,
    /// The width of an input and the encoding of a small integer in it, and the same for a result.
    input: (u32, fn(i32) -> u64),
    output: (u32, fn(i32) -> u64),
    /// From a lane and an item: the block, the row of A or column of B, and k.
    factor: fn(u32, u32) -> [u32; 3],
    /// From a lane and an item: the block, the row and the column.
    result: fn(u32, u32) -> [u32; 3],
}

const F16: (u32, fn(i32) -> u64) = (16, |value| f16::from_f32(value as f32).to_bits().into());
const F32: (u32, fn(i32) -> u64) = (32, |value| (value as f32).to_bits().into());
const F64: (u32, fn(i32) -> u64) = (64, |value| f64::from(value).to_bits());
const I8: (u32, fn(i32) -> u64) = (8, |value| (value as u8).into());
const I32: (u32, fn(i32) -> u64) = (32, |value| (value as u32).into());

#[rustfmt::skip]
const LAYOUTS: &[Layout] = &[
    Layout { name: "gfx1100", opcode: V_WMMA_F32_16X16X16_F16, depth: 16, input: F16, output: F32,
        factor: |lane, item| [0, lane % 16, item],
        result: |lane, item| [0, 2 * item + lane / 16, lane % 16] },
    Layout { name: "gfx1100:64", opcode: V_WMMA_F32_16X16X16_F16, depth: 16, input: F16, output: F32,
        factor: |lane, item| [0, lane % 16, item],
        result: |lane, item| [0, 4 * item + lane / 16, lane % 16] },
    Layout { name: "gfx1200", opcode: V_WMMA_F16_16X16X16_F16, depth: 16, input: F16, output: F16,
        factor: |lane, item| [0, lane % 16, item / 4 * 8 + lane / 16 * 4 + item % 4],
        result: |lane, item| [0, lane / 16 * 8 + item, lane % 16] },
    Layout { name: "gfx908", opcode: V_MFMA_F32_32X32X8_F16, depth: 8, input: F16, output: F32,
        factor: |lane, item| [0, lane % 32, lane / 32 * 4 + item],
        result: |lane, item| [0, item / 4 * 8 + lane / 32 * 4 + item % 4, lane % 32] },
    Layout { name: "gfx90a", opcode: V_MFMA_F32_4X4X1_16B_F32, depth: 1, input: F32, output: F32,
        factor: |lane, _| [lane / 4, lane % 4, 0], result: |lane, item| [lane / 4, item, lane % 4] },
    Layout { name: "gfx90a", opcode: V_MFMA_F64_16X16X4_F64, depth: 4, input: F64, output: F64,
        factor: |lane, _| [0, lane % 16, lane / 16],
        result: |lane, item| [0, 4 * item + lane / 16, lane % 16] },
    Layout { name: "gfx942", opcode: V_MFMA_I32_16X16X4_4B_I8, depth: 4, input: I8, output: I32,
        factor: |lane, item| [lane / 16, lane % 16, item],
        result: |lane, item| [item / 4, lane / 16 * 4 + item % 4, lane % 16] },
];

/// One dword of a lane's items.
fn packed((width, encode): (u32, fn(i32) -> u64), dword: u32, item: impl Fn(u32) -> i32) -> u32 {
    let first = 32 * dword / width;
    let bits: u64 =
        (0..32u32.div_ceil(width)).map(|index| encode(item(first + index)) << (index * width)).sum();
    (bits >> (32 * dword % width)) as u32
}

#[test]
fn products_follow_the_layouts() {
    for layout in LAYOUTS {
        let mut test = Test::on(layout.name);
        let (inst, lanes) = (with_registers(layout.opcode, &test.target), test.target.lanes());
        let reg = |role| inst.operand(role).reg().unwrap();
        let dwords = |reg: Reg| (0..reg.dwords()).map(move |dword| (u32::from(dword), reg.part(dword, 1)));
        for (first_row, role, matrix) in [(0, Role::Src0, a as fn(_, _, _) -> _), (8, Role::Src1, b)] {
            for (dword, part) in dwords(reg(role)) {
                for lane in 0..lanes {
                    let element = |item| {
                        let [block, line, k] = (layout.factor)(lane, item);
                        matrix(block, line, k)
                    };
                    test.buffer[(64 * (first_row + dword) + lane) as usize] =
                        packed(layout.input, dword, element);
                }
                test = test.then([load(part, (first_row + dword) as i32)]);
            }
        }
        for (dword, part) in dwords(reg(Role::Src2)) {
            let copy = inst!(if part.is_agpr() { V_ACCVGPR_WRITE_B32 } else { V_MOV_B32 }, part, v(3));
            test = test.then([mov(v(3), packed(layout.output, dword, |_| 100))]).settle().then([copy]);
        }
        for (dword, got) in (0..).zip(test.settle().then([inst]).dwords(reg(Role::Dst))) {
            let expected = (0..lanes).map(|lane| {
                packed(layout.output, dword, |item| {
                    let [block, row, column] = (layout.result)(lane, item);
                    100 + (0..layout.depth).map(|k| a(block, row, k) * b(block, column, k)).sum::<i32>()
                })
            });
            assert_eq!(
                got,
                expected.collect::<Vec<_>>(),
                "{} on {}, dword {dword}",
                layout.opcode,
                layout.name
            );
        }
    }
}
