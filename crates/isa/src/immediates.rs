//! The immediates of waits, delays and hardware register accesses.

use crate::{Generation, Target};

/// A run of bits in an immediate: its lowest bit and its width.
#[derive(Clone, Copy)]
struct Bits(u32, u32);

impl Bits {
    const fn max(self) -> u8 {
        ((1u32 << self.1) - 1) as u8
    }

    const fn put(self, value: u8) -> u16 {
        ((value & self.max()) as u16) << self.0
    }

    /// A count too large for the field waits for nothing, as the field's maximum does.
    fn put_count(self, count: u8) -> u16 {
        self.put(count.min(self.max()))
    }

    const fn get(self, immediate: u16) -> u8 {
        (immediate >> self.0) as u8 & self.max()
    }
}

/// The operand of `s_waitcnt`: how many events of each kind may stay pending. A count at or above its
/// field's maximum waits for nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Waitcnt {
    /// Vector memory.
    pub vm: u8,
    /// Exports and GDS data.
    pub exp: u8,
    /// LDS, GDS, scalar memory and messages.
    pub lgkm: u8,
}

impl Waitcnt {
    /// Waits for nothing.
    pub const NONE: Self = Self { vm: u8::MAX, exp: u8::MAX, lgkm: u8::MAX };

    /// The low and high parts of `vm`, then `exp` and `lgkm`.
    const fn fields(target: &Target) -> [Bits; 4] {
        match target.generation() {
            Generation::Gfx6 | Generation::Gfx7 | Generation::Gfx8 => {
                [Bits(0, 4), Bits(14, 0), Bits(4, 3), Bits(8, 4)]
            }
            Generation::Gfx9 => [Bits(0, 4), Bits(14, 2), Bits(4, 3), Bits(8, 4)],
            Generation::Gfx10 => [Bits(0, 4), Bits(14, 2), Bits(4, 3), Bits(8, 6)],
            Generation::Gfx11 | Generation::Gfx12 => [Bits(10, 6), Bits(0, 0), Bits(0, 3), Bits(4, 6)],
        }
    }

    /// The largest value of each field.
    pub const fn max(target: &Target) -> Self {
        Self::unpack(target, u16::MAX)
    }

    /// The immediate.
    pub fn pack(self, target: &Target) -> u16 {
        let [low, high, exp, lgkm] = Self::fields(target);
        let vm = self.vm.min(Self::max(target).vm);
        low.put(vm) | high.put(vm >> low.1) | exp.put_count(self.exp) | lgkm.put_count(self.lgkm)
    }

    /// The counts in an immediate.
    pub const fn unpack(target: &Target, immediate: u16) -> Self {
        let [low, high, exp, lgkm] = Self::fields(target);
        let vm = low.get(immediate) | high.get(immediate) << low.1;
        Self { vm, exp: exp.get(immediate), lgkm: lgkm.get(immediate) }
    }
}

/// The operand of gfx12's `s_wait_loadcnt_dscnt` and `s_wait_storecnt_dscnt`. 63 or more waits for nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CombinedWait {
    /// Vector memory loads, or stores.
    pub memory: u8,
    /// LDS.
    pub ds: u8,
}

impl CombinedWait {
    const MEMORY: Bits = Bits(8, 6);
    const DS: Bits = Bits(0, 6);

    /// The immediate.
    pub fn pack(self) -> u16 {
        Self::MEMORY.put_count(self.memory) | Self::DS.put_count(self.ds)
    }

    /// The counts in an immediate.
    pub const fn unpack(immediate: u16) -> Self {
        Self { memory: Self::MEMORY.get(immediate), ds: Self::DS.get(immediate) }
    }
}

/// A field of the operand of `s_waitcnt_depctr` (`s_wait_alu` on gfx12). Immediates combine with `&`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depctr {
    /// SALU writes to SGPRs.
    SaSdst,
    /// VALU writes to VCC.
    VaVcc,
    /// Reads of source registers by VMEM and DS.
    VmVsrc,
    /// VALU reads of SGPRs.
    VaSsrc,
    /// VALU writes to SGPRs.
    VaSdst,
    /// VALU writes to VGPRs.
    VaVdst,
}

impl Depctr {
    /// The immediate that waits for nothing.
    pub const NONE: u16 = u16::MAX;

    const fn bits(self) -> Bits {
        [Bits(0, 1), Bits(1, 1), Bits(2, 3), Bits(8, 1), Bits(9, 3), Bits(12, 4)][self as usize]
    }

    /// The immediate that waits until this field is 0, and for nothing else.
    pub const fn drained(self) -> u16 {
        !self.bits().put(u8::MAX)
    }

    /// This field's count in an immediate.
    pub const fn get(self, immediate: u16) -> u8 {
        self.bits().get(immediate)
    }
}

/// The operand of `s_delay_alu`. A dependency is 0 for none, 1 to 4 for the VALU instruction that far back,
/// 5 to 7 for a transcendental one 1 to 3 back, 8 for an accumulation, and 9 to 11 for 1 to 3 SALU cycles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DelayAlu {
    /// The dependency of the next instruction.
    pub first: u8,
    /// How many instructions after that one the second dependency applies, up to 5.
    pub skip: u8,
    /// The second dependency.
    pub second: u8,
}

impl DelayAlu {
    /// The immediate in the assembler's words, unless they cannot say it.
    pub(crate) fn spell(immediate: u16) -> Option<String> {
        const CAUSES: &str = "NO_DEP VALU_DEP_1 VALU_DEP_2 VALU_DEP_3 VALU_DEP_4 TRANS32_DEP_1 TRANS32_DEP_2 \
            TRANS32_DEP_3 FMA_ACCUM_CYCLE_1 SALU_CYCLE_1 SALU_CYCLE_2 SALU_CYCLE_3";
        const SKIPS: &str = "SAME NEXT SKIP_1 SKIP_2 SKIP_3 SKIP_4";
        let delay =
            Some(Self::unpack(immediate)).filter(|delay| immediate != 0 && delay.pack() == immediate)?;
        let fields = [
            ("instid0", CAUSES, delay.first),
            ("instskip", SKIPS, delay.skip),
            ("instid1", CAUSES, delay.second),
        ];
        let spelled = (fields.into_iter().filter(|&(.., value)| value != 0))
            .map(|(name, words, value)| Some(format!("{name}({})", words.split(' ').nth(value.into())?)));
        Some(spelled.collect::<Option<Vec<_>>>()?.join(" | "))
    }

    const FIELDS: [Bits; 3] = [Bits(0, 4), Bits(4, 3), Bits(7, 4)];

    /// The immediate.
    pub const fn pack(self) -> u16 {
        let [first, skip, second] = Self::FIELDS;
        first.put(self.first) | skip.put(self.skip) | second.put(self.second)
    }

    /// The parts of an immediate.
    pub const fn unpack(immediate: u16) -> Self {
        let [first, skip, second] = Self::FIELDS;
        Self { first: first.get(immediate), skip: skip.get(immediate), second: second.get(immediate) }
    }
}

/// The operand of `s_getreg_b32` and `s_setreg_b32`: some bits of a hardware register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HwReg {
    /// The register.
    pub id: u8,
    /// The lowest bit.
    pub offset: u8,
    /// The number of bits, 1 to 32.
    pub width: u8,
}

impl HwReg {
    /// Rounding, denormal and exception modes.
    pub const MODE: u8 = 1;
    /// The apertures of LDS and private memory (gfx9 to gfx11).
    pub const SH_MEM_BASES: u8 = 15;
    /// The low half of FLAT_SCRATCH, from gfx10 on.
    pub const FLAT_SCRATCH_LO: u8 = 20;
    /// The high half of FLAT_SCRATCH, from gfx10 on.
    pub const FLAT_SCRATCH_HI: u8 = 21;

    const FIELDS: [Bits; 3] = [Bits(0, 6), Bits(6, 5), Bits(11, 5)];

    /// All of a register.
    pub const fn whole(id: u8) -> Self {
        Self { id, offset: 0, width: 32 }
    }

    /// The immediate.
    pub const fn pack(self) -> u16 {
        let [id, offset, width] = Self::FIELDS;
        id.put(self.id) | offset.put(self.offset) | width.put(self.width.wrapping_sub(1))
    }

    /// The parts of an immediate.
    pub const fn unpack(immediate: u16) -> Self {
        let [id, offset, width] = Self::FIELDS;
        Self { id: id.get(immediate), offset: offset.get(immediate), width: width.get(immediate) + 1 }
    }
}
