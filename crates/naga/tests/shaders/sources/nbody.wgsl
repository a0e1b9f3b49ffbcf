// One step of softened gravity.
struct Body { position: vec3f, mass: f32, velocity: vec3f }
struct Step { time: f32, softening: f32 }

@group(0) @binding(0) var<storage> before: array<Body>;
@group(1) @binding(1) var<storage, read_write> after: array<Body>;
var<immediate> step: Step;

fn pull(on: Body, by: Body) -> vec3f {
    let gap = by.position - on.position;
    return gap * by.mass * pow(inverseSqrt(dot(gap, gap) + step.softening), 3.0);
}

@compute @workgroup_size(32)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&before) {
        return;
    }
    var body = before[id.x];
    for (var other = 0u; other < arrayLength(&before); other++) {
        if other == id.x {
            continue;
        }
        body.velocity += pull(body, before[other]) * step.time;
    }
    body.position += body.velocity * step.time;
    after[id.x] = body;
}
