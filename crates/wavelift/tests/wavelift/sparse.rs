//! Products with a sparse matrix, made by the builder, against plain arithmetic.

use wavelift::{Axis, MatrixOp, Module, NumberFormat, Type};
use wavelift_ir::Family;

use crate::matrix::{Layout, names_in, shape_of};
use crate::support::{Setup, bytes_of_u32s, parse, random_numbers, setups, suite, u32s};

/// The ways to keep two of four elements.
const PAIRS: [[usize; 2]; 6] = [[0, 1], [0, 2], [0, 3], [1, 2], [1, 3], [2, 3]];

fn format_named(word: &str) -> NumberFormat {
    use NumberFormat::*;
    let names =
        [("f16", F16), ("bf16", Bf16), ("fp8", Fp8), ("bf8", Bf8), ("i8", I8), ("iu8", I8), ("iu4", I4)];
    names.into_iter().find(|row| row.0 == word).unwrap().1
}

/// A kernel whose buffers are A, B, the sum and the places, with these types in each lane.
fn kernel(op: MatrixOp, types: [Type; 4], is_wmma: bool) -> Module {
    let mut module = Module::new();
    let mut f = module.kernel("k", [Type::GLOBAL_PTR; 4]);
    let (buffers, lane) = (f.params::<4>(), f.local_id(Axis::X));
    let addresses = [0, 1, 2, 3].map(|at| f.element(types[at], buffers[at], lane));
    let [a, b, c, places] = [0, 1, 2, 3].map(|at| f.load(types[at], addresses[at]));
    let sum = if is_wmma { f.sparse_wmma(op, a, b, c, places) } else { f.sparse_mfma(op, a, b, c, places) };
    f.store(sum, addresses[2]);
    f.finish().unwrap();
    parse(&wavelift::print(&module))
}

/// Checks a product, and says whether the processor has it.
fn check(setup: Setup, name: &str) -> bool {
    let (size, depth, [a, b, c]) = shape_of(name, setup);
    let is_wmma = name.starts_with("swmmac");
    let lanes = if is_wmma && !setup.name.ends_with("/64") { 32 } else { 64 };
    let row: fn(&Layout, usize, usize) -> usize = match is_wmma {
        true => |_, group, item| group % 2 * 8 + group / 2 * 4 + item,
        false => |layout, group, item| item / 4 * (4 * 64 / layout.size) + 4 * group + item % 4,
    };
    let layout = Layout { lanes, size, depth, blocks: 1, slots: size * depth / lanes, row };
    let (kept, right) = (a.samples(1, size * depth / 2), b.samples(2, size * depth));
    let places: Vec<usize> =
        random_numbers(4).take(kept.len() / 2).flat_map(|n| PAIRS[n as usize % 6]).collect();
    let sums = c.samples(3, lanes * layout.items());
    let result = |(at, sum): (usize, &i64)| {
        let (lane, item) = (at / layout.items(), at % layout.items());
        let (first, column) = (row(&layout, lane / size, item) * depth / 2, lane % size * depth);
        sum + (0..depth / 2)
            .map(|k| kept[first + k] * right[column + k / 2 * 4 + places[first + k]])
            .sum::<i64>()
    };
    let expected = c.pack(sums.iter().enumerate().map(result));

    // A lane holds at least a dword of A, and gfx950 holds B in two runs.
    let held = (layout.slots / 2).max(32 / a.bits);
    let run = if !is_wmma && layout.slots * b.bits == 256 { layout.slots / 2 } else { layout.slots };
    let in_a = |lane: usize, slot| lane % size * depth / 2 + (lane / size * held + slot) % (depth / 2);
    let in_b =
        |lane: usize, slot| lane % size * depth + lane / size * run + slot % run + slot / run * depth / 2;
    let set = usize::from(!is_wmma && held < 16);
    let index =
        |lane| (0..held).map(|slot| (places[in_a(lane, slot)] as u32) << (2 * (set * held + slot))).sum();
    let mut buffers = [
        a.pack((0..lanes * held).map(|at| kept[in_a(at / held, at % held)])),
        b.pack((0..lanes * layout.slots).map(|at| right[in_b(at / layout.slots, at % layout.slots)])),
        c.pack(sums.clone()),
        bytes_of_u32s((0..lanes).map(index)),
    ];

    let words: Vec<&str> = name.split('.').collect();
    let op = MatrixOp::new(size as u32, size as u32, depth as u32, format_named(words[3]));
    let op = op.b_format(format_named(words[words.len() - 1])).broadcast(0, set as u32, 0);
    let sum = [("f32", Type::F32), ("f16", Type::F16), ("bf16", Type::BF16), ("i32", Type::I32)];
    let sum = sum.into_iter().find(|row| row.0 == words[1]).unwrap().1.vector(layout.items() as u32);
    let packed = |at: usize| Type::I32.vector((buffers[at].len() / lanes / 4) as u32);
    let module = kernel(op, [packed(0), packed(1), sum, Type::I32], is_wmma);
    if setup.try_compile(&module).is_err() {
        return false;
    }
    setup.compile(&module).run((1, lanes as u32), &mut buffers.each_mut(), &[]);
    assert_eq!(u32s(&buffers[2]), u32s(&expected), "{name} on {setup}");
    true
}

suite! {
    fn every_sparse_product_multiplies_where_it_exists() {
        for (family, processor, count) in [
            (Family::SparseMfma, "gfx90a", 0),
            (Family::SparseMfma, "gfx942", 14),
            (Family::SparseMfma, "gfx950", 28),
            (Family::SparseWmma, "gfx1100", 0),
            (Family::SparseWmma, "gfx1200", 11),
            (Family::SparseWmma, "gfx1200/64", 11),
        ] {
            for setup in setups(&[processor]) {
                assert_eq!(names_in(family).filter(|&(_, name)| check(setup, name)).count(), count, "{setup}");
            }
        }
    }
}
