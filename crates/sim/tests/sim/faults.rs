//! Undefined values, register counts, an empty EXEC and hangs.

use wavelift_emit::RegisterUse;
use wavelift_isa::Opcode::*;
use wavelift_isa::{Inst, Reg};
use wavelift_sim::FaultKind::*;

use crate::support::*;

#[test]
fn an_undefined_value_faults_where_it_is_observed() {
    let rows: [(&[Inst], &str); 8] = [
        (&[inst!(V_ADD_F32, v(5), v(4), v(0)), store(v(5), 0)], "the data stored"),
        (&[inst!(DS_LOAD_B32, v(5), LANE_OFFSET), inst!(S_WAITCNT, 0), store(v(5), 0)], "the data stored"),
        (&[inst!(V_MOV_B16, v(4), 1), store(v(4), 0)], "the data stored"),
        (&[inst!(V_AND_B32, v(4), 4, v(4)), inst!(DS_LOAD_B32, v(5), v(4))], "the address in v4"),
        (&[inst!(S_CMP_EQ_U32, s(40), 7), inst!(S_CBRANCH_SCC1, 0)], "the branch condition"),
        (
            &[inst!(V_CMP_CLASS_F32, Reg::VCC_LO, v(4), 4), inst!(S_CBRANCH_VCCZ, 0, Reg::VCC_LO)],
            "the branch condition",
        ),
        (&[inst!(S_AND_SAVEEXEC_B32, s(4), s(40))], "EXEC"),
        (&[inst!(S_SETPC_B64, Reg::sgpr(40, 2))], "the jump target"),
    ];
    for (insts, words) in rows {
        Test::on("gfx1100").then(insts.to_vec()).assert_faults(Undefined, words);
    }
}

#[test]
fn a_fault_says_where_it_happened() {
    let partial = [mov(Reg::EXEC_LO, 0b0111), mov(v(4), 0), mov(Reg::EXEC_LO, 0b1111), store(v(4), 0)];
    let test = Test::on("gfx1100").then(partial);
    let fault = test.assert_faults(Undefined, "lane 3");
    assert_eq!(fault.instruction(), "buffer_store_b32 v4, v1, s[24:27], 0 offen");
    assert_eq!((fault.workgroup(), fault.wave(), fault.lane()), ([0; 3], 0, Some(3)));
    let mut before = Vec::new();
    for inst in test.insts.split_last().unwrap().1 {
        wavelift_isa::encode(&test.target, inst, &mut before).unwrap();
    }
    assert_eq!(fault.address() % 256, 4 * before.len() as u64);
}

#[test]
fn undefined_bits_that_do_not_matter_are_harmless() {
    let spill =
        [inst!(DS_STORE_B32, LANE_OFFSET, v(4)), inst!(DS_LOAD_B32, v(4), LANE_OFFSET), inst!(S_WAITCNT, 0)];
    let merge =
        [inst!(S_AND_NOT1_B32, s(40), s(40), Reg::EXEC_LO), inst!(S_AND_B32, s(40), s(40), Reg::EXEC_LO)];
    let rows: [(&[Inst], u32); 5] = [
        (&[inst!(V_AND_B32, v(5), 0, v(4))], 0),
        (&[mov(s(4), 0), inst!(V_CNDMASK_B32, v(5), 7, v(4), s(4))], 7),
        (
            &[
                inst!(V_MOV_B16, v(4), 3),
                inst!(V_MUL_LO_U32, v(4), v(4), 5),
                inst!(V_LSHLREV_B32, v(5), 16, v(4)),
            ],
            15 << 16,
        ),
        (&[inst!(V_MOV_B16, v(4), 3), spill[0], spill[1], spill[2], inst!(V_BFE_U32, v(5), v(4), 0, 16)], 3),
        (&[merge[0], merge[1], inst!(V_MOV_B32, v(5), s(40))], 0),
    ];
    for (insts, expected) in rows {
        assert_eq!(Test::on("gfx1100").then(insts.to_vec()).lanes(v(5))[0], expected);
    }
}

#[test]
fn sramecc_spoils_the_other_half_of_a_d16_load() {
    let half =
        [mov(v(4), 0), inst!(DS_STORE_B32, LANE_OFFSET, v(0)), inst!(DS_LOAD_U16_D16, v(4), LANE_OFFSET)];
    let test = |name| Test::on(name).then(half).settle().then([store(v(4), 0)]);
    test("gfx906").assert_faults(Undefined, "the data stored");
    test("gfx906:sramecc-").assert_runs();
}

#[test]
fn an_understated_register_count_faults() {
    let stated = RegisterUse { vgprs: 8, agprs: 8, sgprs: 32, vcc: false, flat_scratch: false };
    let agpr = |number| inst!(V_ACCVGPR_WRITE_B32, Reg::agpr(number, 1), 0);
    let rows: [(&str, &[Inst], Inst, &str); 6] = [
        ("gfx1100", &[mov(v(7), 0)], mov(v(8), 0), "v8"),
        ("gfx90a", &[mov(v(7), 0)], mov(v(8), 0), "v8"),
        ("gfx90a", &[agpr(7)], agpr(8), "a8"),
        ("gfx803", &[mov(s(31), 0)], mov(s(32), 0), "s32"),
        ("gfx803", &[mov(s(31), 0)], mov(Reg::VCC_LO, 0), "s31"),
        ("gfx1100", &[mov(Reg::M0, 4)], inst!(V_MOVRELS_B32, v(2), v(4)), "v8"),
    ];
    for (name, within, beyond, words) in rows {
        let mut test = Test::on(name).then(within.to_vec());
        test.registers = Some(RegisterUse { agprs: if name == "gfx90a" { 8 } else { 0 }, ..stated });
        test.assert_runs();
        test.then([beyond]).assert_faults(RegisterCount, words);
    }
}

#[test]
fn some_instructions_must_not_run_with_no_lane_active() {
    let rows = [
        inst!(S_SENDMSG, 1),
        inst!(S_BARRIER),
        inst!(S_TRAP, 2),
        inst!(S_DENORM_MODE, 0),
        inst!(S_CALL_B64, Reg::sgpr(4, 2), 0),
    ];
    for inst in rows {
        Test::on("gfx1100").then([mov(Reg::EXEC_LO, 0), inst]).assert_faults(EmptyExec, "EXEC");
    }
    let first =
        [mov(Reg::EXEC_LO, 0), inst!(V_READFIRSTLANE_B32, s(4), v(0)), inst!(S_MOV_B32, Reg::EXEC_LO, s(4))];
    Test::on("gfx1100").then(first).assert_faults(Undefined, "EXEC");
}

#[test]
fn a_wave_that_cannot_end_faults() {
    Test::on("gfx900").then([inst!(S_BRANCH, 0xffff)]).assert_faults(Hang, "after 100000 instructions");
    Test::on("gfx1200").then([inst!(S_BARRIER_WAIT, 0xffff)]).assert_faults(Hang, "barrier");
    Test::on("gfx1100").then([inst!(S_TRAP, 2)]).assert_faults(Trap, "s_trap 2");
    Test::on("gfx1100").then([inst!(S_BRANCH, 1)]).assert_faults(IllegalInstruction, "end of the code");
    Test::on("gfx1100").then([inst!(S_SETPC_B64, BASE)]).assert_faults(OutOfBounds, "left the code");
}
