//! Images. A texel's value is linear in its place, so what a filter gives can be worked out in one line.

use std::io::Write;
use std::process::{Command, Stdio};

use wavelift::{
    AtomicOp, Axis, ErrorKind, FunctionBuilder, ImageAddress, ImageDim, Module, Sampler, Type, Value,
};
use wavelift_sim::{self as sim, CodeObject, FaultKind, LaunchError, TexelFormat, Wrap};

use crate::support::*;

const TARGETS: &[&str] =
    &["gfx600", "gfx803", "gfx810", "gfx900", "gfx1010", "gfx1030/64", "gfx1100", "gfx1200"];
const LANES: usize = 8;
/// The size of level 0 along each axis, and the number of levels and of layers.
const SIZE: u32 = 16;
const LEVELS: u32 = 3;
const LAYERS: u32 = 2;
/// The dwords of each lane's inputs, and the 16-byte slots for its results.
const INPUTS: usize = 8;
const SLOTS: usize = 24;

/// Each shape with its axes and its coordinates.
const SHAPES: [(ImageDim, usize, usize); 5] = [
    (ImageDim::D1, 1, 1),
    (ImageDim::D2, 2, 2),
    (ImageDim::D3, 3, 3),
    (ImageDim::D1Array, 1, 2),
    (ImageDim::D2Array, 2, 3),
];

/// A way to turn a module into a code object.
type Compile<'a> = &'a dyn Fn(&Module) -> Vec<u8>;

fn generation(setup: Setup) -> u32 {
    let id = setup.name.split('/').next().unwrap();
    id[3..id.len() - 2].parse().unwrap()
}

fn red(level: f32, [x, y, z]: [f32; 3]) -> f32 {
    x + 16.0 * y + 256.0 * z + 4096.0 * level
}

/// Green is one more than red, and so on.
fn colour(level: f32, place: [f32; 3]) -> Vec<f32> {
    (0..4).map(|channel| red(level, place) + channel as f32).collect()
}

/// The texels of an image with these axes and coordinates, and the image at `address`.
fn picture(address: u64, axes: usize, coordinates: usize) -> (sim::Image, Vec<u8>) {
    let sizes = |level: u32| {
        [0, 1, 2].map(|at| {
            if at < axes {
                SIZE >> level
            } else if at < coordinates {
                LAYERS
            } else {
                1
            }
        })
    };
    let texels = (0..LEVELS).flat_map(|level| {
        let [width, height, depth] = sizes(level);
        (0..width * height * depth).flat_map(move |at| {
            colour(level as f32, [at % width, at / width % height, at / width / height].map(|it| it as f32))
        })
    });
    let ([width, height, depth], format) = (sizes(0), TexelFormat::Rgba32Float);
    let image = match coordinates {
        1 => sim::Image::new(address, format, [width]),
        2 => sim::Image::new(address, format, [width, height]),
        _ => sim::Image::new(address, format, [width, height, depth]),
    };
    (
        if axes < coordinates { image.layered() } else { image }.levels(LEVELS),
        bytes_of_u32s(texels.map(f32::to_bits)),
    )
}

/// What a kernel's body has to work with.
struct Given {
    image: Value,
    sampler: Value,
    inputs: Value,
}

impl Given {
    /// `count` of the lane's inputs from `first` on. One of 16 bits is the low half of its dword.
    fn inputs(&self, f: &mut FunctionBuilder, ty: Type, first: usize, count: usize) -> Vec<Value> {
        let load = |at| {
            let at = f.const_i32(at as i32);
            let address = f.element(Type::I32, self.inputs, at);
            f.load(ty, address)
        };
        (first..first + count).map(load).collect()
    }
}

/// A run of a kernel on a table of images and samplers, which lanes take in turn.
struct Run {
    descriptors: Vec<(sim::Image, sim::Sampler)>,
    texels: Vec<u8>,
    inputs: Vec<u32>,
}

impl Run {
    fn new((image, texels): (sim::Image, Vec<u8>), sampler: sim::Sampler) -> Self {
        Self { descriptors: vec![(image, sampler)], texels, inputs: vec![0; LANES * INPUTS] }
    }

    fn inputs<const N: usize>(mut self, of_lane: impl Fn(usize) -> [u32; N]) -> Self {
        for (lane, row) in self.inputs.chunks_mut(INPUTS).enumerate() {
            row[..N].copy_from_slice(&of_lane(lane));
        }
        self
    }

    fn kernel(&self, body: impl FnOnce(&mut FunctionBuilder, &Given) -> Vec<Value>) -> Module {
        let mut module = Module::new();
        let mut f = module.kernel("k", [Type::GLOBAL_PTR; 4]);
        let ([table, texels, inputs, out], lane) = (f.params(), f.local_id(Axis::X));
        let row = |f: &mut FunctionBuilder, base, index, dwords: usize| {
            let size = f.const_i32(dwords as i32);
            let first = f.mul(index, size);
            f.element(Type::I32, base, first)
        };
        let (count, one) = (f.const_i32(self.descriptors.len() as i32), f.const_i32(1));
        let choice = if self.descriptors.len() == 1 { f.const_i32(0) } else { f.urem(lane, count) };
        let entry = row(&mut f, table, choice, 16);
        let (image, sampler) = (f.load(Type::I64.vector(4), entry), row(&mut f, entry, one, 8));
        let (address, shift, zero) = (f.ptrtoint(texels, Type::I64), f.const_i64(8), f.const_i64(0));
        let address = f.lshr(address, shift);
        let address = f.vector(&[address, zero, zero, zero]);
        let image = f.add(image, address);
        let given = Given {
            image: f.bitcast(image, Type::I32.vector(8)),
            sampler: f.load(Type::I32.vector(4), sampler),
            inputs: row(&mut f, inputs, lane, INPUTS),
        };
        let out = row(&mut f, out, lane, 4 * SLOTS);
        for (slot, result) in body(&mut f, &given).into_iter().enumerate() {
            let place = row(&mut f, out, one, 4 * slot);
            f.store(result, place);
        }
        f.finish().unwrap();
        module
    }

    /// The dwords of each lane's slots.
    fn try_run(&mut self, object: &[u8], lanes: usize) -> Result<Vec<Vec<[u32; 4]>>, LaunchError> {
        let code = CodeObject::load(object).unwrap();
        let entry = |&(image, sampler): &_| {
            code.image_descriptor(image)
                .unwrap()
                .into_iter()
                .chain(code.sampler_descriptor(sampler))
                .chain([0; 4])
        };
        let mut table = bytes_of_u32s(self.descriptors.iter().flat_map(entry));
        let (mut inputs, mut out) = (bytes_of_u32s(self.inputs.clone()), vec![0; LANES * SLOTS * 16]);
        let launch = code.launch("k").block([lanes as u32, 1, 1]).buffer(&mut table).buffer(&mut self.texels);
        launch.buffer(&mut inputs).buffer(&mut out).run()?;
        Ok(u32s(&out).as_chunks().0.chunks(SLOTS).map(<[_]>::to_vec).collect())
    }

    /// Runs `body`, and checks the first floats of the first slots of each lane.
    #[track_caller]
    fn expect(
        &mut self,
        (setup, compile): (Setup, Compile),
        body: impl FnOnce(&mut FunctionBuilder, &Given) -> Vec<Value>,
        expected: impl Fn(usize) -> Vec<Vec<f32>>,
    ) {
        let out = self
            .try_run(&compile(&self.kernel(body)), LANES)
            .unwrap_or_else(|error| panic!("{setup}: {error}"));
        for (lane, slots) in out.iter().enumerate() {
            for (slot, (found, expected)) in slots.iter().zip(expected(lane)).enumerate() {
                assert_eq!(
                    found.map(f32::from_bits)[..expected.len()],
                    expected,
                    "{setup}, lane {lane}, slot {slot}"
                );
            }
        }
    }
}

/// Integers among the expected floats.
fn bits<const N: usize>(integers: [u32; N]) -> Vec<f32> {
    integers.map(f32::from_bits).to_vec()
}

/// The first `count` of `place`, then zeros.
fn first(count: usize, place: [f32; 3]) -> [f32; 3] {
    std::array::from_fn(|at| if at < count { place[at] } else { 0.0 })
}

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
        let depth = |lane: usize| if lane % 3 == 0 { -1f32 } else { 1e6 };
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
    let mut run = Run::new(picture(0, 2, 2), sim::Sampler::default()).inputs(|lane| [lane as u32, 2]);
    let body = |f: &mut FunctionBuilder, given: &Given| {
        let (place, centre) = (given.inputs(f, Type::I32, 0, 2), [f.const_f32(0.5); 2]);
        let (at, zero) = (ImageAddress::new(given.image, ImageDim::D2, &place), f.const_f32(0.0));
        let mut results =
            [1, 2, 3, 4].map(|lanes| (f.image_load(Type::F16.vector(lanes), at), lanes)).to_vec();
        let around = ImageAddress::new(given.image, ImageDim::D2, &centre).level(zero);
        results.push((f.image_gather(Type::F16.vector(4), around, Sampler::new(given.sampler)), 4));
        let (sparse, status) = f.image_load_sparse(Type::F16.vector(3), at);
        results.push((sparse, 3));
        let reversed = f.shuffle(results[3].0, results[3].0, &[3, 2, 1, 0]);
        f.image_store(reversed, at);
        let stored = f.image_load(Type::F32.vector(4), at);
        results
            .into_iter()
            .map(|(halves, lanes)| f.fpext(halves, Type::F32.vector(lanes)))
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

fn calling(result: &str, name: &str, arguments: &str) -> String {
    format!(
        "define amdgpu_kernel void @k(<8 x i32> %t, <4 x i32> %s, ptr addrspace(1) %out, float %f, half %h, i32 %i) {{
          %r = call {result} @llvm.amdgcn.image.{name}({arguments})
          store {result} %r, ptr addrspace(1) %out
          ret void
        }}"
    )
}

#[test]
fn each_kind_of_name_reaches_its_instruction_and_prints_back() {
    let (sampled, direct) = ("<8 x i32> %t, <4 x i32> %s, i1 0, i32 0, i32 0", "<8 x i32> %t, i32 0, i32 0");
    let (place, point) = ("i32 %i, i32 %i, i32 %i", "float %f, float %f, float %f");
    for (target, result, name, arguments, instruction) in [
        (
            "gfx1030",
            "float",
            "sample.c.cd.cl.1d",
            format!("i32 1, float %f, {point}, float %f, {sampled}"),
            "image_sample_c_cd_cl ",
        ),
        (
            "gfx900",
            "<4 x float>",
            "gather4.c.lz.cube",
            format!("i32 8, float %f, {point}, {sampled}"),
            "dmask:0x8 da",
        ),
        ("gfx1030", "float", "msaa.load.x.2dmsaa", format!("i32 1, {place}, {direct}"), "image_msaa_load v"),
        (
            "gfx1200",
            "<4 x i32>",
            "msaa.load.2darraymsaa",
            format!("i32 2, {place}, i32 3, {direct}"),
            "2D_MSAA_ARRAY",
        ),
        ("gfx1030", "float", "atomic.fmin.1d", format!("float %f, i32 %i, {direct}"), "image_atomic_fmin "),
        (
            "gfx1200",
            "float",
            "atomic.add.flt.1d",
            format!("float %f, i32 %i, {direct}"),
            "image_atomic_add_flt ",
        ),
        (
            "gfx1200",
            "<2 x half>",
            "atomic.pk.add.f16.1d",
            format!("<2 x half> undef, i32 %i, {direct}"),
            "_pk_add_f16 ",
        ),
        ("gfx90a", "i32", "atomic.inc.1d", format!("i32 %i, i32 %i, {direct}"), "image_atomic_inc "),
    ] {
        let module = parse(&calling(result, name, &arguments));
        assert!(wavelift::print(&module).contains(&format!("@llvm.amdgcn.image.{name}.")), "{name}");
        for setup in setups(&[target]) {
            let assembly = setup.compile(&module).assembly();
            assert!(assembly.contains(instruction), "{setup}: {assembly}");
        }
    }
}

#[test]
fn what_is_wrong_or_lacking_is_named() {
    let sampled = "<8 x i32> %t, <4 x i32> %s, i1 0, i32 0, i32 0";
    for (target, name, arguments, kind, words) in [
        ("gfx942", "sample.1d", "i32 1, float %f", ErrorKind::Unsupported, "no such instruction"),
        (
            "gfx1100",
            "sample.cd.1d",
            "i32 1, float %f, float %f, float %f",
            ErrorKind::Unsupported,
            "sample.cd.1d",
        ),
        ("gfx803", "sample.1d", "i32 1, half %h", ErrorKind::Unsupported, "came with gfx9"),
        ("gfx900", "sample.d.1d", "i32 1, half %h, half %h, float %f", ErrorKind::Unsupported, "as wide as"),
        ("gfx900", "sample.l.cl.1d", "i32 1, float %f, float %f", ErrorKind::Unsupported, "sample.l.cl.1d"),
        ("gfx900", "sample.2d", "i32 1, float %f, half %h", ErrorKind::Invalid, "argument 3"),
        ("gfx900", "sample.1d", "i32 %i, float %f", ErrorKind::Invalid, "a constant below 16"),
        ("gfx900", "gather4.2d", "i32 3, float %f, float %f", ErrorKind::Invalid, "argument 1"),
    ] {
        let module = wavelift::parse(calling("float", name, &format!("{arguments}, {sampled}")));
        let error = module.and_then(|module| Setup::new(target).try_compile(&module)).map(drop).unwrap_err();
        assert!(error.kind() == kind && error.to_string().contains(words), "{name}: {error}");
    }
}
