//! Whole programs of the kinds that people write.

use wavelift::FastMath;
use wavelift_naga::{Options, Shader};

use crate::support::{assert_close, glsl, parse, random_words, run, try_wgsl, validate, wgsl, words};

const PREFIX_SUM: &str = include_str!("sources/prefix_sum.wgsl");

fn check_prefix_sum(shader: &Shader) {
    // The second block is cut short, and relies on the bounds checks.
    let data: Vec<_> = random_words(300).into_iter().map(|word| word >> 20).collect();
    let before = |i: usize| data[i / 256 * 256..i].iter().sum();
    let totals = data.chunks(256).map(|block| block.iter().sum()).collect();
    let expected: [Vec<u32>; 2] = [(0..300).map(before).collect(), totals];
    run(shader, [2, 1], &[data.clone(), vec![0; 2]], |buffers, _| assert_eq!(buffers, expected));
}

#[test]
fn prefix_sum() {
    check_prefix_sum(&wgsl(PREFIX_SUM));
}

#[test]
fn prefix_sum_from_spirv() {
    let module = parse(PREFIX_SUM);
    let options = naga::back::spv::Options {
        zero_initialize_workgroup_memory: naga::back::spv::ZeroInitializeWorkgroupMemoryMode::None,
        ..Default::default()
    };
    let words = naga::back::spv::write_vec(&module, &validate(&module), &options, None).unwrap();
    let module = naga::front::spv::Frontend::new(words.into_iter(), &Default::default()).parse().unwrap();
    check_prefix_sum(&wavelift_naga::translate(&module, &validate(&module), &Options::new()).unwrap());
}

#[test]
fn tiled_matmul() {
    let (rows, inner, columns) = (10, 19, 13);
    let numbers = |count| random_words(count).into_iter().map(|word| (word >> 28) as f32 - 8.0);
    let (a, b): (Vec<_>, Vec<_>) =
        (numbers(rows * inner).collect(), numbers(inner * columns).rev().collect());
    let product = |i: u32| {
        let term = |k| a[(i / columns * inner + k) as usize] * b[(k * columns + i % columns) as usize];
        (0..inner).map(term).fold(0.0, |sum, term| sum + term)
    };
    let expected = words((0..rows * columns).map(product));
    let shader =
        try_wgsl(include_str!("sources/matmul.wgsl"), Options::new().with_override("TILE", 8.0)).unwrap();
    assert_eq!(shader.entry_points()[0].workgroup_size(), [8, 8, 1]);
    let buffers = [vec![rows, inner, columns], words(a), words(b), vec![0; expected.len()]];
    run(&shader, [2, 2], &buffers, |buffers, _| assert_eq!(buffers[3], expected));
}

#[test]
fn histogram() {
    let (data, mut counts) = (random_words(333), vec![0; 256]);
    data.iter().flat_map(|word| word.to_le_bytes()).for_each(|byte| counts[usize::from(byte)] += 1);
    let shader = wgsl(include_str!("sources/histogram.wgsl"));
    run(&shader, [3, 1], &[data, vec![0; 256]], |buffers, _| assert_eq!(buffers[1], counts));
}

#[test]
fn bitonic_sort() {
    let data = random_words(256);
    let mut sorted = data.as_chunks::<2>().0.to_vec();
    sorted.sort_by_key(|pair| pair[0].cast_signed());
    let shader = wgsl(include_str!("sources/bitonic.wgsl"));
    run(&shader, [1, 1], &[data], |buffers, _| assert_eq!(buffers[0], sorted.as_flattened()));
}

#[test]
fn n_body() {
    const PADDING: u32 = 0xdead_beef;
    let (time, softening) = (0.01, 0.1);
    let floats: Vec<_> = random_words(8 * 37).into_iter().map(|word| (word >> 24) as f32 / 64.0).collect();
    let bodies = floats.as_chunks::<8>().0;
    let moved = |body: &[f32; 8]| {
        let mut new = *body;
        for other in bodies {
            let gap = [0, 1, 2].map(|axis| other[axis] - body[axis]);
            let square = gap.iter().map(|x| x * x).sum::<f32>() + softening;
            (0..3).for_each(|axis| new[4 + axis] += gap[axis] * other[3] * square.powf(-1.5) * time);
        }
        (0..3).for_each(|axis| new[axis] += new[4 + axis] * time);
        new
    };
    let buffers = [words(floats.clone()), vec![PADDING; floats.len()], words([time, softening])];
    run(&wgsl(include_str!("sources/nbody.wgsl")), [2, 1], &buffers, |buffers, _| {
        for (found, expected) in buffers[1].chunks(8).zip(bodies.iter().map(moved)) {
            (0..7).for_each(|field| assert_close(found[field], expected[field], field));
            assert_eq!(found[7], PADDING);
        }
    });
}

#[test]
fn mandelbrot() {
    let escape = |pixel: u32| {
        let (c, mut z) = (((pixel % 16) as f32 / 8.0 - 1.5, (pixel / 16) as f32 / 8.0 - 1.0), (0f32, 0f32));
        let is_bounded = |_: &u32| {
            z = (z.0 * z.0 - z.1 * z.1 + c.0, 2.0 * z.0 * z.1 + c.1);
            z.0 * z.0 + z.1 * z.1 <= 4.0
        };
        (0..40).take_while(is_bounded).count() as u32
    };
    let expected: Vec<_> = (0..16 * 13).map(escape).collect();
    let exact = Options::new().with_fast_math(FastMath::NONE);
    let shader = try_wgsl(include_str!("sources/mandelbrot.wgsl"), exact).unwrap();
    run(&shader, [2, 2], &[vec![0; expected.len()]], |buffers, _| assert_eq!(buffers[0], expected));
}

#[test]
fn collatz_from_glsl() {
    let next = |&n: &u32| (n != 1).then_some(if n % 2 == 1 { 3 * n + 1 } else { n / 2 });
    let expected: Vec<_> = (2..42).map(|n| std::iter::successors(Some(n), next).count() as u32 - 1).collect();
    let shader = glsl(include_str!("sources/collatz.comp"));
    assert_eq!(shader.entry_points()[0].arguments().len(), 2);
    run(&shader, [2, 1], &[(2..42).collect()], |buffers, _| assert_eq!(buffers[0], expected));
}
