//! Image instructions. All memory is resident, so a status is left as it was.

mod address;
mod sample;

use smallvec::SmallVec;
use wavelift_isa::{self as isa, Features, Flags, ImageFlags, Inst, Opcode, Role, Sampling, Target};

use self::address::Address;
use self::sample::Filter;
use super::access::{read, write};
use super::address::Place;
use super::atomic::Atomic;
use super::formatted::{Channels, store};
use super::{Machine, register};
use crate::error::{Checked, FaultKind};
use crate::image::{Image, Sampler};
use crate::memory::Span;
use crate::name::Number;
use crate::texel::{Numeric, Texel};
use crate::value::{Value, set_bits};
use crate::wave::Wave;

/// One run of an instruction.
struct Access<'a> {
    inst: &'a Inst,
    modifiers: isa::Image,
    image: Image,
}

fn descriptor(wave: &Wave, inst: &Inst, role: Role, purpose: &str) -> Checked<SmallVec<[u32; 8]>> {
    let reg = register(inst, role);
    (0..reg.dwords()).map(|at| Ok(wave.observe(reg.part(at, 1), 0, purpose)? as u32)).collect()
}

/// The instruction with its whole address, where that is for the descriptor to say: before gfx10.
pub(crate) fn with_shape(inst: &Inst, wave: &Wave, target: &Target) -> Option<Inst> {
    let modifiers = inst.image().filter(|_| target.has(Features::BEFORE_GFX10))?;
    let word = register(inst, Role::Base).part(3, 1);
    let dim = Image::dim_in(wave.read(word, 0).defined()? as u32)?;
    let (mut shaped, index) = (*inst, inst.info().position(Role::Address)?);
    shaped.modifiers.control = isa::Control::Image(isa::Image { dim, ..modifiers });
    shaped.operands[index] =
        register(inst, Role::Address).resized(shaped.operand_dwords(target, index)).into();
    (dim != modifiers.dim && dim.is_layered() == modifiers.dim.is_layered()).then_some(shaped)
}

pub(super) fn run(machine: &mut Machine<'_>, wave: &mut Wave, inst: &Inst) -> Checked {
    let (info, target, lanes) = (inst.info(), machine.target, wave.exec());
    let Some(modifiers) = inst.image().filter(|_| lanes != 0) else { return Ok(()) };
    let image = Image::decode(&descriptor(wave, inst, Role::Base, "the image descriptor")?, &target)?;
    if image.dim != modifiers.dim {
        return Err(
            FaultKind::Unsupported.because("the instruction and the descriptor differ in the image's shape")
        );
    }
    let access = Access { inst, modifiers, image };
    // A result may overwrite the address, which the other lanes of the quad read too, active or not.
    let addresses: Vec<_> =
        (0..wave.lanes).map(|lane| Address::read(wave, lane, inst, modifiers, &target)).collect();
    let filter = match info.sampling.contains(Sampling::SAMPLER) {
        true => Some(Filter::new(
            &access,
            Sampler::decode(&descriptor(wave, inst, Role::Sampler, "the sampler")?, &target)?,
        )?),
        false => None,
    };
    for lane in set_bits(lanes) {
        let done = if info.has(Flags::STORE) {
            access.modify(machine, wave, lane, addresses[lane].as_ref())
        } else {
            let texels = |level, place| access.fetch(machine, wave, level, place);
            let channels = match (&filter, &addresses[lane]) {
                (_, None) => Ok(None),
                (Some(filter), Some(own)) => filter.sample(own, &addresses[lane & !3..][..4], texels),
                (None, Some(own)) if info.has(Flags::QUERY) => Ok(Some(access.size(own.level as u32))),
                (None, Some(own)) => texels(own.level as u32, own.texel()).map(Some),
            };
            channels.map(|channels| {
                access.deliver(wave, lane, channels.unwrap_or([Value::UNDEFINED; 4]), &target)
            })
        };
        done.map_err(|violation| violation.in_lane(lane))?;
    }
    Ok(())
}

impl Access<'_> {
    fn place(&self, machine: &Machine<'_>, level: u32, texel: [u32; 3]) -> Checked<Place> {
        let Some(start) = self.image.locate(level, texel) else { return Ok(Place::Nowhere) };
        let span = Span { start, length: self.image.texel.bytes() };
        let (region, offset) = machine.global.locate(span, self.inst.info().has(Flags::STORE))?;
        Ok(Place::Global { region, offset })
    }

    fn fetch(&self, machine: &Machine<'_>, wave: &Wave, level: u32, texel: [u32; 3]) -> Checked<[Value; 4]> {
        Ok(match self.place(machine, level, texel)? {
            Place::Nowhere => [Value::ZERO; 4],
            place => {
                self.image.texel.read(self.image.selects, |at, length| read(machine, wave, place, at, length))
            }
        })
    }

    fn size(&self, level: u32) -> [Value; 4] {
        let [width, height, depth] = if level < self.image.levels { self.image.sizes(level) } else { [0; 3] };
        [width, height, depth, self.image.levels].map(|size| Value::known(size.into()))
    }

    fn channels(&self, role: Role, texel: Texel, target: &Target) -> Channels {
        Channels::new(
            register(self.inst, role),
            texel,
            self.modifiers.flags.contains(ImageFlags::D16),
            target,
        )
    }

    fn deliver(&self, wave: &mut Wave, lane: usize, channels: [Value; 4], target: &Target) {
        let sampling = self.inst.info().sampling;
        let mask = if sampling.contains(Sampling::GATHER) { 15 } else { self.modifiers.dmask.max(1) };
        let chosen: SmallVec<[Value; 4]> = set_bits(mask.into()).map(|channel| channels[channel]).collect();
        let numeric =
            if sampling.contains(Sampling::COMPARE) { Numeric::Float } else { self.image.texel.numeric };
        self.channels(Role::Dst, Texel { numeric, ..self.image.texel }, target).write(wave, lane, &chosen);
    }

    /// A store or an atomic.
    fn modify(
        &self,
        machine: &mut Machine<'_>,
        wave: &mut Wave,
        lane: usize,
        address: Option<&Address>,
    ) -> Checked {
        let address = address.ok_or_else(|| FaultKind::Undefined.because("the image's coordinates"))?;
        let (texel, place) = (self.image.texel, self.place(machine, address.level as u32, address.texel())?);
        if !self.inst.info().has(Flags::ATOMIC) {
            texel.check_store(self.modifiers.dmask, self.image.selects)?;
            let data = self.channels(Role::Data, texel, &machine.target);
            return store(machine, wave, lane, data, place);
        }
        let data = register(self.inst, Role::Data);
        let count = 1 + u8::from(self.inst.info().has(Flags::SWAPS_IF_EQUAL));
        let (dwords, opcode) = (data.dwords() / count, self.inst.opcode);
        let width = 32 * u32::from(dwords);
        let atomic = atomic(opcode, width, &machine.target).filter(|_| 8 * texel.bytes() == width);
        let atomic =
            atomic.ok_or_else(|| FaultKind::Unsupported.because("the atomic is not as wide as a texel"))?;
        let [first, second] = [0, count - 1].map(|at| wave.read(data.part(at * dwords, dwords), lane));
        let old = read(machine, wave, place, 0, width / 8);
        write(machine, wave, place, 0, width / 8, atomic.apply([old, first, second], width))?;
        if opcode.info().is_returning_atomic() {
            wave.write(data.resized(dwords), lane, old);
        }
        Ok(())
    }
}

/// The names of image atomics leave their width to `dmask`.
fn atomic(opcode: Opcode, width: u32, target: &Target) -> Option<Atomic> {
    let (stem, kind) = match opcode.name().strip_prefix("IMAGE_ATOMIC_")?.trim_end_matches("_RTN") {
        packed if packed.starts_with("PK_") => return Atomic::find(opcode, target),
        "ADD_FLT" => ("ADD", 'F'),
        name @ ("SMIN" | "SMAX") => (&name[1..], 'I'),
        name @ ("UMIN" | "UMAX") => (&name[1..], 'U'),
        name @ ("FMIN" | "FMAX") => (&name[1..], 'F'),
        name => (name, 'U'),
    };
    Atomic::named(stem, Number::parse(&format!("{kind}{width}"), target)?)
}
