//! Composites, pointers, control flow, atomics and bounds.

use wavelift_naga::{Argument, Options};

use crate::support::{run, try_wgsl, wgsl};

/// Runs `body` in 8 work-items. Each has its index `i`, and sets `out[i]` to what `body` returns.
#[track_caller]
fn check(declarations: &str, body: &str, expected: impl Fn(u32) -> u32) {
    let source = format!(
        "@group(0) @binding(0) var<storage, read_write> out: array<u32>;
        {declarations}
        fn compute(i: u32) -> u32 {{ {body} }}
        @compute @workgroup_size(8) fn main(@builtin(local_invocation_index) i: u32) {{ out[i] = compute(i); }}"
    );
    let expected: Vec<_> = (0..8).map(expected).collect();
    run(&wgsl(&source), [1, 1], &[vec![0; 8]], |buffers, _| assert_eq!(buffers[0], expected));
}

#[test]
fn constant_tables_are_indexed_in_constant_memory() {
    let table = "struct S { flag: bool, v: vec3u }
        const TABLE = array(S(true, vec3(vec2(1, 2), 3)), S(), S(false, vec3(7)));";
    let body = "let primes = array(2u, 3, 5, 7, 11); return 100 * primes[i] + TABLE[i % 3].v[i] + 50 * u32(TABLE[i].flag);";
    check(table, body, |i| {
        let i = i as usize;
        100 * [2, 3, 5, 7, 11][i.min(4)]
            + [[1, 2, 3], [0; 3], [7; 3]][i % 3][i.min(2)]
            + 50 * u32::from(i == 0)
    });
}

#[test]
fn a_loaded_composite_keeps_its_value() {
    let declarations = "struct Big { head: u32, rest: array<vec2u, 40> }
        fn bump(given: Big, at: u32) -> Big { var big = given; big.rest[at].y += 5; big.head++; return big; }";
    let body = "var a: Big; a.rest[i].y = i; let old = a; a = bump(bump(a, i), 39); a.rest[i].y *= 10;
        return a.rest[i].y + old.rest[i].y + 1000 * a.head + 10000 * a.rest[99 + i].y + old.head + array<u32, 3>()[i];";
    check(declarations, body, |i| (i + 5) * 10 + i + 52000);
}

#[test]
fn pointers_and_private_variables() {
    let declarations = "var<private> seed = vec2u(3, 4); var<private> flags: vec3<bool>;
        fn next() -> u32 { seed = seed.yx + vec2(1, 0); return seed.x; }
        fn swap(a: ptr<function, u32>, b: ptr<private, vec2u>) { let old = *a; *a = (*b).y; (*b).y = old; }";
    let body = "var x = i; swap(&x, &seed); flags[i % 3] = true; let first = next();
        return 1000 * x + 100 * first + 10 * next() + u32(flags.y) + 2 * u32(any(flags.xz));";
    check(declarations, body, |i| 4000 + 100 * (i + 1) + 40 + if i % 3 == 1 { 1 } else { 2 });
}

#[test]
fn switches_in_loops() {
    let body = "var sum = 0u;
        for (var turn = 0; ; turn++) {
            var fresh: u32;
            fresh += 1;
            switch i32(i) - turn {
                case 5, -1: { continue; }
                case -2: { return sum; }
                default: { if turn == 1 { break; } sum += 10 * fresh; }
                case 3: { while sum < 25 { sum += 7; } }
            }
            sum++;
        }
        return 0;";
    check("", body, |i| {
        (0..i as i32 + 2).fold(0, |sum: u32, turn| match i as i32 - turn {
            5 | -1 => sum,
            3 => sum + 25u32.saturating_sub(sum).next_multiple_of(7) + 1,
            _ => sum + if turn == 1 { 1 } else { 11 },
        })
    });
}

#[test]
fn workgroup_memory_starts_as_zero() {
    let declarations =
        "struct S { a: array<vec3f, 11>, count: u32 } var<workgroup> s: S; var<workgroup> b: bool;";
    let body =
        "if i == 3 { s.count += 9; } return workgroupUniformLoad(&s.count) + u32(s.a[i + 3].z) + u32(b);";
    check(declarations, body, |_| 9);
}

#[test]
fn ids_in_three_dimensions() {
    let source = "@group(0) @binding(0) var<storage, read_write> out: array<vec4u>;
        @compute @workgroup_size(5, 4, 4)
        fn main(@builtin(local_invocation_index) i: u32, @builtin(local_invocation_id) id: vec3u,
                @builtin(num_workgroups) groups: vec3u) {
            out[i] = vec4(id, dot(groups, vec3(100, 10, 1)));
        }";
    let expected: Vec<_> = (0..80).flat_map(|i| [i % 5, i / 5 % 4, i / 20, 231]).collect();
    run(&wgsl(source), [2, 3], &[vec![0; 320]], |buffers, _| assert_eq!(buffers[0], expected));
}

#[test]
fn atomics() {
    let source = "struct Cells { signed: array<atomic<i32>, 2>, float: atomic<f32>, wide: atomic<u64>, rest: array<atomic<u32>> }
        @group(0) @binding(0) var<storage, read_write> c: Cells;
        @compute @workgroup_size(8) fn main(@builtin(local_invocation_index) i: u32) {
            atomicMin(&c.signed[0], 3 - i32(i)); atomicMax(&c.signed[1], 3 - i32(i));
            atomicAdd(&c.float, 0.5); atomicMax(&c.wide, u64(i) << 32u);
            atomicSub(&c.rest[0], i); atomicAnd(&c.rest[1], ~(1u << i)); atomicOr(&c.rest[2], 1u << i);
            atomicXor(&c.rest[3], 3u << i); atomicMax(&c.rest[4], 3 - i);
            if i == 2 { atomicStore(&c.rest[5], atomicExchange(&c.rest[6], 5u)); }
            for (var cell = 7u; cell < 9; cell++) {
                loop {
                    let old = atomicLoad(&c.rest[cell]);
                    if atomicCompareExchangeWeak(&c.rest[cell], old, 2 * old).exchanged { break; }
                }
            }
        }";
    let before = vec![0, 0, 0, 0, 0, 0, 100, 0xfff, 0, 0, 0, 0, 77, 1];
    let after = [-4i32 as u32, 3, 4f32.to_bits(), 0, 0, 7, 72, 0xf00, 0xff, 0x101, u32::MAX, 77, 5, 256];
    run(&wgsl(source), [1, 1], &[before], |buffers, _| assert_eq!(buffers[0], after));
}

#[test]
fn runtime_sized_arrays_are_bounded() {
    let source = "struct Item { a: u32, m: mat2x2f } struct List { count: u32, items: array<Item> }
        @group(0) @binding(0) var<storage, read_write> out: array<u32>;
        @group(0) @binding(1) var<storage> list: List;
        @group(0) @binding(2) var<storage, read_write> empty: array<vec4u>;
        @compute @workgroup_size(8) fn main(@builtin(local_invocation_index) i: u32) {
            let item = list.items[i32(i) - 1];
            empty[0].y = 1;
            out[i] = item.a + bitcast<u32>(item.m[1].x) + 100 * arrayLength(&list.items) + empty[i].x;
        }";
    let buffers = [vec![0; 5], (0..16).collect(), vec![9; 3]];
    run(&wgsl(source), [1, 1], &buffers, |buffers, _| {
        assert_eq!(buffers[0], [200, 208, 220, 200, 200]);
        assert_eq!(buffers[2], [9; 3]);
    });
}

#[test]
fn arguments_come_in_the_documented_order() {
    let source = "@group(1) @binding(0) var<storage> late: array<u32>;
        var<immediate> scale: vec3u;
        @group(0) @binding(7) var<uniform> middle: mat3x3f;
        @group(0) @binding(2) var<storage, read_write> early: array<f32>;
        @group(0) @binding(0) var unused: texture_2d<f32>;
        override needed_by_second: f32;
        @compute @workgroup_size(1) fn first() { early[late[scale.z]] = middle[2].z; }
        @compute @workgroup_size(2, 3) fn second() { early[0] = needed_by_second; }
        @fragment fn other() {}";
    let describe = |argument: &Argument| match *argument {
        Argument::Buffer { binding, writable, min_bytes, .. } => {
            format!("{}.{} {writable} {min_bytes}", binding.group, binding.binding)
        }
        Argument::BufferSize { binding, .. } => format!("size {}.{}", binding.group, binding.binding),
        _ => format!("{argument:?}"),
    };
    let shader = try_wgsl(source, Options::new().with_entry_point("first")).unwrap();
    let found: Vec<_> = shader.entry_points()[0].arguments().iter().map(describe).collect();
    let expected =
        ["0.2 true 0", "0.7 false 48", "1.0 false 0", "size 0.2", "size 1.0", "Immediates { bytes: 12 }"];
    assert_eq!(found, expected);

    let both = try_wgsl(source, Options::new().with_override("needed_by_second", 1.0)).unwrap();
    let found: Vec<_> = both.entry_points().iter().map(|it| (it.name(), it.arguments().len())).collect();
    assert_eq!(found, [("first", 6), ("second", 2)]);
}

#[test]
fn expressions_that_naga_leaves_unfolded_may_use_overrides() {
    let source = "@group(0) @binding(0) var<storage, read_write> out: array<f32, 3>;
        override f = 1.5;
        @compute @workgroup_size(1) fn main() {
            var mixed = mix(f, 2.0, 0.5);
            var bits = bitcast<u32>(f);
            let scaled = mat2x2f(f, f, f, f) * 2.0;
            out[0] = mixed;
            out[1] = bitcast<f32>(bits);
            out[2] = scaled[1][1];
        }";
    let expected = [1.75f32, 1.5, 3.0].map(f32::to_bits);
    run(&wgsl(source), [1, 1], &[vec![0; 3]], |buffers, _| assert_eq!(buffers[0], expected));
}

#[test]
fn floats_saturate_at_the_last_integer_that_they_can_hold() {
    let source = "enable f16; enable wgpu_int16;
        @group(0) @binding(0) var<storage, read_write> data: array<i32>;
        @compute @workgroup_size(2) fn main(@builtin(local_invocation_index) i: u32) {
            let x = f32(data[i]);
            data[i] = i32(i16(f16(x)));
            data[2 + i] = i32(u16(f16(x)));
            data[4 + i] = i32(i16(x));
            data[6 + i] = i32(x * 1e9);
        }";
    let input = [60000, -60000, 0, 0, 0, 0, 0, 0].map(i32::cast_unsigned);
    let expected = [32752, -32768, 60000, 0, 32767, -32768, 2147483520, i32::MIN].map(i32::cast_unsigned);
    run(&wgsl(source), [1, 1], &[input.to_vec()], |buffers, _| assert_eq!(buffers[0], expected));
}
