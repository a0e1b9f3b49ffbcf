//! Conditionals on one value become one, and a comparison that only guards writes EXEC.

use crate::quality::check;

const START: &str = "%x = load i32, ptr addrspace(1) %in
    %c = icmp slt i32 %x, 0
    %in1 = getelementptr i32, ptr addrspace(1) %in, i32 2
    %in2 = getelementptr i32, ptr addrspace(1) %in, i32 4
    %out1 = getelementptr i32, ptr addrspace(1) %out, i32 2";

/// A guarded load, `between`, and a second conditional that branches to `ways` and runs `arm`, which makes `%v`.
fn two_guards(between: &str, ways: &str, arm: &str) -> String {
    format!(
        "{START}
         br i1 %c, label %first, label %middle
         first:
           %loaded = load i32, ptr addrspace(1) %in1
           br label %middle
         middle:
           %a = phi i32 [%loaded, %first], [7, %entry]
           {between}
           br i1 %c, {ways}
         second:
           {arm}
           br label %end
         end:
           %w = phi i32 [%v, %second], [%a, %middle]
           %all.three = add i32 %w, %b
           store i32 %all.three, ptr addrspace(1) %out"
    )
}

const SAME: &str = "label %second, label %end";
const OPPOSITE: &str = "label %end, label %second";
const LOAD: &str = "%more = load i32, ptr addrspace(1) %in2\n%v = xor i32 %more, %b";
const STORE: &str = "store i32 %b, ptr addrspace(1) %out1\n%v = xor i32 %x, %b";

#[test]
fn guards_on_one_value_share_a_branch() {
    let independent = "%b = mul i32 %x, 77";
    let dependent = "%half = lshr i32 %a, 1\n%b = mul i32 %half, %x";
    for between in [independent, dependent] {
        for arm in [LOAD, STORE] {
            check("gfx900", &two_guards(between, SAME, arm), &[("s_and_saveexec", 1), ("s_cbranch", 1)]);
        }
        check("gfx900", &two_guards(between, OPPOSITE, LOAD), &[("global_load", 3)]);
    }
}

#[test]
fn guards_stay_apart_where_the_order_of_memory_or_of_lanes_matters() {
    let stays = |between, ways, arm| {
        let text = crate::quality::optimised("gfx900", &two_guards(between, ways, arm));
        text.matches("br i1").count() == 2
    };
    let arithmetic = "%b = add i32 %a, 1";
    assert!(!stays(arithmetic, OPPOSITE, LOAD));
    assert!(stays(arithmetic, OPPOSITE, STORE));
    assert!(stays("%b = load i32, ptr addrspace(1) %out1", SAME, STORE));
    assert!(stays("%b = call i32 @llvm.amdgcn.readfirstlane(i32 %a)", SAME, LOAD));
    assert!(stays(arithmetic, SAME, "%v = atomicrmw add ptr addrspace(1) %out1, i32 %b monotonic"));
}

#[test]
fn both_readers_of_a_frozen_value_see_the_same() {
    // Where the first guard fails, the count is poison. It cancels out if the arm and the end agree on it.
    let between = "%n = sub i32 %a, 7
        %count = call i32 @llvm.ctlz.i32(i32 %n, i1 true)
        %b = freeze i32 %count";
    let arm = "%more = load i32, ptr addrspace(1) %in2\n%v = sub i32 %more, %b";
    check("gfx900", &two_guards(between, OPPOSITE, arm), &[]);
}

#[test]
fn a_join_that_takes_what_is_computed_between_two_guards_gets_it() {
    let body = two_guards("%b = mul i32 %a, %x", SAME, LOAD).replace("[%a, %middle]", "[%b, %middle]");
    check("gfx900", &body, &[("s_cbranch", 2)]);
}

#[test]
fn a_comparison_that_only_guards_writes_exec_from_gfx1030_on() {
    let guarded = |after: &str| {
        format!(
            "{START}
             br i1 %c, label %then, label %end
             then:
               store i32 %id, ptr addrspace(1) %out1
               br label %end
             end:
               {after}"
        )
    };
    let goes_on = guarded("store i32 %x, ptr addrspace(1) %out");
    for target in ["gfx1030", "gfx1100", "gfx1200"] {
        check(target, &goes_on, &[("v_cmpx", 1), ("s_and_saveexec", 0)]);
    }
    check("gfx1010", &goes_on, &[("v_cmpx", 0), ("s_and_saveexec", 1)]);
    let read_again = guarded("%y = select i1 %c, i32 %x, i32 %id\nstore i32 %y, ptr addrspace(1) %out");
    check("gfx1100", &read_again, &[("v_cmpx", 0), ("s_and_saveexec", 1)]);
}
