//! Loads, stores and atomics in each address space, and the addresses that processors get wrong.

use wavelift_emit::Input;
use wavelift_isa::Opcode::*;
use wavelift_isa::{Control, Features, HwReg, Inst, ModifierFlags, Opcode, Reg};
use wavelift_sim::FaultKind;

use crate::support::*;

const PAIR: Reg = Reg::vgpr(4, 2);

/// Puts the buffer's address in [`PAIR`].
fn pointer() -> [Inst; 2] {
    [inst!(V_MOV_B32, v(4), BASE.part(0, 1)), inst!(V_MOV_B32, v(5), BASE.part(1, 1))]
}

#[test]
fn narrow_loads_extend_or_merge() {
    let rows = [
        (GLOBAL_LOAD_I8, 0xffff_ff80),
        (GLOBAL_LOAD_U16, 0xfe80),
        (GLOBAL_LOAD_D16_I8, 0x1111_ff80),
        (GLOBAL_LOAD_D16_HI_B16, 0xfe80_1111),
    ];
    for (opcode, expected) in rows {
        let mut test = Test::on("gfx900").then([mov(v(6), 0x1111_1111)]).then(pointer());
        test.buffer[1] = 0xfe80_0000;
        assert_eq!(test.then([inst!(opcode, v(6), PAIR).offset(6)]).lanes(v(6))[0], expected, "{opcode}");
    }
}

#[test]
fn every_form_of_address_reaches_the_same_dword() {
    let forms = [
        (
            "gfx600",
            inst!(BUFFER_LOAD_B32, v(6), PAIR, Reg::sgpr(8, 4), 16).flag(ModifierFlags::ADDR64).offset(1008),
        ),
        ("gfx900", inst!(FLAT_LOAD_B32, v(6), PAIR).offset(1024)),
        ("gfx1100", inst!(GLOBAL_LOAD_B32, v(6), LANE_OFFSET, BASE).offset(1024)),
        ("gfx1200", inst!(S_LOAD_B32, s(6), BASE, OFF).offset(1024)),
        ("gfx803", inst!(S_BUFFER_LOAD_B32, s(6), BUFFER, OFF).offset(1024)),
    ];
    for (name, load) in forms {
        let test = Test::on(name).then(pointer()).then((8..12).map(|number| mov(s(number), 0))).settle();
        assert_eq!(test.then([load]).lanes(load.operands[0].reg().unwrap())[0], 256, "{name}");
    }
}

#[test]
fn a_descriptor_bounds_and_strides_accesses() {
    for name in ["gfx700", "gfx900", "gfx1030", "gfx1200"] {
        let resized = |records| mov(BUFFER.part(2, 1), records);
        let raw = Test::on(name).then([resized(12), load(v(4), 0)]).settle().then([resized(256)]);
        assert_eq!(raw.lanes(v(4))[..4], [0, 1, 2, 0], "{name}");

        let records = Reg::sgpr(8, 4);
        let descriptor = [
            inst!(S_MOV_B32, s(8), s(24)),
            inst!(S_OR_B32, s(9), s(25), 16 << 16),
            mov(s(10), 3),
            mov(s(11), 0),
        ];
        let indexed = inst!(BUFFER_LOAD_B32, v(4), v(0), records, OFF).flag(ModifierFlags::IDXEN).offset(4);
        assert_eq!(Test::on(name).then(descriptor).then([indexed]).lanes(v(4))[..4], [1, 5, 9, 0], "{name}");
    }
}

#[test]
fn atomics_apply_lane_by_lane() {
    let rows: [(Opcode, u32, u32, [u32; 3]); 7] = [
        (GLOBAL_ATOMIC_ADD_U32_RTN, 5, 2, [5, 7, 9]),
        (GLOBAL_ATOMIC_MIN_I32_RTN, 5, u32::MAX, [5, u32::MAX, u32::MAX]),
        (GLOBAL_ATOMIC_INC_U32_RTN, 1, 2, [1, 2, 0]),
        (GLOBAL_ATOMIC_DEC_U32_RTN, 1, 7, [1, 0, 7]),
        (GLOBAL_ATOMIC_CSUB_U32_RTN, 3, 2, [3, 1, 0]),
        (GLOBAL_ATOMIC_ADD_F32_RTN, 0, 0x3f80_0000, [0, 0x3f80_0000, 0x4000_0000]),
        (GLOBAL_ATOMIC_PK_ADD_F16_RTN, 0, 0x3c00_4000, [0, 0x3c00_4000, 0x4000_4400]),
    ];
    for (opcode, initial, data, expected) in rows {
        let mut test =
            Test::on("gfx1200").then(pointer()).then([mov(v(6), data), inst!(opcode, v(7), PAIR, v(6))]);
        test.buffer[0] = initial;
        assert_eq!(test.lanes(v(7))[..3], expected, "{opcode}");
    }
}

#[test]
fn compare_and_swap_takes_the_new_value_first() {
    for name in ["gfx600", "gfx1100"] {
        let operands = [mov(v(4), 9), mov(v(5), 0), mov(v(6), 0), inst!(DS_STORE_B32, v(6), v(5))];
        let in_buffer = inst!(BUFFER_ATOMIC_CMPSWAP_B32_RTN, PAIR, OFF, PAIR, BUFFER, OFF);
        for swap in [in_buffer, inst!(DS_CMPSTORE_RTN_B32, v(4), v(6), v(4), v(5))] {
            assert_eq!(
                Test::on(name).then(operands).settle().then([swap]).lanes(v(4))[..3],
                [0, 9, 9],
                "{name}"
            );
        }
    }
}

#[test]
fn a_barrier_orders_the_waves_of_a_workgroup() {
    let signal_then_wait = vec![inst!(S_BARRIER_SIGNAL, -1), inst!(S_BARRIER_WAIT, 0xffff)];
    for (name, barrier) in [("gfx900", vec![inst!(S_BARRIER)]), ("gfx1200", signal_then_wait)] {
        let exchange = |barrier: &[Inst]| {
            let mut test =
                Test::on(name).then([inst!(DS_STORE_B32, LANE_OFFSET, v(0))]).settle().then(barrier.to_vec());
            test.block[0] = 128;
            test.then([
                mov(v(6), 0x100),
                inst!(V_XOR_B32, v(5), v(6), LANE_OFFSET),
                inst!(DS_LOAD_B32, v(4), v(5)),
            ])
            .settle()
            .then([store(v(4), 0)])
        };
        assert_eq!(exchange(&barrier).run().unwrap()[..128], (0..128).map(|id| id ^ 64).collect::<Vec<_>>());
        exchange(&[]).assert_faults(FaultKind::Undefined, "the data stored");
    }
}

#[test]
fn two_address_accesses_scale_their_offsets() {
    let offsets = |inst: Inst, offsets| inst.with(|modifiers| modifiers.control = Control::Offsets(offsets));
    let write = offsets(inst!(DS_STORE_2ADDR_STRIDE64_B32, LANE_OFFSET, v(0), LANE_OFFSET), [1, 2]);
    let read = offsets(inst!(DS_LOAD_2ADDR_B32, PAIR, LANE_OFFSET), [128, 64]);
    let got = Test::on("gfx803").then([write, read]).dwords(PAIR);
    assert_eq!((got[0][5], got[1][5]), (20, 5));
}

/// A kernel with 64 bytes of scratch memory, set up as its processor needs.
fn with_scratch(name: &str) -> Test {
    let inputs = [Input::PrivateSegmentBuffer, Input::FlatScratchInit, Input::PrivateSegmentWaveOffset];
    let mut test = Test::with_inputs(name, &inputs);
    test.kernel.scratch_bytes = 64;
    if test.target.has(Features::ARCHITECTED_SCRATCH) {
        return test;
    }
    let [_, init, wave] = inputs.map(|input| test.input(input));
    let add = |to: Reg| {
        [
            inst!(S_ADD_U32, to.part(0, 1), to.part(0, 1), wave),
            inst!(S_ADDC_U32, to.part(1, 1), to.part(1, 1), 0),
        ]
    };
    let set = |id, half| inst!(S_SETREG_B32, init.part(half, 1), i64::from(HwReg::whole(id).pack()));
    let flat = match test.target.has(Features::GFX10_PLUS) {
        true => vec![set(HwReg::FLAT_SCRATCH_LO, 0), set(HwReg::FLAT_SCRATCH_HI, 1)],
        false => vec![inst!(S_MOV_B64, Reg::FLAT_SCRATCH, init)],
    };
    test.then(add(Reg::sgpr(0, 2))).then(add(init)).then(flat).settle()
}

#[test]
fn each_lane_has_its_own_scratch_by_every_route() {
    let aperture =
        [inst!(S_MOV_B64, Reg::sgpr(20, 2), Reg::PRIVATE_BASE), mov(v(4), 12), inst!(V_MOV_B32, v(5), s(21))];
    let by_buffer = inst!(BUFFER_LOAD_B32, v(6), OFF, Reg::sgpr(0, 4), OFF).offset(12);
    let by_flat = inst!(FLAT_LOAD_B32, v(6), PAIR);
    for (name, read) in
        [("gfx900", by_buffer), ("gfx1030", by_buffer), ("gfx900", by_flat), ("gfx1100", by_flat)]
    {
        let write = [mov(v(3), 4), inst!(SCRATCH_STORE_B64, v(3), Reg::vgpr(0, 2), OFF).offset(4)];
        let test = with_scratch(name).then(write).settle().then(aperture).then([read]);
        assert_eq!(test.lanes(v(6))[..3], [0, 4, 8], "{name}");
    }
}

#[test]
fn the_addressing_bugs_fault() {
    let scratch = |vector, scalar, offset| inst!(SCRATCH_STORE_B8, vector, v(0), scalar).offset(offset);
    let (vector, scalar) = (v(3).into(), s(20).into());
    let private =
        inst!(BUFFER_STORE_B32, v(3), v(0), Reg::sgpr(0, 4), OFF).flag(ModifierFlags::OFFEN).offset(8);
    let rows = [
        ("gfx900", "gfx1030", 8, scratch(OFF, scalar, -4), "negative scratch offset from an SGPR"),
        ("gfx1010", "gfx1030", 8, scratch(vector, OFF, -3), "multiple of 4"),
        ("gfx1100", "gfx1200", -4, scratch(vector, OFF, 8), "must not be negative"),
        ("gfx1100", "gfx1200", 3, scratch(vector, scalar, 0), "carries out of bit 1"),
        ("gfx803", "gfx900", -4, private, "must not be negative"),
        ("gfx600", "gfx700", -4, inst!(DS_STORE_B32, v(3), v(0)).offset(8), "not negative"),
        ("gfx803", "gfx900", 2, inst!(DS_STORE_B32, v(3), v(0)), "not aligned to 4"),
        ("gfx1010", "gfx1030", 4, inst!(DS_STORE_B64, v(3), PAIR), "not aligned to 8"),
        ("gfx1010", "gfx1030", 0, inst!(FLAT_LOAD_B32, v(6), PAIR).offset(4), "ignores a flat offset"),
        ("gfx700", "gfx803", 1 << 14, inst!(BUFFER_LOAD_B32, v(6), OFF, BUFFER, s(20)), "bounds check"),
    ];
    for (buggy, sound, base, access, words) in rows {
        let start =
            |name| if target(name).has(Features::GFX8_PLUS) { with_scratch(name) } else { Test::on(name) };
        let set = [mov(v(3), base as u32), mov(s(20), base as u32)];
        let test = |name| start(name).then(pointer()).then(set).settle().then([access]);
        test(buggy).assert_faults(FaultKind::BadAddress, words);
        test(sound).assert_runs();
    }
}

#[test]
fn accesses_out_of_bounds_fault() {
    let end = ROW_BYTES * ROWS as i32;
    let global = |opcode, offset| match opcode {
        GLOBAL_LOAD_B32 => inst!(opcode, v(4), LANE_OFFSET, BASE).offset(offset),
        _ => inst!(opcode, LANE_OFFSET, v(0), BASE).offset(offset),
    };
    let rows = [
        (global(GLOBAL_STORE_B32, end - 8), "write of 4 bytes at offset 16384 of argument 0", 2),
        (global(GLOBAL_LOAD_B32, end - 2), "read of 4 bytes at offset 16382", 0),
        (global(GLOBAL_LOAD_B32, -4), "offset -4", 0),
        (inst!(GLOBAL_STORE_B32, LANE_OFFSET, v(0), Reg::sgpr(0, 2)), "constant memory", 0),
        (inst!(DS_STORE_B32, LANE_OFFSET, v(0)).offset(1020), "the LDS, which has 1024", 1),
        (inst!(SCRATCH_STORE_B32, LANE_OFFSET, v(0), OFF), "the scratch memory, which has 64", 16),
    ];
    for (access, words, lane) in rows {
        let fault = with_scratch("gfx1200").then([access]).assert_faults(FaultKind::OutOfBounds, words);
        assert_eq!(fault.lane(), Some(lane));
    }
    let bounded = [mov(Reg::M0, 8), inst!(DS_STORE_B32, LANE_OFFSET, v(0))];
    Test::on("gfx803").then(bounded).assert_faults(FaultKind::OutOfBounds, "M0");
}
