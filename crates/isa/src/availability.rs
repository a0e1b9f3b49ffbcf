//! What the generation alone says about an operation. That settles most, with no look at their encodings.

use crate::{Encoding, Features, Format, Generation, Opcode, Target};

/// The generations that have something, each as its [bit](Generation::bit).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Availability {
    /// Those in which some target may have it.
    pub possibly: u8,
    /// Those in which every target has it.
    pub surely: u8,
}

/// The format of an operation's shortest form, and its number there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Numbered {
    pub format: Format,
    pub number: u16,
}

impl Encoding {
    pub(crate) const fn numbered(&self) -> Numbered {
        Numbered { format: self.format, number: self.number }
    }
}

impl Generation {
    /// Its place in an [`Availability`].
    pub const fn bit(self) -> u8 {
        bit(self as u8)
    }
}

const FIRST: u8 = Generation::Gfx6 as u8;
const LAST: u8 = Generation::Gfx12 as u8;
const GENERATIONS: usize = (LAST - FIRST + 1) as usize;

const fn bit(generation: u8) -> u8 {
    1 << (generation - FIRST)
}

/// The flags for ranges of generations that hold in one of them.
const fn ranges_around(generation: u8) -> Features {
    let (mut features, mut other) = (Features::empty(), FIRST);
    while other <= LAST {
        let (first, last) = if other < generation { (other, generation) } else { (generation, other) };
        features = features.union(Features::generations(first, last));
        other += 1;
    }
    features
}

impl Availability {
    const NONE: Self = Self { possibly: 0, surely: 0 };

    const fn of_all() -> Summary {
        let mut table = [Self::NONE; Opcode::COUNT];
        let mut numbers = [[None; Opcode::COUNT]; GENERATIONS];
        let mut generation = FIRST;
        while generation <= LAST {
            let held = ranges_around(generation).bits();
            let ruled_out = ranges_around(FIRST).union(ranges_around(LAST)).bits() & !held;
            let mut index = 0;
            while index < Opcode::COUNT {
                let mut encodings = Opcode::ALL[index].info().encodings;
                while let [encoding, later @ ..] = encodings {
                    let requires = encoding.requires.bits();
                    if requires & ruled_out == 0 {
                        table[index].possibly |= bit(generation);
                        if requires & !held == 0 {
                            table[index].surely |= bit(generation);
                            numbers[(generation - FIRST) as usize][index] = Some(encoding.numbered());
                        }
                    }
                    encodings = later;
                }
                index += 1;
            }
            generation += 1;
        }
        Summary { availability: table, numbers }
    }
}

struct Summary {
    availability: [Availability; Opcode::COUNT],
    /// By generation, the encodings that all its processors have.
    numbers: [[Option<Numbered>; Opcode::COUNT]; GENERATIONS],
}

static SUMMARY: Summary = Availability::of_all();

impl Opcode {
    /// The generations that have the operation.
    pub const fn availability(self) -> Availability {
        SUMMARY.availability[self as usize]
    }

    /// What counts of its [encoding](Self::encoding), most often without a look at that.
    #[inline]
    pub(crate) fn numbered(self, target: &Target) -> Option<Numbered> {
        SUMMARY.numbers[usize::from(target.generation() as u8 - FIRST)][self as usize]
            .or_else(|| self.encoding(target).map(Encoding::numbered))
    }
}

impl Target {
    /// Whether the processor has the operation.
    #[inline]
    pub fn supports(&self, opcode: Opcode) -> bool {
        let (Availability { possibly, surely }, bit) = (opcode.availability(), self.generation().bit());
        surely & bit != 0 || possibly & bit != 0 && opcode.encoding(self).is_some()
    }

    /// Whether the operation has a VOP1, VOP2 or VOPC encoding.
    #[inline]
    pub fn has_short_form(&self, opcode: Opcode) -> bool {
        opcode.numbered(self).is_some_and(|it| it.format.is_short_valu())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Processor, WaveSize};

    #[test]
    fn the_summary_agrees_with_the_encodings() {
        let targets = Processor::ALL.iter().copied().map(Target::new);
        for target in targets.flat_map(|it| [it, it.with_wave_size(WaveSize::Wave64).unwrap()]) {
            for &opcode in Opcode::ALL {
                let numbered = opcode.encoding(&target).map(Encoding::numbered);
                assert_eq!(opcode.numbered(&target), numbered, "{opcode} on {target}");
                let format = numbered.map(|numbered| numbered.format);
                assert_eq!(target.supports(opcode), format.is_some(), "{opcode} on {target}");
                let is_short = format.is_some_and(|format| format.is_short_valu());
                assert_eq!(target.has_short_form(opcode), is_short, "{opcode} on {target}");
            }
        }
    }
}
