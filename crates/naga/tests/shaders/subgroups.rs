//! Subgroup operations, with some lanes switched off.

use crate::support::{random_words, run, wgsl};

const ITEMS: u32 = 80;

/// What a lane knows: its index in the wave, and the index and value of each active lane.
struct Wave<'a> {
    lane: u32,
    active: &'a [(u32, u32)],
}

impl Wave<'_> {
    fn all(&self) -> impl Iterator<Item = u32> {
        self.below(u32::MAX)
    }

    fn below(&self, end: u32) -> impl Iterator<Item = u32> {
        self.active.iter().filter(move |&&(lane, _)| lane < end).map(|&(_, value)| value)
    }

    fn at(&self, wanted: u32) -> u32 {
        self.active.iter().find(|&&(lane, _)| lane == wanted).map_or(0, |&(_, value)| value)
    }
}

type Row = (&'static str, fn(&Wave) -> u32);

const ROWS: &[Row] = &[
    ("subgroupAdd(x)", |w| w.all().fold(0, u32::wrapping_add)),
    ("subgroupMul(x | 1)", |w| w.all().fold(1, |a, b| a.wrapping_mul(b | 1))),
    ("u32(subgroupMin(i32(x)))", |w| w.all().min_by_key(|x| x.cast_signed()).unwrap()),
    ("subgroupMax(vec2(0, x)).y", |w| w.all().max().unwrap()),
    ("subgroupXor(x) + subgroupAnd(x | 5)", |w| {
        w.all().fold(0, |a, b| a ^ b).wrapping_add(w.all().fold(!0, |a, b| a & (b | 5)))
    }),
    (
        "u32(subgroupAny(lane == 9)) + 2 * u32(subgroupAll(lane != 9)) + 4 * u32(subgroupAll(lane != 4))",
        |_| 5,
    ),
    ("subgroupExclusiveAdd(x)", |w| w.below(w.lane).fold(0, u32::wrapping_add)),
    ("u32(subgroupInclusiveAdd(f32(x & 255)))", |w| w.below(w.lane + 1).map(|x| x & 255).sum()),
    ("subgroupBallot((x & 1) == 1).x", |w| (0..32).map(|lane| (w.at(lane) & 1) << lane).sum()),
    ("dot(countOneBits(subgroupBallot()), vec4(1))", |w| w.active.len() as u32),
    ("subgroupBroadcastFirst(x) - subgroupBroadcast(x, 10u)", |w| w.at(0).wrapping_sub(w.at(10))),
    ("subgroupShuffle(x, lane % 3 + 8)", |w| w.at(w.lane % 3 + 8)),
    ("subgroupShuffleXor(x, 2u)", |w| w.at(w.lane ^ 2)),
    (
        "select(0, subgroupShuffleUp(x, 1u), lane % 4 > 0)",
        |w| if w.lane % 4 > 0 { w.at(w.lane - 1) } else { 0 },
    ),
    ("select(0, subgroupShuffleDown(x, 2u), lane % 4 < 2)", |w| {
        if w.lane % 4 < 2 { w.at(w.lane + 2) } else { 0 }
    }),
    ("quadBroadcast(x, 2u) - quadSwapDiagonal(x)", |w| w.at(w.lane & !3 | 2).wrapping_sub(w.at(w.lane ^ 3))),
    ("quadSwapX(x) - quadSwapY(x)", |w| w.at(w.lane ^ 1).wrapping_sub(w.at(w.lane ^ 2))),
];

#[test]
fn operations_see_the_active_lanes() {
    let stores = ROWS.iter().enumerate().map(|(row, (text, _))| format!("out[{row}][i] = {text};\n"));
    let source = format!(
        "@group(0) @binding(0) var<storage> data: array<u32, {ITEMS}>;
        @group(0) @binding(1) var<storage, read_write> out: array<array<u32, {ITEMS}>>;
        @compute @workgroup_size({ITEMS})
        fn main(@builtin(local_invocation_index) i: u32, @builtin(subgroup_invocation_id) lane: u32) {{
            let x = data[i];
            if lane / 4 != 1 {{ {} }}
        }}",
        stores.collect::<String>()
    );
    let data = random_words(ITEMS);
    run(&wgsl(&source), [1, 1], &[data.clone(), vec![0; ROWS.len() * ITEMS as usize]], |buffers, size| {
        for ((text, expected), found) in ROWS.iter().zip(buffers[1].chunks(ITEMS as usize)) {
            for (values, found) in data.chunks(size as usize).zip(found.chunks(size as usize)) {
                let active: Vec<_> =
                    (0..).zip(values.iter().copied()).filter(|(lane, _)| lane / 4 != 1).collect();
                for &(lane, _) in &active {
                    assert_eq!(
                        found[lane as usize],
                        expected(&Wave { lane, active: &active }),
                        "{text} in {lane}"
                    );
                }
            }
        }
    });
}

#[test]
fn waves_are_numbered_in_order() {
    let source = "struct Inputs { @builtin(subgroup_size) size: u32, @builtin(subgroup_id) wave: u32 }
        @group(0) @binding(0) var<storage, read_write> out: array<vec2u>;
        @compute @workgroup_size(80)
        fn main(inputs: Inputs, @builtin(num_subgroups) waves: u32, @builtin(local_invocation_index) i: u32,
                @builtin(subgroup_invocation_id) lane: u32) {
            subgroupBarrier();
            out[inputs.wave * inputs.size + lane] = vec2(i, waves);
        }";
    run(&wgsl(source), [1, 1], &[vec![0; 2 * ITEMS as usize]], |buffers, size| {
        assert_eq!(buffers[0], (0..ITEMS).flat_map(|i| [i, ITEMS.div_ceil(size)]).collect::<Vec<_>>());
    });
}

#[test]
fn lanes_that_leave_a_loop_in_different_turns_stay_apart() {
    let source = "@group(0) @binding(0) var<storage, read_write> data: array<u32>;
        var<workgroup> total: atomic<u32>;
        fn count() -> u32 { return subgroupAdd(1u); }
        fn peers(key: u32) -> u32 {
            loop {
                if key == subgroupBroadcastFirst(key) { return count(); }
            }
            return 0;
        }
        @compute @workgroup_size(32) fn main(@builtin(local_invocation_index) i: u32) {
            var sum = peers(data[i]);
            for (var turn = 0u; ; turn++) {
                if turn == i / 8 { sum += 100 * count(); break; }
            }
            atomicAdd(&total, 1u);
            workgroupBarrier();
            data[i] = sum + 1000 * (count() + atomicLoad(&total));
        }";
    let keys: Vec<_> = random_words(32).into_iter().map(|word| word >> 29).collect();
    let peers = |key| keys.iter().filter(|&other| other == key).count() as u32;
    let expected: Vec<_> = keys.iter().map(|key| 64_800 + peers(key)).collect();
    run(&wgsl(source), [1, 1], std::slice::from_ref(&keys), |buffers, _| assert_eq!(buffers[0], expected));
}
