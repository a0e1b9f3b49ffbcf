//! `init.exec` holds from the start of its block in the source, whatever becomes of that block.

use crate::buffers::kernel;
use crate::support::{setups_at_both_levels, u32s};

/// Runs `body` in six lanes, where `CELL(name)` is the address of the lane's own dword, and gives those dwords.
#[track_caller]
fn check(body: &str, expected: [u32; 6]) {
    let line = |line: &str| match line.trim().strip_suffix(')').and_then(|it| it.split_once('(')) {
        Some(("EXEC", mask)) => format!("call void @llvm.amdgcn.init.exec(i64 {mask})\n"),
        Some(("CELL", name)) => format!(
            "{name}.lane = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
             {name} = getelementptr i32, ptr addrspace(1) %out, i32 {name}.lane\n"
        ),
        _ => format!("{line}\n"),
    };
    let module = kernel("", &body.lines().map(line).collect::<String>());
    for setup in setups_at_both_levels(&["gfx900", "gfx1200"]) {
        let (mut spare, mut out) = (vec![0; 4], vec![0; 4 * 6]);
        setup.compile(&module).run((1, 6), &mut [&mut spare, &mut out], &[]);
        assert_eq!(u32s(&out), expected, "{setup}");
    }
}

#[test]
fn a_later_one_is_not_merged_into_the_block_before() {
    let body = "EXEC(1)
        CELL(%cell)
        store i32 7, ptr addrspace(1) %cell
        br label %later
      later:
        EXEC(15)";
    check(body, [7, 0, 0, 0, 0, 0]);
}

#[test]
fn lanes_that_are_switched_on_get_values_of_their_own() {
    let body = "EXEC(1)
        CELL(%first)
        store volatile i32 123456, ptr addrspace(1) %first
        br label %later
      later:
        EXEC(15)
        CELL(%second)
        store volatile i32 123456, ptr addrspace(1) %second";
    check(body, [123_456, 123_456, 123_456, 123_456, 0, 0]);
}

#[test]
fn it_comes_before_a_loop_that_splits_its_block() {
    let body = "CELL(%cell)
        %old = atomicrmw nand ptr addrspace(1) %cell, i32 1 monotonic
        EXEC(3)";
    check(body, [!0, !0, 0, 0, 0, 0]);
}
