// Counts bytes, first within each workgroup.
@group(0) @binding(0) var<storage> words: array<u32>;
@group(0) @binding(1) var<storage, read_write> counts: array<atomic<u32>, 256>;
var<workgroup> bins: array<atomic<u32>, 256>;

@compute @workgroup_size(64)
fn main(
    @builtin(global_invocation_id) id: vec3u,
    @builtin(local_invocation_index) local: u32,
    @builtin(num_workgroups) groups: vec3u,
) {
    for (var i = id.x; i < arrayLength(&words); i += 64 * groups.x) {
        let bytes = unpack4xU8(words[i]);
        for (var j = 0; j < 4; j++) {
            atomicAdd(&bins[bytes[j]], 1u);
        }
    }
    workgroupBarrier();
    for (var bin = local; bin < 256; bin += 64) {
        atomicAdd(&counts[bin], atomicLoad(&bins[bin]));
    }
}
