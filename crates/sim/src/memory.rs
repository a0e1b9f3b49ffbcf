//! The address space that a kernel sees.
//!
//! Global memory is a few regions, far apart, so that a stray address hits nothing. Each begins just
//! below a multiple of 2^32, which shows up address arithmetic that drops a carry.

use crate::error::{Checked, FaultKind};
use crate::value::{Value, low_mask};

const REGION_SHIFT: u32 = 36;
/// More regions would not fit the 48 bits of a buffer descriptor's base.
pub(crate) const MAX_REGIONS: usize = 4000;
/// The high halves of flat addresses in the LDS and in scratch memory.
pub(crate) const SHARED_APERTURE: u32 = 0x1_0000;
pub(crate) const PRIVATE_APERTURE: u32 = 0x2_0000;
/// Where the scratch memory of all waves begins.
pub(crate) const SCRATCH_BASE: u64 = 0x4_ffff_f000;
/// Where the code object is loaded: the first region.
pub(crate) const IMAGE_BASE: u64 = region_base(0);

const fn region_base(index: usize) -> u64 {
    let alignment = if index == 0 { 4096 } else { 256 };
    ((index as u64 + 1) << REGION_SHIFT) + (1 << 32) - alignment
}

/// Bytes that are undefined until they are written. Only what has been written takes room.
#[derive(Default)]
pub(crate) struct Tracked {
    /// Each byte with the mask of its undefined bits.
    bytes: Vec<(u8, u8)>,
    size: u64,
}

impl Tracked {
    const UNDEFINED: (u8, u8) = (0xa5, 0xff);

    pub fn new(size: u64) -> Self {
        Self { bytes: Vec::new(), size }
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    /// Reads up to eight bytes.
    pub fn read(&self, offset: u64, length: u32) -> Value {
        (0..length).fold(Value::ZERO, |value, i| {
            let at = offset as usize + i as usize;
            let (bits, undefined) = self.bytes.get(at).copied().unwrap_or(Self::UNDEFINED);
            value.with_field(8 * i, 8, Value { bits: bits.into(), undefined: undefined.into() })
        })
    }

    /// Writes up to eight bytes.
    pub fn write(&mut self, offset: u64, length: u32, value: Value) {
        let range = offset as usize..offset as usize + length as usize;
        if self.bytes.len() < range.end {
            self.bytes.resize(range.end, Self::UNDEFINED);
        }
        for (i, byte) in self.bytes[range].iter_mut().enumerate() {
            *byte = ((value.bits >> (8 * i)) as u8, (value.undefined >> (8 * i)) as u8);
        }
    }

    pub fn write_bytes(&mut self, offset: u64, bytes: &[u8]) {
        for (at, &byte) in (offset..).zip(bytes) {
            self.write(at, 1, Value::known(byte.into()));
        }
    }
}

/// A run of bytes that one lane reads or writes.
#[derive(Clone, Copy)]
pub(crate) struct Span {
    pub start: u64,
    pub length: u32,
}

impl Span {
    /// Checks the span against a memory of `size` bytes.
    ///
    /// Compilers widen aligned loads, since those cannot leave their page. So an aligned load need only
    /// begin inside; what lies beyond reads as undefined.
    pub fn check(self, size: u64, writes: bool, memory: &str) -> Checked {
        let length = u64::from(self.length);
        let widened = !writes && self.start.is_multiple_of(length.next_power_of_two());
        if self.start < size && (widened || length <= size - self.start) {
            return Ok(());
        }
        let (verb, start) = (if writes { "write" } else { "read" }, self.start as i64);
        let detail = format!("{verb} of {length} bytes at offset {start} of {memory}, which has {size}");
        Err(FaultKind::OutOfBounds.because(detail))
    }
}

/// What a region of global memory holds.
pub(crate) enum Contents<'a> {
    /// Bytes that the kernel may change, from `writable_from` on.
    Bytes { bytes: &'a mut [u8], writable_from: u64 },
    /// What the runtime hands to the kernel, with undefined gaps.
    Constant(Tracked),
}

struct Region<'a> {
    name: String,
    base: u64,
    contents: Contents<'a>,
}

impl Region<'_> {
    fn size(&self) -> u64 {
        match &self.contents {
            Contents::Bytes { bytes, .. } => bytes.len() as u64,
            Contents::Constant(tracked) => tracked.size(),
        }
    }
}

/// Global memory.
#[derive(Default)]
pub(crate) struct Global<'a> {
    regions: Vec<Region<'a>>,
    /// The regions whose address the user chose.
    placed: Vec<usize>,
}

impl<'a> Global<'a> {
    /// Adds a region and returns its address.
    pub fn map(&mut self, name: impl Into<String>, contents: Contents<'a>) -> u64 {
        let base = region_base(self.regions.len());
        self.regions.push(Region { name: name.into(), base, contents });
        base
    }

    /// Adds a region at `base`, or says why it cannot be there.
    pub fn place(&mut self, base: u64, bytes: &'a mut [u8]) -> Result<(), String> {
        let name = format!("the memory at {base:#x}");
        let end = base.checked_add(bytes.len() as u64).filter(|&end| end <= 1 << 48);
        let end = end.ok_or_else(|| format!("{name} lies beyond the 48 bits of an address"))?;
        let taken = self.regions.iter().map(|it| (it.name.as_str(), it.base..it.base + it.size()));
        let scratch = ("scratch memory", SCRATCH_BASE..2 * SCRATCH_BASE);
        if let Some((other, _)) =
            taken.chain([scratch]).find(|(_, other)| other.start < end && base < other.end)
        {
            return Err(format!("{name} overlaps {other}"));
        }
        self.placed.push(self.regions.len());
        self.regions.push(Region { name, base, contents: Contents::Bytes { bytes, writable_from: 0 } });
        Ok(())
    }

    /// The region that holds `span`, and the span's offset in it.
    pub fn locate(&self, span: Span, writes: bool) -> Checked<(usize, u64)> {
        let holds =
            |&index: &usize| span.start.wrapping_sub(self.regions[index].base) < self.regions[index].size();
        let placed = self.placed.iter().copied().find(holds);
        let index = placed.unwrap_or(((span.start >> REGION_SHIFT) as usize).wrapping_sub(1));
        let Some(region) =
            self.regions.get(index).filter(|it| placed.is_some() || it.base == region_base(index))
        else {
            return Err(FaultKind::OutOfBounds.because(format!("nothing is mapped at {:#x}", span.start)));
        };
        let start = span.start.wrapping_sub(region.base);
        let writable_from = match region.contents {
            Contents::Bytes { writable_from, .. } => writable_from,
            Contents::Constant(_) => u64::MAX,
        };
        Span { start, ..span }.check(region.size(), writes, &region.name)?;
        if writes && start < writable_from {
            return Err(
                FaultKind::OutOfBounds.because(format!("write to constant memory in {}", region.name))
            );
        }
        Ok((index, start))
    }

    /// Reads up to eight bytes of a located span.
    pub fn read(&self, region: usize, offset: u64, length: u32) -> Value {
        match &self.regions[region].contents {
            Contents::Constant(tracked) => tracked.read(offset, length),
            Contents::Bytes { bytes, .. } => {
                let present = bytes.get(offset as usize..).unwrap_or_default();
                let present = &present[..present.len().min(length as usize)];
                let bits = present.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
                Value { bits, undefined: low_mask(8 * length) & !low_mask(8 * present.len() as u32) }
            }
        }
    }

    /// Writes up to eight bytes of a located span.
    pub fn write(&mut self, region: usize, offset: u64, length: u32, value: Value) -> Checked {
        let Region { name, contents, .. } = &mut self.regions[region];
        if value.undefined & low_mask(8 * length) != 0 {
            return Err(FaultKind::Undefined.because(format!("the data stored at offset {offset} of {name}")));
        }
        if let Contents::Bytes { bytes, .. } = contents {
            let length = length as usize;
            bytes[offset as usize..][..length].copy_from_slice(&value.bits.to_le_bytes()[..length]);
        }
        Ok(())
    }
}
