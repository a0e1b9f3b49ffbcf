//! Loading, the arguments, and the state that a wave starts in.

use proptest::prelude::*;
use proptest::test_runner::TestRunner;
use wavelift_emit::{Argument, Hidden, Input};
use wavelift_isa::Opcode::*;
use wavelift_isa::Reg;
use wavelift_sim::{CodeObject, LaunchError};

use crate::support::*;

#[test]
fn work_item_ids_arrive_apart_or_packed() {
    let ids = |name, reg| {
        let mut test = Test::on(name);
        test.insts.insert(0, inst!(V_MOV_B32, v(4), reg));
        (test.block, test.kernel.last_workitem_axis) = ([2, 3, 4], 2);
        let lane = [inst!(V_MBCNT_LO_U32_B32, v(5), -1, 0), inst!(V_LSHLREV_B32, LANE_OFFSET, 2, v(5))];
        test.then(lane).then([store(v(4), 0)]).run().unwrap()[23]
    };
    assert_eq!([0, 1, 2].map(|axis| ids("gfx900", v(axis))), [1, 2, 3]);
    assert_eq!(ids("gfx1100", v(0)), 1 | 2 << 10 | 3 << 20);
}

#[test]
fn the_last_workgroup_has_the_highest_ids() {
    let last = |name, reg: fn(&Test) -> Reg| {
        let mut test =
            Test::with_inputs(name, &[Input::WorkgroupIdX, Input::WorkgroupIdY, Input::WorkgroupIdZ]);
        test.grid = [2, 3, 4];
        let reg = reg(&test);
        test.lanes(reg)[0]
    };
    assert_eq!(last("gfx1100", |test| test.input(Input::WorkgroupIdY)), 2);
    assert_eq!(last("gfx1200", |_| Reg::ttmp(9, 1)), 1);
    assert_eq!(last("gfx1200", |_| Reg::ttmp(7, 1)), 2 | 3 << 16);
}

#[test]
fn the_packet_and_the_hidden_arguments_describe_the_launch() {
    let read = |input, offset| {
        let mut test = Test::with_inputs("gfx900", &[Input::DispatchPtr]);
        test.kernel.arguments.push(Argument::hidden(Hidden::BlockCountY, 8));
        (test.grid, test.kernel.kernarg_bytes) = ([3, 5, 1], 8 + Hidden::BLOCK_BYTES);
        let load = inst!(S_LOAD_B32, s(10), test.input(input), OFF).offset(offset);
        test.then([load]).lanes(s(10))[0]
    };
    assert_eq!(read(Input::DispatchPtr, 4), 64 | 1 << 16);
    assert_eq!(read(Input::DispatchPtr, 12), 3 * 64);
    assert_eq!(read(Input::KernargSegmentPtr, 12), 5);
}

#[test]
fn a_call_returns() {
    let link = Reg::sgpr(30, 2);
    let insts = [
        inst!(S_CALL_B64, link, 2),
        inst!(S_ADD_U32, s(4), s(4), 1),
        inst!(S_BRANCH, 2),
        mov(s(4), 5),
        inst!(S_SETPC_B64, link),
    ];
    assert_eq!(Test::on("gfx900").then(insts).lanes(s(4))[0], 6);
}

#[test]
fn a_launch_is_counted_or_refused() {
    let test = Test::on("gfx1100");
    let code = CodeObject::load(&test.code_object()).unwrap();
    assert_eq!(code.kernels().collect::<Vec<_>>(), ["k"]);
    let launch = || code.launch("k").value(0u64.to_le_bytes());
    let stats = launch().grid([3, 1, 1]).block([33, 1, 1]).run().unwrap();
    assert_eq!((stats.waves(), stats.instructions()), (6, 6 * (test.insts.len() as u64 + 1)));

    assert_eq!(code.launch("other").run(), Err(LaunchError::UnknownKernel("other".into())));
    let refusals = [
        (code.launch("k"), "takes 1 arguments, not 0"),
        (code.launch("k").value([0; 4]), "argument 0 has 8 bytes, but the value has 4"),
        (launch().block([u32::MAX; 3]), "limit of 1024"),
        (launch().grid([1, 0, 1]), "at least 1"),
        (launch().dynamic_lds(65536), "66560 bytes of LDS"),
    ];
    for (launch, words) in refusals {
        let error = launch.run().unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
}

#[test]
fn a_workgroup_must_fit_with_its_registers() {
    let code = Test::on("gfx900").then([inst!(V_MOV_B32, v(64), 0)]).code_object();
    let code = CodeObject::load(&code).unwrap();
    let launch = |items| code.launch("k").value(0u64.to_le_bytes()).block([items, 1, 1]).run();
    assert_eq!(launch(768).unwrap().waves(), 12);
    assert!(launch(769).unwrap_err().to_string().contains("769 work-items with 68 VGPRs"));
}

#[test]
fn the_loader_refuses_what_the_runtime_does() {
    let good = Test::on("gfx1100").code_object();
    let descriptor =
        good.chunks(64).position(|bytes| bytes[..12] == [0, 4, 0, 0, 0, 0, 0, 0, 8, 0, 0, 0]).unwrap() * 64;
    let edits = [
        (0, 0, "not a 64-bit ELF file"),
        (7, 0, "HSA"),
        (16, 1, "not linked"),
        (18, 62, "AMD GPU"),
        (48, 0, "no known processor"),
        (descriptor + 1, 8, "disagree on the LDS size"),
        (descriptor + 16, good[descriptor + 16] + 4, "not aligned to 256"),
        (descriptor + 20, 1, "not in executable memory"),
        (descriptor + 52, 0, "user SGPR count"),
    ];
    for (at, byte, words) in edits {
        let mut bad = good.clone();
        bad[at] = byte;
        let error = CodeObject::load(&bad).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
}

#[test]
fn damaged_files_give_errors_and_never_panic() {
    for name in ["gfx600", "gfx90a", "gfx1010", "gfx1200"] {
        let good = Test::on(name).then([load(v(4), 0)]).settle().then([store(v(4), 1)]).code_object();
        let used: Vec<usize> =
            (0..good.len()).filter(|&at| good[at..].iter().take(4).any(|&byte| byte != 0)).collect();

        let edits = prop::collection::vec((prop::sample::select(used), any::<u8>()), 1..4);
        let outcome = TestRunner::new(seeded(1000)).run(&edits, |edits| {
            let mut bad = good.clone();
            edits.into_iter().for_each(|(at, byte)| bad[at] = byte);
            if let Ok(code) = CodeObject::load(&bad) {
                let stats = code.launch("k").budget(100).buffer(&mut [0; 512]).run();
                prop_assert!(stats.is_err() || stats.is_ok_and(|stats| stats.instructions() <= 100));
            }
            Ok(())
        });
        outcome.unwrap();
        assert!(CodeObject::load(&good[..good.len() - 1]).is_err());
    }
}
