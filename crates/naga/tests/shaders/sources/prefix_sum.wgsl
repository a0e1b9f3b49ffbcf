// An exclusive scan of each block of 256 numbers, by an up-sweep and a down-sweep.
const THREADS = 128u;

@group(0) @binding(0) var<storage, read_write> data: array<u32>;
@group(0) @binding(1) var<storage, read_write> totals: array<u32>;
var<workgroup> tree: array<u32, 2 * THREADS>;

@compute @workgroup_size(THREADS)
fn main(@builtin(local_invocation_index) i: u32, @builtin(workgroup_id) group: vec3u) {
    let base = group.x * 2 * THREADS;
    tree[i] = data[base + i];
    tree[i + THREADS] = data[base + i + THREADS];
    var step = 1u;
    for (var busy = THREADS; busy > 0; busy >>= 1u) {
        workgroupBarrier();
        if i < busy {
            tree[step * (2 * i + 2) - 1] += tree[step * (2 * i + 1) - 1];
        }
        step *= 2;
    }
    if i == 0 {
        totals[group.x] = tree[2 * THREADS - 1];
        tree[2 * THREADS - 1] = 0;
    }
    for (var busy = 1u; busy <= THREADS; busy *= 2) {
        step >>= 1u;
        workgroupBarrier();
        if i < busy {
            let left = &tree[step * (2 * i + 1) - 1];
            let right = &tree[step * (2 * i + 2) - 1];
            let sum = *left + *right;
            *left = *right;
            *right = sum;
        }
    }
    workgroupBarrier();
    data[base + i] = tree[i];
    data[base + i + THREADS] = tree[i + THREADS];
}
