//! The values that ALU operations give.

use proptest::prelude::*;
use wavelift_emit::Denormals;
use wavelift_isa::Opcode::*;
use wavelift_isa::{Control, Fill, Flags, Inst, ModifierFlags, Opcode, Operand, OutputModifier, Reg, Select};

use crate::support::*;

/// The operation on the first of a few processors that has it.
fn prepared(opcode: Opcode) -> (Test, Inst) {
    let names = ["gfx1200", "gfx1100", "gfx950", "gfx900", "gfx600"];
    let mut test = Test::on(names.into_iter().find(|name| target(name).supports(opcode)).unwrap());
    test.block = [1; 3];
    let inst = with_registers(opcode, &test.target);
    (test, inst)
}

/// The result of `inst` in lane 0. A destination that is no source starts out as all ones.
fn apply(mut test: Test, mut inst: Inst, sources: &[u64]) -> u64 {
    let set =
        |reg: Reg, bits: u64| (0..reg.dwords()).map(move |i| mov(reg.part(i, 1), (bits >> (32 * i)) as u32));
    let result = inst.defs().first().and_then(|def| def.reg());
    test = test.then(result.into_iter().flat_map(|reg| set(reg, u64::MAX)));
    for (index, &bits) in (inst.defs().len()..).zip(sources) {
        match inst.operands[index] {
            Operand::Reg(reg) => test = test.then(set(reg, bits)),
            _ => inst.operands[index] = Operand::Imm(bits),
        }
    }
    let dwords = test.settle().then([inst]).dwords(result.unwrap_or(Reg::SCC));
    dwords.iter().rev().fold(0, |bits, lanes| bits << 32 | u64::from(lanes[0]))
}

#[track_caller]
fn assert_gives(rows: &[(Opcode, &[u64], u64)]) {
    for &(opcode, sources, expected) in rows {
        let (test, inst) = prepared(opcode);
        let narrow = inst.info().defs().first().is_some_and(|def| def.ty.is_16_bit());
        let got = apply(test, inst, sources) & if narrow { 0xffff } else { u64::MAX };
        assert_eq!(got, expected, "{opcode} of {sources:x?} gave {got:#x}");
    }
}

const fn f(value: f32) -> u64 {
    value.to_bits() as u64
}

const fn d(value: f64) -> u64 {
    value.to_bits()
}

const fn int(value: i32) -> u64 {
    value as u32 as u64
}

#[test]
fn scalar_operations() {
    assert_gives(&[
        (S_MOVK_I32, &[0x8000], 0xffff_8000),
        (S_MULK_I32, &[3, 0xfffe], int(-6)),
        (S_SEXT_I32_I8, &[0x180], int(-128)),
        (S_ASHR_I64, &[1 << 63, 65], 3 << 62),
        (S_BFE_I32, &[0xf00, 4 << 16 | 8], int(-1)),
        (S_BFE_U64, &[0xab << 40, 40 << 16 | 36], 0xab0),
        (S_BFM_B64, &[4, 32], 15 << 32),
        (S_CLZ_I32_U64, &[1], 63),
        (S_CLS_I32, &[int(-2)], 31),
        (S_CTZ_I32_B32, &[0], int(-1)),
        (S_BCNT0_I32_B64, &[7], 61),
        (S_BREV_B64, &[1], 1 << 63),
        (S_BITSET0_B32, &[33, 7], 5),
        (S_WQM_B32, &[0x204], 0xf0f),
        (S_QUADMASK_B32, &[0x204], 5),
        (S_BITREPLICATE_B64_B32, &[0x8000_0001], 3 << 62 | 3),
        (S_PACK_HL_B32_B16, &[0x1111_2222, 0x3333_4444], 0x4444_1111),
        (S_MUL_U64, &[u64::MAX, u64::MAX], 1),
        (S_ABSDIFF_I32, &[2, 5], 3),
        (S_CMP_LT_I32, &[int(-1), 0], 1),
        (S_CMP_LT_U32, &[int(-1), 0], 0),
        (S_CMPK_EQ_I32, &[int(-1), 0xffff], 1),
        (S_CMPK_EQ_U32, &[int(-1), 0xffff], 0),
        (S_BITCMP1_B64, &[1 << 40, 40], 1),
        (S_FMAC_F32, &[f(2.0), f(3.0), f(1.0)], f(7.0)),
        (S_CVT_HI_F32_F16, &[0x3c00_0000], f(1.0)),
    ]);
}

#[test]
fn carries_and_overflows_set_the_flag() {
    let rows: &[(Opcode, &[u64], u32)] = &[
        (S_ADD_U32, &[int(-1), 1], 1),
        (S_ADD_I32, &[int(-1), 1], 0),
        (S_ADD_I32, &[0x7fff_ffff, 1], 1),
        (S_SUB_U32, &[0, 1], 1),
        (S_LSHL_B32, &[2, 31], 0),
        (S_MIN_I32, &[int(-1), 0], 1),
        (V_ADD_CO_CI_U32, &[int(-1), 0, 1], 1),
        (V_SUBREV_CO_U32, &[0, 1], 0),
        (V_MAD_U64_U32, &[1, 1, 0], 0),
    ];
    for &(opcode, sources, expected) in rows {
        let (test, inst) = prepared(opcode);
        let set = inst.uses().iter().zip(sources).flat_map(|(operand, &bits)| {
            let reg = operand.reg().unwrap();
            (0..reg.dwords()).map(move |dword| mov(reg.part(dword, 1), bits as u32))
        });
        let flag = if opcode.info().has(Flags::WRITES_SCC) { Reg::SCC } else { Reg::VCC_LO };
        assert_eq!(test.then(set).settle().then([inst]).lanes(flag), [expected], "{opcode} of {sources:x?}");
    }
}

#[test]
fn vector_integer_operations() {
    assert_gives(&[
        (V_MUL_I32_I24, &[0x12ff_ffff, 5], int(-5)),
        (V_MUL_HI_U32_U24, &[0xff_ffff, 0xff_ffff], 0xffff),
        (V_MAD_I64_I32, &[int(-2), 3, 1], -5i64 as u64),
        (V_MAD_U32_U16, &[0x1_ffff, 2, 0x10_0000], 0x11_fffe),
        (V_ASHRREV_I16, &[17, 0x8000], 0xc000),
        (V_LSHLREV_B64, &[33, 3], 3 << 33),
        (V_BFE_I32, &[0x80, 4, 4], int(-8)),
        (V_BFI_B32, &[0xff00, 0x1234, 0xabcd], 0x12cd),
        (V_ALIGNBIT_B32, &[0x12, 0x3400_0000, 24], 0x1234),
        (V_PERM_B32, &[0x8877_6655, 0x4433_2211, 0x0b0c_0700], 0xff00_8811),
        (V_MED3_I32, &[5, int(-3), int(-9)], int(-3)),
        (V_MAXMIN_U32, &[1, 9, 4], 4),
        (V_LERP_U8, &[0x0103, 0x0204, 0x0100], 0x0203),
        (V_SAD_U8, &[0x0109, 0x0402, 0x100], 0x10a),
        (V_MSAD_U8, &[0x0109, 0x0400, 0], 3),
        (V_QSAD_PK_U16_U8, &[0x05_0403_0201, 0, 1 << 48], 0x000a_000c_000e_000a),
        (V_CVT_PK_I16_I32, &[0x1_0000, int(-70000)], 0x8000_7fff),
        (V_SAT_PK_U8_I16, &[0xffff_0100], 0x00ff),
        (V_CNDMASK_B32, &[1, 2, 1], 2),
        (V_CMP_GT_I64, &[0, u64::MAX], 1),
        (V_PK_SUB_I16, &[0x0005_0001, 0x0002_0003], 0x0003_fffe),
        (V_DOT4_I32_I8, &[0x02ff, 0x0305, 10], 11),
        (V_DOT8_U32_U4, &[0xf1, 0xf2, 0], 227),
    ]);
}

#[test]
fn float_operations() {
    assert_gives(&[
        (V_FMA_F32, &[f(4097.0), f(4097.0), f(-16_785_408.0)], f(1.0)),
        (V_MAD_F32, &[f(4097.0), f(4097.0), f(-16_785_408.0)], f(0.0)),
        (V_FMAMK_F32, &[f(2.0), f(10.0), f(1.0)], f(21.0)),
        (V_MUL_DX9_ZERO_F32, &[0, f(f32::INFINITY)], 0),
        (V_ADD_F16, &[0x3c00, 0x1000], 0x3c00),
        (V_FMA_F64, &[d(0.1), d(10.0), d(-1.0)], d(5.551_115_123_125_783e-17)),
        (V_MIN_F32, &[f(0.0), f(-0.0)], f(-0.0)),
        (V_MAX_F32, &[f(f32::NAN), f(1.0)], f(1.0)),
        (V_MAXIMUM_F32, &[f(f32::NAN), f(1.0)], f(f32::NAN)),
        (V_MED3_F32, &[f(3.0), f(f32::NAN), f(2.0)], f(2.0)),
        (V_FRACT_F32, &[f(-1e-20)], 0x3f7f_ffff),
        (V_RNDNE_F64, &[d(2.5)], d(2.0)),
        (V_LDEXP_F64, &[d(1.5), int(-1074)], 2),
        (V_FREXP_EXP_I32_F32, &[1], int(-148)),
        (V_FREXP_MANT_F64, &[d(-12.0)], d(-0.75)),
        (V_RCP_F32, &[1], f(f32::INFINITY)),
        (V_EXP_F32, &[f(-130.0)], 0),
        (V_COS_F32, &[f(0.5)], f(-1.0)),
        (V_S_SQRT_F32, &[f(9.0)], f(3.0)),
        (V_TRIG_PREOP_F64, &[d(1.0), 0], d(std::f64::consts::FRAC_2_PI) - 1),
        (V_CUBEID_F32, &[f(1.0), f(-3.0), f(2.0)], f(3.0)),
        (V_CMP_NGE_F32, &[f(f32::NAN), 0], 1),
        (V_CMP_CLASS_F16, &[0x8001, 1 << 4], 1),
        (V_PK_FMA_F32, &[f(2.0) << 32 | f(3.0), f(4.0) << 32 | f(5.0), f(1.0)], f(8.0) << 32 | f(16.0)),
        (V_DOT2_F32_F16, &[0x4000_3c00, 0x4200_4400, f(0.5)], f(10.5)),
        (V_DOT4_F32_FP8_BF8, &[0x40, 0x44, f(1.0)], f(9.0)),
    ]);
}

#[test]
fn conversions() {
    assert_gives(&[
        (V_CVT_I32_F32, &[f(-3e9)], 0x8000_0000),
        (V_CVT_U32_F64, &[d(f64::NAN)], 0),
        (V_CVT_F32_U32, &[0xffff_ffff], f(4_294_967_296.0)),
        (V_CVT_F32_UBYTE2, &[0x00ff_0000], f(255.0)),
        (V_CVT_F16_F32, &[f(65520.0)], 0x7c00),
        (V_CVT_F16_I16, &[0xffff], 0xbc00),
        (V_CVT_PK_RTZ_F16_F32, &[f(1e9), f(1.9999)], 0x3fff_7bff),
        (V_CVT_PK_BF16_F32, &[0x3f81_8000, f(-2.0)], 0xc000_3f82),
        (V_CVT_PK_NORM_I16_F32, &[f(-2.0), f(0.5)], 0x4000_8001),
        (V_CVT_PK_U8_F32, &[f(300.0), 1, 0x1111_1111], 0x1111_ff11),
        (V_PACK_B32_F16, &[0xaaaa_1111, 0x2222], 0x2222_1111),
        (V_CVT_F32_FP8, &[0x7e], f(448.0)),
        (V_CVT_PK_F32_BF8, &[0xbc40], f(-1.0) << 32 | f(2.0)),
        (V_CVT_PK_FP8_F32, &[f(1.0625), f(-448.0)], 0xfe38),
        (V_CVT_SR_FP8_F32, &[f(1.01), 0xffff_ffff], 0xffff_ff39),
    ]);
}

#[test]
fn modifiers_select_and_change_operands() {
    let sdwa = |dst, sources| move |inst: Inst| inst.extended(Control::Sdwa { dst, sources });
    let bytes = [Select::byte(1).with_fill(Fill::Sign), Select::word(1)];
    let into = |fill| sdwa(Select::byte(2).with_fill(fill), bytes);
    type Row<'a> = (&'a str, Opcode, &'a dyn Fn(Inst) -> Inst, &'a [u64], u64);
    let rows: &[Row<'_>] = &[
        ("gfx900", V_ADD_NC_U32, &sdwa(Select::DWORD, bytes), &[0xfe00, 0x1_0000], int(-1)),
        ("gfx900", V_ADD_NC_U32, &into(Fill::Zero), &[0x0100, 0x7f_0000], 0x0080_0000),
        ("gfx900", V_ADD_NC_U32, &into(Fill::Sign), &[0x0100, 0x7f_0000], 0xff80_0000),
        ("gfx900", V_ADD_NC_U32, &into(Fill::Preserve), &[0x0100, 0x7f_0000], 0xff80_ffff),
        ("gfx900", V_ADD_NC_U16, &|inst| inst, &[1, 2], 3),
        ("gfx1030", V_ADD_NC_U16, &|inst| inst, &[1, 2], 0xffff_0003),
        ("gfx1100", V_ADD_NC_U16, &|inst| inst.with(|m| m.op_sel = 0b1001), &[5 << 16, 2], 0x0007_ffff),
        ("gfx1100", V_SUB_NC_U32, &|inst| inst.flag(ModifierFlags::CLAMP), &[1, 2], 0),
        ("gfx1100", V_ADD_F32, &|inst| inst.with(|m| (m.abs, m.neg) = (1, 3)), &[f(-1.0), f(2.0)], f(-3.0)),
        ("gfx1100", V_MUL_F32, &|inst| inst.flag(ModifierFlags::CLAMP), &[f(f32::NAN), f(2.0)], 0),
        ("gfx1100", V_ADD_F32, &|inst| inst.with(|m| m.omod = OutputModifier::Mul4), &[f(1.0), 0], f(1.0)),
        ("gfx1200", V_ADD_F32, &|inst| inst.with(|m| m.omod = OutputModifier::Mul4), &[f(1.0), 0], f(4.0)),
        ("gfx1100", V_MAX_F32, &|inst| inst, &[0x7f80_0001, f(1.0)], 0x7fc0_0001),
        (
            "gfx1100",
            V_PK_ADD_F16,
            &|inst| inst.with(|m| (m.op_sel, m.neg_hi) = (1, 2)),
            &[0x4000_0000, 0x3c00_3c00],
            0x3c00_4200,
        ),
        (
            "gfx1100",
            V_FMA_MIXHI_F16,
            &|inst| inst.with(|m| (m.op_sel, m.op_sel_hi_flipped) = (1, 1)),
            &[0x4000_0000, f(3.0), f(1.0)],
            0x4700_ffff,
        ),
        ("gfx1100", V_DOT4_I32_IU8, &|inst| inst.with(|m| m.neg = 1), &[0xff, 0xff, 0], int(-255)),
        (
            "gfx942",
            V_CVT_F32_FP8,
            &sdwa(Select::DWORD, [Select::byte(1), Select::DWORD]),
            &[0x7f00],
            f(240.0),
        ),
        (
            "gfx950",
            V_BITOP3_B32,
            &|inst| inst.with(|m| m.control = Control::TruthTable(0xca)),
            &[0xf0, 0x33, 0x55],
            0x35,
        ),
    ];
    for &(name, opcode, modify, sources, expected) in rows {
        let (test, inst) = (Test::on(name), modify(with_registers(opcode, &target(name))));
        assert_eq!(apply(test, inst, sources), expected, "{name}: {}", inst.to_text(&target(name)));
    }
}

#[test]
fn the_mode_decides_denormals_and_rounding() {
    let add =
        |test: Test, sources: [u64; 2]| apply(test, with_registers(V_ADD_F32, &target("gfx1100")), &sources);
    let mut flushing = Test::on("gfx1100");
    flushing.kernel.float_mode.denormals_32 = Denormals::Flush;
    assert_eq!(add(flushing, [1, 2]), 0);
    assert_eq!(add(Test::on("gfx1100"), [1, 2]), 3);
    assert_eq!(add(Test::on("gfx1100").then([inst!(S_DENORM_MODE, 0)]), [1, 2]), 0);
    assert_eq!(add(Test::on("gfx1100").then([inst!(S_ROUND_MODE, 1)]), [f(1.0), 1]), f(1.0) + 1);
}

#[test]
fn both_halves_of_a_dual_issue_read_before_either_writes() {
    let buffer = Test::on("gfx1100")
        .then([mov(v(4), 4), mov(v(5), 5)])
        .then(dual(inst!(V_MOV_B32, v(4), v(5)), inst!(V_MOV_B32, v(5), v(4))))
        .then([store(v(4), 0), store(v(5), 1)])
        .run()
        .unwrap();
    assert_eq!((buffer[0], buffer[64]), (5, 4));
}

/// Divides by the usual sequence, with 64 numerators and denominators from the buffer.
fn divide(wide: bool, operands: impl Iterator<Item = [u64; 2]>) -> Vec<u64> {
    let [scale, rcp, fma, mul, fmas, fixup] = match wide {
        true => [V_DIV_SCALE_F64, V_RCP_F64, V_FMA_F64, V_MUL_F64, V_DIV_FMAS_F64, V_DIV_FIXUP_F64],
        false => [V_DIV_SCALE_F32, V_RCP_F32, V_FMA_F32, V_MUL_F32, V_DIV_FMAS_F32, V_DIV_FIXUP_F32],
    };
    let [n, d, scaled_n, scaled_d, r, e, q] =
        [4, 6, 8, 10, 12, 14, 16].map(|at| Reg::vgpr(at, 1 + u8::from(wide)));
    let one = if wide { self::d(1.0) } else { f(1.0) } as i64;
    let residual = |x: Reg, target: Operand| inst!(fma, e, scaled_d, x, target).with(|m| m.neg = 1);
    let refine = [residual(r, one.operand()), inst!(fma, r, e, r, r)];
    let correct = [residual(q, scaled_n.into()), inst!(fma, q, e, r, q)];
    let mut test = Test::on("gfx1030:64").then((0..4).map(|row| load(v(4 + row), row.into()))).settle();
    for (lane, pair) in operands.enumerate() {
        (0..4).for_each(|row| test.buffer[64 * row + lane] = (pair[row / 2] >> (32 * (row % 2))) as u32);
    }
    let dwords = test
        .then([inst!(scale, scaled_d, Reg::VCC, d, d, n), inst!(scale, scaled_n, Reg::VCC, n, d, n)])
        .then([inst!(rcp, r, scaled_d)])
        .then(refine.repeat(1 + usize::from(wide)))
        .then([inst!(mul, q, scaled_n, r)])
        .then(correct.repeat(usize::from(!wide)))
        .then([correct[0], inst!(fmas, q, e, r, q, Reg::VCC), inst!(fixup, q, q, d, n)])
        .dwords(q);
    (0..64).map(|lane| dwords.iter().rev().fold(0, |bits, row| bits << 32 | u64::from(row[lane]))).collect()
}

proptest! {
#![proptest_config(seeded(200))]

    #[test]
    fn the_division_sequence_is_exact(
        singles in prop::collection::vec([prop::num::f32::ANY; 2], 64),
        doubles in prop::collection::vec([prop::num::f64::ANY; 2], 64),
    ) {
        for (&[a, b], got) in singles.iter().zip(divide(false, singles.iter().map(|pair| pair.map(f)))) {
            let got = f32::from_bits(got as u32);
            prop_assert_eq!(format!("{got:e}"), format!("{:e}", a / b), "{:e} / {:e}", a, b);
        }
        for (&[a, b], got) in doubles.iter().zip(divide(true, doubles.iter().map(|pair| pair.map(d)))) {
            let got = f64::from_bits(got);
            prop_assert_eq!(format!("{got:e}"), format!("{:e}", a / b), "{:e} / {:e}", a, b);
        }
    }
}

#[test]
fn saveexec_returns_the_old_mask() {
    let narrow = [inst!(S_AND_SAVEEXEC_B32, s(4), 5), inst!(S_MOV_B32, s(5), Reg::EXEC_LO)];
    let test = Test::on("gfx1030").then(narrow).then([inst!(S_MOV_B32, Reg::EXEC_LO, s(4))]);
    let masks = test.dwords(Reg::sgpr(4, 2));
    assert_eq!((masks[0][31], masks[1][31]), (u32::MAX, 5));
}
