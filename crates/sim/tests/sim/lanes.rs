//! Moves between lanes, and between registers that M0 chooses.

use wavelift_isa::Opcode::*;
use wavelift_isa::{Control, Dpp, Inst, ModifierFlags, Reg};

use crate::support::*;

/// What v4 held before.
const OLD: u32 = 99;

/// Runs `insts` with each lane's number in v0, and compares v4 with `expected`.
#[track_caller]
fn assert_lanes(name: &str, insts: &[Inst], expected: fn(u32) -> u32) {
    let got = Test::on(name).then([mov(v(4), OLD)]).settle().then(insts.to_vec()).lanes(v(4));
    assert_eq!(got, (0..target(name).lanes()).map(expected).collect::<Vec<_>>());
}

fn dpp(lanes: Dpp, row_mask: u8) -> Inst {
    inst!(V_MOV_B32, v(4), v(0)).extended(Control::Dpp16 { lanes, row_mask, bank_mask: 15 })
}

#[test]
fn dpp_reads_other_lanes() {
    assert_lanes("gfx900", &[dpp(Dpp::QuadPerm(0b00_01_10_11), 15)], |lane| lane ^ 3);
    assert_lanes("gfx900", &[dpp(Dpp::RowShr(2), 15)], |lane| if lane % 16 < 2 { OLD } else { lane - 2 });
    let bounded = dpp(Dpp::RowShl(1), 15).flag(ModifierFlags::BOUND_CTRL);
    assert_lanes("gfx900", &[bounded], |lane| if lane % 16 == 15 { 0 } else { lane + 1 });
    assert_lanes("gfx900", &[dpp(Dpp::RowBcast15, 0b1010)], |lane| [OLD, 15, OLD, 47][lane as usize / 16]);
    assert_lanes("gfx900", &[dpp(Dpp::WaveRor, 15)], |lane| (lane + 63) % 64);
    assert_lanes("gfx1100", &[dpp(Dpp::RowXmask(5), 15)], |lane| lane ^ 5);
    let sevens = inst!(V_MOV_B32, v(4), v(0)).extended(Control::Dpp8([0xff; 3]));
    assert_lanes("gfx1100", &[sevens], |lane| lane | 7);
}

#[test]
fn dpp_leaves_a_lane_whose_source_is_inactive() {
    let exec = |mask| mov(Reg::EXEC_LO, mask);
    let insts = [exec(!1), dpp(Dpp::RowShr(1), 15), exec(!0)];
    assert_lanes("gfx1030", &insts, |lane| if lane < 2 || lane == 16 { OLD } else { lane - 1 });
}

#[test]
fn permutes() {
    assert_lanes("gfx1100", &[inst!(V_PERMLANEX16_B32, v(4), v(0), 0, -1)], |lane| {
        (lane & 16 ^ 16) + lane / 8 % 2 * 15
    });
    assert_lanes("gfx1100:64", &[inst!(V_PERMLANE64_B32, v(4), v(0))], |lane| lane ^ 32);
    let swap = [inst!(V_MOV_B32, v(5), v(0)), inst!(S_NOP, 1), inst!(V_PERMLANE32_SWAP_B32, v(4), v(5))];
    assert_lanes("gfx950", &swap, |lane| if lane < 32 { OLD } else { lane - 32 });
    assert_lanes("gfx900", &[inst!(DS_SWIZZLE_B32, v(4), v(0)).offset(0x041f)], |lane| lane ^ 1);
    let backward = inst!(DS_BPERMUTE_B32, v(4), LANE_OFFSET, v(0)).offset(4);
    assert_lanes("gfx900", &[backward], |lane| (lane + 1) % 64);
    assert_lanes("gfx1100:64", &[backward], |lane| lane & 32 | ((lane + 1) % 32));
    assert_lanes("gfx900", &[inst!(DS_PERMUTE_B32, v(4), LANE_OFFSET, v(0)).offset(4)], |lane| {
        (lane + 63) % 64
    });
}

#[test]
fn single_lanes_and_lane_counts() {
    let copy = [inst!(V_READLANE_B32, s(4), v(0), 7), inst!(V_WRITELANE_B32, v(4), s(4), 3)];
    assert_lanes("gfx1030", &copy, |lane| if lane == 3 { 7 } else { OLD });
    let count = [inst!(V_MBCNT_LO_U32_B32, v(4), -1, 0), inst!(V_MBCNT_HI_U32_B32, v(4), -1, v(4))];
    assert_lanes("gfx900", &count, |lane| lane);
}

#[test]
fn m0_chooses_registers() {
    assert_lanes("gfx1030", &[mov(Reg::M0, 2), inst!(V_MOVRELD_B32, v(2), v(0))], |lane| lane);
    assert_lanes("gfx1030", &[mov(Reg::M0, 1), inst!(V_MOVRELS_B32, v(4), v(0))], |lane| 4 * lane);
    let indexed = [inst!(S_SET_GPR_IDX_ON, 1, 1), inst!(V_MOV_B32, v(4), v(0)), inst!(S_SET_GPR_IDX_OFF)];
    assert_lanes("gfx900", &indexed, |lane| 4 * lane);
}
