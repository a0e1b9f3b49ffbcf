//! Images. A texel's value is linear in its place, so what a filter gives can be worked out in one line.

mod names;
mod run;

use std::io::Write;
use std::process::{Command, Stdio};

use wavelift::{AtomicOp, FunctionBuilder, ImageAddress, ImageDim, Module, Sampler, Type};
use wavelift_sim::{self as sim, FaultKind, LaunchError, TexelFormat, Wrap};

use self::run::*;
use crate::support::*;

const TARGETS: &[&str] =
    &["gfx600", "gfx803", "gfx810", "gfx900", "gfx1010", "gfx1030/64", "gfx1100", "gfx1200"];

/// Each shape with its axes and its coordinates.
const SHAPES: [(ImageDim, usize, usize); 5] = [
    (ImageDim::D1, 1, 1),
    (ImageDim::D2, 2, 2),
    (ImageDim::D3, 3, 3),
    (ImageDim::D1Array, 1, 2),
    (ImageDim::D2Array, 2, 3),
];

fn check_loads_and_stores(how @ (setup, _): (Setup, Compile)) {
    let place = |lane: usize| [lane as u32 % 4, lane as u32 / 4, 1];
    for (dim, axes, coordinates) in SHAPES {
        let mut run = Run::new(picture(0, axes, coordinates), sim::Sampler::default()).inputs(place);
        let narrowest = if generation(setup) >= 9 { Type::I16 } else { Type::I32 };
        let body = |f: &mut FunctionBuilder, given: &Given| {
            let [wide, narrow] = [Type::I32, narrowest].map(|ty| given.inputs(f, ty, 0, coordinates));
            let (at, four) = (ImageAddress::new(given.image, dim, &wide), Type::F32.vector(4));
            let (one, two, far) = (f.const_i32(1), f.const_int(narrowest, 2), f.const_i32(LEVELS as i32));
            let (sparse, status) = f.image_load_sparse(Type::F32.vector(2), at.channels(0b1010));
            let texel = f.image_load(four, at.cache_policy(3));
            let small =
                f.image_load(Type::F32.vector(3), ImageAddress::new(given.image, dim, &narrow).level(two));
            let beyond = f.image_load(Type::F32, at.level(far));
            let size = f.image_size(given.image, dim, one);
            let doubled = f.fadd(texel, texel);
            f.image_store(doubled, at.level(one));
            vec![texel, small, beyond, sparse, status, size, f.image_load(four, at.level(one))]
        };
        let size = |at: usize| {
            if at < axes {
                SIZE / 2
            } else if at < coordinates {
                LAYERS
            } else {
                1
            }
        };
        run.expect(how, body, |lane| {
            let place = first(coordinates, place(lane).map(|it| it as f32));
            let texel = colour(0.0, place);
            vec![
                texel.clone(),
                colour(2.0, place)[..3].to_vec(),
                vec![0.0],
                vec![texel[1], texel[3]],
                bits([0]),
                bits([size(0), size(1), size(2), LEVELS]),
                texel.iter().map(|channel| 2.0 * channel).collect(),
            ]
        });
    }
}

/// Where a lane samples, in texels of level 0. Neighbours in a quad are two texels apart, which asks for level 1.
fn point(lane: usize) -> [f32; 3] {
    [6.0 + 2.0 * (lane % 2) as f32 + 0.5 * (lane / 4) as f32, 6.0 + (lane & 2) as f32, 7.0]
}

/// The coordinates of [`point`], in layer 1 if there are layers.
fn coordinates_of(lane: usize, axes: usize) -> [u32; 3] {
    std::array::from_fn(|at| if at < axes { point(lane)[at] / SIZE as f32 } else { 1.0 }.to_bits())
}

/// What a linear filter gives at [`point`], moved by whole texels of `level`.
fn filtered(lane: usize, (axes, coordinates): (usize, usize), level: i32, by: [f32; 3]) -> Vec<f32> {
    let along = |at: usize| if at < axes { point(lane)[at] / 2f32.powi(level) - 0.5 + by[at] } else { 1.0 };
    colour(level as f32, first(coordinates, std::array::from_fn(along)))
}

fn check_samples(how @ (setup, _): (Setup, Compile)) {
    for (dim, axes, coordinates) in SHAPES {
        let linear = sim::Sampler::default().linear().linear_levels().wrap(Wrap::Clamp);
        let depth = |lane: usize| if lane.is_multiple_of(3) { -1f32 } else { 1e6 };
        let mut run = Run::new(picture(0, axes, coordinates), linear).inputs(|lane| {
            let [x, y, z] = coordinates_of(lane, axes);
            [x, y, z, depth(lane).to_bits()]
        });
        // Halves came with gfx9, and on gfx10 the gradients no longer have to be as wide as the coordinates.
        let [narrow, mixed] =
            [9, 10].map(|from| if generation(setup) >= from { Type::F16 } else { Type::F32 });
        let body = |f: &mut FunctionBuilder, given: &Given| {
            let (place, depth) =
                (given.inputs(f, Type::F32, 0, coordinates), given.inputs(f, Type::F32, 3, 1)[0]);
            let halves: Vec<_> = place
                .iter()
                .map(|&it| if narrow == Type::F16 { f.fptrunc(it, narrow) } else { it })
                .collect();
            let [at, by_halves] = [&place, &halves].map(|place| ImageAddress::new(given.image, dim, place));
            let [zero, half, one, two] = [0.0, 0.5, 1.0, 2.0].map(|number| f.const_f32(number));
            let (offset, narrow_one) = (f.const_i32(0x01_3f_01), f.const_float(narrow, 1.0));
            // Four texels along the last axis for each pixel down, and none across.
            let [wide, short, either] = [Type::F32, narrow, mixed].map(|ty| {
                let mut down = vec![f.zero(ty); axes];
                let across = down.clone();
                down[axes - 1] = f.const_float(ty, 0.25);
                [across, down]
            });
            let plain = Sampler::new(given.sampler);
            let [by_wide, by_short, by_either] = [&wide, &short, &either].map(|[x, y]| plain.gradients(x, y));
            let variants = [
                (at, plain),
                (at, plain.bias(one)),
                (at.level(two), plain),
                (at.level(zero), plain),
                (at.level(half), plain),
                (at, plain.min_level(two)),
                (at, plain.offset(offset)),
                (at, by_wide),
                (at, by_wide.offset(offset).min_level(one)),
                (at, by_either),
                (by_halves, by_short),
                (by_halves, plain.bias(narrow_one)),
                (by_halves.level(narrow_one), plain.offset(offset)),
                (at, plain.compare(depth)),
                (at, by_wide.compare(depth).offset(offset).min_level(one)),
            ];
            let mut results =
                variants.map(|(at, sampler)| f.image_sample(Type::F32.vector(4), at, sampler)).to_vec();
            let (sparse, status) = f.image_sample_sparse(Type::F32, at.channels(4), plain);
            results.extend([sparse, status, f.image_level(at, plain)]);
            results
        };
        run.expect(how, body, |lane| {
            let at = |level| filtered(lane, (axes, coordinates), level, [0.0; 3]);
            let moved = |level| filtered(lane, (axes, coordinates), level, [1.0, -1.0, 1.0]);
            let between = at(0).iter().zip(at(1)).map(|(a, b)| (a + b) / 2.0).collect();
            let passes = vec![f32::from(u8::from(depth(lane) < 0.0))];
            let plain = [
                at(1),
                at(2),
                at(2),
                at(0),
                between,
                at(2),
                moved(1),
                at(2),
                moved(2),
                at(2),
                at(2),
                at(2),
                moved(1),
            ];
            plain
                .into_iter()
                .chain([passes.clone(), passes, vec![at(1)[2]], bits([0]), vec![1.0, 1.0]])
                .collect()
        });
    }
}

fn check_edges_and_gathers(how: (Setup, Compile)) {
    // In texels: left of the image, and right of it.
    let x = |lane: usize| [-1.75f32, 17.25][lane % 2];
    for (wrap, nearest, pairs) in [
        (Wrap::Repeat, [14.0, 1.0], [[13.0, 14.0], [0.0, 1.0]]),
        (Wrap::Mirror, [1.0, 14.0], [[2.0, 1.0], [15.0, 14.0]]),
        (Wrap::Clamp, [0.0, 15.0], [[0.0, 0.0], [15.0, 15.0]]),
    ] {
        let mut run = Run::new(picture(0, 2, 2), sim::Sampler::default().wrap(wrap))
            .inputs(|lane| [x(lane) / 16.0, 3.25 / 16.0, x(lane), 3.25].map(f32::to_bits));
        let body = |f: &mut FunctionBuilder, given: &Given| {
            let ([unit, texels], zero) =
                ([0, 2].map(|at| given.inputs(f, Type::F32, at, 2)), f.const_f32(0.0));
            let [unit, texels] =
                [&unit, &texels].map(|it| ImageAddress::new(given.image, ImageDim::D2, it).level(zero));
            let sampler = Sampler::new(given.sampler);
            vec![
                f.image_sample(Type::F32, unit, sampler),
                f.image_sample(Type::F32, texels, sampler.unnormalized()),
                f.image_gather(Type::F32.vector(4), unit.channels(2), sampler),
            ]
        };
        run.expect(how, body, |lane| {
            let (sampled, [left, right]) = (vec![red(0.0, [nearest[lane % 2], 3.0, 0.0])], pairs[lane % 2]);
            let corners = [[left, 3.0], [right, 3.0], [right, 2.0], [left, 2.0]];
            vec![sampled.clone(), sampled, corners.map(|[x, y]| red(0.0, [x, y, 0.0]) + 1.0).to_vec()]
        });
    }
}

fn check_half_data(how @ (setup, _): (Setup, Compile)) {
    if generation(setup) < 8 {
        return;
    }
    let shaped = |ty: Type, lanes| if lanes == 1 { ty } else { ty.vector(lanes) };
    let mut run = Run::new(picture(0, 2, 2), sim::Sampler::default()).inputs(|lane| [lane as u32, 2]);
    let body = |f: &mut FunctionBuilder, given: &Given| {
        let (place, centre) = (given.inputs(f, Type::I32, 0, 2), [f.const_f32(0.5); 2]);
        let (at, zero) = (ImageAddress::new(given.image, ImageDim::D2, &place), f.const_f32(0.0));
        let mut results =
            [1, 2, 3, 4].map(|lanes| (f.image_load(shaped(Type::F16, lanes), at), lanes)).to_vec();
        let around = ImageAddress::new(given.image, ImageDim::D2, &centre).level(zero);
        results.push((f.image_gather(Type::F16.vector(4), around, Sampler::new(given.sampler)), 4));
        let (sparse, status) = f.image_load_sparse(Type::F16.vector(3), at);
        results.push((sparse, 3));
        let reversed = f.shuffle(results[3].0, results[3].0, &[3, 2, 1, 0]);
        f.image_store(reversed, at);
        let stored = f.image_load(Type::F32.vector(4), at);
        results
            .into_iter()
            .map(|(halves, lanes)| f.fpext(halves, shaped(Type::F32, lanes)))
            .chain([status, stored])
            .collect()
    };
    run.expect(how, body, |lane| {
        let texel = colour(0.0, [lane as f32, 2.0, 0.0]);
        let corners = [[7.0, 8.0], [8.0, 8.0], [8.0, 7.0], [7.0, 7.0]].map(|[x, y]| red(0.0, [x, y, 0.0]));
        let rest = [corners.to_vec(), texel[..3].to_vec(), bits([0]), texel.iter().rev().copied().collect()];
        (1..=4).map(|lanes| texel[..lanes].to_vec()).chain(rest).collect()
    });
}

fn check_atomics(how @ (setup, _): (Setup, Compile)) {
    type Meaning = fn(i64, i64) -> i64;
    const OPERATIONS: [(AtomicOp, Meaning); 10] = [
        (AtomicOp::Xchg, |_, x| x),
        (AtomicOp::Add, |old, x| old + x),
        (AtomicOp::Sub, |old, x| old - x),
        (AtomicOp::And, |old, x| old & x),
        (AtomicOp::Or, |old, x| old | x),
        (AtomicOp::Xor, |old, x| old ^ x),
        (AtomicOp::SMin, i64::min),
        (AtomicOp::SMax, i64::max),
        (AtomicOp::UMin, |old, x| (old as u64).min(x as u64) as i64),
        (AtomicOp::UMax, |old, x| (old as u64).max(x as u64) as i64),
    ];
    let operand = |lane: usize| 5 * lane as i64 - 19;
    for (ty, format, bytes) in [(Type::I32, TexelFormat::R32Uint, 4), (Type::I64, TexelFormat::Rg32Uint, 8)] {
        let texels = 6u64.to_le_bytes()[..bytes].repeat(LANES * 11);
        let mut run =
            Run::new((sim::Image::new(0, format, [LANES as u32, 11]), texels), sim::Sampler::default())
                .inputs(|lane| [operand(lane) as u32, (operand(lane) >> 32) as u32, lane as u32]);
        let body = |f: &mut FunctionBuilder, given: &Given| {
            let (x, lane) = (given.inputs(f, ty, 0, 1)[0], given.inputs(f, Type::I32, 2, 1)[0]);
            let places: Vec<_> = (0..11).map(|row| [lane, f.const_i32(row)]).collect();
            let at = |row: usize| ImageAddress::new(given.image, ImageDim::D2, &places[row]);
            let olds = (0..).zip(OPERATIONS).map(|(row, (op, _))| f.image_atomic_rmw(op, at(row), x));
            // Those whose results are left out take the form that returns nothing.
            let mut results: Vec<_> = olds.collect::<Vec<_>>().into_iter().step_by(2).collect();
            let new = f.const_int(ty, 77);
            results.push(f.image_compare_exchange(at(10), x, new));
            results
        };
        run.expect(how, body, |_| vec![bits([6, 0]); 6]);
        let swap: Meaning = |old, expected| if old == expected { 77 } else { old };
        let rows = OPERATIONS.map(|row| row.1).into_iter().chain([swap]);
        let expected = rows.flat_map(|meaning| (0..LANES).map(move |lane| meaning(6, operand(lane))));
        let expected: Vec<_> = expected.flat_map(|it| it.to_le_bytes().into_iter().take(bytes)).collect();
        assert_eq!(run.texels, expected, "{setup}");
    }
}

/// Neighbours in a quad use different images and samplers, and still take derivatives from each other.
fn check_divergent_descriptors(how: (Setup, Compile)) {
    let mut run = Run::new(picture(0, 2, 2), sim::Sampler::default().linear()).inputs(|lane| {
        let [x, y, _] = coordinates_of(lane, 2);
        [x, y, lane as u32, 0]
    });
    let second = run.texels.len().next_multiple_of(256);
    let (image, texels) = picture(second as u64, 2, 2);
    run.texels.resize(second, 0);
    run.texels.extend(bytes_of_u32s(u32s(&texels).into_iter().map(|bits| (-f32::from_bits(bits)).to_bits())));
    run.descriptors.push((image, sim::Sampler::default()));
    let body = |f: &mut FunctionBuilder, given: &Given| {
        let (point, place) = (given.inputs(f, Type::F32, 0, 2), given.inputs(f, Type::I32, 2, 2));
        let [point, place] = [&point, &place].map(|it| ImageAddress::new(given.image, ImageDim::D2, it));
        let (sampled, status) =
            f.image_sample_sparse(Type::F32.vector(4), point, Sampler::new(given.sampler));
        f.image_store(sampled, place);
        vec![f.image_load(Type::F32.vector(4), place), status]
    };
    run.expect(how, body, |lane| {
        let nearest = colour(1.0, first(2, point(lane).map(|it| (it / 2.0).floor())));
        let negated = nearest.iter().map(|channel| -channel).collect();
        vec![if lane % 2 == 0 { filtered(lane, (2, 2), 1, [0.0; 3]) } else { negated }, bits([0])]
    });
}

fn ours(check: fn((Setup, Compile))) {
    for setup in setups(TARGETS).chain([Setup { level: wavelift::OptLevel::O0, ..Setup::new("gfx1150") }]) {
        check((setup, &|module| setup.compile(module).program.code_object().unwrap()));
    }
}

#[test]
fn texels_are_loaded_and_stored_in_every_shape() {
    ours(check_loads_and_stores);
}

#[test]
fn every_part_of_a_sample_has_its_effect() {
    ours(check_samples);
}

#[test]
fn samples_and_gathers_wrap_at_the_edges() {
    ours(check_edges_and_gathers);
}

#[test]
fn channels_can_be_halves() {
    ours(check_half_data);
}

#[test]
fn channels_that_are_not_used_are_not_read() {
    for setup in setups(&["gfx900", "gfx1200"]) {
        let mut run = Run::new(picture(0, 1, 1), sim::Sampler::default()).inputs(|lane| [lane as u32]);
        let body = |f: &mut FunctionBuilder, given: &Given| {
            let place = given.inputs(f, Type::I32, 0, 1);
            let texel = f.image_load(
                Type::F32.vector(3),
                ImageAddress::new(given.image, ImageDim::D1, &place).channels(0b1101),
            );
            let lanes = f.elements(texel);
            vec![lanes[2], lanes[1]]
        };
        assert!(setup.compile(&run.kernel(body)).assembly().contains("dmask:0xc"), "{setup}");
        let compile = |module: &Module| setup.compile(module).program.code_object().unwrap();
        run.expect((setup, &compile), body, |lane| vec![vec![lane as f32 + 3.0], vec![lane as f32 + 2.0]]);
    }
}

#[test]
fn a_sampler_may_be_any_four_dwords_of_a_vector() {
    for setup in setups_at_both_levels(&["gfx900", "gfx1100"]) {
        let between_texels = |lane: usize| [((lane + 1) as f32 / SIZE as f32).to_bits()];
        let mut run = Run::new(picture(0, 1, 1), sim::Sampler::default().linear()).inputs(between_texels);
        let body = |f: &mut FunctionBuilder, given: &Given| {
            let (place, back) = (given.inputs(f, Type::F32, 0, 1), f.const_i32(-3));
            let earlier = f.element(Type::I32, given.sampler_address, back);
            let eight = f.load(Type::I32.vector(8), earlier);
            let (sampler, zero) = (f.shuffle(eight, eight, &[3, 4, 5, 6]), f.const_f32(0.0));
            let at = ImageAddress::new(given.image, ImageDim::D1, &place).level(zero);
            vec![f.image_sample(Type::F32, at, Sampler::new(sampler))]
        };
        let compile = |module: &Module| setup.compile(module).program.code_object().unwrap();
        run.expect((setup, &compile), body, |lane| vec![vec![lane as f32 + 0.5]]);
    }
}

#[test]
fn atomics_change_texels() {
    ours(check_atomics);
}

#[test]
fn divergent_descriptors_are_served_in_rounds() {
    ours(check_divergent_descriptors);
}

#[test]
#[ignore = "needs LLVM 22"]
fn the_code_of_llc_gives_the_same_values() {
    let pipe = |program: &str, flags: &[&str], input: &[u8]| {
        let mut command = Command::new(program);
        let mut child =
            command.args(flags).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect(program);
        child.stdin.take().unwrap().write_all(input).unwrap();
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success(), "{program}");
        output.stdout
    };
    for setup in ["gfx700", "gfx803", "gfx900", "gfx1030", "gfx1100", "gfx1200"].map(Setup::new) {
        let compile = |module: &Module| {
            let flags = ["-mtriple=amdgcn-amd-amdhsa", "-filetype=obj", "-mcpu", setup.name];
            let object = pipe("llc-22", &flags, wavelift::print(module).as_bytes());
            pipe("ld.lld-22", &["-shared", "/dev/stdin", "-o", "-"], &object)
        };
        for check in
            [check_loads_and_stores, check_samples, check_edges_and_gathers, check_half_data, check_atomics]
        {
            check((setup, &compile as Compile));
        }
    }
}

#[test]
fn a_sample_without_the_rest_of_its_quad_is_undefined() {
    let mut run = Run::new(picture(0, 1, 1), sim::Sampler::default());
    let module = run.kernel(|f, given| {
        let place = given.inputs(f, Type::F32, 0, 1);
        vec![f.image_sample(
            Type::F32,
            ImageAddress::new(given.image, ImageDim::D1, &place),
            Sampler::new(given.sampler),
        )]
    });
    let object = Setup::new("gfx1100").compile(&module).program.code_object().unwrap();
    assert!(run.try_run(&object, 4).is_ok());
    assert!(
        matches!(run.try_run(&object, 2), Err(LaunchError::Fault(fault)) if fault.kind() == FaultKind::Undefined)
    );
    run.descriptors[0].0 = picture(0, 2, 2).0;
    assert!(
        matches!(run.try_run(&object, 4), Err(LaunchError::Fault(fault)) if fault.kind() == FaultKind::Unsupported)
    );
}
