//! What each instruction demands of the passes that move it and assign its registers.

use wavelift_isa::{Features, Flags, Format, Info, Kind, Opcode as Isa, Target, Unit};
use wavelift_mir::Constraints;

use crate::pseudo::Pseudo;

/// For each real instruction, the most that it demands on any processor, and the same with no early clobbers.
/// Every pass asks this of every instruction, so it is worked out when the compiler is built.
static TABLE: [[Constraints; 2]; Isa::COUNT] = {
    let (mut table, mut index) = ([[NONE; 2]; Isa::COUNT], 0);
    while index < Isa::COUNT {
        let strictest = strictest(Isa::ALL[index]);
        table[index] = [strictest, Constraints { early_clobber: 0, ..strictest }];
        index += 1;
    }
    table
};

const NONE: Constraints = Constraints::NONE;

/// A replayed access reads its operands again, after part of its result may have arrived.
const fn may_replay(info: &Info) -> bool {
    info.has(Flags::LOAD) && !matches!(info.unit(), Unit::Ds)
}

/// An accumulator may be the result's own registers but must not straddle them, which tying rules out.
const fn tied_use(info: &Info) -> Option<u8> {
    let mut index = 0;
    while index < info.uses().len() {
        let spec = &info.uses()[index];
        if matches!(spec.tied_to, Some(0)) || matches!(spec.kind, Kind::Accumulator) {
            return Some(index as u8);
        }
        index += 1;
    }
    None
}

const fn strictest(opcode: Isa) -> Constraints {
    let (info, tied) = (opcode.info(), tied_use(opcode.info()));
    let apart =
        if may_replay(info) || info.has(Flags::MAY_CLOBBER_EARLY) { (1 << info.uses().len()) - 1 } else { 0 };
    Constraints {
        tied,
        accumulates: matches!(opcode, Isa::V_FMA_F32 | Isa::V_MAD_F32 | Isa::V_FMA_F64),
        early_clobber: if let Some(index) = tied { apart & !(1 << index) } else { apart },
        side_effects: info
            .flags
            .intersects(Flags::STORE.union(Flags::SIDE_EFFECTS).union(Flags::CACHE_CONTROL)),
        // Derivatives and interpolation read the other lanes of a quad.
        convergent: info
            .flags
            .intersects(Flags::CONVERGENT.union(Flags::DERIVATIVES).union(Flags::WRITES_EXEC))
            || matches!(info.format, Format::Vinterp),
        rematerializable: matches!(opcode, Isa::S_MOV_B32 | Isa::S_MOV_B64 | Isa::V_MOV_B32),
        reads_flag: info.has(Flags::READS_SCC),
        writes_flag: info.has(Flags::WRITES_SCC),
    }
}

/// The demands of a real or a pseudo instruction.
#[inline]
pub(crate) fn of(target: &Target, opcode: u16) -> &'static Constraints {
    match TABLE.get(usize::from(opcode)) {
        Some([strictest, _]) if strictest.early_clobber == 0 || keeps_apart(target, opcode) => strictest,
        Some([_, relaxed]) => relaxed,
        None => of_pseudo(Pseudo::from_index(opcode)),
    }
}

#[inline(never)]
fn keeps_apart(target: &Target, opcode: u16) -> bool {
    let info = Isa::ALL[usize::from(opcode)].info();
    may_replay(info) && target.has(Features::XNACK_REPLAY) || info.is_early_clobber(target)
}

#[cold]
fn of_pseudo(pseudo: Option<Pseudo>) -> &'static Constraints {
    match pseudo {
        Some(Pseudo::STACK_TOP | Pseudo::SET_STACK_TOP) => {
            &Constraints { side_effects: true, writes_flag: true, ..NONE }
        }
        Some(pseudo) if pseudo.is_exchange() => &crate::lanes::CONSTRAINTS,
        Some(Pseudo::GLOBAL_ADDRESS | Pseudo::GOT_ADDRESS) => &Constraints { writes_flag: true, ..NONE },
        Some(Pseudo::FENCE) => &Constraints { side_effects: true, ..NONE },
        _ => &Constraints { side_effects: true, convergent: true, ..NONE },
    }
}
