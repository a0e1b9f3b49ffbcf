//! What is particular to image instructions: their modifiers, and the sizes that follow from them.

use crate::{Control, Features, Flags, Info, Inst, Reg, Target};

/// The shape of an image, in the hardware's order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Dim {
    /// A row.
    #[default]
    D1,
    /// A plane.
    D2,
    /// A volume.
    D3,
    /// Six planes.
    Cube,
    /// Layers of rows.
    D1Array,
    /// Layers of planes.
    D2Array,
    /// A plane with several samples in each texel.
    D2Msaa,
    /// Layers of such planes.
    D2MsaaArray,
}

impl Dim {
    /// Every shape, by its number.
    pub const ALL: [Self; 8] = {
        use Dim::*;
        [D1, D2, D3, Cube, D1Array, D2Array, D2Msaa, D2MsaaArray]
    };

    /// The coordinates of a texel, with its layer, face and sample.
    pub const fn coordinates(self) -> u8 {
        [1, 2, 3, 3, 2, 3, 3, 4][self as usize]
    }

    /// The coordinates that have derivatives.
    pub const fn axes(self) -> u8 {
        [1, 2, 3, 2, 1, 2, 2, 2][self as usize]
    }

    /// Whether it has layers or faces, which is all that an instruction says of it before gfx10 (`da`).
    pub const fn is_layered(self) -> bool {
        matches!(self, Self::Cube | Self::D1Array | Self::D2Array | Self::D2MsaaArray)
    }

    /// Whether a texel has several samples.
    pub const fn is_multisampled(self) -> bool {
        matches!(self, Self::D2Msaa | Self::D2MsaaArray)
    }
}

bitflags::bitflags! {
    /// What an image operation takes in its address, in this order, and how it reads texels.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Sampling: u16 {
        /// Offsets in texels: six bits for each axis, a byte apart.
        const OFFSET = 1 << 0;
        /// A bias of the mip level.
        const BIAS = 1 << 1;
        /// A depth to compare the texels with.
        const COMPARE = 1 << 2;
        /// The derivatives of the coordinates along x, then those along y.
        const GRADIENTS = 1 << 3;
        /// The coordinates.
        const COORDINATES = 1 << 4;
        /// The mip level.
        const LEVEL = 1 << 5;
        /// The least mip level.
        const CLAMP = 1 << 6;
        /// The gradients are halves.
        const HALF_GRADIENTS = 1 << 7;
        /// The gradients of a quad's first lane serve all four.
        const COARSE = 1 << 8;
        /// The mip level is 0.
        const LEVEL_ZERO = 1 << 9;
        /// It gives one channel of four texels or samples.
        const GATHER = 1 << 10;
        /// It goes through a sampler.
        const SAMPLER = 1 << 11;
    }
}

bitflags::bitflags! {
    /// The modifiers of an image instruction that are on or off.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct ImageFlags: u8 {
        /// The coordinates count texels. On gfx12 only what goes through a sampler has this.
        const UNORM = 1 << 0;
        /// The coordinates, the level and the bias have 16 bits, and on gfx9 the gradients too.
        const A16 = 1 << 1;
        /// The data has 16 bits in each channel.
        const D16 = 1 << 2;
        /// A dword after the result is written if a texel is not resident.
        const TFE = 1 << 3;
        /// The same dword is written if the mip level is below the descriptor's warning level.
        const LWE = 1 << 4;
    }
}

/// The modifiers of an image instruction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Image {
    /// The channels that are read or written; for an atomic, the dwords of its data.
    pub dmask: u8,
    /// The shape. Before gfx10 the descriptor's counts, and the decoder gives a row or layers of rows.
    pub dim: Dim,
    /// The modifiers that are on or off.
    pub flags: ImageFlags,
}

impl Image {
    /// Whether a status dword follows the result.
    pub const fn has_status(self) -> bool {
        self.flags.intersects(ImageFlags::TFE.union(ImageFlags::LWE))
    }

    /// The channels in the data.
    pub fn channels(self, info: &Info) -> u8 {
        if info.sampling.contains(Sampling::GATHER) { 4 } else { self.dmask.max(1).count_ones() as u8 }
    }

    /// The registers that hold the channels.
    pub fn channel_dwords(self, info: &Info, target: &Target) -> u8 {
        target.format_dwords(self.channels(info), self.flags.contains(ImageFlags::D16))
    }

    /// The registers of the data operand: the channels, the status, and any that a bug sets aside.
    pub fn data_dwords(self, info: &Info, target: &Target) -> u8 {
        let is_gather = info.sampling.contains(Sampling::GATHER);
        let is_padded = is_gather && target.has(Features::IMAGE_GATHER4_D16_BUG)
            || info.has(Flags::STORE) && target.has(Features::IMAGE_STORE_D16_BUG);
        let channels = if is_padded { self.channels(info) } else { self.channel_dwords(info, target) };
        channels + u8::from(self.has_status())
    }

    /// Whether the gradients are packed in pairs, those of each direction by themselves.
    pub fn packs_gradients(self, info: &Info, target: &Target) -> bool {
        info.sampling.contains(Sampling::HALF_GRADIENTS)
            || self.flags.contains(ImageFlags::A16) && target.has(Features::BEFORE_GFX10)
    }

    /// The registers of the address.
    pub fn address_dwords(self, info: &Info, target: &Target) -> u8 {
        let count = |parts: Sampling| (info.sampling & parts).bits().count_ones() as u8;
        let packed = |values: u8, halves: bool| if halves { values.div_ceil(2) } else { values };
        let gradients = packed(self.dim.axes(), self.packs_gradients(info, target));
        let place =
            count(Sampling::COORDINATES) * self.dim.coordinates() + count(Sampling::LEVEL | Sampling::CLAMP);
        count(Sampling::OFFSET | Sampling::BIAS | Sampling::COMPARE)
            + 2 * count(Sampling::GRADIENTS) * gradients
            + packed(place, self.flags.contains(ImageFlags::A16))
    }
}

impl Target {
    /// The registers of this many channels of formatted data, which may be halves.
    pub const fn format_dwords(&self, channels: u8, halves: bool) -> u8 {
        if halves && !self.has(Features::UNPACKED_D16) { channels.div_ceil(2) } else { channels }
    }

    /// How many VGPRs of an image's address can be named one by one. Any others follow the last.
    pub(crate) const fn scattered_addresses(&self, has_sampler: bool) -> usize {
        if self.has(Features::GFX12_PLUS) {
            if has_sampler { 4 } else { 5 }
        } else if self.has(Features::GFX11_PLUS) {
            5
        } else {
            Scattered::CAPACITY
        }
    }
}

impl Inst {
    /// The modifiers of an image instruction.
    #[inline]
    pub const fn image(&self) -> Option<Image> {
        if let Control::Image(image) = self.modifiers.control { Some(image) } else { None }
    }

    /// Whether a load has a status dword after its result, which is then tied to its old value.
    pub const fn has_status(&self) -> bool {
        match self.modifiers.control {
            Control::Image(image) => image.has_status(),
            Control::Formatted { tfe, .. } => tfe,
            _ => false,
        }
    }
}

/// The VGPRs of an image's address, where they need not be consecutive (NSA, from gfx10 on).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Scattered {
    len: u8,
    numbers: [u8; Self::CAPACITY],
}

impl Scattered {
    /// The most registers that an address has.
    pub const CAPACITY: usize = 12;

    /// The VGPRs with these numbers, up to [`Self::CAPACITY`] of them.
    pub fn new(numbers: impl IntoIterator<Item = u8>) -> Self {
        let mut all = Self { len: 0, numbers: [0; Self::CAPACITY] };
        for (place, number) in all.numbers.iter_mut().zip(numbers) {
            *place = number;
            all.len += 1;
        }
        all
    }

    /// The numbers of the VGPRs.
    pub fn numbers(&self) -> &[u8] {
        &self.numbers[..self.len.into()]
    }

    /// Each VGPR.
    pub fn regs(self) -> impl Iterator<Item = Reg> {
        self.numbers.into_iter().take(self.len.into()).map(|number| Reg::vgpr(number.into(), 1))
    }

    /// The registers from the `first` on as one run, if they are one.
    pub(crate) fn run_from(&self, first: usize) -> Option<Reg> {
        let rest = self.numbers().get(first..)?;
        let is_run = rest.windows(2).all(|pair| pair[0].checked_add(1) == Some(pair[1]));
        rest.first().filter(|_| is_run).map(|&number| Reg::vgpr(number.into(), rest.len() as u8))
    }

    /// The words that follow the instruction before gfx12, with a byte for each register but the first.
    pub(crate) fn extra_words(count: usize, target: &Target) -> usize {
        match target.has(Features::GFX12_PLUS) {
            true => 0,
            false => (count.clamp(1, target.scattered_addresses(true)) - 1).div_ceil(4),
        }
    }
}
