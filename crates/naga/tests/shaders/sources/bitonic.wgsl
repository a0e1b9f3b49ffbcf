// Sorts 128 pairs by key, in place in the buffer.
struct Pair { key: i32, payload: u32 }

@group(0) @binding(0) var<storage, read_write> pairs: array<Pair>;

fn order(low: u32, high: u32, ascending: bool) {
    let a = pairs[low];
    let b = pairs[high];
    if (a.key > b.key) == ascending {
        pairs[low] = b;
        pairs[high] = a;
    }
}

@compute @workgroup_size(128)
fn main(@builtin(local_invocation_index) i: u32) {
    for (var run = 2u; run <= 128; run *= 2) {
        for (var gap = run / 2; gap > 0; gap /= 2) {
            if (i ^ gap) > i {
                order(i, i ^ gap, (i & run) == 0);
            }
            storageBarrier();
        }
    }
}
