//! Masked accesses, and the intrinsics that rearrange lanes.

use crate::support::{Setup, bytes_of_u32s, parse, setups_at_both_levels, u32s};

/// The eight words at `%p` after `body`. They start as 10 to 17, and `%a` and `%b` hold four of them each.
fn after(setup: Setup, body: &str) -> Vec<u32> {
    let text = format!(
        "define amdgpu_kernel void @k(ptr addrspace(1) %p) {{
            %q = getelementptr V, ptr addrspace(1) %p, i32 1
            %a = load V, ptr addrspace(1) %p
            %b = load V, ptr addrspace(1) %q
            %odd = trunc V %a to <4 x i1>
            {body}
            ret void
        }}"
    );
    let mut words = bytes_of_u32s(10..18);
    let module = parse(&wavelift::print(&parse(&text.replace('V', "<4 x i32>"))));
    setup.compile(&module).run((1, 1), &mut [&mut words], &[]);
    u32s(&words)
}

#[test]
fn lanes_are_rearranged() {
    let halves = "%h = call {<2 x i32>, <2 x i32>} @llvm.vector.deinterleave2(V %a)
        %even = extractvalue {<2 x i32>, <2 x i32>} %h, 0
        %rest = extractvalue {<2 x i32>, <2 x i32>} %h, 1
        %last = call <2 x i32> @llvm.vector.extract(V %b, i64 2)";
    for (call, expected) in [
        ("vector.reverse(V %a)", [13, 12, 11, 10]),
        ("vector.splice(V %a, V %b, i32 1)", [11, 12, 13, 14]),
        ("vector.splice(V %a, V %b, i32 -1)", [13, 14, 15, 16]),
        ("vector.splice.left(V %a, V %b, i32 3)", [13, 14, 15, 16]),
        ("vector.splice.right(V %a, V %b, i32 3)", [11, 12, 13, 14]),
        ("vector.splice.right(V %a, V %b, i32 0)", [14, 15, 16, 17]),
        ("vector.insert(V %b, <2 x i32> %even, i64 2)", [14, 15, 10, 12]),
        ("vector.interleave2(<2 x i32> %rest, <2 x i32> %last)", [11, 16, 13, 17]),
        ("stepvector()", [0, 1, 2, 3]),
    ] {
        let body = format!("{halves}\n%r = call V @llvm.{call}\nstore V %r, ptr addrspace(1) %p");
        assert_eq!(after(Setup::new("gfx1100"), &body)[..4], expected, "{call}");
    }
}

#[test]
fn lanes_are_searched() {
    for (call, expected) in [
        ("cttz.elts.i32.v4i1(<4 x i1> %odd, i1 true)", 1),
        ("cttz.elts(V <i32 0, i32 0, i32 0, i32 8>, i1 false)", 3),
        ("cttz.elts(V zeroinitializer, i1 false)", 4),
        ("vector.extract.last.active(V %b, <4 x i1> <i1 1, i1 0, i1 1, i1 0>, i32 7)", 16),
        ("vector.extract.last.active(V %b, <4 x i1> zeroinitializer, i32 7)", 7),
    ] {
        let body = format!("%r = call i32 @llvm.experimental.{call}\nstore i32 %r, ptr addrspace(1) %p");
        assert_eq!(after(Setup::new("gfx1100"), &body)[0], expected, "{call}");
    }
}

#[test]
fn masked_accesses_touch_only_their_lanes() {
    // The lanes that are off point far outside the buffer.
    let pointers = "%all = getelementptr i32, ptr addrspace(1) %p, V <i32 -9999, i32 6, i32 9999, i32 0>";
    for setup in setups_at_both_levels(&["gfx900"]) {
        let loaded = |call| {
            after(
                setup,
                &format!("{pointers}\n%r = call V @llvm.masked.{call}\nstore V %r, ptr addrspace(1) %p"),
            )
        };
        let stored = |call| after(setup, &format!("{pointers}\ncall void @llvm.masked.{call}"));
        assert_eq!(loaded("load(ptr addrspace(1) align 4 %q, <4 x i1> %odd, V %a)")[..4], [10, 15, 12, 17]);
        assert_eq!(
            loaded("gather(<4 x ptr addrspace(1)> %all, i32 4, <4 x i1> %odd, V %b)")[..4],
            [14, 16, 16, 10]
        );
        assert_eq!(stored("store(V %a, ptr addrspace(1) %q, i32 16, <4 x i1> %odd)")[4..], [14, 11, 16, 13]);
        let scattered = stored("scatter(V %b, <4 x ptr addrspace(1)> align 4 %all, <4 x i1> %odd)");
        assert_eq!(scattered, [17, 11, 12, 13, 14, 15, 15, 17]);
    }
}

#[test]
fn vectors_of_pointers_convert_to_and_from_wide_integers() {
    let body = "%wide = zext V %a to <4 x i96>
        %fat = inttoptr <4 x i96> %wide to <4 x ptr addrspace(7)>
        %back = ptrtoint <4 x ptr addrspace(7)> %fat to V
        %flat = inttoptr <4 x i96> %wide to <4 x ptr>
        %wider = ptrtoint <4 x ptr> %flat to <4 x i128>
        %again = trunc <4 x i128> %wider to V
        %r = add V %back, %again
        store V %r, ptr addrspace(1) %p";
    for setup in setups_at_both_levels(&["gfx1100"]) {
        assert_eq!(after(setup, body)[..4], [20, 22, 24, 26]);
    }
}

#[test]
fn the_widest_integers_saturate() {
    let body = "%low = bitcast V %a to i128
        %wide = zext i128 %low to i1024
        %sum = call i1024 @llvm.uadd.sat(i1024 %wide, i1024 -9)
        %r = trunc i1024 %sum to i128
        store i128 %r, ptr addrspace(1) %p";
    assert_eq!(after(Setup::new("gfx1100"), body)[..4], [u32::MAX; 4]);
}
