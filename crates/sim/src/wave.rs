//! The registers of one wave.

use wavelift_isa::{Operand, Reg};

use crate::error::{Checked, FaultKind};
use crate::float::Mode;
use crate::load::Descriptor;
use crate::memory::{PRIVATE_APERTURE, SCRATCH_BASE, SHARED_APERTURE, Tracked};
use crate::shader::{Export, Message};
use crate::value::{Value, Word, low_mask};

/// The most lanes that a wave has.
pub(crate) const MAX_LANES: usize = 64;

/// Everything that an instruction can read or write of its own wave.
pub(crate) struct Wave {
    /// The wave's number in its workgroup.
    pub number: u32,
    pub lanes: usize,
    /// The address in the image of the next instruction.
    pub pc: u64,
    pub scc: Value,
    pub mode: Mode,
    /// Whether M0 offsets the VGPR operands, after `s_set_gpr_idx_on`.
    pub indexing: bool,
    /// The private memory of each lane.
    pub scratch: Vec<Tracked>,
    /// Where this wave's share of the scratch memory begins, from [`SCRATCH_BASE`].
    pub scratch_offset: u64,
    /// How often the wave has arrived at the barrier, and how often it has begun to wait there.
    pub barrier_signals: u64,
    pub barrier_waits: u64,
    pub ended: bool,
    pub exports: Vec<Export>,
    pub messages: Vec<Message>,
    scalars: [Word; Reg::FIRST_VGPR as usize],
    /// The allocated VGPRs, then the allocated AGPRs.
    vectors: Vec<[Word; MAX_LANES]>,
    pub vgprs: usize,
}

impl Wave {
    /// A wave in which nothing is defined yet.
    pub fn new(descriptor: &Descriptor, number: u32, entry: u64, private_size: u32) -> Self {
        let lanes = descriptor.target.lanes() as usize;
        Self {
            number,
            lanes,
            pc: entry,
            scc: Value::UNDEFINED.field(0, 1),
            mode: descriptor.mode,
            indexing: false,
            scratch: (0..lanes).map(|_| Tracked::new(private_size.into())).collect(),
            scratch_offset: u64::from(number + 1)
                * (u64::from(private_size) * lanes as u64).next_multiple_of(1024),
            barrier_signals: 0,
            barrier_waits: 0,
            ended: false,
            exports: Vec::new(),
            messages: Vec::new(),
            scalars: [Word::UNDEFINED; _],
            vectors: vec![[Word::UNDEFINED; MAX_LANES]; (descriptor.vgprs + descriptor.agprs) as usize],
            vgprs: descriptor.vgprs as usize,
        }
    }

    /// The active lanes. EXEC is always defined, since writing anything else to it faults.
    #[inline]
    pub fn exec(&self) -> u64 {
        self.mask(Reg::EXEC).bits
    }

    /// As much of `reg` as holds a lane mask.
    #[inline]
    pub fn mask(&self, reg: Reg) -> Value {
        self.read(reg.resized((self.lanes / 32) as u8), 0)
    }

    pub fn set_mask(&mut self, reg: Reg, mask: Value) {
        self.write(reg.resized((self.lanes / 32) as u8), 0, mask);
    }

    pub fn all_lanes(&self) -> u64 {
        low_mask(self.lanes as u32)
    }

    pub fn scratch_address(&self) -> u64 {
        SCRATCH_BASE + self.scratch_offset
    }

    #[inline]
    fn row(&self, index: u16) -> usize {
        usize::from(index % 256) + if index >= Reg::FIRST_AGPR { self.vgprs } else { 0 }
    }

    #[inline]
    fn word(&self, index: u16, lane: usize) -> Word {
        if index < Reg::FIRST_VGPR {
            self.scalars[usize::from(index)]
        } else {
            self.vectors[self.row(index)][lane]
        }
    }

    /// The first one or two dwords of `reg`. A scalar register is the same in every lane.
    #[inline]
    pub fn read(&self, reg: Reg, lane: usize) -> Value {
        if reg.is_null() || reg.is_read_only() {
            return self.read_special(reg).field(0, 32 * u32::from(reg.dwords()));
        }
        let high = if reg.dwords() > 1 { self.word(reg.index() + 1, lane) } else { Word::known(0) };
        Value::pair(self.word(reg.index(), lane), high)
    }

    fn read_special(&self, reg: Reg) -> Value {
        let aperture = |high: u32, low: u32| Value::pair(Word::known(low), Word::known(high));
        let is_zero = |mask: Value| Value { bits: mask.any().bits ^ 1, ..mask.any() };
        let values = [
            (Reg::SHARED_BASE, aperture(SHARED_APERTURE, 0)),
            (Reg::SHARED_LIMIT, aperture(SHARED_APERTURE, u32::MAX)),
            (Reg::PRIVATE_BASE, aperture(PRIVATE_APERTURE, 0)),
            (Reg::PRIVATE_LIMIT, aperture(PRIVATE_APERTURE, u32::MAX)),
            (Reg::VCCZ, is_zero(self.mask(Reg::VCC))),
            (Reg::EXECZ, is_zero(self.mask(Reg::EXEC))),
            (Reg::SCC, self.scc),
        ];
        values
            .into_iter()
            .find(|(special, _)| special.index() == reg.index())
            .map_or(Value::ZERO, |(_, value)| value)
    }

    /// Writes the first one or two dwords of `reg`.
    #[inline]
    pub fn write(&mut self, reg: Reg, lane: usize, value: Value) {
        for dword in 0..reg.dwords().min(2) {
            let (index, word) = (reg.index() + u16::from(dword), value.word(dword.into()));
            if !reg.is_scalar() {
                let row = self.row(index);
                self.vectors[row][lane] = word;
            } else if !reg.is_null() {
                self.scalars[usize::from(index)] = word;
            }
        }
    }

    /// A register or a constant. An absent operand is zero.
    #[inline]
    pub fn operand(&self, operand: Operand, lane: usize) -> Value {
        match operand {
            Operand::Reg(reg) => self.read(reg, lane),
            _ => Value::known(operand.imm().unwrap_or(0)),
        }
    }

    /// An operand that must be defined because it serves as `purpose`.
    #[inline]
    pub fn observe(&self, operand: impl Into<Operand>, lane: usize, purpose: &str) -> Checked<u64> {
        let operand = operand.into();
        self.operand(operand, lane).defined().ok_or_else(|| {
            let place = operand.reg().map(|reg| format!(" in {reg}")).unwrap_or_default();
            FaultKind::Undefined.because(format!("{purpose}{place}"))
        })
    }
}
