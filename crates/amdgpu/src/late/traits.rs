//! One byte for each operation, from which the walks over the code tell what they can pass by.

use wavelift_isa::{Flags, Format, Inst, Opcode, Unit};

bitflags::bitflags! {
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub(super) struct Traits: u8 {
        /// Every operation has this.
        const ANY = 1 << 0;
        const TERMINATOR = 1 << 1;
        /// It does more than compute its definitions from its uses, or waits by itself.
        const MORE_THAN_ARITHMETIC = 1 << 2;
        const TRANSCENDENTAL = 1 << 3;
        /// Every hazard of close successors involves one of these.
        const SUCCESSION = 1 << 4;
    }
}

static TRAITS: [Traits; Opcode::COUNT] = {
    let (mut all, mut index) = ([Traits::ANY; Opcode::COUNT], 0);
    while index < Opcode::COUNT {
        all[index] = Traits::of_operation(Opcode::ALL[index]);
        index += 1;
    }
    all
};

impl Traits {
    const fn of_operation(opcode: Opcode) -> Self {
        let info = opcode.info();
        let effects = Flags::SIDE_EFFECTS.union(Flags::CALL).union(Flags::TERMINATOR);
        let is_arithmetic = matches!(info.unit(), Unit::Salu | Unit::Valu)
            && !matches!(info.format, Format::Vinterp)
            && !info.flags.intersects(effects);
        Self::ANY
            .with(Self::TERMINATOR, info.has(Flags::TERMINATOR))
            .with(Self::MORE_THAN_ARITHMETIC, !is_arithmetic)
            .with(Self::TRANSCENDENTAL, info.has(Flags::TRANSCENDENTAL))
            .with(Self::SUCCESSION, super::hazards::minds_succession(opcode))
    }

    const fn with(self, other: Self, holds: bool) -> Self {
        if holds { self.union(other) } else { self }
    }

    #[inline]
    pub(super) fn of(inst: &Inst) -> Self {
        TRAITS[inst.opcode as usize]
    }

    /// Those that any of `insts` has.
    pub(super) fn among(insts: &[Inst]) -> Self {
        insts.iter().fold(Self::empty(), |all, inst| all | Self::of(inst))
    }

    /// How many of `insts` come before the first that has any of these.
    #[inline]
    pub(super) fn distance_in(self, insts: &[Inst]) -> usize {
        insts.iter().take_while(|inst| !Self::of(inst).intersects(self)).count()
    }
}
