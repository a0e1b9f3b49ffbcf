@group(0) @binding(0) var<storage, read_write> escapes: array<array<u32, 16>>;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let c = vec2f(id.xy) / 8.0 - vec2(1.5, 1.0);
    var z = vec2f();
    var turns = 0u;
    loop {
        z = vec2(z.x * z.x - z.y * z.y, 2.0 * z.x * z.y) + c;
        if dot(z, z) > 4.0 {
            break;
        }
        continuing {
            turns++;
            break if turns == 40;
        }
    }
    escapes[id.y][id.x] = turns;
}
