//! Finds the memory that a lane's access reaches, and faults on the addresses that a processor gets wrong.

use wavelift_isa::{
    Control, Features, Flags, Format, Inst, MemoryKind, ModifierFlags, Operand, Reg, Role, Target,
};

use super::buffer::Buffer;
use super::{Machine, register};
use crate::error::{Checked, FaultKind};
use crate::memory::{PRIVATE_APERTURE, SCRATCH_BASE, SHARED_APERTURE, Span};
use crate::value::low_mask;
use crate::wave::Wave;

/// A checked place in memory.
#[derive(Clone, Copy)]
pub(super) enum Place {
    Global {
        region: usize,
        offset: u64,
    },
    Lds {
        offset: u64,
    },
    Scratch {
        lane: usize,
        offset: u64,
    },
    /// Beyond a buffer descriptor's range, where loads give zero and stores do nothing.
    Nowhere,
}

/// The addressing of one instruction in one wave.
pub(super) struct Addressing<'a> {
    inst: &'a Inst,
    target: &'a Target,
    kind: MemoryKind,
    pedantic: bool,
    address: Operand,
    /// The scalar base and offset, which are the same for every lane.
    base: Option<u64>,
    scalar_offset: u64,
    buffer: Option<Buffer>,
    /// The access is made in this many pieces of this many bytes, each with its own address.
    pub pieces: u32,
    pub length: u32,
}

fn require(holds: bool, otherwise: &str) -> Checked {
    if holds { Ok(()) } else { Err(FaultKind::BadAddress.because(otherwise)) }
}

fn require_aligned(address: u64, alignment: u32) -> Checked {
    if address.is_multiple_of(alignment.into()) {
        return Ok(());
    }
    Err(FaultKind::BadAddress
        .because(format!("{address:#x} is not aligned to {alignment}, as this access must be")))
}

fn is_negative(address: u64) -> bool {
    (address as i32) < 0
}

impl<'a> Addressing<'a> {
    pub fn new(
        inst: &'a Inst,
        kind: MemoryKind,
        target: &'a Target,
        pedantic: bool,
        wave: &Wave,
    ) -> Checked<Self> {
        let info = inst.info();
        let mut addressing = Self {
            inst,
            target,
            kind,
            pedantic,
            address: inst.operand(Role::Address),
            base: None,
            scalar_offset: wave.observe(inst.operand(Role::ScalarOffset), 0, "the offset")? & 0xffff_ffff,
            buffer: None,
            pieces: if info.has(Flags::TWO_ADDRESSES) { 2 } else { 1 },
            length: info.access_bytes.into(),
        };
        if matches!(kind, MemoryKind::Buffer | MemoryKind::ScalarBuffer) {
            let buffer = Buffer::read(wave, register(inst, Role::Base), target)?;
            let by_dwords = buffer.splits_accesses() && !inst.modifiers.has(ModifierFlags::ADDR64);
            if by_dwords && addressing.length > 4 && !info.has(Flags::ATOMIC) {
                (addressing.pieces, addressing.length) = (addressing.length / 4, 4);
            }
            addressing.buffer = Some(buffer);
        } else if let Some(base) = inst.operand(Role::Base).reg() {
            addressing.base = Some(wave.observe(base, 0, "the base address")?);
        }
        Ok(addressing)
    }

    fn has(&self, features: Features) -> bool {
        self.target.has(features)
    }

    fn is(&self, flags: Flags) -> bool {
        self.inst.info().has(flags)
    }

    fn offset(&self) -> u64 {
        i64::from(self.inst.modifiers.offset) as u64
    }

    fn span(&self, start: u64) -> Span {
        Span { start, length: self.length }
    }

    pub fn place(&self, machine: &Machine<'_>, wave: &Wave, lane: usize, piece: u32) -> Checked<Place> {
        if let Some(buffer) = &self.buffer {
            return self.in_buffer(buffer, machine, wave, lane, piece);
        }
        let address = wave.observe(self.address, lane, "the address")?;
        match self.kind {
            MemoryKind::Lds => self.in_lds(machine, wave, self.lds_address(wave, address, lane, piece)?),
            MemoryKind::Scratch => self.in_scratch(wave, lane, self.scratch_address(wave, address)?),
            MemoryKind::Flat => self.through_apertures(machine, wave, lane, address),
            _ => {
                let base = self.base.unwrap_or(0).wrapping_add(self.scalar_offset);
                self.in_global(machine, base.wrapping_add(address).wrapping_add(self.offset()))
            }
        }
    }

    fn in_global(&self, machine: &Machine<'_>, address: u64) -> Checked<Place> {
        if self.is(Flags::ATOMIC) {
            require_aligned(address, self.length)?;
        } else if self.inst.info().format == Format::Smem || self.has(Features::BEFORE_GFX7) {
            require_aligned(address, self.length.min(4))?;
        }
        let (region, offset) = machine.global.locate(self.span(address), self.is(Flags::STORE))?;
        Ok(Place::Global { region, offset })
    }

    fn lds_address(&self, wave: &Wave, address: u64, lane: usize, piece: u32) -> Checked<u64> {
        let offset = match self.inst.modifiers.control {
            Control::Offsets(offsets) => {
                let stride = if self.is(Flags::STRIDE64) { 64 } else { 1 };
                u64::from(offsets[piece as usize]) * u64::from(self.length) * stride
            }
            _ => self.offset(),
        };
        let fails = self.has(Features::BEFORE_GFX7) && offset != 0 && is_negative(address);
        require(!fails, "on gfx6 an LDS offset needs a base that is not negative")?;
        if self.address.is_off() {
            let base = wave.observe(Reg::M0, 0, "the LDS address")? & 0xffff;
            return Ok(base + offset + if self.is(Flags::ATOMIC) { 0 } else { 4 * lane as u64 });
        }
        Ok((address + offset) & 0xffff_ffff)
    }

    fn in_lds(&self, machine: &Machine<'_>, wave: &Wave, offset: u64) -> Checked<Place> {
        let strict_width = self.has(Features::LDS_MISALIGNED_BUG | Features::WGP_MODE) && self.length > 4;
        let natural = self.has(Features::BEFORE_GFX9) && self.kind == MemoryKind::Lds;
        if natural || strict_width || self.is(Flags::ATOMIC) {
            require_aligned(offset, self.length.next_power_of_two())?;
        }
        let bounded = self.has(Features::BEFORE_GFX9) && (self.kind == MemoryKind::Lds || self.pedantic);
        if bounded && !self.address.is_off() {
            let limit = wave.observe(Reg::M0, 0, "the LDS limit")?;
            self.span(offset).check(limit, true, "the LDS as M0 bounds it")?;
        }
        self.span(offset).check(machine.lds.size(), self.is(Flags::STORE), "the LDS")?;
        Ok(Place::Lds { offset })
    }

    fn scratch_address(&self, wave: &Wave, vector: u64) -> Checked<u64> {
        self.check_flat_scratch(wave)?;
        let (scalar, offset) = (self.base.unwrap_or(0), self.inst.modifiers.offset);
        let negative_base = self.has(Features::BEFORE_GFX12) && (is_negative(vector) || is_negative(scalar));
        require(!negative_base, "a scratch base must not be negative before the offset is added")?;
        if offset < 0 && self.base.is_some() {
            require(
                !self.has(Features::NEGATIVE_SCRATCH_OFFSET_BUG),
                "a negative scratch offset from an SGPR",
            )?;
        }
        if offset < 0 && offset % 4 != 0 && !self.address.is_off() {
            let bug = self.has(Features::NEGATIVE_UNALIGNED_SCRATCH_OFFSET_BUG);
            require(!bug, "a negative scratch offset from a VGPR must be a multiple of 4")?;
        }
        let scalar = scalar.wrapping_add(self.offset());
        if self.base.is_some() && vector % 4 + scalar % 4 >= 4 {
            require(
                !self.has(Features::SCRATCH_SWIZZLE_BUG),
                "the sum of a scratch address carries out of bit 1",
            )?;
        }
        Ok(vector.wrapping_add(scalar) & 0xffff_ffff)
    }

    fn check_flat_scratch(&self, wave: &Wave) -> Checked {
        let expected = match self.has(Features::GFX9_PLUS) {
            true => wave.scratch_address(),
            false => (wave.scratch_offset >> 8) << 32 | wave.scratch[0].size(),
        };
        let actual = wave.observe(Reg::FLAT_SCRATCH, 0, "the scratch base")?;
        require(actual == expected, "FLAT_SCRATCH does not point to this wave's scratch memory")
    }

    fn in_scratch(&self, wave: &Wave, lane: usize, offset: u64) -> Checked<Place> {
        if self.has(Features::BEFORE_GFX9) {
            require_aligned(offset, self.length.min(4))?;
        }
        require(!self.is(Flags::ATOMIC) || self.length == 4, "a 64-bit atomic cannot reach scratch memory")?;
        self.span(offset).check(wave.scratch[lane].size(), self.is(Flags::STORE), "the scratch memory")?;
        Ok(Place::Scratch { lane, offset })
    }

    /// The aperture is chosen before the offset is added.
    fn through_apertures(
        &self,
        machine: &Machine<'_>,
        wave: &Wave,
        lane: usize,
        base: u64,
    ) -> Checked<Place> {
        let address = base.wrapping_add(self.offset());
        match (base >> 32) as u32 {
            SHARED_APERTURE => self.in_lds(machine, wave, address & 0xffff_ffff),
            PRIVATE_APERTURE => {
                self.check_flat_scratch(wave)?;
                self.in_scratch(wave, lane, address & 0xffff_ffff)
            }
            _ => {
                let ignored = self.has(Features::FLAT_OFFSET_BUG) && address != base;
                require(!ignored, "this processor ignores a flat offset in global memory")?;
                self.in_global(machine, address)
            }
        }
    }

    fn in_buffer(
        &self,
        buffer: &Buffer,
        machine: &Machine<'_>,
        wave: &Wave,
        lane: usize,
        piece: u32,
    ) -> Checked<Place> {
        let flag = |flag| self.inst.modifiers.has(flag);
        let vector = wave.observe(self.address, lane, "the address")?;
        let immediate = self.offset() + u64::from(4 * piece);
        if flag(ModifierFlags::ADDR64) {
            // The base may be a negative offset, cut to its 48 bits.
            let address = vector.wrapping_add(buffer.base + self.scalar_offset + immediate);
            return self.in_global(machine, address & low_mask(48));
        }
        if self.kind == MemoryKind::ScalarBuffer {
            let offset = self.scalar_offset + immediate;
            let inside = offset + u64::from(self.length) <= buffer.scalar_size();
            return if inside { self.in_global(machine, buffer.base + offset) } else { Ok(Place::Nowhere) };
        }
        let index = flag(ModifierFlags::IDXEN).then_some(vector & 0xffff_ffff);
        let vector_offset = if index.is_some() { vector >> 32 } else { vector };
        let private = (SCRATCH_BASE..2 * SCRATCH_BASE).contains(&buffer.base);
        let negative_base = private && self.has(Features::BEFORE_GFX9) && is_negative(vector_offset);
        require(!negative_base, "a private address must not be negative before the offset is added")?;

        let offset = (vector_offset + immediate) & 0xffff_ffff;
        let contains = |scalar_offset| buffer.contains(index, offset, scalar_offset, self.length);
        if !contains(self.scalar_offset) {
            let in_register = self.inst.operand(Role::ScalarOffset).reg().is_some();
            let missed = self.has(Features::BEFORE_GFX8) && in_register && contains(0);
            require(!missed, "this processor leaves an SGPR offset out of the bounds check")?;
            return Ok(Place::Nowhere);
        }
        let address = buffer.address(index.unwrap_or(0), offset, lane) + self.scalar_offset;
        if !private {
            return self.in_global(machine, address);
        }
        // Scratch memory interleaves the lanes' dwords.
        let (interleaved, lanes) = (address.wrapping_sub(wave.scratch_address()) as i64, wave.lanes as i64);
        let offset = interleaved.div_euclid(4 * lanes) * 4 + interleaved.rem_euclid(4);
        self.in_scratch(wave, (interleaved >> 2).rem_euclid(lanes) as usize, offset as u64)
    }
}
