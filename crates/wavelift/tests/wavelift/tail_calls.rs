//! Tail calls: when they are made, that they take no stack, and what is said when they are not made.

use wavelift::{ErrorKind, RemarkKind};

use crate::calls::{expect, with_kernel};
use crate::support::{GENERATIONS, Setup, parse, setups, setups_at_both_levels};

/// The instructions of the function `name`.
fn instructions<'a>(assembly: &'a str, name: &str) -> Vec<&'a str> {
    let lines =
        assembly.lines().skip_while(|line| line.strip_suffix(':') != Some(name)).skip(1).map(str::trim);
    lines.take_while(|line| !line.starts_with(".size")).filter(|line| !line.starts_with('.')).collect()
}

#[test]
fn uniform_inreg_arguments_leave_a_jump_with_no_frame() {
    let module = parse(
        "declare hidden void @narrow(i32 inreg)
         declare void @wide(i64 inreg)
         @pointer = external hidden addrspace(4) constant ptr
         define void @direct(i32 inreg %x) {
           tail call void @narrow(i32 inreg %x)
           ret void
         }
         define void @indirect(i32 inreg %x) {
           %callee = load ptr, ptr addrspace(4) @pointer
           tail call void %callee(i32 inreg %x)
           ret void
         }
         define void @pair(i64 inreg %x) {
           tail call void @wide(i64 inreg %x)
           ret void
         }
         define void @from_lds() {
           %x = load i64, ptr addrspace(3) null
           tail call void @wide(i64 inreg %x)
           ret void
         }",
    );
    for setup in setups_at_both_levels(&["gfx900", "gfx1030", "gfx1200"]) {
        let compiled = setup.compile(&module);
        let assembly = compiled.assembly();
        for (name, reads) in [("direct", 0), ("indirect", 0), ("pair", 0), ("from_lds", 2)] {
            let code = instructions(&assembly, name);
            let count = |text: &str| code.iter().filter(|line| line.contains(text)).count();
            let last = code.last().unwrap();
            assert!(last.starts_with("s_setpc_b64") && !last.contains("s[30:31]"), "{setup}: {code:#?}");
            let frame = ["s_swappc", "s32", "s33", "v_writelane", "scratch_", "buffer_", "exec"].map(count);
            assert_eq!((frame, count("v_readfirstlane")), ([0; 7], reads), "{setup}: {code:#?}");
        }
        assert_eq!(compiled.program.remarks(), []);
    }
}

/// Two functions that call each other `depth` times, with `body` in each. The result is `depth` plus the lane.
fn chain(depth: u32, body: &str) -> String {
    let function = |name: &str, other: &str| {
        format!(
            "define internal i32 @{name}(i32 inreg %left, i32 %x) {{
               {body}
               %done = icmp eq i32 %left, 0
               br i1 %done, label %end, label %more
             more:
               %fewer = add i32 %left, -1
               %r = musttail call i32 @{other}(i32 inreg %fewer, i32 %x)
               ret i32 %r
             end:
               %sum = add i32 %x, {depth}
               ret i32 %sum
             }}\n"
        )
    };
    let main = format!(
        "define internal i32 @main(i32 %t, i32 %n) {{ %r = call i32 @ping(i32 inreg {depth}, i32 %t) ret i32 %r }}"
    );
    function("ping", "pong") + &function("pong", "ping") + &main
}

/// The emulator gives a lane 64 KiB of stack, and faults beyond that.
#[test]
fn a_million_tail_calls_run_in_constant_stack() {
    let compiled = Setup::new("gfx900").compile(&with_kernel(&chain(1_000_000, "")));
    let mut out = vec![0; 4];
    compiled.run((1, 1), &mut [&mut out], &[&[0; 4]]);
    assert_eq!(out, 1_000_000u32.to_le_bytes());
    assert_eq!(compiled.program.kernel("k").unwrap().scratch_bytes(), 0);
}

#[test]
fn a_tail_call_gives_back_its_callers_frame() {
    let frame = "%array = alloca [1024 x i32], addrspace(5)\nstore volatile i32 %x, ptr addrspace(5) %array";
    let module = with_kernel(&chain(40, frame));
    setups(GENERATIONS).for_each(|setup| expect(&setup.compile(&module), |t| t + 40));
}

/// A frame for each round would take several times the emulator's stack.
#[test]
fn lanes_that_leave_a_chain_at_different_depths_cost_one_frame_each() {
    for mark in ["tail", "musttail"] {
        let module = with_kernel(&format!(
            "define internal i32 @count(i32 %left, i32 %total) {{
               %array = alloca [512 x i32], addrspace(5)
               store volatile i32 0, ptr addrspace(5) %array
               %done = icmp eq i32 %left, 0
               br i1 %done, label %end, label %more
             more:
               %fewer = add i32 %left, -1
               %next = add i32 %total, 2
               %r = {mark} call i32 @count(i32 %fewer, i32 %next)
               ret i32 %r
             end:
               ret i32 %total
             }}
             define internal i32 @main(i32 %t, i32 %n) {{
               %group = and i32 %t, 3
               %depth = mul i32 %group, 30
               %r = call i32 @count(i32 %depth, i32 %t)
               ret i32 %r
             }}"
        ));
        for setup in setups_at_both_levels(&["gfx700", "gfx1100"]) {
            expect(&setup.compile(&module), |t| t + t % 4 * 60);
        }
    }
}

#[test]
fn stack_arguments_change_places_and_grow_in_a_tail_call() {
    let module = with_kernel(
        "define internal i32 @last([31 x i32] %unused, i32 %a, ptr addrspace(5) byval(i32) %p, i32 %b, [14 x i32] inreg %sgprs, i32 inreg %k) noinline {
           %c = load i32, ptr addrspace(5) %p
           %ab = sub i32 %a, %b
           %abk = mul i32 %ab, %k
           %r = add i32 %abk, %c
           ret i32 %r
         }
         define internal i32 @swap([31 x i32] %unused, ptr addrspace(5) byval(i32) %p, i32 %b, i32 %a, i32 inreg %k) noinline {
           %r = musttail call i32 @last([31 x i32] poison, i32 %a, ptr addrspace(5) byval(i32) %p, i32 %b, [14 x i32] inreg poison, i32 inreg %k)
           ret i32 %r
         }
         define internal i32 @main(i32 %t, i32 %n) {
           %p = alloca i32, addrspace(5)
           store i32 %t, ptr addrspace(5) %p
           %r = call i32 @swap([31 x i32] poison, ptr addrspace(5) byval(i32) %p, i32 %t, i32 100, i32 inreg %n)
           ret i32 %r
         }",
    );
    setups_at_both_levels(&["gfx803", "gfx900"])
        .for_each(|setup| expect(&setup.compile(&module), |t| 3 * (100 - t) + t));
    setups(&["gfx1100"]).for_each(|setup| expect(&setup.compile(&module), |t| 3 * (100 - t) + t));
}

#[test]
fn a_tail_call_follows_divergent_code_once_the_lanes_have_met() {
    let module = with_kernel(
        "define internal [40 x i32] @large(i32 %x) noinline {
           %r = insertvalue [40 x i32] zeroinitializer, i32 %x, 39
           ret [40 x i32] %r
         }
         define internal [40 x i32] @step(i32 %t, i32 inreg %n) noinline {
         entry:
           %quick = icmp eq i32 %n, 3
           br i1 %quick, label %loop, label %other
         loop:
           %x = phi i32 [ %t, %entry ], [ %next, %loop ]
           %next = add i32 %x, 16
           %again = icmp ult i32 %next, 50
           br i1 %again, label %loop, label %leave
         leave:
           %r = musttail call [40 x i32] @large(i32 %next)
           ret [40 x i32] %r
         other:
           %odd = trunc i32 %t to i1
           br i1 %odd, label %call, label %zero
         call:
           %s = tail call [40 x i32] @large(i32 1000)
           ret [40 x i32] %s
         zero:
           ret [40 x i32] zeroinitializer
         }
         define internal i32 @main(i32 %t, i32 %n) {
           %a = call [40 x i32] @step(i32 %t, i32 inreg %n)
           %b = call [40 x i32] @step(i32 %t, i32 inreg 0)
           %x = extractvalue [40 x i32] %a, 39
           %y = extractvalue [40 x i32] %b, 39
           %r = add i32 %x, %y
           ret i32 %r
         }",
    );
    for setup in setups_at_both_levels(&["gfx900", "gfx1100"]) {
        let compiled = setup.compile(&module);
        expect(&compiled, |t| (t + 16..).step_by(16).find(|&x| x >= 50).unwrap() + t % 2 * 1000);
        assert_eq!(compiled.program.remarks().len(), 1);
    }
}

/// A function whose call is marked `MARK`, and why that call is not a tail call.
const DECLINED: &[(&str, &str)] = &[
    ("void @f(i32 %x) { MARK call void @scalar(i32 inreg %x) ret void }", "`inreg` argument 1 is divergent"),
    ("void @f(ptr %p) { MARK call void %p() ret void }", "the callee is divergent"),
    (
        "void @f(i1 %c) { br i1 %c, label %a, label %b\n a: MARK call void @scalar(i32 inreg 1) ret void\n b: ret void }",
        "only some of the function's lanes",
    ),
    ("void @f() { MARK call amdgpu_gfx void @graphics(i32 inreg 1) ret void }", "may overwrite registers"),
    (
        "amdgpu_gfx void @f() { MARK call amdgpu_gfx void @graphics(i32 inreg 1) ret void }",
        "would change a register",
    ),
    (
        "amdgpu_gfx void @f(ptr addrspace(5) byval(i32) %p) { MARK call amdgpu_gfx void @copied(ptr addrspace(5) byval(i32) %p) ret void }",
        "in this function's frame",
    ),
    ("signext i8 @f() { %r = MARK call i8 @byte() ret i8 %r }", "does not widen its result"),
    ("void @f() { %r = MARK call [40 x i32] @large() ret void }", "in the same memory"),
];

const CALLEES: &str = "declare void @scalar(i32 inreg) declare amdgpu_gfx void @graphics(i32 inreg)
    declare i8 @byte() declare [40 x i32] @large() declare amdgpu_gfx void @copied(ptr addrspace(5) byval(i32))";

#[test]
fn a_declined_tail_call_is_a_remark_and_a_declined_musttail_an_error() {
    let compile = |function: &str, mark: &str| {
        Setup::new("gfx1030")
            .try_compile(&parse(&format!("{CALLEES}\ndefine {}", function.replace("MARK", mark))))
    };
    for &(function, reason) in DECLINED {
        let program = compile(function, "tail").unwrap();
        let remark = &program.remarks()[0];
        assert_eq!((remark.kind(), remark.function()), (RemarkKind::TailCallDeclined, "f"));
        assert!(remark.message().contains(reason) && remark.position().is_some(), "{remark}");
        assert!(program.assembly().unwrap().contains("s_swappc_b64"));

        match compile(function, "musttail") {
            Ok(_) => assert!(reason.contains("lanes"), "{function}"),
            Err(error) => assert!(error.kind() == ErrorKind::Unsupported && error.message().contains(reason)),
        }
    }
    for (function, reason) in [
        ("amdgpu_kernel void @f() { MARK call void @scalar(i32 inreg 1) ret void }", "has no caller"),
        ("i8 @f() { %r = MARK call i8 @byte() ret i8 1 }", "does not return its result"),
    ] {
        assert_eq!(compile(function, "tail").unwrap().remarks(), []);
        assert!(compile(function, "musttail").map(drop).unwrap_err().message().contains(reason));
    }

    let forwards =
        "amdgpu_gfx void @f(i32 inreg %x) { MARK call amdgpu_gfx void @graphics(i32 inreg %x) ret void }";
    for (mark, calls) in [("musttail", false), ("notail", true), ("", true)] {
        assert_eq!(compile(forwards, mark).unwrap().assembly().unwrap().contains("s_swappc_b64"), calls);
    }
}
