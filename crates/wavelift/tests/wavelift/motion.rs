//! Machine CSE, LICM and sinking, each alone on machine IR, and what the passes on the IR do in the same cases.

use wavelift::Compiler;
use wavelift::inspect::{Form, Observer};
use wavelift_amdgpu::{Amdgpu, CodeMotion};
use wavelift_mir::Function;
use wavelift_regalloc::Options;

use crate::support::{bytes_of_u32s, parse, setups_at_both_levels, u32s};

#[derive(Clone, Copy)]
enum Pass {
    Share,
    Hoist,
    Sink,
}

/// Convergent instructions that make a VGPR or an SGPR from `%0`.
const CONVERGENT: &[&str] = &[
    "vector = SET_INACTIVE %0, 0",
    "vector = MOV_DPP %0, %0",
    "vector = DS_SWIZZLE_B32 %0",
    "scalar = V_READFIRSTLANE_B32 %0",
    "scalar = S_AND_B32 exec_lo, %1",
];
const PLAIN: &str = "vector = V_MUL_LO_U32 %0, %0";

/// The function after `pass`, with `vectors` VGPRs. In `body`, `%0` is a VGPR, `%1` an SGPR and `%2` a mask.
fn run(pass: Pass, vectors: u16, body: &str) -> String {
    let machine = Amdgpu::new("gfx1100".parse().unwrap());
    let start = "function f selected | bb0: | %0:vector = copy v0 | %1:scalar = copy s0 | %2:mask.divergent = V_CMP_GT_U32 %0, %1";
    let mut function = Function::parse(&format!("{start} | {body}").replace('|', "\n"), &machine).unwrap();
    function.verify(&machine).unwrap();
    let mut motion = CodeMotion::default();
    motion.survey(&function, &machine, &Options { scalars: 100, vectors, ..Options::default() });
    match pass {
        Pass::Share => motion.share(&mut function),
        Pass::Hoist => motion.hoist(&mut function),
        Pass::Sink => motion.sink(&mut function, &machine),
    }
    function.verify(&machine).unwrap();
    function.display(&machine).to_string()
}

/// The block that defines each of `registers` after `pass`.
fn homes<const N: usize>(pass: Pass, body: &str, registers: [u32; N]) -> [Option<usize>; N] {
    let text = run(pass, 128, body);
    registers
        .map(|number| text.split("\nbb").skip(1).position(|block| block.contains(&format!("%{number}:"))))
}

/// Reads `%3` and `%4`.
const READ: &str = "%9:vector = V_SUB_NC_U32 %3, %4 | DS_STORE_B32 %0, %9";

/// A loop in which only some lanes run `body`, as block 2.
fn in_branch_in_loop(body: &str) -> String {
    format!(
        "jump bb1 | bb1: | branch %2, bb2, bb3 | bb2: | {body} | jump bb3 | bb3: | branch %2, bb1, bb4 | bb4: | end"
    )
}

#[test]
fn a_plain_instruction_is_hoisted_and_a_convergent_one_beside_it_is_not() {
    for convergent in CONVERGENT {
        let body = in_branch_in_loop(&format!("%3:{PLAIN} | %4:{convergent} | {READ}"));
        assert_eq!(homes(Pass::Hoist, &body, [3, 4, 9]), [Some(0), Some(2), Some(2)], "{convergent}");
    }
}

#[test]
fn a_plain_instruction_is_shared_and_a_convergent_one_beside_it_is_not() {
    for convergent in CONVERGENT {
        let inner = in_branch_in_loop(&format!("%3:{PLAIN} | %4:{convergent} | {READ}"));
        let body = format!("%5:{PLAIN} | %6:{convergent} | {inner}");
        assert_eq!(homes(Pass::Share, &body, [3, 4]), [None, Some(2)], "{convergent}");
        assert!(run(Pass::Share, 128, &body).contains("V_SUB_NC_U32 %5, %4"));
    }
}

#[test]
fn a_plain_instruction_sinks_and_a_convergent_one_beside_it_does_not() {
    for convergent in CONVERGENT {
        let body = format!(
            "%3:{PLAIN} | %4:{convergent} | branch %2, bb1, bb2 | bb1: | {READ} | jump bb2 | bb2: | end"
        );
        assert_eq!(homes(Pass::Sink, &body, [3, 4]), [Some(1), Some(0)], "{convergent}");
    }
}

#[test]
fn what_another_lane_may_read_does_not_sink() {
    let body = format!(
        "%3:{PLAIN} | branch %2, bb1, bb2 | bb1: | %4:scalar = V_READLANE_B32 %3, 5 | {READ} | jump bb2 | bb2: | end"
    );
    assert_eq!(homes(Pass::Sink, &body, [3]), [Some(0)]);
}

#[test]
fn nothing_crosses_the_end_of_a_loop_or_sinks_into_one() {
    let counting = "jump bb1 | bb1: | %5:scalar = phi 0, bb0, %6, bb1 | %6:scalar = S_ADD_I32 %5, 1
        %3:vector = copy %6 | %7:scalar = S_MUL_I32 %1, %1 | %8:mask.divergent = V_CMP_GT_U32 %0, %6 | branch %8, bb1, bb2 | bb2:";
    let body = format!("{counting} | %4:scalar = S_MUL_I32 %1, %1 | {READ} | end");
    assert_eq!(homes(Pass::Sink, &body, [3]), [Some(1)]);
    assert_eq!(homes(Pass::Share, &body, [4]), [Some(2)]);
    let body = format!("%3:{PLAIN} | %4:{PLAIN} | {}", in_branch_in_loop(READ));
    assert_eq!(homes(Pass::Sink, &body, [3]), [Some(0)]);
}

#[test]
fn the_writer_of_the_flag_stays_with_its_reader() {
    let pair = format!("%3:scalar = S_ADD_U32 %1, %1 | %4:scalar = S_ADDC_U32 %1, 0 | {READ}");
    assert_eq!(homes(Pass::Hoist, &in_branch_in_loop(&pair), [3, 4]), [Some(2); 2]);
    let body = format!("%5:scalar = S_ADD_U32 %1, %1 | {}", in_branch_in_loop(&pair));
    assert_eq!(homes(Pass::Share, &body, [3, 4]), [Some(2); 2]);
}

#[test]
fn hoisting_stops_when_the_registers_run_out() {
    let each = |n: u32| format!("%{n}:vector = V_MUL_LO_U32 %0, {n} | DS_STORE_B32 %0, %{n}");
    let body = in_branch_in_loop(&(10..50).map(each).collect::<Vec<_>>().join("|"));
    let hoisted =
        |vectors| run(Pass::Hoist, vectors, &body).split("\nbb1").next().unwrap().matches("V_MUL_LO").count();
    assert_eq!(hoisted(128), 40);
    assert!((8..16).contains(&hoisted(16)), "{}", hoisted(16));
}

/// The odd lanes read their inactive neighbours in each of `%n` rounds. The same `set.inactive` has run before, in all lanes.
const COUNTING: &str = "define amdgpu_kernel void @k(ptr addrspace(1) %data, i32 %n) {
    start:
      %id = call i32 @llvm.amdgcn.workitem.id.x()
      %at = getelementptr i32, ptr addrspace(1) %data, i32 %id
      %x = load i32, ptr addrspace(1) %at
      %before = call i32 @llvm.amdgcn.set.inactive.i32(i32 %x, i32 1000)
      %kept = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %before)
      %odd = trunc i32 %id to i1
      br label %loop
    loop:
      %i = phi i32 [ 0, %start ], [ %next, %latch ]
      %sum = phi i32 [ %kept, %start ], [ %total, %latch ]
      br i1 %odd, label %some, label %latch
    some:
      %plain = mul i32 %x, %x
      %filled = call i32 @llvm.amdgcn.set.inactive.i32(i32 %x, i32 1000)
      %moved = call i32 @llvm.amdgcn.ds.swizzle(i32 %filled, i32 1055)
      %neighbor = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %moved)
      %mixed = xor i32 %sum, %plain
      %more = add i32 %mixed, %neighbor
      br label %latch
    latch:
      %total = phi i32 [ %sum, %loop ], [ %more, %some ]
      %next = add i32 %i, 1
      %again = icmp ult i32 %next, %n
      br i1 %again, label %loop, label %end
    end:
      store i32 %total, ptr addrspace(1) %at
      ret void
    }";

#[test]
fn set_inactive_stays_in_its_branch_while_a_plain_instruction_is_hoisted() {
    let module = parse(COUNTING);
    let passes = [
        (Form::Ir, "hoist"),
        (Form::Mir, "machine-cse"),
        (Form::Mir, "machine-licm"),
        (Form::Mir, "machine-sink"),
    ];
    for (form, pass) in passes {
        let mut compiler = Compiler::new("gfx900".parse().unwrap());
        let text =
            Observer::default().print(&mut compiler, &module, form, Some(pass)).unwrap().to_lowercase();
        let blocks: Vec<_> = text.split("\ndeclare").next().unwrap().split("\nbb").skip(1).collect();
        let having = |word: &str| {
            (0..blocks.len()).filter(|&at| blocks[at].replace('_', ".").contains(word)).collect::<Vec<_>>()
        };
        assert_eq!((having("mul"), having("set.inactive")), (vec![0], vec![0, 2]), "{pass}: {text}");
    }
    for setup in setups_at_both_levels(&["gfx900", "gfx1200"]) {
        let mut data = bytes_of_u32s(0..32);
        setup.compile(&module).run((1, 32), &mut [&mut data], &[&3u32.to_le_bytes()]);
        let expected = (0..32).map(|x| (0..3 * (x % 2)).fold(x, |sum, _| (sum ^ (x * x)) + 1000));
        assert_eq!(u32s(&data), expected.collect::<Vec<_>>(), "{setup}");
    }
}
