//! Loads, stores and atomics.

use wavelift_isa::{
    Features, Fill, Flags, Format, Inst, MemoryKind, ModifierFlags, Operand, Reg, Role, Target,
};

use super::address::{Addressing, Place};
use super::atomic::Atomic;
use super::field::{Destination, Source};
use super::{Machine, Reached};
use crate::error::Checked;
use crate::memory::Span;
use crate::value::{Value, set_bits};
use crate::wave::Wave;

/// The most pieces that an access is made in.
const MAX_PIECES: usize = 16;

/// A memory instruction, ready to run.
pub(crate) struct Access {
    inst: Inst,
    kind: MemoryKind,
    atomic: Option<Atomic>,
    destination: Option<Reg>,
    data: [Operand; 2],
}

impl Access {
    pub fn new(inst: &Inst, target: &Target) -> Option<Self> {
        let info = inst.info();
        if inst.modifiers.has(ModifierFlags::GDS) || info.name.contains("_TR_") {
            return None;
        }
        Some(Self {
            inst: *inst,
            kind: info.memory_kind()?,
            atomic: if info.has(Flags::ATOMIC) { Some(Atomic::find(inst.opcode, target)?) } else { None },
            destination: inst.operand(Role::Dst).reg(),
            data: [Role::Data, Role::Data1].map(|role| inst.operand(role)),
        })
    }

    fn is(&self, flags: Flags) -> bool {
        self.inst.info().has(flags)
    }

    pub fn run(&self, machine: &mut Machine<'_>, wave: &mut Wave) -> Checked<Reached> {
        let scalar = self.inst.info().format == Format::Smem;
        let lanes = if scalar { 1 } else { wave.exec() };
        let mut reached = Reached::default();
        if lanes == 0 {
            return Ok(reached);
        }
        let target = machine.target;
        let addressing = Addressing::new(&self.inst, self.kind, &target, machine.pedantic, wave)?;
        // `ds_append` and `ds_consume` count the active lanes in one step.
        let counts = self.atomic.is_some() && self.data[0].is_off();
        let actors = if counts { lanes & lanes.wrapping_neg() } else { lanes };
        for lane in set_bits(actors) {
            let done = self.run_lane(&addressing, machine, wave, lane, &mut reached);
            done.map_err(|violation| if scalar { violation } else { violation.in_lane(lane) })?;
        }
        if let Some(reg) = self.destination.filter(|_| counts) {
            let count = wave.read(reg, actors.ilog2() as usize);
            set_bits(lanes).for_each(|lane| wave.write(reg, lane, count));
        }
        Ok(reached)
    }

    fn run_lane(
        &self,
        addressing: &Addressing<'_>,
        machine: &mut Machine<'_>,
        wave: &mut Wave,
        lane: usize,
        reached: &mut Reached,
    ) -> Checked {
        // A result may overwrite the address, so every place is found first.
        let mut places = [Place::Nowhere; MAX_PIECES];
        let places = &mut places[..addressing.pieces as usize];
        for (piece, place) in (0..).zip(places.iter_mut()) {
            *place = addressing.place(machine, wave, lane, piece)?;
            if let Place::Lds { offset } = *place {
                let bytes = offset..offset + u64::from(addressing.length);
                reached.lds = true;
                if self.is(Flags::STORE) {
                    reached.lds_stores.push(bytes);
                } else {
                    machine.handover.check_load(wave, bytes)?;
                }
            }
            reached.scratch |= matches!(place, Place::Scratch { .. });
        }
        let (length, width) = (addressing.length, 8 * addressing.length);
        if let Some(atomic) = self.atomic {
            let mut old = [Value::ZERO; 2];
            for (piece, &place) in (0..).zip(&*places) {
                old[piece] = read(machine, wave, place, 0, length);
                let [first, second] = self.atomic_data(wave, lane, piece, width);
                write(machine, wave, place, 0, length, atomic.apply([old[piece], first, second], width))?;
            }
            if let Some(reg) = self.destination {
                for (piece, &value) in (0..).zip(&old[..places.len()]) {
                    Destination::new(reg, piece * width, width, Fill::Zero).write(wave, lane, value);
                }
            }
            return Ok(());
        }
        if self.is(Flags::TO_LDS) {
            return self.copy_to_lds(addressing, machine, wave, lane, places, reached);
        }
        let chunk = length.min(4);
        for (piece, &place) in (0..).zip(&*places) {
            for at in (0..length).step_by(4) {
                if let Some(reg) = self.destination {
                    let value = read(machine, wave, place, at, chunk);
                    self.deliver(
                        &machine.target,
                        wave,
                        lane,
                        reg.part(((piece * length + at) / 4) as u8, 1),
                        value,
                    );
                } else {
                    let value = self.stored(piece, length, at).read(wave, lane);
                    write(machine, wave, place, at, chunk, value)?;
                }
            }
        }
        Ok(())
    }

    /// Each lane has a dword of the LDS, or four if it loads more than one.
    fn copy_to_lds(
        &self,
        addressing: &Addressing<'_>,
        machine: &mut Machine<'_>,
        wave: &mut Wave,
        lane: usize,
        places: &[Place],
        reached: &mut Reached,
    ) -> Checked {
        let bytes = u32::from(self.inst.info().access_bytes).max(4);
        let base = wave.observe(Reg::M0, 0, "the LDS address")? & 0x3_ffff;
        let start = base.wrapping_add_signed(self.inst.modifiers.offset.into())
            + lane as u64 * u64::from(bytes.next_power_of_two());
        Span { start, length: bytes }.check(machine.lds.size(), true, "the LDS")?;
        reached.lds_stores.push(start..start + u64::from(bytes));
        for at in (0..bytes).step_by(4) {
            let place = places[(at / addressing.length) as usize];
            let value = read(machine, wave, place, at % addressing.length, addressing.length.min(4));
            machine.lds.write(start + u64::from(at), 4, value);
        }
        Ok(())
    }

    fn atomic_data(&self, wave: &Wave, lane: usize, piece: usize, width: u32) -> [Value; 2] {
        let element = |operand, index: u32| Source::new(operand, index * width, width).read(wave, lane);
        match self.data {
            [Operand::Off, _] => [Value::known(wave.exec().count_ones().into()), Value::ZERO],
            [both @ Operand::Reg(reg), _] if 32 * u32::from(reg.dwords()) > width => {
                [element(both, 0), element(both, 1)]
            }
            _ => [element(self.data[piece], 0), element(self.data[1], 0)],
        }
    }

    /// The data for byte `at` of a piece.
    fn stored(&self, piece: u32, length: u32, at: u32) -> Source {
        let (operand, first) = if self.is(Flags::TWO_ADDRESSES) {
            (self.data[piece as usize], 0)
        } else {
            (self.data[0], piece * length)
        };
        Source::new(
            operand,
            8 * (first + at) + if self.is(Flags::HIGH_HALF) { 16 } else { 0 },
            8 * length.min(4),
        )
    }

    /// Puts up to a dword that was loaded into its register.
    fn deliver(&self, target: &Target, wave: &mut Wave, lane: usize, reg: Reg, mut value: Value) {
        if self.is(Flags::SIGN_EXTENDS) {
            value = value.sign_extended(8 * u32::from(self.inst.info().access_bytes));
        }
        if self.is(Flags::D16) {
            let other =
                if target.has(Features::D16_LOADS_CLOBBER) { Value::UNDEFINED } else { wave.read(reg, lane) };
            value = other.with_field(if self.is(Flags::HIGH_HALF) { 16 } else { 0 }, 16, value);
        }
        wave.write(reg, lane, value);
    }
}

pub(super) fn read(machine: &Machine<'_>, wave: &Wave, place: Place, at: u32, length: u32) -> Value {
    let at = u64::from(at);
    match place {
        Place::Global { region, offset } => machine.global.read(region, offset + at, length),
        Place::Lds { offset } => machine.lds.read(offset + at, length),
        Place::Scratch { lane, offset } => wave.scratch[lane].read(offset + at, length),
        Place::Nowhere => Value::ZERO,
    }
}

pub(super) fn write(
    machine: &mut Machine<'_>,
    wave: &mut Wave,
    place: Place,
    at: u32,
    length: u32,
    value: Value,
) -> Checked {
    let at = u64::from(at);
    match place {
        Place::Global { region, offset } => machine.global.write(region, offset + at, length, value)?,
        Place::Lds { offset } => machine.lds.write(offset + at, length, value),
        Place::Scratch { lane, offset } => wave.scratch[lane].write(offset + at, length, value),
        Place::Nowhere => {}
    }
    Ok(())
}
