//! A register must not be touched before the wait for the memory operation that holds it.

use wavelift_isa::Opcode::*;
use wavelift_isa::{Inst, Reg, Waitcnt};
use wavelift_sim::FaultKind::MissingWait;

use crate::support::*;

fn wait(name: &str, counts: Waitcnt) -> Inst {
    inst!(S_WAITCNT, i64::from(counts.pack(&target(name))))
}

fn vmcnt(name: &str, vm: u8) -> Inst {
    wait(name, Waitcnt { vm, ..Waitcnt::NONE })
}

fn lgkmcnt(name: &str, lgkm: u8) -> Inst {
    wait(name, Waitcnt { lgkm, ..Waitcnt::NONE })
}

fn read(reg: Reg) -> [Inst; 1] {
    [inst!(V_MOV_B32, v(9), reg)]
}

#[test]
fn a_counted_wait_covers_only_the_older_loads() {
    let loads = [load(v(4), 0), load(v(5), 0)];
    for name in ["gfx600", "gfx900", "gfx1030", "gfx1100"] {
        assert_needs(
            name,
            &loads,
            &[vmcnt(name, 1)],
            &read(v(4)),
            MissingWait,
            "v4 is read before a wait on vmcnt",
        );
        assert_needs(
            name,
            &loads,
            &[vmcnt(name, 1), vmcnt(name, 0)],
            &[mov(v(5), 0)],
            MissingWait,
            "v5 is overwritten",
        );
    }
    let waits = [inst!(S_WAIT_LOADCNT, 2), inst!(S_WAIT_DSCNT, 0), inst!(S_WAIT_LOADCNT_DSCNT, 0x100)];
    assert_needs("gfx1200", &loads, &waits, &read(v(4)), MissingWait, "loadcnt");
}

#[test]
fn stores_share_the_counter_only_before_gfx10() {
    let accesses = [load(v(4), 0), inst!(S_NOP, 0), store(v(0), 1)];
    assert_needs("gfx900", &accesses, &[vmcnt("gfx900", 1)], &read(v(4)), MissingWait, "vmcnt");
    assert_needs(
        "gfx1030",
        &accesses,
        &[vmcnt("gfx1030", 1), vmcnt("gfx1030", 0)],
        &read(v(4)),
        MissingWait,
        "vmcnt",
    );
}

#[test]
fn scalar_loads_return_in_any_order() {
    let scalar = |number| inst!(S_LOAD_B32, s(number), BASE, OFF);
    let waits = [lgkmcnt("gfx1100", 1), lgkmcnt("gfx1100", 0)];
    assert_needs("gfx1100", &[scalar(4), scalar(5)], &waits, &read(s(4)), MissingWait, "lgkmcnt");
    let mixed = [inst!(DS_LOAD_B32, v(4), LANE_OFFSET), scalar(4), inst!(DS_LOAD_B32, v(5), LANE_OFFSET)];
    assert_needs("gfx1100", &mixed, &waits, &read(v(4)), MissingWait, "lgkmcnt");
    assert_needs("gfx1200", &mixed, &[inst!(S_WAIT_DSCNT, 1)], &read(v(4)), MissingWait, "dscnt");
    assert_needs("gfx1200", &mixed, &[inst!(S_WAIT_KMCNT, 0)], &read(s(4)), MissingWait, "kmcnt");
}

#[test]
fn a_flat_load_needs_both_counters() {
    let address = [inst!(V_MOV_B32, v(2), s(24)), inst!(V_MOV_B32, v(3), s(25))];
    let flat = [address[0], address[1], inst!(FLAT_LOAD_B32, v(4), Reg::vgpr(2, 2)), load(v(5), 0)];
    assert_needs(
        "gfx1030",
        &flat,
        &[vmcnt("gfx1030", 1), lgkmcnt("gfx1030", 0)],
        &read(v(4)),
        MissingWait,
        "lgkmcnt",
    );
    let waits = [lgkmcnt("gfx900", 0), vmcnt("gfx900", 1), vmcnt("gfx900", 0)];
    assert_needs("gfx900", &flat, &waits, &read(v(4)), MissingWait, "vmcnt");
}

#[test]
fn a_load_may_overwrite_another_only_before_gfx12() {
    let first = [load(v(4), 0)];
    Test::on("gfx1100").then(first).then(first).assert_runs();
    assert_needs("gfx1200", &first, &[inst!(S_WAIT_LOADCNT, 0)], &first, MissingWait, "overwritten");
}

#[test]
fn gfx6_reads_store_data_late() {
    let expcnt = wait("gfx600", Waitcnt { exp: 0, ..Waitcnt::NONE });
    assert_needs("gfx600", &[store(v(0), 0)], &[expcnt], &[mov(v(0), 0)], MissingWait, "expcnt");
}

#[test]
fn an_old_barrier_needs_the_counters_drained() {
    assert_needs(
        "gfx900",
        &[store(v(0), 0)],
        &[vmcnt("gfx900", 0)],
        &[inst!(S_BARRIER)],
        MissingWait,
        "a barrier",
    );
    Test::on("gfx90a").then([store(v(0), 0), inst!(S_BARRIER)]).assert_runs();
}

#[test]
fn a_new_barrier_does_not_wait_for_lds_stores() {
    let test = |waits: &[Inst], partner| {
        let mut test =
            Test::on("gfx1100").then([inst!(DS_STORE_B32, LANE_OFFSET, v(0))]).then(waits.to_vec());
        test.block[0] = 64;
        test.then([
            inst!(S_BARRIER),
            inst!(V_XOR_B32, v(4), partner, LANE_OFFSET),
            inst!(DS_LOAD_B32, v(4), v(4)),
        ])
    };
    test(&[lgkmcnt("gfx1100", 0)], 128).assert_runs();
    test(&[], 128).assert_faults(MissingWait, "wave 1 did not wait for ds_store_b32");
    test(&[], 4).assert_runs();
}

#[test]
fn the_vgprs_are_not_freed_under_a_scratch_store() {
    let mut test = Test::on("gfx1100").then([
        inst!(SCRATCH_STORE_B32, OFF, v(0), OFF),
        inst!(S_NOP, 0),
        inst!(S_SENDMSG, 3),
    ]);
    test.kernel.scratch_bytes = 4;
    test.assert_faults(MissingWait, "vscnt");
}
