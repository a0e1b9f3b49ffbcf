//! The corners of frame lowering that an allocation reaches only by chance, from machine IR with its registers chosen.

use wavelift_amdgpu::frame::{Convention, Frame};
use wavelift_amdgpu::late::{Entry, Late};
use wavelift_amdgpu::{Amdgpu, Lowering};
use wavelift_emit::{Definition, Linkage, Program, Symbol};
use wavelift_isa::Code;
use wavelift_mir::{File, Function, RegSet};
use wavelift_regalloc::{Options, Usage};

use crate::frames::{call, seed};
use crate::support::{Setup, parse, u32s};

/// Runs `body` as a function that returns `s4`, and gives that. Its `slot1` is too far for an offset field.
fn result_of(name: &'static str, body: &str) -> u32 {
    let machine = Amdgpu::new(name.parse().unwrap());
    let head = "function f assigned\nslot0: size 9000 align 4\nslot1: size 4 align 4\nbb0:";
    let text = format!("{head}\n{body}\nv0 = copy s4\nreturn v0 pins(v0) clobbers()");
    let function = Function::parse(&text, &machine).unwrap();
    function.verify(&machine).unwrap();
    let preserved = RegSet::of(File::Vector, 40..48).with(File::Scalar, 34..40);
    let convention = Convention::called(preserved, &Default::default());
    let options = Options { scalars: 40, vectors: 48, ..Options::default() };
    let frame = Frame::new(&function, &machine, &convention, &options, &Usage::default()).unwrap();

    let (mut code, mut late, target) = (Code::new(), Late::new(), machine.target());
    code.begin_block();
    Lowering::default().run(&function, &machine, &frame, &mut code).unwrap();
    late.insert_waits(target, &mut code, Entry::Called);
    late.cure_hazards(target, &mut code, Entry::Called);
    let mut program = Program::new(*target);
    program.symbols.push(Symbol {
        name: "f".into(),
        linkage: Linkage::Global,
        definition: Definition::Function(code),
    });
    call(Setup::new(name), &program.code_object().unwrap(), "").vgpr(0, 1).unwrap()
}

const TARGETS: [&str; 3] = ["gfx803", "gfx1030", "gfx942"];

#[test]
fn the_condition_flag_outlives_far_spills_and_switches_of_lanes() {
    let moves = ["spill v1, slot1, 0", "v2 = reload slot1, 0 lanes(all)", "v3 = copy 7 lanes(quads)"];
    for (name, between) in TARGETS.into_iter().flat_map(|name| moves.map(|between| (name, between))) {
        for (other, expected) in [(1, 11), (2, 22)] {
            let body = format!("s_cmp_eq_u32 1, {other}\n{between}\ns4 = s_cselect_b32 11, 22");
            assert_eq!(result_of(name, &body), expected, "{name}: {between}");
        }
    }
}

#[test]
fn a_far_spill_under_a_live_flag_goes_where_it_is_reloaded_from() {
    let body = "s_cmp_eq_u32 1, 1
        spill v1, slot1, 0 lanes(all)
        s4 = s_cselect_b32 0, 1
        v41 = reload slot1, 0 lanes(all)
        s4 = v_readlane_b32 v41, s4";
    TARGETS.into_iter().for_each(|name| assert_eq!(result_of(name, body), seed(1, 0), "{name}"));
}

#[test]
fn the_register_of_a_result_can_be_swapped_in_all_its_lanes() {
    let body = "v0, v40 = swap v40, v0 lanes(all)\ns4 = v_readlane_b32 v0, 0";
    TARGETS.into_iter().for_each(|name| assert_eq!(result_of(name, body), seed(40, 0), "{name}"));
}

/// Runs `k` of `text` on gfx803 with the largest workgroup, which fits only with 64 VGPRs or fewer, and gives
/// the last word of its buffer.
fn last_word_with_every_work_item(text: &str) -> u32 {
    let mut out = vec![0; 256];
    Setup::new("gfx803").compile(&parse(text)).run((1, 1024), &mut [&mut out], &[]);
    u32s(&out)[63]
}

#[test]
fn a_swap_takes_its_spare_from_the_vgprs_that_a_function_is_given() {
    let text = "define hidden i32 @f(i32 %a, i32 %b, ptr addrspace(1) %p) noinline {
        entry:
          br label %loop
        loop:
          %x = phi i32 [ %a, %entry ], [ %y, %loop ]
          %y = phi i32 [ %b, %entry ], [ %x, %loop ]
          %v = load volatile <42 x i32>, ptr addrspace(1) %p
          store volatile <42 x i32> %v, ptr addrspace(1) %p
          %more = icmp ult i32 %x, %y
          br i1 %more, label %loop, label %done
        done:
          ret i32 %x
        }
        define amdgpu_kernel void @k(ptr addrspace(1) %p) {
          %result = call i32 @f(i32 1, i32 2, ptr addrspace(1) %p)
          %last = getelementptr i32, ptr addrspace(1) %p, i32 63
          store i32 %result, ptr addrspace(1) %last
          ret void
        }";
    assert_eq!(last_word_with_every_work_item(text), 2);
}

#[test]
fn a_swap_needs_no_spare_when_a_result_takes_every_vgpr() {
    let text = "define hidden amdgpu_gfx <64 x i32> @f(i32 %a, i32 %b) noinline {
          %first = insertelement <64 x i32> zeroinitializer, i32 %b, i32 0
          %both = insertelement <64 x i32> %first, i32 %a, i32 1
          ret <64 x i32> %both
        }
        define amdgpu_kernel void @k(ptr addrspace(1) %p) {
          %all = call amdgpu_gfx <64 x i32> @f(i32 3, i32 5)
          %first = extractelement <64 x i32> %all, i32 0
          %second = extractelement <64 x i32> %all, i32 1
          %result = sub i32 %first, %second
          %last = getelementptr i32, ptr addrspace(1) %p, i32 63
          store i32 %result, ptr addrspace(1) %last
          ret void
        }";
    assert!(Setup::new("gfx803").compile(&parse(text)).assembly().contains("v_xor_b32"));
    assert_eq!(last_word_with_every_work_item(text), 2);
}
