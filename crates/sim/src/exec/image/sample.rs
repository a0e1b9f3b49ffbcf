//! The sampler: mip levels from derivatives, wrapping, comparison and filters, all without the hardware's
//! fixed-point rounding.

use wavelift_isa::{Flags, ImageFlags, Sampling};

use super::Access;
use super::address::Address;
use crate::error::{Checked, FaultKind};
use crate::float::Format;
use crate::image::{Image, Sampler, Wrap};
use crate::texel::converted;
use crate::value::Value;

/// A texel by its level and place, with its share of the result.
type Tap = (u32, [u32; 3], f64);

/// A sampler, as one instruction applies it to an image.
pub(super) struct Filter<'a> {
    access: &'a Access<'a>,
    image: &'a Image,
    sampler: Sampler,
    axes: usize,
}

impl<'a> Filter<'a> {
    pub fn new(access: &'a Access<'a>, mut sampler: Sampler) -> Checked<Self> {
        sampler.unnormalized |= access.modifiers.flags.contains(ImageFlags::UNORM);
        let filter = Self { access, image: &access.image, sampler, axes: access.image.dim.axes().into() };
        let blends = sampler.linear.contains(&true) || sampler.linear_levels == Some(true);
        if filter.image.texel.is_integer()
            && (filter.has(Sampling::COMPARE) || blends && !filter.has(Sampling::GATHER))
        {
            return Err(FaultKind::Unsupported.because("integer texels cannot be blended or compared"));
        }
        Ok(filter)
    }

    fn has(&self, parts: Sampling) -> bool {
        self.access.inst.info().sampling.intersects(parts)
    }

    /// How many texels of `level` one unit of each coordinate is.
    fn scale(&self, level: u32) -> [f64; 3] {
        self.image.sizes(level).map(|size| if self.sampler.unnormalized { 1.0 } else { size.into() })
    }

    /// The mip level before it is clamped, unless it depends on a lane whose address is undefined.
    fn level_of_detail(&self, own: &Address, quad: &[Option<Address>]) -> Option<f64> {
        let gradients = if self.has(Sampling::LEVEL | Sampling::LEVEL_ZERO) {
            return Some(own.level + self.sampler.bias);
        } else if self.has(Sampling::COARSE) {
            quad[0].as_ref()?.gradients
        } else if self.has(Sampling::GRADIENTS) {
            own.gradients
        } else {
            let [first, right, below] = [0, 1, 2].map(|lane| quad[lane].as_ref().map(|it| it.coordinates));
            let first = first?;
            [right?, below?].map(|other| std::array::from_fn(|axis| other[axis] - first[axis]))
        };
        let scale = self.scale(0);
        let squared = gradients
            .map(|along| (0..self.axes).map(|axis| (along[axis] * scale[axis]).powi(2)).sum::<f64>());
        Some(squared[0].max(squared[1]).log2() / 2.0 + own.bias + self.sampler.bias)
    }

    /// The texel at `corner` of those around the point in `level`, a bit for each axis, or else the nearest.
    fn tap(&self, own: &Address, level: u32, corner: Option<u32>) -> Tap {
        let (sizes, scale) = (self.image.sizes(level), self.scale(level));
        let mut weight = 1.0;
        let place = std::array::from_fn(|axis| {
            let size = i64::from(sizes[axis]);
            if axis >= self.axes {
                return (own.coordinates[axis].round_ties_even() as i64).clamp(0, size - 1) as u32;
            }
            let point = own.coordinates[axis] * scale[axis] + own.offsets[axis] as f64;
            let index = corner.map_or(point.floor(), |corner| {
                let index = (point - 0.5).floor() + f64::from(corner >> axis & 1);
                weight *= 1.0 - (point - 0.5 - index).abs();
                index
            }) as i64;
            (match self.sampler.wraps[axis] {
                Wrap::Repeat => index.rem_euclid(size),
                Wrap::Mirror => index.rem_euclid(2 * size).min(2 * size - 1 - index.rem_euclid(2 * size)),
                Wrap::Clamp => index.clamp(0, size - 1),
            }) as u32
        });
        (level, place, weight)
    }

    /// The texels that are blended at this clamped level of detail.
    fn taps(&self, own: &Address, detail: f64, is_minified: bool) -> Vec<Tap> {
        let levels = match self.sampler.linear_levels {
            Some(true) => [(detail as u32, 1.0 - detail.fract()), (detail as u32 + 1, detail.fract())],
            _ => [(self.nearest_level(detail), 1.0), (0, 0.0)],
        };
        let linear = self.sampler.linear[usize::from(is_minified)];
        let mut taps = Vec::new();
        for (level, share) in levels.into_iter().filter(|level| level.1 > 0.0) {
            let corners = (0..if linear { 1 << self.axes } else { 1 }).map(|corner| linear.then_some(corner));
            let around = corners.map(|corner| self.tap(own, level, corner));
            taps.extend(
                around
                    .filter(|tap| tap.2 != 0.0)
                    .map(|(level, place, weight)| (level, place, weight * share)),
            );
        }
        taps
    }

    fn nearest_level(&self, detail: f64) -> u32 {
        self.sampler.linear_levels.map_or(0, |_| (detail + 0.5) as u32)
    }

    /// The four channels for the lane with the address `own`, unless they are undefined.
    pub fn sample(
        &self,
        own: &Address,
        quad: &[Option<Address>],
        fetch: impl Fn(u32, [u32; 3]) -> Checked<[Value; 4]>,
    ) -> Checked<Option<[Value; 4]>> {
        let Some(unclamped) = self.level_of_detail(own, quad) else { return Ok(None) };
        let [least, greatest] = self.sampler.level_limits;
        let floor = if self.has(Sampling::CLAMP) { least.max(own.level) } else { least };
        let limited = unclamped.max(floor).min(greatest);
        let detail = limited.min(f64::from(self.image.levels - 1));
        let known = |number| Value::known(Format::F32.encode(number));
        if self.access.inst.info().has(Flags::QUERY) {
            return Ok(Some([detail, unclamped, 0.0, 0.0].map(known)));
        }
        let texel = |(level, place, _): Tap| -> Checked<[Value; 4]> {
            let channels = fetch(level, place)?;
            Ok(if self.has(Sampling::COMPARE) { [self.compare(own.depth, channels[0]); 4] } else { channels })
        };
        if self.has(Sampling::GATHER) {
            let channel = self.access.modifiers.dmask.trailing_zeros() as usize;
            let corner =
                |corner| Ok(texel(self.tap(own, self.nearest_level(detail), Some(corner)))?[channel]);
            return Ok(Some([corner(2)?, corner(3)?, corner(1)?, corner(0)?]));
        }
        let taps = self.taps(own, detail, limited > 0.0);
        if let [only] = taps[..] {
            return texel(only).map(Some);
        }
        let mut sums = [Some(0.0); 4];
        for tap in taps {
            for (sum, channel) in sums.iter_mut().zip(texel(tap)?) {
                *sum = sum.zip(channel.defined()).map(|(sum, bits)| sum + tap.2 * Format::F32.decode(bits));
            }
        }
        Ok(Some(sums.map(|sum| sum.map_or(Value::UNDEFINED, known))))
    }

    /// 1.0 if `depth` stands to the texel as the sampler asks, and else 0.0.
    fn compare(&self, depth: f64, texel: Value) -> Value {
        converted(texel, |bits| {
            let outcome =
                depth.partial_cmp(&Format::F32.decode(bits)).map_or(0, |order| 1 << (order as i32 + 1));
            Format::F32.encode(u8::from(self.sampler.comparison & outcome != 0).into())
        })
    }
}
