//! Buffer accesses that convert their data, and how converted channels lie in registers.

use wavelift_isa::{Control, Features, Flags, Inst, MemoryKind, Reg, Role, Target};

use super::access::{read, write};
use super::address::{Addressing, Place};
use super::{Machine, register};
use crate::error::Checked;
use crate::float::Format;
use crate::texel::{IDENTITY, Numeric, Texel, converted};
use crate::value::{Value, set_bits, sign_extend};
use crate::wave::Wave;

/// The registers that hold channels of one format.
#[derive(Clone, Copy)]
pub(super) struct Channels {
    first: Reg,
    texel: Texel,
    halves: bool,
    per_dword: usize,
}

impl Channels {
    pub fn new(first: Reg, texel: Texel, halves: bool, target: &Target) -> Self {
        Self {
            first,
            texel,
            halves,
            per_dword: 1 + usize::from(halves && !target.has(Features::UNPACKED_D16)),
        }
    }

    /// Channel `index`, in 32 bits.
    pub fn read(self, wave: &Wave, lane: usize, index: usize) -> Value {
        let dword = wave.read(self.first.part((index / self.per_dword) as u8, 1), lane);
        if !self.halves {
            return dword;
        }
        converted(dword.field(16 * (index % self.per_dword) as u32, 16), |half| match self.texel.numeric {
            Numeric::Uint => half,
            Numeric::Sint => (sign_extend(half, 16) as u32).into(),
            _ => Format::F32.encode(Format::F16.decode(half)),
        })
    }

    /// Writes channels that are given in 32 bits. A half that none fills becomes undefined.
    pub fn write(self, wave: &mut Wave, lane: usize, channels: &[Value]) {
        let halve =
            |bits| if self.texel.is_integer() { bits } else { Format::F16.encode(Format::F32.decode(bits)) };
        for (dword, group) in (0..).zip(channels.chunks(self.per_dword)) {
            let pack = |packed: Value, (at, &channel): (u32, _)| {
                packed.with_field(16 * at, 16, converted(channel, halve))
            };
            let value = if self.halves { (0..).zip(group).fold(Value::UNDEFINED, pack) } else { group[0] };
            wave.write(self.first.part(dword, 1), lane, value);
        }
    }
}

/// Stores a whole texel, whose channels are the first in `data`.
pub(super) fn store(
    machine: &mut Machine<'_>,
    wave: &mut Wave,
    lane: usize,
    data: Channels,
    place: Place,
) -> Checked {
    let length = data.texel.bits / 8;
    (0..data.texel.channels).try_for_each(|index| {
        let channel = data.texel.narrow(data.read(wave, lane, index as usize));
        write(machine, wave, place, index * length, length, channel)
    })
}

/// Runs a formatted or a typed access. All memory is resident, so any status is left as it was.
pub(super) fn run(machine: &mut Machine<'_>, wave: &mut Wave, inst: &Inst) -> Checked {
    let (info, target) = (inst.info(), machine.target);
    if wave.exec() == 0 {
        return Ok(());
    }
    let word = wave.observe(register(inst, Role::Base).part(3, 1), 0, "the buffer descriptor")? as u32;
    let (number, selects) = match inst.modifiers.control {
        Control::Formatted { format, .. } if info.has(Flags::TYPED) => (format.into(), IDENTITY),
        _ if info.has(Flags::TYPED) => (0, IDENTITY),
        _ if target.has(Features::BEFORE_GFX10) => (word >> 15 & 15 | (word >> 12 & 7) << 4, word),
        _ => (word >> 12 & if target.has(Features::GFX11_PLUS) { 0x3f } else { 0x7f }, word),
    };
    let (texel, stores) = (Texel::from_number(number, &target)?, info.has(Flags::STORE));
    if stores {
        texel.check_store((1 << info.channels()) - 1, selects)?;
    }
    let first = register(inst, if stores { Role::Data } else { Role::Dst });
    let data = Channels::new(first, texel, info.has(Flags::HALF_CHANNELS), &target);
    let mut addressing = Addressing::new(inst, MemoryKind::Buffer, &target, machine.pedantic, wave)?;
    (addressing.pieces, addressing.length) = (1, texel.bytes());
    for lane in set_bits(wave.exec()) {
        let place = addressing.place(machine, wave, lane, 0).map_err(|violation| violation.in_lane(lane))?;
        if stores {
            store(machine, wave, lane, data, place).map_err(|violation| violation.in_lane(lane))?;
        } else {
            let channels = texel.read(selects, |at, length| read(machine, wave, place, at, length));
            data.write(wave, lane, &channels[..info.channels().into()]);
        }
    }
    Ok(())
}
