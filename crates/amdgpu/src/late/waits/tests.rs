//! One test for each rule of the wait pass.

use wavelift_isa::Opcode::*;

use super::*;
use crate::late::testing::*;

fn waited_from(entry: Entry, name: &str, blocks: &[&[Inst]]) -> String {
    let target = target(name);
    changes(&target, blocks, |code| Waits::default().insert(&target, code, entry))
}

fn waited(name: &str, insts: &[Inst]) -> String {
    waited_from(Entry::Launched, name, &[insts])
}

fn global(number: u16) -> Inst {
    inst!(GLOBAL_LOAD_B32 v(number), v2(100), OFF)
}

fn store(number: u16) -> Inst {
    inst!(GLOBAL_STORE_B32 v2(100), v(number), OFF)
}

fn lds(number: u16) -> Inst {
    inst!(DS_LOAD_B32 v(number), v(100))
}

fn scalar(number: u16) -> Inst {
    inst!(S_LOAD_B32 s(number), s2(80), OFF)
}

fn read(reg: Reg) -> Inst {
    mov(v(99), reg)
}

fn sample(number: u16) -> Inst {
    inst!(IMAGE_SAMPLE v(number), v(100), OFF, Reg::sgpr(8, 8), Reg::sgpr(16, 4))
}

#[test]
fn samples_have_an_order_of_their_own_and_on_gfx12_a_counter() {
    let insts = [sample(0), global(1), sample(2), read(v(0)), read(v(1))];
    assert_eq!(waited("gfx1100", &insts), "_ _ _ s_waitcnt vmcnt(2) _ s_waitcnt vmcnt(1) _");
    assert_eq!(waited("gfx1200", &insts), "_ _ _ s_wait_samplecnt 1 _ s_wait_loadcnt 0 _");
    assert_eq!(waited("gfx1100", &[sample(0), global(0)]), "_ s_waitcnt vmcnt(0) _");
    let drain = inst!(S_WAIT_LOADCNT ZERO);
    assert_eq!(waited("gfx1200", &[sample(0), drain, store(1)]), "_ s_wait_samplecnt 0 _");
}

#[test]
fn a_use_waits_for_its_own_load_only() {
    let insts = [global(0), global(1), global(2), read(v(1)), read(v(0)), read(v(2))];
    assert_eq!(waited("gfx1100", &insts), "_ _ _ s_waitcnt vmcnt(1) _ _ s_waitcnt vmcnt(0) _");
    assert_eq!(waited("gfx1200", &insts), "_ _ _ s_wait_loadcnt 1 _ _ s_wait_loadcnt 0 _");
}

#[test]
fn stores_share_the_counter_before_gfx10() {
    let insts = [global(0), store(1), read(v(0))];
    assert_eq!(waited("gfx900", &insts), "_ _ s_waitcnt vmcnt(1) _");
    assert_eq!(waited("gfx1030", &insts), "_ _ s_waitcnt vmcnt(0) _");
}

#[test]
fn counts_stop_short_of_the_fields_maximum() {
    let mut insts: Vec<_> = (0..20).map(|number| load(&target("gfx803"), v(number))).collect();
    insts.push(read(v(0)));
    assert!(waited("gfx803", &insts).ends_with("_ s_waitcnt vmcnt(14) _"));
}

#[test]
fn scalar_loads_return_in_any_order() {
    assert_eq!(waited("gfx1100", &[scalar(0), scalar(1), read(s(0))]), "_ _ s_waitcnt lgkmcnt(0) _");
    let insts = [scalar(0), lds(0), lds(1), read(v(0))];
    assert_eq!(waited("gfx1100", &insts), "_ _ _ s_waitcnt lgkmcnt(0) _");
    assert_eq!(waited("gfx1200", &insts), "_ _ _ s_wait_dscnt 1 _");
}

#[test]
fn a_generic_access_holds_both_counters() {
    let flat = |number| inst!(FLAT_LOAD_B32 v(number), v2(100));
    let insts = [flat(0), flat(1), read(v(0))];
    assert_eq!(waited("gfx900", &insts), "_ _ s_waitcnt vmcnt(0) lgkmcnt(0) _");
    assert_eq!(waited("gfx1030", &insts), "_ _ s_waitcnt vmcnt(1) lgkmcnt(1) _");
    assert_eq!(waited("gfx1200", &insts), "_ _ s_wait_loadcnt_dscnt 0x101 _");
    assert_eq!(waited("gfx900", &[flat(0), global(0)]), "_ s_waitcnt vmcnt(0) lgkmcnt(0) _");
    let known = insts.map(|inst| inst.with_modifiers(inst.modifiers.with(ModifierFlags::GLOBAL_ONLY)));
    assert_eq!(waited("gfx803", &known), "_ _ s_waitcnt vmcnt(1) _");
}

#[test]
fn overwriting_waits_unless_loads_are_in_order() {
    assert_eq!(waited("gfx1100", &[global(0), mov(v(0), ZERO)]), "_ s_waitcnt vmcnt(0) _");
    assert_eq!(waited("gfx1100", &[global(0), lds(0)]), "_ s_waitcnt vmcnt(0) _");
    assert_eq!(waited("gfx1100", &[global(0), global(0)]), "_ _");
    assert_eq!(waited("gfx1200", &[global(0), global(0)]), "_ s_wait_loadcnt 0 _");
}

#[test]
fn source_registers_are_locked_by_gfx6_stores_and_by_gds() {
    let insts = [inst!(BUFFER_STORE_B32 OFF, v(0), Reg::sgpr(80, 4), OFF), read(v(0)), mov(v(0), ZERO)];
    assert_eq!(waited("gfx600", &insts), "_ _ s_waitcnt expcnt(0) _");
    assert_eq!(waited("gfx700", &insts), "_ _ _");
    let gds = inst!(DS_STORE_B32 v(0), v(1));
    let gds = gds.with_modifiers(gds.modifiers.with(ModifierFlags::GDS));
    assert_eq!(waited("gfx900", &[gds, inst!(S_MOV_B64 Reg::EXEC, ZERO)]), "_ s_waitcnt expcnt(0) _");
}

#[test]
fn joins_take_the_nearer_path() {
    let blocks: [&[Inst]; 3] =
        [&[global(0), global(1), branch(S_CBRANCH_SCC0, 2)], &[global(2)], &[read(v(0))]];
    assert_eq!(waited_from(Entry::Launched, "gfx1100", &blocks), "_ _ _ | _ | s_waitcnt vmcnt(1) _");
}

#[test]
fn a_loop_waits_for_its_last_iteration() {
    let blocks: [&[Inst]; 3] =
        [&[], &[read(v(0)), global(0), global(1), branch(S_CBRANCH_SCC0, 1)], &[read(v(1))]];
    assert_eq!(
        waited_from(Entry::Launched, "gfx1100", &blocks),
        " | s_waitcnt vmcnt(1) _ _ _ _ | s_waitcnt vmcnt(0) _"
    );
}

#[test]
fn requests_merge_and_lose_idle_counters() {
    let everything = [inst!(S_WAITCNT ZERO), inst!(S_WAITCNT_VSCNT Reg::NULL, ZERO)];
    let around = |before: Inst| waited("gfx1100", &[&[before][..], &everything].concat());
    assert_eq!(around(read(v(0))), "_");
    assert_eq!(around(lds(0)), "_ s_waitcnt lgkmcnt(0)");
    assert_eq!(around(store(0)), "_ _");
    let insts = [global(0), lds(1), inst!(S_WAIT_DSCNT ZERO), read(v(0))];
    assert_eq!(waited("gfx1200", &insts), "_ _ s_wait_loadcnt_dscnt 0 _");
}

#[test]
fn a_write_back_keeps_the_wait_after_it() {
    assert_eq!(waited("gfx1200", &[inst!(GLOBAL_WB), inst!(S_WAIT_STORECNT ZERO)]), "_ _");
}

#[test]
fn an_invalidate_waits_for_loads() {
    assert_eq!(waited("gfx1100", &[global(0), inst!(BUFFER_GL0_INV)]), "_ s_waitcnt vmcnt(0) _");
}

#[test]
fn old_barriers_drain_everything() {
    let insts = [store(0), lds(1), inst!(S_BARRIER)];
    assert_eq!(waited("gfx908", &insts), "_ _ s_waitcnt vmcnt(0) lgkmcnt(0) _");
    assert_eq!(waited("gfx90a", &insts), "_ _ _");
}

#[test]
fn vccz_is_recomputed_when_it_may_be_stale() {
    let (whole, half) = (inst!(S_MOV_B64 Reg::VCC, ZERO), inst!(S_MOV_B32 Reg::VCC_LO, ZERO));
    let test = inst!(S_CBRANCH_VCCZ Operand::Label(1), Reg::VCC);
    assert_eq!(waited("gfx700", &[whole, scalar(0), test]), "_ _ s_waitcnt lgkmcnt(0) s_mov_b64 vcc, vcc _");
    assert_eq!(waited("gfx803", &[whole, scalar(0), test]), "_ _ _");
    assert_eq!(waited("gfx900", &[half, test]), "_ s_mov_b64 vcc, vcc _");
    assert_eq!(waited("gfx900", &[half, whole, test]), "_ _ _");
    assert_eq!(waited("gfx1030/64", &[half, test]), "_ _");
}

#[test]
fn a_callee_drains_all_but_stores_at_both_ends() {
    let insts = [global(0), store(1), inst!(S_SETPC_B64 s2(30))];
    assert_eq!(
        waited_from(Entry::Called, "gfx1100", &[&insts]),
        "s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0) _ _ s_waitcnt vmcnt(0) _"
    );
    assert_eq!(waited("gfx1100", &[global(0), inst!(S_SWAPPC_B64 s2(30), s2(4)), read(v(0))]), "_ _ _");
}

#[test]
fn relative_moves_and_final_messages_drain() {
    assert_eq!(waited("gfx1030", &[global(5), inst!(V_MOVRELS_B32 v(9), v(0))]), "_ s_waitcnt vmcnt(0) _");
    let done = inst!(S_SENDMSG Operand::Imm(3));
    assert_eq!(waited("gfx900", &[store(0), done]), "_ s_waitcnt vmcnt(0) _");
    assert_eq!(waited("gfx1200", &[store(0), done]), "_ _");
    assert_eq!(waited("gfx1200", &[inst!(SCRATCH_STORE_B32 OFF, v(0), OFF), done]), "_ s_wait_storecnt 0 _");
}
