//! Objects on the stack, and what a caller and its callee must agree on besides registers.

use crate::support::{Setup, parse, setups_at_both_levels, u32s};

/// Calls `@f` in four lanes with the lane's number and a 4 that the compiler cannot see.
const KERNEL: &str = "
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %four) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %result = call i32 @f(i32 %id, i32 %four)
  %own = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %result, ptr addrspace(1) %own
  ret void
}";

#[track_caller]
fn check(functions: &str, expected: [u32; 4]) {
    let module = parse(&format!("{functions}{KERNEL}"));
    for setup in setups_at_both_levels(&["gfx900", "gfx1100"]) {
        let mut out = vec![0; 16];
        setup.compile(&module).run((1, 4), &mut [&mut out], &[&4u32.to_le_bytes()]);
        assert_eq!(u32s(&out), expected, "{setup}");
    }
}

#[test]
fn a_lane_that_waits_keeps_its_object_while_others_free_theirs() {
    for inlining in ["noinline", "alwaysinline"] {
        let functions = format!(
            "define i32 @read(ptr addrspace(5) %object) noinline {{
               %own = alloca i32, addrspace(5)
               store volatile i32 9, ptr addrspace(5) %own
               %value = load volatile i32, ptr addrspace(5) %object
               ret i32 %value
             }}
             define i32 @f(i32 %id, i32 %four) {inlining} {{
             entry:
               br label %loop
             loop:
               %turn = phi i32 [0, %entry], [%next, %again]
               %top = call ptr addrspace(5) @llvm.stacksave.p5()
               %object = alloca i32, i32 %four, addrspace(5)
               store volatile i32 7, ptr addrspace(5) %object
               %is_own = icmp eq i32 %turn, %id
               br i1 %is_own, label %found, label %again
             again:
               call void @llvm.stackrestore.p5(ptr addrspace(5) %top)
               %next = add i32 %turn, 1
               %more = icmp ult i32 %next, 2
               br i1 %more, label %loop, label %missed
             found:
               %value = call i32 @read(ptr addrspace(5) %object)
               ret i32 %value
             missed:
               ret i32 0
             }}"
        );
        check(&functions, [7, 7, 0, 0]);
    }
}

#[test]
fn an_object_is_freed_only_for_the_active_lanes() {
    let function = "define i32 @f(i32 %id, i32 %four) noinline {
          %top = call ptr addrspace(5) @llvm.stacksave.p5()
          %old = alloca i32, i32 %four, addrspace(5)
          store volatile i32 7, ptr addrspace(5) %old
          %frees = icmp eq i32 %id, 0
          br i1 %frees, label %free, label %join
        free:
          call void @llvm.stackrestore.p5(ptr addrspace(5) %top)
          br label %join
        join:
          %new = alloca i32, i32 %four, addrspace(5)
          store volatile i32 9, ptr addrspace(5) %new
          %living = select i1 %frees, ptr addrspace(5) %new, ptr addrspace(5) %old
          %value = load volatile i32, ptr addrspace(5) %living
          ret i32 %value
        }";
    check(function, [9, 7, 7, 7]);
}

#[test]
fn a_byval_object_and_a_function_have_the_alignment_that_they_ask_for() {
    let functions = "define i32 @first() noinline { ret i32 1 }
        define i32 @misalignment(ptr addrspace(5) byval(i32) align 64 %object, i32 %four) noinline align 1024 {
          %address = ptrtoint ptr addrspace(5) %object to i32
          %period = shl i32 %four, 4
          %low = urem i32 %address, %period
          %value = load i32, ptr addrspace(5) %object
          %sum = add i32 %low, %value
          ret i32 %sum
        }
        define i32 @f(i32 %id, i32 %four) {
          %object = alloca i32, align 64, addrspace(5)
          store i32 %id, ptr addrspace(5) %object
          %of_object = call i32 @misalignment(ptr addrspace(5) byval(i32) align 64 %object, i32 %four)
          %address = ptrtoint ptr @misalignment to i32
          %period = shl i32 %four, 8
          %of_function = urem i32 %address, %period
          %sum = add i32 %of_object, %of_function
          ret i32 %sum
        }";
    check(functions, [0, 1, 2, 3]);
}

#[test]
fn a_call_through_a_pointer_finds_a_large_result_whatever_the_callee_s_attributes() {
    let functions = r#"@pointer = addrspace(1) global ptr @large
        define amdgpu_gfx [100 x i32] @large(i32 %x) noinline "amdgpu-flat-work-group-size"="1,64" {
          %result = insertvalue [100 x i32] zeroinitializer, i32 %x, 3
          ret [100 x i32] %result
        }
        define i32 @f(i32 %id, i32 %four) {
          %callee = load volatile ptr, ptr addrspace(1) @pointer
          %all = call amdgpu_gfx [100 x i32] %callee(i32 %id)
          %value = extractvalue [100 x i32] %all, 3
          ret i32 %value
        }"#;
    check(functions, [0, 1, 2, 3]);
}

#[test]
fn inlined_calls_share_a_large_slot() {
    let functions = "define internal i32 @through_memory(i32 %index, i32 %x) alwaysinline {
          %array = alloca [256 x i32], addrspace(5)
          %element = getelementptr i32, ptr addrspace(5) %array, i32 %index
          store volatile i32 %x, ptr addrspace(5) %element
          %same = load volatile i32, ptr addrspace(5) %element
          %sum = add i32 %same, %index
          ret i32 %sum
        }
        define internal i32 @f(i32 %id, i32 %four) alwaysinline {
          %a = call i32 @through_memory(i32 %id, i32 10)
          %b = call i32 @through_memory(i32 %four, i32 %a)
          %c = call i32 @through_memory(i32 %b, i32 %id)
          ret i32 %c
        }";
    check(functions, [14, 16, 18, 20]);
    let program = Setup::new("gfx1100").compile(&parse(&format!("{functions}{KERNEL}"))).program;
    assert_eq!(program.kernel("k").unwrap().scratch_bytes(), 1024);
}

#[test]
fn a_waterfall_compares_only_the_bits_of_a_narrow_argument() {
    for (ty, make) in [
        ("i8", "trunc i32 %noisy to i8"),
        ("half", "uitofp i32 %pair to half"),
        ("<3 x i16>", "trunc <3 x i32> %all to <3 x i16>"),
    ] {
        let functions = format!(
            "define amdgpu_gfx i32 @lanes({ty} inreg %x) noinline convergent {{
               %lanes = call i64 @llvm.amdgcn.ballot.i64(i1 true)
               %low = trunc i64 %lanes to i32
               ret i32 %low
             }}
             define i32 @f(i32 %id, i32 %four) convergent {{
               %pair = lshr i32 %id, 1
               %noise = shl i32 %id, 20
               %noisy = or i32 %pair, %noise
               %all = insertelement <3 x i32> zeroinitializer, i32 %noisy, i32 2
               %x = {make}
               %lanes = call amdgpu_gfx i32 @lanes({ty} inreg %x)
               ret i32 %lanes
             }}"
        );
        check(&functions, [0b0011, 0b0011, 0b1100, 0b1100]);
    }
}
