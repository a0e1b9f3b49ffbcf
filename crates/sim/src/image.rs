//! The descriptors of images and samplers: where their fields are, and how a host makes them.

use wavelift_isa::{Dim, Features, Generation, Target};

use crate::error::{Checked, FaultKind};
use crate::load::CodeObject;
use crate::texel::{IDENTITY, Numeric, Texel};
use crate::value::{low_mask, sign_extend};

/// The lowest bit and the width of a field in a descriptor.
type Field = (u32, u32);

const ADDRESS: Field = (0, 40);
const SELECTS: Field = (96, 12);
const TILING: Field = (116, 5);
const TYPE: Field = (124, 4);
const DEPTH: Field = (128, 13);
/// The value of [`TYPE`] for the first [`Dim`].
const FIRST_TYPE: u32 = 8;

/// The fields of an image's descriptor that have moved.
struct Fields {
    data_format: Field,
    numeric_format: Field,
    sizes: [Field; 3],
    first_level: Field,
    last_level: Field,
    first_layer: Field,
}

impl Fields {
    fn of(target: &Target) -> Self {
        let old = Self {
            data_format: (52, 6),
            numeric_format: (58, 4),
            sizes: [(64, 14), (78, 14), DEPTH],
            first_level: (108, 4),
            last_level: (112, 4),
            first_layer: (160, 13),
        };
        let rdna = Self {
            numeric_format: (0, 0),
            sizes: [(62, 14), (78, 14), DEPTH],
            first_layer: (144, 13),
            ..old
        };
        match target.generation() {
            Generation::Gfx10 => Self { data_format: (52, 9), ..rdna },
            Generation::Gfx11 => Self { data_format: (52, 8), ..rdna },
            Generation::Gfx12 => Self {
                data_format: (49, 8),
                sizes: [(62, 16), (78, 16), DEPTH],
                first_level: (57, 5),
                last_level: (111, 5),
                ..rdna
            },
            _ => old,
        }
    }
}

const WRAPS: [Field; 3] = [(0, 3), (3, 3), (6, 3)];
const ANISOTROPY: Field = (9, 3);
const COMPARISON: Field = (12, 3);
const UNNORMALIZED: Field = (15, 1);
const BIAS: Field = (64, 14);
const FILTERS: [Field; 2] = [(84, 2), (86, 2)];
const LEVEL_FILTER: Field = (90, 2);

/// The least and the greatest mip level of a sampler, in 256ths.
fn level_limits(target: &Target) -> [Field; 2] {
    if target.has(Features::GFX12_PLUS) { [(32, 13), (45, 13)] } else { [(32, 12), (44, 12)] }
}

fn get(words: &[u32], (first, width): Field) -> u64 {
    (first..first + width)
        .rev()
        .fold(0, |bits, at| bits << 1 | u64::from(words[at as usize / 32] >> (at % 32) & 1))
}

fn assemble<const N: usize>(fields: impl IntoIterator<Item = (Field, u64)>) -> [u32; N] {
    let mut words = [0; N];
    for ((first, width), value) in fields {
        for at in first..first + width {
            words[at as usize / 32] |= (value >> (at - first) & 1) as u32 * (1 << (at % 32));
        }
    }
    words
}

fn modelled(holds: bool, what: &str) -> Checked {
    if holds { Ok(()) } else { Err(FaultKind::Unsupported.because(format!("{what} is not modelled"))) }
}

/// What a texel holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TexelFormat {
    /// One `f32`.
    R32Float,
    /// Two `f32`.
    Rg32Float,
    /// Four `f32`.
    Rgba32Float,
    /// Four `f16`.
    Rgba16Float,
    /// Four bytes, each for a number from 0 to 1.
    Rgba8Unorm,
    /// One `u32`.
    R32Uint,
    /// Two `u32`, which an atomic takes for one `u64`.
    Rg32Uint,
    /// Four `u32`.
    Rgba32Uint,
}

impl TexelFormat {
    const fn texel(self) -> Texel {
        let (channels, bits, numeric) = match self {
            Self::R32Float => (1, 32, Numeric::Float),
            Self::Rg32Float => (2, 32, Numeric::Float),
            Self::Rgba32Float => (4, 32, Numeric::Float),
            Self::Rgba16Float => (4, 16, Numeric::Float),
            Self::Rgba8Unorm => (4, 8, Numeric::Unorm),
            Self::R32Uint => (1, 32, Numeric::Uint),
            Self::Rg32Uint => (2, 32, Numeric::Uint),
            Self::Rgba32Uint => (4, 32, Numeric::Uint),
        };
        Texel { channels, bits, numeric }
    }
}

/// An image for the emulator, to be described by [`CodeObject::image_descriptor`].
///
/// Its texels lie row after row with no padding, then its planes or layers, and each mip level follows the one
/// before. A GPU pads and tiles them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Image {
    pub(crate) address: u64,
    pub(crate) texel: Texel,
    pub(crate) selects: u32,
    pub(crate) dim: Dim,
    /// Of level 0. The layers of an array come after its axes.
    sizes: [u32; 3],
    pub(crate) levels: u32,
}

impl Image {
    /// An image at `address`, a multiple of 256, with a width, and perhaps a height and then a depth.
    pub fn new<const AXES: usize>(address: u64, format: TexelFormat, size: [u32; AXES]) -> Self {
        const { assert!(AXES >= 1 && AXES <= 3, "an image has one to three axes") };
        let sizes = std::array::from_fn(|axis| size.get(axis).copied().unwrap_or(1));
        Self { address, texel: format.texel(), selects: IDENTITY, dim: Dim::ALL[AXES - 1], sizes, levels: 1 }
    }

    /// Makes the last of two or three sizes the number of layers in an array.
    #[must_use]
    pub fn layered(self) -> Self {
        let dim = match self.dim {
            Dim::D1 | Dim::D2 | Dim::D1Array => Dim::D1Array,
            _ => Dim::D2Array,
        };
        Self { dim, ..self }
    }

    /// Gives it this many mip levels, each half the size of the one before.
    #[must_use]
    pub fn levels(self, levels: u32) -> Self {
        Self { levels, ..self }
    }

    pub(crate) fn sizes(&self, level: u32) -> [u32; 3] {
        let axes = usize::from(self.dim.axes());
        std::array::from_fn(
            |axis| if axis < axes { (self.sizes[axis] >> level).max(1) } else { self.sizes[axis] },
        )
    }

    /// The address of a texel, if the image has it.
    pub(crate) fn locate(&self, level: u32, place: [u32; 3]) -> Option<u64> {
        let sizes = (level < self.levels).then(|| self.sizes(level))?;
        let before: u64 =
            (0..level).map(|level| self.sizes(level).map(u64::from).iter().product::<u64>()).sum();
        let within = place
            .into_iter()
            .zip(sizes)
            .try_rfold(0, |index, (at, size)| (at < size).then(|| index * u64::from(size) + u64::from(at)))?;
        Some(self.address + (before + within) * u64::from(self.texel.bytes()))
    }

    /// The shape in the fourth word of a descriptor, unless it is not an image's.
    pub(crate) fn dim_in(word: u32) -> Option<Dim> {
        Some(Dim::ALL[(word >> (TYPE.0 % 32)).checked_sub(FIRST_TYPE)? as usize])
    }

    pub(crate) fn decode(words: &[u32], target: &Target) -> Checked<Self> {
        let (fields, get) = (Fields::of(target), |field| get(words, field) as u32);
        let dim = Self::dim_in(words[3])
            .ok_or_else(|| FaultKind::BadAddress.because("the descriptor is not an image's"))?;
        modelled(dim != Dim::Cube && !dim.is_multisampled(), "a cube or a multisampled image")?;
        modelled(get(TILING) == 0, "a tiled image")?;
        modelled(get(fields.first_level) == 0 && get(fields.first_layer) == 0, "a view of part of an image")?;
        modelled(target.has(Features::GFX10_PLUS) || get(fields.data_format) < 16, "this data format")?;
        let [width, height, depth] = fields.sizes.map(|field| get(field) + 1);
        Ok(Self {
            address: self::get(words, ADDRESS) << 8,
            texel: Texel::from_number(get(fields.data_format) | get(fields.numeric_format) << 4, target)?,
            selects: get(SELECTS),
            dim,
            sizes: match dim {
                Dim::D1 => [width, 1, 1],
                Dim::D1Array => [width, depth, 1],
                Dim::D2 => [width, height, 1],
                _ => [width, height, depth],
            },
            levels: get(fields.last_level) + 1,
        })
    }
}

/// What a sampler reads beyond the edge of an image.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Wrap {
    /// The image again.
    #[default]
    Repeat,
    /// The image mirrored.
    Mirror,
    /// The texel at the edge.
    Clamp,
}

/// A sampler for the emulator, to be described by [`CodeObject::sampler_descriptor`]. By default it takes the
/// nearest texel of the nearest mip level, repeats the image, and in a comparison asks for a depth that is less
/// than the texel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sampler {
    pub(crate) wraps: [Wrap; 3],
    /// Whether texels are blended when the image is magnified, and when it is minified.
    pub(crate) linear: [bool; 2],
    /// Whether levels are blended, unless only the first is used.
    pub(crate) linear_levels: Option<bool>,
    pub(crate) level_limits: [f64; 2],
    pub(crate) bias: f64,
    /// The outcomes that pass: less in bit 0, equal in bit 1 and greater in bit 2.
    pub(crate) comparison: u32,
    pub(crate) unnormalized: bool,
}

impl Default for Sampler {
    fn default() -> Self {
        Self {
            wraps: [Wrap::Repeat; 3],
            linear: [false; 2],
            linear_levels: Some(false),
            level_limits: [0.0, 15.0],
            bias: 0.0,
            comparison: 1,
            unnormalized: false,
        }
    }
}

impl Sampler {
    /// Blends the texels around a point.
    #[must_use]
    pub fn linear(self) -> Self {
        Self { linear: [true; 2], ..self }
    }

    /// Blends the two nearest mip levels.
    #[must_use]
    pub fn linear_levels(self) -> Self {
        Self { linear_levels: Some(true), ..self }
    }

    /// Chooses what lies beyond the edges.
    #[must_use]
    pub fn wrap(self, wrap: Wrap) -> Self {
        Self { wraps: [wrap; 3], ..self }
    }

    pub(crate) fn decode(words: &[u32], target: &Target) -> Checked<Self> {
        let get = |field| get(words, field);
        modelled(WRAPS.iter().all(|&field| get(field) <= Wrap::Clamp as u64), "a border")?;
        let filters = FILTERS.iter().all(|&field| get(field) < 2) && get(LEVEL_FILTER) < 3;
        modelled(filters && get(ANISOTROPY) == 0, "anisotropic filtering")?;
        Ok(Self {
            wraps: WRAPS.map(|field| [Wrap::Repeat, Wrap::Mirror, Wrap::Clamp][get(field) as usize]),
            linear: FILTERS.map(|field| get(field) == 1),
            linear_levels: get(LEVEL_FILTER).checked_sub(1).map(|filter| filter == 1),
            level_limits: level_limits(target).map(|field| get(field) as f64 / 256.0),
            bias: sign_extend(get(BIAS), BIAS.1) as f64 / 256.0,
            comparison: get(COMPARISON) as u32,
            unnormalized: get(UNNORMALIZED) == 1,
        })
    }
}

impl CodeObject {
    /// The descriptor of `image` on this object's processor, unless its address, a size or its levels do not fit.
    ///
    /// The first 40 bits hold the address over 256. A kernel, whose buffers get their addresses when it is launched,
    /// can add that to the descriptor of an image at 0.
    pub fn image_descriptor(&self, image: Image) -> Option<[u32; 8]> {
        let (fields, format) = (Fields::of(&self.target), u64::from(image.texel.number(&self.target)));
        let [width, height, depth] = image.sizes.map(|size| u64::from(size).wrapping_sub(1));
        let is_split = self.target.has(Features::BEFORE_GFX10);
        let values = [
            (ADDRESS, image.address.rotate_right(8)),
            (fields.data_format, if is_split { format & 15 } else { format }),
            (fields.numeric_format, if is_split { format >> 4 } else { 0 }),
            (fields.sizes[0], width),
            (fields.sizes[1], if image.dim == Dim::D1Array { 0 } else { height }),
            (fields.sizes[2], if image.dim == Dim::D1Array { height } else { depth }),
            (SELECTS, image.selects.into()),
            (fields.last_level, u64::from(image.levels).wrapping_sub(1)),
            (TYPE, u64::from(FIRST_TYPE) + image.dim as u64),
        ];
        values.iter().all(|&((_, width), value)| value <= low_mask(width)).then(|| assemble(values))
    }

    /// The descriptor of `sampler` on this object's processor.
    pub fn sampler_descriptor(&self, sampler: Sampler) -> [u32; 4] {
        let wraps = WRAPS.into_iter().zip(sampler.wraps.map(|wrap| wrap as u64));
        let filters = FILTERS.into_iter().zip(sampler.linear.map(u64::from));
        let limits = level_limits(&self.target)
            .into_iter()
            .zip(sampler.level_limits.map(|level| (level * 256.0) as u64));
        let level_filter = sampler.linear_levels.map_or(0, |linear| 1 + u64::from(linear));
        assemble(
            wraps
                .chain(filters)
                .chain(limits)
                .chain([(LEVEL_FILTER, level_filter), (COMPARISON, sampler.comparison.into())]),
        )
    }
}
