//! Buffer descriptors.

use wavelift_isa::{Generation, Reg, Target};

use crate::error::Checked;
use crate::wave::Wave;

/// The fields of a descriptor that untyped accesses use.
pub(super) struct Buffer {
    pub base: u64,
    stride: u64,
    records: u64,
    /// If the records are interleaved: in pieces of how many bytes, and how many records at a time.
    swizzle: Option<(u64, u64)>,
    adds_lane: bool,
    /// Which bounds are checked, from gfx10 on.
    bounds: u64,
    generation: Generation,
}

impl Buffer {
    pub fn read(wave: &Wave, reg: Reg, target: &Target) -> Checked<Self> {
        let half = |first| wave.observe(reg.part(first, 2), 0, "the buffer descriptor");
        let (low, high, generation) = (half(0)?, half(2)?, target.generation());
        let element_size = match generation {
            Generation::Gfx6 | Generation::Gfx7 | Generation::Gfx8 => (low >> 63) * (2 << (high >> 51 & 3)),
            Generation::Gfx9 | Generation::Gfx10 => (low >> 63) * 4,
            Generation::Gfx11 | Generation::Gfx12 => [0, 4, 8, 16][(low >> 62) as usize],
        };
        Ok(Self {
            base: low & 0xffff_ffff_ffff,
            stride: low >> 48 & 0x3fff,
            records: high & 0xffff_ffff,
            swizzle: (element_size != 0).then_some((element_size, 8 << (high >> 53 & 3))),
            adds_lane: high >> 55 & 1 == 1,
            bounds: high >> 60 & 3,
            generation,
        })
    }

    /// Whether the dwords of a wide access can lie apart, or on both sides of the bound.
    pub fn splits_accesses(&self) -> bool {
        self.swizzle.is_some() || self.records != u64::from(u32::MAX) || self.stride != 0
    }

    /// The bytes that scalar loads can reach.
    pub fn scalar_size(&self) -> u64 {
        if self.generation == Generation::Gfx8 { self.records } else { self.records * self.stride.max(1) }
    }

    /// Whether `length` bytes at `offset` in record `index` are in range.
    pub fn contains(&self, index: Option<u64>, offset: u64, scalar_offset: u64, length: u32) -> bool {
        let end = offset + u64::from(length);
        let has_record = index.unwrap_or(0) < self.records;
        let has_bytes = |start: u64| start + end + scalar_offset <= self.records;
        let structured = self.stride != 0;
        match (self.generation, self.bounds) {
            (Generation::Gfx6 | Generation::Gfx7, _) if structured => has_record,
            (Generation::Gfx8, _) if structured && self.swizzle.is_some() => has_record,
            (Generation::Gfx8, _) => has_bytes(index.unwrap_or(0) * self.stride),
            (Generation::Gfx9, _) if structured && index.is_some() => has_record,
            (Generation::Gfx6 | Generation::Gfx7 | Generation::Gfx9, _) => has_bytes(0),
            (_, 0) => has_record && end <= self.stride,
            (_, 1) => has_record,
            (_, 2) => self.records != 0,
            _ if structured && self.swizzle.is_some() => has_record && end <= self.stride,
            _ => has_bytes(0),
        }
    }

    pub fn address(&self, index: u64, offset: u64, lane: usize) -> u64 {
        let index = index + if self.adds_lane { lane as u64 } else { 0 };
        let Some((element, group)) = self.swizzle else { return self.base + index * self.stride + offset };
        let row = index / group * self.stride + offset / element * element;
        self.base + row * group + index % group * element + offset % element
    }
}
