//! Each rule with the least that triggers it, and the nearest thing that does not.

use wavelift_isa::Opcode::*;
use wavelift_isa::{Control, Dpp, Modifiers, Reg};

use super::*;
use crate::late::testing::*;

fn cured_from(entry: Entry, name: &str, blocks: &[&[Inst]]) -> String {
    let target = target(name);
    changes(&target, blocks, |code| {
        Hazards::default().cure(&target, code, entry);
        let once = code.clone();
        Hazards::default().cure(&target, code, entry);
        assert_eq!(*code, once, "cured code needs no more");
    })
}

fn cured(name: &str, insts: &[Inst]) -> String {
    cured_from(Entry::Launched, name, &[insts])
}

/// The wait states that the pass adds.
fn states(name: &str, insts: &[Inst]) -> u32 {
    let text = cured(name, insts);
    text.split("s_nop ").skip(1).map(|rest| rest[..1].parse::<u32>().unwrap() + 1).sum()
}

fn compare(mask: Reg) -> Inst {
    inst!(V_CMP_EQ_U32 mask, v(90), v(91))
}

fn cmpx() -> Inst {
    inst!(V_CMPX_EQ_U32 OFF, v(90), v(91))
}

fn select(mask: Reg) -> Inst {
    inst!(V_CNDMASK_B32 v(92), v(90), v(91), mask)
}

fn clear(reg: Reg) -> Inst {
    Inst::new(if reg.dwords() == 2 { S_MOV_B64 } else { S_MOV_B32 }, &[reg.into(), ZERO])
}

fn other_valu() -> Inst {
    mov(v(99), ZERO)
}

fn dpp(source: Reg) -> Inst {
    let control = Control::Dpp16 { lanes: Dpp::RowMirror, row_mask: 15, bank_mask: 15 };
    mov(v(98), source).with_modifiers(Modifiers { control, ..Modifiers::NONE })
}

#[test]
fn gcn_distances() {
    let descriptor = Reg::sgpr(0, 4);
    let wide_store = |offset: Operand| inst!(BUFFER_STORE_B128 OFF, Reg::vgpr(0, 4), descriptor, offset);
    let (write, read) = (mov(v(0), ZERO), mov(v(9), v(0)));
    let (mode, dot) = (Operand::Imm(1), inst!(V_DOT4_I32_I8 v(0), v(1), v(2), v(0)));
    let high_half =
        inst!(V_MAD_U16 v(0), v(1), v(2), v(3)).with_modifiers(Modifiers { op_sel: 8, ..Modifiers::NONE });
    let swap = inst!(V_PERMLANE16_SWAP_B32 v(0), v(1), v(0), v(1));
    // The first chip has the hazard, the second does not.
    let rows = [
        ("gfx600", "gfx700", compare(s2(0)), inst!(S_LOAD_B32 s(9), s2(0), OFF), 4),
        ("gfx600", "gfx700", clear(s(1)), inst!(S_BUFFER_LOAD_B32 s(9), descriptor, OFF), 4),
        ("gfx600", "gfx1030", compare(s2(0)), inst!(BUFFER_LOAD_B32 v(0), OFF, descriptor, OFF), 5),
        ("gfx900", "gfx1030", compare(s2(0)), inst!(V_READLANE_B32 s(9), v(0), s(1)), 4),
        ("gfx900", "gfx1030", compare(Reg::VCC), inst!(V_DIV_FMAS_F32 v(0), v(1), v(2), v(3), Reg::VCC), 4),
        ("gfx900", "gfx1030", inst!(S_SETREG_B32 s(0), mode), inst!(S_GETREG_B32 s(0), mode), 2),
        ("gfx700", "gfx600", wide_store(OFF), write, 1),
        ("gfx942", "gfx1030", wide_store(OFF), write, 2),
        ("gfx942", "gfx90a", wide_store(s(9).into()), write, 1),
        ("gfx942", "gfx90a", inst!(V_READLANE_B32 Reg::VCC_HI, v(0), ZERO), mov(v(9), Reg::VCC_LO), 2),
        ("gfx803", "gfx1030", write, dpp(v(0)), 2),
        ("gfx803", "gfx1030", cmpx(), dpp(v(0)), 5),
        ("gfx600", "gfx1030", clear(Reg::M0), inst!(S_SENDMSG ZERO), 1),
        ("gfx900", "gfx803", clear(Reg::M0), inst!(S_MOVRELS_B32 s(0), s(1)), 1),
        ("gfx90a", "gfx908", dot, read, 3),
        ("gfx942", "gfx90a", compare(s2(0)), select(s2(0)), 2),
        ("gfx942", "gfx90a", write, inst!(V_READFIRSTLANE_B32 s(0), v(0)), 1),
        ("gfx942", "gfx90a", cmpx(), inst!(V_READFIRSTLANE_B32 s(0), v(0)), 4),
        ("gfx942", "gfx90a", inst!(V_RCP_F32 v(0), v(1)), read, 1),
        ("gfx942", "gfx90a", high_half, write, 1),
        ("gfx950", "gfx942", write, swap, 2),
        ("gfx950", "gfx942", cmpx(), swap, 4),
    ];
    for (affected, spared, cause, victim, distance) in rows {
        assert_eq!(states(affected, &[cause, victim]), distance, "{cause:?} then {victim:?}");
        assert_eq!(states(affected, &[cause, other_valu(), victim]), distance - 1);
        assert_eq!(states(spared, &[cause, victim]), 0, "{cause:?} then {victim:?}");
    }
    assert_eq!(states("gfx90a", &[dot, dot]), 0);
}

#[test]
fn matrix_distances() {
    let result = Reg::agpr(0, 4);
    let mfma = |result: Reg, a: Reg, c: Reg| inst!(V_MFMA_F32_16X16X16_F16 result, a, v2(2), c);
    let first = mfma(result, v2(0), result);
    let victims = [
        first,
        mfma(Reg::agpr(8, 4), v2(0), Reg::agpr(2, 4)),
        mfma(Reg::agpr(8, 4), result.resized(2), Reg::agpr(8, 4)),
        inst!(V_ACCVGPR_READ_B32 v(9), result.resized(1)),
        inst!(V_ACCVGPR_WRITE_B32 result.resized(1), ZERO),
    ];
    for (name, expected, overwrite_accumulator) in [
        ("gfx908", [0, 2, 4, 10, 7], 5),
        ("gfx90a", [0, 8, 11, 11, 11], 7),
        ("gfx942", [0, 5, 7, 7, 7], 3),
        ("gfx950", [0, 6, 8, 8, 8], 3),
    ] {
        assert_eq!(victims.map(|victim| states(name, &[first, victim])), expected, "{name}");
        assert_eq!(states(name, &[mfma(Reg::agpr(8, 4), v2(0), result), victims[4]]), overwrite_accumulator);
        assert_eq!(states(name, &[mov(v(0), ZERO), first]), 2);
        assert_eq!(states(name, &[cmpx(), first]), 4);
    }
}

#[test]
fn f64_matrices_and_accumulator_moves() {
    let small = inst!(V_MFMA_F64_4X4X4_4B_F64 v2(0), v2(2), v2(4), v2(0));
    let store = |data: Reg| inst!(DS_STORE_B32 v(50), data);
    let victims = [small, mov(v(9), v(0)), store(v(0)), inst!(V_FMA_F64 v2(10), v2(10), v2(10), v2(10))];
    assert_eq!(victims.map(|victim| states("gfx90a", &[small, victim])), [4, 6, 9, 2]);
    assert_eq!(states("gfx90a", &[mov(v(9), ZERO), small, store(v(9))]), 1);
    assert_eq!(states("gfx942", &[mov(v(9), ZERO), small, store(v(9))]), 0);

    let (write, read) =
        (inst!(V_ACCVGPR_WRITE_B32 Reg::agpr(0, 1), ZERO), inst!(V_ACCVGPR_READ_B32 v(0), Reg::agpr(0, 1)));
    assert_eq!(states("gfx908", &[write, read]), 3);
    assert_eq!(states("gfx908", &[read, store(v(0))]), 2);
    assert_eq!(states("gfx908", &[mov(v(9), ZERO), write, store(v(9))]), 1);
}

#[test]
fn distances_hold_on_the_shortest_path() {
    let victim = inst!(V_READLANE_B32 s(9), v(0), s(1));
    let back_edge: [&[Inst]; 2] =
        [&[], &[victim, compare(s2(0)), branch(S_CBRANCH_SCC0, 1), branch(S_BRANCH, 2)]];
    assert_eq!(cured_from(Entry::Launched, "gfx900", &back_edge), " | s_nop 2 _ _ _ _");
    let skip: [&[Inst]; 3] = [&[compare(s2(0)), branch(S_CBRANCH_SCC0, 2)], &[other_valu(); 2], &[victim]];
    assert_eq!(cured_from(Entry::Launched, "gfx900", &skip), "_ _ | _ _ | s_nop 2 _");
}

#[test]
fn replayed_runs_keep_their_sources() {
    let load = |result, address| inst!(GLOBAL_LOAD_B32 v(result), v2(address), OFF);
    assert_eq!(cured("gfx900", &[load(4, 0), load(5, 2), load(0, 2)]), "_ _ s_nop 0 _");
    assert_eq!(cured("gfx900:xnack-", &[load(4, 0), load(0, 2)]), "_ _");
    assert_eq!(cured("gfx900", &[load(4, 0), inst!(GLOBAL_STORE_B32 v2(0), v(9), OFF)]), "_ s_nop 0 _");
    let scalar = |result, address| inst!(S_LOAD_B32 s(result), s2(address), OFF);
    assert_eq!(cured("gfx1010", &[scalar(4, 0), scalar(0, 2)]), "_ s_nop 0 _");
    assert_eq!(cured("gfx900", &[scalar(4, 0), load(4, 0), scalar(0, 2)]), "_ _ _");
}

#[test]
fn gfx10_writes_wait_for_other_units_reads() {
    let (vector, scalar) = (inst!(GLOBAL_LOAD_B32 v(0), v(1), s2(0)), inst!(S_LOAD_B32 s(9), s2(0), OFF));
    assert_eq!(cured("gfx1010", &[vector, clear(s(1))]), "_ VmVsrc _");
    assert_eq!(cured("gfx1010", &[vector, other_valu(), clear(s(1))]), "_ _ _");
    assert_eq!(cured("gfx1030", &[vector, clear(s(1))]), "_ _");
    assert_eq!(cured("gfx1010", &[scalar, compare(s(0))]), "_ s_mov_b32 null, 0 _");
    assert_eq!(cured("gfx1010", &[scalar, clear(s(20)), compare(s(0))]), "_ _ _");
    let save = inst!(S_MOV_B32 s(0), Reg::EXEC_LO);
    assert_eq!(cured("gfx1010", &[save, cmpx()]), "_ SaSdst _");
    assert_eq!(cured("gfx1010", &[save, compare(s(4)), cmpx()]), "_ _ _");
}

#[test]
fn gfx10_separates_lds_from_vmem_across_a_branch() {
    let (lds, global) = (inst!(DS_LOAD_B32 v(0), v(1)), load(&target("gfx1010"), v(2)));
    let across =
        |first, second| cured_from(Entry::Launched, "gfx1010", &[&[first, branch(S_BRANCH, 1)], &[second]]);
    assert_eq!(across(lds, global), "_ _ | s_waitcnt_vscnt null, 0 _");
    assert_eq!(across(global, lds), "_ _ | s_waitcnt_vscnt null, 0 _");
    assert_eq!(across(lds, lds), "_ _ | _");
    assert_eq!(cured("gfx1010", &[lds, global]), "_ _");
}

#[test]
fn rdna_successors() {
    let (atomic, mode) = (inst!(GLOBAL_ATOMIC_MIN_F32 v2(0), v(2), OFF), inst!(S_DENORM_MODE ZERO));
    assert_eq!(states("gfx1030", &[atomic, mode]), 3);
    assert_eq!(states("gfx1030", &[atomic, other_valu(), mode]), 0);

    let permute = inst!(V_PERMLANE16_B32 v(0), v(1), s(0), s(1), v(0));
    assert_eq!(cured("gfx1100", &[cmpx(), inst!(V_NOP), permute]), "_ _ v_mov_b32_e32 v1, v1 _");
    assert_eq!(cured("gfx1100", &[cmpx(), other_valu(), permute]), "_ _ _");
    assert_eq!(cured("gfx1030", &[cmpx(), permute]), "_ _");

    let tuple = |number| Reg::vgpr(number, 8);
    let wmma = |result, a| inst!(V_WMMA_F32_16X16X16_F16 tuple(result), tuple(a), tuple(40), tuple(result));
    assert_eq!(cured("gfx1100", &[wmma(0, 8), wmma(16, 0)]), "_ v_nop_e32 _");
    assert_eq!(cured("gfx1100", &[wmma(0, 8), wmma(0, 8)]), "_ _");

    assert_eq!(cured("gfx1200", &[other_valu(), inst!(S_SENDMSG Operand::Imm(3))]), "_ s_nop 0 _");
}

#[test]
fn gfx11_transcendental_results_need_time() {
    let (trans, read) = (|result| inst!(V_RCP_F32 v(result), v(50)), mov(v(9), v(0)));
    let waits =
        |name, between: &[Inst]| cured(name, &[&[trans(0)], between, &[read]].concat()).contains("VaVdst");
    assert!(waits("gfx1100", &[other_valu(); 5]) && !waits("gfx1100", &[other_valu(); 6]));
    assert!(waits("gfx1100", &[trans(1)]) && !waits("gfx1100", &[trans(1), trans(2)]));
    assert!(!waits("gfx1100", &[inst!(DS_LOAD_B32 v(1), v(2))]) && !waits("gfx1150", &[]));
}

#[test]
fn gfx11_results_from_both_sides_of_an_exec_write() {
    let waits = |name, first_gap, second_gap| {
        let gap = |count| vec![other_valu(); count];
        let both = vec![inst!(V_ADD_F32 v(2), v(0), v(1))];
        let parts = [
            vec![mov(v(0), ZERO), clear(Reg::EXEC)],
            gap(first_gap),
            vec![mov(v(1), ZERO)],
            gap(second_gap),
            both,
        ];
        cured(name, &parts.concat()).contains("VaVdst")
    };
    assert!(waits("gfx1100/64", 2, 4));
    assert!(!waits("gfx1100/64", 3, 0) && !waits("gfx1100/64", 0, 5) && !waits("gfx1100", 0, 0));
}

#[test]
fn gfx11_rewritten_lane_masks() {
    let (mask, copy) = (s2(0), inst!(S_MOV_B64 s2(8), s2(0)));
    let wait = |field| format!("_ _ {field} _");
    assert_eq!(cured("gfx1100/64", &[select(mask), clear(mask), copy]), wait("SaSdst"));
    assert_eq!(cured("gfx1100/64", &[select(mask), compare(mask), select(mask)]), wait("VaSdst"));
    assert_eq!(cured("gfx1100/64", &[select(Reg::VCC), compare(Reg::VCC), select(Reg::VCC)]), wait("VaVcc"));
    let carry = inst!(V_ADD_CO_CI_U32 v(0), mask, v(1), v(2), mask);
    assert_eq!(cured("gfx1100/64", &[carry, clear(mask), copy]), wait("SaSdst"));
    assert_eq!(cured("gfx1100/64", &[carry, select(mask)]), "_ _");
    assert_eq!(cured("gfx1100/64", &[select(mask), compare(mask), copy, select(mask)]), "_ _ _ VaSdst _");
    assert_eq!(cured("gfx1100/64", &[mov(v(0), s(0)), clear(mask), copy]), "_ _ _");
    assert_eq!(cured("gfx1100", &[select(s(0)), clear(mask), copy]), "_ _ _");
}

#[test]
fn gfx12_rewritten_pairs() {
    let (read, copy) = (|number| mov(v(0), s(number)), inst!(S_MOV_B32 s(8), s(1)));
    assert_eq!(cured("gfx1200", &[read(0), clear(s(1)), copy]), "_ _ SaSdst _");
    assert_eq!(cured("gfx1200", &[read(0), compare(s(1)), read(1)]), "_ _ VaSdst _");
    assert_eq!(cured("gfx1200", &[read(0), compare(s(1)), copy, read(1)]), "_ _ _ _");
    let vcc = Reg::VCC_LO;
    let rewritten = cured("gfx1200", &[select(vcc), compare(vcc), clear(vcc), select(vcc)]);
    assert_eq!(rewritten, "_ _ _ s_wait_alu 0xfffc _");
    assert_eq!(cured("gfx1200", &[read(2), clear(s(1)), copy]), "_ _ _");
    assert_eq!(
        cured("gfx1200", &[read(0), clear(s(1)), inst!(S_LOAD_B32 s(9), s2(4), OFF), copy]),
        "_ _ _ _"
    );
    assert_eq!(cured_from(Entry::Called, "gfx1200", &[&[clear(s(1)), copy]]), "_ SaSdst _");
    let looped: [&[Inst]; 1] = [&[clear(s(1)), copy, read(0), branch(S_BRANCH, 0)]];
    assert_eq!(cured_from(Entry::Launched, "gfx1200", &looped), "_ SaSdst _ _ _");
}

#[test]
fn nothing_is_pending_at_a_call() {
    let call = inst!(S_SWAPPC_B64 s2(30), s2(4));
    assert_eq!(cured("gfx900", &[compare(s2(0)), call]), "_ s_nop 3 _");
    assert_eq!(cured("gfx1100", &[inst!(V_RCP_F32 v(0), v(1)), call]), "_ VaVdst _");
    assert_eq!(cured("gfx1200", &[select(s(0)), compare(s(0)), call]), "_ _ VaSdst _");
}
