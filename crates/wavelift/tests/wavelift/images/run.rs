//! Pictures whose texels are linear in their places, and kernels that work on them.

use wavelift::{Axis, FunctionBuilder, Module, Type, Value};
use wavelift_sim::{self as sim, CodeObject, LaunchError, TexelFormat};

use crate::support::*;

pub const LANES: usize = 8;
/// The size of level 0 along each axis, and the number of levels and of layers.
pub const SIZE: u32 = 16;
pub const LEVELS: u32 = 3;
pub const LAYERS: u32 = 2;
/// The dwords of each lane's inputs, and the 16-byte slots for its results.
const INPUTS: usize = 8;
const SLOTS: usize = 24;

/// A way to turn a module into a code object.
pub type Compile<'a> = &'a dyn Fn(&Module) -> Vec<u8>;

pub fn generation(setup: Setup) -> u32 {
    let id = setup.name.split('/').next().unwrap();
    id[3..id.len() - 2].parse().unwrap()
}

pub fn red(level: f32, [x, y, z]: [f32; 3]) -> f32 {
    x + 16.0 * y + 256.0 * z + 4096.0 * level
}

/// Green is one more than red, and so on.
pub fn colour(level: f32, place: [f32; 3]) -> Vec<f32> {
    (0..4).map(|channel| red(level, place) + channel as f32).collect()
}

/// The texels of an image with these axes and coordinates, and the image at `address`.
pub fn picture(address: u64, axes: usize, coordinates: usize) -> (sim::Image, Vec<u8>) {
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
pub struct Given {
    pub image: Value,
    pub sampler: Value,
    pub sampler_address: Value,
    inputs: Value,
}

impl Given {
    /// `count` of the lane's inputs from `first` on. One of 16 bits is the low half of its dword.
    pub fn inputs(&self, f: &mut FunctionBuilder, ty: Type, first: usize, count: usize) -> Vec<Value> {
        let load = |at| {
            let at = f.const_i32(at as i32);
            let address = f.element(Type::I32, self.inputs, at);
            f.load(ty, address)
        };
        (first..first + count).map(load).collect()
    }
}

/// A run of a kernel on a table of images and samplers, which lanes take in turn.
pub struct Run {
    pub descriptors: Vec<(sim::Image, sim::Sampler)>,
    pub texels: Vec<u8>,
    inputs: Vec<u32>,
}

impl Run {
    pub fn new((image, texels): (sim::Image, Vec<u8>), sampler: sim::Sampler) -> Self {
        Self { descriptors: vec![(image, sampler)], texels, inputs: vec![0; LANES * INPUTS] }
    }

    pub fn inputs<const N: usize>(mut self, of_lane: impl Fn(usize) -> [u32; N]) -> Self {
        for (lane, row) in self.inputs.chunks_mut(INPUTS).enumerate() {
            row[..N].copy_from_slice(&of_lane(lane));
        }
        self
    }

    pub fn kernel(&self, body: impl FnOnce(&mut FunctionBuilder, &Given) -> Vec<Value>) -> Module {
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
            sampler_address: sampler,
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
    pub fn try_run(&mut self, object: &[u8], lanes: usize) -> Result<Vec<Vec<[u32; 4]>>, LaunchError> {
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
    pub fn expect(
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
pub fn bits<const N: usize>(integers: [u32; N]) -> Vec<f32> {
    integers.map(f32::from_bits).to_vec()
}

/// The first `count` of `place`, then zeros.
pub fn first(count: usize, place: [f32; 3]) -> [f32; 3] {
    std::array::from_fn(|at| if at < count { place[at] } else { 0.0 })
}
