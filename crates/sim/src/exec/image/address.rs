//! Takes apart the address of an image instruction.

use smallvec::SmallVec;
use wavelift_isa::{Image, ImageFlags, Inst, Operand, Reg, Role, Sampling, Target};

use crate::float::Format;
use crate::value::sign_extend;
use crate::wave::Wave;

/// One lane's address. What the instruction does not take is zero.
pub(super) struct Address {
    pub offsets: [i64; 3],
    pub bias: f64,
    pub depth: f64,
    /// Along x and along y.
    pub gradients: [[f64; 3]; 2],
    pub coordinates: [f64; 3],
    /// The level, or the least level.
    pub level: f64,
}

/// The dwords of an address that have yet to be read.
struct Reader<'a> {
    wave: &'a Wave,
    lane: usize,
    regs: smallvec::IntoIter<[Reg; 12]>,
}

impl Reader<'_> {
    /// The next `count` numbers, and then zeros. Halves go in pairs.
    fn numbers(&mut self, count: u8, halves: bool, number: fn(u64, bool) -> f64) -> Option<[f64; 4]> {
        let (mut numbers, width) = ([0.0; 4], if halves { 16 } else { 32 });
        for group in numbers[..count.into()].chunks_mut(1 + usize::from(halves)) {
            let dword = self.wave.read(self.regs.next()?, self.lane);
            for (at, place) in (0..).zip(group) {
                *place = number(dword.field(at * width, width).defined()?, halves);
            }
        }
        Some(numbers)
    }
}

fn float(bits: u64, is_half: bool) -> f64 {
    if is_half { Format::F16 } else { Format::F32 }.decode(bits)
}

fn integer(bits: u64, _: bool) -> f64 {
    bits as f64
}

impl Address {
    /// The address in `lane`, unless part of it is undefined.
    pub fn read(wave: &Wave, lane: usize, inst: &Inst, image: Image, target: &Target) -> Option<Self> {
        let regs: SmallVec<[Reg; 12]> = match inst.operand(Role::Address) {
            Operand::Scattered(address) => address.regs().collect(),
            other => {
                other.reg().iter().flat_map(|&reg| (0..reg.dwords()).map(move |at| reg.part(at, 1))).collect()
            }
        };
        let mut reader = Reader { wave, lane, regs: regs.into_iter() };
        let (info, halves) = (inst.info(), image.flags.contains(ImageFlags::A16));
        let has = |parts| u8::from(info.sampling.intersects(parts));
        let [offsets, ..] = reader.numbers(has(Sampling::OFFSET), false, integer)?;
        let [bias, ..] = reader.numbers(has(Sampling::BIAS), halves, float)?;
        let [depth, ..] = reader.numbers(has(Sampling::COMPARE), false, float)?;
        let mut gradient = || {
            let count = has(Sampling::GRADIENTS) * image.dim.axes();
            reader.numbers(count, image.packs_gradients(info, target), float).map(|[x, y, z, _]| [x, y, z])
        };
        let gradients = [gradient()?, gradient()?];
        let count = has(Sampling::COORDINATES) * image.dim.coordinates();
        let number = if has(Sampling::SAMPLER) == 1 { float } else { integer };
        let mut place = reader.numbers(count + has(Sampling::LEVEL | Sampling::CLAMP), halves, number)?;
        let level = std::mem::take(&mut place[usize::from(count)]);
        let offsets = [0, 8, 16].map(|at| sign_extend(offsets as u64 >> at, 6));
        Some(Self { offsets, bias, depth, gradients, coordinates: [place[0], place[1], place[2]], level })
    }

    /// The texel that integer coordinates name.
    pub fn texel(&self) -> [u32; 3] {
        self.coordinates.map(|coordinate| coordinate as u32)
    }
}
