//! The cache policy that is the last argument of the buffer and image intrinsics.

use wavelift_isa::{Features, Flags, Generation, Target};

use crate::modifiers::cache;

/// What an access does, which decides the bits that it has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Direction {
    Load,
    ScalarLoad,
    Store,
    Atomic,
}

impl Direction {
    /// That of a vector instruction with these flags.
    pub fn of(flags: Flags) -> Self {
        match (flags.contains(Flags::LOAD), flags.contains(Flags::STORE)) {
            (true, true) => Self::Atomic,
            (false, true) => Self::Store,
            (_, false) => Self::Load,
        }
    }
}

/// The cache bits that `asked` stands for, less those that the access lacks.
pub(crate) fn cache_bits(target: &Target, asked: u32, direction: Direction) -> Option<u32> {
    // In an atomic the lowest bit asks for the old value, which is for the opcode to say.
    let glc_slc = asked
        & match direction {
            Direction::Atomic => 2,
            Direction::ScalarLoad => target.has(Features::GFX8_PLUS).into(),
            Direction::Load | Direction::Store => 3,
        };
    Some(match target.generation() {
        Generation::Gfx12 => {
            let hint = match (asked & 7, direction) {
                (_, Direction::Atomic) => glc_slc,
                (7, Direction::Load) | (4.., Direction::ScalarLoad) => 0,
                (hint, _) => hint,
            };
            hint << cache::HINT | (asked >> 3 & 3) << cache::SCOPE
        }
        Generation::Gfx10 if direction == Direction::Atomic => glc_slc,
        Generation::Gfx10 | Generation::Gfx11 => glc_slc | (asked >> 2 & 1) << cache::DLC,
        _ if direction == Direction::ScalarLoad => glc_slc,
        _ if target.has(Features::CDNA3_PLUS) => glc_slc | (asked >> 4 & 1) << cache::DLC,
        // gfx90a's `scc` bit has no encoding here, and leaving it out would weaken the access.
        _ if target.has(Features::CDNA2_PLUS) && asked >> 4 & 1 != 0 => return None,
        _ => glc_slc,
    })
}
