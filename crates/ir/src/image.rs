//! Image operations. LLVM has a thousand intrinsics for them, which are the combinations of three choices.

use bitflags::bitflags;

use crate::{MemoryEffect, RmwOp, Type};

/// The shape of an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ImageDim {
    /// A row: `x`.
    D1,
    /// A plane: `x, y`.
    D2,
    /// A volume: `x, y, z`.
    D3,
    /// A cube or an array of them: `x, y, face`, as the hardware's cube instructions give them.
    Cube,
    /// Layers of rows: `x, layer`.
    D1Array,
    /// Layers of planes: `x, y, layer`.
    D2Array,
    /// A plane with several samples in each texel: `x, y, sample`.
    D2Multisampled,
    /// Layers of such planes: `x, y, layer, sample`.
    D2MultisampledArray,
}

/// Each shape with LLVM's word for it, its coordinates, and how many of those have derivatives.
const DIMS: [(ImageDim, &str, usize, usize); 8] = [
    (ImageDim::D1, "1d", 1, 1),
    (ImageDim::D2, "2d", 2, 2),
    (ImageDim::D3, "3d", 3, 3),
    (ImageDim::Cube, "cube", 3, 2),
    (ImageDim::D1Array, "1darray", 2, 1),
    (ImageDim::D2Array, "2darray", 3, 2),
    (ImageDim::D2Multisampled, "2dmsaa", 3, 2),
    (ImageDim::D2MultisampledArray, "2darraymsaa", 4, 2),
];

/// What an image operation does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ImageKind {
    /// Reads a texel.
    Load,
    /// Reads channels of one sample of a multisampled texel.
    LoadSample,
    /// Reads one channel of four samples of a multisampled texel.
    LoadSamples,
    /// Writes a texel.
    Store,
    /// Filters the texels around a point.
    Sample,
    /// Reads one channel of the four texels around a point.
    Gather,
    /// Gives the mip level that a sample would use, with and without clamping.
    Level,
    /// Gives the width, height and depth of a mip level, and the number of levels.
    Size,
    /// Changes a texel, and gives its old value.
    Atomic(RmwOp),
    /// Takes the new and then the expected value of a texel, and gives the old one.
    CmpSwap,
}

/// LLVM's names. Of those for one kind the first is printed, but for the additions, which differ by type.
const KINDS: [(&str, ImageKind); 28] = {
    use ImageKind::*;
    use RmwOp::*;
    [
        ("load", Load),
        ("msaa.load.x", LoadSample),
        ("msaa.load", LoadSamples),
        ("store", Store),
        ("sample", Sample),
        ("gather4", Gather),
        ("getlod", Level),
        ("getresinfo", Size),
        ("atomic.cmpswap", CmpSwap),
        ("atomic.swap", Atomic(Xchg)),
        ("atomic.add.flt", Atomic(FAdd)),
        ("atomic.pk.add.f16", Atomic(FAdd)),
        ("atomic.pk.add.bf16", Atomic(FAdd)),
        ("atomic.add", Atomic(Add)),
        ("atomic.sub", Atomic(Sub)),
        ("atomic.smin", Atomic(SMin)),
        ("atomic.umin", Atomic(UMin)),
        ("atomic.smax", Atomic(SMax)),
        ("atomic.umax", Atomic(UMax)),
        ("atomic.and", Atomic(And)),
        ("atomic.or", Atomic(Or)),
        ("atomic.xor", Atomic(Xor)),
        ("atomic.inc", Atomic(UIncWrap)),
        ("atomic.dec", Atomic(UDecWrap)),
        ("atomic.fmin", Atomic(FMin)),
        ("atomic.fmax", Atomic(FMax)),
        ("atomic.min.flt", Atomic(FMin)),
        ("atomic.max.flt", Atomic(FMax)),
    ]
};

bitflags! {
    /// What an image operation takes besides its coordinates.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct ImageExtras: u8 {
        /// A depth to compare the texels with.
        const COMPARE = 1 << 0;
        /// The derivatives of the coordinates.
        const GRADIENTS = 1 << 1;
        /// The same, of which a quad's first lane gives those of all four.
        const COARSE_GRADIENTS = 1 << 2;
        /// The mip level.
        const LEVEL = 1 << 3;
        /// Nothing, for the mip level is 0.
        const LEVEL_ZERO = 1 << 4;
        /// A bias of the mip level.
        const BIAS = 1 << 5;
        /// The least mip level.
        const CLAMP = 1 << 6;
        /// Offsets in texels: six bits for each axis, a byte apart.
        const OFFSET = 1 << 7;
    }
}

impl ImageExtras {
    /// Gradients of either kind.
    pub const ANY_GRADIENTS: Self = Self::GRADIENTS.union(Self::COARSE_GRADIENTS);
    const FIXED_LEVEL: Self = Self::LEVEL.union(Self::LEVEL_ZERO);
}

/// What an operand of an image operation is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImageParam {
    /// What is written.
    Data,
    /// A constant with a bit for each channel that is read or written.
    Channels,
    /// The `i32` of [`ImageExtras::OFFSET`].
    Offset,
    /// The float of [`ImageExtras::BIAS`].
    Bias,
    /// The `float` of [`ImageExtras::COMPARE`].
    Compare,
    /// A derivative along x for each axis, and then along y.
    Gradient,
    /// A coordinate, or after them the level or the least level: floats with a sampler, or else integers.
    Coordinate,
    /// The image's descriptor, `<8 x i32>`.
    Image,
    /// The sampler's descriptor, `<4 x i32>`.
    Sampler,
    /// A constant `i1`: whether the coordinates count texels.
    Unnormalized,
    /// A constant that asks for a status beside the result: of residency in bit 0, of the level in bit 1.
    Status,
    /// The constant cache policy, as for buffers.
    Policy,
}

/// An operation on an image. Its operands are those of LLVM's intrinsic: see [`Self::params`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ImageOp {
    /// What it does.
    pub kind: ImageKind,
    /// The shape of the image.
    pub dim: ImageDim,
    /// What it takes besides the coordinates.
    pub extras: ImageExtras,
}

impl ImageOp {
    /// What the names of all image intrinsics begin with.
    pub const PREFIX: &str = "llvm.amdgcn.image";

    /// Whether it goes through a sampler.
    pub const fn has_sampler(self) -> bool {
        matches!(self.kind, ImageKind::Sample | ImageKind::Gather | ImageKind::Level)
    }

    /// Whether it changes a texel in one step.
    pub const fn is_atomic(self) -> bool {
        matches!(self.kind, ImageKind::Atomic(_) | ImageKind::CmpSwap)
    }

    /// Whether it finds its mip level from the coordinates of the other lanes in the quad.
    pub const fn takes_derivatives(self) -> bool {
        self.has_sampler()
            && !self.extras.intersects(ImageExtras::ANY_GRADIENTS.union(ImageExtras::FIXED_LEVEL))
    }

    /// What it may do to memory.
    pub const fn memory_effect(self) -> MemoryEffect {
        match self.kind {
            ImageKind::Level | ImageKind::Size => MemoryEffect::None,
            ImageKind::Store => MemoryEffect::Write,
            ImageKind::Atomic(_) | ImageKind::CmpSwap => MemoryEffect::ReadWrite,
            _ => MemoryEffect::Read,
        }
    }

    /// The number of coordinates of a texel.
    pub const fn coordinates(self) -> usize {
        DIMS[self.dim as usize].2
    }

    /// The number of coordinates that have derivatives.
    pub const fn axes(self) -> usize {
        DIMS[self.dim as usize].3
    }

    /// Whether there is such an operation.
    pub fn exists(self) -> bool {
        use ImageDim::{Cube, D2, D2Array, D2Multisampled, D2MultisampledArray};
        let (extras, multisampled) = (self.extras, matches!(self.dim, D2Multisampled | D2MultisampledArray));
        let ways_to_level = extras - ImageExtras::COMPARE - ImageExtras::CLAMP - ImageExtras::OFFSET;
        let filters = !multisampled
            && ways_to_level.bits().count_ones() <= 1
            && !(extras.contains(ImageExtras::CLAMP) && extras.intersects(ImageExtras::FIXED_LEVEL));
        match self.kind {
            ImageKind::Load | ImageKind::Store => {
                extras.is_empty() || extras == ImageExtras::LEVEL && !multisampled
            }
            ImageKind::LoadSample | ImageKind::LoadSamples => extras.is_empty() && multisampled,
            ImageKind::Sample => filters,
            ImageKind::Gather => {
                filters
                    && !extras.intersects(ImageExtras::ANY_GRADIENTS)
                    && matches!(self.dim, D2 | D2Array | Cube)
            }
            ImageKind::Level => extras.is_empty() && !multisampled,
            kind => extras.is_empty() && KINDS.iter().any(|row| row.1 == kind),
        }
    }

    /// What each operand is for.
    pub fn params(self) -> impl Iterator<Item = ImageParam> {
        use ImageParam::*;
        let has = |extras| usize::from(self.extras.intersects(extras));
        let (data, coordinates) = match self.kind {
            ImageKind::CmpSwap => (2, self.coordinates()),
            ImageKind::Store | ImageKind::Atomic(_) => (1, self.coordinates()),
            ImageKind::Size => (0, 1),
            _ => (0, self.coordinates()),
        };
        let counts = [
            (Data, data),
            (Channels, (!self.is_atomic()).into()),
            (Offset, has(ImageExtras::OFFSET)),
            (Bias, has(ImageExtras::BIAS)),
            (Compare, has(ImageExtras::COMPARE)),
            (Gradient, 2 * self.axes() * has(ImageExtras::ANY_GRADIENTS)),
            (Coordinate, coordinates + has(ImageExtras::LEVEL | ImageExtras::CLAMP)),
            (Image, 1),
            (Sampler, self.has_sampler().into()),
            (Unnormalized, self.has_sampler().into()),
            (Status, 1),
            (Policy, 1),
        ];
        counts.into_iter().flat_map(|(param, count)| std::iter::repeat_n(param, count))
    }

    /// LLVM's word for each of the extras, in their order.
    fn words(self) -> impl Iterator<Item = (ImageExtras, &'static str)> {
        let level = if self.has_sampler() { "l" } else { "mip" };
        (0..8)
            .map(|bit| ImageExtras::from_bits_retain(1 << bit))
            .zip(["c", "d", "cd", level, "lz", "b", "cl", "o"])
    }

    /// The operation that an intrinsic's name stands for. What follows the shape are taken to be types.
    pub fn from_name(name: &str) -> Option<Self> {
        let rest = name.strip_prefix(Self::PREFIX)?.strip_prefix('.')?;
        let (kind, rest) = KINDS
            .iter()
            .find_map(|&(word, kind)| Some((kind, rest.strip_prefix(word)?.strip_prefix('.')?)))?;
        let mut op = Self { kind, dim: ImageDim::D1, extras: ImageExtras::empty() };
        let mut words = rest.split('.').peekable();
        for (extra, word) in op.words() {
            op.extras.set(extra, words.next_if_eq(&word).is_some());
        }
        let shape = words.next()?;
        op.dim = DIMS.iter().find(|row| row.1 == shape)?.0;
        (op.exists() && words.next() != Some("nortn")).then_some(op)
    }

    /// The name of the intrinsic that gives a `result`, without type suffixes.
    pub fn name(self, result: Type) -> String {
        let kind = match (self.kind, result.element()) {
            (ImageKind::Atomic(RmwOp::FAdd), Type::F16) => "atomic.pk.add.f16",
            (ImageKind::Atomic(RmwOp::FAdd), Type::BF16) => "atomic.pk.add.bf16",
            _ => KINDS.iter().find(|row| row.1 == self.kind).map_or("atomic", |row| row.0),
        };
        let extras = self.words().filter(|&(extra, _)| self.extras.contains(extra)).map(|(_, word)| word);
        [Self::PREFIX, kind]
            .into_iter()
            .chain(extras)
            .chain([DIMS[self.dim as usize].1])
            .collect::<Vec<_>>()
            .join(".")
    }
}
