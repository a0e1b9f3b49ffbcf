// C = A B, in square tiles that go through workgroup memory.
override TILE: u32 = 4;

struct Sizes { rows: u32, inner: u32, columns: u32 }

@group(0) @binding(0) var<uniform> sizes: Sizes;
@group(0) @binding(1) var<storage> a: array<f32>;
@group(0) @binding(2) var<storage> b: array<f32>;
@group(0) @binding(3) var<storage, read_write> c: array<f32>;
var<workgroup> a_tile: array<f32, TILE * TILE>;
var<workgroup> b_tile: array<f32, TILE * TILE>;

@compute @workgroup_size(TILE, TILE)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_id) at: vec3u) {
    var sum = 0.0;
    for (var start = 0u; start < sizes.inner; start += TILE) {
        let k = start + at.xy;
        a_tile[at.y * TILE + at.x] = select(0.0, a[id.y * sizes.inner + k.x], k.x < sizes.inner);
        b_tile[at.y * TILE + at.x] = select(0.0, b[k.y * sizes.columns + id.x], k.y < sizes.inner);
        workgroupBarrier();
        for (var j = 0u; j < TILE; j++) {
            sum += a_tile[at.y * TILE + j] * b_tile[j * TILE + at.x];
        }
        workgroupBarrier();
    }
    if all(id.xy < vec2(sizes.columns, sizes.rows)) {
        c[id.y * sizes.columns + id.x] = sum;
    }
}
