//! Each hazard faults without its cure, or with one wait state too few, and passes with it.

use wavelift_isa::Opcode::*;
use wavelift_isa::{
    Control, Depctr, Dpp, Form, HwReg, Inst, ModifierFlags, Opcode, Operand, Reg, Role, Select,
};
use wavelift_sim::FaultKind::Hazard;

use crate::support::*;

#[track_caller]
fn assert_spaced(name: &str, first: &[Inst], states: usize, then: Inst, words: &str) {
    assert_needs(name, first, &vec![inst!(S_NOP, 0); states], &[then], Hazard, words);
}

#[track_caller]
fn assert_cured(name: &str, first: &[Inst], cure: Inst, then: &[Inst], words: &str) {
    assert_needs(name, first, &[cure], then, Hazard, words);
}

fn copy(to: Reg, from: Reg) -> Inst {
    inst!(if to.is_scalar() { V_READFIRSTLANE_B32 } else { V_MOV_B32 }, to, from)
}

/// A VALU write of zero to an SGPR.
fn zero(reg: Reg) -> Inst {
    copy(reg, v(0))
}

fn cmpx(name: &str) -> Inst {
    let mut compare = with_registers(V_CMPX_EQ_U32, &target(name));
    compare.operands[1..3].fill(v(0).into());
    compare
}

fn wide_store(offset: Operand) -> Inst {
    inst!(BUFFER_STORE_B128, OFF, Reg::vgpr(0, 4), BUFFER, offset)
}

#[test]
fn wait_states_before_gfx10() {
    let scalar_load = inst!(S_BUFFER_LOAD_B32, s(5), BUFFER, s(4));
    assert_spaced("gfx600", &[zero(s(4))], 4, scalar_load, "a scalar load");
    assert_spaced("gfx600", &[mov(s(4), 0), mov(s(27), 0)], 4, scalar_load, "a scalar load");
    assert_spaced(
        "gfx900",
        &[zero(s(4))],
        5,
        inst!(BUFFER_LOAD_B32, v(4), OFF, BUFFER, s(4)),
        "vector memory",
    );
    assert_spaced("gfx803", &[zero(s(4))], 4, inst!(V_READLANE_B32, s(5), v(0), s(4)), "a lane is selected");
    assert_spaced(
        "gfx700",
        &[zero(Reg::VCC_LO)],
        4,
        with_registers(V_DIV_FMAS_F32, &target("gfx700")),
        "v_div_fmas",
    );
    let mode = i64::from(HwReg { id: HwReg::MODE, offset: 0, width: 2 }.pack());
    assert_spaced(
        "gfx900",
        &[inst!(S_SETREG_B32, s(27), mode)],
        2,
        inst!(S_GETREG_B32, s(4), mode),
        "s_setreg",
    );
    assert_spaced("gfx900", &[mov(v(2), 0), mov(v(3), 0), wide_store(OFF)], 1, mov(v(3), 0), "wide store");
    let dpp =
        copy(v(5), v(4)).extended(Control::Dpp16 { lanes: Dpp::RowMirror, row_mask: 15, bank_mask: 15 });
    assert_spaced("gfx803", &[mov(v(4), 0)], 2, dpp, "DPP reads");
    assert_spaced("gfx803", &[cmpx("gfx803")], 5, dpp, "DPP follows");
    assert_spaced("gfx803", &[mov(Reg::M0, 0)], 1, inst!(S_SENDMSG, 1), "a message");
    assert_spaced("gfx900", &[mov(Reg::M0, 0)], 1, inst!(S_MOVRELS_B32, s(4), s(24)), "relative move");
}

#[test]
fn one_s_nop_counts_for_several() {
    let test = |count| {
        Test::on("gfx803").then([zero(s(4)), inst!(S_NOP, count), inst!(V_READLANE_B32, s(5), v(0), s(4))])
    };
    test(3).assert_runs();
    test(2).assert_faults(Hazard, "needs 4 wait states after v_readfirstlane_b32");
}

#[test]
fn wait_states_on_cdna() {
    let dot = inst!(V_DOT4_I32_I8, v(4), v(0), v(0), v(4));
    assert_spaced("gfx90a", &[dot, dot], 3, copy(v(5), v(4)), "dot product");
    assert_spaced("gfx942", &[mov(v(2), 0), mov(v(3), 0), wide_store(OFF)], 2, mov(v(3), 0), "wide store");
    assert_spaced("gfx942", &[zero(s(4))], 2, copy(v(4), s(4)), "a VALU reads an SGPR");
    assert_spaced("gfx942", &[mov(v(4), 0)], 1, copy(s(4), v(4)), "a lane is read from");
    assert_spaced("gfx942", &[cmpx("gfx942")], 4, zero(s(4)), "a lane is read or written");
    assert_spaced("gfx942", &[inst!(V_RCP_F32, v(4), v(0))], 1, copy(v(5), v(4)), "transcendental");
    let partial =
        copy(v(4), v(0)).extended(Control::Sdwa { dst: Select::word(1), sources: [Select::DWORD; 2] });
    assert_spaced("gfx942", &[partial], 1, mov(v(4), 0), "part was written");
    let swap = inst!(V_PERMLANE16_SWAP_B32, v(4), v(5));
    assert_spaced("gfx950", &[mov(v(5), 0)], 2, swap, "lanes are swapped");
    assert_spaced("gfx950", &[cmpx("gfx950")], 4, swap, "lanes are swapped");
}

fn mfma(opcode: Opcode) -> Inst {
    with_registers(opcode, &target("gfx90a"))
}

fn with_operand(mut inst: Inst, role: Role, first: Reg) -> Inst {
    let operand = &mut inst.operands[inst.info().position(role).unwrap()];
    *operand = first.resized(operand.reg().unwrap().dwords()).into();
    inst
}

#[test]
fn wait_states_after_an_mfma() {
    let (result, accumulator) = (Reg::agpr(16, 1), Reg::agpr(112, 1));
    let write = |reg| inst!(V_ACCVGPR_WRITE_B32, reg, 0);
    // Overlapping accumulator, factor, read, overwrite, and overwrite of the accumulator.
    let rows = [
        ("gfx908", V_MFMA_F32_16X16X16_F16, [2, 4, 10, 7, 5]),
        ("gfx90a", V_MFMA_F32_16X16X16_F16, [8, 11, 11, 11, 7]),
        ("gfx942", V_MFMA_F32_16X16X16_F16, [5, 7, 7, 7, 3]),
        ("gfx950", V_MFMA_F32_16X16X16_F16, [6, 8, 8, 8, 3]),
        ("gfx942", V_MFMA_F32_16X16X4_F32, [8, 10, 10, 10, 0]),
        ("gfx90a", V_MFMA_F64_16X16X4_F64, [9, 11, 11, 11, 0]),
        ("gfx950", V_MFMA_F64_16X16X4_F64, [17, 19, 19, 11, 0]),
    ];
    for (name, opcode, states) in rows {
        let next = with_operand(mfma(opcode), Role::Dst, Reg::agpr(64, 1));
        let uses = [
            (with_operand(next, Role::Src2, Reg::agpr(18, 1)), "accumulates"),
            (with_operand(next, Role::Src0, result), "multiplies"),
            (inst!(V_ACCVGPR_READ_B32, v(4), result), "is read"),
            (write(result), "result of an MFMA is overwritten"),
            (write(accumulator), "accumulator of an MFMA is overwritten"),
        ];
        for ((then, words), states) in uses.into_iter().zip(states).filter(|&(_, states)| states > 0) {
            assert_spaced(name, &[mfma(opcode)], states, then, words);
        }
        Test::on(name).then([mfma(opcode), with_operand(next, Role::Src2, result)]).assert_runs();
    }
    let small = with_operand(mfma(V_MFMA_F64_4X4X4_4B_F64), Role::Src2, result);
    assert_spaced("gfx90a", &[small], 4, small, "accumulates");
    assert_spaced("gfx90a", &[small], 9, inst!(DS_STORE_B32, LANE_OFFSET, result), "is read");
    assert_spaced("gfx90a", &[small], 2, with_registers(V_FMA_F64, &target("gfx90a")), "v_fma_f64");
    assert_spaced("gfx90a", &[mov(v(4), 0), small], 1, store(v(4), 0), "across an f64 MFMA");
}

#[test]
fn wait_states_before_an_mfma_and_around_agprs() {
    let product = mfma(V_MFMA_F32_16X16X4_F32);
    assert_spaced("gfx90a", &[mov(v(48), 0)], 2, product, "a register that a VALU wrote");
    assert_spaced("gfx90a", &[cmpx("gfx90a")], 4, product, "write to EXEC");
    let agpr = Reg::agpr(112, 1);
    let (write, read) = (inst!(V_ACCVGPR_WRITE_B32, agpr, 0), inst!(V_ACCVGPR_READ_B32, v(4), agpr));
    assert_spaced("gfx908", &[write], 1, product, "v_accvgpr_write");
    assert_spaced("gfx908", &[write], 3, read, "v_accvgpr_write");
    assert_spaced("gfx908", &[read], 2, inst!(DS_STORE_B32, LANE_OFFSET, v(4)), "a move from or to an AGPR");
    assert_spaced("gfx908", &[mov(v(4), 0), write], 1, store(v(4), 0), "a move from or to an AGPR");
}

#[test]
fn gfx10() {
    let (name, far) = ("gfx1010", [inst!(S_NOP, 7); 9]);
    let reading = [&[load(v(4), 0)][..], &far].concat();
    assert_cured(name, &reading, drain(Depctr::VmVsrc), &[mov(s(26), 0)], "vector memory is still reading");
    assert_cured(name, &reading, inst!(V_NOP), &[mov(Reg::EXEC_LO, 1)], "vector memory is still reading");
    let scalar_load = inst!(S_LOAD_B32, s(4), BASE, OFF);
    assert_cured(name, &[scalar_load], mov(Reg::NULL, 0), &[zero(s(24))], "a scalar load is still reading");
    assert_cured(
        name,
        &[inst!(S_MOV_B32, s(4), Reg::EXEC_LO)],
        drain(Depctr::SaSdst),
        &[cmpx(name)],
        "overwrites EXEC",
    );
    let (lds, branch) = (inst!(DS_STORE_B32, LANE_OFFSET, v(0)), inst!(S_BRANCH, 0));
    for [first, then] in [[lds, store(v(0), 0)], [store(v(0), 0), lds]] {
        assert_cured(
            name,
            &[first, branch],
            inst!(S_WAITCNT_VSCNT, Reg::NULL, 0),
            &[then],
            "either side of a branch",
        );
    }
    let atomic = inst!(GLOBAL_ATOMIC_MAX_F32, LANE_OFFSET, v(0), BASE);
    assert_spaced("gfx1030", &[atomic], 3, inst!(S_DENORM_MODE, 0), "float atomic");
    for name in ["gfx1010", "gfx1100", "gfx1200"] {
        let permlane = inst!(V_PERMLANE16_B32, v(4), v(0), 0, 0);
        assert_cured(name, &[cmpx(name), inst!(V_NOP)], copy(v(0), v(0)), &[permlane], "v_permlane");
    }
}

#[test]
fn gfx11() {
    let (rcp, read, filler) = (inst!(V_RCP_F32, v(4), v(0)), [copy(v(5), v(4))], mov(v(6), 0));
    assert_cured("gfx1100", &[rcp], drain(Depctr::VaVdst), &read, "transcendental");
    assert_needs("gfx1100", &[rcp], &[filler; 6], &read, Hazard, "transcendental");
    Test::on("gfx1150").then([rcp]).then(read).assert_runs();

    let across = [mov(v(4), 0), inst!(S_MOV_B64, Reg::EXEC, -1), mov(v(5), 0)];
    let both = [inst!(V_ADD_NC_U32, v(7), v(4), v(5))];
    assert_cured("gfx1100:64", &across, drain(Depctr::VaVdst), &both, "both sides");
    assert_needs("gfx1100:64", &across, &[filler; 5], &both, Hazard, "both sides");

    let select = |mask: Reg| inst!(V_CNDMASK_B32, v(4), 0, 1, mask);
    let rewrites = [
        (Reg::sgpr(4, 2), mov(s(4), 0), Depctr::SaSdst, "sa_sdst"),
        (Reg::sgpr(4, 2), zero(s(4)), Depctr::VaSdst, "va_sdst"),
        (Reg::VCC, zero(Reg::VCC_LO), Depctr::VaVcc, "va_vcc"),
    ];
    for name in ["gfx1100:64", "gfx1200:64"] {
        for (mask, rewrite, counter, words) in rewrites {
            assert_cured(name, &[select(mask), rewrite], drain(counter), &[select(mask)], words);
        }
    }

    let wmma = with_registers(V_WMMA_F32_16X16X16_F16, &target("gfx1100"));
    let chained = with_operand(with_operand(wmma, Role::Src0, v(16)), Role::Dst, v(48));
    assert_cured("gfx1100", &[wmma], inst!(V_NOP), &[chained], "WMMA");
    assert_spaced("gfx1100", &[filler], 1, inst!(S_SENDMSG, 3), "freed");
}

#[test]
fn gfx12_remembers_pairs_for_ever() {
    let first = [&[copy(v(4), s(4))][..], &[mov(v(6), 0); 50], &[mov(s(5), 0)]].concat();
    assert_cured("gfx1200", &first, drain(Depctr::SaSdst), &[inst!(S_MOV_B32, s(6), s(5))], "s5");
    Test::on("gfx1200").then([mov(s(5), 0), copy(v(4), s(5))]).assert_runs();
}

#[test]
fn vccz_must_be_restored() {
    let (restore, branch) = (inst!(S_MOV_B64, Reg::VCC, Reg::VCC), [inst!(S_CBRANCH_VCCZ, 0, Reg::VCC)]);
    let clear = inst!(S_MOV_B64, Reg::VCC, 0);
    assert_cured("gfx900", &[clear, mov(Reg::VCC_LO, 1)], restore, &branch, "VCCZ");
    assert_cured(
        "gfx700",
        &[clear, inst!(S_LOAD_B32, s(4), BASE, OFF), inst!(S_WAITCNT, 0)],
        restore,
        &branch,
        "VCCZ",
    );
}

#[test]
fn a_run_that_may_be_replayed_keeps_its_inputs() {
    assert_spaced("gfx900", &[load(v(4), 0)], 1, load(LANE_OFFSET, 0), "replay");
    assert_spaced("gfx900", &[load(v(4), 0)], 1, store(v(0), 0), "replay");
    Test::on("gfx900:xnack-").then([load(v(4), 0), load(LANE_OFFSET, 0)]).assert_runs();
}

#[test]
fn errata_of_single_instructions() {
    let fp8 = inst!(V_CVT_F32_FP8, v(4), v(0)).with_form(Form::Short);
    let rows = [
        ("gfx90a", "gfx908", inst!(V_LSHLREV_B64, Reg::vgpr(4, 2), v(7), Reg::vgpr(4, 2)), "64-bit shift"),
        ("gfx1010", "gfx1030", inst!(S_CBRANCH_EXECZ, 0x3f), "0x3f"),
        ("gfx1010", "gfx1030", inst!(S_SET_INST_PREFETCH_DISTANCE, 1), "prefetch"),
        ("gfx942", "gfx950", fp8, "8-bit float"),
        ("gfx1100", "gfx1030", inst!(S_CLAUSE, 32), "clause"),
        ("gfx900", "gfx803", inst!(S_LOAD_B64, BASE, BASE, OFF), "overwrites its address"),
    ];
    for (buggy, sound, inst, words) in rows {
        Test::on(buggy).then([inst]).assert_faults(Hazard, words);
        Test::on(sound).then([inst]).assert_runs();
    }
}

#[test]
fn other_compilers_are_spared_the_rules_that_llvm_ignores() {
    let by_offset = inst!(BUFFER_LOAD_B32, v(4), LANE_OFFSET, BUFFER, s(4)).flag(ModifierFlags::OFFEN);
    let rows = [
        ("gfx700", vec![zero(s(4)), by_offset]),
        ("gfx700", vec![mov(Reg::M0, 0), inst!(S_SENDMSG, 1)]),
        ("gfx942", vec![mov(v(2), 0), mov(v(3), 0), wide_store(s(27).into()), mov(v(3), 0)]),
        ("gfx1010", vec![load(v(4), 0), load(LANE_OFFSET, 0)]),
    ];
    for (name, insts) in rows {
        let test = Test::on(name).then(insts);
        test.assert_faults(Hazard, "");
        assert_eq!(test.run_leniently().err(), None, "{name}");
    }
}

#[test]
fn dual_issues_that_the_hardware_gets_wrong() {
    let moves = |name, [x, y]: [u16; 2]| {
        let halves = dual(inst!(V_MOV_B32, v(4), v(x)), inst!(V_MOV_B32, v(5), v(y)));
        Test::on(name).then((4..9).map(|number| mov(v(number), 0))).then(halves)
    };
    moves("gfx1100", [6, 8]).assert_faults(Hazard, "an even and an odd VGPR");
    moves("gfx1100", [6, 8]).run_leniently().unwrap();
    moves("gfx1200", [6, 8]).assert_runs();
    moves("gfx1200", [7, 4]).assert_faults(Hazard, "overwrites a source");
    moves("gfx1200", [5, 6]).assert_runs();
}
